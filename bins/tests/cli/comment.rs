//! `pr-comment`.

use std::{fs, thread};

use drover_fake_github::{Fault, VIEWER, When};
use drover_testkit::{Run, eventually};
use serde_json::{Value, json};

use crate::classify::{PASSING, verdict};
use crate::stage::{PR, REPO, Stage, json};

fn bodies(stage: &Stage) -> Vec<String> {
    stage.pr(|pr| pr.comments.iter().map(|comment| comment.body.clone()).collect())
}

fn cursor(stage: &Stage) -> Value {
    let path = stage.sandbox.path().join(".sdlc/pr-cursors/38.json");
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_post_is_recorded_with_the_forges_id_and_time_and_is_never_feedback() {
    let stage = Stage::green();
    stage.github.edit(|world| world.set_time(drover_fake_github::time("2031-05-06T07:08:09Z")));
    let posted = json(&stage.run("pr-comment 38 Done. --json"));
    let (id, at) = (posted["id"].as_str().unwrap(), posted["created_at"].as_str().unwrap());
    assert!(at.starts_with("2031-05-06T07:08"), "{at}");

    let cursor = cursor(&stage);
    assert_eq!(cursor["self_posted_at"], json!([at]));
    assert_eq!(cursor["self_posted_ids"][format!("comment:{id}")], at);
    assert_eq!(cursor["last_seen_comment_at"], Value::Null);
    assert_eq!(verdict(&stage), PASSING);

    stage.pr(|pr| _ = pr.comment(VIEWER, "Typed by hand, under the same login."));
    assert_eq!(verdict(&stage), r#"NEEDS-RESPONSE reason="octocat, 1 new comment""#);
}

#[test]
fn the_body_comes_from_an_argument_a_file_or_stdin_and_stays_text() {
    let body = "- \"}) { id } $(true) `ü` \\n\n\n| a | b |";
    let stage = Stage::green();
    stage.sandbox.write("body.md", format!("\u{feff}{body}"));
    Run::of(stage.command("pr-comment 38").arg(body)).success();
    stage.run("pr-comment #38 --body-file body.md").success();
    Run::with_stdin(&mut stage.command("pr-comment feature"), body).success();
    Run::with_stdin(&mut stage.command("pr-comment 38 -"), body).success();
    assert_eq!(bodies(&stage), [body; 4]);
}

#[test]
fn bad_input_and_a_dry_run_post_nothing() {
    let stage = Stage::green();
    for (arguments, code, words) in [
        ("38", 2, "the comment is empty"),
        ("38 --dry-rnu", 2, "looks like a flag"),
        ("38 --body-file absent.md", 1, "absent.md"),
        ("99 Hello.", 1, "check the number"),
        ("38 Hello. --dry-run", 0, "would post 6 characters"),
    ] {
        let run = stage.run(&format!("pr-comment {arguments}"));
        assert!(run.code == code && (run.stdout.clone() + &run.stderr).contains(words), "{run:?}");
    }
    stage.sandbox.write("taken", "a file");
    assert_eq!(stage.run("pr-comment 38 Hello. --cursor-dir taken/cursors").code, 1);
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_refused_post_is_an_error_and_is_not_recorded() {
    let stage = Stage::green();
    stage.github.fault(When::write(), Fault::message(403, "Resource not accessible"));
    let run = stage.run("pr-comment 38 Done.");
    assert!(run.code == 1 && run.stderr.contains("give the token that access"), "{run:?}");
    assert_eq!((stage.github.writes().len(), &cursor(&stage)["self_posted_at"]), (1, &json!([])));
}

#[test]
fn a_post_that_was_killed_is_not_feedback_and_is_not_doubled_by_a_second_try() {
    let stage = Stage::green();
    stage.github.fault(When::write(), Fault::LostReply);
    stage.github.fault(When::read().after(1), Fault::Hang);
    let mut first = stage.command("pr-comment 38 Done.").spawn().unwrap();
    eventually("it looks for its comment", || stage.github.request_count() == 3);
    first.kill().unwrap();
    first.wait().unwrap();

    assert_eq!(verdict(&stage), PASSING);
    stage.run("pr-comment 38 Done.").success();
    assert_eq!(bodies(&stage), ["Done."]);
    assert_eq!(cursor(&stage)["self_posted_at"].as_array().unwrap().len(), 1);
}

#[test]
fn many_posts_and_classifications_at_once_lose_no_entry_and_report_each_stranger_once() {
    const POSTS: usize = 10;
    let stage = &Stage::green();
    stage.github.before(When::write().always(), |world| {
        let mut pr = world.repo(REPO).pr(PR);
        let body = format!("theirs-{}", pr.comments.len());
        pr.comment("alice", &body);
    });
    let classify = || json(&stage.run("pr-classify 38 --json"));
    let mut answers: Vec<Value> = thread::scope(|scope| {
        let start = |post| {
            scope.spawn(move || stage.run(&format!("pr-comment 38 ours-{post}")).success());
            scope.spawn(classify)
        };
        let calls: Vec<_> = (0..POSTS).map(start).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    answers.push(classify());

    let entries = answers.iter().flat_map(|answer| answer["new_activity"].as_array().unwrap());
    let mut reported: Vec<_> = entries.map(|entry| entry["body"].as_str().unwrap()).collect();
    let mut theirs = bodies(stage);
    theirs.retain(|body| body.starts_with("theirs"));
    reported.sort();
    theirs.sort();
    assert_eq!((theirs.len(), reported), (POSTS, theirs.iter().map(String::as_str).collect()));
    assert_eq!(cursor(stage)["self_posted_at"].as_array().unwrap().len(), POSTS);
    assert_eq!(cursor(stage)["self_posted_ids"].as_object().unwrap().len(), POSTS);
}

#[test]
fn a_post_that_cannot_be_printed_is_still_a_success() {
    let stage = Stage::green();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = stage.command("pr-comment 38 --body Done.").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), bodies(&stage)), (Some(0), vec!["Done.".to_owned()]));
}
