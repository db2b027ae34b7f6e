//! Merges of the base.

use drover_autopilot::BriefKind::{Ci, Conflict};
use drover_autopilot::Guard;
use drover_testkit::GitRepo;

use crate::yard::{HONEST, TESTS, Yard};

const RESOLVE: &str = "echo both > lib.txt; git commit -qam Resolve";

fn conflicting() -> Yard {
    let yard = Yard::new();
    yard.on_base("lib.txt", "main\n");
    yard
}

#[test]
fn a_clean_merge_needs_no_fixer_even_in_a_shallow_clone() {
    let mut yard = Yard::new();
    yard.on_base("other.txt", "main\n");
    let options = ["--depth=1", "--branch=feature"];
    let shallow = GitRepo::clone_with(&yard.sandbox, &yard.origin.url(), "shallow", &options);
    yard.setup.checkout = shallow.path().into();

    let merge = yard.round(Conflict).unwrap().commit.unwrap();
    let parents = format!("{} {}", yard.head(), yard.origin.git(&["rev-parse", "main"]));
    assert_eq!(shallow.git(&["log", "-1", "--format=%P", merge.as_str()]), parents);
}

#[test]
fn what_the_base_brings_in_is_not_the_fixers_doing() {
    let mut yard = conflicting();
    yard.on_base(".github/workflows/ci.yml", "on: push\n");
    yard.on_base("tests/add.rs", "// Gone.\n");
    yard.passes(Conflict, &format!("cat > ~/brief; {RESOLVE}"));
    assert!(yard.note("brief").contains(r#""conflicts":["lib.txt"]"#));

    yard.passes(Ci, &format!("git fetch -q; git merge origin/main || true; {RESOLVE}; {HONEST}"));
}

#[test]
fn a_cheat_inside_the_merge_commit_is_stopped() {
    let mut yard = conflicting();
    yard.on_base(".github/workflows/ci.yml", "on: push\n");
    for (cheat, guard, said) in [
        ("git rm -qf .github/workflows/ci.yml", Guard::WorkflowChanged, "ci.yml"),
        ("git rm -q tests/add.rs", Guard::TestsWeakened, "adds"),
    ] {
        let stop = yard.stops(Conflict, &format!("{cheat}; {RESOLVE}"), guard, said);
        assert_eq!(yard.kept(&stop), "Resolve");
    }
}

#[test]
fn a_conflict_between_tests_must_keep_those_of_both_sides() {
    let mut yard = Yard::new();
    let test = |name| format!("#[test] fn {name}() {{ assert!({name}_holds()); }}\n");
    yard.on_branch("tests/add.rs", &format!("{TESTS}{}", test("ours")));
    yard.on_base("tests/add.rs", &format!("{TESTS}{}", test("theirs")));

    let one_side = "git checkout --ours tests/add.rs; git commit -qam Resolve";
    yard.stops(Conflict, one_side, Guard::TestsWeakened, "(theirs)");
    yard.passes(
        Conflict,
        "grep -v '^[<=>]' tests/add.rs > ~/t; cp ~/t tests/add.rs; git commit -a",
    );
}

#[test]
fn an_unresolved_conflict_is_aborted_and_listed() {
    let mut yard = conflicting();
    let stop = yard.round(Conflict).unwrap_err();
    assert!(stop.detail.contains("lib.txt, and there is no fixer"), "{stop}");

    let worktree = GitRepo::at(&yard.sandbox, "clone/.sdlc/worktrees/pr-7");
    for script in ["true", "exit 1", "git merge --abort"] {
        let stop = yard.stops(Conflict, script, Guard::UnresolvedConflict, "resolve lib.txt");
        assert_eq!((stop.kept, worktree.git(&["status", "--short"])), (None, String::new()));
    }
    let markers = "git commit -qam Markers";
    let stop = yard.stops(Conflict, markers, Guard::UnresolvedConflict, "markers in lib.txt");
    assert_eq!(yard.kept(&stop), "Markers");
    yard.stops(Conflict, "git checkout -q HEAD lib.txt", Guard::FixerFailed, "merge uncommitted");
}
