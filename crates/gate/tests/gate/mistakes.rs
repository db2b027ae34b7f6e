//! An invalid `sdlc.yaml` never lands, and its mend can.

use drover_gate::{GateOptions, Judgement};

use crate::hub::{Hub, blockers};

const VALID: &str = "drover: {merge: {method: squash}}";
const OTHER: &str = "drover: {merge: {method: rebase}}";
const BROKEN: &str = "drover:\n  merge: {metod: squash}";
const STILL_BROKEN: &str = "drover:\n  merge: {method: sqush}";

/// The pull request holds `head` as its file, and lists `changed` as what it changes.
fn judged(base: Option<&str>, head: &str, changed: &str) -> Judgement {
    let hub = base.map_or_else(|| Hub::new(|_| ()), Hub::with_policy);
    hub.repo(|repo| _ = repo.pr(1).changes(&[changed]).head_commit().file("sdlc.yaml", head));
    hub.judge(GateOptions::default()).unwrap()
}

#[test]
fn only_what_leaves_the_file_valid_may_merge() {
    for (base, head, changed, is_ready) in [
        (Some(VALID), OTHER, "sdlc.yaml", true),
        (None, VALID, "sdlc.yaml", true),
        (Some(VALID), BROKEN, "sdlc.yaml", false),
        (None, BROKEN, "sdlc.yaml", false),
        // It was cut while the file was broken, and leaves it alone.
        (Some(VALID), BROKEN, "src/lib.rs", true),
        (Some(BROKEN), VALID, "sdlc.yaml", true),
        (Some(BROKEN), STILL_BROKEN, "sdlc.yaml", false),
        (Some(BROKEN), BROKEN, "src/lib.rs", false),
        // It was cut before the file broke, and mends nothing.
        (Some(BROKEN), VALID, "src/lib.rs", false),
    ] {
        let expected: &[&str] = if is_ready { &[] } else { &["incomplete (person)"] };
        assert_eq!(blockers(&judged(base, head, changed)), expected, "{base:?} {head} {changed}");
    }
}

#[test]
fn the_blocker_names_the_line_and_the_file_that_it_is_in() {
    let detail = |judgement: Judgement| judgement.readiness.blockers[0].detail.clone();
    let own = detail(judged(Some(VALID), BROKEN, "sdlc.yaml"));
    assert!(own.starts_with("its own sdlc.yaml") && own.contains("line 2"), "{own}");
    let bases = detail(judged(Some(BROKEN), BROKEN, "src/lib.rs"));
    assert!(bases.contains("did you mean `method`") && bases.contains("on main"), "{bases}");
}

#[test]
fn a_mend_is_judged_by_the_defaults_and_never_by_its_own_text() {
    let judgement = judged(Some(BROKEN), "drover: {checks: {ignore: ['*']}}", "sdlc.yaml");
    assert!(judgement.settings.readiness.checks.ignore.is_empty());
    assert!(judgement.readiness.notes[0].starts_with("judged by the defaults"));
}

#[test]
fn a_link_is_followed_and_what_it_leads_to_is_guarded_as_the_policy() {
    for (own, is_ready) in [(None, true), (Some(OTHER), true), (Some(BROKEN), false)] {
        let hub = Hub::new(|repo| {
            repo.file("main", "sdlc.yaml", "./ops/link.yaml");
            repo.file("main", "ops/link.yaml", "../config/policy.yaml");
            repo.file("main", "config/policy.yaml", "drover: {checks: {ignore: flaky}}");
        });
        if let Some(text) = own {
            let path = "config/policy.yaml";
            hub.repo(|repo| _ = repo.pr(1).changes(&[path]).head_commit().file(path, text));
        }
        let Judgement { settings, readiness, .. } = hub.judge(GateOptions::default()).unwrap();
        assert_eq!((settings.readiness.checks.ignore.len(), readiness.ready), (1, is_ready));
        let guarded = &settings.merge.eligibility.rules().policy_paths;
        assert!(guarded.iter().any(|pattern| pattern.matches("config/policy.yaml")));
    }
    for nowhere in ["missing.yaml", "../outside.yaml", "/etc/sdlc.yaml", "sdlc.yaml"] {
        let judgement = Hub::with_policy(nowhere).judge(GateOptions::default()).unwrap();
        assert_eq!(blockers(&judgement), ["incomplete (person)"], "{nowhere}");
    }
}

#[test]
fn settings_in_sdlc_yml_hold_everything_but_their_renaming_or_removal() {
    let hub = |text| Hub::new(|repo| _ = repo.file("main", "sdlc.yml", text));
    let readiness = |hub: &Hub| hub.judge(GateOptions::default()).unwrap().readiness;
    assert!(readiness(&hub("another_tool: {drover: no}")).ready);

    let ours = hub(VALID);
    assert!(readiness(&ours).blockers[0].detail.contains("rename it to sdlc.yaml"));
    ours.repo(|repo| _ = repo.pr(1).changes(&["sdlc.yaml"]).head_commit().file("sdlc.yaml", VALID));
    assert!(readiness(&ours).ready);

    for (text, is_ready) in [("another_tool: 1", true), (OTHER, false)] {
        let ours = hub(VALID);
        ours.repo(|repo| {
            _ = repo.pr(1).changes(&["sdlc.yml"]).head_commit().file("sdlc.yml", text)
        });
        assert_eq!(readiness(&ours).ready, is_ready, "{text}");
    }
}

#[test]
fn a_slip_in_pr_monitorings_file_is_never_read_as_no_policy() {
    let read = |text: &str| drover_gate::Eligibility::in_workflow_file(text.as_bytes());
    let slips = [
        ("autonomous_merge:\npolicy_paths: [db]", "line 2"),
        ("autonomous_merge:\n  generated_paths: [x]\npolicy_paths: [db]", "line 3"),
        ("autonomus_merge:\n  thresholds: {max_commits: 2}", "`autonomous_merge:`"),
        ("workflow:\n  autonomous_merge:\n    policy_paths: [db]", "top-level"),
        ("autonomous_merge:\n  policy_paths: [“db”]", "curly quotes"),
    ];
    for (text, cause) in slips {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    for text in ["", "autonomous_merge:", "base_branch: main\ncoverage: {thresholds: {lines: 80}}"]
    {
        assert!(read(text).unwrap().is_none(), "{text}");
    }
    assert!(read("autonomousMerge: {policyPaths: [db]}").unwrap().is_some());
}
