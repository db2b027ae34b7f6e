//! However events interleave, a finding is listed exactly until it is answered.

use std::collections::BTreeSet;

use drover_facts::ReviewState;
use drover_review::{Feedback, Finding};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::pull::{CODEX, COPILOT, GREPTILE, Pull, RABBIT, outside_diff};

const REVIEWERS: [&str; 5] = [RABBIT, "maya", "me", "stranger", "ghost"];
/// Few openings, so that findings often share a key.
const OPENINGS: [&str; 2] =
    ["Pool leaks one socket per failed dial", "Lock held across every slow disk write"];

/// What was raised, known by a tag in its text.
struct Raised {
    entry: usize,
    thread: Option<String>,
    opening: &'static str,
    is_open: bool,
}

fn tags(finding: &Finding) -> BTreeSet<usize> {
    let texts = finding.dups.iter().filter(|dup| !dup.answered && !dup.is_resolved);
    let texts = texts.filter_map(|dup| dup.body.as_ref()).chain([&finding.body]);
    texts.filter_map(|text| text.split('#').nth(1)?.parse().ok()).collect()
}

fn text(tag: usize, raised: &Raised, version: usize) -> String {
    let words = format!("{} #{tag}# v{version}", raised.opening);
    if raised.thread.is_some() { words } else { outside_diff(1 + version as u32 % 3, &words) }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn every_submitted_finding_is_listed_until_it_is_answered(
        events in prop::collection::vec((0..9usize, 0..60usize), 1..24),
    ) {
        let mut pull = Pull::new();
        let mut raised: Vec<Raised> = Vec::new();
        for (step, (event, pick)) in events.into_iter().enumerate() {
            let (who, tag) = (REVIEWERS[pick % 5], pick % raised.len().max(1));
            let entry = pull.facts.activity.seen().len();
            let mut new = Raised { entry, thread: None, opening: OPENINGS[pick % 2], is_open: true };
            match (event, raised.get_mut(tag)) {
                (0 | 1, _) => {
                    let words = format!("{} #{}#", new.opening, raised.len());
                    new.thread = Some(pull.thread(who, 1 + pick as u32 % 3, &words));
                    raised.push(new);
                }
                (2, _) => {
                    pull.review(RABBIT, "commented", &text(raised.len(), &new, step));
                    raised.push(new);
                }
                (3, _) => drop(pull.push()),
                (4, Some(old)) => {
                    pull.edit(old.entry, &text(tag, old, step));
                    old.is_open = true;
                }
                (5, Some(Raised { thread: Some(thread), is_open, .. })) => {
                    pull.reply(thread, "noor", "Not so.");
                    *is_open = true;
                }
                (6, Some(Raised { thread: Some(thread), .. })) => {
                    pull.reply(thread, "noor", "Unsent.").review_state = Some(ReviewState::Pending);
                }
                (7 | 8, _) if !pull.open().is_empty() => {
                    let open = pull.open();
                    let finding = &open[pick % open.len()];
                    let verdict = ["fixed", "pushed-back", "deferred"][pick % 3];
                    let rows: Value = json!([{
                        "dedup_key": finding.dedup_key, "verdict": verdict,
                        "commit_sha": pull.push(), "reply_draft": format!("Answer {step}."),
                    }]);
                    let mut plan = pull.plan(&rows);
                    // Killed before resolving, so that each thread can be reopened.
                    plan.resolve.clear();
                    pull.carry_out(&plan);
                    let mut again = pull.plan(&rows);
                    again.resolve.clear();
                    prop_assert!(again.is_empty() && again.gate_failures.is_empty(), "{again:?}");
                    tags(finding).into_iter().for_each(|tag| raised[tag].is_open = false);
                }
                _ => {}
            }
            let listed: BTreeSet<usize> = pull.open().iter().flat_map(tags).collect();
            prop_assert_eq!(listed, (0..raised.len()).filter(|tag| raised[*tag].is_open).collect());
        }
    }

    #[test]
    fn broken_markup_never_panics(
        pieces in prop::collection::vec(prop::sample::select(&[
            "<details>", "</details>", "<summary>", "</summary>", "Outside diff range", "Suppressed comments",
            "Comments Outside Diff", "Prompt for all review comments", "Analysis chain", "\n", "\r\n", "> ", "  ",
            "```", "```suggestion", "`", "<!--", "-->", "é🔴", "`3`: ", "**a:1**", "1. `a`", "<!-- drover:reply -->",
        ][..]), 0..30),
    ) {
        let (mut pull, body) = (Pull::new(), pieces.concat());
        for who in [RABBIT, CODEX, COPILOT, GREPTILE] {
            pull.review(who, "commented", &body);
        }
        let thread = pull.thread(RABBIT, 1, &body);
        pull.reply(&thread, "maya", &body);
        prop_assert_eq!(pull.statuses().len(), 4);
        let feedback = Feedback::open(&pull.facts, &pull.policy).capped(10);
        prop_assert!(!feedback.findings.is_empty() && !feedback.to_markdown().contains('\r'));
    }
}
