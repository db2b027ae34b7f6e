//! One round's results, and what the log adds.

use drover_facts::{PrNumber, Sha};
use drover_gate::TrainSettings;
use drover_train::{Blame, Member, Search, Settled, Tested, settle};

fn members(numbers: &[u32]) -> Vec<Member> {
    numbers.iter().map(|it| Member { number: PrNumber(*it), head: Sha::default() }).collect()
}

#[test]
fn a_round_ends_once_the_batch_after_the_longest_green_one_is_known() {
    for (results, expected) in [
        ("G", Ok((Some(0), None))),
        ("R", Ok((None, Some(0)))),
        (".", Err(0)),
        ("..G", Ok((Some(2), None))),
        ("RRG", Ok((Some(2), None))),
        ("R..", Ok((None, Some(0)))),
        ("GR.", Ok((Some(0), Some(1)))),
        ("G.R", Err(1)),
        (".RR", Err(0)),
    ] {
        let result = |mark| match mark {
            'G' => Tested::Green,
            'R' => Tested::Red,
            _ => Tested::Pending(String::new()),
        };
        let settled = settle(&Vec::from_iter(results.chars().map(result)));
        assert_eq!(settled, expected.map(|(green, red)| Settled { green, red }), "{results}");
    }
}

#[test]
fn the_log_chooses_the_split_and_never_convicts() {
    let (queue, mut search) = (members(&[1, 2, 3, 4, 5]), Search::default());
    let next = |search: &Search| search.next(&queue, true, TrainSettings::default());
    assert_eq!(search.failed(&queue, &"a".into(), true, Some(queue[1].clone())), Blame::Nobody);
    let others = members(&[1, 3, 4, 5]);
    assert_eq!(next(&search), std::slice::from_ref(&others));

    // It misled, so the next name is not believed.
    search.failed(&others, &"b".into(), true, Some(queue[0].clone()));
    assert_eq!(next(&search), [members(&[1, 3])]);
}

#[test]
fn one_failure_or_an_unknown_base_ejects_nobody_and_a_push_wipes_the_past() {
    let (one, mut search) = (members(&[1]), Search::default());
    assert_eq!(search.failed(&one, &"a".into(), true, None), Blame::Nobody);
    assert_eq!(search.failed(&one, &"a".into(), false, None), Blame::Nobody);
    let pushed = [Member { head: "new".into(), ..one[0].clone() }];
    assert_eq!(search.failed(&pushed, &"b".into(), true, None), Blame::Nobody);
    assert_eq!(search.failed(&one, &"c".into(), true, None), Blame::Member(one[0].clone()));
}
