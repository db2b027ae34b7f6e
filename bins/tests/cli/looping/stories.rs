//! From a working tree to merged.

use std::process::Stdio;

use drover_testkit::{Gitea, Sandbox, eventually};
use serde_json::json;

use super::*;
use crate::stage::on_gitea;

#[test]
fn a_change_is_shipped_fixed_reviewed_fixed_and_merged_through_a_queue() {
    let yard = Yard(Hosted::new(&[WITH_RABBIT, ("check.sh", story::CHECK)], story::on_github));
    yard.0.repo(|repo| repo.merge_queue("main").auto_after = Some(6));
    yard.fixer(story::FIXER).0.clone.write("greet.sh", story::DRAFT);
    Run::of(&mut yard.command("pr-ship --message Greet greet.sh")).success();

    let run = Run::of(yard.looping("--authority auto --verify").arg("sh check.sh"));

    let report = ended(&run, "merged", 0)["report"].take();
    assert_eq!((&report["rounds"], &report["verified"], yard.calls()), (&json!(2), &json!(2), 2));
    assert_eq!(report["fixes"][0]["path"], "greet.sh");
    assert!(report["notes"].as_array().unwrap().contains(&json!("verified with `sh check.sh`")));
    yard.pr(|pr| {
        assert!(pr.threads[0].comments[1].body.starts_with(&format!("Fixed in {}", pr.head)));
        assert_eq!(pr.queue_events.len(), 2);
    });
    assert_eq!(report["threads"], json!({"resolved": 1, "unresolved": 0}));
    let [comment] = &yard.comments()[..] else { panic!("{:?}", yard.comments()) };
    assert!(comment.starts_with("**pr-loop**: `merged`"), "{comment}");
    assert_tidy(&yard.0.clone);
    assert_eq!(Run::of(yard.0.clone.command("sh").arg("greet.sh")).success(), "Hello, world");
}

#[test]
fn the_same_happens_on_a_real_gitea() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let bot = json!({"name": "critic", "logins": [gitea.reviewer.login]});
    repo.commit("main", "sdlc.yaml", &json!({"drover": {"reviewers": [bot]}}).to_string());
    repo.commit("main", "check.sh", story::CHECK);
    let (clone, fixer) = (repo.clone_in(&sandbox), sandbox.write("fixer.sh", story::FIXER));
    let command = |line: &str| on_gitea(&sandbox, &clone, &gitea.owner, line);
    clone.write("greet.sh", story::DRAFT);
    Run::of(&mut command("pr-ship --message Greet greet.sh")).success();

    let mut looping = command("pr-loop --json --authority auto --interval 200ms --timeout 3m");
    looping.args(["--verify", "sh check.sh", "--fixer", &format!("sh {}", fixer.display())]);
    let child = looping.stdout(Stdio::piped()).spawn().unwrap();
    let mut head = String::new();
    for _ in ["red", "reviewed", "clean"] {
        let tip = || repo.get("/pulls/1")["head"]["sha"].as_str().unwrap().to_owned();
        eventually("a new head", || tip() != head);
        head = tip();
        let finding = story::finding(&clone, &head);
        let comments =
            finding.map(|body| json!({"path": "greet.sh", "new_position": 1, "body": body}));
        let review =
            json!({"event": "APPROVED", "commit_id": head, "comments": Vec::from_iter(comments)});
        repo.api(&gitea.reviewer, "POST", "/pulls/1/reviews", review).ok();
        let state = if story::run_ci(&clone, &head).code == 0 { "success" } else { "failure" };
        repo.status(&head, "test", state);
    }

    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let report = &report["prs"][0];
    assert_eq!((&report["state"], output.status.code()), (&json!("merged"), Some(0)), "{report}");
    assert_eq!((&report["report"]["rounds"], &report["head_sha"]), (&json!(2), &json!(head)));
    let feedback = json(&Run::of(&mut command("pr-feedback 1 --all")));
    assert_eq!(feedback["findings"][0]["answered"], true, "{feedback}");
    assert_eq!(repo.get("/issues/1/comments").as_array().unwrap().len(), 1);
    assert_tidy(&clone);
}

#[test]
fn with_no_fixer_it_stops_at_needs_work_with_the_brief() {
    let yard = Yard::red();
    let brief = yard.ends("1", "needs-work", 20)["report"]["brief"].take();
    assert_eq!(
        (&brief["kind"], &brief["failures"][0]["excerpt"]),
        (&json!("ci"), &json!(["error: it broke"]))
    );

    let text = Run::of(&mut yard.command("pr-loop 1")).stdout;
    assert!(text.contains("\n    error: it broke\n"), "{text}");
    assert!(
        text.contains("fix the cause and push\nAction needed: that work, by its author"),
        "{text}"
    );
}

#[test]
fn a_conflict_comes_before_red_ci_and_is_merged_in() {
    let yard = Yard::new(|pr, _| {
        let end = if pr.commits.len() == 1 { Conclusion::Failure } else { Conclusion::Success };
        pr.check("test", end);
    });
    let (head, base) = (yard.head(), yard.push_to("main", "greet.sh", "echo Hi\n"));
    yard.fixer(
        r#"grep -q '"kind":"conflict".*"conflicts":\["greet.sh"\]' || exit 1
        echo 'echo Both' >greet.sh; git commit -qam Merge; echo [] >"$DROVER_LEDGER""#,
    );

    yard.ends("1", "ready-no-merge-authority", 0);

    assert_eq!(
        yard.0.origin.git(&["log", "-1", "--format=%P", "change-1"]),
        format!("{head} {base}")
    );
}

#[test]
fn a_policy_can_leave_conflicts_to_a_person() {
    let yard = Yard::with(&[("sdlc.yaml", "drover: {loop: {on_conflict: stop}}")], passes);
    yard.fixer("exit 1").push_to("main", "greet.sh", "echo Hi\n");
    assert_eq!(yard.ends("1", "needs-work", 20)["blockers"][0]["code"], "conflicts");
    assert_eq!(yard.calls(), 0);
}

#[test]
fn a_draft_is_fixed_and_never_merged_or_undrafted() {
    let yard = Yard::story();
    yard.pr(|pr| _ = pr.draft());
    yard.ends("1 --authority auto --once", "needs-work", 20);
    let report = yard.ends("1 --authority auto --once", "blocked-user-input", 26);
    assert_eq!(report["blockers"][0]["code"], "draft");
    assert_eq!((yard.calls(), yard.pr(|pr| pr.draft)), (2, true));
}

#[test]
fn once_takes_one_round_and_the_next_run_goes_on_from_the_pull_request() {
    let yard = Yard::story();
    assert_eq!(yard.ends("1 --once --authority auto", "needs-work", 20)["report"]["rounds"], 1);
    std::fs::remove_dir_all(yard.0.clone.path().join(".sdlc")).unwrap();
    assert_eq!(yard.ends("1 --once --authority auto", "merged", 0)["report"]["rounds"], 2);
}

#[test]
fn a_dry_run_writes_nothing() {
    for (yard, state, code, would) in [
        (Yard::story(), "needs-work", 20, "dry run: it would fix 1 failed check"),
        (Yard::green(), "ready-gates-clean", 0, "dry run: it would merge"),
    ] {
        let report = yard.ends("1 --dry-run --authority auto", state, code);
        assert_eq!(report["report"]["notes"], json!([would]));
        assert_eq!((yard.0.github.writes().len(), yard.calls()), (0, 0));
    }
}

#[test]
fn it_ends_where_it_can_do_nothing() {
    let yard = Yard::new(|pr, _| _ = pr.running("test"));
    yard.fixer("exit 1");
    yard.ends("1 --timeout 200ms", "waiting-on-checks-or-review", 11);
    yard.0.github.clear_log();
    yard.ends("1 --once", "waiting-on-checks-or-review", 11);
    assert!(yard.0.github.writes().is_empty(), "an unchanged report is not written again");

    yard.pr(|pr| _ = pr.new_run("CI").check("test", Conclusion::Failure).billing_blocked());
    yard.ends("1", "external-gate-failing", 26);
    yard.pr(|pr| _ = pr.close());
    yard.ends("1", "closed", 26);
    yard.ends("7", "no-pr-evidence", 26);
    yard.ends("", "no-pr-evidence", 26);
    assert_eq!((yard.calls(), yard.comments().len()), (0, 1));
}

#[test]
fn a_pull_requests_own_policy_names_no_command_and_grants_no_authority() {
    let yard = Yard::red();
    let policy = "drover: {loop: {fixer: [touch, ran]}, merge: {authority: auto}}";
    yard.push_to("change-1", "sdlc.yaml", policy);
    yard.0.clone.switch("change-1");
    assert_eq!(yard.ends("", "needs-work", 20)["report"]["authority"], "none");

    yard.push_to("main", "sdlc.yaml", policy);
    assert_eq!(
        yard.ends("1 --dry-run", "needs-work", 20)["report"]["notes"][0],
        "dry run: it would fix 1 failed check"
    );
}

#[test]
fn work_that_the_clean_up_holds_is_the_next_step() {
    let yard = Yard::green();
    yard.0.clone.switch("change-1");
    yard.0.clone.commit("later.txt", "Not pushed\n");
    yard.0.clone.switch("main");
    let report = yard.ends("1 --authority auto", "merged", 0);
    assert!(report["next"].as_str().unwrap().contains("pr-teardown"), "{report}");
    assert_eq!(yard.0.clone.git(&["show", "change-1:later.txt"]), "Not pushed");
}
