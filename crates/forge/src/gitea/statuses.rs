//! Commit statuses, which are Gitea's only kind of check.

use std::cmp::Reverse;
use std::hash::Hash;

use drover_facts::{App, Check, CheckKind, CheckState, Checks, Section, Sha, Time, build};
use serde::Deserialize;

use super::paging::{Listing, Row};
use super::{Gitea, wire};
use crate::ForgeError;

/// Its own `state` and `total_count` are left out, because they cover one page only.
#[derive(Deserialize)]
struct Combined {
    statuses: Option<Vec<Status>>,
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    status: String,
    description: Option<String>,
    target_url: Option<String>,
    created_at: Option<Time>,
}

/// An entry of the history.
#[derive(Deserialize)]
struct Past(Status);

impl Gitea {
    /// The latest status of each context.
    pub(super) fn checks(&self, commit: &Sha) -> Checks {
        let Listing { rows, failure } = self.statuses(commit);
        let mut rows = Section::from(rows);
        failure.inspect(|failure| failure.mark(&mut rows));
        build!(Checks { commit: wire::known(commit), rows })
    }

    pub(crate) fn checks_of(&self, commit: &Sha) -> Result<Checks, ForgeError> {
        Ok(build!(Checks {
            commit: wire::known(commit),
            rows: self.statuses(commit).whole()?.into()
        }))
    }

    pub(super) fn statuses(&self, commit: &Sha) -> Listing<Check> {
        let Listing { rows, failure } =
            self.list::<Status>(|| self.get(&["commits", commit.as_str(), "status"]));
        Listing { rows: rows.into_iter().map(|status| self.check(status)).collect(), failure }
    }

    /// Dates each check from when its work began, which only the history of the statuses shows.
    pub(super) fn backdate(&self, checks: &mut Checks) {
        let Some(commit) = &checks.commit else { return };
        let history = self.list::<Past>(|| {
            self.get(&["commits", commit.as_str(), "statuses"]).query("sort", "leastindex")
        });
        let mut history = match history.whole() {
            Ok(history) => history,
            Err(error) => return error.mark(&mut checks.rows),
        };
        history.sort_by_key(|Past(status)| Reverse(status.id));
        let history: Vec<Check> =
            history.into_iter().map(|Past(status)| self.check(status)).collect();
        for row in checks.rows.seen_mut() {
            let mut own = history.iter().filter(|past| past.name == row.name);
            let first = match row.app {
                // A job that is run again keeps its link, and tests what it tested before.
                Some(_) => own.rfind(|past| past.url == row.url),
                None => own.skip(1).take_while(|past| past.state == CheckState::Pending).last(),
            };
            row.started_at = first.and_then(|first| first.started_at).or(row.started_at);
        }
    }

    fn check(&self, status: Status) -> Check {
        // Actions links to its jobs by path alone.
        let link = status.target_url.filter(|link| !link.is_empty());
        let is_job = link
            .as_ref()
            .is_some_and(|link| link.starts_with('/') && link.contains("/actions/runs/"));
        let state = match (state(&status.status), status.description.as_deref()) {
            // Forgejo and older releases have no word for it.
            (CheckState::Success, Some("Has been skipped")) if is_job => CheckState::Skipped,
            (state, _) => state,
        };
        let url = link.and_then(|link| self.http.connection().api_url.join(&link).ok());
        build!(Check {
            name: status.context,
            kind: CheckKind::Status,
            url: url.map(String::from),
            app: is_job.then(|| build!(App { slug: "gitea-actions".into() })),
            description: status.description.filter(|text| !text.is_empty()),
            started_at: status.created_at,
            completed_at: status.created_at.filter(|_| state != CheckState::Pending),
            state,
        })
    }
}

fn state(word: &str) -> CheckState {
    match word {
        "pending" => CheckState::Pending,
        "success" => CheckState::Success,

        "skipped" => CheckState::Skipped,
        // Jenkins posts `warning` for failed tests.
        "failure" | "warning" => CheckState::Failure,
        "error" => CheckState::Error,
        // Gitea stores any word. The quotes keep `SUCCESS` from passing when facts are replayed.
        other => CheckState::Other(format!("'{other}'")),
    }
}

impl From<Combined> for Option<Vec<Status>> {
    fn from(combined: Combined) -> Self {
        combined.statuses
    }
}

impl Row for Status {
    type Page = Combined;

    /// Two workflows of one name share a context.
    fn key(&self) -> impl Eq + Hash + use<> {
        self.id
    }
}

impl Row for Past {
    type Page = Option<Vec<Self>>;

    fn key(&self) -> impl Eq + Hash + use<> {
        self.0.id
    }
}
