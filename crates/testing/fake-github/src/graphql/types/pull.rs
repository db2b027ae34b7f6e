//! `PullRequest`.

use super::scope::InPull;
use crate::graphql::value::Value;
use crate::model::{ChangedFile, Permission, PrState};

impl<'a> InPull<'a> {
    pub(super) fn pull_request(self) -> Value<'a> {
        let Self { context, repo, pull } = self;
        if pull.unreadable {
            return context.refusal();
        }
        let (up, request) = (self.up(), context.world.request);
        let is_open = pull.state == PrState::Open;
        object!("PullRequest", |field| {
            "id" => up.id("PR", pull.number),
            "databaseId" => pull.id,
            "fullDatabaseId" => pull.id.to_string(),
            "number" => pull.number,
            "title" => &pull.title,
            "body" | "bodyText" => &pull.body,
            "url" | "permalink" => self.url(""),
            "checksUrl" => self.url("/checks"),
            "resourcePath" => format!("/{}/pull/{}", repo.full_name, pull.number),
            "state" => pull.state,
            "closed" => !is_open,
            "merged" => pull.state == PrState::Merged,
            "isDraft" => pull.draft,
            "locked" => pull.locked,
            "author" => context.actor(&pull.author),
            "authorAssociation" => repo.association(&pull.author),
            "createdAt" | "publishedAt" => pull.created_at,
            "updatedAt" => pull.updated_at,
            "closedAt" => pull.closed_at,
            "mergedAt" => pull.merged_at(),
            "mergedBy" => pull.merged_by.as_ref().map(|login| context.actor(login)),
            "mergeCommit" => pull.merge_commit.as_ref().and_then(|oid| up.commit_at(oid)),

            "potentialMergeCommit" => pull.test_merge.as_ref().and_then(|oid| up.commit_at(oid)),
            "repository" | "baseRepository" => up.repository(),
            "baseRefName" => &pull.base_branch,
            "baseRefOid" => &pull.base_oid,
            "baseRef" => up.reference(&pull.base_branch),
            "headRefName" => &pull.head_branch,
            "headRefOid" => &pull.head,
            "headRef" => self.head_ref(),
            "headRepository" => self.head_repository(),
            "headRepositoryOwner" => self.head_owner(),
            "isCrossRepository" | "maintainerCanModify" => pull.fork_owner.is_some(),

            "mergeable" => repo.read_mergeable(pull, request),
            "mergeStateStatus" => repo.read_merge_state(pull, request),
            "reviewDecision" => {
                pull.review_decision.read(request).unwrap_or_else(|| repo.review_decision(pull))
            },
            "canBeRebased" => is_open && !pull.conflicts,
            "statusCheckRollup" => {
                pull.listed_commits().last().and_then(|oid| up.rollup(repo.commits.get(oid)?))
            },
            "commits" => {
                context.page("PullRequestCommit", field, pull.listed_commits(), move |oid| self.pull_commit(oid))
            },
            "autoMergeRequest" => pull.auto_merge.map(|method| object!("AutoMergeRequest", {
                "mergeMethod" => method,
                "enabledAt" => pull.updated_at,
                "enabledBy" => context.actor(pull.auto_merge_by.as_ref().unwrap_or(&pull.author)),
                "pullRequest" => self.pull_request(),
            })),

            "additions" => pull.files.iter().map(|file| file.additions).sum::<u64>(),
            "deletions" => pull.files.iter().map(|file| file.deletions).sum::<u64>(),
            "changedFiles" => pull.files.len(),
            "files" => context.page("PullRequestChangedFile", field, &pull.files, changed_file),
            "labels" => context.page("Label", field, &pull.labels, move |name| up.label(name)),
            "assignees" => context.no_page("User", field),
            "assignedActors" => context.no_page("Assignee", field),
            "projectCards" => context.no_page("ProjectCard", field),
            "projectItems" => context.no_page("ProjectV2Item", field),
            "closingIssuesReferences" => context.no_page("Issue", field),

            "viewerDidAuthor" => pull.author == self.viewer(),
            "viewerCanUpdate" | "viewerCanClose" => {
                repo.can_write() || pull.author == self.viewer()
            },
            "viewerCanUpdateBranch" => repo.can_write() && is_open && repo.behind_by(pull) > 0,
            "viewerCanDeleteHeadRef" => {
                repo.can_write() && !is_open
                    && pull.fork_owner.is_none()
                    && repo.is_deletable(&pull.head_branch)
            },
            "viewerCanMergeAsAdmin" => repo.permission == Permission::Admin,
            _ => self
                .conversation(field)
                .or_else(|| self.landing(field))
                .unwrap_or_else(|| context.reactable(&pull.reactions, field))
        })
    }

    pub(super) fn pull_commit(self, oid: &'a str) -> Value<'a> {
        object!("PullRequestCommit", {
            "id" => self.up().id("PRC", format_args!("{}_{oid}", self.pull.number)),
            "url" => self.url(&format!("/commits/{oid}")),
            "commit" => self.up().commit_at(oid),
            "pullRequest" => self.pull_request(),
        })
    }

    fn head_ref(self) -> Option<Value<'a>> {
        let pull = self.pull;
        let Some(owner) = &pull.fork_owner else { return self.up().reference(&pull.head_branch) };
        Some(object!("Ref", |field| {
            "id" => format!("REF_0_{owner}:{}", pull.head_branch),
            "name" => &pull.head_branch,
            "prefix" => "refs/heads/",
            "target" => self.up().commit_at(&pull.head),
            "repository" => self.head_repository(),
            "associatedPullRequests" => {
                self.up().pull_requests(field, |other| other.number == pull.number)
            },
        }))
    }

    fn head_owner(self) -> Value<'a> {
        match &self.pull.fork_owner {
            Some(owner) => self.context.user(owner),
            None => self.context.organization(self.repo.owner()),
        }
    }

    fn head_repository(self) -> Value<'a> {
        let Some(owner) = &self.pull.fork_owner else { return self.up().repository() };
        let name = self.repo.name();
        object!("Repository", {
            "id" => format!("R_0_{owner}"),
            "name" => name,
            "nameWithOwner" => format!("{owner}/{name}"),
            "url" => format!("https://{}/{owner}/{name}", self.context.world.host),
            "owner" => self.head_owner(),
            "isFork" => true,
            "parent" => self.up().repository(),
        })
    }
}

fn changed_file(file: &ChangedFile) -> Value<'_> {
    object!("PullRequestChangedFile", {
        "path" => &file.path,
        "additions" => file.additions,
        "deletions" => file.deletions,
        "changeType" => &file.change,
    })
}
