//! Pull requests.

use super::{
    Clock, Comment, GHOST, MergeMethod, MergeState, Mergeable, PrState, Push, QueueEvent, Review,
    ReviewDecision, ReviewState, Script, Thread, Time,
};

/// A pull request.
#[derive(Clone, Debug)]
pub struct PullRequest {
    /// The database id.
    pub id: u64,
    /// Its number.
    pub number: u64,
    /// Its title.
    pub title: String,
    /// Its description.
    pub body: String,
    /// Its author; the owner of the standard token at first.
    pub author: String,
    /// Open, closed or merged.
    pub state: PrState,
    /// Whether it is a draft.
    pub draft: bool,
    /// The branch that it comes from.
    pub head_branch: String,
    /// The branch that it goes into.
    pub base_branch: String,
    /// The owner of the fork that it comes from.
    pub fork_owner: Option<String>,
    /// The head commit.
    pub head: String,
    /// `baseRefOid`, which GitHub does not keep up with the base.
    pub base_oid: String,
    /// Its commits, oldest first.
    pub commits: Vec<String>,
    /// The pushes to its branch, oldest first. They are its author's, but for an update.
    pub pushes: Vec<Push>,
    /// Whether `commits` and the rollup end with the commit before the head, as they can after a
    /// push or a change of base.
    pub commits_trail: bool,
    /// The files that it changes.
    pub files: Vec<ChangedFile>,
    /// Its labels.
    pub labels: Vec<String>,
    /// Its conversation comments.
    pub comments: Vec<Comment>,
    /// Its reviews, oldest first.
    pub reviews: Vec<Review>,
    /// Its review threads.
    pub threads: Vec<Thread>,
    /// Whose review is awaited: `alice`, `name[bot]` or `org/team`.
    pub review_requests: Vec<String>,
    /// Who reacted to the description, with what, and when.
    pub reactions: Vec<(String, String, Time)>,
    /// Whether it conflicts with its base.
    pub conflicts: bool,
    /// While this reads true, `mergeable` and `mergeStateStatus` are `UNKNOWN`.
    pub computing: Script<bool>,
    /// Overrides `mergeable`.
    pub mergeable: Script<Mergeable>,
    /// Overrides `mergeStateStatus`.
    pub merge_state: Script<MergeState>,
    /// Overrides `reviewDecision`.
    pub review_decision: Script<Option<ReviewDecision>>,
    /// The method of auto-merge, if that is switched on.
    pub auto_merge: Option<MergeMethod>,
    /// Who switched auto-merge on, if not its author.
    pub auto_merge_by: Option<String>,
    /// Its changes of base, labels and the like, oldest first.
    pub events: Vec<Event>,
    /// The test merge commit, which exists here only once something reports on it.
    pub test_merge: Option<String>,
    /// Its entries into and removals from the merge queue.
    pub queue_events: Vec<QueueEvent>,
    /// The commit that landed it.
    pub merge_commit: Option<String>,
    /// Who merged it.
    pub merged_by: Option<String>,
    /// How it was merged.
    pub merged_with: Option<MergeMethod>,
    /// Whether every read of it is refused.
    pub unreadable: bool,
    /// Whether its conversation is locked.
    pub locked: bool,
    /// When it was opened.
    pub created_at: Time,
    /// `updatedAt`. Checks, edited comments, resolved threads and a moved base leave it alone.
    pub updated_at: Time,
    /// When it was closed or merged.
    pub closed_at: Option<Time>,
}

/// An entry of the timeline that is no commit, text or queue event.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its number within the pull request.
    pub id: u64,
    /// What happened.
    pub kind: EventKind,
    /// Who did it.
    pub actor: String,
    /// When.
    pub created_at: Time,
}

/// What an [`Event`] was.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// Somebody changed the base, from the first branch to the second.
    BaseChanged(String, String),
    /// GitHub did, as it deleted a merged branch.
    BaseChangedAutomatically(String, String),
    /// It left draft.
    ReadyForReview,
    /// It was given this label.
    Labeled(String),
    /// This reviewer was asked.
    ReviewRequested(String),
}

/// A file that a pull request changes.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Its path.
    pub path: String,
    /// Lines added.
    pub additions: u64,
    /// Lines removed.
    pub deletions: u64,
    /// `ADDED`, `MODIFIED`, `DELETED` or `RENAMED`.
    pub change: String,
    /// Its hunks, which GitHub leaves out for a binary file or a very large change.
    pub patch: Option<String>,
}

impl PullRequest {
    pub(crate) fn new(clock: &Clock, number: u64, head_branch: &str, base_branch: &str) -> Self {
        Self {
            id: clock.id(),
            number,
            title: format!("Change {number}"),
            body: String::new(),
            author: crate::VIEWER.into(),
            state: PrState::Open,
            draft: false,
            head_branch: head_branch.into(),
            base_branch: base_branch.into(),
            fork_owner: None,
            head: String::new(),
            base_oid: String::new(),
            commits: Vec::new(),
            pushes: Vec::new(),
            commits_trail: false,
            files: Vec::new(),
            labels: Vec::new(),
            comments: Vec::new(),
            reviews: Vec::new(),
            threads: Vec::new(),
            review_requests: Vec::new(),
            reactions: Vec::new(),
            conflicts: false,
            computing: Script::default(),
            mergeable: Script::default(),
            merge_state: Script::default(),
            review_decision: Script::default(),
            auto_merge: None,
            auto_merge_by: None,
            events: Vec::new(),
            test_merge: None,
            queue_events: Vec::new(),
            merge_commit: None,
            merged_by: None,
            merged_with: None,
            unreadable: false,
            locked: false,
            created_at: clock.now(),
            updated_at: clock.now(),
            closed_at: None,
        }
    }

    pub(crate) fn touch(&mut self, now: Time) {
        self.updated_at = self.updated_at.max(now);
    }

    pub(crate) fn record(&mut self, kind: EventKind, by: &str, now: Time) {
        self.events.push(Event {
            id: self.events.len() as u64,
            kind,
            actor: by.into(),
            created_at: now,
        });
        self.touch(now);
    }

    pub(crate) fn move_head(&mut self, oid: &str, now: Time) {
        self.head = oid.into();
        self.commits.push(oid.into());
        self.pushes.push(Push { by: self.author.clone(), head: oid.into(), at: now });
        self.test_merge = None;
        self.touch(now);
    }

    /// Whether it comes from that branch of its own repository.
    pub(crate) fn is_from(&self, branch: &str) -> bool {
        self.fork_owner.is_none() && self.head_branch == branch
    }

    /// Whether GitHub lists it for a commit: one of its own or its merge, unless it was abandoned.
    pub(crate) fn is_associated_with(&self, oid: &str) -> bool {
        let mut oids = self.commits.iter().chain(&self.merge_commit);
        self.state != PrState::Closed && oids.any(|own| own == oid)
    }

    pub(crate) fn merged_at(&self) -> Option<Time> {
        self.closed_at.filter(|_| self.state == PrState::Merged)
    }

    pub(crate) fn listed_commits(&self) -> &[String] {
        let hidden = usize::from(self.commits_trail && self.commits.len() > 1);
        &self.commits[..self.commits.len() - hidden]
    }

    pub(crate) fn inline_comments(&self) -> impl Iterator<Item = (&Thread, &Comment)> {
        let threads = self.threads.iter();
        threads.flat_map(|thread| thread.comments.iter().map(move |comment| (thread, comment)))
    }

    /// Each author's last review among those that `counts` picks.
    pub(crate) fn latest_reviews(&self, counts: impl Fn(ReviewState) -> bool) -> Vec<&Review> {
        let mut latest: Vec<&Review> = Vec::new();
        for review in self.reviews.iter().filter(|review| counts(review.state)) {
            latest.retain(|earlier| earlier.author != review.author || review.author == GHOST);
            latest.push(review);
        }
        latest
    }

    /// Each author's standing approval or request for changes.
    pub(crate) fn verdicts(&self) -> Vec<&Review> {
        let mut latest = self.latest_reviews(|state| state > ReviewState::Commented);
        latest.retain(|review| review.state != ReviewState::Dismissed);
        latest
    }

    pub(crate) fn oids_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let inline = self.threads.iter_mut().flat_map(|thread| &mut thread.comments);
        let reviews = self.reviews.iter_mut().map(|review| &mut review.text);
        [&mut self.head, &mut self.base_oid]
            .into_iter()
            .chain(&mut self.commits)
            .chain(self.pushes.iter_mut().map(|push| &mut push.head))
            .chain(&mut self.merge_commit)
            .chain(inline.chain(reviews).map(|comment| &mut comment.commit))
    }
}
