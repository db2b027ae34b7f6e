//! Sets up and starts the Gitea process.

use std::env;
use std::fs::{self, File, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use reqwest::blocking::Client;
use tempfile::TempDir;

use super::lifeline::Lifeline;

use crate::{Run, eventually};

pub(super) const ADMIN: &str = "site-admin";
pub(super) const PASSWORD: &str = "only-for-tests";

/// Another process can take the port between our choosing it and Gitea's binding it.
const START_ATTEMPTS: usize = 3;

#[derive(Debug)]
pub(super) struct Server {
    pub(super) url: String,
    pub(super) folder: PathBuf,
    _process: Child,
    _lifeline: Lifeline,
}

struct Installation {
    folder: PathBuf,
    program: PathBuf,
    /// Gitea refuses to run as root, so root runs it as `nobody`.
    account: Option<(u32, u32)>,
    lifeline: Lifeline,
}

impl Server {
    pub(super) fn start(program: &Path, settings: &str, client: &Client) -> Self {
        let installation = Installation::new(program);
        installation.configure(free_port(), settings);
        installation.write_hooks();
        installation.run(&["migrate"]);
        installation.run(&[
            "admin",
            "user",
            "create",
            "--admin",
            &format!("--username={ADMIN}"),
            &format!("--password={PASSWORD}"),
            &format!("--email={ADMIN}@example.com"),
        ]);
        for _ in 0..START_ATTEMPTS {
            let port = free_port();
            let url = format!("http://127.0.0.1:{port}");
            installation.configure(port, settings);
            let mut process = installation.spawn(&["web"]);
            if comes_up(&mut process, &url, client) {
                return Self {
                    url,
                    folder: installation.folder,
                    _process: process,
                    _lifeline: installation.lifeline,
                };
            }
            process.wait().expect("gitea is our child");
        }
        panic!("gitea did not start:\n{}", installation.log());
    }
}

impl Installation {
    fn new(program: &Path) -> Self {
        let is_root = rustix::process::geteuid().is_root();
        let account = is_root.then(|| (id_of_nobody("-u"), id_of_nobody("-g")));
        // Root's own temporary folder may be closed to others.
        let parent = if is_root { "/tmp".into() } else { env::temp_dir() };
        let folder = TempDir::with_prefix_in("drover-gitea-", parent);
        let folder = folder.expect("a temporary folder").keep();
        let lifeline = Lifeline::new(&folder);

        let mut program = program.canonicalize().expect("gitea exists");
        if let Some((user, group)) = account {
            // So may the place where the program is installed.
            let reachable = folder.join("gitea");
            if fs::hard_link(&program, &reachable).is_err() {
                // A file that this process had open for writing could be too busy to execute.
                Run::of(Command::new("cp").arg(&program).arg(&reachable)).success();
            }
            chown(&folder, Some(user), Some(group)).expect("root may give a folder away");
            program = reachable;
        }
        Self { folder, program, account, lifeline }
    }

    fn configure(&self, port: u16, more: &str) {
        let path = self.folder.join("app.ini");
        let settings = format!("{}\n{more}", include_str!("app.ini"))
            .replace("{port}", &port.to_string())
            .replace("{folder}", &self.folder.to_string_lossy());
        fs::write(&path, settings).expect("the folder is writable");
        if let Some((user, group)) = self.account {
            chown(path, Some(user), Some(group)).expect("root may give a file away");
        }
    }

    /// Gitea's own hooks reach the same commands through a dozen processes, and start them also
    /// for its internal pushes, for which they do nothing.
    fn write_hooks(&self) {
        let (program, folder) = (self.program.display(), self.folder.display());
        fs::create_dir_all(self.folder.join("hooks/none")).expect("the folder is writable");
        for name in ["pre-receive", "post-receive", "proc-receive"] {
            let path = self.folder.join("hooks").join(name);
            let script = format!(
                "#!/bin/sh\n[ \"$GITEA_INTERNAL_PUSH\" = true ] || GOGC=off exec '{program}' hook --config='{folder}/app.ini' {name}\n"
            );
            fs::write(&path, script).expect("the folder is writable");
            fs::set_permissions(path, Permissions::from_mode(0o755)).expect("it is ours");
        }
    }

    fn spawn(&self, arguments: &[&str]) -> Child {
        let log = File::create(self.folder.join("gitea.log")).expect("the folder is writable");
        let mut command = Command::new(&self.program);
        command
            .arg("--work-path")
            .arg(&self.folder)
            .arg("--config")
            .arg(self.folder.join("app.ini"))
            .args(arguments)
            .current_dir(&self.folder)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("HOME", &self.folder)
            .env("TMPDIR", &self.folder)
            // Gitea writes times in its own zone; an odd one catches code that assumes UTC.
            .env("TZ", "Asia/Kolkata")
            // Memory is cheaper here than Go's time in collecting it.
            .env("GOGC", "800")
            .stdin(Stdio::null())
            .stdout(log.try_clone().expect("a second handle"))
            .stderr(log);
        if let Some((user, group)) = self.account {
            command.uid(user).gid(group);
        }
        self.lifeline.attach(&mut command);
        command.spawn().expect("gitea can be executed")
    }

    fn run(&self, arguments: &[&str]) {
        let status = self.spawn(arguments).wait().expect("gitea is our child");
        assert!(status.success(), "gitea {arguments:?}:\n{}", self.log());
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.join("gitea.log")).unwrap_or_default()
    }
}

fn comes_up(process: &mut Child, url: &str, client: &Client) -> bool {
    let mut alive = true;
    eventually("gitea answers", || {
        alive = matches!(process.try_wait(), Ok(None));
        let version = || client.get(format!("{url}/api/v1/version")).send();
        !alive || version().is_ok_and(|reply| reply.status().is_success())
    });
    alive
}

fn free_port() -> u16 {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
    listener.local_addr().expect("a bound address").port()
}

fn id_of_nobody(kind: &str) -> u32 {
    let id = Run::of(Command::new("id").args([kind, "nobody"])).success();
    id.parse().expect("id prints a number")
}
