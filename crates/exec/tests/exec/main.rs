//! Real child processes, well and badly behaved.
#![cfg(test)]

use std::fs::File;
use std::io::Read;
use std::process::Command;
use std::thread;
use std::time::Duration;

use drover_exec::{Error, Exec, TOKEN_VARIABLES};

const AMPLE: Duration = Duration::from_secs(60);
const BRIEF: Duration = Duration::from_secs(1);

fn sh(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

#[test]
fn a_failing_child_gives_its_status_and_both_streams() {
    let mut command = sh("cat; echo out; echo err >&2; exit 3");
    let output = Exec::new(&mut command, Duration::MAX).run().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(output.stdout.text(), "out\n");
    assert_eq!(output.stderr.text(), "err\n");
    assert!(!output.stdout.truncated);
}

#[test]
fn more_than_a_pipe_holds_flows_in_every_direction() {
    let input = vec![b'x'; 3 << 20];
    let mut command = sh("head -c 500000 /dev/zero >&2; cat");
    let output = Exec::new(&mut command, AMPLE).stdin(&input).run().unwrap();
    assert!(output.stdout.bytes == input);
    assert_eq!(output.stderr.bytes.len(), 500_000);
}

#[test]
fn a_child_that_ignores_its_input_still_succeeds() {
    let input = vec![b'x'; 1 << 20];
    let mut command = sh("exec <&-; echo done");
    let output = Exec::new(&mut command, AMPLE).stdin(&input).run().unwrap();
    assert_eq!(output.stdout.text(), "done\n");
}

#[test]
fn output_past_the_limit_keeps_its_end() {
    let mut command = sh("head -c 500000 /dev/zero; printf 'the end'");
    let exec = Exec::new(&mut command, AMPLE).output_limit(7);
    let stdout = exec.run().unwrap().stdout;
    assert_eq!(stdout.text(), "the end");
    assert!(stdout.truncated);
}

#[test]
fn at_the_deadline_a_child_may_clean_up() {
    let mut command = sh("trap 'echo tidied; exit' TERM; sleep 600 & wait");
    match Exec::new(&mut command, BRIEF).run() {
        Err(Error::TimedOut { stdout, .. }) => assert_eq!(stdout.text(), "tidied\n"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_grandchild_that_ignores_term_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("held");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    // This read ends only when the last process that holds the other end has died.
    let reader = thread::spawn(|| File::open(fifo)?.read_to_end(&mut Vec::new()));

    let mut command = sh("trap '' TERM; sleep 600 3>held & wait");
    let result = Exec::new(command.current_dir(&folder), BRIEF).run();

    assert!(matches!(result, Err(Error::TimedOut { .. })));
    assert_eq!(reader.join().unwrap().unwrap(), 0);
}

#[test]
fn a_child_that_never_stops_writing_still_meets_its_deadline() {
    let mut command = Command::new("yes");
    let result = Exec::new(&mut command, BRIEF).output_limit(10).run();
    let message = result.unwrap_err().to_string();
    assert_eq!(message, "yes did not finish within 1s and was stopped");
}

#[test]
fn a_daemon_that_holds_the_pipes_is_not_awaited() {
    // The daemon lives until its reader has gone.
    let mut command = sh("(while echo . >&2; do sleep 1; done) & echo started");
    let output = Exec::new(&mut command, AMPLE).run().unwrap();
    assert_eq!(output.stdout.text(), "started\n");
}

#[test]
fn tokens_reach_a_child_only_on_request() {
    let env = || {
        let mut command = Command::new("env");
        command.envs(TOKEN_VARIABLES.iter().map(|name| (name, "hush-hush")));
        command
    };
    let stripped = Exec::new(&mut env(), AMPLE).run().unwrap();
    let kept = Exec::new(&mut env(), AMPLE).keep_tokens().run().unwrap();
    assert_eq!(stripped.stdout.text().matches("hush-hush").count(), 0);
    assert_eq!(kept.stdout.text().matches("hush-hush").count(), 6);
}

#[test]
fn a_missing_program_is_named() {
    let result = Exec::new(&mut Command::new("no-such-fixer"), AMPLE).run();
    let message = result.unwrap_err().to_string();
    assert!(message.starts_with("cannot run no-such-fixer"), "{message}");
}

#[test]
fn a_token_under_another_name_is_withheld_and_git_still_starts() {
    let mut command = sh("env; git config core.pager");
    command.envs([
        ("GITEA_TOKEN", "0123456789abcdef"),
        ("DEPLOY_URL", "https://bot:0123456789abcdef@example.test"),
        ("OLD_KEY", "ghp_0123456789abcdefghijklmnop"),
        ("INNOCENT", "kept"),
        ("GIT_CONFIG_COUNT", "2"),
        ("GIT_CONFIG_KEY_0", "http.extraHeader"),
        ("GIT_CONFIG_VALUE_0", "Authorization: Basic 0123456789ZW5jb2RlZA=="),
        ("GIT_CONFIG_KEY_1", "core.pager"),
        ("GIT_CONFIG_VALUE_1", "more"),
    ]);
    let output = Exec::new(&mut command, AMPLE).run().unwrap();
    let seen = output.stdout.text();
    assert!(!seen.contains("0123456789"), "{seen}");
    assert!(seen.contains("INNOCENT=kept\n") && seen.ends_with("\nmore\n"), "{seen}");
}
