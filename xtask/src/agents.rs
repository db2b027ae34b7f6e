//! Runs the presets with the makers' own programs, a scripted model and a real Gitea.

mod model;
mod story;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use drover_testkit::{Gitea, Tool};

use self::model::Agent;
use self::story::Story;
use crate::ci::cargo;

const PACKAGES: [&str; 2] = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The presets to run; by default both
    agents: Vec<Agent>,
    /// Use the binaries in this folder, and build none
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// The folder of the agents' programs. It is passed once the network has been cut off
    #[arg(long, hide = true, requires = "binaries")]
    programs: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let Some((binaries, programs)) = options.binaries.as_ref().zip(options.programs.as_ref())
    else {
        return run_offline(options);
    };
    let gitea = Gitea::shared().context("there is no Gitea")?;
    let all = [Agent::Claude, Agent::Codex];
    for agent in if options.agents.is_empty() { &all[..] } else { &options.agents } {
        Story::new(gitea, *agent, binaries, programs)?.play()?;
    }
    Ok(())
}

/// Installs and builds, then starts again with loopback as the only network.
fn run_offline(options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this needs Linux, to cut the agents off from the network");
    let binaries = match &options.binaries {
        Some(folder) => folder.canonicalize().context("cannot open the folder of binaries")?,
        None => {
            let programs = cargo::build(&["--locked", "--package=drover-cli", "--bins"])?;
            programs.first().and_then(|it| it.parent()).context("nothing was built")?.to_owned()
        }
    };
    let programs = install(&crate::workspace_root().join("target/agents"))?;
    let mut unshare = Command::new("unshare");
    unshare.arg("--net").env("GITEA_BIN", Tool::Gitea.find()?);
    if !rustix::process::geteuid().is_root() {
        unshare.args(["--map-current-user", "--keep-caps"]);
    }
    unshare.args(["sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    unshare.arg(std::env::current_exe()?).arg("agents");
    unshare.args(options.agents.iter().map(|agent| agent.name()));
    unshare.arg("--binaries").arg(binaries).arg("--programs").arg(programs);
    ensure!(unshare.status().context("cannot run unshare")?.success(), "the run failed");
    Ok(())
}

fn install(folder: &Path) -> Result<PathBuf> {
    let mut npm = Command::new("npm");
    npm.args(["install", "--save-exact", "--no-audit", "--no-fund", "--no-update-notifier"]);
    npm.args(["--loglevel=error", "--prefer-offline", "--prefix"]).arg(folder).args(PACKAGES);
    ensure!(npm.status().context("cannot run npm; install Node.js")?.success(), "npm failed");
    Ok(folder.join("node_modules/.bin"))
}
