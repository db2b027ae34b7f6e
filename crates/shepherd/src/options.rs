//! What the caller asks for, beyond the policy.

use drover_facts::{MergeMethod, Sha};

/// What the caller asks for, beyond the policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergeOptions {
    /// The method, in place of any that the policy or the branch would choose.
    pub method: Option<MergeMethod>,
    /// How the caller believes that the base is merged into. It is checked, never obeyed.
    pub regime: Option<Regime>,
    /// The commit that the head must be, or the start of its id.
    pub expected_head: Option<Sha>,
    /// Whether to leave the branch on the forge after the merge.
    pub keep_branch: bool,
    /// Whether to write nothing.
    pub dry_run: bool,
}

/// How a base is merged into.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// At once.
    Direct,
    /// Through a merge queue.
    Queue,
}
