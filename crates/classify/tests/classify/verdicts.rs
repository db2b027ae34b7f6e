//! The verdict and its reason.

use drover_classify::facts::{
    ActivityKind, MergeState, Mergeable, PrFacts, PrState, ReviewDecision, build,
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
