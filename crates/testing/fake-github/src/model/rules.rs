//! Branch protection.

use super::MergeMethod;

/// What classic protection, or a ruleset, asks of a pull request.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The checks that must pass.
    pub checks: Vec<RequiredCheck>,
    /// Whether the branch must be up to date.
    pub strict: bool,
    /// How many approvals are needed.
    pub approvals: usize,
    /// Whether every thread must be resolved.
    pub resolved_threads: bool,
    /// The merge methods that a ruleset allows, if it narrows them.
    pub merge_methods: Option<Vec<MergeMethod>>,
    /// Whether merge commits are refused.
    pub linear_history: bool,
    /// Whether classic protection does not bind an admin, who then sees no `refUpdateRule`.
    pub exempts_admins: bool,
    /// Further rule types to list, such as `WORKFLOWS`. They block nothing.
    pub other: Vec<String>,
}

/// A check or status that must pass.
#[derive(Clone, Debug)]
pub struct RequiredCheck {
    /// Its name.
    pub context: String,
    /// The App that must report it.
    pub app_id: Option<u64>,
}

impl Rules {
    /// Requires a check of that name from anyone.
    pub fn require(&mut self, context: &str) -> &mut Self {
        self.checks.push(RequiredCheck { context: context.into(), app_id: None });
        self
    }

    /// Requires a check of that name from one App.
    pub fn require_from(&mut self, context: &str, app_id: u64) -> &mut Self {
        self.checks.push(RequiredCheck { context: context.into(), app_id: Some(app_id) });
        self
    }

    /// Requires branches to be up to date.
    pub fn strict(&mut self) -> &mut Self {
        self.strict = true;
        self
    }

    /// Requires approvals.
    pub fn approvals(&mut self, count: usize) -> &mut Self {
        self.approvals = count;
        self
    }

    /// Requires every thread to be resolved.
    pub fn resolved_threads(&mut self) -> &mut Self {
        self.resolved_threads = true;
        self
    }

    /// Refuses merge commits.
    pub fn linear_history(&mut self) -> &mut Self {
        self.linear_history = true;
        self
    }

    pub(crate) fn has_review_rule(&self) -> bool {
        self.approvals > 0 || self.resolved_threads || self.merge_methods.is_some()
    }
}
