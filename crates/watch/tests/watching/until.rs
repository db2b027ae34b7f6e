//! When a wait for checks or a merge ends.

use drover_facts::PrNumber;
use drover_fake_github::Conclusion::{ActionRequired, Failure, Success};
use drover_forge::Targets;
use drover_watch::Ending::{self, Ceiling, Happened, Impossible};
use drover_watch::{Standing, Until, WatchOptions};

use crate::scene::{Change, Scene};

/// The ending without and with `fail_fast`.
fn endings(until: Until, state: Change) -> [Ending; 2] {
    let scene = Scene::new(state);
    [false, true].map(|fail_fast| {
        let named = Targets::Named(vec![PrNumber(1)]);
        scene
            .watch(named, WatchOptions { until, fail_fast, ..Default::default() }, 0, &|_| ())
            .ending
    })
}

#[test]
fn checks_end_when_none_is_left_to_run() {
    let cases: [(Change, _); 10] = [
        (|_| (), [Happened; 2]),
        (|pr| _ = pr.running("test"), [Ceiling; 2]),
        (|pr| _ = pr.check("test", Failure), [Happened, Impossible]),
        (|pr| _ = (pr.check("test", Failure).id, pr.running("lint")), [Ceiling, Impossible]),
        (|pr| _ = pr.push(), [Ceiling; 2]),
        (|pr| _ = pr.repo().protect("main").require("e2e"), [Ceiling; 2]),
        (|pr| _ = pr.conflict().push(), [Impossible; 2]),
        (|pr| _ = pr.conflict().running("test"), [Ceiling; 2]),
        (|pr| _ = pr.new_run("Fork").conclude(ActionRequired), [Impossible; 2]),
        (|pr| _ = pr.close(), [Impossible; 2]),
    ];
    for (index, (state, expected)) in cases.into_iter().enumerate() {
        assert_eq!(endings(Until::Checks, state), expected, "case {index}");
    }
}

#[test]
fn a_merge_is_waited_for_while_it_can_come() {
    let cases: [(Change, _); 7] = [
        (|_| (), [Ceiling; 2]),
        (|pr| _ = pr.merge(), [Happened; 2]),
        (|pr| _ = pr.close(), [Impossible; 2]),
        (|pr| _ = pr.conflict(), [Impossible; 2]),
        (|pr| _ = pr.check("test", Failure), [Ceiling, Impossible]),
        (|pr| _ = pr.enqueue().eject("failed_checks", &["e2e"]), [Impossible; 2]),
        (|pr| _ = pr.enqueue().eject("failed_checks", &["e2e"]).enqueue(), [Ceiling; 2]),
    ];
    for (index, (state, expected)) in cases.into_iter().enumerate() {
        assert_eq!(endings(Until::Merged, state), expected, "case {index}");
    }
}

#[test]
fn feedback_older_than_the_watch_ends_it_at_once_under_fail_fast() {
    let asked: Change = |pr| _ = pr.thread("bob", "src/lib.rs", 1, "Why?");
    assert_eq!(endings(Until::Change, asked), [Ceiling, Impossible]);
}

#[test]
fn leaving_the_queue_ends_the_wait_with_the_reason() {
    let cases: [(Change, _); 3] = [
        (|pr| _ = pr.eject("failed_checks", &["e2e"]), "(failed_checks)"),
        (|pr| _ = pr.dequeue("alice"), "(manual)"),
        (|pr| _ = pr.push(), "left the merge queue"),
    ];
    for (leave, words) in cases {
        let outcome = Scene::new(|pr| _ = pr.enqueue()).watch_one(Until::Merged, false, &[leave]);
        let standing = &outcome.rows[0].standing;
        assert!(matches!(standing, Standing::Impossible(it) if it.contains(words)), "{standing:?}");
        assert!(outcome.ticks <= 3);
    }
}

#[test]
fn a_push_starts_the_wait_for_checks_again() {
    let script: [Change; 3] = [
        |pr| _ = (pr.check("test", Success).id, pr.push()),
        |pr| _ = pr.running("test"),
        |pr| _ = pr.check("test", Success),
    ];
    let outcome = Scene::new(|pr| _ = pr.running("test")).watch_one(Until::Checks, false, &script);
    assert_eq!((outcome.ending, outcome.ticks), (Happened, 4));
}

#[test]
fn many_end_when_all_are_settled_or_at_the_first_failure() {
    let all = [Standing::Happened, Standing::Impossible("closed".into()), Standing::Waiting];
    assert_eq!(Ending::of(&all, false), None);
    assert_eq!(Ending::of(&all, true), Some(Impossible));
    assert_eq!(Ending::of(&all[..2], false), Some(Impossible));
    assert_eq!(Ending::of(&all[..1], true), Some(Happened));
}
