//! Writing in the conversation.

use drover_facts::{Activity, PrFacts};

use crate::ForgeError;

/// Posts comments.
pub trait WriteComments {
    /// Posts in the conversation, and gives the comment with the id and time that the forge
    /// returned, which are those that a later read will show.
    fn post_comment(&self, pr: &PrFacts, body: &str) -> Result<Activity, ForgeError>;
}
