//! Follows a job from step to step, and chooses the lines to show.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::lines::Cleaned;
use crate::marker::{self, Marker};
use crate::rank::Rank;
use crate::report::Kept;
use crate::step::Step;
use crate::{Excerpt, Line, Options};

/// Steps that run after a failure often fail because of it, so only the first few are kept.
const MAX_FAILED_STEPS: usize = 3;
/// What a line loses for each failed step before its own.
const LATER_STEP_PENALTY: i64 = 25;

pub(crate) struct Job<'a> {
    options: &'a Options,
    current: Step,
    in_header: bool,
    failed: Vec<Step>,
    /// The latest step before any failure that printed a cause and still passed.
    suspect: Option<Step>,
    /// The latest other step that printed anything.
    last: Option<Step>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        let current = Step::new(None, options.lines);
        Self { options, current, in_header: false, failed: Vec::new(), suspect: None, last: None }
    }

    pub(crate) fn read(&mut self, line: Cleaned<'_>) {
        match marker::read(line.text) {
            Marker::StepWithHeader(name) => {
                self.begin(Some(name));
                self.in_header = true;
            }
            Marker::Step(name) => self.begin(Some(name)),
            Marker::CleanUp => {
                self.begin(None);
                self.current.is_clean_up = true;
            }
            Marker::GroupEnd => self.in_header = false,
            Marker::Error(text) => {
                let since = self.options.failed_since.as_deref().map(str::as_bytes);
                let was_tolerated = line.stamp.zip(since).is_some_and(|(at, since)| at < since);
                if let Some(name) = marker::step_named_in(text) {
                    self.current.name = Some(name.to_owned());
                }
                self.current.has_failed |= !was_tolerated;
                self.in_header = false;
                self.current.push(line.number, text, Some(Rank::Error));
            }
            Marker::Output(_) if self.in_header => {}
            Marker::Output(text) => self.current.push(line.number, text, None),
            Marker::Warning(text) => self.current.push(line.number, text, Some(Rank::Warning)),
            Marker::Noise => {}
        }
    }

    fn begin(&mut self, name: Option<&str>) {
        let mut next = Step::new(name, self.options.lines);
        next.is_clean_up = self.current.is_clean_up;
        let ended = std::mem::replace(&mut self.current, next);
        self.in_header = false;
        if ended.has_failed {
            let room = if ended.is_clean_up { 1 } else { MAX_FAILED_STEPS };
            if self.failed.len() < room {
                self.failed.push(ended);
            }
        } else if self.failed.is_empty() && !ended.is_clean_up && !ended.is_empty() {
            let previous = self.last.replace(ended);
            self.suspect = previous.filter(Step::has_cause).or(self.suspect.take());
        }
    }

    pub(crate) fn finish(mut self) -> Excerpt {
        self.begin(None);
        let step = self.failed.first().and_then(|step| step.name.clone());
        if self.failed.is_empty() {
            self.failed.extend(self.last.take());
        }
        let mut offers = Vec::new();
        for (place, step) in (0..).zip(&self.failed) {
            let lines = step.finds(Rank::Warning).chain(step.ending());
            offers.extend(lines.map(|(worth, line)| (worth - place * LATER_STEP_PENALTY, line)));
        }
        // A step that only says `exit 1` is passing on what an earlier one found.
        if !self.failed.iter().any(Step::has_cause)
            && let Some(step) = self.last.iter().chain(&self.suspect).find(|step| step.has_cause())
        {
            let lines = step.finds(Rank::Error);
            offers.extend(lines.map(|(worth, line)| (worth - 2 * LATER_STEP_PENALTY, line)));
        }
        Excerpt { step, lines: best(offers, self.options.lines) }
    }
}

/// The `count` lines of most worth, in the log's order, with no long line said twice.
fn best(mut offers: Vec<(i64, &Kept)>, count: usize) -> Vec<Line> {
    offers.sort_by_key(|(worth, (number, _))| (Reverse(*worth), *number));
    let mut said = HashSet::new();
    let mut chosen = BTreeMap::new();
    for (_, (number, text)) in offers {
        if chosen.len() < count && (text.trim().len() < 20 || said.insert(text.trim())) {
            chosen.insert(*number, text);
        }
    }
    chosen.into_iter().map(|(number, text)| Line { number, text: text.to_string() }).collect()
}
