//! Notices change for one point to 25 pull requests.
//!
//! GitHub charges a point for each hundred lists, rounded, so a page of 25 can afford five lists a
//! pull request. Edits to comments would take a sixth and seventh; they come from REST lists of the
//! whole repository instead, which cost nothing while their ETag holds.

use std::collections::HashSet;
use std::time::Instant;

use drover_facts::{MergeState, Mergeable, PrNumber};
use serde_json::{Value, json};

use super::GitHub;
use super::graphql::{Answer, Call, decode};
use super::pages::Pages;
use crate::feed::{Feed, digest, parent};
use crate::http::{Request, Retry};
use crate::{ChangeProbe, ForgeError, PrSummary, ProbeMemory, Targets};

const PAGE_SIZE: usize = 25;
/// A timeout costs extra points, so a size that caused one is not tried again at once.
const PROBES_BEFORE_REGROWTH: u32 = 30;
const FEED_ROWS: usize = 100;
const HEAD: &str = "/commits/nodes/0/commit";

// Checks are counted by state, since listing them is what makes such a query time out.
const GLIMPSE: &str = "fragment ChangeProbe on PullRequest {
    number state isDraft updatedAt headRefOid baseRefName reviewDecision totalCommentsCount
    mergeable mergeStateStatus
    baseRef { target { oid } }
    headRef { target { oid } }
    mergeQueueEntry { position state }
    reactionGroups { content createdAt }
    reviews(last: 100) { totalCount nodes { state lastEditedAt } }
    reviewThreads(last: 100) { totalCount nodes { isResolved } }
    commits(last: 1) { nodes { commit {
        oid
        status { contexts { context state description createdAt } }
        statusCheckRollup { contexts(first: 1) { checkRunCountsByState { state count } } }
        checkSuites(last: 100) { totalCount nodes { status conclusion updatedAt } }
    } } }
}";

const OPEN: &str = "query Probe($owner: String!, $name: String!, $size: Int!, $after: String) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequests(states: [OPEN], first: $size, after: $after, orderBy: {field: CREATED_AT, direction: ASC}) {
            pageInfo { hasNextPage endCursor }
            nodes { ...ChangeProbe }
        }
    }
}";

impl GitHub {
    pub(crate) fn probe(
        &self,
        targets: &Targets,
        memory: &mut ProbeMemory,
    ) -> Result<Vec<ChangeProbe>, ForgeError> {
        let held = memory.shrunk.filter(|(_, probes)| *probes > 0);
        let (size, probes) = held.unwrap_or((PAGE_SIZE, 1));
        let mut sweep = Sweep { github: self, size, seen: Vec::new(), misses_checks: false };
        match targets {
            Targets::Open => sweep.open(),
            Targets::Named(numbers) => sweep.named(numbers),
        }?;
        let probes = if sweep.size < size { PROBES_BEFORE_REGROWTH } else { probes - 1 };
        memory.shrunk = Some((sweep.size, probes));

        let mut feeds = memory.feeds.clone();
        let mut news = News::default();
        for kind in ["issues", "pulls"] {
            let list = self.get(&[kind, "comments"]).query("sort", "updated");
            self.read_feed(
                list.query("direction", "desc"),
                feeds.entry(kind).or_default(),
                &mut news,
            )?;
        }
        if sweep.misses_checks {
            self.read_feed(
                self.get(&["actions", "runs"]),
                feeds.entry("runs").or_default(),
                &mut news,
            )?;
        }
        memory.feeds = feeds;

        let touch = |(mut probe, head): (ChangeProbe, Value)| {
            probe.is_touched |= news.overflowed
                || news.pulls.contains(&probe.summary.number)
                || news.heads.contains(&head);
            probe
        };
        Ok(sweep.seen.into_iter().map(touch).collect())
    }
}

/// What the lists of the whole repository say has moved.
#[derive(Default)]
struct News {
    pulls: HashSet<PrNumber>,
    heads: HashSet<Value>,
    /// Whether more has moved than one page shows.
    overflowed: bool,
}

impl GitHub {
    /// A list that is refused or fails is passed over. Its news keeps until it answers again.
    fn read_feed(&self, list: Request, feed: &mut Feed, news: &mut News) -> Result<(), ForgeError> {
        let mut request = list.query("per_page", FEED_ROWS);
        if let Some(etag) = &feed.etag {
            request = request.header("if-none-match", etag);
        }
        let reply = match self.http.send(&Request { retry: Retry::Optional, ..request }) {
            Ok(reply) if reply.status == 200 => reply,
            Err(error @ (ForgeError::RateLimited(_) | ForgeError::Unauthorized(_))) => {
                return Err(error);
            }
            _ => return Ok(()),
        };
        let Ok(body) = reply.json::<Value>() else { return Ok(()) };
        let rows = body.get("workflow_runs").unwrap_or(&body).as_array();
        let rows = rows.map(Vec::as_slice).unwrap_or_default();
        let fresh = feed.news(rows);
        let has_more = reply.header("link").is_some_and(|link| link.contains("rel=\"next\""));
        news.overflowed |= has_more && fresh.len() == rows.len();
        news.pulls.extend(fresh.iter().filter_map(|row| parent(row)));
        news.heads.extend(fresh.iter().filter_map(|row| row.get("head_sha")).cloned());
        feed.etag = reply.header("etag").map(str::to_owned);
        Ok(())
    }
}

/// One pass over the pages.
struct Sweep<'a> {
    github: &'a GitHub,
    size: usize,
    /// Each probe, with its head.
    seen: Vec<(ChangeProbe, Value)>,
    /// Whether the token was refused the checks, as fine-grained ones are.
    misses_checks: bool,
}

impl Sweep<'_> {
    fn open(&mut self) -> Result<(), ForgeError> {
        let (mut pages, mut after) = (Pages::default(), None);
        loop {
            let variables = json!({ "size": self.size, "after": after });
            let Some(mut answer) = self.ask(OPEN, variables, self.size)? else { continue };
            let page = answer.data.pointer_mut("/repository/pullRequests").map(Value::take);
            let mut page = page.unwrap_or_default();
            let next = pages.after(&page);
            let nodes = page.get_mut("nodes").and_then(Value::as_array_mut).into_iter().flatten();
            for pull in nodes {
                if let Ok(number) = decode(&pull["number"]) {
                    self.note(number, pull.take());
                }
            }
            after = next.map_err(|error| answer.problems.pop().map_or(error, |it| it.error))?;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    fn named(&mut self, mut numbers: &[PrNumber]) -> Result<(), ForgeError> {
        while !numbers.is_empty() {
            let (page, rest) = numbers.split_at(self.size.min(numbers.len()));
            let select = |number| {
                format!("pr{number}: pullRequest(number: {number}) {{ ...ChangeProbe }}\n")
            };
            let operation = format!(
                "query Probe($owner: String!, $name: String!) {{
                    rateLimit {{ cost }}
                    repository(owner: $owner, name: $name) {{ {} }}
                }}",
                page.iter().map(select).collect::<String>()
            );
            let Some(mut answer) = self.ask(&operation, json!({}), page.len())? else { continue };
            for number in page {
                let pull = answer.data.pointer_mut(&format!("/repository/pr{number}"));
                self.note(*number, pull.map(Value::take).unwrap_or_default());
            }
            numbers = rest;
        }
        Ok(())
    }

    /// `None` when the page timed out and is to be asked for again, smaller.
    fn ask(
        &mut self,
        operation: &str,
        variables: Value,
        pulls: usize,
    ) -> Result<Option<Answer>, ForgeError> {
        let operation = format!("{operation}\n{GLIMPSE}");
        let retry = if pulls > 1 { Retry::Shrinkable } else { Retry::Read };
        let started = Instant::now();
        match self.github.graphql(&Call { retry, ..Call::read("Probe", &operation, variables) }) {
            Err(ForgeError::Overloaded(_)) if pulls > 1 => {
                self.size = self.github.shrunk(pulls, started);
                Ok(None)
            }
            answer => {
                let answer = answer?;
                let mut steps = answer.problems.iter().flat_map(|problem| &problem.path);
                self.misses_checks |= steps.any(|step| step == "commits");
                Ok(Some(answer))
            }
        }
    }

    fn note(&mut self, number: PrNumber, mut pull: Value) {
        let mut take = |key| pull.get_mut(key).map(Value::take).unwrap_or_default();
        let word = |value: Value| json!(value.as_str().map(str::to_lowercase));
        let mergeable: Mergeable = decode(&word(take("mergeable"))).unwrap_or_default();
        let merge_state: Option<MergeState> = decode(&word(take("mergeStateStatus"))).ok();
        // Neither list comes in a promised order.
        for list in ["/status/contexts", "/statusCheckRollup/contexts/checkRunCountsByState"] {
            if let Some(Value::Array(rows)) = pull.pointer_mut(&format!("{HEAD}{list}")) {
                rows.sort_by_cached_key(digest);
            }
        }
        let thread_count = decode(&pull["reviewThreads"]["totalCount"]).ok();
        let base_ref = decode(&pull["baseRefName"]).ok();
        // Where the last listed commit is not the head, only a reading shows the checks.
        let last = pull.pointer(&format!("{HEAD}/oid"));
        let is_touched =
            pull["state"] == "OPEN" && last.is_some_and(|id| *id != pull["headRefOid"]);
        let summary = PrSummary { number, base_ref, thread_count, ..Default::default() };
        let probe =
            ChangeProbe { summary, digest: digest(&pull), is_touched, mergeable, merge_state };
        self.seen.push((probe, pull["headRefOid"].clone()));
    }
}
