//! What was read, and what it says of CI, the reviewers and the quota.

use std::collections::BTreeSet;

use drover_classify::{Expect, usual_ci};
use drover_config::FILE_NAME;
use drover_facts::{Actor, CiSigns, PrFacts, format_time, listed};
use drover_forge::{Access, ForgeError, Quota};
use drover_gate::Settings;

use crate::diagnosis::{Diagnosis, Fitness, Topic};
use crate::mistakes::check_file;

/// What has been read of one repository.
#[derive(Debug, Clone)]
pub struct Survey {
    /// Whether the forge is Gitea.
    pub is_gitea: bool,
    /// Whose the token is.
    pub viewer: Result<Actor, ForgeError>,
    /// What it may do, and what the default branch demands.
    pub access: Access,
    /// The last few pull requests.
    pub recent: Vec<Result<PrFacts, ForgeError>>,
    /// What reports on them.
    pub signs: Result<CiSigns, ForgeError>,
    /// The text of the working tree's `sdlc.yaml`.
    pub own_file: Option<String>,
    /// The budgets that the forge keeps.
    pub quotas: Vec<Quota>,
}

impl Survey {
    /// Every topic but the fixer, in no order.
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        let (base, settings) = (&self.access.base, self.settings());
        let mut found = vec![self.token(), self.repository(), self.ci(&settings)];
        found.extend(self.permissions());
        let place = format!("{FILE_NAME} on {}", base.base_ref);
        match (base.policy.gap(), self.base_text()) {
            (Some(gap), _) => {
                found.push(Topic::Config.mend(format!("{place} could not be read: {gap}")))
            }
            (None, Some(text)) => found.extend(check_file(&place, text)),
            (None, None) => {
                found.push(Topic::Config.ok(format!("there is no {place}, so the defaults apply")))
            }
        }
        found.extend(self.fit(&settings));
        found.extend(self.reviewers(&settings));
        found.extend(self.unmerged_file());
        found.extend(self.quota());
        found
    }

    /// The text of the policy that governs.
    pub fn base_text(&self) -> Option<&str> {
        self.access.base.policy.seen().as_ref().map(|file| file.text.as_str())
    }

    fn settings(&self) -> Settings {
        self.base_text().and_then(|text| Settings::parse(text).ok()).unwrap_or_default()
    }

    fn unmerged_file(&self) -> Vec<Diagnosis> {
        let is_other =
            |own: &&str| self.base_text().is_none_or(|base| !base.lines().eq(own.lines()));
        let Some(text) = self.own_file.as_deref().filter(is_other) else { return Vec::new() };
        let place = format!("your {FILE_NAME}");
        let mut found = check_file(&place, text);
        let misfits = Settings::parse(text).map(|settings| self.fit(&settings)).unwrap_or_default();
        found.extend(
            misfits
                .into_iter()
                .map(|it| Diagnosis { detail: format!("with {place}, {}", it.detail), ..it }),
        );
        found.retain(|it| it.status == Fitness::Mend);
        let base = &self.access.base.base_ref;
        found.push(Topic::Config.note(format!("{place} is not the one on {base}; what is under `drover:` applies once it is merged there")));
        found
    }

    fn token(&self) -> Diagnosis {
        match &self.viewer {
            Ok(viewer) if viewer.is_ci_job() => Topic::Token.mend(
                "it is a job's own token, whose pushes and updates start no CI; give whatever writes an app's or a person's token",
            ),
            Ok(viewer) => Topic::Token.ok(format!("it belongs to {}", viewer.login)),
            Err(ForgeError::Forbidden(_)) if self.is_gitea => {
                Topic::Token.mend("it may not ask whose it is, so Drover cannot know its own comments; add the scope read:user")
            }
            Err(ForgeError::Forbidden(_)) => Topic::Token.ok("it belongs to an app"),
            Err(error) => Topic::Token.mend(error),
        }
    }

    fn repository(&self) -> Diagnosis {
        let base = &self.access.base;
        let name = &base.repository.name_with_owner;
        match (self.access.is_archived, &base.base_sha) {
            (true, _) => Topic::Repository
                .mend(format!("{name} is archived, so nothing can merge; unarchive it")),
            (_, None) => {
                Topic::Repository.mend(format!("{name} has no commits; push its default branch"))
            }
            _ => Topic::Repository.ok(format!("{name}, whose default branch is {}", base.base_ref)),
        }
    }

    /// Who tests its pull requests, if that could be read.
    pub(crate) fn ci_sources(&self, settings: &Settings) -> Result<BTreeSet<String>, &ForgeError> {
        self.signs.as_ref().map(|signs| usual_ci(signs, &settings.readiness.review))
    }

    fn ci(&self, settings: &Settings) -> Diagnosis {
        let sources = match self.ci_sources(settings) {
            Ok(sources) => listed(sources, 5),
            Err(error) => {
                return Topic::Ci
                    .note(format!("its signs could not be read, so CI is expected: {error}"));
            }
        };
        match (sources.is_empty(), settings.readiness.checks.expect) {
            (true, Expect::Never) => Topic::Ci.ok("there is none, and none is expected"),
            (true, Expect::Auto) => Topic::Ci.note("none was seen, so a pull request with no checks can merge; if you have CI, set checks.expect: always"),
            (true, Expect::Always) => Topic::Ci.note("none was seen, and checks.expect is always, so nothing merges until CI reports"),
            (false, Expect::Never) => Topic::Ci.note(format!("{sources} reports, but checks.expect is never, so an untested head can merge; remove that setting")),
            (false, _) => Topic::Ci.ok(format!("{sources} reports, so a head must pass before it merges")),
        }
    }

    /// The review bots that have written or reported on the recent pull requests.
    pub(crate) fn bots_seen<'a>(&'a self, settings: &'a Settings) -> BTreeSet<&'a str> {
        let review = &settings.readiness.review;
        let of = |facts: &'a PrFacts| {
            let authors = facts.activity.seen().iter().filter_map(|entry| entry.author.as_ref());
            let writers = authors
                .filter(|it| !it.is_ci_job())
                .filter_map(|author| review.reviewer_of_account(author));
            writers.chain(
                facts.checks.rows.seen().iter().filter_map(|check| review.reviewer_of_check(check)),
            )
        };
        self.recent.iter().flatten().flat_map(of).collect()
    }

    fn reviewers(&self, settings: &Settings) -> Vec<Diagnosis> {
        let (seen, mut named) = (self.bots_seen(settings), settings.readiness.review.reviewers());
        named.retain(|name| !name.starts_with("human:") && !seen.contains(name.as_str()));
        let unseen = named.iter().map(|name| {
            Topic::Reviewers.note(format!("{name} is awaited, and was not seen on recent pull requests; install it, or take it out of drover.reviewers"))
        });
        let summary = match seen.is_empty() {
            true => "no review bot was seen on recent pull requests".to_owned(),
            false => format!(
                "seen on recent pull requests, and awaited when at work: {}",
                listed(&seen, 10)
            ),
        };
        unseen.chain([Topic::Reviewers.ok(summary)]).collect()
    }

    fn quota(&self) -> Vec<Diagnosis> {
        let judge = |Quota { resource, limit, remaining, resets_at, .. }: &Quota| {
            let left = format!("{remaining} of {limit} left ({resource})");
            let cure = format!(
                "wait until {}, or use a token of another account or an app",
                format_time(*resets_at)
            );
            match remaining.saturating_mul(100) / limit.max(&1) {
                0 => Topic::Quota.mend(format!("{left}; {cure}")),
                1..20 => Topic::Quota.note(format!("{left}, so waits are slow; {cure}")),
                _ => Topic::Quota.ok(left),
            }
        };
        self.quotas
            .iter()
            .map(judge)
            .chain(self.quotas.is_empty().then(|| Topic::Quota.ok("this forge sets none")))
            .collect()
    }
}
