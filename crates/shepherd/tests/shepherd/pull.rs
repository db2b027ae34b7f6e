//! A pull request to tell stories with.

use drover_facts::{
    Check, Layer, MergeMethod, MergeState, Mergeable, NativeStack, PrFacts, PrNumber, PrState,
    Time, build,
};
use drover_forge::QueueRemoval;
use drover_gate::{GateOptions, Judgement};
use drover_shepherd::{MergeOptions, MergeStep, next_step};
use proptest::test_runner::{Config, RngSeed};

pub(crate) const HEAD: &str = "aaaaaaaa";

/// Everything that a step depends on.
#[derive(Debug)]
pub(crate) struct Case {
    pub(crate) facts: PrFacts,
    pub(crate) options: MergeOptions,
    pub(crate) removals: Vec<QueueRemoval>,
}

impl Case {
    /// Number 38, ready to merge into `main`.
    pub(crate) fn green() -> Self {
        let mut facts = build!(PrFacts {
            number: PrNumber(38),
            base_ref: "main".into(),
            head_ref: "feature".into(),
            head_sha: Some(HEAD.into()),
            mergeable: Mergeable::Mergeable,
            merge_state_status: Some(MergeState::Clean),
            behind: Some(0),
        });
        facts.repository.merge_methods =
            vec![MergeMethod::Rebase, MergeMethod::Merge, MergeMethod::Squash];
        let mut case = Self { facts, options: MergeOptions::default(), removals: vec![] };
        case.check("build", "success");
        case
    }

    pub(crate) fn check(&mut self, name: &str, state: &str) -> &mut Self {
        self.facts.checks.rows.seen_mut().push(check(name, state));
        self
    }

    /// Slips a layer in directly beneath it. Layers are numbered from 1, bottom first.
    pub(crate) fn stand_on(&mut self, state: PrState) -> &mut Self {
        let below = &mut self.facts.stack.seen_mut().below;
        let number = PrNumber((below.len() + 1).try_into().unwrap());
        let head_ref = format!("layer-{number}");
        let base_ref = std::mem::replace(&mut self.facts.base_ref, head_ref.clone());
        below.push(build!(Layer { number, state, head_ref, base_ref }));
        self
    }

    pub(crate) fn native(&mut self) -> &mut Self {
        let native = build!(NativeStack { number: 7, base_ref: "main".into() });
        self.facts.stack.seen_mut().native = Some(native);
        self
    }

    pub(crate) fn queue(&mut self) -> &mut Self {
        self.facts.has_merge_queue = true;
        self
    }

    pub(crate) fn left_queue(&mut self, reason: &str) -> &mut Self {
        self.removals.push(QueueRemoval { reason: Some(reason.into()), ..Default::default() });
        self.queue()
    }

    pub(crate) fn judgement(&self) -> Judgement {
        Judgement::of_saved(self.facts.clone(), &GateOptions::default(), Time::default()).unwrap()
    }

    pub(crate) fn step(&self) -> MergeStep {
        next_step(&self.judgement(), &self.options, &self.removals)
    }
}

pub(crate) fn check(name: &str, state: &str) -> Check {
    build!(Check { name: name.into(), state: state.into() })
}

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(38), failure_persistence: None, ..Config::default() }
}
