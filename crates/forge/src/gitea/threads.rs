//! Threads, which Gitea does not have: they are the inline comments on one path, side and line.

use std::collections::{HashMap, HashSet};

use drover_facts::{Activity, Thread, build};

/// An inline comment, with what decides its thread.
pub(super) struct Inline {
    pub(super) entry: Activity,
    /// The path, and the line on the new and on the old side.
    pub(super) place: (String, u64, u64),
    /// Whether someone resolved the conversation at this comment.
    pub(super) is_marked_resolved: bool,
    /// Whether our side wrote it, in a review that is only a wrapper.
    pub(super) is_our_reply: bool,
}

/// Groups comments that are in order, and names each one's thread. Drafts belong to none.
///
/// Gitea resolves one review's part of a line at a time, by marking its first comment. A thread is
/// resolved when every part is, so that a new finding is not hidden by an old one on its line.
/// A reply made through the API is a part of its own, and needs no mark.
pub(super) fn group(comments: &mut [Inline]) -> Vec<Thread> {
    let mut threads = Vec::new();
    let mut thread_at = HashMap::new();
    let mut parts = HashSet::new();
    for comment in comments.iter_mut().filter(|comment| !comment.entry.is_draft()) {
        let index = *thread_at.entry(comment.place.clone()).or_insert_with(|| {
            threads.push(build!(Thread {
                id: comment.entry.id.clone(),
                is_resolved: comment.is_marked_resolved,
                location: comment.entry.location.clone().unwrap_or_default(),
            }));
            threads.len() - 1
        });
        let thread = &mut threads[index];
        if parts.insert((index, comment.entry.review_id.clone())) && !comment.is_our_reply {
            thread.is_resolved &= comment.is_marked_resolved;
        }
        comment.entry.thread_id = Some(thread.id.clone());
    }
    threads
}
