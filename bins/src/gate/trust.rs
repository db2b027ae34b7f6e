//! The trust lists that other tools share: `trusted-github-actors.yml`.

use std::path::Path;

use drover_facts::{PrFacts, decode_text};
use drover_forge::ForgeError;
use drover_review::{Policy, Trust};
use serde::Deserialize;

use crate::context::Context;
use crate::error::Error;
use crate::input;

const FILE: &str = ".agents/trusted-github-actors.yml";
const VARIABLE: &str = "AGENT_WORKFLOWS_TRUST_CONFIG";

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

/// The policy with the first lists that are found: the flag's, `drover.trust`, the trunk's file,
/// the variable's file, then the one in the home folder. They are never merged.
///
/// A source that cannot be read is not passed over, since the next may trust more. It leaves a gap
/// in the facts' policy, which holds readiness.
pub(super) fn apply(
    context: &Context,
    flag: Option<&Path>,
    facts: &mut PrFacts,
    policy: Policy,
) -> Result<Policy, Error> {
    let (source, trust) = match flag {
        Some(path) => local(path)?,
        None if policy.has_trust_lists() || facts.policy.gap().is_some() => return Ok(policy),
        None => match discover(context, facts, &policy)? {
            Some(found) => found,
            None => return Ok(policy),
        },
    };
    let policy = policy.with_trust(trust).map_err(|error| failed(&source, error))?;
    Ok(if facts.repository.has_no_bot_accounts { policy.without_bot_accounts() } else { policy })
}

fn discover(
    context: &Context,
    facts: &mut PrFacts,
    policy: &Policy,
) -> Result<Option<(String, Trust)>, Error> {
    // Among the repository's own people no list changes anything, which saves the request.
    if policy.hears_outsiders(facts) {
        let source = format!("{FILE} on {}", facts.trunk());
        match context.lookups.trunk_file(facts, FILE) {
            Ok(None) => {}
            Ok(Some(bytes)) => {
                let text = decode_text(&bytes).map_err(|error| failed(&source, error))?;
                return parse(source, &text).map(Some);
            }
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
    let at_home = context.environment.path("HOME").map(|home| home.join(FILE));
    let path = context.environment.path(VARIABLE).or(at_home.filter(|path| path.exists()));
    let Some((source, mut trust)) = path.as_deref().map(local).transpose()? else {
        return Ok(None);
    };
    // These lists serve every repository, so a team counts only for its own organisation's.
    let owner = facts.repository.name_with_owner.split('/').next().unwrap_or_default();
    trust.teams.retain(|team| {
        let organisation = team.trim_start_matches('@').split_once('/');
        organisation.is_some_and(|(organisation, _)| organisation.eq_ignore_ascii_case(owner))
    });
    Ok(Some((source, trust)))
}

fn local(path: &Path) -> Result<(String, Trust), Error> {
    let source = path.display().to_string();
    let text = input::text(path).map_err(|error| failed(&source, error))?;
    parse(source, &text)
}

fn parse(source: String, text: &str) -> Result<(String, Trust), Error> {
    let lists: Lists =
        drover_config::whole_file(text).map_err(|mistake| failed(&source, mistake.unnamed()))?;
    let trust = Trust {
        users: lists.trusted_users,
        bots: lists.trusted_bots,
        metadata_bots: lists.trusted_metadata_bots,
        teams: lists.trusted_teams,
    };
    Ok((source, trust))
}

fn failed(source: &str, problem: impl std::fmt::Display) -> Error {
    Error::Failed(format!("cannot use the trust lists in {source}: {problem}"))
}
