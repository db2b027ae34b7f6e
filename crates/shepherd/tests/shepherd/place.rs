//! Reading a pull request's place, with the layers above it.

use std::sync::Mutex;

use drover_facts::{NativeStack, PrNumber};
use drover_forge::ForgeError;
use drover_shepherd::{StackPlace, place_in_stack};

use crate::forge::Forge;
use crate::world::{Arrange, World, arranged};

fn place(world: World) -> Result<StackPlace, ForgeError> {
    place_in_stack(&Forge(Mutex::new(world)), PrNumber(1))
}

/// A situation of number 1, how it comes about, and each layer's number and position.
type Row = (&'static str, Arrange, &'static [(u32, usize)]);

#[rustfmt::skip]
const TABLE: &[Row] = &[
    ("alone", |_| (), &[]),
    ("on another", |it| _ = it.base(1, "b2"), &[(2, 1), (1, 2)]),
    ("under a chain that forks", |it| _ = it.base(2, "b1").base(3, "b2").base(4, "b1"), &[(1, 1), (2, 2), (4, 2), (3, 3)]),
    ("a fork's branch of the same name", |it| it.base(2, "b1").pull(1).is_fork = true, &[]),
    ("from the default branch", |it| it.base(2, "b1").pull(1).repository.default_branch = Some("b1".into()), &[]),
    ("from a protected branch", |it| it.base(2, "b1").branch("b1").protected = true, &[]),
    ("a native stack of one", |it| make_native(it.base(2, "b1")), &[(1, 1)]),
];

fn make_native(world: &mut World) {
    world.pull(1).stack.seen_mut().native = Some(NativeStack::default());
}

#[test]
fn each_situation_has_its_layers() {
    for (name, arrange, expected) in TABLE {
        let place = place(arranged(4, *arrange)).unwrap();
        assert_eq!(place.in_stack, !expected.is_empty(), "{name}");
        assert!(place.stack.iter().all(|it| !it.truncated && it.size == expected.len()), "{name}");
        let entries = place.stack.iter().flat_map(|stack| &stack.entries);
        let layers: Vec<_> = entries.map(|it| (it.number.0, it.position)).collect();
        assert_eq!(layers, *expected, "{name}");
    }
}

#[test]
fn native_stacks_are_available_if_it_is_in_one_or_the_forge_says_so() {
    let is_available = |arrange| place(arranged(1, arrange)).unwrap().available;
    assert!(is_available(make_native) && is_available(|it| it.has_native_stacks = true));
    assert!(!is_available(|_| ()));
}

#[test]
fn more_than_a_hundred_layers_are_cut_off_and_said_to_be() {
    for (count, truncated) in [(100, false), (101, true)] {
        let mut world = World::of(count);
        (3..=count).for_each(|number| _ = world.base(2, "b1").base(number, "b2"));
        let stack = place(world).unwrap().stack.unwrap();
        assert_eq!((stack.size, stack.truncated), (100, truncated));
    }
}

#[test]
fn a_stack_that_is_unread_is_an_error() {
    let world = arranged(1, |it| it.pull(1).stack.mark_unknown("cut off"));
    assert_eq!(place(world).unwrap_err().to_string(), "the stack could not be read: cut off");
}
