//! The monitor's reducer.

use drover_watch::monitor::{
    Action::*, Decision, Limits, Monitor, MonitorStatus, Observation, Refusal, TaskStatus, Usage,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn seen(state: u8) -> Observation {
    let blocker_state = json!({ "ci": state });
    Observation { blocker_state, resume_instruction: "Go on".into(), ..Default::default() }
}

fn with(mut observation: Observation, change: impl FnOnce(&mut Observation)) -> Observation {
    change(&mut observation);
    observation
}

/// Each observation is made by a new process, which has only what was stored.
fn observe(monitor: &mut Monitor, observation: Observation) -> Decision {
    *monitor = serde_json::from_value(json!(monitor)).unwrap();
    monitor.observe(&observation, &Limits::default())
}

fn started() -> Monitor {
    let mut monitor = Monitor::new("m", "#1");
    assert_eq!(observe(&mut monitor, seen(0)).action, BaselineRecorded);
    monitor
}

#[test]
fn the_first_rule_that_matches_decides() {
    let task = |status| with(seen(1), |it| it.task_status = status);
    let spent = |usage| with(seen(0), |it| it.usage_delta = usage);
    let question = TaskStatus::BlockedUserInput("May I?".into());
    let cases = [
        (task(TaskStatus::Terminal), StopTaskTerminal, false, Some("task-terminal")),
        (task(question), PauseUserInput, false, Some("blocked-user-input")),
        (with(seen(1), |it| it.is_dependency_terminal = true), StopDependencyTerminal, true, None),
        (with(seen(1), |it| it.usage_delta.tokens = u64::MAX), WakeStateChange, true, None),
        (
            spent(Usage { model_calls: 16, ..Default::default() }),
            PauseBudget,
            false,
            Some("model-calls-ceiling"),
        ),
        (
            spent(Usage { tokens: 1_000_000, ..Default::default() }),
            PauseBudget,
            false,
            Some("token-ceiling"),
        ),
        (seen(0), SuppressUnchanged, false, None),
    ];
    for (observation, action, wakes, reason) in cases {
        let decision = observe(&mut started(), observation);
        let handoff = decision.handoff.as_ref().map(|handoff| handoff.reason.as_str());
        assert_eq!((decision.action, decision.wake_parent, handoff), (action, wakes, reason));
    }
}

#[test]
fn it_looks_often_at_first_then_backs_off_then_hands_over() {
    let mut monitor = started();
    let quiet: Vec<_> = (2..=33).map(|_| observe(&mut monitor, seen(0))).collect();
    let minutes = quiet.iter().take(8).map(|it| it.next_interval_seconds.unwrap() / 60);
    assert_eq!(minutes.collect::<Vec<_>>(), [15, 15, 15, 30, 60, 120, 240, 240]);
    assert_eq!((quiet[30].action, quiet[31].action), (SuppressUnchanged, PauseBudget));

    let later = observe(&mut monitor, with(seen(1), |it| it.resume_instruction.clear()));
    assert_eq!((later.action, &later.handoff), (ManualResumeRequired, &quiet[31].handoff));
    monitor.resume();
    let woken = observe(&mut monitor, seen(1));
    assert_eq!((woken.action, woken.next_interval_seconds), (WakeStateChange, Some(900)));
}

#[test]
fn an_ending_replaces_a_pending_wake_and_is_itself_redelivered() {
    let mut monitor = started();
    let ended = || with(seen(2), |it| it.is_dependency_terminal = true);
    let change = observe(&mut monitor, seen(1));
    let end = observe(&mut monitor, ended());
    assert_eq!((end.action, end.monitor_status), (StopDependencyTerminal, MonitorStatus::Stopped));
    assert_ne!(end.wake_id, change.wake_id);
    assert_eq!(observe(&mut monitor, ended()).wake_id, end.wake_id);

    monitor.acknowledge(&end.wake_id.unwrap()).unwrap();
    assert_eq!(observe(&mut monitor, ended()).action, AlreadyStopped);
}

#[test]
fn what_it_refuses_leaves_it_as_it_was() {
    let mut monitor = started();
    assert_eq!(monitor.acknowledge("nope"), Err(Refusal::InvalidAcknowledgement("nope".into())));
    assert_eq!(monitor, started());
    assert_eq!(monitor.verify("other", "#1"), Err(Refusal::IdCollision("m".into())));
    assert_eq!(monitor.verify("m", "#2"), Err(Refusal::ConfigurationDrift("#1".into())));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn a_wake_is_never_lost_stale_or_doubled(
        steps in prop::collection::vec((0..3u8, any::<bool>()), 1..30),
    ) {
        let mut monitor = started();
        let (mut told, mut pending, mut ids) = (0, None::<String>, Vec::new());
        for (state, acknowledges) in steps {
            if let Some(wake_id) = pending.take_if(|_| acknowledges) {
                monitor.acknowledge(&wake_id).unwrap();
            }
            let decision = observe(&mut monitor, seen(state));
            if pending.is_some() {
                prop_assert_eq!(&decision.wake_id, &pending);
            } else if state == told {
                prop_assert!(!decision.wake_parent);
            } else {
                let change = &decision.state_delta.unwrap().changes[0];
                prop_assert_eq!((&change.previous, &change.current), (&json!(told), &json!(state)));
                prop_assert!(!ids.contains(&decision.wake_id));
                ids.push(decision.wake_id.clone());
                (told, pending) = (state, decision.wake_id);
            }
        }
    }
}
