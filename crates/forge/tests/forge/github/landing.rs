//! What merging, cleaning up and opening ask of GitHub.

use drover_facts::{MergeMethod, Sha};
use drover_fake_github::{Fault, Permission, When};
use drover_forge::{ForgeError, NewPull, ReadForge, WriteError, WriteForge};
use serde_json::json;

use super::Hub;

fn squash(hub: &Hub) -> Result<(), WriteError> {
    let facts = hub.read();
    hub.adapter().merge(&facts, facts.head_sha.as_ref().unwrap(), MergeMethod::Squash)
}

#[test]
fn a_merge_in_another_repository_of_the_network_proves_nothing() {
    let hub = Hub::with(|pr| _ = pr.merge());
    let head: Sha = hub.read().head_sha.unwrap();
    assert_eq!(hub.adapter().merged_pulls(None, &head).unwrap().len(), 1);
    let elsewhere = Fault::rewrite(r#""baseRepository":{"id":""#, r#""baseRepository":{"id":"x"#);
    hub.fake.fault(When::any(), elsewhere);
    assert_eq!(hub.adapter().merged_pulls(None, &head), Ok(Vec::new()));
}

#[test]
fn a_404_to_a_merge_is_a_lack_of_write_access() {
    let hub = Hub::new();
    hub.repo(|repo| repo.permission = Permission::Read);
    assert!(matches!(squash(&hub), Err(WriteError::Forge(ForgeError::Forbidden(_)))));
    assert_eq!(hub.fake.writes()[0].status, Some(404));
}

#[test]
fn an_earlier_background_merge_of_another_head_is_not_taken_for_ours() {
    let hub = Hub::new();
    hub.repo(|repo| {
        repo.open_pr_onto(2, "upper", "feature");
        repo.stack(&[1, 2]);
    });
    let details = json!({"uuid": "1", "expected_head_sha": "0".repeat(40)});
    let earlier = json!({"status": "pending", "details": details});
    hub.fake.fault(When::write(), Fault::raw(409, &earlier.to_string()));
    assert!(matches!(squash(&hub), Err(WriteError::NotNow(_))));
}

#[test]
fn a_refusal_to_open_names_its_cause() {
    let hub = Hub::new();
    let cases = [
        ("feature", "nowhere", "has no branch nowhere"),
        ("unpushed", "main", "finds no branch unpushed"),
        ("feature", "main", "already exists"),
    ];
    for (branch, base, words) in cases {
        let pull = NewPull {
            branch: branch.into(),
            base: base.into(),
            title: "T".into(),
            ..Default::default()
        };
        let error = hub.adapter().open_pull(&pull).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn runs_that_name_themselves_are_still_one_workflow() {
    let hub = Hub::new();
    let run =
        |name| json!({"id": 1, "workflow_id": 7, "name": name, "event": "push", "head_sha": "a"});
    let (facts, runs) = (hub.read(), json!({"workflow_runs": [run("Test b"), run("Test a")]}));
    hub.fake.fault(When::rest(), Fault::raw(200, &runs.to_string()));
    let runs = hub.adapter().branch_runs(&facts).unwrap().runs;
    assert_eq!(runs[0].workflow, runs[1].workflow);
}
