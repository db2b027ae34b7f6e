//! Joins the shepherd to the gate, the locks and the local clean-up.

use std::cell::Cell;
use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::time::Duration;

use drover_facts::{MergeMethod, PrFacts, PrNumber, SystemClock};
use drover_shepherd::{Judgement, Landing, Lanes, MergeOptions, Shepherd, Status};
use drover_worktree::teardown::TeardownReport;
use schemars::JsonSchema;
use serde::Serialize;

use crate::cleanup;
use crate::context::{Context, Site};
use crate::error::Error;
use crate::gate::GateFlags;

/// What to do with the pull requests of one call.
#[derive(Debug, Clone, Default)]
pub(crate) struct MergeOrder {
    pub(crate) gate: GateFlags,
    pub(crate) wishes: MergeOptions,
    pub(crate) method: Option<MergeMethod>,
    pub(crate) worktree: Option<PathBuf>,
    pub(crate) watch: Duration,
    pub(crate) interval: Duration,
}

/// Where one pull request stands, and what was cleaned up locally.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct MergeReport {
    pub(crate) repository: String,
    #[serde(flatten)]
    pub(crate) landing: Landing,
    pub(crate) teardown: Option<TeardownReport>,
}

impl MergeOrder {
    /// Advances the pull requests of one repository, and cleans up after those that are merged.
    pub(crate) fn carry_out(
        &self,
        context: &Context,
        site: &Site,
        numbers: &[PrNumber],
    ) -> Result<Vec<MergeReport>, Error> {
        let misuse = Cell::new(None);
        let judge = |facts: &PrFacts| {
            self.judge(context, facts).map_err(|error| {
                let reason = error.to_string();
                misuse.set(matches!(error, Error::Usage(_)).then_some(error));
                reason
            })
        };
        let lanes = if self.wishes.dry_run { Lanes::default() } else { lanes(context, site)? };
        let shepherd =
            Shepherd::new(&*site.forge, &judge, &SystemClock, lanes, self.wishes.clone());
        let report = |mut landing: Landing| {
            let is_merged = landing.status == Status::Merged && !self.wishes.dry_run;
            let teardown = landing.facts.as_ref().filter(|_| is_merged).and_then(|facts| {
                let (worktree, keep_branch) = (self.worktree.as_deref(), self.wishes.keep_branch);
                cleanup::after_merge(context, site, facts, worktree, keep_branch)
            });
            if let (true, None, Some(path)) = (is_merged, &teardown, &self.worktree) {
                let reason = format!("run pr-teardown on it from a clone of {}", site.repo.name);
                landing.notes.push(format!("kept the worktree {}: {reason}", path.display()));
            }
            MergeReport { repository: site.repo.name.to_string(), landing, teardown }
        };
        let landings = shepherd.watch(numbers, self.watch, self.interval);
        // Some flags can be checked only against a base's policy.
        match misuse.take().filter(|_| landings.iter().all(|it| it.status == Status::Error)) {
            Some(error) => Err(error),
            None => Ok(landings.into_iter().map(report).collect()),
        }
    }

    /// Whether a pull request may merge, and how, by its base's policy and this order's flags.
    pub(crate) fn judge(&self, context: &Context, facts: &PrFacts) -> Result<Judgement, Error> {
        let settings = self.gate.settings(context, facts)?.merge;
        let mut judgement = Judgement::from(self.gate.assess(context, facts, None)?);
        judgement.method = self.method.or(settings.method);
        judgement.coupled = settings.coupled;
        Ok(judgement)
    }
}

pub(crate) fn lanes(context: &Context, site: &Site) -> Result<Lanes, Error> {
    lock_folders(context, site, "lanes").map(Lanes::in_folders)
}

/// Shared with this checkout's worktrees, and with the user's other clones on this machine.
pub(crate) fn lock_folders(
    context: &Context,
    site: &Site,
    kind: &str,
) -> Result<Vec<PathBuf>, Error> {
    let in_checkout = context.state_folder(Some(&site.repo))?;
    let on_machine = private_temp_folder().map(|it| it.join(site.repo.to_string().to_lowercase()));
    Ok(on_machine.into_iter().chain([in_checkout]).map(|folder| folder.join(kind)).collect())
}

/// `None` if somebody else has taken the name.
fn private_temp_folder() -> Option<PathBuf> {
    let user = rustix::process::getuid().as_raw();
    let folder = std::env::temp_dir().join(format!("drover-{user}"));
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    let found = folder.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user).then_some(folder)
}
