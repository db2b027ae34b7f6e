//! The types that are generated from `pull.graphql`.

use drover_facts::{Sha, Time};
use graphql_client::GraphQLQuery;
use serde::Serialize;

pub(super) use self::pull_request::*;

type DateTime = Time;
type GitObjectID = Sha;
#[allow(clippy::upper_case_acronyms)]
type URI = String;

#[derive(GraphQLQuery)]
#[graphql(
    schema_path = "schema/github.graphql",
    query_path = "src/github/pull.graphql",
    fragments_other_variant = "true"
)]
#[expect(dead_code, reason = "only the types that it generates are used")]
pub(super) struct PullRequest;

/// A generated enum's word on the wire, known to this schema or not.
pub(super) fn word(value: &impl Serialize) -> String {
    let word = serde_json::to_value(value).unwrap_or_default();
    word.as_str().unwrap_or_default().to_owned()
}
