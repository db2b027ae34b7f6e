//! What becomes of a merged pull request's branch on the forge.

use drover_facts::{PrFacts, PrNumber};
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
    /// If it has merged, retargets its children and deletes its branch, and notes what was done.
    /// Trouble is only another note, since it must not hide the merge.
    pub(crate) fn cleared(&self, view: &View, mut landing: Landing) -> Landing {
        if let (Status::Merged, Some(merged)) = (landing.status, landing.facts.as_deref())
            && !merged.is_fork
            && !self.options.keep_branch
            && let Err(reason) = self.delete_branch(&view.judgement, merged, &mut landing.notes)
        {
            landing.notes.push(format!("kept the branch {}: {reason}", merged.head_ref));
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
        branch.is_default |=
            judgement.facts.repository.default_branch.as_ref().is_none_or(|it| it == name);
        if let Some(lasting) = Lasting::of(Ok(Some(&branch))) {
            return Err(Kept::Lasts(lasting));
        }
        if Some(&branch.tip) != merged.head_sha.as_ref() {
            return Err(Kept::MovedOn);
        }
        if let Some(other) = forge.find_by_branch(None, name)?.filter(|it| *it != merged.number) {
            return Err(Kept::AnotherPull(other));
        }
        if self.options.dry_run {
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
