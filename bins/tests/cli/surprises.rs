//! Where a forge does not do what one would expect, from the command to the forge.

use std::thread;

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{
    MergeMethod, MergeState, Permission, PrState, StatusState, TokenKind, ago,
};
use drover_testkit::{Gitea, Run, Sandbox};
use serde_json::json;

use crate::stage::{Stage, on_gitea};

#[track_caller]
fn expect(run: Run, code: i32, words: &str) {
    assert!(run.code == code && run.stdout.contains(words), "{run:?}");
}

#[test]
fn odd_places_for_a_check_do_not_keep_a_good_pull_request_from_merging() {
    let cases: [fn(&Stage); 4] = [
        |it| it.pr(|pr| _ = pr.new_run("Deploy").event("workflow_dispatch").check("ship", Failure)),
        |it| it.pr(|pr| _ = pr.app("in-house").private_app().check("scan", Success)),
        |it| {
            it.pr(|pr| {
                pr.push();
                pr.check("build", Success);
                pr.commits_trail = true;
            })
        },
        |it| {
            it.pr(|pr| {
                pr.repo().protect("main").require("jenkins");
                pr.test_merge_status("jenkins", StatusState::Success);
            })
        },
    ];
    for arrange in cases {
        let stage = Stage::green();
        arrange(&stage);
        expect(stage.run("pr-merge 38"), 0, "merged");
    }
}

#[test]
fn a_token_that_cannot_read_checks_still_updates_a_branch_that_must_be_up_to_date() {
    let stage = Stage::green();
    stage.github.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    stage.repo(|repo| {
        repo.ruleset("main").strict();
        repo.commit("main");
    });
    expect(stage.run("pr-merge 38"), 11, "updated");
}

#[test]
fn blocked_is_a_wait_at_first_and_then_names_the_rule() {
    for (age, code, words) in [(0, 11, ""), (7200, 26, "required deployments")] {
        let stage = Stage::new();
        stage.github.edit(|world| world.set_time(ago(age)));
        stage.repo(|repo| {
            repo.ruleset("main").other = vec!["REQUIRED_DEPLOYMENTS".into()];
            repo.open_pr(1, "feature").merge_state([MergeState::Blocked]).check("build", Success);
        });
        expect(stage.run("pr-ready 1"), code, words);
    }
}

#[test]
fn a_linear_history_gets_no_merge_commit() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.merge_methods = vec![MergeMethod::Merge, MergeMethod::Rebase];
        repo.protect("main").linear_history();
    });
    expect(stage.run("pr-merge 38"), 0, "by rebase");
}

#[test]
fn a_branch_whose_protection_is_hidden_from_an_admin_is_not_deleted() {
    let stage = Stage::green();
    stage.github.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    stage.repo(|repo| {
        repo.permission = Permission::Admin;
        repo.protect("feature").exempts_admins = true;
    });
    expect(stage.run("pr-merge 38"), 0, "merged");
    assert_eq!(stage.github.writes().len(), 1);
}

#[test]
fn a_child_that_its_new_base_already_holds_needs_a_person() {
    let stage = Stage::green();
    stage.repo(|repo| {
        let child = repo.open_pr_onto(39, "upper", "feature").head.clone();
        repo.pr(39).check("build", Success);
        repo.pr(38).merge();
        repo.commit("main").parents.push(child);
    });
    expect(stage.run("pr-merge 39"), 26, "no new commits");
}

#[test]
fn on_gitea_what_cannot_merge_is_said_before_anything_is_written() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let (pr, clone) = (repo.pr("feature"), repo.clone_in(&sandbox));
    let run = |user, line| Run::of(&mut on_gitea(&sandbox, &clone, user, line));
    pr.status("tests", "warning");
    expect(run(&gitea.owner, "pr-merge 1"), 20, "tests");

    pr.status("tests", "success");
    repo.commit("main", "other.md", "text");
    let only_owner = json!([gitea.owner.login]);
    repo.protect(
        "main",
        json!({"enable_merge_whitelist": true, "merge_whitelist_usernames": only_owner}),
    );
    let head = pr.head();
    pr.wait_until_mergeable();
    expect(run(&gitea.reviewer, "pr-merge 1"), 26, "may not merge");
    repo.call("PATCH", "/branch_protections/main", json!({"protected_file_patterns": "*.txt"}));
    expect(run(&gitea.owner, "pr-merge 1"), 26, "feature.txt");
    assert_eq!(pr.head(), head);
}

#[test]
fn on_gitea_an_agit_pull_request_that_is_behind_is_its_authors_to_update() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    let head = clone.commit("a.txt", "text");
    clone.git(&["push", "origin", "HEAD:refs/for/main/topic"]);
    repo.status(&head, "tests", "success");
    repo.commit("main", "b.txt", "text");
    let run = Run::of(&mut on_gitea(
        &sandbox,
        &clone,
        &gitea.owner,
        "pr-merge 1 --watch 60 --interval 500ms",
    ));
    assert!(
        run.code == 26 && run.stdout.contains("no branch") && !run.stdout.contains("token"),
        "{run:?}"
    );
}

#[test]
fn on_gitea_two_machines_make_one_squash() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    pr.status("tests", "success");
    pr.wait_until_mergeable();
    let machines =
        [Sandbox::new(), Sandbox::new()].map(|sandbox| (repo.clone_in(&sandbox), sandbox));
    thread::scope(|threads| {
        for (clone, sandbox) in &machines {
            let mut command =
                on_gitea(sandbox, clone, &gitea.owner, "pr-merge 1 --watch 60 --interval 500ms");
            threads.spawn(move || expect(Run::of(&mut command), 0, "merged"));
        }
    });
    assert_eq!(repo.get("/commits?sha=main").as_array().unwrap().len(), 2);
}

#[test]
fn a_merge_that_would_cost_a_lasting_branch_waits_for_a_person() {
    for (branch, code, state) in [("develop", 26, PrState::Open), ("dev-tools", 0, PrState::Merged)]
    {
        let stage = Stage::new();
        stage.repo(|repo| {
            repo.delete_branch_on_merge = true;
            repo.open_pr(1, branch).check("build", Success);
        });
        expect(stage.run("pr-merge 1"), code, "");
        assert_eq!(stage.repo(|repo| repo.pr(1).state), state);
    }
}

#[test]
fn a_jobs_own_token_makes_no_update_that_would_start_no_run() {
    let stage = Stage::green();
    stage.github.edit(|world| world.viewer().login = "github-actions[bot]".into());
    stage.repo(|repo| _ = repo.commit("main"));
    expect(stage.run("pr-merge 38"), 26, "token");
    assert!(stage.github.writes().is_empty());
}
