//! `Repository`, and its lists of pull requests.

use super::scope::InRepo;
use crate::graphql::value::missing;
use crate::graphql::value::{Field, Value};
use crate::model::{MergeMethod, Permission, PullRequest};

impl<'a> InRepo<'a> {
    pub(super) fn repository(self) -> Value<'a> {
        let Self { context, repo } = self;
        object!("Repository", |field| {
            "id" => self.id("R", 0),
            "databaseId" => repo.id,
            "name" => repo.name(),
            "nameWithOwner" => &repo.full_name,
            "owner" => context.organization(repo.owner()),
            "url" => self.url(""),
            "sshUrl" => format!("git@{}:{}.git", context.world.host, repo.full_name),
            "resourcePath" => format!("/{}", repo.full_name),
            "isPrivate" => repo.private,
            "visibility" => if repo.private { "PRIVATE" } else { "PUBLIC" },
            "isArchived" => repo.archived,
            "isFork" | "isEmpty" | "isDisabled" | "isLocked" | "hasWikiEnabled" => false,
            "isInOrganization" | "hasIssuesEnabled" | "autoMergeAllowed" | "allowUpdateBranch" => true,
            "mergeCommitAllowed" => repo.merge_methods.contains(&MergeMethod::Merge),
            "squashMergeAllowed" => repo.merge_methods.contains(&MergeMethod::Squash),
            "rebaseMergeAllowed" => repo.merge_methods.contains(&MergeMethod::Rebase),
            "viewerDefaultMergeMethod" => repo.merge_methods.first().copied(),
            "deleteBranchOnMerge" => repo.delete_branch_on_merge,
            // An App is not a collaborator, so it has no level.
            "viewerPermission" => {
                (context.caller.kind != crate::TokenKind::Installation).then_some(repo.permission)
            },
            "viewerCanAdminister" => repo.permission == Permission::Admin,
            "defaultBranchRef" => self.reference(&repo.default_branch),
            "ref" => self.reference(field.text("qualifiedName").unwrap_or_default()),
            "refs" => {
                let prefix = field.text("refPrefix").and_then(|it| it.strip_prefix("refs/heads/"));
                let wanted = repo.branches.keys().filter(|name| {
                    prefix.is_some_and(|prefix| name.starts_with(prefix))
                        && name.contains(field.text("query").unwrap_or_default())
                });
                context.page("Ref", field, wanted, move |name| self.reference(name).into())
            },
            "object" => {
                self.git_object(field.text("oid").or(field.text("expression")).unwrap_or("HEAD"))
            },
            "mergeQueue" => self.merge_queue(field.text("branch").unwrap_or(&repo.default_branch)),
            "pullRequests" => self.pull_requests(field, |_| true),
            "pullRequest" | "issueOrPullRequest" => {
                let number = field.number("number").unwrap_or_default();
                let found = repo.pulls.get(&number).map(|pull| self.at(pull).pull_request());
                found.ok_or_else(|| missing(format!("a PullRequest with the number of {number}")))
            },
        })
    }

    /// The pull requests that both `wanted` and the field's own filters pick.
    pub(super) fn pull_requests(
        self,
        field: Field<'_>,
        wanted: impl Fn(&PullRequest) -> bool,
    ) -> Value<'a> {
        let (order, descending) = field.order().unwrap_or(("CREATED_AT", false));
        let key = |pull: &PullRequest| {
            let rank = match order {
                "UPDATED_AT" => pull.updated_at.timestamp().unsigned_abs(),
                "COMMENTS" => pull.comments.len() as u64,
                _ => pull.created_at.timestamp().unsigned_abs(),
            };
            let key = rank << 28 | pull.number & 0xfff_ffff;
            if descending { !key } else { key }
        };
        let admitted = |pull: &&PullRequest| {
            field.admits("states", pull.state.word())
                && field.admits("headRefName", &pull.head_branch)
                && field.admits("baseRefName", &pull.base_branch)
                && (field.items("labels").is_none()
                    || pull.labels.iter().any(|it| field.admits("labels", it)))
                && wanted(pull)
        };
        let mut pulls: Vec<_> =
            self.repo.pulls.values().filter(admitted).map(|it| (key(it), it)).collect();
        pulls.sort_by_key(|(key, _)| *key);
        self.context
            .keyed_page("PullRequest", field, pulls, move |pull| self.at(pull).pull_request())
    }

    pub(super) fn label(self, name: &'a str) -> Value<'a> {
        object!("Label", { "id" => self.id("LA", name), "name" => name, "color" => "ededed", })
    }
}
