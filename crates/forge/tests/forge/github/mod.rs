//! The GitHub adapter, against the fake.

mod answering;
mod batches;
mod evidence;
mod faults;
mod fleet;
mod gaps;
mod landing;
mod limits;
mod paging;
mod pulls;

use std::time::Duration;

use drover_facts::{PrFacts, PrNumber};
use drover_fake_github::{Conclusion, FakeGitHub, Pr, Repo, Request};
use drover_forge::{Connection, ForgeError, GitHub, ReadForge, Scope, Token};

const REPO: &str = "acme/widgets";

/// The fake, holding pull request 1 with its one check `build` passed.
struct Hub {
    fake: FakeGitHub,
}

impl Hub {
    fn new() -> Self {
        let hub = Self { fake: FakeGitHub::start().unwrap() };
        hub.repo(|repo| _ = repo.open_pr(1, "feature").check("build", Conclusion::Success));
        hub
    }

    fn with(change: impl FnOnce(&mut Pr<'_>)) -> Self {
        let hub = Self::new();
        hub.repo(|repo| change(&mut repo.pr(1)));
        hub
    }

    fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.fake.edit(|world| change(world.repo(REPO)))
    }

    fn connection(&self) -> Connection {
        let token = Token::new(self.fake.token()).unwrap();
        let mut connection = Connection::new(self.fake.url().parse().unwrap(), token);
        connection.first_pause = Duration::from_millis(1);
        connection
    }

    fn adapter(&self) -> GitHub {
        GitHub::new(self.connection(), REPO.parse().unwrap())
    }

    fn try_read(&self, number: u32) -> Result<PrFacts, ForgeError> {
        self.adapter().pull_request(PrNumber(number), Scope::Full).map(undated)
    }

    #[track_caller]
    fn read(&self) -> PrFacts {
        self.try_read(1).unwrap()
    }

    fn requests(&self) -> Vec<String> {
        self.fake.requests().iter().map(Request::name).collect()
    }
}

fn undated(mut facts: PrFacts) -> PrFacts {
    facts.read_at = None;
    facts
}

/// The sections that were not read whole.
fn gaps_in(facts: &PrFacts) -> Vec<&'static str> {
    let sections = [
        ("rows", facts.checks.rows.gap()),
        ("runs", facts.checks.runs.gap()),
        ("rules", facts.rules.gap()),
        ("requests", facts.review_requests.gap()),
        ("activity", facts.activity.gap()),
        ("threads", facts.threads.gap()),
        ("stack", facts.stack.gap()),
        ("policy", facts.policy.gap()),
        ("labels", facts.labels.gap()),
        ("timeline", facts.timeline.gap()),
        ("head policy", facts.head_policy.gap()),
    ];
    sections.into_iter().filter_map(|(name, gap)| gap.map(|_| name)).collect()
}
