//! Passes the events of a merge or a train to the caller and to the journal as they happen.

use std::cell::RefCell;
use std::collections::HashMap;

use drover_facts::{PrNumber, Sha};
use drover_journal::Entry;
use drover_locate::Repo;
use drover_shepherd::{Landing, Status};

use crate::client::Client;
use crate::news::News;
use crate::recording::standing;

/// Passes on what is news among the landings of one repository.
pub(crate) struct Herald<'a> {
    client: &'a Client,
    repo: &'a Repo,
    /// A rehearsal is not recorded.
    dry_run: bool,
    /// The statuses that are passed on before the end.
    is_urgent: fn(Status) -> bool,
    told: RefCell<HashMap<PrNumber, (Status, Option<Sha>)>>,
}

impl<'a> Herald<'a> {
    pub(crate) fn new(
        client: &'a Client,
        repo: &'a Repo,
        dry_run: bool,
        is_urgent: fn(Status) -> bool,
    ) -> Self {
        Self { client, repo, dry_run, is_urgent, told: RefCell::default() }
    }

    /// Hears of a landing while the work goes on.
    pub(crate) fn hear(&self, landing: &Landing) {
        if self.dry_run || !(self.is_urgent)(landing.status) || !self.is_new(landing) {
            return;
        }
        self.client.record(self.repo, entry(landing));
        (self.client.listener)(match landing.status.may_move() {
            true => News::Moved(&self.repo.name, landing),
            false => News::Settled(&self.repo.name, landing),
        });
    }

    /// Hears of a pull request's last landing.
    pub(crate) fn conclude(&self, landing: &Landing) {
        let is_new = self.is_new(landing);
        if is_new && !self.dry_run {
            self.client.record(self.repo, entry(landing));
        }
        if is_new || landing.status.may_move() {
            (self.client.listener)(News::Settled(&self.repo.name, landing));
        }
    }

    fn is_new(&self, landing: &Landing) -> bool {
        let now = (landing.status, landing.head_sha.clone());
        self.told.borrow_mut().insert(landing.number, now.clone()) != Some(now)
    }
}

fn entry(landing: &Landing) -> Entry {
    let commit = landing.merge_commit_sha.as_ref().map(|commit| format!("as {} ", commit.short()));
    Entry {
        number: Some(landing.number),
        head_sha: landing.head_sha.clone(),
        title: landing.facts.as_ref().map(|facts| facts.title.clone()),
        ..standing(landing.group(), commit.unwrap_or_default() + &landing.particulars())
    }
}
