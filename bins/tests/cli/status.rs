//! `pr-status`, and with it `pr-ready` on a real Gitea.

use drover_fake_github::{Conclusion, Fault, When};
use drover_testkit::{Gitea, Run, Sandbox};
use serde_json::json;

use crate::ready::blockers;
use crate::stage::{Stage, json, on_gitea};

fn typical_fleet(size: u64) -> Stage {
    let stage = Stage::new();
    stage.repo(|repo| (1..=size).for_each(|number| _ = repo.typical_pr(number)));
    stage
}

fn column(run: &Run, index: usize) -> Vec<&str> {
    run.stdout.lines().map(|line| line.split('\t').nth(index).unwrap()).collect()
}

#[test]
fn a_pipe_gets_one_plain_line_for_each_open_pull_request() {
    let stage = Stage::green();
    stage.pr(|pr| pr.title = "Two\nlines\tand a tab".into());
    stage.repo(|repo| {
        repo.open_pr(39, "red").draft().check("build", Conclusion::Failure);
        repo.pr(39).title = "Red".into();
        repo.open_pr(40, "gone").close();
    });
    assert_eq!(
        stage.run("pr-status").success(),
        "acme/widgets#38\tready-gates-clean\t-\tTwo lines and a tab\n\
         acme/widgets#39\tneeds-work\tchecks-failed,draft\tRed"
    );
    stage.pr(|pr| _ = pr.running("test"));
    assert_eq!(stage.run("pr-status").code, 11);
}

#[test]
fn no_open_pull_requests_is_an_empty_answer() {
    let stage = Stage::new();
    let run = stage.run("pr-status");
    assert_eq!((&*run.success(), &*run.stderr), ("", "No open pull request matches.\n"));
    assert_eq!(json(&stage.run("pr-status --json")), json!({ "prs": [] }));
}

#[test]
fn filters_and_repositories_choose_the_pull_requests() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr(39, "theirs").label("Bug").label("urgent").author = "helper[bot]".into();
        repo.branch("release");
        repo.open_pr_onto(40, "backport", "release").label("bug");
    });
    stage.github.edit(|world| _ = world.repo("acme/gadgets").open_pr(7, "feature"));
    for (arguments, expected) in [
        ("--author @me", "widgets#38 widgets#40"),
        ("--author Helper[bot]", "widgets#39"),
        ("--label bug", "widgets#39 widgets#40"),
        ("--label bug --label urgent", "widgets#39"),
        ("--label bug,urgent", "widgets#39"),
        ("--author @ME", "widgets#38 widgets#40"),
        ("--base release", "widgets#40"),
        ("38 39 --label bug", "widgets#39"),
        ("38 #38 feature acme/gadgets#7", "widgets#38 gadgets#7"),
        ("-R acme/gadgets -R acme/widgets --base main", "gadgets#7 widgets#38 widgets#39"),
    ] {
        let run = stage.run(&format!("pr-status {arguments}"));
        assert_eq!(column(&run, 0).join(" ").replace("acme/", ""), expected, "{arguments}");
    }
}

#[test]
fn an_unreadable_pull_request_or_repository_does_not_hide_the_others() {
    let stage = typical_fleet(3);
    let run = stage.run("pr-status -R acme/absent -R acme/widgets");
    assert_eq!((run.code, column(&run, 2)), (1, vec!["-"; 3]));
    assert!(run.stderr.contains("acme/absent was not found"), "{run:?}");

    stage.repo(|repo| repo.pr(2).unreadable = true);
    for arguments in ["1 2 3", "", "--author @me --base main"] {
        let run = stage.run(&format!("pr-status {arguments}"));
        assert_eq!((run.code, column(&run, 2)), (1, vec!["-", "incomplete", "-"]), "{arguments}");
        assert!(run.stderr.contains("refused"), "{run:?}");
    }
}

#[test]
fn a_rate_limit_part_way_keeps_what_was_read_and_says_to_wait() {
    let stage = typical_fleet(30);
    stage.github.fault(When::containing("pr26:").always(), Fault::RateLimited(900));
    let run = stage.run("pr-status");
    assert_eq!((run.code, column(&run, 2)), (11, [vec!["-"; 25], vec!["incomplete"; 5]].concat()));
    assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
}

#[test]
fn a_hundred_typical_pull_requests_cost_at_most_8_requests_and_20_points() {
    let stage = typical_fleet(100);
    let cost_of = |red: usize| {
        stage.github.clear_log();
        let run = stage.run("pr-status");
        let expected = [vec!["needs-work"; red], vec!["ready-gates-clean"; 100 - red]];
        assert_eq!(column(&run, 1), expected.concat());
        (stage.github.request_count(), stage.github.points())
    };
    let (requests, points) = cost_of(0);
    assert!(requests == 5 && points <= 20, "{requests} requests, {points} points");

    stage.repo(|repo| (1..=30).for_each(|it| _ = repo.pr(it).check("job-1", Conclusion::Failure)));
    let (requests, points) = cost_of(30);
    // One more for the annotations of the red jobs, and one for their base.
    assert!(requests == 7 && points <= 20, "{requests} requests, {points} points");

    stage.github.edit(|world| world.max_deep_prs = Some(8));
    let (requests, _) = cost_of(30);
    // The first four batches go side by side, and each may time out.
    assert!(requests <= 26, "{requests} requests");
}

#[test]
fn a_thousand_cost_at_most_ten_times_as_much() {
    let cost_of = |size: usize| {
        let stage = typical_fleet(size as u64);
        assert_eq!(column(&stage.run("pr-status"), 1), vec!["ready-gates-clean"; size]);
        (stage.github.request_count(), stage.github.points())
    };
    let (hundred, thousand) = (cost_of(100), cost_of(1000));
    assert!(
        thousand.0 <= 10 * hundred.0 && thousand.1 <= 10 * hundred.1,
        "{hundred:?} {thousand:?}"
    );
}

#[test]
fn on_gitea_pr_status_and_pr_ready_agree_on_each_state() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let states = ["green", "red", "running", "silent", "objected", "questioned"];
    let [green, red, running, _, objected, questioned] = states.map(|branch| repo.pr(branch));
    [&green, &objected, &questioned].iter().for_each(|pr| pr.status("ci", "success"));
    red.status("ci", "failure");
    running.status("ci", "pending");
    objected.review(&gitea.reviewer, "REQUEST_CHANGES", "No.", &[]);
    questioned.review(&gitea.reviewer, "COMMENT", "", &[("questioned.txt", 1, "Why?")]);
    questioned.wait_until_mergeable();

    let clone = repo.clone_in(&sandbox);
    let run = |line: &str| Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, line));
    let all = run("pr-status --json --author @me");
    assert_eq!(all.code, 11, "{all:?}");
    let expected = [
        ("", 0),
        ("checks-failed", 20),
        ("checks-pending", 11),
        ("checks-missing", 11),
        ("changes-requested", 20),
        ("threads-unresolved", 20),
    ];
    for (place, (branch, (code, exit))) in states.iter().zip(expected).enumerate() {
        let one = run(&format!("pr-ready {branch} --json"));
        assert_eq!((&*blockers(&json(&one)).join(" "), one.code), (code, exit), "{branch}");
        assert_eq!(json(&all)["prs"][place], json(&one));
    }
}

#[test]
fn a_name_that_leads_nowhere_does_not_hide_the_others() {
    let run = Stage::green().run("pr-status no-such-branch 38 unnamed.test/acme/widgets#1");
    assert_eq!((run.code, column(&run, 0)), (1, vec!["acme/widgets#38"]));
    assert!(
        run.stderr.contains("no-such-branch") && run.stderr.contains("unnamed.test"),
        "{run:?}"
    );
}
