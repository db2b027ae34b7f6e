//! Who pushed to a branch, and when. A commit's own time and author prove neither.

use drover_facts::{PrFacts, Push, Sha, Time, build};
use serde::Deserialize;

use super::listing::RestUser;
use crate::ForgeError;
use crate::github::GitHub;
use crate::github::rest::PAGE_SIZE;
use crate::http::Request;

#[derive(Deserialize)]
struct Activity {
    after: Sha,
    timestamp: Time,
    actor: Option<RestUser>,
}

impl GitHub {
    pub(crate) fn pushes(&self, pr: &PrFacts) -> Result<Vec<Push>, ForgeError> {
        let hidden =
            || ForgeError::Unusable("GitHub does not show who pushed to its branch".to_owned());
        let holder = match pr.is_fork {
            true => self.head_repository(pr.number)?.ok_or_else(hidden)?,
            false => self.repo.clone(),
        };
        let url = self.http.url(["repos", holder.owner(), holder.name(), "activity"]);
        let request =
            Request { url, ..self.get(&[]) }.query("ref", format!("refs/heads/{}", pr.head_ref));
        let newest_first: Vec<Activity> =
            self.http.fetch(&request.query("per_page", PAGE_SIZE))?.ok_or_else(hidden)?;
        let push = |it: Activity| {
            build!(Push { by: it.actor.map(Into::into), at: it.timestamp, head: it.after })
        };
        Ok(newest_first.into_iter().rev().map(push).collect())
    }
}
