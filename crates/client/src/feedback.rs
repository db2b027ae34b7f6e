//! `pr-feedback`.

use drover_gate::Judgement;
use drover_locate::Pull;
use drover_respond::Readings;
use drover_review::{Feedback, Patch, Risk, suggestion_patch};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;
use crate::preflight::RiskOptions;

/// Which findings to list.
#[derive(Debug, Clone)]
pub struct FeedbackOptions {
    /// Also those that are answered or resolved, and notices.
    pub all: bool,
    /// About how large the list may be; 0 for no cap.
    pub max_bytes: usize,
    /// Which risks block.
    pub risks: RiskOptions,
}

impl Default for FeedbackOptions {
    /// About 15,000 tokens.
    fn default() -> Self {
        Self { all: false, max_bytes: 60_000, risks: RiskOptions::default() }
    }
}

/// The findings, and the reasons for care in acting on them.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FeedbackAnswer {
    /// The findings.
    #[serde(flatten)]
    pub feedback: Feedback,
    /// Looked for only when there is something to act on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub risks: Vec<Risk>,
}

impl Client {
    /// Lists the findings, and keeps what it showed, so that `resolve` answers nothing that is later.
    pub fn feedback(
        &self,
        pull: &Pull,
        options: &FeedbackOptions,
    ) -> Result<FeedbackAnswer, Error> {
        let gate = self.gate(&pull.origin)?;
        let judgement = gate.read(pull.number)?;
        let mut feedback = listed(&judgement, options.all);
        let has_work = feedback.findings.iter().any(|finding| finding.is_open());
        let risks =
            if has_work { self.risks(&gate, judgement.facts, &options.risks)? } else { Vec::new() };
        if options.max_bytes > 0 {
            feedback = feedback.capped(options.max_bytes);
        }
        if has_work && let Err(error) = self.remember(pull, &feedback) {
            let loss = "pr-resolve cannot tell whether these findings change before it runs";
            feedback.notes.push(format!("{loss}: {error}"));
        }
        Ok(FeedbackAnswer { feedback, risks })
    }

    /// The open suggestions of trusted authors, as one patch against the head.
    pub fn suggestions(&self, pull: &Pull) -> Result<Patch, Error> {
        let judgement = self.judge(pull)?;
        let Feedback { findings, notes, .. } = listed(&judgement, false);
        notes.iter().for_each(|note| self.warning(note));
        let (trusted, others): (Vec<_>, Vec<_>) = findings.into_iter().partition(|it| it.trusted);
        for finding in others.iter().filter(|finding| finding.body.contains("```suggestion")) {
            self.warning(format_args!("left out {}: its author is not trusted", finding.dedup_key));
        }
        let mut failure = None;
        let patch = suggestion_patch(&trusted, |path| {
            let bytes = pull.origin.forge.file_at(judgement.facts.head_sha.as_ref()?, path);
            String::from_utf8(bytes.map_err(|error| failure = Some(error)).ok()??).ok()
        });
        failure.map_or(Ok(patch), |error| Err(error.into()))
    }

    fn remember(&self, pull: &Pull, feedback: &Feedback) -> Result<(), Error> {
        let folder = self.state_folder(Some(&pull.origin.repo))?;
        Ok(Readings::in_folder(&folder, pull.number).note(&feedback.findings)?)
    }
}

fn listed(judgement: &Judgement, all: bool) -> Feedback {
    let (facts, policy) = (&judgement.facts, judgement.review_policy());
    let mut feedback =
        if all { Feedback::all(facts, policy) } else { Feedback::open(facts, policy) };
    let unread = |gap| format!("default trust applies: the configuration was not read ({gap})");
    feedback.notes.extend(facts.policy.gap().map(unread));
    feedback
}
