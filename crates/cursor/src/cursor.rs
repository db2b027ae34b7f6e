//! The rules of the cursor.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{SubsecRound, TimeDelta};
use drover_facts::{Activity, ActivityKind, PrFacts, Time, format_time, parse_time};
use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

/// How long a forge may take to show a post. One that is still absent then has been deleted.
pub const LONGEST_LAG: TimeDelta = TimeDelta::minutes(1);

/// What has been seen on one pull request.
///
/// The first three keys are pr-check's. Times alone cannot tell apart two comments of one second,
/// nor notice one that was drafted early and published late, so ids are kept too and decide
/// wherever they are known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Cursor {
    /// The newest comment's time, which decides only in a file with no `seen_ids`.
    #[serde(deserialize_with = "any_time")]
    last_seen_comment_at: Option<Time>,
    /// The time of the last call.
    #[serde(deserialize_with = "any_time")]
    last_invoked_at: Option<Time>,
    /// The times of our own posts, kept as written because other tools append to it.
    #[serde(deserialize_with = "null_as_empty")]
    self_posted_at: Vec<String>,
    /// What has been seen, such as `comment:IC_1`. A file that only pr-check has written lacks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_ids: Option<BTreeSet<String>>,
    /// The time from a file without ids, which stands in for ids until one read has listed them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_without_ids_until: Option<Time>,
    /// Our own posts, by id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    self_posted_ids: BTreeMap<String, Option<Time>>,
    /// Posts not yet seen on the forge, so that none is doubled: by the digest of each, the entries that are
    /// not it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    unconfirmed_posts: BTreeMap<String, BTreeSet<String>>,
    #[serde(flatten)]
    other_keys: serde_json::Map<String, serde_json::Value>,
}

impl Cursor {
    /// Whether an entry is neither seen before nor posted by us.
    pub fn is_new(&self, entry: &Activity) -> bool {
        let key = key(entry);
        let is_seen = self.seen_ids.as_ref().is_some_and(|seen| seen.contains(&key))
            || entry.at.zip(self.time_floor()).is_some_and(|(at, floor)| at <= floor);
        let is_ours = || {
            self.self_posted_ids.contains_key(&key)
                || entry.at.is_some_and(|at| self.is_own_time_without_id(at))
                || (entry.by_viewer && self.is_unconfirmed_post(entry))
        };
        !is_seen && !is_ours()
    }

    /// Marks everything published as seen, except the entries that are `held` for a later call.
    pub fn advance(&mut self, facts: &PrFacts, held: &[&Activity], now: Time) {
        self.seen_without_ids_until = self.time_floor().filter(|_| facts.activity.gap().is_some());
        let held: BTreeSet<String> = held.iter().map(|entry| key(entry)).collect();
        let published = || facts.activity.seen().iter().filter(|entry| !entry.is_draft());
        let seen = published().map(key).filter(|key| !held.contains(key));
        self.seen_ids.get_or_insert_default().extend(seen);
        // A reader that knows only the time must not skip what is held or was not read.
        if held.is_empty() && facts.activity.gap().is_none() {
            let newest = published().filter_map(|entry| entry.at).max();
            self.last_seen_comment_at = self.last_seen_comment_at.max(newest);
        }
        self.last_invoked_at = Some(now.trunc_subsecs(0));
    }

    /// Notes that `body` is about to be posted, so that a kill or a lost reply cannot double it.
    pub fn begin_post(&mut self, facts: &PrFacts, body: &str) {
        // The facts may lack a copy that we posted earlier.
        let earlier = copies(facts, body).map(key).chain(self.self_posted_ids.keys().cloned());
        let earlier = earlier.collect();
        self.unconfirmed_posts.insert(digest(body), earlier);
    }

    /// The comments with this body that have appeared since [`begin_post`](Self::begin_post).
    pub fn arrivals<'a>(&self, facts: &'a PrFacts, body: &str) -> Vec<&'a Activity> {
        copies(facts, body).filter(|entry| self.is_unconfirmed_post(entry)).collect()
    }

    /// Whether a post of this body was begun and has not ended.
    pub fn is_posting(&self, body: &str) -> bool {
        self.unconfirmed_posts.contains_key(&digest(body))
    }

    /// Ends a post of this body, which has either been recorded or certainly failed.
    pub fn end_post(&mut self, body: &str) {
        self.unconfirmed_posts.remove(&digest(body));
    }

    /// Records an entry as our own, so that it is never reported.
    pub fn record_post(&mut self, entry: &Activity) {
        if self.self_posted_ids.insert(key(entry), entry.at).is_none() {
            self.self_posted_at.extend(entry.at.map(format_time));
        }
    }

    /// Whether a whole reading lacks a comment that we have only just posted, and so is stale.
    pub fn is_ahead_of(&self, facts: &PrFacts, now: Time) -> bool {
        let Some(shown) = facts.activity.known() else { return false };
        let shown: BTreeSet<String> = shown.iter().map(key).collect();
        self.self_posted_ids.iter().any(|(posted, at)| {
            // The review that wraps a reply is recorded on trust, and may never be listed.
            !posted.starts_with("review:")
                && at.is_some_and(|at| (now - at).abs() < LONGEST_LAG)
                && !shown.contains(posted)
        })
    }

    fn time_floor(&self) -> Option<Time> {
        match self.seen_ids {
            None => self.last_seen_comment_at,
            Some(_) => self.seen_without_ids_until,
        }
    }

    /// Where the id of our post is known, its time says nothing about other comments.
    fn is_own_time_without_id(&self, at: Time) -> bool {
        let posts = self.self_posted_at.iter().filter(|time| parse_time(time) == Some(at)).count();
        posts > self.self_posted_ids.values().filter(|time| **time == Some(at)).count()
    }

    fn is_unconfirmed_post(&self, entry: &Activity) -> bool {
        let earlier_copies = self.unconfirmed_posts.get(&digest(&entry.body));
        earlier_copies.is_some_and(|earlier| !earlier.contains(&key(entry)))
    }
}

fn copies<'a>(facts: &'a PrFacts, body: &str) -> impl Iterator<Item = &'a Activity> {
    let comments = facts.activity.seen().iter().filter(|entry| entry.kind == ActivityKind::Comment);
    // Comparing digests would hash the whole conversation again for each post.
    comments.filter(move |entry| entry.body.trim().lines().eq(body.trim().lines()))
}

fn key(entry: &Activity) -> String {
    let kind = match entry.kind {
        ActivityKind::Review => "review",
        ActivityKind::ReviewComment => "review-comment",
        _ => "comment",
    };
    if !entry.id.is_empty() {
        return format!("{kind}:{}", entry.id);
    }
    let at = entry.at.map(format_time).unwrap_or_default();
    format!("{kind}:{}", digest(&format!("{}\n{at}\n{}", entry.author_name(), entry.body)))
}

/// Forges trim a body and may change its line ends, so neither counts.
fn digest(text: &str) -> String {
    format!("{:.32x}", Sha256::digest(text.trim().replace("\r\n", "\n")))
}

fn any_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.as_deref().and_then(parse_time))
}

fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
