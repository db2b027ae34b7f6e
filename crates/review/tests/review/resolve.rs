use drover_review::{AnswerPlan, Disposition, FindingVerdict, PlanError, Resolving};
use serde_json::{Value, json};

use crate::pull::{CODEX, Pull, RABBIT, outside_diff};

const KEY: &str = "src/pool.rs:leak";

fn rows(verdict: &str, pull: &Pull) -> Value {
    let reason = (verdict != "stale").then_some("Because.");
    json!([{"dedup_key": KEY, "verdict": verdict, "commit_sha": pull.head().short(), "reply_draft": reason}])
}

#[test]
fn every_thread_is_answered_but_only_a_bots_is_resolved_and_a_second_run_writes_nothing() {
    for (who, verdict, replies, resolves) in [
        (RABBIT, "fixed", 1, 1),
        (RABBIT, "upgraded", 1, 1),
        (RABBIT, "pushed-back", 1, 1),
        (RABBIT, "deferred", 1, 0),
        (RABBIT, "stale", 0, 1),
        ("maya", "fixed", 1, 0),
        ("maya", "pushed-back", 1, 0),
        ("maya", "stale", 1, 0),
        ("coderabbitai", "fixed", 1, 0),
    ] {
        let mut pull = Pull::new();
        pull.thread(who, 1, "Leak.");
        pull.push();
        let plan = pull.plan(&rows(verdict, &pull));
        assert_eq!(
            (plan.replies.len(), plan.resolve.len()),
            (replies, resolves),
            "{who} {verdict}"
        );
        pull.carry_out(&plan);
        assert_eq!(pull.open(), []);
        let again = pull.plan(&rows(verdict, &pull));
        assert!(again.is_empty() && again.gate_failures.is_empty(), "{again:?}");
    }
}

#[test]
fn one_row_answers_every_duplicate_and_a_run_cut_short_is_finished_without_doubling() {
    let mut pull = Pull::new();
    pull.thread(RABBIT, 1, "Leak.");
    pull.thread(CODEX, 1, "Leak.");
    pull.review(RABBIT, "commented", &outside_diff(1, "Leak."));
    pull.comment("maya", "Add a test.");
    let fix = pull.push();
    let plan = pull.plan(&rows("fixed", &pull));
    assert!(plan.replies[0].body.starts_with(&format!("Fixed in {fix}.\n\nBecause.")));
    assert!(plan.comment.as_ref().unwrap().contains(&format!("- `{KEY}`: Fixed in {fix}.")));
    assert_eq!(plan.unaddressed, ["maya:add-test"]);
    pull.reply("T0", "me", &plan.replies[0].body);
    let rest = pull.plan(&rows("fixed", &pull));
    assert_eq!((&rest.replies[..], &rest.comment), (&plan.replies[1..], &plan.comment));
    assert_eq!(rest.resolve, ["T0", "T1"]);
}

#[test]
fn a_row_that_cannot_be_true_fails_alone_and_writes_nothing() {
    for (mut row, expected) in [
        (json!({"verdict": "fixed"}), "needs `commit_sha`"),
        (json!({"verdict": "fixed", "commit_sha": "HEAD"}), "no commit id"),
        (json!({"verdict": "fixed", "commit_sha": "deadbeef"}), "push the fix first"),
        (json!({"verdict": "fixed", "commit_sha": "a0a0a0a0"}), "not newer"),
        (json!({"verdict": "fixed", "commit_sha": "a1a1a1a1"}), "not newer"),
        (json!({"verdict": "pushed-back"}), "needs its reason"),
        (json!({"verdict": "deferred", "reply_draft": " "}), "needs its reason"),
        (json!({"verdict": "stale"}), "not stale"),
    ] {
        let mut pull = Pull::new();
        pull.push();
        pull.thread(RABBIT, 1, "Leak.");
        row["dedup_key"] = KEY.into();
        let plan = pull.plan(&json!([row, {"dedup_key": "gone", "verdict": "stale"}]));
        assert!(plan.is_empty() && plan.gate_failures[0].reason.contains(expected), "{plan:?}");
        assert!(plan.gate_failures[1].reason.contains("no finding has this key"));
    }
}

#[test]
fn a_fix_for_a_conversation_comment_must_be_committed_after_it() {
    let mut pull = Pull::new();
    let early = pull.push();
    pull.comment("maya", "Add a test.");
    for (commit, failures) in [(early, 1), (pull.push(), 0)] {
        let plan = pull.plan(
            &json!([{"dedup_key": "maya:add-test", "verdict": "fixed", "commit_sha": commit}]),
        );
        assert_eq!(plan.gate_failures.len(), failures);
    }
}

#[test]
fn an_answer_that_the_reviewer_has_rebutted_is_not_posted_again() {
    let mut pull = Pull::new();
    let thread = pull.thread("maya", 1, "Leak.");
    pull.carry_out(&pull.plan(&rows("pushed-back", &pull)));
    pull.reply(&thread, "maya", "It does leak.");
    assert!(pull.plan(&rows("pushed-back", &pull)).gate_failures[0].reason.contains("answer anew"));
    pull.push();
    assert_eq!(pull.plan(&rows("fixed", &pull)).replies.len(), 1);
}

#[test]
fn a_thread_that_cannot_be_resolved_is_answered_and_the_reason_is_given() {
    let mut pull = Pull::new();
    pull.thread(RABBIT, 1, "Leak.");
    pull.facts.threads.seen_mut()[0].viewer_can_resolve = false;
    for (cannot, expected) in [(false, "this token may not"), (true, "this forge's API cannot")] {
        pull.facts.repository.cannot_resolve_threads = cannot;
        let plan = pull.plan(&rows("pushed-back", &pull));
        assert_eq!((plan.replies.len(), plan.resolve.len()), (1, 0));
        assert!(plan.kept_open[0].reason.starts_with(expected));
    }
}

#[test]
fn an_unsent_review_unread_comments_or_a_moved_head_refuse_the_whole_plan() {
    let refusal = |pull: &Pull| {
        AnswerPlan::new(&pull.facts, &pull.policy, &[], &pull.commits, Resolving::Bots).err()
    };
    let mut pull = Pull::new();
    pull.facts.head_sha = Some("ffffffff".into());
    assert_eq!(refusal(&pull), Some(PlanError::HeadMoved));
    pull.facts.threads.mark_unknown("timed out");
    assert_eq!(refusal(&pull), Some(PlanError::Incomplete("timed out".into())));
    pull.review("me", "pending", "");
    assert_eq!(refusal(&pull), Some(PlanError::UnsentReview));
}

#[test]
fn a_deferral_joins_the_left_undone_list_however_that_is_written() {
    for (before, after) in [
        ("", "## Left undone\n\n@\n"),
        ("Why.\r\n", "Why.\r\n\r\n## Left undone\r\n\r\n@\r\n"),
        ("### Left Undone\n\n- Docs\n\n## Tests\n", "### Left Undone\n\n- Docs\n@\n\n## Tests\n"),
        (
            "## Left undone\n<!-- if any -->\n_None._\n## Tests",
            "## Left undone\n<!-- if any -->\n@\n\n## Tests",
        ),
        (
            "Log:\n~~~~text\nLeft undone\n",
            "Log:\n~~~~text\nLeft undone\n~~~~\n\n## Left undone\n\n@\n",
        ),
        ("<!-- Say why", "<!-- Say why\n-->\n\n## Left undone\n\n@\n"),
        ("**Left undone:** nothing", "**Left undone:**\n@\n"),
        ("```\nLeft undone\n```", "```\nLeft undone\n```\n\n## Left undone\n\n@\n"),
    ] {
        let mut pull = Pull::new();
        pull.facts.body = before.into();
        pull.thread("maya", 1, "Leak.");
        let expected = after.replace('@', &format!("- `{KEY}`: Because."));
        assert_eq!(pull.plan(&rows("deferred", &pull)).body, Some(expected));
    }
}

#[test]
fn a_file_is_read_however_people_write_it() {
    let mut expected = Disposition::new("k", FindingVerdict::PushedBack);
    expected.reply_draft = Some("No.".into());
    let row =
        r#"{"dedup_key": "k", "verdict": "pushed-back", "commit_sha": null, "reply_draft": "No."}"#;
    for text in [
        format!("[{row}]"),
        format!("// round 1\r\n[{},}},\r\n]", row.trim_end_matches('}')),
        format!("{row}\n{row}\n"),
        format!("{{\"dispositions\": [{row}]}}"),
        format!("Here it is:\n```json\n[{row}]\n```\n"),
        r#"[{"dedupKey": " k", "Verdict": "PUSHED_BACK", "commit_sha": "", "open_reason": "No.", "author_is_bot": true}]"#.to_owned(),
    ] {
        assert_eq!(Disposition::parse_all(&text), Ok(vec![expected.clone()]), "{text}");
    }
    assert_eq!(Disposition::parse_all("[]"), Ok(Vec::new()));
}

#[test]
fn a_wrong_file_is_refused_with_its_row() {
    for (text, expected) in [
        (" ", "the file is empty; write an array"),
        ("[{", "not JSON: "),
        (&"[".repeat(100_000), "not JSON: "),
        ("[7]", "row 1: expected an object"),
        (r#"[{"verdict": "fixed"}]"#, "row 1: `dedup_key` is missing"),
        (
            r#"[{"key": "k", "verdict": "done"}]"#,
            "row 1 (`k`): `done` is no verdict; use one of fixed,",
        ),
        (
            r#"[{"key": "k", "verdict": "fixed", "sha": 1234567}]"#,
            "row 1 (`k`): `sha` must be text",
        ),
        (
            r#"[{"key": "k", "verdict": "fixed"}, {"key": "k", "verdict": "stale"}]"#,
            "row 2 (`k`): row 1 has the same key",
        ),
    ] {
        let error = Disposition::parse_all(text).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
