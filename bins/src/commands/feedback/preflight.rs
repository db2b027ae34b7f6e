//! The look for risks that comes before acting on a pull request's words.

use drover_facts::{PrFacts, PrNumber, Section};
use drover_review::{ChangedFile, Risk, RiskKind, Strictness, preflight};

use crate::context::{Context, Pull};
use crate::error::Error;
use crate::gate::GateFlags;
use crate::output;

/// The flags that say which risks block.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct RiskFlags {
    /// Block when anyone untrusted takes part
    #[arg(long)]
    strict_trust: bool,
    /// Block on changed agent instructions, hooks, scripts or workflows, whoever the author is
    #[arg(long)]
    fail_on_high_risk_files: bool,
    /// Accept these risks for this run
    #[arg(long, value_name = "[PR:]ID,ID", value_parser = acknowledgement)]
    acknowledge_risk: Vec<Acknowledgement>,
}

#[derive(Debug, Clone)]
struct Acknowledgement {
    number: Option<PrNumber>,
    risks: Vec<RiskKind>,
}

impl RiskFlags {
    /// The risks of a pull request. A diff that cannot be read is one of them.
    pub(crate) fn risks(
        &self,
        context: &Context,
        pull: &Pull,
        gate: &GateFlags,
        facts: &PrFacts,
    ) -> Result<Vec<Risk>, Error> {
        let mut facts = facts.clone();
        if facts.author_association.is_none() {
            match pull.site.forge.review_extras(&facts) {
                Ok(extras) => extras.add_to(&mut facts),
                Err(error) => output::warning(format_args!("the author is unknown: {error}")),
            }
        }
        let policy = gate.complete(context, &mut facts)?.gate.review;
        let accepted = (self.acknowledge_risk.iter())
            .filter(|accepted| accepted.number.is_none_or(|number| number == facts.number));
        let strictness = Strictness {
            strict_trust: self.strict_trust,
            fail_on_high_risk_files: self.fail_on_high_risk_files,
            acknowledged: accepted.flat_map(|accepted| accepted.risks.clone()).collect(),
        };
        Ok(preflight(&facts, &policy, &changed_files(pull, &facts), &strictness))
    }
}

/// One risk, as a line for people.
pub(super) fn describe(risk: &Risk) -> String {
    let id = serde_json::to_value(risk.id).unwrap_or_default();
    let effect = if risk.blocks { "blocks" } else { "warns" };
    format!("{} ({effect}): {}", id.as_str().unwrap_or_default(), risk.subjects.join(", "))
}

fn changed_files(pull: &Pull, facts: &PrFacts) -> Section<Vec<ChangedFile>> {
    let mut files = Section::<Vec<ChangedFile>>::default();
    let diff = pull.site.forge.file_changes(facts.number).inspect_err(|error| {
        output::warning(format_args!("the diff was not read: {error}"));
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

fn acknowledgement(text: &str) -> Result<Acknowledgement, String> {
    let (number, ids) = text.split_once(':').map_or((None, text), |(pr, ids)| (Some(pr), ids));
    let number = number.map(|number| number.trim_start_matches('#').parse::<PrNumber>());
    let risk = |id: &str| serde_json::from_value(id.trim().into()).map_err(|it| it.to_string());
    Ok(Acknowledgement {
        number: number.transpose().map_err(|error| error.to_string())?,
        risks: ids.split(',').map(risk).collect::<Result<_, _>>()?,
    })
}
