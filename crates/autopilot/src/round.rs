//! One call of the fixer, and what came of it.

use drover_facts::Sha;
use drover_review::{Disposition, Finding, FindingVerdict, Shown};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::brief::{Brief, BriefKind};
use crate::fix::Fix;
use crate::reading::Reading;
use crate::stop::{Guard, Stop};

/// One call of the fixer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// What it was chiefly about.
    pub kind: BriefKind,
    /// The head that it started from.
    pub from: Sha,
    /// The head that it made, if it made one.
    pub commit: Option<Sha>,
    /// The names of the checks that were failing, in order.
    pub failing: Vec<String>,
    /// How many findings were open.
    pub findings: usize,
    /// What the fixer said of each.
    pub rows: Vec<Row>,
    /// How far it came.
    pub stage: Stage,
    /// How long it took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// What it cost, if the fixer said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) questions: Vec<Question>,
}

/// A person's finding that the fixer deferred with a question, rather than guess at its meaning.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub(crate) dedup_key: String,
    pub(crate) reviewer: String,
    /// How many comments and reviews they had written by then.
    pub(crate) words: usize,
}

/// How far a round came.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// It passed the guards, and its push or its answers are still to be made.
    Made,
    /// It is pushed and answered.
    Done,
    /// Its commits never left the machine that made them.
    Lost,
    /// A guard stopped it.
    Stopped(Guard),
}

/// What a fixer said of one finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// The finding's key.
    pub dedup_key: String,
    /// Who raised it.
    pub reviewer: String,
    /// The file that it is about.
    pub path: Option<String>,
    /// What became of it.
    pub verdict: FindingVerdict,
    /// The commit that fixed it.
    pub commit_sha: Option<String>,
    /// What the reviewer is told.
    pub reply_draft: Option<String>,
    /// A digest of the words that the fixer was shown.
    read: Shown,
}

impl Round {
    pub(crate) fn new(brief: &Brief, reading: &Reading, result: &Result<Fix, Stop>) -> Self {
        let fix = result.as_ref().ok();
        let rows = fix.iter().flat_map(|fix| &fix.ledger).filter_map(|row| {
            let finding = brief.findings.iter().find(|it| it.dedup_key == row.dedup_key)?;
            Some(Row {
                dedup_key: row.dedup_key.clone(),
                reviewer: finding.reviewer.clone(),
                path: finding.path.clone(),
                verdict: row.verdict,
                commit_sha: row.commit_sha.clone(),
                reply_draft: row.reply_draft.clone(),
                read: Shown::of(finding),
            })
        });
        let questions = fix.iter().flat_map(|fix| &fix.ledger).filter_map(|row| {
            let finding = brief.findings.iter().find(|it| it.dedup_key == row.dedup_key)?;
            let asks = row.reply_draft.as_ref()?.trim_end().ends_with(['?', '？']);
            (asks && row.verdict == FindingVerdict::Deferred && !finding.author_is_bot).then(|| {
                Question {
                    dedup_key: row.dedup_key.clone(),
                    reviewer: finding.reviewer.clone(),
                    words: reading.words_by(&finding.reviewer),
                }
            })
        });
        Self {
            seconds: None,
            cost_usd: None,
            questions: questions.collect(),
            kind: brief.kind,
            from: fix.and_then(|fix| fix.took_in.clone()).unwrap_or_else(|| brief.head_sha.clone()),
            commit: fix.and_then(|fix| fix.commit.clone()),
            failing: if brief.kind == BriefKind::Ci { reading.failing() } else { Vec::new() },
            findings: brief.findings.len(),
            rows: rows.collect(),
            stage: result.as_ref().map_or_else(|stop| Stage::Stopped(stop.guard), |_| Stage::Made),
        }
    }

    /// The answers that still fit. A finding that has changed since the fixer read it gets no new
    /// reply, and so stays open for the next round. Nor does one that has been answered in other words.
    pub(crate) fn answers(&self, findings: &[Finding]) -> Vec<Disposition> {
        let answer = |row: &Row| {
            let finding = findings.iter().find(|it| it.dedup_key == row.dedup_key)?;
            let mut answer = Disposition::new(&row.dedup_key, row.verdict);
            answer.commit_sha.clone_from(&row.commit_sha);
            answer.reply_draft.clone_from(&row.reply_draft);
            answer.only_resolves = !row.read.covers(finding);
            let is_owed = finding.is_open() && !answer.only_resolves;
            (is_owed || row.may_be_said_in(finding)).then_some(answer)
        };
        self.rows.iter().filter_map(answer).collect()
    }

    /// Cuts each reply to `length` characters. Zero drops the rows.
    pub(crate) fn shorten(&mut self, length: usize) {
        if length == 0 {
            self.rows.clear();
        }
        for reply in self.rows.iter_mut().filter_map(|row| row.reply_draft.as_mut()) {
            if let Some((end, _)) = reply.char_indices().nth(length) {
                reply.replace_range(end.., "…");
            }
        }
    }
}

impl Row {
    /// Whether a commit was made for it.
    pub fn is_fixed(&self) -> bool {
        matches!(self.verdict, FindingVerdict::Fixed | FindingVerdict::Upgraded)
    }

    /// Whether a reply on the finding could be this row's, which leaves only the resolving to do.
    fn may_be_said_in(&self, finding: &Finding) -> bool {
        let commit = self.commit_sha.as_deref().filter(|_| self.is_fixed());
        let words = commit.or(self.reply_draft.as_deref()).unwrap_or_default();
        let opening = words.trim().lines().next().unwrap_or_default().trim_end_matches('…');
        let mut replies = finding.dups.iter().flat_map(|dup| &dup.replies).chain(&finding.replies);
        replies.any(|reply| reply.ours && reply.body.contains(opening))
    }
}
