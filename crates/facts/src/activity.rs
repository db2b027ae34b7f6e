//! People, bots and what they wrote.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::words::open_enum;
use crate::{Sha, Time};

/// An account. A deleted account is no `Actor` at all, so two of them are never the same person.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Actor {
    /// The login, as the forge spelt it.
    pub login: String,
    /// Whether the forge says that the account is a bot.
    pub is_bot: bool,
}

impl Actor {
    /// A person's account.
    pub fn person(login: impl Into<String>) -> Self {
        Self { login: login.into(), is_bot: false }
    }

    /// A bot's account.
    pub fn bot(login: impl Into<String>) -> Self {
        Self { login: login.into(), is_bot: true }
    }

    /// The one spelling of a login: GraphQL's `name`, REST's `name[bot]` and gh's `app/name` agree.
    pub fn normalise(login: &str) -> String {
        let login = login.trim().trim_start_matches('@').to_lowercase();
        let login = login.strip_prefix("app/").unwrap_or(&login);
        login.strip_suffix("[bot]").unwrap_or(login).to_owned()
    }

    /// Whether `login` spells this account's name.
    pub fn is_named(&self, login: &str) -> bool {
        !self.login.is_empty() && Self::normalise(&self.login) == Self::normalise(login)
    }

    /// Whether it is the account behind a CI job's own token, whose writes start no workflow.
    pub fn is_ci_job(&self) -> bool {
        self.is_bot
            && ["github-actions", "gitea-actions", "forgejo-actions"]
                .iter()
                .any(|it| self.is_named(it))
    }

    /// Whether both are one account. A person who shares a bot's name is not that bot.
    pub fn is_same(&self, other: &Self) -> bool {
        self.is_bot == other.is_bot && self.is_named(&other.login)
    }
}

/// One comment or review.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Activity {
    /// The forge's id, unique among entries of the same kind.
    pub id: String,
    /// Where it was written.
    pub kind: ActivityKind,
    /// Who wrote it; `None` for a deleted account.
    pub author: Option<Actor>,
    /// The author's tie to the repository.
    pub association: Option<Association>,
    /// Whether the token that read it belongs to its author.
    pub by_viewer: bool,
    /// When others could first see it.
    pub at: Option<Time>,
    /// When it was last edited.
    pub edited_at: Option<Time>,
    /// The text, which is untrusted.
    pub body: String,
    /// Whether somebody has hidden it on the forge.
    pub is_hidden: bool,
    /// The state of the review that it is, or belongs to.
    pub review_state: Option<ReviewState>,
    /// The review that an inline comment belongs to.
    pub review_id: Option<String>,
    /// The [`Thread`] that an inline comment belongs to.
    pub thread_id: Option<String>,
    /// The commit that a review or inline comment was written against.
    pub commit_sha: Option<Sha>,
    /// Where an inline comment points.
    pub location: Option<Location>,
    /// Its page on the forge.
    pub url: Option<String>,
}

impl Activity {
    /// The author's login, or `ghost` for a deleted account.
    pub fn author_name(&self) -> &str {
        match &self.author {
            Some(author) if !author.login.is_empty() => &author.login,
            _ => "ghost",
        }
    }

    /// Whether it belongs to a review that its author has not sent.
    pub fn is_draft(&self) -> bool {
        match &self.review_state {
            Some(state) => *state == ReviewState::Pending,
            None => self.kind == ActivityKind::Review && self.at.is_none(),
        }
    }
}

/// Where an [`Activity`] was written.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ActivityKind {
    /// In the conversation.
    #[default]
    Comment,
    /// As a review's verdict and body.
    Review,
    /// On a line or file of the diff.
    #[serde(alias = "review_comment")]
    ReviewComment,
}

/// A place in the diff.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub path: String,
    /// The (last) line; the original one where the diff has moved on.
    pub line: Option<u32>,
    /// The first line of a range.
    pub start_line: Option<u32>,
}

/// A conversation on the diff. Its comments are the [`Activity`] entries that name it, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Thread {
    /// The forge's id, or the first comment's where the forge has none.
    pub id: String,
    /// Whether someone has marked it resolved.
    pub is_resolved: bool,
    /// Whether the diff has moved under it.
    pub is_outdated: bool,
    /// Whether this token could resolve it through the API.
    pub viewer_can_resolve: bool,
    /// Where it points.
    pub location: Location,
}

/// A reaction to the pull request itself, by which some review bots report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reaction {
    /// Which one, in REST's spelling, such as `+1` or `eyes`.
    pub content: String,
    /// Who reacted; `None` for a deleted account.
    pub author: Option<Actor>,
    /// When.
    pub at: Option<Time>,
}

/// A review that has been asked for and not yet given.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ReviewRequest {
    /// From a person or a bot.
    Account(Actor),
    /// From a team, which the token may be unable to name.
    Team,
}

open_enum! {
    /// The state of one review.
    ReviewState {
        /// It approves.
        Approved = "approved",
        /// It asks for changes.
        ChangesRequested = "changes_requested",
        /// It gives no verdict.
        Commented = "commented",
        /// Its verdict was withdrawn.
        Dismissed = "dismissed",
        /// It has not been sent.
        Pending = "pending",
    }
}

open_enum! {
    /// The forge's own summary of the reviews.
    ReviewDecision {
        /// Enough reviewers approve.
        Approved = "approved",
        /// A reviewer asks for changes.
        ChangesRequested = "changes_requested",
        /// An approval is still needed.
        ReviewRequired = "review_required",
    }
}

open_enum! {
    /// An author's tie to the repository.
    Association {
        /// Owns it.
        Owner = "owner",
        /// Belongs to the organisation that owns it.
        Member = "member",
        /// Has been given access to it.
        Collaborator = "collaborator",
        /// Has only contributed to it before.
        Contributor = "contributor",
        /// Has not contributed to it before.
        FirstTimeContributor = "first_time_contributor",
        /// Has not contributed to any repository before.
        FirstTimer = "first_timer",
        /// Stands in for the author of something that was imported.
        Mannequin = "mannequin",
        /// Has no tie.
        None = "none",
    }
}
