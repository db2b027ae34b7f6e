//! Stories of `action`.
