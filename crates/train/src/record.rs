//! A batch's name, and the state that its last commit carries.

use drover_facts::{BATCH_BRANCHES, PrNumber, Sha};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::search::{Member, Search};

const TRAILER: &str = "Drover-Train: ";
const VERSION: u32 = 1;

/// What one train has learnt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// How many rounds of batches it has pushed.
    pub(crate) round: u32,
    pub(crate) search: Search,
    /// The last tree that it tested and landed.
    pub(crate) green_tree: Option<Sha>,
    /// The members of its latest landings.
    pub(crate) landed: Vec<PrNumber>,
    /// Whether the base has shown, by a refusal, that it takes only an up-to-date head.
    pub(crate) is_strict: bool,
    /// Whether a landing stopped half way, so that even one member must be tested again.
    pub(crate) is_cut_short: bool,
}

/// A batch's members, and what was known before its result. It is pushed with the batch, in one write.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    pub(crate) members: Vec<Member>,
    pub(crate) memory: Memory,
}

impl Record {
    pub(crate) fn new(members: Vec<Member>, memory: Memory) -> Self {
        Self { version: VERSION, members, memory }
    }

    pub(crate) fn read(message: &str) -> Option<Self> {
        let json = message.lines().rev().find_map(|line| line.strip_prefix(TRAILER))?;
        serde_json::from_str::<Self>(json).ok().filter(|record| record.version == VERSION)
    }

    pub(crate) fn message(&self, base: &str) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        format!("{}\n\n{TRAILER}{json}", self.title(base))
    }

    pub(crate) fn title(&self, base: &str) -> String {
        match self.members.len() {
            0 => format!("Train: {base} by itself"),
            count => format!("Train: {} into {base}", drover_facts::counted(count, "pull request")),
        }
    }

    pub(crate) fn description(&self) -> String {
        let lines = self.members.iter().map(|it| format!("- #{} at {}\n", it.number, it.head));
        let advice = "Each was reviewed on its own page. pr-train removes this when it is done; a hold here pauses it.";
        format!("pr-train tests these together.\n\n{}\n{advice}", lines.collect::<String>())
    }

    pub(crate) fn branch(&self, base: &str, tip: &Sha) -> String {
        let heads = self.members.iter().map(|member| member.head.as_str());
        let digest =
            Sha256::digest(Vec::from_iter([tip.as_str()].into_iter().chain(heads)).join(" "));
        format!("{}{digest:.12x}", folder(base))
    }
}

/// The base that a batch's branch is for.
pub(crate) fn base_of(branch: &str) -> Option<&str> {
    Some(branch.strip_prefix(BATCH_BRANCHES)?.rsplit_once('/')?.0)
}

/// Where a base's batches are.
pub(crate) fn folder(base: &str) -> String {
    format!("{BATCH_BRANCHES}{base}/")
}
