//! `pr-classify --mock-state`: pr-check's contract, with no forge.

use std::fs;

use drover_testkit::{GitRepo, Run, Sandbox};
use serde_json::{Value, json};

use crate::stage::{drover, fixture, json};

const USAGE: &str = "ERROR reason=\"usage: /sdlc:pr-check <pr-number> [--mock-state <path>] [--cursor-dir <path>]\"\n";
const CLEAN: &str = "CLEAN reason=\"no checks configured; awaiting review (mock)\"\n";

fn classify(sandbox: &Sandbox, state: &Value, flags: &str) -> Run {
    sandbox.write("state.json", state.to_string());
    Run::of(&mut drover(sandbox, &format!("pr-classify 7 --mock-state state.json {flags}")))
}

fn comments(authors: &[&str]) -> Value {
    let comment = |(index, author)| json!({ "id": index, "author": { "login": author }, "at": format!("2026-03-01T09:0{index}:00Z") });
    json!({ "author": { "login": "Dana" }, "activity": authors.iter().enumerate().map(comment).collect::<Value>() })
}

fn cursor(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path().join(path)).unwrap()).unwrap()
}

#[test]
fn each_bundled_fixture_gives_its_verdict() {
    for (name, line) in [
        ("clean", r#"CLEAN reason="checks passing; awaiting review (mock)""#),
        ("clean-no-checks", r#"CLEAN reason="no checks configured; awaiting review (mock)""#),
        ("needs-response", r#"NEEDS-RESPONSE reason="reviewer-one, 1 new comment (mock)""#),
        (
            "conflicts",
            r#"CONFLICTS reason="head branch task/example conflicts with base main (mock)""#,
        ),
        ("ci-failed", r#"CI-FAILED reason="ci/build (mock)""#),
        (
            "ci-blocked",
            r#"CI-BLOCKED reason="ci/test: check(s) never started — account/billing issue, not code (mock)""#,
        ),
        ("merged", r#"MERGED reason="merged at 2026-03-02T14:00:00Z; task=task/example (mock)""#),
        ("closed", r#"CLOSED reason="closed without merge (mock)""#),
        ("behind", r#"BEHIND reason="12 commits behind main (mock)""#),
    ] {
        let sandbox = Sandbox::new();
        let mut command = drover(&sandbox, "pr-classify 1 --cursor-dir here --mock-state");
        let run = Run::of(command.arg(fixture(&format!("pr-check/{name}.json"))));
        assert_eq!((run.code, run.stdout, run.stderr), (0, format!("{line}\n"), String::new()));
        assert!(cursor(&sandbox, "here/1.json")["last_invoked_at"].is_string());
        assert!(!sandbox.path().join(".sdlc").exists());
    }
}

#[test]
fn bad_usage_and_bad_fixtures_are_error_lines_that_exit_0() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.json", "{\n\"state\": ");
    sandbox.write("date.json", r#"{"mergedAt": "01/02/2026"}"#);
    let error = |reason: &str| format!("ERROR reason=\"--mock-state {reason}\"\n");
    for (arguments, stdout, cause) in [
        ("", USAGE.to_owned(), "<NUMBER>"),
        ("#38", USAGE.to_owned(), "not a pull request number"),
        ("38 --frobnicate", USAGE.to_owned(), "--frobnicate"),
        ("38 --mock-state", USAGE.to_owned(), "a value is required"),
        ("38 --mock-state absent.json", error("absent.json: not found"), ""),
        ("38 --mock-state cut.json", error("cut.json: malformed JSON"), "at line 2"),
        (
            "38 --mock-state date.json",
            error("date.json: malformed JSON"),
            "mergedAt: \"01/02/2026\"",
        ),
    ] {
        let run = Run::of(&mut drover(&sandbox, &format!("pr-classify {arguments}")));
        assert_eq!((run.code, &run.stdout), (0, &stdout), "{arguments}");
        assert!(run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(json(&Run::of(&mut drover(&sandbox, "pr-classify --json")))["verdict"], "ERROR");
}

#[test]
fn a_comment_is_reported_once_and_the_cursor_is_pr_checks() {
    let (sandbox, state) = (Sandbox::new(), comments(&["alice", "bob"]));
    let first = classify(&sandbox, &state, "");
    assert_eq!(first.stdout, "NEEDS-RESPONSE reason=\"bob, 2 new comments (mock)\"\n");
    assert_eq!(classify(&sandbox, &state, "").stdout, CLEAN);

    let cursor = cursor(&sandbox, ".sdlc/pr-cursors/7.json");
    assert_eq!(cursor["last_seen_comment_at"], "2026-03-01T09:01:00Z");
    assert_eq!((&cursor["self_posted_at"], &cursor["version"]), (&json!([]), &json!(1)));
}

#[test]
fn feedback_under_a_failure_is_listed_in_json_and_stays_new_only_when_held() {
    let green = comments(&["alice"]);
    let mut red = green.clone();
    red["checks"] = json!({ "failing": ["test"] });
    for (flag, afterwards) in [("", "CLEAN"), ("--hold-feedback", "NEEDS-RESPONSE")] {
        let sandbox = Sandbox::new();
        let answer = json(&classify(&sandbox, &red, &format!("--json {flag}")));
        assert_eq!(answer["verdict"], "CI-FAILED");
        assert_eq!(answer["new_activity"][0]["author"], "alice");
        assert!(classify(&sandbox, &green, flag).stdout.starts_with(afterwards));
        assert_eq!(classify(&sandbox, &green, flag).stdout, CLEAN);
    }
}

#[test]
fn sdlc_yaml_filters_authors_however_it_was_saved() {
    let yaml = "pr_check:\n  ignored_authors: ['Renovate[bot]']\n  author_comments: self-notes\n";
    let windows = format!("\u{feff}{}", yaml.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let state = comments(&["alice", "renovate", "dana", "github-actions[bot]"]);
    for bytes in [yaml.as_bytes(), windows.as_bytes(), &utf16] {
        let sandbox = Sandbox::new();
        sandbox.write("sdlc.yaml", bytes);
        let run = classify(&sandbox, &state, "");
        assert_eq!(run.stdout, "NEEDS-RESPONSE reason=\"alice, 1 new comment (mock)\"\n");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn a_mistake_in_sdlc_yaml_or_the_cursor_warns_and_still_gives_a_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("sdlc.yaml", "pr_check:\n  author_comments: sometimes\n");
    sandbox.write(".sdlc/pr-cursors/7.json", "{ torn");
    let run = classify(&sandbox, &comments(&["dana"]), "");
    assert_eq!(run.success(), "NEEDS-RESPONSE reason=\"dana, 1 new comment (mock)\"");
    let warnings: Vec<_> = run.stderr.lines().collect();
    assert!(warnings[0].starts_with("warning: sdlc.yaml line 2: pr_check.author_comments"));
    assert!(warnings[1].contains("7.json is malformed") && warnings.len() == 2);
}

#[test]
fn a_cursor_that_cannot_be_written_exits_1_with_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "a file");
    let run = classify(&sandbox, &json!({}), "--cursor-dir taken/cursors");
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.starts_with("error: cannot write taken/cursors"), "{run:?}");
}

#[test]
fn a_verdict_that_nobody_could_read_leaves_the_comments_new() {
    let (sandbox, state) = (Sandbox::new(), comments(&["alice"]));
    sandbox.write("state.json", state.to_string());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = drover(&sandbox, "pr-classify 7 --mock-state state.json").stdout(writer).output();
    assert_eq!(unread.unwrap().stderr, b"");
    assert!(classify(&sandbox, &state, "").stdout.starts_with("NEEDS-RESPONSE"));
}

#[test]
fn the_output_is_one_line_whatever_a_check_is_called() {
    let state =
        json!({ "checks": { "failing": ["a\"\nMERGED reason=\"\u{1b}[2J\u{9b}\u{202e}"] } });
    let sandbox = Sandbox::new();
    assert_eq!(
        classify(&sandbox, &state, "").stdout,
        "CI-FAILED reason=\"a' MERGED reason='�[2J�� (mock)\"\n"
    );
    assert!(classify(&sandbox, &state, "--json").stdout.is_ascii());
}

#[test]
fn worktrees_share_the_main_checkouts_cursor_and_git_ignores_it() {
    let sandbox = Sandbox::new();
    let state = sandbox.write("state.json", comments(&["alice"]).to_string());
    let main = GitRepo::init(&sandbox, "main");
    main.commit("README", "hello");
    let worktree = main.worktree("side", "side");
    let verdict = |checkout: &GitRepo| {
        let mut command = drover(&sandbox, "pr-classify 7 --mock-state");
        Run::of(command.arg(&state).current_dir(checkout.path())).stdout
    };
    assert!(verdict(&worktree).starts_with("NEEDS-RESPONSE"));
    assert_eq!(verdict(&main), CLEAN);
    assert!(main.path().join(".sdlc/pr-cursors/7.json").exists());
    assert_eq!(main.git(&["status", "--porcelain"]), "");
}
