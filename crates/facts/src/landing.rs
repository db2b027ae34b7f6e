//! What bears on merging: the forge's own view, the base's rules, the queue and the stack.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::open_enum;
use crate::{PrNumber, PrState, Sha};

open_enum! {
    /// Whether the head merges into the base without a conflict.
    #[derive(Default)]
    Mergeable {
        /// It does.
        Mergeable = "mergeable",
        /// It does not.
        Conflicting = "conflicting",
        /// The forge has not worked it out.
        #[default]
        Unknown = "unknown",
    }
}

open_enum! {
    /// Whether the forge would accept a merge now.
    MergeState {
        /// It would.
        Clean = "clean",
        /// It would, subject to pre-receive hooks.
        HasHooks = "has_hooks",
        /// It would, although some check has not passed.
        Unstable = "unstable",
        /// The base requires an up-to-date branch.
        Behind = "behind",
        /// Some rule is unmet.
        Blocked = "blocked",
        /// There is a conflict.
        Dirty = "dirty",
        /// It is a draft.
        Draft = "draft",
        /// The forge has not worked it out.
        Unknown = "unknown",
    }
}

/// How a pull request's commits reach the base, in order of preference.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MergeMethod {
    /// As one new commit.
    Squash,
    /// With a merge commit.
    Merge,
    /// Each replayed on the base.
    Rebase,
}

impl MergeMethod {
    /// The word for this method.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Squash => "squash",
            Self::Merge => "merge",
            Self::Rebase => "rebase",
        }
    }
}

/// The repository that a pull request asks to change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Repository {
    /// `owner/name`, as it is called today.
    pub name_with_owner: String,
    /// Its default branch.
    pub default_branch: Option<String>,
    /// The methods that it allows.
    pub merge_methods: Vec<MergeMethod>,
    /// Whether the forge itself deletes a merged pull request's branch, and retargets those into it.
    pub deletes_merged_branches: bool,
    /// Whether a pull request whose commits have landed some other way cannot be made to read as merged.
    pub cannot_record_merges: bool,
    /// Whether the forge's API offers no way to resolve a thread.
    pub cannot_resolve_threads: bool,
    /// Whether bots post from ordinary accounts, because the forge has no other kind.
    pub has_no_bot_accounts: bool,
}

/// What the base branch demands, from classic protection and rulesets together.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct BranchRules {
    /// Whether the branch is guarded as a lasting one.
    pub protected: bool,
    /// The checks that must pass.
    pub required_checks: Vec<RequiredCheck>,
    /// How many approvals are needed.
    pub required_approvals: u32,
    /// The only methods allowed, where a rule narrows the repository's.
    pub merge_methods: Option<Vec<MergeMethod>>,
    /// Whether it is known to merge only a head that holds its tip. Not every token is shown this.
    pub requires_up_to_date: bool,
    /// Further rules that can refuse a merge, in words, such as `required signatures`.
    pub other_rules: Vec<String>,
}

/// A check that the base demands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequiredCheck {
    /// Its name.
    pub name: String,
    /// Whether the name is a case-sensitive glob, in which `*` crosses `/`.
    pub is_glob: bool,
    /// The only app that may report it.
    pub app_id: Option<u64>,
}

/// A place in the merge queue.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct QueueEntry {
    /// The place, as the forge counts it.
    pub position: u32,
    /// The forge's word for its progress, in lower case.
    pub state: String,
}

open_enum! {
    /// Why a pull request left the merge queue.
    RemovalReason {
        /// The queue merged it.
        Merged = "merged",
        /// Somebody took it out.
        Manual = "manual",
        /// It conflicts with what is ahead of it.
        MergeConflict = "merge_conflict",
        /// Its group failed a check.
        FailedChecks = "failed_checks",
        /// Its group's checks did not report in time.
        ChecksTimedOut = "checks_timed_out",
    }
}

/// What a pull request stands on. The default is a pull request that stands on nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stack {
    /// The pull requests beneath this one, bottom first.
    ///
    /// Outside a native stack, the layer beneath is the pull request from this repository whose
    /// head is this one's base: the open one, else the latest. A default or protected branch is
    /// nobody's head, and the chain ends at the first layer that is not open.
    pub below: Vec<Layer>,
    /// The forge's own record of the stack, if it keeps one.
    pub native: Option<NativeStack>,
    /// Former layers whose commits it still holds, and its base does not. Adapters leave this empty.
    pub squashed: Vec<SquashedParent>,
}

/// A layer that has landed as other commits than its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct SquashedParent {
    /// Its number.
    pub number: PrNumber,
    /// Its last head.
    pub head: Sha,
}

/// A stack that the forge knows as one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct NativeStack {
    /// The stack's number.
    pub number: u32,
    /// The branch that the whole stack lands on.
    pub base_ref: String,
    /// The pull requests above this one, lowest first.
    pub above: Vec<Layer>,
}

/// Another pull request of a stack.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Layer {
    /// Its number.
    pub number: PrNumber,
    /// Its state.
    pub state: PrState,
    /// Its branch.
    pub head_ref: String,
    /// The branch that it merges into.
    pub base_ref: String,
    /// Its head; once it has merged, the head that was merged.
    pub head_sha: Option<Sha>,
    /// The commit that merged it.
    pub merge_commit_sha: Option<Sha>,
    /// How many of the repository's latest pull requests came from its branch and have merged.
    pub merged_pulls: u32,
}

/// `sdlc.yaml` as it stands on the base, or on the trunk of a stack.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PolicyFile {
    /// The branch that it was read from.
    pub branch: String,
    /// Its text.
    pub text: String,
}
