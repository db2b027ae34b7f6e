//! `pr-journal`, and what the other commands leave in it.

use std::fs;

use drover_fake_github::{Conclusion, Fault, When};
use drover_testkit::{Hosted, Run, story};

use crate::stage::{Stage, json};

#[test]
fn the_digest_opens_with_what_needs_a_person_and_a_story_has_each_write() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr(39, "red").check("build", Conclusion::Failure);
        repo.open_pr(40, "held").label("do-not-merge").check("build", Conclusion::Success);
    });
    let head = stage.pr(|pr| pr.head[..8].to_owned());
    stage.run("pr-merge --all --dry-run");
    assert!(
        stage.run("pr-journal").success().starts_with("Nothing is recorded")
            && !stage.sandbox.path().join(".sdlc").exists()
    );
    stage.run("pr-comment 38 Thanks").success();
    stage.run("pr-merge --all");

    stage.github.clear_log();
    let offline = |line| Run::of(stage.command(line).env_remove("GH_TOKEN")).success();
    let digest = offline("pr-journal --since 12h");
    let headings = Vec::from_iter(digest.lines().filter(|line| !line.starts_with(' ')));
    assert_eq!(
        headings,
        [
            "needs-person (1)",
            "needs-work (1)",
            "merged (1)",
            "Total: 1 needs-person, 1 needs-work, 1 merged; 3 writes, 0 fixer rounds"
        ]
    );
    assert!(digest.contains("labelled it `do-not-merge`"), "{digest}");
    let story = offline("pr-journal 38");
    let lines = Vec::from_iter(story.lines().map(|line| line.split_once(' ').unwrap().1));
    assert_eq!(
        lines[..2],
        [
            format!("pr-comment {head} write: comment: Thanks"),
            format!("pr-merge {head} write: merge into main by squash")
        ]
    );
    assert!(
        lines[2].contains(" merged: as ") && lines[2].contains("deleted the branch"),
        "{story}"
    );
    assert!(offline("pr-journal 38 -R acme/other").starts_with("Nothing is recorded"));
    assert_eq!(stage.github.request_count(), 0);
}

#[test]
fn a_write_that_the_forge_refuses_and_a_run_that_fails_are_recorded() {
    let stage = Stage::green();
    stage.repo(|repo| repo.merge_refusals.extend(vec!["A hook said no".to_owned(); 9]));
    stage.run("pr-merge 38");
    assert!(stage.run("pr-journal 38").success().contains(
        "refusal: asked to merge into main by squash, the forge answered: A hook said no"
    ));
    stage.github.edit(|world| world.tokens.clear());
    assert_eq!(stage.run("pr-loop --all").code, 1);
    assert!(stage.run("pr-journal").success().contains("a run failed in github.com/acme/widgets"));
}

#[test]
fn a_write_is_on_record_although_its_sender_is_killed_before_the_reply() {
    let stage = Stage::green();
    stage.github.fault(When::write(), Fault::Hang);
    let mut child = stage.command("pr-merge 38").spawn().unwrap();
    drover_testkit::eventually("the merge is sent", || !stage.github.writes().is_empty());
    child.kill().and(child.wait()).unwrap();
    let digest = stage.run("pr-journal").success();
    assert!(
        digest.contains("no outcome recorded (1)") && digest.contains("merge into main"),
        "{digest}"
    );
}

#[test]
fn a_journal_that_cannot_be_written_stops_no_merge() {
    let stage = Stage::green();
    stage.sandbox.write(".sdlc/journal.jsonl/in-the-way", "");
    for line in ["pr-comment 38 Thanks", "pr-merge 38"] {
        let run = stage.run(line);
        assert!(
            run.code == 0 && run.stderr.matches("the journal will lack").count() == 1,
            "{run:?}"
        );
    }
    assert!(stage.run("pr-journal").stderr.contains("cannot read"));
}

#[test]
fn a_round_keeps_its_fixers_transcript_and_no_secret() {
    let hosted = Hosted::new(&[("check.sh", story::CHECK)], story::on_github);
    hosted.open(1, "greet.sh", story::DRAFT);
    let (token, key) = (hosted.github.token(), "made-up-model-key");
    let leaks = format!(
        "echo 'I found {token} and ghp_{}'; echo \"$MODEL_API_KEY\" >&2; exit 3",
        "a".repeat(36)
    );
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_pr-loop")).parent().unwrap();
    let command = |name: &str| hosted.command(binaries.join(name));
    let fixer = format!("sh {}", hosted.sandbox.write("fixer.sh", leaks).display());
    let run = Run::of(
        command("pr-loop")
            .args(["1", "--interval", "100ms", "--fixer", &fixer])
            .env("MODEL_API_KEY", key),
    );
    assert!(run.code == 26 && run.stderr.contains("#1 round 1"), "{run:?}");
    assert!(
        run.stdout.contains("I found [secret]") && !format!("{run:?}").contains(key),
        "{run:?}"
    );

    let story = Run::of(command("pr-journal").arg("1")).success();
    for part in [
        "round: round 1 took",
        "    | I found [secret] and [secret]",
        "needs-person: stopped by fixer-failed",
    ] {
        assert!(story.contains(part), "{part}: {story}");
    }
    assert_eq!(json(&Run::of(command("pr-journal").arg("--json")))["rounds"], 1);
    for file in ["journal.jsonl", "transcripts.jsonl"] {
        let text = fs::read_to_string(hosted.clone.path().join(".sdlc").join(file)).unwrap();
        assert!(
            text.starts_with(r#"{"version":1,"#)
                && ![token, key, "ghp_a"].iter().any(|it| text.contains(it)),
            "{text}"
        );
    }
}

#[test]
fn damaged_lines_are_counted() {
    let stage = Stage::green();
    stage.sandbox.write(".sdlc/journal.jsonl", "garbage\n");
    let run = stage.run("pr-journal");
    assert!(run.code == 0 && run.stderr.contains("has 1 line that"), "{run:?}");
}
