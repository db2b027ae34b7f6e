//! The facts that only some pull requests need, fetched when the policy or the reading calls for them.
//!
//! A look-up that fails is a warning: a missing reaction keeps a reviewer awaited, and a missing
//! team trusts nobody. A file is the exception, since its absence may widen trust.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use drover_facts::{Check, Clock, PrFacts, PrState, Time};
use drover_forge::{Forge, ForgeError};
use drover_review::{Policy, Wanted};

const ROUND_CAP: &str = "AUTOMATED_REVIEW_ROUNDS";
/// How long one answer about a repository serves all of its pull requests.
const KEPT_FOR: Duration = Duration::from_mins(10);

/// A forge, and what it has said about its repository.
pub(crate) struct Lookups<'a> {
    pub(crate) forge: &'a dyn Forge,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) warn: &'a (dyn Fn(&str) + Sync),
    pub(crate) known: Known,
}

#[derive(Default)]
pub(crate) struct Known {
    round_caps: Memo<Option<u32>>,
    teams: Memo<Vec<String>>,
    files: Memo<Option<Vec<u8>>>,
    /// False where the look-up failed, so that CI is then expected.
    lacks_ci: Memo<bool>,
}

/// Answers by name, each with the time when it was given.
type Memo<T> = Mutex<HashMap<String, (Time, Answer<T>)>>;
type Answer<T> = Result<T, ForgeError>;

impl Lookups<'_> {
    /// Adds what is wanted to the facts and the policy.
    pub(crate) fn complete(&self, facts: &mut PrFacts, mut policy: Policy, now: Time) -> Policy {
        let (forge, known) = (self.forge, &self.known);
        let wanted = Wanted::of(facts, &policy, now);
        if wanted.signs {
            match forge.review_extras(facts) {
                Ok(extras) => extras.add_to(facts),
                Err(error) => self.unread(&format!("the reactions to #{}", facts.number), &error),
            }
        }
        if wanted.round_cap {
            facts.review_round_cap = self.or_default(&known.round_caps, ROUND_CAP, || {
                Ok(forge.variable(ROUND_CAP)?.and_then(|value| value.trim().parse().ok()))
            });
        }
        let is_an_agents = |check: &Check| policy.reviewer_of_check(check).is_some();
        let rows = facts.checks.rows.seen();
        if facts.state == PrState::Open && !rows.is_empty() && rows.iter().all(is_an_agents) {
            let ask = || Ok(forge.recent_checks()?.iter().all(is_an_agents));
            facts.repository_runs_ci =
                Some(!self.or_default(&known.lacks_ci, "the signs of CI", ask));
        }
        if wanted.teams {
            let members =
                |team: &String| self.or_default(&known.teams, team, || forge.team_members(team));
            let members: Vec<String> = policy.teams().iter().flat_map(members).collect();
            policy = policy.with_team_members(members);
        }
        policy
    }

    /// A file as it stands on the trunk, where a pull request cannot change it.
    pub(crate) fn trunk_file(&self, facts: &PrFacts, path: &str) -> Answer<Option<Vec<u8>>> {
        let trunk = facts.trunk();
        self.recall(&self.known.files, &format!("{path} on {trunk}"), || {
            let tip = match facts.base_sha.clone().filter(|_| facts.base_ref == trunk) {
                Some(tip) => Some(tip),
                None => self.forge.branch(trunk)?.map(|branch| branch.tip),
            };
            tip.map_or(Ok(None), |tip| self.forge.file_at(&tip, path))
        })
    }

    /// A failure is warned of, and gives the default.
    fn or_default<T: Clone + Default>(
        &self,
        memo: &Memo<T>,
        name: &str,
        ask: impl FnOnce() -> Answer<T>,
    ) -> T {
        let ask = || ask().inspect_err(|error| self.unread(name, error));
        self.recall(memo, name, ask).unwrap_or_default()
    }

    /// A transient failure is not kept.
    fn recall<T: Clone>(
        &self,
        memo: &Memo<T>,
        name: &str,
        ask: impl FnOnce() -> Answer<T>,
    ) -> Answer<T> {
        let mut known = memo.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, (at, _)| self.clock.since(*at) < KEPT_FOR);
        if let Some((_, answer)) = known.get(name) {
            return answer.clone();
        }
        let answer = ask();
        if !answer.as_ref().is_err_and(ForgeError::is_transient) {
            known.insert(name.to_owned(), (self.clock.now(), answer.clone()));
        }
        answer
    }

    fn unread(&self, what: &str, error: &ForgeError) {
        (self.warn)(&format!("going on without {what}: {error}"));
    }
}
