//! The log of `--verbose`.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use drover_forge::Exchange;

use crate::output;

/// The requests and GraphQL points spent so far.
#[derive(Default)]
pub(crate) struct Spending {
    requests: AtomicU32,
    points: AtomicU32,
}

impl Spending {
    pub(crate) fn log(&self, exchange: &Exchange) {
        self.requests.fetch_add(1, Relaxed);
        let status = exchange.status.map_or("no reply".to_owned(), |status| status.to_string());
        let mut line =
            format!("{}: {status} in {} ms", exchange.request, exchange.elapsed.as_millis());
        if let Some(quota) = &exchange.quota {
            if let Some(cost) = quota.cost {
                self.points.fetch_add(cost, Relaxed);
                line += &format!(", cost {cost}");
            }
            line += &format!(", {} of {} left ({})", quota.remaining, quota.limit, quota.resource);
        }
        output::diagnostic(line);
    }

    pub(crate) fn report(&self) {
        let (requests, points) = (self.requests.load(Relaxed), self.points.load(Relaxed));
        output::diagnostic(format_args!("requests: {requests}, GraphQL points: {points}"));
    }
}
