//! What one pull request shows of the platform.

use std::collections::{BTreeMap, BTreeSet};

use drover_facts::{BranchRuns, CheckState, Mergeable, PrFacts, Time, one_line};

use super::answer::{Anomaly, Health};
use super::probe::{Probe, Subject};

const FIRST_PARTY: &str = "first_party";

/// A workflow's name and its event.
type Trigger<'a> = (&'a str, &'a str);

/// Fills in what was seen. The error says why finding no anomaly proves nothing.
pub(super) fn measure(probe: &Probe, now: Time, health: &mut Health) -> Result<(), &'static str> {
    let (facts, committed_at, runs) = match &probe.subject {
        Subject::NoPull => return Err("no_pr_given"),
        Subject::NoRepo(error) => return Err(failed(health, "repo_lookup_failed", error)),
        Subject::Unread(number, error) => {
            health.pr = *number;
            return Err(failed(health, "pr_read_failed", error));
        }
        Subject::Read { facts, committed_at, runs } => (facts, committed_at, runs),
    };
    health.pr = Some(facts.number);
    health.head_sha.clone_from(&facts.head_sha);
    health.head_ref = Some(one_line(&facts.head_ref));
    health.merge_state_status =
        facts.merge_state_status.as_ref().map(|state| one_line(state.as_str()).to_uppercase());
    let committed_at = committed_at.as_ref().inspect_err(|error| {
        failed(health, "commit_read_failed", error);
    });
    let age = committed_at.ok().copied().flatten().filter(|at| *at <= now).map(|at| now - at);
    health.head_age_seconds = age.map(|age| age.num_seconds());
    find_empty_states(facts, health);

    let runs = runs.as_ref().map_err(|error| failed(health, "run_comparison_failed", error))?;
    health.checks_run.runs_page_truncated = runs.truncated;
    let compared = match age {
        None => Err("head_age_unknown"),
        Some(age) if age < probe.min_age => Err("head_too_fresh"),
        Some(_) => compare(facts, runs, health),
    };
    if !health.probe_errors.is_empty() {
        return Err("probe_errors_present");
    }
    compared?;
    if runs.truncated {
        Err("runs_page_truncated")
    } else if facts.checks.rows.seen().is_empty() {
        Err("rollup_empty_with_runs")
    } else if facts.checks.commit.as_ref().is_some_and(|it| Some(it) != facts.head_sha.as_ref()) {
        Err("nothing_measurable")
    } else {
        Ok(())
    }
}

fn failed(health: &mut Health, kind: &'static str, detail: &str) -> &'static str {
    health.failed(FIRST_PARTY, kind, detail);
    kind
}

/// This finds a malformed check and never an absent one, so it cannot earn `clean`.
fn find_empty_states(facts: &PrFacts, health: &mut Health) {
    let rows = &facts.checks.rows;
    if let Some(gap) = rows.gap() {
        failed(health, "rollup_read_failed", gap);
    }
    health.checks_run.rollup_empty_state = !rows.seen().is_empty();
    for row in rows.seen() {
        if row.state == CheckState::Unreported || row.state.as_str().trim().is_empty() {
            let detail = format!("the check `{}` has no state", one_line(&row.name));
            health.anomalies.push(Anomaly { kind: "empty_state_check", detail });
        }
    }
}

/// Whatever ran on every earlier head should have run on this one.
fn compare(facts: &PrFacts, runs: &BranchRuns, health: &mut Health) -> Result<(), &'static str> {
    let head = facts.head_sha.as_ref().ok_or("nothing_measurable")?;
    let mut by_head: BTreeMap<_, BTreeSet<Trigger<'_>>> = BTreeMap::new();
    for run in runs.runs.iter().filter(|run| follows_a_push(facts, &run.event)) {
        by_head.entry(&run.head).or_default().insert((&run.workflow, &run.event));
    }
    let present = by_head.remove(head).unwrap_or_default();
    let mut baseline =
        by_head.into_values().reduce(|all, one| &all & &one).ok_or("no_prior_heads")?;
    // A forge starts no `pull_request` run on a conflict, and is right not to.
    baseline
        .retain(|(_, event)| facts.mergeable != Mergeable::Conflicting || *event != "pull_request");
    if baseline.is_empty() {
        return Err("no_required_baseline");
    }
    health.checks_run.run_comparison = true;
    if present.is_empty() {
        let detail =
            format!("no workflow ran on {}, though every earlier head had a run", head.short());
        health.anomalies.push(Anomaly { kind: "no_run_for_head", detail });
        return Ok(());
    }
    health.anomalies.extend(baseline.difference(&present).map(|(workflow, event)| Anomaly {
        kind: "missing_workflow_run",
        detail: one_line(&format!(
            "`{workflow}` ({event}) ran on every earlier head, but not on this one"
        )),
    }));
    Ok(())
}

/// Pushes to a branch with the name of a fork's are not pushes to the fork.
fn follows_a_push(facts: &PrFacts, event: &str) -> bool {
    match event {
        "pull_request" | "pull_request_target" => true,
        "push" | "merge_group" => !facts.is_fork,
        _ => false,
    }
}
