//! `pr-resolve`.
