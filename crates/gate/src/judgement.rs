//! From facts and a policy to a judgement.

use drover_classify::{CheckReading, Readiness, assess, read_checks};
use drover_facts::{PrFacts, PrState, Sha, Time, decode_text};
use drover_forge::{Branch, ForgeError};
use drover_review::Policy;

use crate::error::GateError;
use crate::lasting::Lasting;
use crate::lookups::Lookups;
use crate::options::GateOptions;
use crate::policy::Policies;
use crate::settings::Settings;
use crate::trust::{TRUST_FILE, TrustError, TrustLists};

/// One pull request, judged.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// What was read, with every look-up that it called for.
    pub facts: PrFacts,
    /// The base's policy, with the trust lists and the caller's options.
    pub settings: Settings,
    /// Why the defaults stand in for that policy, if it is invalid.
    pub policy_mistake: Option<String>,
    /// Whether it may merge.
    pub readiness: Readiness,
    /// The time as of which it was judged.
    pub at: Time,
}

impl Judgement {
    /// Judges facts that were saved, as of when they were read. No forge is asked.
    pub fn of_saved(facts: PrFacts, options: &GateOptions, now: Time) -> Result<Self, GateError> {
        Self::make(facts, &Policies::default(), options, None, now)
    }

    /// The same, but ready only if the head is this commit, where one is given.
    #[must_use]
    pub fn expecting(mut self, head: Option<&Sha>) -> Self {
        if head.is_some() {
            self.settings.readiness.expected_head = head.cloned();
            self.readiness = assess(&self.facts, &self.settings.readiness, self.at);
        }
        self
    }

    /// The reading of its checks that readiness rests on.
    pub fn checks(&self) -> CheckReading {
        read_checks(&self.facts, &self.settings.readiness.checks, self.review_policy(), self.at)
    }

    /// Why a branch that the caller has read lasts under this pull request's policy, if it does.
    pub fn lasts(&self, name: &str, branch: Option<&Branch>) -> Option<Lasting> {
        // The mend of a broken policy is judged by the defaults; any other mistake leaves a gap.
        let gap = self.facts.policy.gap().map(|gap| ForgeError::Unusable(gap.to_owned()));
        Lasting::of(name, Ok(branch), gap.as_ref().map_or(Ok(&self.settings.merge.lasting), Err))
    }

    /// Who reviews, and whose words count.
    pub fn review_policy(&self) -> &Policy {
        &self.settings.readiness.review
    }

    pub(crate) fn make(
        mut facts: PrFacts,
        policies: &Policies,
        options: &GateOptions,
        lookups: Option<&Lookups<'_>>,
        now: Time,
    ) -> Result<Self, GateError> {
        let at = facts.read_at.unwrap_or(now);
        lookups.inspect(|lookups| lookups.find_footing(&mut facts, policies));
        let (settings, policy_mistake) = policies.governing(&mut facts, lookups);
        let mut settings = options.lay_over(settings, &facts)?;
        let mut review = settings.readiness.review;
        if let Some(lists) = trust_lists(&mut facts, &review, options, lookups)? {
            review = lists.replace_in(review, &facts)?;
        }
        if let Some(lookups) = lookups {
            review = lookups.complete(&mut facts, review, at);
        }
        settings.readiness.review = review;
        if let Some(lookups) = lookups {
            lookups.complete_for_readiness(&mut facts, &settings.readiness, at);
        }
        let mut readiness = assess(&facts, &settings.readiness, at);
        let mended = policy_mistake
            .iter()
            .filter(|_| facts.state == PrState::Open && facts.policy.gap().is_none());
        readiness
            .notes
            .extend(mended.map(|it| format!("judged by the defaults, since it mends {it}")));
        Ok(Self { facts, settings, policy_mistake, readiness, at })
    }
}

/// The first lists that are found: the caller's, `drover.trust`, the trunk's file, then the user's
/// own. They are never merged.
///
/// A source that cannot be read is not passed over, since the next may trust more. It leaves a gap
/// in the facts' policy, which holds readiness.
fn trust_lists(
    facts: &mut PrFacts,
    policy: &Policy,
    options: &GateOptions,
    lookups: Option<&Lookups<'_>>,
) -> Result<Option<TrustLists>, TrustError> {
    if options.trust.is_some() || policy.has_trust_lists() || facts.policy.gap().is_some() {
        return Ok(options.trust.clone());
    }
    // Among the repository's own people no list changes anything, which saves the request.
    if policy.hears_outsiders(facts) {
        let source = format!("{TRUST_FILE} on {}", facts.trunk());
        let file = match facts.trunk_files.get(TRUST_FILE) {
            Some(text) => Ok(text.clone().map(String::into_bytes)),
            None => lookups.map_or(Ok(None), |lookups| lookups.trunk_file(facts, TRUST_FILE)),
        };
        match file {
            Ok(None) => {}
            Ok(Some(bytes)) => return TrustLists::parse(&source, decode_text(&bytes)).map(Some),
            Err(error) => {
                let reason = format!("its trust lists in {source}: {error}");
                match error {
                    ForgeError::Forbidden(_) => facts.policy.mark_refused(reason),
                    _ => facts.policy.mark_unknown(reason),
                }
                return Ok(None);
            }
        }
    }
    let own = options.fallback_trust.clone().transpose()?;
    Ok(own.map(|lists| lists.within(&facts.repository.name_with_owner)))
}
