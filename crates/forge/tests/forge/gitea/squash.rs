//! A squash lands once, with its description and its authors.

use std::os::unix::fs::PermissionsExt;
use std::{fs, thread};

use drover_facts::{MergeMethod, PrFacts, PrState};
use drover_forge::{WriteError, WriteForge};
use drover_testkit::{Gitea, GiteaPr, GiteaRepo, Sandbox};
use serde_json::json;

use super::{Adapter, adapter, fresh, read};

fn squash(forge: &Adapter, facts: &PrFacts) -> Result<(), WriteError> {
    forge.merge(facts, facts.head_sha.as_ref().unwrap(), MergeMethod::Squash)
}

fn judged(forge: &Adapter, pr: &GiteaPr<'_>) -> PrFacts {
    pr.wait_until_mergeable();
    read(forge, pr)
}

fn messages(repo: &GiteaRepo<'_>) -> Vec<String> {
    let commits = repo.get("/commits?sha=main");
    commits
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["commit"]["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn it_keeps_each_co_author_once_and_the_description_unless_a_template_drops_it() {
    let Some(gitea) = Gitea::shared() else { return };
    for template in [None, Some("${PullRequestTitle}\n")] {
        let (repo, forge) = fresh(gitea);
        template.map(|text| {
            repo.commit("main", ".gitea/default_merge_message/SQUASH_TEMPLATE.md", text)
        });
        repo.commit("feature", "own.txt", "text");
        let clone = repo.clone_in(&Sandbox::new());
        clone.git(&["switch", "feature"]);
        for message in ["One", "Two\n\nco-authored-by: Bo <bo@example.org>"] {
            clone.git(&[
                "commit",
                "--allow-empty",
                "--author=Ann <ann@example.org>",
                "-m",
                message,
            ]);
        }
        clone.push();
        let pr = repo.open_pr("feature", "main");
        pr.edit(json!({"body": "Why it is\r\nneeded."}));
        squash(&forge, &judged(&forge, &pr)).unwrap();

        let message = messages(&repo).remove(0);
        assert_eq!(message.contains("\n\nWhy it is\nneeded.\n\n"), template.is_none(), "{message}");
        let credits: Vec<_> =
            message.lines().filter_map(|it| it.strip_prefix("Co-authored-by: ")).collect();
        assert_eq!(credits, ["Ann <ann@example.org>", "Bo <bo@example.org>"]);
    }
}

#[test]
fn the_descriptions_own_trailers_stay_in_the_last_paragraph() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.commit("feature", "own.txt", "text");
    let clone = repo.clone_in(&Sandbox::new());
    clone.git(&["switch", "feature"]);
    clone.git(&["commit", "--allow-empty", "--author=Ann <ann@example.org>", "-m", "One"]);
    clone.push();
    let pr = repo.open_pr("feature", "main");
    let own = "Co-authored-by: Di <di@example.org>";
    pr.edit(json!({"body": format!("Why.\n\n{own}")}));
    squash(&forge, &judged(&forge, &pr)).unwrap();

    let message = messages(&repo).remove(0);
    assert!(message.contains(&format!("{own}\nCo-authored-by: Ann")), "{message}");
}

#[test]
fn several_machines_at_once_make_one_commit_and_leave_no_claim() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let facts = judged(&forge, &repo.pr("feature"));
    let outcomes = thread::scope(|threads| {
        let machines =
            [&gitea.owner, &gitea.reviewer, &gitea.owner].map(|user| adapter(gitea, &repo, user));
        machines
            .map(|forge| {
                threads.spawn({
                    let facts = &facts;
                    move || squash(&forge, facts)
                })
            })
            .map(|it| it.join().unwrap())
    });
    assert_eq!(outcomes.iter().filter(|it| it.is_ok()).count(), 1, "{outcomes:?}");
    assert!(
        outcomes.iter().all(|it| matches!(it, Ok(()) | Err(WriteError::NotNow(_)))),
        "{outcomes:?}"
    );
    assert_eq!((messages(&repo).len(), repo.get("/labels")), (2, json!([])));
}

#[test]
fn a_killed_machines_claim_is_cleared_and_a_slow_merge_is_waited_for() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let facts = judged(&forge, &pr);
    repo.call("POST", "/labels", json!({"name": "drover: merging #1", "color": "#ededed"}));
    let hooks = format!("data/gitea-repositories/{}.git/hooks/pre-receive.d/slow", repo.slug());
    let hook = gitea.folder().join(hooks);
    fs::write(&hook, "#!/bin/sh\nsleep 13\n").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();

    assert!(matches!(squash(&forge, &facts), Err(WriteError::NotNow(_))));
    assert_eq!(squash(&forge, &facts), Ok(()));
    assert_eq!((read(&forge, &pr).state, messages(&repo).len()), (PrState::Merged, 2));
}

#[test]
fn one_that_landed_and_left_the_pull_request_open_is_not_made_again() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let clone = repo.clone_in(&Sandbox::new());
    clone.git(&["merge", "--squash", "origin/feature"]);
    clone.git(&["commit", "--message=Change feature (#1)"]);
    clone.push();
    let outcome = squash(&forge, &read(&forge, &pr));
    assert!(
        matches!(&outcome, Err(WriteError::Refused(why)) if why.contains("already holds")),
        "{outcome:?}"
    );
}

#[test]
fn a_claim_that_a_kill_left_on_a_merged_one_goes_and_one_on_an_open_one_stays() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let [merged, _open, next] = ["merged", "open", "next"].map(|branch| repo.pr(branch));
    merged.wait_until_mergeable();
    merged.merge();
    for name in ["drover: merging #1", "drover: merging #2"] {
        repo.call("POST", "/labels", json!({"name": name, "color": "#ededed"}));
    }
    drover_testkit::eventually("it merges", || squash(&forge, &read(&forge, &next)).is_ok());
    let labels = repo.get("/labels");
    let names: Vec<_> = labels.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["drover: merging #2"]);
}
