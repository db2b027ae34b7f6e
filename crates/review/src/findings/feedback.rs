//! The findings as `pr-feedback` prints them.

use drover_facts::{ActivityKind, PrFacts, PrNumber, ReviewState, Sha, counted, one_line};
use schemars::JsonSchema;
use serde::Serialize;

use super::collect::findings;
use super::finding::{Finding, Freshness};
use super::part::Reply;
use crate::authorship::published;
use crate::policy::Policy;

/// What a text is cut to before whole findings are left out.
const SHORT_TEXT: usize = 2_000;

/// The findings of one pull request, with whatever keeps the list from being whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Feedback {
    /// The pull request.
    pub number: PrNumber,
    /// Its head.
    pub head_sha: Option<Sha>,
    /// The findings, gravest first.
    pub findings: Vec<Finding>,
    /// Findings that the size cap left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<Omitted>,
    /// What was not read, cut or not understood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A finding that the size cap left out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Omitted {
    /// Its key.
    pub dedup_key: String,
    /// Its rank.
    pub severity_rank: u8,
}

impl Feedback {
    /// The findings that are neither answered nor resolved.
    pub fn open(facts: &PrFacts, policy: &Policy) -> Self {
        let mut feedback = Self::all(facts, policy);
        feedback.findings.retain(Finding::is_open);
        feedback
    }

    /// Every finding, and the summaries and notices too.
    pub fn all(facts: &PrFacts, policy: &Policy) -> Self {
        let gaps = [("comments", facts.activity.gap()), ("threads", facts.threads.gap())];
        let gaps = gaps.into_iter().filter_map(|(what, gap)| {
            Some(format!(
                "findings may be missing: the {what} were not all read ({})",
                one_line(gap?)
            ))
        });
        let stateless = published(facts)
            .filter(|entry| entry.kind != ActivityKind::Comment)
            .filter(|entry| matches!(entry.review_state, None | Some(ReviewState::Other(_))))
            .map(|entry| {
                let (author, place) = (entry.author_name(), entry.url.as_deref().unwrap_or(&entry.id));
                one_line(&format!("a comment by {author} has no known review state; check that it was meant to be sent: {place}"))
            });
        Self {
            number: facts.number,
            head_sha: facts.head_sha.clone(),
            findings: findings(facts, policy),
            omitted: Vec::new(),
            notes: gaps.chain(stateless).collect(),
        }
    }

    /// Brings the findings within about `max_bytes` of JSON, and says what that cost.
    ///
    /// Long texts are cut first, then the least grave findings go. The gravest always stays.
    #[must_use]
    pub fn capped(mut self, max_bytes: usize) -> Self {
        let size = |finding: &Finding| serde_json::to_vec(finding).map_or(0, |json| json.len());
        if self.findings.iter().map(size).sum::<usize>() <= max_bytes {
            return self;
        }
        let cut: usize = self.findings.iter_mut().map(shorten).sum();
        if cut > 0 {
            self.notes
                .push(format!("the size cap cut {cut} long texts short; each is whole at its url"));
        }
        let totals = self.findings.iter().scan(0, |total, finding| {
            *total += size(finding);
            Some(*total)
        });
        let kept = totals.take_while(|total| *total <= max_bytes).count().max(1);
        let left_out = self.findings.split_off(kept.min(self.findings.len()));
        if !left_out.is_empty() {
            let count = left_out.len();
            self.notes.push(format!(
                "the size cap left out {count} findings; answer these and read again"
            ));
        }
        self.omitted.extend(left_out.into_iter().map(|finding| Omitted {
            dedup_key: finding.dedup_key,
            severity_rank: finding.severity_rank,
        }));
        self
    }

    /// The same as Markdown, with reviewers' words quoted and nothing that could steer a terminal.
    pub fn to_markdown(&self) -> String {
        let head = self.head_sha.as_ref().map_or("an unknown head", Sha::short);
        let count = counted(self.findings.len() + self.omitted.len(), "finding");
        let mut lines = vec![format!("# #{} at {head}: {count}", self.number)];
        lines.extend(self.notes.iter().map(|note| format!("Note: {note}")));
        for finding in &self.findings {
            lines.extend([String::new(), format!("## `{}`", finding.dedup_key), byline(finding)]);
            quote(&mut lines, &finding.body, &finding.replies);
            for duplicate in &finding.dups {
                let line =
                    duplicate.line.map(|line| format!(" at line {line}")).unwrap_or_default();
                lines.extend([
                    String::new(),
                    format!("Also raised by {}{line}", duplicate.reviewer),
                ]);
                quote(
                    &mut lines,
                    duplicate.body.as_deref().unwrap_or_default(),
                    &duplicate.replies,
                );
            }
        }
        if !self.omitted.is_empty() {
            lines.extend([String::new(), "## Left out".to_owned()]);
            lines.extend(self.omitted.iter().map(|omitted| format!("- `{}`", omitted.dedup_key)));
        }
        lines.iter().map(|line| one_line(&line.replace('\t', "    ")) + "\n").collect()
    }
}

fn byline(finding: &Finding) -> String {
    let rank =
        ["info", "nit", "minor", "major", "critical"][usize::from(finding.severity_rank.min(4))];
    let place = finding.path.as_ref().map(|path| match finding.line {
        Some(line) => format!("{path}:{line}"),
        None => path.clone(),
    });
    let marks = [
        (!finding.trusted, "untrusted"),
        (finding.freshness == Freshness::Stale, "from an earlier commit"),
        (finding.is_outdated, "outdated"),
        (finding.answered, "answered"),
        (finding.is_resolved, "resolved"),
    ];
    let marks = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark));
    let fields = [rank, &finding.reviewer].into_iter().chain(place.as_deref()).chain(marks);
    fields.chain(finding.url.as_deref()).collect::<Vec<_>>().join(", ")
}

fn quote(lines: &mut Vec<String>, body: &str, replies: &[Reply]) {
    let quoted = |text: &str| -> Vec<String> {
        text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect()
    };
    lines.extend(quoted(body));
    for reply in replies {
        let mark = if reply.trusted { "" } else { " (untrusted)" };
        lines.extend([String::new(), format!("Reply from {}{mark}:", reply.author)]);
        lines.extend(quoted(&reply.body));
    }
}

/// Cuts the long texts of a finding, and counts them.
fn shorten(finding: &mut Finding) -> usize {
    let of_duplicates = finding.dups.iter_mut().flat_map(|duplicate| {
        duplicate.body.iter_mut().chain(duplicate.replies.iter_mut().map(|reply| &mut reply.body))
    });
    let texts = finding.replies.iter_mut().map(|reply| &mut reply.body).chain(of_duplicates);
    let mut count = 0;
    for text in texts.chain([&mut finding.body]).filter(|text| text.len() > SHORT_TEXT) {
        let rest = text.split_off(text.floor_char_boundary(SHORT_TEXT));
        text.push_str(&format!("\n[{} more characters]", rest.chars().count()));
        count += 1;
    }
    count
}
