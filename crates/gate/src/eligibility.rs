//! The policy for merging without a person.

use std::collections::BTreeSet;

use drover_config::PathPattern;
use drover_facts::decode_text;
use schemars::JsonSchema;
use serde::Deserialize;

/// Where pr-monitoring keeps the same rules, under `autonomous_merge`.
pub const WORKFLOW_FILE: &str = ".agents/agent-workflow.yml";

/// That file cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{WORKFLOW_FILE} on the base: {0}")]
pub struct InvalidWorkflowFile(String);

/// The `drover.merge.eligibility` block. Take it from the base, never from a pull request's head.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "EligibilityRules")]
pub struct Eligibility {
    rules: EligibilityRules,
    is_given: bool,
}

/// What may merge with no person.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EligibilityRules {
    /// How large a change may be.
    pub thresholds: Thresholds,
    /// Needed to raise a threshold.
    threshold_relaxation: Relaxation,
    /// Paths whose change needs a person.
    pub human_review_paths: Vec<PathRule>,
    /// More files that count as policy.
    pub policy_paths: Vec<PathPattern>,
    /// Paths that are reported as generated.
    pub generated_paths: Vec<PathPattern>,
    /// The paths that each safe class may touch.
    pub safe_path_groups: SafeGroups,
    /// Whether an assessment must be given.
    pub require_assessment: bool,
    /// Checks or workflows that must succeed at the head before the loop merges it or calls it ready. One that
    /// fails, or has not started after 30 quiet minutes, is `external-gate-failing`; a skipped one does not
    /// count.
    pub hosted_qa: Vec<String>,
}

/// The limits on size.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// The most files.
    pub max_changed_files: u64,
    /// The most lines, added and removed.
    pub max_changed_lines: u64,
    /// The most commits.
    pub max_commits: u64,
    /// The most heads that were reviewed. It is only reported.
    pub max_reviewed_heads: u64,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Relaxation {
    /// Why it is raised.
    rationale: String,
}

/// Paths that need a person, and why.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathRule {
    /// One word that names the rule.
    pub id: String,
    /// The paths.
    pub pattern: PathPattern,
    /// Why they need a person.
    reason: Reason,
    /// Needed with the reason `other`.
    detail: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Reason {
    Migration,
    Infrastructure,
    Release,
    Security,
    HotPath,
    Policy,
    Other,
}

/// The paths of each safe class.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SafeGroups {
    /// Of the class `documentation`.
    pub documentation: PathGroup,
    /// Of the class `tests`.
    pub tests: PathGroup,
}

/// Some paths, less others.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PathGroup {
    /// The paths.
    include: Vec<PathPattern>,
    /// Those of them that are left out.
    exclude: Vec<PathPattern>,
}

/// Rules that would protect less than they seem to.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum InvalidEligibility {
    #[error("a threshold is above its default; say why under `threshold_relaxation.rationale`")]
    NoRationale,
    #[error("two `human_review_paths` have the id `{0}`")]
    IdTwice(String),
    #[error("`hosted_qa` has an empty name; name a check or a workflow")]
    EmptyQaName,
    #[error("the id `{0}` must be one word, such as `migrations`")]
    IdNotAWord(String),
    #[error("`{0}` has the reason `other`; add a `detail`")]
    NoDetail(String),
    #[error("`{0}` has a `detail`, which goes only with `other`")]
    StrayDetail(String),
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

impl TryFrom<EligibilityRules> for Eligibility {
    type Error = InvalidEligibility;

    fn try_from(rules: EligibilityRules) -> Result<Self, InvalidEligibility> {
        let mut limits = rules.thresholds.limits().into_iter().zip(Thresholds::default().limits());
        if limits.any(|(limit, usual)| limit > usual)
            && rules.threshold_relaxation.rationale.trim().is_empty()
        {
            return Err(InvalidEligibility::NoRationale);
        }
        let mut ids = BTreeSet::new();
        for rule in &rules.human_review_paths {
            rule.check()?;
            if !ids.insert(&rule.id) {
                return Err(InvalidEligibility::IdTwice(rule.id.clone()));
            }
        }
        if rules.hosted_qa.iter().any(|name| name.trim().is_empty()) {
            return Err(InvalidEligibility::EmptyQaName);
        }
        Ok(Self { rules, is_given: true })
    }
}

impl Eligibility {
    /// Adds files that the policy is read from.
    pub(crate) fn count_as_policy(&mut self, paths: &[String]) {
        let patterns = paths.iter().flat_map(|path| PathPattern::try_from(format!("/{path}")));
        self.rules.policy_paths.extend(patterns);
    }

    /// The rules, which have been checked against each other.
    pub fn rules(&self) -> &EligibilityRules {
        &self.rules
    }

    /// Whether a file states them, as against their being the defaults.
    pub fn is_given(&self) -> bool {
        self.is_given
    }

    /// The rules in the bytes of a [`WORKFLOW_FILE`], if it has any. Its other keys are other tools'.
    pub fn in_workflow_file(bytes: &[u8]) -> Result<Option<Self>, InvalidWorkflowFile> {
        const TELLING: [&str; 5] = [
            "human_review_paths",
            "policy_paths",
            "max_changed_files",
            "max_changed_lines",
            "max_commits",
        ];
        let text = decode_text(bytes).map_err(|error| InvalidWorkflowFile(error.to_string()))?;
        let block = drover_config::foreign_block(&text, "autonomous_merge", &TELLING);
        block.map_err(|mistake| InvalidWorkflowFile(mistake.unnamed()))
    }
}

impl PathGroup {
    /// Whether the path is included, and not excluded.
    pub fn holds(&self, path: &str) -> bool {
        let any = |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.matches(path));
        any(&self.include) && !any(&self.exclude)
    }
}

impl PathRule {
    /// Why these paths need a person.
    pub fn reason(&self) -> String {
        self.detail.clone().unwrap_or_else(|| self.reason.to_string())
    }

    fn check(&self) -> Result<(), InvalidEligibility> {
        let id = &self.id;
        if id.is_empty() || !id.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it)) {
            return Err(InvalidEligibility::IdNotAWord(id.clone()));
        }
        let has_detail = self.detail.as_ref().map(|detail| !detail.trim().is_empty());
        match (self.reason, has_detail) {
            (Reason::Other, Some(true)) => Ok(()),
            (Reason::Other, _) => Err(InvalidEligibility::NoDetail(id.clone())),
            (_, Some(_)) => Err(InvalidEligibility::StrayDetail(id.clone())),
            (_, None) => Ok(()),
        }
    }
}
