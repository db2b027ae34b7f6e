//! What the forge says a pull request changes.

use std::collections::BTreeMap;

use drover_facts::{PrFacts, Sha};
use drover_forge::{ChangeTotals, FileChange, Forge, ForgeError};

use super::comment;

/// From here on GitHub cuts its lists short.
const TOO_MANY_FILES: u64 = 3000;
const TOO_MANY_COMMITS: u64 = 250;

/// The change at one head, and who may accept it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The pull request's own counts, if they were read.
    pub totals: Option<ChangeTotals>,
    /// The files.
    pub files: Vec<FileChange>,
    /// Whether each author of a decision comment for this head may write, or why that is unknown.
    pub writers: BTreeMap<String, Result<bool, ForgeError>>,
    /// Why it is not whole, if it is not.
    pub gap: Option<EvidenceGap>,
}

/// Why the evidence is not whole.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum EvidenceGap {
    #[error("the change could not be read: {0}")]
    Unread(#[from] ForgeError),
    #[error("the pull request changed while it was read")]
    Moved,
    #[error("{files} files and {commits} commits are more than can be listed in full")]
    TooLarge { files: u64, commits: u64 },
    #[error("the forge lists {listed} {what} but counts {counted}")]
    Miscounted { what: &'static str, listed: usize, counted: u64 },
}

impl EvidenceGap {
    /// Whether gathering it again may close the gap.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unread(error) => error.is_transient(),
            Self::Moved | Self::Miscounted { .. } => true,
            Self::TooLarge { .. } => false,
        }
    }
}

impl Evidence {
    /// Asks the forge about the head in `facts`. A failure is recorded, not returned.
    pub fn gather(forge: &dyn Forge, facts: &PrFacts) -> Self {
        let mut evidence = Self::default();
        for login in comment::deciders(facts) {
            evidence.writers.entry(login.to_owned()).or_insert_with(|| forge.may_write(login));
        }
        evidence.gap = evidence.read_change(forge, facts).err();
        evidence
    }

    /// The totals, if they are of the head and the base in `facts`.
    pub(super) fn totals_of(&self, facts: &PrFacts) -> Option<&ChangeTotals> {
        self.totals.as_ref().filter(|totals| {
            Some(&totals.head) == facts.head_sha.as_ref() && totals.base_ref == facts.base_ref
        })
    }

    /// A forge may leave a very large file's lines out of either count, so the greater stands.
    pub(super) fn lines(&self) -> u64 {
        let listed = self.files.iter().flat_map(|file| [file.additions, file.deletions]);
        listed.fold(0, u64::saturating_add).max(self.totals.as_ref().map_or(0, |it| it.lines))
    }

    fn read_change(&mut self, forge: &dyn Forge, facts: &PrFacts) -> Result<(), EvidenceGap> {
        let totals = forge.change_totals(facts.number)?;
        self.totals = Some(totals.clone());
        self.totals_of(facts).ok_or(EvidenceGap::Moved)?;
        if totals.files >= TOO_MANY_FILES || totals.commits >= TOO_MANY_COMMITS {
            return Err(EvidenceGap::TooLarge { files: totals.files, commits: totals.commits });
        }
        self.files = forge.file_changes(facts.number)?;
        let commits: Vec<Sha> = forge.pull_commits(facts)?.into_iter().map(|it| it.sha).collect();
        if forge.change_totals(facts.number)? != totals || !commits.contains(&totals.head) {
            return Err(EvidenceGap::Moved);
        }
        agree("files", self.files.len(), totals.files)?;
        agree("commits", commits.len(), totals.commits)
    }
}

fn agree(what: &'static str, listed: usize, counted: u64) -> Result<(), EvidenceGap> {
    match u64::try_from(listed) == Ok(counted) {
        true => Ok(()),
        false => Err(EvidenceGap::Miscounted { what, listed, counted }),
    }
}
