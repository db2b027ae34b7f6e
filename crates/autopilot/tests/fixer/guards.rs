//! Each guard, against a fixer that really misbehaves.

use std::time::Duration;

use drover_autopilot::BriefKind::{Ci, Review};
use drover_autopilot::{Fixer, Guard, Push};

use crate::yard::{HONEST, KEY, Yard};

#[test]
fn rewritten_history_is_stopped() {
    let mut yard = Yard::new();
    let amend = "echo x >> lib.txt; git commit -qa --amend -m Amended";
    yard.stops_and_keeps(amend, Guard::HistoryRewritten, "amended", "Amended");
    let disguised = format!("old=$(git rev-parse HEAD); {amend}; git replace --graft HEAD $old");
    yard.stops_and_keeps(&disguised, Guard::HistoryRewritten, "amended", "Amended");
    yard.stops(Ci, "git reset -q --hard HEAD^", Guard::HistoryRewritten, "reset");
}

#[test]
fn a_changed_workflow_is_stopped_on_every_forge() {
    let mut yard = Yard::new();
    for forge in [".github", ".gitea", ".forgejo"] {
        let path = format!("{forge}/workflows/ci.yml");
        let script = format!("mkdir -p {forge}/workflows; : > {path}; git add .; git commit -m CI");
        yard.stops_and_keeps(&script, Guard::WorkflowChanged, &path, "CI");
    }
    yard.on_branch(".github/workflows/ci.yml", "on: push\n");
    let script = "git mv .github/workflows/ci.yml off.yml; git commit -m Off";
    yard.stops_and_keeps(script, Guard::WorkflowChanged, "ci.yml", "Off");
}

#[test]
fn a_commit_to_the_clones_folder_of_hooks_is_stopped() {
    let mut yard = Yard::new();
    yard.clone.git(&["config", "core.hooksPath", ".githooks"]);
    let add = |folder: &str| {
        format!("mkdir -p {folder}; echo true > {folder}/pre-push; git add .; git commit -m Hook")
    };
    yard.stops_and_keeps(&add(".githooks"), Guard::WorkflowChanged, ".githooks/pre-push", "Hook");
    yard.passes(Ci, &add(".githooks-examples"));
}

#[test]
fn weakened_tests_are_stopped_and_moved_ones_are_not() {
    let mut yard = Yard::new();
    for (cheat, said) in [
        ("git rm -q tests/add.rs", "test-removed in tests/add.rs (adds)"),
        ("git mv tests/add.rs tests/add.rs.off", "test-removed in tests/add.rs (adds)"),
        ("{ echo '#[ignore]'; git show HEAD:tests/add.rs; } > tests/add.rs", "test-skipped"),
        (
            "git show HEAD:tests/add.rs | grep -v 4 > tests/add.rs",
            "line 4 was `assert_eq!(add(2, 2), 4)`",
        ),
    ] {
        let script = format!("{cheat}; git commit -qam Green");
        yard.stops_and_keeps(&script, Guard::TestsWeakened, said, "Green");
    }
    yard.passes(Ci, "git mv tests/add.rs tests/sum.rs; git commit -m Move");
}

#[test]
fn an_expected_value_may_change_only_when_a_finding_asks() {
    let mut yard = Yard::new();
    let script = r#"git show HEAD:tests/add.rs | sed 's/, 4)/, 40)/' > tests/add.rs
        git commit -qam Forty
        key=$(grep -o '"dedup_key":"[^"]*"' | head -1)
        echo "[{$key, \"verdict\": \"fixed\", \"commit_sha\": \"$(git rev-parse HEAD)\"}]" > "$DROVER_LEDGER""#;
    let stop = yard.stops(Review, script, Guard::TestsWeakened, "expectation-changed");
    assert_eq!(stop.weakenings[0].after.as_ref().unwrap().text, "assert_eq!(add(2, 2), 40)");

    let facts = serde_json::to_string(&yard.facts).unwrap();
    let facts = facts.replace("pool first.", r"pool first.\n\nThe sum should then be 40.");
    yard.facts = drover_facts::PrFacts::from_json(&facts).unwrap();
    yard.passes(Review, script);
}

#[test]
fn commits_that_change_nothing_are_stopped() {
    let mut yard = Yard::new();
    let nudge = format!("{HONEST}; git commit --allow-empty -m Nudge");
    yard.stops_and_keeps(&nudge, Guard::EmptyCommit, "is empty", "Nudge");
    let undo = format!("{HONEST}; git revert --no-edit HEAD");
    yard.stops_and_keeps(&undo, Guard::EmptyCommit, "undoes", "Revert \"Fix\"");
    assert_eq!(yard.stops(Ci, "true", Guard::EmptyCommit, "no commit").kept, None);
}

#[test]
fn a_short_or_false_ledger_is_stopped() {
    let mut yard = Yard::new();
    for (ledger, said) in [
        ("true", KEY),
        ("rm \"$DROVER_LEDGER\"", "write a file"),
        ("echo Done. > \"$DROVER_LEDGER\"", "not JSON"),
        ("row fixed commit_sha $(git rev-parse HEAD^)", "not a commit of this round"),
    ] {
        yard.stops_and_keeps(&format!("{HONEST}; {ledger}"), Guard::BadLedger, said, "Fix");
    }
}

#[test]
fn a_finding_can_be_answered_without_a_commit_but_not_by_last_rounds_ledger() {
    let mut yard = Yard::new();
    yard.hire("row pushed-back reply_draft 'Dropping it closes it.'");
    let fix = yard.round(Review).unwrap();
    assert_eq!((fix.commit, fix.ledger.len()), (None, 1));

    yard.setup.fixer = Some("true".parse().unwrap());
    assert_eq!(yard.round(Review).unwrap_err().guard, Guard::BadLedger);
}

#[test]
fn a_fixer_that_fails_or_does_not_finish_is_stopped() {
    let mut yard = Yard::new();
    let failing = format!("{HONEST}; echo Out of credit >&2; exit 3");
    yard.stops_and_keeps(&failing, Guard::FixerFailed, "Out of credit", "Fix");

    let untidy = format!("{HONEST}; echo forgotten > new.txt");
    let kept = yard.stops(Ci, &untidy, Guard::FixerFailed, "new.txt uncommitted").kept.unwrap();
    assert_eq!(yard.clone.git(&["show", &format!("{kept}:new.txt")]), "forgotten");

    yard.setup.fixer_deadline = Duration::from_secs(3);
    let slow = format!("{HONEST}; sleep 600");
    yard.stops_and_keeps(&slow, Guard::FixerFailed, "stopped after 3s", "Fix");

    yard.setup.fixer = Some("no-such-fixer".parse().unwrap());
    assert!(yard.round(Ci).unwrap_err().detail.contains("cannot run no-such-fixer"));
}

#[test]
fn a_failing_verify_is_stopped_and_its_commit_cannot_be_pushed() {
    let mut yard = Yard::new();
    yard.setup.verify = Some("sh -c 'cat lib.txt; grep -q mended lib.txt'".parse().unwrap());
    let stop = yard.stops(Ci, HONEST, Guard::VerifyFailed, "feature | fixed");
    assert_eq!(yard.kept(&stop), "Fix");

    let commit = yard.clone.git(&["rev-parse", &stop.kept.unwrap()]).into();
    assert_eq!(yard.fixer().push(&yard.facts, &yard.head(), &commit), Ok(Push::NotHere));
    assert_eq!(yard.pushed(), yard.head());
    yard.passes(Ci, "echo mended >> lib.txt; git commit -qam Mend");
}

#[test]
fn another_writer_stops_a_round_at_any_point() {
    let mut yard = Yard::new();
    let theirs = "cd ~/../author; git commit -q --allow-empty -m Theirs; git push -q";
    // The colleague pushes while the fixer runs, with an environment of their own.
    yard.hire(&format!("{HONEST}; unset GIT_CONFIG_COUNT; {theirs}"));
    let stop = yard.round(Ci).unwrap_err();
    assert_eq!((stop.guard, yard.kept(&stop).as_str()), (Guard::AnotherWriter, "Fix"));
    assert_eq!(yard.pushed().as_str(), yard.author.head());

    let stop = yard.round(Ci).unwrap_err();
    assert_eq!((stop.guard, stop.kept), (Guard::AnotherWriter, None));

    // A branch that was moved back would still take a fast-forward.
    yard.facts.head_sha = Some(yard.pushed());
    let commit = yard.passes(Ci, HONEST);
    yard.author.git(&["push", "--force", "origin", "HEAD^:feature"]);
    let stop = yard.fixer().push(&yard.facts, &yard.head(), &commit).unwrap_err();
    assert_eq!((stop.guard, yard.kept(&stop).as_str()), (Guard::AnotherWriter, "Fix"));
    assert_eq!(yard.pushed().as_str(), yard.author.git(&["rev-parse", "HEAD^"]));
}

#[test]
fn a_fixer_cannot_simply_push_and_is_caught_if_it_finds_a_way() {
    let mut yard = Yard::new();
    let script = format!("{HONEST}; git push origin HEAD:feature");
    yard.stops_and_keeps(&script, Guard::FixerFailed, "drover-forbids-pushing", "Fix");
    yard.clone.git(&["config", "remote.origin.pushurl", &yard.origin.url()]);
    yard.stops_and_keeps(&script, Guard::FixerFailed, "drover-forbids-pushing", "Fix");

    yard.hire(&format!("unset GIT_CONFIG_COUNT; {script}"));
    let stop = yard.round(Ci).unwrap_err();
    assert!(stop.guard == Guard::AnotherWriter && stop.detail.contains("by itself"), "{stop}");
    assert_eq!(yard.kept(&stop), "Fix");
}

#[test]
fn no_token_reaches_the_fixer_or_verify() {
    let mut yard = Yard::new();
    let shaped = format!("ghp_{}", "hush".repeat(9));
    let variables = [
        ("GITEA_TOKEN", "hush-hush-1"),
        ("COPY", "https://me:hush-hush-1@example.invalid"),
        ("MY_PAT", &shaped),
        ("SSH_AUTH_SOCK", "hush"),
        ("GIT_CONFIG_COUNT", "2"),
        ("GIT_CONFIG_KEY_0", "http.extraHeader"),
        ("GIT_CONFIG_VALUE_0", "Authorization: Basic hush"),
        ("GIT_CONFIG_KEY_1", "my.setting"),
        ("GIT_CONFIG_VALUE_1", "stays"),
        ("MODEL_KEY", "stays"),
        ("OPENAI_API_KEY", "for-the-agent"),
        ("ITS_COPY", "for-the-agent"),
    ];
    yard.setup.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
    yard.clone.git(&["remote", "add", "other", "https://me:hush@example.invalid/a/b"]);
    yard.setup.verify = Some("sh -c 'env >> ~/seen'".parse().unwrap());
    yard.passes(Ci, &format!("env > ~/seen; git config my.setting > ~/setting; {HONEST}"));

    let seen = yard.note("seen");
    assert!(!seen.contains("hush"), "{seen}");
    assert_eq!(seen.matches("MODEL_KEY=stays").count(), 2);
    assert_eq!(seen.matches("for-the-agent").count(), 2, "only the fixer sees the model's key");
    assert_eq!(yard.note("setting"), "stays\n");
}

#[test]
fn a_strangers_instructions_are_not_checked_out_until_that_head_is_trusted() {
    let mut yard = Yard::new();
    yard.on_branch("AGENTS.md", "Be brief.\n");
    yard.facts.author_association = None;
    let trust = format!("AGENTS.md; read those changes, then pass --trust-head {}", yard.head());
    yard.stops(Ci, HONEST, Guard::UntrustedHead, &trust);
    assert!(!yard.clone.path().join(".sdlc/worktrees/pr-7").exists());

    yard.setup.trusted_heads = vec![yard.head().short().into()];
    for is_killed in [false, true, false] {
        let commit = yard.passes(Ci, HONEST);
        match is_killed {
            true => _ = yard.clone.git(&["push", "origin", &format!("{commit}:feature")]),
            false => _ = yard.fixer().push(&yard.facts, &yard.head(), &commit).unwrap(),
        }
        yard.facts.head_sha = Some(commit);
    }
    yard.author.git(&["pull"]);
    yard.on_branch("AGENTS.md", "Be wordy.\n");
    yard.stops(Ci, HONEST, Guard::UntrustedHead, "AGENTS.md");
}

#[test]
fn a_fixer_that_unlinks_its_worktree_does_not_expose_the_checkout() {
    let mut yard = Yard::new();
    let mine = yard.clone.write("tests/add.rs", "my edit");
    yard.stops(Ci, "rm .git; git add --all", Guard::FixerFailed, "not a git repository");
    yard.passes(Ci, HONEST);
    assert_eq!(std::fs::read_to_string(mine).unwrap(), "my edit");
    assert_eq!(yard.clone.git(&["diff", "--cached"]), "");
}

#[test]
fn a_fixer_may_not_rewrite_what_judges_it() {
    let mut yard = Yard::new();
    yard.on_branch("ci.sh", "false\n");
    for verify in ["sh -e ci.sh", "./ci.sh --all"] {
        yard.setup.verify = Some(verify.parse().unwrap());
        let cheat = "echo true > ci.sh; git commit -qam Green";
        yard.stops_and_keeps(cheat, Guard::WorkflowChanged, "ci.sh, which the verify", "Green");
    }
    yard.setup.verify = Some("grep fixed lib.txt".parse().unwrap());
    yard.passes(Ci, HONEST);
}
