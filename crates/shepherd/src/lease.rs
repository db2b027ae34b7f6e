//! The right to write to one pull request or one base, for a time.

mod store;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};
use drover_facts::{SystemClock, Time, one_line};
use drover_forge::{WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_worktree::{Git, seal};
use serde::Deserialize;

pub use self::store::{LeaseError, LeaseName, LeaseStore};
use self::store::{Refs, reference};

const VERSION: u32 = 1;
const LONGEST_TERM: TimeDelta = TimeDelta::days(1);
/// A rival's push can fail ours, or move the ref under a read, before it shows.
const TRIES: WritePolicy = WritePolicy { pause: Duration::ZERO, ..WritePolicy::HARMLESS };

/// The leases of one repository, as one clone sees them.
///
/// Each is the ref `refs/drover/leases/<name>`. A clone remembers those that it took, and so
/// resumes them after a kill. Keep two processes of one clone apart with a local lock.
#[derive(Clone)]
pub struct Leases {
    store: Arc<dyn LeaseStore>,
    holder: String,
    term: TimeDelta,
}

/// A lease that this clone has taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    name: LeaseName,
    /// When others may take it over.
    pub expires_at: Time,
    /// The holder whose expired lease it replaced.
    pub taken_from: Option<String>,
    /// What others are told of us.
    pub holder: String,
    claim: String,
    renew_at: Time,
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
        format!("{}@{}", reference(&self.name), self.claim)
    }

    /// Whether a third of its term has passed, so that it is time to renew it.
    pub fn is_due(&self, now: Time) -> bool {
        now >= self.renew_at
    }
}

impl Leases {
    /// Leases on a remote of `git`'s repository. `holder` is only what others are told, and `term`
    /// is how long each lasts unless it is renewed.
    pub fn new(git: Git, remote: &str, holder: &str, term: Duration) -> Self {
        let refs = Refs { git: seal::guarded(&git), remote: remote.to_owned() };
        Self::in_store(Arc::new(refs), holder, term)
    }

    /// The same, kept somewhere other than in git.
    pub fn in_store(store: Arc<dyn LeaseStore>, holder: &str, term: Duration) -> Self {
        Self { store, holder: holder.to_owned(), term: TimeDelta::zero() }.lasting(term)
    }

    /// The same with another term, which is a day at most.
    #[must_use]
    pub fn lasting(self, term: Duration) -> Self {
        Self {
            term: TimeDelta::from_std(term).map_or(LONGEST_TERM, |term| term.min(LONGEST_TERM)),
            ..self
        }
    }

    /// Takes the lease if it is free, expired or this clone's own.
    pub fn acquire(&self, name: impl Into<LeaseName>, now: Time) -> Result<Lease, LeaseError> {
        let name = &name.into();
        let remembered = self.store.recall(name).and_then(|text| parse(&text));
        let fresh = format!("{:016x}", RandomState::new().hash_one(now));
        retry(|| {
            let (tip, found) = self.read(name)?.unzip();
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
            let lease = Lease {
                name: name.clone(),
                holder,
                expires_at: now,
                taken_from,
                claim,
                renew_at: now,
            };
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
            Some(tip) => self.store.swap(&lease.name, Some(&tip), None),
            None => Ok(()),
        })?;
        self.store.remember(&lease.name, None)
    }

    fn extend(&self, lease: &Lease, tip: Option<&str>, now: Time) -> Result<Lease, LeaseError> {
        let expires_at = (now + self.term).round_subsecs(0);
        let record = serde_json::json!({
            "version": VERSION, "holder": self.holder, "claim": lease.claim, "expires_at": expires_at,
        });
        let (name, text) = (&lease.name, record.to_string());
        // Remembered first, so that a kill during the push does not leave us locked out.
        self.store.remember(name, Some(&text))?;
        let pushed = self.store.swap(name, tip, Some(&text));
        if self.store.read(name)?.is_none_or(|(_, found)| found.trim() != text) {
            pushed?;
            return Err(LeaseError::Git("the push did not move the ref".to_owned()));
        }
        Ok(Lease { expires_at, renew_at: now + self.term / 3, ..lease.clone() })
    }

    /// The ref's commit, while the lease is still ours.
    fn tip_of(&self, lease: &Lease) -> Result<Option<String>, LeaseError> {
        Ok(self.read(&lease.name)?.filter(|(_, it)| it.claim == lease.claim).map(|(tip, _)| tip))
    }

    fn read(&self, name: &LeaseName) -> Result<Option<(String, Record)>, LeaseError> {
        let Some((tip, text)) = self.store.read(name)? else { return Ok(None) };
        Ok(Some((tip, parse(&text).ok_or_else(|| LeaseError::Unreadable(reference(name)))?)))
    }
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
