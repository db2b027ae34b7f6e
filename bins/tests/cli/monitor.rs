//! Stories of `monitor`.
