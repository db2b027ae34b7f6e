//! What readiness is judged under.

use drover_facts::Sha;

use crate::checks::CheckPolicy;
use crate::holds::HoldPolicy;

/// The policy and the caller's wishes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadinessOptions {
    /// How checks are read.
    pub checks: CheckPolicy,
    /// Who reviews, and whose words count.
    pub review: drover_review::Policy,
    /// Which labels hold it.
    pub holds: HoldPolicy,
    /// The label that is the authority to merge it, if one is.
    pub authority_label: Option<String>,
    /// Whether nobody named it for this merge, so that a review that is still requested holds it.
    pub is_unnamed: bool,
    /// Whether the caller asks a person itself before it merges without a dropped reviewer.
    pub allow_dropped_reviewers: bool,
    /// Whether a head that trails its base may merge, where the forge allows it.
    pub allow_behind: bool,
    /// What it is to a train.
    pub role: Role,
    /// The commit that the head must be, or the start of its id.
    pub expected_head: Option<Sha>,
    /// Whether a bare number would mean another repository's pull request to the caller, so that
    /// the commands that are suggested must give its URL.
    pub is_elsewhere: bool,
}

/// What a pull request is being judged as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// One that would merge by itself.
    #[default]
    Alone,
    /// A member of a batch, which will be tested against the base there.
    Member,
    /// A batch.
    Batch,
}
