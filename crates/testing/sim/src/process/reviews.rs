//! The forge's conversation.

use drover_facts::{Activity, PrFacts, Sha, Thread};
use drover_forge::{FileDiff, PullCommit, ReadReviews, ReviewExtras, WriteComments, WriteReviews};

use super::forge::{Reply, unmodelled};
use super::{Process, Route};
use crate::world::{Author, Place, activity, points, sha, thread_of};

impl Process<'_> {
    fn post(&self, name: &str, pr: &PrFacts, place: Place, body: &str) -> Reply<Activity> {
        self.send(name, Route::Api, |state, is_acknowledged| {
            let before = state.world.pull(pr.number.0).clone();
            let entry = state.world.write(before.number, Author::Drover, place, body);
            let opening = body.lines().next().unwrap_or_default();
            state.note(format_args!("  post {} in {place:?}: {opening}", entry.id));
            state.oracle.on_post(self.runner, &before, (entry.id, place, body), is_acknowledged);
            if points(body).next().is_none() {
                state.oracle.on_record(self.runner, before.number);
            }
            activity(&before, &entry)
        })
    }
}

impl WriteComments for Process<'_> {
    fn post_comment(&self, pr: &PrFacts, body: &str) -> Reply<Activity> {
        self.post("comment", pr, Place::Conversation, body)
    }
}

impl WriteReviews for Process<'_> {
    fn reply(&self, pr: &PrFacts, thread: &Thread, body: &str) -> Reply<Activity> {
        self.post("reply", pr, Place::Thread(thread_of(&thread.id)), body)
    }

    fn resolve_threads(&self, ids: &[String]) -> Reply<Vec<Reply<()>>> {
        self.send("resolve", Route::Api, |state, _| {
            for pull in state.world.pulls.clone() {
                for (place, thread) in pull.threads.iter().enumerate() {
                    if !thread.is_resolved && ids.iter().any(|id| thread_of(id) == thread.id) {
                        state.oracle.on_resolve(self.runner, &pull, thread.id);
                        state.world.change(pull.number).threads[place].is_resolved = true;
                    }
                }
            }
            vec![Ok(()); ids.len()]
        })
    }

    fn set_body(&self, pr: &PrFacts, body: &str) -> Reply<()> {
        self.send("describe", Route::Api, |state, _| {
            state.oracle.on_description(pr.number.0, body);
            body.clone_into(&mut state.world.change(pr.number.0).body);
        })
    }

    fn edit_comment(&self, comment: &Activity, body: &str) -> Reply<()> {
        self.send("edit", Route::Api, |state, _| {
            let now = state.world.now;
            for pull in state.world.pulls.clone() {
                let mut entries = pull.entries.iter();
                if let Some(place) = entries.position(|entry| entry.id.to_string() == comment.id) {
                    state.oracle.on_record(self.runner, pull.number);
                    let entry = &mut state.world.change(pull.number).entries[place];
                    (entry.body, entry.edited_at) = (body.to_owned(), Some(now));
                }
            }
        })
    }

    fn request_review(&self, _: &PrFacts, _: &str) -> Reply<()> {
        unmodelled()
    }
}

impl ReadReviews for Process<'_> {
    fn pull_commits(&self, pr: &PrFacts) -> Reply<Vec<PullCommit>> {
        self.ask("commits", |state| {
            (state.world.pull(pr.number.0).commits.iter())
                .map(|(id, at)| PullCommit { sha: sha(*id), committed_at: Some(*at) })
                .collect()
        })
    }

    fn review_extras(&self, _: &PrFacts) -> Reply<ReviewExtras> {
        unmodelled()
    }

    fn variable(&self, _: &str) -> Reply<Option<String>> {
        unmodelled()
    }

    fn team_members(&self, _: &str) -> Reply<Vec<String>> {
        unmodelled()
    }

    fn file_at(&self, _: &Sha, _: &str) -> Reply<Option<Vec<u8>>> {
        unmodelled()
    }

    fn diff(&self, _: &PrFacts) -> Reply<Vec<FileDiff>> {
        unmodelled()
    }
}
