//! Stories of `stack`.
