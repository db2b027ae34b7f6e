//! `pr-loop --train`.

use std::cell::RefCell;
use std::time::Duration;

use drover_facts::{PrNumber, Sha};
use drover_locate::RepoClient;
use drover_shepherd::{Landing, Shepherd, Status};
use drover_train::{Member, TrainOptions};

use crate::client::Client;

/// Runs the train on the heads that the loop has approved, without waiting.
pub(super) fn carrier<'a>(
    client: &'a Client,
    origin: &'a RepoClient,
    lane: &'a Shepherd<'a>,
    interval: Duration,
    progress: &'a dyn Fn(PrNumber, &str),
) -> impl Fn(&[(PrNumber, Sha)]) -> Vec<Landing> + 'a {
    let carried = RefCell::new(Vec::new());
    move |approved| {
        let member =
            |(number, head): &(PrNumber, Sha)| Member { number: *number, head: head.clone() };
        let members: Vec<_> = approved.iter().map(member).collect();
        // Once the last member has stepped off, one more run removes the batch.
        let earlier = carried.replace(members.iter().map(|member| member.number).collect());
        let numbers = if members.is_empty() { earlier } else { carried.borrow().clone() };
        let Some(first) = numbers.first() else { return Vec::new() };
        let options = TrainOptions {
            interval,
            are_named: false,
            leaves_the_rest: true,
            approved: Some(&members),
            progress: &|news| progress(*first, &format!("train: {news}")),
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
