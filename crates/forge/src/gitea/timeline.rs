//! What has been done to a pull request.

use drover_facts::{AutoMerge, Change, Event, PrFacts, PrNumber, Push, Sha, Time, build};
use serde::Deserialize;

use super::{Gitea, wire};
use crate::ForgeError;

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

/// The body of the entry for a push.
#[derive(Deserialize)]
struct Pushed {
    commit_ids: Vec<Sha>,
}

impl Gitea {
    /// Asked for no page, Gitea sends all of it.
    fn timeline(&self, number: PrNumber) -> Result<Vec<Entry>, ForgeError> {
        let request = self.get(&["issues", &number.to_string(), "timeline"]);
        self.read::<Option<Vec<Entry>>>(&request).map(Option::unwrap_or_default)
    }

    pub(crate) fn pushes(&self, pr: &PrFacts) -> Result<Vec<Push>, ForgeError> {
        let entries = self.timeline(pr.number)?;
        // The commits that it was opened with are entered a moment after its first labels.
        let is_opening = !entries.iter().any(|entry| entry.kind == "change_target_branch");
        let mut opened_at = pr.created_at.filter(|_| is_opening);
        let push = |Entry { user, created_at, details, .. }| {
            let at = opened_at.take().unwrap_or(created_at);
            let head = serde_json::from_str::<Pushed>(&details.body)
                .ok()
                .and_then(|mut it| it.commit_ids.pop());
            build!(Push { by: wire::actor(user.as_ref()), at, head: head.unwrap_or_default() })
        };
        Ok(entries.into_iter().filter(|entry| entry.kind == "pull_push").map(push).collect())
    }

    pub(super) fn add_timeline(&self, facts: &mut PrFacts, number: PrNumber) {
        let entries = match self.timeline(number) {
            Ok(entries) => entries,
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
