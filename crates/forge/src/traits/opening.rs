//! Opening pull requests.

/// Opens pull requests.
pub trait OpenPulls {}
