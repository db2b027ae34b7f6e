//! What one call remembers between readings.

use std::collections::BTreeMap;

use drover_classify::{StackHold, stack_hold};
use drover_facts::{PrNumber, Sha};

use crate::landing::Landing;
use crate::plan::{Candidate, Standing, Turn, plan_lanes};
use crate::queue;
use crate::status::Status;
use crate::step::MergeStep;
use crate::view::View;

pub(crate) struct Progress<'a> {
    numbers: &'a [PrNumber],
    tell: &'a dyn Fn(&Landing),
    landings: BTreeMap<PrNumber, Landing>,
    /// Each one's base, and how it stood there when it could last be read.
    standings: BTreeMap<PrNumber, (String, Standing)>,
    /// Those seen in the queue: the head, and how often it had left the queue by then.
    queued: BTreeMap<PrNumber, (Option<Sha>, usize)>,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(numbers: &'a [PrNumber], tell: &'a dyn Fn(&Landing)) -> Self {
        Self {
            numbers,
            tell,
            landings: BTreeMap::new(),
            standings: BTreeMap::new(),
            queued: BTreeMap::new(),
        }
    }

    pub(crate) fn record(&mut self, landing: Landing, standing: Standing) {
        (self.tell)(&landing);
        match &landing.facts {
            Some(facts) => {
                _ = self.standings.insert(landing.number, (facts.base_ref.clone(), standing))
            }
            // One that cannot be read for a moment keeps its place.
            None if landing.status.may_move() => {}
            None => _ = self.standings.remove(&landing.number),
        }
        self.landings.insert(landing.number, landing);
    }

    /// Those that can still move. A layer cannot if one beneath it has stopped short.
    pub(crate) fn unfinished(&self) -> Vec<PrNumber> {
        let has_stopped = |it: &Landing| it.status > Status::Ready && !it.status.may_move();
        let can_move = |landing: &Landing| match landing.facts.as_deref().and_then(stack_hold) {
            Some(StackHold::LowerOpen(lowest))
                if self.landings.get(&lowest.number).is_some_and(has_stopped) =>
            {
                false
            }
            _ => landing.status.may_move(),
        };
        let numbers = self.numbers.iter().copied();
        numbers.filter(|it| self.landings.get(it).is_none_or(can_move)).collect()
    }

    /// Those that wait in line.
    pub(crate) fn in_line(&self) -> Vec<PrNumber> {
        let (turns, mut line) = (self.turns(), self.unfinished());
        line.retain(|number| matches!(turns.get(number), Some(Turn::After(_))));
        line
    }

    /// Those that can move, and do not wait in line.
    pub(crate) fn due(&self) -> Vec<PrNumber> {
        let (turns, mut due) = (self.turns(), self.unfinished());
        due.retain(|number| !matches!(turns.get(number), Some(Turn::After(_))));
        due
    }

    pub(crate) fn turns(&self) -> BTreeMap<PrNumber, Turn> {
        let candidate = |&number: &PrNumber| match self.standings.get(&number) {
            Some((base, standing)) => Candidate { number, base, standing: *standing },
            None => Candidate { number, base: "", standing: Standing::Aside },
        };
        let candidates: Vec<_> = self.numbers.iter().map(candidate).collect();
        candidates.iter().map(|it| it.number).zip(plan_lanes(&candidates)).collect()
    }

    /// The landings in the order given. Each one in line is told whom it waits for.
    pub(crate) fn finish(mut self) -> Vec<Landing> {
        for (number, turn) in self.turns() {
            let why = match turn {
                Turn::After(front) => format!("and #{front} is ahead of it in line"),
                Turn::AfterRedBase(red) => {
                    format!("which is red, as #{red} shows; next: mend it, and name the mend alone")
                }
                Turn::Go | Turn::Rest => continue,
            };
            if let Some((landing, (base, _))) =
                self.landings.get_mut(&number).zip(self.standings.get(&number))
            {
                landing.detail = format!("behind {base}, {why}");
            }
        }
        self.numbers.iter().filter_map(|number| self.landings.remove(number)).collect()
    }

    /// Notes that it is in the queue, having left it `removals` times at this head.
    pub(crate) fn see_queued(&mut self, number: PrNumber, head: Option<Sha>, removals: usize) {
        self.queued.insert(number, (head, removals));
    }

    /// A pull request that this call saw in the queue is followed out of it, and not put back.
    pub(crate) fn follow_queue(&mut self, view: &mut View) {
        let (number, head) = (view.judgement.facts.number, &view.judgement.facts.head_sha);
        let earlier = self.queued.get(&number).filter(|(queued_head, _)| queued_head == head);
        match (&view.step, earlier) {
            (MergeStep::Stop(Status::Queued, _), None) => {
                self.see_queued(number, head.clone(), view.removals.len());
            }
            (MergeStep::Stop(Status::Queued | Status::Merged, _) | MergeStep::Dequeue, _)
            | (_, None) => {}
            (step, Some((_, removals))) => match view.removals.iter().skip(*removals).last() {
                Some(removal) => {
                    let (status, detail) = queue::departure(removal);
                    view.step = MergeStep::Stop(status, detail);
                }
                None if matches!(step, MergeStep::Stop(..)) => {}
                None => {
                    let detail = "it has left the merge queue, and the forge has yet to say why";
                    view.step = MergeStep::Stop(Status::Waiting, detail.to_owned());
                }
            },
        }
    }
}
