//! pr-check's verdict.

use std::fmt;

use drover_facts::{
    Activity, CheckState, MergeState, Mergeable, PrFacts, PrState, ReviewDecision, Time, counted,
    format_time, one_line,
};
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use crate::checks::{CheckPolicy, CheckReading, Outcome, read_checks};
use crate::feedback::{change_requests, feedback};
use crate::wording::listed;

/// What there is to do about a pull request now. Earlier ones outrank later ones.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
#[strum(serialize_all = "SCREAMING-KEBAB-CASE")]
pub enum Verdict {
    /// It has been merged.
    Merged,
    /// It was closed without a merge.
    Closed,
    /// It conflicts with its base.
    Conflicts,
    /// A check failed, and is not waived.
    CiFailed,
    /// Changes are requested, or there are new comments.
    NeedsResponse,
    /// The remote-tracking branch trails its base. Nothing is fetched, and a shallow clone or one without both
    /// branches skips this.
    Behind,
    /// Checks never ran, for want of payment or approval.
    CiBlocked,
    /// There is nothing to do now. This is not readiness: it knows nothing of holds, skipped CI or a red base.
    Clean,
    /// It could not be read.
    Error,
}

/// The settings of a verdict.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct VerdictOptions {
    /// Logins whose comments are not feedback, besides `github-actions` and Cloudflare's bot.
    pub ignored_authors: Vec<String>,
    /// Whether the comments of the pull request's own author are not feedback either.
    pub ignore_pr_author: bool,
    /// How checks are read.
    pub checks: CheckPolicy,
    /// Who reviews, since a review agent's own words outrank its check.
    pub review: drover_review::Policy,
}

/// A verdict and its grounds. It displays as pr-check's one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Classification<'a> {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, for a person to read.
    pub reason: String,
    /// The new feedback, oldest first, whatever the verdict.
    #[serde(skip)]
    pub new_activity: Vec<&'a Activity>,
    /// What the reason has no room for, such as why the checks are unknown.
    pub notes: Vec<String>,
}

/// Gives the verdict. `is_new` says whether a comment or review has yet to be reported.
pub fn classify<'a>(
    facts: &'a PrFacts,
    is_new: impl Fn(&Activity) -> bool,
    options: &VerdictOptions,
    now: Time,
) -> Classification<'a> {
    let mut new_activity = feedback(facts, &options.ignored_authors, options.ignore_pr_author);
    new_activity.retain(|entry| is_new(entry));
    let checks = read_checks(facts, &options.checks, &options.review, now);
    let (verdict, reason) = first_match(facts, &checks, &new_activity);
    let notes = if facts.state == PrState::Open { notes(facts, &checks) } else { Vec::new() };
    Classification { verdict, reason, new_activity, notes }
}

fn first_match(facts: &PrFacts, checks: &CheckReading, new: &[&Activity]) -> (Verdict, String) {
    let PrFacts { head_ref, base_ref, .. } = facts;
    if facts.state == PrState::Merged {
        let merged_at = facts.merged_at.map_or("an unknown time".to_owned(), format_time);
        (Verdict::Merged, format!("merged at {merged_at}; task={head_ref}"))
    } else if facts.state != PrState::Open {
        (Verdict::Closed, "closed without merge".to_owned())
    } else if has_conflict(facts) {
        (Verdict::Conflicts, format!("head branch {head_ref} conflicts with base {base_ref}"))
    } else if let Some(failed) = checks.with(Outcome::Failed).next() {
        (Verdict::CiFailed, failed.name.clone())
    } else if let Some(newest) = new.last() {
        let count = counted(new.len(), "new comment");
        (Verdict::NeedsResponse, format!("{}, {count}", newest.author_name()))
    } else if let Some(requests) = change_requests(facts) {
        let who = requests.iter().max_by_key(|review| review.at);
        let who = who.map(|review| format!("{}, ", review.author_name())).unwrap_or_default();
        (Verdict::NeedsResponse, format!("{who}changes requested"))
    } else if let Some(behind @ 1..) = facts.behind {
        (Verdict::Behind, format!("{} behind {base_ref}", counted(behind, "commit")))
    } else if let Some(reason) = blocked_reason(checks) {
        (Verdict::CiBlocked, reason)
    } else if let Some(gap) = facts.activity.gap() {
        (Verdict::Error, format!("the comments could not be read: {gap}"))
    } else {
        let review = match facts.review_decision {
            Some(ReviewDecision::Approved) => "approved, awaiting merge",
            _ => "awaiting review",
        };
        (Verdict::Clean, format!("{}; {review}", checks_clause(facts, checks)))
    }
}

/// The merge state can say so while `mergeable` still does not.
pub(crate) fn has_conflict(facts: &PrFacts) -> bool {
    facts.mergeable == Mergeable::Conflicting || facts.merge_state_status == Some(MergeState::Dirty)
}

fn blocked_reason(checks: &CheckReading) -> Option<String> {
    let clause = |awaits_approval: bool, cause: &str| {
        let names: Vec<_> = (checks.with(Outcome::Blocked))
            .filter(|check| (check.state == CheckState::ActionRequired) == awaits_approval)
            .map(|check| check.name.as_str())
            .collect();
        (!names.is_empty())
            .then(|| format!("{}: check(s) never started — {cause}", names.join(", ")))
    };
    let clauses = [
        clause(false, "account/billing issue, not code"),
        clause(true, "a maintainer must approve the run"),
    ];
    clauses.into_iter().flatten().reduce(|billing, approval| format!("{billing}; {approval}"))
}

fn checks_clause(facts: &PrFacts, checks: &CheckReading) -> &'static str {
    // With the rules unread a required check may be missing, unless the forge says that none is.
    let may_lack_one = facts.rules.gap().is_some()
        && !matches!(facts.merge_state_status, Some(MergeState::Clean | MergeState::HasHooks));
    if checks.gap.is_some() {
        "checks unknown"
    } else if checks.is_pending() || checks.still_required().next().is_some() {
        "checks pending"
    } else if checks.with(Outcome::Unknown).next().is_some() || may_lack_one {
        "checks unknown"
    } else if checks.checks.is_empty() {
        "no checks configured"
    } else {
        "checks passing"
    }
}

fn notes(facts: &PrFacts, checks: &CheckReading) -> Vec<String> {
    let named = |what: &str, names: String| (!names.is_empty()).then(|| format!("{what}: {names}"));
    let notes = [
        checks.gap.as_ref().map(|gap| format!("the checks are unknown: {gap}")),
        facts.rules.gap().map(|gap| format!("the required checks are unknown: {gap}")),
        named("required and not reported", listed(checks.missing.iter().map(String::as_str))),
        named("no usable result", listed(checks.with(Outcome::Unknown).map(|it| it.name.as_str()))),
        facts.activity.gap().map(|gap| format!("there may be more comments: {gap}")),
        (facts.mergeable != Mergeable::Mergeable && !has_conflict(facts) && !facts.is_draft)
            .then(|| "the forge has not yet said whether it conflicts".to_owned()),
    ];
    notes.into_iter().flatten().collect()
}

impl Classification<'_> {
    /// The verdict for a pull request that could not be read.
    pub fn error(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { verdict: Verdict::Error, reason, new_activity: Vec::new(), notes: Vec::new() }
    }

    /// The new feedback that goes unmentioned because there is a conflict or a failure to fix first.
    pub fn outranked_feedback(&self) -> &[&Activity] {
        match self.verdict {
            Verdict::Conflicts | Verdict::CiFailed => &self.new_activity,
            _ => &[],
        }
    }
}

impl fmt::Display for Classification<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Nothing in a name may end the quoted text early, or seem to escape its end.
        let reason = one_line(&self.reason).replace('"', "'");
        let padding = if reason.ends_with('\\') { " " } else { "" };
        write!(formatter, "{} reason=\"{reason}{padding}\"", self.verdict)
    }
}
