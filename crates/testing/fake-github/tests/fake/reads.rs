//! What queries see of the model.

use drover_fake_github::{
    Conclusion, FakeGitHub, MergeState, Pr, ReviewState, StatusState, VIEWER, time,
};
use serde_json::{Value, json};

use crate::client::{Client, REPO, each, with_pr};

#[test]
fn every_id_in_a_reply_leads_back_to_its_object() {
    let github = with_pr(|pr| {
        pr.typical().label("bug").request_review("acme/core").request_review("helper[bot]");
        pr.status("deploy", StatusState::Success);
        pr.repo().open_pr_onto(2, "upper", "feature");
        pr.repo().stack(&[1, 2]);
        pr.enqueue();
    });
    let fields = "...N author{...N} baseRef{...N} repository{...N owner{...N}} stack{...N}
        stackEntry{...N} mergeQueue{...N} mergeQueueEntry{...N} labels(first:1){nodes{...N}}
        reviewRequests(first:2){nodes{...N requestedReviewer{...N}}} comments(first:1){nodes{...N}}
        reviews(first:1){nodes{...N}} timelineItems(last:1){nodes{...N}}
        reviewThreads(first:1){nodes{...N comments(first:2){nodes{...N}}}}
        commits(last:1){nodes{...N commit{...N status{...N contexts{...N}} statusCheckRollup{...N
          contexts(first:1){nodes{...N ...on CheckRun{checkSuite{...N app{...N} workflowRun{...N workflow{...N}}}}}}}}}}";
    let reply = github.graphql(&format!(
        r#"{{repository(owner:"acme",name:"widgets"){{pullRequest(number:1){{{fields}}}}}}}
            fragment N on Node{{__typename id}}"#
    ));
    assert_eq!(reply["errors"], Value::Null);

    fn visit(github: &FakeGitHub, value: &Value) -> usize {
        let own = value.get("id").map_or(0, |id| {
            let found = github.graphql(&format!("{{node(id:{id}){{__typename id}}}}"));
            assert_eq!(
                found["data"]["node"],
                json!({ "__typename": value["__typename"], "id": id })
            );
            1
        });
        let children = value.as_object().into_iter().flat_map(|it| it.values());
        own + children
            .chain(value.as_array().into_iter().flatten())
            .map(|it| visit(github, it))
            .sum::<usize>()
    }
    assert_eq!(visit(&github, &reply), 30);
}

#[test]
fn a_long_list_is_paged_to_its_end_even_under_a_cap() {
    let github = with_pr(|pr| (0..130).for_each(|n| _ = pr.comment("alice", &n.to_string())));
    github.edit(|world| world.page_cap = Some(50));
    let (mut bodies, mut after) = (Vec::new(), Value::Null);
    loop {
        let fields = format!(
            "comments(first:100,after:{after}){{nodes{{body}} pageInfo{{hasNextPage endCursor}}}}"
        );
        let page = &github.pr(1, &fields)["comments"];
        bodies.extend(each(page, "body").as_array().unwrap().clone());
        after = page["pageInfo"]["endCursor"].clone();
        if page["pageInfo"]["hasNextPage"] == false {
            break;
        }
    }
    assert_eq!(bodies, (0..130).map(|n| n.to_string()).collect::<Vec<_>>());
    assert_eq!(github.request_count(), 3);
    assert_eq!(
        each(&github.pr(1, "comments(last:2){nodes{body}}")["comments"], "body"),
        json!(["128", "129"])
    );
}

#[test]
fn a_draft_review_is_seen_only_by_its_author_until_it_is_submitted() {
    let (drafted, sent) = ("2026-03-01T10:00:00Z", "2026-03-01T11:00:00Z");
    let github = with_pr(|pr| {
        for author in ["alice", VIEWER] {
            pr.draft_review(author);
            pr.at(time(drafted)).thread(author, "a.rs", 3, author);
        }
    });
    let fields = "reviews(first:9){nodes{state}} reviewThreads(first:9){nodes{comments(first:9){nodes{body state createdAt publishedAt}}}}";
    let first = |pull: &Value| pull["reviewThreads"]["nodes"][0]["comments"]["nodes"][0].clone();
    let before = github.pr(1, fields);
    assert_eq!(each(&before["reviews"], "state"), json!(["PENDING"]));
    assert_eq!(
        first(&before),
        json!({ "body": VIEWER, "state": "PENDING", "createdAt": drafted, "publishedAt": null })
    );

    github.repo(|repo| _ = repo.pr(1).at(time(sent)).approve("alice"));
    assert_eq!(
        first(&github.pr(1, fields)),
        json!({ "body": "alice", "state": "SUBMITTED", "createdAt": drafted, "publishedAt": sent })
    );
}

#[test]
fn bots_ghosts_and_lone_replies_look_as_they_do_on_github() {
    let github = with_pr(|pr| {
        pr.thread("helper[bot]", "a.rs", 3, "Look");
        pr.reply(0, "ghost", "Gone");
    });
    assert_eq!(
        github.pr(1, "reviews(first:9){nodes{state body author{__typename login}}}")["reviews"]["nodes"],
        json!([
            { "state": "COMMENTED", "body": "", "author": { "__typename": "Bot", "login": "helper" } },
            { "state": "COMMENTED", "body": "", "author": null },
        ])
    );
    assert_eq!(github.get("pulls/1/comments").json()[0]["user"]["login"], "helper[bot]");
}

#[test]
fn the_merge_state_follows_from_the_model() {
    type SetUp = fn(&mut Pr<'_>);
    let cases: [(&str, SetUp); 11] = [
        ("CLEAN", |pr| _ = pr.repo().commit("main")),
        ("DIRTY", |pr| _ = pr.conflict()),
        ("UNKNOWN", |pr| _ = pr.close()),
        ("UNSTABLE", |pr| _ = pr.running("optional")),
        ("BLOCKED", |pr| _ = pr.repo().ruleset("main").require("absent")),
        ("BLOCKED", |pr| _ = pr.repo().protect("main").approvals(1)),
        ("BLOCKED", |pr| _ = pr.repo().protect("main").require_from("build", 7)),
        ("BLOCKED", |pr| _ = pr.status("build", StatusState::Failure)),
        ("BLOCKED", |pr| _ = pr.push()),
        ("BLOCKED", |pr| _ = pr.new_run("CI").check("build", Conclusion::Failure)),
        ("BEHIND", |pr| {
            pr.repo().protect("main").strict();
            pr.repo().commit("main");
        }),
    ];
    for (row, (expected, set_up)) in cases.into_iter().enumerate() {
        let github = with_pr(|pr| {
            pr.repo().protect("main").require("build");
            pr.check("build", Conclusion::Success);
            set_up(pr);
        });
        assert_eq!(github.pr(1, "mergeStateStatus")["mergeStateStatus"], expected, "row {row}");
    }
}

#[test]
fn a_scripted_state_steps_once_a_request() {
    let github = with_pr(|pr| _ = pr.merge_state([MergeState::Unknown, MergeState::Behind]));
    for expected in ["UNKNOWN", "BEHIND", "BEHIND"] {
        assert_eq!(
            github.pr(1, "a:mergeStateStatus b:mergeStateStatus"),
            json!({ "a": expected, "b": expected })
        );
    }
}

#[test]
fn a_request_for_changes_outlives_a_later_comment() {
    let github = with_pr(|pr| {
        pr.request_changes("alice", "No");
        pr.review("alice", ReviewState::Commented, "Still no");
        pr.approve("bob");
    });
    let pull = github.pr(1, "reviewDecision latestOpinionatedReviews(first:9){nodes{state}}");
    assert_eq!(
        each(&pull["latestOpinionatedReviews"], "state"),
        json!(["CHANGES_REQUESTED", "APPROVED"])
    );
    assert_eq!(pull["reviewDecision"], Value::Null);

    github.repo(|repo| _ = repo.protect("main").approvals(1));
    assert_eq!(github.pr(1, "reviewDecision")["reviewDecision"], "CHANGES_REQUESTED");
}

#[test]
fn checks_edits_and_a_moved_base_leave_updated_at_alone() {
    let github = FakeGitHub::start().unwrap();
    github.edit(|world| {
        world.set_time(time("2026-03-01T10:00:00Z"));
        world.repo(REPO).typical_pr(1);
        world.advance(60);
        let mut pr = world.repo(REPO).pr(1);
        pr.check("late", Conclusion::Failure);
        pr.comments[0].edit("Edited");
        pr.threads[0].unresolve();
        pr.repo().commit("main");
    });
    assert_eq!(
        github.pr(1, r#"updatedAt baseRef{compare(headRef:"refs/pull/1/head"){aheadBy behindBy}}"#),
        json!({ "updatedAt": "2026-03-01T10:00:00Z", "baseRef": { "compare": { "aheadBy": 1, "behindBy": 1 } } })
    );
    github.repo(|repo| repo.pr(1).push());
    assert_eq!(github.pr(1, "updatedAt")["updatedAt"], "2026-03-01T10:01:00Z");
}

#[test]
fn trailing_commits_pair_a_new_head_with_old_checks() {
    let github = with_pr(|pr| {
        pr.set_head(&"a".repeat(40)).check("build", Conclusion::Success);
        pr.push_sha(&"b".repeat(40)).commits_trail = true;
    });
    let pull =
        github.pr(1, "headRefOid commits(last:1){nodes{commit{oid statusCheckRollup{state}}}}");
    assert_eq!(pull["headRefOid"], "b".repeat(40));
    assert_eq!(
        pull["commits"]["nodes"][0]["commit"],
        json!({ "oid": "a".repeat(40), "statusCheckRollup": { "state": "SUCCESS" } })
    );
}

#[test]
fn files_are_read_at_a_branch_or_a_commit() {
    let github =
        with_pr(|pr| _ = pr.repo().file("main", "a.yaml", "x: 1").file("feature", "b.bin", [0, 1]));
    let tip = github.repo(|repo| repo.tip("main"));
    let read = |expression: &str| {
        github.ask(&format!(r#"object(expression:"{expression}"){{...on Blob{{text isBinary}}}}"#))
            ["data"]["repository"]["object"]
            .clone()
    };
    for revision in ["HEAD", "main", "refs/heads/main", &tip] {
        assert_eq!(
            read(&format!("{revision}:a.yaml")),
            json!({ "text": "x: 1", "isBinary": false })
        );
    }
    assert_eq!(read("feature:b.bin"), json!({ "text": null, "isBinary": true }));
    assert_eq!(read("main:b.bin"), Value::Null);
}

#[test]
fn what_is_missing_or_not_modelled_is_an_error_with_a_type_and_a_path() {
    let github = with_pr(|_| {});
    for (fields, kind, path) in [
        ("pullRequest(number:9){id}", "NOT_FOUND", json!(["repository", "pullRequest"])),
        ("stargazerCount", "NOT_MODELLED", json!(["repository", "stargazerCount"])),
    ] {
        let error = &github.ask(fields)["errors"][0];
        assert_eq!((&error["type"], &error["path"]), (&json!(kind), &path));
    }
}

#[test]
fn a_thousand_pull_requests_are_listed_in_order_and_filtered() {
    let github = with_pr(|_| {});
    github.repo(|repo| {
        (2..=1000).for_each(|number| _ = repo.typical_pr(number));
        repo.pr(1000).close();
        repo.pr(7).label("bug");
    });
    let list = |arguments: &str| {
        github.ask(&format!("pullRequests(first:2,{arguments}){{nodes{{number}}}}"))["data"]["repository"]["pullRequests"].clone()
    };
    assert_eq!(
        each(&list("states:OPEN,orderBy:{field:CREATED_AT,direction:DESC}"), "number"),
        json!([999, 998])
    );
    assert_eq!(each(&list(r#"labels:["bug"]"#), "number"), json!([7]));
    assert_eq!(each(&list(r#"headRefName:"feature-9""#), "number"), json!([9]));
}
