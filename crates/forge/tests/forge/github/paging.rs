//! Lists that are longer than a page.

use drover_facts::CheckState;
use drover_fake_github::{Conclusion, Fault, Pr, When};
use drover_forge::ForgeError;

use super::{Hub, REPO, gaps_in};

fn add_jobs(pr: &mut Pr<'_>, count: usize) {
    (0..count).for_each(|job| _ = pr.check(&format!("job-{job}"), Conclusion::Success));
}

#[test]
fn a_failure_among_260_checks_is_seen() {
    let hub = Hub::with(|pr| {
        add_jobs(pr, 259);
        pr.check("job-250", Conclusion::Failure);
    });
    let facts = hub.read();
    let rows = facts.checks.rows.known().unwrap();
    let failed = rows.iter().filter(|row| row.state == CheckState::Failure);
    assert_eq!(failed.map(|row| &*row.name).collect::<Vec<_>>(), ["job-250"]);
    assert_eq!((rows.len(), hub.fake.request_count()), (260, 3));
}

#[test]
fn a_reply_at_place_131_of_a_thread_is_seen() {
    let hub = Hub::with(|pr| {
        pr.thread("alice", "src/lib.rs", 1, "1");
        (2..=131).for_each(|place| _ = pr.reply(0, "bob", &place.to_string()));
    });
    let facts = hub.read();
    let replies = facts.activity.known().unwrap().iter().filter(|it| it.thread_id.is_some());
    let places: Vec<u32> = replies.map(|reply| reply.body.parse().unwrap()).collect();
    assert_eq!(places, (1..=131).collect::<Vec<_>>());
}

#[test]
fn the_size_of_pages_never_changes_the_facts() {
    let hub = Hub::with(|pr| {
        pr.typical().request_review("carol").request_review("helper[bot]");
        pr.workflow("Lint").check("style", Conclusion::Failure).annotate("Too long.");
        pr.repo().ruleset("main").require("build").approvals(1);
    });
    let whole = hub.read();
    for cap in [1, 2, 7] {
        hub.fake.edit(|world| world.page_cap = Some(cap));
        assert_eq!(hub.read(), whole, "pages of {cap}");
    }
}

#[test]
fn a_push_between_pages_starts_the_read_again_at_the_new_head() {
    let hub = Hub::with(|pr| add_jobs(pr, 120));
    hub.fake.before(When::containing("query NextPage"), |world| {
        let mut pr = world.repo(REPO).pr(1);
        pr.push();
        pr.running("build");
    });
    let facts = hub.read();
    assert_eq!(facts.head_sha, Some(hub.repo(|repo| repo.tip("feature")).into()));
    let states: Vec<_> = facts.checks.rows.known().unwrap().iter().map(|it| &it.state).collect();
    assert_eq!(states, [&CheckState::InProgress]);
}

#[test]
fn a_head_that_moves_between_the_pages_of_every_read_is_an_error() {
    let hub = Hub::with(|pr| (0..101).for_each(|_| _ = pr.comment("alice", "More.")));
    hub.fake.before(When::containing("query NextPage").always(), |world| {
        _ = world.repo(REPO).pr(1).push()
    });
    assert_eq!(hub.try_read(1), Err(ForgeError::HeadKeptMoving));
    assert_eq!(hub.fake.request_count(), 6);
}

#[test]
fn a_page_that_fails_leaves_a_gap_and_keeps_what_was_read() {
    let hub = Hub::with(|pr| add_jobs(pr, 120));
    hub.fake.fault(When::containing("query NextPage").always(), Fault::BadGateway);
    let facts = hub.read();
    assert_eq!((gaps_in(&facts), facts.checks.rows.seen().len()), (vec!["rows"], 100));
}

#[test]
fn a_list_that_never_ends_is_a_gap_after_few_requests() {
    let hub = Hub::with(|pr| add_jobs(pr, 120));
    let endless = Fault::rewrite(r#""hasNextPage":false"#, r#""hasNextPage":true"#);
    hub.fake.fault(When::containing("query NextPage").always(), endless);
    assert_eq!((gaps_in(&hub.read()), hub.fake.request_count()), (vec!["rows"], 3));
}
