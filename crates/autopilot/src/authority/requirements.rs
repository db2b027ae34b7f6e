//! What a repository asks of every pull request besides readiness, under any authority.

use drover_classify::FinalState;
use drover_gate::Judgement;

use super::evidence::Evidence;
use super::gates::Grants;
use super::qa;
use super::withheld::Withheld;

/// The requirement that is furthest from being met.
pub(super) fn unmet(
    judgement: &Judgement,
    evidence: &Evidence,
    grants: &Grants,
) -> Option<Withheld> {
    let Judgement { facts, readiness, settings, .. } = judgement;
    let hosted = settings.rounds.hosted_ci.iter().map(|hosted| &hosted.check);
    let runs =
        settings.merge.eligibility.rules().hosted_qa.iter().chain(hosted).chain(&grants.qa_runs);
    let unmet_run = runs
        .filter_map(|name| qa::withhold(name, facts, readiness))
        .min_by_key(|it| it.is_transient);
    changelog(judgement, evidence).or(unmet_run).or_else(|| ledger(judgement, evidence))
}

fn changelog(
    Judgement { facts, settings, .. }: &Judgement,
    evidence: &Evidence,
) -> Option<Withheld> {
    let rule = settings.rounds.changelog.as_ref()?;
    let is_waived = |label: &String| {
        rule.unless_label.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(label))
    };
    if facts.labels.seen().iter().any(is_waived) {
        return None;
    }
    if let Some(gap) = &evidence.gap {
        let (state, next) = (
            FinalState::AutonomousMergeEvidenceUnknown,
            format!("Run pr-loop {} again", facts.number),
        );
        return Some(Withheld {
            is_transient: gap.is_transient(),
            ..Withheld::new(state, gap.to_string(), next)
        });
    }
    let mut paths = evidence.files.iter().flat_map(|file| file.names());
    let is_called_for =
        rule.when.is_empty() || paths.any(|path| rule.when.iter().any(|it| it.matches(path)));
    let has_entry =
        evidence.files.iter().any(|file| file.additions > 0 && rule.path.matches(&file.path));
    let label = rule.unless_label.as_ref().map(|label| format!(", or the label {label}"));
    let next = format!("Add an entry to {}{}", rule.path.as_str(), label.unwrap_or_default());
    (is_called_for && !has_entry)
        .then(|| Withheld::new(FinalState::NeedsWork, "it adds nothing to the changelog", next))
}

fn ledger(judgement: &Judgement, evidence: &Evidence) -> Option<Withheld> {
    let detail =
        format!("the merge ledger does not pass it: {}", evidence.ledger_refusal.as_ref()?);
    let next =
        format!("Satisfy the merge ledger, then run pr-loop {} again", judgement.facts.number);
    let withheld = Withheld::new(FinalState::BlockedUserInput, detail, next);
    Some(withheld.needing("Run the merge ledger's command, and settle what it lists"))
}
