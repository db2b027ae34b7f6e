use chrono::TimeDelta;
use drover_facts::{PrState, Time};
use drover_review::Occasion::{Asked, Pushed, Stalled};
use drover_review::{Deadlines, Occasion, Policy, Retrigger, ReviewWait, ReviewerState, retrigger};

use crate::pull::{COPILOT, Pull, RABBIT};

fn decide(pull: &Pull, occasion: Occasion) -> Retrigger {
    retrigger(&pull.facts, &pull.policy, &pull.status(), occasion, None, pull.now)
}

/// Decides, posts what was decided, and says what that was.
fn act(pull: &mut Pull, occasion: Occasion) -> &'static str {
    let (word, comments) = match decide(pull, occasion) {
        Retrigger::Ask { comments, .. } => ("ask", comments),
        Retrigger::Drop { comment } => ("drop", vec![comment]),
        Retrigger::Leave { .. } => ("hold", Vec::new()),
    };
    for comment in comments {
        pull.comment("me", &comment);
    }
    word
}

fn held_until(decision: Retrigger) -> Option<Time> {
    if let Retrigger::Leave { until, .. } = decision { until } else { None }
}

fn observe(wait: &mut ReviewWait, pull: &Pull) -> u8 {
    wait.observe(&pull.facts, &pull.statuses(), Deadlines::default(), pull.now).verdict.exit_code()
}

#[test]
fn a_dark_reviewer_is_asked_once_then_dropped_for_this_head_only() {
    let mut pull = Pull::awaiting("coderabbit");
    let acts = [Pushed, Stalled, Asked, Stalled, Stalled].map(|occasion| act(&mut pull, occasion));
    assert_eq!(acts, ["hold", "ask", "hold", "drop", "hold"]);
    assert_eq!((pull.status().state, pull.status().blocks()), (ReviewerState::Dropped, false));
    assert_eq!(pull.open(), []);
    pull.push();
    assert!(pull.status().blocks());
}

#[test]
fn a_record_counts_from_another_machine_but_not_from_a_stranger_or_a_bot() {
    let mut dropped = Pull::awaiting("coderabbit");
    assert_eq!([act(&mut dropped, Stalled), act(&mut dropped, Stalled)], ["ask", "drop"]);
    let record = &dropped.facts.activity.seen()[1].body;
    for (who, blocks) in [("maya", false), ("stranger", true), (RABBIT, true), ("ghost", true)] {
        let mut pull = Pull::awaiting("coderabbit");
        pull.facts.author = Some(drover_facts::Actor::person("stranger"));
        pull.comment(who, record);
        assert_eq!(pull.status().blocks(), blocks, "{who}");
    }
}

#[test]
fn a_reviewer_whose_check_runs_gets_twice_the_time_and_is_never_asked_again() {
    let mut pull = Pull::awaiting("coderabbit");
    pull.check("CodeRabbit", "pending", "Review in progress");
    assert_eq!(pull.status().patience(Deadlines::default()), TimeDelta::minutes(40));
    assert_eq!([Asked, Stalled].map(|occasion| act(&mut pull, occasion)), ["hold", "drop"]);
    assert_eq!(pull.status().since, Some(pull.now));
}

#[test]
fn one_that_only_says_it_is_running_is_asked_once_it_has_stalled() {
    let mut pull = Pull::awaiting("coderabbit");
    pull.comment(RABBIT, "Currently processing new changes.");
    assert_eq!([Asked, Stalled].map(|occasion| act(&mut pull, occasion)), ["hold", "ask"]);
}

#[test]
fn a_command_typed_by_hand_or_unread_comments_hold_the_trigger() {
    let mut pull = Pull::awaiting("gemini");
    pull.comment("maya", "/gemini review");
    assert_eq!(act(&mut pull, Asked), "hold");
    pull.push();
    assert!(matches!(decide(&pull, Pushed), Retrigger::Ask { .. }));
    pull.facts.activity.mark_unknown("timed out");
    assert_eq!(act(&mut pull, Asked), "hold");
}

#[test]
fn coderabbit_is_asked_at_most_twice_an_hour() {
    let mut pull = Pull::awaiting("coderabbit");
    for expected in ["ask", "ask", "hold"] {
        pull.push();
        assert_eq!(act(&mut pull, Asked), expected);
    }
    let first = pull.facts.activity.seen()[0].at.unwrap();
    assert_eq!(held_until(decide(&pull, Asked)), Some(first + TimeDelta::hours(1)));
    pull.wait(60);
    assert_eq!(act(&mut pull, Asked), "ask");
}

#[test]
fn a_limit_is_sat_out_and_a_second_refusal_drops_the_reviewer() {
    let mut pull = Pull::awaiting("coderabbit");
    let elsewhere = Some(pull.now + TimeDelta::minutes(5));
    let decision = retrigger(&pull.facts, &pull.policy, &pull.status(), Asked, elsewhere, pull.now);
    assert_eq!(held_until(decision), elsewhere);
    let notice = "## Rate limit exceeded\nPlease wait 20 minutes.";
    pull.comment(RABBIT, notice);
    assert_eq!(held_until(decide(&pull, Stalled)), Some(pull.now + TimeDelta::minutes(20)));
    pull.check("CodeRabbit", "success", "Review completed");
    pull.wait(20);
    assert_eq!(act(&mut pull, Asked), "ask");
    assert_eq!(pull.status().state, ReviewerState::NotStarted);
    pull.edit(0, notice);
    assert_eq!(act(&mut pull, Asked), "drop");
}

#[test]
fn each_reviewer_is_asked_in_its_own_way_and_a_person_is_never_dropped() {
    for (name, last_comment, expected_request) in [
        ("codex", "@codex review", None),
        ("copilot", "Asking `copilot` to review a0a0a0a0.", Some(COPILOT)),
        ("human:maya", "Asking `human:maya` to review a0a0a0a0.", Some("maya")),
    ] {
        let mut pull = Pull::awaiting(name);
        let Retrigger::Ask { comments, request } = decide(&pull, Pushed) else { panic!("{name}") };
        assert_eq!(comments.last().unwrap().lines().next(), Some(last_comment));
        assert_eq!(name == "codex", comments.last().unwrap() == last_comment);
        assert_eq!(request.as_deref(), expected_request);
        pull.comment("me", &comments[0]);
        assert_eq!(act(&mut pull, Stalled), if name == "human:maya" { "hold" } else { "drop" });
    }
}

#[test]
fn past_the_soft_deadline_only_a_reviewer_that_still_moves_is_waited_for() {
    for (starts, moves, expected) in
        [(false, false, (8, 20)), (true, false, (8, 21)), (true, true, (20, 22))]
    {
        let mut pull = Pull::awaiting("coderabbit");
        if starts {
            pull.check("CodeRabbit", "pending", "");
        }
        let mut wait = ReviewWait::new(pull.head(), pull.now);
        let ending = (0..30).find_map(|minute| {
            if moves {
                pull.facts.checks.rows.seen_mut()[0].description = Some(format!("file {minute}"));
            }
            let code = observe(&mut wait, &pull);
            pull.wait(1);
            (code != 99).then_some((minute, code))
        });
        assert_eq!(ending, Some(expected));
    }
}

#[test]
fn a_wave_wakes_the_caller_once_when_its_last_reviewer_ends() {
    let mut pull = Pull::new();
    pull.policy =
        Policy::default().with_reviewers(&["coderabbit".into(), "copilot".into()]).unwrap();
    let mut wait = ReviewWait::new(pull.head(), pull.now);
    pull.comment(RABBIT, "## Review skipped");
    assert_eq!(observe(&mut wait, &pull), 99);
    pull.review(COPILOT, "commented", "## Pull request overview");
    assert_eq!(observe(&mut wait, &pull), 20);
    pull.review(RABBIT, "commented", "**Actionable comments posted: 0**");
    assert_eq!(observe(&mut wait, &pull), 0);
    pull.push();
    assert_eq!(observe(&mut wait, &pull), 10);
    pull.facts.state = PrState::Closed;
    assert_eq!(observe(&mut wait, &pull), 3);
}
