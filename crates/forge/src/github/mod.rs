//! The GitHub adapter.
//!
//! These points rest on public reports or on inference. Each is followed by what happens if it is wrong.
//!
//! - A change of base shows in the timeline. *Checks that ran against the old base count.*
//! - REST shows protection that GraphQL hides from an exempt admin. *The branch is taken for unprotected.*
//! - A fork's `refs/pull/N/head` can be compared with the base. *How far it is behind is unknown.*
//! - Any reader sees a branch's required checks. *A missing one is not named; `BLOCKED` still holds the
//!   merge.*
//! - A run that awaits approval or fails to start shows as a check suite. *It is missed, unless it is
//!   required or no other check reports.*
//! - A ref under `refs/drover/` may be pushed, as other tools do with theirs. *No lease can be taken.*
//! - A job's id is its check run's. *`pr-logs` finds no log.*
//! - A review comment was published with its review. *Only its time is wrong.*
//! - A bot's reaction carries its login. *That reviewer is awaited until its deadline.*
//! - Timeouts, rate limits and unknown fields are worded as reported. *The read fails, and is not retried.*
//! - So are refusals, and a 404 to a write means no access. *The advice is wrong, or 11 and 26 are
//!   swapped.*
//! - `stacks` answers 403 or 404 where it is off, and `merge-async` follows its reference. *`pr-stack`
//!   fails or gives 10 for 11, and a native stack does not merge.*
//! - A merged pull request's head stays at the merged commit. *Newer commits could be taken for landed.
//!   Each deletion prints what restores it.*
//! - `updateRefs` deletes a branch only at the given commit. *If it is refused, the tip is compared and the
//!   deletion has no pin.*
//! - A queue removal's reason is `merged`, `manual`, `merge_conflict`, `failed_checks` or
//!   `checks_timed_out`. *Another counts as an ejection, so a person's removal could be undone once.*
//! - The timeline lists a commit after the queue removals before its push. *An old head's ejection counts
//!   against the new head.*
//! - A branch's activity names who pushed, and when. *A label's authority cannot be confirmed, so nothing
//!   merges by it.*
//! - Git's `receive-pack` greeting is refused to a token that may not push. *`pr-doctor` passes it, and the
//!   first write fails.*
//! - A branch's name finds its runs, and the status page keeps its components' names. *`pr-health` compares
//!   another fork's runs, or sees no incident.*

mod changes;
mod ci;
mod comments;
mod compare;
mod document;
mod graphql;
mod landing;
mod opening;
mod pages;
mod probe;
mod reactions;
mod read;
mod rest;
mod reviews;
mod wire;

use std::sync::Mutex;

use url::Url;

use crate::http::Http;
use crate::{Connection, RepoName};

/// One repository on GitHub or a GitHub Enterprise server.
pub struct GitHub {
    http: Http,
    graphql_url: Url,
    repo: RepoName,
    /// The fields that this host has said it does not have.
    lacked: Mutex<Vec<&'static str>>,
    load: read::Load,
}

impl GitHub {
    /// An adapter for `repo`. Nothing is sent until it is asked something.
    pub fn new(connection: Connection, repo: RepoName) -> Self {
        let graphql_url = connection.graphql_url.clone().unwrap_or_else(|| {
            let mut url = connection.api_url.clone();
            let root = url.path().trim_end_matches('/').trim_end_matches("/v3").to_owned();
            url.set_path(&format!("{root}/graphql"));
            url
        });
        Self {
            http: Http::new(connection),
            graphql_url,
            repo,
            lacked: Mutex::default(),
            load: read::Load::default(),
        }
    }
}

crate::adapter::impl_forge!(GitHub);
