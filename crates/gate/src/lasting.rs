//! Whether a branch outlives the pull requests that come from it.

use drover_forge::{Branch, ForgeError};
use globset::{GlobBuilder, GlobSet};
use schemars::JsonSchema;
use serde::Deserialize;

/// The default of `merge.lasting`.
pub(crate) const USUAL_NAMES: [&str; 12] = [
    "{main,master,trunk}",
    "{dev,devel,develop,development}",
    "{next,alpha,beta,canary,nightly,unstable}",
    "{integration,testing,stage,staging,qa,uat,preprod,pre-prod,pre-production}",
    "{prod,production,stable}",
    "gh-pages",
    "release",
    "{release,releases,stable,support,maintenance}/*",
    "release-[0-9]*",
    "release-v[0-9]*",
    "[0-9]*.x",
    "v[0-9]*.x",
];
/// So many merged pull requests from one branch show that it is not thrown away after each.
const SEVERAL: u32 = 2;

/// Why a branch lasts. Such a branch is never deleted, is no layer of a stack, and is not squashed.
#[derive(Debug, Clone, PartialEq, Eq, strum::Display)]
pub enum Lasting {
    /// It is the repository's default branch.
    #[strum(to_string = "it is the default branch")]
    Default,
    /// A rule guards it.
    #[strum(to_string = "it is protected")]
    Protected,
    /// `merge.lasting` names it.
    #[strum(to_string = "its name is in merge.lasting")]
    Named,
    /// It has been the head of several merged pull requests.
    #[strum(to_string = "several merged pull requests have come from it")]
    Reused,
    /// Something that could show it to be lasting was not read.
    #[strum(to_string = "it may be a lasting branch: {0}")]
    Unread(ForgeError),
}

/// `drover.merge.lasting`: whole names of branches, in any case. `*` stands for anything.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>")]
pub struct LastingNames(GlobSet);

impl Lasting {
    /// Why the branch called `name` lasts, if it does. `branch` is `None` once it is gone.
    /// Whatever is unread counts for it.
    pub fn of(
        name: &str,
        branch: Result<Option<&Branch>, &ForgeError>,
        names: Result<&LastingNames, &ForgeError>,
    ) -> Option<Self> {
        match (branch, names) {
            (Ok(Some(Branch { is_default: true, .. })), _) => Some(Self::Default),
            (Ok(Some(Branch { protected: true, protection_gap: None, .. })), _) => {
                Some(Self::Protected)
            }
            (_, Ok(names)) if names.has(name) => Some(Self::Named),
            (Ok(Some(Branch { merged_pulls: SEVERAL.., .. })), _) => Some(Self::Reused),
            (Ok(Some(Branch { protection_gap: Some(gap), .. })), _) => {
                Some(Self::Unread(ForgeError::Unusable(gap.clone())))
            }
            (Err(error), _) | (_, Err(error)) => Some(Self::Unread(error.clone())),
            _ => None,
        }
    }

    /// For a caller to whom "it lasts" is not the safe guess.
    pub fn if_known(self) -> Result<Self, ForgeError> {
        match self {
            Self::Unread(error) => Err(error),
            known => Ok(known),
        }
    }
}

impl LastingNames {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

impl TryFrom<Vec<String>> for LastingNames {
    type Error = globset::Error;

    fn try_from(names: Vec<String>) -> Result<Self, Self::Error> {
        let glob = |name: &String| {
            GlobBuilder::new(name.trim().trim_start_matches("refs/heads/"))
                .case_insensitive(true)
                .build()
        };
        GlobSet::new(names.iter().map(glob).collect::<Result<Vec<_>, _>>()?).map(Self)
    }
}

impl Default for LastingNames {
    fn default() -> Self {
        static USUAL: std::sync::LazyLock<LastingNames> = std::sync::LazyLock::new(|| {
            let names = Vec::from(USUAL_NAMES.map(str::to_owned));
            names.try_into().unwrap_or(LastingNames(GlobSet::empty()))
        });
        USUAL.clone()
    }
}
