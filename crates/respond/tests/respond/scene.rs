//! One pull request on the fake GitHub, and a responder for it.

use std::time::Duration;

use drover_facts::{Clock, PrFacts, PrNumber, SystemClock, Time};
use drover_fake_github::{FakeGitHub, Pr};
use drover_forge::{Connection, GitHub, ReadForge, Scope, Token};
use drover_respond::Responder;
use tempfile::TempDir;

pub(crate) const REPO: &str = "acme/widgets";
pub(crate) const RABBIT: &str = "coderabbitai[bot]";

struct NoPauses;

impl Clock for NoPauses {
    fn now(&self) -> Time {
        SystemClock.now()
    }

    fn sleep(&self, _: Duration) {}
}

pub(crate) struct Scene {
    pub(crate) fake: FakeGitHub,
    forge: GitHub,
    cursors: TempDir,
}

impl Scene {
    pub(crate) fn new() -> Self {
        let fake = FakeGitHub::start().unwrap();
        fake.edit(|world| _ = world.repo(REPO).open_pr(1, "feature"));
        let connection =
            Connection::new(fake.url().parse().unwrap(), Token::new(fake.token()).unwrap());
        let forge = GitHub::new(connection, REPO.parse().unwrap());
        Self { fake, forge, cursors: tempfile::tempdir().unwrap() }
    }

    /// A new process that shares the cursors of the earlier ones.
    pub(crate) fn responder(&self) -> Responder<'_> {
        Responder::new(&self.forge, &NoPauses, self.cursors.path())
    }

    pub(crate) fn pr<T>(&self, change: impl FnOnce(&mut Pr<'_>) -> T) -> T {
        self.fake.edit(|world| change(&mut world.repo(REPO).pr(1)))
    }

    pub(crate) fn read(&self) -> PrFacts {
        self.forge.pull_request(PrNumber(1), Scope::Conversation).unwrap()
    }

    pub(crate) fn comments(&self) -> Vec<String> {
        self.pr(|pr| pr.comments.iter().map(|comment| comment.body.clone()).collect())
    }

    pub(crate) fn writes(&self) -> Vec<String> {
        self.fake.writes().iter().map(|write| write.name()).collect()
    }
}
