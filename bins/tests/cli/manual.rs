//! Stories of `manual`.
