//! Git for the layers of a stack: the user's clone, or a scratch repository where there is none.

use drover_facts::{PrFacts, SquashedParent};
use drover_journal::EntryKind;
use drover_locate::RepoClient;
use drover_shepherd::{StackGit, TakenIn};
use drover_worktree::restack::{Layer, Pushed, Restack};
use drover_worktree::{Git, Scratch};

use crate::client::Client;
use crate::error::Error;
use crate::recording::about;

pub(crate) struct Restacker<'a> {
    pub(crate) client: &'a Client,
    pub(crate) origin: &'a RepoClient,
}

impl StackGit for Restacker<'_> {
    fn take_in(&self, child: &PrFacts, parent: &SquashedParent) -> TakenIn {
        let detail = format!(
            "merge {} into its branch by git, since #{} landed without its commits",
            child.base_ref, parent.number
        );
        self.client.record(&self.origin.repo, about(child, EntryKind::Write, detail));
        let locator = &self.client.locator;
        let git = Git::new(&locator.folder);
        let remote =
            locator.checkout().ok().flatten().and_then(|_| locator.remote_for(&self.origin.repo));
        let in_clone = remote.map(|remote| take_in(&git, remote, child, parent));
        match in_clone {
            None => self.in_scratch(child, parent),
            // A clone may have no credentials of its own, as in a job of CI.
            Some(failed @ (TakenIn::NoAccess(_) | TakenIn::Unpushed(_))) => {
                match self.in_scratch(child, parent) {
                    TakenIn::NoAccess(_) => failed,
                    answered => answered,
                }
            }
            Some(answered) => answered,
        }
    }
}

impl Restacker<'_> {
    fn in_scratch(&self, child: &PrFacts, parent: &SquashedParent) -> TakenIn {
        let scratch = self.client.scratch(self.origin).map_err(no_access);
        scratch.map_or_else(|failed| failed, |it| take_in(it.git(), Scratch::REMOTE, child, parent))
    }
}

impl Client {
    /// A repository that reaches the forge with our token.
    pub(crate) fn scratch(&self, origin: &RepoClient) -> Result<Scratch, Error> {
        let (locator, repo) = (&self.locator, &origin.repo);
        let connection = locator.hosts()?.connection(&repo.host, &locator.environment)?;
        let (url, token) = (connection.git_url(&repo.name), connection.token.expose());
        Ok(Scratch::new(&Git::new(&locator.folder), &url, Some(token))?)
    }
}

fn take_in(git: &Git, remote: &str, child: &PrFacts, parent: &SquashedParent) -> TakenIn {
    let layer = Layer {
        remote: remote.to_owned(),
        branch: child.head_ref.clone(),
        head: child.head_sha.clone().unwrap_or_default().to_string(),
        base: child.base_ref.clone(),
        parent_head: parent.head.to_string(),
        parent_merge: None,
    };
    match layer.restack(git) {
        Err(error) => no_access(error),
        Ok(Restack::Conflict(paths)) => TakenIn::Conflict(paths),
        Ok(Restack::UpToDate) => TakenIn::PlainMergeWillDo,
        Ok(Restack::Clean(merge)) if merge.plain_merge_agrees => TakenIn::PlainMergeWillDo,
        Ok(Restack::Clean(_)) if child.is_fork => {
            TakenIn::Unpushed("its branch is in a fork".to_owned())
        }
        Ok(Restack::Clean(merge)) => match merge.push(git) {
            Ok(Pushed::Done(_)) => TakenIn::Pushed,
            Ok(Pushed::HeadMoved) => TakenIn::HeadMoved,
            Err(error) => TakenIn::Unpushed(error.to_string()),
        },
    }
}

fn no_access(error: impl std::fmt::Display) -> TakenIn {
    TakenIn::NoAccess(format!("git cannot make the right one: {error}"))
}
