//! Has the real code write a sample of each stored format.

use std::fs;
use std::path::Path;
use std::time::Duration;

use drover_fake_github::{Conclusion, ReviewState, VIEWER};
use serde_json::json;

use super::{Leasing, PR_NUMBER};
use crate::feedback::{LISTED, RABBIT, open_keys};
use crate::schemas::{hosted_story, run_in};
use crate::stage::{Stage, fixture};

struct Samples<'a>(&'a Path);

#[test]
#[ignore = "run at a release"]
fn record_this_release() {
    let folder = fixture(concat!("formats/", env!("CARGO_PKG_VERSION")));
    fs::create_dir(&folder).expect("a release's samples are never rewritten");
    let samples = Samples(&folder);
    samples.cursor();
    samples.monitor();
    samples.reviewers();
    samples.answers();
    samples.loop_comment();
    samples.lease();
    samples.journal();
}

impl Samples<'_> {
    fn cursor(&self) {
        let stage = Stage::green();
        stage.pr(|pr| _ = pr.comment("maya", "Please add a test."));
        stage.run("pr-classify 38").success();
        stage.run("pr-comment 38 Added.").success();
        self.keep(&stage, "pr-cursors/38.json", "cursor.json");
        self.keep(&stage, "repository.json", "repository.json");
        self.keep_facts(&stage, "cursor.facts.json");
    }

    fn monitor(&self) {
        let stage = Stage::green();
        stage.run("pr-watch 38 --monitor m --timeout 0");
        stage.pr(|pr| _ = pr.check("build", Conclusion::Failure));
        stage.run("pr-watch 38 --monitor m --timeout 0 --used-calls 2 --used-tokens 900").success();
        self.keep(&stage, "monitors/m.json", "monitor.json");
    }

    fn reviewers(&self) {
        let stage = Stage::green();
        let wait = |flags| {
            stage.run(&format!("pr-reviewers 38 --reviewers coderabbit --interval 20ms {flags}"))
        };
        wait("--soft-timeout 1ms");
        self.keep(&stage, "reviewer-waits/38.json", "reviewer-wait.json");
        wait("--once --retrigger");
        wait("--soft-timeout 1ms");
        wait("--retrigger").success();
        self.keep_facts(&stage, "reviewer-markers.facts.json");

        let limit = "> ## Rate limit exceeded\n> Please wait **30 minutes** before requesting another review.";
        stage.pr(|pr| {
            pr.push();
            pr.comment(RABBIT, limit);
        });
        wait("--once");
        self.keep(&stage, "reviewer-quotas.json", "reviewer-quotas.json");
    }

    /// The thread is the caller's own, so that only a marker can answer it.
    fn answers(&self) {
        let stage = Stage::green();
        stage.pr(|pr| {
            pr.thread(VIEWER, "src/db.rs", 7, "Close the pool first.");
            pr.review(RABBIT, ReviewState::Commented, LISTED);
        });
        let row =
            |key| json!({"dedup_key": key, "verdict": "pushed-back", "reply_draft": "It is safe."});
        let keys = open_keys(&stage);
        self.keep(&stage, "findings-shown/38.json", "findings-shown.json");
        let rows: Vec<_> = keys.as_array().unwrap().iter().map(row).collect();
        stage.sandbox.write("rows.json", json!(rows).to_string());
        stage.run("pr-resolve 38 --disposition rows.json").success();
        self.keep_facts(&stage, "answer-markers.facts.json");
    }

    fn loop_comment(&self) {
        let hosted = hosted_story();
        run_in(&hosted, "pr-ship --message Greet greet.sh").success();
        run_in(&hosted, "pr-loop --interval 20ms --timeout 2m").success();
        self.write("loop-comment.txt", &hosted.repo(|repo| repo.pr(1).comments[0].body.clone()));
    }

    fn lease(&self) {
        let leasing = Leasing::new();
        let leases = leasing.leases("maya@laptop", Duration::from_mins(10));
        leases.acquire(PR_NUMBER, chrono::Utc::now()).unwrap();
        let message = leasing.origin.git(&["log", "--format=%B", "refs/drover/leases/38"]);
        self.write("lease.json", message.trim());
    }

    fn journal(&self) {
        let stage = Stage::green();
        stage.run("pr-merge 38").success();
        self.keep(&stage, "journal.jsonl", "journal.jsonl");
    }

    fn keep(&self, stage: &Stage, path: &str, name: &str) {
        self.write(
            name,
            &fs::read_to_string(stage.sandbox.path().join(".sdlc").join(path)).unwrap(),
        );
    }

    fn keep_facts(&self, stage: &Stage, name: &str) {
        self.write(name, &stage.run("pr-ready 38 --dump-state").stdout);
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.join(name), text).unwrap();
    }
}
