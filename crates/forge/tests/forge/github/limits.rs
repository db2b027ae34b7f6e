//! GitHub's limits on time and on writes.

use std::io::Read;
use std::time::{Duration, Instant};

use drover_facts::PrNumber;
use drover_fake_github::{Conclusion, Fault, When};
use drover_forge::{ForgeError, GitHub, ProbeMemory, ReadForge, Scope, Targets, WriteForge};

use super::{Hub, REPO};

#[test]
fn posts_keep_their_distance() {
    let hub = Hub::new();
    let mut connection = hub.connection();
    connection.first_pause = Duration::from_millis(25);
    let (forge, facts) = (GitHub::new(connection, REPO.parse().unwrap()), hub.read());
    let started = Instant::now();
    (0..3).for_each(|_| _ = forge.post_comment(&facts, "Hello").unwrap());
    assert!(started.elapsed() >= Duration::from_millis(200));
}

#[test]
fn after_too_quick_a_post_nothing_more_is_sent() {
    for is_graphql in [true, false] {
        let hub = Hub::new();
        let (forge, facts) = (hub.adapter(), hub.read());
        hub.fake.fault(When::write(), Fault::TooQuickly);
        let post = || match is_graphql {
            true => forge.post_comment(&facts, "Hello"),
            false => forge.open_thread(&facts, "src/change_1.rs", "Hello"),
        };
        assert!(matches!(
            [post(), post()],
            [Err(ForgeError::RateLimited(_)), Err(ForgeError::RateLimited(_))]
        ));
        assert_eq!(hub.fake.writes().len(), 1);
    }
}

#[test]
fn slow_failures_shrink_a_page_faster_and_end_within_the_patience() {
    let hub = Hub::new();
    hub.fake.edit(|world| world.latency = Duration::from_millis(450));
    hub.fake.fault(When::graphql().always(), Fault::BadGateway);
    let hurried = || {
        let mut connection = hub.connection();
        connection.patience = Duration::from_secs(2);
        hub.fake.clear_log();
        GitHub::new(connection, REPO.parse().unwrap())
    };
    hurried().open_pulls(None).unwrap_err();
    assert!(hub.fake.request_count() <= 5);
    hurried().pull_request(PrNumber(1), Scope::Full).unwrap_err();
    assert!(hub.fake.requests().iter().any(
        |it| it.operation.as_deref() == Some("PullRequest") && it.body.contains(r#""size":25"#)
    ));
}

#[test]
fn a_probe_goes_on_without_a_feed_and_has_its_news_when_it_is_back() {
    let hub = Hub::with(|pr| _ = pr.comment("maya", "One"));
    let (forge, mut memory) = (hub.adapter(), ProbeMemory::default());
    let mut probe = || forge.probe(&Targets::Open, &mut memory).unwrap().remove(0);
    let before = probe();
    hub.fake.fault(When::rest().always(), Fault::BadGateway);
    hub.repo(|repo| {
        repo.pr(1).check("build", Conclusion::Failure);
        repo.pr(1).comments[0].edit("Two");
    });
    assert_ne!(probe().digest, before.digest);
    hub.fake.clear_faults();
    assert!(probe().is_touched);
}

#[test]
fn the_token_follows_a_rename_to_a_log_and_not_to_its_signed_address() {
    let hub = Hub::new();
    let job = hub.repo(|repo| repo.pr(1).check("test", Conclusion::Failure).log("It broke").id);
    hub.repo(|repo| _ = repo.rename("acme/gadgets"));
    let mut log = String::new();
    hub.adapter().job_log(job).unwrap().unwrap().read_to_string(&mut log).unwrap();
    let sent: Vec<_> = hub.fake.requests().iter().map(|request| request.authorized).collect();
    assert_eq!((&*log, sent), ("It broke", vec![true, true, false]));
}
