//! Stories of `merge`.
