//! A watch that survives a restart.

use std::path::Path;

use drover_forge::Targets;
use drover_locate::{RepoClient, Selection};
use drover_watch::{MonitorRun, WatchOptions};
use serde_json::json;

use crate::error::Error;

const LONGEST_ID: usize = 100;

/// A monitor's run. Its file, its subject and its pace are filled in from the wait, and so is an
/// empty instruction.
#[derive(Debug, Clone)]
pub struct MonitorOptions(pub MonitorRun);

impl MonitorOptions {
    pub(super) fn run(
        &self,
        folder: &Path,
        selection: &Selection,
        plan: &WatchOptions,
        sources: &[(RepoClient, Targets)],
    ) -> Result<MonitorRun, Error> {
        let (mut run, id) = (self.0.clone(), &self.0.id);
        // An id names a file.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:#@".contains(letter);
        let starts_well = id.starts_with(|first: char| first.is_ascii_alphanumeric());
        if !starts_well || id.len() > LONGEST_ID || !id.chars().all(is_plain) {
            return Err(Error::Usage(format!(
                "--monitor: write up to {LONGEST_ID} letters, digits and -_.:#@, starting with one of the first two"
            )));
        }
        run.path = folder.join("monitors").join(format!("{id}.json"));
        run.subject = subject(selection, plan, sources);
        run.is_subject_fixed = !selection.prs.is_empty();
        run.limits.fast_interval = plan.interval;
        if run.resume_instruction.is_empty() {
            run.resume_instruction =
                format!("Run pr-watch for {} with --monitor {id} --resume", run.subject);
        }
        Ok(run)
    }
}

/// The same words however the pull requests were spelt or ordered.
fn subject(
    selection: &Selection,
    plan: &WatchOptions,
    sources: &[(RepoClient, Targets)],
) -> String {
    let names = sources.iter().flat_map(|(origin, targets)| match targets {
        Targets::Named(numbers) if !selection.prs.is_empty() => {
            numbers.iter().map(|number| format!("{}#{number}", origin.repo.name)).collect()
        }
        _ => vec![format!("--repo {}", origin.repo.name)],
    });
    let mut words: Vec<_> = names.map(|it| it.to_lowercase()).chain(selection.filters()).collect();
    words.sort();
    format!("{} --until {}", words.join(" "), json!(plan.until).as_str().unwrap_or_default())
}
