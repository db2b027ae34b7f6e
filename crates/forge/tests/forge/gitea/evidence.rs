//! What the rules on holds, CI, stacks and lasting branches are given to go on.

use drover_facts::{Actor, Change, CheckState, PrNumber, PrState};
use drover_forge::{ReadForge, WriteError, WriteForge};
use drover_testkit::{Gitea, Sandbox, eventually};
use serde_json::json;

use super::{adapter, fresh, number, read};

#[test]
fn the_timeline_names_who_labelled_asked_undrafted_and_retargeted() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.commit("feature", "sdlc.yaml", "drover: {}");
    let pr = repo.pr("feature");
    let label = repo.call("POST", "/labels", json!({"name": "hold", "color": "#ff0000"}));
    repo.api(&gitea.reviewer, "POST", "/issues/1/labels", json!({"labels": [label["id"]]})).ok();
    repo.branch("next", "main");
    pr.request_review(&gitea.reviewer);
    for change in [json!({"title": "WIP: it"}), json!({"title": "It"}), json!({"base": "next"})] {
        pr.edit(change);
    }
    repo.protect("next", json!({"required_approvals": 1}));
    let order = json!({"Do": "squash", "merge_when_checks_succeed": true});
    eventually("auto-merge is armed", || {
        repo.api(&gitea.owner, "POST", "/pulls/1/merge", order.clone()).status == 201
    });

    let (facts, rex) = (read(&forge, &pr), Actor::person(&gitea.reviewer.login));
    assert_eq!(facts.labels.known().unwrap(), &["hold"]);
    assert_eq!(facts.last(&Change::Labeled("hold".into())).unwrap().by.as_ref(), Some(&rex));
    assert!(
        facts
            .last(&Change::ReadyForReview)
            .and(facts.last(&Change::ReviewRequested(rex)))
            .is_some()
    );
    assert_eq!(facts.former_bases().next().unwrap().0, "main");
    assert_eq!(facts.auto_merge.unwrap().by, Some(Actor::person(&gitea.owner.login)));
    assert_eq!(facts.head_policy.known().unwrap().as_deref(), Some("drover: {}"));
}

#[test]
fn a_check_that_ends_after_a_retarget_is_dated_from_its_start() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    pr.status("early", "pending");
    let began = read(&forge, &pr).checks.rows.seen()[0].started_at;
    repo.branch("next", "main");
    pr.edit(json!({"base": "next"}));
    eventually("a second has passed", || {
        chrono::Utc::now().timestamp() > began.unwrap().timestamp()
    });
    pr.status("early", "success");
    assert_eq!(read(&forge, &pr).checks.rows.seen()[0].started_at, began);
    // A new run of the same check has a start of its own.
    pr.status("early", "pending");
    pr.status("early", "success");
    assert!(read(&forge, &pr).checks.rows.seen()[0].started_at > began);
}

#[test]
fn merges_from_a_branch_are_counted_and_a_merged_layer_keeps_its_head() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.pr("line").merge();
    let merged = repo.commit("line", "second.txt", "text");
    repo.open_pr("line", "main").merge();
    let later = repo.commit("line", "third.txt", "text");
    repo.commit("upper", "upper.txt", "text");
    repo.status(&repo.tip("main"), "ci", "failure");

    let layer = read(&forge, &repo.open_pr("upper", "line")).stack.seen().below[0].clone();
    assert_eq!((layer.merged_pulls, layer.head_sha), (2, Some(merged.clone().into())));
    assert_eq!(forge.branch("line").unwrap().unwrap().merged_pulls, 2);
    let (merged, later) = (merged.into(), later.into());
    assert_eq!(
        [forge.contains(&later, &merged), forge.contains(&merged, &later)],
        [Ok(true), Ok(false)]
    );
    assert!(forge.contains(&"f".repeat(40).into(), &merged).is_err());
    let main = forge.branch("main").unwrap().unwrap();
    assert!(
        main.is_default
            && forge.checks_of(&main.tip).unwrap().rows.seen()[0].state == CheckState::Failure
    );
    let state = |number| forge.pull_state(&repo.slug().parse().unwrap(), PrNumber(number));
    assert_eq!([state(1), state(9)], [Ok(Some(PrState::Merged)), Ok(None)]);
}

#[test]
fn what_will_refuse_a_merge_is_known_before_it_is_tried() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    repo.protect(
        "main",
        json!({"enable_merge_whitelist": true, "merge_whitelist_usernames": [gitea.owner.login]}),
    );
    assert_eq!(read(&forge, &pr).viewer_can_merge, Some(true));
    assert_eq!(read(&adapter(gitea, &repo, &gitea.reviewer), &pr).viewer_can_merge, Some(false));

    let cases = [
        ("*", 0),
        ("*.md;docs/**", 0),
        ("*.md; *.TXT", 1),
        ("**", 1),
        ("{fix,feature}.[s-u]xt", 1),
    ];
    for (patterns, expected) in cases {
        repo.call(
            "PATCH",
            "/branch_protections/main",
            json!({"protected_file_patterns": patterns}),
        );
        assert_eq!(read(&forge, &pr).merge_refusals.len(), expected, "{patterns}");
    }
    repo.call("PATCH", "/branch_protections/main", json!({"require_signed_commits": true}));
    assert!(read(&forge, &pr).merge_refusals[1].contains("no key to sign"));
}

#[test]
fn an_agit_pull_request_has_no_branch_to_update() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let clone = repo.clone_in(&Sandbox::new());
    clone.write("a.txt", "text");
    clone.git(&["add", "."]);
    clone.git(&["commit", "--message=Add a"]);
    clone.git(&["push", "origin", "HEAD:refs/for/main/topic"]);
    repo.commit("main", "b.txt", "text");
    assert!(!read(&forge, &repo.pr("feature")).has_no_branch);

    let facts = forge.pull_request(PrNumber(1), drover_forge::Scope::Full).unwrap();
    let outcome = forge.update_branch(&facts, facts.head_sha.as_ref().unwrap());
    assert!(
        facts.has_no_branch
            && matches!(outcome, Err(WriteError::Refused(why)) if why.contains("AGit"))
    );
}

#[test]
fn a_writer_finds_the_job_behind_a_status_and_opens_a_thread() {
    let Some(gitea) = Gitea::shared() else { return };
    let workflow = "on: pull_request\njobs: {test: {runs-on: any, steps: [{run: make}]}}\n";
    // The first repository's run keeps the second's id apart from the number in its link.
    for repo in [gitea.repo(), gitea.repo()] {
        let forge = adapter(gitea, &repo, &gitea.reviewer);
        repo.commit("feature", ".gitea/workflows/ci.yml", workflow);
        let pr = repo.open_pr("feature", "main");
        eventually("the job has a status", || !read(&forge, &pr).checks.rows.seen().is_empty());
        let facts = read(&forge, &pr);
        let check = &facts.checks.rows.seen()[0];
        assert_eq!(check.app.as_ref().unwrap().slug, "gitea-actions");
        assert_eq!(
            forge.job(facts.head_sha.as_ref().unwrap(), check).unwrap().unwrap().name,
            "test"
        );

        let opened = forge.open_thread(&facts, ".gitea/workflows/ci.yml", "Start here.").unwrap();
        let after = forge.pull_request(number(&pr), drover_forge::Scope::Conversation).unwrap();
        assert_eq!(after.threads.seen()[0].id, opened.id);
    }
}
