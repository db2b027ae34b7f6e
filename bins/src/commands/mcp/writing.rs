//! The tools that write to the forge. Each but `ship` must be told its pull request.

use std::path::PathBuf;

use drover_autopilot::authority::is_decision;
use drover_client::{
    CommentAnswer, Error, MergeAnswer, MergeRequest, ResolveOptions, ShipAnswer, ShipOptions,
    TrainAnswer,
};
use drover_facts::MergeMethod;
use drover_respond::Receipt;
use drover_review::Disposition;
use drover_shepherd::{MergeOptions, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::tool::{Call, Commit, Effect, Pr, Tool};
use crate::commands::resolve;

/// Commit on a branch, push it and open its pull request. A second call repeats nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Ship {
    /// The files to commit, beside those that are staged.
    #[serde(default)]
    paths: Vec<PathBuf>,
    /// The commit's message, and by default the title and description.
    message: Option<String>,
    title: Option<String>,
    body: Option<String>,
    base: Option<String>,
    #[serde(default)]
    draft: bool,
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Ship {
    const NAME: &str = "ship";
    const EFFECT: Effect = Effect::AddsOnce;
    type Answer = ShipAnswer;

    fn run(self, call: &Call<'_>) -> Result<ShipAnswer, Error> {
        let (Self { paths, message, title, body, base, draft, dry_run }, repo) =
            (self, call.repo.clone());
        call.client.ship(&ShipOptions {
            paths,
            message,
            title,
            body,
            base,
            draft,
            dry_run,
            repo,
            ..ShipOptions::default()
        })
    }
}

/// Answer findings from `feedback`: reply to each, and resolve the bots' threads. `fixed` and
/// `upgraded` need a pushed commit_sha; `pushed-back` and `deferred` need a reply_draft. A second
/// call writes only what the first did not.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Resolve {
    pr: Pr,
    #[schemars(with = "Vec<Disposition>")]
    dispositions: Value,
    /// Write nothing unless the head is this commit.
    head: Option<Commit>,
    /// Show what would be written, and write nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Resolve {
    const NAME: &str = "resolve";
    const EFFECT: Effect = Effect::AddsOnce;
    type Answer = Receipt;

    fn run(self, call: &Call<'_>) -> Result<Receipt, Error> {
        let text = match self.dispositions {
            Value::String(text) => text,
            rows => rows.to_string(),
        };
        let rows = Disposition::parse_all(&text)
            .map_err(|error| Error::Usage(format!("dispositions: {error}")))?;
        let head = self.head.map(|head| head.0);
        let options = ResolveOptions { head, dry_run: self.dry_run, ..ResolveOptions::default() };
        call.client.resolve(&call.pull(Some(self.pr))?, &rows, &options)
    }

    fn problems(receipt: &Receipt) -> Vec<String> {
        resolve::problems(receipt)
    }
}

/// Post a comment, and record it so that `classify` does not report it as feedback.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Comment {
    pr: Pr,
    /// The comment, in Markdown.
    body: String,
    /// Post nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Comment {
    const NAME: &str = "comment";
    const EFFECT: Effect = Effect::Adds;
    type Answer = CommentAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        if is_decision(&self.body) {
            return Err(Error::Usage(
                "a decision to merge is a person's to post; ask them".to_owned(),
            ));
        }
        call.client.comment(&call.pull(Some(self.pr))?, &self.body, None, self.dry_run)
    }
}

/// Take a pull request one step towards merged, never past the readiness gate: update its branch,
/// enqueue it or merge it, then delete its branch. It has merged only if `status` is `merged`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Merge {
    pr: Pr,
    /// The head_sha that you judged. Nothing is done at any other.
    head: Commit,
    /// How to merge, outside a queue.
    method: Option<MergeMethod>,
    /// Keep the branch, on the forge and here.
    #[serde(default)]
    keep_branch: bool,
    /// Say what the step would be, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Merge {
    const NAME: &str = "merge";
    const EFFECT: Effect = Effect::Destroys;
    type Answer = MergeAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let options = MergeOptions {
            method: self.method,
            expected_head: Some(self.head.0),
            keep_branch: self.keep_branch,
            dry_run: self.dry_run,
            ..Default::default()
        };
        let request = MergeRequest { options, ..MergeRequest::default() };
        call.client.merge(vec![call.pull(Some(self.pr))?], &request)
    }

    fn problems(answer: &Self::Answer) -> Vec<String> {
        let landings = answer.prs.iter().map(|report| &report.landing);
        landings.filter(|it| it.status == Status::Error).map(|it| it.detail.clone()).collect()
    }
}

/// Take many ready pull requests one step towards merged on a shared run of CI. While any has the
/// `status` `waiting`, call it again with the same ones after a pause.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Train {
    /// Two or more, with spaces between.
    pr: Pr,
    /// Say what the batches would be, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Train {
    const NAME: &str = "train";
    const EFFECT: Effect = Effect::Destroys;
    type Answer = TrainAnswer;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error> {
        let options = MergeOptions { dry_run: self.dry_run, ..Default::default() };
        let (pulls, _) = call.client.choose(&call.selection(Some(self.pr), None), self.dry_run)?;
        call.client.train(pulls, &MergeRequest { options, ..Default::default() })
    }
}
