//! What an agent's checks, words and reactions say about the head.

use std::collections::{BTreeMap, HashSet};

use drover_facts::{Activity, ActivityKind, Actor, Check, CheckState, PrFacts, Reaction, Time};

use super::head::{ANNOUNCED, Arrival, Openers, current_checks, requested};
use super::words::{Reading, announced_wait, read, reads_as_notice};
use crate::authorship::{changed_at, is_drovers, published};
use crate::marker;
use crate::policy::Policy;
use crate::registry::{Definition, Meaning, Place};

/// Everything that one agent has left on the pull request.
pub(super) struct Traces<'a> {
    pub(super) agent: &'a Definition,
    pub(super) entries: Vec<&'a Activity>,
    /// The latest of each name, on the head.
    pub(super) checks: BTreeMap<&'a str, &'a Check>,
    reactions: Vec<&'a Reaction>,
    pub(super) is_requested: bool,
}

/// One thing that an agent has shown about the head.
#[derive(Clone)]
pub(super) struct Sign<'a> {
    pub(super) meaning: Meaning,
    pub(super) source: Source,
    pub(super) started_at: Option<Time>,
    pub(super) at: Option<Time>,
    /// When a limit lifts, or a word that it is at work stops counting.
    pub(super) until: Option<Time>,
    pub(super) url: Option<&'a str>,
    /// The words, or the check's name.
    pub(super) text: &'a str,
}

/// Where a sign comes from. A later variant outranks an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    CheckColour,
    CheckWords,
    Words,
}

impl<'a> Traces<'a> {
    /// The traces of every agent in the registry, and of the `unknown` ones.
    pub(super) fn gather(
        facts: &'a PrFacts,
        policy: &'a Policy,
        unknown: &'a [Definition],
    ) -> Vec<Self> {
        let agents: Vec<&Definition> = policy.agents().chain(unknown).collect();
        let place_of = |account: &Actor| match policy.reviewer_of_account(account) {
            Some(name) => agents.iter().position(|agent| agent.name == name),
            None => agents.iter().position(|agent| {
                agent.posts_as(&Actor::normalise(&account.login), policy.is_bot(account))
            }),
        };
        let mut all: Vec<Self> = (agents.iter())
            .map(|agent| Self {
                agent,
                entries: Vec::new(),
                checks: BTreeMap::new(),
                reactions: Vec::new(),
                is_requested: false,
            })
            .collect();
        for entry in published(facts).filter(|entry| !is_drovers(facts, entry)) {
            if let Some(place) = entry.author.as_ref().and_then(place_of)
                && !(agents[place].shared_account && entry.kind == ActivityKind::Comment)
            {
                all[place].entries.push(entry);
            }
        }
        for check in current_checks(facts) {
            if let Some(place) = agents.iter().position(|agent| agent.reports(check)) {
                let latest = all[place].checks.entry(&check.name).or_insert(check);
                if (check.id, check.started_at) >= (latest.id, latest.started_at) {
                    *latest = check;
                }
            }
        }
        for reaction in &facts.reactions {
            // GraphQL types whoever reacts as a user, and only the suffix shows a bot.
            let author =
                reaction.author.as_ref().map(|author| match author.login.ends_with("[bot]") {
                    true => Actor::bot(&author.login),
                    false => author.clone(),
                });
            if let Some(place) = author.as_ref().and_then(place_of) {
                all[place].reactions.push(reaction);
            }
        }
        for place in requested(facts).filter_map(place_of) {
            all[place].is_requested = true;
        }
        all
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
            && self.checks.is_empty()
            && self.reactions.is_empty()
            && !self.is_requested
    }

    pub(super) fn signature(&self, facts: &PrFacts) -> String {
        let entries = self.entries.iter().flat_map(|entry| [entry.id.as_str(), &entry.body]);
        let checks = self.checks.values().flat_map(|check| {
            [&check.name, check.state.as_str(), check.description.as_deref().unwrap_or_default()]
        });
        let reactions = self.reactions.iter().map(|reaction| reaction.content.as_str());
        let requested = self.is_requested.then_some("requested");
        marker::digest(
            entries.chain(checks).chain(reactions).chain(requested).chain(self.description(facts)),
        )
    }

    /// How many heads it has really reviewed.
    pub(super) fn rounds(&self, facts: &PrFacts) -> usize {
        let openers = Openers::of(facts);
        let reviews = self.entries.iter().filter(|entry| {
            entry.kind == ActivityKind::Review
                && openers.is_review(entry)
                && !reads_as_notice(self.agent, &entry.body)
        });
        reviews.map(|review| &review.commit_sha).collect::<HashSet<_>>().len()
    }

    pub(super) fn signs(&self, facts: &'a PrFacts, arrival: Arrival, now: Time) -> Vec<Sign<'a>> {
        let head = facts.head_sha.as_ref();
        let openers = Openers::of(facts);
        let mut signs: Vec<Sign<'a>> =
            self.checks.values().map(|check| self.of_check(check)).collect();
        for entry in &self.entries {
            let is_at_head = head.is_some() && entry.commit_sha.as_ref() == head;
            let reading = match entry.kind {
                ActivityKind::ReviewComment => Reading::Nothing,
                // An old review could only report a limit, and none that does says when it lifts.
                ActivityKind::Review if !is_at_head && entry.commit_sha.is_some() => continue,
                _ => read(self.agent, Place::Text, &entry.body, head),
            };
            let (meaning, is_current) = match reading {
                Reading::OfHead(meaning) => (meaning, true),
                Reading::Undated(meaning) => {
                    (meaning, is_at_head || arrival.covers(meaning, entry.at, changed_at(entry)))
                }
                Reading::Nothing if entry.kind == ActivityKind::Review => {
                    (Meaning::Done, is_at_head && openers.is_review(entry))
                }
                Reading::Nothing if entry.kind == ActivityKind::ReviewComment => {
                    (Meaning::Done, is_at_head && openers.opens_thread(entry))
                }
                Reading::Nothing | Reading::OfAnotherCommit => continue,
            };
            let sign =
                Sign::of_words(meaning, changed_at(entry), entry.url.as_deref(), &entry.body);
            signs.extend(self.standing(sign, is_current, now));
        }
        if let Some(text) = self.description(facts)
            && let Reading::OfHead(meaning) = read(self.agent, Place::Text, text, head)
        {
            signs.push(Sign::of_words(meaning, None, Some(&facts.url), text));
        }
        for reaction in &self.reactions {
            let rule = self.agent.reactions.iter().find(|rule| rule.reaction == reaction.content);
            signs.extend(rule.and_then(|rule| {
                let is_current = arrival.covers(rule.means, reaction.at, reaction.at);
                self.standing(Sign::of_words(rule.means, reaction.at, None, ""), is_current, now)
            }));
        }
        signs
    }

    /// Whether it has left a whole review of another commit, and not only a thread or a notice.
    pub(super) fn has_reviewed_before(&self, facts: &PrFacts) -> bool {
        self.entries.iter().any(|entry| {
            let reading = read(self.agent, Place::Text, &entry.body, facts.head_sha.as_ref());
            match (entry.kind, reading) {
                (ActivityKind::Comment, Reading::OfAnotherCommit) => true,
                (ActivityKind::Review, Reading::Undated(meaning)) if meaning != Meaning::Done => {
                    false
                }
                (ActivityKind::Review, _) => {
                    !entry.body.trim().is_empty() && entry.commit_sha != facts.head_sha
                }
                _ => false,
            }
        })
    }

    /// The sign, if it still says anything.
    fn standing(&self, sign: Sign<'a>, is_current: bool, now: Time) -> Option<Sign<'a>> {
        match sign.meaning {
            Meaning::Running if is_current => Some(sign),
            // Work on the head before this one ends in findings too.
            Meaning::Starting | Meaning::Running => {
                let until = sign.at?.checked_add_signed(ANNOUNCED);
                let has_written_since = self
                    .entries
                    .iter()
                    .any(|entry| entry.at > sign.at && !reads_as_notice(self.agent, &entry.body));
                let sign = Sign { meaning: Meaning::Running, until, ..sign };
                (until > Some(now) && !has_written_since).then_some(sign)
            }
            // A quota belongs to the account, so it outlives the head that met it.
            _ => (is_current || sign.until > Some(now)).then_some(sign),
        }
    }

    /// The author can write anything in the description, so it counts only beside a check.
    fn description(&self, facts: &'a PrFacts) -> Option<&'a str> {
        let pattern = self.agent.description.as_ref().filter(|_| !self.checks.is_empty())?;
        Some(pattern.captures(&facts.body)?.get_match().as_str())
    }

    fn of_check(&self, check: &'a Check) -> Sign<'a> {
        use CheckState::*;
        let description = check.description.as_deref().unwrap_or_default();
        let colour = match check.state {
            Expected | Requested | Queued | Waiting | Pending | InProgress => Meaning::Running,
            Success | Neutral => Meaning::Done,
            Skipped => Meaning::Skipped,
            _ => Meaning::Failed,
        };
        let words = format!("{}: {description}", check.state);
        let (meaning, source) = match read(self.agent, Place::Check, &words, None) {
            Reading::Undated(meaning) if colour != Meaning::Running || meaning.is_notice() => {
                (meaning, Source::CheckWords)
            }
            _ => (colour, Source::CheckColour),
        };
        let at = check.completed_at.or(check.started_at);
        let words = Sign::of_words(meaning, at, check.url.as_deref(), description);
        Sign { source, started_at: check.started_at.or(at), text: &check.name, ..words }
    }
}

impl<'a> Sign<'a> {
    fn of_words(meaning: Meaning, at: Option<Time>, url: Option<&'a str>, text: &'a str) -> Self {
        let until = at.filter(|_| meaning == Meaning::Limited);
        let until = until.and_then(|at| at.checked_add_signed(announced_wait(text)?));
        Self { meaning, source: Source::Words, started_at: at, at, until, url, text }
    }
}
