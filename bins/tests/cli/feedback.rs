//! Stories of `feedback`.
