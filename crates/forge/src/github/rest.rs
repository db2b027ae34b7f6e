//! The few things that only REST offers.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::GitHub;
use super::graphql::decode;
use crate::ForgeError;
use crate::http::{Method, Pace, Request};

/// Pinned, because later versions drop fields.
const API_VERSION: &str = "2022-11-28";
pub(super) const PAGE_SIZE: usize = 100;
/// GitHub lists no more than 3,000 files.
const MAX_PAGES: usize = 30;

impl GitHub {
    /// A read of `/repos/{owner}/{name}/{path}`.
    pub(super) fn get(&self, path: &[&str]) -> Request {
        let repo = ["repos", self.repo.owner(), self.repo.name()];
        Request::get(self.http.url(repo.iter().chain(path).copied()))
            .header("accept", "application/vnd.github+json")
            .header("x-github-api-version", API_VERSION)
    }

    /// A write to `/repos/{owner}/{name}/{path}`.
    pub(super) fn change(&self, method: Method, path: &[&str], body: Value) -> Request {
        let Request { url, headers, .. } = self.get(path);
        Request { headers, pace: Pace::Write, ..Request::write(method, url, Some(body)) }
    }

    /// Every item of a listing that comes as an array, or `None` if there is no such listing.
    /// One that fills its last page is [`ForgeError::Unsupported`], with the words `too_long`.
    pub(super) fn bare_list<T: DeserializeOwned>(
        &self,
        too_long: &'static str,
        request: impl Fn() -> Request,
    ) -> Result<Option<Vec<T>>, ForgeError> {
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let request = request().query("per_page", PAGE_SIZE).query("page", page);
            let Some(found) = self.http.fetch::<Vec<T>>(&request)? else { return Ok(None) };
            let is_last = found.len() < PAGE_SIZE;
            items.extend(found);
            if is_last {
                return Ok(Some(items));
            }
        }
        Err(ForgeError::Unsupported(too_long))
    }

    /// Every item of a listing that comes as `{total_count, <key>: [...]}`.
    pub(super) fn counted_list<T: DeserializeOwned>(
        &self,
        key: &str,
        request: impl Fn() -> Request,
    ) -> Result<Vec<T>, ForgeError> {
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let request = request().query("per_page", PAGE_SIZE).query("page", page);
            let body: Value = self.http.exchange(&request, |reply| reply.success()?.json())?;
            let found: Vec<T> = decode(&body[key])?;
            let is_last = found.is_empty();
            items.extend(found);
            if items.len() >= decode(&body["total_count"])? {
                return Ok(items);
            }
            if is_last {
                break;
            }
        }
        Err(ForgeError::Interrupted(format!("the list of {key} was cut short")))
    }
}
