//! `pr-reviewers`.
