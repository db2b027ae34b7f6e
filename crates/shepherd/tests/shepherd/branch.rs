//! What becomes of a merged pull request's branch.

use crate::world::Cue::{First, Ignore, LoseReply};
use crate::world::{Arrange, arranged, offline, refusal};

/// A situation, how it comes about once number 1 has merged, the writes, and how the notes start.
type Row = (&'static str, Arrange, &'static str, &'static str);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("it has landed", |_| (), "delete b1 at a1", "deleted the branch b1 (was a1)"),
    ("it is gone", |it| it.branches.clear(), "", ""),
    ("it is to be kept", |it| it.wishes.keep_branch = true, "", ""),
    ("it is a fork's", |it| it.pull(1).is_fork = true, "", ""),
    ("it is the default", |it| it.pull(1).repository.default_branch = Some("b1".into()), "", ""),
    ("the default is not known", |it| it.pull(1).repository.default_branch = None, "", ""),
    ("it is protected", |it| it.branch("b1").protected = true, "", "kept the branch b1: it is protected"),
    ("it has moved on", |it| it.branch("b1").tip = "c1".into(), "", "kept the branch b1: it has commits"),
    ("the merged head is not known", |it| it.pull(1).head_sha = None, "", "kept the branch b1: it has commits"),
    ("another comes from it", |it| it.pull(2).head_ref = "b1".into(), "", "kept the branch b1: #2 also comes from it"),
    ("it is unread", |it| _ = it.on("branch", offline()), "", "kept the branch b1: cannot connect"),
    ("its children are unread", |it| _ = it.on("list", offline()), "", "kept the branch b1: cannot connect"),
    ("a dry run", |it| it.base(2, "b1").wishes.dry_run = true, "", "would delete the branch b1"),
    ("it has a child", |it| _ = it.base(2, "b1"), "retarget 2 to main, delete b1 at a1", "retargeted #2 to main; deleted"),
    ("a child is not moved", |it| _ = it.base(2, "b1").on("retarget", Ignore), "retarget 2 to main", "kept the branch b1: #2 still merges into it"),
    ("one child of two is refused", |it| _ = it.base(2, "b1").base(3, "b1").on("retarget", refusal()), "retarget 2 to main, retarget 3 to main", "retargeted #3 to main; kept the branch b1: #2 still merges into it (a rule)"),
    ("a push beats the deletion", |it| _ = it.on("delete", First(|it| it.branch("b1").tip = "c1".into())), "delete b1 at a1", "kept the branch b1: the head has moved"),
    ("the deletion is not done", |it| _ = it.on("delete", Ignore), "delete b1 at a1", "kept the branch b1: the forge still shows it"),
    ("the reply is lost", |it| _ = it.on("delete", LoseReply), "delete b1 at a1", "deleted"),
];

#[test]
fn a_branch_goes_only_when_all_of_it_has_landed_and_nothing_needs_it() {
    for (name, arrange, writes, start) in TABLE {
        let mut world = arranged(3, *arrange);
        world.land(1);
        let story = world.advance(&[1]);
        let notes = story.landings[0].notes.join("; ");
        assert_eq!([story.statuses(), story.writes()], ["merged", writes], "{name}");
        assert!(
            notes.starts_with(start) && notes.is_empty() == start.is_empty(),
            "{name}: {notes}"
        );
    }
}

#[test]
fn a_closed_pull_request_keeps_its_branch() {
    let world = arranged(1, |it| it.pull(1).state = drover_facts::PrState::Closed);
    assert_eq!(world.advance(&[1]).writes(), "");
}
