//! Opens pull requests.

impl crate::OpenPulls for super::GitHub {}
