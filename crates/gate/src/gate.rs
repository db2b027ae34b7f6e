//! One repository's gate.

use std::sync::{Mutex, OnceLock, PoisonError};

use drover_facts::{Clock, PolicyFile, PrFacts, PrNumber};
use drover_forge::{Forge, Scope};

use crate::error::GateError;
use crate::judgement::{Judgement, policy_of};
use crate::lookups::{Known, Lookups};
use crate::options::GateOptions;
use crate::settings::Settings;

/// Judges the pull requests of one repository. Keep it for a whole job: they share its look-ups.
pub struct Gate<'a> {
    lookups: Lookups<'a>,
    options: GateOptions,
    /// Compiling a policy is dear, and a fleet has few.
    policies: Mutex<Vec<(Option<PolicyFile>, Settings)>>,
    misuse: OnceLock<GateError>,
}

const POLICIES_KEPT: usize = 8;

impl<'a> Gate<'a> {
    /// A gate that has asked nothing yet.
    pub fn new(forge: &'a dyn Forge, clock: &'a dyn Clock, options: GateOptions) -> Self {
        let lookups = Lookups { forge, clock, warn: &|_| {}, known: Known::default() };
        Self { lookups, options, policies: Mutex::default(), misuse: OnceLock::new() }
    }

    /// Tells `warn` of each look-up that failed without stopping anything.
    #[must_use]
    pub fn on_warning(mut self, warn: &'a (dyn Fn(&str) + Sync)) -> Self {
        self.lookups.warn = warn;
        self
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
    pub fn judge(&self, facts: PrFacts) -> Result<Judgement, GateError> {
        let (settings, now) = (self.policy_of(&facts)?, self.clock().now());
        Judgement::make(facts, settings, &self.options, Some(&self.lookups), now).inspect_err(
            |error| {
                if matches!(error, GateError::Reviewers(_)) {
                    self.misuse.get_or_init(|| error.clone());
                }
            },
        )
    }

    /// An option that a base's policy has shown to be wrong. A driver goes on past a pull request
    /// that it cannot judge, so its caller asks afterwards.
    pub fn misuse(&self) -> Result<(), GateError> {
        self.misuse.get().cloned().map_or(Ok(()), Err)
    }

    fn policy_of(&self, facts: &PrFacts) -> Result<Settings, GateError> {
        let mut known = self.policies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, settings)) = known.iter().find(|(file, _)| file == facts.policy.seen()) {
            return Ok(settings.clone());
        }
        let settings = policy_of(facts)?;
        known.truncate(POLICIES_KEPT - 1);
        known.insert(0, (facts.policy.seen().clone(), settings.clone()));
        Ok(settings)
    }
}
