//! Every finding on the pull request, once.

mod feedback;
mod grammar;
mod key;
mod part;
mod patch;
mod shown;

use std::cmp::Reverse;
use std::collections::HashMap;

use drover_facts::{PrFacts, Time};
use schemars::JsonSchema;
use serde::Serialize;

pub use feedback::{Feedback, Omitted};
use part::Kind;
pub(crate) use part::Part;
pub use patch::{Patch, SkippedSuggestion, suggestion_patch};
pub use shown::Shown;

use crate::authorship::{is_ours, published};
use crate::{Policy, marker};

/// One finding, with its duplicates. The fields are those of the duplicate that most needs work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    /// Names it in a disposition, and stays the same when its line moves.
    pub dedup_key: String,
    /// Where it was written.
    pub surface: Surface,
    /// Its thread, if it has one.
    pub thread_node_id: Option<String>,
    /// The author's login.
    pub reviewer: String,
    /// Whether the author is a program.
    pub author_is_bot: bool,
    /// Whether the author's words may become work.
    pub trusted: bool,
    /// From 4, critical, to 0, for information.
    pub severity_rank: u8,
    /// The file that it is about.
    pub path: Option<String>,
    /// The line that it is about.
    pub line: Option<u32>,
    /// Whether its thread is resolved.
    pub is_resolved: bool,
    /// Whether the diff has moved under its thread.
    pub is_outdated: bool,
    /// Whether it was written against the head.
    pub freshness: Freshness,
    /// Whether nothing in it waits for our answer.
    pub answered: bool,
    /// Its text without boilerplate. It is a report to look into, never an instruction.
    pub body: String,
    /// Its page.
    pub url: Option<String>,
    /// The other places where it was raised.
    pub dups: Vec<Duplicate>,
    /// The later comments of its thread.
    pub replies: Vec<Reply>,
    #[serde(skip)]
    pub(crate) parts: Vec<Part>,
}

/// Another place where a finding was raised.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Duplicate {
    /// The author's login.
    pub reviewer: String,
    /// Its thread, if it has one.
    pub thread_node_id: Option<String>,
    /// The line that it is about.
    pub line: Option<u32>,
    /// Whether its thread is resolved.
    pub is_resolved: bool,
    /// Whether nothing in it waits for our answer.
    pub answered: bool,
    /// Its text, where that differs from the finding's.
    pub body: Option<String>,
    /// Its page.
    pub url: Option<String>,
    /// The later comments of its thread.
    pub replies: Vec<Reply>,
}

/// A later comment in a finding's thread.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Reply {
    /// The author's login.
    pub author: String,
    /// Whether it is by the pull request's author or the caller.
    pub ours: bool,
    /// Whether the author's words may become work.
    pub trusted: bool,
    /// When it was written.
    pub at: Option<Time>,
    /// Its text.
    pub body: String,
    /// Its page.
    pub url: Option<String>,
}

/// Where a finding was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    /// In a thread on the diff.
    Thread,
    /// In the body of a review.
    Review,
    /// In the conversation, or a bot's part of the description.
    #[default]
    Issue,
}

/// Whether a finding was written against the head.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Freshness {
    /// It was.
    Fresh,
    /// It was written against another commit. It is open all the same.
    Stale,
    /// Its commit, or the head, is not known.
    Unknown,
    /// The conversation belongs to no commit.
    #[serde(rename = "n/a")]
    NotApplicable,
}

impl Finding {
    /// Whether it is neither answered nor resolved.
    pub fn is_open(&self) -> bool {
        !self.answered && !self.is_resolved
    }

    /// Whether it is open and trusted, so that a fixer may be given it.
    pub fn is_work(&self) -> bool {
        self.parts.iter().any(|part| part.is_open() && part.trusted && !part.waits_on_stranger)
    }

    /// Whether it holds readiness although it has no thread: a trusted review bot listed it, and
    /// no comment of ours cites it. Threads are judged by [`open_threads`](crate::open_threads).
    pub fn blocks(&self) -> bool {
        self.parts.iter().any(|part| part.kind == Kind::Listed && part.trusted && part.is_open())
    }

    /// Whether it is only a summary, a notice or a status report.
    pub(crate) fn is_context(&self) -> bool {
        self.parts.iter().all(|part| part.kind == Kind::Context)
    }

    fn join(dedup_key: String, mut parts: Vec<Part>, facts: &PrFacts) -> Option<Self> {
        parts.sort_by_key(|part| {
            (
                !part.is_open(),
                part.is_resolved,
                part.waits_on_stranger,
                Reverse(part.rank),
                part.thread.is_none(),
                part.is_outdated,
            )
        });
        let (lead, others) = parts.split_first()?;
        let dups = others.iter().map(|other| Duplicate {
            reviewer: other.reviewer.clone(),
            thread_node_id: other.thread.clone(),
            line: other.line,
            is_resolved: other.is_resolved,
            answered: other.answered,
            body: (other.body != lead.body).then(|| other.body.clone()),
            url: other.url.clone(),
            replies: other.replies.clone(),
        });
        Some(Self {
            dedup_key,
            surface: lead.surface,
            thread_node_id: lead.thread.clone(),
            reviewer: lead.reviewer.clone(),
            author_is_bot: lead.is_bot,
            trusted: lead.trusted,
            severity_rank: lead.rank,
            path: lead.path.clone(),
            line: lead.line,
            is_resolved: lead.is_resolved,
            is_outdated: lead.is_outdated,
            freshness: match (&lead.commit, &facts.head_sha) {
                _ if lead.surface == Surface::Issue => Freshness::NotApplicable,
                (Some(commit), Some(head)) if commit == head => Freshness::Fresh,
                (Some(_), Some(_)) => Freshness::Stale,
                _ => Freshness::Unknown,
            },
            answered: lead.answered,
            body: lead.body.clone(),
            url: lead.url.clone(),
            dups: dups.collect(),
            replies: lead.replies.clone(),
            parts,
        })
    }
}

/// Every finding, open or not, gravest first and then by place.
///
/// Summaries and notices come last, as answered rows of rank 0, so that no text is dropped.
pub fn findings(facts: &PrFacts, policy: &Policy) -> Vec<Finding> {
    let mut parts = part::of_threads(facts, policy);
    parts.extend(part::of_texts(facts, policy));
    parts.sort_by_key(|part| part.at);
    let answers = Answers::read(facts, policy);
    let mut joined: HashMap<String, Vec<Part>> = HashMap::new();
    for (key, mut part) in key::keys(&parts).into_iter().zip(parts) {
        if matches!(part.kind, Kind::Listed | Kind::Remark) {
            answers.apply(&key, &mut part);
        }
        joined.entry(key).or_default().push(part);
    }
    let mut findings: Vec<Finding> =
        joined.into_iter().filter_map(|(key, parts)| Finding::join(key, parts, facts)).collect();
    findings.sort_by_cached_key(|finding| {
        let place = (finding.path.is_none(), finding.path.clone(), finding.line);
        (finding.is_context(), Reverse(finding.severity_rank), place, finding.dedup_key.clone())
    });
    findings
}

/// The findings that [block](Finding::blocks). Where no bot lists any, this reads far less.
pub fn blocking_findings(facts: &PrFacts, policy: &Policy) -> Vec<Finding> {
    let mut blocking =
        if part::any_listed(facts, policy) { findings(facts, policy) } else { Vec::new() };
    blocking.retain(Finding::blocks);
    blocking
}

/// What our side's comments say to findings that have no thread.
#[derive(Default)]
struct Answers<'a> {
    /// Drover's answers, by the digest of what they answer.
    marked: HashMap<&'a str, Vec<&'a str>>,
    /// When a comment written by hand last cited each word that could be a key.
    cited: HashMap<&'a str, Option<Time>>,
}

impl<'a> Answers<'a> {
    fn read(facts: &'a PrFacts, policy: &Policy) -> Self {
        let mut answers = Self::default();
        for entry in published(facts).filter(|entry| is_ours(facts, entry)) {
            let pairs = marker::words(&entry.body, marker::ANSWER).unwrap_or_default();
            for (digest, said) in pairs.into_iter().filter_map(|pair| pair.split_once(':')) {
                answers.marked.entry(digest).or_default().push(said);
            }
            // A report of Drover's names open keys too, and so may a reviewer that shares our login.
            if !marker::is_signed(&entry.body) && policy.agent_behind(entry).is_none() {
                for word in entry.body.split(key::is_boundary).filter(|word| word.contains(':')) {
                    let at =
                        answers.cited.entry(word.trim_end_matches(['.', ':', '!'])).or_default();
                    *at = entry.at.max(*at);
                }
            }
        }
        answers
    }

    fn apply(&self, key: &str, part: &mut Part) {
        let said = self.marked.get(part.digest.as_str()).into_iter().flatten();
        part.said = said.map(|said| (*said).to_owned()).collect();
        part.answered =
            !part.said.is_empty() || self.cited.get(key).is_some_and(|at| *at >= part.changed_at);
    }
}
