//! Says what is wrong, where, and what was probably meant.

use crate::locate;

/// The configuration's name, at the root of a repository.
pub const FILE_NAME: &str = "sdlc.yaml";

/// Something in the configuration that cannot be understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{FILE_NAME}{}: {message}", line.map(|line| format!(" line {line}")).unwrap_or_default())]
pub struct Mistake {
    line: Option<usize>,
    message: String,
}

impl Mistake {
    /// A mistake in the value that `path` leads to in `text`, such as `["drover", "reviewers"]`.
    pub fn at(text: &str, path: &[impl AsRef<str>], problem: &str) -> Self {
        let path: Vec<String> = path.iter().map(|step| step.as_ref().to_owned()).collect();
        let place = path.join(".").replace(".[", "[");
        let colon = if place.is_empty() { "" } else { ": " };
        let message = format!("{place}{colon}{}", with_suggestion(problem));
        Self { line: locate::line_of(text, &path), message }
    }

    /// The settings were saved under the other spelling of the name.
    pub fn misnamed() -> Self {
        Self::of_the_whole(
            "the settings are in sdlc.yml, which is not read; rename it to sdlc.yaml",
        )
    }

    /// The line and the problem, for a file that is not `sdlc.yaml`.
    pub fn unnamed(&self) -> String {
        self.line.map(|line| format!("line {line}: ")).unwrap_or_default() + &self.message
    }

    pub(crate) fn of_the_whole(problem: &str) -> Self {
        Self { line: None, message: problem.to_owned() }
    }

    pub(crate) fn syntax(text: &str, error: &serde_yaml::Error) -> Self {
        let problem = error.to_string();
        // It looks like a space, and the parser stumbles only on a later line.
        let pasted = text.lines().position(|line| {
            let start = line.trim_start_matches([' ', '-']);
            line.contains(":\u{a0}") || start.starts_with('\u{a0}')
        });
        if let Some(index) = pasted {
            let cure = "a no-break space stands where YAML needs an ordinary one; type it again";
            return Self { line: Some(index + 1), message: format!("{cure} ({problem})") };
        }
        let hint = if problem.contains("flow sequence") {
            "; put quotes around a name with brackets, such as \"renovate[bot]\""
        } else if problem.contains("cannot start any token") || problem.contains("tab character") {
            "; indent with spaces, not tabs, and put quotes around a value that starts with @"
        } else {
            ""
        };
        Self { line: error.location().map(|place| place.line()), message: problem + hint }
    }
}

/// serde says "unknown field `x`, expected one of `a`, `b`"; this adds the nearest of those.
fn with_suggestion(problem: &str) -> String {
    let problem = problem.replacen("unknown field", "unknown key", 1);
    let problem = problem.replacen("unknown variant", "unknown value", 1);
    let mut quoted = problem.split('`').skip(1).step_by(2);
    let nearest = quoted.next().filter(|_| problem.starts_with("unknown")).and_then(|written| {
        let likeness = |known: &str| strsim::jaro_winkler(&written.to_lowercase(), known);
        quoted.max_by(|left, right| likeness(left).total_cmp(&likeness(right)))
    });
    match nearest {
        Some(nearest) => format!("{problem}; did you mean `{nearest}`?"),
        None => problem.clone(),
    }
}
