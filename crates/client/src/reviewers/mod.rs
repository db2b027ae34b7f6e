//! `pr-reviewers`.

mod answer;

use drover_locate::Pull;
use drover_watch::reviewers::{Ending, WaitOptions, Waiter};

pub use self::answer::ReviewersAnswer;
use crate::client::Client;
use crate::error::Error;

impl Client {
    /// Waits for the reviewers of `pull`, whatever number `options` holds.
    pub fn reviewers(&self, pull: &Pull, options: &WaitOptions) -> Result<Ending, Error> {
        let (gate, folder) =
            (self.gate(&pull.origin)?, self.state_folder(Some(&pull.origin.repo))?);
        let responder = &self.responder(&pull.origin, None)?;
        let waiter = Waiter { gate: &gate, responder, meter: self.meter.clone(), folder: &folder };
        let ending = waiter.wait(&WaitOptions { number: pull.number, ..options.clone() })?;
        if ending.reviewers.is_empty() && ending.verdict.exit_code() == 0 {
            self.warning("nobody is configured, requested or running; name them with --reviewers");
        }
        Ok(ending)
    }
}
