//! The policy for merging without a person.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SafeClass;
use super::pattern::Pattern;

/// The `drover.merge.eligibility` block. Take it from the base, never from a pull request's head.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Rules")]
pub struct Eligibility(pub(super) Rules);

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rules {
    pub(super) thresholds: Thresholds,
    threshold_relaxation: Relaxation,
    pub(super) human_review_paths: Vec<PathRule>,
    pub(super) policy_paths: Vec<Pattern>,
    pub(super) generated_paths: Vec<Pattern>,
    safe_path_groups: SafeGroups,
    pub(super) require_assessment: bool,
    pub(super) hosted_qa: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Thresholds {
    pub(super) max_changed_files: u64,
    pub(super) max_changed_lines: u64,
    pub(super) max_commits: u64,
    pub(super) max_reviewed_heads: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Relaxation {
    rationale: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PathRule {
    pub(super) id: String,
    pub(super) pattern: Pattern,
    reason: Reason,
    detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Reason {
    Migration,
    Infrastructure,
    Release,
    Security,
    HotPath,
    Policy,
    Other,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct SafeGroups {
    documentation: Group,
    tests: Group,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Group {
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            max_changed_files: 29,
            max_changed_lines: 999,
            max_commits: 9,
            max_reviewed_heads: 3,
        }
    }
}

impl Thresholds {
    fn limits(&self) -> [u64; 4] {
        [self.max_changed_files, self.max_changed_lines, self.max_commits, self.max_reviewed_heads]
    }
}

impl TryFrom<Rules> for Eligibility {
    type Error = String;

    fn try_from(rules: Rules) -> Result<Self, String> {
        let mut limits = rules.thresholds.limits().into_iter().zip(Thresholds::default().limits());
        if limits.any(|(limit, usual)| limit > usual)
            && rules.threshold_relaxation.rationale.trim().is_empty()
        {
            return Err("a threshold is above its default; say why under \
                        `threshold_relaxation.rationale`"
                .to_owned());
        }
        let mut ids = BTreeSet::new();
        for rule in &rules.human_review_paths {
            rule.check()?;
            if !ids.insert(&rule.id) {
                return Err(format!("two `human_review_paths` have the id `{}`", rule.id));
            }
        }
        if rules.hosted_qa.iter().any(|name| name.trim().is_empty()) {
            return Err("`hosted_qa` has an empty name; name a check or a workflow".to_owned());
        }
        Ok(Self(rules))
    }
}

impl Rules {
    /// Whether `path` is in the group of a safe class. A class with no group fits any path.
    pub(super) fn fits(&self, class: SafeClass, path: &str) -> bool {
        let group = match class {
            SafeClass::Documentation => &self.safe_path_groups.documentation,
            SafeClass::Tests => &self.safe_path_groups.tests,
            SafeClass::None | SafeClass::FormattingComments => return true,
        };
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(path));
        any(&group.include) && !any(&group.exclude)
    }
}

impl PathRule {
    pub(super) fn reason(&self) -> String {
        let word = std::fmt::from_fn(|formatter| self.reason.serialize(formatter));
        self.detail.clone().unwrap_or_else(|| word.to_string())
    }

    fn check(&self) -> Result<(), String> {
        let id = &self.id;
        if id.is_empty() || !id.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it)) {
            return Err(format!("the id `{id}` must be one word, such as `migrations`"));
        }
        let has_detail = self.detail.as_ref().map(|detail| !detail.trim().is_empty());
        match (self.reason, has_detail) {
            (Reason::Other, Some(true)) => Ok(()),
            (Reason::Other, _) => Err(format!("`{id}` has the reason `other`; add a `detail`")),
            (_, Some(_)) => Err(format!("`{id}` has a `detail`, which goes only with `other`")),
            (_, None) => Ok(()),
        }
    }
}
