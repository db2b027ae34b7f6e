//! Many pull requests in few requests.
//!
//! GitHub charges for each list once per parent that could exist. So a batch asks for exactly as
//! many threads as the listing counted, reads each base once, and leaves annotations to one look-up
//! of the failed jobs. Batches go side by side until one fails, and then one at a time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use drover_facts::{PrFacts, PrNumber};
use serde_json::{Map, Value, json};

use super::checks;
use super::facts::Reading;
use super::lookups::Lookups;
use super::paging::{Asked, PAGE_SIZE};
use super::pull::is_unsettled;
use crate::github::graphql::{Answer, Call, Problem, decode};
use crate::github::{GitHub, wire};
use crate::http::Retry;
use crate::{ForgeError, PrPages, PrSummary, Scope, parallel};

/// Larger batches often outlast GitHub's ten seconds.
const BATCH: usize = 25;
/// Enough to keep up with a listing that is read from both ends.
const WORKERS: usize = 8;
const MAX_NODE_IDS: usize = 100;
/// After this many pull requests in a row fail for a passing cause, the forge is taken to be down.
const MAX_FAILURES_IN_A_ROW: usize = 3;
const OMITTED: [&str; 1] = ["annotations"];

const ANNOTATIONS: &str = "query Annotations($ids: [ID!]!) {
    rateLimit { cost }
    nodes(ids: $ids) { ... on CheckRun { annotations(first: 10) { ...Annotations } } }
}";

/// What a batch gives for each of its pull requests. `None` is one that must be read alone.
type Readings = Vec<Option<Result<Reading, ForgeError>>>;

/// Why a batch gave nothing, and the size to try next.
struct Failure(ForgeError, usize);

impl GitHub {
    pub(crate) fn read_pages(
        &self,
        pages: PrPages<'_>,
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    ) {
        let mut reader = FleetReader {
            github: self,
            lookups: &Lookups::new(self),
            each,
            batch_size: BATCH,
            failures_in_a_row: 0,
            outage: None,
            reads: 1,
            unsettled: Vec::new(),
            unexplained: Vec::new(),
        };
        reader.read_side_by_side(pages);
        while !reader.unsettled.is_empty() {
            let unsettled = std::mem::take(&mut reader.unsettled);
            self.pause(reader.reads);
            reader.reads += 1;
            reader.read_side_by_side(&mut std::iter::once(unsettled));
        }
        reader.explain_failures();
    }

    fn ask_for(&self, batch: &[PrSummary], lookups: &Lookups<'_>) -> Result<Readings, Failure> {
        let (operation, variables) = batch_operation(batch);
        let call = Call {
            omitted: &OMITTED,
            retry: Retry::Shrinkable,
            ..Call::read("PullRequests", &operation, variables)
        };
        let mut answer = self.load.admit(|| {
            let started = Instant::now();
            self.graphql(&call).map_err(|error| Failure(error, self.shrunk(batch.len(), started)))
        })?;
        let read = |pull: &PrSummary| {
            let alias = &format!("pr{}", pull.number);
            let asked = Asked {
                number: pull.number,
                alias,
                scope: Scope::Full,
                page_size: PAGE_SIZE,
                omitted: &OMITTED,
            };
            lend_base(&mut answer, alias, pull, batch)
                .then(|| self.finish(&mut answer, asked, lookups))
        };
        Ok(batch.iter().map(read).collect())
    }
}

struct FleetReader<'a> {
    github: &'a GitHub,
    lookups: &'a Lookups<'a>,
    each: &'a mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    batch_size: usize,
    failures_in_a_row: usize,
    outage: Option<ForgeError>,
    /// Which reading of these pull requests this is, from 1.
    reads: u32,
    /// To be read again after a pause.
    unsettled: Vec<PrSummary>,
    /// Read, and waiting for their failed jobs' annotations.
    unexplained: Vec<Reading>,
}

impl FleetReader<'_> {
    fn read_side_by_side(&mut self, pages: PrPages<'_>) {
        let (github, lookups) = (self.github, self.lookups);
        let is_troubled = AtomicBool::new(self.batch_size < BATCH || self.outage.is_some());
        let batches = pages.flat_map(|page| Vec::from_iter(page.chunks(BATCH).map(<[_]>::to_vec)));
        let ask = |batch: Vec<PrSummary>| {
            let answer = (batch.len() > 1 && !is_troubled.load(Relaxed))
                .then(|| github.ask_for(&batch, lookups));
            is_troubled.fetch_or(matches!(answer, Some(Err(_))), Relaxed);
            (batch, answer)
        };
        let (mut first_failed, mut left) = (None, Vec::new());
        parallel::for_each(WORKERS, batches, ask, |(batch, answer)| match answer {
            Some(answer @ Ok(_)) => _ = self.take_in(&batch, answer),
            Some(failed) if first_failed.is_none() => first_failed = Some((batch, failed)),
            _ => left.extend(batch),
        });
        if let Some((batch, failed)) = first_failed {
            self.take_in(&batch, failed);
        }
        self.read(&left);
    }

    /// One batch at a time. Says whether every one was answered.
    fn read(&mut self, mut pulls: &[PrSummary]) -> bool {
        let mut all_answered = true;
        while !pulls.is_empty() {
            let (batch, rest) = pulls.split_at(self.batch_size.min(pulls.len()));
            all_answered &= self.read_batch(batch);
            pulls = rest;
        }
        all_answered
    }

    fn read_batch(&mut self, batch: &[PrSummary]) -> bool {
        match (self.outage.clone(), batch) {
            (Some(error), _) => {
                batch.iter().for_each(|pull| (self.each)(pull.number, Err(error.clone())));
                false
            }
            (None, [pull]) => self.read_alone(pull),
            (None, _) => self.take_in(batch, self.github.ask_for(batch, self.lookups)),
        }
    }

    fn take_in(&mut self, batch: &[PrSummary], answer: Result<Readings, Failure>) -> bool {
        match answer {
            Ok(readings) => {
                self.failures_in_a_row = 0;
                for (pull, reading) in batch.iter().zip(readings) {
                    match reading {
                        Some(reading) => self.accept(pull, reading),
                        None => _ = self.read_alone(pull),
                    }
                }
                true
            }
            Err(Failure(
                ForgeError::Overloaded(_) | ForgeError::Interrupted(_) | ForgeError::Rejected(_),
                size,
            )) => {
                let all_answered = batch.chunks(size).fold(true, |all, part| self.read(part) & all);
                // If a part failed too, one pull request was to blame and not the size.
                if all_answered {
                    self.batch_size = self.batch_size.min(size);
                }
                all_answered
            }
            Err(Failure(error, _)) => {
                self.outage = Some(error);
                self.read_batch(batch)
            }
        }
    }

    fn read_alone(&mut self, pull: &PrSummary) -> bool {
        let outcome = self.github.read_once(pull.number, Scope::Full, self.lookups);
        let passing_fault = outcome.as_ref().err().filter(|error| error.is_transient());
        self.failures_in_a_row = passing_fault.map_or(0, |_| self.failures_in_a_row + 1);
        if self.failures_in_a_row == MAX_FAILURES_IN_A_ROW {
            self.outage = passing_fault.cloned();
        }
        let is_answered = outcome.is_ok();
        self.accept(pull, outcome.map(|facts| Reading { facts, unexplained: Vec::new() }));
        is_answered
    }

    fn accept(&mut self, pull: &PrSummary, outcome: Result<Reading, ForgeError>) {
        if is_unsettled(outcome.as_ref().map(|reading| &reading.facts), self.reads) {
            return self.unsettled.push(pull.clone());
        }
        match outcome {
            Ok(reading) if !reading.unexplained.is_empty() => self.unexplained.push(reading),
            outcome => (self.each)(pull.number, outcome.map(|reading| reading.facts)),
        }
        if self.unexplained.len() == MAX_NODE_IDS {
            self.explain_failures();
        }
    }

    fn explain_failures(&mut self) {
        let mut readings = std::mem::take(&mut self.unexplained);
        let jobs = readings.iter().flat_map(|reading| &reading.unexplained);
        let ids: Vec<&str> = jobs.map(|(_, id)| id.as_str()).collect();
        let found: Vec<_> =
            ids.chunks(MAX_NODE_IDS).flat_map(|ids| self.github.annotations_of(ids)).collect();
        let mut found = found.into_iter();
        for reading in &mut readings {
            for ((row, _), annotations) in reading.unexplained.iter().zip(&mut found) {
                let row = reading.facts.checks.rows.seen_mut().get_mut(*row);
                if let (Some(row), Some(annotations)) = (row, annotations) {
                    row.annotations = checks::annotations(annotations);
                }
            }
        }
        readings.into_iter().for_each(|it| (self.each)(it.facts.number, Ok(it.facts)));
    }
}

impl GitHub {
    /// One entry for each id. Where the look-up fails, a failure stays a failure.
    fn annotations_of(&self, ids: &[&str]) -> Vec<Option<wire::Annotations>> {
        let answer = self.graphql(&Call::read("Annotations", ANNOTATIONS, json!({ "ids": ids })));
        let data = answer.map(|answer| answer.data).unwrap_or_default();
        (0..ids.len()).map(|index| decode(&data["nodes"][index]["annotations"]).ok()).collect()
    }
}

/// The alias under which a batch reads the base that `pull` was listed with.
fn base_alias(pull: &PrSummary, batch: &[PrSummary]) -> Option<String> {
    pull.base_ref.as_ref()?;
    Some(format!("base{}", batch.iter().position(|other| other.base_ref == pull.base_ref)?))
}

/// Puts the shared base where a single read has it. False if it is no longer the base.
fn lend_base(answer: &mut Answer, alias: &str, pull: &PrSummary, batch: &[PrSummary]) -> bool {
    let Some(shared) = base_alias(pull, batch) else { return true };
    let base = answer.data["repository"][&shared].clone();
    let Some(Value::Object(read)) = answer.data.pointer_mut(&format!("/repository/{alias}")) else {
        return true;
    };
    if read.get("baseRefName").and_then(Value::as_str) != pull.base_ref.as_deref() {
        return false;
    }
    read.insert("baseRef".to_owned(), base);
    let lend = |problem: &Problem| match problem.path.as_slice() {
        [root, key, rest @ ..] if *key == shared => {
            let path = [&[root.clone(), alias.to_owned(), "baseRef".to_owned()], rest].concat();
            Some(Problem { path, ..problem.clone() })
        }
        _ => None,
    };
    let lent: Vec<_> = answer.problems.iter().filter_map(lend).collect();
    answer.problems.extend(lent);
    true
}

fn batch_operation(batch: &[PrSummary]) -> (String, Value) {
    let uncounted = (PAGE_SIZE / batch.len()).max(10);
    let (mut selections, mut declared, mut variables) = (String::new(), String::new(), Map::new());
    for pull @ PrSummary { number, thread_count, base_ref, .. } in batch {
        let threads = thread_count.map_or(uncounted, |count| count as usize).clamp(1, PAGE_SIZE);
        let own_base = if base_ref.is_some() { "" } else { "baseRef { ...BranchFacts }" };
        selections += &format!(
            "pr{number}: pullRequest(number: {number}) {{
              ...PullFacts {own_base}
              reviewThreads(first: {threads}) {{ ...ThreadPage }}
              distance: baseRef {{ compare(headRef: \"refs/pull/{number}/head\") {{ aheadBy behindBy }} }}
            }}\n"
        );
        if let (Some(alias), Some(base)) = (base_alias(pull, batch), base_ref)
            && variables.insert(alias.clone(), format!("refs/heads/{base}").into()).is_none()
        {
            declared += &format!(", ${alias}: String!");
            selections += &format!("{alias}: ref(qualifiedName: ${alias}) {{ ...BranchFacts }}\n");
        }
    }
    variables.insert("size".to_owned(), json!(PAGE_SIZE));
    let operation = format!(
        "query PullRequests($owner: String!, $name: String!, $size: Int!{declared}) {{
          rateLimit {{ cost }}
          repository(owner: $owner, name: $name) {{
            ...RepositoryFacts
            {selections}
          }}
        }}"
    );
    (operation, variables.into())
}
