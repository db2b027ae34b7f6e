//! The one reading of checks.

use drover_classify::facts::{App, CheckKind, CheckSource, PrFacts, RequiredCheck, build};
use drover_classify::{CheckPolicy, Outcome, OwnJob, read_checks};

use crate::pull::{Change, UNPAID, annotate, check, green_but, hours_ago, now, require, run};

/// Everything that holds the head, as `name:outcome`.
fn held(facts: &PrFacts, policy: &CheckPolicy) -> String {
    let reading = read_checks(facts, policy, &Default::default(), now());
    let checks = reading.checks.iter().filter(|it| it.outcome != Outcome::Passed && !it.waived);
    let missing = reading.missing.iter().map(|name| format!("{name}:missing"));
    checks
        .map(|it| format!("{}:{}", it.name, it.outcome))
        .chain(missing)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_word_has_one_outcome() {
    for (words, outcome) in [
        ("SUCCESS NEUTRAL SKIPPED", Outcome::Passed),
        ("FAILURE TIMED_OUT CANCELLED STARTUP_FAILURE ERROR", Outcome::Failed),
        ("ACTION_REQUIRED", Outcome::Blocked),
        ("EXPECTED REQUESTED QUEUED WAITING PENDING IN_PROGRESS", Outcome::Pending),
        ("STALE COMPLETED POSTPONED ", Outcome::Unknown),
    ] {
        for word in words.split(' ') {
            let facts = green_but(|it| _ = check(it, "test", word));
            assert_eq!(
                read_checks(&facts, &CheckPolicy::default(), &Default::default(), now()).checks[1]
                    .outcome,
                outcome,
                "{word}"
            );
        }
    }
}

#[test]
fn only_the_forges_own_billing_note_turns_a_failure_into_a_block() {
    let opening = "The job was not started because";
    for (path, message, expected) in [
        (".github", UNPAID.to_owned(), "test:blocked"),
        (".github", format!("{opening} recent account payments have failed"), "test:blocked"),
        (
            ".github",
            format!("{opening} an Actions budget is preventing further use."),
            "test:blocked",
        ),
        (".github", format!("{opening} it repeatedly failed to be acquired"), "test:failed"),
        (".github", format!("assertion failed: {UNPAID}"), "test:failed"),
        ("tests/billing.rs", UNPAID.to_owned(), "test:failed"),
    ] {
        let facts = green_but(|it| annotate(check(it, "test", "failure"), path, &message));
        assert_eq!(held(&facts, &CheckPolicy::default()), expected, "{path} {message}");
    }
}

#[test]
fn a_check_is_replaced_only_by_a_newer_report_of_the_same_thing() {
    const RED: &[(&str, &str)] = &[("test", "failure")];
    const GREEN: &[(&str, &str)] = &[("test", "success")];
    const RED_THEN_GREEN: &[(&str, &str)] = &[RED[0], GREEN[0]];
    fn after_a_red_run(facts: &mut PrFacts) -> &mut PrFacts {
        run(facts, 1, "failure", RED);
        facts
    }
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("a newer run", "", |it| _ = run(after_a_red_run(it), 1, "success", GREEN)),
        ("a newer run with no jobs yet", "CI:pending", |it| _ = run(after_a_red_run(it), 1, "queued", &[])),
        ("a namesake workflow", "test:failed", |it| _ = run(after_a_red_run(it), 2, "success", GREEN)),
        ("another event", "test:failed", |it| run(after_a_red_run(it), 1, "success", GREEN).event = "push".into()),
        ("a second attempt", "", |it| _ = run(it, 1, "success", RED_THEN_GREEN)),
        ("namesake jobs of one run", "test:failed", |it| _ = run(it, 1, "failure", RED_THEN_GREEN)),
        ("an earlier namesake that is still running", "test:pending", |it| _ = run(it, 1, "in_progress", &[("test", "queued"), GREEN[0]])),
        ("a lone failure in a run that goes on", "test:failed", |it| _ = run(it, 1, "in_progress", RED)),
        ("runs of no known event", "test:failed", |it| {
            run(it, 1, "failure", RED).event.clear();
            run(it, 1, "success", GREEN).event.clear();
        }),
        ("a newer report", "", |it| ["failure", "success"].iter().for_each(|state| _ = check(it, "test", state))),
        ("namesake jobs of no known run", "test:failed", |it| {
            run(it, 1, "success", RED_THEN_GREEN);
            it.checks.rows.seen_mut().iter_mut().for_each(|job| job.run_id = None);
        }),
        ("a namesake status", "test:failed", |it| {
            check(it, "test", "failure");
            check(it, "test", "success").kind = CheckKind::Status;
        }),
    ];
    for (name, expected, change) in table {
        assert_eq!(held(&green_but(change), &CheckPolicy::default()), *expected, "{name}");
    }
}

#[test]
fn a_run_speaks_where_its_jobs_do_not() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("CI:pending", |it| run(it, 1, "queued", &[]).created_at = hours_ago(23)),
        ("CI:unknown", |it| run(it, 1, "queued", &[]).created_at = hours_ago(25)),
        ("CI:pending", |it| run(it, 1, "queued", &[]).created_at = hours_ago(24)),
        ("CI:pending", |it| run(it, 1, "queued", &[("first", "success")]).created_at = hours_ago(25)),
        ("CI:pending", |it| (run(it, 1, "queued", &[]).created_at, it.checks.source) = (hours_ago(25), CheckSource::RunsAndStatuses)),
        ("CI:failed", |it| _ = run(it, 1, "startup_failure", &[])),
        ("CI:blocked", |it| _ = run(it, 1, "action_required", &[])),
        ("CI:pending", |it| _ = run(it, 1, "in_progress", &[("first", "success")])),
    ];
    for (expected, change) in table {
        assert_eq!(held(&green_but(change), &CheckPolicy::default()), *expected);
    }
}

#[test]
fn only_a_check_known_to_be_advisory_can_be_waived() {
    let ignoring =
        |pattern: &str| CheckPolicy { ignore: vec![pattern.to_owned()], ..Default::default() };
    let red = || green_but(|it| _ = run(it, 1, "failure", &[("e2e [mac]", "failure")]));
    for (pattern, is_waived) in [
        ("e2e [mac]", true),
        ("e2e*", true),
        ("CI / *", true),
        ("e2e", false),
        (r"e2\e [mac]", false),
    ] {
        assert_eq!(held(&red(), &ignoring(pattern)).is_empty(), is_waived, "{pattern}");
    }
    let changes: [Change; 2] =
        [|it| require(it, "e2e [mac]"), |it| it.rules.mark_unknown("cut off")];
    for change in changes {
        let mut facts = red();
        change(&mut facts);
        assert_eq!(held(&facts, &ignoring("*")), "e2e [mac]:failed");
    }
}

#[test]
fn a_required_check_that_only_a_replaced_run_reported_is_missing() {
    let facts = green_but(|it| {
        require(it, "test");
        run(it, 1, "success", &[("test", "success")]);
        run(it, 1, "success", &[("lint", "success")]);
    });
    assert_eq!(held(&facts, &CheckPolicy::default()), "test:missing");
}

#[test]
fn our_own_job_is_left_out_only_where_it_can_be_told_from_the_others() {
    let own_job = Some(OwnJob { run_id: 1, key: "gate".into() });
    let policy = CheckPolicy { own_job, ..Default::default() };
    for (names, expected) in [
        (&["gate"][..], ""),
        (&["May it merge?"], ""),
        (&["call / gate (linux)", "test"], "test:pending"),
        (&["gate (a)", "gate (b)"], "gate (a):pending gate (b):pending"),
    ] {
        let jobs: Vec<_> = names.iter().map(|name| (*name, "in_progress")).collect();
        assert_eq!(held(&green_but(|it| _ = run(it, 1, "in_progress", &jobs)), &policy), expected);
    }
}

#[test]
fn our_job_is_never_one_of_another_run_or_one_that_has_ended() {
    let policy = CheckPolicy {
        own_job: Some(OwnJob { run_id: 2, key: "gate".into() }),
        ..Default::default()
    };
    let facts = green_but(|it| {
        run(it, 1, "in_progress", &[("gate", "in_progress")]);
        run(it, 2, "in_progress", &[("gate", "failure"), ("test", "queued")]);
    });
    assert_eq!(held(&facts, &policy), "gate:pending gate:failed test:pending");
}

#[test]
fn a_requirement_is_met_only_by_its_name_or_glob_and_from_its_app() {
    for (name, is_glob, app_id, is_met) in [
        ("test (a)", false, None, true),
        ("test*", true, None, true),
        ("test*", false, None, false),
        ("lint*", true, None, false),
        ("test (a)", false, Some(7), true),
        ("test (a)", false, Some(8), false),
    ] {
        let mut facts = green_but(|it| {
            check(it, "test (a)", "success").app = Some(build!(App { id: Some(7) }))
        });
        let requirement = build!(RequiredCheck { name: name.into(), is_glob, app_id });
        facts.rules.seen_mut().required_checks.push(requirement);
        let expected = if is_met { String::new() } else { format!("{name}:missing") };
        assert_eq!(held(&facts, &CheckPolicy::default()), expected, "{app_id:?}");
    }
}
