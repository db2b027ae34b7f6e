//! Pushing back on a grave finding.

use drover_review::Standing;
use serde_json::json;

use crate::pull::{CLAUDE, CODEX, Pull, RABBIT, outside_diff};

const KEY: &str = "src/pool.rs:leak";
const MAJOR: &str = "_⚠️ Potential issue_ | _🟠 Major_\n\nLeak.";

/// Carries out one row, and says whether the thread is then resolved.
fn answer(pull: &mut Pull, verdict: &str) -> bool {
    let key = pull.findings().remove(0).dedup_key;
    let reply = (verdict != "stale").then_some("It is freed on drop.");
    let row = json!([{"key": key, "verdict": verdict, "reply": reply, "sha": pull.head()}]);
    let plan = pull.plan(&row);
    assert_eq!(plan.gate_failures, []);
    pull.carry_out(&plan);
    pull.facts.threads.seen().iter().all(|thread| thread.is_resolved)
}

#[test]
fn our_word_settles_a_minor_finding_but_not_a_grave_one() {
    for (who, body, is_resolved) in [
        (RABBIT, MAJOR, false),
        (CODEX, "![P0 Badge](u) Leak.", false),
        (CLAUDE, "**Critical:** Leak.", false),
        (RABBIT, "_⚠️ Potential issue_ | _🟡 Minor_\n\nLeak.", true),
        (CLAUDE, "High load makes it leak.", true),
    ] {
        let mut pull = Pull::new();
        pull.thread(who, 1, body);
        assert_eq!(answer(&mut pull, "pushed-back"), is_resolved, "{body}");
        assert_eq!(answer(&mut pull, "stale"), is_resolved, "{body}");
        assert_eq!((pull.open(), pull.findings()[0].is_disputed()), (vec![], !is_resolved));
    }
}

#[test]
fn a_dispute_ends_with_a_withdrawal_or_a_fix() {
    let endings: [fn(&mut Pull) -> &str; 2] = [
        |pull| {
            pull.reply("T0", RABBIT, "You are right. I withdraw this finding.");
            assert!(pull.findings()[0].is_withdrawn());
            "stale"
        },
        |pull| {
            pull.reply("T0", RABBIT, "I am not withdrawing this: it leaks on error.");
            assert!(pull.open()[0].is_work());
            pull.push();
            "fixed"
        },
    ];
    for ending in endings {
        let mut pull = Pull::new();
        pull.thread(RABBIT, 1, MAJOR);
        answer(&mut pull, "pushed-back");
        let verdict = ending(&mut pull).to_owned();
        assert!(answer(&mut pull, &verdict), "{verdict}");
    }
}

#[test]
fn where_nothing_can_be_resolved_a_disputed_thread_still_blocks() {
    let mut pull = Pull::new();
    pull.facts.repository.cannot_resolve_threads = true;
    pull.thread(RABBIT, 1, MAJOR);
    answer(&mut pull, "pushed-back");
    assert_eq!(pull.standings(), [Standing::Answered]);
    pull.reply("T0", RABBIT, "I'm withdrawing this comment.");
    assert_eq!(pull.standings(), [Standing::Settled]);
}

#[test]
fn one_with_no_thread_is_answered_but_disputed_until_a_person_cites_it() {
    let mut pull = Pull::new();
    pull.review(RABBIT, "commented", &outside_diff(1, "Leak."));
    answer(&mut pull, "pushed-back");
    let state = |pull: &Pull| {
        let finding = pull.findings().into_iter().find(|it| it.dedup_key == KEY);
        finding.map(|it| (it.blocks(), it.is_disputed()))
    };
    pull.comment("stranger", &format!("{KEY} is fine."));
    assert_eq!(state(&pull), Some((false, true)));
    pull.comment("maya", &format!("{KEY} is fine."));
    assert_eq!(state(&pull), Some((false, false)));
}
