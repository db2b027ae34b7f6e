//! The [`Fixer`] that real runs use.

use drover_facts::{PrFacts, PrNumber, Sha};
use drover_worktree::GitError;
use drover_worktree::seal::SealError;

use super::remote::{Tips, UserClone};
use super::repository::FixerRepo;
use super::round::{Round, Trace};
use super::setup::Setup;
use crate::brief::Brief;
use crate::fix::{Attempt, Fix, FixError, Fixer, Push};
use crate::stop::{Guard, Stop};

/// How often one round takes in a branch that keeps moving.
const MOST_TAKEN_IN: usize = 3;

/// Makes each round's commits in a repository of their own, from which only objects come back.
pub struct GitFixer {
    setup: Setup,
    clone: UserClone,
}

impl GitFixer {
    /// One that has touched nothing yet.
    pub fn new(setup: Setup) -> Self {
        let setup = setup.tidied();
        Self { clone: UserClone::new(&setup), setup }
    }

    fn round(&self, facts: &PrFacts, brief: &Brief, trace: &mut Trace) -> Result<Fix, FixError> {
        let head = brief.head_sha.as_str();
        let tips = self.clone.fetch(facts)?;
        tips.expect_head(head)?;
        self.clone.admit(facts, brief, &tips.base, &self.setup.trusted_heads)?;
        let repo = FixerRepo::new(&self.clone.git, &self.setup, facts.number)?;
        let round = Round { setup: &self.setup, clone: &self.clone.git, repo: &repo, facts };
        let made = round.fix(brief.clone(), &tips.base, trace);

        let tips = self.clone.fetch(facts);
        let last = match &made {
            Ok(fix) => fix.commit.as_ref().map(Sha::to_string),
            Err(FixError::Stopped(stop)) => stop.kept.clone(),
            Err(FixError::Model(_)) => None,
        };
        if let (Ok(Tips { head: tip, .. }), Some(last)) = (&tips, &last)
            && self.clone.git.is_in(tip, last)
            && !self.clone.git.is_in(tip, head)
        {
            let detail = format!(
                "the fixer pushed {tip} by itself, past every guard; \
                 review that commit, and take the credentials that it used out of its reach"
            );
            return Err(keeping(&repo, last)(Stop::new(Guard::AnotherWriter, detail)).into());
        }
        let mut fix = made?;
        let Some(commit) = fix.commit.clone() else { return Ok(fix) };
        let keep = keeping(&repo, commit.as_str());
        let tips = tips.map_err(&keep)?;
        if tips.head != head {
            self.clone.may_take_in(facts, brief.is_own, head, &tips).map_err(&keep)?;
            fix.commit = Some(round.take_in(commit.as_str(), &tips.head).map_err(&keep)?);
            fix.took_in = Some(tips.head.into());
        }
        fix.commit.iter().try_for_each(|commit| self.clone.pass(facts, commit))?;
        Ok(fix)
    }

    fn deliver(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop> {
        let (mut from, mut commit) = (from.clone(), commit.clone());
        for _ in 0..MOST_TAKEN_IN {
            let stop = match self.clone.push(facts, &from, &commit) {
                Err(stop) if stop.guard == Guard::AnotherWriter && self.clone.is_own(facts) => stop,
                ended => return ended,
            };
            let tips = self.clone.fetch(facts).map_err(|_| stop)?;
            self.clone.may_take_in(facts, true, from.as_str(), &tips)?;
            let repo = FixerRepo::new(&self.clone.git, &self.setup, facts.number)?;
            let round = Round { setup: &self.setup, clone: &self.clone.git, repo: &repo, facts };
            (commit, from) = (round.take_in(commit.as_str(), &tips.head)?, tips.head.into());
            self.clone.pass(facts, &commit)?;
        }
        self.clone.push(facts, &from, &commit)
    }
}

fn keeping<'a>(repo: &'a FixerRepo, commit: &'a str) -> impl Fn(Stop) -> Stop + 'a {
    move |stop| Stop { kept: repo.keep(commit).ok(), ..stop }
}

impl Fixer for GitFixer {
    fn fix(&self, facts: &PrFacts, brief: &Brief) -> Attempt {
        let mut trace = Trace::default();
        let outcome = self.round(facts, brief, &mut trace);
        Attempt { outcome, cost_usd: trace.cost_usd, transcript: trace.transcript }
    }

    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop> {
        self.deliver(facts, from, commit).map_err(|stop| {
            match FixerRepo::new(&self.clone.git, &self.setup, facts.number) {
                Ok(repo) => keeping(&repo, commit.as_str())(stop),
                Err(_) => stop,
            }
        })
    }

    fn clear(&self, number: PrNumber) {
        if let Ok(repo) = FixerRepo::new(&self.clone.git, &self.setup, number) {
            repo.remove();
        }
    }
}

impl From<GitError> for Stop {
    fn from(error: GitError) -> Self {
        Self::new(Guard::GitFailed, error.to_string())
    }
}

impl From<GitError> for FixError {
    fn from(error: GitError) -> Self {
        Self::Stopped(error.into())
    }
}

impl From<SealError> for Stop {
    fn from(error: SealError) -> Self {
        let is_change = !matches!(error, SealError::Git(_) | SealError::Store(_));
        Self::new(if is_change { Guard::CloneChanged } else { Guard::GitFailed }, error.to_string())
    }
}
