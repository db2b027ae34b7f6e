use std::sync::{Arc, Mutex};

use drover_facts::{Actor, MergeMethod, Mergeable, PrNumber, PrState};
use drover_forge::{ForgeError, ReadForge, Scope};
use drover_testkit::{Gitea, User, eventually};
use serde_json::{Value, json};

use super::{Adapter, adapter, connection, fresh, number, read};

#[test]
fn an_open_pull_request_is_read_whole_and_its_own_policy_is_not() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let head = repo.commit("fix/#1", "sdlc.yaml", "from the head");
    let base = repo.commit("main", "later.txt", "later");
    let pr = repo.open_pr("fix/#1", "main");

    let facts = read(&forge, &pr);

    assert_eq!((facts.state, &facts.mergeable), (PrState::Open, &Mergeable::Mergeable));
    assert_eq!((&*facts.head_ref, facts.head_sha), ("fix/#1", Some(head.into())));
    assert_eq!((&*facts.base_ref, facts.base_sha), ("main", Some(base.into())));
    assert_eq!((facts.ahead, facts.behind, facts.is_fork), (Some(1), Some(1), false));
    assert_eq!(facts.author, Some(Actor::person(&gitea.owner.login)));
    assert_eq!(facts.repository.name_with_owner, repo.slug());
    assert_eq!(facts.repository.merge_methods[0], MergeMethod::Squash);
    assert_eq!(facts.activity.known(), Some(&Vec::new()));
    assert_eq!(facts.policy.known(), Some(&None));
    assert_eq!(facts.review_decision, None);
    let age = facts.read_at.unwrap() - facts.updated_at.unwrap();
    assert_eq!(age.num_hours(), 0, "the server's time zone is understood");
}

#[test]
fn a_verdict_costs_seven_requests_and_a_full_read_twelve() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    pr.status("ci", "success");
    pr.wait_until_mergeable();

    for (scope, expected) in [(Scope::Verdict, 7), (Scope::Full, 12)] {
        let log = Arc::new(Mutex::new(Vec::new()));
        let (mut connection, writer) = (connection(gitea, &gitea.owner), log.clone());
        connection.observer =
            Some(Arc::new(move |sent| writer.lock().unwrap().push(sent.request.clone())));
        let forge = Adapter::new(connection, repo.slug().parse().unwrap());
        forge.pull_request(number(&pr), scope).unwrap();
        let log = log.lock().unwrap();
        assert_eq!(log.len(), expected, "{log:#?}");
    }
}

#[test]
fn a_push_during_a_read_gives_the_new_heads_checks() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    pr.status("ci", "success");
    let (mut connection, pusher) =
        (connection(gitea, &gitea.owner), Mutex::new(Some(repo.clone())));
    connection.observer = Some(Arc::new(move |sent| {
        if sent.request.ends_with("/status")
            && let Some(repo) = pusher.lock().unwrap().take()
        {
            repo.commit("feature", "late.txt", "late");
        }
    }));

    let facts = read(&Adapter::new(connection, repo.slug().parse().unwrap()), &pr);

    assert_eq!(facts.head_sha, Some(repo.tip("feature").into()));
    assert_eq!(facts.checks.commit, facts.head_sha);
    assert_eq!(facts.checks.rows.known(), Some(&Vec::new()));
}

#[test]
fn a_conflict_is_reported_and_a_draft_or_a_running_check_is_not() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let (clashing, innocent) = (repo.pr("clashing"), repo.pr("innocent"));
    repo.commit("main", "clashing.txt", "something else\n");

    eventually("the clash is noticed", || {
        assert_ne!(read(&forge, &innocent).mergeable, Mergeable::Conflicting);
        clashing.get()["mergeable"] == false
    });
    assert_eq!(read(&forge, &clashing).mergeable, Mergeable::Conflicting);

    innocent.edit(json!({"title": "WIP: not yet"}));
    let draft = read(&forge, &innocent);
    assert_eq!((draft.is_draft, draft.mergeable), (true, Mergeable::Unknown));
}

#[test]
fn what_is_missing_is_named() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.call("POST", "/issues", json!({"title": "An issue"}));
    let first = |forge: &Adapter| forge.pull_request(PrNumber(1), Scope::Full).unwrap_err();

    assert_eq!(first(&forge), ForgeError::NoPullRequest(repo.slug(), PrNumber(1)));

    let elsewhere = Adapter::new(connection(gitea, &gitea.owner), "no/where".parse().unwrap());
    assert_eq!(first(&elsewhere), ForgeError::NoRepository("no/where".to_owned()));
    assert_eq!(elsewhere.open_pulls(None), Err(first(&elsewhere)));

    let revoked = User { token: "0".repeat(40), ..User::default() };
    assert!(matches!(first(&adapter(gitea, &repo, &revoked)), ForgeError::Unauthorized(_)));
}

#[test]
fn a_fork_is_told_from_a_branch_of_the_same_name() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let (ours, sam) = (repo.pr("feature"), &gitea.outsider);
    repo.api(sam, "POST", "/forks", json!({})).ok();
    let theirs = repo.open_pr_as(sam, &format!("{}:feature", sam.login), "main");
    let find = |owner, branch| forge.find_by_branch(owner, branch).unwrap();

    assert!(read(&forge, &theirs).is_fork);
    assert_eq!(find(None, "feature"), Some(number(&ours)));
    assert_eq!(find(Some("SAM"), "feature"), Some(number(&theirs)));
    assert_eq!(find(Some("sam"), "other/branch"), None);

    gitea.api(sam, "DELETE", &format!("/repos/sam/{}", repo.name), Value::Null).ok();
    let orphan = read(&forge, &theirs);
    assert_eq!((orphan.state, orphan.is_fork), (PrState::Closed, true));
}

#[test]
fn a_fleet_is_listed_oldest_first_and_one_failure_hides_no_other() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let (first, second) = (repo.pr("first"), repo.pr("second"));
    repo.open_pr("second", "first");
    let label = repo.call("POST", "/labels", json!({"name": "bug", "color": "#ff0000"}));
    second.edit(json!({"labels": [label["id"]]}));

    let mut pulls = forge.open_pulls(Some("main")).unwrap();
    let listed: Vec<_> = pulls.iter().map(|pull| (pull.number, pull.labels.join(","))).collect();
    assert_eq!(listed, [(number(&first), String::new()), (number(&second), "bug".to_owned())]);

    pulls.insert(0, PrNumber(99).into());
    let mut results = Vec::new();
    forge.read_each(&pulls, &mut |number, facts| results.push((number.0, facts.is_ok())));
    results.sort_unstable();
    assert_eq!(results, [(1, true), (2, true), (99, false)]);
}
