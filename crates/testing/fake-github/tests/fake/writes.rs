//! Merging, queueing, deleting and answering.

use drover_fake_github::{Conclusion, FakeGitHub, MergeMethod, Permission, Pr, PrState, VIEWER};
use serde_json::{Value, json};

use crate::client::{Client, each, with_pr};

/// Runs a mutation on pull request 1, and returns its error message, if any.
fn on_pr(github: &FakeGitHub, name: &str, mut input: Value) -> Value {
    let key = if name == "dequeuePullRequest" { "id" } else { "pullRequestId" };
    input[key] = github.pr(1, "id")["id"].clone();
    github.mutate(name, input, "clientMutationId")["errors"][0]["message"].clone()
}

fn state(github: &FakeGitHub, number: u64) -> (PrState, String) {
    github.repo(|repo| (repo.pulls[&number].state, repo.pulls[&number].base_branch.clone()))
}

fn with_child(set_up: impl FnOnce(&mut Pr<'_>)) -> FakeGitHub {
    with_pr(|pr| {
        pr.repo().open_pr_onto(2, "child", "feature");
        set_up(pr);
    })
}

#[test]
fn a_merge_is_refused_in_the_same_words_by_both_apis() {
    type SetUp = fn(&mut Pr<'_>);
    let cases: [(u16, &str, SetUp); 10] = [
        (409, "Head branch was modified", |pr| _ = pr.push()),
        (405, "Base branch was modified", |pr| _ = pr.repo().base_modified(2)),
        (405, "Merge commits are not allowed", |pr| {
            pr.repo().merge_methods = vec![MergeMethod::Squash]
        }),
        (405, "still a draft", |pr| _ = pr.draft()),
        (405, "not mergeable", |pr| _ = pr.conflict()),
        (405, "\"build\" is expected", |pr| _ = pr.repo().protect("main").require("build")),
        (405, "through the merge queue", |pr| _ = pr.repo().merge_queue("main")),
        (405, "part of a stack", |pr| _ = pr.repo().stack(&[1, 2])),
        (403, "archived", |pr| pr.repo().archived = true),
        (405, "out of date", |pr| {
            pr.repo().protect("main").strict();
            pr.repo().commit("main");
        }),
    ];
    let head = "a".repeat(40);
    for (status, words, set_up) in cases {
        let github = with_child(|pr| set_up(pr.set_head(&head)));
        let reply = github.rest("PUT", "pulls/1/merge", json!({ "sha": head }));
        let message = reply.json()["message"].clone();
        assert!(
            reply.status == status && message.as_str().unwrap().contains(words),
            "{words}: {message}"
        );
        assert_eq!(on_pr(&github, "mergePullRequest", json!({ "expectedHeadOid": head })), message);
        assert_eq!(state(&github, 1).0, PrState::Open);
    }
}

#[test]
fn a_reader_may_not_merge_and_rest_hides_the_route_from_a_classic_token() {
    let github = with_pr(|pr| pr.repo().permission = Permission::Read);
    assert_eq!(github.rest("PUT", "pulls/1/merge", json!({})).status, 404);
    let message = on_pr(&github, "mergePullRequest", json!({}));
    assert!(message.as_str().unwrap().contains("not accessible"), "{message}");
    assert_eq!(state(&github, 1).0, PrState::Open);
}

#[test]
fn a_merge_moves_the_base_and_an_update_catches_up_a_little_later() {
    let github = with_pr(|pr| {
        pr.repo().open_pr(2, "other");
        pr.repo().protect("main").strict();
        pr.repo()
            .ci(1, &[("build", Conclusion::Success)])
            .next_shas
            .extend(["1".repeat(40), "2".repeat(40)]);
    });
    assert_eq!(
        github.rest("PUT", "pulls/2/merge", json!({ "merge_method": "squash" })).json()["sha"],
        "1".repeat(40)
    );
    assert_eq!(github.get(&format!("commits/{}/pulls", "1".repeat(40))).json()[0]["number"], 2);
    assert_eq!(
        github.rest("PUT", "pulls/1/update-branch", json!({ "expected_head_sha": "b" })).status,
        422
    );
    assert_eq!(github.rest("PUT", "pulls/1/update-branch", Value::Null).status, 202);

    let read = || github.pr(1, "mergeStateStatus statusCheckRollup{state}");
    assert_eq!(read(), json!({ "mergeStateStatus": "BEHIND", "statusCheckRollup": null }));
    assert_eq!(read(), json!({ "mergeStateStatus": "CLEAN", "statusCheckRollup": null }));
    drover_testkit::eventually("CI reports", || read()["statusCheckRollup"]["state"] == "SUCCESS");
    assert_eq!(github.pr(1, "headRefOid")["headRefOid"], "2".repeat(40));
    assert_eq!(
        on_pr(&github, "updatePullRequestBranch", json!({})),
        "There are no new commits on the base branch."
    );
}

#[test]
fn deleting_a_branch_closes_its_children_but_delete_on_merge_retargets_them() {
    let github = with_child(|pr| _ = pr.merge());
    let delete = || github.rest("DELETE", "git/refs/heads/feature", Value::Null).status;
    assert_eq!((delete(), delete()), (204, 422));
    assert_eq!(state(&github, 2), (PrState::Closed, "feature".into()));

    let github = with_child(|pr| pr.repo().delete_branch_on_merge = true);
    assert_eq!(on_pr(&github, "mergePullRequest", json!({})), Value::Null);
    assert_eq!(state(&github, 2), (PrState::Open, "main".into()));
    assert_eq!(github.pr(1, "state headRef{name}"), json!({ "state": "MERGED", "headRef": null }));
}

#[test]
fn a_guarded_delete_needs_the_right_tip_and_spares_a_retargeted_child() {
    let github = with_child(|pr| _ = pr.merge());
    assert_eq!(github.rest("PATCH", "pulls/2", json!({ "base": "main" })).status, 200);
    let id = github.ask("id")["data"]["repository"]["id"].clone();
    let delete = |before: String| {
        let update = json!({ "name": "refs/heads/feature", "beforeOid": before, "afterOid": "0".repeat(40) });
        github.mutate(
            "updateRefs",
            json!({ "repositoryId": id, "refUpdates": [update] }),
            "clientMutationId",
        )["errors"][0]["type"]
            .clone()
    };
    assert_eq!(delete("f".repeat(40)), "UNPROCESSABLE");
    assert_eq!(delete(github.repo(|repo| repo.tip("feature"))), Value::Null);
    assert_eq!(github.get("branches/feature").status, 404);
    assert_eq!(state(&github, 2), (PrState::Open, "main".into()));
}

#[test]
fn a_queue_ejects_once_and_then_merges() {
    let github = with_pr(|pr| {
        let queue = pr.repo().merge_queue("main");
        queue.auto_after = Some(3);
        queue.failures.push((1, "integration".into()));
    });
    let left = || {
        drover_testkit::eventually("it leaves the queue", || {
            github.pr(1, "isInMergeQueue")["isInMergeQueue"] == false
        })
    };
    assert_eq!(on_pr(&github, "enqueuePullRequest", json!({})), Value::Null);
    assert_eq!(
        on_pr(&github, "enqueuePullRequest", json!({})),
        "Pull request is already in the queue"
    );
    left();
    on_pr(&github, "enqueuePullRequest", json!({}));
    on_pr(&github, "dequeuePullRequest", json!({}));
    on_pr(&github, "enqueuePullRequest", json!({}));
    left();
    let pull = github.pr(1, "state timelineItems(last:9,itemTypes:REMOVED_FROM_MERGE_QUEUE_EVENT){nodes{...on RemovedFromMergeQueueEvent{reason beforeCommit{statusCheckRollup{state}}}}}");
    assert_eq!(pull["state"], "MERGED");
    assert_eq!(
        each(&pull["timelineItems"], "reason"),
        json!(["failed_checks", "manual", "merged"])
    );
    assert_eq!(
        pull["timelineItems"]["nodes"][0]["beforeCommit"]["statusCheckRollup"]["state"],
        "FAILURE"
    );
}

#[test]
fn a_swallowed_enqueue_looks_like_success_until_it_is_read_back() {
    let github = with_pr(|pr| pr.repo().merge_queue("main").swallows = true);
    let input = json!({ "pullRequestId": github.pr(1, "id")["id"] });
    let reply = github.mutate("enqueuePullRequest", input, "mergeQueueEntry{position}");
    assert_eq!(reply, json!({ "data": { "it": { "mergeQueueEntry": { "position": 1 } } } }));
    assert_eq!(github.pr(1, "isInMergeQueue")["isInMergeQueue"], false);
    assert!(github.repo(|repo| repo.pr(1).queue_events.is_empty()));
    assert_eq!(github.writes()[0].name(), "enqueuePullRequest");
}

fn merge_async(github: &FakeGitHub, number: u64, body: Value) -> Value {
    let path = format!("pulls/{number}/merge-async");
    let (accepted, repeated) =
        (github.rest("PUT", &path, body.clone()), github.rest("PUT", &path, body));
    assert_eq!((accepted.status, repeated.status), (202, 409));
    assert_eq!(accepted.json()["details"]["uuid"], repeated.json()["details"]["uuid"]);
    github.get(&format!("{path}/{}", accepted.json()["details"]["uuid"].as_str().unwrap())).json()["status"].clone()
}

#[test]
fn an_asynchronous_merge_lands_the_layers_beneath_and_rebases_those_above() {
    let github = with_child(|pr| {
        pr.repo().open_pr_onto(3, "top", "child");
        pr.repo().stack(&[1, 2, 3]);
    });
    let before = github.repo(|repo| repo.tip("top"));
    assert_eq!(merge_async(&github, 2, json!({ "sha": before })), "failed");
    assert_eq!(merge_async(&github, 2, json!({ "merge_method": "squash" })), "merged");
    let main = || "main".to_owned();
    assert_eq!(
        [1, 2, 3].map(|n| state(&github, n)),
        [(PrState::Merged, main()), (PrState::Merged, main()), (PrState::Open, main())]
    );
    let top = &github.get("stacks?pull_request=3").json()[0]["pull_requests"][2];
    assert!(top["number"] == 3 && top["head"]["sha"] != before);
}

#[test]
fn under_a_queue_an_asynchronous_merge_with_a_method_is_accepted_and_then_fails() {
    let github = with_child(|pr| _ = pr.repo().stack(&[1, 2]).merge_queue("main"));
    assert_eq!(merge_async(&github, 1, json!({ "merge_method": "squash" })), "failed");
    assert_eq!(merge_async(&github, 1, json!({})), "enqueued");
    github.repo(|repo| repo.stacks_enabled = false);
    assert_eq!(github.get("stacks").status, 404);
}

#[test]
fn a_reply_lands_in_the_callers_draft_if_there_is_one() {
    let github = with_pr(|pr| _ = pr.thread("alice", "a.rs", 3, "Why?"));
    let thread =
        github.pr(1, "reviewThreads(first:1){nodes{id}}")["reviewThreads"]["nodes"][0]["id"]
            .clone();
    let reply = || {
        let input = json!({ "pullRequestReviewThreadId": thread, "body": "Because" });
        github.mutate("addPullRequestReviewThreadReply", input, "comment{state}")["data"]["it"]["comment"]["state"].clone()
    };
    assert_eq!(reply(), "SUBMITTED");
    github.repo(|repo| _ = repo.pr(1).draft_review(VIEWER));
    assert_eq!(reply(), "PENDING");
    let resolved = github.mutate(
        "resolveReviewThread",
        json!({ "threadId": thread }),
        "thread{resolvedBy{login}}",
    );
    assert_eq!(resolved["data"]["it"]["thread"]["resolvedBy"]["login"], VIEWER);
}

#[test]
fn a_comment_is_posted_and_edited_through_either_api() {
    let github = with_pr(|_| {});
    let add = |body| {
        github.mutate(
            "addComment",
            json!({ "subjectId": github.pr(1, "id")["id"], "body": body }),
            "commentEdge{node{id databaseId}}",
        )
    };
    assert_eq!(add(" ")["errors"][0]["type"], "UNPROCESSABLE");
    let node = add("One")["data"]["it"]["commentEdge"]["node"].clone();
    let path = format!("issues/comments/{}", node["databaseId"]);
    assert_eq!(github.rest("PATCH", &path, json!({ "body": "Two" })).json()["node_id"], node["id"]);
    github.mutate(
        "updateIssueComment",
        json!({ "id": node["id"], "body": "Three" }),
        "clientMutationId",
    );
    assert_eq!(github.get(&path).json()["body"], "Three");
}

#[test]
fn a_pull_request_is_opened_once_edited_and_sent_for_review() {
    let github = FakeGitHub::start().unwrap();
    github.repo(|repo| _ = repo.commit("topic"));
    let open = || {
        github
            .rest("POST", "pulls", json!({ "head": "topic", "base": "main", "title": "T" }))
            .status
    };
    assert_eq!((open(), open()), (201, 422));
    on_pr(&github, "updatePullRequest", json!({ "body": "Left undone" }));
    on_pr(&github, "requestReviewsByLogin", json!({ "botLogins": ["helper"] }));
    github.rest(
        "POST",
        "pulls/1/requested_reviewers",
        json!({ "reviewers": ["alice", "copilot-pull-request-reviewer"] }),
    );
    let pull = github.repo(|repo| repo.pulls[&1].clone());
    assert_eq!(
        (pull.body.as_str(), pull.review_requests),
        ("Left undone", vec!["helper[bot]".into(), "alice".into()])
    );
}
