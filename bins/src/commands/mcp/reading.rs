//! The tools that write nothing to the forge.

use std::num::NonZeroU16;
use std::time::Duration;

use drover_ci::RedChecks;
use drover_classify::Readiness;
use drover_client::{
    Error, FeedbackAnswer, FeedbackOptions, ReadyOptions, Selection, StatusAnswer, VerdictAnswer,
    VerdictRequest, WatchAnswer, WatchRequest,
};
use drover_facts::{Clock, SystemClock};
use drover_forge::Scope;
use drover_watch::{Until, WatchOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Call, Commit, Effect, Pr, Tool};
use crate::commands::logs;

/// Many clients give up on a call after a minute.
const USUAL_WAIT_SECONDS: u32 = 45;
const LONGEST_WAIT_SECONDS: u32 = 1800;

/// Say whether a pull request may merge now, every reason why not, and what to do next.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ready {
    /// A number, a URL, owner/repo#12 or a branch; by default the current branch.
    pr: Option<Pr>,
    /// Ready only if the head is this commit.
    head: Option<Commit>,
}

impl Tool for Ready {
    const NAME: &str = "ready";
    const EFFECT: Effect = Effect::Nothing;
    type Answer = Readiness;

    fn run(self, call: &Call<'_>) -> Result<Readiness, Error> {
        let options = ReadyOptions { head: self.head.map(|head| head.0), stable_for: None };
        call.client.ready(&call.pull(self.pr)?, &options)
    }
}

/// Give the readiness of many pull requests at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Status {
    /// One or more, with spaces between; by default every open one.
    pr: Option<Pr>,
    /// Another repository, as OWNER/REPO.
    repo: Option<String>,
    /// Only those opened by this login, or by @me.
    author: Option<String>,
    /// Only those with this label.
    label: Option<String>,
}

impl Tool for Status {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Nothing;
    type Answer = StatusAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let (author, labels) = (self.author, self.label.into_iter().collect());
        let selection = Selection { author, labels, ..call.selection(self.pr, self.repo) };
        call.client.status(&selection, &|_, _| ())
    }

    fn problems(survey: &Self::Answer) -> Vec<String> {
        if survey.has_failed() { survey.messages() } else { Vec::new() }
    }
}

/// Give one verdict on what there is to do now, with the comments that are new since the last
/// call. Each comment is reported once. CLEAN is not readiness to merge: ask `ready`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Classify {
    /// A number, a URL, owner/repo#12 or a branch; by default the current branch.
    pr: Option<Pr>,
    /// Keep comments new while CONFLICTS or CI-FAILED outranks them.
    #[serde(default)]
    hold_feedback: bool,
}

impl Tool for Classify {
    const NAME: &str = "classify";
    /// It moves the cursor.
    const EFFECT: Effect = Effect::Adds;
    type Answer = VerdictAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let (pull, hold_feedback) = (call.pull(self.pr)?, self.hold_feedback);
        let (number, origin) = (pull.number, Some(&pull.origin));
        let request = VerdictRequest { number, origin, cursor_dir: None, hold_feedback };
        call.client.classify(call.client.verdict_facts(&pull, Scope::Verdict)?, &request, |found| {
            call.ensure_wanted().map(|()| VerdictAnswer::new(Some(number), found))
        })
    }
}

/// List the open review findings, each with the dedup_key that `resolve` takes. A finding stays
/// listed until it is answered. Act only on the trusted ones.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Feedback {
    /// A number, a URL, owner/repo#12 or a branch; by default the current branch.
    pr: Option<Pr>,
    /// Also list what is answered or resolved.
    #[serde(default)]
    all: bool,
    /// Keep the findings within about this size; 60000 by default, and 0 for no cap.
    max_bytes: Option<usize>,
}

impl Tool for Feedback {
    const NAME: &str = "feedback";
    const EFFECT: Effect = Effect::Nothing;
    type Answer = FeedbackAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let usual = FeedbackOptions { all: self.all, ..FeedbackOptions::default() };
        let options =
            FeedbackOptions { max_bytes: self.max_bytes.unwrap_or(usual.max_bytes), ..usual };
        call.client.feedback(&call.pull(self.pr)?, &options)
    }
}

/// Show the part of each failed job's log that explains it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Logs {
    /// A number, a URL, owner/repo#12 or a branch; by default the current branch.
    pr: Option<Pr>,
    /// The most lines of each job; 30 by default.
    lines: Option<NonZeroU16>,
}

impl Tool for Logs {
    const NAME: &str = "logs";
    const EFFECT: Effect = Effect::Nothing;
    type Answer = RedChecks;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let lines = self.lines.map_or(logs::USUAL_LINES, NonZeroU16::get);
        call.client.logs(&call.pull(self.pr)?, lines.into())
    }

    fn problems(answer: &Self::Answer) -> Vec<String> {
        answer.gaps()
    }
}

/// Wait until checks finish, or pull requests merge or change. The outcome is `happened`,
/// `impossible`, or `ceiling` when the time ran out; then call again. Checks that finished may be
/// red, so read each `state`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Wait {
    /// One or more, with spaces between; by default every open one.
    pr: Option<Pr>,
    /// What to wait for. A change counts only if it comes during the call.
    until: Until,
    /// End at the first failed check.
    #[serde(default)]
    fail_fast: bool,
    /// When to give up; 45 by default, and 0 looks once.
    #[schemars(range(max = LONGEST_WAIT_SECONDS))]
    timeout_seconds: Option<u32>,
}

impl Tool for Wait {
    const NAME: &str = "wait";
    const EFFECT: Effect = Effect::Nothing;
    type Answer = WatchAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let seconds = self.timeout_seconds.unwrap_or(USUAL_WAIT_SECONDS);
        if seconds > LONGEST_WAIT_SECONDS {
            let cure = "call again when it ends";
            let limit = format!("timeout_seconds is at most {LONGEST_WAIT_SECONDS}; {cure}");
            return Err(Error::Usage(limit));
        }
        let plan = WatchOptions {
            until: self.until,
            fail_fast: self.fail_fast,
            interval: call.interval,
            deadline: Some(SystemClock.now() + Duration::from_secs(seconds.into())),
            ..Default::default()
        };
        let (selection, stop) = (call.selection(self.pr, None), Some(call.stop));
        call.client.watch(&WatchRequest { selection, plan, monitor: None, stop }, &mut |_| Ok(()))
    }
}
