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
    pub failure: Option<String>,
    /// Whether gathering it again may mend the failure.
    pub is_transient: bool,
}

/// A reason to doubt the evidence, and whether it may pass by itself.
struct Doubt(String, bool);

impl From<ForgeError> for Doubt {
    fn from(error: ForgeError) -> Self {
        Self(format!("the change could not be read: {error}"), error.is_transient())
    }
}

impl Evidence {
    /// Asks the forge about the head in `facts`. A failure is recorded, not returned.
    pub fn gather(forge: &dyn Forge, facts: &PrFacts) -> Self {
        let mut evidence = Self::default();
        for login in comment::deciders(facts) {
            evidence.writers.entry(login.to_owned()).or_insert_with(|| forge.may_write(login));
        }
        if let Err(Doubt(failure, is_transient)) = evidence.read_change(forge, facts) {
            (evidence.failure, evidence.is_transient) = (Some(failure), is_transient);
        }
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

    fn read_change(&mut self, forge: &dyn Forge, facts: &PrFacts) -> Result<(), Doubt> {
        let moved = || Doubt("the pull request changed while it was read".to_owned(), true);
        let totals = forge.change_totals(facts.number)?;
        self.totals = Some(totals.clone());
        self.totals_of(facts).ok_or_else(moved)?;
        if totals.files >= TOO_MANY_FILES || totals.commits >= TOO_MANY_COMMITS {
            let size = format!("{} files and {} commits", totals.files, totals.commits);
            return Err(Doubt(format!("{size} are more than can be listed in full"), false));
        }
        self.files = forge.file_changes(facts.number)?;
        let commits: Vec<Sha> = forge.pull_commits(facts)?.into_iter().map(|it| it.sha).collect();
        if forge.change_totals(facts.number)? != totals || !commits.contains(&totals.head) {
            return Err(moved());
        }
        agree("files", self.files.len(), totals.files)?;
        agree("commits", commits.len(), totals.commits)
    }
}

fn agree(what: &str, listed: usize, counted: u64) -> Result<(), Doubt> {
    match u64::try_from(listed) == Ok(counted) {
        true => Ok(()),
        false => Err(Doubt(format!("the forge lists {listed} {what} but counts {counted}"), true)),
    }
}
