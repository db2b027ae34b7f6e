//! Reading a pull request's place, with the layers above it.

use drover_facts::PrNumber;
use drover_shepherd::{StackPlace, place_in_stack};

use crate::scene::{Arrange, Scene};

fn place(scene: &Scene) -> StackPlace {
    scene.with_gate(|gate| place_in_stack(gate, PrNumber(1))).unwrap()
}

/// A situation of number 1, how it comes about, and each layer's number and position.
type Row = (&'static str, Arrange, &'static [(u32, usize)]);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("alone", |_| (), &[]),
    ("on another", |it| _ = it.base(1, "b2"), &[(2, 1), (1, 2)]),
    ("under a chain that forks", |it| _ = it.base(2, "b1").base(3, "b2").base(4, "b1"), &[(1, 1), (2, 2), (4, 2), (3, 3)]),
    ("a fork's branch of the same name", |it| _ = it.base(2, "b1").repo(|it| it.pr(1).fork_owner = Some("sam".into())), &[]),
    ("from the default branch", |it| _ = it.base(2, "b1").repo(|it| it.default_branch = "b1".into()), &[]),
    ("from a protected branch", |it| _ = it.base(2, "b1").repo(|it| _ = it.protect("b1")), &[]),
    ("from a branch that is listed as lasting", |it| _ = it.base(2, "b1").policy("drover: {merge: {lasting: [b1]}}"), &[]),
    ("on such a branch", |it| _ = it.base(1, "b2").policy("drover: {merge: {lasting: [b2]}}"), &[]),
    ("a native stack of one", |it| _ = it.base(2, "b1").repo(|it| _ = it.stack(&[1])), &[(1, 1)]),
];

#[test]
fn each_situation_has_its_layers() {
    for (name, arrange, expected) in TABLE {
        let place = place(&Scene::arranged(4, *arrange));
        assert_eq!(place.in_stack, !expected.is_empty(), "{name}");
        assert!(place.stack.iter().all(|it| !it.truncated && it.size == expected.len()), "{name}");
        let entries = place.stack.iter().flat_map(|stack| &stack.entries);
        let layers: Vec<_> = entries.map(|it| (it.number.0, it.position)).collect();
        assert_eq!(layers, *expected, "{name}");
    }
}

#[test]
fn more_than_a_hundred_layers_are_cut_off_and_said_to_be() {
    for (count, truncated) in [(100, false), (101, true)] {
        let scene = Scene::of(count);
        (3..=count).for_each(|number| _ = scene.base(2, "b1").base(number, "b2"));
        let stack = place(&scene).stack.unwrap();
        assert_eq!((stack.size, stack.truncated), (100, truncated));
    }
}

#[test]
fn the_top_of_a_chain_past_a_hundred_layers_waits_for_those_beneath() {
    let scene = Scene::of(103);
    (2..=103).for_each(|number| _ = scene.base(number, &format!("b{}", number - 1)));
    let story = scene.advance(&[103]);
    assert!(story.ending().starts_with("lower-open"), "{}", story.ending());
}
