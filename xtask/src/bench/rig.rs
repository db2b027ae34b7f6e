//! A fake GitHub, and the means to measure a program against it.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use drover_fake_github::{FakeGitHub, Repo};
use drover_testkit::{Sandbox, Tool};

pub(super) const REPO: &str = "acme/widgets";
const LATENCY: Duration = Duration::from_millis(150);

/// What some work cost.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) time: Duration,
    pub(super) requests: usize,
    pub(super) points: u64,
    pub(super) peak_kib: Option<u64>,
}

pub(super) struct Rig<'a> {
    pub(super) github: FakeGitHub,
    binaries: &'a Path,
    sandbox: Sandbox,
}

impl<'a> Rig<'a> {
    pub(super) fn new(binaries: &'a Path, fill: impl FnOnce(&mut Repo)) -> Result<Self> {
        let (github, sandbox) = (FakeGitHub::start()?, Sandbox::new());
        github.edit(|world| {
            world.latency = LATENCY;
            // An hour's quota would not last for 10,000 ticks.
            (world.graphql_budget.limit, world.rest_budget.limit) = (1 << 30, 1 << 30);
            fill(world.repo(REPO));
        });
        let socket = sandbox.path().join("github.sock");
        github.listen_unix(&socket)?;
        let config = format!("version: \"1\"\nhttp_unix_socket: {}\n", socket.display());
        sandbox.write("gh/config.yml", config);
        Ok(Self { github, binaries, sandbox })
    }

    /// A command that can reach the fake and nothing else.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.sandbox.command(program.as_ref());
        command
            .env("GITHUB_API_URL", self.github.url())
            .env("GITHUB_GRAPHQL_URL", self.github.graphql_url())
            .env("PR_STATUS_PAGE_URL", self.github.url())
            .env("GH_CONFIG_DIR", self.sandbox.path().join("gh"))
            .env("GH_TOKEN", self.github.token())
            .env("GH_REPO", REPO)
            .stdin(Stdio::null());
        command
    }

    pub(super) fn watcher(&self) -> Command {
        let mut command = self.command(self.binaries.join("pr-watch"));
        command.args(["--follow", "--interval", "1ms", "--timeout", "10m"]).stdout(Stdio::null());
        command
    }

    /// The median of `runs` runs of the lines in turn. The first must print `proof`.
    pub(super) fn measure(&self, lines: &[&str], proof: &str, runs: usize) -> Result<Cost> {
        self.median(runs, || {
            let mut peak = None;
            for (index, line) in lines.iter().enumerate() {
                peak = peak.max(Some(self.run(line, if index == 0 { proof } else { "" })?));
            }
            Ok(peak)
        })
    }

    /// The smallest query, on a new connection, with no process to start.
    pub(super) fn floor(&self) -> Result<Cost> {
        let body = r#"{"query":"{viewer{login}}"}"#;
        let request = format!(
            "POST /graphql HTTP/1.1\r\nhost: localhost\r\nuser-agent: bench\r\n\
             authorization: bearer {}\r\ncontent-length: {}\r\n\r\n{body}",
            self.github.token(),
            body.len(),
        );
        self.median(5, || {
            let mut stream = TcpStream::connect(self.github.url().trim_start_matches("http://"))?;
            stream.write_all(request.as_bytes())?;
            let mut status = [0; 12];
            stream.read_exact(&mut status)?;
            ensure!(status.ends_with(b"200"), "the fake refused a bare request");
            Ok(None)
        })
    }

    fn median(&self, runs: usize, work: impl Fn() -> Result<Option<u64>>) -> Result<Cost> {
        let run = |_| {
            self.github.clear_log();
            let started = Instant::now();
            let peak_kib = work()?;
            let (requests, points) = (self.github.request_count(), self.github.points());
            Ok(Cost { time: started.elapsed(), requests, points, peak_kib })
        };
        let mut costs = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
        costs.sort_by_key(|cost| cost.time);
        let peak_kib = costs.iter().filter_map(|cost| cost.peak_kib).max();
        Ok(Cost { peak_kib, ..*costs.get(runs / 2).context("nothing was run")? })
    }

    /// Runs one line to a good end, and gives its peak memory in KiB.
    fn run(&self, line: &str, proof: &str) -> Result<u64> {
        let mut words = line.split_whitespace();
        let program = match words.next().context("an empty command")? {
            "gh" => Tool::Gh.find()?,
            name => self.binaries.join(name),
        };
        let report = self.sandbox.path().join("peak");
        let mut command = self.command("time");
        command.args(["--format=%M", "--output"]).arg(&report).arg(program).args(words);
        let output = command.output().context("cannot run GNU time; install the package `time`")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{line}` ended with {}: {complaint}", output.status);
        let has_answered = String::from_utf8_lossy(&output.stdout).contains(proof);
        ensure!(has_answered, "`{line}` did not print `{proof}`");
        Ok(fs::read_to_string(report)?.trim().parse()?)
    }
}
