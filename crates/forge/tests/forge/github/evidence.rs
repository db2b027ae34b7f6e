//! What the rules on holds, CI, stacks and lasting branches are given to go on.

use drover_facts::{Actor, Change, CheckState, MergeMethod, PrNumber, PrState, Sha};
use drover_fake_github::{Conclusion, Fault, Permission, StatusState, TokenKind, When, ago};
use drover_forge::{NewPull, ReadForge, WriteError, WriteForge};

use super::{Hub, REPO, gaps_in};

#[test]
fn holds_and_their_authors_come_in_the_one_request() {
    let hub = Hub::with(|pr| {
        pr.label_by("maya", "on hold").label("gone").unlabel("gone").arm_auto_merge("sam");
        pr.at(ago(60)).draft().ready_for_review().request_review("rex");
        pr.comment("maya", "Wait.").minimize("outdated");
        pr.head_commit().file("sdlc.yaml", "drover: {}");
        pr.repo().delete_branch_on_merge = true;
    });
    let facts = hub.read();
    assert_eq!(hub.requests(), ["PullRequest"]);
    assert_eq!(facts.labels.known().unwrap(), &["on hold"]);
    assert_eq!(
        facts.last(&Change::Labeled("on hold".into())).unwrap().by,
        Some(Actor::person("maya"))
    );
    assert!(facts.last(&Change::ReadyForReview).unwrap().at <= ago(60));
    assert!(facts.last(&Change::ReviewRequested(Actor::person("rex"))).is_some());
    assert!(facts.activity.seen()[0].is_hidden && facts.repository.deletes_merged_branches);
    assert_eq!(facts.auto_merge.unwrap().by, Some(Actor::person("sam")));
    assert_eq!((facts.head_policy, facts.policy), (Some("drover: {}".into()).into(), None.into()));
}

#[test]
fn a_change_of_base_is_dated_whoever_made_it_and_however_long_the_timeline_is() {
    let hub = Hub::with(|pr| (0..120).for_each(|it| _ = pr.label(&format!("area-{it}"))));
    hub.repo(|repo| {
        repo.open_pr_onto(2, "upper", "feature");
        repo.branch("next");
        repo.pr(1).retarget("next");
    });
    let facts = hub.read();
    assert_eq!(
        (facts.labels.known().unwrap().len(), facts.former_bases().next().unwrap().0),
        (120, "main")
    );
    assert_eq!(hub.try_read(2).unwrap().base_changed_at(), None);

    hub.repo(|repo| {
        repo.delete_branch_on_merge = true;
        repo.pr(1).merge();
    });
    let (child, parent) = (hub.try_read(2).unwrap(), hub.read().head_sha.unwrap());
    assert_eq!((&*child.base_ref, child.former_bases().next().unwrap().0), ("next", "feature"));
    assert_eq!(hub.adapter().contains(&child.head_sha.unwrap(), &parent), Ok(true));
    assert_eq!(hub.adapter().contains(&child.base_sha.unwrap(), &parent), Ok(false));
}

#[test]
fn checks_are_the_heads_though_the_list_of_commits_ends_with_another() {
    let hub = Hub::with(|pr| {
        pr.push();
        (0..105).for_each(|job| _ = pr.check(&format!("job-{job}"), Conclusion::Failure));
        pr.commits_trail = true;
    });
    let facts = hub.read();
    assert_eq!(
        (&facts.checks.commit, facts.checks.rows.known().unwrap().len()),
        (&facts.head_sha, 105)
    );
}

#[test]
fn a_run_that_the_pull_request_does_not_show_has_its_event_and_no_rows() {
    let hub = Hub::with(|pr| {
        pr.new_run("Manual").event("workflow_dispatch").check("deploy", Conclusion::Failure);
        pr.app("in-house").private_app().check("scan", Conclusion::Success);
    });
    let checks = hub.read().checks;
    assert!(checks.rows.known().unwrap().iter().map(|row| &row.name).eq(["build", "scan"]));
    assert_eq!(checks.runs.known().unwrap()[1].event, "workflow_dispatch");
}

#[test]
fn a_status_on_the_test_merge_commit_replaces_its_namesake_on_the_head() {
    let hub = Hub::with(|pr| {
        pr.status("jenkins", StatusState::Success);
        pr.test_merge_status("jenkins", StatusState::Failure);
    });
    let rows = hub.read().checks.rows.known().unwrap().clone();
    let rows: Vec<_> = rows.iter().map(|row| (row.name.as_str(), &row.state)).collect();
    assert_eq!(rows, [("build", &CheckState::Success), ("jenkins", &CheckState::Failure)]);
}

#[test]
fn the_checks_of_a_base_and_the_signs_of_ci_can_be_had_by_any_token() {
    let hub = Hub::new();
    hub.repo(|repo| _ = repo.new_run("main", "CI").check("build", Conclusion::Failure));
    let facts = hub.read();
    let base = || hub.adapter().checks_of(facts.base_sha.as_ref().unwrap()).unwrap();
    assert_eq!(base().rows.known().unwrap()[0].state, CheckState::Failure);
    assert_eq!(hub.adapter().ci_signs(&facts).unwrap().recent[0][0].name, "build");

    hub.fake.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    assert_eq!(base().runs.known().unwrap()[0].state, CheckState::Failure);
    assert!(hub.adapter().ci_signs(&facts).unwrap().has_pull_workflows);
    assert!(hub.adapter().checks_of(&Sha::from("f".repeat(40))).unwrap().runs.seen().is_empty());
}

#[test]
fn a_dependency_is_found_in_any_repository() {
    let hub = Hub::new();
    hub.fake.edit(|world| _ = world.repo("acme/gears").open_pr(7, "teeth").merge());
    let state =
        |repo: &str, number| hub.adapter().pull_state(&repo.parse().unwrap(), PrNumber(number));
    assert_eq!(
        [state(REPO, 1), state("acme/gears", 7)],
        [PrState::Open, PrState::Merged].map(|it| Ok(Some(it)))
    );
    assert_eq!([state(REPO, 7), state("acme/absent", 7)], [Ok(None), Ok(None)]);
}

#[test]
fn a_branch_says_how_often_it_was_merged_and_its_layer_what_was_merged() {
    let hub = Hub::with(|pr| _ = pr.merge());
    hub.repo(|repo| {
        repo.open_pr(2, "feature").merge();
        repo.open_pr_onto(3, "upper", "feature");
    });
    let branch = |name| hub.adapter().branch(name).unwrap().unwrap();
    assert_eq!((branch("feature").merged_pulls, branch("upper").merged_pulls), (2, 0));
    assert!(branch("main").is_default && !branch("feature").is_default);
    let (parent, layer) =
        (hub.try_read(2).unwrap(), hub.try_read(3).unwrap().stack.seen().below[0].clone());
    assert_eq!(
        (layer.head_sha, layer.merge_commit_sha, layer.merged_pulls),
        (parent.head_sha, parent.merge_commit_sha, 2)
    );
}

#[test]
fn protection_that_is_hidden_from_an_admin_or_unreadable_is_still_protection() {
    let hub = Hub::with(|pr| pr.repo().protect("feature").require("build").exempts_admins = true);
    hub.repo(|repo| {
        repo.open_pr_onto(2, "upper", "feature");
        repo.permission = Permission::Admin;
    });
    hub.fake.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    let branch = |name| hub.adapter().branch(name).unwrap().unwrap();
    assert!(branch("feature").protected && !branch("upper").protected);
    let facts = hub.try_read(2).unwrap();
    assert_eq!(
        (facts.stack.known().unwrap().below.len(), facts.rules.seen().required_checks.len()),
        (0, 1)
    );

    hub.fake.fault(When::rest().always(), Fault::message(403, "Resource not accessible"));
    assert!(branch("upper").protected && branch("upper").protection_gap.is_some());
}

#[test]
fn a_stack_of_any_depth_has_a_bottom() {
    let hub = Hub::new();
    hub.repo(|repo| {
        repo.open_pr_onto(2, "b2", "feature");
        (3..=103)
            .for_each(|it| _ = repo.open_pr_onto(it, &format!("b{it}"), &format!("b{}", it - 1)));
    });
    assert_eq!(hub.try_read(103).unwrap().stack.known().unwrap().below.len(), 102);
}

#[test]
fn rules_narrow_the_methods_and_name_what_else_may_refuse() {
    for is_classic in [true, false] {
        let hub = Hub::new();
        hub.repo(|repo| {
            repo.ruleset("main").other = vec!["REQUIRED_DEPLOYMENTS".into(), "DELETION".into()];
            if is_classic { repo.protect("main") } else { repo.ruleset("main") }.linear_history();
        });
        let facts = hub.read();
        assert_eq!(
            facts.rules.seen().merge_methods,
            Some(vec![MergeMethod::Squash, MergeMethod::Rebase])
        );
        assert_eq!(facts.rules.seen().other_rules, ["required deployments"]);
        assert_eq!((gaps_in(&facts), facts.viewer_can_merge), (vec![], Some(true)));
    }
}

#[test]
fn no_new_commits_is_done_for_an_update_and_a_refusal_for_a_retarget() {
    let hub = Hub::new();
    hub.repo(|repo| repo.branch("holds-it").tip = repo.tip("feature"));
    let facts = hub.read();
    assert_eq!(hub.adapter().update_branch(&facts, facts.head_sha.as_ref().unwrap()), Ok(()));
    assert!(matches!(
        hub.adapter().retarget(facts.number, "holds-it"),
        Err(WriteError::Refused(_))
    ));
}

#[test]
fn a_dequeue_and_an_unresolve_can_be_repeated() {
    let hub = Hub::with(|pr| _ = pr.enqueue().thread("maya", "a.rs", 1, "Why?").resolve());
    let (forge, facts) = (hub.adapter(), hub.read());
    for _ in 0..2 {
        assert_eq!(forge.dequeue(&facts), Ok(()));
        assert_eq!(forge.unresolve_thread(&facts, &facts.threads.seen()[0]), Ok(()));
    }
    assert!(forge.queue_removals(&facts).unwrap()[0].enqueued_at.is_some());
    let after = hub.read();
    assert!(after.queue_entry.is_none() && !after.threads.seen()[0].is_resolved);
}

#[test]
fn a_new_thread_has_the_id_that_a_reading_shows_and_a_commit_its_author() {
    let hub = Hub::with(|pr| pr.head_commit().author = "maya".into());
    let (forge, facts) = (hub.adapter(), hub.read());
    let opened = forge.open_thread(&facts, "src/change_1.rs", "Start here.").unwrap();
    assert!(
        hub.read().activity.seen().iter().any(|it| it.id == opened.id && it.thread_id.is_some())
    );
    let commit = forge.pull_commits(&facts).unwrap().remove(0);
    assert_eq!(forge.commits_between(&commit.sha, &commit.parents[0]), Ok(vec![commit.clone()]));
    assert_eq!(
        (commit.author.login.unwrap(), commit.parents),
        ("maya".into(), vec![facts.base_sha.unwrap()])
    );
}

#[test]
fn only_a_fork_of_the_same_owner_is_named_in_full() {
    let hub = Hub::new();
    for (owner, is_named) in [("acme", true), ("sam", false)] {
        let (fork_owner, fork_name) = (Some(owner.into()), Some("widgets-lab".into()));
        _ = hub.adapter().open_pull(&NewPull { fork_owner, fork_name, ..Default::default() });
        let sent = hub.fake.writes().pop().unwrap().body;
        assert_eq!(sent.contains(r#""head_repo":"acme/widgets-lab""#), is_named, "{sent}");
    }
}

#[test]
fn only_a_rule_on_deletions_that_binds_the_merger_keeps_a_merged_branch() {
    for (rule, bypass, resists) in
        [("DELETION", false, true), ("DELETION", true, false), ("UPDATE", false, false)]
    {
        let hub = Hub::new();
        hub.repo(|repo| {
            repo.ruleset("feature").other = vec![rule.into()];
            (repo.bypass, repo.delete_branch_on_merge) = (bypass, true);
        });
        assert_eq!(hub.adapter().branch("feature").unwrap().unwrap().resists_deletion, resists);
        hub.repo(|repo| _ = repo.pr(1).merge());
        assert_eq!(hub.adapter().branch("feature").unwrap().is_some(), resists);
    }
}
