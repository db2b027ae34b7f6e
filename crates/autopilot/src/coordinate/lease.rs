//! The right to write to one pull request, for a time.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};
use drover_facts::{PrNumber, SystemClock, Time, format_time, one_line};
use drover_forge::{WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_worktree::seal::guarded;
use drover_worktree::{Git, GitError};
use serde::Deserialize;

use super::remote::Remote;

const VERSION: u32 = 1;
const LONGEST_TERM: TimeDelta = TimeDelta::days(1);
/// A rival's push can fail ours, or move the ref under a read, before it shows.
const TRIES: WritePolicy = WritePolicy { pause: Duration::ZERO, ..WritePolicy::HARMLESS };

/// The leases of one repository, as one clone sees them.
///
/// Each is the ref `refs/drover/leases/<number>`. A clone remembers those that it took, and so
/// resumes them after a kill. Keep two processes of one clone apart with a local lock.
#[derive(Clone)]
pub struct Leases {
    checkout: PathBuf,
    remote: Remote,
    holder: String,
    term: TimeDelta,
}

/// A lease that this clone has taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    /// Its pull request.
    pub number: PrNumber,
    /// When others may take it over.
    pub expires_at: Time,
    /// The holder whose expired lease it replaced.
    pub taken_from: Option<String>,
    pub(super) holder: String,
    claim: String,
    renew_at: Time,
}

/// A lease is not held.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LeaseError {
    /// Somebody else has it.
    #[error("{holder} holds the lease until {}; let it finish, or try again then", format_time(*until))]
    Held {
        /// Their name for themselves, which is untrusted.
        holder: String,
        /// When it expires, unless they renew it.
        until: Time,
    },
    /// It was ours and is no longer.
    #[error("the lease was taken over or removed; run again to ask for it anew")]
    Lost,
    /// The ref holds something else.
    #[error("{0} is no lease that this Drover can read; upgrade, or delete that ref on the forge")]
    Unreadable(String),
    /// It could not be read or written.
    #[error("git could not reach the lease: {0}; check that this checkout may push")]
    Git(String),
}

impl From<GitError> for LeaseError {
    fn from(error: GitError) -> Self {
        Self::Git(one_line(&error.to_string()))
    }
}

/// The message of a lease's commit.
#[derive(Deserialize)]
struct Record {
    version: u32,
    holder: String,
    /// Random, and the same through every renewal. It is what makes a lease ours.
    claim: String,
    expires_at: Time,
}

impl Lease {
    /// Its name in a report or an event.
    pub fn id(&self) -> String {
        format!("{}@{}", reference(self.number), self.claim)
    }

    /// Whether a third of its term has passed, so that it is time to renew it.
    pub fn is_due(&self, now: Time) -> bool {
        now >= self.renew_at
    }
}

impl Leases {
    /// Leases on `remote`, pushed from `checkout`. `holder` is only what others are told, and `term`
    /// is how long each lasts unless it is renewed, a day at most.
    pub fn new(checkout: impl Into<PathBuf>, remote: &str, holder: &str, term: Duration) -> Self {
        let checkout = checkout.into();
        Self {
            remote: Remote { git: guarded(&Git::new(&checkout)), name: remote.to_owned() },
            checkout,
            holder: holder.to_owned(),
            term: TimeDelta::from_std(term).map_or(LONGEST_TERM, |term| term.min(LONGEST_TERM)),
        }
    }

    /// Runs `git` with the caller's choice of program and environment.
    #[must_use]
    pub fn with_launcher(mut self, launcher: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        self.remote.git = guarded(&Git::with_launcher(&self.checkout, launcher));
        self
    }

    /// Takes the lease if it is free, expired or this clone's own.
    pub fn acquire(&self, number: PrNumber, now: Time) -> Result<Lease, LeaseError> {
        let remembered = self.remote.text(&memory(number)).ok().and_then(|text| parse(&text));
        let fresh = format!("{:016x}", RandomState::new().hash_one(now));
        retry(|| {
            let (tip, found) = self.read(number)?.unzip();
            let (claim, taken_from) = match found {
                Some(found) if remembered.as_ref().is_some_and(|it| it.claim == found.claim) => {
                    (found.claim, None)
                }
                Some(found) if found.claim == fresh => (found.claim, None),
                Some(found) if now < found.expires_at => {
                    return Err(LeaseError::Held { holder: found.holder, until: found.expires_at });
                }
                expired => (fresh.clone(), expired.map(|found| found.holder)),
            };
            let holder = self.holder.clone();
            let lease = Lease { number, holder, expires_at: now, taken_from, claim, renew_at: now };
            self.extend(&lease, tip.as_deref(), now)
        })
    }

    /// Starts the term again. After [`LeaseError::Lost`], write nothing more to the pull request.
    pub fn renew(&self, lease: &mut Lease, now: Time) -> Result<(), LeaseError> {
        *lease = retry(|| {
            let tip = self.tip_of(lease)?.ok_or(LeaseError::Lost)?;
            self.extend(lease, Some(&tip), now)
        })?;
        Ok(())
    }

    /// Gives the lease up. One that has passed to another is left with them.
    pub fn release(&self, lease: &Lease) -> Result<(), LeaseError> {
        retry(|| match self.tip_of(lease)? {
            Some(tip) => Ok(self.remote.swap(&reference(lease.number), Some(&tip), None)?),
            None => Ok(()),
        })?;
        self.remote.git.call(&["update-ref", "-d", &memory(lease.number)]).text()?;
        Ok(())
    }

    fn extend(&self, lease: &Lease, tip: Option<&str>, now: Time) -> Result<Lease, LeaseError> {
        let expires_at = (now + self.term).round_subsecs(0);
        let record = serde_json::json!({
            "version": VERSION, "holder": self.holder, "claim": lease.claim, "expires_at": expires_at,
        });
        let commit = self.remote.store(&record.to_string())?;
        // Remembered first, so that a kill during the push does not leave us locked out.
        self.remote.git.call(&["update-ref", &memory(lease.number), &commit]).text()?;
        let reference = reference(lease.number);
        let pushed = self.remote.swap(&reference, tip, Some(&commit));
        if self.remote.tip(&reference)? != Some(commit) {
            pushed?;
            return Err(LeaseError::Git("the push did not move the ref".to_owned()));
        }
        Ok(Lease { expires_at, renew_at: now + self.term / 3, ..lease.clone() })
    }

    /// The ref's commit, while the lease is still ours.
    fn tip_of(&self, lease: &Lease) -> Result<Option<String>, LeaseError> {
        Ok(self.read(lease.number)?.filter(|(_, it)| it.claim == lease.claim).map(|(tip, _)| tip))
    }

    fn read(&self, number: PrNumber) -> Result<Option<(String, Record)>, LeaseError> {
        let reference = reference(number);
        let Some(tip) = self.remote.tip(&reference)? else { return Ok(None) };
        let text = self.remote.text(&tip).or_else(|_| {
            self.remote.git.fetch_objects(&self.remote.name, &reference)?;
            self.remote.text(&tip)
        })?;
        Ok(Some((tip, parse(&text).ok_or(LeaseError::Unreadable(reference))?)))
    }
}

fn reference(number: PrNumber) -> String {
    format!("refs/drover/leases/{number}")
}

/// The local ref by which a clone knows its own lease.
fn memory(number: PrNumber) -> String {
    format!("refs/drover/claims/{number}")
}

fn parse(text: &str) -> Option<Record> {
    let record = serde_json::from_str::<Record>(text).ok().filter(|it| it.version == VERSION)?;
    Some(Record { holder: one_line(&record.holder).chars().take(100).collect(), ..record })
}

/// Each attempt reads the ref back by itself, since git's push says too little.
fn retry<T>(attempt: impl Fn() -> Result<T, LeaseError>) -> Result<T, LeaseError> {
    let written = write_and_confirm(TRIES, &SystemClock, attempt, |_| Ok(None));
    written.map(|(Written::Shown(done) | Written::Accepted(done))| done)
}

impl WriteFailure for LeaseError {
    fn may_have_landed(&self) -> bool {
        matches!(self, Self::Git(_))
    }

    fn is_worth_repeating(&self) -> bool {
        self.may_have_landed()
    }
}
