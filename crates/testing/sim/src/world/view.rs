//! A pull request as an adapter would report it.

use drover_facts::{
    Activity, ActivityKind, Actor, Association, BranchRules, Check, CheckState, Checks, Layer,
    Location, MergeMethod, MergeState, Mergeable, PolicyFile, PrFacts, PrNumber, PrState,
    QueueEntry, Repository, ReviewDecision, ReviewState, Section, Stack, Thread, WorkflowRun,
    build,
};
use serde_json::json;

use super::{Author, Entry, Id, Place, Pull, Run, TRUNK, Workflow, World, branch_name, sha};
use crate::{Conclusion, Gap, Reviewer, Sabotage};

pub(crate) const VIEWER: &str = "dana";
const BOT: &str = "lintel";
const CUT: &str = "the reply was cut off";

impl World {
    /// The facts of `pull`, which may be an earlier state.
    pub(crate) fn facts(&self, pull: &Pull, gap: Option<Gap>) -> PrFacts {
        let repository = build!(Repository {
            name_with_owner: "acme/widgets".into(),
            default_branch: Some(TRUNK.into()),
            merge_methods: vec![MergeMethod::Squash],
        });
        let required_approvals = self.setting.needs_approval.into();
        let is_merged = pull.state == PrState::Merged;
        let mut facts = build!(PrFacts {
            number: PrNumber(pull.number),
            body: pull.body.clone(),
            state: pull.state,
            is_draft: pull.is_draft,
            author: Some(Actor::person(VIEWER)),
            repository,
            base_ref: pull.base(),
            head_ref: branch_name(pull.number),
            head_sha: Some(sha(pull.head())),
            branch_sha: pull.branch.map(sha),
            updated_at: Some(pull.updated_at),
            merge_commit_sha: is_merged.then(|| sha(pull.head() + 1)),
            mergeable: pull.mergeable(),
            merge_state_status: self.merge_state(pull),
            checks: checks(pull, pull.head()),
            repository_runs_ci: Some(true),
            rules: build!(BranchRules { required_approvals }).into(),
            review_decision: self.setting.needs_approval.then(|| decision(pull)),
            activity: pull.entries.iter().map(|it| activity(pull, it)).collect::<Vec<_>>().into(),
            threads: pull.threads.iter().map(thread).collect::<Vec<_>>().into(),
            behind: Some(pull.behind),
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

    pub(crate) fn has_queue(&self, pull: &Pull) -> bool {
        self.setting.has_queue && pull.parent.is_none()
    }

    pub(crate) fn merge_state(&self, pull: &Pull) -> Option<MergeState> {
        let is_green = pull.standing_runs().all(Run::has_passed);
        let lacks_approval = self.setting.needs_approval && pull.verdict() != Some(Place::Approval);
        (!self.setting.is_terse).then_some(match () {
            () if pull.conflicts => MergeState::Dirty,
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
        Author::Reviewer(Reviewer::Maintainer) => (Actor::person("maya"), Association::Member),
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

fn thread(thread: &super::Thread) -> Thread {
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

fn checks(pull: &Pull, commit: Id) -> Checks {
    let runs = pull.runs.iter().filter(|run| run.commit == commit).map(|run| {
        let state = match run.conclusion {
            _ if !run.has_ended => CheckState::InProgress,
            Conclusion::Success => CheckState::Success,
            Conclusion::Failure => CheckState::Failure,
            Conclusion::Cancelled => CheckState::Cancelled,
            Conclusion::Stale => CheckState::Stale,
            Conclusion::Novel => CheckState::Other("inconclusive".into()),
        };
        let (id, name) =
            (run.id.into(), if run.workflow == Workflow::Build { "build" } else { "test" });
        let job = build!(Check { name: name.into(), state: state.clone(), run_id: Some(id) });
        let (workflow, workflow_id) = (name.into(), Some(run.workflow as u64));
        (job, build!(WorkflowRun { id, workflow, workflow_id, event: "push".into(), state }))
    });
    let (rows, runs): (Vec<_>, Vec<_>) = runs.unzip();
    build!(Checks { commit: Some(sha(commit)), rows: rows.into(), runs: runs.into() })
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
            facts.checks = checks(pull, earlier.map_or(0, |(commit, _)| *commit));
        }
        Gap::Activity => {
            facts.activity.seen_mut().truncate(pull.entries.len() / 2);
            facts.activity.mark_unknown(CUT);
        }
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
