//! What `pr-ship` reports.

use drover_facts::{PrFacts, PrNumber, PrState};
use schemars::JsonSchema;
use serde::Serialize;

/// What was done, or under `dry_run` would be.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ShipAnswer {
    /// The pull request; `None` in a dry run that would open one.
    pub number: Option<PrNumber>,
    /// Its page.
    pub url: Option<String>,
    /// Its state.
    pub state: Option<PrState>,
    /// Its title.
    pub title: String,
    /// Its branch.
    pub branch: String,
    /// The branch that it merges into.
    pub base: String,
    /// The commit that is checked out.
    pub head_sha: String,
    /// Whether the branch was cut.
    pub created_branch: bool,
    /// Whether the local base's commits were moved to it.
    pub rewound_base: bool,
    /// The files that were committed.
    pub committed: Vec<String>,
    /// Whether anything was pushed.
    pub pushed: bool,
    /// Whether the pull request is new.
    pub opened: bool,
    /// Whether nothing was really done.
    pub dry_run: bool,
}

impl ShipAnswer {
    pub(super) fn about(self, facts: &PrFacts) -> Self {
        Self {
            number: Some(facts.number),
            url: Some(facts.url.clone()),
            state: Some(facts.state),
            title: facts.title.clone(),
            base: facts.base_ref.clone(),
            ..self
        }
    }

    /// Each step, as a line for people.
    pub fn lines(&self) -> Vec<String> {
        let Self { branch, base, title, .. } = self;
        let did = |done, planned| if self.dry_run { planned } else { done };
        let steps = [
            (self.created_branch, did("cut", "would cut"), branch.clone()),
            (self.rewound_base, did("moved", "would move"), format!("{base}'s commits to it")),
            (!self.committed.is_empty(), did("committed", "would commit"), self.files()),
            (self.pushed, did("pushed", "would push"), branch.clone()),
        ];
        let steps = steps.into_iter().filter(|(is_taken, ..)| *is_taken);
        let mut lines: Vec<_> = steps.map(|(_, verb, what)| format!("{verb} {what}")).collect();
        let verb = match self.state {
            _ if self.opened => "opened",
            Some(PrState::Merged) => "already merged as",
            _ => "found",
        };
        lines.push(match self.number.zip(self.url.as_ref()) {
            Some((number, url)) => format!("{verb} #{number} {url}"),
            None => format!("would open \"{title}\" into {base}"),
        });
        lines
    }

    fn files(&self) -> String {
        match self.committed.len() {
            ..=5 => self.committed.join(", "),
            count => format!("{count} files"),
        }
    }
}
