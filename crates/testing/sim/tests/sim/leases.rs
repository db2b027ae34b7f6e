//! Two machines under `--coordinate` never both write.

use drover_sim::{Act, Event, Move, Program, Promise, Race, Reviewer, Sabotage, Setting};

use crate::{assert_caught_in, at, before_write, event, play};

fn coordinated() -> Setting {
    Setting { is_coordinated: true, ..Setting::default() }
}

fn rival_before_a_write(step: u32, machine: u8) -> [Move; 2] {
    let finding = at(0, event(Event::Thread(Reviewer::Bot)));
    [finding, before_write(step, Act::Rival(machine, Program::Loop))]
}

#[test]
fn a_second_loop_doubles_a_post_only_from_another_machine_and_with_no_lease() {
    let doubled_posts = |setting, machine| {
        let tally = play(setting, &rival_before_a_write(8, machine));
        tally.races.get(&Race::PostByTwoMachines).copied()
    };
    assert_eq!(doubled_posts(Setting::default(), 0), None);
    assert_eq!(doubled_posts(Setting::default(), 1), Some(1));
    assert_eq!(doubled_posts(coordinated(), 1), None);
}

#[test]
fn a_lease_that_two_machines_hold_is_caught() {
    assert_caught_in(coordinated(), Sabotage::HideLeases, Promise::OneWriter, |step| {
        rival_before_a_write(step, 1)
    });
}
