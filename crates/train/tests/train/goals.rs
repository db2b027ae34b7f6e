//! What landing a fleet costs, in runs of CI.

use drover_gate::TrainSettings;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::Model;

fn landed(size: u32, faults: &[&[u32]], is_base_green: bool) -> Model {
    Model::new(size, faults).by_train(is_base_green, TrainSettings::default())
}

#[test]
fn sixteen_good_ones_cost_one_run_and_a_hundred_cost_four() {
    assert_eq!([16, 100].map(|size| landed(size, &[], false).runs), [1, 4]);
}

#[test]
fn one_culprit_among_sixteen_costs_at_most_seven_wherever_it_stands() {
    for (culprit, is_base_green) in (1..=16).flat_map(|it| [(it, false), (it, true)]) {
        let end = landed(16, &[&[culprit]], is_base_green);
        assert!(end.runs <= 7, "#{culprit} took {}", end.runs);
        assert_eq!((end.ejected, end.landed.len()), (vec![culprit], 15));
    }
}

#[test]
fn two_of_eight_that_break_only_together_cost_at_most_six_and_the_later_one() {
    for (first, second) in (1..=8).flat_map(|first| (first + 1..=8).map(move |it| (first, it))) {
        let end = landed(8, &[&[first, second]], false);
        assert!(end.runs <= 6, "#{first} and #{second} took {}", end.runs);
        assert_eq!(end.ejected, [second]);
    }
}

#[test]
fn a_base_that_is_broken_and_has_no_checks_of_its_own_blames_nobody() {
    for size in [1, 2, 16] {
        let end = landed(size, &[&[]], false);
        assert!(end.ejected.is_empty() && end.landed.is_empty() && end.runs <= 12, "{}", end.runs);
    }
}

#[test]
fn at_five_in_a_hundred_it_beats_halving_and_the_lane_and_ejects_almost_no_good_one() {
    const FLEETS: u64 = 200;
    let total = |land: fn(Model) -> Model| {
        let ends: Vec<_> = (0..FLEETS).map(|seed| land(Model::random(seed, 0.05))).collect();
        (
            ends.iter().map(|it| u64::from(it.runs)).sum::<u64>(),
            ends.iter().map(Model::good_ones_ejected).sum::<usize>(),
        )
    };
    let train = total(|model| model.by_train(false, TrainSettings::default()));
    let (halving, lane) = (total(Model::by_halving), total(Model::by_lane));
    assert!(
        train.0 <= 40 * FLEETS && train.0 < halving.0 && halving.0 < lane.0,
        "{train:?} {halving:?} {lane:?}"
    );
    assert!(train.1 * 1000 < 95 * FLEETS as usize && train.1 < halving.1, "{train:?} {halving:?}");
}

#[test]
fn prefixes_side_by_side_find_a_culprit_in_fewer_rounds() {
    let limits = TrainSettings { parallel: 3.try_into().unwrap(), ..TrainSettings::default() };
    let (wide, narrow) =
        (Model::new(25, &[&[12]]).by_train(true, limits), landed(25, &[&[12]], true));
    assert!(wide.rounds <= 5 && wide.rounds < narrow.rounds, "{} {}", wide.rounds, narrow.rounds);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_fault_lands_and_nobody_else_is_ejected_or_left_behind(
        faults in vec(vec(1..=30u32, 1..3), 0..5),
        (size, parallel, is_base_green) in (1..30usize, 1..5usize, any::<bool>()),
    ) {
        let limits = TrainSettings { size: size.try_into().unwrap(), parallel: parallel.try_into().unwrap() };
        let end = Model { faults, ..Model::new(30, &[]) }.by_train(is_base_green, limits);
        prop_assert!(end.queue.is_empty());
        prop_assert!(end.faults.iter().all(|fault| !fault.iter().all(|it| end.landed.contains(it))));
        prop_assert_eq!(end.good_ones_ejected(), 0);
    }
}
