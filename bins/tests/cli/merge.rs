//! `pr-merge` on the fake GitHub.

mod cleanup;
mod faults;
mod lanes;
mod queue;

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{MergeMethod, PrState, Request};

use crate::stage::{REPO, Stage, json};
use crate::states::{NOT_READY, READY, State, policy, stack_on_37};

pub(crate) const WATCH: &str = "--watch 4m --interval 10ms";

/// Brings a situation about on [`Stage::green`].
type Arrange = fn(&Stage);

/// Runs `pr-merge`, checks its exit code and that it prints `words`, and returns what it printed.
#[track_caller]
pub(crate) fn expect(stage: &Stage, arguments: &str, code: i32, words: &str) -> String {
    let run = stage.run(&format!("pr-merge {arguments}"));
    assert!(run.code == code && run.stdout.contains(words), "wanted {code}, {words:?}: {run:?}");
    run.stdout
}

/// Each write, as a mutation's name or as the path under `pulls/`.
pub(crate) fn writes(stage: &Stage) -> Vec<String> {
    let pulls = format!("/repos/{REPO}/pulls/");
    let name = |it: &Request| it.path.strip_prefix(&pulls).map_or_else(|| it.name(), Into::into);
    stage.github.writes().iter().map(name).collect()
}

fn merges(stage: &Stage) -> Vec<Request> {
    stage.github.writes().into_iter().filter(|write| write.path.ends_with("/merge")).collect()
}

/// Side by side, since several states make the client pause and ask again.
fn for_each(states: &[State], story: impl Fn(&State) + Sync) {
    std::thread::scope(|scope| {
        for first in 0..4 {
            let story = &story;
            scope.spawn(move || states.iter().skip(first).step_by(4).for_each(story));
        }
    });
}

#[test]
fn nothing_that_is_not_ready_is_merged() {
    for_each(NOT_READY, |state| {
        let stage = state.stage();
        // Only Drover stands in the way.
        stage.repo(|repo| (repo.bypass, repo.background_delay) = (true, 0));
        let run = stage.run("pr-merge 38 --json");
        let codes: &[i32] = match (state.code, state.exit) {
            ("checks-failed" | "checks-blocked", _) => &[20],
            ("conflicts", _) => &[22],
            ("behind", _) => &[11],
            ("stack", 11) => &[23],
            ("stack", _) => &[24],
            ("checks-missing", _) => &[11, 21],
            (_, 11) => &[11],
            _ => &[26],
        };
        assert!(codes.contains(&run.code), "{}: {run:?}", state.name);
        let says_what_to_do = run.code == 11 || run.stdout.contains("; next: ");
        assert!(says_what_to_do, "{}: {run:?}", state.name);
        let allowed: &[&str] = if state.code == "behind" { &["38/update-branch"] } else { &[] };
        assert_eq!(writes(&stage), allowed, "{}", state.name);
    });
}

#[test]
fn nothing_that_is_not_ready_is_enqueued() {
    for_each(NOT_READY, |state| {
        // A queue tests against the current base, so being behind does not block there.
        if state.code != "behind" {
            let stage = state.stage();
            stage.repo(|repo| _ = repo.merge_queue("main"));
            let run = stage.run("pr-merge 38");
            assert!(run.code >= 11 && writes(&stage).is_empty(), "{}: {run:?}", state.name);
        }
    });
}

#[test]
fn everything_that_is_ready_is_merged_or_enqueued() {
    for_each(READY, |state| {
        let stage = state.stage();
        let run = stage.run("pr-merge 38");
        let outcome = stage.pr(|pr| (run.code, pr.state, pr.is_queued()));
        let is_right = matches!(outcome, (0, PrState::Merged, false) | (10, PrState::Open, true));
        assert!(is_right, "{}: {run:?}", state.name);
    });
}

#[test]
fn a_merge_is_pinned_read_back_and_not_repeated() {
    let stage = Stage::green();
    let head = stage.pr(|pr| pr.head.clone());
    let run = stage.run("pr-merge feature --direct --json");
    let answer = &json(&run)["prs"][0];
    assert_eq!((run.code, &answer["status"], &answer["number"]), (0, &"merged".into(), &38.into()));
    assert_eq!(answer["merge_commit_sha"], stage.repo(|repo| repo.tip("main")));
    assert_eq!(answer["notes"][0], format!("deleted the branch feature (was {head})"));
    assert!(merges(&stage)[0].body.contains(&head));
    assert!(stage.github.request_count() <= 12, "{}", stage.github.request_count());

    expect(&stage, "38", 0, "already merged");
    assert_eq!(writes(&stage), ["38/merge", "updateRefs"]);
}

#[test]
fn the_method_is_the_flags_else_the_policys_else_the_first_allowed() {
    use MergeMethod::{Merge, Rebase, Squash};
    let rebase = "drover: {merge: {method: rebase}}";
    for (flag, yaml, allowed, expected) in [
        ("", "", vec![Rebase, Merge, Squash], Some(Squash)),
        ("", "", vec![Rebase, Merge], Some(Merge)),
        ("", rebase, vec![Rebase, Merge], Some(Rebase)),
        ("--method merge", rebase, vec![Rebase, Merge], Some(Merge)),
        ("--method squash", "", vec![Merge], None),
    ] {
        let stage = Stage::green();
        policy(&stage, yaml);
        stage.repo(|repo| repo.merge_methods = allowed);
        expect(&stage, &format!("38 {flag}"), expected.map_or(26, |_| 0), "#38");
        assert_eq!(stage.pr(|pr| pr.merged_with), expected, "{flag} {yaml}");
    }
}

#[test]
fn each_allowance_lifts_its_own_blocker_and_no_other() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.push());
    stage.repo(|repo| _ = repo.commit("main"));
    expect(&stage, "38 --allow-behind", 21, "checks-missing");
    expect(&stage, "38 --allow-no-checks --dry-run", 11, "is behind");
    stage.pr(|pr| _ = pr.check("build", Failure));
    expect(&stage, "38 --allow-no-checks --allow-behind", 20, "checks-failed");
    stage.pr(|pr| _ = pr.push());
    expect(&stage, "38 --allow-no-checks --allow-behind", 0, "merged");
}

#[test]
fn the_expected_head_and_the_regime_are_asserted() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.set_head(&"abcdef01".repeat(5)));
    expect(&stage, "38 --expected-head 1234567", 25, "the head is abcdef01, not 1234567");
    expect(&stage, "38 --queue", 26, "main has no merge queue");
    assert!(writes(&stage).is_empty());
    expect(&stage, "38 --expected-head ABCDEF0", 0, "merged");
}

#[test]
fn a_watch_updates_waits_for_the_checks_and_merges_or_gives_up_at_its_limit() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.running("test"));
    expect(&stage, "38 --watch 200ms", 11, "checks-pending: test");
    assert_eq!(stage.github.writes().len(), 0);

    stage.pr(|pr| _ = pr.check("test", Success));
    stage.repo(|repo| _ = repo.ci(5, &[("build", Success)]).commit("main"));
    expect(&stage, &format!("38 {WATCH}"), 0, "merged");
    assert_eq!(writes(&stage), ["38/update-branch", "38/merge", "updateRefs"]);
}

#[test]
fn a_dry_run_names_the_step_and_writes_nothing() {
    let merged_parent = |stage: &Stage| {
        stack_on_37(stage);
        stage.repo(|repo| _ = repo.pr(37).merge());
    };
    let cases: [(Arrange, i32, &str); 5] = [
        (|_| (), 0, "#38 ready: would squash"),
        (|it| it.repo(|repo| _ = repo.merge_queue("main")), 0, "would enter the merge queue"),
        (|it| it.repo(|repo| _ = repo.commit("main")), 11, "would be updated"),
        (|it| it.pr(|pr| _ = pr.merge()), 0, "would delete the branch feature"),
        (merged_parent, 11, "would be retargeted to main"),
    ];
    for (arrange, code, words) in cases {
        let stage = Stage::green();
        arrange(&stage);
        expect(&stage, "38 --dry-run --watch 1h", code, words);
        assert!(writes(&stage).is_empty() && !stage.sandbox.path().join(".sdlc").exists());
    }
}

#[test]
fn a_broken_policy_blocks_but_does_not_hide_a_merge() {
    let stage = Stage::green();
    policy(&stage, "drover: {merge: {coupled: ['[']}}");
    expect(&stage, "38", 26, "sdlc.yaml");
    assert!(writes(&stage).is_empty());
    stage.pr(|pr| _ = pr.merge());
    expect(&stage, "38", 0, "already merged; kept the branch feature: it may be a lasting");
}

#[test]
fn bad_usage_exits_2_and_writes_nothing() {
    let stage = Stage::green();
    for arguments in [
        "38 --direct --queue",
        "38 --method fast",
        "38 --expected-head main",
        "38 --watch soon",
        "38 --reviewers nobody-known",
        "38 39 --expected-head abcdef0",
        "38 39 --worktree there",
    ] {
        assert_eq!(stage.run(&format!("pr-merge {arguments}")).code, 2, "{arguments}");
    }
    assert!(writes(&stage).is_empty());
}
