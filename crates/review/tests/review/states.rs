use chrono::TimeDelta;
use drover_facts::{Actor, Reaction, build};
use drover_review::ReviewerState::{Done, Failed, Limited, NotStarted, Running, Skipped};

use crate::pull::{ACTIONS, CODEX, COPILOT, GREPTILE, Pull, RABBIT};

const LIMITED: drover_review::ReviewerState = Limited { until: None };

#[test]
fn a_bots_words_give_its_state() {
    for (who, body, expected) in [
        (RABBIT, "**Actionable comments posted: 2**", Done),
        (RABBIT, "> ## Rate limit exceeded\n> Come back later.", LIMITED),
        (
            RABBIT,
            "<!-- rate limited by coderabbit.ai -->\n> ## Review skipped\n> Too large.",
            Skipped,
        ),
        (RABBIT, "## Review failed\n\nThe head changed.", Failed),
        (RABBIT, "<!-- review in progress by coderabbit.ai -->", Running),
        (RABBIT, "The parser misses `rate limited by coderabbit.ai`.", Done),
        (CODEX, "Codex Review: Didn’t find any major issues. Bravo.", Done),
        (CODEX, "You have reached your Codex usage limits.", LIMITED),
        (CODEX, "To use Codex here, sign in.", Skipped),
        (
            COPILOT,
            "Copilot was unable to review this: the user has reached their quota limit.",
            LIMITED,
        ),
        (COPILOT, "Copilot encountered an error and was unable to review it.", Failed),
        (COPILOT, "Copilot wasn't able to review any files here.", Skipped),
        (GREPTILE, "Your team has reached the 50-credit limit.", LIMITED),
        (GREPTILE, "Too many files changed for review.", Skipped),
        ("cursor[bot]", "### Bugbot couldn't run - usage limit reached", LIMITED),
        ("claude[bot]", "Code review skipped: no budget.", Skipped),
        ("claude[bot]", "**Claude encountered an error**", Failed),
        ("gemini-code-assist[bot]", "> You have reached your daily quota limit.", LIMITED),
        (ACTIONS, "Outcome: `skipped`\n\nOnly the lock file changed.", Skipped),
        (ACTIONS, "## Automated review failed\n\nThe provider timed out.", Failed),
        (ACTIONS, "Failed requests are retried, which is right.", Done),
    ] {
        let mut pull = Pull::new();
        pull.review(who, "commented", body);
        assert_eq!(pull.status().state, expected, "{body}");
    }
}

#[test]
fn a_checks_words_outrank_its_colour() {
    for (name, colour, title, expected, is_explained) in [
        ("CodeRabbit", "success", "Review rate limited", LIMITED, true),
        ("CodeRabbit", "failure", "Review rate limited", LIMITED, true),
        ("CodeRabbit", "failure", "Pre-merge checks failed", Failed, false),
        ("CodeRabbit", "pending", "Review queued", Running, false),
        ("Macroscope - Bugs", "neutral", "Macroscope encountered an error.", Failed, true),
        ("Macroscope - Bugs", "skipped", "Not run: billing issue", Skipped, true),
        ("Macroscope - Bugs", "skipped", "No code objects were reviewed.", Done, false),
        ("Cursor Bugbot", "success", "", Done, false),
        ("Cursor Bugbot", "skipped", "", Skipped, false),
        ("Cursor Bugbot", "stale", "", Failed, false),
    ] {
        let mut pull = Pull::new();
        let check = pull.check(name, colour, title);
        let status = pull.status();
        assert_eq!(
            (status.state, status.explains(&check)),
            (expected, is_explained),
            "{colour} {title}"
        );
    }
}

#[test]
fn a_notice_explains_a_check_of_either_colour_until_a_later_run_passes() {
    for colour in ["success", "failure"] {
        let mut pull = Pull::awaiting("bugbot");
        pull.comment("cursor[bot]", "Bugbot couldn't run - usage limit reached");
        let check = pull.check("Cursor Bugbot", colour, "");
        let status = pull.status();
        assert!(status.state == LIMITED && status.explains(&check) && status.blocks());
        pull.wait(30);
        pull.check("Cursor Bugbot", "success", "");
        assert!(!pull.status().blocks());
    }
}

#[test]
fn a_limit_lasts_as_long_as_announced_even_across_a_push() {
    for (words, seconds) in [
        ("Please wait **12 minutes and 5 seconds** first.", 725),
        ("**Next review available in:** **1 hour**", 3_600),
        ("Please wait. More will be available in 2 hours, 1 minute.", 7_260),
    ] {
        let mut pull = Pull::awaiting("coderabbit");
        pull.comment(RABBIT, &format!("## Review limit reached\n{words}"));
        let until = Some(pull.now + TimeDelta::seconds(seconds));
        assert_eq!(pull.status().state, Limited { until });
        pull.push();
        assert_eq!(pull.status().state, Limited { until });
        pull.wait(200);
        assert_eq!(pull.status().state, NotStarted);
    }
}

#[test]
fn a_review_of_the_head_stands_beside_a_limit_and_falls_with_a_push() {
    let mut pull = Pull::awaiting("coderabbit");
    pull.review(RABBIT, "commented", "**Actionable comments posted: 1**");
    pull.comment(RABBIT, "## Rate limit exceeded");
    assert_eq!((pull.status().state, pull.status().lacks), (Done, None));
    pull.push();
    assert_eq!(pull.status().state, NotStarted);
}

#[test]
fn a_green_status_or_a_reply_is_no_review() {
    let mut pull = Pull::awaiting("coderabbit");
    let thread = pull.thread(RABBIT, 1, "The queue is unbounded.");
    assert_eq!(pull.status().state, Done);
    pull.push();
    pull.reply(&thread, RABBIT, "Still so.");
    pull.review(RABBIT, "commented", "");
    assert_eq!(pull.status().state, NotStarted);
    pull.check("CodeRabbit", "success", "Review completed");
    assert_eq!(pull.status().lacks.as_deref(), Some("a review of this head"));
}

#[test]
fn checks_of_another_commit_and_unread_comments_meet_no_gate() {
    let mut pull = Pull::awaiting("bugbot");
    pull.check("Cursor Bugbot", "success", "");
    pull.facts.checks.commit = Some("0123456789".into());
    assert_eq!(pull.status().state, NotStarted);
    pull.facts.checks.commit = None;
    pull.facts.activity.mark_unknown("timed out");
    assert!(pull.status().blocks());
}

#[test]
fn a_check_that_announces_findings_is_running_until_they_arrive() {
    let mut pull = Pull::new();
    pull.check("Cursor Bugbot", "neutral", "Bugbot Review");
    assert!(pull.status().blocks());
    pull.thread("cursor[bot]", 3, "### Lost wake-up");
    assert_eq!((pull.status().state, pull.status().awaited), (Done, false));
}

#[test]
fn one_broken_check_of_several_spoils_the_review() {
    let mut pull = Pull::awaiting("macroscope");
    pull.check("Macroscope - Style", "neutral", "1 issue identified");
    pull.thread("macroscopeapp[bot]", 3, "Name it better.");
    pull.check("Macroscope - Bugs", "neutral", "Macroscope encountered an error.");
    assert_eq!(pull.status().state, Failed);
}

#[test]
fn codex_reactions_and_verdicts_count_only_for_their_own_head() {
    let mut pull = Pull::awaiting("codex");
    for (content, expected) in [("eyes", Running), ("+1", Done)] {
        pull.wait(1);
        let (author, at) = (Some(Actor::person(CODEX)), Some(pull.now));
        pull.facts.reactions.push(build!(Reaction { content: content.into(), author, at }));
        assert_eq!(pull.status().state, expected);
    }
    let old = pull.head();
    let new = pull.push();
    for (commit, expected) in [(old, NotStarted), (new, Done)] {
        pull.comment(
            CODEX,
            &format!("Didn't find any major issues.\n\n**Reviewed commit:** `{}`", commit.short()),
        );
        assert_eq!(pull.status().state, expected);
    }
}

#[test]
fn a_review_posted_by_editing_an_older_comment_is_seen() {
    let summary = |score, commit| {
        format!(
            "<h3>Confidence Score: {score}/5</h3>\n<sub>Last reviewed commit: [\"fix\"](https://h/o/r/commit/{commit})</sub>"
        )
    };
    let mut pull = Pull::awaiting("greptile");
    pull.comment(GREPTILE, &summary(5, pull.head()));
    let head = pull.push();
    let before = pull.status();
    assert_eq!(before.state, NotStarted);
    pull.edit(0, &summary(4, head.clone()));
    let after = pull.status();
    assert_ne!(after.signature, before.signature);
    assert_eq!((after.state, after.lacks.as_deref()), (Done, Some("a confidence score of 5/5")));
    pull.edit(0, &summary(5, head));
    assert!(!pull.status().blocks());
}

#[test]
fn a_score_in_the_description_counts_only_beside_the_bots_check() {
    let mut pull = Pull::awaiting("greptile");
    pull.facts.body = format!(
        "<!-- greptile_comment -->Confidence Score: 5/5\nLast reviewed commit: {}",
        pull.head()
    );
    assert!(pull.status().blocks());
    pull.check("Greptile Review", "success", "");
    assert!(!pull.status().blocks());
}

#[test]
fn once_the_rounds_are_spent_no_review_is_waited_for() {
    let mut pull = Pull::awaiting("github-actions");
    for body in ["Two findings.", "Outcome: failed", "One finding.", "No findings."] {
        assert!(pull.status().blocks() && !pull.status().rounds_spent);
        pull.review(ACTIONS, "commented", body);
        pull.push();
    }
    pull.check("Automated Code Review", "success", "");
    let status = pull.status();
    assert_eq!((status.state, status.rounds_spent, status.blocks()), (Skipped, true, false));
    pull.facts.review_round_cap = Some(5);
    assert!(pull.status().blocks());
}

#[test]
fn a_named_person_must_approve_this_head() {
    let mut pull = Pull::awaiting("human:maya");
    pull.review("maya", "approved", "");
    pull.review("maya", "commented", "One more thought.");
    assert!(!pull.status().blocks());
    pull.request("maya");
    assert!(pull.status().blocks(), "she has been asked again");
    pull.push();
    assert_eq!(pull.status().state, Running);
    pull.review("maya", "changes_requested", "");
    pull.facts.review_requests.seen_mut().clear();
    assert_eq!((pull.status().state, pull.status().blocks()), (Done, true));
}

#[test]
fn requested_bots_are_awaited_but_not_people_or_a_bots_namesake() {
    let mut pull = Pull::new();
    for who in ["maya", "Copilot[bot]", "acme[bot]"] {
        pull.request(who);
    }
    pull.review("claude", "approved", "");
    pull.comment(ACTIONS, "Coverage is 91%.");
    let statuses = pull.statuses();
    let blocking: Vec<_> =
        statuses.iter().map(|status| (status.name.as_str(), status.blocks())).collect();
    assert_eq!(blocking, [("copilot", true), ("acme", true)]);
}
