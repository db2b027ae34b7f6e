//! What the caller lays over the base's policy.

use drover_classify::{Expect, OwnJob, Role};
use drover_facts::PrFacts;

use crate::authority::Authority;
use crate::error::GateError;
use crate::settings::Settings;
use crate::trust::{TrustError, TrustLists};

/// What the caller lays over the base's policy. The default changes nothing.
#[derive(Debug, Clone, Default)]
pub struct GateOptions {
    /// Accept a head with no checks, although the repository runs CI.
    pub allow_no_checks: bool,
    /// Accept a head that trails its base, where the forge allows it.
    pub allow_behind: bool,
    /// The label that is the authority to merge, until somebody else pushes.
    pub authority_label: Option<String>,
    /// Nobody named these pull requests, so a review that is still requested holds each.
    pub is_unnamed: bool,
    /// The same, but only where `drover.merge.authority` is `auto`.
    pub is_unnamed_under_auto: bool,
    /// The caller asks a person itself before it merges without a dropped reviewer.
    pub allow_dropped_reviewers: bool,
    /// What the pull requests are to a train. A member may be behind.
    pub role: Role,
    /// The reviewers, in place of `drover.reviewers`.
    pub reviewers: Vec<String>,
    /// Trust lists, in place of all others.
    pub trust: Option<TrustLists>,
    /// The user's own trust lists, for a repository that has none. A mistake matters only there.
    pub fallback_trust: Option<Result<TrustLists, TrustError>>,
    /// The Actions job that is asking, which must not wait for itself.
    pub own_job: Option<OwnJob>,
    /// Whether a bare number would mean another repository's pull request to the caller.
    pub is_elsewhere: bool,
}

impl GateOptions {
    pub(crate) fn lay_over(
        &self,
        mut settings: Settings,
        facts: &PrFacts,
    ) -> Result<Settings, GateError> {
        let readiness = &mut settings.readiness;
        readiness.allow_behind |= self.allow_behind || self.role == Role::Member;
        readiness.role = self.role;
        readiness.authority_label =
            self.authority_label.clone().filter(|_| self.role != Role::Batch);
        readiness.is_unnamed = self.is_unnamed
            || (self.is_unnamed_under_auto && settings.merge.authority == Authority::Auto);
        readiness.allow_dropped_reviewers = self.allow_dropped_reviewers;
        readiness.is_elsewhere = self.is_elsewhere;
        readiness.checks.own_job.clone_from(&self.own_job);
        if self.allow_no_checks {
            readiness.checks.expect = Expect::Never;
        }
        let review = readiness.review.clone().with_reviewers(&self.reviewers);
        readiness.review = crate::trust::for_forge(review.map_err(GateError::Reviewers)?, facts);
        Ok(settings)
    }
}
