use drover_facts::{CheckState, PrFacts};
use drover_forge::ReadForge;
use drover_testkit::Gitea;
use serde_json::json;

use super::{adapter, fresh, read};

#[test]
fn a_failure_beyond_the_first_page_is_seen() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let head = pr.head();
    for job in 0..105 {
        let state = if job % 50 == 2 { "failure" } else { "success" };
        repo.status(&head, &format!("job {job}"), state);
    }

    let checks = read(&forge, &pr).checks;

    let rows = checks.rows.known().unwrap();
    assert_eq!(rows.len(), 105);
    assert_eq!(rows.iter().filter(|row| row.state == CheckState::Failure).count(), 3);
}

#[test]
fn each_context_has_its_latest_state_and_a_strange_one_never_passes() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let expected = [
        ("pending", CheckState::Pending),
        ("success", CheckState::Success),
        ("warning", CheckState::Failure),
        ("skipped", CheckState::Skipped),
        ("error", CheckState::Error),
        ("neutral", CheckState::Other("'neutral'".to_owned())),
    ];
    pr.status("success", "failure");
    expected.iter().for_each(|(word, _)| pr.status(word, word));

    let saved = serde_json::to_value(read(&forge, &pr)).unwrap();
    let replayed: PrFacts = serde_json::from_value(saved).unwrap();

    let rows = replayed.checks.rows.known().unwrap();
    assert_eq!(rows.len(), expected.len());
    for (word, state) in expected {
        assert_eq!(rows.iter().find(|row| row.name == word).unwrap().state, state);
    }
}

#[test]
fn any_reader_sees_the_required_checks() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let forge = adapter(gitea, &repo, &gitea.outsider);
    let pr = repo.pr("feature");
    let required = || {
        let rules = read(&forge, &pr).rules.known().unwrap().clone();
        assert!(rules.protected);
        rules
            .required_checks
            .into_iter()
            .map(|check| (check.name, check.is_glob))
            .collect::<Vec<_>>()
    };
    let change = |settings| repo.call("PATCH", "/branch_protections/main", settings);

    repo.protect("main", json!({"enable_status_check": true}));
    assert_eq!(required(), [("*".to_owned(), true)]);

    change(json!({"enable_status_check": true, "status_check_contexts": ["lint", "ci/*"]}));
    assert_eq!(required(), [("lint".to_owned(), false), ("ci/*".to_owned(), true)]);

    change(json!({"enable_status_check": false}));
    assert_eq!(required(), []);
}

#[test]
fn a_status_on_another_pull_request_is_a_sign_of_ci() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let (other, pr) = (repo.pr("other"), repo.pr("feature"));
    let signs = || forge.ci_signs(&read(&forge, &pr)).unwrap();
    assert_eq!(signs(), Default::default());

    other.status("ci", "success");
    assert_eq!(signs().recent[0][0].name, "ci");
}

#[test]
fn a_workflow_is_a_sign_of_ci_only_while_actions_is_on() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    // The branch filter keeps it from starting, which would report a status.
    let workflow = "on: {pull_request: {branches: [other]}}\njobs: {}\n";
    repo.commit("feature", ".gitea/workflows/ci.yml", workflow);
    let pr = repo.open_pr("feature", "main");

    for is_on in [true, false] {
        repo.call("PATCH", "", json!({"has_actions": is_on}));
        assert_eq!(forge.ci_signs(&read(&forge, &pr)).unwrap().has_pull_workflows, is_on);
    }
}

#[test]
fn a_workflow_is_found_in_a_subfolder_and_beside_forgejos_folder() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let workflow = "on: {pull_request: {branches: [other]}}\njobs: {}\n";
    repo.commit("feature", ".forgejo/workflows/README.md", "Moved.");
    repo.commit("feature", ".gitea/workflows/rust/ci.yml", workflow);
    let facts = read(&forge, &repo.open_pr("feature", "main"));
    assert!(forge.ci_signs(&facts).unwrap().has_pull_workflows);
}
