//! What people say: holds, questions, approvals and refusals.

use serde_json::json;

use super::*;

#[test]
fn a_hold_is_never_given_to_the_fixer_to_answer_away() {
    let yard = Yard::green();
    yard.fixer(&answering("pushed-back")).pr(|pr| _ = pr.comment("bob", "Please don't merge yet."));
    let report = yard.ends("1 --authority auto", "blocked-user-input", 26);
    assert_eq!((&report["blockers"][0]["code"], yard.calls()), (&json!("held"), 0));
    yard.pr(|pr| _ = pr.comment("bob", "/unhold"));
    yard.ends("1 --authority auto", "merged", 0);
    assert_eq!(yard.calls(), 0);
}

#[test]
fn an_open_request_to_a_person_holds_auto_and_not_an_approved_head() {
    let yard = Yard::with(&[("sdlc.yaml", "drover: {merge: {authority: auto}}")], passes);
    yard.pr(|pr| _ = pr.request_review("bob"));
    for flags in ["1 --once", "1 --once --authority auto"] {
        yard.ends(flags, "waiting-on-checks-or-review", 11);
    }
    yard.ends(&format!("1 --authority ask --approve {}", yard.head()), "merged", 0);
}

#[test]
fn a_question_stops_the_loop_until_the_reviewer_answers() {
    let yard = Yard::green();
    let events = yard.0.sandbox.write("events", "");
    yard.push_to(
        "main",
        "sdlc.yaml",
        &format!("drover: {{events: {{command: [tee, -a, '{}']}}}}", events.display()),
    );
    yard.fixer(&answering("deferred").replace("Because.", "Which name?"));
    yard.pr(|pr| _ = pr.comment("bob", "Could this also log the name?"));
    for _ in 0..2 {
        yard.stops("1 --authority auto --coordinate", "ambiguous-finding");
    }
    assert!(yard.calls() == 1 && yard.comments().iter().any(|body| body.contains("Which name?")));
    assert!(std::fs::read_to_string(events).unwrap().contains(r#""reason":"question""#));

    yard.fixer(&answering("fixed")).pr(|pr| _ = pr.comment("bob", "The user's own name, please."));
    yard.ends("1 --authority auto", "merged", 0);
}

#[test]
fn an_approval_outlasts_the_loops_own_update_and_no_other_push() {
    let yard = Yard::new(|pr, _| match pr.commits.len() {
        1 => _ = pr.check("test", Conclusion::Success),
        _ => _ = pr.running("test"),
    });
    let flags = format!("1 --once --authority ask --approve {}", yard.head());
    yard.push_to("main", "other.txt", "Moved\n");
    yard.ends(&flags, "waiting-on-checks-or-review", 11);
    yard.pr(|pr| _ = pr.check("test", Conclusion::Success));
    yard.ends(&format!("{flags} --dry-run"), "ready-gates-clean", 0);

    yard.push_to("change-1", "more.txt", "More\n");
    yard.pr(|pr| _ = pr.check("test", Conclusion::Success));
    yard.ends(&flags, "ready-no-merge-authority", 0);
}

#[test]
fn a_declined_head_is_on_record_and_nobody_is_asked_again() {
    let yard = Yard::green();
    let head = yard.head();
    for flags in
        [&format!("1 --authority ask --decline {head}"), "1 --authority ask", "1 --authority auto"]
    {
        assert_eq!(yard.ends(flags, "ready-no-merge-authority", 0)["action_needed"], "none");
    }
    assert!(matches!(&yard.comments()[..], [comment] if comment.contains("declined")));
    yard.ends(&format!("1 --authority ask --approve {head}"), "merged", 0);
}

#[test]
fn a_pasted_copy_of_another_loops_comment_is_neither_adopted_nor_overwritten() {
    let yard = Yard::red();
    yard.0.open(2, "two.txt", "Two\n");
    yard.fixer("exit 1").stops("1", "fixer-failed");
    let copy = yard.comments().remove(0);
    yard.0.repo(|repo| _ = repo.pr(2).comment(drover_fake_github::VIEWER, &copy));
    assert_eq!(yard.ends("2 --fixer=", "needs-work", 20)["report"]["rounds"], 0);
    assert_eq!(yard.0.repo(|repo| repo.pr(2).comments[0].body.clone()), copy);
}

#[test]
fn a_grave_finding_that_the_fixer_disputes_stays_open_until_its_bot_withdraws_it() {
    let yard = Yard::green();
    yard.fixer(&answering("pushed-back"));
    yard.pr(|pr| {
        _ = pr.thread(RABBIT, "greet.sh", 1, "_🔴 Critical_\n\nThe name is run as a command.")
    });
    yard.ends("1 --authority auto", "blocked-user-input", 26);
    yard.pr(|pr| _ = pr.reply(0, RABBIT, "You're right, I withdraw this comment."));
    yard.ends("1 --authority auto", "merged", 0);
    assert_eq!(yard.calls(), 1);
}

#[test]
fn a_walkthrough_has_a_thread_for_each_folder_and_they_hold_no_merge() {
    let yard = Yard::green();
    let head = yard.push_to("change-1", "docs/use.md", "Run it.\n");
    yard.0.repo(|repo| _ = repo.protect("main").resolved_threads());
    yard.ends("1 --authority ask --skip-walkthrough", "ready-no-merge-authority", 0);
    assert_eq!((yard.comments().len(), yard.pr(|pr| pr.threads.len())), (1, 0));
    for _ in 0..2 {
        yard.ends("1 --authority ask --timeout 1m", "ready-no-merge-authority", 0);
    }
    let mut paths = yard.pr(|pr| Vec::from_iter(pr.threads.iter().map(|it| it.path.clone())));
    paths.sort();
    assert_eq!(paths, ["docs/use.md", "greet.sh"]);
    yard.ends(&format!("1 --authority ask --approve {head}"), "merged", 0);
}
