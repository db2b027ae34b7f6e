//! A reaction, as every query that asks for one receives it.

use drover_facts::{Actor, Reaction, Time, build};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WireReaction {
    content: String,
    created_at: Time,
    user: Option<Actor>,
}

pub(super) fn reaction(wire: WireReaction) -> Reaction {
    let content = match wire.content.as_str() {
        "THUMBS_UP" => "+1".to_owned(),
        "THUMBS_DOWN" => "-1".to_owned(),
        other => other.to_lowercase(),
    };
    build!(Reaction { content, author: wire.user, at: Some(wire.created_at) })
}
