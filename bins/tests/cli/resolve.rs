//! `pr-resolve`.

use drover_fake_github::{Conclusion, Fault, Pr, ReviewState, When};
use drover_testkit::{Gitea, Run, Sandbox, eventually};
use serde_json::{Value, json};

use crate::feedback::{LISTED, RABBIT, column, open_keys};
use crate::stage::{Stage, json, on_gitea};

const KEY: &str = "src/db.rs:close-pool-first";
const RESOLVE: &str = "pr-resolve 38 --disposition rows.json";
const REPLY: &str = "addPullRequestReviewThreadReply";

/// A bot's thread, a pushed fix, and the disposition that says so.
fn fixed() -> Stage {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first."));
    let fix = stage.pr(|pr| pr.push());
    decide(&stage, json!([{"dedup_key": KEY, "verdict": "fixed", "commit_sha": fix}]));
    stage
}

fn decide(stage: &Stage, rows: Value) {
    stage.sandbox.write("rows.json", rows.to_string());
}

/// How many comments each thread has, and whether it is resolved.
fn threads(stage: &Stage) -> Vec<(usize, bool)> {
    stage.pr(|pr| {
        pr.threads.iter().map(|it| (it.comments.len(), it.resolved_by.is_some())).collect()
    })
}

fn writes(stage: &Stage) -> Vec<String> {
    stage.github.writes().iter().map(|write| write.name()).collect()
}

#[test]
fn every_kind_of_finding_is_answered_once_and_none_of_our_words_is_news() {
    let stage = Stage::green();
    let fix = stage.pr(|pr| {
        pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first.");
        pr.thread(RABBIT, "src/db.rs", 30, "Check for null.");
        pr.thread("maya", "src/db.rs", 40, "Rename it.");
        pr.review(RABBIT, ReviewState::Commented, LISTED);
        let fix = pr.push();
        pr.check("build", Conclusion::Success);
        fix
    });
    decide(
        &stage,
        json!([
            {"dedup_key": KEY, "verdict": "fixed", "commit_sha": fix[..8]},
            {"dedup_key": "src/db.rs:check-null", "verdict": "pushed-back", "reply_draft": "It is a reference."},
            {"dedup_key": "src/db.rs:rename", "verdict": "fixed", "commit_sha": fix},
            {"dedup_key": "src/pool.rs:cap-queue", "verdict": "deferred", "reply_draft": "Needs a limit."},
        ]),
    );
    assert!(stage.run("pr-ready 38").stdout.contains("findings-unanswered"));
    stage.run("pr-classify 38").success();
    let rehearsal = json(&stage.run(&format!("{RESOLVE} --dry-run")));
    assert!(rehearsal["replied"][0]["body"].as_str().unwrap().contains(&fix));
    assert!(writes(&stage).is_empty());

    stage.run(RESOLVE).success();
    let batch = "resolveReviewThread+resolveReviewThread";
    assert_eq!(writes(&stage), ["updatePullRequest", REPLY, REPLY, REPLY, "addComment", batch]);
    assert_eq!(threads(&stage), [(2, true), (2, true), (2, false)]);
    let list = "## Left undone\n\n- `src/pool.rs:cap-queue`: Needs a limit.";
    assert!(stage.pr(|pr| pr.body.contains(list)));
    assert_eq!(open_keys(&stage), json!([]));
    assert_eq!(json(&stage.run("pr-classify 38 --json"))["new_activity"], json!([]));
    assert_eq!(stage.run("pr-ready 38").code, 26, "a person's thread waits for that person");

    stage.run(RESOLVE).success();
    assert_eq!(writes(&stage).len(), 6);
    stage.pr(|pr| _ = pr.reply(2, "maya", "That name is worse."));
    assert_eq!(open_keys(&stage), json!(["src/db.rs:rename"]));
}

#[test]
fn a_fix_that_is_unpushed_or_older_than_the_finding_is_refused() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first."));
    let reviewed = stage.pr(|pr| pr.head.clone());
    for (commit, words) in [("abcdef123", "push the fix first"), (&reviewed, "is not newer")] {
        decide(&stage, json!([{"dedup_key": KEY, "verdict": "fixed", "commit_sha": commit}]));
        let run = stage.run(RESOLVE);
        assert!(run.code == 20 && run.stderr.contains(words), "{run:?}");
    }
    assert!(stage.run(&format!("{RESOLVE} --head abcdef123")).stderr.contains("not abcdef12"));
    decide(&stage, json!([{"dedup_key": KEY, "verdict": "done"}]));
    assert!(stage.run(RESOLVE).stderr.contains("rows.json: row 1"));
    assert!(writes(&stage).is_empty());
}

#[test]
fn words_that_land_between_reading_and_answering_are_never_answered_unread() {
    let changes: [fn(&mut Pr<'_>); 3] = [
        |pr| _ = pr.reply(0, "maya", "The cache leaks too."),
        |pr| _ = pr.threads[0].comments[0].edit("Close the pool first.\n`and the cache`"),
        |pr| _ = pr.thread("maya", "src/db.rs", 7, "Close the pool first!"),
    ];
    for change in changes {
        let stage = fixed();
        assert_eq!(open_keys(&stage), json!([KEY]));
        stage.pr(change);
        let run = stage.run(RESOLVE);
        assert!(run.code == 20 && run.stderr.contains("run pr-feedback again"), "{run:?}");
        assert!(writes(&stage).is_empty());

        assert_eq!(open_keys(&stage), json!([KEY]));
        let fix = stage.pr(|pr| pr.push());
        decide(&stage, json!([{"dedup_key": KEY, "verdict": "fixed", "commit_sha": fix}]));
        stage.run(RESOLVE).success();
        assert_eq!(open_keys(&stage), json!([]));
    }
}

#[test]
fn a_bot_that_notes_the_fix_or_changes_its_boilerplate_holds_up_no_answer() {
    for addition in ["✅ Addressed in commit abc1234", "<!-- fingerprint: 2 -->"] {
        let stage = fixed();
        assert_eq!(open_keys(&stage), json!([KEY]));
        let body = format!("Close the pool first.\n\n{addition}");
        stage.pr(|pr| _ = pr.threads[0].comments[0].edit(&body));
        stage.run(RESOLVE).success();
        assert_eq!(threads(&stage), [(2, true)], "{addition}");
    }
}

#[test]
fn a_persons_objection_in_a_thread_that_we_resolved_is_listed_until_it_is_answered() {
    let stage = fixed();
    stage.run(RESOLVE).success();
    stage.pr(|pr| {
        pr.reply(0, RABBIT, "Thanks for the fix, I have checked it.");
        pr.reply(0, "maya", "Thanks!");
    });
    assert_eq!(open_keys(&stage), json!([]));
    stage.pr(|pr| _ = pr.reply(0, "maya", "Still leaks."));
    let key = "src/db.rs:still-leaks";
    assert_eq!(open_keys(&stage), json!([key]));
    decide(&stage, json!([{"dedup_key": key, "verdict": "pushed-back", "reply_draft": "No."}]));
    stage.run(RESOLVE).success();
    assert_eq!(open_keys(&stage), json!([]));
}

#[test]
fn the_base_can_turn_resolving_off() {
    let stage = fixed();
    let policy = "drover: {loop: {resolve_threads: never}}";
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", policy));
    assert!(stage.run(RESOLVE).success().contains("resolving is turned off"));
    assert_eq!(threads(&stage), [(2, false)]);
}

#[test]
fn a_run_after_a_kill_or_a_refusal_does_only_what_is_left() {
    let stage = fixed();
    stage.github.fault(When::write(), Fault::message(403, "Resource not accessible"));
    assert_eq!((stage.run(RESOLVE).code, threads(&stage)), (1, vec![(1, false)]));

    stage.github.fault(When::write().after(1), Fault::Hang);
    let mut killed = stage.command(RESOLVE).spawn().unwrap();
    eventually("it tries to resolve", || writes(&stage).len() == 3);
    killed.kill().unwrap();
    killed.wait().unwrap();
    stage.run(RESOLVE).success();
    assert_eq!(threads(&stage), [(2, true)]);
}

#[test]
fn on_gitea_a_finding_is_reviewed_listed_fixed_pushed_and_answered() {
    let Some(gitea) = Gitea::shared() else { return };
    let (sandbox, repo) = (Sandbox::new(), gitea.repo());
    let pr = repo.pr("pool");
    let clone = repo.clone_in(&sandbox);
    clone.switch("pool");
    let run = |line: &str, stdin: &str| {
        Run::with_stdin(&mut on_gitea(&sandbox, &clone, &gitea.owner, line), stdin)
    };
    let inline = ("pool.txt", 2, "Shout here.\n```suggestion\nTWO\n```");
    pr.review(&gitea.reviewer, "COMMENT", "Add a benchmark.", &[inline]);

    let keys = column(&run("pr-feedback", ""), "dedup_key");
    assert_eq!(keys[0], "pool.txt:shout-here");
    let patch = run("pr-feedback --patch", "").stdout;
    Run::with_stdin(clone.command("git").arg("apply"), patch).success();
    clone.git(&["commit", "-am", "Shout"]);
    let rows = json!([
        {"dedup_key": keys[0], "verdict": "fixed", "commit_sha": clone.head()},
        {"dedup_key": keys[1], "verdict": "deferred", "reply_draft": "It needs a quiet runner."},
    ]);
    let resolve = || run("pr-resolve --disposition -", &rows.to_string());
    assert_eq!(resolve().code, 20, "the fix is not pushed");

    clone.push();
    let receipt = resolve();
    receipt.success();
    assert_eq!(json(&receipt)["replied"][0]["dedup_key"], keys[0]);
    let all = run("pr-feedback --all", "");
    assert_eq!((column(&all, "dedup_key"), column(&all, "answered")), (keys, json!([true, true])));
    assert!(column(&all, "replies")[0][0]["body"].as_str().unwrap().contains(&clone.head()));
    assert!(pr.get()["body"].as_str().unwrap().contains("It needs a quiet runner."));
    let again = json(&resolve());
    assert_eq!((&again["replied"], &again["comment"]), (&json!([]), &Value::Null));
}

#[test]
fn a_bug_told_in_prose_stops_the_merge_until_a_comment_cites_its_key() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.comment("claude[bot]", "The second caller reads the pool after it has been closed.");
        pr.comment("claude[bot]", "I read the migration too, and found no problems.");
        pr.comment("vercel[bot]", "Your preview is ready: https://38.example.com");
    });
    let key = "claude:second-caller-reads-pool-after-has";
    assert_eq!(open_keys(&stage), json!([key]));
    assert!(stage.run("pr-merge 38").code != 0 && writes(&stage).is_empty());
    Run::of(stage.command("pr-comment 38").arg(format!("{key}: it holds a clone."))).success();
    stage.run("pr-merge 38").success();
}

#[test]
fn on_gitea_a_deferral_does_not_close_the_issue_that_it_defers_to() {
    let Some(gitea) = Gitea::shared() else { return };
    let (sandbox, repo) = (Sandbox::new(), gitea.repo());
    repo.call("POST", "/issues", json!({"title": "Benchmark the pool"}));
    let pr = repo.pr("pool");
    pr.comment(&gitea.reviewer, "Add a benchmark.");
    let clone = repo.clone_in(&sandbox);
    let command = |line| on_gitea(&sandbox, &clone, &gitea.owner, line);
    let key = &column(&Run::of(&mut command("pr-feedback 2")), "dedup_key")[0];
    let rows = json!([{"dedup_key": key, "verdict": "deferred", "reply_draft": "We fix #1 next."}]);
    Run::with_stdin(&mut command("pr-resolve 2 --disposition -"), rows.to_string()).success();
    pr.wait_until_mergeable();
    pr.merge();
    assert!(pr.get()["merged"] == true && pr.get()["body"].as_str().unwrap().contains("#1"));
    assert_eq!(repo.get("/issues/1")["state"], "open");
}

#[test]
fn a_verdict_is_given_in_the_middle_of_a_long_run_of_replies() {
    let stage = Stage::green();
    stage.pr(|pr| {
        (1..=60).for_each(|line| _ = pr.thread("alice", &format!("src/{line}.rs"), line, "Why?"))
    });
    let findings = json(&stage.run("pr-feedback 38"));
    let row = |it: &serde_json::Value| serde_json::json!({"dedup_key": it["dedup_key"], "verdict": "pushed-back", "reply_draft": "Because."});
    let rows =
        serde_json::Value::from_iter(findings["findings"].as_array().unwrap().iter().map(row));
    let mut command = stage.command("pr-resolve 38 --disposition");
    let mut child =
        command.arg(stage.sandbox.write("rows.json", rows.to_string())).spawn().unwrap();
    drover_testkit::eventually("it has begun", || !stage.github.writes().is_empty());
    let (verdict, replies) = (stage.run("pr-classify 38"), stage.github.writes().len());
    child.kill().and(child.wait()).unwrap();
    assert!(
        verdict.success().starts_with("NEEDS-RESPONSE") && replies < 60,
        "{replies} {verdict:?}"
    );
}
