//! The truth about one pull request, in the simulation's own terms.

use drover_facts::{PrState, Sha, Time};

use crate::event::{Conclusion, Reviewer};

pub(crate) const TRUNK: &str = "main";

/// Names a commit, a run, an entry, a thread or a point. A later thing has a higher one.
pub(crate) type Id = u32;

#[derive(Clone, Default)]
pub(crate) struct Pull {
    pub(crate) number: u32,
    /// Its branch, if it is a train's batch.
    pub(crate) batch: Option<String>,
    pub(crate) state: PrState,
    pub(crate) is_draft: bool,
    pub(crate) body: String,
    /// The pull request whose branch is its base.
    pub(crate) parent: Option<u32>,
    pub(crate) commits: Vec<(Id, Time)>,
    /// The tip of its branch, which can move on after a merge.
    pub(crate) branch: Option<Id>,
    /// The trunk's tip, and how many of its commits the head lacks.
    pub(crate) trunk_tip: Id,
    pub(crate) behind: u32,
    /// Whether the trunk holds its head, as it does once a batch has merged.
    pub(crate) is_in_trunk: bool,
    pub(crate) merge_commit: Option<Id>,
    /// The pull request that it has stopped standing on, and when.
    pub(crate) retargeted: Option<(u32, Time)>,
    /// The label and the mark in the title that hold it, each with an id of its own.
    pub(crate) label: Option<Id>,
    pub(crate) title_mark: Option<Id>,
    pub(crate) labelled_at: Vec<Time>,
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
    /// Whether it began while the pull request stood on another.
    pub(crate) is_stacked: bool,
    pub(crate) began_at: Time,
    pub(crate) ends_at: Time,
    pub(crate) has_ended: bool,
    /// How it ends, unless the tree that it tests is broken by the trunk.
    pub(crate) conclusion: Conclusion,
    pub(crate) is_broken: bool,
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
    /// Drover took it out, after a stay from the one time to the other.
    Withdrawn(Time, Time),
}

impl Pull {
    pub(crate) fn head(&self) -> Id {
        self.commits.last().map_or(0, |(id, _)| *id)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state == PrState::Open
    }

    pub(crate) fn has_entry(&self, id: Id) -> bool {
        self.entries.iter().any(|entry| entry.id == id)
    }

    pub(crate) fn head_ref(&self) -> String {
        self.batch.clone().unwrap_or_else(|| branch_name(self.number))
    }

    /// The change that it was opened with.
    pub(crate) fn first_change(&self) -> Id {
        self.commits.first().map_or(0, |(id, _)| *id)
    }

    pub(crate) fn base(&self) -> String {
        self.parent.map_or(TRUNK.to_owned(), branch_name)
    }

    /// The head's latest run of each workflow.
    pub(crate) fn standing_runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        [Workflow::Build, Workflow::Test].into_iter().filter_map(|workflow| {
            self.runs.iter().rfind(|run| run.commit == self.head() && run.workflow == workflow)
        })
    }

    /// How the head's tests end, or will, on a sound base.
    pub(crate) fn conclusion(&self) -> Conclusion {
        self.standing_runs().next_back().map_or(Conclusion::Success, |run| run.conclusion)
    }

    /// The maintainer's last approval or request for changes.
    pub(crate) fn verdict(&self) -> Option<Place> {
        let mut places = self.entries.iter().map(|entry| entry.place);
        places.rfind(|place| matches!(place, Place::Approval | Place::ChangeRequest))
    }
}

impl Run {
    /// How it has ended.
    pub(crate) fn result(&self) -> Option<Conclusion> {
        let is_spoilt = self.is_broken && self.conclusion == Conclusion::Success;
        self.has_ended.then_some(if is_spoilt { Conclusion::Failure } else { self.conclusion })
    }

    pub(crate) fn is_green(&self) -> bool {
        matches!(self.result(), Some(Conclusion::Success | Conclusion::Skipped))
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
