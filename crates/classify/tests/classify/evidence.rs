//! What shows that a head was tested, and when a failure is the base's.

use drover_classify::facts::{
    self, App, Check, CheckKind, CheckSource, CiSigns, CommitChecks, Event, MergeState, PrFacts,
    build,
};
use drover_classify::{CheckPolicy, Expect, Readiness, ReadinessOptions, WantedFacts, assess};

use crate::pull::{Change, check, green, green_but, hours_ago, now, require, run};
use crate::readiness::blockers;

const MISSING: &str = "checks-missing:wait";

fn bare(change: impl FnOnce(&mut PrFacts)) -> PrFacts {
    green_but(|it| {
        it.checks = Default::default();
        change(it);
    })
}

fn judge(change: impl FnOnce(&mut PrFacts)) -> Readiness {
    assess(&bare(change), &ReadinessOptions::default(), now())
}

fn status(facts: &mut PrFacts, name: &str) {
    check(facts, name, "success").kind = CheckKind::Status;
}

/// What reported on recent heads. `job:` marks a job of Actions.
fn usually(facts: &mut PrFacts, has_pull_workflows: bool, heads: &[&[&str]]) {
    let row = |name: &&str| match name.strip_prefix("job:") {
        Some(name) => build!(Check { name: name.into(), run_id: Some(1) }),
        None => build!(Check { name: (*name).into() }),
    };
    let recent = heads.iter().map(|head| head.iter().map(row).collect()).collect();
    facts.ci_signs = Some(build!(CiSigns { recent, has_pull_workflows }));
}

fn retarget(facts: &mut PrFacts, hours: i64) {
    let moved = facts::Change::RetargetedFrom("lower".into());
    facts.timeline.seen_mut().push(Event::new(moved, None, hours_ago(hours).unwrap()));
}

#[test]
fn a_check_that_runs_no_code_is_no_evidence() {
    #[rustfmt::skip]
    let chores = [
        "CodeRabbit", "license/cla", "cla/google", "EasyCLA", "CLAAssistant", "verification/cla-signed", "DCO",
        "eclipsefdn/eca", "renovate/stability-days", ".github/dependabot.yml", "Vercel", "Vercel – shop",
        "Vercel Preview Comments", "netlify/shop/deploy-preview", "Pages changed - shop", "Cloudflare Pages",
        "docs/readthedocs.org:shop", "label", "triage", "Pull Request Labeler / run (pull_request_target)", "WIP",
        "Semantic Pull Request", "Validate PR title", "Mergify Merge Protections",
        "PR Size Labeler", "Label PR by size", "Greetings / greeting (pull_request_target)", "Lint PR", "PR Title Checker",
        "add-to-project", "claude-review", "Enable auto-merge", "Preview Environment", "Developer Certificate of Origin",
    ];
    #[rustfmt::skip]
    let jobs = ["build", "clang-tidy", "declarations", "test (preview)", "ci/circleci: test", "label-parser tests", "welcome-page tests", "lint", "review-service",
        "Build and preview / test", "Render (ubuntu)", "test (cla)", "CI / test (pull_request)"];
    for (names, expected) in [(&chores[..], MISSING), (&jobs[..], "")] {
        for name in names {
            let answer = judge(|it| status(it, name));
            assert_eq!(
                (&*blockers(&answer), answer.lacks_ci()),
                (expected, !answer.ready),
                "{name}"
            );
        }
    }
}

#[test]
fn a_job_must_have_run_and_passed_where_the_pull_request_shows_it() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("all skipped", MISSING, |it| _ = run(it, 1, "skipped", &[("test", "skipped"), ("lint", "skipped")])),
        ("all skipped, whatever else is known", MISSING, |it| { run(it, 1, "skipped", &[("test", "skipped")]); usually(it, false, &[]); }),
        ("a lone neutral check", MISSING, |it| _ = check(it, "scan", "neutral")),
        ("neutral beside skipped tests", MISSING, |it| { run(it, 1, "skipped", &[("test", "skipped")]); check(it, "scan", "neutral"); }),
        ("neutral beside passed tests", "", |it| { run(it, 1, "success", &[("test", "success")]); check(it, "scan", "neutral"); }),
        ("tests in a preview's workflow", "", |it| run(it, 1, "success", &[("test", "success")]).workflow = "Docs preview".into()),
        ("one job ran for the docs", "", |it| _ = run(it, 1, "success", &[("test", "skipped"), ("docs", "success")])),
        ("only a labeller ran", MISSING, |it| run(it, 1, "success", &[("apply", "success")]).workflow = "Labeler".into()),
        ("a preview's app", MISSING, |it| check(it, "shop", "success").app = Some(build!(App { slug: "netlify".into() }))),
        ("a green run started by hand", MISSING, |it| run(it, 1, "success", &[]).event = "workflow_dispatch".into()),
        ("a red one is not its failure", "", |it| { status(it, "build"); run(it, 1, "failure", &[]).event = "workflow_dispatch".into(); }),
        ("any job that is shown counts", "", |it| run(it, 1, "success", &[("Analyze", "success")]).event = "dynamic".into()),
        ("runs stand for jobs that cannot be read", "", |it| { run(it, 1, "success", &[]); it.checks.source = CheckSource::RunsAndStatuses; }),
        ("but not one started by a comment", MISSING, |it| { status(it, "DCO"); run(it, 1, "success", &[]).event = "pull_request_review_comment".into(); it.checks.source = CheckSource::RunsAndStatuses; }),
    ];
    for (name, expected, change) in table {
        assert_eq!(blockers(&judge(change)), *expected, "{name}");
    }
    let never = build!(ReadinessOptions {
        checks: CheckPolicy { expect: Expect::Never, ..Default::default() }
    });
    assert!(assess(&bare(table[0].2), &never, now()).ready);
}

#[test]
fn a_job_that_a_newer_run_skipped_keeps_its_older_result() {
    type Jobs = &'static [(&'static str, &'static str)];
    #[rustfmt::skip]
    let table: &[(&str, Jobs, &str, Jobs)] = &[
        ("checks-failed:work", &[("test", "failure")], "skipped", &[("test", "skipped")]),
        ("checks-failed:work", &[("test (linux)", "failure")], "success", &[("test", "skipped"), ("lint", "success")]),
        ("checks-failed:work", &[("test", "cancelled")], "skipped", &[("test", "skipped")]),
        ("", &[("test", "success")], "skipped", &[("test", "skipped")]),
        ("", &[("test", "failure")], "success", &[("test", "success")]),
        ("", &[("test", "cancelled"), ("notify", "cancelled")], "success", &[("test", "success"), ("notify", "skipped")]),
    ];
    for (expected, older, state, newer) in table {
        let answer = judge(|it| {
            run(it, 1, older[0].1, older);
            run(it, 1, state, newer);
        });
        assert_eq!(blockers(&answer), *expected, "{older:?} {newer:?}");
    }
}

#[test]
fn an_outside_status_counts_unless_the_usual_ci_is_absent() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("security/scan", MISSING, |it| usually(it, true, &[&["job:test", "security/scan"]])),
        ("security/scan", MISSING, |it| usually(it, true, &[&["security/scan"], &["security/scan"]])),
        ("security/scan", MISSING, |it| usually(it, false, &[&["buildkite/app", "security/scan"]])),
        ("security/scan", MISSING, |it| usually(it, true, &[&["security/scan"], &["security/scan"], &["job:test"]])),
        ("security/scan", "", |it| { usually(it, true, &[&["job:test"]]); require(it, "security/scan"); }),
        ("buildkite/app", "", |it| usually(it, false, &[&["buildkite/app", "codecov/patch"]])),
        ("buildkite/app", "", |it| usually(it, true, &[&["buildkite/app"]])),
        ("zuul", "", |it| usually(it, true, &[&["zuul", "job:label"]])),
        ("zuul", "", |it| usually(it, false, &[])),
        ("license/cla", "", |it| usually(it, false, &[&["license/cla", "CodeRabbit"]])),
        ("license/cla", "", |it| usually(it, true, &[&["job:label"]])),
        ("license/cla", MISSING, |it| usually(it, true, &[&["license/cla"]])),
        ("license/cla", MISSING, |it| usually(it, false, &[&["license/cla"], &["zuul"]])),
    ];
    for (row, (name, expected, change)) in table.iter().enumerate() {
        assert_eq!(
            blockers(&judge(|it| {
                status(it, name);
                change(it);
            })),
            *expected,
            "row {row}"
        );
    }
}

#[test]
fn runs_against_a_former_base_are_no_evidence() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("moved since", MISSING, |it| retarget(it, 0)),
        ("a re-run tests the old base", MISSING, |it| { retarget(it, 1); it.checks.rows.seen_mut()[0].started_at = hours_ago(0); }),
        ("moved before", "", |it| retarget(it, 2)),
        ("a new run", "", |it| { retarget(it, 1); run(it, 1, "success", &[("test", "success")]).created_at = hours_ago(0); }),
        ("an update will do", "behind:work", |it| { retarget(it, 0); (it.behind, it.has_merge_queue) = (Some(1), true); }),
        ("it may have moved", "incomplete:wait", |it| it.timeline.mark_unknown("cut off")),
    ];
    for (name, expected, change) in table {
        let answer = judge(|it| {
            run(it, 1, "success", &[("test", "success")]);
            change(it);
        });
        assert_eq!(blockers(&answer), *expected, "{name}");
    }
}

/// The base's `test` at each of its last commits, newest first and an hour apart.
fn base(facts: &mut PrFacts, behind: u32, states: &[&str]) {
    facts.behind = Some(behind);
    for (age, state) in (1..).zip(states) {
        let checks = bare(|it| _ = check(it, "CI / test (push)", state)).checks;
        facts.base_history.push(build!(CommitChecks { checks, committed_at: hours_ago(age) }));
    }
}

#[test]
fn a_failure_that_the_base_shares_waits_for_the_base_and_then_wants_an_update() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("red", "base-red:wait", |it| base(it, 0, &["failure"])),
        ("red, and nothing to gain by an update", "behind:wait base-red:wait", |it| base(it, 1, &["failure", "failure"])),
        ("its fix is being tested", "behind:wait base-red:wait", |it| base(it, 1, &["queued", "failure"])),
        ("a failure of its own too", "checks-failed:work base-red:wait", |it| { base(it, 0, &["failure"]); check(it, "lint", "failure"); }),
        ("red for days", "base-red:person", |it| { base(it, 0, &["failure"]); it.base_history[0].checks.rows.seen_mut()[0].completed_at = hours_ago(30); }),
        ("mended", "behind:work", |it| base(it, 1, &["success", "failure"])),
        ("mended, under a queue", "behind:work", |it| { base(it, 1, &["success", "failure"]); it.has_merge_queue = true; }),
        ("red only while it ran", "behind:work", |it| { base(it, 2, &["success", "failure", "success"]); it.checks.rows.seen_mut()[0].started_at = hours_ago(2); }),
        ("red only after it ran", "checks-failed:work behind:work", |it| { base(it, 2, &["success", "failure", "success"]); it.checks.rows.seen_mut()[0].started_at = hours_ago(3); }),
        ("it has the mend, and still fails", "checks-failed:work", |it| base(it, 0, &["success", "failure"])),
        ("never red", "checks-failed:work behind:work", |it| base(it, 1, &["success", "success"])),
        ("cancelled is not red", "checks-failed:work", |it| base(it, 0, &["cancelled", "success"])),
        ("unread", "checks-failed:work", |_| ()),
    ];
    for (name, expected, change) in table {
        let answer = judge(|it| {
            check(it, "CI / test (pull_request)", "failure");
            change(it);
        });
        assert_eq!(blockers(&answer), *expected, "{name}");
        assert_eq!(answer.is_ready_once_updated(), *expected == "behind:work", "{name}");
        assert!(!answer.is_being_tested(), "{name}");
    }
    assert!(
        judge(|it| {
            status(it, "CI / test (pull_request)");
            base(it, 0, &["failure"]);
        })
        .ready
    );
}

#[test]
fn a_typical_pull_request_wants_no_look_up() {
    let wanted = |change: Change| WantedFacts::of(&bare(change), &Default::default(), now());
    assert_eq!(
        wanted(|it| _ = run(it, 1, "success", &[("test", "success")])),
        WantedFacts::default()
    );
    assert!(wanted(|it| status(it, "DCO")).ci_signs);
    assert!(wanted(|it| _ = check(it, "test", "failure")).base_history);
}

#[test]
fn what_the_forge_will_refuse_is_said_before_any_work_is_spent() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("protection:person", "may not merge", |it| it.viewer_can_merge = Some(false)),
        ("protection:person", "a protected file", |it| it.merge_refusals.push("it changes a protected file".into())),
        ("protection:person", "required signatures", |it| { it.merge_state_status = Some(MergeState::Blocked); it.rules.seen_mut().other_rules.push("required signatures".into()); }),
        ("mergeability-unknown:wait", "just passed", |it| { it.merge_state_status = Some(MergeState::Blocked); it.checks.rows.seen_mut()[0].completed_at = hours_ago(0); }),
        ("behind:work", "behind main", |it| (it.merge_state_status, it.checks.source) = (Some(MergeState::Behind), CheckSource::RunsAndStatuses)),
    ];
    for (expected, words, change) in table {
        let mut facts = green();
        change(&mut facts);
        let answer = assess(&facts, &Default::default(), now());
        assert_eq!(blockers(&answer), *expected, "{words}");
        assert!(answer.blockers[0].detail.contains(words), "{answer:?}");
    }
}
