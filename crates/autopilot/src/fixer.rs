//! Runs the user's fixer in a worktree, and lets only honest work be pushed.
//!
//! [`GitWorkshop`] is the [`Fixer`] that real runs use. The guards that need no git are
//! [`judge_changes`], [`judge_ledger`] and [`risky_paths`].

mod bench;
mod census;
mod environment;
mod guards;
mod inspect;
mod ledger;
mod presets;
mod remote;
mod round;
mod script;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_config::CommandLine;
use drover_facts::{PrFacts, PrNumber, Sha};
use drover_forge::ReadForge;
use drover_worktree::{Git, GitError};

use self::bench::FixerWorktree;
pub use self::guards::{Change, Conflict, judge_changes, risky_paths};
pub use self::ledger::judge_ledger;
use self::round::Round;
pub use self::script::{anchored, missing_program};
use crate::{Attempt, Brief, Fix, Fixer, Guard, Push, Stop};

/// What a [`GitWorkshop`] works with.
#[derive(Clone)]
pub struct Setup {
    /// A clone of the repository. Its files, index and branches are left alone.
    pub checkout: PathBuf,
    /// The name of its remote for that repository; `origin` by default.
    pub remote: String,
    /// Where the worktrees go, one for each pull request. A relative path starts at the checkout.
    pub folder: PathBuf,
    /// The fixer. Without one, only a merge of the base that has no conflicts can be made.
    pub fixer: Option<CommandLine>,
    /// The command that must pass in the worktree before a push.
    pub verify: Option<CommandLine>,
    /// How long the fixer may take; half an hour by default.
    pub fixer_deadline: Duration,
    /// How long verifying may take; half an hour by default.
    pub verify_deadline: Duration,
    /// Every variable for children, tokens included. Only `git` gets them all.
    pub environment: Vec<(OsString, OsString)>,
    /// Untrusted heads that a person has read, whole or abbreviated.
    pub trusted_heads: Vec<Sha>,
    /// Says where a fork is. Without it, nothing is pushed to one.
    pub forge: Option<Arc<dyn ReadForge>>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            checkout: ".".into(),
            remote: "origin".into(),
            folder: ".sdlc/worktrees".into(),
            fixer: None,
            verify: None,
            fixer_deadline: Duration::from_mins(30),
            verify_deadline: Duration::from_mins(30),
            environment: Vec::new(),
            trusted_heads: Vec::new(),
            forge: None,
        }
    }
}

/// Makes each round's commits in a detached worktree of a local clone.
pub struct GitWorkshop {
    setup: Setup,
    git: Git,
    /// Git cannot fetch while a worktree is half made, nor make two at once.
    turn: Mutex<()>,
}

impl GitWorkshop {
    /// A workshop that has touched nothing yet.
    pub fn new(mut setup: Setup) -> Self {
        setup.checkout = std::path::absolute(&setup.checkout).unwrap_or(setup.checkout);
        setup.folder = setup.checkout.join(&setup.folder);
        setup.fixer = setup.fixer.and_then(CommandLine::or_none);
        setup.verify = setup.verify.and_then(CommandLine::or_none);
        let environment = setup.environment.clone();
        let git = Git::with_launcher(&setup.checkout, move || {
            let mut git = Command::new("git");
            git.env_clear().envs(environment.iter().cloned());
            git
        });
        Self { setup, git, turn: Mutex::default() }
    }

    fn bench(&self, number: PrNumber) -> FixerWorktree {
        FixerWorktree::new(&self.git, &self.setup.folder, number)
    }

    fn turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GitWorkshop {
    fn round(&self, facts: &PrFacts, brief: &Brief) -> Result<Fix, Stop> {
        let (bench, head) = (self.bench(facts.number), brief.head_sha.as_str());
        let base = self.still_at(facts, head, None)?;
        if facts.is_fork || !brief.trusted_author {
            self.admit(facts, &brief.head_sha, &base)?;
            self.git.call(&["update-ref", &remote::pushed_ref(facts), head]).text()?;
        }
        {
            let _turn = self.turn();
            bench.open(head)?;
        }
        let round = Round { workshop: self, bench: &bench, facts, brief: brief.clone(), base };
        let passed = round.work().and_then(|fix| {
            fix.commit.iter().try_for_each(|commit| self.pass(facts, commit))?;
            Ok(fix)
        });
        let ended = passed.map_err(|stop| {
            let with_edits = !matches!(stop.guard, Guard::UnresolvedConflict | Guard::VerifyFailed);
            Stop { kept: bench.salvage(head, with_edits), ..stop }
        });
        bench.close();
        ended
    }
}

impl Fixer for GitWorkshop {
    fn fix(&self, facts: &PrFacts, brief: &Brief) -> Attempt {
        self.round(facts, brief).into()
    }

    fn push(&self, facts: &PrFacts, from: &Sha, commit: &Sha) -> Result<Push, Stop> {
        self.deliver(facts, from, commit)
            .map_err(|stop| Stop { kept: self.bench(facts.number).keep(commit.as_str()), ..stop })
    }

    fn clear(&self, number: PrNumber) {
        let _turn = self.turn();
        let bench = self.bench(number);
        bench.salvage_killed_round();
        bench.remove();
    }
}

impl From<GitError> for Stop {
    fn from(error: GitError) -> Self {
        Self::new(Guard::GitFailed, error.to_string())
    }
}
