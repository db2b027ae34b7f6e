//! Branches, their rules and their files.

use drover_facts::{BranchRules, PolicyFile, RequiredCheck, Sha, Time, build, decode_text};
use serde::Deserialize;

use super::Gitea;
use crate::{ForgeError, Scope};

const POLICY_PATH: &str = "sdlc.yaml";

/// Any reader may see this much of the protection; the rules themselves are for admins.
#[derive(Deserialize)]
pub(super) struct Branch {
    pub(super) commit: Tip,
    pub(super) protected: bool,
    user_can_merge: Option<bool>,
    required_approvals: u32,
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
    /// Empty unless the token is an admin's.
    #[serde(default)]
    effective_branch_protection_name: String,
}

/// The settings of a protection rule that only admins may read.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Protection {
    rule_name: String,
    pub(super) ignore_stale_approvals: bool,
    pub(super) block_on_official_review_requests: bool,
    pub(super) block_on_outdated_branch: bool,
    pub(super) protected_file_patterns: String,
    pub(super) require_signed_commits: bool,
}

/// What a base demands, and when it last moved.
#[derive(Default)]
pub(super) struct Base {
    pub(super) rules: BranchRules,
    pub(super) protection: Protection,
    pub(super) committed_at: Option<Time>,
    pub(super) viewer_can_merge: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Tip {
    pub(super) id: Sha,
    timestamp: Option<Time>,
}

impl Gitea {
    pub(super) fn find_branch(&self, name: &str) -> Result<Option<Branch>, ForgeError> {
        if !fits_in_a_path(name) {
            return Ok(None);
        }
        self.http.fetch(&self.get(&["branches", name]))
    }

    pub(super) fn base(&self, name: &str, scope: Scope) -> Result<Base, ForgeError> {
        let branch = self.existing_branch(name)?;
        let protection = match branch.effective_branch_protection_name.as_str() {
            rule if scope == Scope::Full && !rule.is_empty() => self.protection(rule)?,
            _ => Protection::default(),
        };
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
        let rules = build!(BranchRules {
            protected: branch.protected,
            requires_up_to_date: protection.block_on_outdated_branch,
            required_approvals: branch.required_approvals,
            other_rules: Vec::from_iter(
                protection.require_signed_commits.then(|| "required signatures".to_owned())
            ),
            required_checks: patterns.into_iter().map(required).collect(),
        });
        Ok(Base {
            rules,
            protection,
            committed_at: branch.commit.timestamp,
            viewer_can_merge: branch.user_can_merge,
        })
    }

    /// The rule is picked from the list, since its name may be a glob with slashes in it.
    fn protection(&self, rule: &str) -> Result<Protection, ForgeError> {
        let rules = match self.read::<Option<Vec<Protection>>>(&self.get(&["branch_protections"])) {
            Err(ForgeError::Forbidden(_)) => None,
            rules => rules?,
        };
        Ok(rules.into_iter().flatten().find(|it| it.rule_name == rule).unwrap_or_default())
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
        let text = self.policy_text(branch, &tip)?;
        Ok(text.map(|text| build!(PolicyFile { branch: branch.to_owned(), text })))
    }

    pub(super) fn policy_text(
        &self,
        branch: &str,
        commit: &Sha,
    ) -> Result<Option<String>, ForgeError> {
        self.policies.get_or_read(commit.clone(), || {
            let text = self.file(commit, POLICY_PATH)?.map(|bytes| decode_text(&bytes)).transpose();
            text.map_err(|error| ForgeError::Unusable(format!("on {branch}, {error}")))
        })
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
