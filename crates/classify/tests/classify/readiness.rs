//! Blockers, the final state and the next step.

use drover_classify::facts::{
    Actor, CheckSource, Layer, MergeState, Mergeable, PrFacts, PrNumber, PrState, ReviewDecision,
    ReviewRequest, Thread, build,
};
use drover_classify::{Readiness, ReadinessOptions, assess};

use crate::pull::{Change, check, green, green_but, hours_ago, now, require, review, run, unpaid};

const WORK: &str = "needs-work";
const PERSON: &str = "blocked-user-input";
const EXTERNAL: &str = "external-gate-failing";
const WAIT: &str = "waiting-on-checks-or-review";

fn judge(facts: &PrFacts) -> Readiness {
    assess(facts, &ReadinessOptions::default(), now())
}

pub(crate) fn blockers(answer: &Readiness) -> String {
    answer
        .blockers
        .iter()
        .map(|it| format!("{}:{}", it.code, it.needs))
        .collect::<Vec<_>>()
        .join(" ")
}

fn stand_on(facts: &mut PrFacts, state: PrState) {
    facts.base_ref = "lower".into();
    let layer = build!(Layer { number: PrNumber(37), state, head_ref: "lower".into() });
    facts.stack.seen_mut().below.push(layer);
}

fn request_bot(facts: &mut PrFacts) {
    facts.review_requests.seen_mut().push(ReviewRequest::Account(Actor::bot("helper")));
}

#[test]
fn green_facts_are_ready_with_a_proof_for_their_head() {
    let answer = judge(&green());
    assert_eq!((answer.ready, &*answer.state.to_string()), (true, "ready-gates-clean"));
    assert_eq!((&*answer.next, &*answer.action_needed), ("Merge it with pr-merge 38", "none"));
    assert_eq!(answer.proof().unwrap().head().as_str(), "aaaaaaaa");
    assert_eq!(answer.checks.iter().map(|it| &it.name).collect::<Vec<_>>(), ["build"]);
    assert_eq!(answer.proof().unwrap().number(), PrNumber(38));
}

#[test]
fn each_blocker_says_who_must_act() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("conflicts:work", WORK, |it| it.mergeable = Mergeable::Conflicting),
        ("checks-failed:work", WORK, |it| _ = check(it, "test", "failure")),
        ("changes-requested:work", WORK, |it| _ = review(it, "alice", "changes_requested")),
        ("threads-unresolved:work", WORK, |it| it.threads.seen_mut().push(Thread::default())),
        ("behind:work", WORK, |it| it.behind = Some(2)),
        ("behind:work", WORK, |it| (it.behind, it.merge_state_status) = (None, Some(MergeState::Behind))),
        ("closed:person", "closed", |it| it.state = PrState::Closed),
        ("draft:person", PERSON, |it| it.is_draft = true),
        ("draft:person", PERSON, |it| it.merge_state_status = Some(MergeState::Draft)),
        ("changes-requested:person", PERSON, |it| review(it, "eve", "changes_requested").association = None),
        ("stack:person", PERSON, |it| (it.has_merge_queue, it.stack.seen_mut().native) = (true, Some(Default::default()))),
        ("checks-blocked:person", EXTERNAL, |it| unpaid(it, "test")),
        ("checks-blocked:person", PERSON, |it| _ = check(it, "test", "action_required")),
        ("pending-review:person", PERSON, |it| _ = review(it, "dana", "pending")),
        ("protection:person", PERSON, |it| it.merge_state_status = Some(MergeState::Blocked)),
        ("incomplete:person", PERSON, |it| it.threads.mark_refused("no")),
        ("stack:person", PERSON, |it| stand_on(it, PrState::Closed)),
        ("stack:wait", WAIT, |it| stand_on(it, PrState::Open)),
        ("stack:wait", WAIT, |it| stand_on(it, PrState::Merged)),
        ("checks-pending:wait", WAIT, |it| _ = check(it, "test", "queued")),
        ("checks-missing:wait", WAIT, |it| require(it, "test")),
        ("checks-missing:wait", WAIT, |it| it.checks = Default::default()),
        ("checks-unknown:wait", WAIT, |it| _ = check(it, "test", "stale")),
        ("checks-unknown:wait", WAIT, |it| it.merge_state_status = Some(MergeState::Unstable)),
        ("mergeability-unknown:wait", WAIT, |it| it.mergeable = Mergeable::Unknown),
        ("mergeability-unknown:wait", WAIT, |it| it.merge_state_status = Some("FROZEN".into())),
        ("review-required:wait", WAIT, |it| it.review_decision = Some(ReviewDecision::ReviewRequired)),
        ("review-required:wait", WAIT, |it| it.rules.seen_mut().required_approvals = 1),
        ("review-required:wait", WAIT, |it| it.review_decision = Some("ESCALATED".into())),
        ("mergeability-unknown:wait", WAIT, |it| it.merge_state_status = Some(MergeState::Unknown)),
        ("checks-unknown:wait", WAIT, |it| (it.checks.source, it.checks.rows) = (CheckSource::RunsAndStatuses, vec![].into())),
        ("reviewer-pending:wait", WAIT, request_bot),
        ("head-moved:wait", WAIT, |it| it.branch_sha = Some("bbbbbbbb".into())),
        ("incomplete:wait", WAIT, |it| it.activity.mark_unknown("cut off")),
    ];
    for (expected, state, change) in table {
        let answer = judge(&green_but(change));
        assert_eq!((&*blockers(&answer), &*answer.state.to_string()), (*expected, *state));
        assert!(!answer.ready && answer.proof().is_none() && !answer.next.is_empty(), "{expected}");
        let action = if expected.ends_with(":person") { &answer.next } else { "none" };
        assert_eq!(answer.action_needed, action, "{expected}");
        let first = &answer.blockers[0];
        assert_eq!(answer.needs(), Some(first.needs), "{expected}");
        assert!(answer.has(first.code) && !judge(&green()).has(first.code), "{expected}");
    }
}

#[test]
fn what_only_resembles_a_blocker_holds_nothing_and_needs_no_note() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("the tip is the head", |it| it.branch_sha = it.head_sha.clone()),
        ("behind under a queue", |it| (it.behind, it.has_merge_queue) = (Some(2), true)),
        ("a native stack with no queue", |it| it.stack.seen_mut().native = Some(Default::default())),
        ("blocked while in the queue", |it| (it.merge_state_status, it.queue_entry) = (Some(MergeState::Blocked), Some(Default::default()))),
        ("enough approvals", |it| (approve(it, "aaaaaaaa").merge_state_status, it.review_decision) = (None, None)),
        ("approved at the head", |it| approve(it, "aaaaaaaa").merge_state_status = None),
        ("an old approval that the merge state accepts", |it| _ = approve(it, "bbbbbbbb")),
        ("an old approval and no decision", |it| (approve(it, "bbbbbbbb").merge_state_status, it.review_decision) = (None, None)),
    ];
    fn approve<'a>(facts: &'a mut PrFacts, commit: &str) -> &'a mut PrFacts {
        review(facts, "alice", "approved").commit_sha = Some(commit.into());
        facts.rules.seen_mut().required_approvals = 1;
        facts.review_decision = Some(ReviewDecision::Approved);
        facts
    }
    for (name, change) in table {
        let answer = judge(&green_but(change));
        assert!(answer.ready && answer.notes.is_empty(), "{name}: {answer:?}");
    }
}

#[test]
fn only_an_approval_counts_towards_the_approvals_required() {
    let mut facts = green_but(|it| _ = review(it, "alice", "dismissed"));
    facts.rules.seen_mut().required_approvals = 1;
    assert_eq!(blockers(&judge(&facts)), "review-required:wait");
}

#[test]
fn the_next_command_names_it_by_url_only_from_elsewhere() {
    for (is_elsewhere, url, name) in
        [(true, "page", "page"), (true, "", "38"), (false, "page", "38")]
    {
        let facts = green_but(|it| it.url = url.into());
        let answer = assess(&facts, &build!(ReadinessOptions { is_elsewhere }), now());
        assert_eq!(answer.next, format!("Merge it with pr-merge {name}"));
    }
}

#[test]
fn a_merged_one_has_no_proof_and_nothing_left_to_do() {
    let answer = judge(&green_but(|it| it.state = PrState::Merged));
    assert_eq!((answer.ready, answer.proof(), &*answer.state.to_string()), (false, None, "merged"));
    assert!(answer.next.starts_with("Nothing"));
}

#[test]
fn a_blocker_links_to_its_first_check_and_names_no_more_than_five() {
    let mut facts = green();
    for name in ["f", "e", "d", "c", "b", "a", "a"] {
        check(&mut facts, name, "failure").url = Some(format!("log of {name}"));
    }
    let blocker = judge(&facts).blockers.remove(0);
    assert_eq!(blocker.detail, "a, b, c, d, e and 1 more");
    assert_eq!(blocker.url.as_deref(), Some("log of a"));
}

#[test]
fn work_outranks_a_person_who_outranks_waiting() {
    let mut facts = green_but(|it| {
        check(it, "test", "queued");
        it.is_draft = true;
    });
    assert_eq!(judge(&facts).state.to_string(), PERSON);
    facts.behind = Some(1);
    let answer = judge(&facts);
    assert_eq!(blockers(&answer), "behind:work draft:person checks-pending:wait");
    assert!(answer.next.starts_with("Update the branch"));
    assert_eq!(
        (&*answer.state.to_string(), &*answer.action_needed),
        (WORK, "Mark it ready for review")
    );
}

#[test]
fn past_its_grace_period_a_wait_needs_a_person() {
    #[rustfmt::skip]
    let table: &[(&str, i64, Change)] = &[
        ("checks-pending", 24, |it| _ = check(it, "test", "queued")),
        ("checks-unknown", 24, |it| _ = check(it, "test", "stale")),
        ("checks-unknown", 24, |it| it.merge_state_status = Some(MergeState::Unstable)),
        ("checks-unknown", 24, |it| it.checks.commit = Some("bbbbbbbb".into())),
        ("checks-unknown", 24, |it| {
            it.checks.source = CheckSource::RunsAndStatuses;
            it.merge_state_status = Some(MergeState::Unstable);
        }),
        ("checks-missing", 24, |it| require(it, "test")),
        ("mergeability-unknown", 24, |it| it.merge_state_status = Some("FROZEN".into())),
        ("mergeability-unknown", 24, |it| it.mergeable = Mergeable::Unknown),
        ("head-moved", 24, |it| it.branch_sha = Some("bbbbbbbb".into())),
        ("stack", 24, |it| stand_on(it, PrState::Merged)),
        ("stack", 7 * 24, |it| stand_on(it, PrState::Open)),
        ("reviewer-pending", 24, request_bot),
        ("review-required", 7 * 24, |it| it.review_decision = Some(ReviewDecision::ReviewRequired)),
    ];
    for (code, grace, change) in table {
        let mut facts = green_but(change);
        for (hours, needs) in [(*grace, "wait"), (grace + 1, "person")] {
            facts.updated_at = hours_ago(hours);
            assert_eq!(blockers(&judge(&facts)), format!("{code}:{needs}"));
        }
    }
}

#[test]
fn a_base_that_moved_an_hour_ago_no_longer_excuses_unknown_mergeability() {
    let mut facts = green_but(|it| it.mergeable = Mergeable::Unknown);
    (facts.updated_at, facts.base_committed_at) = (hours_ago(48), hours_ago(1));
    let answer = judge(&facts);
    assert_eq!(blockers(&answer), "mergeability-unknown:person");
    assert!(answer.blockers[0].detail.ends_with("nothing has moved for 2 days"));
    assert!(answer.next.starts_with("Look in the pull request's merge box"));
}

#[test]
fn movement_that_leaves_an_old_pull_request_untouched_renews_its_grace() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("mergeability-unknown", |it| (it.mergeable, it.base_committed_at) = (Mergeable::Unknown, hours_ago(0))),
        ("head-moved", |it| (it.branch_sha, it.branch_committed_at) = (Some("bbbbbbbb".into()), hours_ago(2))),
        ("stack", |it| {
            stand_on(it, PrState::Open);
            it.base_committed_at = hours_ago(48);
        }),
        ("checks-pending", |it| _ = run(it, 1, "queued", &[("test", "queued")])),
    ];
    for (code, change) in table {
        let mut facts = green_but(change);
        facts.updated_at = hours_ago(30 * 24);
        assert_eq!(blockers(&judge(&facts)), format!("{code}:wait"));
    }
}

#[test]
fn an_expected_head_that_never_comes_needs_a_person_and_is_said_after_a_merge() {
    let options = build!(ReadinessOptions { expected_head: Some("bbbbbbbb".into()) });
    let mut facts = green_but(|it| it.updated_at = hours_ago(25));
    assert_eq!(blockers(&assess(&facts, &options, now())), "head-moved:person");
    facts.state = PrState::Merged;
    assert!(assess(&facts, &options, now()).notes.concat().contains("not bbbbbbbb"));
}

#[test]
fn what_is_accepted_on_lesser_evidence_is_said() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("behind main is not known", |it| it.behind = None),
        ("workflow runs and statuses alone", |it| it.checks.source = CheckSource::RunsAndStatuses),
        ("approved at an earlier commit", |it| {
            review(it, "alice", "approved").commit_sha = Some("bbbbbbbb".into());
            it.rules.seen_mut().required_approvals = 1;
            (it.merge_state_status, it.review_decision) = (None, Some(ReviewDecision::Approved));
        }),
        ("none are expected", |it| (it.checks, it.repository_runs_ci) = (Default::default(), Some(false))),
    ];
    for (note, change) in table {
        let answer = judge(&green_but(change));
        assert!(answer.ready && answer.notes.concat().contains(note), "{answer:?}");
    }
}

#[test]
fn whoever_requests_changes_is_named_if_the_reviews_show_them() {
    let mut facts = green_but(|it| it.review_decision = Some(ReviewDecision::ChangesRequested));
    assert_eq!(judge(&facts).blockers[0].detail, "changes are requested");
    review(&mut facts, "alice", "changes_requested");
    assert_eq!(judge(&facts).blockers[0].detail, "changes requested by alice");
}
