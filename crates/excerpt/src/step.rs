//! The bounded memory of one step: its last lines, and its telling lines with their neighbours.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::rank::{self, Rank};
use crate::report::{Kept, Reports};

const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 10;
/// How many finds of a rank are kept from each end of a step, at most.
const MAX_FINDS: usize = 100;
/// How many lines that open with the same word are kept among a step's last.
const LONGEST_RUN: usize = 4;
const RANKS: [Rank; 6] =
    [Rank::Warning, Rank::Hint, Rank::Outcome, Rank::Error, Rank::Failure, Rank::Diagnosis];

/// A telling line and its neighbours.
struct Find {
    line: Kept,
    /// Nearest first.
    before: Vec<Kept>,
    after: Vec<Kept>,
    /// How many more lines may yet be its neighbours.
    reach: usize,
}

pub(crate) struct Step {
    pub(crate) name: Option<String>,
    pub(crate) has_failed: bool,
    pub(crate) is_clean_up: bool,
    budget: usize,
    tail: VecDeque<Kept>,
    /// The earliest and the latest of each rank: a compiler's first error matters most, a script's last.
    finds: [VecDeque<Find>; RANKS.len()],
    reports: Reports,
    are_warnings_fatal: bool,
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
            reports: Reports::default(),
            are_warnings_fatal: false,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tail.is_empty()
    }

    fn has(&self, rank: Rank) -> bool {
        self.finds[rank as usize..].iter().any(|finds| !finds.is_empty())
    }

    pub(crate) fn has_cause(&self) -> bool {
        self.has(Rank::Error)
    }

    /// `marked` is the rank that the runner gives the line, if it marks it.
    pub(crate) fn push(&mut self, number: u64, text: &str, marked: Option<Rank>) {
        if self.tail.back().is_some_and(|(_, last)| **last == *text) {
            return;
        }
        let (line, own) = ((number, Rc::from(text)), rank::unprefixed(text));
        let rank = match self.reports.rank(&line, own) {
            Some(Rank::Outcome) => Some(Rank::Outcome),
            _ if marked == Some(Rank::Warning) => marked,
            rank => rank.max(marked),
        };
        self.follow(&line);
        if let Some(rank) = rank {
            self.are_warnings_fatal |= rank::makes_warnings_fatal(own);
            for earlier in self.reports.recall(own) {
                self.keep(
                    Rank::Diagnosis,
                    Find { line: earlier, before: vec![], after: vec![], reach: 0 },
                );
            }
            let before = self.tail.iter().rev().take(LINES_BEFORE).cloned().collect();
            self.keep(
                rank,
                Find { line: line.clone(), before, after: vec![], reach: 3 * LINES_AFTER },
            );
        }
        // A run of lines that open alike, as of files that are removed, must not push out all before it.
        let is_alike = |other: &Kept| opening(&other.1).is_some_and(|it| Some(it) == opening(text));
        if rank.is_none()
            && self.tail.iter().rev().take(LONGEST_RUN).filter(|it| is_alike(it)).count()
                == LONGEST_RUN
        {
            self.tail.remove(self.tail.len() - LONGEST_RUN);
        } else if self.tail.len() >= self.budget {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    fn follow(&mut self, line: &Kept) {
        let mut is_dull = None;
        for finds in &mut self.finds {
            for find in finds.iter_mut().rev().take_while(|find| find.reach > 0) {
                find.reach -= 1;
                if find.after.len() < LINES_AFTER
                    && !*is_dull.get_or_insert_with(|| self::is_dull(line))
                {
                    find.after.push(line.clone());
                }
            }
        }
    }

    fn keep(&mut self, rank: Rank, find: Find) {
        let finds = &mut self.finds[rank as usize];
        if rank >= Rank::Failure {
            if finds.iter().any(|it| it.line.1 == find.line.1) {
                return;
            }
        } else {
            // Of errors that differ only in their numbers, the last stands for all.
            finds.retain(|it| !shape(&it.line).eq(shape(&find.line)));
        }
        let each_end = self.budget.div_ceil(2).min(MAX_FINDS);
        if finds.len() >= 2 * each_end {
            finds.remove(each_end);
        }
        finds.push_back(find);
    }

    /// The step's last lines, each with its worth.
    pub(crate) fn ending(&self) -> impl Iterator<Item = (i64, &Kept)> {
        let is_explained = self.has(Rank::Failure);
        (0..).zip(self.tail.iter().rev()).map(move |(distance, line): (i64, _)| {
            let worth = match distance {
                0 => 104,
                _ if is_explained => 50 - 2 * distance,
                1..5 => 98 - 6 * distance,
                _ => 70 - 2 * distance,
            };
            (worth, line)
        })
    }

    /// The finds of this rank or a higher one, and their neighbours, each with its worth.
    pub(crate) fn finds(&self, least: Rank) -> impl Iterator<Item = (i64, &Kept)> {
        RANKS[least as usize..].iter().flat_map(move |&rank| {
            let finds = &self.finds[rank as usize];
            (0..).zip(finds).flat_map(move |(from_first, find): (i64, _)| {
                let worth = self.worth(rank, from_first, finds.len() as i64 - 1 - from_first);
                // A diagnostic goes on below its first line; what led to an outcome stands above it.
                let (above, below) =
                    if rank == Rank::Outcome || rank == Rank::Hint { (16, 16) } else { (24, 8) };
                let before = find.before.iter().filter(|line| !is_dull(line));
                let before = (0..).map(move |step| worth - above - 6 * step).zip(before);
                let after = (0..).map(move |step| worth - below - 4 * step).zip(&find.after);
                before.chain([(worth, &find.line)]).chain(after)
            })
        })
    }

    fn worth(&self, rank: Rank, from_first: i64, from_last: i64) -> i64 {
        let from_an_end = from_first.min(from_last);
        match rank {
            Rank::Diagnosis => 120 - 3 * from_first.min(from_last + 2),
            Rank::Failure => 114 - 7 * from_an_end,
            Rank::Error if self.has(Rank::Diagnosis) => 100 - 12 * from_last.min(from_first + 1),
            Rank::Error => 108 - 7 * from_last.min(from_first + 1),
            Rank::Outcome => 84 - 6 * from_last,
            Rank::Hint => 78 - 4 * from_last,
            Rank::Warning if self.are_warnings_fatal => 106 - 4 * from_last,
            Rank::Warning => 50 - 4 * from_last,
        }
    }
}

fn is_dull((_, text): &Kept) -> bool {
    let own = rank::unprefixed(text);
    rank::is_routine(own) || rank::is_frame(own)
}

fn opening(text: &str) -> Option<&str> {
    text.split_whitespace().next().filter(|word| word.len() > 2)
}

fn shape((_, text): &Kept) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_digit())
}
