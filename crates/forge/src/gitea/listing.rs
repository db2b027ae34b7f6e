//! Listing pull requests, and finding one by its branch, which Gitea has no filter for.

use std::cell::RefCell;
use std::collections::HashSet;

use drover_facts::{PrFacts, PrNumber, PrState};

use super::branches::fits_in_a_path;
use super::{Gitea, WORKERS, wire};
use crate::http::Request;
use crate::{ForgeError, PrPages, PrSummary, RepoName, Scope, parallel};

/// How far back the closed pull requests are searched.
const CLOSED_PAGES: usize = 4;

impl Gitea {
    pub(crate) fn list_open(
        &self,
        base: Option<&str>,
        each: &mut dyn FnMut(Vec<PrSummary>),
    ) -> Result<(), ForgeError> {
        // A list that shifts is read again from its start.
        let (mut seen, each) = (HashSet::new(), RefCell::new(each));
        let fresh =
            RefCell::new(|pull: &&wire::Pull| is_into(pull, base) && seen.insert(pull.number));
        let hand_over = |page: &[wire::Pull]| {
            each.borrow_mut()(page.iter().filter(&mut *fresh.borrow_mut()).map(summary).collect());
        };
        self.list_by_page(|| self.open_request(base), hand_over).whole().map(drop)
    }

    pub(crate) fn read_pages(
        &self,
        pages: PrPages<'_>,
        each: &mut dyn FnMut(PrNumber, Result<PrFacts, ForgeError>),
    ) {
        let read = |pull: PrSummary| (pull.number, self.pull_request(pull.number, Scope::Full));
        parallel::for_each(WORKERS, pages.flatten(), read, |(number, facts)| each(number, facts));
    }

    /// The open pull requests, oldest first.
    pub(super) fn open(&self, base: Option<&str>) -> Result<Vec<wire::Pull>, ForgeError> {
        let mut pulls = self.list::<wire::Pull>(|| self.open_request(base)).whole()?;
        pulls.retain(|pull| is_into(pull, base));
        pulls.sort_by_key(|pull| pull.number);
        Ok(pulls)
    }

    fn open_request(&self, base: Option<&str>) -> Request {
        let all = self.get(&["pulls"]).query("state", "open").query("sort", "oldest");
        base.into_iter().fold(all, |request, base| request.query("base_branch", base))
    }

    /// The closed and merged pull requests that were last active.
    pub(super) fn recently_closed(&self) -> Result<Vec<wire::Pull>, ForgeError> {
        let mut pulls = Vec::new();
        for number in 1..=CLOSED_PAGES {
            let list = self.get(&["pulls"]).query("state", "closed").query("sort", "recentupdate");
            let page = self.page(list, number)?;
            let is_empty = page.rows.is_empty();
            pulls.extend(page.rows);
            if is_empty || page.total.is_some_and(|total| pulls.len() >= total) {
                break;
            }
        }
        Ok(pulls)
    }

    /// The open and the lately closed pull requests from a branch of this repository, or else one of
    /// any age into the default branch.
    pub(super) fn pulls_from(&self, branch: &str) -> Result<Vec<wire::Pull>, ForgeError> {
        let mut pulls = self.open(None)?;
        pulls.extend(self.recently_closed()?);
        pulls.retain(|pull| comes_from(pull, None, branch));
        if pulls.is_empty() {
            pulls.extend(self.pull_into_default(None, branch)?);
        }
        Ok(pulls)
    }

    /// How many of the lately closed pull requests were merged from a branch of this repository.
    pub(super) fn merged_from(&self, branch: &str) -> Result<u32, ForgeError> {
        let is_merged =
            |pull: &&wire::Pull| pull.state() == PrState::Merged && comes_from(pull, None, branch);
        Ok(self.recently_closed()?.iter().filter(is_merged).count().try_into().unwrap_or(u32::MAX))
    }

    pub(crate) fn pull_state(
        &self,
        repo: &RepoName,
        number: PrNumber,
    ) -> Result<Option<PrState>, ForgeError> {
        let url = self.http.url(["repos", repo.owner(), repo.name(), "pulls", &number.to_string()]);
        Ok(self.http.fetch::<wire::Pull>(&Request::get(url))?.map(|pull| pull.state()))
    }

    /// The open pull request from a branch, else the latest.
    pub(super) fn pull_from(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<wire::Pull>, ForgeError> {
        let latest = |pulls: Vec<wire::Pull>| {
            let matching = pulls.into_iter().filter(|pull| comes_from(pull, owner, branch));
            matching.max_by_key(|pull| pull.number)
        };
        if let Some(open) = latest(self.open(None)?) {
            return Ok(Some(open));
        }
        match latest(self.recently_closed()?) {
            Some(closed) => Ok(Some(closed)),
            None => self.pull_into_default(owner, branch),
        }
    }

    /// A pull request of any age can be asked for, but only by both of its branches.
    pub(super) fn pull_into_default(
        &self,
        owner: Option<&str>,
        branch: &str,
    ) -> Result<Option<wire::Pull>, ForgeError> {
        if !fits_in_a_path(branch) {
            return Ok(None);
        }
        let fork_owner = owner.filter(|owner| !owner.eq_ignore_ascii_case(self.repo.owner()));
        let head =
            fork_owner.map_or_else(|| branch.to_owned(), |owner| format!("{owner}:{branch}"));
        let base = self.repository()?.default_branch;
        let mut request = self.get(&["pulls"]);
        if let Ok(mut path) = request.url.path_segments_mut() {
            // Escaped whole, since a slash would not say where the base ends.
            path.extend([base, head]);
        }
        let pull = self.http.fetch::<wire::Pull>(&request)?;
        Ok(pull.filter(|pull| comes_from(pull, owner, branch)))
    }
}

/// An older server ignores the filter.
fn is_into(pull: &wire::Pull, base: Option<&str>) -> bool {
    base.is_none_or(|base| pull.base.branch == base)
}

fn summary(pull: &wire::Pull) -> PrSummary {
    PrSummary {
        number: pull.number,
        author: wire::actor(pull.user.as_ref()),
        labels: pull.label_names(),
        branch: (!pull.is_fork() && !pull.has_no_branch()).then(|| pull.head.branch.clone()),
        base_ref: Some(pull.base.branch.clone()),
        title: pull.title.clone(),
        url: pull.html_url.clone(),
        thread_count: None,
    }
}

fn comes_from(pull: &wire::Pull, owner: Option<&str>, branch: &str) -> bool {
    let is_their_repository = match (owner, &pull.head.repo) {
        (None, _) => !pull.is_fork(),
        (Some(owner), Some(repo)) => repo.owner.login.eq_ignore_ascii_case(owner),
        (Some(_), None) => false,
    };
    is_their_repository && pull.head.branch == branch
}
