//! The look for risks that comes before acting on a pull request's words.

use drover_facts::{PrFacts, PrNumber, Section};
use drover_forge::Scope;
use drover_gate::Gate;
use drover_locate::Pull;
use drover_review::{ChangedFile, Risk, RiskKind, Strictness, preflight};
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;

/// Which risks block.
#[derive(Debug, Clone, Default)]
pub struct RiskOptions {
    /// Block when anyone untrusted takes part.
    pub strict_trust: bool,
    /// Block on changed agent instructions, hooks, scripts or workflows, whoever the author is.
    pub fail_on_high_risk_files: bool,
    /// The risks that are accepted.
    pub acknowledged: Vec<Acknowledgement>,
}

/// Risks that are accepted on one pull request, or on any.
pub type Acknowledgement = (Option<PrNumber>, Vec<RiskKind>);

/// Whether it is safe to act on a pull request's words and code.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PreflightAnswer {
    number: PrNumber,
    /// `SECURITY_PREFLIGHT_OK` or `SECURITY_PREFLIGHT_BLOCKED`.
    pub result: &'static str,
    /// What was found.
    pub risks: Vec<Risk>,
}

impl Client {
    /// Whether it is safe to act on a pull request's words and code.
    pub fn preflight(&self, pull: &Pull, options: &RiskOptions) -> Result<PreflightAnswer, Error> {
        let risks = self.risks(&self.gate(&pull.origin)?, pull.read(Scope::Full)?, options)?;
        let is_blocked = risks.iter().any(|risk| risk.blocks);
        let result =
            if is_blocked { "SECURITY_PREFLIGHT_BLOCKED" } else { "SECURITY_PREFLIGHT_OK" };
        Ok(PreflightAnswer { number: pull.number, result, risks })
    }

    /// A diff that cannot be read is a risk too.
    pub(crate) fn risks(
        &self,
        gate: &Gate<'_>,
        mut facts: PrFacts,
        options: &RiskOptions,
    ) -> Result<Vec<Risk>, Error> {
        if facts.author_association.is_none() {
            match gate.forge().review_extras(&facts) {
                Ok(extras) => extras.add_to(&mut facts),
                Err(error) => self.warning(format_args!("the author is unknown: {error}")),
            }
        }
        let judgement = gate.judge(facts)?;
        let facts = &judgement.facts;
        let accepted =
            options.acknowledged.iter().filter(|(pr, _)| pr.is_none_or(|it| it == facts.number));
        let strictness = Strictness {
            strict_trust: options.strict_trust,
            fail_on_high_risk_files: options.fail_on_high_risk_files,
            acknowledged: accepted.flat_map(|(_, risks)| risks.clone()).collect(),
            ..Strictness::default()
        };
        Ok(preflight(
            facts,
            judgement.review_policy(),
            &self.changed_files(gate, facts),
            &strictness,
        ))
    }

    fn changed_files(&self, gate: &Gate<'_>, facts: &PrFacts) -> Section<Vec<ChangedFile>> {
        let mut files = Section::<Vec<ChangedFile>>::default();
        let diff = gate.forge().file_changes(facts.number).inspect_err(|error| {
            self.warning(format_args!("the diff was not read: {error}"));
            error.mark(&mut files);
        });
        for file in diff.unwrap_or_default() {
            if file.added.is_none() {
                files.mark_unknown(format!("the forge withholds the change to {}", file.path));
            }
            files.seen_mut().push(ChangedFile {
                path: file.path,
                previous_path: file.previous_path,
                added: file.added.unwrap_or_default(),
            });
        }
        files
    }
}
