//! The entries that the jobs add to the journal.

use drover_classify::StateGroup;
use drover_facts::{PrFacts, PrNumber};
use drover_journal::{Entry, EntryKind};
use drover_locate::Repo;
use drover_worktree::teardown::{Checkout, TeardownReport};

use crate::client::Client;
use crate::error::Error;

/// An entry about one reading of a pull request.
pub(crate) fn about(facts: &PrFacts, kind: EntryKind, detail: impl Into<String>) -> Entry {
    let (number, head_sha, title) =
        (Some(facts.number), facts.head_sha.clone(), Some(facts.title.clone()));
    Entry { number, head_sha, title, kind, detail: detail.into(), ..Entry::default() }
}

/// An entry that says who must act next. It is a refusal if somebody must.
pub(crate) fn standing(group: StateGroup, detail: String) -> Entry {
    let is_refusal = matches!(group, StateGroup::NeedsPerson | StateGroup::NeedsWork);
    let kind = if is_refusal { EntryKind::Refusal } else { EntryKind::Step };
    Entry { group: Some(group), kind, detail, ..Entry::default() }
}

impl Client {
    pub(crate) fn record<'a>(&self, repo: impl Into<Option<&'a Repo>>, entry: Entry) {
        self.recorder.add(repo.into(), entry);
    }

    /// For `inspect_err`: records why a job that would have written could not be done.
    pub(crate) fn refusal<'a>(
        &'a self,
        repo: Option<&'a Repo>,
        number: Option<PrNumber>,
        dry_run: bool,
    ) -> impl Fn(&Error) + 'a {
        move |error| {
            if !dry_run && !error.is_usage() {
                let group =
                    (number.is_none() && !error.is_transient()).then_some(StateGroup::NeedsPerson);
                self.record(
                    repo,
                    Entry {
                        number,
                        group,
                        kind: EntryKind::Refusal,
                        detail: error.to_string(),
                        ..Entry::default()
                    },
                );
            }
        }
    }

    pub(crate) fn record_teardown(
        &self,
        repo: Option<&Repo>,
        number: Option<PrNumber>,
        report: &TeardownReport,
    ) {
        let removed = report.removed.iter().map(|it| {
            (
                EntryKind::Write,
                format!("remove the local {} {} at {}: {}", it.kind, it.name, it.commit, it.detail),
            )
        });
        let held = report.held.iter().map(|it| {
            (EntryKind::Refusal, format!("kept the local {} {}: {}", it.kind, it.name, it.detail))
        });
        let checkout = match &report.checkout {
            Checkout::Failed { detail } => {
                Some((EntryKind::Refusal, format!("the checkout was not fast-forwarded: {detail}")))
            }
            _ => None,
        };
        for (kind, detail) in removed.chain(held).chain(checkout).filter(|_| !report.dry_run) {
            self.record(repo, Entry { number, kind, detail, ..Entry::default() });
        }
    }
}
