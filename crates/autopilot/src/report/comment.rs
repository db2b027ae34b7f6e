//! The loop's one comment. It holds Drover's own words, names in code spans, and no child's output.

use drover_classify::FinalState;
use drover_facts::counted;
use drover_gate::Judgement;

use super::ending::Ending;
use super::summary::LoopSummary;
use crate::record::Record;
use crate::round::Row;
use crate::wording::code;

const MAX_ROWS: usize = 25;

/// The text, with the record hidden at its end. With no `ending`, the run is still going.
pub(crate) fn comment(
    Judgement { facts, readiness, .. }: &Judgement,
    ending: Option<&Ending>,
    summary: &LoopSummary,
    record: &Record,
) -> String {
    let state =
        ending.map_or("at work".to_owned(), |ending| format!("`{}`", ending.readiness.state));
    let head = facts.head_sha.as_ref().map_or("an unknown head", |head| head.as_str());
    let mut parts = vec![format!(
        "**pr-loop**: {state} at {head}, after {}.",
        counted(summary.rounds, "round")
    )];
    parts.extend(summary.stop.as_ref().map(|stop| {
        format!(
            "The guard `{}` stopped it. Where the loop ran, `pr-journal {}` has the details.",
            stop.guard, facts.number
        )
    }));
    parts.extend(
        summary.model_fault.as_ref().map(|fault| format!("There is work left, but {fault}.")),
    );
    if record.is_declined(facts) {
        parts.push("The merge of this head was declined.".to_owned());
    }
    if ending.is_some_and(|it| it.readiness.state != FinalState::Merged)
        && !readiness.blockers.is_empty()
    {
        let mut codes: Vec<_> =
            readiness.blockers.iter().map(|it| format!("`{}`", it.code)).collect();
        codes.dedup();
        parts.push(format!("Blockers: {}.", codes.join(", ")));
    }
    parts.extend(list("Fixed", &summary.fixes));
    parts.extend(list("Left, with the reason in the reply", &summary.left));
    if !summary.dropped_reviewers.is_empty() {
        let names: Vec<_> = summary.dropped_reviewers.iter().map(|name| code(name)).collect();
        parts.push(format!("It went on without {}.", names.join(", ")));
    }
    parts.extend(
        summary.merge.as_ref().and_then(|merge| {
            merge.commit_sha.as_ref().map(|commit| format!("Merged as {commit}."))
        }),
    );
    parts.extend(summary.decision_comment.as_ref().map(|template| {
        format!(
            "A maintainer can clear this head by posting this, filled in:\n\n```\n{}\n```",
            template.trim()
        )
    }));
    parts.push(record.line());
    parts.join("\n\n")
}

fn list(title: &str, rows: &[Row]) -> Option<String> {
    let line = |row: &Row| {
        let commit = row.commit_sha.as_ref().filter(|_| row.is_fixed());
        let commit =
            commit.map(|commit| format!(" in {}", code(commit.get(..8).unwrap_or(commit))));
        format!(
            "\n- {} from {}: {}{}",
            code(&row.dedup_key),
            code(&row.reviewer),
            row.verdict,
            commit.unwrap_or_default()
        )
    };
    let lines: String = rows.iter().take(MAX_ROWS).map(line).collect();
    let rest = (rows.len() > MAX_ROWS).then(|| format!("\n- and {} more", rows.len() - MAX_ROWS));
    (!rows.is_empty()).then(|| format!("{title}:{lines}{}", rest.unwrap_or_default()))
}
