//! One pull request: one query, then its later pages, then the look-ups that few need.

use std::time::Instant;

use chrono::{TimeDelta, Utc};
use drover_facts::{Actor, MergeState, Mergeable, PrFacts, PrNumber, PrState, Section};
use serde::Deserialize;
use serde_json::{Value, json};

use super::facts::{self, Reading};
use super::gaps::Gaps;
use super::lookups::{self, Lookups};
use super::paging::{Asked, HEAD_COMMIT, PAGE_SIZE};
use super::{commit, extras};
use crate::github::graphql::{Answer, Call, decode};
use crate::github::{GitHub, document, wire};
use crate::http::Retry;
use crate::{ForgeError, RepoName, Scope};

/// How many times a pull request is read while its head moves or its mergeability is unknown.
const READS: u32 = 3;
/// The same for one that has lain idle. GitHub forgets its mergeability, and a gate that is told
/// "unknown" of so old a pull request calls a person.
const READS_WHEN_IDLE: u32 = 5;
const SMALLEST_PAGE: usize = 10;
const IDLE: TimeDelta = TimeDelta::hours(24);
const NOT_FOR_A_VERDICT: [&str; 7] =
    ["policyFile", "misnamed", "distance", "stack", "associatedPullRequests", "trust", "reacted"];

const FIND_BY_BRANCH: &str = "query FindByBranch($owner: String!, $name: String!, $branch: String!) {
    rateLimit { cost }
    repository(owner: $owner, name: $name) {
        pullRequests(headRefName: $branch, first: 100, orderBy: {field: CREATED_AT, direction: DESC}) {
            nodes { number state isCrossRepository headRepositoryOwner { login } }
        }
    }
}";

const PULL_STATE: &str = "query PullState($holder: String!, $repo: String!, $number: Int!) {
  rateLimit { cost }
  other: repository(owner: $holder, name: $repo) { pullRequest(number: $number) { state } }
}";

impl GitHub {
    pub(crate) fn pull_request(
        &self,
        number: PrNumber,
        scope: Scope,
    ) -> Result<PrFacts, ForgeError> {
        let lookups = Lookups::new(self);
        let mut outcome = self.read_once(number, scope, &lookups);
        for read in 1.. {
            if !is_unsettled(outcome.as_ref(), read)
                || (scope == Scope::Conversation && outcome.is_ok())
            {
                break;
            }
            self.pause(read);
            outcome = self.read_once(number, scope, &lookups);
        }
        outcome
    }

    pub(crate) fn find_by_branch(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<PrNumber>, ForgeError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Candidate {
            number: PrNumber,
            state: String,
            is_cross_repository: bool,
            head_repository_owner: Option<Actor>,
        }
        let call = Call::read("FindByBranch", FIND_BY_BRANCH, json!({ "branch": branch }));
        let found: Vec<Candidate> = self.graphql(&call)?.whole("/repository/pullRequests/nodes")?;
        let ours = found.iter().filter(|pr| match owner {
            Some(owner) => pr.head_repository_owner.as_ref().is_some_and(|it| it.is_named(owner)),
            None => !pr.is_cross_repository,
        });
        Ok(ours.min_by_key(|pr| pr.state != "OPEN").map(|pr| pr.number))
    }

    pub(crate) fn pull_state(
        &self,
        repo: &RepoName,
        number: PrNumber,
    ) -> Result<Option<PrState>, ForgeError> {
        let variables = json!({ "holder": repo.owner(), "repo": repo.name(), "number": number });
        let mut answer = self.graphql(&Call::read("PullState", PULL_STATE, variables))?;
        answer.problems.retain(|problem| !problem.is_not_found);
        let state: Option<wire::PullRequestState> = answer.whole("/other/pullRequest/state")?;
        state.as_ref().map(super::nodes::state).transpose()
    }

    pub(crate) fn viewer(&self) -> Result<Actor, ForgeError> {
        let call = Call::read("Viewer", "query Viewer { viewer { login } }", json!({}));
        let login: String = self.graphql(&call)?.whole("/viewer/login")?;
        Ok(if login.ends_with("[bot]") { Actor::bot(login) } else { Actor::person(login) })
    }

    pub(super) fn read_once(
        &self,
        number: PrNumber,
        scope: Scope,
        lookups: &Lookups<'_>,
    ) -> Result<PrFacts, ForgeError> {
        let omitted: &[_] = if scope == Scope::Full { &[] } else { &NOT_FOR_A_VERDICT };
        let (mut answer, page_size) = self.first_page(number, omitted)?;
        let asked = Asked { number, alias: "pullRequest", scope, page_size, omitted };
        Ok(self.finish(&mut answer, asked, lookups)?.facts)
    }

    fn first_page(
        &self,
        number: PrNumber,
        omitted: &[&'static str],
    ) -> Result<(Answer, usize), ForgeError> {
        let ask = |size: usize| {
            let variables = json!(wire::Variables {
                owner: self.repo.owner().to_owned(),
                name: self.repo.name().to_owned(),
                number: number.0.into(),
                size: size as i64,
                pull_head: format!("refs/pull/{number}/head"),
            });
            let retry = if size == SMALLEST_PAGE { Retry::Read } else { Retry::Shrinkable };
            let call = Call::read("PullRequest", document::pull_request_operation(), variables);
            self.graphql(&Call { omitted, retry, ..call }).map(|answer| (answer, size))
        };
        let mut size = PAGE_SIZE;
        loop {
            let started = Instant::now();
            match ask(size) {
                Err(ForgeError::Overloaded(_)) if size > SMALLEST_PAGE => {
                    let smaller = self.shrunk(size, started);
                    size = if smaller < 2 * SMALLEST_PAGE { SMALLEST_PAGE } else { smaller };
                }
                outcome => return outcome,
            }
            self.pause(0);
        }
    }

    /// Takes one pull request out of an answer and reads the rest of it.
    pub(super) fn finish(
        &self,
        answer: &mut Answer,
        asked: Asked<'_>,
        lookups: &Lookups<'_>,
    ) -> Result<Reading, ForgeError> {
        let pointer = format!("/repository/{}", asked.alias);
        let mut pull = answer.data.pointer_mut(&pointer).map(Value::take).unwrap_or_default();
        let mut gaps = Gaps::default();
        gaps.note(&answer.problems, asked.alias);
        if !pull.is_object() {
            let absent = ForgeError::NoPullRequest(self.repo.to_string(), asked.number);
            return Err(gaps.cause_of_absence().unwrap_or(absent));
        }
        self.put_head_last(&mut pull, asked.omitted, &mut gaps);
        self.read_later_pages(&mut pull, asked, &mut gaps)?;
        facts::fill_omitted_fields(&mut pull);

        let repository: wire::RepositoryFacts = decode(&answer.data["repository"])?;
        let head_file = pull.pointer(&format!("{HEAD_COMMIT}/policyFile/object"));
        let head_file: Option<wire::PolicyBlob> = decode(head_file.unwrap_or(&Value::Null))?;
        let pull: wire::PullRequestRepositoryPullRequest = decode(&pull)?;
        let footing = lookups::Footing::of(&pull);
        let test_merge = commit::reported_test_merge(&pull.pull_facts);
        let mut reading = facts::convert(&repository, pull)?;
        gaps.mark(&mut reading.facts);
        self.fall_back_where_refused(&mut reading.facts);
        let facts = &mut reading.facts;
        if let Some(commit) = test_merge.filter(|_| asked.scope != Scope::Conversation) {
            self.add_test_merge_checks(facts, &commit);
        }
        if asked.scope == Scope::Full {
            if gaps.hide_classic_rule() {
                lookups.add_hidden_protection(facts, &repository, &footing);
            }
            self.add_head_policy(facts, head_file.as_ref());
            lookups.complete(facts, &repository, footing);
            extras::add(facts, &repository, answer);
        } else {
            facts.stack.mark_unknown("not asked for");
            facts.head_policy = Section::unknown("not asked for");
            // The default branch's policy came with the answer; any other would take a request.
            match facts.repository.default_branch.as_ref() == Some(&facts.base_ref) {
                true => lookups.add_policy(facts, &repository),
                false => facts.policy.mark_unknown("not asked for"),
            }
        }
        Ok(reading)
    }

    pub(super) fn pause(&self, attempt: u32) {
        std::thread::sleep(self.http.connection().first_pause * 2u32.pow(attempt));
    }
}

/// Whether reading again shortly may give a better answer than these `reads` have.
pub(super) fn is_unsettled(outcome: Result<&PrFacts, &ForgeError>, reads: u32) -> bool {
    match outcome {
        Ok(facts) => {
            let is_idle = facts.updated_at.is_some_and(|at| Utc::now() - at > IDLE);
            reads < if is_idle { READS_WHEN_IDLE } else { READS }
                && facts.state == PrState::Open
                && (facts.mergeable == Mergeable::Unknown
                    || facts.merge_state_status == Some(MergeState::Unknown))
        }
        Err(error) => reads < READS && *error == ForgeError::HeadKeptMoving,
    }
}
