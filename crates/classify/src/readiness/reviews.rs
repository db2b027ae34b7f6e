//! Blockers from reviews and threads.

use chrono::TimeDelta;
use drover_facts::{Activity, Actor, PrFacts, ReviewDecision, ReviewRequest, ReviewState, counted};
use drover_review::{OpenThread, Standing, open_threads, standing_verdicts};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::feedback::change_requests;
use crate::wording::listed;

/// How long a person's approval is waited for.
pub(super) const APPROVAL_GRACE: TimeDelta = TimeDelta::days(7);

impl Assessment<'_> {
    pub(super) fn judge_reviews(&mut self) {
        let facts = self.facts;
        let unread = Blocker::unread(Code::Incomplete, "the threads", &facts.threads)
            .or(Blocker::unread(Code::Incomplete, "the comments and reviews", &facts.activity))
            .or(Blocker::unread(Code::Incomplete, "the review requests", &facts.review_requests));
        self.blockers.extend(unread);

        if let Some(draft) = facts.activity.seen().iter().find(|entry| entry.is_draft()) {
            let detail = "you have a review of it that is not yet sent";
            let blocker =
                Blocker::person(Code::PendingReview, detail, "Submit or discard your review");
            self.blockers.push(blocker.at(draft.url.as_ref()));
        }
        self.judge_verdicts();
        self.judge_requests();
        self.judge_threads();
    }

    fn judge_verdicts(&mut self) {
        let facts = self.facts;
        if let Some(requests) = change_requests(facts) {
            let detail = match listed(requests.iter().map(|review| review.author_name())) {
                names if names.is_empty() => "changes are requested".to_owned(),
                names => format!("changes requested by {names}"),
            };
            let is_work = facts.review_decision.is_some()
                || requests.iter().any(|review| self.options.review.trusts(review));
            let blocker = match is_work {
                true => Blocker::work(
                    Code::ChangesRequested,
                    detail,
                    "Make the changes, then ask for another review",
                ),
                false => Blocker::person(
                    Code::ChangesRequested,
                    detail,
                    "Take up or dismiss the outsider's review",
                ),
            };
            let newest = requests.iter().max_by_key(|review| review.at);
            return self.blockers.push(blocker.at(newest.and_then(|review| review.url.as_ref())));
        }

        let is_approval = |review: &&Activity| review.review_state == Some(ReviewState::Approved);
        let is_asked_again = |review: &&Activity| {
            let author = review.author.as_ref().filter(|it| !self.options.review.is_bot(it));
            author.is_some_and(|author| requested_accounts(facts).any(|it| it.is_same(author)))
        };
        let approvals = standing_verdicts(facts).into_iter().filter(is_approval);
        let (lapsed, approvals): (Vec<_>, Vec<_>) = approvals.partition(is_asked_again);
        let required = facts.rules.seen().required_approvals as usize;
        let standing = approvals.iter().filter(|it| self.options.review.trusts(it)).count();
        self.note_old_approvals(&approvals);
        let detail = match &facts.review_decision {
            Some(ReviewDecision::Approved) if lapsed.is_empty() || standing >= required.max(1) => {
                return;
            }
            None if approvals.len() >= required => return,
            Some(ReviewDecision::Approved) | None if !lapsed.is_empty() => {
                let names = listed(lapsed.iter().map(|review| review.author_name()));
                format!(
                    "the approval of {names} no longer counts, since another review is requested"
                )
            }
            Some(ReviewDecision::Approved) | None | Some(ReviewDecision::ReviewRequired) => {
                "an approval is required".to_owned()
            }
            Some(other) => format!("the review decision `{other}` is not one that Drover knows"),
        };
        let blocker =
            Blocker::wait_for_others(Code::ReviewRequired, detail, "Wait for an approval");
        let remedy = "Find someone to review it";
        self.blockers.push(blocker.overdue_after(
            APPROVAL_GRACE,
            facts.updated_at,
            self.now,
            remedy,
        ));
    }

    /// Whoever names a pull request to be merged has decided not to wait for these.
    fn judge_requests(&mut self) {
        let (facts, review) = (self.facts, &self.options.review);
        let names =
            listed(facts.review_requests.seen().iter().filter_map(|request| match request {
                ReviewRequest::Account(account) if review.is_bot(account) => None,
                ReviewRequest::Account(person) => Some(person.login.as_str()),
                _ => Some("a team"),
            }));
        if names.is_empty() || self.has(Code::ReviewRequired) || self.has(Code::ChangesRequested) {
            return;
        }
        let detail = format!("a review is still requested from {names}");
        if !self.options.is_unnamed {
            return self.notes.push(detail);
        }
        let by_name = format!("merge it by name with pr-merge {}", self.name());
        let blocker = Blocker::wait_for_others(
            Code::ReviewRequired,
            detail,
            format!("Wait for that review, or {by_name}"),
        );
        let remedy = format!("Remind {names}, or {by_name}");
        self.blockers.push(blocker.overdue_after(
            APPROVAL_GRACE,
            facts.updated_at,
            self.now,
            &remedy,
        ));
    }

    /// A forge that gives no merge state may hide a rule against approvals of earlier commits.
    fn note_old_approvals(&mut self, approvals: &[&Activity]) {
        let facts = self.facts;
        let is_old = |it: &&&Activity| it.commit_sha.is_some() && it.commit_sha != facts.head_sha;
        let current = approvals.len() - approvals.iter().filter(is_old).count();
        if facts.merge_state_status.is_none()
            && facts.review_decision == Some(ReviewDecision::Approved)
            && current < approvals.len().min(facts.rules.seen().required_approvals as usize)
        {
            self.notes.push(
                "it was approved at an earlier commit, which the forge may not count".to_owned(),
            );
        }
    }

    fn judge_threads(&mut self) {
        let threads = open_threads(self.facts, &self.options.review);
        let with = |standing| -> Vec<&OpenThread<'_>> {
            threads.iter().filter(|thread| thread.standing == standing).collect()
        };
        let mut hold =
            |standing, words: &str, blocker: fn(Code, String, &'static str) -> Blocker, remedy| {
                let threads = with(standing);
                let Some(first) = threads.first() else { return };
                let detail = format!("{} {words}", counted(threads.len(), "thread"));
                let url = first.first.and_then(|comment| comment.url.as_ref());
                self.blockers.push(blocker(Code::ThreadsUnresolved, detail, remedy).at(url));
            };
        hold(Standing::Unanswered, "to answer", Blocker::work, "Fix or answer each open thread");
        hold(
            Standing::Answered,
            "answered and still open",
            Blocker::person,
            match self.facts.repository.has_no_bot_accounts {
                true => {
                    "Resolve the answered threads, or list the bots that opened them under drover.trust.bots"
                }
                false => "Resolve the answered threads",
            },
        );
        hold(
            Standing::Stranger,
            "from outside the project, or from a review that does not stand",
            Blocker::person,
            "Read those threads, then answer or resolve them",
        );

        if let settled @ [_, ..] = with(Standing::Settled).as_slice() {
            let threads = counted(settled.len(), "answered bot thread");
            self.notes.push(format!("{threads} left open, since this forge's API cannot resolve"));
        }
    }
}

fn requested_accounts(facts: &PrFacts) -> impl Iterator<Item = &Actor> {
    facts.review_requests.seen().iter().filter_map(|request| match request {
        ReviewRequest::Account(account) => Some(account),
        _ => None,
    })
}
