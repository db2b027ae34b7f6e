//! The user's command for events.

use std::fs;
use std::time::Duration;

use drover_autopilot::coordinate::{
    Emission, Event, EventContext, Events, HelpReason, Intervention, Severity,
};
use drover_facts::{PrFacts, PrNumber, build};
use drover_testkit::Sandbox;
use serde_json::{Value, json};

const HELP: Event = Event::HelpRequested { reason: HelpReason::BlockedUserInput };
const PATIENCE: Duration = Duration::from_secs(30);

/// A command that runs `script`, with a file for its output in `$OUT`.
fn command(sandbox: &Sandbox, script: &str, deadline: Duration) -> Events {
    let environment = vec![
        ("PATH".into(), std::env::var_os("PATH").unwrap()),
        ("OUT".into(), sandbox.path().join("out").into()),
        ("GH_TOKEN".into(), "secret".into()),
    ];
    let argv = ["sh", "-c", script, "sh", "two words", "$HOME; *", ""];
    Events::new(argv.map(String::from).to_vec(), environment, deadline)
}

fn output(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path().join("out")).unwrap()
}

fn error(message: &str) -> Event {
    Event::Error { severity: Severity::P1, category: "regression".into(), message: message.into() }
}

#[test]
fn each_event_arrives_as_one_line_of_json() {
    let sandbox = Sandbox::new();
    let events = command(&sandbox, "cat > \"$OUT\"", PATIENCE);
    let context = EventContext::of(&build!(PrFacts { number: PrNumber(38) }));
    let (from_route, to_route, evidence) = ("a".into(), "b".into(), "c".into());
    for (event, mut expected) in [
        (HELP, json!({"type": "help_requested", "reason": "blocked-user-input"})),
        (
            error("a\nb"),
            json!({"type": "error", "severity": "P1", "category": "regression", "message": "a\nb"}),
        ),
        (
            Event::EscalationRequested { from_route, to_route, evidence },
            json!({"type": "escalation_requested", "from_route": "a", "to_route": "b", "evidence": "c"}),
        ),
        (
            Event::HumanIntervention { kind: Intervention::ManualFix },
            json!({"type": "human_intervention", "kind": "manual-fix"}),
        ),
    ] {
        assert!(matches!(events.emit(&event, &context), Emission::Sent(_)));
        (expected["version"], expected["target"]) = (json!(1), json!("38"));
        assert_eq!(serde_json::from_str::<Value>(&output(&sandbox)).unwrap(), expected);
        assert_eq!(output(&sandbox).lines().count(), 1);
    }
}

#[test]
fn the_command_gets_its_exact_arguments_and_no_token() {
    let sandbox = Sandbox::new();
    let events = command(&sandbox, r#"printf '[%s]' "$@" "${GH_TOKEN-unset}" > "$OUT""#, PATIENCE);
    assert_eq!(events.emit(&HELP, &EventContext::default()), Emission::Sent("help_requested"));
    assert_eq!(output(&sandbox), "[two words][$HOME; *][][unset]");
}

#[test]
fn a_failure_is_only_a_note() {
    let sandbox = Sandbox::new();
    let named = |argv: &[&str]| {
        Events::new(argv.iter().map(|it| it.to_string()).collect(), Vec::new(), PATIENCE)
    };
    for (events, event, note) in [
        (named(&[]), HELP, "typed event transport: unavailable"),
        (named(&["/no/such/program"]), HELP, "UNKNOWN (cannot run /no/such/program"),
        (command(&sandbox, "exit 3", PATIENCE), HELP, "UNKNOWN (sh ended with exit status: 3)"),
        (command(&sandbox, "sleep 600", Duration::from_millis(50)), HELP, "was stopped"),
        (command(&sandbox, "touch \"$OUT\"", PATIENCE), error(" "), "its message is UNKNOWN"),
    ] {
        let emission = events.emit(&event, &EventContext::default()).to_string();
        assert!(emission.contains(note), "{emission}");
    }
    assert!(!sandbox.path().join("out").exists());
}
