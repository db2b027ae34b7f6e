//! `pr-feedback`.
