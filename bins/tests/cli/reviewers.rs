//! Stories of `reviewers`.
