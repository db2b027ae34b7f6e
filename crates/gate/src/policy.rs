//! Which policy governs a pull request, and what a mistake in it or in the head's own holds.

use std::sync::{Mutex, PoisonError};

use drover_config::Mistake;
use drover_facts::{PrFacts, PrState};

use crate::lookups::Lookups;
use crate::policy_file::{check_name, clears_misnamed, follow_links};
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
        let paths = follow_links(facts, lookups);
        let named = check_name(facts, lookups);
        let file = facts.policy.seen().clone();
        let (ours, theirs) = (file.as_ref().map(|it| &it.text), facts.head_policy.seen().as_ref());
        let is_misnamed = named.is_err();
        let base = named.and_then(|()| self.parse(ours));
        let is_comparable = facts.state == PrState::Open && facts.head_policy.gap().is_none();
        let head = (is_comparable && ours != theirs).then(|| self.parse(theirs));
        // A head that trails the base differs from it too, and its merge leaves the file alone.
        let changes = |path: &String| lookups.map_or(Ok(true), |it| it.changes(facts, path));
        let changes_it =
            || paths.iter().map(changes).find(|it| *it != Ok(false)).unwrap_or(Ok(false));
        match base {
            Ok(mut settings) => {
                settings.merge.eligibility.count_as_policy(&paths[1..]);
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
                let branch = file.map_or_else(|| facts.trunk().to_owned(), |it| it.branch);
                let mistake = format!("{mistake} (as it stands on {branch})");
                let mends = matches!(head, Some(Ok(_))) && changes_it() == Ok(true)
                    || is_misnamed
                        && is_comparable
                        && self.parse(theirs).is_ok()
                        && clears_misnamed(facts, lookups);
                if !mends {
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
