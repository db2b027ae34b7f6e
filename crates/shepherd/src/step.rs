//! The next step towards merged.

use drover_classify::{Code, Needs, Readiness, Ready, StackHold, stack_hold};
use drover_facts::{MergeMethod, PrFacts, PrState, Sha};
use drover_forge::QueueRemoval;

use crate::{Judgement, Status, queue};

/// What the caller asks for, beyond the policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergeOptions {
    /// How the caller believes that the base is merged into. It is checked, never obeyed.
    pub regime: Option<Regime>,
    /// The commit that the head must be, or the start of its id.
    pub expected_head: Option<Sha>,
    /// Whether to leave the branch on the forge after the merge.
    pub keep_branch: bool,
    /// Whether to write nothing.
    pub dry_run: bool,
}

/// How a base is merged into.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// At once.
    Direct,
    /// Through a merge queue.
    Queue,
}

/// What to do next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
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
    facts: &PrFacts,
    judgement: &Judgement,
    wishes: &MergeOptions,
    removals: &[QueueRemoval],
) -> Step {
    let readiness = &judgement.readiness;
    if facts.state == PrState::Merged {
        let caveat = unexpected_head(facts, wishes).map(|words| format!(", but {words}"));
        return Step::Stop(Status::Merged, format!("already merged{}", caveat.unwrap_or_default()));
    }
    let hold = standing_hold(facts, readiness, wishes)
        .or_else(|| stack_step(facts, readiness))
        .or_else(|| regime_mismatch(facts, wishes))
        .or_else(|| readiness_hold(readiness))
        .or_else(|| judgement.veto.clone().map(|veto| Step::Stop(Status::Held, veto)));
    match (hold, readiness.proof(), &facts.head_sha) {
        (Some(step), ..) => step,
        (None, Some(ready), _) if facts.has_merge_queue => {
            queue::bar_to_entry(removals).unwrap_or_else(|| Step::Enqueue(ready.clone()))
        }
        (None, Some(ready), _) => match method(facts, judgement.method) {
            Ok(method) => Step::Merge(ready.clone(), method),
            Err(reason) => Step::Stop(Status::Held, reason),
        },
        (None, None, Some(head)) if readiness.has(Code::Behind) => Step::UpdateBranch(head.clone()),
        (None, None, _) => Step::Stop(Status::Waiting, "its head is not known".to_owned()),
    }
}

/// What outranks even the stack.
fn standing_hold(facts: &PrFacts, readiness: &Readiness, wishes: &MergeOptions) -> Option<Step> {
    if facts.state != PrState::Open {
        Some(stop(Status::Held, readiness))
    } else if readiness.has(Code::Conflicts) {
        Some(stop(Status::Conflict, readiness))
    } else if let Some(words) = unexpected_head(facts, wishes) {
        let detail = format!("{words}; next: look at that head, and expect it if it is right");
        Some(Step::Stop(Status::UnexpectedHead, detail))
    } else {
        let entry = facts.queue_entry.as_ref()?;
        let detail = format!("at position {} in the merge queue ({})", entry.position, entry.state);
        Some(Step::Stop(Status::Queued, detail))
    }
}

fn unexpected_head(facts: &PrFacts, wishes: &MergeOptions) -> Option<String> {
    let (head, expected) = facts.head_sha.as_ref().zip(wishes.expected_head.as_ref())?;
    let words = || format!("the head is {}, not {}", head.short(), expected.short());
    (!head.as_str().starts_with(expected.as_str())).then(words)
}

fn stack_step(facts: &PrFacts, readiness: &Readiness) -> Option<Step> {
    let status = match stack_hold(facts)? {
        // The forge retargets the layers of its own stacks, and lets nobody else.
        StackHold::ParentMerged(parent) if facts.stack.seen().native.is_none() => {
            return Some(Step::Retarget(parent.base_ref.clone()));
        }
        StackHold::LowerOpen(_) => Status::LowerOpen,
        StackHold::LowerClosed(_) | StackHold::UnderQueue => Status::StackStuck,
        _ if facts.stack.is_refused() => Status::Held,
        _ => Status::Waiting,
    };
    Some(stop(status, readiness))
}

fn regime_mismatch(facts: &PrFacts, wishes: &MergeOptions) -> Option<Step> {
    let detail = match (wishes.regime?, facts.has_merge_queue) {
        (Regime::Direct, true) => "has a merge queue, so leave out --direct",
        (Regime::Queue, false) => "has no merge queue, so leave out --queue",
        _ => return None,
    };
    Some(Step::Stop(Status::Held, format!("{} {detail}", facts.base_ref)))
}

/// `None` when it is ready, or when being behind is its only blocker.
fn readiness_hold(readiness: &Readiness) -> Option<Step> {
    let has_no_checks = readiness.checks.is_empty();
    let statuses = readiness.blockers.iter().filter_map(|blocker| match blocker.code {
        Code::Behind => None,
        Code::ChecksFailed | Code::ChecksBlocked => Some(Status::Red),
        Code::ChecksMissing if has_no_checks => Some(Status::NoChecks),
        _ if blocker.needs == Needs::Wait => Some(Status::Waiting),
        _ => Some(Status::Held),
    });
    let status = statuses.max_by_key(|status| (*status == Status::Red, *status))?;
    Some(stop(status, readiness))
}

fn method(facts: &PrFacts, wanted: Option<MergeMethod>) -> Result<MergeMethod, String> {
    let by_rules = facts.rules.seen().merge_methods.as_ref();
    let mut allowed = facts.repository.merge_methods.clone();
    allowed.retain(|method| by_rules.is_none_or(|methods| methods.contains(method)));
    allowed.sort();
    match (wanted, allowed.first()) {
        (_, None) => Err(format!(
            "{} allows none of squash, merge and rebase; allow one, or merge it by hand",
            facts.base_ref
        )),
        (None, Some(first)) => Ok(*first),
        (Some(wanted), _) if allowed.contains(&wanted) => Ok(wanted),
        (Some(wanted), Some(first)) => {
            Err(format!("{} is not allowed here; try --method {}", wanted.as_str(), first.as_str()))
        }
    }
}

fn stop(status: Status, readiness: &Readiness) -> Step {
    let reasons = readiness.blockers.iter().map(|it| format!("{}: {}", it.code, it.detail));
    let next = advice(status, readiness).map(|advice| format!("next: {advice}"));
    Step::Stop(status, reasons.chain(next).collect::<Vec<_>>().join("; "))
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
