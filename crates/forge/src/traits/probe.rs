//! Noticing change without reading everything.

use drover_facts::{MergeState, Mergeable, PrNumber};

use crate::{ForgeError, PrSummary};

/// Looks at many pull requests for far less than it costs to read them.
pub trait Probe {
    /// One glimpse of each target, in any order. Pass the same `memory` each time.
    ///
    /// A named pull request that is absent or unreadable gets a glimpse too; reading it says why.
    /// After an error, the next probe still reports whatever this one would have.
    fn probe(
        &self,
        targets: &Targets,
        memory: &mut ProbeMemory,
    ) -> Result<Vec<ChangeProbe>, ForgeError>;
}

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
