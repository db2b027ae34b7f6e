use drover_facts::ReviewState;
use drover_review::Standing::{Answered, Settled, Stranger, Unanswered};
use drover_review::{note_on, standing_verdicts};
use serde_json::json;

use crate::pull::{ACTIONS, Pull, RABBIT};

#[test]
fn a_thread_is_answered_when_our_side_has_the_last_word() {
    for (speakers, expected) in [
        (&["maya"][..], Unanswered),
        (&[ACTIONS], Unanswered),
        (&["maya", "me"], Answered),
        (&["maya", "me", "me"], Answered),
        (&["maya", "me", "maya"], Unanswered),
        (&["maya", "noor"], Unanswered),
        (&["me"], Unanswered),
        (&["me", "me"], Unanswered),
        (&["me", "maya", "me"], Answered),
        (&["stranger"], Stranger),
        (&["ghost"], Stranger),
        (&["stranger", "me"], Answered),
        (&["maya", "stranger"], Unanswered),
        (&["maya", "me", "stranger"], Stranger),
    ] {
        let mut pull = Pull::new();
        let thread = pull.thread(speakers[0], 1, "Why a mutex?");
        for who in &speakers[1..] {
            pull.reply(&thread, who, "See above.");
        }
        assert_eq!(pull.standings(), [expected], "{speakers:?}");
    }
}

#[test]
fn where_the_reviewer_shares_our_login_only_a_marked_reply_answers() {
    let mut pull = Pull::new();
    let thread = pull.thread("me", 1, "Drop lock");
    let rows = json!([{"dedup_key": "src/pool.rs:drop-lock", "verdict": "pushed-back", "reply_draft": "No."}]);
    let marked = pull.plan(&rows).replies.remove(0).body;
    for (who, body) in [
        ("stranger", marked.clone()),
        (RABBIT, marked.clone()),
        ("maya", marked.clone()),
        ("me", note_on(Default::default(), "report", "Round one is over.")),
    ] {
        pull.reply(&thread, who, &body);
        assert_eq!(pull.standings(), [Unanswered], "{who}");
        pull.facts.activity.seen_mut().pop();
    }
    pull.reply(&thread, "me", &marked);
    assert_eq!(pull.standings(), [Answered]);
    pull.reply(&thread, "me", &format!("> {}", marked.replace('\n', "\n> ")));
    assert_eq!(pull.standings(), [Unanswered]);
}

#[test]
fn an_edit_after_our_answer_reopens_the_thread() {
    let mut pull = Pull::new();
    let thread = pull.thread("maya", 1, "Why a mutex?");
    pull.reply(&thread, "me", "Two writers.");
    pull.edit(0, "Why a mutex, and why a global one?");
    assert_eq!(pull.standings(), [Unanswered]);
}

#[test]
fn a_comment_that_lands_just_before_our_reply_is_not_answered_by_it() {
    let mut pull = Pull::new();
    let thread = pull.thread("maya", 1, "Drop lock");
    let plan = pull.plan(&json!([{"dedup_key": "src/pool.rs:drop-lock", "verdict": "pushed-back", "reply_draft": "No."}]));
    pull.reply(&thread, "maya", "It also deadlocks.");
    pull.carry_out(&plan);
    assert_eq!(pull.standings(), [Unanswered]);
}

#[test]
fn a_bot_can_withdraw_its_own_finding_but_not_a_persons_reply() {
    let withdrawal = "Agreed.\n\n<!-- <review_comment_withdrawn> -->";
    for (replies, expected) in [
        (&[("me", "It is bounded."), (RABBIT, withdrawal)][..], Answered),
        (&[("me", "It is bounded."), (RABBIT, "The bound is never checked.")], Unanswered),
        (&[("maya", "I see it too."), (RABBIT, withdrawal)], Unanswered),
        (&[("stranger", withdrawal)], Unanswered),
        (&[(RABBIT, "It prints `<review_comment_withdrawn>` twice.")], Unanswered),
    ] {
        let mut pull = Pull::new();
        let thread = pull.thread(RABBIT, 1, "The queue is unbounded.");
        for (who, body) in replies {
            pull.reply(&thread, who, body);
        }
        assert_eq!(pull.standings(), [expected], "{replies:?}");
    }
}

#[test]
fn where_threads_cannot_be_resolved_only_an_answered_bot_thread_is_settled() {
    let mut pull = Pull::new();
    pull.facts.repository.cannot_resolve_threads = true;
    for who in [RABBIT, "maya"] {
        let thread = pull.thread(who, 1, "Why a mutex?");
        pull.reply(&thread, "me", "Two writers.");
    }
    pull.thread(RABBIT, 2, "Typo.");
    assert_eq!(pull.standings(), [Settled, Answered, Unanswered]);
}

#[test]
fn drafts_neither_ask_nor_answer_and_an_unread_thread_stays_open() {
    let mut pull = Pull::new();
    pull.thread("me", 1, "Half a thought");
    pull.facts.activity.seen_mut()[0].review_state = Some(ReviewState::Pending);
    let thread = pull.thread("maya", 2, "Why a mutex?");
    pull.reply(&thread, "me", "Two writers.").review_state = Some(ReviewState::Pending);
    assert_eq!(pull.standings(), [Unanswered]);
    pull.facts.activity.seen_mut().clear();
    assert_eq!(pull.standings(), [Unanswered, Unanswered]);
    assert_eq!(pull.open().len(), 2);
}

#[test]
fn only_each_reviewers_last_verdict_stands() {
    let (yes, no) = ("approved", "changes_requested");
    for (reviews, expected) in [
        (&[("maya", no), ("maya", "commented")][..], &[no][..]),
        (&[("maya", yes), ("maya", "commented"), ("maya", "pending")], &[yes]),
        (&[("maya", no), ("Maya", yes)], &[yes]),
        (&[("maya", no), ("noor", yes)], &[no, yes]),
        (&[("maya", yes), ("maya", "dismissed")], &[]),
        (&[("ghost", no), ("ghost", yes), ("ghost", "dismissed")], &[no, yes]),
        (&[("claude[bot]", no), ("claude", yes)], &[no, yes]),
    ] {
        let mut pull = Pull::new();
        for (who, state) in reviews {
            pull.review(who, state, "");
        }
        let verdicts = standing_verdicts(&pull.facts);
        let states = verdicts.iter().filter_map(|review| review.review_state.as_ref());
        assert_eq!(states.map(ReviewState::as_str).collect::<Vec<_>>(), expected, "{reviews:?}");
    }
}

#[test]
fn a_deleted_reviewer_is_a_ghost_and_never_the_deleted_author() {
    let mut pull = Pull::new();
    pull.facts.author = None;
    let thread = pull.thread("ghost", 1, "Why a mutex?");
    pull.reply(&thread, "ghost", "Two writers.");
    assert_eq!(pull.standings(), [Stranger]);
    assert_eq!(pull.open()[0].reviewer, "ghost");
}
