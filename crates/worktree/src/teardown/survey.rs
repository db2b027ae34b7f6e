//! Gathers what the plan needs. It fetches commits, and changes no ref or file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::inspect::{self, Branch, Contents, Remote, Worktree};
use super::landing::{Landing, Proof, Prover};
use super::nested::Extras;
use super::pulls::Pulls;
use super::reconcile::{self, MainCheckout};
use super::report::{Keep, Reason};
use super::request::{JustMerged, TeardownRequest};
use super::trunk::{self, Trunk};
use drover_exec::{Git, GitError};

/// An agent's worktree starts on a branch of this name, which is never pushed.
const ISOLATION_PREFIX: &str = "worktree-agent-";

#[derive(Debug, Clone, Default)]
pub(super) struct Survey {
    pub(super) trunk: Trunk,
    pub(super) main: MainCheckout,
    /// The folder that the caller stands in.
    pub(super) caller: PathBuf,
    /// Every worktree, the main checkout first.
    pub(super) listed: Vec<Worktree>,
    /// The worktrees that were asked about.
    pub(super) worktrees: Vec<SurveyedWorktree>,
    /// The branches that were asked about, and those of `worktrees`.
    pub(super) branches: Vec<SurveyedBranch>,
    /// Named paths that exist and are no worktree.
    pub(super) strangers: Vec<PathBuf>,
    pub(super) stashes: usize,
    pub(super) notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub(super) struct SurveyedWorktree {
    pub(super) worktree: Worktree,
    pub(super) is_named: bool,
    pub(super) contents: Result<Contents, Keep>,
    pub(super) extras: Result<Extras, Keep>,
    pub(super) landing: Landing,
}

#[derive(Debug, Clone)]
pub(super) struct SurveyedBranch {
    pub(super) branch: Branch,
    pub(super) landing: Landing,
    /// Why it stays, whether or not it has landed.
    pub(super) needed: Option<Keep>,
}

pub(super) fn survey(
    git: &Git,
    request: &TeardownRequest,
    merged: Option<&JustMerged>,
    pulls: &dyn Pulls,
) -> Result<Survey, GitError> {
    let caller = inspect::resolved(git.folder());
    let named: Vec<_> =
        request.paths.iter().map(|it| inspect::resolved(&caller.join(it))).collect();
    let listed = inspect::worktrees(git)?;
    let branches = inspect::branches(git)?;
    let remote_name = request.remote.as_deref().unwrap_or("origin");
    let remote = inspect::remote(git, remote_name);
    let trunk = trunk::read(git, remote_name, &remote);
    let mut remotes = BTreeMap::from([(remote_name.to_owned(), remote.ok())]);
    if request.sweep {
        let is_tracked = |name: &str| branches.iter().any(|it| upstream_remote(it) == Some(name));
        for name in git.call(&["remote"]).text()?.lines().filter(|name| is_tracked(name)) {
            remotes.entry(name.to_owned()).or_insert_with(|| inspect::remote(git, name).ok());
        }
    }
    let prover = Prover { git, trunk: &trunk, pulls, known: merged.map(|merged| &merged.pull) };
    let reader = Reader { prover, remotes };

    let mut survey = Survey { caller, ..Survey::default() };
    let is_asked =
        |place: usize, it: &Worktree| named.contains(&it.path) || request.sweep && place > 0;
    let asked: Vec<_> = (0..).zip(&listed).filter(|(at, it)| is_asked(*at, it)).collect();
    let mut main_is_merged_work = false;
    for branch in branches {
        let is_merged_work = merged.is_some_and(|merged| reader.is_work_of(merged, &branch));
        let is_on = |worktree: &Worktree| worktree.branch.as_ref() == Some(&branch.name);
        let is_wanted = is_merged_work
            || named.iter().any(|path| isolation_branch(path).as_ref() == Some(&branch.name))
            || request.sweep
                && (branch.name.starts_with(ISOLATION_PREFIX) || reader.is_gone(&branch));
        let worktree = asked.iter().map(|(_, it)| *it).find(|it| is_on(it));
        if is_wanted || worktree.is_some() {
            let is_forced = request.force && worktree.is_some_and(|it| named.contains(&it.path));
            let is_swept = worktree.is_some_and(|it| !named.contains(&it.path));
            let is_on_main = listed.first().is_some_and(is_on);
            let branch = reader.branch(branch, is_swept, is_forced);
            main_is_merged_work |= is_on_main && is_merged_work && branch.landing.is_ok();
            survey.branches.push(branch);
        }
    }
    for (_, worktree) in asked {
        let on_branch = survey.branches.iter().find(|it| {
            worktree.branch.as_ref() == Some(&it.branch.name) && it.branch.tip == worktree.head
        });
        survey.worktrees.push(SurveyedWorktree {
            is_named: named.contains(&worktree.path),
            contents: Contents::read(&git.at(&worktree.path)),
            extras: match listed.first() == Some(worktree) {
                true => Ok(Extras::default()),
                false => Extras::read(git, worktree, &listed),
            },
            landing: on_branch
                .map_or_else(|| reader.landing(None, &worktree.head), |it| it.landing.clone()),
            worktree: worktree.clone(),
        });
    }
    if merged.is_some_and(|merged| merged.keep_branch) {
        survey.branches.clear();
    }
    for path in named.iter().filter(|path| listed.iter().all(|it| it.path != **path)) {
        if path.exists() {
            survey.strangers.push(path.clone());
        } else {
            survey
                .notes
                .push(format!("there is nothing at {}; see git worktree list", path.display()));
        }
    }
    let main = &listed.first().cloned().unwrap_or_default();
    survey.main = reconcile::survey(&git.at(&main.path), main, &trunk);
    survey.main.may_leave_branch = merged.is_none() || main_is_merged_work;
    let stashes = git.call(&["rev-list", "--walk-reflogs", "--count", "refs/stash"]).text();
    survey.stashes = stashes.ok().and_then(|count| count.parse().ok()).unwrap_or(0);
    Ok(Survey { trunk, listed, ..survey })
}

fn need_of(pulls: &dyn Pulls, branch: &str) -> Option<Keep> {
    match pulls.is_open_base(branch) {
        Ok(is_base) => is_base.then(|| Keep::new(Reason::OpenBase, "an open PR merges into it")),
        Err(error) => {
            Some(Keep::unknown(format!("cannot ask whether an open PR merges into it: {error}")))
        }
    }
}

fn isolation_branch(worktree: &std::path::Path) -> Option<String> {
    Some(format!("worktree-{}", worktree.file_name()?.to_str()?))
}

fn upstream_remote(branch: &Branch) -> Option<&str> {
    branch.upstream.as_ref().map(|(remote, _)| remote.as_str())
}

struct Reader<'a> {
    prover: Prover<'a>,
    /// `None` for one that could not be read.
    remotes: BTreeMap<String, Option<Remote>>,
}

impl Reader<'_> {
    fn branch(&self, branch: Branch, is_swept: bool, is_forced: bool) -> SurveyedBranch {
        let Prover { trunk, pulls, .. } = self.prover;
        let [pushed_as, other] = self.pushed_as(&branch);
        let mut landing = self.landing(Some(pushed_as), &branch.tip);
        if landing.is_err() && other != pushed_as {
            landing = self.landing(Some(other), &branch.tip).or(landing);
        }
        if is_swept && landing == Ok(Proof::InTrunk) && !self.is_gone(&branch) {
            let is_pushed = self.has_branch(&trunk.remote, pushed_as) == Some(true);
            let merged = is_pushed.then(|| self.prover.merged_at(pushed_as, &branch.tip));
            let fresh = || Keep::new(Reason::NotStarted, "it has no commits of its own");
            landing = merged.flatten().ok_or_else(fresh);
        }
        let is_private = branch.name.starts_with(ISOLATION_PREFIX)
            && self.has_branch(&trunk.remote, pushed_as) != Some(true);
        let may_go = is_forced || landing.is_ok();
        let names = BTreeSet::from([pushed_as, &branch.name]).into_iter();
        let needed = names.filter(|_| may_go && !is_private).find_map(|name| need_of(pulls, name));
        SurveyedBranch { branch, landing, needed }
    }

    /// The names that it may have been pushed under, the likelier first. A branch tracks the one
    /// that it was started from, such as `develop`, until it is pushed with `-u`.
    fn pushed_as<'b>(&self, branch: &'b Branch) -> [&'b str; 2] {
        let own = branch.name.as_str();
        match upstream_remote(branch).zip(branch.upstream_name()) {
            Some((remote, name)) if remote != "." && name != self.prover.trunk.branch => {
                let tip = self.remotes.get(remote).and_then(|it| it.as_ref()?.tips.get(name));
                if tip.is_none_or(|tip| *tip == branch.tip) { [name, own] } else { [own, name] }
            }
            _ => [own, own],
        }
    }

    fn landing(&self, branch: Option<&str>, tip: &str) -> Landing {
        self.prover.landing(branch, tip).map_err(|keep| {
            let remote_only = ["rev-list", "--count", tip, "--not", "--remotes"];
            match self.prover.git.call(&remote_only).text() {
                Ok(count) if count != "0" && keep.0 == Reason::NotLanded => {
                    Keep::new(Reason::Unpushed, format!("{}; on no remote: {count}", keep.1))
                }
                _ => keep,
            }
        })
    }

    fn has_branch(&self, remote: &str, name: &str) -> Option<bool> {
        Some(self.remotes.get(remote)?.as_ref()?.tips.contains_key(name))
    }

    fn has_upstream(&self, branch: &Branch) -> Option<bool> {
        self.has_branch(upstream_remote(branch)?, branch.upstream_name()?)
    }

    fn is_gone(&self, branch: &Branch) -> bool {
        self.has_upstream(branch) == Some(false)
    }

    /// Goes by repository and commit, since a fork's `master` is not ours.
    fn is_work_of(&self, merged: &JustMerged, branch: &Branch) -> bool {
        let JustMerged { pull, .. } = merged;
        let names @ [pushed_as, _] = self.pushed_as(branch);
        let pull_ref = format!("refs/pull/{}/head", pull.number);
        if branch.name == self.prover.trunk.branch || branch.name == pull.base {
            false
        } else if merged.branch.as_deref().is_some_and(|name| names.contains(&name))
            || branch.upstream.as_ref().is_some_and(|(_, name)| *name == pull_ref)
        {
            true
        } else {
            let is_another = self.has_branch(&self.prover.trunk.remote, pushed_as) == Some(true);
            branch.tip == pull.head && !is_another
        }
    }
}
