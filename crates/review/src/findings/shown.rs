//! What a reader was shown of a finding, so that an answer never covers words that came later.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finding::Finding;

/// A digest of each comment that waited for an answer when a finding was read. It can be stored.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Shown(String);

impl Shown {
    /// What `finding` shows now.
    pub fn of(finding: &Finding) -> Self {
        Self(Vec::from_iter(asks(finding)).join(" "))
    }

    /// Whether all that now waits in `finding` was shown. What has since been answered, withdrawn
    /// or deleted does not matter, and neither does boilerplate.
    pub fn covers(&self, finding: &Finding) -> bool {
        asks(finding).is_subset(&self.0.split(' ').collect())
    }
}

fn asks(finding: &Finding) -> BTreeSet<&str> {
    let open = finding.parts.iter().filter(|part| part.is_open());
    open.flat_map(|part| &part.asks).map(String::as_str).collect()
}
