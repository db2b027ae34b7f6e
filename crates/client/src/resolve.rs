//! `pr-resolve`.

use std::path::PathBuf;

use drover_facts::Sha;
use drover_journal::{Entry, EntryKind};
use drover_locate::Pull;
use drover_respond::{Readings, Receipt};
use drover_review::{Disposition, Resolving};

use crate::client::Client;
use crate::error::Error;

/// How to answer findings.
#[derive(Debug, Clone, Default)]
pub struct ResolveOptions {
    /// Write nothing unless the head is this commit.
    pub head: Option<Sha>,
    /// Reply, and leave every thread open.
    pub no_resolve: bool,
    /// Where the cursor is kept, if not in the usual place.
    pub cursor_dir: Option<PathBuf>,
    /// Write nothing.
    pub dry_run: bool,
}

impl Client {
    /// Answers the findings that `rows` speak of.
    pub fn resolve(
        &self,
        pull: &Pull,
        rows: &[Disposition],
        options: &ResolveOptions,
    ) -> Result<Receipt, Error> {
        let (repo, number) = (&pull.origin.repo, Some(pull.number));
        let receipt = self.answer(pull, rows, options).inspect_err(self.refusal(
            Some(repo),
            number,
            options.dry_run,
        ))?;
        let refused =
            receipt.gate_failures.iter().map(|it| format!("`{}`: {}", it.dedup_key, it.reason));
        let failed = receipt.failures.iter().map(|it| format!("{}: {}", it.write, it.reason));
        for detail in refused.chain(failed).filter(|_| !options.dry_run) {
            let head_sha = receipt.head_sha.clone();
            self.record(
                repo,
                Entry { number, head_sha, kind: EntryKind::Refusal, detail, ..Entry::default() },
            );
        }
        Ok(receipt)
    }

    fn answer(
        &self,
        pull: &Pull,
        rows: &[Disposition],
        options: &ResolveOptions,
    ) -> Result<Receipt, Error> {
        let judgement = self.judge(pull)?;
        let facts = &judgement.facts;
        // Just after a push, only the branch shows it.
        let live = facts.branch_sha.as_ref().or(facts.head_sha.as_ref());
        if let Some(expected) = options.head.clone()
            && !live.is_some_and(|live| live.starts_with(&expected))
        {
            return Err(Error::UnexpectedHead { live: live.cloned(), expected });
        }
        if let Some(mistake) = judgement.policy_mistake {
            return Err(Error::PolicyInvalid(mistake));
        }
        if let Some(gap) = facts.policy.gap().filter(|_| !facts.policy.is_refused()) {
            return Err(Error::PolicyUnread(gap.to_owned()));
        }
        let resolving = if options.no_resolve {
            Resolving::Never
        } else {
            judgement.settings.rounds.resolve_threads
        };
        let folder = self.state_folder(Some(&pull.origin.repo))?;
        let rows = Readings::in_folder(&folder, pull.number).pin(rows)?;
        let responder = self.responder(&pull.origin, options.cursor_dir.as_deref())?;
        Ok(responder.answer(facts, judgement.review_policy(), &rows, resolving, options.dry_run)?)
    }
}
