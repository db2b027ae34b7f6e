//! Branches, their rules and their files.

use drover_facts::{BranchRules, PolicyFile, RequiredCheck, Sha, build, decode_text};
use serde::Deserialize;

use super::Gitea;
use crate::ForgeError;

const POLICY_PATH: &str = "sdlc.yaml";

/// Any reader may see this much of the protection; the rules themselves are for admins.
#[derive(Deserialize)]
pub(super) struct Branch {
    pub(super) commit: Tip,
    pub(super) protected: bool,
    required_approvals: u32,
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub(super) struct Tip {
    pub(super) id: Sha,
}

impl Gitea {
    pub(super) fn find_branch(&self, name: &str) -> Result<Option<Branch>, ForgeError> {
        if !fits_in_a_path(name) {
            return Ok(None);
        }
        self.http.fetch(&self.get(&["branches", name]))
    }

    pub(super) fn rules(&self, name: &str) -> Result<BranchRules, ForgeError> {
        let branch = self.existing_branch(name)?;
        let mut patterns = branch.status_check_contexts.unwrap_or_default();
        if !branch.enable_status_check {
            patterns.clear();
        } else if patterns.is_empty() {
            // Gitea then wants at least one status, and all of them to pass.
            patterns.push("*".to_owned());
        }
        let required = |name: String| {
            build!(RequiredCheck { is_glob: name.contains(['*', '?', '[', '{', '\\']), name })
        };
        Ok(build!(BranchRules {
            protected: branch.protected,
            required_approvals: branch.required_approvals,
            required_checks: patterns.into_iter().map(required).collect(),
        }))
    }

    /// Reads by commit, because a tag could share the branch's name.
    pub(super) fn policy(
        &self,
        branch: &str,
        tip: Option<Sha>,
    ) -> Result<Option<PolicyFile>, ForgeError> {
        let tip = match tip {
            Some(tip) => tip,
            None => self.existing_branch(branch)?.commit.id,
        };
        let Some(bytes) = self.file(&tip, POLICY_PATH)? else { return Ok(None) };
        let text = decode_text(&bytes)
            .map_err(|error| ForgeError::Rejected(format!("{POLICY_PATH} on {branch}: {error}")))?;
        Ok(Some(build!(PolicyFile { branch: branch.to_owned(), text })))
    }

    pub(super) fn file(&self, commit: &Sha, path: &str) -> Result<Option<Vec<u8>>, ForgeError> {
        let reply = self.http.send(&self.get(&["raw", path]).query("ref", commit))?;
        if reply.status == 404 { Ok(None) } else { Ok(Some(reply.success()?.body)) }
    }

    fn existing_branch(&self, name: &str) -> Result<Branch, ForgeError> {
        let gone = || ForgeError::Rejected(format!("the branch {name} no longer exists"));
        self.find_branch(name)?.ok_or_else(gone)
    }
}

/// Git allows no other name, and in a URL any other would mean a different resource.
pub(super) fn fits_in_a_path(branch: &str) -> bool {
    !branch.contains(char::is_control)
        && branch.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}
