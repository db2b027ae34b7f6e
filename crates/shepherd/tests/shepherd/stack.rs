//! A pull request's place among its layers.

use drover_facts::PrState::{Closed, Merged, Open};
use drover_facts::{Layer, PrNumber, build};
use drover_shepherd::{MergeStep, StackLayout, Status};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::pull::{Case, seeded};

#[test]
fn a_native_layer_sees_those_beneath_and_above() {
    let mut case = Case::green();
    case.stand_on(Merged).stand_on(Closed).stand_on(Open).native();
    let native = case.facts.stack.seen_mut().native.as_mut().unwrap();
    native.above.push(build!(Layer { number: PrNumber(39) }));

    let layout = StackLayout::of(&case.facts);
    assert_eq!((layout.stack_number, layout.position, layout.size), (Some(7), 4, 5));
    let entries: Vec<_> = layout.entries.iter().map(|it| (it.number.0, it.merged)).collect();
    assert_eq!(entries, [(1, true), (2, false), (3, false), (38, false), (39, false)]);
    assert_eq!(layout.lower_closed_unmerged, [PrNumber(2)]);
    assert_eq!(layout.lower_open, [PrNumber(3)]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_layout_and_the_gate_agree(
        states in vec(select(vec![Open, Closed, Merged]), 0..5),
        is_native: bool,
    ) {
        let mut case = Case::green();
        states.iter().for_each(|state| _ = case.stand_on(*state));
        if is_native {
            case.native();
        }
        let layout = StackLayout::of(&case.facts);
        prop_assert_eq!(&layout.base_ref, "main");
        prop_assert!(layout.entries.iter().map(|it| it.position).eq(1..=states.len() + 1));
        prop_assert_eq!(layout.entries[layout.position - 1].number, case.facts.number);

        let (step, is_stuck) = (case.step(), !layout.lower_closed_unmerged.is_empty());
        prop_assert_eq!(matches!(step, MergeStep::Merge(..)), states.is_empty());
        prop_assert_eq!(matches!(step, MergeStep::Stop(Status::StackStuck, _)), is_stuck);
        let must_wait = !is_stuck && !layout.lower_open.is_empty();
        prop_assert_eq!(matches!(step, MergeStep::Stop(Status::LowerOpen, _)), must_wait);
    }
}
