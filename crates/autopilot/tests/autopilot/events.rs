//! The user's command for events.

use std::fs;
use std::time::Duration;

use drover_autopilot::UserCommand;
use drover_autopilot::coordinate::{HelpReason, Notice};
use drover_facts::{PrFacts, PrNumber, build};
use drover_testkit::Sandbox;
use serde_json::{Value, json};

const HELP: Notice = Notice::HelpRequested { reason: HelpReason::BlockedUserInput };

/// A command that runs `script`, with a file for its output in `$OUT`.
fn command(sandbox: &Sandbox, script: &str) -> UserCommand {
    let environment = vec![
        ("PATH".into(), std::env::var_os("PATH").unwrap()),
        ("OUT".into(), sandbox.path().join("out").into()),
        ("GH_TOKEN".into(), "secret".into()),
    ];
    let argv = ["sh", "-c", script, "sh", "two words", "$HOME; *", ""];
    let line = argv.map(String::from).to_vec().into();
    UserCommand { line, environment, deadline: Duration::from_secs(30) }
}

fn emit(notice: &Notice, command: Option<&UserCommand>) -> String {
    notice.emit(command, &build!(PrFacts { number: PrNumber(38) }), None, "").to_string()
}

fn output(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path().join("out")).unwrap()
}

#[test]
fn each_event_arrives_as_one_line_of_json() {
    let sandbox = Sandbox::new();
    let command = command(&sandbox, "cat > \"$OUT\"");
    for (notice, mut expected) in [
        (HELP, json!({"type": "help_requested", "reason": "blocked-user-input"})),
        (
            Notice::Error { severity: "P1", category: "regression", message: "a\nb".into() },
            json!({"type": "error", "severity": "P1", "category": "regression", "message": "a\nb"}),
        ),
        (
            Notice::EscalationRequested { from_route: "a", to_route: "b", evidence: "c".into() },
            json!({"type": "escalation_requested", "from_route": "a", "to_route": "b", "evidence": "c"}),
        ),
    ] {
        assert!(emit(&notice, Some(&command)).ends_with(": sent"));
        (expected["version"], expected["target"]) = (json!(1), json!("38"));
        assert_eq!(serde_json::from_str::<Value>(&output(&sandbox)).unwrap(), expected);
        assert_eq!(output(&sandbox).lines().count(), 1);
    }
}

#[test]
fn the_command_gets_its_exact_arguments_and_no_token() {
    let sandbox = Sandbox::new();
    let command = command(&sandbox, r#"printf '[%s]' "$@" "${GH_TOKEN-unset}" > "$OUT""#);
    assert_eq!(emit(&HELP, Some(&command)), "event help_requested: sent");
    assert_eq!(output(&sandbox), "[two words][$HOME; *][][unset]");
}

#[test]
fn a_failure_is_only_a_note() {
    let sandbox = Sandbox::new();
    let missing =
        UserCommand { line: "/no/such/program".parse().unwrap(), ..command(&sandbox, "") };
    let slow =
        UserCommand { deadline: Duration::from_millis(50), ..command(&sandbox, "sleep 600") };
    for (command, note) in [
        (None, "typed event transport: unavailable"),
        (Some(missing), "UNKNOWN (cannot run /no/such/program"),
        (Some(command(&sandbox, "exit 3")), "UNKNOWN (sh ended with exit status: 3)"),
        (Some(slow), "was stopped"),
    ] {
        let emission = emit(&HELP, command.as_ref());
        assert!(emission.contains(note), "{emission}");
    }
}
