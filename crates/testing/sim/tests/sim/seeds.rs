//! Histories made from seeds.

use std::num::NonZeroUsize;

use drover_sim::{History, Survey};

/// Each broke a promise once.
const ONCE_FAILED: &[u64] = &[
    50, 239, 298, 519, 597, 702, 1187, 1241, 1363, 2956, 12293, 13973, 14410, 15273, 15720, 16379,
    16849, 24451, 28158, 31001, 39646, 46144, 55642, 67739, 75078, 94393,
];

#[test]
fn the_first_histories_keep_every_promise_under_every_kind_of_fault() {
    let Survey { tally, failures } = Survey::of(0..150, NonZeroUsize::MIN).unwrap();
    assert!(failures.is_empty(), "{failures:#?}; shrink one with cargo xtask sim --seed S");
    assert_eq!(tally.faults.len(), 10, "{:?}", tally.faults);
    assert!(tally.merges > tally.histories && tally.rounds > tally.histories, "{tally:?}");
}

#[test]
fn each_seed_that_once_failed_passes() {
    for seed in ONCE_FAILED {
        assert_eq!(History::from_seed(*seed).play().unwrap().violations, [], "seed {seed}");
    }
}

#[test]
fn a_seed_plays_out_in_one_way_on_any_number_of_threads() {
    for history in (0..5).map(History::from_seed) {
        assert_eq!(history.trace().unwrap().trace, history.trace().unwrap().trace);
    }
    let survey = |threads| Survey::of(0..7, NonZeroUsize::new(threads).unwrap()).unwrap();
    assert_eq!(survey(1), survey(3));
}
