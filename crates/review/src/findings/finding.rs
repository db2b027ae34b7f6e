//! One finding, joined from its parts.

use std::cmp::Reverse;

use drover_facts::PrFacts;
use schemars::JsonSchema;
use serde::Serialize;

use super::part::{Kind, Part, Reply, Surface};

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
        self.parts.iter().any(|part| part.is_open() && part.trusted && !part.waits_on_person)
    }

    /// Whether it holds readiness although it has no thread: a trusted review bot raised it, and
    /// no comment of ours cites it. Threads are judged by [`open_threads`](crate::open_threads).
    pub fn blocks(&self) -> bool {
        self.parts.iter().any(|part| part.kind == Kind::Raised && part.trusted && part.is_open())
    }

    /// Whether it is a bot's critical or major finding that our side pushed back on, and that
    /// neither the bot nor a person has since let go.
    pub fn is_disputed(&self) -> bool {
        self.parts.iter().any(|part| part.is_disputed && !part.is_resolved)
    }

    /// Whether its bot has taken it back, and it only remains to resolve its thread.
    pub fn is_withdrawn(&self) -> bool {
        self.answered && self.parts.iter().any(|part| part.is_withdrawn && !part.is_resolved)
    }

    /// Whether it is only a summary, a notice or a status report.
    pub(crate) fn is_context(&self) -> bool {
        self.parts.iter().all(|part| part.kind == Kind::Context)
    }

    pub(super) fn join(dedup_key: String, mut parts: Vec<Part>, facts: &PrFacts) -> Option<Self> {
        parts.sort_by_key(|part| {
            (
                !part.is_open(),
                part.is_resolved,
                part.waits_on_person,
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
