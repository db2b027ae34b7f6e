//! Whose turn it is.

use drover_facts::PrNumber;
use drover_shepherd::Standing::{self, Aside, BaseRed, Behind, Front, Ready};
use drover_shepherd::{Candidate, Turn, plan_lanes};

/// The turns of numbers 1, 2 and so on, each with its base.
fn turns(line: &[(&str, Standing)]) -> String {
    let candidate =
        |(number, &(base, standing))| Candidate { number: PrNumber(number), base, standing };
    let words =
        plan_lanes(&(1..).zip(line).map(candidate).collect::<Vec<_>>()).into_iter().map(|turn| {
            match turn {
                Turn::Go => "go".to_owned(),
                Turn::After(number) => format!("after {number}"),
                Turn::AfterRedBase(number) => format!("red base of {number}"),
                Turn::Rest => "rest".to_owned(),
            }
        });
    words.collect::<Vec<_>>().join(", ")
}

#[test]
fn each_line_has_its_turns() {
    #[rustfmt::skip]
    let table: &[(&[Standing], &str)] = &[
        (&[Ready, Ready], "go, go"),
        (&[Behind, Behind, Behind], "go, after 1, after 1"),
        (&[Behind, Front], "after 2, rest"),
        (&[Behind, Ready], "after 2, go"),
        (&[Ready, Front, Behind], "go, rest, after 2"),
        (&[Behind, BaseRed { is_behind: false }, Ready], "red base of 2, rest, go"),
        (&[BaseRed { is_behind: true }, Behind], "rest, red base of 1"),
        (&[BaseRed { is_behind: true }], "go"),
        (&[BaseRed { is_behind: false }], "rest"),
        (&[Aside, Behind, Behind], "rest, go, after 2"),
    ];
    for (line, expected) in table {
        assert_eq!(
            turns(&line.iter().map(|it| ("main", *it)).collect::<Vec<_>>()),
            *expected,
            "{line:?}"
        );
    }
}

#[test]
fn a_lane_is_held_by_nothing_in_another() {
    assert_eq!(turns(&[("main", Front), ("next", Behind), ("main", Behind)]), "rest, go, after 1");
}
