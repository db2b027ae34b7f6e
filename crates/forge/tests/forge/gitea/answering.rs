//! What a review is about, and the answers to it.

use drover_facts::Association;
use drover_forge::{ReadForge, WriteForge};
use drover_testkit::Gitea;
use serde_json::json;

use super::{fresh, read};

#[test]
fn a_review_is_read_and_answered_and_a_draft_is_never_sent_by_a_reply() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let pr = repo.pr("pool");
    pr.review(&gitea.reviewer, "COMMENT", "", &[("pool.txt", 2, "Why?")]);
    repo.call("POST", &format!("/issues/{}/reactions", pr.number), json!({"content": "eyes"}));
    repo.call("POST", "/actions/variables/ROUNDS", json!({"value": "2"}));
    let facts = read(&forge, &pr);

    let extras = forge.review_extras(&facts).unwrap();
    assert_eq!(extras.reactions[0].content, "eyes");
    assert_eq!(extras.author_association, Some(Association::Owner));
    let commits = forge.pull_commits(&facts).unwrap();
    assert_eq!((commits.len(), commits[0].committed_at), (1, extras.head_committed_at));
    assert_eq!(
        forge.file_changes(facts.number).unwrap()[0].added.as_deref(),
        Some("one\ntwo\nthree\n")
    );
    assert_eq!(forge.file_at(&commits[0].sha, "absent/file"), Ok(None));
    assert_eq!((forge.variable("ROUNDS"), forge.variable("NO")), (Ok(Some("2".into())), Ok(None)));
    assert!(forge.team_members("nobody/core").unwrap_err().to_string().contains("not found"));

    let thread = &facts.threads.seen()[0];
    let reply = forge.reply(&facts, thread, "Because.").unwrap();
    forge.edit_comment(&forge.post_comment(&facts, "First.").unwrap(), "Second.").unwrap();
    forge.request_review(&facts, &gitea.reviewer.login).unwrap();
    let after = read(&forge, &pr);
    let written = |body: &str| after.activity.seen().iter().find(|entry| entry.body == body);
    let shown = written("Because.").unwrap();
    assert_eq!((&shown.id, &shown.thread_id), (&reply.id, &reply.thread_id));
    assert!(written("Second.").is_some() && after.review_requests.seen().len() == 1);

    pr.review(&gitea.owner, "PENDING", "Unsent.", &[("pool.txt", 1, "Hm.")]);
    assert!(forge.reply(&facts, thread, "Again.").unwrap_err().to_string().contains("unsent"));
}
