//! The workshop's dealings with the remote: fetching a head, and pushing a round.

use drover_facts::{PrFacts, Sha};

use super::guards::judge_untrusted_head;
use super::{GitWorkshop, inspect};
use crate::{Guard, Push, Stop};

impl GitWorkshop {
    /// Checks that the branch is at `head`, fetches it and the base, and gives the base's tip.
    /// `made` is the fixer's last commit, once it has run.
    pub(super) fn still_at(
        &self,
        facts: &PrFacts,
        head: &str,
        made: Option<&str>,
    ) -> Result<String, Stop> {
        let (git, remote) = (&self.git, &self.setup.remote);
        let base_ref = format!("refs/heads/{}", facts.base_ref);
        let head_ref = match facts.is_fork {
            true => format!("refs/pull/{}/head", facts.number),
            false => format!("refs/heads/{}", facts.head_ref),
        };
        let [tip, base] = git.remote_tips(remote, [&head_ref, &base_ref])?;
        let absent = |name| Stop::new(Guard::GitFailed, format!("{remote} has no {name}"));
        let tip = tip.ok_or_else(|| absent(&head_ref))?;
        let base = base.ok_or_else(|| absent(&base_ref))?;
        if tip != head {
            if made.is_some_and(|made| git.is_in(&tip, made)) {
                let detail = format!(
                    "the fixer pushed {tip} by itself, past every guard; \
                     review that commit, and take the credentials that it used out of its reach"
                );
                return Err(Stop::new(Guard::AnotherWriter, detail));
            }
            return Err(moved(head, Some(&tip)));
        }
        let _turn = self.turn();
        for (commit, name) in [(head, &head_ref), (&base, &base_ref)] {
            if git.commit(commit).is_none() {
                git.fetch_objects(remote, name)?;
            }
        }
        let is_shallow = || git.call(&["rev-parse", "--is-shallow-repository"]).text();
        if inspect::merge_base(git, head, &base).is_none() && is_shallow()? == "true" {
            let fetch = ["fetch", "--unshallow", "--no-tags", "--refmap=", "--"];
            git.call(&fetch).args([remote, &head_ref, &base_ref]).text()?;
        }
        Ok(base)
    }

    pub(super) fn admit(&self, facts: &PrFacts, head: &Sha, base: &str) -> Result<(), Stop> {
        // Git refuses an abbreviation that a second commit has been made to share.
        let is_head = |name: &str| self.git.commit(name).as_deref() == Some(head.as_str());
        if self.setup.trusted_heads.iter().any(|trusted| is_head(trusted.as_str()))
            || is_head(&pushed_ref(facts))
            // A kill may have come between the push and the record of it.
            || is_head(&passed_ref(facts, head))
        {
            return Ok(());
        }
        let start = inspect::merge_base(&self.git, head.as_str(), base);
        let start = start.as_deref().unwrap_or(base);
        let paths = inspect::paths(&self.git, start, head.as_str())?;
        let diff =
            self.git.call(&["diff-tree", "-r", "-p", "-U0", start, head.as_str(), "--"]).bytes()?;
        judge_untrusted_head(head, &paths, &String::from_utf8_lossy(&diff))
    }

    /// Records that a commit has passed the guards, for a push by this process or a later one.
    pub(super) fn pass(&self, facts: &PrFacts, commit: &Sha) -> Result<(), Stop> {
        self.git.call(&["update-ref", &passed_ref(facts, commit), commit.as_str()]).text()?;
        Ok(())
    }

    pub(super) fn deliver(&self, facts: &PrFacts, from: &Sha, to: &Sha) -> Result<Push, Stop> {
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
            refusal = git.call(&push).args([&remote, &format!("{to}:{branch}")]).text().err();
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
            return Ok(self.setup.remote.clone());
        }
        let failed = |why: &str| Stop::new(Guard::GitFailed, format!("cannot push: {why}"));
        let forge = self.setup.forge.as_ref().ok_or_else(|| failed("the fork is not known"))?;
        let fork = forge.head_repository(facts.number).map_err(|it| failed(&it.to_string()))?;
        let fork = fork.ok_or_else(|| failed("the fork has been deleted"))?;
        let address = ["remote", "get-url", "--push", "--", &self.setup.remote];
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
pub(super) fn pushed_ref(facts: &PrFacts) -> String {
    format!("refs/drover/pushed/{}", facts.number)
}

fn moved(from: &str, to: Option<&str>) -> Stop {
    let what = to.map_or("deleted the branch".into(), |to| format!("moved the branch to {to}"));
    let detail = format!("somebody else {what} from {from}; run again once they have finished");
    Stop::new(Guard::AnotherWriter, detail)
}
