//! Taking the base into a layer whose parent was squashed or rebased.

use std::collections::BTreeMap;
use std::fs;

use drover_testkit::{GitRepo, Gitea, Sandbox};
use drover_worktree::restack::{BaseMerge, Layer, Pushed, Restack};
use drover_worktree::{Git, Scratch};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::world::World;

/// The forge's clone is on `child`, which deletes a file that `parent` added.
fn stack(world: &World) {
    let repo = &world.forge;
    repo.branch("parent");
    repo.commit("kept", "one\n");
    repo.commit("scaffold", "temporary\n");
    repo.push();
    repo.branch("child");
    repo.git(&["rm", "scaffold"]);
    repo.git(&["commit", "-m", "Drop the scaffold"]);
    repo.push();
}

fn squashed(world: &World) -> Layer {
    let parent = world.squash("parent", "main");
    Layer {
        remote: "origin".into(),
        branch: "child".into(),
        head: world.forge.git(&["rev-parse", "origin/child"]),
        base: "main".into(),
        parent_head: parent.head,
        parent_merge: parent.merge_commit,
    }
}

#[track_caller]
fn clean(layer: &Layer, git: &Git) -> BaseMerge {
    match layer.restack(git).unwrap() {
        Restack::Clean(merge) => merge,
        other => panic!("{other:?}"),
    }
}

fn files(repo: &GitRepo, tree: &str) -> String {
    repo.git(&["ls-tree", "--name-only", tree]).replace('\n', " ")
}

#[test]
fn a_deleted_file_stays_deleted_and_the_users_checkout_is_not_touched() {
    let world = World::new();
    stack(&world);
    let mut layer = squashed(&world);
    world.main.write("README", "my edit");
    let state = || world.main.git(&["status", "-sb"]) + &world.main.git(&["branch", "-v"]);
    let (before, git) = (state(), world.git_in(world.main.path()));

    let merge = clean(&layer, &git);
    assert!(!merge.plain_merge_agrees);
    let Ok(Pushed::Done(commit)) = merge.push(&git) else { panic!("it was not pushed") };

    assert_eq!(files(&world.main, &commit), "README kept");
    let parents = world.main.git(&["log", "-1", "--format=%P", &commit]);
    assert_eq!(parents, format!("{} {}", layer.head, merge.base_tip));
    assert_eq!(state(), before);
    layer.head = commit;
    assert!(matches!(layer.restack(&git), Ok(Restack::UpToDate)));
    world.advance("kept", "two\n");
    assert!(clean(&layer, &git).plain_merge_agrees);
}

#[test]
fn a_branch_that_moved_either_way_is_left_alone() {
    let world = World::new();
    stack(&world);
    let (layer, git) = (squashed(&world), world.git_in(world.main.path()));
    let merge = clean(&layer, &git);
    world.forge.switch("child");
    for tip in [world.forge.commit("late", "late"), layer.parent_head] {
        world.forge.git(&["push", "--force", "origin", &format!("{tip}:refs/heads/child")]);
        assert_eq!(merge.push(&git), Ok(Pushed::HeadMoved));
        assert!(world.main.git(&["ls-remote", "origin", "child"]).starts_with(&tip));
    }
}

#[test]
fn other_work_on_the_same_lines_is_a_true_conflict() {
    let world = World::new();
    stack(&world);
    let layer = squashed(&world);
    world.advance("scaffold", "needed after all\n");
    let restack = layer.restack(&world.git_in(world.main.path())).unwrap();
    assert!(matches!(&restack, Restack::Conflict(paths) if paths == &["scaffold"]), "{restack:?}");
}

#[test]
fn a_parent_that_was_amended_under_its_child_is_still_recognised_in_a_shallow_clone() {
    let world = World::new();
    stack(&world);
    world.forge.switch("parent");
    world.forge.write("afterthought", "added");
    world.forge.git(&["add", "."]);
    world.forge.git(&["commit", "--amend", "--no-edit"]);
    world.forge.git(&["push", "--force"]);
    let layer = squashed(&world);
    let url = world.main.git(&["remote", "get-url", "origin"]);
    let shallow = GitRepo::clone_with(&world.sandbox, &url, "shallow", &["--depth=1"]);
    let merge = clean(&layer, &world.git_in(shallow.path()));
    assert_eq!(files(&shallow, &merge.tree), "README afterthought kept");
}

#[test]
fn with_no_clone_a_token_is_enough_on_a_real_gitea() {
    let Some(gitea) = Gitea::shared() else { return };
    let sandbox = Sandbox::new();
    let repo = gitea.repo().clone_in(&sandbox);
    repo.branch("parent");
    let parent_head = repo.commit("notes", "one\n");
    repo.branch("child");
    let head = repo.commit("notes", "two\n");
    repo.push();
    repo.switch("main");
    repo.git(&["merge", "--squash", "parent"]);
    repo.git(&["commit", "-m", "Squashed"]);
    repo.push();

    let url = repo.git(&["remote", "get-url", "origin"]);
    let stranger = Sandbox::new();
    let git = Git::with_launcher(".", move || stranger.command("git"));
    let scratch = Scratch::new(&git, &url, Some(&gitea.owner.token)).unwrap();
    let (remote, branch, base) = (Scratch::REMOTE.into(), "child".into(), "main".into());
    let layer = Layer { remote, branch, head, base, parent_head, parent_merge: None };
    assert!(matches!(clean(&layer, scratch.git()).push(scratch.git()), Ok(Pushed::Done(_))));
    repo.fetch();
    assert_eq!(repo.git(&["show", "origin/child:notes"]), "two");
}

/// Each file's identity, name and the versions of its two halves.
type Files = BTreeMap<u8, (String, [u8; 2])>;

#[derive(Debug, Clone, Copy)]
enum Edit {
    Add,
    Change(usize),
    Delete,
    Rename,
    /// Back to what the base had at the start.
    Revert,
}

type Edits = Vec<(u8, Edit)>;

fn edits() -> impl Strategy<Value = Edits> {
    use Edit::*;
    let kinds = vec![Add, Add, Change(0), Change(1), Delete, Rename, Revert];
    prop::collection::vec((0..4_u8, prop::sample::select(kinds)), 1..5)
}

/// A repository beside a model of it, in which each author's work is a plain map of files.
struct Model<'a> {
    repo: &'a GitRepo,
    start: Files,
    version: u8,
}

impl Model<'_> {
    fn commit(&mut self, files: &mut Files, edits: &Edits, may_touch: impl Fn(u8) -> Option<u8>) {
        for (id, edit) in edits.iter().filter_map(|(id, edit)| Some((may_touch(*id)?, edit))) {
            self.version += 1;
            match (edit, files.get_mut(&id)) {
                (Edit::Add, None) => _ = files.insert(id, (format!("f{id}"), [self.version; 2])),
                (Edit::Change(half), Some(file)) => file.1[*half] = self.version,
                (Edit::Rename, Some(file)) => file.0 = format!("f{id}-{}", self.version),
                (Edit::Delete, _) => _ = files.remove(&id),
                (Edit::Revert, _) => {
                    files.remove(&id);
                    files.extend(self.start.get(&id).map(|file| (id, file.clone())));
                }
                _ => {}
            }
        }
        self.stage(files);
        self.repo.git(&["commit", "--allow-empty", "-m", &format!("Step {}", self.version)]);
        self.version += 1;
    }

    fn stage(&self, files: &Files) {
        _ = fs::remove_dir_all(self.repo.path().join("src"));
        for (id, (name, [top, bottom])) in files {
            let middle: String = (0..9).map(|line| format!("{id}{id}{id}{id} {line}\n")).collect();
            self.repo.write(&format!("src/{name}"), format!("{top}\n{middle}{bottom}\n"));
        }
        self.repo.write("src/always", "");
        self.repo.git(&["add", "--all"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20, rng_seed: RngSeed::Fixed(12), failure_persistence: None, max_shrink_iters: 40,
        ..ProptestConfig::default()
    })]

    /// Parent and child work on files 0 to 2. The parent alone goes on with file 3 after the child
    /// has branched, and others work on files 10 to 13 and, after the merge, on the parent's file 3.
    #[test]
    fn a_layer_lands_its_own_change_and_no_other(
        [first, second, own, late, before, after] in prop::array::uniform6(edits()),
        is_rebased: bool,
        child_took_base: bool,
    ) {
        let world = World::new();
        let repo = &world.forge;
        let start: Files = [0, 1, 10, 11].map(|id| (id, (format!("f{id}"), [0; 2]))).into();
        let mut model = Model { repo, start: start.clone(), version: 0 };
        let (mut stack, mut others) = (start.clone(), start);
        model.commit(&mut others, &Vec::new(), Some);

        repo.branch("parent");
        model.commit(&mut stack, &first, Some);
        model.commit(&mut stack, &second, Some);
        let mut parent = stack.clone();
        repo.branch("child");
        model.commit(&mut stack, &own, |id| (id < 3).then_some(id));
        repo.switch("parent");
        model.commit(&mut parent, &late, |_| Some(3));
        let parent_head = repo.head();

        repo.switch("main");
        model.commit(&mut others, &before, |id| Some(id + 10));
        if child_took_base {
            repo.switch("child");
            repo.git(&["merge", "--no-edit", "main"]);
            repo.switch("main");
        }
        if is_rebased {
            repo.git(&["cherry-pick", "--keep-redundant-commits", "main..parent"]);
        } else {
            repo.git(&["merge", "--squash", "parent"]);
            repo.git(&["commit", "--allow-empty", "-m", "Squashed"]);
        }
        let parent_merge = Some(repo.head());
        others.retain(|id, _| *id >= 10);
        others.extend(parent.into_iter().filter(|(id, _)| *id < 10));
        model.commit(&mut others, &after, |id| Some(if id == 3 { 3 } else { id + 10 }));
        repo.git(&["push", "origin", "main", "child", "parent:refs/pull/1/head"]);

        others.retain(|id, _| *id >= 3);
        others.extend(stack.into_iter().filter(|(id, _)| *id < 3));
        model.stage(&others);
        let (remote, branch, base) = ("origin".into(), "child".into(), "main".into());
        let head = repo.git(&["rev-parse", "child"]);
        let layer = Layer { remote, branch, head, base, parent_head, parent_merge };
        let merge = clean(&layer, &world.git_in(world.main.path()));
        prop_assert_eq!(merge.tree, repo.git(&["write-tree"]));
    }
}
