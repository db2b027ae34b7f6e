//! What becomes of a merged pull request's branch on the forge.

use drover_facts::PrFacts;
use drover_forge::{Forge, ForgeError, Scope, WriteError};

use crate::{Shepherd, Status, Step};

impl<F: Forge + ?Sized> Shepherd<'_, F> {
    /// Why a child must stay on its merged parent's branch: that branch has gained commits since, so
    /// it may be a lasting one, and retargeting could carry them into the trunk.
    pub(crate) fn base_has_moved_on(&self, child: &PrFacts) -> Result<Option<Step>, ForgeError> {
        let Some(parent) = child.stack.seen().below.last() else { return Ok(None) };
        let merged_head = self.forge.pull_request(parent.number, Scope::Conversation)?.head_sha;
        let tip = self.forge.branch(&child.base_ref)?.map(|branch| branch.tip);
        Ok((tip.is_some() && tip != merged_head).then(|| {
            let detail = format!(
                "{} has moved on since #{} merged it; protect it if it is a lasting branch, \
                 or retarget this pull request by hand",
                child.base_ref, parent.number
            );
            Step::Stop(Status::StackStuck, detail)
        }))
    }

    /// Retargets the children and deletes the branch, and says what it did. Trouble is only
    /// another note, since it must not hide the merge.
    pub(crate) fn clear_branch(&self, merged: &PrFacts) -> Vec<String> {
        let name = &merged.head_ref;
        let is_default = merged.repository.default_branch.as_ref().is_none_or(|it| it == name);
        if merged.is_fork || is_default || self.wishes.keep_branch {
            return Vec::new();
        }
        let mut notes = Vec::new();
        if let Err(reason) = self.delete_branch(merged, &mut notes) {
            notes.push(format!("kept the branch {name}: {reason}"));
        }
        notes
    }

    fn delete_branch(&self, merged: &PrFacts, notes: &mut Vec<String>) -> Result<(), WriteError> {
        let (forge, name, base) = (self.forge, &merged.head_ref, &merged.base_ref);
        let keep = |reason: String| Err(WriteError::Refused(reason));
        let Some(branch) = forge.branch(name)? else { return Ok(()) };
        if branch.protected {
            return keep("it is protected".to_owned());
        }
        if Some(&branch.tip) != merged.head_sha.as_ref() {
            return keep(
                "it has commits that were not merged, which need a new pull request".to_owned(),
            );
        }
        if let Some(other) = forge.find_by_branch(None, name)?.filter(|it| *it != merged.number) {
            return keep(format!("#{other} also comes from it"));
        }
        if self.wishes.dry_run {
            notes.push(format!("would delete the branch {name}"));
            return Ok(());
        }

        // Deleting a branch closes the pull requests into it, or sends them to the wrong base.
        let children = forge.open_pulls(Some(name))?;
        let refusals: Vec<_> =
            children.iter().filter_map(|child| forge.retarget(child.number, base).err()).collect();
        let left = if children.is_empty() { Vec::new() } else { forge.open_pulls(Some(name))? };
        let moved = children.iter().filter(|child| left.iter().all(|it| it.number != child.number));
        notes.extend(moved.map(|child| format!("retargeted #{} to {base}", child.number)));
        if let Some(child) = left.first() {
            let refusal = refusals.first().map(|error| format!(" ({error})")).unwrap_or_default();
            return keep(format!("#{} still merges into it{refusal}", child.number));
        }

        let outcome = forge.delete_branch(name, &branch.tip);
        if forge.branch(name)?.is_some() {
            return outcome.and(keep("the forge still shows it".to_owned()));
        }
        notes.push(format!("deleted the branch {name} (was {})", branch.tip));
        Ok(())
    }
}
