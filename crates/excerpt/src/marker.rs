//! What the runner says about a log's structure, in GitHub's and Gitea's spellings.

/// The part that a line plays.
pub(crate) enum Marker<'a> {
    /// A step begins, and its script and environment follow until the group ends.
    StepWithHeader(&'a str),
    /// A step begins.
    Step(&'a str),
    /// The job's own steps are over.
    CleanUp,
    /// A group ends.
    GroupEnd,
    /// The runner reports an error.
    Error(&'a str),
    /// The runner reports a warning.
    Warning(&'a str),
    /// Something that explains nothing.
    Noise,
    /// What the step printed.
    Output(&'a str),
}

/// Gitea's runner follows this with the stage and the name of the step.
const STEP_FAILED: &str = "❌  Failure - ";
const CLEAN_UP: &[&str] = &[
    "Post job cleanup",
    "Cleaning up orphan processes",
    "Cleaning up container",
    "Stop and remove container",
    "A job completed hook has been configured",
    "⭐ Run Post ",
    "🏁",
];

pub(crate) fn read(line: &str) -> Marker<'_> {
    if let Some((command, text)) = command(line) {
        return match command {
            "group" if text.starts_with("Run ") => Marker::StepWithHeader(text),
            "endgroup" => Marker::GroupEnd,
            "error" if !text.trim().is_empty() => Marker::Error(text),
            "warning" if !text.trim().is_empty() => Marker::Warning(text),
            "group" if text.contains("FAIL") => Marker::Output(text),
            _ => Marker::Noise,
        };
    }
    let trimmed = line.trim_start();
    if let Some(name) = trimmed.strip_prefix("⭐ Run Main ") {
        Marker::Step(name)
    } else if CLEAN_UP.iter().any(|opening| trimmed.starts_with(opening)) {
        Marker::CleanUp
    } else if trimmed.starts_with(STEP_FAILED) {
        Marker::Error(trimmed)
    } else if trimmed.bytes().all(|byte| b"=-_*#~ |".contains(&byte)) {
        Marker::Noise
    } else {
        Marker::Output(line)
    }
}

/// The step that an error names.
pub(crate) fn step_named_in(error: &str) -> Option<&str> {
    error.strip_prefix(STEP_FAILED)?.strip_prefix("Main ")
}

/// Splits `##[name]text` and `::name key=value::text`.
fn command(line: &str) -> Option<(&str, &str)> {
    if let Some(rest) = line.strip_prefix("##[") {
        return rest.split_once(']');
    }
    let (head, text) = line.strip_prefix("::")?.split_once("::")?;
    let name = head.split(' ').next()?;
    matches!(name, "group" | "endgroup" | "error" | "warning" | "notice" | "debug" | "add-mask")
        .then_some((name, text))
}
