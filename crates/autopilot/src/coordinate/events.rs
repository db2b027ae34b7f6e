//! Typed events, handed to the user's command.

use drover_facts::{PrFacts, one_line};
use drover_review::Finding;
use drover_shepherd::Lease;
use serde::Serialize;
use serde_json::{Value, json};

use crate::command::{CommandError, UserCommand};

/// The version of the JSON that the command reads.
const VERSION: u32 = 1;

/// An event that whoever coordinates the work should hear of. No required field can be missing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::IntoStaticStr)]
#[serde(tag = "type", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are the event's own keys")]
pub enum Notice {
    /// It ends for a person. `reason` is `permission`, `question` or `blocked-user-input`.
    HelpRequested { reason: HelpReason },
    /// It stopped for `round-limit`, `no-progress` or `oscillation`. `from_route` is `fixer`, `to_route` is
    /// `maintainer`, and `evidence` says why.
    EscalationRequested { from_route: &'static str, to_route: &'static str, evidence: String },
    /// A critical or major finding was fixed. It has a `severity` (`P0` or `P1`), `category` and `message`.
    Error { severity: &'static str, category: &'static str, message: String },
    /// It took over an expired lease. `kind` is `takeover`.
    HumanIntervention { kind: &'static str },
}

/// What a paused loop lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HelpReason {
    /// An approval or a capability.
    Permission,
    /// A maintainer's answer.
    Question,
    /// Any other input.
    BlockedUserInput,
}

/// How an emission went. No outcome is a reason to stop.
#[derive(Debug)]
pub enum Emission {
    /// The command took the event of this type.
    Sent(&'static str),
    /// No command is configured.
    Unavailable,
    /// The event of this type may not have arrived.
    Unknown(&'static str, CommandError),
}

impl Notice {
    pub(crate) const TAKEOVER: Self = Self::HumanIntervention { kind: "takeover" };

    /// The event for a finding that was confirmed, if it is critical or major.
    pub(crate) fn of_finding(finding: &Finding) -> Option<Self> {
        let severity = match finding.severity_rank {
            4 => "P0",
            3 => "P1",
            _ => return None,
        };
        Some(Self::Error {
            severity,
            category: "review-finding",
            message: finding.dedup_key.clone(),
        })
    }

    /// Runs the command with the event as one line of JSON on its input. What is not known of the
    /// pull request is left out.
    pub fn emit(
        &self,
        command: Option<&UserCommand>,
        facts: &PrFacts,
        lease: Option<&Lease>,
        status: &str,
    ) -> Emission {
        let Some(command) = command else { return Emission::Unavailable };
        let context = json!({
            "version": VERSION, "batch": lease.map(Lease::id), "lane": facts.base_ref,
            "agent": lease.map(|lease| &lease.holder), "repository": facts.repository.name_with_owner,
            "target": facts.number.to_string(), "branch": facts.head_ref, "status": status,
        });
        let parts = [context, json!(self)];
        let fields = parts.iter().filter_map(Value::as_object).flat_map(Clone::clone);
        let known = Value::Object(fields.filter(|(_, it)| !it.is_null() && it != "").collect());
        match command.run(&format!("{known}\n"), &[]) {
            Ok(_) => Emission::Sent(self.into()),
            Err(error) => Emission::Unknown(self.into(), error),
        }
    }
}

impl std::fmt::Display for Emission {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sent(name) => write!(formatter, "event {name}: sent"),
            Self::Unavailable => formatter.write_str("typed event transport: unavailable"),
            Self::Unknown(name, why) => {
                write!(formatter, "event {name}: UNKNOWN ({})", one_line(&why.to_string()))
            }
        }
    }
}
