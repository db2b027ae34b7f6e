//! Each permission that some command needs.

use drover_facts::{CheckSource, PrFacts, Section, listed};
use drover_forge::ForgeError;

use crate::diagnosis::{Diagnosis, Topic};
use crate::survey::Survey;

const MERGING: &str = "pr-ship, pr-merge, pr-train and pr-loop";
const COMMENTING: &str = "pr-comment, pr-resolve, pr-reviewers and pr-loop";

impl Survey {
    pub(crate) fn permissions(&self) -> Vec<Diagnosis> {
        let mut found = vec![self.reading(), self.commenting()];
        // An archive refuses every push, whatever the token may do.
        found.extend((!self.access.is_archived).then(|| self.merging()));
        if !self.is_gitea && self.has_scope(&["workflow"]) == Some(false) {
            found.push(Topic::Permissions.note("an update that brings in a change to a workflow will be refused; add the scope workflow"));
        }
        found
    }

    /// Whether the token has any of these; `None` if the forge names no scopes.
    fn has_scope(&self, wanted: &[&str]) -> Option<bool> {
        self.access
            .scopes
            .as_ref()
            .map(|scopes| scopes.iter().any(|it| it == "all" || wanted.contains(&it.as_str())))
    }

    fn reading(&self) -> Diagnosis {
        let topic = Topic::Permissions;
        if self.is_gitea && self.has_scope(&["read:issue", "write:issue"]) == Some(false) {
            return topic.mend(
                "the token may not read comments, so nothing is ready; add the scope write:issue",
            );
        }
        let mut refusals: Vec<String> = self
            .recent
            .iter()
            .flat_map(|read| match read {
                Ok(facts) => refused_parts(facts),
                Err(error @ ForgeError::Forbidden(_)) => vec![format!("pull requests ({error})")],
                Err(_) => Vec::new(),
            })
            .collect();
        refusals.sort();
        refusals.dedup();
        let is_partial = |facts: &PrFacts| facts.checks.source != CheckSource::Rollup;
        if !refusals.is_empty() {
            topic.mend(format!("every command must read {}", listed(refusals, 3)))
        } else if let Some(Err(error)) = self.recent.iter().find(|read| read.is_err()) {
            topic.note(format!("a pull request could not be read: {error}"))
        } else if self.recent.iter().flatten().any(is_partial) {
            topic.note("the token may not read checks, so workflow runs and statuses stand in; a classic or an app's token sees them all")
        } else if self.recent.is_empty() {
            topic.note("there is no pull request to try reading; run this again once there is")
        } else {
            topic.ok("it may read pull requests, reviews and checks, as every command must")
        }
    }

    fn commenting(&self) -> Diagnosis {
        let scopes: &[_] = if self.is_gitea { &["write:issue"] } else { &["repo", "public_repo"] };
        match self.has_scope(scopes) {
            Some(false) => Topic::Permissions.mend(format!("{COMMENTING} must comment; add the scope {}", scopes[0])),
            None if !self.is_gitea => Topic::Permissions.note(format!(
                "GitHub does not list this token's permissions; give it write access to pull requests for {COMMENTING}, and to actions for re-runs"
            )),
            _ => Topic::Permissions.ok(format!("it may comment, for {COMMENTING}")),
        }
    }

    fn merging(&self) -> Diagnosis {
        let (topic, base) = (Topic::Permissions, &self.access.base);
        let scopes: &[_] =
            if self.is_gitea { &["write:repository"] } else { &["repo", "public_repo"] };
        let lacks = |cure: &str| topic.mend(format!("{MERGING} must push and merge; {cure}"));
        match (self.has_scope(scopes), base.viewer_can_merge, self.access.may_push) {
            (Some(false), ..) => lacks(&format!("add the scope {}", scopes[0])),
            (_, Some(false), _) => lacks(&format!("give the token's account write permission, and the right to merge into {}", base.base_ref)),
            (_, _, Some(false)) => lacks("the token may only read, so give it write permission for contents"),
            (None, _, None) => topic.note(format!("the forge does not say whether it may push; {MERGING} need write permission for contents")),
            _ => topic.ok(format!("it may push and merge, for {MERGING}")),
        }
    }
}

fn refused_parts(facts: &PrFacts) -> Vec<String> {
    fn refused<T>(name: &str, section: &Section<T>) -> Option<String> {
        section.gap().filter(|_| section.is_refused()).map(|gap| format!("{name} ({gap})"))
    }
    let parts = [
        refused("checks", &facts.checks.rows),
        refused("workflow runs", &facts.checks.runs),
        refused("comments", &facts.activity),
        refused("threads", &facts.threads),
        refused("labels", &facts.labels),
        refused("requests for review", &facts.review_requests),
        refused("the base's rules", &facts.rules),
    ];
    parts.into_iter().flatten().collect()
}
