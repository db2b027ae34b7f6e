//! One pull request's facts, all at one head.

use std::thread;

use chrono::Utc;
use drover_facts::{MergeState, PrFacts, PrNumber, PrState, Section, build};

use super::branches::Protection;
use super::mergeability::Settled;
use super::{Gitea, reviews, wire};
use crate::{ForgeError, Scope, parallel};

const ATTEMPTS: usize = 3;
const NOT_ASKED_FOR: &str = "not read for a verdict";

impl Gitea {
    pub(crate) fn pull_request(
        &self,
        number: PrNumber,
        scope: Scope,
    ) -> Result<PrFacts, ForgeError> {
        for _ in 0..ATTEMPTS {
            let first = self.pull(number)?;
            let (mut facts, protection) = self.sections(&first, scope)?;
            // Reading it again at the end proves that every section is about this head.
            let Some(settled) = self.settle(&first, scope)? else { continue };
            if settled.pull.state() != first.state() {
                continue;
            }
            describe(&mut facts, settled);
            if protection.block_on_outdated_branch && facts.behind > Some(0) {
                facts.merge_state_status = Some(MergeState::Behind);
            }
            if facts.state == PrState::Open {
                match self.merge_refusals(&facts, &protection) {
                    Ok(refusals) => facts.merge_refusals = refusals,
                    Err(error) => error.mark(&mut facts.rules),
                }
            }
            if let Some(tip) = &facts.branch_sha
                && scope == Scope::Full
                && facts.state == PrState::Open
                && facts.branch_sha != facts.head_sha
            {
                facts.branch_committed_at = self.commit_time(tip).ok().flatten();
            }
            return Ok(facts);
        }
        Err(ForgeError::HeadKeptMoving)
    }

    pub(crate) fn find_by_branch(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<PrNumber>, ForgeError> {
        Ok(self.pull_from(owner, branch)?.map(|pull| pull.number))
    }

    /// Everything that takes requests of its own.
    fn sections(
        &self,
        pull: &wire::Pull,
        scope: Scope,
    ) -> Result<(PrFacts, Protection), ForgeError> {
        let head = self.proposed_head(pull)?;
        let mut facts = build!(PrFacts {
            base_ref: pull.base.branch.clone(),
            head_sha: wire::known(&head),
            stack: Section::unknown(NOT_ASKED_FOR),
            policy: Section::unknown(NOT_ASKED_FOR),
            head_policy: Section::unknown(NOT_ASKED_FOR),
        });
        if scope == Scope::Full && pull.state() == PrState::Open {
            facts.ahead = self.count_commits(&pull.head.sha, &pull.base.sha)?;
        }
        let mut protection = Protection::default();
        let conversation = thread::scope(|threads| {
            let checks = threads.spawn(|| self.checks(&head));
            let conversation = threads.spawn(|| self.conversation(pull));
            facts.rules = section(self.base(&pull.base.branch, scope).map(|base| {
                (protection, facts.base_committed_at) = (base.protection, base.committed_at);
                facts.viewer_can_merge = base.viewer_can_merge;
                base.rules
            }));
            if scope == Scope::Full {
                self.add_landing(&mut facts, pull);
                facts.head_policy = section(self.policy_text(&pull.head.branch, &pull.head.sha));
                self.add_timeline(&mut facts, pull.number);
            } else {
                facts.timeline.mark_unknown(NOT_ASKED_FOR);
            }
            facts.checks = parallel::join(checks);
            parallel::join(conversation)
        });
        if facts.base_changed_at().is_some() {
            self.backdate(&mut facts.checks);
        }

        // A branch answers for an account, and a job's token has rights that its account lacks.
        if facts.viewer_can_merge == Some(false) && self.viewer().is_ok_and(|it| it.is_ci_job()) {
            facts.viewer_can_merge = None;
        }
        facts.by_viewer = conversation.is_by_viewer;
        facts.activity = conversation.activity;
        facts.threads = conversation.threads;
        self.say_who_resolves(&mut facts, pull);
        let listing = conversation.reviews;
        facts.review_requests = reviews::requests(&listing.rows).into();
        listing.failure.as_ref().inspect(|failure| failure.mark(&mut facts.review_requests));
        // Without every review and the rules, only an objection can be concluded.
        let rules = facts.rules.known().filter(|_| listing.failure.is_none());
        let required = rules.map(|rules| rules.required_approvals);
        facts.review_decision = reviews::decision(&listing.rows, required, &protection);
        Ok((facts, protection))
    }

    /// The server's version is asked only where there is a thread to resolve.
    fn say_who_resolves(&self, facts: &mut PrFacts, pull: &wire::Pull) {
        let can = if facts.threads.seen().is_empty() { Ok(false) } else { self.is_recent() };
        let can = can.inspect_err(|error| error.mark(&mut facts.threads)).unwrap_or_default();
        facts.repository.cannot_resolve_threads = !can;
        let may = can && (pull.base.repo.is_writable() || facts.by_viewer);
        facts.threads.seen_mut().iter_mut().for_each(|thread| thread.viewer_can_resolve = may);
    }

    fn add_landing(&self, facts: &mut PrFacts, pull: &wire::Pull) {
        facts.stack = section(self.stack(pull));
        facts.policy = if facts.stack.known().is_some() {
            let tip = wire::known(&pull.base.sha).filter(|_| facts.trunk() == pull.base.branch);
            section(self.policy(facts.trunk(), tip))
        } else {
            Section::unknown("the stack could not be read, so its trunk is not known")
        };
    }
}

fn describe(facts: &mut PrFacts, Settled { pull, mergeable, behind }: Settled) {
    facts.number = pull.number;
    facts.state = pull.state();
    facts.is_draft = pull.draft;
    facts.is_fork = pull.is_fork();
    facts.has_no_branch = pull.has_no_branch();
    facts.labels = pull.label_names().into();
    facts.author = wire::actor(pull.user.as_ref());
    let cannot_resolve_threads = facts.repository.cannot_resolve_threads;
    facts.repository = pull.base.repo.facts();
    facts.repository.cannot_resolve_threads = cannot_resolve_threads;
    facts.url = pull.html_url;
    facts.title = pull.title;
    facts.body = pull.body.unwrap_or_default();
    facts.base_sha = wire::known(&pull.base.sha);
    facts.branch_sha = pull.head.branch_tip();
    facts.head_ref = pull.head.branch;
    facts.created_at = pull.created_at;
    facts.updated_at = pull.updated_at;
    facts.merged_at = pull.merged_at;
    facts.merge_commit_sha = pull.merge_commit_sha.as_ref().and_then(wire::known);
    facts.mergeable = mergeable;
    facts.behind = behind;
    facts.read_at = Some(Utc::now());
}

pub(super) fn section<T: Default>(result: Result<T, ForgeError>) -> Section<T> {
    result.map(Section::from).unwrap_or_else(|error| {
        let mut section = Section::default();
        error.mark(&mut section);
        section
    })
}
