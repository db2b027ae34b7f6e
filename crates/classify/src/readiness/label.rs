//! A label as the authority to merge. It covers the head that it was put on, and our updates of that.

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};

impl Assessment<'_> {
    pub(super) fn judge_label(&mut self) {
        let blocker =
            self.options.authority_label.as_deref().and_then(|label| self.lapse_of(label));
        self.blockers.extend(blocker);
    }

    fn lapse_of(&self, label: &str) -> Option<Blocker> {
        let facts = self.facts;
        let unread = Blocker::unread(Code::Incomplete, "the timeline", &facts.timeline);
        if let Some(unread) =
            unread.or(Blocker::unread(Code::Incomplete, "the pushes", &facts.pushes))
        {
            return Some(unread);
        }
        let Some(labelled_at) = facts.labelled_at(label) else {
            return Some(Blocker::person(
                Code::Held,
                format!("it lacks the label `{label}`"),
                format!("Label it `{label}`"),
            ));
        };
        // Forges keep whole seconds. Only the first push is known to precede a label of its second.
        let pushes = facts.pushes.seen();
        let mut later = pushes
            .iter()
            .enumerate()
            .filter(|(place, it)| it.at > labelled_at || it.at == labelled_at && *place > 0);
        if let Some((_, push)) = later.rfind(|(_, it)| !it.is_our_update) {
            let who = push.by.as_ref().map_or("somebody", |it| &it.login);
            let detail =
                format!("{who} pushed {} after it was labelled `{label}`", push.head.short());
            return Some(Blocker::person(
                Code::Held,
                detail,
                format!("Read that push, then take `{label}` off and put it on again"),
            ));
        }
        let is_listed = pushes.last().map(|push| &push.head) == facts.head_sha.as_ref();
        let unlisted = Blocker::wait(
            Code::Incomplete,
            "the forge does not yet say who pushed its head",
            "Ask again",
        );
        (!is_listed).then(|| {
            unlisted.overdue_after(
                chrono::TimeDelta::days(1),
                facts.updated_at,
                self.now,
                "Merge it by hand",
            )
        })
    }
}
