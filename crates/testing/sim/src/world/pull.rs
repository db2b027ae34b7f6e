//! The truth about one pull request, in the simulation's own terms.

use std::time::Duration;

use drover_facts::{PrState, Sha, Time};

use crate::{Conclusion, Reviewer};

pub(crate) const TRUNK: &str = "main";

/// Names a commit, a run, an entry, a thread or a point. A later thing has a higher one.
pub(crate) type Id = u32;

#[derive(Clone, Default)]
pub(crate) struct Pull {
    pub(crate) number: u32,
    pub(crate) state: PrState,
    pub(crate) is_draft: bool,
    pub(crate) body: String,
    /// The pull request whose branch is its base.
    pub(crate) parent: Option<u32>,
    pub(crate) commits: Vec<(Id, Time)>,
    /// The tip of its branch, which can move on after a merge.
    pub(crate) branch: Option<Id>,
    pub(crate) behind: u32,
    pub(crate) conflicts: bool,
    /// The runs of every head.
    pub(crate) runs: Vec<Run>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) threads: Vec<Thread>,
    pub(crate) queued_until: Option<Time>,
    /// How its coming stays in the queue end, last first. After those it merges.
    pub(crate) fates: Vec<Departure>,
    /// How its stays at this head have ended.
    pub(crate) departures: Vec<Departure>,
    pub(crate) updated_at: Time,
    pub(crate) version: u64,
}

#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) id: Id,
    pub(crate) commit: Id,
    pub(crate) workflow: Workflow,
    pub(crate) ends_at: Time,
    pub(crate) has_ended: bool,
    pub(crate) conclusion: Conclusion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Workflow {
    Build,
    Test,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) id: Id,
    pub(crate) author: Author,
    pub(crate) place: Place,
    pub(crate) body: String,
    pub(crate) commit: Id,
    pub(crate) at: Time,
    pub(crate) edited_at: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Drover,
    Reviewer(Reviewer),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Conversation,
    Thread(Id),
    Approval,
    ChangeRequest,
}

#[derive(Clone)]
pub(crate) struct Thread {
    pub(crate) id: Id,
    pub(crate) opener: Reviewer,
    pub(crate) is_resolved: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Departure {
    Ejected,
    Dequeued,
}

impl Pull {
    pub(crate) fn head(&self) -> Id {
        self.commits.last().map_or(0, |(id, _)| *id)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state == PrState::Open
    }

    pub(crate) fn base(&self) -> String {
        self.parent.map_or(TRUNK.to_owned(), branch_name)
    }

    /// The head's latest run of each workflow.
    pub(crate) fn standing_runs(&self) -> impl Iterator<Item = &Run> {
        [Workflow::Build, Workflow::Test].into_iter().filter_map(|workflow| {
            self.runs.iter().rfind(|run| run.commit == self.head() && run.workflow == workflow)
        })
    }

    /// How the head's tests end, or will.
    pub(crate) fn conclusion(&self) -> Conclusion {
        self.standing_runs().last().map_or(Conclusion::Success, |run| run.conclusion)
    }

    /// The maintainer's last approval or request for changes.
    pub(crate) fn verdict(&self) -> Option<Place> {
        let mut places = self.entries.iter().map(|entry| entry.place);
        places.rfind(|place| matches!(place, Place::Approval | Place::ChangeRequest))
    }

    /// Makes `commit` the head, and starts its CI. It takes the next two ids as well.
    pub(crate) fn push(&mut self, commit: Id, tests: Conclusion, now: Time) {
        self.branch = Some(commit);
        if self.is_open() {
            self.commits.push((commit, now));
            (self.queued_until, self.departures) = (None, Vec::new());
            self.start(commit + 1, Workflow::Build, Conclusion::Success, now);
            self.start(commit + 2, Workflow::Test, tests, now);
        }
    }

    pub(crate) fn start(&mut self, id: Id, workflow: Workflow, conclusion: Conclusion, now: Time) {
        let ends_at = now + Duration::from_secs(if workflow == Workflow::Build { 3 } else { 50 });
        let commit = self.head();
        self.runs.push(Run { id, commit, workflow, ends_at, has_ended: false, conclusion });
    }
}

impl Run {
    pub(crate) fn has_passed(&self) -> bool {
        self.has_ended && self.conclusion == Conclusion::Success
    }
}

pub(crate) fn branch_name(number: u32) -> String {
    format!("work-{number}")
}

pub(crate) fn sha(commit: Id) -> Sha {
    format!("{commit:08x}").repeat(5).into()
}

pub(crate) fn commit_of(sha: &Sha) -> Id {
    Id::from_str_radix(sha.short(), 16).unwrap_or_default()
}

/// The tag by which a reviewer's point is followed into a brief, and from there into an answer.
pub(crate) fn tag(point: Id) -> String {
    format!("§{point}§")
}

/// The points that a text makes or answers.
pub(crate) fn points(text: &str) -> impl Iterator<Item = Id> {
    text.split('§').skip(1).step_by(2).filter_map(|digits| digits.parse().ok())
}
