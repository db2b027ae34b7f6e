//! The machine, as a table: from a place, an event leads to a place and asks for effects.

use std::time::Duration;

use drover_autopilot::authority::Evidence;
use drover_autopilot::machine::{Effect, Event, Look, Place, PrMachine, Slot};
use drover_autopilot::{
    Attempt, Brief, BriefKind, Fix, Guard, LoopOptions, ModelFaultKind, Permissions, Push, Stop,
};
use drover_facts::{PrNumber, Time};
use drover_forge::ForgeError;
use drover_gate::Authority;
use drover_shepherd::{Landing, Standing, Status, Turn};
use serde_json::{Value, json};

use crate::case::now;
use crate::fixers::failing;
use crate::pull::{ABLE, reading, red};

/// Each event comes this long after the last, which is more than the pause for a second look.
const PACE: Duration = Duration::from_secs(10);
const FREE: Slot = Slot::Free { committed_usd: 0.0, rounds: 1 };

fn read(changes: &Value) -> Event {
    Event::Tick(Look::Read(reading(&[changes], &[], ABLE).into()), FREE)
}

fn landed(status: Status) -> Event {
    Event::Landed(landing(status))
}

fn landing(status: Status) -> Box<Landing> {
    Box::new(Landing {
        head_sha: Some("cccccccc".into()),
        ..Landing::unread(PrNumber(38), status, "so")
    })
}

fn fixed(attempt: impl Into<Attempt>) -> Event {
    let facts = &reading(&[], &[], ABLE).facts;
    Event::Fixed(Brief::new(facts, BriefKind::Ci, 1, vec![], vec![]).into(), attempt.into())
}

fn stop(guard: Guard) -> Stop {
    Stop::new(guard, "so")
}

/// The events by name, so that a row reads as a story.
fn event(name: &str) -> Event {
    let down = || ForgeError::Interrupted("down".into());
    let refused = || ForgeError::Forbidden("no".into());
    match name {
        "ready" => read(&json!({})),
        "red" => read(&red()),
        "pending" => read(&json!({"checks": {"rollup": "pending"}})),
        "behind" => read(&json!({"behind": 2})),
        "pushed-to" => read(&json!({"headSha": "bbbbbbbb"})),
        "merged" => read(&json!({"state": "merged"})),
        "closed" => read(&json!({"state": "closed"})),
        "red-no-slot" => Event::Tick(Look::Read(reading(&[&red()], &[], ABLE).into()), Slot::Busy),
        "anothers" => {
            Event::Tick(Look::Read(reading(&[], &[], Permissions::default()).into()), FREE)
        }
        "quiet" => Event::Tick(Look::Unchanged, FREE),
        "stale" => Event::Tick(Look::Stale, FREE),
        "down" => Event::Tick(Look::Outage(down()), FREE),
        "unreadable" => Event::Tick(Look::Failed(refused().into()), FREE),
        "locked" => Event::Locked(None),
        "lock-lost" => Event::NotLocked(stop(Guard::AnotherWriter)),
        "fix" => fixed(Ok(Fix { commit: Some("bbbbbbbb".into()), ..Default::default() })),
        "cheat" => fixed(Err(stop(Guard::TestsWeakened))),
        "limited" => fixed(failing(ModelFaultKind::UsageLimit)),
        "no-login" => fixed(failing(ModelFaultKind::NoLogin)),
        "queued" => read(&json!({"queueEntry": {"position": 1}})),
        "queued-held" => read(&json!({"queueEntry": {"position": 1}, "labels": ["do-not-merge"]})),
        "push-done" => Event::Pushed(Ok(Push::Done)),
        "not-here" => Event::Pushed(Ok(Push::NotHere)),
        "answered" => Event::Answered(Ok(2)),
        "write-lost" => Event::WriteFailed(down().into()),
        "write-refused" => Event::WriteFailed(refused().into()),
        "gathered" => Event::Gathered(Evidence::default()),
        "turn" => Event::Turn(Turn::Go),
        "no-turn" => Event::Turn(Turn::After(PrNumber(1))),
        "landed" => landed(Status::Merged),
        "updated" => landed(Status::Updated),
        "not-now" => landed(Status::Waiting),
        "refused" => landed(Status::Blocked),
        "conflicted" => landed(Status::Conflict),
        "riding" => Event::Rode(landing(Status::Waiting)),
        "ejected" => Event::Rode(landing(Status::Red)),
        "arrived" => Event::Rode(landing(Status::Merged)),
        "torn-down" => Event::TornDown(None),
        "quota-spent" => Event::QuotaSpent,
        _ => panic!("{name}"),
    }
}

fn name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

/// The machine after a story, and what its last event did.
fn tell<'a>(options: &'a LoopOptions, story: &str) -> (PrMachine<'a>, String) {
    let (mut machine, mut at) = (PrMachine::new(PrNumber(38), options, false, now()), now());
    let mut effects: Vec<Effect> = Vec::new();
    for name in story.split_whitespace() {
        at += PACE;
        effects = machine.on(event(name), at);
    }
    let after = |due: &Time| (*due - at).num_seconds();
    let place = match machine.place() {
        Place::Due(due) | Place::Front(due) => {
            format!("{}+{}", name(machine.place()), after(due).max(0))
        }
        Place::Done(ending) => ending.readiness.state.to_string(),
        place => name(place),
    };
    let words: Vec<_> = [place].into_iter().chain(effects.iter().map(name)).collect();
    (machine, words.join(" "))
}

fn approving() -> LoopOptions {
    let mut options = LoopOptions { authority: Some(Authority::Ask), ..Default::default() };
    options.grants.approved = vec!["aaaaaaaa".into()];
    options
}

#[track_caller]
fn check(options: &LoopOptions, opening: &str, rows: &[(&str, &str)]) {
    for (story, expected) in rows {
        assert_eq!(tell(options, &format!("{opening} {story}")).1, *expected, "{story}");
    }
}

#[test]
fn nothing_is_done_without_the_lock_and_a_reading_made_under_it() {
    check(
        &approving(),
        "",
        &[
            ("red", "Acting Lock"),
            ("red locked", "Due+0"),
            ("red locked quiet", "Due+0"),
            ("red locked stale", "Due+5"),
            ("red lock-lost", "blocked-user-input"),
            ("red locked pending lock-lost", "blocked-user-input"),
            ("anothers anothers", "ready-no-merge-authority"),
            ("down", "Due+60"),
            ("unreadable", "blocked-user-input"),
        ],
    );
}

#[test]
fn a_round_is_fixed_recorded_pushed_and_answered() {
    check(
        &approving(),
        "red locked",
        &[
            ("red", "Fixing Say Fix"),
            ("red-no-slot", "Resting"),
            ("red-no-slot quiet", "Due+0"),
            ("red ready", "Fixing"),
            ("red quota-spent", "Fixing"),
            ("red lock-lost", "Fixing"),
            ("red lock-lost fix red", "Acting Lock"),
            ("red cheat", "blocked-user-input Save ClearWorktree Unlock"),
            ("red limited", "Due+0 Say"),
            ("red no-login", "external-gate-failing Save ClearWorktree Unlock"),
            ("red fix", "Due+0"),
            ("red fix red", "Acting Push"),
            ("red fix red push-done", "Due+0 Say"),
            ("red fix red not-here red", "Fixing Say Fix"),
            ("red fix red write-lost red write-lost", "Due+5"),
            ("red fix red write-refused", "Due+5"),
            (
                "red fix red write-refused red write-refused",
                "blocked-user-input Save ClearWorktree Unlock",
            ),
            ("red fix red push-done pushed-to", "Acting Answer"),
            ("red fix red push-done pushed-to answered", "Due+0 Say"),
        ],
    );
}

#[test]
fn a_merge_takes_two_readings_the_authority_and_a_turn() {
    check(
        &approving(),
        "ready locked",
        &[
            ("pending", "Resting"),
            ("pending quiet", "Resting"),
            ("pending turn", "Resting"),
            ("ready", "Front+5"),
            ("behind", "Due+5"),
            ("ready pushed-to", "Front+5"),
            ("ready ready", "Acting Gather"),
            ("ready ready gathered", "InLine"),
            ("behind behind gathered no-turn quiet", "InLine"),
            ("behind behind gathered no-turn behind", "InLine"),
            ("behind behind gathered no-turn red", "Fixing Say Fix"),
            ("behind behind gathered no-turn pushed-to", "Front+5"),
            ("behind behind gathered down", "Due+60"),
            ("behind behind gathered turn updated", "Front+0 Say Save"),
            ("ready ready gathered turn", "Acting Land"),
            ("ready ready gathered turn not-now", "Front+5"),
            ("ready ready gathered turn refused", "ready-gates-clean Save ClearWorktree Unlock"),
            ("ready ready gathered turn conflicted", "Front+5"),
            (
                "ready ready gathered turn conflicted ready gathered turn conflicted",
                "blocked-user-input Save ClearWorktree Unlock",
            ),
            ("ready ready gathered turn landed", "Front+0 Say"),
            ("behind behind gathered riding quiet", "InLine"),
            ("behind behind gathered ejected", "Due+5"),
            ("behind behind gathered arrived", "Front+0 Say"),
            ("pending ejected", "Resting"),
            ("queued", "Resting"),
            ("queued-held", "Acting Land"),
            ("merged", "Acting Land"),
            ("merged landed", "Acting ClearWorktree TearDown"),
            ("merged landed torn-down", "merged Save Unlock"),
            ("closed", "closed Save ClearWorktree Unlock"),
            ("closed red", "closed"),
            ("pending quota-spent", "waiting-on-checks-or-review ClearWorktree Unlock"),
        ],
    );
}

#[test]
fn a_single_pass_waits_for_nothing_and_a_dry_run_asks_for_nothing() {
    let waiting = "waiting-on-checks-or-review Save ClearWorktree Unlock";
    check(
        &LoopOptions { once: true, ..approving() },
        "ready locked",
        &[
            ("pending", waiting),
            ("behind behind gathered no-turn", waiting),
            ("red fix red not-here red", "Acting Brief"),
        ],
    );
    check(
        &LoopOptions { dry_run: true, ..approving() },
        "",
        &[
            ("red", "needs-work"),
            ("ready ready gathered", "ready-gates-clean"),
            ("merged", "merged"),
        ],
    );
}

#[test]
fn only_one_that_is_about_to_merge_holds_its_lane() {
    for (story, standing) in [
        ("pending", Standing::Front),
        ("ready", Standing::Front),
        ("ready ready gathered", Standing::Ready),
        ("behind", Standing::Aside),
        ("behind behind gathered", Standing::Behind),
        ("behind behind gathered turn updated", Standing::Front),
        ("red", Standing::Aside),
        ("pending closed", Standing::Aside),
    ] {
        assert_eq!(
            tell(&approving(), &format!("ready locked {story}")).0.standing(),
            standing,
            "{story}"
        );
    }
}
