//! Lists open pull requests.

use std::time::Instant;

use drover_facts::{Actor, PrNumber};
use serde::Deserialize;
use serde_json::{Value, json};

use super::activity;
use super::paging::PAGE_SIZE;
use crate::github::graphql::{Call, decode};
use crate::github::pages::Pages;
use crate::github::{GitHub, wire};
use crate::http::Retry;
use crate::{ForgeError, PrSummary};

// Asking for `mergeable` starts GitHub working it out, so that the batches find it known.
const LISTING_FIELDS: &str = "number title url baseRefName headRefName isCrossRepository mergeable
    author { ...Account }
    labels(first: 100) { nodes { name } } reviewThreads(first: 1) { totalCount }";
const MAX_REST_PAGES: usize = 100;

impl GitHub {
    pub(crate) fn open_pulls(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError> {
        match self.list_open(base)? {
            Some(pulls) => pulls.iter().map(summary).collect(),
            None => self.list_open_by_rest(base),
        }
    }

    /// Every open pull request, oldest first, shrinking a page that times out. `None` if one of them
    /// is null, which does not even give its number.
    fn list_open(&self, base: Option<&str>) -> Result<Option<Vec<Value>>, ForgeError> {
        let operation = format!(
            "query OpenPulls($owner: String!, $name: String!, $base: String, $size: Int!, $after: String) {{
                rateLimit {{ cost }}
                repository(owner: $owner, name: $name) {{
                    pullRequests(states: [OPEN], baseRefName: $base, first: $size, after: $after,
                        orderBy: {{field: CREATED_AT, direction: ASC}}
                    ) {{ pageInfo {{ ...Paging }} nodes {{
                        {LISTING_FIELDS}
                    }} }}
                }}
            }}"
        );
        let (mut pulls, mut after, mut size) = (Vec::<Value>::new(), None, PAGE_SIZE);
        let mut pages = Pages::default();
        loop {
            let variables = json!({ "base": base, "size": size, "after": after });
            let retry = if size > 1 { Retry::Shrinkable } else { Retry::Read };
            let call = Call { retry, ..Call::read("OpenPulls", &operation, variables) };
            let started = Instant::now();
            let mut answer = match self.graphql(&call) {
                Err(ForgeError::Overloaded(_)) if size > 1 => {
                    size = self.shrunk(size, started);
                    continue;
                }
                answer => answer?,
            };
            let page = answer.data.pointer_mut("/repository/pullRequests").map(Value::take);
            let mut page = page.unwrap_or_default();
            let next = pages.after(&page);
            let cut_short = || ForgeError::Interrupted("the list was cut short".to_owned());
            let nodes =
                page.get_mut("nodes").and_then(Value::as_array_mut).ok_or_else(cut_short)?;
            if nodes.iter().any(Value::is_null) {
                return Ok(None);
            }
            pulls.append(nodes);
            after = next?;
            if after.is_none() {
                return Ok(Some(pulls));
            }
        }
    }

    /// REST names each pull request without working anything out, so one cannot spoil the list.
    fn list_open_by_rest(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError> {
        let mut pulls = Vec::new();
        for page in 1..=MAX_REST_PAGES {
            let request = self.get(&["pulls"]).query("direction", "asc");
            let request = base.iter().fold(request, |request, base| request.query("base", base));
            let request = request.query("per_page", PAGE_SIZE).query("page", page);
            let found: Vec<RestPull> = self.http.exchange(&request, |it| it.success()?.json())?;
            let is_last = found.len() < PAGE_SIZE;
            pulls.extend(found.into_iter().map(PrSummary::from));
            if is_last {
                return Ok(pulls);
            }
        }
        Err(ForgeError::Interrupted("the list was cut short".to_owned()))
    }
}

#[derive(Deserialize)]
struct RestPull {
    number: PrNumber,
    title: String,
    html_url: String,
    user: Option<RestUser>,
    labels: Vec<RestLabel>,
    head: Value,
    base: Value,
}

#[derive(Deserialize)]
struct RestUser {
    login: String,
}

#[derive(Deserialize)]
struct RestLabel {
    name: String,
}

impl From<RestPull> for PrSummary {
    fn from(pull: RestPull) -> Self {
        let actor = |user: RestUser| match user.login.strip_suffix("[bot]") {
            Some(name) => Actor::bot(name),
            None => Actor::person(user.login),
        };
        PrSummary {
            number: pull.number,
            title: pull.title,
            url: pull.html_url,
            branch: decode(&pull.head["ref"])
                .ok()
                .filter(|_| pull.head["repo"]["full_name"] == pull.base["repo"]["full_name"]),
            author: pull.user.map(actor),
            labels: pull.labels.into_iter().map(|label| label.name).collect(),
            ..Default::default()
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
    Ok(PrSummary {
        number,
        title,
        url,
        author: author.map(activity::actor),
        labels: labels.filter_map(|label| label["name"].as_str()).map(str::to_owned).collect(),
        branch: decode(&pull["headRefName"]).ok().filter(|_| pull["isCrossRepository"] == false),
        base_ref: decode(&pull["baseRefName"]).ok(),
        thread_count: decode(&pull["reviewThreads"]["totalCount"]).ok(),
    })
}
