//! Decides what goes. Nothing here touches the repository.

use super::branches::SurveyedBranch;
use super::inspect::Worktree;
use super::landing::{Landing, Proof};
use super::reconcile::{self, FastForward};
use super::report::{Checkout, Held, Keep, Kind, Reason, Removed, TeardownReport};
use super::survey::{Survey, SurveyedWorktree};

pub(super) struct TeardownPlan {
    pub(super) worktrees: Vec<WorktreeRemoval>,
    pub(super) checkout: Result<FastForward, Checkout>,
    pub(super) branches: Vec<Removed>,
    pub(super) held: Vec<Held>,
}

pub(super) struct WorktreeRemoval {
    pub(super) worktree: Worktree,
    pub(super) is_forced: bool,
    pub(super) entry: Removed,
}

pub(super) fn plan(survey: &Survey, force: bool) -> TeardownPlan {
    let checkout = reconcile::decide(&survey.main, &survey.trunk);
    let mut plan =
        TeardownPlan { worktrees: Vec::new(), checkout, branches: Vec::new(), held: Vec::new() };
    for path in &survey.strangers {
        let keep = Keep::new(Reason::NotAWorktree, "it is not a worktree of this repository");
        plan.held.push(keep.on(Kind::Worktree, path.display()));
    }
    // Innermost first, since a worktree can go only after those inside it.
    let mut worktrees: Vec<_> = survey.worktrees.iter().collect();
    worktrees.sort_by_key(|it| std::cmp::Reverse(it.worktree.path.components().count()));
    for surveyed in worktrees {
        let SurveyedWorktree { worktree, is_named, .. } = surveyed;
        let is_forced = force && *is_named;
        let name = worktree.path.display().to_string();
        match plan.judge_worktree(survey, surveyed, is_forced) {
            Ok(detail) => {
                let commit = worktree.head.clone();
                let entry = Removed { kind: Kind::Worktree, name, commit, detail };
                plan.worktrees.push(WorktreeRemoval {
                    worktree: worktree.clone(),
                    is_forced,
                    entry,
                });
            }
            Err(keep) => plan.held.push(keep.on(Kind::Worktree, name)),
        }
    }
    for surveyed in &survey.branches {
        let name = surveyed.branch.name.clone();
        let is_on = |worktree: &Worktree| worktree.branch.as_ref() == Some(&name);
        let freed_by = plan.worktrees.iter().find(|removal| is_on(&removal.worktree));
        // A held worktree's line speaks for its branch.
        if freed_by.is_none() && survey.worktrees.iter().any(|it| is_on(&it.worktree)) {
            continue;
        }
        match plan.judge_branch(survey, surveyed, freed_by.is_some_and(|it| it.is_forced)) {
            Ok(detail) => {
                let commit = surveyed.branch.tip.clone();
                plan.branches.push(Removed { kind: Kind::Branch, name, commit, detail });
            }
            Err(keep) => plan.held.push(keep.on(Kind::Branch, name)),
        }
    }
    plan
}

impl TeardownPlan {
    /// The report that carrying the plan out should give.
    pub(super) fn preview(self, survey: &Survey) -> TeardownReport {
        let worktrees = self.worktrees.into_iter().map(|removal| removal.entry);
        TeardownReport {
            dry_run: true,
            removed: worktrees.chain(self.branches).collect(),
            held: self.held,
            checkout: self.checkout.map_or_else(|outcome| outcome, |step| step.outcome()),
            stashes: survey.stashes,
            notes: survey.notes.clone(),
        }
    }

    fn stays(&self, worktree: &Worktree) -> bool {
        self.worktrees.iter().all(|removal| removal.worktree.path != worktree.path)
    }

    /// The guards in order. Force gets past only the later ones.
    fn judge_worktree(
        &self,
        survey: &Survey,
        surveyed: &SurveyedWorktree,
        is_forced: bool,
    ) -> Result<String, Keep> {
        let SurveyedWorktree { worktree, contents, extras, landing, is_named, busy } = surveyed;
        let in_use = |detail: &str| Err(Keep::new(Reason::InUse, detail));
        let is_inside =
            |it: &Worktree| it.path != worktree.path && it.path.starts_with(&worktree.path);
        if survey.listed.first() == Some(worktree) {
            return in_use("it is the main checkout");
        }
        if survey.caller.starts_with(&worktree.path) {
            return in_use("you are in it; run pr-teardown from the main checkout");
        }
        if survey.listed.iter().any(|other| is_inside(other) && self.stays(other)) {
            return in_use("another worktree is inside it");
        }
        busy.clone().map_or(Ok(()), Err)?;
        let contents = contents.as_ref().map_err(Keep::clone)?;
        let extras = extras.as_ref().map_err(Keep::clone)?;
        if is_forced {
            return Ok("forced".into());
        }
        if worktree.is_locked {
            return Err(Keep::new(Reason::Locked, "unlock it with git worktree unlock"));
        }
        if let Some(keep) = contents.reason_to_keep() {
            return Err(keep);
        }
        if !is_named && worktree.branch.as_ref() == Some(&survey.trunk.branch) {
            return Err(Keep::new(Reason::DefaultBranch, "it is on the default branch"));
        }
        let branch =
            survey.branches.iter().find(|it| worktree.branch.as_ref() == Some(&it.branch.name));
        let lasting = branch.and_then(|it| it.needed.clone()).filter(|it| it.0 == Reason::Lasting);
        let detail = proof(survey, landing)?;
        (lasting.filter(|_| !is_named))
            .or_else(|| extras.reason_to_keep(&worktree.path))
            .map_or(Ok(detail), Err)
    }

    fn judge_branch(
        &self,
        survey: &Survey,
        surveyed: &SurveyedBranch,
        is_forced: bool,
    ) -> Result<String, Keep> {
        let SurveyedBranch { branch, landing, needed } = surveyed;
        if branch.name == survey.trunk.branch {
            return Err(Keep::new(Reason::DefaultBranch, "it is the default branch"));
        }
        let detail = if is_forced { "forced".into() } else { proof(survey, landing)? };
        let user = survey.listed.iter().enumerate().find(|(place, worktree)| {
            let is_leaving = *place == 0 && self.checkout.is_ok();
            worktree.branch.as_ref() == Some(&branch.name) && self.stays(worktree) && !is_leaving
        });
        let is_lasting = needed.as_ref().is_some_and(|it| it.0 == Reason::Lasting);
        if let Some((_, worktree)) = user.filter(|_| !is_lasting) {
            return Err(checked_out(worktree));
        }
        needed.clone().map_or(Ok(detail), Err)
    }
}

pub(super) fn checked_out(worktree: &Worktree) -> Keep {
    Keep::new(Reason::CheckedOut, format!("it is checked out in {}", worktree.path.display()))
}

fn proof(survey: &Survey, landing: &Landing) -> Result<String, Keep> {
    Ok(match landing.clone()? {
        Proof::InTrunk => format!("in {}", survey.trunk.branch),
        Proof::InPull(number) => format!("merged in #{number}"),
    })
}
