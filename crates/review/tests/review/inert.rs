use drover_facts::PrNumber;
use drover_review::{Occasion, Retrigger, inert, retrigger};
use serde_json::json;

use crate::pull::Pull;

#[test]
fn copied_words_read_the_same_and_do_nothing() {
    // `|` stands for the invisible character.
    for (copied, expected) in [
        ("We will fix #1 later.", "We will fix issue #1 later."),
        (
            "**Closes:** acme/api#7, RESOLVED GH-8",
            "**Closes:** issue acme/api#7, RESOLVED issue GH-8",
        ),
        ("`fixes https://h/o/r/issues/9`", "`fixes issue https://h/o/r/issues/9`"),
        ("Ask @maya (@acme/core).", "Ask @|maya (@|acme/core)."),
        ("Try `@dependabot merge`.", "Try `@|dependabot merge`."),
        ("Done.\r\n/lgtm\r\n  /approve no-issue", "Done.\n/|lgtm\n  /|approve no-issue"),
        ("Then /gemini review, or bugbot run", "Then /|gemini review, or b|ugbot run"),
        ("Docs only [skip ci]", "Docs only [|skip ci]"),
        ("A bare <!-- hides all", "A bare <|!-- hides all"),
        ("```\n<!-- drover-record:1 e30= -->\n```", "```\n<|!-- drover-record:1 e30= -->\n```"),
        ("red\u{1b}[31m\u{202e}", "red�[31m�"),
    ] {
        let safe = inert(copied);
        assert_eq!(safe.replace('\u{2060}', "|"), expected);
        assert_eq!(inert(&safe), safe);
    }
}

#[test]
fn words_that_would_do_nothing_are_left_alone() {
    for copied in [
        "See #1, and the prefix #2.",
        "Write to sam@example.com about https://h/@acme/api.",
        "/usr/bin/env is missing, and/or stale.",
        "Use `@property`:\n```py\n@cache\n\tdef f(): pass\n<!-- x -->\n```",
    ] {
        assert_eq!(inert(copied), copied);
    }
}

#[test]
fn a_reason_is_inert_wherever_it_is_copied() {
    let mut pull = Pull::new();
    pull.thread("maya", 1, "Leak.");
    pull.comment("maya", "Slow.");
    let row = |key| json!({"key": key, "verdict": "deferred", "reply": "@kim will fix\n#1"});
    let plan = pull.plan(&json!([row("src/pool.rs:leak"), row("maya:slow")]));
    for text in [plan.body.unwrap(), plan.comment.unwrap(), plan.replies[0].body.clone()] {
        assert!(text.contains("@\u{2060}kim will fix issue"), "{text}");
    }
}

#[test]
fn a_record_counts_only_on_the_pull_request_that_it_was_written_for() {
    let mut pull = Pull::awaiting("github-actions");
    let dropping =
        retrigger(&pull.facts, &pull.policy, &pull.status(), Occasion::Stalled, None, pull.now);
    let Retrigger::Drop { comment } = dropping else { panic!("{dropping:?}") };
    pull.comment("me", &comment);
    assert!(!pull.status().blocks());
    pull.facts.number = PrNumber(2);
    assert!(pull.status().blocks());
}
