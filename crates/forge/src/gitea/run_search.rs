//! Finds a run's id from its link, for a token that may not list runs.
//!
//! A link counts runs within the repository, and an id counts them on the whole server. Both grow
//! together, so each run of this repository that is met narrows the search.

use std::collections::HashSet;
use std::sync::PoisonError;

use serde_json::Value;

use super::Gitea;
use crate::ForgeError;

const MOST_READS: usize = 400;
/// Its multiples spread evenly, however many are taken.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

impl Gitea {
    pub(super) fn search_for_run(&self, link: &str) -> Result<Option<u64>, ForgeError> {
        let Some(wanted) = number_in(link) else { return Ok(None) };
        let mut known = self.run_ids.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = known.get(&wanted) {
            return Ok(*id);
        }
        // Tasks are counted on the whole server too, and nearly every run has one.
        let tasks: Value =
            self.read(&self.get(&["actions/tasks"]).query("limit", 1).query("page", 1))?;
        let newest_task = tasks["workflow_runs"][0]["id"].as_u64().unwrap_or_default();
        let id = search(wanted, newest_task, |id| {
            let run = self.http.fetch::<Value>(&self.get(&["actions/runs", &id.to_string()]))?;
            Ok(run.and_then(|run| number_in(run["html_url"].as_str()?)))
        })?;
        known.insert(wanted, id);
        Ok(id)
    }
}

fn number_in(link: &str) -> Option<u64> {
    link.rsplit_once("/actions/runs/")?.1.split('/').next()?.parse().ok()
}

/// `number_of` gives the number of the run with an id, or `None` if it is not this repository's.
fn search(
    wanted: u64,
    hint: u64,
    number_of: impl Fn(u64) -> Result<Option<u64>, ForgeError>,
) -> Result<Option<u64>, ForgeError> {
    let (mut low, mut high) =
        (wanted, wanted.saturating_add(hint.saturating_mul(2)).saturating_add(MOST_READS as u64));
    let mut tried = HashSet::new();
    for turn in 0..MOST_READS {
        // Every other read is the lowest id that is left; the rest are scattered, most of them low.
        let share = if turn % 2 == 0 { 0.0 } else { (turn as f64 * GOLDEN_RATIO).fract().powi(3) };
        let start = low.saturating_add((high.saturating_sub(low) as f64 * share) as u64);
        let Some(id) = (start..=high).chain(low..start).find(|id| tried.insert(*id)) else { break };
        match number_of(id)? {
            Some(number) if number == wanted => return Ok(Some(id)),
            Some(number) if number < wanted => low = low.max(id.saturating_add(wanted - number)),
            Some(number) => high = high.min(id.saturating_sub(number - wanted)),
            None => {}
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A real server cannot be given a hundred thousand runs.
    #[test]
    fn a_run_is_found_on_a_busy_server_where_one_run_in_several_is_ours() {
        for (runs, one_in, jobs) in
            [(9, 1, 1), (100_000, 1, 5), (100_000, 7, 3), (2_000, 11, 4), (150, 150, 1)]
        {
            let number_of =
                |id: u64| Ok((id <= runs && id.is_multiple_of(one_in)).then_some(id / one_in));
            for wanted in [runs / one_in, (runs / one_in).div_ceil(2)] {
                assert_eq!(
                    search(wanted, runs * jobs, number_of),
                    Ok(Some(wanted * one_in)),
                    "{runs} {one_in}"
                );
            }
        }
        assert_eq!(search(5, 10, |_| Ok(None)), Ok(None));
    }
}
