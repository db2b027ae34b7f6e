//! The flags that several binaries share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use drover_client::{Client, Error, Overrides, Pull, Selection};

/// The flags that every binary has.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct Common {
    /// Print JSON
    #[arg(long, display_order = 900)]
    pub(crate) json: bool,
    /// Log each request and the quota spent, on stderr
    #[arg(long, display_order = 901)]
    pub(crate) verbose: bool,
}

/// The flag that names a repository.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct RepoFlag {
    /// The repository; by default GH_REPO, then the checkout's remotes
    #[arg(short = 'R', long, value_name = "[HOST/]OWNER/REPO", display_order = 899)]
    pub(crate) repo: Option<String>,
}

/// One pull request, as most binaries take it.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct PrArgument {
    /// A number, #12, a URL, owner/repo#12 or a branch; by default the current branch
    pub(crate) pr: Option<String>,
    #[command(flatten)]
    pub(crate) repo: RepoFlag,
}

/// The arguments that choose pull requests.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct SelectionFlags {
    /// Numbers, URLs, owner/repo#12 or branches; by default every open pull request
    #[arg(value_name = "PR")]
    pub(crate) prs: Vec<String>,
    /// Every open pull request
    #[arg(long, conflicts_with = "prs")]
    all: bool,
    /// Every repository of this user or organisation
    #[arg(long, value_name = "[HOST/]OWNER", conflicts_with = "prs", display_order = 899)]
    owner: Option<String>,
    /// A repository, which may be repeated; by default GH_REPO, then the checkout's remotes
    #[arg(short = 'R', long = "repo", value_name = "[HOST/]OWNER/REPO", display_order = 899)]
    repos: Vec<String>,
    /// Only those opened by this login, or by @me
    #[arg(short = 'A', long, value_name = "LOGIN")]
    author: Option<String>,
    /// Only those with this label; if repeated, with all of them
    #[arg(short, long = "label", value_name = "NAME")]
    labels: Vec<String>,
    /// Only those that merge into this branch
    #[arg(short = 'B', long, value_name = "BRANCH")]
    base: Option<String>,
}

/// The flags that change the gate. They win over the base's policy.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct GateFlags {
    /// Accept a head with no checks, although the repository runs CI
    #[arg(long)]
    allow_no_checks: bool,
    /// Accept a head that trails its base, where the forge allows it
    #[arg(long)]
    allow_behind: bool,
    #[command(flatten)]
    review: ReviewerFlag,
}

/// The flags that say who reviews, and whose words count.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct ReviewerFlag {
    /// The reviewers, in place of drover.reviewers: names such as coderabbit, or human:LOGIN
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    reviewers: Vec<String>,
    /// Trust lists, in place of drover.trust: trusted_users, trusted_bots, and so on
    #[arg(long, value_name = "FILE")]
    trust_config: Option<PathBuf>,
}

impl PrArgument {
    pub(crate) fn find(&self, client: &Client) -> Result<Pull, Error> {
        Ok(client.locator.pull(self.pr.as_deref(), self.repo.repo.as_deref())?)
    }
}

/// For a command that writes, which takes every open pull request only when it is told to.
pub(crate) fn current_branch_by_default(prs: clap::Arg) -> clap::Arg {
    prs.help(
        "Numbers, URLs, owner/repo#12 or branches; with no --all or filter, the current branch",
    )
}

impl From<SelectionFlags> for Selection {
    fn from(
        SelectionFlags { prs, all, owner, repos, author, labels, base }: SelectionFlags,
    ) -> Self {
        Self { prs, repos, owner, all, author, labels, base }
    }
}

impl From<GateFlags> for Overrides {
    fn from(GateFlags { allow_no_checks, allow_behind, review }: GateFlags) -> Self {
        Self { allow_no_checks, allow_behind, ..review.into() }
    }
}

impl From<ReviewerFlag> for Overrides {
    fn from(ReviewerFlag { reviewers, trust_config }: ReviewerFlag) -> Self {
        Self { reviewers, trust_config, ..Self::default() }
    }
}

/// One of a library's words, which the help lists.
pub(crate) fn word<T>(words: [&'static str; 3]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}
