//! What a forge can be asked, and what it can be told to do.

use std::io::Read;
use std::time::Duration;

use drover_facts::{
    Activity, Actor, Annotation, BranchRuns, Check, Checks, CiSigns, CommitChecks, MergeMethod,
    PrFacts, PrNumber, PrState, Push, Sha, Thread, Time,
};

use crate::types::*;
use crate::{ForgeError, RepoName};

/// Reads one repository, and changes nothing.
pub trait ReadForge: Send + Sync {
    /// Reads a pull request, every list to its end and all at one head.
    ///
    /// A part that cannot be read is a gap in its section, not an error. While the forge is still
    /// working out mergeability it is asked again, for a few seconds at most.
    fn pull_request(&self, number: PrNumber, scope: Scope) -> Result<PrFacts, ForgeError>;

    /// The pull request from `branch` of `owner`'s fork, or of this repository when no owner is
    /// given: the open one, else the latest.
    fn find_by_branch(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<PrNumber>, ForgeError>;

    /// The repository that holds a pull request's branch; `None` once a fork is deleted.
    fn head_repository(&self, number: PrNumber) -> Result<Option<RepoName>, ForgeError>;

    /// The state of a pull request of any repository on this host; `None` if the token finds none.
    fn pull_state(&self, repo: &RepoName, number: PrNumber) -> Result<Option<PrState>, ForgeError>;

    /// The account that the token belongs to.
    fn viewer(&self) -> Result<Actor, ForgeError>;

    /// Hands over every open pull request, once, a page at a time and in any order; only those into
    /// `base`, if one is given.
    fn list_open(
        &self,
        base: Option<&str>,
        each: &mut dyn FnMut(Vec<PrSummary>),
    ) -> Result<(), ForgeError>;

    /// The same as one list, oldest first.
    fn open_pulls(&self, base: Option<&str>) -> Result<Vec<PrSummary>, ForgeError> {
        let mut pulls = Vec::new();
        self.list_open(base, &mut |page| pulls.extend(page))?;
        pulls.sort_by_key(|pull| pull.number);
        Ok(pulls)
    }

    /// Reads each in [full](Scope::Full) as its page arrives, and hands it over, once, in any order.
    /// One that cannot be read does not stop the others.
    fn read_pages(
        &self,
        pages: PrPages<'_>,
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    );

    /// The same for one list.
    fn read_each(
        &self,
        pulls: &[PrSummary],
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    ) {
        if !pulls.is_empty() {
            self.read_pages(&mut std::iter::once(pulls.to_vec()), each);
        }
    }

    /// The repositories of this one's owner that have an open pull request, by `author` if one is
    /// given. One may come twice, and this one need not exist.
    fn busy_repositories(&self, _author: Option<&str>) -> Result<Vec<RepoName>, ForgeError> {
        Err(ForgeError::Unsupported("search an owner's repositories"))
    }

    /// What the token may do here, and what the default branch demands.
    fn access(&self) -> Result<Access, ForgeError> {
        Err(ForgeError::Unsupported("say what a token may do"))
    }

    /// The latest pushes to a pull request's branch, oldest first.
    fn pushes(&self, _pr: &PrFacts) -> Result<Vec<Push>, ForgeError> {
        Err(ForgeError::Unsupported("say who pushed"))
    }

    /// How long to wait before the next look: `interval`, or less just after a write.
    fn next_look(&self, interval: Duration) -> Duration {
        interval
    }

    /// One probe of each target, in any order. Pass the same `memory` each time.
    ///
    /// A named pull request that is absent or unreadable gets a probe too; reading it says why.
    /// After an error, the next probe still reports whatever this one would have.
    fn probe(
        &self,
        targets: &Targets,
        memory: &mut ProbeMemory,
    ) -> Result<Vec<ChangeProbe>, ForgeError>;

    /// The pull request's own counts, and the commits that they are about.
    fn change_totals(&self, number: PrNumber) -> Result<ChangeTotals, ForgeError>;

    /// Every file that it changes. A list that the forge cuts short is an error.
    fn file_changes(&self, number: PrNumber) -> Result<Vec<FileChange>, ForgeError>;

    /// Whether an account may push to the repository.
    fn may_write(&self, login: &str) -> Result<bool, ForgeError>;

    /// The facts that an ordinary reading leaves out.
    fn review_extras(&self, pr: &PrFacts) -> Result<ReviewExtras, ForgeError>;

    /// An Actions variable of the repository, if it is set.
    fn variable(&self, name: &str) -> Result<Option<String>, ForgeError>;

    /// The logins of the active members of `org/team`, or of a bare `team` of the repository's owner.
    fn team_members(&self, team: &str) -> Result<Vec<String>, ForgeError>;

    /// The pull request's own commits, oldest first.
    fn pull_commits(&self, pr: &PrFacts) -> Result<Vec<PullCommit>, ForgeError>;

    /// A file's bytes at a commit, if it is there.
    fn file_at(&self, commit: &Sha, path: &str) -> Result<Option<Vec<u8>>, ForgeError>;

    /// The job behind a check on `head`, or `None` if an outside service reported it.
    fn job(&self, head: &Sha, check: &Check) -> Result<Option<Job>, ForgeError>;

    /// The jobs of a run's latest attempt.
    fn jobs(&self, run_id: u64) -> Result<Vec<Job>, ForgeError>;

    /// A job's log as a stream, or `None` if it has none or that has expired.
    fn job_log(&self, job_id: u64) -> Result<Option<Box<dyn Read + Send>>, ForgeError>;

    /// The first page of a check run's annotations, with their lines.
    fn annotations(&self, check_id: u64) -> Result<Vec<Annotation>, ForgeError>;

    /// One page of the latest runs on a pull request's branch.
    fn branch_runs(&self, pr: &PrFacts) -> Result<BranchRuns, ForgeError>;

    /// When a commit was committed.
    fn commit_time(&self, commit: &Sha) -> Result<Option<Time>, ForgeError>;

    /// Every run on `head`, with its latest attempt.
    fn attempts(&self, head: &Sha) -> Result<Vec<Attempt>, ForgeError>;

    /// What has reported on a commit, as a pull request's head would show it.
    fn checks_of(&self, commit: &Sha) -> Result<Checks, ForgeError>;

    /// What usually reports on the pull requests of the repository that `pr` asks to change.
    fn ci_signs(&self, pr: &PrFacts) -> Result<CiSigns, ForgeError>;

    /// `tip` and the commits before it, newest first and `count` at most, each with its first checks.
    fn recent_commits(&self, tip: &Sha, count: usize) -> Result<Vec<CommitChecks>, ForgeError>;

    /// The repository's default branch.
    fn default_branch(&self) -> Result<String, ForgeError>;

    /// A branch of this repository, or `None` if there is none of that name.
    fn branch(&self, name: &str) -> Result<Option<Branch>, ForgeError>;

    /// Whether `commit` is `tip` or one of its ancestors.
    fn contains(&self, tip: &Sha, commit: &Sha) -> Result<bool, ForgeError>;

    /// The commits that `tip` has and `other` lacks, oldest first. More than 100 may be an error.
    fn commits_between(&self, tip: &Sha, other: &Sha) -> Result<Vec<PullCommit>, ForgeError>;

    /// Whether the repository has the forge's own stacks.
    fn has_native_stacks(&self) -> Result<bool, ForgeError>;

    /// The merged pull requests that came from a branch called `branch`, or that hold `commit`.
    /// It is a search for candidates: only a candidate's head proves what has landed.
    fn merged_pulls(
        &self,
        branch: Option<&str>,
        commit: &Sha,
    ) -> Result<Vec<MergedPull>, ForgeError>;

    /// The merged pull requests that share commits with this one, which may never have had their
    /// branch as its base. A forge that cannot search finds none.
    fn merged_beneath(&self, _pr: &PrFacts) -> Result<Vec<MergedPull>, ForgeError> {
        Ok(Vec::new())
    }

    /// The times that a pull request left the merge queue since its head last changed, oldest
    /// first. A forge with no queue gives none.
    fn queue_removals(&self, pr: &PrFacts) -> Result<Vec<QueueRemoval>, ForgeError>;
}

/// Changes one repository. Success means accepted: read it back to see it done, as
/// [`write_and_confirm`](crate::write_and_confirm) does.
pub trait WriteForge: Send + Sync {
    /// Opens one. A forge rejects a second from the same branch into the same base.
    fn open_pull(&self, pull: &NewPull) -> Result<PrNumber, ForgeError>;

    /// Posts in the conversation, and gives the comment with the id and time that the forge
    /// returned, which are those that a later read will show.
    fn post_comment(&self, pr: &PrFacts, body: &str) -> Result<Activity, ForgeError>;

    /// Opens a thread on a file that the pull request changes, at its head.
    fn open_thread(&self, pr: &PrFacts, path: &str, body: &str) -> Result<Activity, ForgeError>;

    /// Replies on a thread. If the reply [is a draft](Activity::is_draft), it has joined an unsent
    /// review of the caller's, and nobody else can see it.
    fn reply(&self, pr: &PrFacts, thread: &Thread, body: &str) -> Result<Activity, ForgeError>;

    /// Resolves threads in one batch, and says how each went, in order. Repeating it is harmless.
    fn resolve_threads(
        &self,
        pr: &PrFacts,
        ids: &[String],
    ) -> Result<Vec<Result<(), ForgeError>>, ForgeError>;

    /// Opens a resolved thread again. Repeating it is harmless.
    fn unresolve_thread(&self, pr: &PrFacts, thread: &Thread) -> Result<(), ForgeError>;

    /// Replaces the description.
    fn set_body(&self, pr: &PrFacts, body: &str) -> Result<(), ForgeError>;

    /// Replaces the text of a conversation comment.
    fn edit_comment(&self, comment: &Activity, body: &str) -> Result<(), ForgeError>;

    /// Asks an account for a review. A forge may accept this and do nothing, so read it back.
    fn request_review(&self, pr: &PrFacts, login: &str) -> Result<(), ForgeError>;

    /// Stops a run. One that has ended is a success.
    fn cancel_run(&self, run_id: u64) -> Result<(), ForgeError>;

    /// Starts a new attempt of a finished run, with the jobs that did not pass.
    fn rerun_failed_jobs(&self, run_id: u64) -> Result<(), ForgeError>;

    /// Merges, if the head is still `head`. It never asks for the branch to be deleted.
    ///
    /// A squash keeps its commits' authors, and the description unless the repository says otherwise.
    fn merge(&self, pr: &PrFacts, head: &Sha, method: MergeMethod) -> Result<(), WriteError>;

    /// Adds to the merge queue, if the head is still `head`.
    fn enqueue(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError>;

    /// Takes out of the merge queue. One that is not in it is a success.
    fn dequeue(&self, pr: &PrFacts) -> Result<(), WriteError>;

    /// Merges the base into the branch, if the head is still `head`.
    fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError>;

    /// Closes without merging. Repeating it is harmless.
    fn close_pull(&self, number: PrNumber) -> Result<(), WriteError>;

    /// Has a pull request read as merged, once `commit` has made its head part of the base.
    fn mark_merged(&self, pr: &PrFacts, commit: &Sha) -> Result<(), WriteError>;

    /// Changes the branch that a pull request merges into.
    fn retarget(&self, number: PrNumber, base: &str) -> Result<(), WriteError>;

    /// Deletes a branch, if it is still at `tip`. One that is already gone is a success.
    fn delete_branch(&self, name: &str, tip: &Sha) -> Result<(), WriteError>;
}

/// A forge that is both read and written.
pub trait Forge: ReadForge + WriteForge {}

impl<T: ReadForge + WriteForge + ?Sized> Forge for T {}
