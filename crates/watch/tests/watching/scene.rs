//! The fake GitHub, and a clock that plays a script while it sleeps.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drover_facts::{Clock, PrNumber, SystemClock, Time};
use drover_fake_github::{Conclusion, FakeGitHub, Pr, Repo};
use drover_forge::{Connection, GitHub, Targets, Token};
use drover_gate::{Gate, GateOptions};
use drover_watch::{Cancellable, Ending, Meter, Row, Until, Watch, WatchOptions};

const REPO: &str = "acme/widgets";
pub(crate) const MINUTE: Duration = Duration::from_mins(1);

pub(crate) type Change = fn(&mut Pr<'_>);

/// Time passes only in sleeps, and each tells `on_sleep` how many came before it.
pub(crate) struct VirtualClock<'a> {
    start: Time,
    pub(crate) sleeps: Mutex<Vec<Duration>>,
    on_sleep: &'a (dyn Fn(usize) + Sync),
}

impl<'a> VirtualClock<'a> {
    pub(crate) fn new(on_sleep: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { start: SystemClock.now(), sleeps: Mutex::default(), on_sleep }
    }
}

impl Clock for VirtualClock<'_> {
    fn now(&self) -> Time {
        self.start + self.sleeps.lock().unwrap().iter().sum::<Duration>()
    }

    fn sleep(&self, duration: Duration) {
        let mut sleeps = self.sleeps.lock().unwrap();
        (self.on_sleep)(sleeps.len());
        sleeps.push(duration);
    }
}

pub(crate) struct Scene {
    pub(crate) fake: FakeGitHub,
    pub(crate) meter: Meter,
    pub(crate) stop: Option<AtomicBool>,
}

/// How a watch went.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) ending: Ending,
    pub(crate) ticks: usize,
    pub(crate) rows: Vec<Row>,
    pub(crate) sleeps: Vec<Duration>,
}

impl Scene {
    /// With pull request 1 open and its check `build` passed, and then changed by `prepare`.
    pub(crate) fn new(prepare: Change) -> Self {
        let scene =
            Self { fake: FakeGitHub::start().unwrap(), meter: Meter::default(), stop: None };
        // With the clock stopped, `updatedAt` can give nothing away.
        scene.fake.edit(|world| world.advance(0));
        scene.repo(|repo| _ = repo.open_pr(1, "feature").check("build", Conclusion::Success));
        scene.pr(prepare);
        scene
    }

    pub(crate) fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.fake.edit(|world| change(world.repo(REPO)))
    }

    pub(crate) fn pr(&self, change: Change) {
        self.repo(|repo| change(&mut repo.pr(1)));
    }

    pub(crate) fn adapter(&self) -> GitHub {
        let token = Token::new(self.fake.token()).unwrap();
        let mut connection = Connection::new(self.fake.url().parse().unwrap(), token);
        let meter = self.meter.clone();
        connection.observer = Some(std::sync::Arc::new(move |exchange| meter.observe(exchange)));
        connection.first_pause = Duration::from_millis(1);
        GitHub::new(connection, REPO.parse().unwrap())
    }

    /// Watches pull request 1 for five minutes, and makes one of the changes in each pause.
    pub(crate) fn watch_one(&self, until: Until, fail_fast: bool, script: &[Change]) -> Outcome {
        let plan = WatchOptions { until, fail_fast, ..Default::default() };
        let play = |pause| script.get(pause).into_iter().for_each(|it: &Change| self.pr(*it));
        self.watch(Targets::Named(vec![PrNumber(1)]), plan, 5, &play)
    }

    pub(crate) fn watch(
        &self,
        targets: Targets,
        mut plan: WatchOptions,
        minutes: u32,
        on_sleep: &(dyn Fn(usize) + Sync),
    ) -> Outcome {
        let (forge, clock) = (self.adapter(), VirtualClock::new(on_sleep));
        (plan.interval, plan.deadline) = (MINUTE, Some(clock.now() + MINUTE * minutes));
        let gate = Gate::new(&forge, &clock, GateOptions::default());
        let cancellable = Cancellable::new(&clock, self.stop.as_ref());
        let mut watch = Watch::new(&cancellable, self.meter.clone(), plan);
        watch.add(REPO, &gate, targets);
        let mut ticks = 0;
        let ending = watch.run(&mut |_| {
            ticks += 1;
            Ok(())
        });
        let (rows, sleeps) =
            (watch.rows().cloned().collect(), clock.sleeps.lock().unwrap().clone());
        Outcome { ending: ending.unwrap(), ticks, rows, sleeps }
    }
}

impl Outcome {
    pub(crate) fn paths(&self) -> Vec<&str> {
        let changes = self.rows.iter().flat_map(|row| &row.delta.changes);
        changes.map(|change| change.path.as_str()).collect()
    }
}
