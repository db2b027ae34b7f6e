//! What the caller has been shown, kept from the listing of findings until their answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use drover_facts::PrNumber;
use drover_review::{Disposition, Finding, Shown};
use drover_store::{Locked, StoreError, Stored, Versioned};
use serde::{Deserialize, Serialize};

const LOCK_PATIENCE: Duration = Duration::from_secs(10);

/// The latest reading of each finding on one pull request.
#[derive(Debug, Clone)]
pub struct Readings {
    path: PathBuf,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    findings: BTreeMap<String, Shown>,
}

impl Versioned for Record {
    const VERSION: u64 = 1;
}

impl Readings {
    /// Those kept in a repository's state folder.
    pub fn in_folder(folder: &Path, number: PrNumber) -> Self {
        Self { path: folder.join("findings-shown").join(format!("{number}.json")) }
    }

    /// Records that these findings are being shown. A damaged record is begun again.
    pub fn note(&self, findings: &[Finding]) -> Result<(), StoreError> {
        let file = Locked::acquire(&self.path, LOCK_PATIENCE)?;
        let before = match file.read()? {
            Stored::Found(record) => record,
            Stored::Missing | Stored::Damaged(_) => Record::default(),
        };
        let mut record = before.clone();
        record.findings.extend(findings.iter().map(|it| (it.dedup_key.clone(), Shown::of(it))));
        if record == before { Ok(()) } else { file.write(&record) }
    }

    /// Ties each row to what was last shown under its key. A key never shown here is left free,
    /// and a damaged record vouches for nothing.
    pub fn pin(&self, rows: &[Disposition]) -> Result<Vec<Disposition>, StoreError> {
        let stored = Locked::acquire(&self.path, LOCK_PATIENCE)?.read::<Record>()?;
        let pin = |mut row: Disposition| {
            row.shown = match &stored {
                Stored::Found(record) => record.findings.get(&row.dedup_key).cloned(),
                Stored::Damaged(_) => Some(Shown::default()),
                Stored::Missing => None,
            };
            row
        };
        Ok(rows.iter().cloned().map(pin).collect())
    }
}
