//! `pr-merge` and `pr-stack` on a real Gitea.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use drover_testkit::{Gitea, GiteaRepo, Run, Sandbox};
use serde_json::json;

use crate::stage::{json, on_gitea};

pub(crate) const WATCH: &str = "--watch 60 --interval 500ms";

/// The subjects on `main`, oldest first, without the initial commit.
fn history(repo: &GiteaRepo<'_>) -> Vec<String> {
    let commits = repo.get("/commits?sha=main&limit=50&stat=false&files=false");
    let messages = commits.as_array().unwrap().iter().map(|it| &it["commit"]["message"]);
    let subjects = messages.map(|it| it.as_str().unwrap().lines().next().unwrap().to_owned());
    subjects.rev().skip(1).collect()
}

/// A slow machine needs further calls, each taking up where the last left off. A watch that ends
/// between an update and its first check exits 21.
pub(crate) fn to_the_end(mut call: impl FnMut() -> Run) -> Run {
    let finished =
        std::iter::repeat_with(&mut call).take(12).find(|run| !matches!(run.code, 11 | 21));
    finished.unwrap_or_else(call)
}

/// Passes `build` on each new head for as long as `job` runs. Also returns how many heads it saw.
fn with_ci(repo: &GiteaRepo<'_>, job: impl FnOnce() -> Run + Send) -> (Run, usize) {
    repo.protect("main", json!({"enable_status_check": true, "status_check_contexts": ["build"]}));
    let mut heads = BTreeSet::new();
    let mut test_new_heads = || {
        // One run of git on the server, where a list of pull requests takes several for each.
        for branch in repo.get("/git/refs/heads").as_array().unwrap() {
            let head = branch["object"]["sha"].as_str().unwrap();
            if branch["ref"] != "refs/heads/main" && heads.insert(head.to_owned()) {
                repo.status(head, "build", "success");
            }
        }
    };
    test_new_heads();
    let run = thread::scope(|scope| {
        let job = scope.spawn(job);
        while !job.is_finished() {
            test_new_heads();
            thread::sleep(Duration::from_millis(500));
        }
        job.join().unwrap()
    });
    (run, heads.len())
}

#[test]
fn eight_processes_on_two_machines_leave_one_commit() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandboxes) = (gitea.repo(), [Sandbox::new(), Sandbox::new()]);
    let pull = repo.pr("feature");
    pull.status("build", "success");
    pull.wait_until_mergeable();
    let clones = sandboxes.each_ref().map(|sandbox| repo.clone_in(sandbox));

    let line = format!("pr-merge {} {WATCH}", pull.number);
    let merge =
        |it: usize| Run::of(&mut on_gitea(&sandboxes[it], &clones[it], &gitea.owner, &line));
    let runs: Vec<_> = thread::scope(|scope| {
        let started: Vec<_> =
            (0..8).map(|process| scope.spawn(move || merge(process % 2))).collect();
        started.into_iter().map(|run| run.join().unwrap().success()).collect()
    });
    assert_eq!(runs.iter().filter(|shown| shown.contains("by squash")).count(), 1, "{runs:?}");
    assert_eq!(history(&repo), ["Change feature (#1)"]);
    assert!(!repo.has_branch("feature"));
}

#[test]
fn a_three_layer_stack_lands_in_order_with_none_closed() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let pulls = [("low", "main"), ("mid", "low"), ("top", "mid")].map(|(head, base)| {
        repo.branch(head, base);
        repo.commit(head, head, head);
        repo.open_pr(head, base)
    });
    let clone = repo.clone_in(&sandbox);
    let run = |line: &str| Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line));
    let place = json(&run("pr-stack 2"));
    assert_eq!((&place["size"], &place["lower_open"]), (&json!(3), &json!([1])));
    assert_eq!(run("pr-merge 2").code, 23);

    with_ci(&repo, || to_the_end(|| run(&format!("pr-merge 3 1 2 {WATCH}")))).0.success();
    assert_eq!(history(&repo), ["Change low (#1)", "Change mid (#2)", "Change top (#3)"]);
    assert!(pulls.iter().all(|pull| pull.get()["merged"] == true));
    assert!(["low", "mid", "top"].iter().all(|name| clone.path().join(name).exists()));
    assert_eq!(repo.get("/branches").as_array().unwrap().len(), 1);
}

#[test]
fn ten_that_are_all_behind_land_with_ten_updates() {
    let Some(gitea) = Gitea::for_fleets() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    // One push before any pull request is open, since each push makes Gitea check them all.
    let (author, names) = (Sandbox::new(), (1..=10).map(|number| format!("change-{number}")));
    let work = repo.clone_in(&author);
    for name in names.clone() {
        work.branch(&name);
        work.commit(&name, &name);
        work.switch("main");
    }
    work.commit("moved", "moved");
    work.git(&["push", "--all"]);
    names.for_each(|name| _ = repo.open_pr(&name, "main"));
    let clone = repo.clone_in(&sandbox);

    let line = format!("pr-merge 1 2 3 4 5 6 7 8 9 10 --verbose {WATCH}");
    let mut log = String::new();
    let (run, heads) = with_ci(&repo, || {
        to_the_end(|| {
            let mut command = on_gitea(&sandbox, &clone, &gitea.owner, &line);
            let run = Run::of(command.env("GITEA_URL", gitea.url()));
            let writes = run.stderr.lines().filter(|line| !line.starts_with("GET "));
            log.extend(writes.chain(run.stdout.lines()).flat_map(|line| [line, "\n"]));
            run
        })
    });
    let updates = log.matches("/update").count();
    assert_eq!((run.code, updates, heads, history(&repo).len()), (0, 10, 20, 11), "{log}");
}

#[test]
fn an_agit_pull_request_that_is_behind_is_its_authors_to_update_and_then_merges() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    let propose = || clone.git(&["push", "origin", "HEAD:refs/for/main", "-o", "topic=tidy"]);
    let merge =
        || Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, &format!("pr-merge 1 {WATCH}")));
    clone.branch("tidy");
    clone.commit("tidy", "tidy");
    repo.commit("main", "moved", "moved");
    propose();
    let run = to_the_end(merge);
    assert!(run.code == 26 && run.stdout.contains("no branch to update"), "{run:?}");

    clone.git(&["pull", "--no-rebase", "--no-edit", "origin", "main"]);
    propose();
    to_the_end(merge).success();
}

#[test]
fn a_label_is_authority_through_our_update_and_not_through_a_later_push() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let label =
        repo.call("POST", "/labels", json!({"name": "go", "color": "#00ff00"}))["id"].clone();
    let pulls = ["kept", "pushed"].map(|branch| repo.pr(branch));
    (1..=2).for_each(|number| {
        _ = repo.call("POST", &format!("/issues/{number}/labels"), json!({"labels": [label]}))
    });
    let late = repo.commit("pushed", "late", "late");
    repo.commit("main", "moved", "moved");
    drover_testkit::eventually("the push shows", || {
        repo.get("/issues/2/timeline").to_string().contains(&late)
    });
    let (clone, line) =
        (repo.clone_in(&sandbox), format!("pr-merge --label go --authority-label go {WATCH}"));
    let (run, _) = with_ci(&repo, || Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, &line)));
    assert!(run.stdout.contains(&format!("olive pushed {} after", &late[..8])), "{run:?}");
    assert_eq!(pulls.map(|pull| pull.get()["merged"] == true), [true, false], "{run:?}");
}

#[test]
fn a_merge_of_the_base_that_our_account_makes_by_hand_ends_a_labels_authority() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let label =
        repo.call("POST", "/labels", json!({"name": "go", "color": "#00ff00"}))["id"].clone();
    repo.pr("feature");
    repo.call("POST", "/issues/1/labels", json!({"labels": [label]}));
    repo.commit("main", "moved", "moved");
    let clone = repo.clone_in(&sandbox);
    clone.switch("feature");
    clone.git(&["merge", "--no-commit", "origin/main"]);
    let head = clone.commit("smuggled", "");
    clone.push();
    repo.status(&head, "ci", "success");
    drover_testkit::eventually("the push shows", || {
        repo.get("/issues/1/timeline").to_string().contains(&head)
    });
    let run =
        Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, "pr-merge 1 --authority-label go"));
    assert!(run.code == 26 && run.stdout.contains("after it was labelled"), "{run:?}");
}
