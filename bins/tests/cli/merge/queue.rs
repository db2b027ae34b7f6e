//! The merge queue.

use drover_fake_github::Conclusion::Success;
use drover_fake_github::{Fault, When};

use super::{WATCH, expect, writes};
use crate::stage::{PR, REPO, Stage};
use crate::states::policy;

const ENQUEUE: &str = "enqueuePullRequest";

fn queued_base() -> Stage {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.merge_queue("main"));
    stage
}

/// With 38 and 39 both touching `migrations/`, and 40 not.
fn coupled() -> Stage {
    let stage = queued_base();
    policy(&stage, "drover: {merge: {coupled: [migrations/]}}");
    stage.repo(|repo| {
        repo.pr(PR).changes(&["migrations/1.sql"]);
        repo.open_pr(39, "second").changes(&["db/migrations/2.sql"]).check("build", Success);
        repo.open_pr(40, "apart").check("build", Success);
    });
    stage
}

#[test]
fn it_is_enqueued_once_at_its_head_and_keeps_its_branch_until_merged() {
    let stage = queued_base();
    expect(&stage, "38 --direct", 26, "leave out --direct");
    expect(&stage, "38 --queue", 10, "#38 enqueued: at position 1");
    expect(&stage, "38", 11, "#38 queued");
    assert_eq!(writes(&stage), [ENQUEUE]);
    assert!(stage.github.writes()[0].body.contains(&stage.pr(|pr| pr.head.clone())));

    stage.repo(|repo| repo.advance_queue("main"));
    expect(&stage, "38", 0, "deleted the branch feature");
}

#[test]
fn a_watch_follows_it_to_merged() {
    let stage = queued_base();
    stage.repo(|repo| repo.merge_queue("main").auto_after = Some(6));
    expect(&stage, &format!("38 {WATCH}"), 0, "#38 merged as");
    assert_eq!(writes(&stage), [ENQUEUE, "updateRefs"]);
}

#[test]
fn an_ejection_names_the_groups_failing_checks_and_each_head_gets_one_more_try() {
    let stage = queued_base();
    stage.repo(|repo| {
        let queue = repo.merge_queue("main");
        (queue.auto_after, queue.failures) = (Some(4), vec![(PR, "e2e".into())]);
    });
    expect(&stage, &format!("38 {WATCH}"), 20, "(failed_checks); failing in its group: e2e");
    assert_eq!(writes(&stage), [ENQUEUE]);

    stage.repo(|repo| repo.merge_queue("main").auto_after = None);
    expect(&stage, "38", 10, "for a last try");
    stage.pr(|pr| _ = pr.eject("failed_checks", &["e2e"]));
    expect(&stage, "38", 26, "2 times at this head");
    assert_eq!(writes(&stage), [ENQUEUE, ENQUEUE]);

    stage.github.edit(|world| world.advance(5));
    stage.pr(|pr| {
        pr.push();
        pr.check("build", Success);
    });
    assert!(!expect(&stage, "38", 10, "enqueued").contains("last try"));
}

#[test]
fn a_persons_dequeue_ends_the_watch_and_is_never_undone() {
    let stage = queued_base();
    stage.pr(|pr| _ = pr.enqueue());
    stage.github.before(When::any().after(4), |world| _ = world.repo(REPO).pr(PR).dequeue("alice"));
    for _ in 0..2 {
        expect(&stage, &format!("38 {WATCH}"), 26, "alice took it out of the merge queue");
    }
    assert!(writes(&stage).is_empty());
}

#[test]
fn a_push_between_the_verdict_and_the_enqueue_is_not_enqueued() {
    let stage = queued_base();
    stage.github.before(When::write(), |world| _ = world.repo(REPO).pr(PR).push());
    expect(&stage, "38", 21, "no-checks");
    assert!(!stage.pr(|pr| pr.is_queued()));
}

#[test]
fn an_enqueue_that_queues_nothing_is_not_reported_as_enqueued() {
    let stage = queued_base();
    stage.repo(|repo| repo.merge_queue("main").swallows = true);
    expect(&stage, "38", 11, "#38 waiting: the forge accepted the request and does not yet show");
}

#[test]
fn coupled_pull_requests_are_never_in_the_queue_together() {
    let stage = coupled();
    let wait = "#39 waiting: #38 is in the merge queue and also touches migrations/";
    expect(&stage, "38 39 40", 11, wait);
    expect(&stage, "39 --dry-run", 11, wait);
    let queued = stage.repo(|repo| [38, 39, 40].map(|number| repo.pr(number).is_queued()));
    assert_eq!(queued, [true, false, true]);

    stage.repo(|repo| repo.merge_queue("main").auto_after = Some(8));
    expect(&stage, &format!("38 39 40 {WATCH}"), 0, "#39 merged");
}

#[test]
fn files_that_cannot_be_read_are_not_taken_to_be_uncoupled() {
    let stage = coupled();
    stage.github.fault(When::containing("/files").always(), Fault::message(403, "no"));
    expect(&stage, "38", 26, "refused");
    assert!(writes(&stage).is_empty());
}
