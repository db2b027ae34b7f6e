//! Faults of the machine itself.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use drover_testkit::{Run, eventually};
use rustix::process::{Pid, Signal, kill_process};

use super::scene::{JOBS, Job, Scene, start};

/// A child that has a child of its own, and writes down both.
const LINGERER: &str = "#!/bin/sh\nsleep 600 &\necho $$ $! >\"$PIDS\"\nwait\n";

/// Runs every job after `prelude`, and asks `is_right` of each.
#[track_caller]
fn assert_each(scene: &Scene, prelude: &str, is_right: impl Fn(&Job, &Run) -> bool + Sync) {
    let complaints = scene.each(|job| {
        let run = scene.run(job, prelude)?;
        is_right(job, &run).then_some(()).ok_or_else(|| format!("{run:?}"))
    });
    assert!(complaints.is_empty(), "{complaints:#?}");
}

#[test]
fn a_reader_that_has_gone_ends_each_binary_quietly() {
    let closed_pipe = "mkfifo ../pipe$$; exec 3<>../pipe$$ >../pipe$$ 3<&-";
    assert_each(&Scene::new(), closed_pipe, |job, run| {
        // A server says why its session ended.
        run.code <= 1 && run.stderr.contains("error:") == (job.name() == "pr-mcp")
    });
}

#[test]
#[cfg(target_os = "linux")]
fn an_answer_that_cannot_be_printed_is_an_error() {
    assert_each(&Scene::new(), "exec >/dev/full", |job, run| {
        // A caller that saw these fail would write again.
        let code =
            i32::from(!matches!(job.name(), "pr-comment" | "pr-merge" | "pr-train" | "pr-loop"));
        run.code == code && run.stderr.contains("No space left")
    });
}

#[test]
fn on_a_full_disk_each_binary_does_its_job_or_says_why_not_and_recovers() {
    let scene = Scene::new();
    // With the signal ignored, a write past the limit fails as it does on a full disk.
    assert_each(&scene, "trap '' XFSZ; ulimit -f 0", |job, run| {
        job.is_done(run) || job.explains(run, "write")
    });
    assert_each(&scene, "", Job::is_done);
    assert!(scene.has_each_write_once());
}

#[test]
fn a_state_folder_that_cannot_be_written_is_named() {
    // Permissions would not stop root, and a file in the folder's place stops anyone.
    assert_each(&Scene::new(), ": >.sdlc", |job, run| {
        job.is_done(run) || job.explains(run, ".sdlc")
    });
}

#[test]
fn ctrl_c_ends_each_binary_with_the_gh_that_it_is_asking_for_a_token() {
    let scene = Scene::new();
    let gh = lingerer(&scene, "gh");
    let complaints = scene.each(|job| {
        let mut command = scene.command(job, "unset GH_TOKEN");
        interrupt(command.env("GH_PATH", &gh), &scene.folder(job).with_extension("pids"));
        Ok(())
    });
    assert_eq!(complaints, [""; 0]);
}

#[test]
fn ctrl_c_ends_a_hook_and_a_fixer() {
    let scene = Scene::new();
    let job = |name| JOBS.iter().find(|job| job.name() == name).unwrap();
    let pids = |name| scene.hosted.sandbox.path().join(name);
    lingerer(&scene, "pr-ship/.git/hooks/pre-commit");
    interrupt(&mut scene.command(job("pr-ship"), ""), &pids("hook"));

    scene.hosted.repo(|repo| _ = repo.pr(1).thread("alice", "one.txt", 1, "Why one?"));
    let fixer = format!("env PIDS={} {}", pids("fixer").display(), lingerer(&scene, "fixer.sh"));
    interrupt(scene.command(job("pr-loop"), "").args(["--fixer", &fixer]), &pids("fixer"));
}

fn lingerer(scene: &Scene, path: &str) -> String {
    let source = scene.hosted.sandbox.write("lingerer", LINGERER);
    let path = scene.hosted.sandbox.path().join(path);
    // A file that this process has had open may be too busy to run.
    Run::of(Command::new("install").arg(source).arg(&path)).success();
    path.display().to_string()
}

/// Sends Ctrl-C once the child is running. The binary must die of it, and leave nobody behind.
fn interrupt(command: &mut Command, pids: &Path) {
    let mut binary = start(command.env("PIDS", pids));
    let _input = binary.stdin.take();
    let children = || fs::read_to_string(pids).unwrap_or_default();
    eventually(&format!("{command:?} starts its child"), || children().ends_with('\n'));
    kill_process(Pid::from_child(&binary), Signal::INT).unwrap();
    assert_eq!(binary.wait().unwrap().signal(), Some(Signal::INT.as_raw()), "{command:?}");
    for child in children().split_whitespace() {
        eventually("the children end", || {
            let state = Run::of(Command::new("ps").args(["-o", "stat=", "-p", child])).stdout;
            state.trim().is_empty() || state.trim().starts_with('Z')
        });
    }
}
