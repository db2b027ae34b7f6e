//! Drover's commands, wired as their binaries wire them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use drover_autopilot::{Autopilot, Guard, LoopOptions, PrLocks};
use drover_classify::{FinalState, VerdictOptions, classify};
use drover_cursor::CursorFile;
use drover_facts::{Clock, PrNumber};
use drover_forge::{ReadForge, Scope};
use drover_gate::{Gate, GateOptions};
use drover_respond::Responder;
use drover_shepherd::{Lanes, MergeOptions, Shepherd, Status};
use drover_watch::Meter;
use drover_watch::reviewers::Quotas;

use super::steps::{CURSORS, Killed, LANES, Process};
use crate::history::Program;
use crate::oracle::{Promise, Runner};
use crate::stage::Stage;
use crate::world::tag;

/// Longer than the poller trusts a reading.
const LOOP_TIMEOUT: Duration = Duration::from_mins(40);
const COMMENT_RUNS: u32 = 3;
const START_TIME: Duration = Duration::from_secs(1);

/// Runs a program to its end or its death. Gives the pull requests whose rounds are used up.
pub(crate) fn run(stage: &Arc<Stage>, machine: u8, program: Program) -> Vec<u32> {
    let numbers: Vec<_> = stage.state().world.numbers().map(PrNumber).collect();
    let mut out_of_rounds = Vec::new();
    let launch = |work: &mut dyn FnMut(&Process)| launch(stage, machine, program, work);
    match program {
        Program::Loop | Program::LoopOnce => {
            launch(&mut |it| out_of_rounds = it.pr_loop(&numbers, program == Program::LoopOnce));
        }
        Program::Merge => launch(&mut |it| it.pr_merge(&numbers)),
        Program::Classify => launch(&mut |it| numbers.iter().for_each(|pr| it.pr_classify(*pr))),
        Program::Teardown => launch(&mut |it| drop(it.tear_down(None))),
        Program::Train => launch(&mut |it| it.pr_train(&numbers)),
        Program::Comment => {
            let body = format!("A word on {}.", tag(stage.state().world.new_id()));
            let mut is_over = false;
            for _ in 0..COMMENT_RUNS {
                if !is_over {
                    launch(&mut |it| is_over = it.pr_comment(PrNumber(1), &body));
                }
            }
        }
    }
    out_of_rounds
}

fn launch(stage: &Arc<Stage>, machine: u8, program: Program, work: &mut dyn FnMut(&Process)) {
    let serial = {
        let mut state = stage.state();
        state.runners += 1;
        state.note(format_args!("{program:?} starts on machine {machine}"));
        state.runners
    };
    let is_loop = matches!(program, Program::Loop | Program::LoopOnce);
    let runner = Runner {
        serial,
        machine,
        is_loop,
        is_train: program == Program::Train,
        merges: is_loop || program == Program::Merge,
    };
    let rival = |stage: &Arc<Stage>, machine, program| drop(run(stage, machine, program));
    let process = Process { stage: Arc::clone(stage), runner, rival };
    let ended = catch_unwind(AssertUnwindSafe(|| {
        process.step("start", START_TIME, false);
        work(&process);
    }));
    let state = &mut *stage.state();
    state.oracle.on_exit(runner, &state.world);
    if ended.is_err_and(|payload| !payload.is::<Killed>()) {
        state.oracle.object(Promise::NoPanic, format!("{program:?} panicked"));
    }
}

impl Process {
    fn pr_loop(&self, numbers: &[PrNumber], once: bool) -> Vec<u32> {
        let folder = |name| self.stage.folder(self.runner.machine, name);
        let gate = &self.gate();
        let is_coordinated = self.stage.state().world.setting.is_coordinated;
        let leases = is_coordinated.then(|| self.leases());
        let autopilot = Autopilot {
            gate,
            shepherd: &self.shepherd(gate),
            responder: &Responder::new(self, self, folder(CURSORS)),
            fixer: Some(self),
            locks: PrLocks { folders: vec![folder("locks")], leases, ..Default::default() },
            quotas: Quotas::in_folder(&folder("quotas")),
            walkthrough: None,
            merge_ledger: None,
            train: None,
            tear_down: &|facts| {
                let pull = Arc::clone(self.stage.state().world.pull(facts.number.0));
                self.stage.state().oracle.on_teardown(&pull);
                self.tear_down(Some(facts))
            },
            ended: &|_| (),
            progress: &|facts, news| {
                self.stage.state().note(format_args!("  #{}: {news}", facts.number))
            },
            options: LoopOptions { once, jobs: 0, timeout: LOOP_TIMEOUT, ..Default::default() },
        };
        let reports = autopilot.run(numbers, Meter::default());

        let state = &mut *self.stage.state();
        let mut out_of_rounds = Vec::new();
        for report in reports.iter().flatten() {
            let (number, ending) = (report.readiness.number.0, report.readiness.state);
            let (stop, notes) = (&report.summary.stop, &report.summary.notes);
            state.note(format_args!("  #{number} ends {ending}: {stop:?} {notes:?}"));
            if ending == FinalState::Merged {
                state.oracle.on_claim_of_merge(state.world.pull(number));
            }
            let Some(stop) = stop else { continue };
            *state.tally.stops.entry(stop.guard.to_string()).or_default() += 1;
            if matches!(stop.guard, Guard::RoundLimit | Guard::NoProgress | Guard::Oscillation) {
                out_of_rounds.push(number);
            }
        }
        out_of_rounds
    }

    fn pr_merge(&self, numbers: &[PrNumber]) {
        let landings = self.shepherd(&self.gate()).advance(numbers);
        for landing in landings.iter().filter(|it| it.status == Status::Merged) {
            let state = &mut *self.stage.state();
            state.oracle.on_claim_of_merge(state.world.pull(landing.number.0));
        }
    }

    /// Says whether its caller would leave it at that.
    fn pr_comment(&self, number: PrNumber, body: &str) -> bool {
        let Ok(facts) = self.pull_request(number, Scope::Conversation) else { return false };
        let responder = Responder::new(self, self, self.stage.folder(self.runner.machine, CURSORS));
        !responder.post(&facts, body).is_err_and(|error| error.is_transient())
    }

    fn pr_classify(&self, number: PrNumber) {
        let Ok(facts) = self.pull_request(number, Scope::Verdict) else { return };
        self.step("take the cursor", Duration::ZERO, false);
        let folder = self.stage.folder(self.runner.machine, CURSORS);
        let Ok(mut file) = CursorFile::open(&folder, number) else { return };
        let (options, now) = (VerdictOptions::default(), self.now());
        let answer = classify(&facts, |entry| file.cursor.is_new(entry), &options, now);
        file.cursor.advance(&facts, &[], now);
        if file.save().is_ok() {
            for entry in answer.new_activity {
                let id = entry.id.split('-').next().and_then(|id| id.parse().ok());
                self.stage.state().oracle.on_news(self.runner, id.unwrap_or_default());
            }
        }
    }

    pub(super) fn gate(&self) -> Gate<'_> {
        Gate::new(self, self, GateOptions::default())
    }

    pub(super) fn shepherd<'a>(&'a self, gate: &'a Gate<'a>) -> Shepherd<'a> {
        let lanes = Lanes::in_folders([self.stage.folder(self.runner.machine, LANES)]);
        Shepherd::new(gate, lanes, MergeOptions::default()).with_git(self)
    }
}
