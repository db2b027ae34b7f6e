//! What landing several pull requests through one more asks of GitHub.

use drover_facts::{CheckState, MergeMethod, PrState};
use drover_forge::{Connection, GitHub, NewPull, ReadForge, Scope, Token, WriteError, WriteForge};
use drover_testkit::Hosted;

use super::Hub;

#[test]
fn a_pushed_batch_that_lands_as_a_merge_commit_leaves_its_members_merged() {
    let hosted = Hosted::new(&[], |_, _| ());
    (1..=2).for_each(|number| hosted.open(number, &format!("{number}.txt"), "text"));
    let branch = "batch/main/one";
    hosted.clone.branch(branch);
    hosted.clone.git(&["merge", "--no-ff", "--message=Take 1", "change-1"]);
    hosted.clone.push();
    let connection = Connection::new(
        hosted.github.url().parse().unwrap(),
        Token::new(hosted.github.token()).unwrap(),
    );
    let forge = GitHub::new(connection, Hosted::REPO.parse().unwrap());

    let pull = NewPull {
        branch: branch.into(),
        base: "main".into(),
        title: "Batch".into(),
        ..Default::default()
    };
    let batch = forge.pull_request(forge.open_pull(&pull).unwrap(), Scope::Full).unwrap();
    assert!(
        batch.by_viewer && forge.open_pulls(None).unwrap()[2].branch.as_deref() == Some(branch)
    );
    forge.merge(&batch, batch.head_sha.as_ref().unwrap(), MergeMethod::Merge).unwrap();
    assert!(forge.open_pulls(None).unwrap().iter().map(|it| it.number.0).eq([2]));
    assert_eq!(
        hosted.repo(|repo| repo.pr(1).merge_commit.clone()),
        Some(hosted.origin.git(&["rev-parse", "main"]))
    );
}

#[test]
fn a_strict_base_is_known_and_its_refusal_is_told_from_others() {
    let hub = Hub::with(|pr| _ = pr.repo().ruleset("main").strict());
    hub.repo(|repo| _ = repo.commit("main"));
    let facts = hub.read();
    assert!(facts.rules.seen().requires_up_to_date);
    assert_eq!(
        hub.adapter().merge(&facts, facts.head_sha.as_ref().unwrap(), MergeMethod::Squash),
        Err(WriteError::OutOfDate)
    );
}

#[test]
fn cancelling_and_closing_can_be_repeated() {
    let hub = Hub::with(|pr| _ = pr.running("slow"));
    let (forge, facts) = (hub.adapter(), hub.read());
    for _ in 0..2 {
        assert_eq!(forge.cancel_run(facts.checks.runs.seen()[0].id), Ok(()));
        assert_eq!(forge.close_pull(facts.number), Ok(()));
    }
    let after = hub.read();
    assert_eq!(
        (after.state, &after.checks.rows.seen()[1].state),
        (PrState::Closed, &CheckState::Cancelled)
    );
}
