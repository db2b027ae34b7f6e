//! What the list of reviews adds up to. Gitea lists a request for a review as a review.

use drover_facts::{ReviewDecision, ReviewRequest, ReviewState};

use super::branches::Protection;
use super::wire::{self, Review};

impl Review {
    pub(super) fn is_request(&self) -> bool {
        self.state == "REQUEST_REVIEW"
    }

    pub(super) fn state(&self) -> ReviewState {
        match self.state.as_str() {
            "PENDING" => ReviewState::Pending,
            "COMMENT" => ReviewState::Commented,
            // This is also how Gitea marks a verdict that its author has replaced.
            _ if self.dismissed => ReviewState::Dismissed,
            "APPROVED" => ReviewState::Approved,
            "REQUEST_CHANGES" => ReviewState::ChangesRequested,
            other => ReviewState::Other(other.to_owned()),
        }
    }

    fn has_author_of(&self, other: &Self) -> bool {
        self.user.as_ref().zip(other.user.as_ref()).is_some_and(|(one, other)| one.id == other.id)
    }
}

/// The requests that no later review answers.
pub(super) fn requests(reviews: &[Review]) -> Vec<ReviewRequest> {
    let awaited = reviews.iter().filter(|review| is_awaited(review, reviews));
    awaited
        .filter_map(|request| match &request.user {
            None => Some(ReviewRequest::Team),
            Some(user) => wire::actor(Some(user)).map(ReviewRequest::Account),
        })
        .collect()
}

/// `required` is the number of approvals that the base demands, if that could be read.
pub(super) fn decision(
    reviews: &[Review],
    required: Option<u32>,
    protection: &Protection,
) -> Option<ReviewDecision> {
    let saying = |state| reviews.iter().filter(move |review| review.state() == state);
    if saying(ReviewState::ChangesRequested).any(|review| review.official) {
        return Some(ReviewDecision::ChangesRequested);
    }
    let required = usize::try_from(required?).ok()?;
    // Asking an objector to look again makes the objection unofficial, but does not settle it.
    let objector_is_awaited = saying(ReviewState::ChangesRequested).any(|objection| {
        let mut theirs = reviews.iter().filter(|review| review.has_author_of(objection));
        theirs.any(|review| review.official && is_awaited(review, reviews))
    });
    let request_blocks = protection.block_on_official_review_requests
        && reviews.iter().any(|review| review.official && is_awaited(review, reviews));
    let approvals = saying(ReviewState::Approved)
        .filter(|review| review.official && !(review.stale && protection.ignore_stale_approvals))
        .count();
    if objector_is_awaited || request_blocks || approvals < required {
        Some(ReviewDecision::ReviewRequired)
    } else {
        (approvals > 0).then_some(ReviewDecision::Approved)
    }
}

fn is_awaited(request: &Review, reviews: &[Review]) -> bool {
    let answers = |review: &Review| {
        review.has_author_of(request)
            && review.state() != ReviewState::Pending
            && (review.updated_at, review.id) > (request.updated_at, request.id)
    };
    request.is_request() && !request.dismissed && !reviews.iter().any(answers)
}
