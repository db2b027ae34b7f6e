//! A job for each binary, and a repository in which all of them can run at once.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use drover_fake_github::{Conclusion, VIEWER};
use drover_testkit::{GitRepo, Hosted, Run, eventually};
use serde_json::Value;

use crate::stage::drover;

/// How every binary's token starts. The rest is its name, so that the fake can tell them apart.
const TOKEN: &str = "ghp_secret_of_";

/// What a client says to `pr-mcp`. No other binary reads it.
const SESSION: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ready","arguments":{"pr":"1"}}}
"#;

/// A command line, and its exit code and words when all goes well.
pub(super) struct Job(&'static str, i32, &'static str);

/// Pull request 1 is green, 2 is there to be merged, and 3 is red and has a bot's thread.
pub(super) const JOBS: &[Job] = &[
    Job("drover stack 1", 10, r#""in_stack":false"#),
    Job("pr-classify 3", 0, "CI-FAILED"),
    Job("pr-comment 1 Hello --json", 0, "issuecomment"),
    Job("pr-doctor", 0, "ok"),
    Job("pr-feedback 3 --all", 0, "overflow"),
    Job("pr-health 1", 0, "verdict"),
    Job("pr-logs 3", 0, "it broke"),
    Job("pr-loop 1 --allow-behind --once", 0, "ready"),
    Job("pr-mcp --allow-behind", 0, "ready-gates-clean"),
    Job("pr-merge 2", 0, "merged"),
    Job("pr-ready 1 --allow-behind", 0, "ready-gates-clean"),
    Job("pr-resolve 3 --disposition ../rows.json", 0, "replied"),
    Job("pr-reviewers 1 --once --reviewers human:alice", 0, "alice"),
    Job("pr-ship --all -m News", 0, "/pull/"),
    Job("pr-stack 1", 10, r#""in_stack":false"#),
    Job("pr-status --allow-behind", 0, "ready-gates-clean"),
    Job("pr-teardown --sweep", 0, "main"),
    Job("pr-train 1 --allow-behind --dry-run", 0, "goes alone"),
    Job("pr-watch 1 --until checks --timeout 0", 0, "checks"),
];

impl Job {
    pub(super) fn name(&self) -> &'static str {
        self.0.split(' ').next().unwrap()
    }

    pub(super) fn token(&self) -> String {
        format!("{TOKEN}{}", self.name())
    }

    pub(super) fn is_done(&self, run: &Run) -> bool {
        run.code == self.1 && run.stdout.contains(self.2)
    }

    /// Whether it gave `words` as the cause, and did not exit as if all were well.
    pub(super) fn explains(&self, run: &Run, words: &str) -> bool {
        // These give an answer that says what is not known.
        let always_answers =
            matches!(self.name(), "pr-classify" | "pr-health" | "pr-mcp" | "pr-teardown");
        (run.stdout.contains(words) || run.stderr.contains(words))
            && (run.code != self.1 || always_answers)
    }
}

pub(super) struct Scene {
    pub(super) hosted: Hosted,
}

impl Scene {
    pub(super) fn new() -> Self {
        let hosted = Hosted::new(&[], |pr, _| _ = pr.check("test", Conclusion::Success));
        hosted.open(1, "one.txt", "1");
        hosted.open(2, "two.txt", "2");
        hosted.repo(|repo| {
            repo.pr(1).approve("alice");
            let mut red = repo.open_pr(3, "red");
            red.check("test", Conclusion::Failure).log("error: it broke");
            red.thread("coderabbitai[bot]", "a.rs", 1, "This can overflow.");
        });
        let row =
            r#"{"dedup_key":"a.rs:can-overflow","verdict":"pushed-back","reply_draft":"No."}"#;
        hosted.sandbox.write("rows.json", row);
        let scene = Self { hosted };
        JOBS.iter().for_each(|job| scene.prepare(job));
        scene
    }

    fn prepare(&self, job: &Job) {
        let Hosted { github, origin, sandbox, .. } = &self.hosted;
        github.edit(|world| _ = world.token(&job.token(), VIEWER));
        let clone = || GitRepo::clone_of(sandbox, &origin.url(), job.name());
        match job.name() {
            "pr-loop" | "pr-train" => drop(clone()),
            "pr-ship" => drop(clone().write("news.txt", "News")),
            "pr-teardown" => {
                drop(clone().git(&["worktree", "add", "--quiet", "../left", "change-1"]));
            }
            _ => fs::create_dir(self.folder(job)).unwrap(),
        }
    }

    pub(super) fn folder(&self, job: &Job) -> PathBuf {
        self.hosted.sandbox.path().join(job.name())
    }

    /// The job, after `prelude` has run in the shell that then becomes it.
    pub(super) fn command(&self, job: &Job, prelude: &str) -> Command {
        let line = drover(&self.hosted.sandbox, job.0);
        let mut command = self.hosted.sandbox.command("sh");
        command.args(["-c", &format!("{prelude}\nexec \"$@\""), "sh"]);
        command.arg(line.get_program()).args(line.get_args()).current_dir(self.folder(job));
        command.envs(self.hosted.variables()).env("GH_TOKEN", job.token());
        command
    }

    /// Runs a job, and checks what must hold whatever went wrong.
    pub(super) fn run(&self, job: &Job, prelude: &str) -> Result<Run, String> {
        let mut command = self.command(job, prelude);
        let run =
            if job.name() == "pr-mcp" { converse(&mut command) } else { Run::of(&mut command) };
        let said = format!("{}{}", run.stdout, run.stderr);
        if let Some(unfit) =
            ["panicked", TOKEN, "<html", "\u{1b}"].iter().find(|it| said.contains(**it))
        {
            return Err(format!("it printed {unfit:?}: {run:?}"));
        }
        check_files(&self.folder(job).join(".sdlc")).map(|()| run)
    }

    /// Tries every job at once, and gives the complaints.
    pub(super) fn each(&self, attempt: impl Fn(&Job) -> Result<(), String> + Sync) -> Vec<String> {
        let complaint = |job: &Job| attempt(job).err().map(|why| format!("{}: {why}", job.name()));
        thread::scope(|scope| {
            let running: Vec<_> = JOBS.iter().map(|job| scope.spawn(|| complaint(job))).collect();
            running.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
        })
    }

    pub(super) fn requests_of(&self, job: &Job) -> usize {
        let (requests, token) = (self.hosted.github.requests(), job.token());
        let headers = requests.iter().filter_map(|request| request.header("authorization"));
        headers.filter(|header| header.ends_with(&token)).count()
    }

    /// Whether the comment, the reply, the new pull request and the merge are each there once.
    pub(super) fn has_each_write_once(&self) -> bool {
        let counts = self.hosted.repo(|repo| {
            let hellos = repo.pulls[&1].comments.iter().filter(|it| it.body == "Hello").count();
            (hellos, repo.pulls[&3].threads[0].comments.len(), repo.pulls.len())
        });
        counts == (1, 2, 4) && self.hosted.origin.git(&["rev-list", "--count", "main"]) == "2"
    }
}

/// Starts a job, and leaves its input open.
pub(super) fn start(command: &mut Command) -> Child {
    let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = pipes.spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(SESSION.as_bytes()).unwrap();
    child
}

/// The input ends only once the call has been answered.
fn converse(command: &mut Command) -> Run {
    let mut server = start(command);
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let replies = thread::spawn(|| lines.take(2).map(Result::unwrap).collect());
    eventually("pr-mcp answers", || replies.is_finished());
    let ended = server.wait_with_output().unwrap();
    let stderr = String::from_utf8(ended.stderr).unwrap();
    Run { code: ended.status.code().unwrap(), stdout: replies.join().unwrap(), stderr }
}

/// No state file is torn, half made, or holds a token.
fn check_files(folder: &Path) -> Result<(), String> {
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        check_files(&path)?;
        let name = path.file_name().unwrap().to_string_lossy();
        let text = fs::read_to_string(&path).unwrap_or_default();
        let is_torn = name.ends_with(".json") && serde_json::from_str::<Value>(&text).is_err();
        if is_torn || name.starts_with(".tmp") || text.contains(TOKEN) {
            return Err(format!("it left {} as {text:?}", path.display()));
        }
    }
    Ok(())
}
