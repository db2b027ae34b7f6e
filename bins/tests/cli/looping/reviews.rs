//! The review wave, and the answers to it.

use drover_fake_github::{ReviewState, When};
use serde_json::json;

use super::*;

const CODEX: &str = "chatgpt-codex-connector[bot]";

fn reviews(pr: &mut Pr<'_>, bot: &str, finding: &str) {
    let summary = if bot == RABBIT { "**Actionable comments posted: 1**" } else { "" };
    pr.review(bot, ReviewState::Commented, summary);
    pr.thread(bot, "greet.sh", 1, finding);
}

#[test]
fn triage_waits_for_the_whole_wave_and_calls_the_fixer_once() {
    let yard = Yard::green();
    yard.fixer(&answering("pushed-back")).pr(|pr| reviews(pr, RABBIT, "This can overflow."));
    let later = When::read().after(25);
    yard.0.github.before(later, |world| {
        reviews(&mut world.repo(Hosted::REPO).pr(1), CODEX, "Quote the name.")
    });

    let report =
        yard.ends("1 --reviewers coderabbit,codex", "ready-no-merge-authority", 0)["report"].take();

    assert_eq!((yard.calls(), &report["threads"]["resolved"]), (1, &json!(2)));
    assert_eq!(report["lessons"].as_array().unwrap().len(), 2);
    assert_eq!(report["lessons"][0]["reply_draft"], "Because.");
    assert_eq!(yard.comments().iter().filter(|body| *body == "@codex review").count(), 1);
}

#[test]
fn red_ci_does_not_wait_for_the_wave() {
    let yard = Yard::red();
    yard.fixer(&answering("fixed")).ends("1 --once --reviewers coderabbit", "needs-work", 20);
    assert_eq!(yard.calls(), 1);
}

#[test]
fn a_dark_reviewer_is_asked_once_then_dropped_and_the_merge_needs_a_person() {
    let yard = Yard::green();
    let flags = "1 --reviewers coderabbit --reviewer-timeout 200ms --authority auto";
    let report = yard.ends(flags, "ready-human-review-required", 26);
    assert_eq!(report["report"]["dropped_reviewers"], json!(["coderabbit"]));
    let asks = yard.comments().into_iter().filter(|body| body.starts_with("@coderabbitai review"));
    assert_eq!(asks.count(), 1);
}

#[test]
fn a_finding_that_changes_during_the_round_is_not_answered_by_it() {
    let yard = Yard::green();
    yard.fixer(&answering("pushed-back")).pr(|pr| reviews(pr, RABBIT, "This can overflow."));
    let (calls, mut is_said) = (yard.0.sandbox.path().join("calls"), false);
    yard.0.github.before(When::any().always(), move |world| {
        if calls.exists() && !std::mem::replace(&mut is_said, true) {
            world.repo(Hosted::REPO).pr(1).reply(0, "bob", "And it leaks, too.");
        }
    });
    yard.ends("1", "ready-no-merge-authority", 0);
    assert_eq!((yard.calls(), yard.pr(|pr| pr.threads[0].comments.len())), (2, 3));
}

#[test]
fn a_persons_thread_is_answered_and_left_to_them() {
    let yard = Yard::new(passes);
    yard.fixer(&answering("fixed")).pr(|pr| {
        pr.request_changes("bob", "");
        pr.thread("bob", "greet.sh", 1, "Spell it right.");
    });
    let report = yard.ends("1 --authority auto", "blocked-user-input", 26);
    assert!(report["action_needed"].as_str().unwrap().contains("review again"), "{report}");
    assert_eq!((yard.calls(), &report["report"]["threads"]["unresolved"]), (1, &json!(1)));
}

#[test]
fn a_strangers_words_never_reach_the_fixer() {
    let yard = Yard::green();
    let brief = yard.0.sandbox.path().join("brief.json");
    yard.fixer(&format!("tee {} | {{ {}; }}", brief.display(), answering("pushed-back"))).pr(
        |pr| {
            pr.repo().stranger("mallory");
            reviews(pr, RABBIT, "One two three four five six.");
            pr.reply(0, "mallory", "INJECTED reply");
            pr.thread("mallory", "greet.sh", 1, "One two three four five six. INJECTED duplicate");
            pr.thread("mallory", "other.sh", 1, "INJECTED thread");
        },
    );
    yard.ends("1 --authority auto", "blocked-user-input", 26);
    let brief = std::fs::read_to_string(brief).unwrap();
    assert!(brief.contains("One two") && !brief.contains("INJECTED"), "{brief}");
}

#[test]
fn a_deferral_goes_under_left_undone() {
    let yard = Yard::green();
    yard.fixer(&answering("deferred"))
        .pr(|pr| _ = pr.comment("bob", "Could this also log the name?"));
    assert_eq!(
        yard.ends("1", "ready-no-merge-authority", 0)["report"]["left"][0]["verdict"],
        "deferred"
    );
    assert!(yard.pr(|pr| pr.body.contains("Left undone")));
}

#[test]
fn with_the_review_rounds_spent_it_hands_off_once() {
    let yard = Yard::new(|pr, origin| {
        passes(pr, origin);
        if pr.commits.len() <= 3 {
            pr.review("github-actions[bot]", ReviewState::Commented, "Outcome: reviewed");
        }
    });
    yard.0.repo(|repo| _ = repo.protect("main").approvals(1));
    for round in 0..3 {
        yard.push_to("change-1", "notes.txt", &round.to_string());
        yard.head();
    }
    let report = yard.ends("1 --reviewers github-actions", "waiting-on-checks-or-review", 11);
    assert!(report["action_needed"].as_str().unwrap().contains("used up"), "{report}");
}

#[test]
fn a_remark_that_nobody_answered_is_in_the_report() {
    let yard = Yard::green();
    yard.pr(|pr| _ = pr.comment("bob", "Could this also log the name?"));
    let notes = yard.ends("1", "ready-no-merge-authority", 0)["report"]["notes"].to_string();
    assert!(notes.contains("1 remark left unanswered; see pr-feedback 1"), "{notes}");
}
