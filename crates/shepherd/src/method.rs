//! How a pull request's commits reach the base.

use drover_facts::{MergeMethod, PrFacts};

/// The base allows no method that would do.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum NoMethod {
    #[error("{0} allows none of squash, merge and rebase; allow one, or merge it by hand")]
    NoneAllowed(String),
    #[error("{} is not allowed here; try --method {}", wanted.as_str(), allowed.as_str())]
    NotAllowed { wanted: MergeMethod, allowed: MergeMethod },
}

/// The one that is wanted, else the first that is allowed.
pub fn method(facts: &PrFacts, wanted: Option<MergeMethod>) -> Result<MergeMethod, NoMethod> {
    let by_rules = facts.rules.seen().merge_methods.as_ref();
    let mut allowed = facts.repository.merge_methods.clone();
    allowed.retain(|method| by_rules.is_none_or(|methods| methods.contains(method)));
    match (wanted, allowed.iter().min()) {
        (_, None) => Err(NoMethod::NoneAllowed(facts.base_ref.clone())),
        (None, Some(first)) => Ok(*first),
        (Some(wanted), _) if allowed.contains(&wanted) => Ok(wanted),
        (Some(wanted), Some(&allowed)) => Err(NoMethod::NotAllowed { wanted, allowed }),
    }
}
