//! Each thing that a reviewer raised, from every surface, before duplicates are joined.

use drover_facts::{Activity, ActivityKind, Sha, Time};
use schemars::JsonSchema;
use serde::Serialize;

use super::grammar::{self, UNMARKED, has_words};
use super::suggestion::Suggestion;
use crate::authorship::changed_at;
use crate::marker;
use crate::policy::Policy;
use crate::registry::COMMON;

/// The rank of what a person says.
pub(super) const PERSONS_RANK: u8 = 3;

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Thread,
    /// Raised by a review bot, in a listing or in prose.
    Raised,
    /// A person's comment or review body, a bot's advice, or the text of a bot that is no reviewer.
    #[default]
    Remark,
    /// A summary, notice or status report, which asks for nothing.
    Context,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) kind: Kind,
    pub(crate) surface: Surface,
    pub(crate) thread: Option<String>,
    pub(crate) reviewer: String,
    pub(crate) is_bot: bool,
    pub(crate) trusted: bool,
    pub(crate) rank: u8,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<u32>,
    pub(crate) commit: Option<Sha>,
    pub(crate) at: Option<Time>,
    pub(crate) changed_at: Option<Time>,
    pub(crate) is_resolved: bool,
    pub(crate) is_outdated: bool,
    pub(crate) can_resolve: bool,
    pub(crate) answered: bool,
    /// Whether all that keeps it open is untrusted, dismissed or of no known state.
    pub(crate) waits_on_person: bool,
    /// The rank that its bot gave it, whatever people have added.
    pub(crate) bots_rank: u8,
    /// Whether it is grave, we pushed back, and neither its bot nor a person has since agreed.
    pub(crate) is_disputed: bool,
    /// Whether its bot has taken it back.
    pub(crate) is_withdrawn: bool,
    pub(crate) body: String,
    /// The body as it was before its bot wrote in it that it is addressed or withdrawn.
    pub(crate) former_body: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) replies: Vec<Reply>,
    pub(crate) suggestion: Option<Suggestion>,
    /// The digest by which an answer names exactly what it has read.
    pub(crate) digest: String,
    /// The digests of the answers that Drover has given to it.
    pub(crate) said: Vec<String>,
    /// A digest of each comment in it that waits for an answer, without its boilerplate.
    pub(crate) asks: Vec<String>,
}

impl Part {
    pub(crate) fn is_open(&self) -> bool {
        !self.answered && !self.is_resolved
    }

    pub(super) fn by(entry: &Activity, policy: &Policy) -> Self {
        let is_bot = policy.is_by_bot(entry);
        let rules = policy.agent_behind(entry).or(is_bot.then_some(&COMMON));
        let rank = rules.and_then(|it| grammar::severity(it, &entry.body).or(it.default_severity));
        Self {
            surface: if entry.kind == ActivityKind::Comment {
                Surface::Issue
            } else {
                Surface::Review
            },
            reviewer: entry.author_name().to_owned(),
            is_bot,
            trusted: policy.trusts(entry),
            rank: rank.unwrap_or(if is_bot { UNMARKED } else { PERSONS_RANK }),
            path: entry.location.as_ref().map(|place| place.path.clone()),
            line: entry.location.as_ref().and_then(|place| place.line),
            commit: entry.commit_sha.clone(),
            at: entry.at,
            changed_at: changed_at(entry),
            url: entry.url.clone(),
            ..Self::default()
        }
    }
}

/// A comment's text. Only an agent's is cut, and never down to nothing.
pub(super) fn words_of(entry: &Activity, policy: &Policy) -> String {
    let cleaned = policy.agent_behind(entry).map(|agent| grammar::clean(agent, &entry.body));
    cleaned
        .filter(|text| has_words(text))
        .unwrap_or_else(|| marker::unsigned(&entry.body).to_owned())
}
