//! `pr-loop --train`.

use std::cell::RefCell;
use std::time::Duration;

use drover_facts::{PrNumber, Sha};
use drover_locate::RepoClient;
use drover_shepherd::{Landing, Shepherd, Status};
use drover_train::TrainOptions;

use crate::client::Client;

/// Runs the train on the heads that the loop has approved, without waiting.
pub(super) fn carrier<'a>(
    client: &'a Client,
    origin: &'a RepoClient,
    lane: &'a Shepherd<'a>,
    interval: Duration,
) -> impl Fn(&[(PrNumber, Sha)]) -> Vec<Landing> + 'a {
    let carried = RefCell::new(Vec::new());
    move |approved| {
        let members = crate::train::members(approved);
        // Once the last member has stepped off, one more run removes the batch.
        let earlier = carried.replace(members.iter().map(|member| member.number).collect());
        let numbers = if members.is_empty() { earlier } else { carried.borrow().clone() };
        if numbers.is_empty() {
            return Vec::new();
        }
        let options = TrainOptions {
            interval,
            are_named: false,
            leaves_the_rest: true,
            approved: Some(&members),
            ..TrainOptions::default()
        };
        match client.run_train(origin, lane, &numbers, options) {
            Ok(report) => report.landings,
            Err(error) => {
                let failed = |number| Landing::unread(number, Status::Error, error.to_string());
                numbers.iter().copied().map(failed).collect()
            }
        }
    }
}
