//! Stories of `watch`.
