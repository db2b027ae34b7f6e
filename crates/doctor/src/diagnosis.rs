//! One line of the doctor's answer.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

/// How one thing stands, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// What was checked.
    pub topic: Topic,
    /// Whether it is fit.
    pub status: Fitness,
    /// What was found, and the next step if there is one.
    pub detail: String,
}

/// What is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Topic {
    /// Whether there is a token, and whose it is.
    Token,
    /// Whether the repository can be reached and changed.
    Repository,
    /// What the token may do.
    Permissions,
    /// `sdlc.yaml`.
    Config,
    /// What the default branch demands.
    Rules,
    /// How pull requests would merge.
    Method,
    /// What tests them.
    Ci,
    /// The review bots.
    Reviewers,
    /// The programs that the loop runs.
    Fixer,
    /// The forge's hourly budgets.
    Quota,
}

/// Whether something is fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fitness {
    /// It is.
    Ok,
    /// Drover will work, with a limit; or it cannot be told.
    Note,
    /// Some command will fail until this is mended.
    Mend,
}

impl Topic {
    /// It is fit.
    pub fn ok(self, detail: impl ToString) -> Diagnosis {
        Diagnosis { topic: self, status: Fitness::Ok, detail: detail.to_string() }
    }

    /// It has a limit.
    pub fn note(self, detail: impl ToString) -> Diagnosis {
        Diagnosis { status: Fitness::Note, ..self.ok(detail) }
    }

    /// It must be mended.
    pub fn mend(self, detail: impl ToString) -> Diagnosis {
        Diagnosis { status: Fitness::Mend, ..self.ok(detail) }
    }
}
