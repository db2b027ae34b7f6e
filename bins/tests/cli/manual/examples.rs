//! Runs each block of commands in the manual, as typed, in a project of its own.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use drover_fake_github::{Conclusion, ReviewState};
use drover_testkit::{Hosted, Run, Tool};
use serde_json::json;

use super::page::Page;
use super::{entries, root};
use crate::feedback::RABBIT;

/// These build, test or install Drover.
const OTHER_PROGRAMS: [&str; 3] = ["cargo ", "claude ", "shasum "];

/// Three approved pull requests, a stack of three, `develop`, and work that is not yet shipped.
fn project() -> Hosted {
    let hosted = Hosted::new(&[("src/lib.rs", "")], |pr, _| {
        pr.check("test", Conclusion::Success);
        pr.review(RABBIT, ReviewState::Commented, "**Actionable comments posted: 0**");
        pr.review("maya", ReviewState::Approved, "");
    });
    for number in 38..=40 {
        hosted.open(number, &format!("src/{number}.rs"), "");
    }
    hosted.clone.git(&["push", "origin", "main:develop"]);
    hosted.github.edit(|world| _ = world.repo("acme/gadgets").open_pr(1, "dials"));
    hosted.clone.write("src/login.rs", "");
    for program in ["claude", "cargo"] {
        let path = hosted.sandbox.write(format!("bin/{program}"), "#!/bin/sh\n");
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    hosted
}

/// Adds what a script takes for granted, and gives the exit code that its page leads one to expect.
fn set_scene(hosted: &Hosted, script: &str) -> i32 {
    let clone = &hosted.clone;
    if script == "pr-ready 38" {
        hosted.repo(|repo| _ = repo.pr(38).check("lint", Conclusion::Failure));
        return 20;
    } else if script.starts_with("pr-merge 38 39") {
        return 11;
    } else if script.starts_with("pr-stack") {
        let mut base = "main".to_owned();
        for number in 41..=43 {
            let branch = format!("layer-{number}");
            clone.branch(&branch);
            let head = clone.commit(&format!("src/{number}.rs"), "");
            hosted.github.edit(|world| {
                clone.push();
                let repo = world.repo(Hosted::REPO);
                repo.next_shas.push_back(head);
                repo.open_pr_onto(number, &branch, &base);
            });
            base = branch;
        }
        clone.switch("main");
    } else if script.starts_with("pr-reviewers") {
        hosted.repo(|repo| _ = repo.pr(38).thread(RABBIT, "src/38.rs", 1, "Close the pool."));
        clone.switch("change-38");
        clone.write("src/38.rs", "pool.close();\n");
        let row = json!({"dedup_key": "src/38.rs:close-pool", "verdict": "pushed-back", "reply_draft": "Done above."});
        clone.write("rows.json", json!([row]).to_string());
    } else if script.contains("--monitor") {
        Run::of(hosted.command(env!("CARGO_BIN_EXE_pr-merge")).arg("38")).success();
    }
    0
}

fn failure(script: &str, jq: &Path) -> Option<String> {
    let hosted = project();
    let expected = set_scene(&hosted, script);
    let ours = Path::new(env!("CARGO_BIN_EXE_drover")).parent().unwrap();
    let stubs = hosted.sandbox.path().join("bin");
    let folders = [ours, &stubs, jq.parent().unwrap()].map(|it| it.display().to_string()).join(":");
    let script = format!("PATH='{folders}':$PATH\n{script}");
    let run = Run::of(hosted.command("bash").args(["-e", "-o", "pipefail", "-c", &script]));
    (run.code != expected).then(|| format!("{script}\n{run:?}"))
}

#[test]
fn every_block_of_commands_in_the_manual_works_as_typed() {
    let Some(jq) = Tool::Jq.find_or_skip() else { return };
    let paths = entries(&root().join("docs")).into_iter().chain([root().join("README.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut scripts: Vec<_> = pages.flat_map(|path| Page::read(&path).scripts).collect();
    scripts.retain(|script| !OTHER_PROGRAMS.iter().any(|it| script.starts_with(it)));
    assert!(scripts.len() >= 15, "{scripts:?}");
    let failures: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = scripts.iter().map(|it| scope.spawn(|| failure(it, &jq))).collect();
        runs.into_iter().filter_map(|run| run.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}
