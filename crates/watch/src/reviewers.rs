//! The wait for reviewers.
