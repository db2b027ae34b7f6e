//! Review agents and named people, as they bear on readiness.

use chrono::TimeDelta;
use drover_classify::facts::{Activity, Actor, Layer, MergeState, PrFacts, PrState, build};
use drover_classify::review::Policy;
use drover_classify::{FinalState, Readiness, ReadinessOptions, assess};

use crate::pull::{Change, check, comment, green_but, hours_ago, now, require, review};
use crate::readiness::blockers;

/// Judges green facts but for `change`, with these reviewers named.
fn judge(named: &str, change: impl FnOnce(&mut PrFacts)) -> Readiness {
    let review = Policy::default().with_reviewers(&[named.to_owned()]).unwrap();
    let mut facts = green_but(change);
    facts.head_committed_at = hours_ago(1000);
    assess(&facts, &build!(ReadinessOptions { review }), now())
}

fn rabbit_says<'a>(facts: &'a mut PrFacts, body: &str) -> &'a mut Activity {
    let entry = review(facts, "coderabbitai", "commented");
    (entry.author, entry.body) = (Some(Actor::bot("coderabbitai")), body.into());
    (entry.commit_sha, entry.at) = (Some("aaaaaaaa".into()), Some(now()));
    entry
}

fn record(facts: &mut PrFacts, kind: &str) {
    let entry = comment(facts, "dana");
    (entry.by_viewer, entry.body) = (true, format!("<!-- drover:{kind} coderabbit aaaaaaaa -->"));
}

fn limited(facts: &mut PrFacts, colour: &str) {
    check(facts, "CodeRabbit", colour).description = Some("Review rate limited".into());
}

fn limited_for(facts: &mut PrFacts, hours: u32) {
    rabbit_says(facts, &format!("## Rate limit exceeded\nPlease wait **{hours} hours** first."));
}

fn finished_in_silence(facts: &mut PrFacts, minutes_ago: i64) {
    let at = Some(now() - TimeDelta::minutes(minutes_ago));
    let check = check(facts, "CodeRabbit", "success");
    (check.started_at, check.completed_at) = (at, at);
}

#[test]
fn only_an_agents_own_notice_excuses_its_check_and_never_a_required_one() {
    #[rustfmt::skip]
    let table: &[(&str, &str, Change)] = &[
        ("a plain failure", "checks-failed:work", |it| _ = check(it, "CodeRabbit", "failure")),
        ("a limit", "", |it| limited(it, "failure")),
        ("a limit beside red CI", "checks-failed:work", |it| { limited(it, "failure"); check(it, "test", "failure"); }),
        ("a required check", "checks-blocked:person", |it| { limited(it, "failure"); require(it, "CodeRabbit"); }),
        ("a required check that is green", "", |it| { limited(it, "success"); require(it, "CodeRabbit"); }),
        ("a required check that plainly failed", "checks-failed:work", |it| { check(it, "CodeRabbit", "failure"); require(it, "CodeRabbit"); }),
        ("a red limit explains the merge state", "", |it| { limited(it, "failure"); it.merge_state_status = Some(MergeState::Unstable); }),
        ("a green one does not", "checks-unknown:wait", |it| { limited(it, "success"); it.merge_state_status = Some(MergeState::Unstable); }),
    ];
    for (name, expected, change) in table {
        assert_eq!(blockers(&judge("", change)), *expected, "{name}");
    }
}

#[test]
fn an_agents_check_is_not_ci() {
    for (runs_ci, expected) in
        [(Some(true), "checks-missing:wait"), (Some(false), ""), (None, "checks-missing:wait")]
    {
        let answer = judge("", |it| {
            (it.checks, it.repository_runs_ci) = (Default::default(), runs_ci);
            finished_in_silence(it, 30);
        });
        assert_eq!(blockers(&answer), expected, "{runs_ci:?}");
    }
}

#[test]
fn a_named_reviewer_holds_the_merge_and_the_next_step_fits_its_state() {
    #[rustfmt::skip]
    let table: &[(&str, &str, &str, Change)] = &[
        ("coderabbit", "wait", "Wait for the review agents with pr-reviewers 38", |_| ()),
        ("coderabbit", "wait", "Ask coderabbit again", |it| limited(it, "success")),
        ("coderabbit", "wait", "After 2026-03-21T12:00:00Z, run", |it| limited_for(it, 24)),
        ("coderabbit", "person", "Raise the quota", |it| limited_for(it, 25)),
        ("coderabbit", "wait", "Ask coderabbit again", |it| finished_in_silence(it, 11)),
        ("coderabbit", "wait", "Ask coderabbit again", |it| { record(it, "trigger"); finished_in_silence(it, 10); }),
        ("coderabbit", "person", "Push what coderabbit asks for", |it| { record(it, "trigger"); finished_in_silence(it, 11); }),
        ("human:alice", "wait", "Request the review", |_| ()),
        ("human:alice", "wait", "Wait for the approval", |it| review(it, "alice", "commented").commit_sha = Some("aaaaaaaa".into())),
        ("human:alice", "person", "Remind human:alice", |it| it.updated_at = hours_ago(8 * 24)),
    ];
    for (named, needs, next, change) in table {
        let answer = judge(named, change);
        assert_eq!(blockers(&answer), format!("reviewer-pending:{needs}"), "{next}");
        assert!(answer.next.starts_with(next), "{next}, not {}", answer.next);
    }
}

#[test]
fn going_on_without_a_reviewer_is_said_and_only_a_dropped_one_is_listed() {
    #[rustfmt::skip]
    let table: &[(&str, &str, usize, Change)] = &[
        ("coderabbit", "coderabbit was dropped at this head", 1, |it| { record(it, "dropped"); comment(it, "maya").body = "/merge-without coderabbit".into(); }),
        ("", "coderabbit has not reviewed this head", 0, |it| limited(it, "failure")),
        ("coderabbit", "", 0, |it| _ = rabbit_says(it, "**Actionable comments posted: 0**")),
    ];
    for (named, note, dropped, change) in table {
        let answer = judge(named, change);
        assert!(answer.ready && answer.notes.concat().starts_with(note), "{answer:?}");
        assert_eq!(answer.notes.len(), usize::from(!note.is_empty()), "{answer:?}");
        assert_eq!(answer.dropped_reviewers().count(), *dropped, "{note}");
    }
}

#[test]
fn an_agents_finding_with_no_thread_holds_the_merge() {
    let body = "<details>\n<summary>Outside diff range comments (1)</summary><blockquote>\n\n\
                <details>\n<summary>src/pool.rs (1)</summary><blockquote>\n\n\
                `7-7`: **Close the pool first.**\n\n\
                </blockquote></details>\n</blockquote></details>\n";
    assert_eq!(blockers(&judge("", |it| _ = rabbit_says(it, body))), "findings-unanswered:work");
}

#[test]
fn it_says_whether_only_an_update_or_only_machines_hold_it() {
    fn running(facts: &mut PrFacts) {
        check(facts, "e2e", "in_progress");
    }
    fn on(facts: &mut PrFacts, state: PrState) {
        facts.stack.seen_mut().below.push(build!(Layer { state, head_ref: "main".into() }));
    }
    // Ready once updated; being tested; waits for machines.
    #[rustfmt::skip]
    let table: &[(&str, [bool; 3], Change)] = &[
        ("", [true, false, false], |_| ()),
        ("", [true, false, false], |it| it.behind = Some(1)),
        ("", [true, false, false], |it| on(it, PrState::Merged)),
        ("", [false, false, false], |it| on(it, PrState::Open)),
        ("", [false, false, false], |it| it.state = PrState::Merged),
        ("", [false, false, false], |it| (it.behind, it.is_draft) = (Some(1), true)),
        ("", [false, true, true], running),
        ("coderabbit", [false, true, true], |_| ()),
        ("human:alice", [false, false, true], running),
        ("", [false, false, true], |it| { running(it); it.behind = Some(1); }),
        ("", [false, false, true], |it| { running(it); it.rules.seen_mut().required_approvals = 1; }),
        ("", [false, false, false], |it| { running(it); it.updated_at = hours_ago(25); }),
    ];
    for (named, expected, change) in table {
        let it = judge(named, change);
        let said = [it.is_ready_once_updated(), it.is_being_tested(), it.waits_for_machines()];
        assert_eq!(said, *expected, "{}", blockers(&it));
    }
}

#[test]
fn a_callers_own_conclusion_carries_no_proof() {
    let ready = judge("", |_| ());
    assert!(ready.proof().is_some());
    let report =
        ready.concluded(FinalState::ReadyNoMergeAuthority, None, "Ask".into(), "none".into());
    assert_eq!((report.state, report.proof()), (FinalState::ReadyNoMergeAuthority, None));
}

#[test]
fn a_merge_without_a_dropped_reviewer_needs_a_persons_word() {
    fn word(facts: &mut PrFacts) -> &mut Activity {
        let entry = comment(facts, "maya");
        entry.body = "Fine by me.\r\n/Merge-Without @CodeRabbit \r\n".into();
        entry
    }
    #[rustfmt::skip]
    let table: &[(&str, bool, Change)] = &[
        ("nothing", false, |_| ()),
        ("the command", true, |it| _ = word(it)),
        ("an approval of this head", true, |it| review(it, "maya", "approved").commit_sha = it.head_sha.clone()),
        ("an approval of another", false, |it| review(it, "maya", "approved").commit_sha = Some("bbbbbbbb".into())),
        ("a word before the drop", false, |it| word(it).at = hours_ago(500)),
        ("a stranger's", false, |it| word(it).association = None),
        ("one for another reviewer", false, |it| word(it).body = "/merge-without copilot".into()),
    ];
    for (name, is_enough, change) in table {
        let answer = judge("coderabbit", |it| {
            record(it, "dropped");
            change(it);
        });
        assert_eq!(
            blockers(&answer),
            if *is_enough { "" } else { "reviewer-pending:person" },
            "{name}"
        );
    }
}
