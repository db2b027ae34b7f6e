//! How one review agent shows itself, as data.

use drover_facts::{Actor, Check};
use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::{Pattern, PatternError};

/// Why a user's definition cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DefinitionError {
    #[error("a reviewer needs a `name` of letters, digits, `-`, `_` and `.`")]
    Name,
    #[error("reviewer `{0}`: give `logins`, `users` or `checks`, so that it can be seen")]
    Invisible(String),
    #[error("reviewer `{0}`: severity runs from 0 to 4, not to {1}")]
    Rank(String, u8),
    #[error("reviewer `{0}`: {1}")]
    Pattern(String, PatternError),
}

/// One review agent: its accounts, its checks and its grammar.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// It replaces a built-in reviewer of the same name.
    pub(crate) name: String,
    /// Its other names.
    pub(crate) aliases: Vec<String>,
    /// Whether a user's definition also asks for its review. It does unless this is `false`.
    pub(crate) awaited: Option<bool>,
    /// Its bot accounts.
    pub(crate) logins: Vec<String>,
    /// Ordinary accounts that it posts from, as on a forge with no bot accounts.
    pub(crate) users: Vec<String>,
    /// Whether other programs post from the account too, so that only its reviews are its own.
    pub(crate) shared_account: bool,
    /// Names of its checks; a final `*` stands for anything.
    pub(crate) checks: Vec<String>,
    /// Apps that report those checks, besides its own.
    pub(crate) apps: Vec<String>,
    /// What its words mean. The first that matches, and names no other commit, decides. With none, a review or
    /// a new thread at the head means done, and a check is read by its colour.
    pub(crate) signals: Vec<Signal>,
    /// What its reactions to the pull request mean.
    pub(crate) reactions: Vec<ReactionSignal>,
    /// The part of the pull request's description that it writes. It is read only when its check is on the
    /// head.
    pub(crate) description: Option<Pattern>,
    /// Whether a finished check alone falls short of the gate.
    pub(crate) needs_review: bool,
    /// What its word on the head must say to meet the gate.
    pub(crate) requires: Option<Requirement>,
    /// How many heads of one pull request it reviews.
    pub(crate) rounds: Option<u32>,
    /// How it is asked for a review.
    pub(crate) trigger: Trigger,
    /// Rules for a finding's rank, tried on its first two lines.
    pub(crate) severity: Vec<SeverityRule>,
    /// The rank of a finding that no rule matches.
    pub(crate) default_severity: Option<u8>,
    /// Where its reviews and comments hold findings that have no thread.
    pub(crate) findings: Vec<Listing>,
    /// Words by which it takes a finding back.
    pub(crate) withdrawn: Vec<Pattern>,
    /// Reviews and comments that only sum up, apart from their listings.
    pub(crate) summaries: Vec<Pattern>,
    /// Reviews and comments that describe the change, and are findings only where they report a fault.
    pub(crate) overviews: Vec<Pattern>,
    /// Titles of `<details>` blocks to cut.
    pub(crate) cut_folds: Vec<Pattern>,
    /// Text to cut.
    pub(crate) cut: Vec<Pattern>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signal {
    /// `starting` counts for ten minutes, and after `posting` comments may follow.
    pub(crate) means: Meaning,
    /// May capture `commit`, the commit that the words are about.
    pub(crate) pattern: Pattern,
    /// Where to look. A check is spelt `<state>: <title>`.
    #[serde(default, rename = "in")]
    pub(crate) place: Place,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReactionSignal {
    pub(crate) means: Meaning,
    /// The reaction, such as `eyes` or `+1`.
    pub(crate) reaction: String,
}

/// What a signal says. Among the checks of one reviewer, a later variant outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Meaning {
    Done,
    /// Finished, with comments that may still be on their way.
    Posting,
    Skipped,
    Limited,
    Failed,
    /// About to review, in words that it never takes back, so that they count for a short time.
    Starting,
    Running,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Place {
    /// A review, a conversation comment or the reviewer's part of the description.
    #[default]
    Text,
    /// A check, spelt `<state>: <title or description>`.
    Check,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Requirement {
    pub(crate) pattern: Pattern,
    /// The same for people to read.
    pub(crate) label: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Trigger {
    /// The comment that asks for a review.
    pub(crate) comment: Option<String>,
    /// Whether that comment must hold nothing else.
    pub(crate) alone: bool,
    /// The login to request a review from.
    pub(crate) request: Option<String>,
    /// Whether a push starts a review by itself.
    pub(crate) on_push: bool,
    /// How often one pull request may ask in any hour.
    pub(crate) per_hour: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SeverityRule {
    /// From 0 to 4, the gravest.
    pub(crate) rank: u8,
    pub(crate) pattern: Pattern,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Listing {
    /// The title of the `<details>` block that holds the list; without it, the whole text.
    pub(crate) fold: Option<Pattern>,
    /// A line that names the `path` of the items after it.
    pub(crate) file: Option<Pattern>,
    /// The start of a line that opens an item. May capture `path` and `line`.
    pub(crate) item: Pattern,
    /// Whether the words that open an item belong to its text.
    #[serde(default)]
    pub(crate) keep_opening: bool,
    /// Marks a list that repeats the others: it is read from here on, and only if they are empty.
    pub(crate) fallback_from: Option<Pattern>,
    /// The rank of an item that no rule matches.
    pub(crate) severity: Option<u8>,
}

impl Definition {
    /// The name by which it is configured and reported.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A bot that nobody has described: only a review at the head says anything.
    pub(crate) fn of_unknown_bot(login: &str) -> Self {
        let name = Actor::normalise(login);
        Self { logins: vec![name.clone()], name, ..Self::default() }
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        let name = Actor::normalise(name);
        let mut names = std::iter::once(&self.name).chain(&self.aliases).chain(&self.logins);
        names.any(|known| known.eq_ignore_ascii_case(&name))
    }

    /// `login` is normalised, as this definition's own logins are.
    pub(crate) fn posts_as(&self, login: &str, is_bot: bool) -> bool {
        self.users.iter().any(|user| user == login)
            || (is_bot && self.logins.iter().any(|bot| bot == login))
    }

    pub(crate) fn reports(&self, check: &Check) -> bool {
        let name = check.name.as_bytes();
        let named = |wanted: &String| match wanted.strip_suffix('*') {
            // With no name to go by, only the app can say whose check it is.
            Some("") => check.app.is_some(),
            Some(start) => name
                .get(..start.len())
                .is_some_and(|name| name.eq_ignore_ascii_case(start.as_bytes())),
            None => check.name.eq_ignore_ascii_case(wanted),
        };
        self.checks.iter().any(named)
            && check.app.as_ref().is_none_or(|app| {
                let slug = Actor::normalise(&app.slug);
                self.logins.iter().chain(&self.users).chain(&self.apps).any(|own| *own == slug)
            })
    }

    /// Brings a user's definition to the spelling of the built-in ones, or says what is wrong.
    pub(crate) fn checked(mut self) -> Result<Self, DefinitionError> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        if self.name.is_empty() || !self.name.chars().all(is_plain) {
            return Err(DefinitionError::Name);
        }
        self.name.make_ascii_lowercase();
        for login in self.logins.iter_mut().chain(&mut self.users).chain(&mut self.apps) {
            *login = Actor::normalise(login);
        }
        self.fault().map_or(Ok(self), Err)
    }

    fn fault(&self) -> Option<DefinitionError> {
        if self.logins.is_empty() && self.users.is_empty() && self.checks.is_empty() {
            return Some(DefinitionError::Invisible(self.name.clone()));
        }
        let ranks = self.severity.iter().map(|rule| rule.rank).chain(self.default_severity);
        let mut ranks = ranks.chain(self.findings.iter().filter_map(|listing| listing.severity));
        if let Some(rank) = ranks.find(|rank| *rank > 4) {
            return Some(DefinitionError::Rank(self.name.clone(), rank));
        }
        let listings = self.findings.iter().flat_map(|listing| {
            [&listing.fold, &listing.file, &listing.fallback_from]
                .into_iter()
                .flatten()
                .chain([&listing.item])
        });
        (self.signals.iter().map(|signal| &signal.pattern))
            .chain(&self.description)
            .chain(self.requires.iter().map(|requirement| &requirement.pattern))
            .chain(self.severity.iter().map(|rule| &rule.pattern))
            .chain(listings)
            .chain(
                [&self.withdrawn, &self.summaries, &self.overviews, &self.cut_folds, &self.cut]
                    .into_iter()
                    .flatten(),
            )
            .find_map(Pattern::fault)
            .map(|fault| DefinitionError::Pattern(self.name.clone(), fault))
    }
}

impl Meaning {
    /// Whether it says that there was no review.
    pub(crate) fn is_notice(self) -> bool {
        matches!(self, Self::Skipped | Self::Limited | Self::Failed)
    }
}
