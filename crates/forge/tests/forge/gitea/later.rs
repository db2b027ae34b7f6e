//! What Gitea does after 1.25, from scripted replies, since the tests have no such server.

use drover_facts::{Activity, PrFacts, build};
use drover_fake_github::{FakeGitHub, Fault, When};
use drover_forge::{Connection, ForgeError, ReadForge, Token, WriteForge};
use serde_json::{Value, json};

use super::Adapter;

/// A server that gives these replies in turn, each as a whole list of `total` rows.
fn scripted(total: usize, replies: &[Value]) -> (FakeGitHub, Adapter) {
    let server = FakeGitHub::start().unwrap();
    for reply in replies {
        let headers = vec![("x-total-count".into(), total.to_string())];
        server.fault(When::any(), Fault::Raw { status: 200, headers, body: reply.to_string() });
    }
    let connection = Connection::new(server.url().parse().unwrap(), Token::new("made-up").unwrap());
    (server, Adapter::new(connection, "acme/widgets".parse().unwrap()))
}

#[test]
fn two_statuses_of_one_context_are_both_read() {
    let status = |id, state| json!({"id": id, "context": "CI / test", "status": state});
    let (_server, forge) =
        scripted(2, &[json!({"statuses": [status(1, "success"), status(2, "failure")]})]);
    assert_eq!(forge.checks_of(&"abc".into()).unwrap().rows.known().unwrap().len(), 2);
}

#[test]
fn each_part_of_a_thread_is_resolved_and_a_run_started_again_where_the_version_allows() {
    let comment = |id: &str, review: &str| {
        build!(Activity {
            id: id.into(),
            review_id: Some(review.into()),
            thread_id: Some("5".into())
        })
    };
    let facts = build!(PrFacts {
        activity: vec![comment("5", "a"), comment("6", "a"), comment("9", "b")].into()
    });
    for (version, can) in [
        ("1.26.0", true),
        ("1.27.0+dev-12", true),
        ("1.25.5", false),
        ("15.0.1+gitea-1.22.0", false),
    ] {
        let (server, forge) =
            scripted(0, &[json!({"version": version}), json!({}), json!({}), json!({})]);
        let outcomes = (forge.resolve_threads(&facts, &["5".into()]), forge.rerun_failed_jobs(3));
        let sent: Vec<_> = server
            .writes()
            .into_iter()
            .map(|it| it.path.replace("/repos/acme/widgets/", ""))
            .collect();
        if can {
            assert_eq!(outcomes, (Ok(vec![Ok(())]), Ok(())));
            assert_eq!(
                sent,
                [
                    "pulls/comments/5/resolve",
                    "pulls/comments/9/resolve",
                    "actions/runs/3/rerun-failed-jobs"
                ]
            );
        } else {
            assert!(
                sent.is_empty() && matches!(outcomes, (Err(ForgeError::Unsupported(_)), Err(_))),
                "{version}"
            );
        }
    }
}
