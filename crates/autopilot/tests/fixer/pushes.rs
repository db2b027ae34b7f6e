//! Honest rounds, from the brief to the push.

use std::sync::Arc;
use std::thread;

use drover_autopilot::BriefKind::{Ci, Review};
use drover_autopilot::{Brief, Fixer, Guard, Push};
use drover_facts::PrNumber;
use drover_fake_github::FakeGitHub;
use drover_forge::{Connection, GitHub, Token};
use drover_testkit::GitRepo;
use serde_json::Value;

use crate::yard::{HONEST, KEY, Yard};

#[test]
fn a_round_is_pushed_once_by_a_later_process_and_leaves_nothing_behind() {
    let mut yard = Yard::new();
    let refs = |yard: &Yard| yard.clone.git(&["for-each-ref", "refs/drover", "refs/heads"]);
    let before = refs(&yard);
    yard.hire(&format!("cat > ~/brief; {HONEST}; row fixed commit_sha $(git log -1 --format=%h)"));
    let fix = yard.round(Review).unwrap();
    let commit = fix.commit.unwrap();
    let brief: Value = serde_json::from_str(&yard.note("brief")).unwrap();
    assert_eq!(brief["findings"][0]["dedup_key"], KEY);
    assert_eq!(fix.ledger[0].commit_sha.as_deref(), Some(commit.as_str()));
    assert_eq!(yard.pushed(), yard.head());

    yard.workshop().clear(yard.facts.number);
    for _ in 0..2 {
        assert_eq!(yard.workshop().push(&yard.facts, &yard.head(), &commit), Ok(Push::Done));
        assert_eq!(yard.pushed(), commit);
    }
    assert_eq!(refs(&yard), before);
    assert_eq!(yard.clone.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(yard.clone.git(&["status", "--short"]), "");
}

#[test]
fn the_commits_of_a_killed_round_are_kept_and_its_lock_is_no_obstacle() {
    let mut yard = Yard::new();
    yard.passes(Ci, HONEST);
    let worktree = GitRepo::at(&yard.sandbox, "clone/.sdlc/worktrees/pr-7");
    let orphan = worktree.commit("half.txt", "done");
    yard.clone.write(".git/worktrees/pr-7/index.lock", "");

    yard.passes(Ci, &format!("test ! -e half.txt; {HONEST}"));
    assert_eq!(yard.clone.git(&["rev-parse", &format!("refs/drover/kept/7/{orphan}")]), orphan);
}

#[test]
fn several_pull_requests_are_worked_on_at_once() {
    let mut yard = Yard::new();
    // No fixer goes on until all four have started.
    let meet = "mkdir -p ~/met/$$; until [ $(ls ~/met | wc -l) = 4 ]; do sleep 0.05; done";
    yard.hire(&format!("{meet}; {HONEST}"));
    yard.setup.fixer_deadline = std::time::Duration::from_secs(60);
    let pulls = [1, 2, 3, 4].map(|number| {
        let mut facts = yard.facts.clone();
        (facts.number, facts.head_ref) = (PrNumber(number), format!("work/{number}"));
        yard.author.branch(&facts.head_ref);
        facts.head_sha = Some(yard.author.commit("lib.txt", &facts.head_ref).into());
        yard.author.push();
        facts
    });
    let (workshop, origin) = (&yard.workshop(), &yard.origin);
    thread::scope(|scope| {
        for facts in &pulls {
            scope.spawn(move || {
                let brief = Brief::new(facts, Ci, 1, Vec::new(), Vec::new());
                let commit = workshop.fix(facts, &brief).outcome.unwrap().commit.unwrap();
                assert_eq!(workshop.push(facts, &brief.head_sha, &commit), Ok(Push::Done));
                assert_eq!(origin.git(&["rev-parse", &facts.head_ref]), commit.as_str());
                workshop.clear(facts.number);
            });
        }
    });
}

#[test]
fn a_fork_is_pushed_to_if_it_allows_that() {
    let mut yard = Yard::new();
    let github = FakeGitHub::start().unwrap();
    github.edit(|world| _ = world.repo("acme/widgets").open_fork_pr(7, "sam", "feature"));
    let connection =
        Connection::new(github.url().parse().unwrap(), Token::new(github.token()).unwrap());
    yard.setup.forge = Some(Arc::new(GitHub::new(connection, "acme/widgets".parse().unwrap())));
    let namesake = yard.pushed();
    yard.facts.is_fork = true;
    yard.on_branch("lib.txt", "forked\n");
    let fork = GitRepo::bare(&yard.sandbox, "forge/sam/widgets.git");
    yard.author.git(&["push", &fork.url(), "feature"]);
    let commit = yard.passes(Ci, HONEST);

    fork.git(&["config", "receive.hideRefs", "refs/heads"]);
    let stop = yard.workshop().push(&yard.facts, &yard.head(), &commit).unwrap_err();
    assert!(stop.guard == Guard::GitFailed && stop.detail.contains("allow edits"), "{stop}");
    assert_eq!(yard.kept(&stop), "Fix");

    fork.git(&["config", "--unset", "receive.hideRefs"]);
    assert_eq!(yard.workshop().push(&yard.facts, &yard.head(), &commit), Ok(Push::Done));
    assert_eq!(fork.git(&["rev-parse", "feature"]), commit.as_str());
    assert_eq!(yard.pushed(), namesake);
}

#[test]
fn a_preset_is_told_where_it_must_write() {
    let mut yard = Yard::new();
    let git = yard.clone.path().join(".git").display().to_string();
    for (name, flags) in [
        ("claude", "--permission-mode\nacceptEdits\n".to_owned()),
        ("codex", format!("{git}/objects\n--add-dir\n{git}/worktrees/pr-7\n")),
    ] {
        yard.install(name, &format!("printf '%s\\n' \"$@\" > ~/argv; {HONEST}"));
        yard.setup.fixer = Some(name.parse().unwrap());
        yard.round(Ci).unwrap();
        let argv = yard.note("argv");
        assert!(argv.contains(&flags) && argv.contains("pr-7.notes/ledger.json"), "{argv}");
        assert!(!argv.contains('{'), "{argv}");
    }
}

#[test]
fn a_pull_request_cannot_replace_the_script_that_an_interpreter_is_given() {
    let mut yard = Yard::new();
    yard.on_branch("fix.sh", "exit 9\n");
    yard.clone.write("fix.sh", format!("{HONEST}; echo [] > \"$DROVER_LEDGER\""));
    yard.setup.fixer = Some("sh -e fix.sh".parse().unwrap());
    assert!(yard.round(Ci).unwrap().commit.is_some());
}
