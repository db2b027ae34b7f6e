//! A repository in memory, with a script of what goes wrong in it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use drover_classify::{ReadinessOptions, assess};
use drover_facts::{Layer, PrFacts, PrNumber, PrState, QueueEntry, Time, build};
use drover_forge::{Branch, ForgeError, QueueRemoval, WriteError};
use drover_gate::CoupledPaths;
use drover_shepherd::{Judgement, Landing, Lanes, MergeOptions, Shepherd};

use crate::forge::Forge;
use crate::pull::{Case, check};

/// The pause between a watch's passes, in which running checks pass.
pub(crate) const MINUTE: Duration = Duration::from_secs(60);

/// What happens when a request arrives.
pub(crate) enum Cue {
    /// This, and then the request is served.
    First(fn(&mut World)),
    /// It is refused.
    Refuse(WriteError),
    /// It fails, with no effect.
    Fail(ForgeError),
    /// It is accepted, with no effect.
    Ignore,
    /// It takes effect, and the reply is lost.
    LoseReply,
}

#[derive(Default)]
pub(crate) struct World {
    pub(crate) pulls: BTreeMap<u32, PrFacts>,
    pub(crate) branches: BTreeMap<String, Branch>,
    pub(crate) removals: BTreeMap<u32, Vec<QueueRemoval>>,
    pub(crate) paths: BTreeMap<u32, &'static str>,
    pub(crate) has_native_stacks: bool,
    pub(crate) wishes: MergeOptions,
    pub(crate) lanes: Lanes,
    pub(crate) coupled: CoupledPaths,
    pub(crate) elapsed: Duration,
    /// Each cue waits for the one before it, and then for a request that starts with its words.
    pub(crate) script: VecDeque<(&'static str, Cue)>,
    pub(crate) requests: Vec<String>,
}

impl World {
    /// Numbers 1 to `count`, each ready to merge. Number 1 is the branch `b1`, at the commit `a1`.
    pub(crate) fn of(count: u32) -> Self {
        let mut world = Self::default();
        for number in 1..=count {
            let mut facts = Case::green().facts;
            facts.number = PrNumber(number);
            facts.head_ref = format!("b{number}");
            facts.repository.default_branch = Some("main".into());
            world.pulls.insert(number, facts);
            world.push(number, &format!("a{number}"));
        }
        world
    }

    pub(crate) fn on(&mut self, request: &'static str, cue: Cue) -> &mut Self {
        self.script.push_back((request, cue));
        self
    }

    pub(crate) fn pull(&mut self, number: u32) -> &mut PrFacts {
        self.pulls.get_mut(&number).unwrap()
    }

    pub(crate) fn branch(&mut self, name: &str) -> &mut Branch {
        self.branches.entry(name.into()).or_default()
    }

    pub(crate) fn push(&mut self, number: u32, head: &str) -> &mut Self {
        self.pull(number).head_sha = Some(head.into());
        self.branch(&format!("b{number}")).tip = head.into();
        self
    }

    pub(crate) fn build(&mut self, number: u32, state: &str) -> &mut Self {
        self.pull(number).checks.rows = vec![check("build", state)].into();
        self
    }

    pub(crate) fn base(&mut self, number: u32, base: &str) -> &mut Self {
        self.pull(number).base_ref = base.into();
        self
    }

    pub(crate) fn behind(&mut self, numbers: &[u32]) -> &mut Self {
        numbers.iter().for_each(|number| self.pull(*number).behind = Some(1));
        self
    }

    /// Merges it, which leaves the others of its base behind.
    pub(crate) fn land(&mut self, number: u32) -> &mut Self {
        let pull = self.pull(number);
        (pull.state, pull.queue_entry) = (PrState::Merged, None);
        let base = pull.base_ref.clone();
        self.pulls.values_mut().filter(|it| it.base_ref == base).for_each(|it| it.behind = Some(1));
        self
    }

    pub(crate) fn queue(&mut self) -> &mut Self {
        self.pulls.values_mut().for_each(|pull| pull.has_merge_queue = true);
        self
    }

    pub(crate) fn enter_queue(&mut self, number: u32) -> &mut Self {
        let entry = build!(QueueEntry { position: 1, state: "queued".into() });
        self.pull(number).queue_entry = Some(entry);
        self.queue()
    }

    pub(crate) fn leave_queue(&mut self, number: u32, reason: &str) -> &mut Self {
        self.pull(number).queue_entry = None;
        let removal = QueueRemoval { reason: Some(reason.into()), ..Default::default() };
        self.removals.entry(number).or_default().push(removal);
        self.queue()
    }

    /// The pull request, with the layers beneath it.
    pub(crate) fn facts(&self, number: PrNumber) -> PrFacts {
        let mut facts = self.pulls[&number.0].clone();
        let (mut base, below) = (facts.base_ref.clone(), &mut facts.stack.seen_mut().below);
        while let Some(parent) = self.pulls.values().find(|it| it.head_ref == base) {
            let (number, state, head_ref) = (parent.number, parent.state, base);
            base = parent.base_ref.clone();
            below.insert(0, build!(Layer { number, state, head_ref, base_ref: base.clone() }));
            if state != PrState::Open {
                break;
            }
        }
        facts
    }

    pub(crate) fn advance(self, numbers: &[u32]) -> Story {
        self.run(numbers, |shepherd, numbers| shepherd.advance(numbers))
    }

    pub(crate) fn watch(self, numbers: &[u32], minutes: u32) -> Story {
        self.run(numbers, |shepherd, numbers| shepherd.watch(numbers, MINUTE * minutes, MINUTE))
    }

    fn run(
        self,
        numbers: &[u32],
        call: impl Fn(&Shepherd<Forge>, &[PrNumber]) -> Vec<Landing>,
    ) -> Story {
        let (lanes, wishes) = (self.lanes.clone(), self.wishes.clone());
        let coupled = self.coupled.clone();
        let judge = |facts: &PrFacts| {
            if facts.policy.seen().is_some() {
                return Err("the policy is broken".to_owned());
            }
            let readiness = assess(facts, &ReadinessOptions::default(), Time::default());
            let mut judgement = Judgement::from(readiness);
            judgement.coupled = coupled.clone();
            Ok(judgement)
        };
        let forge = Forge(Mutex::new(self));
        let numbers: Vec<_> = numbers.iter().copied().map(PrNumber).collect();
        let landings = call(&Shepherd::new(&forge, &judge, &forge, lanes, wishes), &numbers);
        let Self { requests, script, .. } = forge.0.into_inner().unwrap();
        assert_eq!(script.front().map(|cue| cue.0), None, "a cue never came: {requests:?}");
        Story { landings, requests }
    }
}

/// What one call did, and what it said.
pub(crate) struct Story {
    pub(crate) landings: Vec<Landing>,
    requests: Vec<String>,
}

impl Story {
    /// The requests that start with any of these words.
    pub(crate) fn requests(&self, words: &[&str]) -> String {
        let requests = self.requests.iter().filter(|it| words.iter().any(|w| it.starts_with(w)));
        requests.cloned().collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn writes(&self) -> String {
        self.requests(&["merge", "enqueue", "update", "retarget", "delete"])
    }

    pub(crate) fn statuses(&self) -> String {
        self.landings.iter().map(|it| it.status.into()).collect::<Vec<&str>>().join(", ")
    }

    /// The status and the detail of the last one named.
    pub(crate) fn ending(&self) -> String {
        let last = self.landings.last().unwrap();
        format!("{}: {}", <&str>::from(last.status), last.detail)
    }
}

/// The arrangement of a table's row.
pub(crate) type Arrange = fn(&mut World);

pub(crate) fn arranged(count: u32, arrange: Arrange) -> World {
    let mut world = World::of(count);
    arrange(&mut world);
    world
}

pub(crate) fn offline() -> Cue {
    Cue::Fail(ForgeError::Unreachable("offline".into()))
}

pub(crate) fn not_now() -> Cue {
    Cue::Refuse(WriteError::NotNow("not now".into()))
}

pub(crate) fn refusal() -> Cue {
    Cue::Refuse(WriteError::Refused("a rule".into()))
}

pub(crate) fn forbidden() -> Cue {
    Cue::Fail(ForgeError::Forbidden("no".into()))
}
