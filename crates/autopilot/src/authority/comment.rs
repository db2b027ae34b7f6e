//! The comment by which a maintainer accepts the risk of one head.

use std::collections::BTreeMap;

use drover_facts::{Activity, ActivityKind, Actor, PrFacts, Sha, one_line};
use drover_forge::ForgeError;
use drover_review::Policy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::assessment::Rollback;

const MARKER: &str = "<!-- autonomous-merge-risk-decision:v1 -->";
const LOGIN_BLANK: &str = "YOUR-LOGIN";
const ROLLBACK_BLANK: &str = "HOW IT WOULD BE UNDONE";
const EVIDENCE_BLANK: &str = "WHAT YOU CHECKED";

/// A decision that was accepted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HumanDecision {
    /// The comment's id.
    pub comment_id: String,
    /// Its page.
    pub url: Option<String>,
    /// Its author.
    pub approved_by: String,
    /// How they would undo the change, in their words.
    pub rollback_disposition: String,
    /// What they checked, in their words.
    pub evidence: String,
}

/// A comment that was meant as a decision, and does not count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Refusal {
    /// The comment's id.
    pub comment_id: String,
    /// Its author.
    pub author: String,
    /// Why, in Drover's words.
    #[schemars(with = "String")]
    pub reason: RefusalReason,
}

/// Why a decision does not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum RefusalReason {
    #[error("its author is not a person")]
    NotAPerson,
    #[error("its author may not write to the repository")]
    MayNotWrite,
    #[error("it was edited; post a new one")]
    Edited,
    #[error("it is not the marker, then one block from `---` to `...`, alone")]
    NotAlone,
    #[error("it has a YAML anchor, or a word that starts with `&`")]
    Anchor,
    #[error("it is not YAML with each of the seven keys once")]
    Malformed,
    #[error("`head_sha` is not the whole id of the current head")]
    OtherHead,
    #[error("`triggered_gates` is not the list for this head, in order")]
    OtherGates,
    #[error("`decision` is not `approve`")]
    NoApproval,
    #[error("`approved_by` is not its author")]
    OtherApprover,
    #[error("`source` is not `human-pr-comment`, `human-pr-review` or `direct-user-task`")]
    OtherSource,
    #[error("`rollback_disposition` or `evidence` is not filled in")]
    Blank,
}

impl Serialize for RefusalReason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    head_sha: Sha,
    triggered_gates: Vec<String>,
    rollback_disposition: String,
    decision: String,
    approved_by: String,
    source: String,
    evidence: String,
}

/// What the comments amount to.
#[derive(Default)]
pub(super) struct Decisions {
    pub(super) accepted: Option<HumanDecision>,
    /// Newest first.
    pub(super) refused: Vec<Refusal>,
    /// The author of a comment that would count if they may write, which could not be read.
    pub(super) unverified: Option<(String, Option<ForgeError>)>,
}

/// Whether a comment is meant as a decision, and so is no feedback for a fixer.
pub fn is_decision(body: &str) -> bool {
    body.trim_start().get(..MARKER.len()).is_some_and(|start| start.eq_ignore_ascii_case(MARKER))
}

/// The comment to post, with blanks in capitals.
pub(super) fn template(head: &Sha, gates: &[String], rollback: Option<Rollback>) -> String {
    let gates = serde_json::Value::from(gates);
    let rollback = rollback.map_or(ROLLBACK_BLANK.to_owned(), |known| known.to_string());
    format!(
        "{MARKER}\n---\nhead_sha: \"{head}\"\ntriggered_gates: {gates}\n\
         rollback_disposition: \"{rollback}\"\ndecision: approve\napproved_by: \"{LOGIN_BLANK}\"\n\
         source: human-pr-comment\nevidence: \"{EVIDENCE_BLANK}\"\n..."
    )
}

/// The logins whose permission is worth asking for.
pub(super) fn deciders<'a>(facts: &'a PrFacts, heads: &[&Sha]) -> Vec<&'a str> {
    attempts(facts).filter(|it| read(it, heads).is_ok()).map(Activity::author_name).collect()
}

/// Finds the newest decision that counts for exactly these gates.
pub(super) fn judge(
    facts: &PrFacts,
    heads: &[&Sha],
    gates: &[String],
    writers: &BTreeMap<String, Result<bool, ForgeError>>,
    policy: &Policy,
) -> Decisions {
    let mut comments: Vec<_> = attempts(facts).collect();
    comments.sort_by_key(|comment| comment.at);
    let mut found = Decisions::default();
    for comment in comments.into_iter().rev() {
        let (comment_id, author) = (comment.id.clone(), comment.author_name().to_owned());
        let account = Actor::person(&author);
        let is_bot = policy.is_bot(&account) || policy.reviewer_of_account(&account).is_some();
        let reason = match (read(comment, heads), writers.get(&author)) {
            (Err(reason), _) => reason,
            _ if is_bot => RefusalReason::NotAPerson,
            (Ok(document), _)
                if !document
                    .triggered_gates
                    .iter()
                    .map(|it| it.to_lowercase())
                    .eq(gates.iter().map(|it| it.to_lowercase())) =>
            {
                RefusalReason::OtherGates
            }
            (Ok(_), Some(Ok(false))) => RefusalReason::MayNotWrite,
            (Ok(document), Some(Ok(true))) => {
                found.unverified = None;
                found.accepted = Some(HumanDecision {
                    comment_id,
                    url: comment.url.clone(),
                    approved_by: author,
                    rollback_disposition: one_line(&document.rollback_disposition),
                    evidence: one_line(&document.evidence),
                });
                break;
            }
            (Ok(_), unread) => {
                found.unverified.get_or_insert((author, unread.cloned().and_then(Result::err)));
                continue;
            }
        };
        found.refused.push(Refusal { comment_id, author, reason });
    }
    found
}

fn attempts(facts: &PrFacts) -> impl Iterator<Item = &Activity> {
    let comments = facts.activity.seen().iter();
    comments.filter(|entry| entry.kind == ActivityKind::Comment && is_decision(&entry.body))
}

fn read(comment: &Activity, heads: &[&Sha]) -> Result<Document, RefusalReason> {
    let person = comment.author.as_ref().filter(|it| !it.is_bot && !it.login.ends_with("[bot]"));
    let person = person.ok_or(RefusalReason::NotAPerson)?;
    // Anyone who may write can edit another's comment, and Gitea does not say who did.
    if comment.edited_at.is_some() {
        return Err(RefusalReason::Edited);
    }
    let document = parse(&comment.body)?;
    let is_blank = |text: &str| {
        ["", ROLLBACK_BLANK, EVIDENCE_BLANK].contains(&text.trim().to_uppercase().as_str())
    };
    let sources = ["direct-user-task", "human-pr-review", "human-pr-comment"];
    if !heads.iter().any(|head| head.as_str().eq_ignore_ascii_case(document.head_sha.as_str())) {
        Err(RefusalReason::OtherHead)
    } else if !document.decision.eq_ignore_ascii_case("approve") {
        Err(RefusalReason::NoApproval)
    } else if !person.is_named(document.approved_by.trim().trim_start_matches('@')) {
        Err(RefusalReason::OtherApprover)
    } else if !sources.contains(&document.source.to_lowercase().as_str()) {
        Err(RefusalReason::OtherSource)
    } else if is_blank(&document.rollback_disposition) || is_blank(&document.evidence) {
        Err(RefusalReason::Blank)
    } else {
        Ok(document)
    }
}

fn parse(body: &str) -> Result<Document, RefusalReason> {
    let body = tidy(body);
    let yaml = body.strip_prefix(MARKER).and_then(|rest| {
        rest.trim_start().strip_prefix(
            "---
",
        )
    });
    let yaml = yaml.and_then(|rest| rest.strip_suffix("\n..."));
    let yaml =
        yaml.filter(|it| !it.contains(MARKER) && !it.contains(['\u{85}', '\u{2028}', '\u{2029}']));
    let yaml = yaml.ok_or(RefusalReason::NotAlone)?;
    // There is no alias without an anchor.
    let mut words = yaml.split(|letter: char| letter.is_whitespace() || "[{,:".contains(letter));
    if words.any(|word| word.len() > 1 && word.starts_with('&') && word != "&&") {
        return Err(RefusalReason::Anchor);
    }
    // Indented under our own key, it suits the one YAML reader and can start no second document.
    let nested = format!("drover:\n  {}\n", yaml.replace('\n', "\n  "));
    let document = drover_config::drover_block::<Option<Document>>(&nested).ok().flatten();
    document.ok_or(RefusalReason::Malformed)
}

/// Without what a browser or a phone adds: carriage returns, spaces at the ends of lines, and
/// capitals in the marker or a key.
fn tidy(body: &str) -> String {
    let line = |line: &str| match line.split_once(':') {
        _ if is_decision(line) => line.trim().to_ascii_lowercase(),
        Some((key, rest)) if key.chars().all(|it| it.is_ascii_alphabetic() || it == '_') => {
            format!("{}:{}", key.to_ascii_lowercase(), rest.trim_end())
        }
        _ => line.trim_end().to_owned(),
    };
    body.trim().lines().map(line).collect::<Vec<_>>().join("\n")
}
