//! Histories made from seeds.

use std::num::NonZeroUsize;

use drover_sim::{History, Race, Survey, Tally};

#[test]
fn the_first_histories_keep_every_promise_under_every_kind_of_fault() {
    let Survey { tally, failures } = Survey::of(0..60, NonZeroUsize::MIN).unwrap();
    assert!(failures.is_empty(), "{failures:#?}; shrink one with cargo xtask sim --seed S");
    assert_eq!(tally.over_budget(), []);
    assert_eq!(tally.faults.len(), 10, "{:?}", tally.faults);
    assert!(tally.merges > tally.histories && tally.rounds > tally.histories, "{tally:?}");
}

#[test]
fn a_race_that_is_lost_too_often_is_over_its_budget() {
    let race = Race::PostByTwoMachines;
    let over_budget = |times_allowed: f64| {
        let races = [(race, (race.budget() * 100.0 * times_allowed) as u64)].into();
        Tally { histories: 100_000, races, ..Tally::default() }.over_budget()
    };
    assert_eq!((over_budget(1.0), over_budget(1.2)), (vec![], vec![race]));
}

#[test]
fn a_seed_plays_out_in_one_way_on_any_number_of_threads() {
    for history in (3..5).map(History::from_seed) {
        assert_eq!(history.trace().unwrap().trace, history.trace().unwrap().trace);
    }
    let survey = |threads| Survey::of(0..4, NonZeroUsize::new(threads).unwrap()).unwrap();
    assert_eq!(survey(1), survey(3));
}
