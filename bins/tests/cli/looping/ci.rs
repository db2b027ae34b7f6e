//! CI that is flaky, red on the base, or run only on request.

use drover_fake_github::When;
use serde_json::json;

use super::*;

const IDLE: &str = r#"echo [] >"$DROVER_LEDGER""#;

fn reruns(yard: &Yard) -> usize {
    yard.0.github.writes().iter().filter(|write| write.name().contains("rerun")).count()
}

#[test]
fn a_job_that_the_fixer_finds_no_cause_for_is_run_again_once() {
    for (second, state, code, calls) in
        [(Conclusion::Success, "merged", 0, 1), (Conclusion::Failure, "blocked-user-input", 26, 2)]
    {
        let yard = Yard::red();
        yard.0.repo(|repo| _ = repo.ci(2, &[("test", second)]));
        yard.fixer(IDLE).ends("1 --authority auto", state, code);
        assert_eq!((reruns(&yard), yard.calls()), (1, calls));
    }
}

#[test]
fn a_cancelled_job_is_run_again_with_no_fixer_called() {
    let yard = Yard::new(|pr, _| _ = pr.check("test", Conclusion::Cancelled));
    yard.0.repo(|repo| _ = repo.ci(2, &[("test", Conclusion::Success)]));
    yard.fixer("exit 1").ends("1 --authority auto", "merged", 0);
    assert_eq!((reruns(&yard), yard.calls()), (1, 0));
}

#[test]
fn a_red_base_costs_no_round_and_no_update_and_its_mend_brings_an_update() {
    let yard = Yard::new(|pr, _| {
        let is_first = pr.commits.len() == 1;
        pr.check("test", if is_first { Conclusion::Failure } else { Conclusion::Success });
    });
    let head = yard.fixer("exit 1").head();
    yard.0.repo(|repo| _ = repo.new_run("main", "CI").check("test", Conclusion::Failure));
    let report = yard.ends("1 --once --authority auto", "waiting-on-checks-or-review", 11);
    assert_eq!((&report["blockers"][0]["code"], yard.head()), (&json!("base-red"), head));

    yard.push_to("main", "mend.txt", "Mended\n");
    yard.0.repo(|repo| _ = repo.new_run("main", "CI").check("test", Conclusion::Success));
    yard.ends("1 --authority auto", "merged", 0);
    assert_eq!(yard.calls(), 0);
}

#[test]
fn the_hosted_ci_is_asked_for_once_and_must_pass() {
    let policy = "drover: {loop: {hosted_ci: {comment: /run e2e, check: e2e}}}";
    let yard = Yard::with(&[("sdlc.yaml", policy)], passes);
    for _ in 0..2 {
        yard.ends("1 --once --authority auto", "waiting-on-checks-or-review", 11);
    }
    assert_eq!(yard.comments().iter().filter(|body| body.starts_with("/run e2e\n")).count(), 1);
    yard.pr(|pr| _ = pr.check("e2e", Conclusion::Success));
    yard.ends("1 --authority auto", "merged", 0);
}

#[test]
fn the_merge_ledger_must_pass_the_head() {
    let policy = "drover: {loop: {merge_ledger: [sh, -c, 'grep -q $DROVER_HEAD .git/ledger']}}";
    let yard = Yard::with(&[("sdlc.yaml", policy)], passes);
    let report = yard.ends("1 --authority auto", "blocked-user-input", 26);
    assert!(report["next"].as_str().unwrap().contains("merge ledger"), "{report}");
    yard.0.clone.write(".git/ledger", yard.head());
    yard.ends("1 --authority auto", "merged", 0);
}

#[test]
fn a_green_draft_is_watched_until_its_author_undrafts_it() {
    let yard = Yard::green();
    yard.pr(|pr| _ = pr.draft());
    yard.0
        .github
        .before(When::read().after(15), |world| world.repo(Hosted::REPO).pr(1).draft = false);
    yard.ends("1 --authority auto", "merged", 0);
}

#[test]
fn a_red_base_is_merged_only_into_one_that_is_named_alone() {
    let yard = Yard::red();
    let head = yard.fixer("exit 1").head();
    yard.push_to("main", "other.txt", "Moved\n");
    yard.0.repo(|repo| _ = repo.new_run("main", "CI").check("test", Conclusion::Failure));
    for (which, is_updated) in [("--all", false), ("1", true)] {
        yard.ends(&format!("{which} --once --authority auto"), "waiting-on-checks-or-review", 11);
        assert_eq!((yard.head() != head, yard.calls()), (is_updated, 0));
    }
}
