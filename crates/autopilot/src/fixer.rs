//! Runs the fixer.
