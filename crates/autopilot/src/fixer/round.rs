//! One round in the fixer's repository: merge, fix, judge, verify.

use std::fs;

use drover_facts::{PrFacts, Sha};
use drover_review::{Disposition, is_ci_config};
use drover_worktree::Git;
use drover_worktree::objects::{self, MergedTree};

use super::child::{self, Ran};
use super::guards::{judge_changes, judge_hooks, judge_verifier, list, unresolved};
use super::model::AgentReport;
use super::presets::Preset;
use super::repository::FixerRepo;
use super::script::anchored;
use super::setup::Setup;
use super::{inspect, ledger, split};
use crate::brief::{Brief, BriefKind};
use crate::fix::{Fix, FixError};
use crate::stop::{Guard, Stop};

const LARGEST_LEDGER: u64 = 4 << 20;

/// What a round leaves behind, however it ends.
#[derive(Default)]
pub(super) struct Trace {
    pub(super) cost_usd: Option<f64>,
    pub(super) transcript: Option<String>,
}

pub(super) struct Round<'a> {
    pub(super) setup: &'a Setup,
    /// Commits are judged in the user's clone, where no fixer has had a say.
    pub(super) clone: &'a Git,
    pub(super) repo: &'a FixerRepo,
    pub(super) facts: &'a PrFacts,
}

impl Round<'_> {
    /// Does the brief's work on top of its head. After a stop, what was made is kept.
    pub(super) fn fix(&self, brief: Brief, base: &str, trace: &mut Trace) -> Result<Fix, FixError> {
        let head = brief.head_sha.to_string();
        let ((made, kept), lifted) = self.repo.sealed(|| {
            let made = self.work(brief, base, trace);
            let with_edits = match &made {
                Ok(_) => false,
                Err(FixError::Stopped(stop)) => {
                    !matches!(stop.guard, Guard::UnresolvedConflict | Guard::VerifyFailed)
                }
                Err(FixError::Model(_)) => true,
            };
            let kept = made.is_err().then(|| self.repo.salvage(&head, with_edits)).transpose();
            // Otherwise the next round takes it for a killed one, and moves its files aside.
            if kept.is_ok() {
                self.repo.close();
            }
            (made, kept.ok().flatten().flatten())
        })?;
        match (lifted, made) {
            (Err(stop), Ok(fix)) => {
                let kept = fix.commit.and_then(|commit| self.repo.keep(commit.as_str()).ok());
                Err(Stop { kept, ..stop }.into())
            }
            (Err(stop), _) | (_, Err(FixError::Stopped(stop))) => Err(Stop { kept, ..stop }.into()),
            (Ok(()), made) => made,
        }
    }

    /// Merges the branch's later `tip` into a round's `commit`, and verifies that.
    pub(super) fn take_in(&self, commit: &str, tip: &str) -> Result<Sha, Stop> {
        let name = &self.facts.head_ref;
        let merged = MergedTree::of(self.clone, commit, tip)?;
        if !merged.is_clean {
            let paths = list(&merged.conflicts).unwrap_or_default();
            let detail = format!(
                "{name} moved to {tip}, which conflicts with the round in {paths}; run again"
            );
            return Err(Stop::new(Guard::AnotherWriter, detail));
        }
        let message = format!("Merge the later commits of {name}");
        let merge = objects::commit(self.clone, &merged.tree, [commit, tip], &message)?;
        if self.setup.verify.is_some() {
            let (verified, lifted) = self.repo.sealed(|| {
                let verified =
                    self.repo.open(&merge, &self.setup.remote).and_then(|()| self.verify());
                self.repo.close();
                verified
            })?;
            lifted.and(verified)?;
        }
        Ok(merge.into())
    }

    fn work(&self, mut brief: Brief, base: &str, trace: &mut Trace) -> Result<Fix, FixError> {
        let head = brief.head_sha.to_string();
        brief.verify = self.setup.verify.as_ref().map(ToString::to_string);
        match brief.kind == BriefKind::Conflict || brief.merges_base {
            true => brief.conflicts = self.open_with_merge(&head, base)?,
            false => self.repo.open(&head, &self.setup.remote)?,
        }
        let is_merged = brief.kind == BriefKind::Conflict && brief.conflicts.is_empty();
        let (tip, ledger) = match is_merged && brief.findings.is_empty() {
            true => (self.repo.tip()?, Vec::new()),
            false => {
                let (ran, report) = self.run_fixer(&brief, base)?;
                *trace = Trace { cost_usd: report.cost_usd, transcript: Some(ran.transcript()) };
                let is_agent = self.setup.fixer.as_ref().and_then(Preset::run_by).is_some();
                if let Some(fault) = report.fault(&ran, is_agent) {
                    return Err(FixError::Model(fault));
                }
                self.judge(&brief, base, ran.complaint(report.error.as_deref()))?
            }
        };
        if tip == head {
            return Ok(Fix { ledger, ..Fix::default() });
        }
        self.verify()?;
        let verified_with = self.setup.verify.clone();
        Ok(Fix { commit: Some(tip.into()), ledger, verified_with, ..Fix::default() })
    }

    /// Gives the paths that conflict. A clean merge is made in the clone, where the user can sign it.
    fn open_with_merge(&self, head: &str, base: &str) -> Result<Vec<String>, Stop> {
        let (remote, message) = (&self.setup.remote, format!("Merge {}", self.facts.base_ref));
        let merged = MergedTree::of(self.clone, head, base)?;
        if merged.is_clean && !self.clone.is_in(base, head) {
            let merge = objects::commit(self.clone, &merged.tree, [head, base], &message)?;
            return self.repo.open(&merge, remote).map(|()| Vec::new());
        }
        self.repo.open(head, remote)?;
        self.repo.fetch_files(base, remote)?;
        let conflicts = self.repo.merge(base, &message)?;
        let obstacle = match &self.setup.fixer {
            None => Some("there is no fixer"),
            Some(_) if conflicts.iter().any(|path| is_ci_config(path)) => {
                Some("a fixer may not change a workflow")
            }
            Some(_) => None,
        };
        match list(&conflicts).zip(obstacle) {
            Some((paths, why)) => {
                Err(unresolved(&format!("the base conflicts in {paths}, and {why}")))
            }
            None => Ok(conflicts),
        }
    }

    fn run_fixer(&self, brief: &Brief, base: &str) -> Result<(Ran, AgentReport), Stop> {
        let failed = |why: &dyn std::fmt::Display| Stop::new(Guard::FixerFailed, why.to_string());
        let line =
            self.setup.fixer.as_ref().ok_or_else(|| failed(&"there is no fixer; pass --fixer"))?;
        let command = match Preset::named_by(line) {
            Some(preset) => preset.command(self.repo, brief, base).map_err(|it| failed(&it))?,
            None => self.repo.surroundings.command(anchored(line, &self.setup.checkout).argv()),
        };
        let mut input = serde_json::to_vec(brief).map_err(|it| failed(&it))?;
        input.push(b'\n');
        let ran = child::run(command, &input, self.setup.fixer_deadline, &self.setup.secrets);
        let report = AgentReport::read(&ran.stdout);
        Ok((ran, report))
    }

    /// Gives the commit that passed the guards, and the ledger. `complaint` says how the fixer failed.
    fn judge(
        &self,
        brief: &Brief,
        base: &str,
        complaint: Option<String>,
    ) -> Result<(String, Vec<Disposition>), Stop> {
        let (git, head) = (self.clone, brief.head_sha.as_str());
        let tip = self.repo.tip()?;
        let merge = self.repo.git.commit("MERGE_HEAD").map(|_| "the merge".to_owned());
        if let Some(paths) = list(&brief.conflicts) {
            let is_abandoned = merge.is_none() && !git.is_in(base, &tip);
            if let Some(paths) = list(self.repo.unmerged()?).or(is_abandoned.then_some(paths)) {
                let how = complaint.map(|how| format!(" (it {how})")).unwrap_or_default();
                return Err(unresolved(&format!("the fixer did not resolve {paths}{how}")));
            }
        }
        if let Some(how) = complaint {
            return Err(Stop::new(Guard::FixerFailed, format!("the fixer {how}")));
        }
        if let Some(what) = list(self.repo.uncommitted()?).or(merge) {
            let detail = format!("the fixer left {what} uncommitted; it must commit all its work");
            return Err(Stop::new(Guard::FixerFailed, detail));
        }
        let commits = inspect::commits(git, head, base, &tip)?;
        if tip == head && brief.kind == BriefKind::Ci {
            let detail = "the fixer made no commit, so the checks would stay red; read their logs";
            return Err(Stop::new(Guard::EmptyCommit, detail));
        }
        let changes = inspect::changes(git, head, base, &tip)?;
        judge_changes(&changes, &brief.findings)?;
        self.setup.verify.iter().try_for_each(|verify| judge_verifier(verify, &changes))?;
        let hooks = git.call(&["config", "core.hooksPath"]).also_passing(1).text()?;
        judge_hooks(&hooks, &changes)?;
        let mut ledger = self.read_ledger(brief, &commits)?;
        let tip = split::by_finding(self.repo, brief, &mut ledger, tip)?;
        Ok((tip, ledger))
    }

    fn read_ledger(&self, brief: &Brief, commits: &[Sha]) -> Result<Vec<Disposition>, Stop> {
        let path = self.repo.ledger();
        if !fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_LEDGER) {
            return Err(ledger::bad("write a file of up to 4 MiB at $DROVER_LEDGER, [] if empty"));
        }
        let keys: Vec<_> = brief.findings.iter().map(|it| it.dedup_key.as_str()).collect();
        let aged = brief.findings.iter().filter(|it| it.author_is_bot && it.is_outdated);
        let aged: Vec<_> = aged.map(|it| it.dedup_key.as_str()).collect();
        ledger::judge_ledger(&fs::read(path).map_err(ledger::bad)?, &keys, &aged, commits)
    }

    fn verify(&self) -> Result<(), Stop> {
        let Some(line) = &self.setup.verify else { return Ok(()) };
        let ran = child::run(
            self.repo.surroundings.without_model_keys(line.argv()),
            &[],
            self.setup.verify_deadline,
            &self.setup.secrets,
        );
        let failed = |how| Err(Stop::new(Guard::VerifyFailed, format!("`{line}` {how}")));
        ran.complaint(None).map_or(Ok(()), failed)
    }
}
