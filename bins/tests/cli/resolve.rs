//! Stories of `resolve`.
