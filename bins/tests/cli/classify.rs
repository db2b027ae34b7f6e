//! Stories of `classify`.
