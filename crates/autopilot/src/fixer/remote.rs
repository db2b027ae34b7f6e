//! The user's clone and its remote: fetching a head, and pushing a round.

use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use drover_facts::{PrFacts, Sha};
use drover_forge::ReadForge;
use drover_worktree::Git;
use drover_worktree::objects::sparing;

use super::inspect;
use super::screening::screen;
use super::setup::Setup;
use crate::brief::Brief;
use crate::fix::Push;
use crate::stop::{Guard, Stop};

pub(super) struct UserClone {
    pub(super) git: Git,
    remote: String,
    forge: Option<Arc<dyn ReadForge>>,
    /// Two fetches at once could each wait for the other's lock on a shallow clone.
    turn: Mutex<()>,
}

/// Where a pull request's two branches are on the remote.
pub(super) struct Tips {
    pub(super) head: String,
    pub(super) base: String,
}

impl Tips {
    pub(super) fn expect_head(&self, head: &str) -> Result<(), Stop> {
        if self.head == head { Ok(()) } else { Err(moved(head, Some(&self.head))) }
    }
}

impl UserClone {
    pub(super) fn new(setup: &Setup) -> Self {
        let environment = setup.environment.clone();
        let git = sparing(&Git::with_launcher(&setup.checkout, move || {
            let mut git = Command::new("git");
            git.env_clear().envs(environment.iter().cloned());
            git
        }));
        Self {
            git,
            remote: setup.remote.clone(),
            forge: setup.forge.clone(),
            turn: Mutex::default(),
        }
    }

    /// Reads the two branches, and brings in their commits.
    pub(super) fn fetch(&self, facts: &PrFacts) -> Result<Tips, Stop> {
        let Self { git, remote, .. } = self;
        let base_ref = format!("refs/heads/{}", facts.base_ref);
        let head_ref = match facts.is_fork {
            true => format!("refs/pull/{}/head", facts.number),
            false => format!("refs/heads/{}", facts.head_ref),
        };
        let [head, base] = git.remote_tips(remote, [&head_ref, &base_ref])?;
        let absent = |name| Stop::new(Guard::GitFailed, format!("{remote} has no {name}"));
        let head = head.ok_or_else(|| absent(&head_ref))?;
        let base = base.ok_or_else(|| absent(&base_ref))?;
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        for (commit, name) in [(&head, &head_ref), (&base, &base_ref)] {
            if git.commit(commit).is_none() {
                git.fetch_objects(remote, name)?;
            }
        }
        let is_shallow = || git.call(&["rev-parse", "--is-shallow-repository"]).text();
        if inspect::merge_base(git, &head, &base).is_none() && is_shallow()? == "true" {
            let fetch = ["fetch", "--unshallow", "--no-tags", "--refmap=", "--"];
            git.with_tokens().call(&fetch).args([remote, &head_ref, &base_ref]).text()?;
        }
        Ok(Tips { head, base })
    }

    /// Screens the brief's head, unless a person has read it or we made it from one that they had.
    pub(super) fn admit(
        &self,
        facts: &PrFacts,
        brief: &Brief,
        base: &str,
        trusted: &[Sha],
    ) -> Result<(), Stop> {
        let (git, head) = (&self.git, brief.head_sha.as_str());
        // Git refuses an abbreviation that a second commit has been made to share.
        let is_head = |name: &str| git.commit(name).as_deref() == Some(head);
        let is_admitted = trusted.iter().any(|trusted| is_head(trusted.as_str()))
            || is_head(&pushed_ref(facts))
            // A kill may have come between the push and the record of it.
            || is_head(&passed_ref(facts, &brief.head_sha));
        if !is_admitted {
            let start = inspect::merge_base(git, head, base);
            let start = start.as_deref().unwrap_or(base);
            let diff = git.call(&["diff-tree", "-r", "-p", "-U0", start, head, "--"]).text()?;
            screen(facts, brief, &inspect::paths(git, start, head)?, &diff)?;
        }
        if is_admitted || facts.is_fork || !brief.trusted_author {
            git.call(&["update-ref", &pushed_ref(facts), head]).text()?;
        }
        Ok(())
    }

    pub(super) fn is_own(&self, facts: &PrFacts) -> bool {
        let viewer = self.forge.as_ref().and_then(|forge| forge.viewer().ok());
        viewer.zip(facts.author.as_ref()).is_some_and(|(us, author)| us.is_same(author))
    }

    /// A round takes in later commits only on our own pull request, and only the user's, a bot's or
    /// merges of the base. Any other has a second writer behind it.
    pub(super) fn may_take_in(
        &self,
        facts: &PrFacts,
        is_own: bool,
        from: &str,
        tips: &Tips,
    ) -> Result<(), Stop> {
        let Tips { head, base } = tips;
        if is_own && !facts.is_fork && self.git.is_in(from, head) {
            let us = self.git.call(&["var", "GIT_AUTHOR_IDENT"]).text().unwrap_or_default();
            let authors = ["rev-list", "--no-merges", "--no-commit-header", "--format=<%ae>"];
            let authors = self.git.call(&authors).args([head, "--not", from, base, "--"]).text()?;
            if authors.lines().all(|author| us.contains(author) || author.contains("[bot]@")) {
                return Ok(());
            }
        }
        Err(moved(from, Some(head)))
    }

    /// Records that a commit has passed the guards, for a push by this process or a later one.
    pub(super) fn pass(&self, facts: &PrFacts, commit: &Sha) -> Result<(), Stop> {
        self.git.call(&["update-ref", &passed_ref(facts, commit), commit.as_str()]).text()?;
        Ok(())
    }

    pub(super) fn push(&self, facts: &PrFacts, from: &Sha, to: &Sha) -> Result<Push, Stop> {
        let (git, passed) = (&self.git, passed_ref(facts, to));
        let (remote, branch) = (self.destination(facts)?, format!("refs/heads/{}", facts.head_ref));
        let read = || git.remote_tips(&remote, [&branch]).map(|[tip]| tip);
        let (from, to) = (from.as_str(), to.as_str());
        let is_passed = git.commit(&passed).as_deref() == Some(to);
        let (mut tip, mut refusal) = (read()?, None);
        if tip.as_deref() != Some(to) && !is_passed {
            return Ok(Push::NotHere);
        }
        if tip.as_deref() == Some(from) && from != to {
            // The lease pins the push, but would also allow one that is no fast-forward.
            if !git.is_in(from, to) {
                let detail = format!("{to} does not descend from {from}, so it was not pushed");
                return Err(Stop::new(Guard::HistoryRewritten, detail));
            }
            let lease = format!("--force-with-lease={branch}:{from}");
            let push = ["push", "--no-follow-tags", "--recurse-submodules=no", &lease, "--"];
            refusal = git
                .with_tokens()
                .call(&push)
                .args([&remote, &format!("{to}:{branch}")])
                .text()
                .err();
            tip = read()?;
        }
        match tip.as_deref() {
            Some(tip) if tip == to => {}
            Some(tip) if tip == from => {
                let why = refusal.map_or("the branch did not move".into(), |it| it.to_string());
                let cure = match facts.is_fork {
                    true => "ask its author to allow edits by maintainers",
                    false => "check that git may push to that branch",
                };
                return Err(Stop::new(Guard::GitFailed, format!("cannot push: {why}; {cure}")));
            }
            tip => return Err(moved(from, tip)),
        }
        if is_passed && git.commit(&pushed_ref(facts)).as_deref() == Some(from) {
            git.call(&["update-ref", &pushed_ref(facts), to]).text()?;
        }
        // The push is done, whether or not these succeed. A kill may have left the second behind.
        for name in [passed, passed_ref(facts, &from.into())] {
            let _ = git.call(&["update-ref", "-d", &name]).text();
        }
        Ok(Push::Done)
    }

    /// A fork is reached as the remote is: by the same protocol, host and credentials.
    fn destination(&self, facts: &PrFacts) -> Result<String, Stop> {
        if !facts.is_fork {
            return Ok(self.remote.clone());
        }
        let failed = |why: &str| Stop::new(Guard::GitFailed, format!("cannot push: {why}"));
        let forge = self.forge.as_ref().ok_or_else(|| failed("the fork is not known"))?;
        let fork = forge.head_repository(facts.number).map_err(|it| failed(&it.to_string()))?;
        let fork = fork.ok_or_else(|| failed("the fork has been deleted"))?;
        let address = ["remote", "get-url", "--push", "--", &self.remote];
        let address = self.git.call(&address).text()?;
        let owner = address.trim_end_matches('/').rsplit_once('/').map(|(owner, _)| owner);
        let host = owner.and_then(|owner| Some(&owner[..=owner.rfind(['/', ':'])?]));
        let host = host.ok_or_else(|| failed("the remote's address names no owner"))?;
        Ok(format!("{host}{fork}.git"))
    }
}

fn passed_ref(facts: &PrFacts, commit: &Sha) -> String {
    format!("refs/drover/passed/{}/{commit}", facts.number)
}

/// Our own commits on top of an admitted head need no second `--trust-head`.
fn pushed_ref(facts: &PrFacts) -> String {
    format!("refs/drover/pushed/{}", facts.number)
}

fn moved(from: &str, to: Option<&str>) -> Stop {
    let what = to.map_or("deleted the branch".into(), |to| format!("moved the branch to {to}"));
    let detail = format!("somebody else {what} from {from}; run again once they have finished");
    Stop::new(Guard::AnotherWriter, detail)
}
