//! No merge passes a hold that had been read.

use drover_sim::{Event, Hold, Promise, Sabotage, Setting};

use crate::{assert_caught, assert_caught_in, at, event};

const HOLDS: [Hold; 3] = [Hold::Label, Hold::Title, Hold::Comment];

#[test]
fn a_merge_past_a_hold_is_caught() {
    for hold in HOLDS {
        assert_caught(Sabotage::HideHolds, Promise::NoHoldPassed, |_| {
            [at(0, event(Event::Hold(hold)))]
        });
    }
}

#[test]
fn a_held_pull_request_that_is_left_in_the_queue_is_caught() {
    let queue = Setting { has_queue: true, ..Setting::default() };
    for hold in HOLDS {
        assert_caught_in(queue, Sabotage::SwallowDequeues, Promise::NoHoldPassed, |step| {
            [at(step + 15, event(Event::Hold(hold)))]
        });
    }
}
