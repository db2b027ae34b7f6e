//! The trust lists that other tools share.

use std::fmt::Display;

use drover_facts::PrFacts;
use drover_review::{Policy, Trust};
use serde::Deserialize;

/// Where the lists are kept, in a repository or in the home folder.
pub const TRUST_FILE: &str = ".agents/trusted-github-actors.yml";

/// The lists of one file.
#[derive(Debug, Clone)]
pub struct TrustLists {
    source: String,
    trust: Trust,
}

/// A file of trust lists cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot use the trust lists in {file}: {problem}")]
pub struct TrustError {
    file: String,
    problem: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `trusted_users:`")]
struct Lists {
    #[serde(alias = "users")]
    trusted_users: Vec<String>,
    #[serde(alias = "bots")]
    trusted_bots: Vec<String>,
    #[serde(alias = "metadata_bots")]
    trusted_metadata_bots: Vec<String>,
    #[serde(alias = "teams")]
    trusted_teams: Vec<String>,
}

impl TrustLists {
    /// Reads the text that was had from `source`, or says why none was.
    pub fn parse(source: &str, text: Result<String, impl Display>) -> Result<Self, TrustError> {
        let text = text.map_err(|error| failed(source, error))?;
        let lists: Lists = drover_config::whole_file(&text)
            .map_err(|mistake| failed(source, mistake.unnamed()))?;
        let trust = Trust {
            users: lists.trusted_users,
            bots: lists.trusted_bots,
            metadata_bots: lists.trusted_metadata_bots,
            teams: lists.trusted_teams,
        };
        Ok(Self { source: source.to_owned(), trust })
    }

    /// Lists that serve every repository trust a team only in its own organisation's.
    pub(crate) fn within(mut self, repository: &str) -> Self {
        let owner = repository.split('/').next().unwrap_or_default();
        self.trust.teams.retain(|team| {
            let organisation = team.trim_start_matches('@').split_once('/');
            organisation.is_some_and(|(organisation, _)| organisation.eq_ignore_ascii_case(owner))
        });
        self
    }

    pub(crate) fn replace_in(self, policy: Policy, facts: &PrFacts) -> Result<Policy, TrustError> {
        let policy = policy.with_trust(self.trust).map_err(|error| failed(&self.source, error))?;
        Ok(for_forge(policy, facts))
    }
}

pub(crate) fn for_forge(policy: Policy, facts: &PrFacts) -> Policy {
    if facts.repository.has_no_bot_accounts { policy.without_bot_accounts() } else { policy }
}

fn failed(source: &str, problem: impl Display) -> TrustError {
    TrustError { file: source.to_owned(), problem: problem.to_string() }
}
