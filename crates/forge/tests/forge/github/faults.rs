//! Failed requests, rate limits and redirects.

use chrono::Utc;
use drover_fake_github::{FakeGitHub, Fault, When};
use drover_forge::{ForgeError, WriteForge};
use serde_json::Value;

use super::Hub;

#[test]
fn a_passing_fault_is_retried_and_gives_the_same_facts() {
    let hub = Hub::new();
    let facts = hub.read();
    for fault in [
        Fault::BadGateway,
        Fault::GatewayTimeout,
        Fault::TimeoutError,
        Fault::ResourceLimits,
        Fault::Drop,
        Fault::CutOff,
        Fault::message(500, "Oops"),
        Fault::raw(200, "<html>A proxy</html>"),
        Fault::RateLimited(0),
        Fault::SecondaryLimit { status: 403, retry_after: Some(0) },
    ] {
        hub.fake.clear_log();
        hub.fake.fault(When::graphql(), fault.clone());
        assert_eq!((&hub.read(), hub.fake.request_count()), (&facts, 2), "{fault:?}");
    }
}

#[test]
fn a_lasting_fault_is_tried_a_bounded_number_of_times() {
    for (fault, requests, is_transient) in [
        (Fault::Drop, 4, true),
        (Fault::BadGateway, 7, true),
        (Fault::message(401, "Bad credentials"), 1, false),
        (Fault::Saml, 1, false),
    ] {
        let hub = Hub::new();
        hub.fake.fault(When::any().always(), fault.clone());
        let error = hub.try_read(1).unwrap_err();
        assert_eq!(
            (hub.fake.request_count(), error.is_transient()),
            (requests, is_transient),
            "{fault:?}"
        );
    }
}

#[test]
fn a_query_that_times_out_is_asked_again_smaller() {
    let hub = Hub::new();
    hub.fake.fault(When::graphql().times(2), Fault::TimeoutError);
    hub.read();
    let size =
        |body: &str| serde_json::from_str::<Value>(body).unwrap()["variables"]["size"].take();
    let sizes: Vec<_> = hub.fake.requests().iter().map(|request| size(&request.body)).collect();
    assert_eq!(sizes, [100, 50, 25]);
}

#[test]
fn a_long_rate_limit_says_when_to_return_and_is_not_pressed() {
    for (fault, seconds) in [
        (Fault::RateLimited(900), 900),
        (Fault::RateLimit(900), 900),
        (Fault::SecondaryLimit { status: 403, retry_after: Some(300) }, 300),
        (Fault::SecondaryLimit { status: 429, retry_after: None }, 60),
        (Fault::SecondaryLimit { status: 200, retry_after: None }, 60),
    ] {
        let hub = Hub::new();
        hub.fake.fault(When::any().always(), fault.clone());
        let before = Utc::now().timestamp();
        let Err(ForgeError::RateLimited(until)) = hub.try_read(1) else { panic!("{fault:?}") };
        let limited_at = until.timestamp() - seconds;
        assert!((before..=Utc::now().timestamp()).contains(&limited_at), "{fault:?}");
        assert_eq!(hub.fake.request_count(), 1);
        assert!(!ForgeError::RateLimited(until).to_string().contains('.'), "whole seconds");
    }
}

#[test]
fn the_reply_that_spends_the_last_point_is_kept() {
    let hub = Hub::new();
    hub.read();
    hub.fake.edit(|world| world.graphql_budget.limit = 2 * world.graphql_budget.used);
    assert_eq!(hub.read().head_ref, "feature");
    assert!(matches!(hub.try_read(1), Err(ForgeError::RateLimited(_))));
}

#[test]
fn a_single_sign_on_refusal_names_the_page_that_cures_it() {
    let hub = Hub::new();
    hub.fake.fault(When::any(), Fault::Saml);
    let message = hub.try_read(1).unwrap_err().to_string();
    assert!(message.contains("/orgs/acme/sso?"), "{message}");
}

#[test]
fn a_write_whose_reply_is_lost_is_not_sent_again() {
    let hub = Hub::new();
    hub.fake.fault(When::write(), Fault::LostReplyBadGateway);
    let error = hub.adapter().post_comment(&hub.read(), "Done.").unwrap_err();
    assert_eq!((error.may_have_landed(), hub.fake.writes().len()), (true, 1));
}

#[test]
fn the_token_follows_a_redirect_only_within_its_origin() {
    let (hub, other) = (Hub::new(), FakeGitHub::start().unwrap());
    let redirect = |to: String| {
        let headers = vec![("location".to_owned(), to)];
        hub.fake.fault(When::any(), Fault::Raw { status: 307, headers, body: String::new() });
        hub.try_read(1)
    };
    assert_eq!(redirect(hub.fake.graphql_url()).unwrap().head_ref, "feature");
    assert!(redirect(other.graphql_url()).is_err());
    assert_eq!(other.requests().iter().map(|it| it.authorized).collect::<Vec<_>>(), [false]);
}
