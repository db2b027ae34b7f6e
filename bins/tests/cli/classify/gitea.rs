//! One pull request's life on a real Gitea, from a real clone.

use drover_testkit::{Gitea, Run, Sandbox, eventually};

use super::PASSING;
use crate::stage::on_gitea;

#[test]
fn on_gitea_one_pull_request_goes_through_six_verdicts() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let pr = repo.pr("feature");
    pr.status("ci", "success");
    pr.wait_until_mergeable();
    let clone = repo.clone_in(&sandbox);
    let run = |line: &str| Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line)).success();
    let verdict = || run("pr-classify 1");
    assert_eq!(verdict(), PASSING);

    pr.comment(&gitea.reviewer, "Why?");
    run("pr-comment feature Because.");
    let reviewer = &gitea.reviewer.login;
    assert_eq!(verdict(), format!("NEEDS-RESPONSE reason=\"{reviewer}, 1 new comment\""));
    assert_eq!(repo.get("/issues/1/comments")[1]["body"], "Because.");
    assert_eq!(verdict(), PASSING);

    pr.status("ci", "failure");
    assert_eq!(verdict(), r#"CI-FAILED reason="ci""#);
    pr.status("ci", "success");

    // It never fetches, so the base has not moved until the clone says so.
    repo.commit("main", "other.txt", "Unrelated.");
    assert_eq!(verdict(), PASSING);
    clone.fetch();
    assert_eq!(verdict(), r#"BEHIND reason="1 commit behind main""#);

    repo.commit("main", "feature.txt", "Another text.");
    let conflict = r#"CONFLICTS reason="head branch feature conflicts with base main""#;
    eventually("the conflict is reported", || verdict() == conflict);

    clone.fetch();
    clone.switch("feature");
    clone.git(&["merge", "-X", "ours", "--no-edit", "origin/main"]);
    clone.push();
    pr.wait_until_mergeable();
    pr.merge();
    let merged = verdict();
    assert!(merged.starts_with("MERGED reason=\"merged at 20"), "{merged}");
    assert!(merged.ends_with("Z; task=feature\""), "{merged}");
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
}
