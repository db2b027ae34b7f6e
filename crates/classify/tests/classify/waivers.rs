//! How far the caller's options and the forge's merge state may excuse a blocker.

use drover_classify::facts::{CheckSource, MergeState, PrFacts, build};
use drover_classify::{CheckPolicy, Expect, OwnJob, ReadinessOptions, assess};

use crate::pull::{Change, check, green_but, hours_ago, now, run};
use crate::readiness::blockers;

/// The blockers, with `lint` waived and the job `gate` of run 1 asking.
fn held(facts: &PrFacts) -> String {
    let own_job = Some(OwnJob { run_id: 1, key: "gate".into() });
    let checks = CheckPolicy { ignore: vec!["lint".into()], own_job, ..Default::default() };
    blockers(&assess(facts, &build!(ReadinessOptions { checks }), now()))
}

fn twice(facts: &mut PrFacts, first: &str) {
    check(facts, "test", first);
    check(facts, "test", "success");
}

#[test]
fn unstable_passes_only_when_a_check_that_was_set_aside_explains_it() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("a waived failure", "", |it| _ = check(it, "lint", "failure")),
        ("a replaced failure", "", |it| twice(it, "failure")),
        ("our own job", "", |it| _ = run(it, 1, "in_progress", &[("gate", "in_progress")])),
        ("a pass that could be waived", "checks-unknown:wait", |it| _ = check(it, "lint", "success")),
        ("a replaced pass", "checks-unknown:wait", |it| twice(it, "success")),
        ("a failure that stands", "checks-failed:work", |it| _ = check(it, "test", "failure")),
        ("unread checks", "checks-unknown:wait", |it| it.checks.rows.mark_unknown("cut off")),
    ];
    for (name, expected, change) in table {
        let mut facts = green_but(change);
        facts.merge_state_status = Some(MergeState::Unstable);
        assert_eq!(held(&facts), *expected, "{name}");
    }
}

#[test]
fn without_check_runs_only_a_clean_merge_state_passes() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("checks-unknown:person", |_| ()),
        ("checks-unknown:person", |it| _ = check(it, "lint", "failure")),
        ("checks-failed:work", |it| _ = check(it, "test", "failure")),
        ("draft:person checks-unknown:wait", |it| it.is_draft = true),
        ("", |it| it.merge_state_status = Some(MergeState::HasHooks)),
    ];
    for (expected, change) in table {
        let facts = green_but(|it| {
            (it.checks.source, it.updated_at) = (CheckSource::RunsAndStatuses, hours_ago(25));
            it.merge_state_status = Some(MergeState::Blocked);
            change(it);
        });
        assert_eq!(held(&facts), *expected);
    }
}

#[test]
fn a_blocked_merge_state_is_a_blocker_of_its_own_unless_more_than_being_behind_explains_it() {
    let mut facts = green_but(|it| it.merge_state_status = Some(MergeState::Blocked));
    facts.behind = Some(1);
    assert_eq!(held(&facts), "behind:work protection:person");
    facts.is_draft = true;
    assert_eq!(held(&facts), "behind:work draft:person");
}

#[test]
fn being_behind_is_allowed_only_where_the_forge_allows_it_too() {
    let options = build!(ReadinessOptions { allow_behind: true });
    for (state, expected) in [(MergeState::Clean, ""), (MergeState::Behind, "behind:work")] {
        let facts = green_but(|it| (it.behind, it.merge_state_status) = (Some(2), Some(state)));
        assert_eq!(blockers(&assess(&facts, &options, now())), expected);
    }
}

#[test]
fn no_checks_pass_only_where_none_are_expected() {
    for (expect, runs_ci, is_ready) in [
        (Expect::Auto, None, false),
        (Expect::Auto, Some(true), false),
        (Expect::Auto, Some(false), true),
        (Expect::Always, Some(false), false),
        (Expect::Never, Some(true), true),
    ] {
        let facts =
            green_but(|it| (it.checks, it.repository_runs_ci) = (Default::default(), runs_ci));
        let options =
            build!(ReadinessOptions { checks: CheckPolicy { expect, ..Default::default() } });
        assert_eq!(assess(&facts, &options, now()).ready, is_ready, "{expect:?} {runs_ci:?}");
    }
}

#[test]
fn a_waiver_is_noted() {
    let options = build!(ReadinessOptions {
        checks: CheckPolicy { ignore: vec!["*".into()], ..Default::default() }
    });
    let facts = green_but(|it| _ = check(it, "lint", "failure"));
    assert_eq!(assess(&facts, &options, now()).notes, ["waived by checks.ignore: lint"]);
}

#[test]
fn a_backslash_in_a_waiver_is_a_backslash() {
    let checks = CheckPolicy { ignore: vec![r"win\x64*".into()], ..Default::default() };
    let options = build!(ReadinessOptions { checks });
    let is_waived =
        |name| assess(&green_but(|it| _ = check(it, name, "failure")), &options, now()).ready;
    assert!(is_waived(r"win\x64 debug") && !is_waived("winx64 debug"));
}
