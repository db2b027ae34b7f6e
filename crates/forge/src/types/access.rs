//! What a token can do in a repository.

use drover_facts::{PrFacts, PrNumber};

/// What [`access`](crate::ReadForge::access) finds.
#[derive(Debug, Clone, Default)]
pub struct Access {
    /// What any pull request into the default branch would show of the repository, the base's rules,
    /// its policy and the right to merge.
    pub base: PrFacts,
    /// Whether the repository is archived.
    pub is_archived: bool,
    /// The token's scopes, if it has any and the forge names them.
    pub scopes: Option<Vec<String>>,
    /// Whether the token may push, if the forge's git server says.
    pub may_push: Option<bool>,
    /// The last few pull requests, in any state.
    pub recent: Vec<PrNumber>,
}
