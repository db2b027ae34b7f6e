//! Any text at all, from any author.

use drover_review::{Disposition, Feedback, blocking_findings};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::pull::{ACTIONS, CODEX, COPILOT, GREPTILE, Pull, RABBIT};

const AUTHORS: [&str; 8] =
    [RABBIT, CODEX, COPILOT, GREPTILE, ACTIONS, "claude[bot]", "cursor[bot]", "maya"];

/// What the parsers look for, with `|` between.
const MARKS: &str = "\n|\n|\n|\r\n| |  |> |`|```|~~~|```suggestion\n|<details>|</details>|<summary>|\
    </summary>|<details><summary>Nitpick comments (1)</summary>\n|\
    <details><summary>Comments suppressed</summary>\n|<summary>é.rs (1)</summary>\n|\
    <details><summary>Prompt for all review comments</summary>\n|\nIn `@a.rs`:\n|\n- Line 3: |\
    \n`1-2`: |\n`99999999999`: |\n**a.rs:7**\n|\n1. `a.rs`, line 4|<!--|-->|&nbsp;|_🔴 Critical_|\
    Rate limit exceeded|wait 99999999999999999999 minutes|\n<!-- drover:reply | -->|[|]|{|}|\
    {\"dedup_key\":\"a\",\"verdict\":\"stale\"}|,";

fn texts() -> impl Strategy<Value = String> {
    let mark = select(MARKS.split('|').collect::<Vec<_>>()).prop_map(str::to_owned);
    let piece = prop_oneof![4 => mark, 1 => any::<char>().prop_map(String::from), 1 => "\\PC{0,8}"];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_body_keeps_its_thread_and_is_safe_to_print(who in select(&AUTHORS), body in texts()) {
        let mut pull = Pull::new();
        let thread = pull.thread(who, 1, &body);
        pull.review(who, "commented", &body);
        pull.comment(who, &body);

        let feedback = Feedback::all(&pull.facts, &pull.policy);
        let threads = feedback.findings.iter().flat_map(|finding| {
            finding.dups.iter().map(|dup| &dup.thread_node_id).chain([&finding.thread_node_id])
        });
        prop_assert_eq!(threads.flatten().collect::<Vec<_>>(), [&thread]);
        let blocking = feedback.findings.iter().filter(|finding| finding.blocks()).count();
        prop_assert_eq!(blocking_findings(&pull.facts, &pull.policy).len(), blocking);
        let printed = feedback.capped(100).to_markdown();
        prop_assert!(!printed.contains(|letter: char| letter.is_control() && letter != '\n'));
        prop_assert!(pull.statuses().len() <= 1);
    }

    #[test]
    fn any_disposition_is_refused_or_has_a_key_in_each_row(text in texts()) {
        let rows = Disposition::parse_all(&text).unwrap_or_default();
        prop_assert!(rows.iter().all(|row| text.contains(&row.dedup_key)));
    }
}
