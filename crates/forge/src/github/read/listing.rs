//! Lists open pull requests. Each page's cursor comes with the page before, so a long list is read
//! from both of its ends at once.

use std::collections::HashSet;
use std::thread;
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
use crate::{ForgeError, PrSummary, parallel};

// Asking for `mergeable` starts GitHub working it out, so that the batches find it known.
const LISTING: &str = "query OpenPulls($owner: String!, $name: String!, $base: String, $size: Int!, $cursor: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    newest: pullRequests(OPEN_PULLS, last: 1) { totalCount nodes { number } }
    pullRequests(OPEN_PULLS, PAGE {
      number title url baseRefName headRefName isCrossRepository mergeable
      author { ...Account }
      labels(first: 100) { nodes { name } } reviewThreads(first: 1) { totalCount }
    } }
  }
}";
const OPEN_PULLS: &str =
    "states: [OPEN], baseRefName: $base, orderBy: {field: CREATED_AT, direction: ASC}";
const FORWARDS: &str = "first: $size, after: $cursor) { pageInfo { ...Paging } nodes";
const BACKWARDS: &str = "last: $size, before: $cursor) { pageInfo { hasNextPage: hasPreviousPage endCursor: startCursor } nodes";
const MAX_REST_PAGES: usize = 100;

/// One end of the list, and how far it has been read.
struct End {
    operation: String,
    cursor: Option<String>,
    pages: Pages,
    size: usize,
    seen: HashSet<PrNumber>,
}

struct Page {
    pulls: Vec<PrSummary>,
    /// The count and the newest of the whole list. While they stand, a full count means all of it.
    extent: Value,
    is_last: bool,
}

impl End {
    fn new(direction: &str) -> Self {
        let operation = LISTING.replace("OPEN_PULLS", OPEN_PULLS).replace("PAGE", direction);
        Self {
            operation,
            cursor: None,
            pages: Pages::default(),
            size: PAGE_SIZE,
            seen: HashSet::new(),
        }
    }

    /// Shrinks a page that times out. `None` if a pull request is null, which hides even its number.
    fn next(&mut self, github: &GitHub, base: Option<&str>) -> Result<Option<Page>, ForgeError> {
        let mut answer = loop {
            let variables = json!({ "base": base, "size": self.size, "cursor": self.cursor });
            let retry = if self.size > 1 { Retry::Shrinkable } else { Retry::Read };
            let (call, started) = (
                Call { retry, ..Call::read("OpenPulls", &self.operation, variables) },
                Instant::now(),
            );
            match github.load.admit(|| github.graphql(&call)) {
                Err(ForgeError::Overloaded(_)) if self.size > 1 => {
                    self.size = github.shrunk(self.size, started)
                }
                answer => break answer?,
            }
        };
        let mut take =
            |pointer| answer.data.pointer_mut(pointer).map(Value::take).unwrap_or_default();
        let (page, extent) = (take("/repository/pullRequests"), take("/repository/newest"));
        let cut_short = || ForgeError::Interrupted("the list was cut short".to_owned());
        let nodes = page["nodes"].as_array().ok_or_else(cut_short)?;
        if nodes.iter().any(Value::is_null) {
            return Ok(None);
        }
        self.cursor = self.pages.after(&page)?;
        let pulls: Vec<_> = nodes.iter().map(summary).collect::<Result<_, _>>()?;
        self.seen.extend(pulls.iter().map(|pull| pull.number));
        Ok(Some(Page { pulls, extent, is_last: self.cursor.is_none() }))
    }
}

impl GitHub {
    pub(crate) fn list_open(
        &self,
        base: Option<&str>,
        each: &mut dyn FnMut(Vec<PrSummary>),
    ) -> Result<(), ForgeError> {
        let (mut front, mut back) = (End::new(FORWARDS), End::new(BACKWARDS));
        let (mut seen, mut extents, mut left) = (HashSet::new(), Vec::new(), 0);
        loop {
            let pages = thread::scope(|scope| {
                let other = (left > front.size).then(|| scope.spawn(|| back.next(self, base)));
                [Some(front.next(self, base)), other.map(parallel::join)]
            });
            let mut is_whole = !front.seen.is_disjoint(&back.seen);
            for page in pages.into_iter().flatten() {
                let by_rest = || {
                    self.list_open_by_rest(base).map(|pulls| Page {
                        pulls,
                        extent: Value::Null,
                        is_last: true,
                    })
                };
                let Page { mut pulls, extent, is_last } = page?.map_or_else(by_rest, Ok)?;
                pulls.retain(|pull| seen.insert(pull.number));
                each(pulls);
                extents.push(extent);
                is_whole |= is_last;
            }
            extents.dedup();
            let total = decode::<usize>(&extents[0]["totalCount"]).ok();
            if is_whole || extents.len() == 1 && total == Some(seen.len()) && !back.seen.is_empty()
            {
                return Ok(());
            }
            left = total.unwrap_or(0).saturating_sub(seen.len());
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
pub(super) struct RestUser {
    login: String,
}

impl From<RestUser> for Actor {
    fn from(user: RestUser) -> Self {
        match user.login.strip_suffix("[bot]") {
            Some(name) => Self::bot(name),
            None => Self::person(user.login),
        }
    }
}

#[derive(Deserialize)]
struct RestLabel {
    name: String,
}

impl From<RestPull> for PrSummary {
    fn from(pull: RestPull) -> Self {
        PrSummary {
            number: pull.number,
            title: pull.title,
            url: pull.html_url,
            branch: decode(&pull.head["ref"])
                .ok()
                .filter(|_| pull.head["repo"]["full_name"] == pull.base["repo"]["full_name"]),
            author: pull.user.map(Into::into),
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
