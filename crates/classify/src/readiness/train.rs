//! What a train adds: its batches merge only through it, and one that it ejected needs work.

use drover_facts::{Activity, PrFacts, Sha};
use drover_review::find_note;

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use super::options::Role;

/// The topic of the note by which a train ejects this head.
pub fn ejection_topic(head: &Sha) -> String {
    format!("train-ejected-{head}")
}

/// The note by which a train has ejected the present head, if one has.
pub fn ejection(facts: &PrFacts) -> Option<&Activity> {
    find_note(facts, &ejection_topic(facts.head_sha.as_ref()?))
}

impl Assessment<'_> {
    pub(super) fn judge_train(&mut self) {
        let (facts, role) = (self.facts, self.options.role);
        if role == Role::Batch {
            // Its members were each reviewed on their own pages.
            let reviews =
                [Code::ReviewerPending, Code::FindingsUnanswered, Code::ThreadsUnresolved];
            self.blockers.retain(|blocker| !reviews.contains(&blocker.code));
        } else if facts.is_batch() {
            let remedy = "Run pr-train, which lands it or removes it";
            self.blockers.push(Blocker::person(Code::Held, "it is a batch of pr-train", remedy));
        } else if let Some(note) = ejection(facts).filter(|_| role == Role::Alone) {
            let detail = format!("it failed twice in a train, on top of {}", facts.base_ref);
            let remedy = "Merge the base in, and fix what the train's comment shows";
            self.blockers
                .push(Blocker::work(Code::ChecksFailed, detail, remedy).at(note.url.as_ref()));
        }
    }
}
