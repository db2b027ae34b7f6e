//! Keeps two machines from merging one pull request at once, since Gitea would land it twice.
//!
//! The API has no lock. The claim is a label of the repository that is put on nothing: it tells
//! nobody, starts no workflow, and gets a number in the order of arrival. Its holder changes it every
//! few seconds, so that one left by a killed process is known without comparing clocks.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use drover_facts::{PrNumber, PrState};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Gitea;
use super::paging::Row;
use crate::http::{Method, Reply, Request};
use crate::{ForgeError, WriteError};

const HEARTBEAT: Duration = Duration::from_secs(2);
const ABANDONED_AFTER: Duration = Duration::from_secs(10);
const GIVE_UP_AFTER: Duration = Duration::from_secs(12);
const INTERVAL: Duration = Duration::from_millis(250);
const PREFIX: &str = "drover: merging #";
const BUSY: &str = "another process is merging it";

#[derive(Deserialize)]
struct Label {
    id: u64,
    name: String,
    description: String,
}

impl Gitea {
    /// Runs `merge` while no other Drover does for this pull request. A token that may not make
    /// labels goes without a claim.
    pub(super) fn with_claim(
        &self,
        number: PrNumber,
        merge: impl FnOnce() -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        let name = format!("{PREFIX}{number}");
        let reply =
            self.change_label(Method::POST, None, json!({ "name": name, "color": "#ededed" }))?;
        if matches!(reply.status, 403 | 404) {
            return merge();
        }
        let own = reply.success()?.json::<Label>()?.id;
        let outcome = thread::scope(|threads| {
            let (_running, ended) = mpsc::channel::<()>();
            threads.spawn(move || {
                let beats = (1..).take_while(|_| {
                    ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                });
                for beat in beats {
                    _ = self.change_label(
                        Method::PATCH,
                        Some(own),
                        json!({ "description": format!("Still at work ({beat})") }),
                    );
                }
            });
            self.await_rivals(&name, |rivals| rivals.iter().any(|it| it.id < own), own)?;
            merge()
        });
        // One that stays is removed by whoever comes next.
        _ = self.change_label(Method::DELETE, Some(own), json!({}));
        outcome.map_err(|error| {
            if error == WriteError::NotNow(BUSY.to_owned()) {
                // Waiting with no claim of ours lets the earlier one finish.
                _ = self.await_rivals(&name, |_| false, own);
            }
            error
        })
    }

    /// Returns once there is no claim but `own`, unless the others are such that it `yields`.
    fn await_rivals(
        &self,
        name: &str,
        yields: impl Fn(&[Label]) -> bool,
        own: u64,
    ) -> Result<(), WriteError> {
        let (started, mut first_seen) = (Instant::now(), HashMap::new());
        loop {
            let mut rivals = self.list::<Label>(|| self.get(&["labels"])).whole()?;
            rivals.iter().filter(|it| it.name != name).for_each(|it| self.clear_if_spent(it));
            rivals.retain(|label| label.name == name && label.id != own);
            if rivals.is_empty() {
                return Ok(());
            }
            if yields(&rivals) || started.elapsed() > GIVE_UP_AFTER {
                return Err(WriteError::NotNow(BUSY.to_owned()));
            }
            for Label { id, description, .. } in rivals {
                if first_seen.entry((id, description)).or_insert_with(Instant::now).elapsed()
                    > ABANDONED_AFTER
                {
                    self.change_label(Method::DELETE, Some(id), json!({}))?;
                }
            }
            thread::sleep(INTERVAL);
        }
    }

    /// A kill just after a merge leaves its claim, for which nobody else would ask again.
    fn clear_if_spent(&self, label: &Label) {
        let number = label.name.strip_prefix(PREFIX).and_then(|number| number.parse().ok());
        if number
            .is_some_and(|it| self.pull(PrNumber(it)).is_ok_and(|it| it.state() == PrState::Merged))
        {
            _ = self.change_label(Method::DELETE, Some(label.id), json!({}));
        }
    }

    fn change_label(
        &self,
        method: Method,
        label: Option<u64>,
        body: Value,
    ) -> Result<Reply, ForgeError> {
        let path = label.map_or("labels".to_owned(), |id| format!("labels/{id}"));
        self.http.send(&Request::write(method, self.url(&[&path]), Some(body)))
    }
}

impl Row for Label {
    type Page = Option<Vec<Self>>;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}
