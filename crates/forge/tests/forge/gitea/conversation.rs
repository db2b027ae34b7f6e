use chrono::{TimeDelta, Utc};
use drover_facts::{ActivityKind, Actor, Association, PrFacts};
use drover_forge::{ForgeError, ReadForge, WriteForge};
use drover_testkit::{Gitea, eventually};
use serde_json::{Value, json};

use super::{Adapter, adapter, connection, fresh, read};

const FILE: &str = "feature.txt";

/// Each thread's bodies, in order.
fn threads(facts: &PrFacts) -> Vec<Vec<&str>> {
    let bodies = |id| {
        let entries = facts.activity.known().unwrap().iter();
        entries.filter(move |entry| entry.thread_id.as_ref() == Some(id)).map(|entry| &*entry.body)
    };
    facts.threads.known().unwrap().iter().map(|thread| bodies(&thread.id).collect()).collect()
}

#[test]
fn a_posted_comment_is_the_one_that_a_read_shows() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    for count in 0..55 {
        pr.comment(&gitea.reviewer, &format!("remark {count}"));
    }

    let mut posted = forge.post_comment(&read(&forge, &pr), "\"Done\" ✓ $(now)").unwrap();

    let activity = read(&forge, &pr).activity.known().unwrap().clone();
    assert_eq!(activity.len(), 56);
    posted.association = Some(Association::Owner);
    assert_eq!(activity.last(), Some(&posted));
    assert_eq!(activity.iter().filter(|entry| entry.by_viewer).count(), 1);
    assert_eq!(forge.viewer(), Ok(Actor::person(&gitea.owner.login)));
}

#[test]
fn comments_on_one_side_of_one_line_are_a_thread_across_reviews() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    pr.review(&gitea.reviewer, "COMMENT", "Two things", &[(FILE, 1, "Why?"), (FILE, 2, "Typo")]);
    pr.review(&gitea.owner, "COMMENT", "", &[(FILE, 1, "Because")]);
    let old_side = json!({"path": FILE, "old_position": 1, "body": "Removed?"});
    let review = json!({"event": "COMMENT", "comments": [old_side]});
    repo.api(&gitea.reviewer, "POST", "/pulls/1/reviews", review).ok();

    let facts = read(&forge, &pr);

    assert_eq!(threads(&facts), [vec!["Why?", "Because"], vec!["Typo"], vec!["Removed?"]]);
    let typo = &facts.threads.seen()[1];
    assert_eq!((&*typo.location.path, typo.location.line), (FILE, Some(2)));
    assert!(facts.repository.cannot_resolve_threads && !typo.viewer_can_resolve);
}

#[test]
fn a_new_finding_on_a_resolved_line_is_open_until_it_is_resolved_too() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let is_resolved = || read(&forge, &pr).threads.known().unwrap()[0].is_resolved;

    let first = pr.review(&gitea.reviewer, "COMMENT", "", &[(FILE, 1, "Why?")]);
    pr.review(&gitea.owner, "COMMENT", "", &[(FILE, 1, "Because")]);
    assert!(!is_resolved());
    pr.resolve(first);
    assert!(is_resolved());

    let second = pr.review(&gitea.reviewer, "COMMENT", "", &[(FILE, 1, "It also leaks")]);
    assert!(!is_resolved());
    pr.resolve(second);
    assert!(is_resolved());
}

#[test]
fn a_draft_is_its_authors_alone_and_dates_from_when_it_is_sent() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("feature");
    let draft = pr.review(&gitea.reviewer, "PENDING", "Hmm", &[(FILE, 1, "Why?")]);
    let drafted_at = Utc::now();

    let own = read(&adapter(gitea, &repo, &gitea.reviewer), &pr);
    let entries = own.activity.known().unwrap();
    assert_eq!(entries.iter().filter(|entry| entry.is_draft() && entry.by_viewer).count(), 2);
    assert_eq!(own.threads.known(), Some(&Vec::new()));
    for other in [&gitea.owner, &gitea.admin] {
        assert_eq!(read(&adapter(gitea, &repo, other), &pr).activity.known(), Some(&Vec::new()));
    }

    eventually("a later second has begun", || Utc::now() - drafted_at > TimeDelta::seconds(1));
    pr.submit_review(&gitea.reviewer, draft, "COMMENT", "Hmm");

    let sent = read(&forge, &pr);
    let late = sent.activity.seen().iter().filter(|entry| entry.at > Some(drafted_at));
    let kinds: Vec<_> = late.map(|entry| entry.kind).collect();
    assert_eq!(kinds, [ActivityKind::Review, ActivityKind::ReviewComment]);
}

#[test]
fn authors_are_tied_to_the_repository_even_for_a_reader_with_no_rights() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    let leaver = gitea.user("leaver");
    for author in [&gitea.owner, &gitea.reviewer, &gitea.outsider, &leaver] {
        pr.comment(author, "Hello");
    }
    gitea.api(&gitea.admin, "DELETE", "/admin/users/leaver", Value::Null).ok();

    let facts = read(&adapter(gitea, &repo, &gitea.outsider), &pr);

    let entries = facts.activity.known().unwrap();
    let ties: Vec<_> = entries.iter().map(|entry| entry.association.clone()).collect();
    let expected = [Association::Owner, Association::Collaborator, Association::None];
    assert_eq!(ties[..3], expected.map(Some));
    assert_eq!((&entries[3].author, &ties[3]), (&None, &None));
}

#[test]
fn after_a_move_to_an_organisation_the_old_name_works_and_its_owner_is_a_member() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    pr.comment(&gitea.owner, "Hello");
    gitea.api(&gitea.owner, "POST", "/orgs", json!({"username": "acme"})).ok();
    repo.call("POST", "/transfer", json!({"new_owner": "acme"}));

    let forge = Adapter::new(connection(gitea, &gitea.reviewer), repo.slug().parse().unwrap());
    let facts = read(&forge, &pr);

    assert_eq!(facts.repository.name_with_owner, format!("acme/{}", repo.name));
    assert_eq!(facts.activity.known().unwrap()[0].association, Some(Association::Member));
}

#[test]
fn comments_that_the_token_may_not_read_are_a_gap_and_not_an_empty_list() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let pr = repo.pr("feature");
    pr.comment(&gitea.reviewer, "Hello");
    let with_scopes = |scopes| adapter(gitea, &repo, &gitea.token(&gitea.owner.login, scopes));

    let narrow = with_scopes(&["read:repository"]);
    let facts = read(&narrow, &pr);
    assert!(facts.activity.is_refused());
    assert!(facts.activity.gap().unwrap().contains("read:issue"));
    assert!(facts.threads.known().is_some() && facts.checks.rows.known().is_some());
    assert!(matches!(narrow.post_comment(&facts, "Hi"), Err(ForgeError::Forbidden(_))));

    let anonymous = read(&with_scopes(&["read:repository", "read:issue"]), &pr);
    assert_eq!(anonymous.activity.known().unwrap()[0].association, Some(Association::Collaborator));
}
