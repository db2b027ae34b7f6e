//! The right to write to one pull request or one base, for a time.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};
use drover_facts::{PrNumber, SystemClock, Time, format_time, one_line};
use drover_forge::{WriteFailure, WritePolicy, Written, write_and_confirm};
use drover_worktree::{Git, GitError, objects, seal};
use serde::Deserialize;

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
    git: Git,
    remote: String,
    holder: String,
    term: TimeDelta,
}

/// What a lease is for.
#[derive(Debug, Clone, PartialEq, Eq, strum::Display)]
pub enum LeaseName {
    /// Working on a pull request.
    #[strum(to_string = "{0}")]
    Pull(PrNumber),
    /// Running the train of a base.
    #[strum(to_string = "bases/{0}")]
    Base(String),
}

impl From<PrNumber> for LeaseName {
    fn from(number: PrNumber) -> Self {
        Self::Pull(number)
    }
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
        Self {
            git: seal::guarded(&git),
            remote: remote.to_owned(),
            holder: holder.to_owned(),
            term: TimeDelta::zero(),
        }
        .lasting(term)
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
        let remembered = self.text(&memory(name)).ok().and_then(|text| parse(&text));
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
            Some(tip) => Ok(objects::swap_ref(
                &self.git,
                &self.remote,
                &reference(&lease.name),
                Some(&tip),
                None,
            )?),
            None => Ok(()),
        })?;
        self.git.call(&["update-ref", "-d", &memory(&lease.name)]).text()?;
        Ok(())
    }

    fn extend(&self, lease: &Lease, tip: Option<&str>, now: Time) -> Result<Lease, LeaseError> {
        let expires_at = (now + self.term).round_subsecs(0);
        let record = serde_json::json!({
            "version": VERSION, "holder": self.holder, "claim": lease.claim, "expires_at": expires_at,
        });
        let commit = self.store(&record.to_string())?;
        // Remembered first, so that a kill during the push does not leave us locked out.
        self.git.call(&["update-ref", &memory(&lease.name), &commit]).text()?;
        let reference = reference(&lease.name);
        let pushed = objects::swap_ref(&self.git, &self.remote, &reference, tip, Some(&commit));
        if self.tip(&reference)? != Some(commit) {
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
        let reference = reference(name);
        let Some(tip) = self.tip(&reference)? else { return Ok(None) };
        let text = self.text(&tip).or_else(|_| {
            self.git.fetch_objects(&self.remote, &reference)?;
            self.text(&tip)
        })?;
        Ok(Some((tip, parse(&text).ok_or(LeaseError::Unreadable(reference))?)))
    }

    fn tip(&self, reference: &str) -> Result<Option<String>, GitError> {
        self.git.remote_tips(&self.remote, [reference]).map(|[tip]| tip)
    }

    /// The message of a commit that is here.
    fn text(&self, commit: &str) -> Result<String, GitError> {
        let object = self.git.call(&["cat-file", "commit", commit]).text()?;
        Ok(object.split_once("\n\n").unwrap_or_default().1.to_owned())
    }

    /// Makes a commit with no files and no parent.
    fn store(&self, text: &str) -> Result<String, GitError> {
        let nothing = self.git.call(&["mktree"]).text()?;
        objects::as_drover(&self.git)
            .call(&["commit-tree", "--no-gpg-sign", "-m", text, &nothing])
            .text()
    }
}

fn reference(name: &LeaseName) -> String {
    format!("refs/drover/leases/{name}")
}

/// The local ref by which a clone knows its own lease.
fn memory(name: &LeaseName) -> String {
    format!("refs/drover/claims/{name}")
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
