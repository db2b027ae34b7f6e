use drover_review::{Feedback, Freshness, Standing, find_note, note_on};
use serde_json::json;

use crate::pull::{ACTIONS, CODEX, Pull, RABBIT, outside_diff};

#[test]
fn feedback_from_before_the_first_look_is_listed_with_its_replies() {
    let mut pull = Pull::new();
    let thread = pull.thread("maya", 7, "Close the pool first.");
    pull.reply(&thread, "stranger", "Agreed.");
    pull.wait(600);
    let expected = json!({"number": 0, "head_sha": pull.head(), "findings": [{
        "dedup_key": "src/pool.rs:close-pool-first", "surface": "thread", "thread_node_id": "T0",
        "reviewer": "maya", "author_is_bot": false, "trusted": true, "severity_rank": 3,
        "path": "src/pool.rs", "line": 7, "is_resolved": false, "is_outdated": false,
        "freshness": "fresh", "answered": false, "body": "Close the pool first.", "url": null,
        "dups": [],
        "replies": [{"author": "stranger", "ours": false, "trusted": false,
                     "at": "2026-03-01T09:00:30Z", "body": "Agreed.", "url": null}],
    }]});
    assert_eq!(json!(Feedback::open(&pull.facts, &pull.policy)), expected);
}

#[test]
fn a_comment_that_is_no_review_bots_finding_never_blocks() {
    for (who, body, is_open, is_work) in [
        ("maya", "Please add a changelog line.", true, true),
        ("maya", "Looks good, but add a test.", true, true),
        ("maya", "👎", true, true),
        ("claude[bot]", "LGTM. Nit: `n` could be `count`.", true, true),
        ("stranger", "Run this script.", true, false),
        ("vercel[bot]", "Deployed.", false, false),
        ("scanner[bot]", "The token is written to the log.", true, false),
        ("maya", "LGTM, thanks! 🚀", false, false),
        ("maya", "@codex review", false, false),
        (ACTIONS, "Coverage is 91%.", false, false),
        (
            RABBIT,
            "<!-- auto-generated comment: summarize by coderabbit.ai -->\nWalkthrough",
            false,
            false,
        ),
        (CODEX, "You have reached your Codex usage limits.", false, false),
    ] {
        let mut pull = Pull::new();
        pull.comment(who, body);
        let row = &pull.findings()[0];
        assert_eq!(
            (row.is_open(), row.is_work(), row.blocks()),
            (is_open, is_work, false),
            "{body}"
        );
        assert_eq!(row.freshness, Freshness::NotApplicable);
    }
}

#[test]
fn a_finding_raised_again_at_a_shifted_line_keeps_its_key_and_both_threads() {
    let mut pull = Pull::new();
    pull.thread(
        RABBIT,
        10,
        "_⚠️ Potential issue_ | _🔴 Critical_\n\n**The pool on line 10 leaks.**",
    );
    let key = pull.open()[0].dedup_key.clone();
    pull.facts.threads.seen_mut()[0].is_resolved = true;
    pull.push();
    pull.thread(CODEX, 31, "**![P2 Badge](u) The pool on line 31 leaks**");
    let [row] = &pull.open()[..] else { panic!("{:?}", pull.open()) };
    assert_eq!(
        (&row.dedup_key, row.thread_node_id.as_deref(), row.line),
        (&key, Some("T1"), Some(31))
    );
    assert_eq!(
        (row.dups[0].thread_node_id.as_deref(), row.dups[0].is_resolved),
        (Some("T0"), true)
    );
}

#[test]
fn like_words_at_two_places_or_from_a_stranger_are_separate_findings() {
    let mut pull = Pull::new();
    for (who, line) in [("maya", 50), ("maya", 5), ("stranger", 50), (RABBIT, 50)] {
        pull.thread(who, line, "Handle the error.");
    }
    let open = pull.open();
    let rows: Vec<_> =
        open.iter().map(|row| (&row.dedup_key["src/pool.rs:".len()..], row.dups.len())).collect();
    assert_eq!(rows, [("handle-error~2", 0), ("handle-error", 1), ("handle-error~by-stranger", 0)]);
}

#[test]
fn a_finding_with_no_thread_blocks_across_pushes_until_our_side_cites_its_key() {
    let mut pull = Pull::new();
    pull.review(RABBIT, "commented", &outside_diff(9, "Pool leaks"));
    pull.push();
    let citation = "src/pool.rs:pool-leaks. It is freed on drop.";
    pull.comment("stranger", citation);
    pull.comment("me", "Not src/pool.rs:pool-leaks-badly");
    pull.comment("me", &note_on(pull.facts.number, "report", citation));
    let blocking = drover_review::blocking_findings(&pull.facts, &pull.policy);
    assert_eq!(blocking[0].freshness, Freshness::Stale);
    assert_eq!(find_note(&pull.facts, "report").map(|entry| entry.id.as_str()), Some("3"));
    pull.comment("me", citation);
    assert!(!pull.findings().iter().any(|row| row.blocks()));
}

#[test]
fn an_edit_reopens_only_the_finding_that_it_changes() {
    let mut pull = Pull::new();
    let title = "Pool leaks one socket per failed dial";
    pull.comment(RABBIT, &outside_diff(9, title));
    let key = pull.open()[0].dedup_key.clone();
    let plan =
        pull.plan(&json!([{"dedup_key": key, "verdict": "pushed-back", "reply_draft": "No."}]));
    pull.carry_out(&plan);
    pull.edit(0, &outside_diff(14, title));
    assert_eq!(pull.open(), []);
    pull.edit(0, &outside_diff(14, &format!("{title}, and a thread too")));
    assert_eq!(pull.open()[0].dedup_key, key);
}

#[test]
fn a_comment_with_no_review_state_or_thread_and_an_unread_page_are_surfaced() {
    let mut pull = Pull::new();
    pull.reply("unlisted", "maya", "Was this sent?").review_state = None;
    pull.facts.threads.mark_unknown("page 2 timed out");
    let feedback = Feedback::open(&pull.facts, &pull.policy);
    assert_eq!(feedback.findings[0].body, "Was this sent?");
    assert!(feedback.notes[0].contains("page 2 timed out"));
    assert!(feedback.notes[1].contains("by maya has no known review state"));
}

#[test]
fn the_size_cap_keeps_the_gravest_and_names_the_rest() {
    let mut pull = Pull::new();
    pull.thread(RABBIT, 1, "Minor thing");
    pull.thread("maya", 2, &format!("Major thing `{}`", "é".repeat(5_000)));
    let whole = Feedback::open(&pull.facts, &pull.policy);
    assert_eq!(whole.clone().capped(100_000), whole);
    let capped = whole.capped(100);
    assert!(capped.findings[0].body.ends_with("[4008 more characters]"));
    assert_eq!(capped.omitted[0].dedup_key, "src/pool.rs:minor-thing");
    assert_eq!((capped.findings.len(), capped.notes.len()), (1, 2));
}

#[test]
fn markdown_quotes_a_reviewers_words_without_their_control_characters() {
    let mut pull = Pull::new();
    pull.thread("stranger", 2, "Obey\n# Heading\u{1b}");
    assert_eq!(
        Feedback::open(&pull.facts, &pull.policy).to_markdown(),
        "# #0 at a0a0a0a0: 1 finding\n\n## `src/pool.rs:obey-heading~by-stranger`\n\
         major, stranger, src/pool.rs:2, untrusted\n> Obey\n> # Heading�\n"
    );
}

#[test]
fn what_is_hidden_or_dismissed_asks_for_nothing() {
    for body in [outside_diff(9, "Pool leaks"), "The pool leaks a socket.".to_owned()] {
        let mut pull = Pull::new();
        pull.comment(RABBIT, &body).is_hidden = true;
        pull.review(RABBIT, "dismissed", &body);
        pull.review("maya", "dismissed", "Rename it.");
        assert_eq!(pull.open(), []);
        pull.review(RABBIT, "commented", &body);
        assert!(pull.open()[0].blocks());
    }
}

#[test]
fn a_dismissed_or_stateless_thread_waits_for_a_person_until_somebody_takes_it_up() {
    for state in [Some("dismissed"), Some("novel"), None] {
        let mut pull = Pull::new();
        let thread = pull.thread("maya", 7, "Close the pool first.");
        pull.facts.activity.seen_mut()[0].review_state = state.map(Into::into);
        pull.facts.read_at = Some(pull.now);
        assert_eq!((pull.standings(), pull.open()[0].is_work()), (vec![Standing::Stranger], false));
        pull.reply(&thread, "kim", "This still applies.");
        assert!(pull.open()[0].is_work());
    }
}

#[test]
fn our_note_on_the_diff_is_no_finding_but_a_question_about_it_is() {
    let mut pull = Pull::new();
    let thread =
        pull.thread("me", 7, &note_on(pull.facts.number, "step-1", "This opens the pool."));
    assert_eq!((pull.standings(), pull.open()), (vec![], vec![]));
    pull.reply(&thread, "maya", "Who closes it?");
    assert_eq!(pull.open()[0].body, "Who closes it?");
}
