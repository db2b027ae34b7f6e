//! A pull request as an adapter would report it.

use drover_facts::{
    Activity, ActivityKind, Actor, Association, BranchRules, Change, Check, CheckState, Checks,
    CommitChecks, Event, Layer, Location, MergeMethod, MergeState, Mergeable, PolicyFile, PrFacts,
    PrNumber, QueueEntry, Repository, ReviewDecision, ReviewState, Section, Stack, Thread, build,
};
use serde_json::json;

use super::checks::checks;
use super::pull::{self, Author, Entry, Id, Place, Pull, Run, TRUNK, branch_name, sha};
use super::repository::World;
use super::truth;
use crate::event::{Conclusion, Reviewer};
use crate::history::Gap;
use crate::sabotage::Sabotage;

pub(crate) const VIEWER: &str = "dana";
const BOT: &str = "lintel";
const MAINTAINER: &str = "maya";
const LABEL: &str = "do-not-merge";
const CUT: &str = "the reply was cut off";

impl World {
    /// The facts of `pull`, which may be an earlier state.
    pub(crate) fn facts(&self, pull: &Pull, gap: Option<Gap>) -> PrFacts {
        let repository = build!(Repository {
            name_with_owner: "acme/widgets".into(),
            default_branch: Some(TRUNK.into()),
            merge_methods: vec![MergeMethod::Squash, MergeMethod::Merge],
        });
        let required_approvals = self.setting.needs_approval.into();
        let base = pull.parent.map_or(pull.trunk_tip, |parent| self.pull(parent).head());
        let mark = if pull.title_mark.is_some() { "[DO NOT MERGE] " } else { "" };
        let mut facts = build!(PrFacts {
            number: PrNumber(pull.number),
            title: format!("{mark}Tidy the worker"),
            labels: Vec::from_iter(pull.label.map(|_| LABEL.to_owned())).into(),
            timeline: timeline(pull).into(),
            base_sha: Some(sha(base)),
            base_committed_at: Some(self.graph[base].at),
            head_committed_at: Some(self.graph[pull.head()].at),
            body: pull.body.clone(),
            state: pull.state,
            is_draft: pull.is_draft,
            author: Some(Actor::person(VIEWER)),
            repository,
            base_ref: pull.base(),
            head_ref: pull.head_ref(),
            by_viewer: true,
            head_sha: Some(sha(pull.head())),
            branch_sha: pull.branch.map(sha),
            updated_at: Some(pull.updated_at),
            merge_commit_sha: pull.merge_commit.map(sha),
            mergeable: pull.mergeable(),
            merge_state_status: self.merge_state(pull),
            checks: checks(&pull.runs, pull.head()),
            rules: build!(BranchRules {
                required_approvals,
                requires_up_to_date: self.setting.is_strict
            })
            .into(),
            review_decision: self.setting.needs_approval.then(|| decision(pull)),
            activity: pull.entries.iter().map(|it| activity(pull, it)).collect::<Vec<_>>().into(),
            threads: pull.threads.iter().map(thread).collect::<Vec<_>>().into(),
            behind: Some(pull.behind + self.behind_parent(pull)),
            ahead: Some(if pull.is_in_trunk { 0 } else { pull.commits.len() as u32 }),
            has_merge_queue: self.has_queue(pull),
            queue_entry: pull.queued_until.map(|_| QueueEntry::default()),
            stack: build!(Stack { below: Vec::from_iter(self.layer_below(pull)) }).into(),
            policy: Some(self.policy()).into(),
            read_at: Some(self.now),
        });
        gap.inspect(|gap| cut(&mut facts, pull, *gap));
        self.lie(&mut facts, pull);
        facts
    }

    /// A commit with what has reported on it.
    fn behind_parent(&self, pull: &Pull) -> u32 {
        let commits = pull.parent.iter().flat_map(|parent| &self.pull(*parent).commits);
        commits.filter(|(commit, _)| !self.graph.contains(pull.head(), *commit)).count() as u32
    }

    /// `tip` and the commits before it on its branch, newest first.
    pub(crate) fn history(&self, tip: Id) -> Vec<Id> {
        let branches = self.pulls.iter().map(|it| it.commits.iter().map(|it| it.0).collect());
        let mut lines = std::iter::once(self.trunk.clone()).chain(branches);
        let line = lines.find(|line| line.contains(&tip)).unwrap_or_default();
        line.into_iter().rev().skip_while(|it| *it != tip).collect()
    }

    pub(crate) fn commit_checks(&self, commit: Id) -> CommitChecks {
        let pull = self.pulls.iter().find(|pull| pull.runs.iter().any(|run| run.commit == commit));
        let mut runs = pull.map_or_else(|| self.trunk_runs(commit), |pull| pull.runs.clone());
        if self.sabotage == Some(Sabotage::HideRedBase) {
            runs.iter_mut().for_each(|run| run.is_broken = false);
        }
        let committed_at = Some(self.graph[commit].at);
        build!(CommitChecks { sha: sha(commit), committed_at, checks: checks(&runs, commit) })
    }

    pub(crate) fn has_queue(&self, pull: &Pull) -> bool {
        self.setting.has_queue && pull.parent.is_none()
    }

    pub(crate) fn merge_state(&self, pull: &Pull) -> Option<MergeState> {
        let is_green = pull.standing_runs().all(Run::is_green);
        let lacks_approval = self.setting.needs_approval && pull.verdict() != Some(Place::Approval);
        (!self.setting.is_terse).then_some(match () {
            () if pull.conflicts => MergeState::Dirty,
            () if self.setting.is_strict && pull.behind > 0 => MergeState::Behind,
            () if lacks_approval => MergeState::Blocked,
            () if is_green => MergeState::Clean,
            () => MergeState::Unstable,
        })
    }

    fn layer_below(&self, pull: &Pull) -> Option<Layer> {
        let parent = self.pull(pull.parent?);
        Some(build!(Layer {
            number: PrNumber(parent.number),
            state: parent.state,
            head_ref: branch_name(parent.number),
            base_ref: parent.base(),
        }))
    }

    /// The trunk's `sdlc.yaml`.
    fn policy(&self) -> PolicyFile {
        let is_lax = self.sabotage == Some(Sabotage::WaiveChecks);
        let policy = json!({"drover": {
            "checks": {"ignore": Vec::from_iter(is_lax.then_some("*"))},
            "train": {"size": 4, "parallel": 1 + u32::from(self.setting.is_parallel)},
            "trust": {"bots": [BOT]},
            "merge": {"authority": "auto", "eligibility": {
                "thresholds": {"max_commits": 200},
                "threshold_relaxation": {"rationale": "A long history has many pushes."},
            }},
        }});
        build!(PolicyFile { branch: TRUNK.into(), text: policy.to_string() })
    }

    fn lie(&self, facts: &mut PrFacts, pull: &Pull) {
        let shown = facts.activity.seen_mut();
        match self.sabotage {
            Some(Sabotage::InventFailure) => (facts.checks.rows.seen_mut())
                .push(build!(Check { name: "audit".into(), state: CheckState::Failure })),
            Some(Sabotage::HideFollowUps) => {
                let mut opened = Vec::new();
                shown.retain(|entry| {
                    let is_later = entry.thread_id.is_some() && opened.contains(&entry.thread_id);
                    opened.push(entry.thread_id.clone());
                    entry.by_viewer || !is_later
                });
            }
            Some(Sabotage::RenameComments) => (shown.iter_mut().filter(|it| !it.by_viewer))
                .for_each(|entry| entry.id += &format!("-{}", pull.version)),
            Some(Sabotage::DisownComments) => (shown.iter_mut())
                .for_each(|entry| entry.by_viewer &= entry.kind != ActivityKind::Comment),
            Some(Sabotage::PassSkipped) => (facts.checks.rows.seen_mut().iter_mut())
                .filter(|row| row.state == CheckState::Skipped)
                .for_each(|row| row.state = CheckState::Success),
            Some(lie @ (Sabotage::PassBatches | Sabotage::FailBatches)) if pull.batch.is_some() => {
                let mut runs = pull.runs.clone();
                let is_kind = lie == Sabotage::PassBatches;
                for run in &mut runs {
                    (run.is_broken, run.conclusion) = (!is_kind, Conclusion::Success);
                }
                facts.checks = checks(&runs, pull.head());
            }
            Some(Sabotage::HideBatches) => facts.ahead = None,
            Some(Sabotage::HideRetargets) => facts.timeline.seen_mut().clear(),
            Some(Sabotage::HideHolds) => {
                shown.iter_mut().for_each(|it| it.body = it.body.replace(truth::STOP, "Hm."));
                (facts.labels, facts.title) = Default::default();
            }
            _ => {}
        }
    }
}

impl Pull {
    pub(crate) fn mergeable(&self) -> Mergeable {
        if self.conflicts { Mergeable::Conflicting } else { Mergeable::Mergeable }
    }
}

pub(crate) fn activity(pull: &Pull, entry: &Entry) -> Activity {
    let (author, association) = match entry.author {
        Author::Drover => (Actor::person(VIEWER), Association::Member),
        Author::Reviewer(Reviewer::Bot) => (Actor::bot(BOT), Association::None),
        Author::Reviewer(Reviewer::Maintainer) => (Actor::person(MAINTAINER), Association::Member),
        Author::Reviewer(Reviewer::Stranger) => (Actor::person("sam"), Association::None),
    };
    let (kind, review_state, thread) = match entry.place {
        Place::Conversation => (ActivityKind::Comment, None, None),
        Place::Thread(id) => (ActivityKind::ReviewComment, Some(ReviewState::Commented), Some(id)),
        Place::Approval => (ActivityKind::Review, Some(ReviewState::Approved), None),
        Place::ChangeRequest => (ActivityKind::Review, Some(ReviewState::ChangesRequested), None),
    };
    build!(Activity {
        id: entry.id.to_string(),
        kind,
        author: Some(author),
        association: Some(association),
        by_viewer: entry.author == Author::Drover,
        at: Some(entry.at),
        edited_at: entry.edited_at,
        body: entry.body.clone(),
        review_state,
        thread_id: thread.map(|id| id.to_string()),
        commit_sha: (kind != ActivityKind::Comment).then(|| sha(entry.commit)),
        location: thread.map(location),
        url: Some(format!("pull/{}#{}", pull.number, entry.id)),
    })
}

pub(crate) fn thread_of(id: &str) -> Id {
    id.parse().unwrap_or_default()
}

fn thread(thread: &pull::Thread) -> Thread {
    build!(Thread {
        id: thread.id.to_string(),
        is_resolved: thread.is_resolved,
        viewer_can_resolve: true,
        location: location(thread.id),
    })
}

fn location(thread: Id) -> Location {
    build!(Location { path: "src/worker.rs".into(), line: Some(1 + thread / 12 % 2) })
}

fn decision(pull: &Pull) -> ReviewDecision {
    match pull.verdict() {
        Some(Place::Approval) => ReviewDecision::Approved,
        Some(_) => ReviewDecision::ChangesRequested,
        None => ReviewDecision::ReviewRequired,
    }
}

fn timeline(pull: &Pull) -> Vec<Event> {
    let labels = pull.labelled_at.iter().map(|at| (Change::Labeled(LABEL.into()), *at));
    let retarget =
        pull.retargeted.map(|(from, at)| (Change::RetargetedFrom(branch_name(from)), at));
    let event = |(change, at)| Event::new(change, Some(Actor::person(MAINTAINER)), at);
    let mut events: Vec<_> = labels.chain(retarget).map(event).collect();
    events.sort_by_key(|event| event.at);
    events
}

/// Takes away whatever would show that something is wrong, and admits the gap.
fn cut(facts: &mut PrFacts, pull: &Pull, gap: Gap) {
    match gap {
        Gap::Checks => {
            let Checks { rows, runs, .. } = &mut facts.checks;
            rows.seen_mut().retain(|row| row.state == CheckState::Success);
            runs.seen_mut().retain(|run| run.state == CheckState::Success);
            rows.mark_unknown(CUT);
        }
        Gap::HeadChecks => {
            let earlier = pull.commits.iter().rev().nth(1);
            facts.checks = checks(&pull.runs, earlier.map_or(0, |(commit, _)| *commit));
        }
        Gap::Activity => {
            facts.activity.seen_mut().truncate(pull.entries.len() / 2);
            facts.activity.mark_unknown(CUT);
        }
        Gap::Labels => facts.labels = Section::unknown(CUT),
        Gap::Timeline => facts.timeline = Section::unknown(CUT),
        Gap::Threads => facts.threads = Section::unknown(CUT),
        Gap::Rules => facts.rules = Section::unknown(CUT),
        Gap::Policy => facts.policy = Section::unknown(CUT),
        Gap::Stack => facts.stack = Section::unknown(CUT),
        Gap::Mergeability => {
            facts.mergeable = Mergeable::Unknown;
            facts.merge_state_status.iter_mut().for_each(|state| *state = MergeState::Unknown);
        }
    }
}
