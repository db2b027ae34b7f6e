//! What has been done to a pull request.

use drover_facts::{AutoMerge, Change, Event, PrFacts, PrNumber, Time, build};
use serde::Deserialize;

use super::{Gitea, wire};

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    user: Option<wire::User>,
    created_at: Time,
    #[serde(flatten)]
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    /// `1` where a label was added, and empty where it was removed.
    body: String,
    label: Option<wire::Label>,
    old_ref: String,
    old_title: String,
    new_title: String,
    assignee: Option<wire::User>,
    removed_assignee: bool,
}

impl Gitea {
    /// Asked for no page, Gitea sends all of it.
    pub(super) fn add_timeline(&self, facts: &mut PrFacts, number: PrNumber) {
        let request = self.get(&["issues", &number.to_string(), "timeline"]);
        let entries = match self.read::<Option<Vec<Entry>>>(&request) {
            Ok(entries) => entries.unwrap_or_default(),
            Err(error) => return error.mark(&mut facts.timeline),
        };
        for Entry { kind, user, created_at, details } in entries {
            let by = wire::actor(user.as_ref());
            match kind.as_str() {
                "pull_scheduled_merge" => facts.auto_merge = Some(build!(AutoMerge { by })),
                "pull_cancel_scheduled_merge" => facts.auto_merge = None,
                kind => facts
                    .timeline
                    .seen_mut()
                    .extend(change(kind, details).map(|it| Event::new(it, by, created_at))),
            }
        }
    }
}

fn change(kind: &str, it: Details) -> Option<Change> {
    match kind {
        "change_target_branch" => Some(Change::RetargetedFrom(it.old_ref)),
        "change_title" if is_draft(&it.old_title) && !is_draft(&it.new_title) => {
            Some(Change::ReadyForReview)
        }
        "label" if it.body == "1" => Some(Change::Labeled(it.label?.name)),
        "review_request" if !it.removed_assignee => {
            wire::actor(it.assignee.as_ref()).map(Change::ReviewRequested)
        }
        _ => None,
    }
}

fn is_draft(title: &str) -> bool {
    ["WIP:", "[WIP]"].iter().any(|mark| title.to_uppercase().starts_with(mark))
}
