//! The composite action's scripts, with the variables and files that an Actions runner gives them.

mod under_act;

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use drover_fake_github::{Conclusion, TokenKind};
use drover_testkit::{Run, Sandbox, Tool};
use serde_json::{Value, json};

use crate::stage::{PR, REPO, Stage};

/// What a step left behind.
#[derive(Debug)]
struct Step {
    run: Run,
    outputs: HashMap<String, String>,
    summary: String,
}

/// The job `advance` of a workflow run, in a workspace with no checkout.
struct Job {
    stage: Stage,
    run_id: u64,
    event: Value,
    jq: PathBuf,
}

impl Job {
    /// Started by a push to a green pull request, among whose checks it is still running.
    fn on_pull_request() -> Option<Self> {
        let mut job = Self::on(json!({"pull_request": {"number": PR}}))?;
        job.run_id = job.stage.pr(|pr| {
            let run = pr.new_run("Drover").event("pull_request_target");
            run.running("advance");
            run.run_id()
        });
        Some(job)
    }

    fn on(event: Value) -> Option<Self> {
        let jq = Tool::Jq.find_or_skip()?;
        let stage = Stage::green();
        stage.github.edit(|world| world.viewer().kind = TokenKind::Installation);
        Some(Self { stage, run_id: 1, event, jq })
    }

    fn step(&self, inputs: &[(&str, &str)]) -> Step {
        let (github, sandbox) = (&self.stage.github, &self.stage.sandbox);
        let (outputs, summary) = (sandbox.write("outputs", ""), sandbox.write("summary", ""));
        let programs = [Path::new(env!("CARGO_BIN_EXE_pr-ready")), &self.jq];
        let folders = programs.map(|program| program.parent().unwrap().to_owned());
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths(folders.into_iter().chain(env::split_paths(&inherited)));

        let mut command = script(sandbox, "run.sh");
        command
            .env("PATH", path.unwrap())
            .env("GITHUB_SERVER_URL", "https://github.com")
            .env("GITHUB_API_URL", github.url())
            .env("GITHUB_GRAPHQL_URL", github.graphql_url())
            .env("PR_STATUS_PAGE_URL", github.url())
            .env("GITHUB_REPOSITORY", REPO)
            .env("GITHUB_RUN_ID", self.run_id.to_string())
            .env("GITHUB_JOB", "advance")
            .env("GITHUB_EVENT_PATH", sandbox.write("event.json", self.event.to_string()))
            .env("GITHUB_OUTPUT", &outputs)
            .env("GITHUB_STEP_SUMMARY", &summary);
        for (name, value) in inputs {
            command.env(format!("INPUT_{}", name.to_uppercase()), value);
        }
        let token = inputs.iter().find(|(name, _)| *name == "token");
        let token = token.map_or(github.token(), |(_, value)| value);
        let run = Run::of(command.env("GH_TOKEN", token).env("GITHUB_TOKEN", token));

        let outputs = fs::read_to_string(outputs).unwrap();
        let outputs = outputs.lines().map(|line| line.split_once('=').unwrap());
        let outputs = outputs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Step { run, outputs, summary: fs::read_to_string(summary).unwrap() }
    }
}

impl Step {
    #[track_caller]
    fn output(&self, name: &str) -> &str {
        assert_eq!(self.run.code, 0, "{self:#?}");
        self.outputs.get(name).unwrap_or_else(|| panic!("no {name}: {self:#?}"))
    }
}

fn action(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../.github/actions/drover").join(file)
}

fn script(sandbox: &Sandbox, name: &str) -> Command {
    let mut command = sandbox.command(action(name));
    command.envs([("CI", "true"), ("GITHUB_ACTIONS", "true")]).env("RUNNER_TEMP", sandbox.path());
    command
}

#[test]
fn a_ready_pull_request_is_merged_although_the_job_itself_is_still_running() {
    let Some(job) = Job::on_pull_request() else { return };
    let head = job.stage.pr(|pr| pr.head.clone());
    assert_eq!(job.stage.run("pr-ready 38").code, 11);

    let ready = job.step(&[("command", "ready")]);
    assert_eq!([ready.output("exit-code"), ready.output("head-sha")], ["0", &head]);
    let report = fs::read_to_string(ready.output("report")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["ready"], true);
    let rehearsal = job.step(&[("command", "merge"), ("args", "--method squash\n--dry-run")]);
    assert_eq!(rehearsal.output("state"), "ready");
    assert!(job.stage.github.writes().is_empty());

    let merge = job.step(&[("command", "merge")]);
    assert_eq!([merge.output("state"), merge.output("exit-code")], ["merged", "0"]);
    assert!(merge.summary.contains("#38</a> </td><td>merged</td>"), "{merge:#?}");
    assert!(job.stage.run("pr-ready 38").success().starts_with("#38 merged"));
}

#[test]
fn a_red_pull_request_is_reported_as_text_and_does_not_fail_the_job() {
    let Some(mut job) = Job::on_pull_request() else { return };
    let text = "$(touch ran) `touch ran` <b>bold</b>\n\nstate=merged\n::error::no \x1b[2J\u{202e}";
    job.event["pull_request"]["title"] = text.into();
    job.stage.pr(|pr| {
        pr.title = text.into();
        pr.check(text, Conclusion::Failure);
    });
    for (command, state) in [("ready", "needs-work"), ("merge", "red")] {
        let step = job.step(&[("command", command)]);
        assert_eq!([step.output("state"), step.output("exit-code")], [state, "20"]);
        assert!(step.summary.contains("<code>checks-failed</code> $(touch ran)"), "{step:#?}");
        assert!(step.summary.contains("&lt;b&gt;") && !step.summary.trim().contains("\n\n"));
        assert!(!step.summary.contains(['\x1b', '\u{202e}']), "{step:#?}");
        assert!(!step.run.stdout.contains("::error::"), "{step:#?}");
    }
    assert!(!job.stage.sandbox.path().join("ran").exists());
    assert!(job.stage.github.writes().is_empty());
}

#[test]
fn the_list_holds_the_events_labelled_pull_requests_that_can_move() {
    let Some(mut job) = Job::on(json!({})) else { return };
    job.stage.repo(|repo| {
        repo.open_pr(39, "behind").label("auto merge").check("build", Conclusion::Success);
        repo.commit("main");
        repo.open_pr(40, "green").label("auto merge").check("build", Conclusion::Success);
        repo.open_pr(41, "red").label("auto merge").check("build", Conclusion::Failure);
    });
    let into = |repo: u64, number: u64| json!({"number": number, "base": {"repo": {"id": repo}}});
    let run_of =
        |prs: Value| json!({"repository": {"id": 7}, "workflow_run": {"pull_requests": prs}});
    for (event, expected) in [
        (json!({"schedule": "7 * * * *"}), "[39,40]"),
        (run_of(json!([into(7, 40), into(8, 39)])), "[40]"),
        // A fork's run names no pull request.
        (run_of(json!([])), "[39,40]"),
        (json!({"issue": {"number": 39, "pull_request": {}}}), "[39]"),
        (json!({"issue": {"number": 5}}), "[]"),
        (json!({"pull_request": {"number": PR}}), "[]"),
    ] {
        job.event = event;
        let step = job.step(&[("command", "list"), ("label", "auto merge")]);
        assert_eq!(step.output("prs"), expected, "{}", job.event);
    }
}

#[test]
fn a_merge_looks_for_the_label_again() {
    let Some(job) = Job::on(json!({})) else { return };
    let inputs = [("command", "merge"), ("pr", "38"), ("label", "automerge")];
    assert_eq!(job.step(&inputs).output("state"), "skipped");
    assert!(job.stage.github.writes().is_empty());
    job.stage.pr(|pr| _ = pr.label("automerge"));
    assert_eq!(job.step(&inputs).output("state"), "merged");
}

#[test]
fn a_label_is_authority_until_somebody_else_pushes_and_our_update_keeps_it() {
    let Some(job) = Job::on(json!({})) else { return };
    let inputs = [("command", "merge"), ("pr", "38"), ("label", "automerge")];
    let later = || job.stage.github.edit(|world| world.advance(5));
    job.stage.pr(|pr| {
        pr.label("automerge").push();
        pr.check("build", Conclusion::Success);
    });
    let pushed = job.step(&inputs);
    assert_eq!(pushed.output("state"), "held");
    assert!(
        pushed.summary.contains("after it was labelled") && job.stage.github.writes().is_empty(),
        "{pushed:#?}"
    );

    later();
    job.stage.pr(|pr| _ = pr.unlabel("automerge").label("automerge"));
    later();
    job.stage.repo(|repo| _ = repo.ci(0, &[("build", Conclusion::Success)]).commit("main"));
    assert_eq!(job.step(&inputs).output("state"), "updated");
    assert_eq!(job.step(&inputs).output("state"), "merged");
}

#[test]
fn jobs_for_different_pull_requests_update_only_the_front_of_one_lane() {
    let Some(job) = Job::on(json!({})) else { return };
    job.stage.repo(|repo| {
        (1..=3).for_each(|it| {
            _ = repo.open_pr(it, &format!("b{it}")).label("go").check("build", Conclusion::Success)
        });
        repo.commit("main");
    });
    for (pr, state) in [("3", "waiting"), ("2", "waiting"), ("1", "no-checks")] {
        assert_eq!(
            job.step(&[("command", "merge"), ("pr", pr), ("label", "go")]).output("state"),
            state
        );
    }
    assert_eq!(job.stage.repo(|repo| [1, 2, 3].map(|it| repo.pr(it).pushes.len())), [2, 1, 1]);
}

#[test]
fn a_cancelled_run_of_our_own_workflow_blocks_until_the_policy_waives_it() {
    let Some(job) = Job::on_pull_request() else { return };
    job.stage.pr(|pr| {
        let run = pr.new_run("Drover").event("pull_request_review");
        run.check("advance (38)", Conclusion::Cancelled);
    });
    assert_eq!(job.step(&[("command", "merge")]).output("state"), "red");
    let policy = "drover:\n  checks: {ignore: ['Drover / *']}\n";
    job.stage.repo(|repo| _ = repo.file("main", "sdlc.yaml", policy));
    assert_eq!(job.step(&[("command", "merge")]).output("state"), "merged");
}

#[test]
fn jobs_with_no_checkout_share_one_train_for_the_labelled_pull_requests() {
    let Some(jq) = Tool::Jq.find_or_skip() else { return };
    let hosted = drover_testkit::Hosted::new(&[], |pr, _| {
        _ = pr.check("build", drover_fake_github::Conclusion::Success)
    });
    (1..=3).for_each(|number| hosted.open(number, &format!("file-{number}"), ""));
    hosted.repo(|repo| [1, 2].map(|number| _ = repo.pr(number).label("automerge")));
    let (alias, address) = (
        format!("url.{}.insteadOf", hosted.origin.url()),
        format!("{}/{REPO}.git", hosted.github.url()),
    );
    hosted.clone.git(&["config", "--global", &alias, &address]);
    let stage = Stage { github: hosted.github, sandbox: hosted.sandbox };
    let job = Job { stage, run_id: 1, event: json!({}), jq };

    let step = || job.step(&[("command", "train"), ("label", "automerge")]);
    assert_eq!([step().output("exit-code"), step().output("exit-code")], ["11", "0"]);
    assert_eq!(hosted.origin.git(&["ls-tree", "--name-only", "main"]), "README.md\nfile-1\nfile-2");
}

#[test]
fn bad_inputs_fail_the_job_and_say_why() {
    let Some(job) = Job::on(json!({})) else { return };
    let merge = ("command", "merge");
    for (inputs, complaint) in [
        (&[("command", "land")][..], "command must be"),
        (&[("command", "train")], "train needs a label"),
        (&[merge], "not about exactly one pull request"),
        (&[merge, ("pr", "38 --allow-behind")], "pr must be"),
        (&[merge, ("pr", "38"), ("token", "")], "token is empty"),
        (&[merge, ("pr", "38"), ("args", "--force")], "unexpected argument '--force'"),
        (&[merge, ("pr", "38"), ("label", "automerge"), ("token", "expired")], "exit code 1"),
        (&[merge, ("pr", "99")], "exit code 1"),
        (&[("command", "list"), ("token", "expired")], "exit code 1"),
    ] {
        let step = job.step(inputs);
        assert!(step.run.code == 1 && step.run.stdout.contains(complaint), "{inputs:?}: {step:#?}");
    }
    assert!(job.stage.github.writes().is_empty());
}

#[test]
fn an_archive_is_installed_only_with_its_checksum() {
    let sandbox = Sandbox::new();
    sandbox.write("drover-1.0.0/bin/pr-ready", "a binary");
    Run::of(sandbox.command("tar").args(["-czf", "release.tar.gz", "drover-1.0.0"])).success();
    let sum = "sha256sum release.tar.gz || shasum -a 256 release.tar.gz";
    let sum = Run::of(sandbox.command("sh").args(["-c", sum])).success();
    let (path_file, bin) = (sandbox.write("path", ""), sandbox.path().join("drover/bin"));
    let install = |sha256: &str| {
        let url = format!("file://{}/release.tar.gz", sandbox.path().display());
        let mut command = script(&sandbox, "install.sh");
        command.env("INPUT_ARCHIVE", url).env("INPUT_SHA256", sha256);
        Run::of(command.env("GITHUB_PATH", &path_file))
    };

    for (sha256, complaint) in [("", "needs sha256"), (&"0".repeat(64), "does not match")] {
        let run = install(sha256);
        assert!(run.code == 1 && run.stdout.contains(complaint) && !bin.exists(), "{run:?}");
    }
    install(&sum[..64]).success();
    assert!(bin.join("pr-ready").is_file());
    assert_eq!(Path::new(fs::read_to_string(&path_file).unwrap().trim_end()), bin);
}

#[test]
fn a_cached_build_is_named_after_its_source_and_system_and_is_not_built_again() {
    let sandbox = Sandbox::new();
    let install = sandbox.path().join("source/.github/actions/drover/install.sh");
    for file in ["Cargo.toml", "Cargo.lock", "rust-toolchain.toml", "bins/a.rs", "crates/b.rs"] {
        sandbox.write(format!("source/{file}"), file);
    }
    sandbox.write(&install, fs::read(action("install.sh")).unwrap());
    let run = |argument: &str, image: &str| {
        let written = sandbox.write("written", "");
        let mut bash = sandbox.command("bash");
        bash.arg(&install).arg(argument).env("RUNNER_TEMP", sandbox.path()).env("ImageOS", image);
        Run::of(bash.env("GITHUB_OUTPUT", &written).env("GITHUB_PATH", &written)).success();
        fs::read_to_string(written).unwrap()
    };

    let first = run("fingerprint", "ubuntu24");
    assert_eq!(run("fingerprint", "ubuntu24"), first);
    assert_ne!(run("fingerprint", "ubuntu22"), first);
    sandbox.write("source/crates/b.rs", "changed");
    assert_ne!(run("fingerprint", "ubuntu24"), first);

    let restored = sandbox.write("drover/bin/pr-ready", "");
    fs::set_permissions(restored, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(run("", "ubuntu24").ends_with("/drover/bin\n"));
}

#[test]
fn the_action_hands_every_input_to_its_scripts_and_none_to_a_shell() {
    let manifest = fs::read_to_string(action("action.yml")).unwrap();
    let commands: Vec<_> = manifest.lines().filter(|it| it.trim().starts_with("run:")).collect();
    assert_eq!(commands.len(), manifest.matches("shell: bash").count());
    for command in commands {
        assert!(command.contains("$GITHUB_ACTION_PATH/") && !command.contains("${{"), "{command}");
    }
    let scripts = ["install.sh", "run.sh"].map(|name| fs::read_to_string(action(name)).unwrap());
    for rest in scripts.concat().split("INPUT_").skip(1) {
        let name = rest.split(|it: char| !it.is_ascii_alphanumeric()).next().unwrap();
        let line = format!("INPUT_{name}: ${{{{ inputs.{} }}}}", name.to_lowercase());
        assert!(manifest.contains(&line), "action.yml lacks {line}");
    }
}
