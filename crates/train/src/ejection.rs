//! What a red batch's log says, and the comment for the member that it convicts.

use drover_ci::{Failure, RedChecks};
use drover_classify::{Outcome, ejection_topic};
use drover_facts::{PrNumber, listed};
use drover_gate::Judgement;
use drover_review::inert;
use drover_shepherd::Status;

use crate::board::{Board, EJECTED, Fleet};
use crate::error::TrainError;
use crate::search::Member;
use crate::train::Train;

const LINES: usize = 20;
const JOBS_SHOWN: usize = 3;

impl Train<'_> {
    pub(crate) fn failures(&self, batch: &Judgement) -> Vec<Failure> {
        let is_ci = |it: &drover_classify::JudgedCheck| {
            it.outcome == Outcome::Failed && it.reviewer.is_none()
        };
        RedChecks::of(&self.batch_gate, batch, LINES, is_ci).failures
    }

    pub(crate) fn eject(
        &self,
        board: &mut Board,
        fleet: &Fleet<'_>,
        member: &Member,
        failures: &[Failure],
    ) -> Result<(), TrainError> {
        let Some(judgement) = fleet.judgement(member.number) else { return Ok(()) };
        let topic = ejection_topic(&member.head);
        if drover_classify::ejection(&judgement.facts).is_none() {
            let partners = self.partners(&board.memory(fleet.base).landed, failures);
            self.responder.upsert_note(
                &judgement.facts,
                &topic,
                &comment(fleet, member, &partners, failures),
            )?;
        }
        board.report(judgement, Status::Red, EJECTED);
        self.say(&format!("#{} ejected", member.number));
        board.landings.get(&member.number).inspect(|landing| self.lane.tell(landing));
        Ok(())
    }

    /// The members that landed before it: those whose files the log names, or else all of them.
    fn partners(&self, landed: &[PrNumber], failures: &[Failure]) -> Vec<PrNumber> {
        let log = text(failures);
        let is_named = |number: &PrNumber| {
            let files = self.forge.file_changes(*number).unwrap_or_default();
            files.iter().any(|file| file.names().any(|path| names(&log, path)))
        };
        let named: Vec<_> = landed.iter().copied().filter(is_named).collect();
        let mut partners = if named.is_empty() { landed.to_vec() } else { named };
        partners.sort();
        partners
    }
}

/// The one member that changes a path which the log names.
pub(crate) fn named_by(
    failures: &[Failure],
    fleet: &Fleet<'_>,
    members: &[Member],
) -> Option<Member> {
    let log = text(failures);
    let is_named = |member: &&Member| {
        fleet.paths.get(&member.number).is_some_and(|it| it.iter().any(|path| names(&log, path)))
    };
    let mut named = members.iter().filter(is_named);
    named.next().filter(|_| named.next().is_none()).cloned()
}

fn text(failures: &[Failure]) -> String {
    Vec::from_iter(failures.iter().flat_map(Failure::excerpt)).join("\n")
}

/// Whether the path stands in the log, and not as a part of a longer name.
fn names(log: &str, path: &str) -> bool {
    let goes_on = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    log.match_indices(path).any(|(at, _)| {
        !log[..at].ends_with(goes_on) && !log[at + path.len()..].starts_with(goes_on)
    })
}

fn comment(
    fleet: &Fleet<'_>,
    member: &Member,
    partners: &[PrNumber],
    failures: &[Failure],
) -> String {
    let mut text = format!(
        "pr-train left this out: {} failed twice when merged by itself into {}, which is green.",
        member.head.short(),
        fleet.tip.id.short()
    );
    if !partners.is_empty() {
        let names = listed(partners.iter().map(|it| format!("#{it}")), partners.len());
        text += &format!(
            " Its own checks passed, so it may break only together with what has just merged: {names}."
        );
    }
    for failure in failures.iter().take(JOBS_SHOWN) {
        let heading = [Some(failure.name.clone()), failure.url.clone()].into_iter().flatten();
        // An indented block has no end that a line of the log could imitate.
        let lines = [Vec::from_iter(heading).join(" ")].into_iter().chain(failure.excerpt());
        text += "\n";
        text.extend(lines.map(|line| format!("\n    {}", inert(&drover_facts::one_line(&line)))));
    }
    text + "\n\nIt rides again with a new head, or when it is named."
}
