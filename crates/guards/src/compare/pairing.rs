//! Pairs old checks with new ones, the surest pairs first.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::implies::{Cover, covers, is_split};
use super::likeness::{Kinship, Sides, missing, overlap};
use crate::check::{Check, Effect, Hindrance};
use crate::claim::Relation;
use crate::pattern::without;
use crate::tokens::{core, literals};

/// Past this many comparisons, what is still unpaired is reported.
const MOST_COMPARISONS: usize = 400_000;

pub(super) struct Pairing<'a> {
    sides: Sides<'a>,
    /// The new checks that differ from what their tests had, each with whether it is spoken for.
    fresh: Vec<(&'a Check, bool)>,
    comparisons: usize,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(sides: Sides<'a>) -> Self {
        Self { sides, fresh: Vec::new(), comparisons: 0 }
    }

    /// The old checks whose work no new one does.
    pub(super) fn unmatched(&mut self) -> Vec<&'a Check> {
        let (sides, mut open) = (self.sides, self.owed());
        let key =
            |it: &'a Check| (core(&it.claim.subject), &it.claim.relation, core(&it.claim.expected));
        let mut same: HashMap<_, Vec<&Check>> = HashMap::new();
        sides
            .after
            .checks
            .iter()
            .for_each(|new| same.entry((&new.test.name, key(new))).or_default().push(new));
        let mut unchanged = HashSet::new();
        open.retain(|old| {
            let Some(all) = same.get_mut(&(&old.test.name, key(old))) else { return true };
            let is_twin = |new: &&Check| new.hindrances.len() == old.hindrances.len();
            let found = all.iter().rposition(|new| is_twin(new) && stands_in(old, new));
            found
                .map(|place| unchanged.insert(std::ptr::from_ref(all.swap_remove(place))))
                .is_none()
        });
        let fresh =
            sides.after.checks.iter().filter(|it| !unchanged.contains(&std::ptr::from_ref(*it)));
        self.fresh = fresh.map(|check| (check, false)).collect();

        let mut moved: HashMap<_, Vec<usize>> = HashMap::new();
        self.fresh
            .iter()
            .enumerate()
            .for_each(|(place, it)| moved.entry(key(it.0)).or_default().push(place));
        let old_names: HashSet<_> = sides.before.tests.iter().map(|test| &test.name).collect();
        open.retain(|old| {
            let places = moved.get(&key(old)).into_iter().flatten().copied();
            let places = places.filter(|it| stands_in(old, self.fresh[*it].0));
            // Tests that are merged into a new one share what they had in common.
            let found = places.min_by_key(|it| self.fresh[*it].1);
            let found = found.filter(|it| {
                !self.fresh[*it].1 || !old_names.contains(&self.fresh[*it].0.test.name)
            });
            found.map(|place| self.fresh[place].1 = true).is_none()
        });
        for least in [Kinship::Same, Kinship::Adapted] {
            open.retain(|old| !self.pair(old, least));
        }
        open.retain(|old| {
            !self.is_affordable()
                || !is_split(
                    sides,
                    old,
                    self.fresh.iter().map(|it| it.0).filter(|new| stands_in(old, new)),
                )
        });
        open
    }

    /// The checks that ran before, but for those of a test that is another's copy.
    fn owed(&self) -> Vec<&'a Check> {
        let Sides { before, after } = self.sides;
        let kept: HashSet<_> = after.tests.iter().map(|test| &test.name).collect();
        let is_alive =
            |it: &&Check| !it.is_step && it.hindrances.iter().all(|it| it.effect != Effect::Dead);
        let said = |it: &'a Check| (&it.test.body, &it.claim);
        let staying: HashSet<_> =
            before.checks.iter().filter(|it| kept.contains(&it.test.name)).map(said).collect();
        let is_owed =
            |check: &&'a Check| match (check.test.is_helper, kept.contains(&check.test.name)) {
                (true, is_kept) => is_kept && !before.called.contains(&check.test.name),
                (false, is_kept) => is_kept || !staying.contains(&said(check)),
            };
        before.checks.iter().filter(is_alive).filter(is_owed).collect()
    }

    fn is_affordable(&mut self) -> bool {
        self.comparisons += self.fresh.len();
        self.comparisons <= MOST_COMPARISONS
    }

    fn pair(&mut self, old: &Check, least: Kinship) -> bool {
        if !self.is_affordable() {
            return false;
        }
        let sides = self.sides;
        // A test with no assertion needs only an heir: one of its name, or with much of its text.
        if old.claim.relation == Relation::Runs && old.claim.subject.is_empty() {
            let is_heir = |new: &Check| {
                new.test.name == old.test.name || overlap(&old.test.body, &new.test.body) >= 0.5
            };
            return self.fresh.iter().any(|it| is_heir(it.0) && stands_in(old, it.0));
        }
        let mut candidates: Vec<_> =
            self.fresh.iter_mut().filter(|it| stands_in(old, it.0)).collect();
        candidates.sort_by_key(|it| it.0.test.name != old.test.name);
        candidates.into_iter().any(|(new, is_taken)| {
            match covers(sides, &old.claim, &new.claim, least) {
                Cover::Equally => !std::mem::replace(is_taken, true),
                Cover::Amply => true,
                Cover::Not => false,
            }
        })
    }

    /// The new check that most looks like an edit of `old`.
    pub(super) fn successor(&mut self, old: &Check) -> Option<&'a Check> {
        if !self.is_affordable() {
            return None;
        }
        let likeness = |new: &Check| {
            let (subject, expected) = (
                overlap(&old.claim.subject, &new.claim.subject),
                overlap(&old.claim.expected, &new.claim.expected),
            );
            let is_same_test = new.test.name == old.test.name;
            let is_alike = subject >= 0.99
                || is_same_test
                    && (subject >= 0.5
                        || new.claim.is_vacuous()
                        || new.quote.line == old.quote.line);
            is_alike.then(|| 4.0 * subject + expected + f64::from(u8::from(is_same_test)))
        };
        let is_runs = |it: &Check| it.claim.relation == Relation::Runs;
        let free = self.fresh.iter_mut().filter(|it| {
            !it.1 && is_runs(it.0) == is_runs(old) && it.0.test.is_helper == old.test.is_helper
        });
        let (_, best) = free
            .filter_map(|it| Some((likeness(it.0)?, it)))
            .rev()
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        best.1 = true;
        Some(best.0)
    }
}

/// Whether `new` runs whenever `old` did.
fn stands_in(old: &Check, new: &Check) -> bool {
    let is_in_test = |it: &Check| it.test.quote.is_some();
    (old.test.is_helper || !new.test.is_helper)
        && (is_in_test(new) || !is_in_test(old))
        && new_hindrance(old, new).is_none()
}

/// What hinders `new` and did not hinder `old`. A condition may be reworded, but not widened.
pub(super) fn new_hindrance<'a>(old: &'a Check, new: &'a Check) -> Option<&'a Hindrance> {
    let values = |it: &'a Hindrance| -> Vec<&'a str> {
        literals(&it.condition).into_iter().filter(|it| !it.contains(' ')).collect()
    };
    let joints =
        |it: &Hindrance| it.condition.iter().filter(|it| *it == "||" || *it == "&&").count();
    let key = |it: &&Rc<Hindrance>| (it.effect as u8, it.condition.clone());
    let mut spare = without(&old.hindrances, &new.hindrances, key);
    let is_new = |now: &&'a Hindrance| {
        let is_same = |was: &&Rc<Hindrance>| {
            let is_still_conditional = was.condition.is_empty() || !now.condition.is_empty();
            was.effect == now.effect
                && is_still_conditional
                && joints(was) == joints(now)
                && missing(&values(now), &literals(&was.condition)).is_empty()
        };
        spare.iter().position(is_same).map(|place| spare.swap_remove(place)).is_none()
    };
    without(&new.hindrances, &old.hindrances, key).into_iter().map(|it| &**it).find(is_new)
}
