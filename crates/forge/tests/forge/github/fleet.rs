//! Many pull requests in few requests.

use std::collections::BTreeMap;

use drover_facts::{Mergeable, PrFacts};
use drover_fake_github::{Conclusion, Fault, When};
use drover_forge::{ForgeError, PrSummary, ReadForge};

use super::{Hub, undated};

type Outcomes = BTreeMap<u32, Result<PrFacts, ForgeError>>;

fn read_each(hub: &Hub, pulls: &[PrSummary]) -> Outcomes {
    let mut outcomes = Outcomes::new();
    hub.adapter().read_each(pulls, &mut |number, outcome| {
        assert!(outcomes.insert(number.0, outcome.map(undated)).is_none(), "{number} came twice");
    });
    assert_eq!(outcomes.len(), pulls.len());
    outcomes
}

fn read_all(hub: &Hub) -> Outcomes {
    read_each(hub, &hub.adapter().open_pulls(None).unwrap())
}

fn fleet(size: u64) -> Hub {
    let hub = Hub::new();
    hub.repo(|repo| {
        for number in 2..=size {
            repo.open_pr(number, &format!("b{number}")).check("build", Conclusion::Success);
        }
    });
    hub
}

#[test]
fn a_batch_gives_the_same_facts_as_single_reads() {
    let hub = fleet(4);
    hub.repo(|repo| {
        repo.pr(1).typical();
        repo.pr(2).check("test", Conclusion::Failure).billing_blocked();
        repo.pr(2).check("slow", Conclusion::TimedOut).annotate("It ran for six hours.");
        (0..110).for_each(|job| _ = repo.pr(3).check(&format!("job-{job}"), Conclusion::Success));
        repo.pr(3).check("late", Conclusion::Failure).annotate("Exit code 1.");
        (0..30).for_each(|line| _ = repo.pr(4).thread("alice", "src/lib.rs", line, "Why?"));
        repo.open_pr_onto(5, "upper", "feature");
        repo.open_fork_pr(6, "sam", "main").conflict();
        repo.commit("main").file("sdlc.yaml", "drover: {}");
    });
    let mut singly: Outcomes = (1..=6).map(|number| (number, hub.try_read(number))).collect();
    // Only a single read can afford the reactions.
    for facts in singly.values_mut().flatten() {
        assert!(std::mem::take(&mut facts.has_read_reactions));
    }
    let unlisted: Vec<_> = singly.values().map(|it| it.as_ref().unwrap().number.into()).collect();
    for batch in [read_all(&hub), read_each(&hub, &unlisted)] {
        batch.iter().for_each(|(number, facts)| assert_eq!(facts, &singly[number]));
    }
}

#[test]
fn one_pull_request_that_is_refused_or_too_heavy_does_not_hide_the_others() {
    let hub = fleet(8);
    let pulls = hub.adapter().open_pulls(None).unwrap();
    hub.repo(|repo| repo.pr(2).unreadable = true);
    hub.fake.fault(When::containing("refs/pull/5/head").always(), Fault::BadGateway);
    let unread = read_each(&hub, &pulls).into_iter().filter(|(_, outcome)| outcome.is_err());
    assert_eq!(unread.map(|(number, _)| number).collect::<Vec<_>>(), [2, 5]);
}

#[test]
fn only_those_whose_mergeability_is_unknown_are_read_again() {
    let hub = fleet(5);
    hub.repo(|repo| _ = repo.pr(3).computing(2));
    assert_eq!(read_all(&hub)[&3].as_ref().unwrap().mergeable, Mergeable::Mergeable);
    assert_eq!(hub.requests(), ["OpenPulls", "PullRequests", "PullRequest"]);
}

#[test]
fn a_rate_limit_ends_the_requests_and_every_pull_request_is_still_accounted_for() {
    let hub = fleet(60);
    hub.fake.fault(When::graphql().after(2).always(), Fault::RateLimited(900));
    let outcomes = read_all(&hub);
    // The three batches may all be in flight when the limit strikes, and either size may be first.
    assert!([10, 25].contains(&outcomes.values().filter(|outcome| outcome.is_ok()).count()));
    assert!(hub.fake.request_count() <= 4 && outcomes.len() == 60);
}

#[test]
fn a_long_list_is_read_from_both_ends_and_misses_none_that_stays_open() {
    let numbers = |hub: &Hub| {
        Vec::from_iter(hub.adapter().open_pulls(None).unwrap().iter().map(|it| it.number.0))
    };
    for (size, requests) in [(100, 1), (101, 2), (250, 3), (300, 3), (301, 4)] {
        let hub = fleet(size.into());
        assert_eq!((numbers(&hub), hub.fake.request_count()), (Vec::from_iter(1..=size), requests));
    }
    let hub = fleet(300);
    hub.fake.before(When::graphql().after(1), |world| {
        world.repo(super::REPO).pr(5).close();
        world.repo(super::REPO).open_pr(301, "late");
    });
    assert_eq!(numbers(&hub), Vec::from_iter(1..=301));
}

#[test]
fn a_listing_is_paged_and_halved_when_it_times_out() {
    let hub = fleet(60);
    hub.fake.fault(When::graphql(), Fault::GatewayTimeout);
    let listed = hub.adapter().open_pulls(None).unwrap();
    assert!(listed.iter().map(|pull| pull.number.0).eq(1..=60));
    assert_eq!(hub.fake.request_count(), 3);
}
