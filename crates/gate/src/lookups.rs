//! The facts that only some pull requests need, fetched when the policy or the reading calls for them.
//!
//! A look-up that fails is a warning: a missing reaction keeps a reviewer awaited, and a missing
//! team trusts nobody. A file is the exception, since its absence may widen trust.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use drover_classify::{Dependency, ReadinessOptions, WantedFacts};
use drover_facts::{Checks, CiSigns, Clock, CommitChecks, PrFacts, Section, Sha, Time, build};
use drover_forge::{Forge, ForgeError};
use drover_review::{Policy, Wanted};

const ROUND_CAP: &str = "AUTOMATED_REVIEW_ROUNDS";
/// How long one answer about a repository serves all of its pull requests.
const KEPT_FOR: Duration = Duration::from_mins(10);
/// The same for the checks of a base's tip, which a re-run can change at any time.
const TIP_KEPT_FOR: Duration = Duration::from_secs(10);
/// How far back a base is searched for the failure that a pull request inherited.
const HISTORY: usize = 10;
/// Anybody can write a description, and each dependency costs a request.
const MOST_DEPENDENCIES: usize = 20;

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
    changes: Memo<bool>,
    files: Memo<Option<Vec<u8>>>,
    signs: Memo<CiSigns>,
    histories: Memo<Vec<CommitChecks>>,
    tips: Memo<Checks>,
    writers: Memo<bool>,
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
        if wanted.teams {
            let members =
                |team: &String| self.or_default(&known.teams, team, || forge.team_members(team));
            let members: Vec<String> = policy.teams().iter().flat_map(members).collect();
            policy = policy.with_team_members(members);
        }
        policy
    }

    /// Adds what readiness hinges on, once it is known who is trusted.
    pub(crate) fn complete_for_readiness(
        &self,
        facts: &mut PrFacts,
        options: &ReadinessOptions,
        now: Time,
    ) {
        let wanted = WantedFacts::of(facts, options, now);
        wanted.pushes_since.into_iter().for_each(|since| self.add_pushes(facts, since));
        if wanted.ci_signs {
            match self.ci_signs(facts) {
                Ok(signs) => facts.ci_signs = Some(signs),
                // An outside status must not pass for CI because of a hiccup.
                Err(error) if error.is_transient() && !facts.checks.rows.seen().is_empty() => {
                    facts.checks.runs.mark_unknown(format!("the repository's usual CI: {error}"));
                }
                Err(error) => self.unread("the signs of CI", &error),
            }
        }
        if let Some(tip) = facts.base_sha.as_ref().filter(|_| wanted.base_history) {
            match self.history(tip) {
                Ok(history) => facts.base_history = history,
                // A hiccup must not have a fixer called for the base's failure.
                Err(error) if error.is_transient() => {
                    facts.checks.runs.mark_unknown(format!("the checks of the base: {error}"));
                }
                Err(_) => {}
            }
        }
        facts.dependencies = (wanted.dependencies.iter().take(MOST_DEPENDENCIES))
            .filter_map(|dependency| self.state_of(dependency))
            .collect();
        for login in wanted.writers {
            match self
                .recall(&self.known.writers, &login, KEPT_FOR, || self.forge.may_write(&login))
            {
                Ok(may_write) => _ = facts.may_write.insert(login, may_write),
                Err(error) if error.is_transient() => {
                    facts.activity.mark_unknown(format!("whether {login} may lift a hold: {error}"))
                }
                Err(error) => self.unread(&format!("the permissions of {login}"), &error),
            }
        }
    }

    /// A forge with no merge state is searched through the head's own commits and workflows too, so
    /// that there an answer with no sign at all serves only that head.
    fn ci_signs(&self, facts: &PrFacts) -> Answer<CiSigns> {
        let ask = |name: &str| {
            self.recall(&self.known.signs, name, KEPT_FOR, || self.forge.ci_signs(facts))
        };
        let mut is_own = false;
        let shared = self.recall(&self.known.signs, "", KEPT_FOR, || {
            is_own = true;
            self.forge.ci_signs(facts)
        })?;
        let is_blank = shared == CiSigns::default() && facts.merge_state_status.is_none();
        match facts.head_sha.as_ref().filter(|_| is_blank && !is_own) {
            Some(head) => ask(head.as_str()),
            None => Ok(shared),
        }
    }

    /// Where it may not be read, a failure is taken to be the pull request's own.
    fn history(&self, tip: &Sha) -> Answer<Vec<CommitChecks>> {
        let (forge, known) = (self.forge, &self.known);
        let name = format!("the checks of the base at {}", tip.short());
        let mut just_read = None;
        let history = self.recall(&known.histories, &name, KEPT_FOR, || {
            let history = forge.recent_commits(tip, HISTORY)?;
            just_read = history.first().map(|it| it.checks.clone());
            Ok(history)
        });
        let newest = self.recall(&known.tips, &name, TIP_KEPT_FOR, || {
            let whole = just_read.filter(|checks| checks.rows.known().is_some());
            whole
                .map_or_else(|| forge.checks_of(tip), Ok)
                .inspect_err(|error| self.unread(&name, error))
        });
        let checks = newest?;
        let mut history = match history {
            Err(error) if error.is_transient() => return Err(error),
            history => history.unwrap_or_default(),
        };
        match history.first_mut() {
            Some(newest) => newest.checks = checks,
            None => history.push(build!(CommitChecks { sha: tip.clone(), checks })),
        }
        Ok(history)
    }

    /// It is never remembered, since the same run may be about to merge it.
    fn state_of(&self, dependency: &Dependency) -> Option<drover_facts::Dependency> {
        let Dependency::Pull { repository, number } = dependency else { return None };
        let mut state = Section::default();
        match repository.parse().map_or(Ok(None), |repo| self.forge.pull_state(&repo, *number)) {
            Ok(found) => state = found.into(),
            Err(error) if error.is_transient() => state.mark_unknown(error.to_string()),
            Err(error) => state.mark_refused(error.to_string()),
        }
        Some(build!(drover_facts::Dependency { name: dependency.to_string(), state }))
    }

    /// A file as it stands on the trunk, where a pull request cannot change it.
    pub(crate) fn trunk_file(&self, facts: &PrFacts, path: &str) -> Answer<Option<Vec<u8>>> {
        let trunk = facts.trunk();
        self.recall(
            &self.known.files,
            &format!(
                "{path} on {trunk} {:?}",
                facts.base_sha.as_ref().filter(|_| facts.base_ref == trunk)
            ),
            KEPT_FOR,
            || {
                let tip = match facts.base_sha.clone().filter(|_| facts.base_ref == trunk) {
                    Some(tip) => Some(tip),
                    None => self.forge.branch(trunk)?.map(|branch| branch.tip),
                };
                tip.map_or(Ok(None), |tip| self.forge.file_at(&tip, path))
            },
        )
    }

    /// Whether a pull request changes a file, or moves it.
    pub(crate) fn changes(&self, facts: &PrFacts, path: &str) -> Answer<bool> {
        let name = format!("{path} in {:?} against {}", facts.head_sha, facts.base_ref);
        self.recall(&self.known.changes, &name, KEPT_FOR, || {
            let files = self.forge.file_changes(facts.number)?;
            Ok(files.iter().any(|file| file.names().any(|name| name == path)))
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
        self.recall(memo, name, KEPT_FOR, ask).unwrap_or_default()
    }

    /// A transient failure is not kept.
    fn recall<T: Clone>(
        &self,
        memo: &Memo<T>,
        name: &str,
        kept_for: Duration,
        ask: impl FnOnce() -> Answer<T>,
    ) -> Answer<T> {
        let mut known = memo.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, (at, _)| self.clock.since(*at) < kept_for);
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
