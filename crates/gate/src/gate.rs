//! One repository's gate.

use std::sync::OnceLock;

use drover_facts::{Clock, PrFacts, PrNumber};
use drover_forge::{Forge, ForgeError, Scope};

use crate::error::GateError;
use crate::judgement::Judgement;
use crate::lasting::Lasting;
use crate::lookups::{Known, Lookups};
use crate::options::GateOptions;
use crate::policy::Policies;
use crate::policy_file::{brings_misnamed, check_name, follow_links};
use crate::seen_holds::SeenHolds;

/// Judges the pull requests of one repository. Keep it for a whole job: they share its look-ups.
pub struct Gate<'a> {
    lookups: Lookups<'a>,
    options: GateOptions,
    policies: Policies,
    holds: SeenHolds,
    misuse: OnceLock<GateError>,
}

impl<'a> Gate<'a> {
    /// A gate that has asked nothing yet.
    pub fn new(forge: &'a dyn Forge, clock: &'a dyn Clock, options: GateOptions) -> Self {
        let lookups = Lookups { forge, clock, warn: &|_| {}, known: Known::default() };
        Self {
            lookups,
            options,
            policies: Policies::default(),
            holds: SeenHolds::default(),
            misuse: OnceLock::new(),
        }
    }

    /// Tells `warn` of each look-up that failed without stopping anything.
    #[must_use]
    pub fn on_warning(mut self, warn: &'a (dyn Fn(&str) + Sync)) -> Self {
        self.lookups.warn = warn;
        self
    }

    /// Another gate on the same forge, with some of its options changed.
    #[must_use]
    pub fn varied(&self, change: impl FnOnce(&mut GateOptions)) -> Self {
        let mut options = self.options.clone();
        change(&mut options);
        Self::new(self.forge(), self.clock(), options).on_warning(self.lookups.warn)
    }

    /// Its forge.
    pub fn forge(&self) -> &'a dyn Forge {
        self.lookups.forge
    }

    /// Its clock.
    pub fn clock(&self) -> &'a dyn Clock {
        self.lookups.clock
    }

    /// Reads a pull request, and judges it.
    pub fn read(&self, number: PrNumber) -> Result<Judgement, GateError> {
        self.judge(self.forge().pull_request(number, Scope::Full)?)
    }

    /// Judges a full reading from this gate's forge, such as one of a batch.
    pub fn judge(&self, mut facts: PrFacts) -> Result<Judgement, GateError> {
        let now = self.clock().now();
        self.holds.doubt(&mut facts, now);
        Judgement::make(facts, &self.policies, &self.options, Some(&self.lookups), now)
            .inspect(|it| self.holds.note(it, now))
            .inspect_err(|error| {
                if matches!(error, GateError::Reviewers(_)) {
                    self.misuse.get_or_init(|| error.clone());
                }
            })
    }

    /// Whether merging it would put the policy in `sdlc.yml`, which is not read. It may cost a
    /// request, so ask just before the merge.
    pub fn would_misname_policy(&self, facts: &PrFacts) -> Result<bool, ForgeError> {
        brings_misnamed(facts, &self.lookups)
    }

    /// Follows the links to the policy of facts that are not to be judged. One that has the wrong name
    /// leaves a gap.
    pub fn find_policy(&self, facts: &mut PrFacts) {
        follow_links(facts, Some(&self.lookups));
        if let Err(mistake) = check_name(facts, Some(&self.lookups)) {
            facts.policy.mark_refused(mistake.unnamed());
        }
    }

    /// Why the branch called `name` lasts, if it does, by the default branch's policy.
    pub fn lasts(&self, name: &str) -> Option<Lasting> {
        let (branch, names) =
            (self.forge().branch(name), self.lookups.lasting_names(&self.policies));
        Lasting::of(name, branch.as_ref().map(Option::as_ref), names.as_ref())
    }

    /// An option that a base's policy has shown to be wrong. A driver goes on past a pull request
    /// that it cannot judge, so its caller asks afterwards.
    pub fn misuse(&self) -> Result<(), GateError> {
        self.misuse.get().cloned().map_or(Ok(()), Err)
    }
}
