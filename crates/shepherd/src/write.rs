//! The write that each step makes, and the effect by which it is known to be done.

use drover_facts::{PrFacts, PrState, Sha, SquashedParent, listed};
use drover_forge::{WriteError, WriteFailure};
use drover_review::find_note;

use crate::bots::{self, DependencyBot};
use crate::landing::Landing;
use crate::queue;
use crate::restack::{TakenIn, is_plain_merge_right};
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::{MergeStep, reasons};
use crate::view::View;

/// Why an attempt did not succeed.
pub(crate) enum Failure {
    /// Nothing was sent, and this is the answer.
    Ended(Box<Landing>),
    Write(WriteError),
}

impl WriteFailure for Failure {
    fn may_have_landed(&self) -> bool {
        matches!(self, Self::Write(error) if error.may_have_landed())
    }

    fn is_worth_repeating(&self) -> bool {
        matches!(self, Self::Write(error) if error.is_worth_repeating())
    }
}

impl Shepherd<'_> {
    pub(crate) fn write(&self, view: &View) -> Result<(), Failure> {
        let (forge, facts) = (self.forge, &view.judgement.facts);
        let written = match &view.step {
            MergeStep::Merge(ready, method) => forge.merge(facts, ready.head(), *method),
            MergeStep::Enqueue(ready) => forge.enqueue(facts, ready.head()),
            MergeStep::Dequeue => forge.dequeue(facts),
            MergeStep::UpdateBranch(head) => forge.update_branch(facts, head),
            MergeStep::TakeIn(head, parent) => return self.take_in(view, head, parent),
            MergeStep::AskBot(bot) => return self.ask(view, *bot),
            MergeStep::Retarget(base) => forge.retarget(facts.number, base),
            MergeStep::Stop(..) => Ok(()),
        };
        written.map_err(Failure::Write)
    }

    fn take_in(&self, view: &View, head: &Sha, parent: &SquashedParent) -> Result<(), Failure> {
        let (facts, number) = (&view.judgement.facts, parent.number);
        let (base, parents_head) = (&facts.base_ref, parent.head.short());
        let by_hand = format!("git rebase --onto {base} {parents_head}");
        let end = |status, detail: String| Err(Failure::Ended(view.landing(status, detail).into()));
        let stuck = |why: &str| {
            let detail = format!(
                "#{number} landed without its commits, so a plain merge of {base} could undo part of \
                 this change, and {why}; next: have its author run `{by_hand}` and push"
            );
            end(Status::StackStuck, detail)
        };
        let no_git = || TakenIn::NoAccess("git was not given".to_owned());
        match self.git.map_or_else(no_git, |git| git.take_in(facts, parent)) {
            TakenIn::Pushed => return Ok(()),
            TakenIn::PlainMergeWillDo => {}
            TakenIn::HeadMoved => return Err(Failure::Write(WriteError::HeadMoved)),
            TakenIn::Conflict(paths) => {
                let detail =
                    format!("its own change conflicts with {base} in {}", listed(paths, 5));
                return end(
                    Status::Conflict,
                    format!("{detail}; next: run `{by_hand}`, resolve the conflicts and push"),
                );
            }
            TakenIn::Unpushed(why) => return stuck(&why),
            TakenIn::NoAccess(why) => match is_plain_merge_right(self.forge, facts, parent) {
                Ok(true) => {}
                Err(error) if error.is_transient() => {
                    return end(Status::Waiting, error.to_string());
                }
                Ok(false) | Err(_) => return stuck(&why),
            },
        }
        self.forge.update_branch(facts, head).map_err(Failure::Write)
    }

    /// The comment comes last, since it is the record that the bot was asked.
    fn ask(&self, view: &View, bot: DependencyBot) -> Result<(), Failure> {
        let facts = &view.judgement.facts;
        let end = |status, detail: String| Failure::Ended(view.landing(status, detail).into());
        let unasked = |why: &dyn std::fmt::Display| {
            format!(
                "behind {}, and {} was not asked to rebase it: {why}",
                facts.base_ref,
                bot.name()
            )
        };
        let responder = self
            .responder
            .ok_or_else(|| end(Status::Blocked, unasked(&"this caller cannot comment")))?;
        if let Some(body) = bot.description(facts) {
            self.forge.set_body(facts, &body).map_err(|error| Failure::Write(error.into()))?;
        }
        responder.upsert_note(facts, &bots::topic(facts), &bot.comment()).map(drop).map_err(
            |error| {
                end(
                    if error.is_transient() { Status::Waiting } else { Status::Blocked },
                    unasked(&error),
                )
            },
        )
    }
}

/// What `after` shows of the step, if it shows it done.
pub(crate) fn effect(before: &View, after: &PrFacts, is_ours: bool) -> Option<(Status, String)> {
    let base = &after.base_ref;
    match &before.step {
        MergeStep::Merge(_, method) if after.state == PrState::Merged && is_ours => {
            Some((Status::Merged, format!("into {base} by {}", method.as_str())))
        }
        MergeStep::Dequeue if after.state == PrState::Merged => Some((
            Status::Merged,
            format!("into {base} by the queue, before a hold could take it out"),
        )),
        _ if after.state == PrState::Merged => Some((Status::Merged, format!("into {base}"))),
        MergeStep::Enqueue(_) => after.queue_entry.as_ref().map(|entry| {
            let again = before.removals.last().map(|it| queue::departure(it).1);
            let again = again.map(|why| format!(", for a last try after it was {why}"));
            (
                Status::Enqueued,
                format!("at position {}{}", entry.position, again.unwrap_or_default()),
            )
        }),
        MergeStep::Dequeue if after.queue_entry.is_none() => {
            let reasons = reasons(Status::Blocked, &before.judgement.readiness);
            Some((Status::Blocked, format!("taken out of the merge queue; {reasons}")))
        }
        MergeStep::UpdateBranch(head) | MergeStep::TakeIn(head, _)
            if is_ours && after.head_sha.as_ref() != Some(head) =>
        {
            Some((Status::Updated, format!("{base} was merged in, and the checks must run again")))
        }
        MergeStep::AskBot(bot) => {
            find_note(after, &bots::topic(&before.judgement.facts)).map(|_| {
                (
                    Status::Waiting,
                    format!("behind {base}, so {} was asked to rebase it", bot.name()),
                )
            })
        }
        MergeStep::Retarget(target) if base == target => {
            Some((Status::Waiting, format!("retargeted to {base}")))
        }
        _ => None,
    }
}
