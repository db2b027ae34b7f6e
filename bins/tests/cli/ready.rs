//! `pr-ready`.

use std::collections::BTreeSet;

use drover_fake_github::{Conclusion, Fault, StatusState, When};
use drover_testkit::{GitRepo, Run};
use serde_json::Value;

use crate::stage::{PR, REPO, Stage, json};
use crate::states::{NOT_READY, READY, policy, stack_on_37};

const WAIVE_LINT: &str = "drover:\n  checks:\n    ignore: [lint]\n";

/// The codes of an answer's blockers.
pub(crate) fn blockers(answer: &Value) -> Vec<&str> {
    answer["blockers"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect()
}

fn with_lint_failed() -> Stage {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.check("lint", Conclusion::Failure));
    stage
}

#[test]
fn every_state_gets_its_answer_and_pr_status_agrees() {
    let mut wrong = Vec::new();
    for state in NOT_READY.iter().chain(READY) {
        let stage = state.stage();
        let run = stage.run("pr-ready 38 --json");
        let answer = json(&run);
        let is_right = match state.exit {
            0 => answer["ready"] == true && answer["state"] == "ready-gates-clean",
            _ => answer["ready"] == false && blockers(&answer).contains(&state.code),
        };
        if !is_right || run.code != state.exit {
            wrong.push(format!("{}: exit {}, {}", state.name, run.code, answer["blockers"]));
        }
        // A second pull request makes it a batch, which is another query.
        stage.repo(|repo| _ = repo.open_pr(99, "other"));
        assert_eq!(json(&stage.run("pr-status 38 99 --json"))["prs"][0], answer, "{}", state.name);
        assert!(stage.github.writes().is_empty());
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn at_least_31_states_cover_all_23_blocker_codes() {
    assert!(NOT_READY.len() >= 31);
    assert_eq!(NOT_READY.iter().map(|state| state.code).collect::<BTreeSet<_>>().len(), 23);
}

#[test]
fn a_typical_pull_request_costs_one_request_and_a_few_lines() {
    let stage = Stage::new();
    let head = stage.repo(|repo| repo.typical_pr(PR).head.clone());
    let text = stage.run("pr-ready 38").success();
    assert!(text.starts_with(&format!("#38 ready-gates-clean at {}", &head[..8])), "{text}");
    assert!(text.ends_with("Next: Merge it with pr-merge 38\nAction needed: none"), "{text}");
    assert_eq!(stage.github.request_count(), 1);
    assert!(stage.github.points() <= 3 && text.len() < 500);
}

#[test]
fn every_reason_is_listed_and_checks_are_shown_in_cohorts() {
    let stage = with_lint_failed();
    stage.pr(|pr| {
        pr.repo().protect("main").require("build");
        pr.draft().app("cursor").running("Cursor Bugbot");
    });
    let run = stage.run("pr-ready 38");
    for line in [
        "#38 needs-work",
        "- checks-failed (work): lint https://",
        "- draft (person): ",
        "CI: required 1 passed; advisory 1 failed",
        "Review agents: advisory 1 pending",
        "Next: Read pr-logs 38",
        "Action needed: Mark it ready for review",
    ] {
        assert!(run.stdout.lines().any(|it| it.starts_with(line)), "{line}: {}", run.stdout);
    }
}

#[test]
fn a_merged_pull_request_exits_0_and_is_not_ready() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.merge());
    let run = stage.run("pr-ready 38 --json");
    assert_eq!(
        (run.code, &json(&run)["state"], &json(&run)["ready"]),
        (0, &"merged".into(), &false.into())
    );
}

#[test]
fn head_takes_a_whole_or_short_id_and_holds_any_other_head() {
    let stage = Stage::green();
    let head = stage.pr(|pr| pr.head.clone());
    for (sha, exit) in [(&*head, 0), (&head[..7].to_uppercase(), 0), ("1234567", 11), ("main", 2)] {
        assert_eq!(stage.run(&format!("pr-ready 38 --head {sha}")).code, exit, "{sha}");
    }
}

#[test]
fn each_allow_flag_lifts_its_own_blocker_and_never_the_forges_rules() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.push();
        pr.repo().commit("main");
    });
    let left =
        |flags| blockers(&json(&stage.run(&format!("pr-ready 38 --json {flags}")))).join(" ");
    assert_eq!(left(""), "behind checks-missing");
    assert_eq!(left("--allow-behind"), "checks-missing");
    assert_eq!(left("--allow-no-checks"), "behind");
    assert_eq!(left("--allow-behind --allow-no-checks"), "");

    stage.repo(|repo| _ = repo.protect("main").strict().require("build"));
    assert_eq!(left("--allow-behind --allow-no-checks"), "behind checks-missing");
}

#[test]
fn stable_needs_two_ready_reads_of_one_head() {
    let (stage, line) = (Stage::green(), "pr-ready 38 --stable --interval 1ms --json");
    assert_eq!((stage.run(line).code, stage.github.request_count()), (0, 2));

    stage.github.before(When::graphql().after(1), |world| {
        let mut pr = world.repo(REPO).pr(PR);
        pr.push();
        pr.check("build", Conclusion::Success);
    });
    assert_eq!(blockers(&json(&stage.run(line))), ["head-moved"]);

    stage
        .github
        .before(When::graphql().after(1), |world| _ = world.repo(REPO).pr(PR).running("late"));
    assert_eq!(blockers(&json(&stage.run(line))), ["checks-pending"]);
}

#[test]
fn a_dump_of_any_state_replays_to_the_same_answer_with_no_request() {
    for state in NOT_READY.iter().chain(READY).filter(|state| state.is_quick()) {
        let stage = state.stage();
        let live = stage.run("pr-ready 38 --json");
        stage.sandbox.write("dump.json", stage.run("pr-ready 38 --dump-state").success());
        stage.github.clear_log();
        assert_eq!(stage.run("pr-ready --mock-state dump.json --json"), live, "{}", state.name);
        assert_eq!(stage.github.request_count(), 0);
    }
}

#[test]
fn a_policy_on_the_head_or_in_the_working_tree_waives_nothing() {
    let stage = with_lint_failed();
    stage.repo(|repo| _ = repo.file("feature", "sdlc.yaml", WAIVE_LINT));
    stage.sandbox.write("sdlc.yaml", WAIVE_LINT);
    assert_eq!(stage.run("pr-ready 38").code, 20);

    policy(&stage, WAIVE_LINT);
    assert!(stage.run("pr-ready 38").success().contains("Note: waived by checks.ignore: lint"));
}

#[test]
fn a_stacked_pull_request_takes_its_policy_from_the_trunk() {
    let stage = Stage::green();
    stack_on_37(&stage);
    stage.pr(|pr| _ = pr.check("lint", Conclusion::Failure));
    stage.repo(|repo| _ = repo.file("lower", "sdlc.yaml", WAIVE_LINT));
    assert_eq!(blockers(&json(&stage.run("pr-ready 38 --json"))), ["checks-failed", "stack"]);

    policy(&stage, WAIVE_LINT);
    assert_eq!(blockers(&json(&stage.run("pr-ready 38 --json"))), ["stack"]);
}

#[test]
fn a_policy_on_another_base_is_read_however_it_was_saved() {
    let windows = format!("\u{feff}{}", WAIVE_LINT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        let stage = Stage::new();
        stage.repo(|repo| {
            repo.commit("release/1").file("sdlc.yaml", bytes);
            repo.open_pr_onto(PR, "fix", "release/1").check("lint", Conclusion::Failure);
            repo.pr(PR).check("build", Conclusion::Success);
        });
        stage.run("pr-ready 38").success();
    }
}

#[test]
fn a_mistake_in_the_policy_needs_a_person_and_names_the_line_and_the_nearest_key() {
    let stage = Stage::green();
    policy(&stage, "drover:\n  checks:\n    ignor: [lint]\n");
    let run = stage.run("pr-ready 38");
    assert_eq!(run.code, 26);
    assert!(["line 3", "`ignore`", "on main"].iter().all(|it| run.stdout.contains(it)), "{run:?}");
}

#[test]
fn inside_actions_our_own_job_is_left_out_and_its_siblings_are_not() {
    let stage = Stage::green();
    let run_id = stage.pr(|pr| {
        pr.running("gate");
        pr.workflow("CI").run_id()
    });
    let mut in_job = stage.command("pr-ready 38");
    in_job.env("GITHUB_RUN_ID", run_id.to_string()).env("GITHUB_JOB", "gate");
    assert_eq!((stage.run("pr-ready 38").code, Run::of(&mut in_job).code), (11, 0));

    stage.pr(|pr| _ = pr.running("test"));
    assert!(Run::of(&mut in_job).stdout.contains("checks-pending (wait): test https"));
}

#[test]
fn a_pull_request_may_be_named_in_every_way() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_fork_pr(40, "sam", "feature"));
    let clone = GitRepo::init(&stage.sandbox, "clone");
    clone.commit("README", "hello");
    clone.branch("feature");
    clone.git(&["remote", "add", "origin", "git@github.com:acme/widgets.git"]);
    for (name, number) in [
        ("", 38),
        ("38", 38),
        ("#38", 38),
        ("feature", 38),
        ("sam:feature", 40),
        ("acme/widgets#38", 38),
        ("https://github.com/acme/widgets/pull/38/files#diff-1", 38),
        ("38 -R Acme/Widgets", 38),
        ("38 --repo github.com/acme/widgets", 38),
    ] {
        let mut command = stage.command(&format!("pr-ready --json {name}"));
        let run = Run::of(command.env_remove("GH_REPO").current_dir(clone.path()));
        assert_eq!(json(&run)["number"], number, "{name}");
    }
}

#[test]
fn a_pull_request_that_cannot_be_found_is_an_error_that_says_what_to_do() {
    let stage = Stage::green();
    for (name, cure) in [
        ("99", "check the number"),
        ("no-such-branch", "open one, or give its number"),
        ("", "name the pull request"),
        ("--mock-state absent.json", "absent.json: not found"),
    ] {
        let run = stage.run(&format!("pr-ready {name}"));
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(cure), "{run:?}");
    }
}

#[test]
fn a_branch_pushed_to_a_fork_is_never_taken_for_the_upstreams_of_that_name() {
    let stage = Stage::green();
    let clone = GitRepo::init(&stage.sandbox, "clone");
    clone.commit("README", "hello");
    clone.git(&["remote", "add", "origin", "git@github.com:sam/widgets.git"]);
    clone.git(&["remote", "add", "upstream", "git@github.com:acme/widgets.git"]);
    clone.branch("feature");
    let head = clone.commit("mine", "Sam's work");
    clone.git(&["update-ref", "refs/remotes/origin/feature", "HEAD"]);
    let run = || {
        let mut command = stage.command("pr-ready --json");
        Run::of(command.env_remove("GH_REPO").current_dir(clone.path()))
    };
    assert!(run().stderr.contains("has no pull request from the branch feature"));

    stage.repo(|repo| _ = repo.open_fork_pr(40, "sam", "feature").set_head(&head));
    assert_eq!((&json(&run())["number"], &*run().stderr), (&40.into(), ""));

    clone.git(&["config", "branch.feature.remote", "upstream"]);
    clone.git(&["config", "branch.feature.merge", "refs/heads/main"]);
    clone.commit("mine", "Not pushed");
    let run = run();
    assert_eq!(json(&run)["number"], 40);
    assert!(run.stderr.contains("has commits that #40 lacks"), "{run:?}");
}

#[test]
fn the_next_command_names_a_pull_request_of_another_repository_in_full() {
    let stage = Stage::green();
    stage.github.edit(|world| {
        world.repo("acme/gadgets").open_pr(PR, "feature").check("build", Conclusion::Success);
    });
    let next = &json(&stage.run("pr-ready acme/gadgets#38 --json"))["next"];
    assert_eq!(next, "Merge it with pr-merge https://github.com/acme/gadgets/pull/38");
}

#[test]
fn a_review_agents_check_does_not_stand_in_for_ci() {
    let stage = Stage::new();
    stage.repo(|repo| _ = repo.open_pr(PR, "feature").status("CodeRabbit", StatusState::Success));
    assert!(stage.run("pr-ready 38").success().contains("there is no CI"));

    stage.repo(|repo| _ = repo.open_pr(39, "other").check("build", Conclusion::Success));
    assert_eq!(blockers(&json(&stage.run("pr-ready 38 --json"))), ["checks-missing"]);
    stage.run("pr-ready 38 --allow-no-checks").success();
}

#[test]
fn a_policy_that_is_not_text_needs_a_person() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", b"# caf\xe9\n"));
    let run = stage.run("pr-ready 38");
    assert!(run.code == 26 && run.stdout.contains("save the file as UTF-8"), "{run:?}");
}

#[test]
fn a_wrong_address_or_token_is_an_error_that_says_which() {
    let stage = Stage::green();
    stage.github.fault(When::graphql().times(1), Fault::message(404, "Not Found"));
    assert!(stage.run("pr-ready 38").stderr.contains("check that the address"));

    let run =
        Run::of(stage.command("pr-ready 38").env_remove("GH_TOKEN").env("GITHUB_TOKEN", "old"));
    assert!(run.stderr.contains("rejected the token from GITHUB_TOKEN"), "{run:?}");
}

#[test]
fn an_idle_pull_request_is_asked_about_for_longer_before_a_person_is_called() {
    let stage = Stage::green();
    let long_ago = drover_fake_github::ago(3 * 24 * 60 * 60);
    stage.repo(|repo| repo.commits.values_mut().for_each(|it| it.committed_at = long_ago));
    stage.pr(|pr| pr.computing(99).updated_at = long_ago);
    let run = stage.run("pr-ready 38 --json");
    assert_eq!((run.code, blockers(&json(&run))), (26, vec!["mergeability-unknown"]));
    assert_eq!(stage.github.request_count(), 5);
}
