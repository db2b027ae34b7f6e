//! Gathers what the plan needs. It fetches commits, and changes no ref or file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::branches::{ISOLATION_PREFIX, Reader, SurveyedBranch, upstream_remote};
use super::inspect::{self, Contents, Worktree};
use super::landing::{Landing, Prover};
use super::nested::Extras;
use super::processes::working_in;
use super::pulls::Pulls;
use super::reconcile::{self, MainCheckout};
use super::report::{Keep, Reason};
use super::request::{JustMerged, TeardownRequest};
use super::trunk::{self, Trunk};
use drover_exec::{Git, GitError};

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
    /// Why it stays, if a process is working in it.
    pub(super) busy: Option<Keep>,
    pub(super) contents: Result<Contents, Keep>,
    pub(super) extras: Result<Extras, Keep>,
    pub(super) landing: Landing,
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
    let main = &listed.first().cloned().unwrap_or_default();
    let is_on_trunk = main.branch.as_ref() == Some(&trunk.branch);
    let mut may_leave = main.is_detached && reader.landing(None, &main.head).is_ok();
    for branch in branches {
        let is_merged_work = merged.is_some_and(|merged| reader.is_work_of(merged, &branch));
        let is_on = |worktree: &Worktree| worktree.branch.as_ref() == Some(&branch.name);
        let is_wanted = is_merged_work
            || named.iter().any(|path| isolation_branch(path).as_ref() == Some(&branch.name))
            || request.sweep
                && (branch.name.starts_with(ISOLATION_PREFIX) || reader.is_gone(&branch));
        let worktree = asked.iter().map(|(_, it)| *it).find(|it| is_on(it));
        if is_on(main) && !is_on_trunk && (is_merged_work || merged.is_none()) {
            let SurveyedBranch { landing, needed, .. } =
                reader.branch(branch.clone(), !is_merged_work, false);
            may_leave = landing.is_ok() && needed.is_none_or(|it| it.0 == Reason::OpenBase);
        }
        if is_wanted || worktree.is_some() {
            let is_forced = request.force && worktree.is_some_and(|it| named.contains(&it.path));
            let is_swept = worktree.is_some_and(|it| !named.contains(&it.path));
            survey.branches.push(reader.branch(branch, is_swept, is_forced));
        }
    }
    for (_, worktree) in asked {
        let on_branch = survey.branches.iter().find(|it| {
            worktree.branch.as_ref() == Some(&it.branch.name) && it.branch.tip == worktree.head
        });
        let is_named = named.contains(&worktree.path);
        survey.worktrees.push(SurveyedWorktree {
            is_named,
            busy: working_in(&worktree.path),
            contents: Contents::read(&git.at(&worktree.path)),
            extras: match listed.first() == Some(worktree) {
                true => Ok(Extras::default()),
                false => Extras::read(git, worktree, &listed),
            },
            landing: on_branch
                .map_or_else(|| reader.detached(worktree, is_named), |it| it.landing.clone()),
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
    survey.main = reconcile::survey(&git.at(&main.path), main, &trunk);
    survey.main.has_landed = may_leave;
    let stashes = git.call(&["rev-list", "--walk-reflogs", "--count", "refs/stash"]).text();
    survey.stashes = stashes.ok().and_then(|count| count.parse().ok()).unwrap_or(0);
    Ok(Survey { trunk, listed, ..survey })
}

fn isolation_branch(worktree: &std::path::Path) -> Option<String> {
    Some(format!("worktree-{}", worktree.file_name()?.to_str()?))
}
