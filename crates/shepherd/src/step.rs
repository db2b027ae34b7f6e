//! The next step towards merged.

use drover_classify::{Code, Needs, Readiness, Ready, StackHold, stack_hold, unexpected_head};
use drover_facts::{MergeMethod, Mergeable, PrFacts, PrState, Sha, SquashedParent};
use drover_forge::QueueRemoval;
use drover_gate::{Judgement, Lasting};

use crate::bots::DependencyBot;
use crate::method::method;
use crate::options::{MergeOptions, Regime};
use crate::plan::Standing;
use crate::queue;
use crate::status::Status;

/// What to do next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MergeStep {
    /// Merge the head that was judged.
    Merge(Ready, MergeMethod),
    /// Put the head that was judged in the queue.
    Enqueue(Ready),
    /// Take it out of the queue, since somebody has said stop.
    Dequeue,
    /// Merge the base into this head.
    UpdateBranch(Sha),
    /// The same, as if the base held this parent's commits.
    TakeIn(Sha, SquashedParent),
    /// Ask the bot whose branch it is to rebase it.
    AskBot(DependencyBot),
    /// Give it this base, since its parent has merged.
    Retarget(String),
    /// Write nothing, and report this.
    Stop(Status, String),
}

impl MergeStep {
    /// Whether it costs a run of CI, and so must wait for its turn.
    pub(crate) fn is_update(&self) -> bool {
        matches!(self, Self::UpdateBranch(_) | Self::TakeIn(..))
    }
}

/// Decides the next step. `removals` are its departures from the queue at this head.
pub fn next_step(
    judgement: &Judgement,
    options: &MergeOptions,
    removals: &[QueueRemoval],
) -> MergeStep {
    let Judgement { facts, readiness, settings, .. } = judgement;
    if facts.state == PrState::Merged {
        let caveat = unexpected_head(facts, options.expected_head.as_ref())
            .map(|words| format!(", but {words}"));
        return MergeStep::Stop(
            Status::Merged,
            format!("already merged{}", caveat.unwrap_or_default()),
        );
    }
    let hold = standing_hold(facts, readiness, options)
        .or_else(|| stack_step(facts, readiness))
        .or_else(|| regime_mismatch(facts, options))
        .or_else(|| nothing_left(facts))
        .or_else(|| update(facts, readiness))
        .or_else(|| readiness_hold(readiness));
    match (hold, readiness.proof()) {
        (Some(step), _) => step,
        (None, Some(ready)) if facts.has_merge_queue => match queue::bar_to_entry(removals) {
            Some((status, detail)) => MergeStep::Stop(status, detail),
            None => MergeStep::Enqueue(ready.clone()),
        },
        (None, Some(ready)) => match method(facts, options.method.or(settings.merge.method)) {
            Ok(method) => MergeStep::Merge(ready.clone(), method),
            Err(refusal) => MergeStep::Stop(Status::Blocked, refusal.to_string()),
        },
        (None, None) => MergeStep::Stop(Status::Waiting, "its head is not known".to_owned()),
    }
}

/// What outranks even the stack.
fn standing_hold(
    facts: &PrFacts,
    readiness: &Readiness,
    options: &MergeOptions,
) -> Option<MergeStep> {
    let is_base_dead = matches!(stack_hold(facts), Some(StackHold::ParentMerged(_)));
    let expected = facts.head_sha.as_ref().and(options.expected_head.as_ref());
    if readiness.has(Code::Held) && facts.queue_entry.is_some() {
        Some(MergeStep::Dequeue)
    } else if facts.state != PrState::Open || readiness.has(Code::Held) {
        Some(stop(Status::Blocked, readiness))
    } else if readiness.has(Code::Conflicts) && !is_base_dead {
        Some(stop(Status::Conflict, readiness))
    } else if let Some(words) = unexpected_head(facts, expected) {
        let detail =
            format!("{words}; next: look at that head, and ask again for it if it is right");
        Some(MergeStep::Stop(Status::UnexpectedHead, detail))
    } else {
        let entry = facts.queue_entry.as_ref()?;
        let detail = format!("at position {} in the merge queue ({})", entry.position, entry.state);
        Some(MergeStep::Stop(Status::Queued, detail))
    }
}

/// Gitea leaves a pull request open when a batch merges its head. An update would hide that, and
/// it would then merge a second time.
fn nothing_left(facts: &PrFacts) -> Option<MergeStep> {
    (facts.ahead == Some(0) && facts.behind > Some(0)).then(|| {
        let cure = "if a train landed it, run pr-train again; otherwise close it";
        let detail = format!("{} holds its head already; next: {cure}", facts.base_ref);
        MergeStep::Stop(Status::Blocked, detail)
    })
}

/// The update, if that is all that it needs or all that can help it.
fn update(facts: &PrFacts, readiness: &Readiness) -> Option<MergeStep> {
    let (head, parent) = (facts.head_sha.clone()?, facts.stack.seen().squashed.first());
    // A forge that sees a conflict, true or false, starts no CI.
    let awaits_no_ci = |code| matches!(code, Code::Behind | Code::ChecksMissing);
    let is_due = match Standing::of(readiness) {
        Standing::Behind | Standing::BaseRed { is_behind: true } => true,
        _ => {
            parent.is_some()
                && readiness.blockers.iter().all(|it| awaits_no_ci(it.code))
                && facts.mergeable == Mergeable::Conflicting
        }
    };
    is_due.then(|| match parent {
        Some(parent) => MergeStep::TakeIn(head, parent.clone()),
        None => MergeStep::UpdateBranch(head),
    })
}

/// What becomes of a merge or an enqueue when its branch lasts. `is_safe` says whether the branch
/// would outlive the forge's own clearing up.
pub(crate) fn from_lasting_branch(
    step: &MergeStep,
    facts: &PrFacts,
    options: &MergeOptions,
    lasting: &Lasting,
    is_safe: bool,
) -> MergeStep {
    let blocked = |why| {
        MergeStep::Stop(
            Status::Blocked,
            format!("{} must last ({lasting}), and {why}", facts.head_ref),
        )
    };
    match step {
        _ if facts.repository.deletes_merged_branches && !is_safe => blocked(
            "this repository deletes a branch when it merges; next: protect it from deletion, or turn that setting off",
        ),
        MergeStep::Merge(ready, _) if options.method.is_none() => {
            match method(facts, Some(MergeMethod::Merge)) {
                Ok(method) => MergeStep::Merge(ready.clone(), method),
                Err(_) => blocked(
                    "without a merge commit, which is not allowed here, its next release would conflict; \
                 next: allow merge commits, or pass --method",
                ),
            }
        }
        _ => step.clone(),
    }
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
    let statuses = readiness.blockers.iter().filter_map(|blocker| match blocker.code {
        Code::Behind => None,
        Code::ChecksFailed | Code::ChecksBlocked => Some(Status::Red),
        Code::ChecksMissing if readiness.lacks_ci() => Some(Status::NoChecks),
        _ if blocker.needs == Needs::Wait => Some(Status::Waiting),
        _ => Some(Status::Blocked),
    });
    let status = statuses.max_by_key(|status| (*status == Status::Red, *status))?;
    Some(stop(status, readiness))
}

fn stop(status: Status, readiness: &Readiness) -> MergeStep {
    MergeStep::Stop(status, reasons(status, readiness))
}

/// Every blocker, and what to do.
pub(crate) fn reasons(status: Status, readiness: &Readiness) -> String {
    let reasons = readiness.blockers.iter().map(|it| format!("{}: {}", it.code, it.detail));
    let next = advice(status, readiness).map(|advice| format!("next: {advice}"));
    reasons.chain(next).collect::<Vec<_>>().join("; ")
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
