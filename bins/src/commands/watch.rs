//! `pr-watch`.
