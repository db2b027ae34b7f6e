//! Replies that are partly refused, or hold words that the schema lacks.

use drover_facts::{CheckSource, CheckState, MergeState, PrFacts, ReviewDecision, ReviewRequest};
use drover_fake_github::{Conclusion, Fault, StatusState, TokenKind, When};

use super::{Hub, gaps_in};

fn busy() -> Hub {
    Hub::with(|pr| {
        pr.typical().request_review("carol").status("deploy", StatusState::Success);
        pr.repo().ruleset("main").approvals(1);
        pr.repo().file("main", "sdlc.yaml", "drover: {}");
    })
}

fn rewritten(from: &str, to: &str) -> PrFacts {
    let hub = busy();
    hub.fake.fault(When::graphql().always(), Fault::rewrite(from, to));
    hub.read()
}

#[test]
fn a_refused_field_leaves_only_its_own_section_unknown() {
    let hub = busy();
    hub.fake.fault(When::rest().always(), Fault::message(403, "Resource not accessible"));
    for (field, expected) in [
        ("Commit.statusCheckRollup", &["rows"][..]),
        ("StatusCheckRollupContextConnection.nodes.3", &["rows"]),
        ("Commit.checkSuites", &["runs"]),
        ("Ref.rules", &["rules"]),
        ("Ref.refUpdateRule", &["rules"]),
        ("PullRequest.reviewRequests", &["requests"]),
        ("PullRequest.reviews", &["activity"]),
        ("IssueComment", &["activity"]),
        ("PullRequestReviewThread", &["activity", "threads"]),
        ("PullRequestReviewComment", &["activity", "threads"]),
        ("PullRequest.stack", &["stack"]),
        ("Repository.object", &["policy"]),
        ("PullRequest.labels", &["labels"]),
        ("ReviewRequestedEvent", &["timeline"]),
        ("Commit.file", &["head policy"]),
        ("CheckSuite.app", &[]),
        ("Ref.branchProtectionRule", &[]),
        ("Ref.compare", &[]),
        ("CheckRun.annotations", &[]),
    ] {
        hub.fake.edit(|world| {
            world.allow_all();
            world.forbid(field);
        });
        assert_eq!(gaps_in(&hub.read()), expected, "{field}");
    }
}

#[test]
fn a_token_that_cannot_read_checks_gets_workflow_runs_and_statuses() {
    let hub = Hub::with(|pr| {
        pr.check("test", Conclusion::Failure);
        pr.status("deploy", StatusState::Pending);
    });
    hub.fake.edit(|world| world.viewer().kind = TokenKind::FineGrained);
    let checks = hub.read().checks;
    assert_eq!(checks.source, CheckSource::RunsAndStatuses);
    assert_eq!(checks.runs.known().unwrap()[0].state, CheckState::Failure);
    assert_eq!(checks.rows.known().unwrap()[0].state, CheckState::Pending);
}

#[test]
fn unknown_enum_values_are_kept_as_they_came() {
    let facts = rewritten(r#""conclusion":"SUCCESS""#, r#""conclusion":"POSTPONED""#);
    assert_eq!(facts.checks.rows.seen()[0].state, CheckState::Other("POSTPONED".into()));
    let facts = rewritten(r#""BLOCKED""#, r#""FROZEN""#);
    assert_eq!(facts.merge_state_status, Some(MergeState::Other("FROZEN".into())));
    let facts = rewritten(r#""REVIEW_REQUIRED""#, r#""ESCALATED""#);
    assert_eq!(facts.review_decision, Some(ReviewDecision::Other("ESCALATED".into())));
}

#[test]
fn unknown_union_members_are_read_and_never_as_a_pass() {
    let facts = rewritten(r#""__typename":"StatusContext""#, r#""__typename":"Attestation""#);
    assert_eq!(facts.checks.rows.seen().last().unwrap().state, CheckState::Unreported);
    let facts = rewritten(r#""__typename":"User""#, r#""__typename":"Agent""#);
    assert_eq!(facts.review_requests.seen(), &[ReviewRequest::Team]);
    assert_eq!(facts.activity.seen()[0].author_name(), "alice");
}
