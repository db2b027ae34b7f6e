//! One pull request, when nothing goes wrong.

use drover_facts::{ActivityKind, Actor, CheckState, Mergeable, PrNumber, ReviewRequest};
use drover_fake_github::{Conclusion, ReviewState, TokenKind, time};
use drover_forge::{ForgeError, GitHub, ReadForge, Scope};

use super::{Hub, REPO, gaps_in};

#[test]
fn a_typical_pull_request_costs_one_request_and_at_most_three_points() {
    let hub = Hub::new();
    hub.repo(|repo| _ = repo.typical_pr(2));
    for scope in [Scope::Full, Scope::Verdict] {
        hub.fake.clear_log();
        let facts = hub.adapter().pull_request(PrNumber(2), scope).unwrap();
        let count =
            |kind| facts.activity.known().unwrap().iter().filter(|it| it.kind == kind).count();
        assert_eq!((count(ActivityKind::Comment), count(ActivityKind::ReviewComment)), (6, 16));
        assert_eq!(facts.checks.rows.known().unwrap().len(), 12);
        assert_eq!(facts.threads.known().unwrap().len(), 8);
        assert_eq!(hub.requests(), ["PullRequest"]);
        assert!(hub.fake.points() <= 3, "{}", hub.fake.points());
    }
}

#[test]
fn rules_are_the_union_of_classic_protection_and_rulesets_for_any_token() {
    for kind in [TokenKind::Classic, TokenKind::Installation] {
        let hub = Hub::new();
        hub.fake.edit(|world| world.viewer().kind = kind);
        hub.repo(|repo| {
            repo.protect("main").require("build").approvals(1);
            repo.ruleset("main").require_from("scan", 7).approvals(2);
        });
        let facts = hub.read();
        let rules = facts.rules.known().unwrap();
        let required: Vec<_> =
            rules.required_checks.iter().map(|it| (&*it.name, it.app_id)).collect();
        assert_eq!(required, [("build", None), ("scan", Some(7))]);
        assert_eq!((rules.protected, rules.required_approvals), (true, 2));
    }
}

#[test]
fn the_distance_from_the_base_is_counted_for_a_fork_too() {
    let hub = Hub::new();
    hub.repo(|repo| {
        repo.open_fork_pr(2, "sam", "main").check("build", Conclusion::Success);
        repo.commit("main");
        repo.commit("main");
    });
    for (number, is_fork) in [(1, false), (2, true)] {
        let facts = hub.try_read(number).unwrap();
        assert_eq!((facts.is_fork, facts.ahead, facts.behind), (is_fork, Some(1), Some(2)));
    }
}

#[test]
fn deleted_accounts_have_no_author_and_bots_are_told_from_people() {
    let hub = Hub::with(|pr| {
        pr.author = "ghost".into();
        pr.comment("ghost", "Gone.");
        pr.comment("helper[bot]", "Beep.");
        pr.approve("ghost");
        pr.request_review("helper[bot]").request_review("acme/core");
    });
    let facts = hub.read();
    let authors: Vec<_> = facts.activity.seen().iter().map(|it| it.author.clone()).collect();
    assert_eq!(authors, [None, Some(Actor::bot("helper")), None]);
    assert_eq!(
        facts.review_requests.seen(),
        &[ReviewRequest::Account(Actor::bot("helper")), ReviewRequest::Team]
    );
    assert!(facts.author.is_none() && gaps_in(&facts).is_empty());
}

#[test]
fn a_comment_drafted_early_is_dated_when_it_was_published() {
    let (drafted, sent) = (time("2026-03-01T09:00:00Z"), time("2026-03-01T11:00:00Z"));
    let hub = Hub::with(|pr| {
        pr.at(drafted).draft_review("alice");
        pr.at(drafted).thread("alice", "src/lib.rs", 3, "Why?");
    });
    assert_eq!(hub.read().activity.known(), Some(&Vec::new()));
    hub.repo(|repo| _ = repo.pr(1).at(sent).review("alice", ReviewState::Commented, ""));
    let times: Vec<_> = hub.read().activity.seen().iter().map(|it| it.at).collect();
    assert_eq!(times, [Some(sent); 2]);
}

#[test]
fn a_job_stuck_in_progress_with_a_conclusion_has_not_passed() {
    let hub = Hub::with(|pr| pr.running("build").conclusion = Some(Conclusion::Success));
    assert_eq!(hub.read().checks.rows.seen()[0].state, CheckState::InProgress);
}

#[test]
fn uncomputed_mergeability_is_asked_for_three_times_at_most() {
    for (unknown_reads, expected, requests) in
        [(1, Mergeable::Conflicting, 2), (9, Mergeable::Unknown, 3)]
    {
        let hub = Hub::with(|pr| _ = pr.conflict().computing(unknown_reads));
        assert_eq!((hub.read().mergeable, hub.fake.request_count()), (expected, requests));
    }
}

#[test]
fn a_renamed_repository_is_read_under_its_old_name_and_reports_the_new() {
    let hub = Hub::with(|pr| _ = pr.repo().rename("acme/gizmos"));
    assert_eq!(hub.read().repository.name_with_owner, "acme/gizmos");

    // This token's checks come from REST, which answers with a redirect.
    hub.fake.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    assert_eq!(hub.read().checks.runs.known().unwrap().len(), 1);
    assert!(hub.fake.requests().iter().any(|request| request.status == Some(301)));
}

#[test]
fn an_enterprise_host_is_asked_again_without_the_fields_it_lacks_and_only_once() {
    let hub = Hub::with(|pr| _ = pr.repo().protect("main").require("build"));
    let lacks = [
        "PullRequest.stack",
        "PullRequest.isMergeQueueEnabled",
        "PullRequest.mergeQueueEntry",
        "PullRequestParameters.allowedMergeMethods",
        "Ref.rules",
        "Ref.compare",
        "WorkflowRun.event",
    ];
    hub.fake.edit(|world| world.enterprise("3.9.0", &lacks));
    let adapter = hub.adapter();
    let facts = adapter.pull_request(PrNumber(1), Scope::Full).unwrap();
    assert!(gaps_in(&facts).is_empty());
    assert_eq!((facts.behind, facts.stack.seen().native.is_some()), (None, false));
    assert_eq!(facts.rules.seen().required_checks[0].name, "build");

    hub.fake.clear_log();
    adapter.pull_request(PrNumber(1), Scope::Full).unwrap();
    assert_eq!(hub.requests(), ["PullRequest"]);
}

#[test]
fn a_missing_repository_or_pull_request_is_named_and_not_retried() {
    let hub = Hub::new();
    assert_eq!(hub.try_read(9), Err(ForgeError::NoPullRequest(REPO.into(), PrNumber(9))));
    let elsewhere = GitHub::new(hub.connection(), "acme/absent".parse().unwrap());
    let outcome = elsewhere.pull_request(PrNumber(1), Scope::Full);
    assert_eq!(outcome, Err(ForgeError::NoRepository("acme/absent".into())));
    assert_eq!(hub.fake.request_count(), 2);
}
