//! The bounded memory of one step: its last lines, and its telling lines with their neighbours.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::rank::Rank;

const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 10;
/// How many finds of a rank are kept from each end of a step, at most.
const MAX_FINDS: usize = 100;

/// A line's number and text.
pub(crate) type Kept = (u64, Rc<str>);

/// A telling line and its neighbours.
struct Find {
    line: Kept,
    /// Nearest first.
    before: Vec<Kept>,
    after: Vec<Kept>,
}

/// The earliest and the latest finds: a compiler's first error matters most, a script's last.
#[derive(Default)]
struct Finds(VecDeque<Find>);

pub(crate) struct Step {
    pub(crate) name: Option<String>,
    pub(crate) has_failed: bool,
    pub(crate) is_clean_up: bool,
    budget: usize,
    tail: VecDeque<Kept>,
    finds: [Finds; 3],
    /// How many more lines the latest find wants after it.
    wanted: usize,
}

impl Step {
    pub(crate) fn new(name: Option<&str>, budget: usize) -> Self {
        Self {
            name: name.map(str::to_owned),
            has_failed: false,
            is_clean_up: false,
            budget,
            tail: VecDeque::new(),
            finds: Default::default(),
            wanted: 0,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tail.is_empty()
    }

    pub(crate) fn has_cause(&self) -> bool {
        !self.finds[Rank::Cause as usize].0.is_empty()
    }

    pub(crate) fn push(&mut self, number: u64, text: &str, rank: Option<Rank>) {
        if self.tail.back().is_some_and(|(_, last)| **last == *text) {
            return;
        }
        let line = (number, Rc::from(text));
        if self.wanted > 0 {
            self.wanted -= 1;
            self.finds.iter_mut().for_each(|finds| finds.follow(&line));
        }
        if let Some(rank) = rank {
            let finds = &mut self.finds[rank as usize].0;
            if !finds.iter().any(|find| find.line.1 == line.1) {
                let each_end = self.budget.div_ceil(2).min(MAX_FINDS);
                if finds.len() >= 2 * each_end {
                    finds.remove(each_end);
                }
                let before = self.tail.iter().rev().take(LINES_BEFORE).cloned().collect();
                finds.push_back(Find { line: line.clone(), before, after: Vec::new() });
                self.wanted = LINES_AFTER;
            }
        }
        if self.tail.len() >= self.budget {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    /// The step's last lines, each with its worth.
    pub(crate) fn ending(&self) -> impl Iterator<Item = (i64, &Kept)> {
        let worth =
            |distance: i64| if distance < 3 { 95 - 8 * distance } else { 58 - 2 * distance };
        (0..).map(worth).zip(self.tail.iter().rev())
    }

    /// The finds of one rank and their neighbours, each with its worth.
    pub(crate) fn finds(&self, rank: Rank) -> impl Iterator<Item = (i64, &Kept)> {
        let finds = &self.finds[rank as usize].0;
        let count = finds.len() as i64;
        (0..).zip(finds).flat_map(move |(from_first, find): (i64, _)| {
            let from_last = count - 1 - from_first;
            let worth = match rank {
                Rank::Cause => 100 - 6 * from_first.min(from_last),
                Rank::Outcome => 74 - 6 * from_last,
                Rank::Hint => 72 - 4 * from_last,
            };
            // A diagnostic goes on below its first line; what led to an outcome stands above it.
            let (above, below) = if rank == Rank::Cause { (26, 8) } else { (16, 16) };
            let before = (0..).map(move |step| worth - above - 5 * step).zip(&find.before);
            let after = (0..).map(move |step| worth - below - 4 * step).zip(&find.after);
            before.chain([(worth, &find.line)]).chain(after)
        })
    }
}

impl Finds {
    fn follow(&mut self, line: &Kept) {
        let open = self.0.iter_mut().rev().take_while(|find| find.after.len() < LINES_AFTER);
        open.for_each(|find| find.after.push(line.clone()));
    }
}
