//! The loop's reports as text.

use drover_autopilot::{Brief, LoopReport, LoopSummary, Row};
use drover_classify::FinalState;

use crate::terminal::Reader;

/// One pull request's paragraph.
pub fn loop_report(
    LoopReport { readiness, summary, .. }: &LoopReport,
    reader: Reader,
) -> Vec<String> {
    let mut lines = crate::readiness(readiness, reader);
    // `Next:` and `Action needed:` come last.
    let closing = lines.split_off(lines.len().saturating_sub(2));
    if readiness.state != FinalState::NoPrEvidence && !readiness.url.is_empty() {
        lines.insert(1, readiness.title.clone());
        lines.extend(history(summary));
    }
    if readiness.number.0 == 0 {
        lines[0] = readiness.state.to_string();
    }
    if let Some(stop) = &summary.stop {
        lines.push(format!("Stopped by {stop}"));
        lines.extend(stop.kept.iter().map(|kept| format!("Kept: {kept}")));
    }
    lines.extend(summary.brief.iter().flat_map(brief));
    lines.extend(summary.walkthrough.iter().map(|url| format!("Walkthrough: {url}")));
    if let Some(comment) = &summary.decision_comment {
        lines.push("Decision comment:".to_owned());
        lines.extend(comment.lines().map(str::to_owned));
    }
    if let Some(merge) = &summary.merge {
        lines.extend(merge.commit_sha.iter().map(|commit| format!("Merged as {}", commit.short())));
        let teardown = merge.teardown.iter().map(ToString::to_string).collect::<String>();
        lines.extend(teardown.lines().map(|line| format!("  {line}")));
    }
    lines.extend(summary.notes.iter().map(|note| format!("Note: {note}")));
    lines.extend(summary.coordination.iter().map(ToString::to_string));
    lines.extend(summary.events.iter().cloned());
    lines.into_iter().chain(closing).collect()
}

fn history(summary: &LoopSummary) -> Vec<String> {
    let LoopSummary { rounds, verified, threads, authority, .. } = summary;
    let verified = match verified {
        0 => String::new(),
        count => format!(" ({count} verified in this run)"),
    };
    let mut lines = vec![format!(
        "Rounds: {rounds}{verified}; threads: {} resolved, {} open; authority: {authority}",
        threads.resolved, threads.unresolved
    )];
    for (spent, round) in summary.spending.iter().zip(1..) {
        let cost = spent.cost_usd.map(|cost| format!(", ${cost:.2}")).unwrap_or_default();
        lines.extend(spent.seconds.map(|seconds| format!("  round {round}: {seconds} s{cost}")));
    }
    lines.extend(summary.fixes.iter().chain(&summary.left).map(row));
    lines.extend(summary.dropped_reviewers.iter().map(|name| format!("  dropped {name}")));
    lines
}

fn row(row: &Row) -> String {
    let detail = match (&row.commit_sha, &row.reply_draft) {
        (Some(commit), _) if row.is_fixed() => format!(" in {}", commit.get(..8).unwrap_or(commit)),
        (_, reason) => reason.iter().map(|reason| format!(": {reason:.200}")).collect(),
    };
    format!("  {} {} ({}){detail}", row.verdict, row.dedup_key, row.reviewer)
}

fn brief(brief: &Brief) -> Vec<String> {
    let mut lines = vec!["Brief, in untrusted text (--json has it whole):".to_owned()];
    for failure in &brief.failures {
        lines.push(format!(
            "  failed: {} {}",
            failure.name,
            failure.url.as_deref().unwrap_or_default()
        ));
        lines.extend(failure.excerpt.iter().map(|line| format!("    {line}")));
    }
    lines.extend(brief.findings.iter().map(|finding| {
        format!("  {} ({}): {:.200}", finding.dedup_key, finding.reviewer, finding.body)
    }));
    if lines.len() == 1 { Vec::new() } else { lines }
}
