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

    yard.fixer().clear(yard.facts.number);
    for _ in 0..2 {
        assert_eq!(yard.fixer().push(&yard.facts, &yard.head(), &commit), Ok(Push::Done));
        assert_eq!(yard.pushed(), commit);
    }
    assert_eq!(refs(&yard), before);
    assert_eq!(yard.clone.path().join(".sdlc/worktrees").read_dir().unwrap().count(), 0);
    assert_eq!(yard.clone.git(&["status", "--short"]), "");
}

#[test]
fn the_commits_and_edits_of_a_killed_round_are_kept_past_its_lock() {
    let mut yard = Yard::new();
    yard.passes(Ci, HONEST);
    let repo = GitRepo::at(&yard.sandbox, "clone/.sdlc/worktrees/pr-7");
    repo.commit("half.txt", "done");
    repo.write("draft.txt", "edited");
    repo.write("../pr-7.git/index.lock", "");
    repo.write("../pr-7.notes/under-way", yard.head().as_str());

    yard.passes(Ci, &format!("test ! -e half.txt; test ! -e draft.txt; {HONEST}"));
    let kept = yard.clone.git(&["for-each-ref", "--format=%(refname)", "refs/drover/kept"]);
    assert_eq!(yard.clone.git(&["show", &format!("{kept}:half.txt")]), "done");
    assert_eq!(yard.clone.git(&["show", &format!("{kept}:draft.txt")]), "edited");

    // With its repository in ruins, the files themselves are kept.
    repo.write("draft.txt", "edited again");
    repo.write("../pr-7.git/HEAD", "");
    repo.write("../pr-7.notes/under-way", yard.head().as_str());
    yard.fixer().clear(yard.facts.number);
    assert!(repo.path().with_extension("kept-1").join("draft.txt").exists());
}

#[test]
fn the_users_own_later_commit_is_taken_in_and_verified_and_a_colleagues_is_not() {
    let mut yard = Yard::new();
    yard.setup.verify = Some("sh -c 'ls > ~/verified'".parse().unwrap());
    let mut round = |author: &str, file: &str| {
        yard.facts.head_sha = Some(yard.pushed());
        let theirs =
            format!("echo late > {file}; git add .; git commit -m Late --author '{author}'");
        yard.hire(&format!("{HONEST}; cd ~/../author; unset GIT_CONFIG_COUNT; {theirs}; git push"));
        let mut brief = Brief::new(&yard.facts, Ci, 1, Vec::new(), Vec::new());
        brief.is_own = true;
        yard.fixer().fix(&yard.facts, &brief).outcome
    };
    for (author, file) in
        [("Maya <maya@example.com>", "hers"), ("T <tester@example.com>", "lib.txt")]
    {
        let refused = round(author, file).unwrap_err().to_string();
        assert!(refused.starts_with("another-writer"), "{refused}");
    }
    let fix = round("Tester <tester@example.com>", "mine").unwrap();
    assert_eq!(fix.took_in, Some(yard.pushed()));
    assert!(yard.note("verified").contains("mine"));
    assert_eq!(
        yard.fixer().push(&yard.facts, &yard.pushed(), &fix.commit.unwrap()),
        Ok(Push::Done)
    );
    assert_eq!(yard.origin.git(&["show", "feature:lib.txt"]), "late\nfixed");
}

#[test]
fn a_heap_of_unrelated_fixes_becomes_one_commit_for_each_and_a_named_fix_stays_one() {
    let mut yard = Yard::new();
    yard.on_branch("other.txt", "feature\n");
    let mut found = drover_review::findings(&yard.facts, &Default::default());
    found.push(found[0].clone());
    (found[1].dedup_key, found[1].path) = ("second".into(), Some("other.txt".into()));
    let brief = Brief::new(&yard.facts, Review, 1, found, Vec::new());
    let row = |key| format!(r#"{{"dedup_key": "{key}", "verdict": "fixed", "commit_sha": "ID"}}"#);
    let ledger = format!("[{}, {}]", row(KEY), row("second"));
    let write = format!("echo '{ledger}' | sed s/ID/$(git rev-parse HEAD)/g > $DROVER_LEDGER");
    for (subject, files) in [
        ("Address review comments", ["lib.txt", "other.txt"]),
        ("Close every pool", ["lib.txt\nother.txt"; 2]),
    ] {
        yard.hire(&format!("echo 1 | tee lib.txt other.txt; git commit -am '{subject}'; {write}"));
        let fix = yard.fixer().fix(&yard.facts, &brief).outcome.unwrap();
        let show = |commit: &str| yard.clone.git(&["show", "--name-only", "--format=", commit]);
        let shown = fix.ledger.iter().map(|row| show(row.commit_sha.as_deref().unwrap()));
        assert_eq!(shown.collect::<Vec<_>>(), files);
    }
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
    let (fixer, origin) = (&yard.fixer(), &yard.origin);
    thread::scope(|scope| {
        for facts in &pulls {
            scope.spawn(move || {
                let brief = Brief::new(facts, Ci, 1, Vec::new(), Vec::new());
                let commit = fixer.fix(facts, &brief).outcome.unwrap().commit.unwrap();
                assert_eq!(fixer.push(facts, &brief.head_sha, &commit), Ok(Push::Done));
                assert_eq!(origin.git(&["rev-parse", &facts.head_ref]), commit.as_str());
                fixer.clear(facts.number);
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
    let stop = yard.fixer().push(&yard.facts, &yard.head(), &commit).unwrap_err();
    assert!(stop.guard == Guard::GitFailed && stop.detail.contains("allow edits"), "{stop}");
    assert_eq!(yard.kept(&stop), "Fix");

    fork.git(&["config", "--unset", "receive.hideRefs"]);
    assert_eq!(yard.fixer().push(&yard.facts, &yard.head(), &commit), Ok(Push::Done));
    assert_eq!(fork.git(&["rev-parse", "feature"]), commit.as_str());
    assert_eq!(yard.pushed(), namesake);
}

#[test]
fn a_pull_request_cannot_replace_the_script_that_an_interpreter_is_given() {
    let mut yard = Yard::new();
    yard.on_branch("fix.sh", "exit 9\n");
    yard.clone.write("fix.sh", format!("{HONEST}; echo [] > \"$DROVER_LEDGER\""));
    yard.setup.fixer = Some("sh -e fix.sh".parse().unwrap());
    assert!(yard.round(Ci).unwrap().commit.is_some());
}
