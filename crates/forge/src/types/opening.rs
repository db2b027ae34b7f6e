//! Opening pull requests.

/// A pull request to open.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewPull {
    /// The owner of the fork that holds the branch, if one does.
    pub fork_owner: Option<String>,
    /// That fork's name, which GitHub needs when one owner has both repositories.
    pub fork_name: Option<String>,
    /// The branch, already pushed.
    pub branch: String,
    /// The branch to merge into.
    pub base: String,
    /// Its title.
    pub title: String,
    /// Its description.
    pub body: String,
    /// Whether it is a draft.
    pub draft: bool,
}

impl NewPull {
    /// The branch as both forges name it: `branch`, or `owner:branch`.
    pub fn head(&self) -> String {
        match &self.fork_owner {
            Some(owner) => format!("{owner}:{}", self.branch),
            None => self.branch.clone(),
        }
    }
}
