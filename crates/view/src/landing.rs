//! How far a merge or a train has got.

use drover_client::{MergeReport, TrainAnswer};
use drover_facts::counted;
use drover_shepherd::{Landing, Status};
use drover_worktree::teardown::TeardownReport;

use crate::terminal::Reader;

/// One pull request's line. `repository` may be empty.
pub fn line(repository: &str, landing: &Landing, reader: Reader) -> String {
    let commit = landing.merge_commit_sha.as_ref().map(|commit| format!(" as {}", commit.short()));
    let word = reader.word(landing.group(), landing.status);
    let particulars = landing.particulars();
    // A blocker may have the same name as the status.
    let rest = particulars.strip_prefix(&format!("{word}: ")).unwrap_or(&particulars);
    format!("{repository}#{} {word}{}: {rest}", landing.number, commit.unwrap_or_default())
}

/// What became of the local branches, worktrees and checkout, each thing once.
pub fn clean_up(reports: &[MergeReport]) -> Vec<String> {
    let teardowns = reports.iter().filter_map(|report| report.teardown.clone());
    let whole = teardowns.reduce(TeardownReport::followed_by).map(|it| it.to_string());
    whole.unwrap_or_default().lines().map(str::to_owned).collect()
}

/// How many runs of CI the batches took and saved, if any landed.
pub fn savings(answer: &TrainAnswer, dry_run: bool) -> Option<String> {
    let landed = answer.prs.iter().map(|it| &it.landing).filter(|it| it.status <= Status::Ready);
    let riders =
        landed.filter(|pr| answer.batches.iter().any(|it| it.members.contains(&pr.number))).count();
    let (verb, runs) = (if dry_run { "would land" } else { "landed" }, answer.batches.len());
    (riders > 0).then(|| {
        format!(
            "{riders} {verb} on {} of CI, which saves {}",
            counted(runs, "run"),
            riders.saturating_sub(runs)
        )
    })
}
