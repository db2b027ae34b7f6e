//! What the token can reach, found out by reading alone.

use drover_facts::{PrFacts, build};
use serde_json::{Value, json};

use super::gaps::{hides_classic_rule, hides_rules};
use super::lookups::Lookups;
use super::paging::PAGE_SIZE;
use super::{branch, facts};
use crate::github::graphql::{Call, decode};
use crate::github::pages::Pages;
use crate::github::{GitHub, wire};
use crate::{Access, ForgeError, RepoName};

const ACCESS: &str = "query Access($owner: String!, $name: String!, $size: Int!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    ...RepositoryFacts
    isArchived
    trunk: defaultBranchRef { ...BranchFacts }
    pullRequests(last: 6) { nodes { number } }
  }
}";

const SEARCH: &str = "query OwnersPulls($query: String!, $after: String) {
  rateLimit { cost }
  search(type: ISSUE, query: $query, first: 100, after: $after) {
    issueCount
    pageInfo { ...Paging }
    nodes { ... on PullRequest { repository { nameWithOwner } } }
  }
}";
const MOST_RESULTS: u64 = 1000;

impl GitHub {
    pub(crate) fn access(&self) -> Result<Access, ForgeError> {
        let answer = self.graphql(&Call::read("Access", ACCESS, json!({ "size": PAGE_SIZE })))?;
        let (found, problems) = (&answer.data["repository"], &answer.problems);
        let mut refused = problems
            .iter()
            .filter(|it| it.is_under("pullRequests") || it.is_under("defaultBranchRef"));
        if let Some(problem) = refused.next() {
            return Err(problem.error.clone());
        }
        let (repository, trunk): (wire::RepositoryFacts, Option<wire::BranchFacts>) =
            (decode(found)?, decode(&found["trunk"])?);
        let mut base = build!(PrFacts {
            repository: facts::convert_repository(&repository),
            viewer_can_merge: repository.viewer_permission.as_ref().and_then(facts::can_merge),
            base_sha: trunk.as_ref().and_then(branch::tip),
            rules: trunk.as_ref().map(branch::rules).unwrap_or_default(),
        });
        base.base_ref = base.repository.default_branch.clone().unwrap_or_default();
        problems
            .iter()
            .filter(|it| it.is_under("trunk") && hides_rules(it))
            .for_each(|it| it.error.mark(&mut base.rules));
        if problems.iter().any(hides_classic_rule) {
            self.add_hidden_protection(&base.base_ref, &mut base.rules);
        }
        Lookups::new(self).add_policy(&mut base, &repository);

        // Only a classic token has this header.
        let reply = self.http.send(&self.get(&[]))?;
        let scopes = reply
            .header("x-oauth-scopes")
            .map(|list| list.split(',').map(|it| it.trim().to_owned()).collect());
        let recent = found["pullRequests"]["nodes"].as_array().into_iter().flatten();
        Ok(Access {
            base,
            is_archived: found["isArchived"] == true,
            scopes,
            may_push: self.http.may_push(&self.repo),
            recent: recent.filter_map(|pull| decode(&pull["number"]).ok()).collect(),
        })
    }

    pub(crate) fn busy_repositories(
        &self,
        author: Option<&str>,
    ) -> Result<Vec<RepoName>, ForgeError> {
        let mut query = format!("is:pr is:open archived:false user:{}", self.repo.owner());
        // Any other text could be a qualifier. The caller filters by author in any case.
        let is_login =
            |it: &str| it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        match author.map(|login| login.strip_suffix("[bot]").ok_or(login)) {
            Some(Ok(bot)) if is_login(bot) => query += &format!(" author:app/{bot}"),
            Some(Err(login)) if is_login(login) => query += &format!(" author:{login}"),
            _ => {}
        }
        let (mut names, mut pages, mut after) = (Vec::new(), Pages::default(), None);
        loop {
            let call = Call::read("OwnersPulls", SEARCH, json!({ "query": query, "after": after }));
            let page: Value = self.graphql(&call)?.whole("/search")?;
            if page["issueCount"].as_u64() > Some(MOST_RESULTS) {
                return Err(ForgeError::Unsupported(
                    "search over 1,000 pull requests; add --author, or name the repositories",
                ));
            }
            let found = page["nodes"].as_array().into_iter().flatten();
            names.extend(found.filter_map(|it| {
                it["repository"]["nameWithOwner"].as_str()?.parse::<RepoName>().ok()
            }));
            after = pages.after(&page)?;
            if after.is_none() {
                return Ok(names);
            }
        }
    }
}
