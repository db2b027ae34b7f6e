//! The verdict and its reason.

use drover_classify::facts::{
    Activity, ActivityKind, MergeState, Mergeable, PrFacts, PrState, ReviewDecision, Section, build,
};
use drover_classify::{VerdictOptions, classify};

use crate::pull::{Change, check, comment, green_but, now, require, review, unpaid};

fn line(facts: &PrFacts, is_new: bool) -> String {
    classify(facts, |_| is_new, &VerdictOptions::default(), now()).to_string()
}

#[test]
fn each_verdict_gives_its_reason() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("MERGED", "merged at 2026-03-20T12:00:00Z; task=feature", |it| (it.state, it.merged_at) = (PrState::Merged, Some(now()))),
        ("CLOSED", "closed without merge", |it| it.state = PrState::Closed),
        ("CONFLICTS", "head branch feature conflicts with base main", |it| it.mergeable = Mergeable::Conflicting),
        ("CONFLICTS", "head branch feature conflicts with base main", |it| it.merge_state_status = Some(MergeState::Dirty)),
        ("CI-FAILED", "zeta", |it| {
            unpaid(it, "unpaid");
            check(it, "zeta", "timed_out");
            check(it, "alpha", "failure");
        }),
        ("NEEDS-RESPONSE", "alice, 1 new comment", |it| _ = comment(it, "alice")),
        ("NEEDS-RESPONSE", "ghost, 2 new comments", |it| {
            review(it, "alice", "commented");
            comment(it, "ghost");
        }),
        ("NEEDS-RESPONSE", "changes requested", |it| it.review_decision = Some(ReviewDecision::ChangesRequested)),
        ("BEHIND", "1 commit behind main", |it| it.behind = Some(1)),
        ("BEHIND", "12 commits behind main", |it| it.behind = Some(12)),
        ("CI-BLOCKED", "a, b: check(s) never started — account/billing issue, not code", |it| {
            unpaid(it, "a");
            unpaid(it, "b");
        }),
        ("CI-BLOCKED", "e2e: check(s) never started — a maintainer must approve the run", |it| _ = check(it, "e2e", "action_required")),
        ("CLEAN", "checks passing; awaiting review", |it| it.behind = None),
        ("CLEAN", "checks passing; approved, awaiting merge", |it| it.review_decision = Some(ReviewDecision::Approved)),
        ("CLEAN", "no checks configured; awaiting review", |it| it.checks = Default::default()),
        ("CLEAN", "checks pending; awaiting review", |it| _ = check(it, "test", "queued")),
        ("CLEAN", "checks pending; awaiting review", |it| require(it, "test")),
        ("CLEAN", "checks unknown; awaiting review", |it| _ = check(it, "test", "stale")),
        ("CLEAN", "checks unknown; awaiting review", |it| it.checks.rows.mark_refused("no")),
        ("CLEAN", "checks unknown; awaiting review", |it| it.checks.commit = Some("bbbbbbbb".into())),
        ("CLEAN", "checks passing; awaiting review", |it| it.rules.mark_refused("no")),
        ("CLEAN", "checks passing; awaiting review", |it| it.merge_state_status = None),
        ("CLEAN", "checks unknown; awaiting review", |it| (it.rules, it.merge_state_status) = (Section::unknown("cut off"), None)),
        ("ERROR", "the comments could not be read: cut off", |it| it.activity.mark_unknown("cut off")),
    ];
    for (verdict, reason, change) in table {
        assert_eq!(line(&green_but(change), true), format!("{verdict} reason=\"{reason}\""));
    }
}

#[test]
fn with_no_decision_from_the_forge_each_reviewers_last_verdict_counts() {
    for (reviews, expected) in [
        (
            "alice:changes_requested alice:commented",
            "NEEDS-RESPONSE reason=\"alice, changes requested\"",
        ),
        ("alice:changes_requested bob:approved", "NEEDS-RESPONSE"),
        ("ghost:changes_requested ghost:approved", "NEEDS-RESPONSE"),
        ("alice:changes_requested alice:approved", "CLEAN"),
        ("alice:dismissed", "CLEAN"),
    ] {
        let mut reviews = reviews.split(' ').filter_map(|it| it.split_once(':'));
        let facts =
            green_but(|it| reviews.by_ref().for_each(|(who, state)| _ = review(it, who, state)));
        assert!(line(&facts, false).starts_with(expected), "{}", line(&facts, false));
    }
}

#[test]
fn automation_drafts_wrappers_and_the_authors_notes_are_not_feedback() {
    let facts = green_but(|it| {
        for login in
            ["github-actions[bot]", "cloudflare-workers-and-pages", "renovate", "Dana", "ghost"]
        {
            comment(it, login);
        }
        review(it, "unsent", "pending");
        let wrapper = review(it, "alice", "commented");
        wrapper.body.clear();
        let review_id = Some(wrapper.id.clone());
        let reply = comment(it, "alice");
        (reply.kind, reply.review_id) = (ActivityKind::ReviewComment, review_id);
    });
    let authors = |options| -> Vec<_> {
        classify(&facts, |_| true, &options, now())
            .new_activity
            .iter()
            .map(|it| it.author_name())
            .collect()
    };
    assert_eq!(authors(VerdictOptions::default()), ["renovate", "Dana", "ghost", "alice"]);
    let ignored_authors = vec!["Renovate[bot]".to_owned()];
    assert_eq!(
        authors(build!(VerdictOptions { ignored_authors, ignore_pr_author: true })),
        ["ghost", "alice"]
    );
}

#[test]
fn a_review_or_comment_that_only_resembles_a_wrapper_or_our_own_is_feedback() {
    const SIGNED: &str = "Hello.\n<!-- drover:note report -->";
    type Change = fn(&mut Activity);
    #[rustfmt::skip]
    let table: &[(&str, usize, Change)] = &[
        ("a wrapper", 0, |_| ()),
        ("a wrapper known only by its moment", 0, |it| (it.id, it.at) = ("other".into(), Some(now()))),
        ("it wraps nothing", 1, |it| it.id = "other".into()),
        ("it has words", 1, |it| it.body = "Hello.".into()),
        ("it has a verdict", 1, |it| it.review_state = Some("changes_requested".into())),
        ("it is no review", 1, |it| it.kind = ActivityKind::Comment),
        ("Drover's own", 0, |it| (it.by_viewer, it.body) = (true, SIGNED.into())),
        ("the caller's, by hand", 1, |it| (it.by_viewer, it.body) = (true, "Hello.".into())),
        ("a copy of Drover's", 1, |it| it.body = SIGNED.into()),
    ];
    for (name, expected, change) in table {
        let facts = green_but(|it| {
            let wrapper = review(it, "alice", "commented");
            wrapper.body.clear();
            let review_id = Some(wrapper.id.clone());
            change(wrapper);
            let inline = comment(it, "alice");
            (inline.kind, inline.review_id) = (ActivityKind::ReviewComment, review_id);
            inline.at = Some(now());
        });
        let answer = classify(&facts, |_| true, &VerdictOptions::default(), now());
        assert_eq!(answer.new_activity.len(), expected + 1, "{name}");
    }
}

#[test]
fn what_the_reason_has_no_room_for_is_noted() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("", |_| ()),
        ("required and not reported: test", |it| require(it, "test")),
        ("there may be more comments: cut off", |it| it.activity.mark_unknown("cut off")),
        ("the forge has not yet said whether it conflicts", |it| it.mergeable = Mergeable::Unknown),
        ("", |it| it.mergeable = Mergeable::Conflicting),
        ("", |it| (it.mergeable, it.is_draft) = (Mergeable::Unknown, true)),
        ("", |it| (it.mergeable, it.state) = (Mergeable::Unknown, PrState::Merged)),
    ];
    for (note, change) in table {
        let facts = green_but(change);
        assert_eq!(
            classify(&facts, |_| true, &VerdictOptions::default(), now()).notes.concat(),
            *note
        );
    }
}
