//! All that explains one pull request.

use drover_client::Inspection;
use drover_review::Finding;

use crate::terminal::Reader;

const FINDING_LINES: usize = 6;

/// Each section's heading and lines. One with nothing to say is left out.
pub fn inspection(found: &Inspection) -> Vec<(&'static str, Vec<String>)> {
    let has_logs = !found.red.failures.is_empty();
    let sections = [
        ("Blockers", crate::readiness(&found.readiness, Reader::Person)),
        ("Findings", found.findings.iter().flat_map(finding).collect()),
        ("Failed log", if has_logs { found.red.lines() } else { Vec::new() }),
        ("Journal", crate::journal::story(&found.journal, false)),
    ];
    sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
}

fn finding(finding: &Finding) -> Vec<String> {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = finding.path.as_ref().map(|path| format!(" on {path}{line}")).unwrap_or_default();
    let text = finding.body.lines().filter(|line| !line.trim().is_empty()).take(FINDING_LINES);
    [format!("{}{place}", finding.reviewer)]
        .into_iter()
        .chain(text.map(|line| format!("  {line}")))
        .collect()
}
