//! What shows whether the forge itself is well.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Sha;

/// The latest workflow runs of one branch, on any of its heads.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchRuns {
    /// The runs, newest first.
    pub runs: Vec<BranchRun>,
    /// Whether there may be older ones.
    pub truncated: bool,
}

/// One workflow run of a branch.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchRun {
    /// The commit that it ran on.
    pub head: Sha,
    /// The workflow's name.
    pub workflow: String,
    /// What started it, such as `pull_request`.
    pub event: String,
}

/// The summary of a status site.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatusPage {
    /// Its overall word: `none`, `minor`, `major` or `critical`.
    pub indicator: String,
    /// The services that it reports on.
    pub components: Vec<Component>,
    /// Its incidents.
    pub incidents: Vec<Incident>,
}

/// One service on a status site.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Component {
    /// Its name.
    pub name: String,
    /// Its state, such as `operational` or `partial_outage`.
    pub status: String,
}

/// One incident on a status site.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Incident {
    /// Its headline.
    pub name: String,
    /// Its progress, such as `investigating` or `resolved`.
    pub status: String,
    /// The services that it names.
    pub components: Vec<Component>,
}
