//! What landing several pull requests through one more asks of Gitea.

use drover_facts::{MergeMethod, PrState};
use drover_forge::{ReadForge, WriteError, WriteForge};
use drover_testkit::{Gitea, Sandbox, eventually};
use serde_json::json;

use super::{fresh, number, read};

#[test]
fn a_member_is_marked_merged_and_one_left_behind_is_refused_as_such_and_closed() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    let (member, other) = (repo.pr("member"), repo.pr("other"));
    assert_eq!(forge.open_pulls(None).unwrap()[0].branch.as_deref(), Some("member"));
    let facts = read(&forge, &member);
    assert!(facts.by_viewer && facts.repository.cannot_record_merges);

    repo.call("PATCH", "", json!({"has_pull_requests": true, "allow_manual_merge": true}));
    let clone = repo.clone_in(&Sandbox::new());
    clone.git(&["merge", "--no-ff", "--message=Take it", "origin/member"]);
    clone.push();
    for _ in 0..2 {
        eventually("it is accepted", || forge.mark_merged(&facts, &clone.head().into()).is_ok());
    }
    assert_eq!(read(&forge, &member).state, PrState::Merged);

    repo.protect("main", json!({"block_on_outdated_branch": true}));
    let behind = read(&forge, &other);
    assert!(behind.rules.seen().requires_up_to_date && !behind.repository.cannot_record_merges);
    eventually("Gitea has counted", || {
        other.get()["merge_base"] != other.get()["base"]["sha"] && other.get()["mergeable"] == true
    });
    let merge = || forge.merge(&behind, behind.head_sha.as_ref().unwrap(), MergeMethod::Merge);
    eventually("it is refused as behind", || merge() == Err(WriteError::OutOfDate));
    assert_eq!([(); 2].map(|()| forge.close_pull(number(&other))), [Ok(()), Ok(())]);
    assert_eq!(read(&forge, &other).state, PrState::Closed);
}
