//! Classic protection and rulesets.

use super::scope::InRepo;
use crate::graphql::value::{Field, Value};
use crate::model::{Branch, Permission, Rules};

impl<'a> InRepo<'a> {
    /// The fields of a `Ref` that say what guards it.
    pub(super) fn protection(
        self,
        name: &'a str,
        branch: &'a Branch,
        field: Field<'_>,
    ) -> Value<'a> {
        let classic = branch.protection.as_ref();
        match field.name {
            "refUpdateRule" => {
                let is_admin = self.repo.permission == Permission::Admin;
                let binding = classic.filter(|rules| !(rules.exempts_admins && is_admin));
                binding.map(|rules| self.classic("RefUpdateRule", name, rules)).into()
            }
            "branchProtectionRule" => {
                let visible = classic.filter(|_| self.repo.permission == Permission::Admin);
                visible.map(|rules| self.classic("BranchProtectionRule", name, rules)).into()
            }
            "rules" => {
                self.context.page("RepositoryRule", field, branch.rule_types(), move |kind| {
                    object!("RepositoryRule", {
                        "id" => self.id("RRU", format!("{name}_{kind}")),
                        "type" => kind,
                        "parameters" => parameters(branch, kind),
                        "repositoryRuleset" => object!("RepositoryRuleset", {
                            "name" => name,
                            "enforcement" => "ACTIVE",
                        }),
                    })
                })
            }
            _ => Value::Unmodelled,
        }
    }

    fn classic(self, kind: &'static str, pattern: &'a str, rules: &'a Rules) -> Value<'a> {
        object!(kind, {
            "id" => self.id("BPR", pattern),
            "pattern" => pattern,
            "requiredApprovingReviewCount" => rules.approvals,
            "requiresApprovingReviews" => rules.approvals > 0,
            "requiresConversationResolution" => rules.resolved_threads,
            "requiresStatusChecks" => rules.strict || !rules.checks.is_empty(),
            "requiresStrictStatusChecks" => rules.strict,
            "requiredStatusCheckContexts" => Value::list(rules.checks.iter().map(|it| &it.context)),
            "requiredStatusChecks" => Value::list(rules.checks.iter().map(|check| {
                object!("RequiredStatusCheckDescription", {
                    "context" => &check.context,
                    "app" => check.app_id.map(|id| object!("App", { "databaseId" => id, })),
                })
            })),
            "requiresLinearHistory" => rules.linear_history,
            "viewerCanPush" => self.repo.can_write(),
            "allowsDeletions" | "allowsForcePushes" | "blocksCreations" | "requiresCodeOwnerReviews"
            | "requiresSignatures" | "viewerAllowedToDismissReviews"
            | "dismissesStaleReviews" | "isAdminEnforced" => false,
        })
    }
}

fn parameters<'a>(branch: &'a Branch, kind: &str) -> Option<Value<'a>> {
    if kind == "MERGE_QUEUE" {
        let queue = branch.queue.as_ref()?;
        return Some(object!("MergeQueueParameters", { "mergeMethod" => queue.method, }));
    }
    let rules = branch.ruleset.as_ref()?;
    match kind {
        "REQUIRED_STATUS_CHECKS" => Some(object!("RequiredStatusChecksParameters", {
            "strictRequiredStatusChecksPolicy" => rules.strict,
            "doNotEnforceOnCreate" => false,
            "requiredStatusChecks" => Value::list(rules.checks.iter().map(|check| {
                object!("StatusCheckConfiguration", {
                    "context" => &check.context,
                    "integrationId" => check.app_id,
                })
            })),
        })),
        "PULL_REQUEST" => Some(object!("PullRequestParameters", {
            "requiredApprovingReviewCount" => rules.approvals,
            "requiredReviewThreadResolution" => rules.resolved_threads,
            "allowedMergeMethods" => rules.merge_methods.clone().map(Value::list),
            "dismissStaleReviewsOnPush" | "requireCodeOwnerReview" | "requireLastPushApproval" => false,
        })),
        _ => None,
    }
}
