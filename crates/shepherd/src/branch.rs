//! What becomes of a merged pull request's branch on the forge.

use drover_facts::{PrFacts, PrNumber, PrState};
use drover_forge::{ForgeError, WriteError};
use drover_gate::{Judgement, Lasting};

use crate::landing::Landing;
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::view::View;

/// Why a branch stays.
#[derive(Debug, thiserror::Error)]
enum Kept {
    #[error("{0}")]
    Lasts(Lasting),
    #[error("it has commits that were not merged, which need a new pull request")]
    MovedOn,
    #[error("#{0} also comes from it")]
    AnotherPull(PrNumber),
    #[error("#{0} still merges into it")]
    Child(PrNumber),
    #[error("#{0} still merges into it ({1})")]
    ChildRefused(PrNumber, WriteError),
    #[error("the forge still shows it")]
    StillShown,
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Read(#[from] ForgeError),
}

impl Shepherd<'_> {
    /// If it has merged, retargets its children and deletes its branch, and notes what was done or,
    /// in a dry run, would be. Trouble is only another note, since it must not hide the merge.
    pub(crate) fn cleared(&self, view: &View, mut landing: Landing) -> Landing {
        let (Status::Merged | Status::Ready, Some(merged)) =
            (landing.status, landing.facts.as_deref())
        else {
            return landing;
        };
        let (facts, name, notes) = (&view.judgement.facts, &merged.head_ref, &mut landing.notes);
        let has_branch_here = !facts.is_fork && !facts.has_no_branch;
        if has_branch_here && !self.options.keep_branch {
            let outcome = self.delete_branch(&view.judgement, merged, notes);
            let verb = if self.options.dry_run { "would keep" } else { "kept" };
            notes.extend(outcome.err().map(|reason| format!("{verb} the branch {name}: {reason}")));
        } else if has_branch_here && facts.repository.deletes_merged_branches {
            notes.push(format!("--keep-branch cannot keep {name}: this repository deletes an unprotected branch when it merges"));
        }
        landing
    }

    fn delete_branch(
        &self,
        judgement: &Judgement,
        merged: &PrFacts,
        notes: &mut Vec<String>,
    ) -> Result<(), Kept> {
        let (forge, name, base) = (self.forge, &merged.head_ref, &merged.base_ref);
        let Some(mut branch) = forge.branch(name)? else { return Ok(()) };
        // A dry run counts the merge that it foresees.
        branch.merged_pulls += u32::from(merged.state != PrState::Merged);
        if let Some(lasting) = judgement.lasts(name, Some(&branch)) {
            return Err(Kept::Lasts(lasting));
        }
        if Some(&branch.tip) != merged.head_sha.as_ref() {
            return Err(Kept::MovedOn);
        }
        if let Some(other) = forge.find_by_branch(None, name)?.filter(|it| *it != merged.number) {
            return Err(Kept::AnotherPull(other));
        }
        let children = forge.open_pulls(Some(name))?;
        if self.options.dry_run {
            notes.extend(
                children.iter().map(|it| format!("would retarget #{} to {base}", it.number)),
            );
            notes.push(format!("would delete the branch {name}"));
            return Ok(());
        }

        // Deleting a branch closes the pull requests into it, or sends them to the wrong base.
        let refusals: Vec<_> =
            children.iter().filter_map(|child| forge.retarget(child.number, base).err()).collect();
        let left = if children.is_empty() { Vec::new() } else { forge.open_pulls(Some(name))? };
        let moved = children.iter().filter(|child| left.iter().all(|it| it.number != child.number));
        notes.extend(moved.map(|child| format!("retargeted #{} to {base}", child.number)));
        if let Some(child) = left.first() {
            let refused =
                refusals.into_iter().next().map(|it| Kept::ChildRefused(child.number, it));
            return Err(refused.unwrap_or(Kept::Child(child.number)));
        }

        let outcome = forge.delete_branch(name, &branch.tip);
        if forge.branch(name)?.is_some() {
            return Err(outcome.map_or_else(Kept::Write, |()| Kept::StillShown));
        }
        notes.push(format!("deleted the branch {name} (was {})", branch.tip));
        Ok(())
    }
}
