//! Who reviews, and whose words count.

mod accounts;

use std::sync::Arc;

use drover_facts::{Actor, one_line};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::{BUILT_IN, Definition, ReviewerEntry};

/// The registry of review agents, the reviewers that are asked for, and trust.
///
/// The default knows the built-in agents, asks for none, and trusts them and the repository's
/// owners, members and collaborators. Clones share the definitions and their compiled patterns.
#[derive(Debug, Clone)]
pub struct Policy {
    /// The user's definitions come first, so that they win an account or a check.
    registry: Arc<[Arc<Definition>]>,
    named: Vec<Named>,
    trust: Trust,
    /// Ordinary accounts that stand in for bots, on a forge that has none.
    machine_users: Vec<String>,
}

/// `drover.trust`: who is trusted besides those trusted by default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Trust {
    /// People.
    pub users: Vec<String>,
    /// Bot accounts. A person of the same name is not covered.
    pub bots: Vec<String>,
    /// Bots whose words are never work, even if the registry knows them.
    pub metadata_bots: Vec<String>,
    /// Teams, whose members are looked up on the forge.
    pub teams: Vec<String>,
}

/// Why reviewers and trust make no policy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PolicyError {
    /// A name is not in the registry.
    #[error(
        "unknown reviewer `{}`; use one of {}, or human:<login>, or define it under drover.reviewers",
        one_line(.name), .known.join(", ")
    )]
    UnknownReviewer {
        /// The name as it was given.
        name: String,
        /// The names in the registry.
        known: Vec<String>,
    },
    /// `human:` is not followed by one login.
    #[error("`{}` names nobody; write human:<login>", one_line(.0))]
    NoLogin(String),
    /// Two definitions have one name.
    #[error("reviewer `{0}` is defined twice; keep one definition")]
    DefinedTwice(String),
    /// A bot is both trusted and metadata-only.
    #[error("`{}` is in both trust.bots and trust.metadata_bots; keep it in one", one_line(.0))]
    TrustedAndNot(String),
}

/// A reviewer that is asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Named {
    Agent(String),
    Human(String),
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            registry: Arc::clone(&BUILT_IN),
            named: Vec::new(),
            trust: Trust::default(),
            machine_users: Vec::new(),
        }
    }
}

impl Policy {
    /// The policy of `drover.reviewers` and `drover.trust`.
    pub fn new(reviewers: Vec<ReviewerEntry>, trust: Trust) -> Result<Self, PolicyError> {
        let mut registry: Vec<Arc<Definition>> = Vec::new();
        let mut names = Vec::new();
        for entry in reviewers {
            match entry {
                ReviewerEntry::Name(name) => names.push(name),
                ReviewerEntry::Definition(definition) => {
                    if registry.iter().any(|known| known.name == definition.name) {
                        return Err(PolicyError::DefinedTwice(definition.name.clone()));
                    }
                    if definition.awaited != Some(false) {
                        names.push(definition.name.clone());
                    }
                    registry.push(definition);
                }
            }
        }
        for built_in in BUILT_IN.iter() {
            if registry.iter().all(|known| known.name != built_in.name) {
                registry.push(Arc::clone(built_in));
            }
        }
        Self { registry: registry.into(), ..Self::default() }
            .with_trust(trust)?
            .with_reviewers(&names)
    }

    /// Uses these trust lists in place of the configured ones.
    pub fn with_trust(self, mut trust: Trust) -> Result<Self, PolicyError> {
        for login in trust.users.iter_mut().chain(&mut trust.bots).chain(&mut trust.metadata_bots) {
            *login = Actor::normalise(login);
        }
        match trust.bots.iter().find(|bot| trust.metadata_bots.contains(bot)) {
            Some(bot) => Err(PolicyError::TrustedAndNot(bot.clone())),
            None => Ok(Self { trust, ..self }),
        }
    }

    /// Whether any trust list has an entry.
    pub fn has_trust_lists(&self) -> bool {
        self.trust != Trust::default()
    }

    /// The reviewers that are asked for, spelt as [`ReviewerStatus`](crate::ReviewerStatus) does.
    pub fn reviewers(&self) -> Vec<String> {
        let name = |named: &Named| match named {
            Named::Agent(name) => name.clone(),
            Named::Human(login) => format!("human:{login}"),
        };
        self.named.iter().map(name).collect()
    }

    /// Asks for these reviewers in place of the configured ones, as `--reviewers` does.
    ///
    /// No names at all leave the configured ones in place.
    pub fn with_reviewers(mut self, names: &[String]) -> Result<Self, PolicyError> {
        let mut named = Vec::new();
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let reviewer = self.look_up(name)?;
            if !named.contains(&reviewer) {
                named.push(reviewer);
            }
        }
        if !named.is_empty() {
            self.named = named;
        }
        Ok(self)
    }

    /// The teams of `trust.teams`, as they were written.
    pub fn teams(&self) -> &[String] {
        &self.trust.teams
    }

    /// Trusts the active members of [`teams`](Self::teams). A team that is not looked up adds nobody.
    #[must_use]
    pub fn with_team_members(mut self, logins: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.trust.users.extend(logins.into_iter().map(|login| Actor::normalise(login.as_ref())));
        self
    }

    /// For a forge with no bot accounts, such as Gitea: the bots that the user has named, defined
    /// or listed under `trust` are ordinary accounts there. Call it after
    /// [`with_reviewers`](Self::with_reviewers).
    #[must_use]
    pub fn without_bot_accounts(mut self) -> Self {
        let chosen = self.registry.iter().filter(|agent| {
            self.named.contains(&Named::Agent(agent.name.clone()))
                || !BUILT_IN.iter().any(|built_in| Arc::ptr_eq(built_in, agent))
        });
        let logins = chosen.flat_map(|agent| &agent.logins);
        self.machine_users =
            logins.chain(&self.trust.bots).chain(&self.trust.metadata_bots).cloned().collect();
        self
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = &Definition> {
        self.registry.iter().map(Arc::as_ref)
    }

    pub(crate) fn named(&self) -> &[Named] {
        &self.named
    }

    fn look_up(&self, name: &str) -> Result<Named, PolicyError> {
        if let Some((kind, login)) = name.split_once(':')
            && kind.eq_ignore_ascii_case("human")
        {
            let login = Actor::normalise(login);
            if login.is_empty() || login.contains(|c: char| c.is_whitespace() || c.is_control()) {
                return Err(PolicyError::NoLogin(name.to_owned()));
            }
            return Ok(Named::Human(login));
        }
        let by_name = self.agents().find(|agent| agent.name.eq_ignore_ascii_case(name));
        match by_name.or_else(|| self.agents().find(|agent| agent.is_called(name))) {
            Some(agent) => Ok(Named::Agent(agent.name.clone())),
            None => Err(PolicyError::UnknownReviewer {
                name: name.to_owned(),
                known: self.agents().map(|agent| agent.name.clone()).collect(),
            }),
        }
    }
}
