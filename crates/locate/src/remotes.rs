//! The checkout's remotes that lead to a forge.

use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;
use drover_gitdrift::Remote;

use crate::hosts::Hosts;
use crate::reference::RepoReference;
use crate::repo::Repo;

const SSH_DEADLINE: Duration = Duration::from_secs(5);

/// A remote and the repository behind it.
#[derive(Debug, Clone)]
pub struct ForgeRemote {
    /// Its name in the checkout.
    pub name: String,
    /// The repository that it mirrors.
    pub repo: Repo,
    /// The repository that pull requests go to, where `gh repo set-default` chose another.
    pub base: Repo,
}

/// The remotes with a forge's kind of address, in gh's order of preference. Those on hosts that
/// the user has not named come last.
pub(crate) fn forge_remotes(remotes: &[Remote], hosts: &Hosts) -> Vec<ForgeRemote> {
    let mut found: Vec<_> =
        remotes.iter().filter_map(|remote| Some((remote, repo_of(remote, hosts)?))).collect();
    found.sort_by_key(|(remote, repo)| {
        let rank = ["upstream", "github", "origin"].iter().position(|name| *name == remote.name);
        (hosts.kind(&repo.host).is_none(), remote.gh_resolved.is_none(), rank.unwrap_or(usize::MAX))
    });
    let describe = |(remote, repo): (&Remote, Repo)| {
        let chosen = remote.gh_resolved.as_ref().and_then(|it| it.parse::<RepoReference>().ok());
        let base = Repo { name: chosen.map_or(repo.name.clone(), |it| it.name), ..repo.clone() };
        ForgeRemote { name: remote.name.clone(), repo, base }
    };
    found.into_iter().map(describe).collect()
}

/// `insteadOf` may expand a short form into the forge's address, or swap that for a mirror's.
fn repo_of(remote: &Remote, hosts: &Hosts) -> Option<Repo> {
    let repos = [&remote.url, &remote.configured_url].into_iter().filter_map(|address| {
        let RepoReference { host, name, is_ssh } = RepoReference::from_address(address)?;
        let mut host = hosts.canonical(&host?, is_ssh);
        if is_ssh && hosts.kind(&host).is_none() {
            host = ssh_host_name(&host).map_or(host, |real| hosts.canonical(&real, true));
        }
        Some(Repo { host, name })
    });
    repos.min_by_key(|repo| hosts.kind(&repo.host).is_none())
}

/// The host behind an alias in the SSH configuration. `-G` prints it and does not connect.
fn ssh_host_name(alias: &str) -> Option<String> {
    let mut ssh = Command::new("ssh");
    let output = Exec::new(ssh.args(["-G", "--", alias]), SSH_DEADLINE).run().ok()?;
    let settings = output.stdout.text();
    settings.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_lowercase)
}
