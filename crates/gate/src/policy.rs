//! Which policy governs a pull request, and what a mistake in it or in the head's own holds.

use std::sync::{Mutex, PoisonError};

use drover_config::{FILE_NAME, Mistake};
use drover_facts::{PrFacts, PrState};

use crate::lookups::Lookups;
use crate::settings::Settings;

const TEXTS_KEPT: usize = 8;

/// The texts that have been parsed. Compiling a policy is dear, and a fleet has few.
#[derive(Default)]
pub(crate) struct Policies(Mutex<Vec<(String, Result<Settings, Mistake>)>>);

impl Policies {
    /// The base's settings; or the defaults, and the mistake that keeps them from being read.
    ///
    /// A mistake leaves a gap in the facts, which holds readiness: the base's holds every pull
    /// request but one that mends it, and a head's holds the one that would bring it in.
    pub(crate) fn governing(
        &self,
        facts: &mut PrFacts,
        lookups: Option<&Lookups<'_>>,
    ) -> (Settings, Option<String>) {
        let file = facts.policy.seen().clone();
        let (ours, theirs) = (file.as_ref().map(|it| &it.text), facts.head_policy.seen().as_ref());
        let base = self.parse(ours);
        let is_comparable = facts.state == PrState::Open && facts.head_policy.gap().is_none();
        let head = (is_comparable && ours != theirs).then(|| self.parse(theirs));
        // A head that trails the base differs from it too, and its merge leaves the file alone.
        let changes_it = || lookups.map_or(Ok(true), |lookups| lookups.changes(facts, FILE_NAME));
        match base {
            Ok(settings) => {
                if let Some(Err(mistake)) = head {
                    match changes_it() {
                        Ok(true) => facts.head_policy.mark_refused(mistake.to_string()),
                        Ok(false) => {}
                        Err(error) => error.mark(&mut facts.head_policy),
                    }
                }
                (settings, None)
            }
            Err(mistake) => {
                let branch = file.map(|it| it.branch).unwrap_or_default();
                let mistake = format!("{mistake} (as it stands on {branch})");
                if !(matches!(head, Some(Ok(_))) && changes_it() == Ok(true)) {
                    let cure = "only a pull request that mends it can merge";
                    facts.policy.mark_refused(format!("{mistake}; {cure}"));
                }
                (Settings::default(), Some(mistake))
            }
        }
    }

    pub(crate) fn parse(&self, text: Option<&String>) -> Result<Settings, Mistake> {
        let Some(text) = text else { return Ok(Settings::default()) };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, settings)) = known.iter().find(|(known, _)| known == text) {
            return settings.clone();
        }
        let settings = Settings::parse(text);
        known.truncate(TEXTS_KEPT - 1);
        known.insert(0, (text.clone(), settings.clone()));
        settings
    }
}
