//! Lists open pull requests.

use drover_facts::{PrNumber, build};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PAGE_SIZES, activity};
use crate::github::graphql::{Call, decode};
use crate::github::{GitHub, wire};
use crate::http::Retry;
use crate::{ForgeError, PrSummary};

// Asking for `mergeable` starts GitHub working it out, so that the batches find it known.
const LISTING_FIELDS: &str = "number title url mergeable author { ...Account }
    labels(first: 100) { nodes { name } } reviewThreads(first: 1) { totalCount }";

impl GitHub {
    pub(super) fn summaries(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError> {
        self.list_open(base, LISTING_FIELDS)?.iter().map(summary).collect()
    }

    /// `fields` of every open pull request, oldest first, halving a page that times out.
    pub(in crate::github) fn list_open(
        &self,
        base: Option<&str>,
        fields: &str,
    ) -> Result<Vec<Value>, ForgeError> {
        let operation = format!(
            "query OpenPulls($owner: String!, $name: String!, $base: String, $size: Int!, $after: String) {{
                rateLimit {{ cost }}
                repository(owner: $owner, name: $name) {{
                    pullRequests(states: [OPEN], baseRefName: $base, first: $size, after: $after,
                        orderBy: {{field: CREATED_AT, direction: ASC}}
                    ) {{ pageInfo {{ ...Paging }} nodes {{
                        {fields}
                    }} }}
                }}
            }}"
        );
        let (mut pulls, mut after, mut size) = (Vec::<Value>::new(), Value::Null, PAGE_SIZES[0]);
        loop {
            let variables = json!({ "base": base, "size": size, "after": after });
            let retry = if size > 1 { Retry::Shrinkable } else { Retry::Read };
            let call = Call { retry, ..Call::read("OpenPulls", &operation, variables) };
            let mut answer = match self.graphql(&call) {
                Err(ForgeError::Overloaded(_)) if size > 1 => {
                    size /= 2;
                    continue;
                }
                answer => answer?,
            };
            let page = answer.data.pointer_mut("/repository/pullRequests").map(Value::take);
            let mut page = page.unwrap_or_default();
            let cut_short = || ForgeError::Interrupted("the list was cut short".to_owned());
            // A null node is a pull request with no number, so it cannot even be reported.
            let nodes =
                page.get_mut("nodes").and_then(Value::as_array_mut).ok_or_else(cut_short)?;
            if nodes.iter().any(Value::is_null) {
                return Err(answer.problems.pop().map_or_else(cut_short, |problem| problem.error));
            }
            let is_stuck = nodes
                .last()
                .is_none_or(|last| pulls.iter().any(|earlier| earlier["number"] == last["number"]));
            pulls.append(nodes);
            match page["pageInfo"]["hasNextPage"].as_bool() {
                Some(false) => return Ok(pulls),
                Some(true) if !is_stuck => after = page["pageInfo"]["endCursor"].take(),
                _ => return Err(cut_short()),
            }
        }
    }
}

fn summary(pull: &Value) -> Result<PrSummary, ForgeError> {
    #[derive(Deserialize)]
    struct Listed {
        number: PrNumber,
        title: String,
        url: String,
        author: Option<wire::Account>,
    }
    let Listed { number, title, url, author } = decode(pull)?;
    let labels = pull["labels"]["nodes"].as_array().into_iter().flatten();
    Ok(build!(PrSummary {
        number,
        title,
        url,
        author: author.map(activity::actor),
        labels: labels.filter_map(|label| label["name"].as_str()).map(str::to_owned).collect(),
        thread_count: decode(&pull["reviewThreads"]["totalCount"]).ok(),
    }))
}
