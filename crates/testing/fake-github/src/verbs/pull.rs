//! Verbs on a pull request's own state.

use std::ops::{Deref, DerefMut};

use crate::VIEWER;
use crate::model::{
    ChangedFile, Clock, Commit, Conclusion, EventKind, MergeMethod, MergeState, Mergeable, PrState,
    PullRequest, Repo, ReviewDecision, Script, Time,
};

/// The verbs of one pull request. It dereferences to the [`PullRequest`], for its fields.
#[derive(Debug)]
pub struct Pr<'a> {
    pub(super) repo: &'a mut Repo,
    pub(super) clock: Clock,
    key: u64,
}

impl<'a> Pr<'a> {
    pub(super) fn new(repo: &'a mut Repo, key: u64) -> Self {
        Self { clock: repo.clock.clone(), repo, key }
    }

    /// The same verbs, with comments, reviews and checks dated `time`.
    pub fn at(&mut self, time: Time) -> Pr<'_> {
        Pr { clock: self.clock.pinned(time), repo: self.repo, key: self.key }
    }

    /// Its repository.
    pub fn repo(&mut self) -> &mut Repo {
        self.repo
    }

    /// Its head commit.
    pub fn head_commit(&mut self) -> &mut Commit {
        let head = self.head.clone();
        self.repo.commit_mut(&head)
    }

    /// Adds 12 passing checks, 6 comments and 8 resolved threads of two comments each.
    pub fn typical(&mut self) -> &mut Self {
        for n in 1..=12 {
            self.check(&format!("job-{n}"), Conclusion::Success);
        }
        for n in 1..=6 {
            self.comment("alice", &format!("Comment {n} on this change."));
        }
        let author = self.author.clone();
        for n in 1..=8 {
            self.thread("bob", "src/lib.rs", n * 10, &format!("Is case {n} handled?")).resolve();
            self.reply(self.threads.len() - 1, &author, "It is now.");
        }
        self
    }

    /// Pushes a commit, which has no checks yet, and returns its id. It leaves any queue.
    pub fn push(&mut self) -> String {
        let (parent, author) = (self.head.clone(), self.author.clone());
        let oid = self.repo.new_commit(&[&parent], "Push a change");
        let now = self.clock.now();
        self.repo.commit_mut(&oid).committed_at = now;
        self.repo.leave_queue(self.key, None, &author);
        self.repo.advance_head(self.key, &oid);
        oid
    }

    /// Pushes a commit with a given id.
    pub fn push_sha(&mut self, sha: &str) -> &mut Self {
        self.repo.next_shas.push_front(sha.into());
        self.push();
        self
    }

    /// Gives the present head the id that it has in a real git repository.
    pub fn set_head(&mut self, sha: &str) -> &mut Self {
        let old = self.head.clone();
        self.repo.rename_commit(&old, sha);
        self
    }

    /// Sets the files that it changes.
    pub fn changes(&mut self, paths: &[&str]) -> &mut Self {
        let changed = |&path: &&str| ChangedFile {
            path: path.into(),
            additions: 10,
            patch: Some(format!("@@ -1,0 +1,10 @@{}", "\n+line".repeat(10))),
            deletions: 2,
            change: "MODIFIED".into(),
        };
        self.files = paths.iter().map(changed).collect();
        self
    }

    /// Adds a label.
    pub fn label(&mut self, name: &str) -> &mut Self {
        self.label_by(VIEWER, name)
    }

    /// Has somebody add a label.
    pub fn label_by(&mut self, login: &str, name: &str) -> &mut Self {
        self.labels.push(name.into());
        self.happened(EventKind::Labeled(name.into()), login)
    }

    /// Takes a label off.
    pub fn unlabel(&mut self, name: &str) -> &mut Self {
        self.labels.retain(|label| label != name);
        self.touched()
    }

    /// Marks a draft as ready for review, which starts no run.
    pub fn ready_for_review(&mut self) -> &mut Self {
        self.draft = false;
        self.happened(EventKind::ReadyForReview, VIEWER)
    }

    /// Has a person change its base, which starts no run and leaves its checks as they are.
    pub fn retarget(&mut self, base: &str) -> &mut Self {
        self.repo.retarget(self.key, base, EventKind::BaseChanged, VIEWER);
        let now = self.clock.now();
        self.events.last_mut().expect("the change of base").created_at = now;
        self
    }

    /// Has somebody switch auto-merge on.
    pub fn arm_auto_merge(&mut self, login: &str) -> &mut Self {
        (self.auto_merge, self.auto_merge_by) = (Some(MergeMethod::Squash), Some(login.into()));
        self.touched()
    }

    /// Makes it a draft.
    pub fn draft(&mut self) -> &mut Self {
        self.draft = true;
        self.touched()
    }

    /// Makes it conflict with its base.
    pub fn conflict(&mut self) -> &mut Self {
        self.conflicts = true;
        self
    }

    /// Leaves mergeability `UNKNOWN` for that many reads.
    pub fn computing(&mut self, reads: usize) -> &mut Self {
        self.computing = Script::of(std::iter::repeat_n(true, reads).chain([false]));
        self
    }

    /// Overrides `mergeable` with a value for each read; the last one stays.
    pub fn mergeable(&mut self, reads: impl IntoIterator<Item = Mergeable>) -> &mut Self {
        self.mergeable = Script::of(reads);
        self
    }

    /// Overrides `mergeStateStatus` with a value for each read; the last one stays.
    pub fn merge_state(&mut self, reads: impl IntoIterator<Item = MergeState>) -> &mut Self {
        self.merge_state = Script::of(reads);
        self
    }

    /// Overrides `reviewDecision`.
    pub fn review_decision(&mut self, decision: Option<ReviewDecision>) -> &mut Self {
        self.review_decision = Script::of([decision]);
        self
    }

    /// Closes it.
    pub fn close(&mut self) -> &mut Self {
        self.repo.end(self.key, PrState::Closed);
        self
    }

    /// Squashes it into its base, which moves.
    pub fn merge(&mut self) -> &mut Self {
        self.repo.land(self.key, MergeMethod::Squash, VIEWER);
        self
    }

    /// Puts it into its base's merge queue, which is switched on if need be.
    pub fn enqueue(&mut self) -> &mut Self {
        self.repo.join_queue(self.key, VIEWER);
        self
    }

    /// Has the queue eject it for a reason such as `failed_checks`, with these checks failing on
    /// the group's commit.
    pub fn eject(&mut self, reason: &str, failing: &[&str]) -> &mut Self {
        self.repo.eject(self.key, reason, failing);
        self
    }

    /// Has a person take it out of the queue.
    pub fn dequeue(&mut self, login: &str) -> &mut Self {
        self.repo.leave_queue(self.key, Some("manual"), login).expect("a queued pull request");
        self
    }

    /// Whether it is in a merge queue.
    pub fn is_queued(&self) -> bool {
        self.repo.queue_entry(self).is_some()
    }

    pub(super) fn happened(&mut self, kind: EventKind, by: &str) -> &mut Self {
        let now = self.clock.now();
        self.record(kind, by, now);
        self
    }

    pub(super) fn touched(&mut self) -> &mut Self {
        let now = self.clock.now();
        self.touch(now);
        self
    }
}

impl Deref for Pr<'_> {
    type Target = PullRequest;

    fn deref(&self) -> &PullRequest {
        &self.repo.pulls[&self.key]
    }
}

impl DerefMut for Pr<'_> {
    fn deref_mut(&mut self) -> &mut PullRequest {
        self.repo.pull_mut(self.key)
    }
}
