//! The facts that only some pull requests need, fetched when the policy or the reading calls for them.
//!
//! A look-up that fails is a warning: a missing reaction keeps a reviewer awaited, and a missing
//! team trusts nobody. A file is the exception, since its absence may widen trust.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use drover_facts::{Check, PrFacts, PrState, Time};
use drover_forge::ForgeError;
use drover_review::{Policy, Wanted};

use crate::context::Site;
use crate::locate::Repo;
use crate::output;

const ROUND_CAP: &str = "AUTOMATED_REVIEW_ROUNDS";
/// How long one answer about a repository serves all of its pull requests.
const KEPT_FOR: Duration = Duration::from_mins(10);

/// The sites that this run has connected to, and what they have said about their repositories.
#[derive(Default)]
pub(crate) struct Lookups {
    sites: Mutex<Vec<Site>>,
    round_caps: Memo<Option<u32>>,
    teams: Memo<Vec<String>>,
    files: Memo<Option<Vec<u8>>>,
    /// False where the look-up failed, so that CI is then expected.
    lacks_ci: Memo<bool>,
}

impl Lookups {
    pub(crate) fn note(&self, site: &Site) {
        let mut sites = locked(&self.sites);
        if sites.iter().all(|known| known.repo != site.repo) {
            sites.push(site.clone());
        }
    }

    /// Adds what is wanted to the facts and the policy. Facts from a file stay as they are.
    pub(crate) fn complete(&self, facts: &mut PrFacts, mut policy: Policy, now: Time) -> Policy {
        let Some(Site { repo, forge }) = self.site_of(facts) else { return policy };
        let wanted = Wanted::of(facts, &policy, now);
        if wanted.signs {
            match forge.review_extras(facts) {
                Ok(extras) => extras.add_to(facts),
                Err(error) => unread(&format!("the reactions to #{}", facts.number), &error),
            }
        }
        if wanted.round_cap {
            facts.review_round_cap = self.round_caps.get(&repo, ROUND_CAP, || {
                Ok(forge.variable(ROUND_CAP)?.and_then(|value| value.trim().parse().ok()))
            });
        }
        let is_an_agents = |check: &Check| policy.reviewer_of_check(check).is_some();
        let rows = facts.checks.rows.seen();
        if facts.state == PrState::Open && !rows.is_empty() && rows.iter().all(is_an_agents) {
            let ask = || Ok(forge.recent_checks()?.iter().all(is_an_agents));
            facts.repository_runs_ci = Some(!self.lacks_ci.get(&repo, "the signs of CI", ask));
        }
        if wanted.teams {
            let members = |team: &String| self.teams.get(&repo, team, || forge.team_members(team));
            let members: Vec<String> = policy.teams().iter().flat_map(members).collect();
            policy = policy.with_team_members(members);
        }
        policy
    }

    /// A file as it stands on the trunk, where a pull request cannot change it.
    pub(crate) fn trunk_file(
        &self,
        facts: &PrFacts,
        path: &str,
    ) -> Result<Option<Vec<u8>>, ForgeError> {
        if let Some(text) = facts.trunk_files.get(path) {
            return Ok(text.clone().map(String::into_bytes));
        }
        let Some(Site { repo, forge }) = self.site_of(facts) else { return Ok(None) };
        let trunk = facts.trunk();
        self.files.try_get(&repo, &format!("{path} on {trunk}"), || {
            let tip = match facts.base_sha.clone().filter(|_| facts.base_ref == trunk) {
                Some(tip) => Some(tip),
                None => forge.branch(trunk)?.map(|branch| branch.tip),
            };
            tip.map_or(Ok(None), |tip| forge.file_at(&tip, path))
        })
    }

    /// A renamed repository answers under a new name, so a run's only site is taken on trust.
    fn site_of(&self, facts: &PrFacts) -> Option<Site> {
        let mut sites = locked(&self.sites).clone();
        let name = &facts.repository.name_with_owner;
        if sites.len() > 1 {
            sites.retain(|site| site.repo.name.to_string().eq_ignore_ascii_case(name));
        }
        if sites.len() > 1 {
            sites.retain(|site| facts.url.contains(&format!("//{}/", site.repo.host)));
        }
        sites.pop()
    }
}

/// Answers by repository and name.
#[derive(Default)]
struct Memo<T>(Mutex<HashMap<String, (Instant, Answer<T>)>>);

type Answer<T> = Result<T, ForgeError>;

impl<T: Clone + Default> Memo<T> {
    /// A failure is warned of, and gives the default.
    fn get(&self, repo: &Repo, name: &str, ask: impl FnOnce() -> Answer<T>) -> T {
        let ask = || ask().inspect_err(|error| unread(name, error));
        self.try_get(repo, name, ask).unwrap_or_default()
    }

    /// A failure that may pass is not kept.
    fn try_get(&self, repo: &Repo, name: &str, ask: impl FnOnce() -> Answer<T>) -> Answer<T> {
        let (mut known, key) = (locked(&self.0), format!("{repo} {name}"));
        if let Some((_, answer)) = known.get(&key).filter(|(at, _)| at.elapsed() < KEPT_FOR) {
            return answer.clone();
        }
        let answer = ask();
        if !answer.as_ref().is_err_and(ForgeError::is_transient) {
            known.insert(key, (Instant::now(), answer.clone()));
        }
        answer
    }
}

fn unread(what: &str, error: &ForgeError) {
    output::warning(format_args!("going on without {what}: {error}"));
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
