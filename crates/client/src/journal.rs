//! `pr-journal`.

use std::time::Duration;

use drover_facts::{Clock, PrNumber, SystemClock, Time, counted};
use drover_journal::{Digest, Entry};
use drover_locate::Repo;
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;

/// What the journal holds of one pull request, or of a span of time.
#[derive(Debug, Serialize, JsonSchema)]
pub struct JournalAnswer {
    /// The start of that span.
    pub since: Option<Time>,
    /// The entries, summed up.
    #[serde(flatten)]
    pub digest: Digest,
    /// Oldest first. Only those of one pull request come with their transcripts.
    pub entries: Vec<Entry>,
}

impl Client {
    /// What was done from this checkout in the last `span`: to one pull request if `pr` names one, else
    /// in the repository that `repo` names, else in any. Only a branch's name needs the forge.
    pub fn journal(
        &self,
        pr: Option<&str>,
        repo: Option<&str>,
        span: Option<Duration>,
    ) -> Result<JournalAnswer, Error> {
        let since = span.map(|span| SystemClock.now() - span);
        let entries = match pr.map(|pr| self.locator.address(pr, repo)).transpose()? {
            Some((repo, number)) => self.story(&repo, number, since)?,
            None => {
                let repo = repo.map(|flag| self.locator.repo(Some(flag))).transpose()?;
                self.recorder.journal.entries(|it| {
                    Some(it.at) >= since && repo.as_ref().is_none_or(|repo| is_of(it, repo))
                })?
            }
        };
        if let damaged @ 1.. = self.recorder.journal.damaged_lines()? {
            self.warning(format_args!(
                "the journal has {} that a kill or an edit damaged; the rest is shown",
                counted(damaged, "line")
            ));
        }
        Ok(JournalAnswer { since, digest: Digest::of(&entries), entries })
    }

    pub(crate) fn story(
        &self,
        repo: &Repo,
        number: PrNumber,
        since: Option<Time>,
    ) -> Result<Vec<Entry>, Error> {
        Ok(self
            .recorder
            .journal
            .story(|it| it.number == Some(number) && Some(it.at) >= since && is_of(it, repo))?)
    }
}

fn is_of(entry: &Entry, repo: &Repo) -> bool {
    entry.repository.eq_ignore_ascii_case(&repo.to_string())
}
