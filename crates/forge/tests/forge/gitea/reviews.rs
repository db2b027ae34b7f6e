use drover_facts::{Actor, MergeState, ReviewDecision, ReviewRequest, ReviewState};
use drover_testkit::{Gitea, eventually};
use serde_json::json;

use super::{fresh, read};

#[test]
fn the_decision_follows_the_writers_latest_word() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    repo.protect("main", json!({"required_approvals": 1}));
    let decision = || read(&forge, &pr).review_decision.unwrap();

    pr.review(&gitea.outsider, "APPROVED", "", &[]);
    assert_eq!(decision(), ReviewDecision::ReviewRequired);

    pr.review(&gitea.reviewer, "REQUEST_CHANGES", "No", &[]);
    pr.review(&gitea.reviewer, "COMMENT", "Still no", &[]);
    assert_eq!(decision(), ReviewDecision::ChangesRequested);

    pr.review(&gitea.reviewer, "APPROVED", "", &[]);
    pr.review(&gitea.outsider, "REQUEST_CHANGES", "I object", &[]);
    assert_eq!(decision(), ReviewDecision::Approved);

    let activity = read(&forge, &pr).activity;
    let first_no = activity.seen().iter().find(|entry| entry.body == "No").unwrap();
    assert_eq!(first_no.review_state, Some(ReviewState::Dismissed));
}

#[test]
fn a_request_is_awaited_until_it_is_answered_and_again_when_it_is_repeated() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let rex = vec![ReviewRequest::Account(Actor::person(&gitea.reviewer.login))];
    let state = || {
        let facts = read(&forge, &pr);
        (facts.review_requests.known().unwrap().clone(), facts.review_decision)
    };

    pr.request_review(&gitea.reviewer);
    assert_eq!(state(), (rex.clone(), None));
    assert_eq!(read(&forge, &pr).activity.known(), Some(&Vec::new()));

    pr.review(&gitea.reviewer, "REQUEST_CHANGES", "No", &[]);
    assert_eq!(state(), (Vec::new(), Some(ReviewDecision::ChangesRequested)));

    pr.request_review(&gitea.reviewer);
    assert_eq!(state(), (rex, Some(ReviewDecision::ReviewRequired)));
}

#[test]
fn an_objection_beyond_the_first_page_is_seen() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    pr.review(&gitea.outsider, "PENDING", "Counted, but hidden", &[]);
    for _ in 0..50 {
        pr.review(&gitea.reviewer, "COMMENT", "Hmm", &[]);
    }
    pr.review(&gitea.reviewer, "REQUEST_CHANGES", "No", &[]);

    let facts = read(&forge, &pr);

    assert_eq!(facts.activity.known().unwrap().len(), 51);
    assert_eq!(facts.review_decision, Some(ReviewDecision::ChangesRequested));
}

#[test]
fn the_rules_that_only_an_admin_may_read_are_applied_for_one() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let rules = json!({"required_approvals": 1, "ignore_stale_approvals": true, "block_on_outdated_branch": true});
    repo.protect("ma*", rules);
    let decision = || read(&forge, &pr).review_decision.unwrap();

    pr.review(&gitea.reviewer, "APPROVED", "", &[]);
    assert_eq!(decision(), ReviewDecision::Approved);
    repo.commit("feature", "late.txt", "Nobody has seen this.\n");
    eventually("the approval is stale", || decision() == ReviewDecision::ReviewRequired);

    let rules = json!({"required_approvals": 0, "block_on_official_review_requests": true});
    repo.call("PATCH", "/branch_protections/ma*", rules);
    assert_eq!(read(&forge, &pr).review_decision, None);
    pr.request_review(&gitea.reviewer);
    repo.commit("main", "other.txt", "More.\n");
    let facts = read(&forge, &pr);
    assert_eq!(facts.review_decision, Some(ReviewDecision::ReviewRequired));
    assert_eq!(facts.merge_state_status, Some(MergeState::Behind));
}
