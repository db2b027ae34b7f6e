//! Somebody's judgement of what a change means, which no path or count can give.

use drover_facts::{Sha, one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A valid assessment file.
#[derive(Debug, Clone, PartialEq, Eq, JsonSchema)]
#[schemars(with = "File")]
pub struct Assessment {
    pub(super) head: Option<Sha>,
    pub(super) gates: Vec<&'static str>,
    pub(super) safe_class: SafeClass,
    pub(super) rollback: Rollback,
}

/// Why a text is no [`Assessment`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum InvalidAssessment {
    #[error("{file}: {cause}")]
    Unread { file: String, cause: String },
    #[error("git tracks it, so a pull request could have written it; keep it outside")]
    Tracked,
    #[error("it is not JSON ({0}); give one object, with no fence or comment")]
    NotJson(String),
    #[error("{0}")]
    Malformed(String),
    #[error("`safe_classification_complete` is false; finish the assessment")]
    Unfinished,
    #[error("the safe class `tests` needs `test_change` to be `strengthens-only`")]
    TestsNotStrengthened,
    #[error("`rollback_assessment` may be `not-applicable` only with a safe class")]
    NoRollback,
}

/// A kind of change that needs no plan for undoing it. It waives no gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SafeClass {
    /// None of the others.
    None,
    /// Only documentation.
    Documentation,
    /// Only tests, and only to make them stronger.
    Tests,
    /// Only formatting and comments.
    FormattingComments,
}

/// How the change would be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rollback {
    /// By reverting the code.
    CodeOnlyRollbackEstablished,
    /// By a known further change.
    ForwardRecoveryEstablished,
    /// It is of a safe class.
    NotApplicable,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with the assessment's keys")]
struct File {
    /// The head that was assessed. Without it, the file covers every head in the run.
    head_sha: Option<Sha>,
    /// Who asked for it.
    #[serde(rename = "provenance")]
    _provenance: Provenance,
    /// The forge vouches for a decision comment, so the file's word for it is not used.
    #[serde(rename = "decision_provenance")]
    #[schemars(with = "Vec<serde_json::Value>")]
    _decision_provenance: Vec<serde::de::IgnoredAny>,
    /// True fires the gate `architectural-product-judgment`.
    architectural_product_judgment: bool,
    /// True fires the gate `architectural-product-judgment`.
    unresolved_maintainer_concern: bool,
    /// True fires the gate `infrastructure-delivery`.
    infrastructure_delivery: bool,
    /// True fires the gate `irreversible-external-effect`.
    irreversible_external_effect: bool,
    /// True fires the gate `persistent-data-storage`.
    persistent_data_storage: bool,
    /// True fires the gate `public-compatibility`.
    public_compatibility: bool,
    /// True fires the gate `security-auth-privacy`.
    security_auth_privacy: bool,
    /// It must be true.
    safe_classification_complete: bool,
    /// No class waives a gate. `documentation` and `tests` need every file in that group of `safe_path_groups`.
    safe_class: SafeClass,
    /// With the class `tests`, it must be `strengthens-only`.
    test_change: Option<String>,
    /// How it would be undone; `not-applicable` needs a safe class.
    rollback_assessment: Rollback,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Provenance {
    TrustedCoordinator,
    DirectUserTask,
}

impl Assessment {
    /// Reads the JSON of an assessment file.
    pub fn parse(text: &str) -> Result<Self, InvalidAssessment> {
        let file: File = serde_json::from_str(text).map_err(InvalidAssessment::of_json)?;
        if let Some(fault) = file.fault() {
            return Err(fault);
        }
        let needs_judgement =
            file.architectural_product_judgment || file.unresolved_maintainer_concern;
        let gates = [
            (needs_judgement, "architectural-product-judgment"),
            (file.infrastructure_delivery, "infrastructure-delivery"),
            (file.irreversible_external_effect, "irreversible-external-effect"),
            (file.persistent_data_storage, "persistent-data-storage"),
            (file.public_compatibility, "public-compatibility"),
            (file.security_auth_privacy, "security-auth-privacy"),
        ];
        Ok(Self {
            head: file.head_sha,
            gates: gates.into_iter().filter_map(|(fires, gate)| fires.then_some(gate)).collect(),
            safe_class: file.safe_class,
            rollback: file.rollback_assessment,
        })
    }
}

impl InvalidAssessment {
    fn of_json(error: serde_json::Error) -> Self {
        let fault = one_line(&error.to_string());
        if error.is_data() { Self::Malformed(fault) } else { Self::NotJson(fault) }
    }
}

impl File {
    fn fault(&self) -> Option<InvalidAssessment> {
        let strengthens = self.test_change.as_deref() == Some("strengthens-only");
        match (self.safe_class, self.rollback_assessment) {
            _ if !self.safe_classification_complete => Some(InvalidAssessment::Unfinished),
            (SafeClass::Tests, _) if !strengthens => Some(InvalidAssessment::TestsNotStrengthened),
            (SafeClass::None, Rollback::NotApplicable) => Some(InvalidAssessment::NoRollback),
            _ => None,
        }
    }
}
