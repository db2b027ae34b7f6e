//! `none`, `ask`, the walkthrough and the hosted QA gate.

use chrono::TimeDelta;
use drover_autopilot::authority::{DiffIdentity, walkthrough};
use drover_classify::FinalState::*;
use drover_gate::Authority;

use crate::case::{Case, HEAD, now};

const ALL: [Authority; 3] = [Authority::None, Authority::Ask, Authority::Auto];

#[test]
fn none_hands_off_even_an_approved_head() {
    let mut case = Case::changing(&["a"]);
    case.grants.approved = vec![HEAD.into()];
    let hold = case.withheld(Authority::default());
    assert_eq!((hold.state, &*hold.next), (ReadyNoMergeAuthority, "Merge it with pr-merge 38"));
}

#[test]
fn ask_merges_only_the_head_that_was_approved() {
    let mut case = Case::changing(&["sdlc.yaml"]);
    let hold = case.withheld(Authority::Ask);
    assert_eq!(hold.state, ReadyNoMergeAuthority);
    assert!(hold.next.ends_with(&format!("--approve {HEAD}")));
    for (given, merges) in
        [(HEAD, true), ("1234567", true), ("123456", false), ("", false), ("abcdef12", false)]
    {
        case.grants.approved = vec![given.into()];
        assert_eq!(case.merges(Authority::Ask), merges, "{given}");
    }
}

#[test]
fn no_authority_merges_what_is_not_ready() {
    let mut case = Case::changing(&["a"]);
    case.grants.approved = vec![HEAD.into()];
    case.check("lint", "failure");
    assert_eq!(ALL.map(|authority| case.withheld(authority).state), [NeedsWork; 3]);
}

#[test]
fn a_named_qa_run_must_succeed_even_where_readiness_waives_it() {
    for (state, held) in [
        (Some("success"), None),
        (None, Some(WaitingOnChecksOrReview)),
        (Some("in_progress"), Some(WaitingOnChecksOrReview)),
        (Some("skipped"), Some(ExternalGateFailing)),
        (Some("failure"), Some(ExternalGateFailing)),
    ] {
        let mut case = Case::changing(&["a"]).under("hosted_qa: [qa]");
        case.options.checks.ignore = vec!["qa".into()];
        state.inspect(|state| case.check("qa", state));
        assert!(case.readiness().ready, "{state:?}");
        match held {
            None => assert!(case.merges(Authority::Auto)),
            Some(held) => assert_eq!(ALL.map(|it| case.withheld(it).state), [held; 3], "{state:?}"),
        }
    }
}

#[test]
fn a_qa_run_that_never_starts_is_not_awaited_for_ever() {
    let mut case = Case::changing(&["a"]);
    case.grants.qa_runs = vec!["qa".into()];
    case.facts.head_committed_at = Some(now() - TimeDelta::minutes(31));
    let hold = case.withheld(Authority::Auto);
    assert_eq!((hold.state, hold.is_transient), (ExternalGateFailing, false));
}

#[test]
fn the_identity_follows_the_diff_and_not_the_tip_of_the_base() {
    let key = |change: fn(&mut Case)| {
        let mut case = Case::changing(&["a"]);
        change(&mut case);
        DiffIdentity::of(&case.facts, &case.evidence).map(|identity| identity.key())
    };
    let first = key(|_| {}).unwrap();
    assert_eq!(key(|case| case.facts.base_sha = Some("ffff".into())).unwrap(), first);
    assert_ne!(key(|case| case.totals().base_commit = "ffff".into()).unwrap(), first);
    let retarget = |case: &mut Case| {
        case.facts.base_ref = "next".into();
        case.totals().base_ref = "next".into();
    };
    assert_ne!(key(retarget).unwrap(), first);
    assert_eq!(key(|case| case.facts.head_sha = Some("ffff".into())), None);
}

#[test]
fn the_outline_groups_files_by_folder() {
    let mut case = Case::changing(&["src/db.rs", "README.md"]);
    case.facts.title = "Close the pool".into();
    case.evidence.files[0].previous_path = Some("db.rs".into());
    let expected = format!(
        "## Walkthrough\n\n`Close the pool`\n\nIt merges `feature` at `{HEAD}` into `main`.\n\
         It has 1 commit, changing 2 lines in 2 files.\n\n### Top level\n\n- `README.md` +1 −0\n\n\
         ### `src`\n\n- `db.rs` +1 −0, was `db.rs`\n\nA reply here does not approve the merge."
    );
    assert_eq!(walkthrough(&case.facts, &case.evidence), expected);
}

#[test]
fn the_outline_of_a_huge_change_fits_in_a_comment() {
    let paths: Vec<_> = (0..2999).map(|n| format!("{n}{0}/{0}", "x".repeat(300))).collect();
    let mut case = Case::changing(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    case.evidence.files.iter_mut().for_each(|file| file.previous_path = Some(file.path.clone()));
    let outline = walkthrough(&case.facts, &case.evidence);
    assert!(outline.len() < 65_536 && outline.contains("Not shown: 2919 files"));
}
