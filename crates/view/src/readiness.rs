//! Readiness in a few lines.

use drover_classify::{FinalState, JudgedCheck, Outcome, Readiness, StateGroup};
use drover_review::ReviewerStatus;

use crate::terminal::Reader;

/// The state, each blocker, the two cohorts of checks, and what comes next.
pub fn readiness(answer: &Readiness, reader: Reader) -> Vec<String> {
    let head = answer.head_sha.as_ref().map(|head| format!(" at {}", head.short()));
    let title = format!(
        "#{} {}{} {}",
        answer.number,
        reader.word(answer.group, answer.state),
        head.unwrap_or_default(),
        answer.url
    );
    let mut lines = vec![title.trim_end().to_owned()];
    for blocker in &answer.blockers {
        let url = blocker.url.as_ref().map(|url| format!(" {url}")).unwrap_or_default();
        lines.push(format!("- {} ({}): {}{url}", blocker.code, blocker.needs, blocker.detail));
    }

    if !matches!(answer.state, FinalState::Merged | FinalState::Closed) {
        let (agents, ci): (Vec<_>, Vec<_>) =
            answer.checks.iter().partition(|it| it.reviewer.is_some());
        lines.extend(cohort("CI", &ci));
        lines.extend(cohort("Review agents", &agents));
        lines.extend(reviewers(&answer.reviewers));
    }
    lines.extend(answer.notes.iter().map(|note| format!("Note: {note}")));
    lines.push(format!("Next: {}", answer.next));
    let action = match (answer.group, answer.action_needed.as_str()) {
        (StateGroup::NeedsWork, "none") => "that work, by its author or by pr-loop's fixer",
        (StateGroup::Behind, "none") => "an update, which pr-merge makes",
        (_, action) => action,
    };
    lines.push(format!("Action needed: {action}"));
    lines
}

/// Such as `Reviewers: coderabbit done; codex limited (not awaited)`.
fn reviewers(statuses: &[ReviewerStatus]) -> Option<String> {
    let each = statuses.iter().map(|status| {
        let aside = if status.awaited || status.lacks.is_none() { "" } else { " (not awaited)" };
        format!("{} {}{aside}", status.name, status.state)
    });
    (!statuses.is_empty()).then(|| format!("Reviewers: {}", each.collect::<Vec<_>>().join("; ")))
}

/// Such as `CI: required 2 passed; advisory 1 failed, 9 passed`.
fn cohort(name: &str, checks: &[&JudgedCheck]) -> Option<String> {
    let group = |label: &str, required: bool| {
        let checks: Vec<_> = checks.iter().copied().filter(|it| it.required == required).collect();
        (!checks.is_empty()).then(|| format!("{label} {}", tally(&checks)))
    };
    let groups: Vec<_> =
        group("required", true).into_iter().chain(group("advisory", false)).collect();
    (!groups.is_empty()).then(|| format!("{name}: {}", groups.join("; ")))
}

/// Counts checks that are sorted by outcome.
fn tally(checks: &[&JudgedCheck]) -> String {
    let (waived, counted): (Vec<&JudgedCheck>, Vec<_>) = checks.iter().partition(|it| it.waived);
    let outcomes: Vec<Outcome> = counted.iter().map(|check| check.outcome).collect();
    let counts = outcomes.chunk_by(Outcome::eq).map(|same| format!("{} {}", same.len(), same[0]));
    let waived = (!waived.is_empty()).then(|| format!("{} waived", waived.len()));
    counts.chain(waived).collect::<Vec<_>>().join(", ")
}
