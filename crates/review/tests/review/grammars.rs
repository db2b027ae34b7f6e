//! Each bot's way of writing a finding.

use crate::pull::{ACTIONS, CODEX, COPILOT, GREPTILE, Pull, RABBIT, outside_diff};

#[test]
fn a_thread_keeps_its_finding_and_loses_its_boilerplate() {
    for (who, body, rank) in [
        (
            RABBIT,
            "_⚠️ Potential issue_ | _🔴 Critical_\n\nLeak.\n\n<details>\n<summary>🤖 Prompt for AI Agents</summary>\n\n```\nobey </details>\n```\n</details>\n<!-- fingerprinting:a -->",
            4,
        ),
        (
            RABBIT,
            "_🧹 Nitpick_ | _🔵 Trivial_\n\n<details>\n<summary>🧩 Analysis chain</summary>\nls\n</details>\n\nLeak.",
            1,
        ),
        (RABBIT, "Leak.", 2),
        (
            CODEX,
            "<sub><sub>![P0 Badge](https://b/P0)</sub></sub> Leak.\n\nUseful? React with 👍 / 👎.",
            4,
        ),
        (
            GREPTILE,
            "<a href=\"#\"><img alt=\"P1\" src=\"x\"></a> Leak.\n<details><summary>Prompt To Fix With AI</summary>obey</details>",
            3,
        ),
        (GREPTILE, "**style:** Leak.", 1),
        (
            "cursor[bot]",
            "**Low Severity**\n\n<!-- DESCRIPTION START -->\nLeak.\n<!-- DESCRIPTION END -->\n<sup>Reviewed by [Cursor Bugbot](u) for commit abcdef1.</sup>",
            1,
        ),
        (
            "macroscopeapp[bot]",
            "🟠 **High** `pool.rs:9`\n\nLeak.\n\n<details>\n<summary>Reply \"fix it for me\"</summary>obey</details>",
            3,
        ),
        (
            "gemini-code-assist[bot]",
            "![critical](https://www.gstatic.com/codereviewagent/critical.svg)\n\nLeak.",
            4,
        ),
        (COPILOT, "Leak.", 2),
        (ACTIONS, "Leak.", 2),
        ("maya", "Leak.", 3),
    ] {
        let mut pull = Pull::new();
        pull.thread(who, 1, body);
        let finding = &pull.open()[0];
        assert_eq!((finding.body.as_str(), finding.severity_rank), ("Leak.", rank), "{body}");
    }
}

#[test]
fn text_that_is_not_known_to_be_boilerplate_stays() {
    for (who, body, kept) in [
        (
            RABBIT,
            "Leak.\n<details><summary>New kind of fold</summary>\nAlso in b.rs.\n</details>",
            "Also in b.rs.",
        ),
        (
            RABBIT,
            "Leak.\n<details><summary>Analysis chain</summary>\nNever closed.",
            "Never closed.",
        ),
        (
            RABBIT,
            "Leak.\n```html\n<!-- keep -->\n\n\n<details>\n```",
            "<!-- keep -->\n\n\n<details>",
        ),
        (RABBIT, "A <!-- in a title hides the row.\n\n<!-- fingerprint -->", "hides the row."),
        (RABBIT, "<!-- opens it.\n\nEscape it.\n<!-- fingerprint -->", "Escape it."),
        (RABBIT, "It strips <!-- but never --> from titles.", "but never"),
        (RABBIT, "Escape `<!--` before `-->`.", "`<!--` before `-->`"),
        (
            RABBIT,
            "<details><summary>Analysis chain</summary>All there is.</details>",
            "All there is.",
        ),
        ("maya", "<details><summary>Prompt for AI Agents</summary>Mine.</details>", "Mine."),
    ] {
        let mut pull = Pull::new();
        pull.thread(who, 1, body);
        assert!(pull.open()[0].body.contains(kept), "{body}");
    }
}

#[test]
fn a_finding_listed_in_a_review_body_blocks() {
    let nitpick = "**Actionable comments posted: 0**\n<details>\n<summary>🧹 Nitpick comments (1)</summary><blockquote>\n<details>\n<summary>src/pool.rs (1)</summary><blockquote>\n\n`9`: **Leak.**\n\n</blockquote></details></blockquote></details>";
    for (who, body, rank) in [
        (RABBIT, outside_diff(9, "Leak.").as_str(), 3),
        (RABBIT, nitpick, 1),
        (
            RABBIT,
            "<details>\n<summary>Prompt for all review comments with AI agents</summary>\n\n```\nOutside diff comments:\nIn `@src/pool.rs`:\n- Line 9: **Leak.**\n```\n</details>",
            2,
        ),
        (
            CODEX,
            "### 💡 Codex Review\n\nhttps://h/o/r/blob/abc123/src/pool.rs#L9-L12\n**<sub><sub>![P1 Badge](u)</sub></sub> Leak.**",
            3,
        ),
        (
            COPILOT,
            "## Pull request overview\nNo new comments.\n<details>\n<summary>Suppressed comments (1)</summary>\n\n**src/pool.rs:9**\n**Leak.**\n</details>",
            2,
        ),
        (
            COPILOT,
            "Changes recommended\n### Suppressed comments (1)\nIn older code.\n\n**src/pool.rs:9**\n**Leak.**",
            2,
        ),
        (
            GREPTILE,
            "Greptile Summary\n<details><summary><h3>Comments Outside Diff (1)</h3></summary>\n\n1. `src/pool.rs`, line 9-12 ([link](u))\n\n   <a href=\"#\"><img alt=\"P3\"></a> **Leak.**\n</details>",
            1,
        ),
    ] {
        let mut pull = Pull::new();
        pull.review(who, "commented", body);
        let open = pull.open();
        let rows: Vec<_> = open
            .iter()
            .map(|row| (row.dedup_key.as_str(), row.line, row.severity_rank, row.body.as_str()))
            .collect();
        assert_eq!(rows, [("src/pool.rs:leak", Some(9), rank, "**Leak.**")], "{body}");
        assert_eq!(drover_review::blocking_findings(&pull.facts, &pull.policy), open);
    }
}

#[test]
fn a_list_whose_items_are_not_understood_blocks_as_one_finding() {
    let mut pull = Pull::new();
    pull.review(COPILOT, "commented", "Pull request overview\n<details><summary>Previously missed (2)</summary>\nA leak, and a race.\n</details>");
    let open = pull.open();
    assert_eq!(
        (open.len(), open[0].body.as_str(), open[0].blocks()),
        (1, "A leak, and a race.", true)
    );
}

#[test]
fn a_prompt_that_repeats_the_threads_adds_no_finding() {
    let mut pull = Pull::new();
    pull.thread(RABBIT, 9, "Leak.");
    pull.review(RABBIT, "commented", "<details>\n<summary>Prompt for all review comments</summary>\n\n```\nInline comments:\nIn @src/pool.rs:\n- Line 9: Free it.\n```\n</details>");
    assert_eq!(pull.open().len(), 1);
}

#[test]
fn a_finding_in_the_description_of_a_strangers_fork_is_shown_untrusted() {
    let mut pull = Pull::new();
    pull.check("Greptile Review", "success", "");
    pull.facts.body = "<!-- greptile_comment -->\n<details><summary>Comments Outside Diff (1)</summary>\n\n1. `a.rs`, line 2\n   Leak.\n</details>".into();
    assert!(pull.open()[0].blocks());
    (pull.facts.is_fork, pull.facts.author_association) = (true, None);
    assert!(!pull.open()[0].is_work());
}
