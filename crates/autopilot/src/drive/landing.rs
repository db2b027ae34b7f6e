//! The last steps: a second reading, the authority, the lane, and the clean-up.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use drover_classify::{Code, FinalState};
use drover_facts::PrState;
use drover_gate::Authority;
use drover_review::find_note;
use drover_shepherd::{Landing, MergeOptions, Shepherd, Status};

use super::Autopilot;
use super::pilot::{Phase, Pilot, Wish};
use crate::authority::{self, Decision, DiffIdentity, Evidence, Hold};
use crate::report::Ending;
use crate::step::actions_token;
use crate::{Merge, Reading};

/// Hands the shepherd those at `landers` whose turn it is.
pub(super) fn land(autopilot: &Autopilot<'_>, pilots: &mut [Pilot<'_>], landers: &[usize]) {
    let (chosen, in_line) = choose(pilots, landers);
    for place in in_line {
        pilots[place].wait(Some("it is behind its base, and another is ahead of it in line"));
    }
    let Autopilot { gate, lanes, orders, .. } = autopilot;
    let options = MergeOptions { keep_branch: orders.keep_branch, ..Default::default() };
    let shepherd = Shepherd::new(gate, lanes.clone(), options);
    for place in chosen {
        let facts = pilots[place].reading.as_ref().map(|reading| reading.facts.clone());
        if let Some(Ok(approved)) = facts.map(|facts| gate.judge(facts)) {
            pilots[place].take_landing(shepherd.land(&approved));
        }
    }
    // A layer cannot land while one beneath it has stopped short, so it does not wait for that.
    let stopped: HashSet<_> =
        pilots.iter().filter(|it| it.has_stopped_short()).map(|it| it.number).collect();
    for pilot in
        pilots.iter_mut().filter(|it| it.waits_for_layer().is_some_and(|it| stopped.contains(&it)))
    {
        pilot.reading.clone().and_then(|reading| pilot.end(Ending::waiting(&reading)));
    }
}

/// Every one that is up to date, and for each idle base the first that is behind. Updating more
/// would cost a CI run each, which the next merge would waste.
fn choose(pilots: &[Pilot<'_>], landers: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let is_behind = |reading: &Reading| reading.readiness.has(Code::Behind);
    let busy = (pilots.iter().filter(|pilot| matches!(pilot.phase, Phase::Watching)))
        .filter_map(|pilot| Some((pilot, pilot.reading.as_deref()?)))
        .filter(|(pilot, reading)| {
            let is_next = pilot.steady.is_some() && !is_behind(reading);
            pilot.powers.is_ours && (is_next || pilot.is_updating || reading.is_being_tested())
        });
    let mut busy: HashSet<&str> =
        busy.map(|(_, reading)| reading.facts.base_ref.as_str()).collect();
    landers.iter().partition(|place| {
        let reading = pilots[**place].reading.as_deref();
        reading.is_some_and(|it| !is_behind(it) || busy.insert(&it.facts.base_ref))
    })
}

impl Pilot<'_> {
    /// MergeOptions to land once two readings agree and the authority allows it.
    pub(super) fn approach(&mut self, reading: &Arc<Reading>) -> Option<Wish> {
        let (head, now) = (&reading.facts.head_sha, self.now());
        if self.cleared.is_some() && self.cleared == *head {
            return Some(Wish::Land);
        }
        self.steady.take_if(|(steady, _)| steady != head);
        let (_, since) = self.steady.get_or_insert_with(|| (head.clone(), now));
        let second_look = *since + self.autopilot.settling();
        if now < second_look || self.repeats() == 0 {
            self.looks_at = Some(second_look);
            return None;
        }
        if !self.powers.is_ours {
            return self.end(Ending::not_ours(&reading.readiness));
        }
        let decision = self.authorise(reading);
        self.account.eligibility = decision.report().cloned();
        match decision {
            Decision::Hold(hold) => self.hold(reading, hold),
            Decision::Merge(_) if self.autopilot.orders.dry_run => {
                let action = if reading.readiness.ready { "merge" } else { "bring it up to date" };
                self.account.notes.push(format!("dry run: it would {action}"));
                self.end(Ending::judged(&reading.readiness))
            }
            Decision::Merge(_) if self.would_start_no_ci(reading) => self.stop(actions_token()),
            Decision::Merge(_) => {
                self.cleared.clone_from(head);
                Some(Wish::Land)
            }
        }
    }

    fn would_start_no_ci(&self, reading: &Reading) -> bool {
        self.powers.is_actions_token && reading.readiness.has(Code::Behind)
    }

    /// Whether it may merge, now or as soon as it is up to date.
    fn authorise(&self, reading: &Reading) -> Decision {
        let Reading { facts, terms, .. } = reading;
        let evidence = (terms.authority == Authority::Auto)
            .then(|| Evidence::gather(self.autopilot.forge, facts));
        let mut grants = self.autopilot.orders.grants.clone();
        grants.review = terms.gate.review.clone();
        let readiness = reading.as_if_up_to_date(self.now());
        authority::authorise(
            terms.authority,
            facts,
            &readiness,
            &terms.eligibility,
            evidence.as_ref(),
            &grants,
        )
    }

    fn hold(&mut self, reading: &Reading, hold: Hold) -> Option<Wish> {
        if hold.is_transient && !self.is_closing() {
            self.steady = None;
            self.look_after(self.autopilot.orders.interval);
            return None;
        }
        if !reading.readiness.ready {
            self.account.notes.push(format!("its branch was left as it is, since {}", hold.detail));
            return self.end(Ending::judged(&reading.readiness));
        }
        let asks = reading.terms.authority == Authority::Ask
            && hold.state == FinalState::ReadyNoMergeAuthority;
        if asks && !self.autopilot.orders.dry_run && !self.has_explained(reading) {
            return None;
        }
        self.account.notes.push(hold.detail.clone());
        self.account.decision_comment.clone_from(&hold.decision_comment);
        self.end(Ending::held(&hold))
    }

    /// Whether this diff has its walkthrough. If not, it is published and everything is read again.
    fn has_explained(&mut self, reading: &Reading) -> bool {
        let Autopilot { forge, host, responder, .. } = self.autopilot;
        let (facts, evidence) = (&reading.facts, Evidence::gather(*forge, &reading.facts));
        let Some(identity) = DiffIdentity::of(facts, &evidence) else {
            let cause = evidence.failure.as_deref().unwrap_or("its diff could not be read");
            match evidence.is_transient {
                true => self.settle(Some(cause)),
                false => self.give_up(cause, false),
            }
            return false;
        };
        let topic = format!("walkthrough-{}", identity.key());
        if let Some(note) = find_note(facts, &topic) {
            self.account.walkthrough.clone_from(&note.url);
            return true;
        }
        match host.walkthrough(facts, authority::walkthrough(facts, &evidence)) {
            Ok(text) => match responder.upsert_note(facts, &topic, &text) {
                Ok(_) => self.settle(None),
                Err(error) => self.suffer(&error),
            },
            Err(cause) => self.give_up(&cause, false),
        }
        false
    }

    fn take_landing(&mut self, landing: Landing) {
        landing.facts.iter().for_each(|facts| self.autopilot.responder.remember(facts));
        let Some(reading) = self.reading.clone() else { return };
        let is_news =
            landing.changed.is_some() || landing.blockers.iter().any(|it| it.code != Code::Behind);
        let Landing { status, detail, notes, .. } = landing;
        self.cleared = None;
        match status {
            Status::Merged if reading.facts.state == PrState::Merged => {
                self.close_out(&reading, notes)
            }
            Status::Merged | Status::Enqueued | Status::Updated => {
                self.autopilot.host.progress(self.number, &format!("{status}: {detail}"));
                self.account.notes.extend(notes);
                self.is_updating = status == Status::Updated;
                self.look_after(Duration::ZERO);
            }
            _ if is_news || status.may_move() || status == Status::Conflict => {
                self.settle(Some(&detail))
            }
            Status::Error => self.give_up(&detail, false),
            _ => {
                let ending = Ending::obstructed(&reading.readiness, status, &detail);
                self.account.notes.push(detail);
                self.end(ending);
            }
        }
    }

    pub(super) fn close_out(&mut self, reading: &Reading, notes: Vec<String>) {
        let Autopilot { host, workshop, .. } = self.autopilot;
        let mut merge =
            Merge { commit_sha: reading.facts.merge_commit_sha.clone(), ..Default::default() };
        if self.seat.is_held() {
            workshop.inspect(|workshop| workshop.clear(self.number));
            merge.teardown = host.tear_down(&reading.facts);
        }
        self.account.notes.extend(notes);
        self.account.notes.dedup();
        let ending = Ending::merged(&merge);
        self.account.merge = Some(merge);
        self.end(ending);
    }
}
