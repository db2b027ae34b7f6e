//! `pr-ship`.
