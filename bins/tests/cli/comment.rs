//! Stories of `comment`.
