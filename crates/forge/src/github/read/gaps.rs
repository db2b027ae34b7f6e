//! Decides, by each error's path, which section of the facts it leaves unknown.

use drover_facts::PrFacts;

use crate::ForgeError;
use crate::github::graphql::Problem;

/// The errors under one pull request, with paths that start at it.
#[derive(Default)]
pub(super) struct Gaps(Vec<Problem>);

impl Gaps {
    /// Keeps the problems that bear on the pull request at `repository.<alias>`.
    pub(super) fn note(&mut self, problems: &[Problem], alias: &str) {
        for problem in problems {
            let path = match problem.path.as_slice() {
                [_, key, rest @ ..] if key == alias => rest.to_vec(),
                [_, key, ..] if key == "policy" => vec![key.clone()],
                [_, key, rest @ ..] if key == "commit" => [&["commits".to_owned()], rest].concat(),
                // Only a thread's later replies are asked for by node.
                [root, ..] if root == "node" => vec!["reviewThreads".to_owned()],
                [] => Vec::new(),
                _ => continue,
            };
            self.0.push(Problem { path, ..problem.clone() });
        }
    }

    /// Records that a list could not be read to its end.
    pub(super) fn cut_short(&mut self, pointer: &str, error: ForgeError) {
        let path = pointer.split('/').skip(1).map(str::to_owned).collect();
        self.0.push(Problem { path, is_not_found: false, error });
    }

    /// Why the pull request itself is null, unless it simply does not exist.
    pub(super) fn cause_of_absence(self) -> Option<ForgeError> {
        let mut problems = self.0.into_iter().filter(|problem| problem.path != ["policy"]);
        problems.find(|problem| !problem.is_not_found).map(|problem| problem.error)
    }

    pub(super) fn hide_classic_rule(&self) -> bool {
        self.0.iter().any(hides_classic_rule)
    }

    pub(super) fn mark(&self, facts: &mut PrFacts) {
        let is_onto_default = facts.repository.default_branch.as_ref() == Some(&facts.base_ref);
        for problem @ Problem { path, error, .. } in &self.0 {
            let has = |field| problem.is_under(field);
            match path.first().map_or("", String::as_str) {
                // Without its annotations a failure stays a failure.
                "commits" if has("annotations") => {}
                // A private app hides its name, and not what it reported.
                "commits" if has("app") => {}
                "commits" if has("policyFile") && problem.is_not_found => {}
                "commits" if has("policyFile") => error.mark(&mut facts.head_policy),
                "commits" if has("checkSuites") => error.mark(&mut facts.checks.runs),
                "commits" => error.mark(&mut facts.checks.rows),
                "comments" | "reviews" | "reviewDecision" => error.mark(&mut facts.activity),
                "reviewThreads" => {
                    error.mark(&mut facts.activity);
                    error.mark(&mut facts.threads);
                }
                // A reviewer that the token may not see is a team.
                "reviewRequests" | "timelineItems" if has("requestedReviewer") => {}
                "timelineItems" => error.mark(&mut facts.timeline),
                "labels" => error.mark(&mut facts.labels),
                "reviewRequests" => error.mark(&mut facts.review_requests),
                "baseRef" if !hides_rules(problem) => {}
                // The default branch is no layer of a stack, whoever has it as a head.
                "baseRef" if has("associatedPullRequests") && is_onto_default => {}
                "baseRef" if has("associatedPullRequests") => error.mark(&mut facts.stack),
                "baseRef" => error.mark(&mut facts.rules),
                "stack" => error.mark(&mut facts.stack),
                "policy" => error.mark(&mut facts.policy),
                // An error with no path could be about anything.
                "" => {
                    error.mark(&mut facts.checks.rows);
                    error.mark(&mut facts.activity);
                }
                // The rest are single values, which are null and read as not known.
                _ => {}
            }
        }
    }
}

/// Whether an error under a branch may conceal a rule that nothing else shows. A plan without rules
/// has none.
pub(super) fn hides_rules(problem: &Problem) -> bool {
    !hides_classic_rule(problem) && !problem.error.to_string().contains("Upgrade to GitHub Pro")
}

/// Only administrators may read this field. Most others get the same from `refUpdateRule`.
pub(super) fn hides_classic_rule(problem: &Problem) -> bool {
    problem.is_under("branchProtectionRule")
}
