use std::os::unix::fs::chown;

use drover_gitdrift::Checkout;
use drover_testkit::{GitRepo, Sandbox};

use crate::{checkout, in_every_format};

#[test]
fn a_folder_outside_any_repository_has_no_checkout() {
    assert!(Checkout::discover(Sandbox::new().path()).unwrap().is_none());
}

#[test]
fn a_missing_folder_is_an_error_that_names_it() {
    let error = Checkout::discover(Sandbox::new().path().join("gone")).unwrap_err();
    assert!(error.to_string().ends_with("gone"), "{error}");
}

#[test]
fn a_subfolder_leads_to_the_root() {
    in_every_format(|_, repo| {
        let found = Checkout::discover(repo.path().join("src")).unwrap().unwrap();
        assert_eq!((found.root(), found.main_root()), (repo.path(), repo.path()));
    });
}

#[test]
fn a_worktree_has_its_own_root_and_branch_and_shares_the_main_root() {
    in_every_format(|_, repo| {
        let worktree = repo.worktree("side tree", "fix/typo");
        let found = checkout(&worktree);
        assert_eq!((found.root(), found.main_root()), (worktree.path(), repo.path()));
        assert_eq!(found.current_branch().unwrap().unwrap(), "fix/typo");
    });
}

#[test]
fn worktrees_of_a_bare_repository_share_its_folder() {
    in_every_format(|sandbox, repo| {
        let bare = GitRepo::clone_with(sandbox, &repo.url(), "project/.git", &["--bare"]);
        assert!(Checkout::discover(bare.path()).unwrap().is_none());
        assert_eq!(checkout(&bare.worktree("one", "one")).main_root(), bare.path());
    });
}

#[test]
fn a_submodule_is_its_own_main_checkout() {
    in_every_format(|sandbox, repo| {
        let outer = GitRepo::clone_of(sandbox, &repo.url(), "outer");
        let allow = "protocol.file.allow=always";
        outer.git(&["-c", allow, "submodule", "add", &repo.url(), "inner"]);
        let inner = GitRepo::at(sandbox, "outer/inner");

        assert_eq!(checkout(&inner).main_root(), inner.path());
        assert_eq!(checkout(&inner.worktree("side", "side")).main_root(), inner.path());
    });
}

#[test]
fn an_unborn_branch_has_a_name_and_a_detached_head_has_none() {
    in_every_format(|_, repo| {
        let found = checkout(repo);
        repo.git(&["switch", "--detach"]);
        assert_eq!(found.current_branch().unwrap(), None);
        repo.git(&["switch", "--orphan", "fresh"]);
        assert_eq!(found.current_branch().unwrap().unwrap(), "fresh");
    });
}

#[test]
fn a_repository_that_git_refuses_gives_gits_reason() {
    let repo = GitRepo::init(&Sandbox::new(), "repo");
    repo.git(&["config", "core.repositoryFormatVersion", "99"]);
    let error = Checkout::discover(repo.path()).unwrap_err().to_string();
    assert!(error.contains("99") && !error.contains('\n'), "{error}");
}

#[test]
fn another_users_checkout_is_trusted_exactly_when_git_trusts_it() {
    let repo = GitRepo::init(&Sandbox::new(), "repo");
    // Only root can give a folder away; for anyone else it stays their own, and trusted.
    let _ = chown(repo.path(), Some(54321), None);
    let mut git = std::process::Command::new("git");
    let git = git.arg("status").current_dir(repo.path()).output().unwrap();

    match Checkout::discover(repo.path()) {
        Ok(found) => assert!(git.status.success() && found.is_some()),
        Err(error) => {
            assert!(!git.status.success());
            assert!(error.to_string().contains("safe.directory"), "{error}");
        }
    }
}
