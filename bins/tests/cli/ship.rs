//! Stories of `ship`.
