//! What an agent's program says of its model: the cost, and why it gave no answer.

use serde_json::Value;

use super::child::{Failure, Ran, cut};
use crate::fix::{ModelFault, ModelFaultKind};

/// By this exit code, `EX_TEMPFAIL`, any fixer asks to be called again later.
const TRY_LATER: i32 = 75;

/// No wait cures these, and they must not pause the other pull requests.
const TOO_LONG: [&str; 3] = ["context limit", "context window", "prompt is too long"];

/// The first kind with a phrase in the program's error is the one.
const PHRASES: [(ModelFaultKind, &[&str]); 4] = [
    (
        ModelFaultKind::NoCredit,
        &[
            "credit balance",
            "quota exceeded",
            "insufficient_quota",
            "out of credits",
            "billing_",
            "billing details",
            "billing hard limit",
        ],
    ),
    (
        ModelFaultKind::UsageLimit,
        &[
            "usage limit",
            "rate limit",
            "rate_limit",
            "limit reached",
            "hit your",
            "out of extra usage",
            " 429",
            "(429",
        ],
    ),
    (
        ModelFaultKind::NoLogin,
        &[
            "not logged in",
            "/login",
            "login again",
            "api key",
            "api_key",
            "authenticat",
            "unauthorized",
            "sign in again",
            " 401",
            " 403",
        ],
    ),
    (
        ModelFaultKind::Outage,
        &[
            "overloaded",
            "high demand",
            "at capacity",
            "server_error",
            "unable to connect",
            "connection",
            "stream disconnected",
            "error sending request",
            "timed out",
            " 500",
            " 502",
            " 503",
            " 504",
            " 529",
        ],
    ),
];

/// What the events of Claude Code or Codex say.
#[derive(Debug, Default)]
pub(super) struct AgentReport {
    pub(super) cost_usd: Option<f64>,
    /// The error that it ended on, or was still retrying.
    pub(super) error: Option<String>,
    has_events: bool,
}

impl AgentReport {
    pub(super) fn read(stdout: &str) -> Self {
        let mut report = Self::default();
        for event in stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            let words = |keys: &[&str]| {
                let said =
                    keys.iter().filter_map(|key| event.pointer(key)).filter(|it| !it.is_null());
                let said = said.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
                Some(said.collect::<Vec<_>>().join(" "))
            };
            report.cost_usd = event["total_cost_usd"].as_f64().or(report.cost_usd);
            report.error = match (event["type"].as_str(), event["subtype"].as_str()) {
                // Its `subtype` says `success` even then.
                (Some("result"), _) if event["is_error"] == true => {
                    words(&["/result", "/errors/0", "/api_error_status"])
                }
                (Some("system"), Some("api_retry")) => words(&["/error", "/error_status"]),
                (Some("error" | "turn.failed"), _) => words(&["/message", "/error/message"]),
                (Some("result" | "assistant" | "item.started" | "turn.completed"), _) => None,
                _ => continue,
            };
            report.has_events = true;
        }
        report
    }

    /// Whether the run failed for want of a model. Only an agent's own words are believed, since
    /// any other command may be quoting a test that got a 401.
    pub(super) fn fault(&self, ran: &Ran, is_agent: bool) -> Option<ModelFault> {
        let said = match (ran.failure.as_ref()?, &self.error) {
            (Failure::Exited(status), _) if status.code() == Some(TRY_LATER) => {
                return Some(ModelFault { kind: ModelFaultKind::Outage, detail: ran.last_words() });
            }
            (_, Some(error)) => error.as_str(),
            (Failure::Exited(_), None) if is_agent && !self.has_events => {
                // In plain text the error comes last, after any echo of the prompt.
                let streams = [&ran.stdout, &ran.stderr];
                let mut last = streams.into_iter().filter_map(|it| it.trim_end().lines().last());
                last.find(|line| kind_of(line).is_some())?
            }
            _ => return None,
        };
        Some(ModelFault { kind: kind_of(said)?, detail: cut(said) })
    }
}

fn kind_of(error: &str) -> Option<ModelFaultKind> {
    let error = error.to_lowercase();
    // A status is a whole number, not the start of a count of tokens.
    let says = |phrase: &&str| {
        let mut rests = error.split(*phrase).skip(1);
        rests.any(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    let found = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(says));
    found.map(|(kind, _)| *kind).filter(|_| !TOO_LONG.iter().any(says))
}
