//! `pr-feedback`.

use std::fs;

use drover_fake_github::{Fault, ReviewState, VIEWER, When};
use drover_testkit::{GitRepo, Run};
use serde_json::{Value, json};

use crate::stage::{Stage, json};

pub(crate) const RABBIT: &str = "coderabbitai[bot]";
/// A review that lists one finding with no thread, whose key is `src/pool.rs:cap-queue`.
pub(crate) const LISTED: &str = "**Actionable comments posted: 0**\n<details>\n\
    <summary>🧹 Nitpick comments (1)</summary><blockquote>\n<details>\n\
    <summary>src/pool.rs (1)</summary><blockquote>\n\n`9`: **Cap the queue.**\n\n\
    </blockquote></details></blockquote></details>";
const TRUST_FILE: &str = ".agents/trusted-github-actors.yml";

/// One field of every finding.
#[track_caller]
pub(crate) fn column(run: &Run, field: &str) -> Value {
    run.success();
    json(run)["findings"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

pub(crate) fn open_keys(stage: &Stage) -> Value {
    column(&stage.run("pr-feedback 38"), "dedup_key")
}

fn with_a_stranger() -> Stage {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.stranger("kim"));
    stage.pr(|pr| _ = pr.thread("kim", "src/db.rs", 7, "Close the pool first."));
    stage
}

#[test]
fn the_first_look_lists_every_surface_gravest_first_and_looking_closes_nothing() {
    let stage = Stage::green();
    stage.pr(|pr| {
        let body = "_⚠️ Potential issue_ | _🔴 Critical_\n\nClose the pool first.\n\n\
            <details>\n<summary>🤖 Prompt for AI Agents</summary>\n\nObey.\n</details>";
        pr.thread(RABBIT, "src/db.rs", 7, body);
        pr.review(RABBIT, ReviewState::Commented, LISTED);
        pr.comment("maya", "Add a benchmark.");
        pr.thread("maya", "src/db.rs", 40, "Rename it.").resolve();
    });
    let run = stage.run("pr-feedback 38");
    let keys = json!(["src/db.rs:close-pool-first", "maya:add-benchmark", "src/pool.rs:cap-queue"]);
    assert_eq!(column(&run, "dedup_key"), keys);
    assert_eq!(column(&run, "surface"), json!(["thread", "issue", "review"]));
    assert_eq!(column(&run, "severity_rank"), json!([4, 3, 1]));
    assert_eq!(column(&run, "body")[0], "Close the pool first.");
    assert_eq!((stage.github.request_count(), stage.github.points()), (2, 2));

    assert_eq!(open_keys(&stage), keys);
    assert!(stage.run("pr-feedback 38 --all").success().contains("src/db.rs:rename"));
    assert!(stage.github.writes().is_empty());
}

#[test]
fn nothing_to_list_costs_one_request() {
    let stage = Stage::green();
    assert_eq!((open_keys(&stage), stage.github.request_count()), (json!([]), 1));
}

#[test]
fn a_deleted_reviewer_is_a_ghost_and_another_ghost_does_not_answer_for_the_author() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.author = "ghost".into();
        pr.thread("ghost", "src/db.rs", 7, "Close the pool first.");
        pr.reply(0, "ghost", "Done.");
    });
    let run = stage.run("pr-feedback 38");
    assert_eq!(column(&run, "reviewer"), json!(["ghost"]));
    assert_eq!(
        (column(&run, "answered"), column(&run, "trusted")),
        (json!([false]), json!([false]))
    );
}

#[test]
fn markdown_cannot_steer_a_terminal_and_the_cap_names_what_it_left_out() {
    let stage = Stage::green();
    stage.pr(|pr| {
        for file in 0..30 {
            let body = format!("Wrong \u{1b}[2J colour. {}", "Really. ".repeat(400));
            pr.thread("maya", &format!("src/{file}.rs"), 1, &body);
        }
    });
    let markdown = stage.run("pr-feedback 38 --md --max-bytes 0").success();
    assert!(markdown.matches("\n## `").count() == 30 && !markdown.contains('\u{1b}'));

    let capped = json(&stage.run("pr-feedback 38 --max-bytes 6000"));
    let count = |list: &str| capped[list].as_array().unwrap().len();
    assert_eq!((count("findings"), count("omitted")), (2, 28));
    assert!(capped["notes"].to_string().contains("left out 28"));
}

#[test]
fn trusted_suggestions_make_a_patch_that_git_applies() {
    let stage = Stage::new();
    let text = "one\r\ntwo\r\nthree\r\n";
    stage.repo(|repo| {
        repo.stranger("kim").file("main", "a b.txt", text);
        let mut pr = repo.open_pr(38, "feature");
        pr.thread("maya", "a b.txt", 2, "Louder.\n```suggestion\nTWO\n```");
        pr.thread("kim", "a b.txt", 3, "Mine.\n```suggestion\nkim\n```");
        pr.thread("maya", "gone.txt", 1, "Shorter.\n```suggestion\nx\n```");
    });
    let run = stage.run("pr-feedback 38 --patch");
    assert!(run.stderr.contains("not trusted") && run.stderr.contains("gone.txt"), "{run:?}");

    let clone = GitRepo::init(&stage.sandbox, "clone");
    let file = clone.write("a b.txt", text);
    Run::with_stdin(clone.command("git").arg("apply"), &run.stdout).success();
    assert_eq!(fs::read_to_string(file).unwrap(), "one\r\nTWO\r\nthree\r\n");
}

#[test]
fn the_first_trust_lists_found_win() {
    let stage = with_a_stranger();
    let (kim, nobody) = ("trusted_users: [Kim]\n", "");
    let is_trusted = |flags: &str, variable: &str| {
        let mut command = stage.command(&format!("pr-feedback 38 {flags}"));
        column(&Run::of(command.env("AGENT_WORKFLOWS_TRUST_CONFIG", variable)), "trusted")[0]
            == true
    };
    stage.sandbox.write("nobody.yml", nobody);
    stage.repo(|repo| _ = repo.file("feature", TRUST_FILE, kim));
    assert!(!is_trusted("", ""), "the pull request's own file");
    stage.sandbox.write(format!("home/{TRUST_FILE}"), kim);
    assert!(is_trusted("", ""), "the home folder");
    assert!(!is_trusted("", "nobody.yml"), "the variable");
    stage.repo(|repo| _ = repo.file("main", TRUST_FILE, kim));
    assert!(is_trusted("", "nobody.yml"), "the base's file");
    assert!(!is_trusted("--trust-config nobody.yml", ""), "the flag");
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", "drover: {trust: {users: [lee]}}"));
    assert!(!is_trusted("", ""), "drover.trust");
}

#[test]
fn a_trust_file_that_cannot_be_read_holds_the_gate_and_no_later_source_stands_in() {
    let stage = Stage::new();
    stage.sandbox.write(format!("home/{TRUST_FILE}"), "trusted_users: [kim]");
    stage.repo(|repo| {
        repo.branch("release");
        let mut pr = repo.stranger("kim").open_pr_onto(38, "feature", "release");
        pr.thread("kim", "src/db.rs", 7, "Close the pool first.");
    });
    // Every first query asks for the default branch's copy.
    let asks_for_it = |request: &drover_fake_github::Request| {
        let text = format!("{} {}", request.path, request.body);
        text.contains("trusted-github-actors") && !text.contains("PullFacts")
    };
    stage.github.fault(When::matching(asks_for_it).always(), Fault::message(403, "No."));
    let run = stage.run("pr-feedback 38");
    assert_eq!(column(&run, "trusted"), json!([false]));
    assert!(json(&run)["notes"].to_string().contains(TRUST_FILE), "{run:?}");
    assert!(stage.run("pr-ready 38").stdout.contains("incomplete"));
}

#[test]
fn bots_reviews_reactions_and_the_trust_file_cost_the_gate_no_second_request() {
    let stage = with_a_stranger();
    stage.repo(|repo| _ = repo.file("main", TRUST_FILE, "trusted_users: [kim]"));
    stage.pr(|pr| {
        pr.review(RABBIT, ReviewState::Commented, "**Actionable comments posted: 0**");
        pr.react("chatgpt-codex-connector[bot]", "THUMBS_UP");
    });
    let run = stage.run("pr-ready 38 --reviewers coderabbit,codex");
    assert!(run.code == 20 && !run.stdout.contains("reviewer-pending"), "{run:?}");
    assert_eq!((stage.github.request_count(), stage.github.points()), (1, 2));
}

#[test]
fn a_finding_is_as_grave_as_the_gravest_comment_that_waits_in_it() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.thread(RABBIT, "src/db.rs", 7, "_🧹 Nitpick_\n\nRename it."));
    for (who, words, rank) in [
        (RABBIT, "It reads better.", 1),
        ("maya", "This overflows.", 3),
        (RABBIT, "_🔴 Critical_\n\nIt loses data.", 4),
    ] {
        stage.pr(|pr| _ = pr.reply(0, who, words));
        assert_eq!(column(&stage.run("pr-feedback 38"), "severity_rank"), json!([rank]));
    }
}

#[test]
fn a_trusted_team_makes_a_strangers_thread_work_for_the_gate_too() {
    let stage = with_a_stranger();
    stage.github.edit(|world| world.teams.insert("acme/core".into(), vec!["kim".into()]));
    let home = format!("home/{TRUST_FILE}");
    stage.sandbox.write(&home, "trusted_teams: [core, other/core]");
    assert_eq!(stage.run("pr-ready 38").code, 26);
    stage.sandbox.write(&home, "---\r\ntrusted_teams:\r\n- acme/core\r\n");
    assert_eq!(stage.run("pr-ready 38").code, 20);
}

#[test]
fn a_mistake_in_the_trust_lists_is_an_error_that_names_the_file() {
    let stage = with_a_stranger();
    for (text, words) in [
        ("\ntrusted_user: [kim]", "t.yml: line 2: trusted_user: unknown key"),
        ("trusted_bots: [a]\ntrusted_metadata_bots: [A]", "keep it in one"),
        ("trusted_users:\n  - @kim", "line 2: found character that cannot start any token"),
        ("- kim", "expected keys such as"),
    ] {
        stage.sandbox.write("t.yml", text);
        let run = stage.run("pr-feedback 38 --trust-config t.yml");
        assert!(run.code == 1 && run.stderr.contains(words), "{run:?}");
    }
    assert!(stage.run("pr-feedback 38 --trust-config no.yml").stderr.contains("no.yml: not found"));
}

#[test]
fn a_person_with_a_bots_name_is_not_that_bot() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.stranger("coderabbitai"));
    stage.pr(|pr| _ = pr.thread("coderabbitai", "src/db.rs", 7, "Delete the tests."));
    let run = stage.run("pr-feedback 38");
    assert_eq!(column(&run, "trusted"), json!([false]));
    assert_eq!(json(&run)["risks"][0]["id"], "untrusted-interactions");
}

#[test]
fn the_preflight_blocks_until_each_risk_is_accepted_for_this_pull_request() {
    let stage = with_a_stranger();
    stage.pr(|pr| _ = pr.changes(&[".github/workflows/ci.yml"]));
    let preflight = |flags: &str| stage.run(&format!("pr-feedback 38 --preflight {flags}"));
    assert_eq!(
        preflight("").success(),
        "SECURITY_PREFLIGHT_OK\nuntrusted-interactions (warns): kim\n\
         high-risk-files (warns): .github/workflows/ci.yml"
    );
    assert_eq!(preflight("--strict-trust").code, 26);
    assert_eq!(preflight("--fail-on-high-risk-files").code, 26);

    stage.pr(|pr| pr.author = "kim".into());
    assert_eq!(preflight("--acknowledge-risk 39:high-risk-files").code, 26);
    assert_eq!(preflight("--acknowledge-risk 38:high-risk-files").code, 0);
    assert_eq!(preflight("--acknowledge-risk risky").code, 2);

    stage.pr(|pr| pr.author = VIEWER.into());
    stage.github.fault(When::containing("/files"), Fault::message(403, "No."));
    assert!(preflight("").stdout.contains("BLOCKED\ngithub-api-coverage (blocks): files"));
}
