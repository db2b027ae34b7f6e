//! Holds, dependencies and a red base, from `pr-ready` to `pr-merge`.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_testkit::{Gitea, Run, Sandbox};
use serde_json::json;

use crate::ready::blockers;
use crate::stage::{PR, Stage, json, on_gitea};
use crate::states::{on_main, policy};

#[test]
fn a_hold_outlives_a_push_and_ends_with_its_authors_approval() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.approve("maya");
        pr.comment("maya", "On second thoughts, please **don’t** merge this yet.\r\n");
        pr.push();
        pr.check("build", Success);
    });
    let text = stage.run("pr-ready 38").stdout;
    assert!(
        text.contains("held (person): maya said not to merge") && text.contains("/unhold"),
        "{text}"
    );
    assert_eq!((stage.github.request_count(), stage.run("pr-merge 38").code), (1, 26));
    assert!(stage.github.writes().is_empty());

    // Within one second a review and a comment have no order, and the hold would stand.
    stage.github.edit(|world| world.advance(1));
    stage.pr(|pr| _ = pr.approve("maya"));
    stage.run("pr-merge 38").success();
}

#[test]
fn the_bases_own_list_of_labels_replaces_the_usual_one() {
    let stage = Stage::green();
    policy(&stage, "drover:\n  holds:\n    labels: [needs qa]\n");
    stage.pr(|pr| _ = pr.label("wip").label_by("lee", "Needs-QA"));
    let answer = json(&stage.run("pr-ready 38 --json"));
    assert_eq!(answer["blockers"][0]["detail"], "lee labelled it `Needs-QA`");

    stage.pr(|pr| _ = pr.unlabel("Needs-QA"));
    stage.run("pr-merge 38").success();
}

#[test]
fn it_merges_once_what_it_depends_on_in_another_repository_has() {
    let stage = Stage::green();
    stage.github.edit(|world| _ = world.repo("acme/parts").open_pr(7, "client"));
    stage.pr(|pr| {
        pr.body =
            "Uses the new client.\r\n\r\ndepends on: https://github.com/acme/parts/pull/7".into()
    });
    assert_eq!((stage.run("pr-merge 38").code, stage.github.writes().len()), (11, 0));

    stage.github.edit(|world| _ = world.repo("acme/parts").pr(7).merge());
    stage.run("pr-merge 38").success();
}

#[test]
fn a_red_base_is_read_once_for_a_fleet_and_its_mend_brings_an_update() {
    let stage = Stage::new();
    on_main(&stage, "build", Failure);
    stage.repo(|repo| {
        (PR..PR + 5).for_each(|it| _ = repo.open_pr(it, &format!("b{it}")).check("build", Failure))
    });
    let fleet = json(&stage.run("pr-status --json"));
    assert!(
        fleet["prs"].as_array().unwrap().iter().all(|it| blockers(it) == ["base-red"]),
        "{fleet}"
    );
    let asked = stage
        .github
        .requests()
        .into_iter()
        .filter(|it| format!("{it:?}").contains("RecentCommits"));
    assert_eq!(asked.count(), 1);

    stage.repo(|repo| _ = repo.commit("main"));
    on_main(&stage, "build", Success);
    assert_eq!(blockers(&json(&stage.run("pr-ready 38 --json"))), ["behind"]);
    assert_eq!((stage.run("pr-merge 38").code, stage.github.writes().len()), (11, 1));
}

#[test]
fn on_gitea_each_kind_of_hold_stops_a_merge_until_it_is_lifted() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let (first, pull) = (repo.pr("first"), repo.pr("feature"));
    let clone = repo.clone_in(&sandbox);
    let run = |line: &str| Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line));
    let label = repo.call("POST", "/labels", json!({"name": "Status/Blocked", "color": "#aa0000"}));
    repo.call("POST", "/issues/2/labels", json!({"labels": [label["id"]]}));
    pull.edit(json!({"title": "[DO NOT MERGE] Try it", "body": "Depends-On: #1"}));
    pull.comment(&gitea.reviewer, "Let's hold off on merging.\r\n");
    pull.status("build", "success");
    pull.wait_until_mergeable();
    assert_eq!(blockers(&json(&run("pr-ready 2 --json"))), ["held", "held", "held", "depends-on"]);

    repo.call("PUT", "/issues/2/labels", json!({"labels": []}));
    pull.edit(json!({"title": "Try it"}));
    first.wait_until_mergeable();
    first.merge();
    assert_eq!(run("pr-merge 2 --allow-behind").code, 26);

    pull.comment(&gitea.owner, "/unhold");
    run("pr-merge 2 --allow-behind --watch 60 --interval 500ms").success();
}

#[test]
fn on_gitea_a_red_base_is_named_and_its_mend_is_seen() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    repo.status(&repo.tip("main"), "CI / test (push)", "failure");
    let (pull, clone) = (repo.pr("feature"), repo.clone_in(&sandbox));
    pull.status("CI / test (pull_request)", "failure");
    let judge = || {
        pull.wait_until_mergeable();
        json(&Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, "pr-ready 1 --json")))
    };
    assert_eq!(blockers(&judge()), ["base-red"]);

    repo.status(&repo.commit("main", "mend.txt", "mended"), "CI / test (push)", "success");
    let answer = judge();
    assert!(
        blockers(&answer).contains(&"behind") && !blockers(&answer).contains(&"checks-failed"),
        "{answer}"
    );
}
