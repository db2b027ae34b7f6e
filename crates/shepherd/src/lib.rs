//! Takes ready pull requests to merged, one pinned step at a time.
