//! One round in a worktree that is at the head: merge, fix, judge, verify.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use drover_config::CommandLine;
use drover_exec::{Captured, Exec};
use drover_facts::{PrFacts, Sha, one_line};
use drover_review::{Disposition, is_ci_config};

use super::bench::FixerWorktree;
use super::environment::{Variables, sealed};
use super::guards::{judge_changes, judge_verifier, list, unresolved};
use super::presets::{self, Places};
use super::{GitWorkshop, anchored, inspect, ledger};
use crate::{Brief, BriefKind, Fix, Guard, Stop};

const OUTPUT_KEPT: usize = 64 << 10;
const LINES_QUOTED: usize = 10;
const LINE_WIDTH: usize = 200;
const LARGEST_LEDGER: u64 = 4 << 20;

pub(super) struct Round<'a> {
    pub(super) workshop: &'a GitWorkshop,
    pub(super) bench: &'a FixerWorktree,
    pub(super) facts: &'a PrFacts,
    pub(super) brief: Brief,
    pub(super) base: String,
}

impl Round<'_> {
    pub(super) fn work(mut self) -> Result<Fix, Stop> {
        let (setup, head) = (&self.workshop.setup, self.brief.head_sha.to_string());
        let is_conflict = self.brief.kind == BriefKind::Conflict;
        if is_conflict {
            self.begin_merge()?;
        }
        let needs_fixer =
            !is_conflict || !self.brief.conflicts.is_empty() || !self.brief.findings.is_empty();
        let environment = self.environment()?;
        let (tip, ledger) = match needs_fixer {
            true => self.fix(&environment)?,
            false => (self.bench.tip()?, Vec::new()),
        };
        if tip == head {
            return Ok(Fix { ledger, ..Fix::default() });
        }
        if let Some(verify) = &setup.verify {
            self.run(verify, &environment, &[], setup.verify_deadline)
                .map_err(|how| Stop::new(Guard::VerifyFailed, format!("`{verify}` {how}")))?;
        }
        Ok(Fix { commit: Some(tip.into()), ledger, verified_with: setup.verify.clone() })
    }

    fn begin_merge(&mut self) -> Result<(), Stop> {
        let conflicts = self.bench.merge(&self.base, &self.facts.base_ref)?;
        let obstacle = match &self.workshop.setup.fixer {
            None => Some("there is no fixer"),
            Some(_) if conflicts.iter().any(|path| is_ci_config(path)) => {
                Some("a fixer may not change a workflow")
            }
            Some(_) => None,
        };
        if let Some((paths, obstacle)) = list(&conflicts).zip(obstacle) {
            return Err(unresolved(&format!("the base conflicts in {paths}, and {obstacle}")));
        }
        self.brief.conflicts = conflicts;
        Ok(())
    }

    /// Runs the fixer and gives the commit that was judged, and the ledger.
    fn fix(&self, environment: &Variables) -> Result<(String, Vec<Disposition>), Stop> {
        let (git, head) = (&self.bench.git, self.brief.head_sha.as_str());
        let ran = self.run_fixer(environment)?;
        let tip = self.bench.tip()?;
        let base = self.workshop.still_at(self.facts, head, Some(&tip))?;
        if let Some(paths) = list(&self.brief.conflicts) {
            let unmerged = list(self.bench.unmerged()?);
            let is_abandoned = git.commit("MERGE_HEAD").is_none() && !git.is_in(&self.base, &tip);
            if let Some(paths) = unmerged.or(is_abandoned.then_some(paths)) {
                let how = ran.err().map(|how| format!(" (it {how})")).unwrap_or_default();
                return Err(unresolved(&format!("the fixer did not resolve {paths}{how}")));
            }
        }
        ran.map_err(|how| Stop::new(Guard::FixerFailed, format!("the fixer {how}")))?;
        let merge = git.commit("MERGE_HEAD").map(|_| "the merge".to_owned());
        if let Some(what) = list(self.bench.uncommitted()?).or(merge) {
            let detail = format!("the fixer left {what} uncommitted; it must commit all its work");
            return Err(Stop::new(Guard::FixerFailed, detail));
        }
        let commits = inspect::commits(git, head, &base, &tip)?;
        if tip == head && self.brief.kind == BriefKind::Ci {
            let detail = "the fixer made no commit, so the checks would stay red; read their logs";
            return Err(Stop::new(Guard::EmptyCommit, detail));
        }
        let changes = inspect::changes(git, head, &base, &tip)?;
        judge_changes(&changes)?;
        self.workshop
            .setup
            .verify
            .iter()
            .try_for_each(|verify| judge_verifier(verify, &changes))?;
        Ok((tip, self.read_ledger(&commits)?))
    }

    /// The inner error says how the fixer failed.
    fn run_fixer(&self, environment: &Variables) -> Result<Result<(), String>, Stop> {
        let setup = &self.workshop.setup;
        let failed = |detail: String| Stop::new(Guard::FixerFailed, detail);
        let fixer = setup.fixer.as_ref();
        let fixer = fixer.ok_or_else(|| failed("there is no fixer; pass --fixer".to_owned()))?;
        let places = Places {
            ledger: &self.ledger_path(),
            git_folder: &self.bench.git_folder()?,
            objects: &self.bench.objects()?,
        };
        let fixer = anchored(&presets::expand(fixer, &places), &setup.checkout);
        let mut brief = serde_json::to_vec(&self.brief).map_err(|it| failed(it.to_string()))?;
        brief.push(b'\n');
        Ok(self.run(&fixer, environment, &brief, setup.fixer_deadline))
    }

    fn read_ledger(&self, commits: &[Sha]) -> Result<Vec<Disposition>, Stop> {
        let path = self.ledger_path();
        if !fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_LEDGER) {
            return Err(ledger::bad("write a file of up to 4 MiB at $DROVER_LEDGER, [] if empty"));
        }
        let keys: Vec<_> = self.brief.findings.iter().map(|it| it.dedup_key.as_str()).collect();
        let aged = self.brief.findings.iter().filter(|it| it.author_is_bot && it.is_outdated);
        let aged: Vec<_> = aged.map(|it| it.dedup_key.as_str()).collect();
        ledger::judge_ledger(&fs::read(path).map_err(ledger::bad)?, &keys, &aged, commits)
    }

    fn ledger_path(&self) -> PathBuf {
        self.bench.notes.join("ledger.json")
    }

    fn environment(&self) -> Result<Variables, Stop> {
        let query = ["config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"];
        let settings = self.bench.git.call(&query).also_passing(1).names()?;
        let settings = settings.iter().filter_map(|setting| setting.split_once('\n'));
        let remotes: Vec<_> = settings.map(|(key, value)| (key.into(), value.into())).collect();
        let given = &self.workshop.setup.environment;
        let mut environment = sealed(given, &remotes, &self.bench.notes.join("gh"));
        environment.push(("DROVER_LEDGER".into(), self.ledger_path().into()));
        environment.push(("PWD".into(), self.bench.path.clone().into()));
        Ok(environment)
    }

    /// The error completes a sentence that begins with the command's name.
    fn run(
        &self,
        line: &CommandLine,
        environment: &Variables,
        input: &[u8],
        deadline: Duration,
    ) -> Result<(), String> {
        let mut command = line.command().ok_or("is empty")?;
        command.current_dir(&self.bench.path).env_clear().envs(environment.iter().cloned());
        // Left running after a kill, it would share its worktree with the next run's fixer.
        let exec = Exec::new(&mut command, deadline).tethered();
        match exec.stdin(input).output_limit(OUTPUT_KEPT).run() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(it) => Err(format!("failed ({}){}", it.status, last_words([it.stdout, it.stderr]))),
            Err(drover_exec::Error::TimedOut { stdout, stderr, .. }) => {
                Err(format!("was stopped after {deadline:?}{}", last_words([stdout, stderr])))
            }
            Err(error) => Err(format!("did not run: {error}")),
        }
    }
}

fn last_words(streams: [Captured; 2]) -> String {
    let mut said = Vec::new();
    for stream in streams {
        let text = stream.text();
        let lines = text.lines().rev().map(one_line).filter(|line| !line.is_empty());
        let lines = lines.take(LINES_QUOTED).map(|line| line.chars().take(LINE_WIDTH).collect());
        said.extend(lines.collect::<Vec<String>>().into_iter().rev());
    }
    if said.is_empty() { String::new() } else { format!(", saying: {}", said.join(" | ")) }
}
