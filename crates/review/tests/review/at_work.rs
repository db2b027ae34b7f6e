//! Which bots are awaited with no configuration.

use drover_facts::{Actor, Reaction, build};
use drover_review::{Deadlines, ReviewWait, WaitVerdict};

use crate::pull::{ACTIONS, CLAUDE, CODEX, COPILOT, GEMINI, GREPTILE, Pull, RABBIT};

type Story = fn(&mut Pull);

fn is_held(pull: &Pull) -> bool {
    pull.statuses().iter().any(|status| status.blocks())
}

fn eyes(pull: &mut Pull, who: &str) {
    let (author, at) = (Some(Actor::bot(who)), Some(pull.now));
    pull.facts.reactions.push(build!(Reaction { content: "eyes".into(), author, at }));
}

fn reviewed_then_pushed(pull: &mut Pull, who: &str, body: &str) {
    pull.review(who, "commented", body);
    pull.wait(30);
    pull.push();
}

#[test]
fn a_bot_that_shows_a_run_is_awaited_until_it_ends() {
    let stories: [Story; 5] = [
        |pull| _ = pull.check("Greptile Review", "in_progress", ""),
        |pull| _ = pull.comment(RABBIT, "<!-- review in progress by coderabbit.ai -->"),
        |pull| _ = pull.comment(CLAUDE, "Claude Code is working…"),
        |pull| eyes(pull, CODEX),
        |pull| pull.request(COPILOT),
    ];
    for (place, story) in stories.into_iter().enumerate() {
        let mut pull = Pull::new();
        story(&mut pull);
        pull.wait(15);
        assert!(is_held(&pull), "{place}");
    }
}

#[test]
fn a_bot_that_is_only_due_is_awaited_for_a_few_minutes() {
    let stories: [Story; 7] = [
        |pull| eyes(pull, GEMINI),
        |pull| {
            _ = pull.comment(
                GEMINI,
                "## Summary of Changes\nI'm currently reviewing this pull request.",
            )
        },
        |pull| _ = pull.comment(GREPTILE, "🔄 Review in progress..."),
        |pull| _ = pull.comment("maya", "@codex review"),
        |pull| reviewed_then_pushed(pull, RABBIT, "**Actionable comments posted: 0**"),
        |pull| {
            pull.comment(GREPTILE, &format!("Last reviewed commit: {}", pull.head()));
            pull.push();
        },
        |pull| {
            pull.comment(CLAUDE, "Claude Code is working…");
            pull.push();
        },
    ];
    for (place, story) in stories.into_iter().enumerate() {
        let mut pull = Pull::new();
        story(&mut pull);
        assert!(is_held(&pull) && pull.status().lapses_at.is_some(), "{place}");
        pull.wait(11);
        assert!(!is_held(&pull), "{place}");
    }
}

#[test]
fn a_bot_that_is_not_at_work_holds_nothing() {
    let stories: [Story; 9] = [
        |pull| reviewed_then_pushed(pull, COPILOT, "## Pull request overview"),
        |pull| reviewed_then_pushed(pull, ACTIONS, "Auto-approved."),
        |pull| {
            reviewed_then_pushed(pull, RABBIT, "**Actionable comments posted: 0**");
            pull.comment(RABBIT, "## Reviews paused");
        },
        |pull| {
            reviewed_then_pushed(pull, RABBIT, "**Actionable comments posted: 0**");
            pull.check("CodeRabbit", "success", "Review completed");
        },
        |pull| {
            eyes(pull, GEMINI);
            pull.review(GEMINI, "commented", "## Code Review\nI have no feedback.");
        },
        |pull| {
            pull.comment(CLAUDE, "Review in progress.");
            pull.comment(CLAUDE, "Looks good to me.");
        },
        |pull| eyes(pull, "scanner[bot]"),
        |pull| _ = pull.comment("stranger", "@codex review"),
        |pull| _ = pull.comment(ACTIONS, "Review in progress."),
    ];
    for (place, story) in stories.into_iter().enumerate() {
        let mut pull = Pull::new();
        story(&mut pull);
        assert!(!is_held(&pull), "{place}");
    }
}

#[test]
fn a_wait_for_a_bot_that_was_only_due_ends_as_no_stall() {
    let mut pull = Pull::new();
    reviewed_then_pushed(&mut pull, RABBIT, "**Actionable comments posted: 0**");
    let mut wait = ReviewWait::new(pull.head(), pull.now);
    for expected in [WaitVerdict::StillWaiting, WaitVerdict::ConvergedWait] {
        let outcome = wait.observe(&pull.facts, &pull.statuses(), Deadlines::default(), pull.now);
        assert_eq!(outcome.verdict, expected);
        pull.wait(4);
    }
}
