//! `pr-reviewers`, and what `pr-ready` makes of reviewers.

use drover_fake_github::{Conclusion, Fault, Pr, ReviewState, StatusState, When, ago};
use drover_testkit::{Gitea, Run, Sandbox};
use serde_json::{Value, json};

use crate::feedback::RABBIT;
use crate::stage::{PR, REPO, Stage, json, on_gitea};

const LIMIT: &str =
    "> ## Rate limit exceeded\n> Please wait **30 minutes** before requesting another review.";

/// The object of the one line that it prints, whose `exit` is its exit code.
#[track_caller]
fn verdict(stage: &Stage, flags: &str) -> Value {
    let run = stage.run(&format!("pr-reviewers {flags}"));
    let object = run.stdout.strip_prefix("PRLOOP_VERDICT ").unwrap_or_else(|| panic!("{run:?}"));
    let verdict: Value = serde_json::from_str(object).unwrap();
    assert_eq!(verdict["exit"], run.code);
    verdict
}

#[track_caller]
fn rabbit(stage: &Stage, flags: &str) -> Value {
    verdict(stage, &format!("38 --reviewers coderabbit --interval 20ms {flags}"))["verdict"].take()
}

fn review(pr: &mut Pr<'_>) {
    pr.review(RABBIT, ReviewState::Commented, "**Actionable comments posted: 0**");
}

/// Makes a change some way into a wait.
fn later(stage: &Stage, requests: u64, change: fn(&mut Pr<'_>)) {
    let when = When::graphql().after(requests);
    stage.github.before(when, move |world| change(&mut world.repo(REPO).pr(PR)));
}

fn comments(stage: &Stage) -> Vec<String> {
    let first_line = |body: &str| body.lines().next().unwrap().to_owned();
    stage.pr(|pr| pr.comments.iter().map(|comment| first_line(&comment.body)).collect())
}

fn blockers(run: &Run) -> Value {
    json(run)["blockers"].as_array().unwrap().iter().map(|it| it["code"].clone()).collect()
}

#[test]
fn a_wave_of_reviews_wakes_the_caller_once() {
    let stage = Stage::green();
    stage.repo(|repo| {
        _ = repo.file("main", "sdlc.yaml", "drover: {reviewers: [coderabbit, codex]}")
    });
    later(&stage, 5, review);
    later(&stage, 10, |pr| _ = pr.react("chatgpt-codex-connector[bot]", "THUMBS_UP"));
    let verdict = verdict(&stage, "38 --interval 20ms");
    assert_eq!(verdict["verdict"], "CONVERGED_WAIT");
    assert_eq!(verdict["head"], stage.pr(|pr| pr.head.clone()));
    for (place, name) in ["coderabbit", "codex"].into_iter().enumerate() {
        let row = &verdict["reviewers"][place];
        assert_eq!((&row["reviewer"], &row["class"]), (&json!(name), &json!("COMPLETE")));
    }
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_review_that_arrives_as_an_edit_of_an_old_comment_is_seen() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.at(ago(1800)).comment(RABBIT, "Walkthrough of an earlier head."));
    later(&stage, 6, |pr| {
        let body =
            format!("No actionable comments were generated, between abc1234 and {}", pr.head);
        pr.comments[0].edit(&body);
    });
    assert_eq!(rabbit(&stage, ""), "CONVERGED_WAIT");
    assert!(stage.github.request_count() > 6);
}

#[test]
fn a_change_that_no_probe_shows_is_read_before_a_stall_is_declared() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.react("maya", "THUMBS_UP"));
    // Where the machine is too slow for a second probe, the wait rightly ends before the reaction.
    stage.github.before(When::containing("ChangeProbe").after(1), |world| {
        world.repo(REPO).pr(PR).react("chatgpt-codex-connector[bot]", "THUMBS_UP");
    });
    let verdict = verdict(&stage, "38 --reviewers codex --interval 20ms --soft-timeout 1s");
    assert_eq!(verdict["exit"] == 0, stage.pr(|pr| pr.reactions.len() == 2), "{verdict}");
}

#[test]
fn a_push_a_close_and_a_fault_each_end_the_wait() {
    let stage = Stage::green();
    later(&stage, 4, |pr| _ = pr.push());
    assert_eq!(rabbit(&stage, ""), "HEAD_CHANGED");
    assert_eq!(rabbit(&stage, "--head abcdef1 --retrigger"), "HEAD_CHANGED");
    later(&stage, 4, |pr| _ = pr.close());
    assert_eq!(rabbit(&stage, ""), "PR_GONE");
    assert!(stage.github.writes().is_empty());

    let stage = Stage::green();
    stage.github.fault(When::graphql().after(4).always(), Fault::message(401, "Bad credentials"));
    assert_eq!(verdict(&stage, "38 --reviewers coderabbit --interval 20ms")["exit"], 4);
}

#[test]
fn an_unknown_name_is_bad_usage_and_lists_the_known_ones() {
    let run = Stage::green().run("pr-reviewers 38 --reviewers rabbit");
    assert!(run.code == 2 && run.stderr.contains("coderabbit, greptile"), "{run:?}");
}

#[test]
fn the_soft_deadline_ends_a_wait_for_the_still_and_the_hard_one_for_the_moving() {
    let stage = Stage::green();
    assert_eq!(rabbit(&stage, "--soft-timeout 100ms"), "STALL_NEVER_STARTED");
    stage.pr(|pr| _ = pr.comment(RABBIT, "<!-- review in progress by coderabbit.ai -->"));
    assert_eq!(rabbit(&stage, "--soft-timeout 50ms --grace 100ms"), "STALL_DIED_MIDWAY");
    assert_eq!(rabbit(&stage, "--soft-timeout 50ms --timeout 200ms"), "STALL_SLOW");
}

#[test]
fn single_looks_share_one_deadline_until_the_head_moves() {
    let stage = Stage::green();
    let look = || rabbit(&stage, "--once --soft-timeout 1ms");
    assert_eq!(look(), "STILL_WAITING");
    assert_eq!(look(), "STALL_NEVER_STARTED");
    stage.pr(|pr| _ = pr.push());
    assert_eq!(look(), "STILL_WAITING");
    stage.sandbox.write(".sdlc/reviewer-waits/38.json", "{torn");
    assert_eq!(look(), "STILL_WAITING");
}

#[test]
fn a_bot_is_asked_once_and_is_dropped_on_the_record_if_it_stays_dark() {
    let stage = Stage::green();
    let rehearsal = verdict(&stage, "38 --reviewers coderabbit --retrigger --dry-run");
    assert_eq!(rehearsal["reviewers"][0]["retrigger"]["action"], "ask");
    assert!(comments(&stage).is_empty());

    assert_eq!(rabbit(&stage, "--soft-timeout 1ms"), "STALL_NEVER_STARTED");
    assert_eq!(rabbit(&stage, "--once --retrigger"), "STILL_WAITING");
    assert_eq!(rabbit(&stage, "--once --retrigger"), "STILL_WAITING");
    assert_eq!(comments(&stage), ["@coderabbitai review"]);
    let ready = || stage.run("pr-ready 38 --reviewers coderabbit --json");
    assert_eq!(blockers(&ready()), json!(["reviewer-pending"]));

    assert_eq!(rabbit(&stage, "--soft-timeout 1ms"), "STALL_NEVER_STARTED");
    assert_eq!(rabbit(&stage, "--retrigger"), "CONVERGED_WAIT");
    assert!(comments(&stage)[1].starts_with("Going on without `coderabbit`"));
    assert_eq!(json(&stage.run("pr-classify 38 --json"))["new_activity"], json!([]));
    assert_eq!(stage.run("pr-merge 38 --reviewers coderabbit").code, 26);

    stage.pr(|pr| _ = pr.comment("maya", "/merge-without coderabbit"));
    assert!(ready().success().contains("was dropped"));
}

#[test]
fn a_running_bot_is_left_alone_and_others_are_asked_in_their_own_ways() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.comment(RABBIT, "<!-- review in progress by coderabbit.ai -->"));
    for _ in 0..2 {
        verdict(&stage, "38 --reviewers coderabbit,codex,copilot,human:maya --once --retrigger");
    }
    let comments = comments(&stage);
    assert_eq!((comments.len(), comments[2].as_str()), (5, "@codex review"), "{comments:?}");
    let requested = stage.pr(|pr| pr.review_requests.clone());
    assert_eq!(requested, ["copilot-pull-request-reviewer[bot]", "maya"]);
}

#[test]
fn a_limit_met_on_one_pull_request_holds_the_request_on_another() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr(39, "other").at(ago(60)).comment(RABBIT, LIMIT));
    let limited = verdict(&stage, "39 --reviewers coderabbit");
    assert_eq!(
        (&limited["exit"], &limited["reviewers"][0]["state"]),
        (&json!(20), &json!("limited"))
    );

    assert!(limited["next"].as_str().unwrap().starts_with("After 2"), "{limited}");

    let ask = || verdict(&stage, "38 --reviewers coderabbit --once --retrigger");
    let held = &ask()["reviewers"][0]["retrigger"];
    assert_eq!(
        (&held["action"], &held["until"]),
        (&json!("hold"), &limited["reviewers"][0]["until"])
    );

    stage.repo(|repo| review(&mut repo.pr(39)));
    assert_eq!(verdict(&stage, "39 --reviewers coderabbit")["exit"], 0);
    assert_eq!(ask()["reviewers"][0]["retrigger"]["action"], "ask");
}

#[test]
fn a_bots_words_outrank_the_colour_of_its_check_in_the_gate() {
    for colour in [StatusState::Success, StatusState::Failure] {
        let stage = Stage::green();
        stage.pr(|pr| _ = pr.status("CodeRabbit", colour).describe("Review rate limited"));
        let ready = || stage.run("pr-ready 38 --reviewers coderabbit --json");
        assert_eq!(blockers(&ready()), json!(["reviewer-pending"]));
        assert!(stage.run("pr-ready 38").success().contains("has not reviewed this head"));
        stage.pr(review);
        assert_eq!(blockers(&ready()), json!([]), "{colour:?}");
    }
}

#[test]
fn the_gate_wants_each_reviewers_own_signal_at_the_head() {
    let stage = Stage::green();
    let ready = |names: &str| stage.run(&format!("pr-ready 38 --reviewers {names}")).code;
    let score = |score: u8| {
        stage.pr(|pr| {
            let body = format!("Confidence Score: {score}/5\n\nLast reviewed commit: {}", pr.head);
            pr.comment("greptile-apps[bot]", &body);
        });
    };
    score(4);
    stage.pr(|pr| _ = pr.review("maya", ReviewState::Commented, "LGTM"));
    assert_eq!((ready("greptile"), ready("human:maya")), (11, 11));
    score(5);
    stage.pr(|pr| _ = pr.approve("maya"));
    assert_eq!(ready("greptile,human:maya"), 0);
    stage.pr(|pr| {
        pr.push();
        pr.check("build", Conclusion::Success);
    });
    assert_eq!((ready("greptile"), ready("human:maya")), (11, 11));
}

#[test]
fn the_repositorys_cap_on_rounds_ends_the_wait_for_the_actions_reviewer() {
    let stage = Stage::green();
    stage.pr(|pr| {
        pr.review("github-actions[bot]", ReviewState::Commented, "Nothing to add.");
        pr.push();
    });
    let look = || verdict(&stage, "38 --reviewers github-actions --once")["exit"].take();
    assert_eq!(look(), 99);
    stage.repo(|repo| repo.variables.insert("AUTOMATED_REVIEW_ROUNDS".into(), "1".into()));
    assert_eq!(look(), 0);
}

#[test]
fn a_requested_person_is_awaited_where_no_bot_is_and_is_slow_but_never_dead() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.request_review("maya"));
    let slow = verdict(&stage, "38 --interval 20ms --soft 1ms --grace 1ms --timeout 100ms");
    assert_eq!(
        (&slow["exit"], &slow["reviewers"][0]["reviewer"]),
        (&json!(22), &json!("human:maya"))
    );
    stage.pr(|pr| _ = pr.request_review("copilot-pull-request-reviewer[bot]"));
    assert_eq!(verdict(&stage, "38 --once")["reviewers"].as_array().unwrap().len(), 1);
    assert_eq!(stage.run("pr-reviewers 38 --interval 0").code, 2);
}

#[test]
fn a_request_that_fails_does_not_spend_the_one_chance_to_ask() {
    let stage = Stage::green();
    let ask = || verdict(&stage, "38 --reviewers human:maya --once --retrigger");
    stage.github.fault(When::write(), Fault::message(422, "Not a collaborator"));
    assert!(ask()["error"].as_str().unwrap().contains("cannot ask maya"));
    assert!(comments(&stage).is_empty());
    assert_eq!(ask()["reviewers"][0]["state"], "running");
}

#[test]
fn on_gitea_a_reviewer_is_asked_once_awaited_and_wanted_again_after_a_push() {
    let Some(gitea) = Gitea::shared() else { return };
    let (sandbox, repo) = (Sandbox::new(), gitea.repo());
    let pr = repo.pr("pool");
    let clone = repo.clone_in(&sandbox);
    clone.switch("pool");
    let look = |flags: &str| {
        let line = format!("pr-reviewers --once --json {flags}");
        json(&Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, &line)))
    };
    let named = format!("--reviewers human:{}", gitea.reviewer.login);
    let ask = || look(&format!("{named} --retrigger"))["reviewers"][0].take();
    assert_eq!(ask()["retrigger"]["action"], "ask");
    assert_eq!(ask()["retrigger"]["reason"], "it is running");
    assert_eq!(look("")["verdict"], "STILL_WAITING");

    pr.review(&gitea.reviewer, "APPROVED", "", &[]);
    assert_eq!(look(&named)["verdict"], "CONVERGED_WAIT");
    let reviewed = pr.head();
    repo.commit("pool", "more.txt", "More\n");
    drover_testkit::eventually("the head moves", || pr.head() != reviewed);
    assert_eq!(look(&format!("{named} --head {reviewed}"))["verdict"], "HEAD_CHANGED");
    assert_eq!(look(&named)["reviewers"][0]["state"], "not_started");
}

#[test]
fn a_bot_whose_check_still_runs_is_neither_asked_nor_dropped_when_one_wait_gives_up() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.status("CodeRabbit", drover_fake_github::StatusState::Pending));
    assert_eq!(rabbit(&stage, "--soft-timeout 50ms --grace 1ms"), "STALL_DIED_MIDWAY");
    rabbit(&stage, "--once --retrigger");
    assert!(comments(&stage).is_empty());
}
