//! `pr-health` against the fake GitHub.

use drover_fake_github::Conclusion::Success;
use drover_fake_github::{Fault, When};
use drover_testkit::Run;
use serde_json::{Value, json};

use crate::stage::{Stage, json};

/// An earlier head on which `CI` ran, and a head on which `workflow` did.
fn pushed(workflow: &str) -> Stage {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.push();
        pr.head_commit().committed_at -= chrono::TimeDelta::hours(1);
        pr.workflow(workflow).check("build", Success);
    });
    stage
}

#[track_caller]
fn answer(run: &Run) -> Value {
    run.success();
    json(run)
}

#[test]
fn whole_runs_and_a_green_page_are_healthy_and_the_page_gets_no_token() {
    let stage = pushed("CI");
    let health = answer(&stage.run("pr-health 38"));
    assert_eq!((&health["verdict"], &health["pr"]), (&json!("healthy"), &json!(38)), "{health}");
    let ran =
        json!({"run_comparison": true, "rollup_empty_state": true, "runs_page_truncated": false});
    assert_eq!(health["checks_run"], ran);
    let tokens: Vec<_> = stage.github.requests().iter().map(|request| request.authorized).collect();
    assert_eq!(tokens, [true, true, true, false]);
}

#[test]
fn a_missing_run_is_degraded_and_only_a_component_in_scope_attributes_it() {
    let stage = pushed("Docs");
    for (component, verdict) in
        [("Pages", "degraded (unattributed)"), ("Actions", "degraded (attributed)")]
    {
        stage.github.edit(|world| world.outages.insert(component.into(), "major_outage".into()));
        let health = answer(&stage.run("pr-health 38"));
        assert_eq!(health["verdict"], verdict);
        assert_eq!(health["anomalies"][0]["kind"], "missing_workflow_run");
    }
    let narrowed = answer(&stage.run("pr-health 38 --min-age 2h --components webhooks"));
    assert_eq!(narrowed["verdict"], "unknown");
    assert_eq!(narrowed["self_measured_reason"], "head_too_fresh");
}

#[test]
fn a_failed_call_is_unknown_and_exits_0() {
    let stage = pushed("Docs");
    for (variable, value, line, reason) in [
        ("GH_TOKEN", "expired", "pr-health 38", "pr_read_failed"),
        ("GH_TOKEN", "", "pr-health 38", "pr_read_failed"),
        ("GH_REPO", "", "pr-health 38", "repo_lookup_failed"),
        ("NO_COLOR", "1", "pr-health", "no_pr_given"),
    ] {
        let health = answer(&Run::of(stage.command(line).env(variable, value)));
        assert_eq!(health["self_measured_reason"], reason, "{health}");
        assert_eq!((&health["verdict"], &health["anomalies"]), (&json!("unknown"), &json!([])));
    }
    stage.github.fault(When::containing("/actions/runs"), Fault::message(403, "no"));
    assert_eq!(answer(&stage.run("pr-health 38"))["self_measured_reason"], "run_comparison_failed");
}

#[test]
fn an_unusable_page_is_never_healthy() {
    let stage = pushed("CI");
    let elsewhere = vec![("location".into(), "/api/v2/summary.json".into())];
    let redirect = Fault::Raw { status: 302, headers: elsewhere, body: String::new() };
    for fault in [Fault::BadGateway, Fault::raw(200, "{}"), Fault::raw(200, ""), redirect] {
        stage.github.fault(When::containing("summary.json"), fault);
        let health = answer(&stage.run("pr-health 38"));
        assert_eq!(
            (&health["verdict"], &health["self_measured"]),
            (&json!("unknown"), &json!("clean"))
        );
        assert_eq!(health["probe_errors"][0]["scope"], "attribution");
    }
}

#[test]
fn the_platform_variables_name_the_page_and_bound_each_wait() {
    let stage = pushed("CI");
    let run = |name, value: &str| Run::of(stage.command("pr-health 38").env(name, value));
    let page = format!("{}/elsewhere.json", stage.github.url());
    assert_eq!(answer(&run("PLATFORM_STATUS_URL", &page))["status_page"], "unknown");
    assert_eq!(stage.github.requests().last().unwrap().path, "/elsewhere.json");
    assert_eq!(run("PLATFORM_GH_TIMEOUT", "0").code, 2);
    assert_eq!(run("PLATFORM_STATUS_TIMEOUT", "soon").code, 2);

    stage.github.fault(When::containing("summary.json"), Fault::Hang);
    assert_eq!(answer(&run("PLATFORM_STATUS_TIMEOUT", "200ms"))["status_page"], "unknown");
    stage.github.fault(When::graphql().always(), Fault::Hang);
    assert_eq!(
        answer(&run("PLATFORM_GH_TIMEOUT", "200ms"))["self_measured_reason"],
        "pr_read_failed"
    );
}
