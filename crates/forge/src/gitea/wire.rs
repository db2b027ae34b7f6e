//! Gitea's JSON, as far as it is used. Go writes an empty list as `null`.

use drover_facts::{Actor, MergeMethod, PrNumber, PrState, Sha, Time};
use serde::Deserialize;

/// Stands in for every deleted account.
const GHOST_ID: i64 = -1;
/// The account that workflows act as. Any other bot is an ordinary user to the API.
const ACTIONS_ID: i64 = -2;

#[derive(Deserialize)]
pub(super) struct User {
    pub(super) id: i64,
    pub(super) login: String,
}

#[derive(Deserialize)]
pub(super) struct Server {
    version: String,
}

impl Server {
    /// Forgejo has numbers of its own, and after them names the Gitea that it matches.
    pub(super) fn gitea_release(&self) -> Option<(u32, u32)> {
        let mut numbers =
            self.version.rsplit("+gitea-").next()?.trim_start_matches('v').split(['.', '+', '-']);
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }
}

/// The account behind a user field, unless it has been deleted.
pub(super) fn actor(user: Option<&User>) -> Option<Actor> {
    match user? {
        User { id: GHOST_ID, .. } => None,
        User { id: ACTIONS_ID, login } => Some(Actor::bot(login)),
        User { login, .. } => Some(Actor::person(login)),
    }
}

#[derive(Deserialize)]
pub(super) struct Repository {
    pub(super) full_name: String,
    pub(super) owner: User,
    pub(super) default_branch: String,
    #[serde(default)]
    pub(super) archived: bool,
    #[serde(default)]
    pub(super) empty: bool,
    pub(super) has_pull_requests: Option<bool>,
    #[serde(default)]
    pub(super) has_actions: bool,
    #[serde(default)]
    pub(super) allow_manual_merge: bool,
    permissions: Option<Permissions>,
    allow_squash_merge: bool,
    allow_merge_commits: bool,
    allow_rebase: bool,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

impl Repository {
    pub(super) fn is_writable(&self) -> bool {
        self.permissions.as_ref().is_some_and(|it| it.push)
    }

    pub(super) fn facts(&self) -> drover_facts::Repository {
        drover_facts::build!(drover_facts::Repository {
            merge_methods: self.merge_methods(),
            name_with_owner: self.full_name.clone(),
            default_branch: Some(self.default_branch.clone()),
            cannot_record_merges: !self.allow_manual_merge,
            has_no_bot_accounts: true,
        })
    }

    pub(super) fn merge_methods(&self) -> Vec<MergeMethod> {
        let methods = [
            (self.allow_squash_merge, MergeMethod::Squash),
            (self.allow_merge_commits, MergeMethod::Merge),
            (self.allow_rebase, MergeMethod::Rebase),
        ];
        methods.into_iter().filter_map(|(allowed, method)| allowed.then_some(method)).collect()
    }
}

#[derive(Deserialize)]
pub(super) struct Pull {
    pub(super) number: PrNumber,
    pub(super) html_url: String,
    pub(super) title: String,
    pub(super) body: Option<String>,
    pub(super) user: Option<User>,
    labels: Option<Vec<Label>>,
    state: String,
    merged: bool,
    #[serde(default)]
    pub(super) draft: bool,
    pub(super) mergeable: bool,
    pub(super) created_at: Option<Time>,
    pub(super) updated_at: Option<Time>,
    pub(super) merged_at: Option<Time>,
    pub(super) merge_commit_sha: Option<Sha>,
    pub(super) base: Base,
    pub(super) head: Head,
}

impl Pull {
    pub(super) fn state(&self) -> PrState {
        match (self.merged, self.state.as_str()) {
            (true, _) => PrState::Merged,
            (false, "open") => PrState::Open,
            (false, _) => PrState::Closed,
        }
    }

    /// AGit pushes straight to the pull request's own ref.
    pub(super) fn has_no_branch(&self) -> bool {
        self.state() == PrState::Open && self.head.branch.is_empty()
    }

    pub(super) fn label_names(&self) -> Vec<String> {
        self.labels.iter().flatten().map(|label| label.name.clone()).collect()
    }

    pub(super) fn is_fork(&self) -> bool {
        self.head.repo_id != self.base.repo_id
    }
}

#[derive(Deserialize)]
pub(super) struct Base {
    #[serde(rename = "ref")]
    pub(super) branch: String,
    /// The live tip; empty once the branch is gone.
    pub(super) sha: Sha,
    repo_id: i64,
    pub(super) repo: Repository,
}

#[derive(Deserialize)]
pub(super) struct Head {
    /// Unlike `ref`, this keeps the name of a deleted branch.
    #[serde(rename = "label")]
    pub(super) branch: String,
    #[serde(rename = "ref")]
    reference: String,
    pub(super) sha: Sha,
    repo_id: i64,
    /// `None` once a fork is deleted.
    pub(super) repo: Option<HeadRepository>,
}

impl Head {
    /// Once the branch is gone, `ref` and `sha` are those of the pull request's own ref.
    pub(super) fn branch_tip(&self) -> Option<Sha> {
        known(&self.sha).filter(|_| self.reference == self.branch)
    }
}

#[derive(Deserialize)]
pub(super) struct HeadRepository {
    pub(super) owner: User,
}

#[derive(Deserialize)]
pub(super) struct Label {
    pub(super) name: String,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    pub(super) id: u64,
    pub(super) user: Option<User>,
    pub(super) body: String,
    pub(super) html_url: Option<String>,
    pub(super) created_at: Time,
    pub(super) updated_at: Option<Time>,
}

#[derive(Deserialize)]
pub(super) struct Review {
    pub(super) id: u64,
    /// `None` for a request to a team.
    pub(super) user: Option<User>,
    pub(super) state: String,
    pub(super) body: String,
    pub(super) commit_id: Sha,
    pub(super) html_url: Option<String>,
    pub(super) official: bool,
    pub(super) dismissed: bool,
    /// Whether a push has changed the diff since. It turns true a moment after the push.
    #[serde(default)]
    pub(super) stale: bool,
    pub(super) comments_count: u64,
    /// When it was submitted. `submitted_at` is when its draft was begun.
    pub(super) updated_at: Time,
}

#[derive(Deserialize)]
pub(super) struct InlineComment {
    #[serde(flatten)]
    pub(super) comment: Comment,
    pub(super) path: String,
    /// The line on the new side, or 0.
    pub(super) position: u64,
    /// The line on the old side, or 0.
    pub(super) original_position: u64,
    pub(super) resolver: Option<User>,
}

#[derive(Deserialize)]
pub(super) struct ChangedFile {
    pub(super) filename: String,
    pub(super) previous_filename: Option<String>,
}

/// Gitea writes an empty string where it knows no commit.
pub(super) fn known(sha: &Sha) -> Option<Sha> {
    (!sha.as_str().is_empty()).then(|| sha.clone())
}
