//! Noticing change without reading everything.

use drover_facts::{MergeState, Mergeable, PrNumber};

use super::pulls::PrSummary;

/// Which of a repository's pull requests to look at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Targets {
    /// Whichever are open at the time.
    Open,
    /// These, in any state.
    Named(Vec<PrNumber>),
}

/// What a probe saw of one pull request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChangeProbe {
    /// Its number, and whatever makes reading it cheaper.
    pub summary: PrSummary,
    /// Differs when what was seen differs. It means nothing outside this process.
    pub digest: u64,
    /// Whether something that the digest leaves out has changed since the last probe.
    pub is_touched: bool,
    /// Kept out of the digest, because it lapses to unknown while nothing happens.
    pub mergeable: Mergeable,
    /// Kept out of the digest for the same reason.
    pub merge_state: Option<MergeState>,
}

/// What an adapter carries from one probe to the next. It does not grow with time.
#[derive(Debug, Clone, Default)]
pub struct ProbeMemory {
    #[cfg(any(feature = "github", feature = "gitea"))]
    pub(crate) feeds: std::collections::HashMap<&'static str, crate::feed::Feed>,
    /// The page size to which timeouts forced the probe, and for how many more probes it holds.
    #[cfg(feature = "github")]
    pub(crate) shrunk: Option<(usize, u32)>,
}
