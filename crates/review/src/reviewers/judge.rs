//! Weighs one agent's signs.

use chrono::TimeDelta;
use drover_facts::{PrFacts, Time};

use super::head::{ANNOUNCED, Arrival, SAME_RUN};
use super::records::Records;
use super::signs::{Sign, Source, Traces};
use super::status::{ReviewerState, ReviewerStatus};
use crate::policy::Policy;
use crate::registry::Meaning;

/// How long comments may trail the check that announced them.
const POSTING_GRACE: TimeDelta = TimeDelta::minutes(2);
/// How long a reviewer that a push starts may take to show itself.
const PUSH_GRACE: TimeDelta = TimeDelta::minutes(3);

pub(super) fn agent(
    facts: &PrFacts,
    policy: &Policy,
    traces: &Traces<'_>,
    is_named: bool,
    now: Time,
) -> ReviewerStatus {
    let agent = traces.agent;
    let arrival = Arrival::of(facts);
    let records = Records::read(facts, policy, &agent.name, agent.trigger.comment.as_deref());
    let retriggered_at = records.trigger.and_then(|trigger| trigger.at);
    let signs = traces.signs(facts, arrival, now);
    let reviews = || signs.iter().filter(|sign| sign.is_review());
    let has_reviewed = reviews().next().is_some() && !has_broken_part(&signs);
    let deciding = deciding(&signs, retriggered_at, now);
    let (mut state, mut detail) = match deciding {
        Some(sign) => sign.verdict(now),
        None if records.trigger.is_some() => {
            (ReviewerState::NotStarted, "no answer since it was asked again")
        }
        None => (ReviewerState::NotStarted, "no sign of it at this head"),
    };
    let mut since = deciding.and_then(|sign| sign.at).max(retriggered_at).or(arrival.latest);
    let mut url = deciding.and_then(|sign| sign.url);
    // A forge takes the request away when the bot answers it, so one that is open is newer.
    if traces.is_requested && matches!(state, ReviewerState::NotStarted | ReviewerState::Done) {
        (state, detail) = (ReviewerState::Running, "a review is requested");
    }
    let cap = agent.rounds.map(|default| facts.review_round_cap.unwrap_or(default) as usize);
    let rounds_spent = cap.is_some_and(|cap| traces.rounds(facts) >= cap);
    let is_posting = deciding.is_some_and(|sign| sign.meaning == Meaning::Posting);
    let is_capped =
        rounds_spent && !has_reviewed && (state != ReviewerState::Running || is_posting);
    if is_capped {
        (state, detail) = (ReviewerState::Skipped, "its rounds are spent, so no review will come");
    } else if let Some(record) = records.drop.filter(|_| !has_reviewed) {
        (state, detail) = (ReviewerState::Dropped, "the pull request goes on without it");
        (url, since) = (record.url.as_deref(), record.at);
    }
    // One that nobody named, and that has shown nothing yet, is awaited only while it is due.
    let is_silent = !is_named && deciding.is_none() && state == ReviewerState::NotStarted;
    // A shared account's earlier review may have been any workflow's.
    let follows_pushes = is_silent
        && agent.trigger.on_push
        && !agent.shared_account
        && traces.has_reviewed_before(facts);
    let after_push = arrival.latest.filter(|_| follows_pushes).map(|at| (at, PUSH_GRACE));
    let due_until = (retriggered_at.filter(|_| is_silent).map(|at| (at, ANNOUNCED)).or(after_push))
        .and_then(|(at, wait)| at.checked_add_signed(wait))
        .filter(|until| *until > now);
    if due_until.is_some() && retriggered_at.is_none() {
        detail = "it reviews each push, and has not begun on this one";
    }

    let unmet = (agent.requires.as_ref().filter(|_| state == ReviewerState::Done))
        .filter(|needed| !reviews().any(|review| needed.pattern.is_match(review.text)));
    let lacks = match (state, unmet) {
        (ReviewerState::Dropped, _) => None,
        _ if is_capped => None,
        (_, Some(needed)) => Some(needed.label.as_str()),
        (ReviewerState::Done, _) if facts.activity.known().is_none() => {
            Some("a full reading of its comments")
        }
        (ReviewerState::Done, _) if has_reviewed || !agent.needs_review => None,
        _ => Some("a review of this head"),
    };
    let is_excused = state == ReviewerState::Dropped
        || (!has_reviewed
            && signs.iter().any(|sign| sign.source == Source::Words && sign.meaning.is_notice()));
    let explained = (signs.iter().filter(|sign| sign.source != Source::Words)).filter(|check| {
        (check.source == Source::CheckWords && check.meaning.is_notice())
            || (is_excused && !matches!(state, ReviewerState::Running | ReviewerState::Done))
    });
    ReviewerStatus {
        name: agent.name.clone(),
        state,
        awaited: is_named
            || traces.is_requested
            || state == ReviewerState::Running
            || due_until.is_some(),
        lacks: lacks.map(str::to_owned),
        detail: detail.to_owned(),
        url: url.map(str::to_owned),
        since,
        retriggered_at,
        rounds_spent,
        signature: traces.signature(facts),
        lapses_at: deciding.and_then(Sign::lapses_at).filter(|at| *at > now).or(due_until),
        follows_pushes,
        is_in_flight: signs
            .iter()
            .any(|sign| sign.meaning == Meaning::Running && sign.source != Source::Words),
        has_reviewed,
        explained_checks: explained.map(|check| check.text.to_owned()).collect(),
    }
}

/// The sign that gives the state. The first rule that finds one decides.
fn deciding<'s, 'a>(
    signs: &'s [Sign<'a>],
    retriggered_at: Option<Time>,
    now: Time,
) -> Option<&'s Sign<'a>> {
    let latest = |wanted: &dyn Fn(&Sign<'a>) -> bool| {
        signs.iter().filter(|sign| wanted(sign)).max_by_key(|sign| sign.at)
    };
    let is_finished = |sign: &Sign<'a>| matches!(sign.meaning, Meaning::Done | Meaning::Posting);
    let last_good_start =
        signs.iter().filter(|sign| is_finished(sign)).filter_map(|sign| sign.started_at).max();
    let last_ending = latest(&|sign| sign.meaning != Meaning::Running).and_then(|sign| sign.at);
    let last_notice = latest(&|sign| sign.source == Source::Words && sign.meaning.is_notice());

    // Work in progress, unless the agent has since said otherwise.
    let running = latest(&|sign| {
        sign.meaning == Meaning::Running
            && match sign.source {
                Source::Words => last_ending.is_none() || sign.at > last_ending,
                _ => last_notice.is_none_or(|notice| sign.at.is_none() || notice.at < sign.at),
            }
    });
    // A review of the head stands, whatever became of a later attempt.
    let review = || latest(&Sign::is_review).filter(|_| !has_broken_part(signs));
    // Its own words, then its checks' words, then their colour.
    let notice = || {
        let is_live = |sign: &&Sign<'a>| {
            let is_asked_since =
                retriggered_at.is_some() && sign.at <= retriggered_at && sign.until <= Some(now);
            let is_overtaken = match sign.source {
                Source::Words => {
                    sign.at.zip(last_good_start).is_some_and(|(at, start)| start - at > SAME_RUN)
                }
                Source::CheckWords => false,
                Source::CheckColour => {
                    sign.meaning == Meaning::Skipped && signs.iter().any(is_finished)
                }
            };
            !is_asked_since && !is_overtaken
        };
        (signs.iter().filter(|sign| sign.meaning.is_notice()).filter(is_live)).max_by_key(|sign| {
            (sign.source, sign.at.filter(|_| sign.source == Source::Words), sign.meaning)
        })
    };
    // A check that went green beside a notice is no review, even once the agent is asked again.
    let finished = || {
        let was_refused = signs.iter().any(|sign| sign.meaning.is_notice());
        let is_fresh =
            |sign: &&Sign<'a>| !was_refused || retriggered_at.is_none() || sign.at > retriggered_at;
        signs
            .iter()
            .filter(|sign| is_finished(sign))
            .filter(is_fresh)
            .max_by_key(|sign| (sign.meaning, sign.at))
    };
    running.or_else(review).or_else(notice).or_else(finished)
}

/// Whether one of several checks says that it did not run, so that the others' review is not whole.
fn has_broken_part(signs: &[Sign<'_>]) -> bool {
    let checks = || signs.iter().filter(|sign| sign.source != Source::Words);
    checks().count() > 1
        && checks().any(|check| check.source == Source::CheckWords && check.meaning.is_notice())
}

impl Sign<'_> {
    fn is_review(&self) -> bool {
        self.source == Source::Words && self.meaning == Meaning::Done
    }

    fn lapses_at(&self) -> Option<Time> {
        match self.meaning {
            Meaning::Posting => self.at?.checked_add_signed(POSTING_GRACE),
            _ => self.until,
        }
    }

    fn verdict(&self, now: Time) -> (ReviewerState, &'static str) {
        use ReviewerState::{Done, Failed, Limited, NotStarted, Running, Skipped};
        let is_colour = self.source == Source::CheckColour;
        match self.meaning {
            Meaning::Starting | Meaning::Running => (Running, "it is reviewing"),
            Meaning::Done if self.is_review() => (Done, "it reviewed this head"),
            Meaning::Posting if self.at.is_some_and(|at| now - at < POSTING_GRACE) => {
                (Running, "it has finished, and its comments have not arrived")
            }
            Meaning::Done | Meaning::Posting => (Done, "it finished and posted no review"),
            Meaning::Limited if self.until.is_some_and(|until| until <= now) => {
                (NotStarted, "its limit has lifted, and it must be asked again")
            }
            Meaning::Limited => (Limited { until: self.until }, "it says that it is out of quota"),
            Meaning::Skipped if is_colour => (Skipped, "its check was skipped"),
            Meaning::Skipped => (Skipped, "it says that it did not review"),
            Meaning::Failed if is_colour => (Failed, "its check did not pass"),
            Meaning::Failed => (Failed, "it says that its run broke"),
        }
    }
}
