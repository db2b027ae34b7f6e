//! What the forge says a pull request changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use drover_facts::{PrFacts, Sha};
use drover_forge::{ChangeTotals, FileChange, Forge, ForgeError, PullCommit};
use drover_gate::{Eligibility, InvalidWorkflowFile, WORKFLOW_FILE};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::comment;
use crate::command::CommandError;

/// From here on GitHub cuts its lists short.
const TOO_MANY_FILES: u64 = 3000;
const TOO_MANY_COMMITS: u64 = 250;

/// The change at one head, and who may accept it.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// The pull request's own counts, if they were read.
    pub totals: Option<ChangeTotals>,
    /// The files.
    pub files: Vec<FileChange>,
    /// Whether each author of a decision comment for this head may write, or why that is unknown.
    pub writers: BTreeMap<String, Result<bool, ForgeError>>,
    /// Why it is not whole, if it is not.
    pub gap: Option<EvidenceGap>,
    /// The heads that had this very diff, and that only the loop's own updates have moved on.
    pub earlier_heads: Vec<Sha>,
    /// The rules in the base's [`WORKFLOW_FILE`], which is read only under `auto`.
    pub workflow_rules: Option<Box<Eligibility>>,
    /// How the merge ledger's command failed, if it did.
    pub ledger_refusal: Option<Arc<CommandError>>,
}

/// The loop had the forge merge the base into a branch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Update {
    /// The head before.
    pub from: Sha,
    /// The head that was read afterwards.
    pub to: Sha,
    /// The [digest](Evidence::digest) of the diff before.
    pub diff: String,
}

/// Why the evidence is not whole.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum EvidenceGap {
    #[error("the change could not be read: {0}")]
    Unread(#[from] ForgeError),
    #[error(transparent)]
    InvalidRules(#[from] InvalidWorkflowFile),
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
            Self::TooLarge { .. } | Self::InvalidRules(_) => false,
        }
    }
}

impl Evidence {
    /// Asks the forge about the head in `facts`. A failure is recorded, not returned.
    pub fn gather(forge: &dyn Forge, facts: &PrFacts, updates: &[Update]) -> Self {
        let mut evidence = Self::default();
        match evidence.read_change(forge, facts) {
            Ok(commits) => evidence.trace_updates(facts, updates, &commits),
            Err(gap) => evidence.gap = Some(gap),
        }
        for login in comment::deciders(facts, &Vec::from_iter(evidence.heads(facts))) {
            evidence.writers.entry(login.to_owned()).or_insert_with(|| forge.may_write(login));
        }
        evidence
    }

    /// Adds the rules of a repository that keeps them where pr-monitoring does.
    pub(crate) fn add_workflow_rules(&mut self, forge: &dyn Forge, facts: &PrFacts) {
        let read = |base| match forge.file_at(base, WORKFLOW_FILE)? {
            Some(bytes) => Ok(Eligibility::in_workflow_file(&bytes)?),
            None => Ok(None),
        };
        match facts.base_sha.as_ref().map_or(Ok(None), read) {
            Ok(rules) => self.workflow_rules = rules.map(Box::new),
            Err(gap) => _ = self.gap.get_or_insert(gap),
        }
    }

    /// Stands for what the diff adds and how much it removes, wherever in each file.
    pub fn digest(&self) -> String {
        let mut files: Vec<_> = (self.files.iter())
            .map(|it| {
                json!([it.path, it.previous_path, it.additions, it.deletions, it.added]).to_string()
            })
            .collect();
        files.sort();
        format!("{:.24x}", Sha256::digest(files.concat()))
    }

    /// The heads for which a person's word counts: this one, and the earlier ones.
    pub(super) fn heads<'a>(&'a self, facts: &'a PrFacts) -> impl Iterator<Item = &'a Sha> {
        facts.head_sha.iter().chain(&self.earlier_heads)
    }

    /// The head that was read after an update may be somebody's push, so its parents must agree.
    fn trace_updates(&mut self, facts: &PrFacts, updates: &[Update], commits: &[PullCommit]) {
        let (digest, mut head) = (self.digest(), facts.head_sha.as_ref());
        for Update { from, to, diff } in updates.iter().rev() {
            let is_merge = |it: &PullCommit| {
                it.sha == *to && matches!(&it.parents[..], [first, _] if first == from)
            };
            if head != Some(to) || *diff != digest || !commits.iter().any(is_merge) {
                break;
            }
            self.earlier_heads.push(from.clone());
            head = Some(from);
        }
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

    fn read_change(
        &mut self,
        forge: &dyn Forge,
        facts: &PrFacts,
    ) -> Result<Vec<PullCommit>, EvidenceGap> {
        let totals = forge.change_totals(facts.number)?;
        self.totals = Some(totals.clone());
        self.totals_of(facts).ok_or(EvidenceGap::Moved)?;
        if totals.files >= TOO_MANY_FILES || totals.commits >= TOO_MANY_COMMITS {
            return Err(EvidenceGap::TooLarge { files: totals.files, commits: totals.commits });
        }
        self.files = forge.file_changes(facts.number)?;
        let commits = forge.pull_commits(facts)?;
        if forge.change_totals(facts.number)? != totals
            || commits.iter().all(|it| it.sha != totals.head)
        {
            return Err(EvidenceGap::Moved);
        }
        agree("files", self.files.len(), totals.files)?;
        agree("commits", commits.len(), totals.commits)?;
        Ok(commits)
    }
}

fn agree(what: &'static str, listed: usize, counted: u64) -> Result<(), EvidenceGap> {
    match u64::try_from(listed) == Ok(counted) {
        true => Ok(()),
        false => Err(EvidenceGap::Miscounted { what, listed, counted }),
    }
}
