//! Waiting on pull requests for almost no quota.
