//! `pr-watch`.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{Fault, Pr, When};
use drover_testkit::{Gitea, Run, Sandbox};
use serde_json::{Value, json};

use crate::stage::{PR, REPO, Stage, json, on_gitea};

pub(crate) const QUICKLY: &str = "--interval 10ms --timeout 60";

/// Changes the pull request just before a later tick; the next one is tick 0.
pub(crate) fn at_tick(stage: &Stage, tick: u64, change: fn(&mut Pr<'_>)) {
    let probe = When::containing("query Probe").after(tick);
    stage.github.before(probe, move |world| change(&mut world.repo(REPO).pr(PR)));
}

#[test]
fn it_is_silent_until_the_checks_finish_and_reads_only_what_changed() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.running("test"));
    at_tick(&stage, 4, |pr| _ = pr.check("test", Success));
    let run = stage.run(&format!("pr-watch 38 --until checks {QUICKLY}"));
    assert_eq!((run.code, run.stdout.lines().count(), run.stderr.as_str()), (0, 1, ""));
    let answer = json(&run);
    assert_eq!(
        (&answer["outcome"], &answer["prs"][0]["ready"]),
        (&json!("happened"), &json!(true))
    );
    let requests = stage.github.requests();
    let count = |name| requests.iter().filter(|request| request.name() == name).count();
    assert_eq!((count("Probe"), count("PullRequest")), (5, 2));
}

#[test]
fn fail_fast_ends_on_one_red_check_among_many_pull_requests() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.running("test"));
    stage.repo(|repo| _ = repo.open_pr(39, "slow").running("test"));
    at_tick(&stage, 1, |pr| _ = pr.check("test", Failure));
    let run = stage.run(&format!("pr-watch --until checks --fail-fast {QUICKLY}"));
    assert_eq!((run.code, &json(&run)["prs"][0]["reason"]), (20, &json!("checks-failed: test")));
}

#[test]
fn a_change_among_many_gives_only_its_delta() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.typical_pr(39));
    at_tick(&stage, 1, |pr| _ = pr.check("lint", Success));
    let prs = json(&stage.run(&format!("pr-watch {QUICKLY}")))["prs"].take();
    let changes = json!([{ "path": "/checks/lint", "previous": null, "current": "passed" }]);
    assert_eq!((prs.as_array().unwrap().len(), &prs[0]["changes"]), (1, &changes));
}

#[test]
fn follow_streams_each_change_until_the_merge() {
    let stage = Stage::green();
    at_tick(&stage, 1, |pr| _ = pr.comment("alice", "Nice."));
    at_tick(&stage, 3, |pr| _ = pr.merge());
    let lines = stage.run(&format!("pr-watch 38 --until merged --follow {QUICKLY}")).success();
    let lines: Vec<Value> = lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let events: Vec<_> = lines.iter().map(|line| &line["event"]).collect();
    assert_eq!(events, ["baseline", "change", "change", "end"]);
    assert_eq!(lines[1]["changes"][0]["path"], "/posts/alice");
    assert_eq!(lines[3]["prs"][0]["state"], "merged");
}

#[test]
fn a_short_rate_limit_is_slept_through_and_a_long_one_is_not_pressed() {
    let stage = Stage::green();
    stage.github.fault(When::graphql(), Fault::RateLimited(1));
    stage.run(&format!("pr-watch 38 --until checks {QUICKLY}")).success();

    stage.github.clear_log();
    stage.github.fault(When::graphql().always(), Fault::RateLimited(3600));
    let run = stage.run("pr-watch 38 --until checks --interval 10ms --timeout 300ms");
    assert_eq!((run.code, stage.github.request_count()), (124, 1));
    assert!(json(&run)["fault"].as_str().unwrap().starts_with("rate limited"));
}

#[test]
fn a_timeout_still_gives_the_state_and_mistakes_are_named() {
    let stage = Stage::green();
    let run = stage.run("pr-watch 38 --until merged --timeout 0");
    assert_eq!((run.code, &json(&run)["prs"][0]["state"]), (124, &json!("ready-gates-clean")));
    let mistakes = [
        ("38 99", 1, "has no pull request 99"),
        ("-R acme/nothing", 1, "was not found"),
        ("38 --reviewers nobody", 2, "coderabbit"),
        ("--until never", 2, "checks, merged, change"),
        ("--interval 0", 2, "above zero"),
    ];
    for (arguments, code, words) in mistakes {
        let run = stage.run(&format!("pr-watch {arguments}"));
        assert!(run.code == code && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_table_that_is_drawn_over_itself() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.running("test"));
    at_tick(&stage, 1, |pr| _ = pr.check("test", Failure));
    let watch = stage.command("pr-watch");
    let mut script = stage.sandbox.command("script");
    script.envs(watch.get_envs().filter_map(|(name, value)| Some((name, value?))));
    script.env("WATCH", watch.get_program()).env("NO_COLOR", "1");
    let line = format!("\"$WATCH\" 38 --until checks --fail-fast {QUICKLY}");
    let run = Run::of(script.args(["--quiet", "--return", "--command", &line, "/dev/null"]));
    let (first, last) = run.stdout.split_once("\x1b[2F\x1b[J").expect(&run.stdout);
    assert!(first.contains("#38  waiting  1/2") && first.contains("checks-pending"), "{first}");
    assert!(last.contains("#38  needs-work  1/2") && last.contains("#38 checks-failed: test"));
    assert_eq!(run.code, 20);
}

#[test]
fn on_gitea_a_monitor_follows_a_pull_request_to_its_merge() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let pr = repo.pr("feature");
    pr.status("ci", "pending");
    let review = pr.review(&gitea.reviewer, "COMMENT", "", &[("feature.txt", 1, "Why?")]);
    pr.wait_until_mergeable();
    let clone = repo.clone_in(&sandbox);
    let watch = |flags: &str| {
        let line = format!("pr-watch {} --interval 100ms {flags}", pr.number);
        Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, &line))
    };

    // Each change is made once the watch has stored its first look, so only a probe can show it.
    let wake_for = |id: &str, change: &dyn Fn()| {
        let stored = clone.path().join(format!(".sdlc/monitors/{id}.json"));
        std::thread::scope(|scope| {
            let run = scope.spawn(|| watch(&format!("--monitor {id} --timeout 60")));
            drover_testkit::eventually("the baseline is stored", || stored.exists());
            change();
            json(&run.join().unwrap())["state_delta"].to_string()
        })
    };
    assert!(wake_for("checks", &|| pr.status("ci", "success")).contains("/checks/ci"));
    assert!(wake_for("threads", &|| pr.resolve(review)).contains("/open_threads/"));
    assert!(wake_for("merge", &|| pr.merge()).contains("\"merged\""));
    assert_eq!(watch("--until merged --timeout 0").code, 0);
}
