//! The answer as text.

use std::fmt;

use drover_facts::Annotation;

use crate::explain::Failure;
use crate::red::RedChecks;
use crate::rerun::{Rerun, RerunResult};

const MAX_ANNOTATION_CHARS: usize = 400;

impl RedChecks {
    /// As lines for people, or for a model. They hold untrusted text.
    pub fn lines(&self) -> Vec<String> {
        let Self { number, head_sha, failures, reruns, incomplete, is_open_ended } = self;
        let mut lines: Vec<_> = failures.iter().flat_map(failure).collect();
        lines.extend(reruns.iter().map(Rerun::to_string));
        if let Some(gap) = incomplete {
            lines.push(format!("not every check could be read: {gap}"));
        } else if failures.is_empty() {
            let so_far =
                if *is_open_ended { " so far; some checks have no result yet" } else { "" };
            lines.push(format!("nothing is red on #{number} at {}{so_far}", head_sha.short()));
        }
        lines
    }
}

fn failure(failure: &Failure) -> Vec<String> {
    let Failure { name, state, .. } = failure;
    let workflow = failure.workflow.as_ref().filter(|workflow| *workflow != name);
    let workflow = workflow.map(|workflow| format!("{workflow} / ")).unwrap_or_default();
    let step = failure.step.as_ref().map(|step| format!(" in step \"{step}\"")).unwrap_or_default();
    let mut lines = vec![format!("== {workflow}{name}: {state}{step}")];
    lines.extend(failure.url.clone());
    // The gutter also keeps a log's line from passing for one of ours, or for a runner's command.
    let width = failure.lines.last().map_or(0, |line| line.number.to_string().len()) + 1;
    lines.extend(failure.lines.iter().map(|line| format!("{:width$} {}", line.number, line.text)));
    if failure.lines.is_empty() {
        let notes =
            failure.description.iter().cloned().chain(failure.annotations.iter().map(annotation));
        lines.extend(notes.map(|note| format!(" - {note}")));
        lines.push(match (&failure.error, failure.run_id) {
            (Some(error), _) => format!("its log could not be read: {error}"),
            (None, Some(_)) => "it has no log, or that has expired".into(),
            (None, None) => "it is an outside check, whose log is not on the forge".into(),
        });
    }
    lines
}

fn annotation(Annotation { path, line, message, .. }: &Annotation) -> String {
    let message: String = message.chars().take(MAX_ANNOTATION_CHARS).collect();
    match line {
        _ if matches!(path.as_str(), "" | ".github") => message,
        Some(line) => format!("{path}:{line}: {message}"),
        None => format!("{path}: {message}"),
    }
}

impl fmt::Display for Rerun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.result {
            RerunResult::Started { attempt } => {
                write!(out, "re-running {name}, as attempt {attempt}")
            }
            RerunResult::WouldStart { attempt } => {
                write!(out, "would re-run {name}, as attempt {attempt}")
            }
            RerunResult::NotStarted { detail } => write!(out, "did not re-run {name}: {detail}"),
        }
    }
}
