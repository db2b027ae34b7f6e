//! Typed events, handed to the user's command.

use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;
use drover_facts::{PrFacts, one_line};
use serde::Serialize;

/// The version of the JSON that the command reads.
const VERSION: u32 = 1;

/// Something that whoever coordinates the work should hear of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The loop is about to pause for a person.
    HelpRequested {
        /// What it lacks.
        reason: HelpReason,
    },
    /// The work should move to somebody else.
    EscalationRequested {
        /// Who has it.
        from_route: String,
        /// Who should.
        to_route: String,
        /// Why.
        evidence: String,
    },
    /// A grave finding or a regression is confirmed.
    Error {
        /// How grave.
        severity: Severity,
        /// Its kind.
        category: String,
        /// What it is.
        message: String,
    },
    /// Somebody stepped in.
    HumanIntervention {
        /// How.
        kind: Intervention,
    },
}

/// What a paused loop lacks. Where several hold, the least is the one to send.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HelpReason {
    /// An approval or a capability.
    Permission,
    /// A maintainer's answer.
    Question,
    /// Any other input.
    BlockedUserInput,
}

/// How grave an error is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Severity {
    /// Critical.
    P0,
    /// Major.
    P1,
    /// Minor.
    P2,
    /// Trivial.
    P3,
}

/// How somebody stepped in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intervention {
    /// They took the work over.
    Takeover,
    /// They replaced it with other work.
    Supersede,
    /// They fixed it by hand.
    ManualFix,
    /// They are winding it down.
    Drain,
}

/// What an event is about. Whatever is not known is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct EventContext {
    /// The lease's id.
    pub batch: Option<String>,
    /// The base branch.
    pub lane: Option<String>,
    /// The lease's holder.
    pub agent: Option<String>,
    /// The repository, as `owner/name`.
    pub repository: Option<String>,
    /// The pull request's number.
    pub target: Option<String>,
    /// Its branch.
    pub branch: Option<String>,
    /// Its state.
    pub status: Option<String>,
}

/// How an emission went. No outcome is a reason to stop.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use = "the report should say how it went"]
pub enum Emission {
    /// The command took the event of this type.
    Sent(&'static str),
    /// No command is configured.
    Unavailable,
    /// The event of this type lacks this field, so it was not sent.
    Incomplete(&'static str, &'static str),
    /// The event of this type may not have arrived, for this reason.
    Unknown(&'static str, String),
}

/// The user's command for events.
#[derive(Clone)]
pub struct Events {
    argv: Vec<String>,
    environment: Vec<(OsString, OsString)>,
    deadline: Duration,
}

impl Event {
    fn name(&self) -> &'static str {
        match self {
            Self::HelpRequested { .. } => "help_requested",
            Self::EscalationRequested { .. } => "escalation_requested",
            Self::Error { .. } => "error",
            Self::HumanIntervention { .. } => "human_intervention",
        }
    }

    fn empty_field(&self) -> Option<&'static str> {
        let required = match self {
            Self::EscalationRequested { from_route, to_route, evidence } => {
                vec![("from_route", from_route), ("to_route", to_route), ("evidence", evidence)]
            }
            Self::Error { category, message, .. } => {
                vec![("category", category), ("message", message)]
            }
            Self::HelpRequested { .. } | Self::HumanIntervention { .. } => Vec::new(),
        };
        required.into_iter().find(|(_, text)| text.trim().is_empty()).map(|(field, _)| field)
    }
}

impl EventContext {
    /// What the facts say: the repository, the number and the two branches.
    pub fn of(facts: &PrFacts) -> Self {
        let known = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        Self {
            lane: known(&facts.base_ref),
            repository: known(&facts.repository.name_with_owner),
            target: Some(facts.number.to_string()),
            branch: known(&facts.head_ref),
            ..Default::default()
        }
    }
}

impl Events {
    /// `argv` is run exactly as given, with `environment` less any forge token. An empty `argv`
    /// means that there is no command.
    pub fn new(
        argv: Vec<String>,
        environment: Vec<(OsString, OsString)>,
        deadline: Duration,
    ) -> Self {
        Self { argv, environment, deadline }
    }

    /// Runs the command with the event as one line of JSON on its standard input.
    pub fn emit(&self, event: &Event, context: &EventContext) -> Emission {
        let Some((program, arguments)) = self.argv.split_first() else {
            return Emission::Unavailable;
        };
        if let Some(field) = event.empty_field() {
            return Emission::Incomplete(event.name(), field);
        }
        let mut command = Command::new(program);
        command.args(arguments).env_clear().envs(self.environment.iter().cloned());
        let line = line(event, context);
        let run = Exec::new(&mut command, self.deadline).stdin(line.as_bytes()).output_limit(4096);
        match run.run() {
            Ok(output) if output.status.success() => Emission::Sent(event.name()),
            Ok(output) => {
                Emission::Unknown(event.name(), format!("{program} ended with {}", output.status))
            }
            Err(error) => Emission::Unknown(event.name(), error.to_string()),
        }
    }
}

fn line(event: &Event, context: &EventContext) -> String {
    let parts = serde_json::json!([{ "version": VERSION }, event, context]);
    let fields = parts.as_array().into_iter().flatten().filter_map(|part| part.as_object());
    let known = fields.flat_map(Clone::clone).filter(|(_, value)| !value.is_null());
    format!("{}\n", serde_json::Value::Object(known.collect()))
}

impl fmt::Display for Emission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sent(name) => write!(formatter, "event {name}: sent"),
            Self::Unavailable => formatter.write_str("typed event transport: unavailable"),
            Self::Incomplete(name, field) => {
                write!(formatter, "event {name}: not sent, since its {field} is UNKNOWN")
            }
            Self::Unknown(name, why) => {
                write!(formatter, "event {name}: UNKNOWN ({})", one_line(why))
            }
        }
    }
}
