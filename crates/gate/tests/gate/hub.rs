//! A repository with one green pull request.

use drover_facts::{PrNumber, SystemClock};
use drover_fake_github::{Conclusion, FakeGitHub, Repo};
use drover_forge::{Connection, GitHub, Token};
use drover_gate::{Gate, GateError, GateOptions, Judgement};

const REPO: &str = "acme/widgets";

pub(crate) struct Hub {
    pub(crate) fake: FakeGitHub,
    pub(crate) forge: GitHub,
}

impl Hub {
    /// `before` changes the repository before pull request 1 is opened.
    pub(crate) fn new(before: impl FnOnce(&mut Repo)) -> Self {
        let fake = FakeGitHub::start().unwrap();
        let token = Token::new(fake.token()).unwrap();
        let forge =
            GitHub::new(Connection::new(fake.url().parse().unwrap(), token), REPO.parse().unwrap());
        let hub = Self { fake, forge };
        hub.repo(before);
        hub.repo(|repo| _ = repo.open_pr(1, "feature").check("build", Conclusion::Success));
        hub
    }

    pub(crate) fn with_policy(text: &str) -> Self {
        Self::new(|repo| _ = repo.file("main", "sdlc.yaml", text))
    }

    pub(crate) fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.fake.edit(|world| change(world.repo(REPO)))
    }

    pub(crate) fn judge(&self, options: GateOptions) -> Result<Judgement, GateError> {
        Gate::new(&self.forge, &SystemClock, options).read(PrNumber(1))
    }
}

/// Each blocker, as `code (needs)`.
pub(crate) fn blockers(judgement: &Judgement) -> Vec<String> {
    judgement.readiness.blockers.iter().map(|it| format!("{} ({})", it.code, it.needs)).collect()
}
