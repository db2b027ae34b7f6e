//! `pr-mcp`, over its standard input and output.

mod client;

use drover_fake_github::{Conclusion, Fault, When};
use drover_testkit::{GitRepo, Run, eventually};
use serde_json::{Value, json};

use self::client::Client;
use crate::feedback::RABBIT;
use crate::stage::{PR, REPO, Stage, json};

const KEY: &str = "src/db.rs:close-pool-first";

fn serve(stage: &Stage, flags: &str) -> Client {
    Client::start(stage.command(&format!("pr-mcp --interval 20ms {flags}")))
}

fn red_and_reviewed() -> Stage {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.check("test", Conclusion::Failure).log("error: it broke");
        pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first.");
    });
    stage
}

fn hinted(client: &Client, hint: &str) -> Value {
    let tools = client.tools.iter().filter(|tool| tool["annotations"][hint] == true);
    tools.map(|tool| tool["name"].clone()).collect()
}

#[test]
fn the_list_is_short_and_says_what_each_tool_can_change() {
    let client = serve(&Stage::new(), "--allow-merge");
    assert_eq!(client.tools.len(), 11);
    assert_eq!(
        hinted(&client, "readOnlyHint"),
        json!(["ready", "status", "feedback", "logs", "wait"])
    );
    assert_eq!(hinted(&client, "destructiveHint"), json!(["merge", "train"]));
    for tool in &client.tools {
        let subject = if tool["name"] == "ship" { "message" } else { "pr" };
        assert_eq!(tool["inputSchema"]["properties"][subject]["type"], "string", "{tool}");
        assert!(tool["description"].is_string(), "{tool}");
    }
    let size = json!(client.tools).to_string().len();
    assert!(size < 1_000 * client.tools.len(), "{size} bytes");
}

#[test]
fn a_reading_tool_answers_as_its_binary_does_and_writes_nothing() {
    let stage = red_and_reviewed();
    let mut client = serve(&stage, "--verbose");
    for (tool, arguments, line) in [
        ("ready", json!({"pr": "38", "head": null}), "pr-ready 38"),
        ("ready", json!({"pr": 38, "head": "abcdef1"}), "pr-ready 38 --head abcdef1"),
        ("status", json!({}), "pr-status"),
        ("status", json!({"label": "none"}), "pr-status --label none"),
        ("feedback", json!({"pr": "feature"}), "pr-feedback 38"),
        ("logs", json!({"pr": "acme/widgets#38", "lines": 5}), "pr-logs 38 --lines 5"),
        ("wait", json!({"pr": "#38", "until": "checks"}), "pr-watch 38 --until checks"),
    ] {
        assert_eq!(client.call(tool, arguments), json(&stage.run(&format!("{line} --json"))));
    }
    client.close();
    assert!(stage.github.writes().is_empty());
    assert!(!stage.sandbox.path().join(".sdlc/pr-cursors").exists());
}

#[test]
fn feedback_is_news_once_is_answered_once_and_our_own_words_are_not_news() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first."));
    let mut client = serve(&stage, "");
    assert_eq!(client.call("classify", json!({"pr": "38"}))["verdict"], "NEEDS-RESPONSE");

    let row = json!({"dedup_key": KEY, "verdict": "pushed-back", "reply_draft": "It is closed."});
    client.call("resolve", json!({"pr": "38", "dispositions": [row], "dry_run": true}));
    client.call("comment", json!({"pr": "38", "body": "Done.", "dry_run": true}));
    assert!(stage.github.writes().is_empty());
    for _ in 0..2 {
        client.call("resolve", json!({"pr": "38", "dispositions": [row]}));
    }
    client.call("comment", json!({"pr": "38", "body": "Done."}));

    assert_eq!(stage.pr(|pr| (pr.threads[0].comments.len(), pr.comments.len())), (2, 1));
    assert_eq!(client.call("feedback", json!({"pr": "38"}))["findings"], json!([]));
    assert_eq!(json(&stage.run("pr-classify 38 --json"))["new_activity"], json!([]));
}

#[test]
fn merging_takes_the_flag_and_then_the_gate() {
    let stage = Stage::green();
    let call = json!({"name": "merge", "arguments": {"pr": "38"}});
    let mut client = serve(&stage, "");
    assert_eq!(hinted(&client, "destructiveHint"), json!([]));
    assert!(client.ask("tools/call", call)["error"].to_string().contains("--allow-merge"));

    let mut client = serve(&stage, "--allow-merge");
    assert!(client.refusal("merge", json!({"pr": "38"})).contains("`head`"));
    let head = stage.pr(|pr| pr.head.clone());
    let mut merge = |arguments| client.call("merge", arguments)["prs"][0]["status"].take();
    assert_eq!(merge(json!({"pr": "38", "head": "abcdef1"})), "unexpected-head");
    assert_eq!(merge(json!({"pr": "38", "head": head, "dry_run": true})), "ready");
    stage.pr(|pr| _ = pr.check("build", Conclusion::Failure));
    assert_eq!(merge(json!({"pr": "38", "head": head})), "red");
    assert!(stage.github.writes().is_empty());
    stage.pr(|pr| _ = pr.check("build", Conclusion::Success));
    assert_eq!(merge(json!({"pr": "38", "head": head})), "merged");
}

#[test]
fn an_agent_ships_its_work() {
    let hosted = crate::schemas::hosted_story();
    let mut client = Client::start(hosted.command(env!("CARGO_BIN_EXE_pr-mcp")));
    client.call("ship", json!({"message": "Greet", "paths": ["greet.sh"], "dry_run": true}));
    assert!(hosted.github.writes().is_empty());
    let shipped = client.call("ship", json!({"message": "Greet", "paths": ["greet.sh"]}));
    assert_eq!(hosted.repo(|repo| repo.pr(1).title.clone()), "Greet", "{shipped}");
}

#[test]
fn a_failure_is_a_tool_error_that_names_its_cause_and_the_server_goes_on() {
    let stage = red_and_reviewed();
    let mut client = serve(&stage, "--allow-merge");
    let unpushed = json!([{"dedup_key": KEY, "verdict": "fixed", "commit_sha": "abcdef1"}]);
    for (tool, arguments, cause) in [
        ("ready", json!({"pr": "99"}), "99"),
        ("ready", json!({"pr": -1}), "pr: give a number"),
        ("ready", json!({"pr": "38", "head": "main"}), "head: give at least 7"),
        ("status", json!({"pr": "38 99"}), "99"),
        ("logs", json!({"pr": "38", "lines": 0}), "lines"),
        ("wait", json!({"until": "merged", "timeout_seconds": 86400}), "at most 1800"),
        ("comment", json!({"pr": "38", "body": " "}), "empty"),
        ("comment", json!({"pr": "38", "body": "Hi", "dryRun": true}), "dry_run"),
        ("resolve", json!({"pr": "38", "dispositions": [{"dedup_key": KEY}]}), "`verdict`"),
        ("resolve", json!({"pr": "38", "dispositions": unpushed}), KEY),
        (
            "comment",
            json!({"pr": "38", "body": "<!-- autonomous-merge-risk-decision:v1 -->"}),
            "a person",
        ),
        ("merge", json!({}), "`pr`"),
        ("merge", json!({"pr": "", "head": "abcdef1"}), "pull request"),
        ("merge", json!({"pr": "99", "head": "abcdef1"}), "99"),
    ] {
        let message = client.refusal(tool, arguments);
        assert!(message.contains(cause), "{tool}: {message}");
    }
    let partial = client.result("status", json!({"pr": "38 99"}));
    assert_eq!(partial["structuredContent"]["prs"][0]["state"], "needs-work");

    stage.github.fault(When::any().always(), Fault::message(401, "Bad credentials"));
    assert!(!client.refusal("classify", json!({"pr": "38"})).contains(stage.github.token()));
    stage.github.clear_faults();
    assert_eq!(client.call("ready", json!({"pr": "38"}))["state"], "needs-work");
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_wait_ends_at_its_event_or_its_ceiling() {
    let stage = Stage::green();
    let mut client = serve(&stage, "");
    let look = json!({"pr": "38", "until": "merged", "timeout_seconds": 0});
    assert_eq!(client.call("wait", look)["outcome"], "ceiling");
    stage.github.before(When::graphql().after(4), |world| _ = world.repo(REPO).pr(PR).push());
    assert_eq!(client.call("wait", json!({"pr": "38", "until": "change"}))["outcome"], "happened");
}

#[test]
fn a_wait_holds_up_no_other_call_and_stops_when_it_is_cancelled_or_the_client_leaves() {
    for cancels in [true, false] {
        let stage = Stage::green();
        let mut client = serve(&stage, "");
        let id =
            client.begin("wait", json!({"pr": "38", "until": "merged", "timeout_seconds": 1800}));
        eventually("it polls", || stage.github.request_count() > 3);
        assert_eq!(client.call("ready", json!({"pr": "38"}))["ready"], true);
        if cancels {
            client.notify("notifications/cancelled", json!({"requestId": id}));
            let mut counts = Vec::new();
            eventually("ten looks in a row find no new request", || {
                counts.push(stage.github.request_count());
                counts.iter().rev().nth(10) == counts.last()
            });
        }
        client.close();
    }
}

#[test]
fn each_call_sees_the_checkout_and_the_policy_as_they_are_now() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr(39, "second").check("build", Conclusion::Failure));
    let clone = GitRepo::init(&stage.sandbox, "clone");
    clone.commit("README.md", "Widgets\n");
    clone.branch("feature");
    let mut command = stage.command("pr-mcp");
    command.current_dir(clone.path()).env_remove("GH_REPO");
    let mut client = Client::start(command);
    assert!(client.refusal("ready", json!({})).contains("no repository is named"));

    clone.git(&["remote", "add", "origin", &format!("https://github.com/{REPO}.git")]);
    assert_eq!(client.call("ready", json!({}))["number"], 38);
    clone.branch("second");
    assert_eq!(client.call("ready", json!({}))["number"], 39);
    stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", "drover: {nonsense: 1}"));
    assert!(client.call("ready", json!({}))["blockers"].to_string().contains("nonsense"));
}

#[test]
fn with_no_client_it_ends_quietly() {
    let run = Run::of(&mut Stage::new().command("pr-mcp"));
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
}
