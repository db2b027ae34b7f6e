//! The outline of a change, for the person who is asked to approve it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use drover_facts::{PrFacts, Sha, counted};
use drover_forge::FileChange;
use sha2::{Digest, Sha256};

use super::evidence::Evidence;
use crate::wording::code;

/// This keeps the outline well within the 65,536 characters of a comment.
const MAX_FILES: usize = 80;
const MAX_THREADS: usize = 10;

/// Which diff a walkthrough explains.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiffIdentity {
    /// The branch that it merges into.
    pub base_ref: String,
    /// The commit that it is measured from, which other merges into the base do not move.
    pub base_commit: Sha,
    /// Its head.
    pub head_sha: Sha,
}

impl DiffIdentity {
    /// The identity, or `None` if the evidence does not say what this head is measured from.
    pub fn of(facts: &PrFacts, evidence: &Evidence) -> Option<Self> {
        let totals = evidence.totals_of(facts)?;
        Some(Self {
            base_ref: totals.base_ref.clone(),
            base_commit: totals.base_commit.clone(),
            head_sha: totals.head.clone(),
        })
    }

    /// One word that stands for it, such as a note's topic.
    pub fn key(&self) -> String {
        let parts = format!("{} {} {}", self.head_sha, self.base_commit, self.base_ref);
        Sha256::digest(parts).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
    }
}

/// The built-in outline, as Markdown. Text from the forge mentions nobody and carries no marker.
pub fn walkthrough(facts: &PrFacts, evidence: &Evidence) -> String {
    let head = facts.head_sha.as_ref().map_or("unknown", Sha::as_str);
    let mut lines = vec![
        "## Walkthrough\n".to_owned(),
        format!("{}\n", code(&facts.title)),
        format!(
            "It merges {} at {} into {}.",
            code(&facts.head_ref),
            code(head),
            code(&facts.base_ref)
        ),
    ];
    if let Some(totals) = evidence.totals_of(facts) {
        lines.push(format!(
            "It has {}, changing {} in {}.",
            counted(totals.commits, "commit"),
            counted(evidence.lines(), "line"),
            counted(totals.files, "file"),
        ));
    }
    if let Some(gap) = &evidence.gap {
        lines.push(format!("\nThis outline may not be whole: {}", code(&gap.to_string())));
    }

    lines.extend(sections(evidence).into_iter().map(|section| format!("\n{}", section.text)));
    if evidence.files.len() > MAX_FILES {
        let rest = counted(evidence.files.len() - MAX_FILES, "file");
        lines.push(format!("\nNot shown: {rest} with smaller changes."));
    }
    lines.push("\nA reply here does not approve the merge.".to_owned());
    lines.join("\n")
}

/// The changes in one folder.
pub(crate) struct Section<'a> {
    /// Its most changed file.
    pub(crate) anchor: &'a FileChange,
    pub(crate) text: String,
}

/// The sections that get a thread of their own, most changed first.
pub(crate) fn inline_sections(evidence: &Evidence) -> Vec<Section<'_>> {
    let mut sections = sections(evidence);
    sections.sort_by_key(|section| Reverse(size(section.anchor)));
    sections.truncate(MAX_THREADS);
    sections
}

fn sections(evidence: &Evidence) -> Vec<Section<'_>> {
    let mut files: Vec<_> = evidence.files.iter().collect();
    files.sort_by_key(|file| Reverse(size(file)));
    let mut folders = BTreeMap::new();
    for file in files.into_iter().take(MAX_FILES) {
        let folder = file.path.rsplit_once('/').map(|(folder, _)| folder);
        let text = format!("### {}\n", folder.map_or("Top level".to_owned(), code));
        folders.entry(folder).or_insert(Section { anchor: file, text }).text +=
            &format!("\n{}", row(file));
    }
    folders.into_values().collect()
}

fn size(file: &FileChange) -> u64 {
    file.additions.saturating_add(file.deletions)
}

fn row(file: &FileChange) -> String {
    let name = code(file.path.rsplit('/').next().unwrap_or_default());
    let former = file.previous_path.as_ref().map(|path| format!(", was {}", code(path)));
    format!("- {name} +{} −{}{}", file.additions, file.deletions, former.unwrap_or_default())
}
