//! The promises that other packages' tests rely on.
#![cfg(test)]

use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use drover_testkit::{Gitea, Run, SKIP_LOG_VARIABLE, Sandbox, Tool, eventually};

const STORY: &str = "a_pushed_branch_is_reviewed_and_merged";

/// This test binary again, running one test.
fn rerun(sandbox: &Sandbox, test: &str) -> Command {
    let mut command = sandbox.command(env::current_exe().unwrap());
    command.args(["--exact", test]);
    command
}

#[test]
fn a_pushed_branch_is_reviewed_and_merged() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let clone = repo.clone_in(&Sandbox::new());
    clone.branch("feature");
    let head = clone.commit("a.txt", "one\n");
    clone.push();

    let pr = repo.open_pr("feature", "main");
    assert_eq!(pr.head(), head);
    pr.review(&gitea.reviewer, "APPROVED", "", &[("a.txt", 1, "Nice")]);
    repo.commit("main", "README.md", "changed\n");
    pr.merge();

    assert_eq!(pr.get()["merge_commit_sha"], repo.tip("main"));
}

#[test]
fn a_killed_test_process_leaves_no_server_and_no_folder() {
    const TEST: &str = "a_killed_test_process_leaves_no_server_and_no_folder";
    if env::var_os("PLAY_THE_KILLED_PROCESS").is_some() {
        let gitea = Gitea::shared().unwrap();
        eprintln!("{} {}", gitea.url(), gitea.folder().display());
        io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let Some(program) = Tool::Gitea.find_or_skip() else {
        return;
    };
    let sandbox = Sandbox::new();
    let mut child = rerun(&sandbox, TEST)
        .arg("--nocapture")
        .env("PLAY_THE_KILLED_PROCESS", "1")
        .env("GITEA_BIN", program)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let line = lines.next().unwrap().unwrap();
    let (address, folder) = line["http://".len()..].split_once(' ').unwrap();
    assert!(Path::new(folder).exists() && TcpStream::connect(address).is_ok());

    child.kill().unwrap();
    child.wait().unwrap();

    eventually("the folder is gone", || !Path::new(folder).exists());
    eventually("the port is shut", || TcpStream::connect(address).is_err());
}

#[test]
fn without_gitea_a_test_says_that_it_was_skipped() {
    let sandbox = Sandbox::new();
    let log = sandbox.path().join("skipped");
    let mut story = rerun(&sandbox, STORY);
    let run = Run::of(story.env("PATH", "").env(SKIP_LOG_VARIABLE, &log));

    assert_eq!(run.code, 0);
    assert!(run.stderr.starts_with(&format!("SKIPPED {STORY} ")));
    assert!(run.stderr.contains("set GITEA_BIN"));
    assert_eq!(fs::read_to_string(log).unwrap(), run.stderr);
}

#[test]
fn without_gitea_a_test_fails_in_ci() {
    let sandbox = Sandbox::new();
    let mut story = rerun(&sandbox, STORY);
    let run = Run::of(story.env("GITEA_BIN", "missing").env("CI", "true"));

    assert_ne!(run.code, 0);
    assert!(run.stdout.contains("which is not a file"), "{run:?}");
}

#[test]
fn a_sandboxed_command_inherits_only_the_path() {
    let sandbox = Sandbox::new();
    let seen = Run::of(&mut sandbox.command("env")).success();

    assert!(env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(!seen.contains("CARGO_MANIFEST_DIR"));
    assert!(seen.contains(&format!("HOME={}", sandbox.home().display())));
}
