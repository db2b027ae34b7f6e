//! Which people's holds still stand.

use drover_facts::{Activity, ActivityKind, Actor, Association, PrFacts, PrNumber, ReviewState};
use drover_review::{Policy, ReviewerStatus, is_signed};

use super::phrases::{Word, goes_without, last_word};

/// Whether these words, from a trusted person, would hold a pull request.
pub fn says_hold(body: &str) -> bool {
    last_word(body, PrNumber::default()) == Some(Word::Hold)
}

/// The comment by which each person holds the pull request, oldest first.
pub(crate) fn standing_holds<'a>(facts: &'a PrFacts, policy: &Policy) -> Vec<&'a Activity> {
    replay(facts, policy, |entry| may_write(facts, entry))
}

/// The people whose `/unhold` would end another's hold, and whose right to write is not yet known.
pub(crate) fn unverified_lifters(facts: &PrFacts, policy: &Policy) -> Vec<String> {
    let mut logins = Vec::new();
    replay(facts, policy, |entry| {
        logins.push(entry.author_name().to_owned());
        false
    });
    logins.retain(|login| !facts.may_write.contains_key(login));
    logins.sort();
    logins.dedup();
    logins
}

/// Whether a person has accepted a merge without this reviewer, since it was dropped.
pub(crate) fn excuses_reviewer(facts: &PrFacts, policy: &Policy, dropped: &ReviewerStatus) -> bool {
    by_people(facts, policy).filter(|entry| policy.trusts(entry) && entry.at >= dropped.since).any(
        |entry| {
            (is_approval(entry) && entry.commit_sha == facts.head_sha)
                || goes_without(&entry.body, &dropped.name)
        },
    )
}

fn replay<'a>(
    facts: &'a PrFacts,
    policy: &Policy,
    mut may_lift_all: impl FnMut(&Activity) -> bool,
) -> Vec<&'a Activity> {
    let mut events = Vec::new();
    for entry in by_people(facts, policy) {
        events.extend(is_approval(entry).then_some((entry.at, None, entry)));
        match policy.trusts(entry).then(|| last_word(&entry.body, facts.number)).flatten() {
            // An edit may have added the hold, and must not move an old `/unhold` past a new one.
            word @ Some(Word::Hold) => events.push((entry.at.max(entry.edited_at), word, entry)),
            word @ Some(Word::Unhold) => events.push((entry.at, word, entry)),
            None => {}
        }
    }
    if events.iter().all(|(at, ..)| at.is_some()) {
        events.sort_by_key(|(at, word, _)| (*at, word.is_some()));
    }

    let mut holds: Vec<&Activity> = Vec::new();
    for (_, word, entry) in events {
        holds.retain(|hold| {
            !hold
                .author
                .as_ref()
                .zip(entry.author.as_ref())
                .is_some_and(|(a, b)| Actor::is_same(a, b))
        });
        match word {
            Some(Word::Hold) => holds.push(entry),
            Some(Word::Unhold) if !holds.is_empty() && may_lift_all(entry) => holds.clear(),
            _ => {}
        }
    }
    holds
}

/// What people have published, without what Drover wrote in their name.
fn by_people<'a>(facts: &'a PrFacts, policy: &Policy) -> impl Iterator<Item = &'a Activity> {
    facts.activity.seen().iter().filter(move |entry| {
        let is_drovers = is_signed(&entry.body);
        !entry.is_draft()
            && !is_drovers
            && entry.author.as_ref().is_some_and(|it| !policy.is_bot(it))
    })
}

fn is_approval(entry: &Activity) -> bool {
    entry.kind == ActivityKind::Review && entry.review_state == Some(ReviewState::Approved)
}

/// Where the forge will not say, a tie to the repository is the best that is known.
fn may_write(facts: &PrFacts, entry: &Activity) -> bool {
    use Association::{Collaborator, Member, Owner};
    let is_insider = matches!(entry.association, Some(Owner | Member | Collaborator));
    facts.may_write.get(entry.author_name()).copied().unwrap_or(is_insider)
}
