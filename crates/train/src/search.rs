//! Which batches to test next, and whom a failure convicts.

use drover_facts::{PrNumber, Sha};
use drover_gate::TrainSettings;
use serde::{Deserialize, Serialize};

/// A pull request at one head. A push makes it another member, with no past.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Its number.
    pub number: PrNumber,
    /// The head that was judged.
    pub head: Sha,
}

/// What the results so far say about who breaks the tests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// They failed together, on top of what has landed since.
    suspects: Vec<Member>,
    /// The suspect that the log points to.
    likeliest: Option<Member>,
    failed_alone: Vec<Member>,
    red_tree: Option<Sha>,
    /// They ride no more in this train.
    excluded: Vec<Member>,
}

/// What a red batch proves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blame {
    /// Nothing yet.
    Nobody,
    /// This member has failed twice, the last time alone on a green base.
    Member(Member),
    /// The base has failed twice by itself.
    Base,
}

impl Search {
    /// The batches to test now. Each starts the next, so the shortest is first. An empty batch
    /// tests the base by itself.
    pub fn next(
        &self,
        queue: &[Member],
        is_base_green: bool,
        limits: TrainSettings,
    ) -> Vec<Vec<Member>> {
        let among =
            |some: &[Member]| Vec::from_iter(queue.iter().filter(|it| some.contains(it)).cloned());
        let (suspects, accused) = (among(&self.suspects), among(&self.failed_alone));
        let mut others = queue.to_vec();
        others.retain(|member| !accused.contains(member));
        others.truncate(limits.size.get());
        let lanes = limits.parallel.get();
        match (&suspects[..], accused.first()) {
            ([_, _, ..], _) => self.split(suspects, lanes),
            ([only], _) if !accused.contains(only) => vec![suspects],
            (_, Some(first)) if is_base_green => vec![vec![first.clone()]],
            // If the others land, the base is known to be green for no further run.
            (_, Some(_)) if others.is_empty() || accused.len() > 1 => vec![Vec::new()],
            _ => prefixes(&others, (1..=lanes).map(|part| (others.len() * part).div_ceil(lanes))),
        }
    }

    /// Takes in that `members` failed, as `tree`. `named` is the one that the log points to.
    pub fn failed(
        &mut self,
        members: &[Member],
        tree: &Sha,
        is_base_green: bool,
        named: Option<Member>,
    ) -> Blame {
        let is_repeat = self.red_tree.replace(tree.clone()).as_ref() == Some(tree);
        // A log that has misled once is not believed twice in a row.
        let has_misled = self.likeliest.take().is_some_and(|it| !members.contains(&it));
        self.likeliest = named.filter(|_| !has_misled);
        self.suspects = members.to_vec();
        match members {
            [] if is_repeat => Blame::Base,
            [only] if is_base_green && (is_repeat || self.failed_alone.contains(only)) => {
                self.exclude(only);
                Blame::Member(only.clone())
            }
            [only] => {
                self.failed_alone.retain(|member| member != only);
                self.failed_alone.push(only.clone());
                Blame::Nobody
            }
            _ => Blame::Nobody,
        }
    }

    /// Takes in that these are in the base.
    pub fn landed(&mut self, members: &[Member]) {
        self.suspects.retain(|member| !members.contains(member));
        self.failed_alone.retain(|member| !members.contains(member));
        self.likeliest.take_if(|member| members.contains(member));
    }

    /// Lets a member ride no more.
    pub fn exclude(&mut self, member: &Member) {
        self.landed(std::slice::from_ref(member));
        self.excluded.push(member.clone());
    }

    /// Whether it may ride no more.
    pub fn is_excluded(&self, member: &Member) -> bool {
        self.excluded.contains(member)
    }

    /// Whether a failure may be its doing.
    pub fn suspects(&self, member: &Member) -> bool {
        self.suspects.contains(member) || self.failed_alone.contains(member)
    }

    fn split(&self, mut suspects: Vec<Member>, lanes: usize) -> Vec<Vec<Member>> {
        let count = suspects.len();
        suspects.retain(|member| Some(member) != self.likeliest.as_ref());
        match suspects.len() < count {
            true => vec![suspects],
            false => prefixes(&suspects, (1..=lanes).map(|part| count * part / (lanes + 1))),
        }
    }
}

fn prefixes(members: &[Member], lengths: impl Iterator<Item = usize>) -> Vec<Vec<Member>> {
    let mut lengths: Vec<_> = lengths.filter(|length| *length > 0).collect();
    lengths.dedup();
    lengths.into_iter().map(|length| members[..length].to_vec()).collect()
}
