//! The commits that one side has and the other lacks.

use drover_facts::Sha;
use serde_json::Value;

use super::GitHub;
use super::graphql::decode;
use super::rest::PAGE_SIZE;
use crate::{CommitAuthor, ForgeError, PullCommit};

impl GitHub {
    pub(crate) fn contains(&self, tip: &Sha, commit: &Sha) -> Result<bool, ForgeError> {
        Ok(decode::<u64>(&self.compare(tip, commit, 1)?["behind_by"])? == 0)
    }

    pub(crate) fn commits_between(
        &self,
        tip: &Sha,
        other: &Sha,
    ) -> Result<Vec<PullCommit>, ForgeError> {
        let found = self.compare(tip, other, PAGE_SIZE)?;
        let commits: Vec<Value> = decode(&found["commits"])?;
        if commits.len() < decode(&found["ahead_by"])? {
            return Err(ForgeError::Unsupported(
                "compare branches that are over 100 commits apart",
            ));
        }
        commits.iter().map(commit).collect()
    }

    fn compare(&self, tip: &Sha, other: &Sha, size: usize) -> Result<Value, ForgeError> {
        let request = self.get(&["compare", &format!("{other}...{tip}")]).query("per_page", size);
        self.http.exchange(&request, |reply| reply.success()?.json())
    }
}

fn commit(wire: &Value) -> Result<PullCommit, ForgeError> {
    let text = |pointer| wire.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let parents: Vec<Value> = decode(&wire["parents"])?;
    Ok(PullCommit {
        sha: decode(&wire["sha"])?,
        committed_at: decode(&wire["commit"]["committer"]["date"])?,
        message: text("/commit/message").unwrap_or_default(),
        parents: parents
            .iter()
            .take(2)
            .map(|parent| decode(&parent["sha"]))
            .collect::<Result<_, _>>()?,
        author: CommitAuthor {
            name: text("/commit/author/name").unwrap_or_default(),
            email: text("/commit/author/email").unwrap_or_default(),
            login: text("/author/login"),
        },
    })
}
