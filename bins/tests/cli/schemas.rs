//! What the binaries really print and read, against the published schemas.

use std::collections::BTreeSet;
use std::fs;

use drover_fake_github::{Conclusion, Fault, ReviewState, When};
use drover_testkit::{Hosted, Run, story};
use serde_json::{Value, json};

use crate::feedback::{LISTED, RABBIT};
use crate::stage::{PR, REPO, Stage, drover, fixture, json};

/// Why a value does not fit a schema, if it does not.
pub(crate) fn faults(schema: &Value, value: &Value) -> Option<String> {
    const NAME: &str = "file:///schema.json";
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource(NAME, schema.clone()).unwrap();
    let schema = compiler.compile(NAME, &mut schemas).unwrap();
    schemas.validate(value, schema).err().map(|error| format!("{error:#}"))
}

fn schema(name: &str) -> Value {
    drover::commands::schemas().into_iter().find(|it| it.0 == name).unwrap().1.to_value()
}

#[track_caller]
fn assert_fits(name: &str, value: &Value) {
    if let Some(faults) = faults(&schema(name), value) {
        panic!("{name}: {faults}\n{value}");
    }
}

/// A clone with a change to ship, and a fixer that keeps its last brief and ledger in the sandbox.
pub(crate) fn hosted_story() -> Hosted {
    let files = [("sdlc.yaml", "drover: {reviewers: [coderabbit]}"), ("check.sh", story::CHECK)];
    let hosted = Hosted::new(&files, story::on_github);
    let sandbox = &hosted.sandbox;
    let folder = sandbox.path().display();
    let keep =
        format!(r#"printf %s "$brief" >'{folder}/brief'; cp "$DROVER_LEDGER" '{folder}/ledger'"#);
    let fixer = sandbox.write("fixer.sh", format!("{}{keep}", story::FIXER));
    let settings = json!({"drover": {"loop": {"fixer": ["sh", fixer]}}});
    sandbox.write(sandbox.home().join(".config/drover/sdlc.yaml"), settings.to_string());
    hosted.clone.write("greet.sh", story::DRAFT);
    hosted
}

pub(crate) fn run_in(hosted: &Hosted, line: &str) -> Run {
    let mut command = drover(&hosted.sandbox, line);
    Run::of(command.current_dir(hosted.clone.path()).envs(hosted.variables()))
}

#[test]
fn every_binary_has_a_schema() {
    let named: BTreeSet<_> = drover::commands::schemas().into_iter().map(|it| it.0).collect();
    let binaries = drover::commands::all();
    let names = binaries.iter().map(clap::Command::get_name);
    assert_eq!(
        names.filter(|name| !named.contains(name)).collect::<Vec<_>>(),
        ["pr-board", "pr-mcp", "drover"]
    );
}

#[test]
fn what_is_printed_about_a_troubled_pull_request_fits() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr_onto(39, "upper", "feature"));
    stage.pr(|pr| {
        pr.check("test", Conclusion::Failure).log("error: it broke");
        pr.thread(RABBIT, "src/db.rs", 7, "Close the pool first.");
        pr.thread("maya", "src/db.rs", 9, "```suggestion\nlet a = 1;\n```");
        pr.review(RABBIT, ReviewState::Commented, LISTED);
    });
    let row = |key, verdict| json!({"dedup_key": key, "verdict": verdict, "reply_draft": "No."});
    let rows =
        [row("src/db.rs:close-pool-first", "pushed-back"), row("src/pool.rs:cap-queue", "fixed")];
    stage.sandbox.write("rows.json", json!(rows).to_string());
    for (name, flags) in [
        ("pr-status", ""),
        ("pr-ready", "38 --reviewers codex"),
        ("pr-classify", "38"),
        ("pr-classify", "nonsense"),
        ("pr-watch", "38 --until checks"),
        ("pr-watch", "38 --monitor m --timeout 0"),
        ("pr-watch", "38 --monitor m --pause Why?"),
        ("pr-logs", "38 --rerun --dry-run"),
        ("pr-health", "38"),
        ("pr-reviewers", "38 --reviewers codex --retrigger --dry-run"),
        ("pr-reviewers", "38 --head abcdef1 --once"),
        ("pr-reviewers", "99"),
        ("pr-feedback", "38 --all"),
        ("pr-feedback.patch", "38 --patch"),
        ("pr-feedback.preflight", "38 --preflight"),
        ("pr-resolve", "38 --disposition rows.json"),
        ("pr-comment", "38 Hello --dry-run"),
        ("pr-comment", "38 Hello"),
        ("pr-stack", "39"),
        ("pr-merge", "38 39"),
    ] {
        let binary = name.split('.').next().unwrap();
        assert_fits(name, &json(&stage.run(&format!("{binary} {flags} --json"))));
    }

    assert_fits("facts", &json(&stage.run("pr-ready 38 --dump-state")));
    let partly_read = json(&stage.run("pr-classify 38 --dump-state"));
    assert_fits("facts", &partly_read);
    stage.github.fault(When::any().always(), Fault::message(401, "Bad credentials"));
    assert_fits("pr-status", &json(&stage.run("pr-status 38 --json")));
}

#[test]
fn each_line_of_a_followed_watch_fits() {
    let stage = Stage::green();
    stage.github.before(When::graphql().after(4), |world| _ = world.repo(REPO).pr(PR).close());
    let run = stage.run("pr-watch 38 --follow --until merged --interval 20ms");
    let lines: Vec<Value> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
    lines.iter().for_each(|line| assert_fits("pr-watch.follow", line));
    let events: Vec<_> = lines.iter().map(|line| &line["event"]).collect();
    assert_eq!(events, ["baseline", "change", "end"]);
}

#[test]
fn what_is_printed_and_handed_over_from_shipping_to_teardown_fits() {
    let hosted = hosted_story();
    let printed = |line| json(&run_in(&hosted, line));
    assert_fits("pr-ship", &printed("pr-ship --message Greet greet.sh --json"));
    assert_fits("pr-teardown", &printed("pr-teardown --sweep --dry-run --json"));
    let report = printed("pr-loop --authority auto --interval 20ms --timeout 2m --json");
    assert_eq!(report["prs"][0]["state"], "merged");
    assert_fits("pr-loop", &report);
    for name in ["brief", "ledger"] {
        let text = fs::read_to_string(hosted.sandbox.path().join(name)).unwrap();
        assert!(text.contains("dedup_key"), "{text}");
        assert_fits(name, &text.parse().unwrap());
    }
}

#[test]
fn the_fixtures_and_the_manuals_configuration_fit() {
    for entry in fs::read_dir(fixture("pr-check")).unwrap() {
        assert_fits("facts", &fs::read_to_string(entry.unwrap().path()).unwrap().parse().unwrap());
    }
    let pages = fs::read_dir(fixture("../docs")).unwrap();
    let pages: String =
        pages.filter_map(|it| fs::read_to_string(it.unwrap().path()).ok()).collect();
    let blocks = pages.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let blocks = blocks.map(|text| drover_config::drover_block::<Value>(text).unwrap());
    let blocks: Vec<_> = blocks.filter(Value::is_object).collect();
    assert!(blocks.len() > 3);
    blocks.iter().for_each(|block| assert_fits("sdlc", &json!({"drover": block})));
    let pr_check = json!({"ignored_authors": ["renovate"], "author_comments": "self-notes"});
    assert_fits("sdlc", &json!({"pr_check": pr_check, "another_tool": 1}));
}

#[test]
fn a_mistake_does_not_fit() {
    for (name, value) in [
        ("sdlc", json!({"drover": {"merge": {"authority": "always"}}})),
        ("sdlc", json!({"drover": {"reviewers": [{"nmae": "critic"}]}})),
        ("sdlc", json!({"pr_check": {"ignored": []}})),
        ("ledger", json!([{"dedup_key": "a", "verdict": "done"}])),
        ("facts", json!({"activity": "none"})),
        ("pr-ready", json!({"number": 38})),
    ] {
        assert!(faults(&schema(name), &value).is_some(), "{value}");
    }
}
