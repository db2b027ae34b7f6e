//! Batches in real git.

use std::time::Duration;

use drover_facts::{PrNumber, SystemClock};
use drover_testkit::{GitRepo, Sandbox};
use drover_train::{BatchGit, Built, Member, RemoteGit};
use drover_worktree::Git;

fn remote_git(clone: &GitRepo) -> RemoteGit<'static> {
    let launcher = clone.clone();
    let git = Git::with_launcher(clone.path(), move || launcher.command("git"));
    RemoteGit::new(&git, "origin", "a test", &SystemClock)
}

fn clone_of(sandbox: &Sandbox, origin: &GitRepo, name: &str) -> GitRepo {
    let clone = GitRepo::init(sandbox, name);
    clone.git(&["remote", "add", "origin", &origin.url()]);
    clone
}

#[test]
fn a_batch_is_built_and_pushed_without_a_working_tree_and_leaves_out_a_conflict() {
    let sandbox = Sandbox::new();
    let origin = GitRepo::bare(&sandbox, "origin.git");
    let (author, runner) =
        (clone_of(&sandbox, &origin, "author"), clone_of(&sandbox, &origin, "runner"));
    author.commit("README.md", "Widgets\n");
    author.push();
    let members = [(1, "a"), (2, "b"), (3, "a")].map(|(number, path)| {
        author.switch("main");
        author.branch(&format!("change-{number}"));
        let head = author.commit(path, format!("{number}\n")).into();
        author.push();
        Member { number: PrNumber(number), head }
    });

    let git = remote_git(&runner);
    let tip = git.tip("main").unwrap();
    assert_eq!(git.changed_paths(&tip, &members).unwrap(), [["a"], ["b"], ["a"]]);
    let built = Built::of(&git, &tip, &members).unwrap();
    assert_eq!(built.members(), members[..2]);
    git.push("drover/train/main/x", None, built.top(), "State").unwrap();
    git.push("drover/train/main/old/y", None, built.top(), "Of main/old").unwrap();
    assert_eq!(origin.git(&["ls-tree", "--name-only", "drover/train/main/x"]), "README.md\na\nb");
    assert!(git.push("drover/train/main/x", None, &tip, "Another").is_err());

    let found = git.branches("drover/train/main/").unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.message.as_str())),
        ["Of main/old", "State"]
    );
    found.iter().for_each(|branch| git.delete(branch).unwrap());
    assert_eq!(git.branches("drover/train/main/").unwrap(), []);
    assert_eq!(runner.git(&["status", "--porcelain"]), "");
}

#[test]
fn one_clone_at_a_time_holds_a_base_and_takes_its_own_lease_up_again() {
    let sandbox = Sandbox::new();
    let origin = GitRepo::bare(&sandbox, "origin.git");
    let [first, second] = ["first", "second"].map(|name| clone_of(&sandbox, &origin, name));
    let term = Duration::from_mins(5);
    remote_git(&first).hold("main", term).unwrap();
    assert!(remote_git(&second).hold("main", term).is_err());
    remote_git(&second).hold("release/1", term).unwrap();

    let restarted = remote_git(&first);
    restarted.hold("main", term).unwrap();
    restarted.release("main");
    remote_git(&second).hold("main", term).unwrap();
}
