use drover_facts::{MergeMethod, PrFacts, PrState, Sha};
use drover_forge::{ForgeError, ReadForge, WriteError, WriteForge};
use drover_testkit::{Gitea, Sandbox, eventually};
use serde_json::json;

use super::{Adapter, adapter, fresh, number, read};

fn head(facts: &PrFacts) -> &Sha {
    facts.head_sha.as_ref().unwrap()
}

/// Squashes, asking again while Gitea says "not now".
fn merge(forge: &Adapter, facts: &PrFacts) -> Result<(), WriteError> {
    let mut result = Ok(());
    eventually("Gitea has a lasting answer", || {
        result = forge.merge(facts, head(facts), MergeMethod::Squash);
        !matches!(result, Err(WriteError::NotNow(_)))
    });
    result
}

#[track_caller]
fn assert_refused(result: Result<(), WriteError>, words: &str) {
    assert!(matches!(&result, Err(WriteError::Refused(why)) if why.contains(words)), "{result:?}");
}

#[test]
fn a_merge_is_pinned_happens_once_and_keeps_the_branch() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.call(
        "PATCH",
        "",
        json!({"has_pull_requests": true, "default_delete_branch_after_merge": true}),
    );
    let pr = repo.pr("feature");
    let judged = read(&forge, &pr);
    repo.commit("feature", "late.txt", "late");

    assert_eq!(merge(&forge, &judged), Err(WriteError::HeadMoved));
    assert_eq!(
        forge.merge(&judged, &Sha::default(), MergeMethod::Squash),
        Err(WriteError::HeadMoved)
    );

    let judged = read(&forge, &pr);
    assert_eq!(merge(&forge, &judged), Ok(()));
    let again = forge.merge(&judged, head(&judged), MergeMethod::Squash);
    assert!(matches!(again, Err(WriteError::NotNow(why)) if why.contains("already merged")));

    let merged = read(&forge, &pr);
    assert_eq!(merged.state, PrState::Merged);
    assert_eq!(merged.merge_commit_sha, Some(repo.tip("main").into()));
    assert!(repo.has_branch("feature"));
}

#[test]
fn a_commit_pushed_after_the_merge_has_not_landed() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let landed = Sha::from(pr.head());
    pr.merge();
    let late = Sha::from(repo.commit("feature", "late.txt", "late"));
    let candidates = |branch, commit| {
        let merged = forge.merged_pulls(branch, commit).unwrap();
        merged.into_iter().map(|pull| (pull.number, pull.head)).collect::<Vec<_>>()
    };

    let merged = read(&forge, &pr);
    assert_eq!((head(&merged), merged.branch_sha.as_ref()), (&landed, Some(&late)));
    assert_eq!(candidates(Some("feature"), &late), [(number(&pr), landed.clone())]);
    assert_eq!(candidates(None, &landed), [(number(&pr), landed.clone())]);
    assert_eq!(candidates(Some("other"), &late), []);

    assert_eq!(forge.delete_branch("feature", &landed), Err(WriteError::HeadMoved));
    assert_eq!(forge.delete_branch("feature", &late), Ok(()));
    assert_eq!(forge.delete_branch("feature", &late), Ok(()));
    assert_eq!(forge.branch("feature"), Ok(None));
    let tidied = read(&forge, &pr);
    assert_eq!((&*tidied.head_ref, tidied.branch_sha), ("feature", None));
    assert_eq!(forge.find_by_branch(None, "feature"), Ok(Some(number(&pr))));
}

#[test]
fn lasting_refusals_give_giteas_reason() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let facts = read(&forge, &pr);

    assert_refused(merge(&adapter(gitea, &repo, &gitea.outsider), &facts), "not allowed to merge");

    repo.call("PATCH", "", json!({"has_pull_requests": true, "allow_squash_merge": false}));
    assert_refused(merge(&forge, &facts), "allowed merge style");
    let methods = read(&forge, &pr).repository.merge_methods;
    assert_eq!(methods, [MergeMethod::Merge, MergeMethod::Rebase]);

    repo.protect("main", json!({"required_approvals": 1, "enable_status_check": true}));
    assert_refused(merge(&forge, &facts), "status checks");
    pr.status("ci", "success");
    assert_refused(merge(&forge, &facts), "approvals");

    pr.edit(json!({"title": "WIP: not yet"}));
    assert_refused(merge(&forge, &facts), "Work in progress");

    pr.edit(json!({"state": "closed"}));
    assert_refused(merge(&forge, &facts), "closed");
    assert_refused(forge.update_branch(&facts, head(&facts)), "no longer open");

    let unsupported = ForgeError::Unsupported("queue a merge");
    assert_eq!(forge.enqueue(&facts, head(&facts)), Err(unsupported.into()));
}

#[test]
fn a_branch_is_updated_once_and_only_at_the_judged_head() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    repo.commit("main", "later.txt", "later");
    let behind = read(&forge, &pr);

    let refused = adapter(gitea, &repo, &gitea.outsider).update_branch(&behind, head(&behind));
    assert!(matches!(refused, Err(WriteError::Forge(ForgeError::Forbidden(_)))), "{refused:?}");
    assert_eq!(forge.update_branch(&behind, head(&behind)), Ok(()));
    assert_eq!(forge.update_branch(&behind, head(&behind)), Err(WriteError::HeadMoved));

    let current = read(&forge, &pr);
    assert_eq!((behind.behind, current.behind), (Some(1), Some(0)));
    assert_eq!(forge.update_branch(&current, head(&current)), Ok(()));
    assert_eq!(pr.head(), head(&current).as_str());
}

#[test]
fn a_conflicting_branch_is_neither_updated_nor_merged() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let facts = read(&forge, &repo.pr("feature"));
    let base = repo.commit("main", "feature.txt", "something else\n");

    // Each is "not now" once Gitea has noticed. Before that, a squash fails with a bare 500.
    let squashed = forge.merge(&facts, head(&facts), MergeMethod::Squash).unwrap_err();
    let is_bare_500 = squashed == ForgeError::Interrupted("HTTP 500".to_owned()).into();
    assert!(is_bare_500 || matches!(squashed, WriteError::NotNow(_)), "{squashed:?}");
    let merged = forge.merge(&facts, head(&facts), MergeMethod::Merge).unwrap_err();
    assert!(matches!(merged, WriteError::Conflict | WriteError::NotNow(_)), "{merged:?}");
    assert_eq!(forge.update_branch(&facts, head(&facts)), Err(WriteError::Conflict));
    assert_eq!(repo.tip("main"), base);
}

#[test]
fn only_the_named_unguarded_branch_is_deleted() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let tip = Sha::from(repo.tip("main"));
    for name in ["release", "fix", "fix#1/100%"] {
        repo.branch(name, "main");
    }
    repo.protect("release", json!({}));

    assert_eq!(forge.default_branch().unwrap(), "main");
    assert!(forge.branch("release").unwrap().unwrap().protected);
    assert_refused(forge.delete_branch("main", &tip), "default");
    assert_refused(forge.delete_branch("release", &tip), "protected");
    for name in ["", "../fix", "fix/", "fix#1/100%"] {
        assert_eq!(forge.delete_branch(name, &tip), Ok(()), "{name}");
    }
    assert_eq!(repo.get("/branches").as_array().unwrap().len(), 3);
    assert!(repo.has_branch("fix"));
}

#[test]
fn changed_paths_span_pages_and_include_both_names_of_a_rename() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let clone = repo.clone_in(&Sandbox::new());
    clone.branch("feature");
    clone.git(&["mv", "README.md", "READ-ME.md"]);
    for file in 0..110 {
        clone.write(&format!("src/{file}.txt"), file.to_string());
    }
    clone.git(&["add", "."]);
    clone.git(&["commit", "--message=Many files"]);
    clone.push();

    let files = forge.file_changes(number(&repo.open_pr("feature", "main"))).unwrap();
    let paths: Vec<String> = files.iter().flat_map(|it| it.names().map(str::to_owned)).collect();

    assert_eq!(paths.len(), 112);
    assert_eq!(paths[..2], ["READ-ME.md", "README.md"]);
}

#[test]
fn an_open_dependency_or_nothing_to_merge_is_a_lasting_refusal() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    repo.call("POST", "/issues", json!({"title": "First this"}));
    let issue = json!({"owner": gitea.owner.login, "repo": repo.name, "index": 2});
    repo.call("POST", "/issues/1/dependencies", issue);
    assert_refused(merge(&forge, &read(&forge, &pr)), "issues/2, which is open");

    repo.branch("empty", "main");
    let empty = repo.open_pr("empty", "main");
    assert_refused(merge(&forge, &read(&forge, &empty)), "has all its commits already");
}
