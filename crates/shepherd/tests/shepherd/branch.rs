//! What becomes of a merged pull request's branch.

use drover_fake_github::{Fault, When};

use crate::scene::{Arrange, Scene, ignored, on, refusal};

/// A situation, how it comes about once number 1 has merged, the writes, and how the notes start.
type Row = (&'static str, Arrange, &'static str, &'static str);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("it has landed", |_| (), "delete", "deleted the branch b1 (was "),
    ("it is gone", |it| _ = it.repo(|it| it.delete_branch("b1")), "", ""),
    ("it is to be kept", |it| it.options.keep_branch = true, "", ""),
    ("it is a fork's", |it| _ = it.repo(|it| it.pr(1).fork_owner = Some("sam".into())), "", ""),
    ("it is the default", |it| _ = it.repo(|it| it.default_branch = "b1".into()), "", "kept the branch b1: it is the default"),
    ("it is protected", |it| _ = it.repo(|it| _ = it.protect("b1")), "", "kept the branch b1: it is protected"),
    ("it has moved on", |it| _ = it.repo(|it| _ = it.commit("b1")), "", "kept the branch b1: it has commits"),
    ("another comes from it", |it| _ = it.repo(|it| it.pr(2).head_branch = "b1".into()), "", "kept the branch b1: #2 also comes from it"),
    ("it is unread", |it| _ = it.fault(When::any().after(1).always(), Fault::Drop), "", "kept the branch b1: no usable reply"),
    ("it has a child", |it| _ = it.base(2, "b1"), "retarget 2, delete", "retargeted #2 to main; deleted"),
    ("a child is not moved", |it| _ = it.base(2, "b1").fault(on("retarget"), ignored()), "retarget 2", "kept the branch b1: #2 still merges into it"),
    ("one child of two is refused", |it| _ = it.base(2, "b1").base(3, "b1").fault(on("retarget"), refusal()), "retarget 2, retarget 3", "retargeted #3 to main; kept the branch b1: #2 still merges into it (a rule)"),
    ("a push beats the deletion", |it| _ = it.before(on("delete"), |it| _ = it.commit("b1")), "delete", "kept the branch b1: "),
    ("the deletion is not done", |it| _ = it.fault(on("delete"), Fault::raw(200, r#"{"data":{"updateRefs":{}}}"#)), "delete", "kept the branch b1: the forge still shows it"),
    ("the reply is lost", |it| _ = it.fault(on("delete"), Fault::LostReply), "delete", "deleted"),
];

#[test]
fn a_branch_goes_only_when_all_of_it_has_landed_and_nothing_needs_it() {
    for (name, arrange, writes, start) in TABLE {
        let mut scene = Scene::of(3);
        scene.merged(1);
        arrange(&mut scene);
        let story = scene.advance(&[1]);
        let notes = story.landings[0].notes.join("; ");
        assert!(
            notes.starts_with(start) && notes.is_empty() == start.is_empty(),
            "{name}: {notes}"
        );
        assert_eq!([story.statuses(), story.writes()], ["merged", writes], "{name}");
    }
}

#[test]
fn a_closed_pull_request_keeps_its_branch() {
    assert_eq!(Scene::of(1).repo(|it| _ = it.pr(1).close()).advance(&[1]).writes(), "");
}
