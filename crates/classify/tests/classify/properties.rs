//! What holds for any facts.

use drover_classify::facts::{MergeState, Mergeable, PrFacts, PrState, ReviewDecision};
use drover_classify::{ReadinessOptions, Verdict, VerdictOptions, assess, classify};
use drover_cursor::Cursor;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::pull::{Change, check, comment, green, hours_ago, now, require, review, run, unpaid};

const PASSING: &[&str] = &["success", "neutral", "skipped"];
const FAILING: &[&str] = &["failure", "timed_out", "cancelled", "startup_failure", "error"];
const ANY_STATE: &[&str] =
    &["success", "skipped", "failure", "cancelled", "action_required", "queued", "stale"];
const NAMES: &[&str] = &["build", "test", "lint"];

const GAPS: &[Change] = &[
    |it| it.checks.rows.mark_unknown("cut off"),
    |it| it.checks.runs.mark_unknown("cut off"),
    |it| it.rules.mark_unknown("cut off"),
    |it| it.review_requests.mark_unknown("cut off"),
    |it| it.activity.mark_unknown("cut off"),
    |it| it.threads.mark_unknown("cut off"),
    |it| it.stack.mark_unknown("cut off"),
    |it| it.policy.mark_unknown("cut off"),
    |it| it.checks.commit = Some("bbbbbbbb".into()),
    |it| it.mergeable = Mergeable::Unknown,
    |it| it.merge_state_status = Some(MergeState::Unknown),
];

const HARMLESS: &[Change] = &[
    |it| it.has_merge_queue = true,
    |it| it.behind = None,
    |it| it.repository_runs_ci = Some(false),
    |it| it.merge_state_status = None,
    |it| it.review_decision = Some(ReviewDecision::Approved),
    |it| require(it, "build"),
    |it| _ = review(it, "alice", "approved"),
    |it| {
        run(it, 9, "failure", &[("test", "failure")]);
        run(it, 9, "success", &[("test", "success")]);
    },
];

/// Each cause of a verdict, in pr-check's order.
const CAUSES: [(Verdict, Change); 9] = [
    (Verdict::Merged, |it| it.state = PrState::Merged),
    (Verdict::Closed, |it| it.state = PrState::Closed),
    (Verdict::Conflicts, |it| it.mergeable = Mergeable::Conflicting),
    (Verdict::Conflicts, |it| it.merge_state_status = Some(MergeState::Dirty)),
    (Verdict::CiFailed, |it| _ = check(it, "red", "failure")),
    (Verdict::NeedsResponse, |it| it.review_decision = Some(ReviewDecision::ChangesRequested)),
    (Verdict::NeedsResponse, |it| comment(it, "carol").body = "New.".into()),
    (Verdict::Behind, |it| it.behind = Some(3)),
    (Verdict::CiBlocked, |it| unpaid(it, "unpaid")),
];

fn facts_with_runs(states: &'static [&'static str]) -> impl Strategy<Value = PrFacts> {
    let runs = vec((0..3u64, select(states), vec((select(NAMES), select(states)), 0..4)), 0..4);
    (runs, vec(select(HARMLESS), 0..5)).prop_map(|(runs, changes)| {
        let mut facts = green();
        runs.iter().for_each(|(workflow, state, jobs)| _ = run(&mut facts, *workflow, state, jobs));
        changes.iter().for_each(|change| change(&mut facts));
        facts
    })
}

fn is_ready(facts: &PrFacts) -> bool {
    assess(facts, &ReadinessOptions::default(), now()).ready
}

#[derive(Debug, Clone)]
enum Step {
    /// Times repeat and run backwards, as those of one second and of late drafts do.
    Comment {
        hours_ago: i64,
        is_ours: bool,
    },
    Call {
        is_red: bool,
        is_cut_off: bool,
    },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (0..3i64, prop::bool::weighted(0.2))
            .prop_map(|(hours_ago, is_ours)| Step::Comment { hours_ago, is_ours }),
        any::<(bool, bool)>().prop_map(|(is_red, is_cut_off)| Step::Call { is_red, is_cut_off }),
    ]
}

/// The ids of others' comments, and of those that a verdict reported, ending with a green call.
fn play(steps: &[Step], holds_feedback: bool) -> (Vec<String>, Vec<String>) {
    let (mut forge, mut cursor) = (green(), Cursor::default());
    let (mut theirs, mut reported) = (Vec::new(), Vec::new());
    for step in steps.iter().chain([&Step::Call { is_red: false, is_cut_off: false }]) {
        match *step {
            Step::Comment { hours_ago: hours, is_ours } => {
                let posted = comment(&mut forge, "alice");
                posted.at = hours_ago(hours);
                if is_ours { cursor.record_post(posted) } else { theirs.push(posted.id.clone()) }
            }
            Step::Call { is_red, is_cut_off } => {
                let mut facts = forge.clone();
                check(&mut facts, "test", if is_red { "failure" } else { "success" });
                if is_cut_off {
                    facts.activity.seen_mut().truncate(2);
                    facts.activity.mark_unknown("cut off");
                }
                let answer =
                    classify(&facts, |it| cursor.is_new(it), &VerdictOptions::default(), now());
                if answer.verdict == Verdict::NeedsResponse {
                    reported.extend(answer.new_activity.iter().map(|it| it.id.clone()));
                }
                cursor.advance(
                    &facts,
                    if holds_feedback { answer.outranked_feedback() } else { &[] },
                    now(),
                );
                cursor = serde_json::from_value(serde_json::json!(cursor)).unwrap();
            }
        }
    }
    theirs.sort();
    reported.sort();
    (theirs, reported)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(38),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_first_cause_present_gives_the_verdict(
        mut facts in facts_with_runs(PASSING),
        causes in proptest::sample::subsequence(CAUSES.to_vec(), 0..5),
        noise in select(&["success", "queued", "stale"][..]),
    ) {
        check(&mut facts, "noise", noise);
        causes.iter().rev().for_each(|(_, change)| change(&mut facts));
        let answer = classify(&facts, |it| it.body == "New.", &VerdictOptions::default(), now());
        prop_assert_eq!(answer.verdict, causes.first().map_or(Verdict::Clean, |(verdict, _)| *verdict));
    }

    #[test]
    fn a_comment_is_reported_at_most_once_and_ours_never(steps in vec(step(), 0..25)) {
        let (theirs, reported) = play(&steps, false);
        prop_assert!(reported.is_sorted_by(|left, right| left < right));
        prop_assert!(reported.iter().all(|id| theirs.contains(id)));
    }

    #[test]
    fn a_held_comment_is_reported_exactly_once(steps in vec(step(), 0..25)) {
        let (theirs, reported) = play(&steps, true);
        prop_assert_eq!(reported, theirs);
    }

    #[test]
    fn making_any_section_unknown_ends_readiness(mut facts in facts_with_runs(PASSING), gap in select(GAPS)) {
        prop_assert!(is_ready(&facts));
        gap(&mut facts);
        prop_assert!(!is_ready(&facts));
    }

    #[test]
    fn adding_any_failing_check_ends_readiness(
        mut facts in facts_with_runs(PASSING),
        (name, state) in (select(NAMES), select(FAILING)),
        workflow in proptest::option::of(0..4u64),
    ) {
        prop_assert!(is_ready(&facts));
        match workflow {
            Some(workflow) => _ = run(&mut facts, workflow, "in_progress", &[(name, state)]),
            None => _ = check(&mut facts, name, state),
        }
        prop_assert!(assess(&facts, &ReadinessOptions::default(), now()).has(drover_classify::Code::ChecksFailed));
    }

    #[test]
    fn the_order_of_checks_never_changes_readiness(
        (facts, rows, runs) in facts_with_runs(ANY_STATE).prop_flat_map(|facts| {
            let (rows, runs) = (facts.checks.rows.seen().clone(), facts.checks.runs.seen().clone());
            (Just(facts), Just(rows).prop_shuffle(), Just(runs).prop_shuffle())
        }),
    ) {
        let mut shuffled = facts.clone();
        (shuffled.checks.rows, shuffled.checks.runs) = (rows.into(), runs.into());
        let options = ReadinessOptions::default();
        prop_assert_eq!(assess(&shuffled, &options, now()), assess(&facts, &options, now()));
    }
}
