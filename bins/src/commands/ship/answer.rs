//! What `pr-ship` reports.

use drover_facts::{PrFacts, PrNumber, PrState};
use schemars::JsonSchema;
use serde::Serialize;

/// What was done, or under `dry_run` would be.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Shipped {
    pub(super) number: Option<PrNumber>,
    pub(super) url: Option<String>,
    pub(super) state: Option<PrState>,
    pub(super) title: String,
    pub(super) branch: String,
    pub(super) base: String,
    /// The commit that is checked out.
    pub(super) head_sha: String,
    pub(super) created_branch: bool,
    pub(super) rewound_base: bool,
    pub(super) committed: Vec<String>,
    pub(super) pushed: bool,
    pub(super) opened: bool,
    pub(super) dry_run: bool,
}

impl Shipped {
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

    pub(super) fn lines(&self) -> Vec<String> {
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
