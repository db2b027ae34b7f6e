//! A fake GitHub, and the means to measure a program against it.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use drover_fake_github::{FakeGitHub, Repo, tls_provider};
use drover_testkit::{Sandbox, Tool};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

pub(super) const REPO: &str = "acme/widgets";
/// Loading these is part of what a process pays for HTTPS.
const SYSTEM_ROOTS: &str = "/etc/ssl/certs";
const LATENCY: Duration = Duration::from_millis(150);

/// What some work cost.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    pub(super) time: Duration,
    pub(super) cpu: Option<Duration>,
    pub(super) requests: usize,
    pub(super) points: u64,
    pub(super) peak_kib: Option<u64>,
}

pub(super) struct Rig<'a> {
    pub(super) github: FakeGitHub,
    binaries: &'a Path,
    pub(super) sandbox: Sandbox,
    /// The fake's port for HTTPS, and its certificate.
    tls: (u16, String),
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
        let tls = github.listen_tls()?;
        let bundle = fs::read_to_string(format!("{SYSTEM_ROOTS}/ca-certificates.crt"))
            .context("install the package `ca-certificates`")?;
        sandbox.write("fake.pem", bundle + &tls.1);
        Ok(Self { github, binaries, sandbox, tls })
    }

    /// A command that can reach the fake and nothing else.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.sandbox.command(program.as_ref());
        command
            .env("GITHUB_API_URL", format!("https://localhost:{}", self.tls.0))
            .env("SSL_CERT_FILE", self.sandbox.path().join("fake.pem"))
            .env("SSL_CERT_DIR", SYSTEM_ROOTS)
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
            let (mut cpu, mut peak) = (Duration::ZERO, 0);
            for (index, line) in lines.iter().enumerate() {
                let used = self.run(line, if index == 0 { proof } else { "" })?;
                (cpu, peak) = (cpu + used.0, peak.max(used.1));
            }
            Ok(Some((cpu, peak)))
        })
    }

    /// The smallest query, on a new HTTPS connection, with no process to start.
    pub(super) fn floor(&self) -> Result<Cost> {
        let body = r#"{"query":"{viewer{login}}"}"#;
        let request = format!(
            "POST /graphql HTTP/1.1\r\nhost: localhost\r\nuser-agent: bench\r\n\
             authorization: bearer {}\r\ncontent-length: {}\r\n\r\n{body}",
            self.github.token(),
            body.len(),
        );
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(self.tls.1.as_bytes())?)?;
        let config = ClientConfig::builder_with_provider(tls_provider().into())
            .with_safe_default_protocol_versions()?;
        let config = Arc::new(config.with_root_certificates(roots).with_no_client_auth());
        self.median(9, || {
            let socket = TcpStream::connect(("127.0.0.1", self.tls.0))?;
            socket.set_nodelay(true)?;
            let mut stream = StreamOwned::new(
                ClientConnection::new(Arc::clone(&config), "localhost".try_into()?)?,
                socket,
            );
            stream.write_all(request.as_bytes())?;
            let mut status = [0; 12];
            stream.read_exact(&mut status)?;
            ensure!(status.ends_with(b"200"), "the fake refused a bare request");
            Ok(None)
        })
    }

    fn median(
        &self,
        runs: usize,
        work: impl Fn() -> Result<Option<(Duration, u64)>>,
    ) -> Result<Cost> {
        let run = |_| {
            self.github.clear_log();
            let started = Instant::now();
            let (cpu, peak_kib) = work()?.unzip();
            let (requests, points) = (self.github.request_count(), self.github.points());
            Ok(Cost { time: started.elapsed(), cpu, requests, points, peak_kib })
        };
        let mut costs = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
        costs.sort_by_key(|cost| cost.time);
        let peak_kib = costs.iter().filter_map(|cost| cost.peak_kib).max();
        Ok(Cost { peak_kib, ..*costs.get(runs / 2).context("nothing was run")? })
    }

    /// Runs one line to an answer, and gives its CPU time and its peak memory in KiB.
    fn run(&self, line: &str, proof: &str) -> Result<(Duration, u64)> {
        let mut words = line.split_whitespace();
        let program = match words.next().context("an empty command")? {
            "gh" => Tool::Gh.find()?,
            name => self.binaries.join(name),
        };
        let report = self.sandbox.path().join("peak");
        let mut command = self.command("time");
        command
            .args(["--quiet", "--format=%U %S %M", "--output"])
            .arg(&report)
            .arg(program)
            .args(words);
        let output = command.output().context("cannot run GNU time; install the package `time`")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            matches!(output.status.code(), Some(0 | 10..=26)),
            "`{line}` ended with {}: {complaint}",
            output.status
        );
        let has_answered = String::from_utf8_lossy(&output.stdout).contains(proof);
        ensure!(has_answered, "`{line}` did not print `{proof}`");
        let used = fs::read_to_string(report)?
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<Vec<f64>, _>>()?;
        let [user, system, peak] = used[..] else { anyhow::bail!("GNU time gave no figures") };
        Ok((Duration::from_millis(((user + system) * 1e3).round() as u64), peak as u64))
    }
}
