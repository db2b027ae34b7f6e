//! Merging, at once or through a queue.

use super::{Writer, Written, refuse, refuse_if};
use crate::model::{
    AsyncMerge, MergeAction, MergeMethod, MergeState, Mergeable, PrState, PullRequest, Repo, Task,
};

pub(crate) const BASE_MODIFIED: &str = "Base branch was modified. Review and try the merge again.";
const HEAD_MODIFIED: &str = "Head branch was modified. Review and try the merge again.";
const NOT_MERGEABLE: &str = "Pull Request is not mergeable";
const QUEUE_REQUIRED: &str = "Changes must be made through the merge queue";
const STACKED: &str = "This pull request is part of a stack and must be merged using the \
                       asynchronous merge REST API.";

impl Writer<'_> {
    /// Returns the base's new tip.
    pub(crate) fn merge(
        &mut self,
        number: u64,
        method: MergeMethod,
        head: Option<&str>,
    ) -> Written<String> {
        self.require_write_access()?;
        let (repo, pull) = (&*self.repo, &self.repo.pulls[&number]);
        refuse_if(repo.stack_of(number).is_some(), 405, STACKED)?;
        can_merge(pull, head)?;
        repo.allows(pull, method)?;
        if !repo.bypass {
            refuse_if(repo.queue_for(pull).is_some(), 405, QUEUE_REQUIRED)?;
            repo.satisfies_rules(pull)?;
        }
        let edits_workflows = pull.files.iter().any(|it| it.path.starts_with(".github/workflows/"));
        refuse_if(
            edits_workflows && self.caller.login == "github-actions[bot]",
            403,
            "refusing to allow a GitHub App to create or update workflow without `workflows` permission",
        )?;
        if let Some(message) = self.repo.merge_refusals.pop_front() {
            return refuse(405, message);
        }
        Ok(self.repo.land(number, method, &self.caller.login))
    }

    pub(crate) fn enqueue(&mut self, number: u64, head: Option<&str>) -> Written {
        self.require_write_access()?;
        let (repo, pull) = (&*self.repo, &self.repo.pulls[&number]);
        refuse_if(repo.stack_of(number).is_some(), 422, STACKED)?;
        let Some(swallows) = repo.queue_for(pull).map(|queue| queue.swallows) else {
            return refuse(422, format!("No merge queue found for branch '{}'", pull.base_branch));
        };
        refuse_if(repo.queue_entry(pull).is_some(), 422, "Pull request is already in the queue")?;
        can_merge(pull, head)?;
        repo.satisfies_rules(pull)?;
        self.repo.join_queue(number, &self.caller.login);
        if swallows {
            self.repo.schedule(0, Task::LoseQueueEntry(number));
        }
        Ok(())
    }

    pub(crate) fn dequeue(&mut self, number: u64) -> Written {
        self.require_write_access()?;
        let left = self.repo.leave_queue(number, Some("manual"), &self.caller.login);
        refuse_if(left.is_none(), 422, "Pull request is not in the queue")
    }
}

fn can_merge(pull: &PullRequest, head: Option<&str>) -> Written {
    refuse_if(pull.state != PrState::Open, 405, NOT_MERGEABLE)?;
    refuse_if(head.is_some_and(|head| head != pull.head), 409, HEAD_MODIFIED)?;
    refuse_if(pull.draft, 405, "Pull Request is still a draft")?;
    let conflicts = pull.conflicts
        || pull.mergeable.last() == Some(Mergeable::Conflicting)
        || pull.merge_state.last() == Some(MergeState::Dirty);
    refuse_if(conflicts, 405, NOT_MERGEABLE)
}

impl Repo {
    fn allows(&self, pull: &PullRequest, method: MergeMethod) -> Written {
        let narrowed = self.rules_for(pull).filter_map(|rules| rules.merge_methods.as_ref());
        let allowed =
            narrowed.chain([&self.merge_methods]).all(|methods| methods.contains(&method));
        let is_linear = self.rules_for(pull).any(|rules| rules.linear_history);
        let allowed = allowed && !(is_linear && method == MergeMethod::Merge);
        let what = match method {
            MergeMethod::Merge => "Merge commits",
            MergeMethod::Squash => "Squash merges",
            MergeMethod::Rebase => "Rebase merges",
        };
        refuse_if(!allowed, 405, &format!("{what} are not allowed on this repository."))
    }

    fn satisfies_rules(&self, pull: &PullRequest) -> Written {
        if let Some(unmet) = self.unmet_rule(pull) {
            return refuse(405, unmet);
        }
        let shown = pull.merge_state.last();
        let behind = self.must_update(pull) || shown == Some(MergeState::Behind);
        refuse_if(behind, 405, "Head branch is out of date. Review and try the merge again.")?;
        refuse_if(shown == Some(MergeState::Blocked), 405, "Repository rule violations found")
    }

    /// Lands or queues a pull request and every open layer beneath it, or none of them.
    ///
    /// Returns the base's new tip, or `None` if they were queued.
    pub(crate) fn merge_layers(&mut self, request: &AsyncMerge) -> Written<Option<String>> {
        let named = &self.pulls[&request.number];
        can_merge(named, Some(&request.head))?;
        let has_queue = self.queue_for(named).is_some();
        match request.action {
            MergeAction::Direct => refuse_if(has_queue, 405, QUEUE_REQUIRED)?,
            MergeAction::Queue => refuse_if(!has_queue, 405, "The base branch has no merge queue")?,
            MergeAction::Default => {}
        }
        let message = "A merge method cannot be chosen when merging through the merge queue";
        refuse_if(has_queue && request.method.is_some(), 405, message)?;

        let method = request.method.unwrap_or(MergeMethod::Merge);
        let stack = self.stack_of(request.number).map_or(&[][..], |stack| &stack.pulls);
        let beneath = stack.iter().copied().take_while(|number| *number != request.number);
        let mut layers: Vec<_> = beneath.chain([request.number]).collect();
        layers.retain(|number| self.pulls[number].state != PrState::Merged);
        for layer in layers.iter().map(|number| &self.pulls[number]) {
            can_merge(layer, None)?;
            self.satisfies_rules(layer)?;
            if !has_queue {
                self.allows(layer, method)?;
            }
        }
        if let Some(message) = self.merge_refusals.pop_front() {
            return refuse(405, message);
        }
        let mut tip = None;
        for number in layers {
            if !has_queue {
                tip = Some(self.land(number, method, &request.by));
            } else if self.queue_entry(&self.pulls[&number]).is_none() {
                self.join_queue(number, &request.by);
            }
        }
        Ok(tip)
    }
}
