//! Opening and editing pull requests, and moving and deleting branches.

use super::{Writer, Written, refuse, refuse_if};
use crate::model::{EventKind, PrState, PullRequest, Task};

impl Writer<'_> {
    /// Opens a pull request for a branch as it stands, and returns its number.
    pub(crate) fn open(&mut self, head: &str, base: &str, title: &str) -> Written<u64> {
        self.require_unarchived()?;
        let repo = &mut *self.repo;
        let head = head.strip_prefix(&format!("{}:", repo.owner())).unwrap_or(head);
        refuse_if(!repo.branches.contains_key(head), 422, "Head ref must be a branch")?;
        refuse_if(!repo.branches.contains_key(base), 422, "Base ref must be a branch")?;
        refuse_if(title.trim().is_empty(), 422, "Title can't be blank")?;
        if !repo.open_numbers(|pull| pull.is_from(head) && pull.base_branch == base).is_empty() {
            return refuse(
                422,
                format!("A pull request already exists for {}:{head}.", repo.owner()),
            );
        }
        let (ahead, _) = repo.distance(&repo.tip(base), &repo.tip(head));
        refuse_if(ahead == 0, 422, &format!("No commits between {base} and {head}"))?;

        let number = repo.pulls.last_key_value().map_or(1, |(last, _)| last + 1);
        let mut pull = PullRequest::new(&repo.clock, number, head, base);
        pull.title = title.into();
        pull.author.clone_from(&self.caller.login);
        pull.base_oid = repo.tip(base);
        pull.move_head(&repo.tip(head), repo.clock.now());
        repo.pulls.insert(number, pull);
        repo.start_ci(number);
        Ok(number)
    }

    /// Applies whichever of `base`, `state`, `title` and `body` are given, or none of them.
    pub(crate) fn update<'t>(
        &mut self,
        number: u64,
        given: impl Fn(&str) -> Option<&'t str>,
    ) -> Written {
        let (repo, pull) = (&*self.repo, &self.repo.pulls[&number]);
        self.require_author_or_writer(&pull.author)?;
        let state = given("state").and_then(PrState::parse).filter(|state| *state != pull.state);
        let base = given("base").filter(|base| *base != pull.base_branch);
        if let Some(base) = base {
            let closed = pull.state != PrState::Open;
            refuse_if(closed, 422, "Cannot change the base branch of a closed pull request.")?;
            let message =
                "Cannot change the base branch because the pull request is part of a stack.";
            refuse_if(repo.stack_of(number).is_some(), 422, message)?;
            let message = format!("Proposed base branch '{base}' was not found");
            refuse_if(!repo.branches.contains_key(base), 422, &message)?;
            let message = format!(
                "There are no new commits between base branch '{base}' and head branch '{}'",
                pull.head_branch
            );
            refuse_if(repo.distance(&repo.tip(base), &pull.head).0 == 0, 422, &message)?;
        }
        if state.is_some() {
            let has_head =
                pull.fork_owner.is_some() || repo.branches.contains_key(&pull.head_branch);
            let whole = has_head && repo.branches.contains_key(&pull.base_branch);
            refuse_if(pull.state == PrState::Merged || !whole, 422, "state cannot be changed.")?;
        }
        super::conversation::fits(given("body").unwrap_or_default())?;

        if let Some(base) = base {
            self.repo.retarget(number, base, EventKind::BaseChanged, &self.caller.login);
        }
        if state == Some(PrState::Closed) {
            self.repo.end(number, PrState::Closed);
        }
        let now = self.repo.clock.now();
        let pull = self.repo.pull_mut(number);
        if state == Some(PrState::Open) {
            (pull.state, pull.closed_at) = (PrState::Open, None);
        }
        for (key, text) in [("title", &mut pull.title), ("body", &mut pull.body)] {
            if let Some(given) = given(key) {
                *text = given.into();
            }
        }
        pull.touch(now);
        Ok(())
    }

    /// Accepts the update. The head moves a little later.
    pub(crate) fn update_branch(
        &mut self,
        number: u64,
        head: Option<&str>,
        rebase: bool,
    ) -> Written {
        self.require_write_access()?;
        let (repo, pull) = (&*self.repo, &self.repo.pulls[&number]);
        refuse_if(pull.state != PrState::Open, 422, "Pull request is closed")?;
        let moved = head.is_some_and(|head| head != pull.head);
        refuse_if(moved, 422, "expected head sha didn't match current head ref.")?;
        refuse_if(pull.conflicts, 422, "merge conflict between base and head")?;
        refuse_if(repo.behind_by(pull) == 0, 422, "There are no new commits on the base branch.")?;
        let task = Task::UpdateBranch {
            number,
            head: pull.head.clone(),
            rebase,
            by: self.caller.login.clone(),
        };
        self.repo.schedule(self.repo.background_delay, task);
        Ok(())
    }

    /// Checks that a branch, now at `before` if that is given, may go to `after`. `None` deletes.
    pub(crate) fn check_ref(
        &self,
        name: &str,
        before: Option<&str>,
        after: Option<&str>,
        force: bool,
    ) -> Written {
        self.require_write_access()?;
        let repo = &*self.repo;
        let branch = repo.branches.get(name);
        let tip = branch.map(|branch| branch.tip.as_str());
        refuse_if(tip.is_none() && after.is_none(), 422, "Reference does not exist")?;
        if let Some(before) = before {
            let matches =
                tip.map_or(before.bytes().all(|digit| digit == b'0'), |tip| tip == before);
            refuse_if(
                !matches,
                422,
                &format!("Expected refs/heads/{name} to point to \"{before}\" but it did not."),
            )?;
        }
        let guarded = branch.is_some_and(|branch| branch.is_protected());
        let Some(after) = after else {
            refuse_if(name == repo.default_branch, 422, "Cannot delete the default branch")?;
            return refuse_if(guarded, 422, "Cannot delete this protected branch");
        };
        refuse_if(!repo.commits.contains_key(after), 422, "Object does not exist")?;
        refuse_if(guarded, 422, "Changes must be made through a pull request.")?;
        let rewinds = tip.is_some_and(|tip| !repo.ancestry(after).contains(tip));
        refuse_if(rewinds && !force, 422, "Update is not a fast forward")
    }

    /// Does what [`check_ref`](Self::check_ref) has allowed.
    pub(crate) fn set_ref(&mut self, name: &str, after: Option<&str>) {
        match after {
            Some(oid) => self.repo.move_branch(name, oid),
            None => self.repo.delete_branch(name),
        }
    }

    pub(crate) fn create_branch(&mut self, name: &str, oid: &str) -> Written {
        refuse_if(self.repo.branches.contains_key(name), 422, "Reference already exists")?;
        self.check_ref(name, None, Some(oid), false)?;
        self.set_ref(name, Some(oid));
        Ok(())
    }

    pub(crate) fn delete_branch(&mut self, name: &str) -> Written {
        self.check_ref(name, None, None, false)?;
        self.set_ref(name, None);
        Ok(())
    }
}
