//! The next step towards merged.

use drover_classify::{Code, Needs, Readiness, Ready, StackHold, stack_hold};
use drover_facts::{MergeMethod, PrFacts, PrState, Sha};
use drover_forge::QueueRemoval;
use drover_gate::Judgement;

use crate::method::method;
use crate::options::{MergeOptions, Regime};
use crate::queue;
use crate::status::Status;

/// What to do next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MergeStep {
    /// Merge the head that was judged.
    Merge(Ready, MergeMethod),
    /// Put the head that was judged in the queue.
    Enqueue(Ready),
    /// Merge the base into this head.
    UpdateBranch(Sha),
    /// Give it this base, since its parent has merged.
    Retarget(String),
    /// Write nothing, and report this.
    Stop(Status, String),
}

/// Decides the next step. `removals` are its departures from the queue at this head.
pub fn next_step(
    judgement: &Judgement,
    options: &MergeOptions,
    removals: &[QueueRemoval],
) -> MergeStep {
    let Judgement { facts, readiness, settings, .. } = judgement;
    if facts.state == PrState::Merged {
        let caveat = unexpected_head(facts, options).map(|words| format!(", but {words}"));
        return MergeStep::Stop(
            Status::Merged,
            format!("already merged{}", caveat.unwrap_or_default()),
        );
    }
    let hold = standing_hold(facts, readiness, options)
        .or_else(|| stack_step(facts, readiness))
        .or_else(|| regime_mismatch(facts, options))
        .or_else(|| readiness_hold(readiness));
    match (hold, readiness.proof(), &facts.head_sha) {
        (Some(step), ..) => step,
        (None, Some(ready), _) if facts.has_merge_queue => match queue::bar_to_entry(removals) {
            Some((status, detail)) => MergeStep::Stop(status, detail),
            None => MergeStep::Enqueue(ready.clone()),
        },
        (None, Some(ready), _) => match method(facts, options.method.or(settings.merge.method)) {
            Ok(method) => MergeStep::Merge(ready.clone(), method),
            Err(refusal) => MergeStep::Stop(Status::Blocked, refusal.to_string()),
        },
        (None, None, Some(head)) if readiness.has(Code::Behind) => {
            MergeStep::UpdateBranch(head.clone())
        }
        (None, None, _) => MergeStep::Stop(Status::Waiting, "its head is not known".to_owned()),
    }
}

/// What outranks even the stack.
fn standing_hold(
    facts: &PrFacts,
    readiness: &Readiness,
    options: &MergeOptions,
) -> Option<MergeStep> {
    if facts.state != PrState::Open {
        Some(stop(Status::Blocked, readiness))
    } else if readiness.has(Code::Conflicts) {
        Some(stop(Status::Conflict, readiness))
    } else if let Some(words) = unexpected_head(facts, options) {
        let detail = format!("{words}; next: look at that head, and expect it if it is right");
        Some(MergeStep::Stop(Status::UnexpectedHead, detail))
    } else {
        let entry = facts.queue_entry.as_ref()?;
        let detail = format!("at position {} in the merge queue ({})", entry.position, entry.state);
        Some(MergeStep::Stop(Status::Queued, detail))
    }
}

fn unexpected_head(facts: &PrFacts, options: &MergeOptions) -> Option<String> {
    let (head, expected) = facts.head_sha.as_ref().zip(options.expected_head.as_ref())?;
    let words = || format!("the head is {}, not {}", head.short(), expected.short());
    (!head.starts_with(expected)).then(words)
}

fn stack_step(facts: &PrFacts, readiness: &Readiness) -> Option<MergeStep> {
    let status = match stack_hold(facts)? {
        // The forge retargets the layers of its own stacks, and lets nobody else.
        StackHold::ParentMerged(parent) if facts.stack.seen().native.is_none() => {
            return Some(MergeStep::Retarget(parent.base_ref.clone()));
        }
        StackHold::LowerOpen(_) => Status::LowerOpen,
        StackHold::LowerClosed(_) | StackHold::UnderQueue => Status::StackStuck,
        _ if facts.stack.is_refused() => Status::Blocked,
        _ => Status::Waiting,
    };
    Some(stop(status, readiness))
}

fn regime_mismatch(facts: &PrFacts, options: &MergeOptions) -> Option<MergeStep> {
    let detail = match (options.regime?, facts.has_merge_queue) {
        (Regime::Direct, true) => "has a merge queue, so leave out --direct",
        (Regime::Queue, false) => "has no merge queue, so leave out --queue",
        _ => return None,
    };
    Some(MergeStep::Stop(Status::Blocked, format!("{} {detail}", facts.base_ref)))
}

/// `None` when it is ready, or when being behind is its only blocker.
fn readiness_hold(readiness: &Readiness) -> Option<MergeStep> {
    let has_no_checks = readiness.checks.is_empty();
    let statuses = readiness.blockers.iter().filter_map(|blocker| match blocker.code {
        Code::Behind => None,
        Code::ChecksFailed | Code::ChecksBlocked => Some(Status::Red),
        Code::ChecksMissing if has_no_checks => Some(Status::NoChecks),
        _ if blocker.needs == Needs::Wait => Some(Status::Waiting),
        _ => Some(Status::Blocked),
    });
    let status = statuses.max_by_key(|status| (*status == Status::Red, *status))?;
    Some(stop(status, readiness))
}

fn stop(status: Status, readiness: &Readiness) -> MergeStep {
    let reasons = readiness.blockers.iter().map(|it| format!("{}: {}", it.code, it.detail));
    let next = advice(status, readiness).map(|advice| format!("next: {advice}"));
    MergeStep::Stop(status, reasons.chain(next).collect::<Vec<_>>().join("; "))
}

/// What to do, unless that is only to wait.
fn advice(status: Status, readiness: &Readiness) -> Option<&str> {
    let first = readiness.blockers.first()?;
    match status {
        Status::Waiting => None,
        Status::NoChecks => Some("wait for CI to start, or pass --allow-no-checks"),
        Status::LowerOpen => Some("merge the layers beneath first, or name them all together"),
        // The update is ours to make, once a person has cleared the rest.
        _ if first.code == Code::Behind => Some(&readiness.action_needed),
        _ => Some(&readiness.next),
    }
}
