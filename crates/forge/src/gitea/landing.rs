//! What merging and cleaning up depend on.

use std::collections::BTreeSet;

use drover_facts::{PrFacts, PrNumber, PrState, Sha};
use serde::Deserialize;

use super::{Gitea, commits, wire};
use crate::{Branch, ForgeError, MergedPull, QueueRemoval};

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

#[derive(Deserialize)]
struct Object {
    sha: Sha,
}

impl Gitea {
    pub(crate) fn default_branch(&self) -> Result<String, ForgeError> {
        Ok(self.repository()?.default_branch)
    }

    pub(crate) fn branch(&self, name: &str) -> Result<Option<Branch>, ForgeError> {
        let Some(branch) = self.find_branch(name)? else { return Ok(None) };
        let is_default = self.default_branch()? == name;
        let merged_pulls = if is_default || branch.protected { 0 } else { self.merged_from(name)? };
        Ok(Some(Branch {
            tip: branch.commit.id,
            is_default,
            protected: branch.protected,
            protection_gap: None,
            resists_deletion: is_default || branch.protected,
            merged_pulls,
        }))
    }

    pub(crate) fn has_native_stacks(&self) -> Result<bool, ForgeError> {
        Ok(false)
    }

    pub(crate) fn merged_pulls(
        &self,
        branch: Option<&str>,
        commit: &Sha,
    ) -> Result<Vec<MergedPull>, ForgeError> {
        let is_candidate = |pull: &wire::Pull| {
            pull.state() == PrState::Merged
                && (Some(pull.head.branch.as_str()) == branch || pull.head.sha == *commit)
        };
        let mut candidates = self.recently_closed()?;
        candidates.retain(is_candidate);
        if let (true, Some(branch)) = (candidates.is_empty(), branch) {
            candidates.extend(self.pull_into_default(None, branch)?.filter(is_candidate));
        }
        candidates.into_iter().map(|pull| self.as_merged(pull)).collect()
    }

    /// Gitea cannot search by commit, so only a pull request's last head is recognised.
    pub(crate) fn merged_beneath(&self, pr: &PrFacts) -> Result<Vec<MergedPull>, ForgeError> {
        let commits = self.pull_commits(pr)?;
        if commits.len() < 2 {
            return Ok(Vec::new());
        }
        let is_held = |sha: &Sha| commits.iter().any(|commit| commit.sha == *sha);
        let mut found = Vec::new();
        for pull in self.recently_closed()? {
            if pull.state() == PrState::Merged && is_held(&pull.head.sha) {
                found.push(self.as_merged(pull)?);
            }
        }
        found.retain(|pull| is_held(&pull.head));
        Ok(found)
    }

    fn as_merged(&self, pull: wire::Pull) -> Result<MergedPull, ForgeError> {
        let head = self.proposed_head(&pull)?;
        Ok(MergedPull { number: pull.number, head, base_ref: pull.base.branch })
    }

    pub(crate) fn queue_removals(&self, _: &PrFacts) -> Result<Vec<QueueRemoval>, ForgeError> {
        Ok(Vec::new())
    }

    /// The head, or what it was at the merge. `head.sha` goes on following a branch that is kept,
    /// and would pass off later commits as landed.
    pub(super) fn proposed_head(&self, pull: &wire::Pull) -> Result<Sha, ForgeError> {
        if pull.state() != PrState::Merged {
            return Ok(pull.head.sha.clone());
        }
        let request = self.get(&["git/refs/pull", &pull.number.to_string(), "head"]);
        let references = self.http.fetch::<Vec<Reference>>(&request)?;
        // A migrated pull request may have no such ref, and then its head is not known.
        let reference = references.into_iter().flatten().next();
        Ok(reference.map(|reference| reference.object.sha).unwrap_or_default())
    }

    pub(super) fn paths_of(&self, number: PrNumber) -> Result<BTreeSet<String>, ForgeError> {
        let files = self.list(|| self.get(&["pulls", &number.to_string(), "files"]));
        Ok(commits::paths(files.whole()?))
    }
}
