//! `pr-doctor`.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use drover_autopilot::fixer::anchored;
use drover_config::{CommandLine, FILE_NAME, Mistake, has_drover_settings};
use drover_doctor::{Diagnosis, Fitness, Survey, Topic, check_file, first_file};
use drover_forge::{ForgeError, PrSummary};
use drover_gate::{MISNAMED, Programs};
use drover_locate::{ForgeKind, LocateError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;
use crate::input::{self, InputError};
use crate::looping::programs::{fault, layered};

/// The file that marks each kind of project, and the command that usually tests one.
const USUAL_TESTS: [(&str, &str); 5] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test ./..."),
    ("package.json", "npm test"),
    ("pyproject.toml", "pytest"),
    ("pom.xml", "mvn test"),
];

/// What to check. Each field is the flag of `pr-doctor` that has its name.
#[derive(Debug, Clone, Default)]
#[expect(missing_docs, reason = "the flags' help says it")]
pub struct DoctorRequest {
    pub repo: Option<String>,
    pub fixer: Option<CommandLine>,
    pub verify: Option<CommandLine>,
    pub init: bool,
    pub dry_run: bool,
}

/// How each thing stands.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DoctorAnswer {
    /// Whether nothing must be mended.
    pub fit: bool,
    /// By topic.
    pub checks: Vec<Diagnosis>,
    /// The text of the first `sdlc.yaml`, if one was or would be written.
    pub first_file: Option<String>,
}

impl DoctorAnswer {
    fn of(mut checks: Vec<Diagnosis>, first_file: Option<String>) -> Self {
        checks.sort_by_key(|check| check.topic);
        checks.dedup();
        Self { fit: checks.iter().all(|check| check.status != Fitness::Mend), checks, first_file }
    }
}

impl Client {
    /// Whether the token, the repository and its settings are fit. It writes nothing to the forge.
    pub fn doctor(&self, request: &DoctorRequest) -> Result<DoctorAnswer, Error> {
        let path = self.locator.project_root().join(FILE_NAME);
        let (own_file, mut checks) = own_file(&path);
        let survey = match self.survey(request.repo.as_deref(), own_file.clone()) {
            Err(error) if error.is_usage() => return Err(error),
            Err(error) => {
                checks.push(topic_of(&error).mend(error));
                checks.extend(
                    own_file.iter().flat_map(|text| check_file(&format!("your {FILE_NAME}"), text)),
                );
                checks.extend(self.programs(request, own_file.as_deref()));
                checks.extend(
                    request
                        .init
                        .then(|| Topic::Config.mend("no file was written; mend the above first")),
                );
                return Ok(DoctorAnswer::of(checks, None));
            }
            Ok(survey) => survey,
        };
        checks.extend(survey.diagnose());
        checks.extend(self.programs(request, survey.base_text().or(survey.own_file.as_deref())));
        let first = request.init.then(|| self.init(&survey, &path, request.dry_run)).transpose()?;
        let verb = if request.dry_run { "would write" } else { "wrote" };
        checks.extend(first.iter().map(|_| {
            Topic::Config
                .ok(format!("{verb} {}; read it, then commit and merge it", path.display()))
        }));
        Ok(DoctorAnswer::of(checks, first))
    }

    /// Whether a file is a valid `sdlc.yaml`. No forge is asked.
    pub fn check_config(&self, path: &Path) -> Result<DoctorAnswer, Error> {
        let name = path.display().to_string();
        let text = match input::text(path) {
            Err(error @ (InputError::NotFound | InputError::Unreadable(_))) => {
                return Err(Error::about(name)(error));
            }
            Err(error) => {
                return Ok(DoctorAnswer::of(
                    vec![Topic::Config.mend(format!("{name}: {error}"))],
                    None,
                ));
            }
            Ok(text) => text,
        };
        let mut checks = check_file(&name, &text);
        let Programs { fixer, verify, .. } = Programs::parse(&text).unwrap_or_default();
        // The file may be meant for another machine.
        let faults =
            [fixer, verify].into_iter().filter_map(|command| fault(self, command.as_ref()));
        checks.extend(faults.map(|fault| Topic::Fixer.note(format!("this machine {fault}"))));
        Ok(DoctorAnswer::of(checks, None))
    }

    fn survey(&self, repo: Option<&str>, own_file: Option<String>) -> Result<Survey, Error> {
        let origin = self.locator.repo_client(repo)?;
        let (forge, mut recent) = (&*origin.forge, Vec::new());
        let mut access = forge.access()?;
        forge.read_each(
            &Vec::from_iter(access.recent.iter().copied().map(PrSummary::from)),
            &mut |_, facts| recent.push(facts),
        );
        let base = &mut access.base;
        self.gate(&origin)?.find_policy(base);
        Ok(Survey {
            is_gitea: self.locator.hosts()?.kind(&origin.repo.host) == Some(ForgeKind::Gitea),
            viewer: forge.viewer(),
            signs: forge.ci_signs(base),
            own_file: own_file.filter(|_| self.locator.remote_for(&origin.repo).is_some()),
            access,
            recent,
            quotas: self.meter.quotas(),
        })
    }

    fn programs(&self, request: &DoctorRequest, policy: Option<&str>) -> Vec<Diagnosis> {
        let here = std::path::absolute(&self.locator.folder).unwrap_or_default();
        let fixer = request.fixer.as_ref().map(|fixer| anchored(fixer, &here));
        let flags = Programs { fixer, verify: request.verify.clone(), ..Programs::default() };
        let base = policy.and_then(|text| Programs::parse(text).ok()).unwrap_or_default();
        let Programs { fixer, verify, events, merge_ledger, .. } = match layered(self, flags, base)
        {
            Ok(programs) => programs,
            Err(error) => return vec![Topic::Config.mend(error)],
        };
        let absent = match (&fixer, &verify) {
            (None, _) => Some(
                Topic::Fixer
                    .ok("none is set, so pr-loop only waits and merges unless it is given --fixer"),
            ),
            (_, None) => Some(Topic::Fixer.note(
                "only CI will test its commits; set drover.loop.verify to test them before a push",
            )),
            _ => None,
        };
        let named = [
            ("fixer", fixer),
            ("verify command", verify),
            ("events command", events),
            ("merge ledger", merge_ledger),
        ];
        let judge = |(role, command): (&str, Option<CommandLine>)| {
            let command = command?;
            Some(match fault(self, Some(&command)) {
                Some(fault) => Topic::Fixer.mend(format!("for the {role}, pr-loop {fault}")),
                None => Topic::Fixer.ok(format!("the {role} is `{command}`")),
            })
        };
        named.into_iter().filter_map(judge).chain(absent).collect()
    }

    fn init(&self, survey: &Survey, path: &Path, dry_run: bool) -> Result<String, Error> {
        let refuse = |why: String| Err(Error::about("--init")(why));
        let base = &survey.access.base;
        if let Some(present) = [path.to_owned(), path.with_file_name(MISNAMED)]
            .iter()
            .find(|it| it.symlink_metadata().is_ok())
        {
            return refuse(format!(
                "{} exists, and is never overwritten; edit it, and check it with pr-doctor",
                present.display()
            ));
        }
        if !dry_run && !path.with_file_name(".git").exists() {
            return refuse(format!(
                "this is no clone of {}; run it in one, or pass --dry-run",
                base.repository.name_with_owner
            ));
        }
        if survey.base_text().is_some() {
            return refuse(format!("{} already has an {FILE_NAME}; pull it", base.base_ref));
        }
        let is_installed =
            |name: &&str| name.parse().is_ok_and(|command| fault(self, Some(&command)).is_none());
        let verify = USUAL_TESTS.iter().find(|(mark, _)| path.with_file_name(mark).exists());
        let text = first_file(
            survey,
            ["claude", "codex"].into_iter().find(is_installed),
            verify.map(|it| it.1),
        );
        if !dry_run {
            File::create_new(path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(Error::about(path.display()))?;
        }
        Ok(text)
    }
}

/// The working tree's policy, and what keeps one from being read.
fn own_file(path: &Path) -> (Option<String>, Vec<Diagnosis>) {
    let is_misnamed =
        || input::text(&path.with_file_name(MISNAMED)).is_ok_and(|text| has_drover_settings(&text));
    match input::text(path) {
        Ok(text) => (Some(text), Vec::new()),
        Err(InputError::NotFound) => (
            None,
            Vec::from_iter(
                is_misnamed().then(|| Topic::Config.mend(Mistake::misnamed().unnamed())),
            ),
        ),
        Err(error) => (None, vec![Topic::Config.mend(format!("your {FILE_NAME}: {error}"))]),
    }
}

fn topic_of(error: &Error) -> Topic {
    match (error, error.of_forge()) {
        (Error::Locate(LocateError::NoToken { .. } | LocateError::BadToken(..)), _)
        | (_, Some(ForgeError::Unauthorized(_))) => Topic::Token,
        (_, Some(ForgeError::Forbidden(_))) => Topic::Permissions,
        (_, Some(ForgeError::RateLimited(_))) => Topic::Quota,
        _ => Topic::Repository,
    }
}
