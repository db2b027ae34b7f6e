//! The object of the `PRLOOP_VERDICT` line.

use chrono::{SubsecRound, Utc};
use drover_facts::{Sha, Time, format_time};
use drover_review::{Retrigger, ReviewerClass, ReviewerState, WaitVerdict};
use drover_watch::reviewers::Ending;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;

/// pr-loop's exit code for an error.
const BROKE_OFF: u8 = 4;

/// How a wait for reviewers ended.
#[derive(Serialize, JsonSchema)]
pub struct ReviewersAnswer<'a> {
    ts: Time,
    /// The exit code of `pr-reviewers`.
    pub exit: u8,
    verdict: Outcome,
    /// The head that was waited on.
    head: Option<&'a Sha>,
    reviewers: Vec<Row<'a>>,
    /// The head at the last look, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    live_head: Option<Option<&'a Sha>>,
    /// What to do now.
    next: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Outcome {
    /// The wait broke off.
    Error,
    #[serde(untagged)]
    Ended(WaitVerdict),
}

/// One reviewer in the verdict.
#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    reviewer: &'a str,
    class: ReviewerClass,
    #[serde(flatten)]
    state: ReviewerState,
    detail: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    lacks: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retrigger: Option<&'a Retrigger>,
}

impl<'a> ReviewersAnswer<'a> {
    /// The answer for a wait that ended.
    pub fn ended(ending: &'a Ending) -> Self {
        let rows = ending.reviewers.iter().map(|(status, class)| Row {
            reviewer: &status.name,
            class: *class,
            state: status.state,
            detail: &status.detail,
            lacks: status.lacks.as_deref(),
            retrigger: ending.retriggers.iter().find(|it| it.0 == status.name).map(|it| &it.1),
        });
        let (head, live_head) = (Some(&ending.head), ending.live_head.as_ref());
        Self {
            ts: Utc::now().trunc_subsecs(0),
            exit: ending.verdict.exit_code(),
            verdict: Outcome::Ended(ending.verdict),
            head,
            reviewers: rows.collect(),
            live_head: (live_head != head).then_some(live_head),
            next: next(ending),
            error: None,
        }
    }

    /// The answer for one that broke off.
    pub fn failed(head: Option<&'a Sha>, error: &Error) -> Self {
        Self {
            ts: Utc::now().trunc_subsecs(0),
            exit: BROKE_OFF,
            verdict: Outcome::Error,
            head,
            reviewers: Vec::new(),
            live_head: None,
            next: "Mend the error, and run again".to_owned(),
            error: Some(error.to_string()),
        }
    }
}

fn next(ending: &Ending) -> String {
    // Asking again before a limit lifts would come straight back here.
    let held = ending.retriggers.iter().filter_map(|(_, done)| match done {
        Retrigger::Leave { until, .. } => *until,
        _ => None,
    });
    let limits = ending.reviewers.iter().filter_map(|(status, _)| status.limited_until());
    let lifts = held.chain(limits).max().filter(|until| *until > Utc::now());
    let step = match (ending.verdict, lifts) {
        (WaitVerdict::ConvergedWait, _) => "Read pr-feedback, then ask pr-ready",
        (WaitVerdict::HeadChanged, _) => "Run again on live_head",
        (WaitVerdict::PrGone, _) => "Stop: it is closed or merged",
        (WaitVerdict::StillWaiting, _) => "Look again later",
        (WaitVerdict::StallSlow, _) => "Run again with a longer --timeout",
        (_, Some(at)) => return format!("After {}, run again with --retrigger", format_time(at)),
        (WaitVerdict::StallNeverStarted | WaitVerdict::StallDiedMidway, None) => {
            let mut open = ending.reviewers.iter().filter(|it| it.1 != ReviewerClass::Complete);
            match open.all(|(status, _)| status.is_human()) {
                true => "Get the review requested: run again with --retrigger, or ask by hand",
                false => "Run again with --retrigger, which asks once and then goes on without it",
            }
        }
    };
    step.to_owned()
}
