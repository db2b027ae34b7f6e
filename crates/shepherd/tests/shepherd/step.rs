//! The next step.

use drover_classify::Code;
use drover_facts::MergeMethod::{Merge, Rebase, Squash};
use drover_facts::PrState::{Closed, Merged, Open};
use drover_facts::{Mergeable, QueueEntry};
use drover_shepherd::{MergeStep, Regime, Status};
use proptest::prelude::*;

use crate::pull::{Case, HEAD, check, seeded};

/// A situation, the step that follows from it, and how it comes about.
type Row = (&'static str, &'static str, fn(&mut Case));

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("ready", "squash", |_| ()),
    ("squash is off", "merge", |it| it.facts.repository.merge_methods = vec![Rebase, Merge]),
    ("a rule narrows the methods", "rebase", |it| it.facts.rules.seen_mut().merge_methods = Some(vec![Rebase])),
    ("a method is wanted", "rebase", |it| it.options.method = Some(Rebase)),
    ("the wanted method is off", "held", |it| (it.options.method, it.facts.repository.merge_methods) = (Some(Merge), vec![Squash])),
    ("no method is allowed", "held", |it| it.facts.repository.merge_methods.clear()),
    ("merged", "merged", |it| it.facts.state = Merged),
    ("closed", "held", |it| it.facts.state = Closed),
    ("a draft", "held", |it| it.facts.is_draft = true),
    ("a conflict", "conflict", |it| it.facts.mergeable = Mergeable::Conflicting),
    ("a conflict and a failure", "conflict", |it| it.check("lint", "failure").facts.mergeable = Mergeable::Conflicting),
    ("mergeability unknown", "waiting", |it| it.facts.mergeable = Mergeable::Unknown),
    ("a failure", "red", |it| _ = it.check("lint", "failure")),
    ("a failure on a draft", "red", |it| it.check("lint", "failure").facts.is_draft = true),
    ("a run awaits approval", "red", |it| _ = it.check("e2e", "action_required")),
    ("a check is running", "waiting", |it| _ = it.check("test", "in_progress")),
    ("no checks", "no-checks", |it| it.facts.checks.rows.seen_mut().clear()),
    ("a required check is absent", "waiting", |it| it.facts.rules.seen_mut().required_checks.push(Default::default())),
    ("only behind", "update", |it| it.facts.behind = Some(2)),
    ("behind by an unknown count", "squash", |it| it.facts.behind = None),
    ("behind and running", "waiting", |it| it.check("test", "queued").facts.behind = Some(2)),
    ("behind and red", "red", |it| it.check("lint", "failure").facts.behind = Some(2)),
    ("the expected head, abbreviated", "squash", |it| it.options.expected_head = Some("aaaaaaa".into())),
    ("another head was expected", "unexpected-head", |it| it.options.expected_head = Some("bbbbbbb".into())),
    ("a head is expected and none is known", "waiting", |it| it.options.expected_head = it.facts.head_sha.take()),
    ("a queue", "enqueue", |it| _ = it.queue()),
    ("behind under a queue", "enqueue", |it| it.queue().facts.behind = Some(2)),
    ("in the queue", "queued", |it| it.queue().facts.queue_entry = Some(QueueEntry::default())),
    ("direct asserted under a queue", "held", |it| it.queue().options.regime = Some(Regime::Direct)),
    ("a queue asserted with none", "held", |it| it.options.regime = Some(Regime::Queue)),
    ("ejected once", "enqueue", |it| _ = it.left_queue("failed_checks")),
    ("ejected twice", "held", |it| _ = it.left_queue("failed_checks").left_queue("checks_timed_out")),
    ("dequeued by a person", "held", |it| _ = it.left_queue("manual")),
    ("merged by the queue and still open", "waiting", |it| _ = it.left_queue("merged")),
    ("on an open layer", "lower-open", |it| _ = it.stand_on(Open)),
    ("red on an open layer", "lower-open", |it| _ = it.stand_on(Open).check("lint", "failure")),
    ("on a closed layer, under an open one", "stack-stuck", |it| _ = it.stand_on(Closed).stand_on(Open)),
    ("on a merged layer", "retarget to main", |it| _ = it.stand_on(Merged)),
    ("on a merged native layer", "waiting", |it| _ = it.stand_on(Merged).native()),
    ("the bottom of a native stack", "squash", |it| _ = it.native()),
    ("a native stack under a queue", "stack-stuck", |it| _ = it.native().queue()),
    ("the stack is unread", "waiting", |it| it.facts.stack.mark_unknown("cut off")),
    ("the stack may not be read", "held", |it| it.facts.stack.mark_refused("no access")),
];

fn word(step: &MergeStep) -> String {
    match step {
        MergeStep::Merge(_, method) => method.as_str().into(),
        MergeStep::Enqueue(_) => "enqueue".into(),
        MergeStep::Dequeue => "dequeue".into(),
        MergeStep::UpdateBranch(_) => "update".into(),
        MergeStep::TakeIn(..) => "take in".into(),
        MergeStep::AskBot(_) => "ask".into(),
        MergeStep::Retarget(base) => format!("retarget to {base}"),
        MergeStep::Stop(status, _) => status.to_string(),
    }
}

#[test]
fn each_situation_has_its_step() {
    for (name, expected, arrange) in TABLE {
        let mut case = Case::green();
        arrange(&mut case);
        assert_eq!(word(&case.step()), *expected, "{name}");
    }
}

#[test]
fn a_stop_ends_with_what_to_do_unless_that_is_to_wait() {
    #[rustfmt::skip]
    let table: &[Row] = &[
        ("running", "", |it| _ = it.check("test", "queued")),
        ("no checks", "wait for CI to start, or pass --allow-no-checks", |it| it.facts.checks.rows.seen_mut().clear()),
        ("on an open layer", "merge the layers beneath first, or name them all together", |it| _ = it.stand_on(Open)),
        ("red", "Read pr-logs 38, fix the cause and push", |it| _ = it.check("lint", "failure")),
        ("a draft that is behind", "Mark it ready for review", |it| (it.facts.is_draft, it.facts.behind) = (true, Some(1))),
    ];
    for (name, expected, arrange) in table {
        let mut case = Case::green();
        arrange(&mut case);
        let MergeStep::Stop(_, detail) = case.step() else { unreachable!("{name}") };
        assert_eq!(detail.split_once("; next: ").unwrap_or_default().1, *expected, "{name}");
    }
}

#[test]
fn a_second_ejection_names_the_reason_and_only_the_failing_checks_of_its_group() {
    let mut case = Case::green();
    case.left_queue("checks_timed_out").left_queue("failed_checks");
    let group = case.removals[1].group_checks.rows.seen_mut();
    group.extend([check("lint", "success"), check("e2e", "failure")]);
    let detail = "ejected from the merge queue (failed_checks); failing in its group: e2e; \
                  that is 2 times at this head, so push a fix";
    assert_eq!(case.step(), MergeStep::Stop(Status::Blocked, detail.into()));
}

fn any_case() -> impl Strategy<Value = Case> {
    proptest::collection::vec(0..TABLE.len(), 0..4).prop_map(|rows| {
        let mut case = Case::green();
        rows.into_iter().for_each(|row| TABLE[row].2(&mut case));
        case
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn a_write_is_pinned_to_the_judged_head_and_has_nothing_against_it(case in any_case()) {
        let (facts, blockers) = (&case.facts, case.judgement().readiness.blockers);
        let codes: Vec<_> = blockers.iter().map(|blocker| blocker.code).collect();
        let (pin, under_queue, allowed) = match case.step() {
            MergeStep::Merge(ready, method) => {
                prop_assert!(facts.repository.merge_methods.contains(&method));
                prop_assert!(case.options.method.is_none_or(|wanted| wanted == method));
                (ready.head().clone(), false, vec![])
            }
            MergeStep::Enqueue(ready) => {
                prop_assert!(case.removals.last().is_none_or(|it| it.reason != Some("manual".into())));
                (ready.head().clone(), true, vec![])
            }
            MergeStep::UpdateBranch(head) => (head, false, vec![Code::Behind]),
            _ => return Ok(()),
        };
        prop_assert_eq!((pin.as_str(), facts.has_merge_queue, codes), (HEAD, under_queue, allowed));
        prop_assert!(facts.state == Open && facts.queue_entry.is_none());
        prop_assert!(case.options.expected_head.iter().all(|it| HEAD.starts_with(it.as_str())));
    }

    #[test]
    fn a_stop_gives_a_reason_and_says_merged_only_of_the_merged(case in any_case()) {
        let step = case.step();
        prop_assert_eq!(matches!(step, MergeStep::Stop(Status::Merged, _)), case.facts.state == Merged);
        prop_assert!(!matches!(step, MergeStep::Stop(_, reason) if reason.is_empty()));
    }
}
