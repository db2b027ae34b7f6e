//! Comments, merges and the writes around them.

use drover_facts::{Activity, MergeMethod, PrFacts, PrNumber, PrState, Sha};
use serde_json::{Value, json};

use super::{Gitea, activity};
use crate::http::{Method, Reply, Request};
use crate::{ForgeError, WriteError};

const ALREADY_MERGED: &str = "the pull request is already merged";
const STILL_CHECKING: &str = "Gitea is still checking the pull request, or has found a conflict";

impl Gitea {
    pub(crate) fn post_comment(&self, pr: &PrFacts, body: &str) -> Result<Activity, ForgeError> {
        let path = ["issues", &pr.number.to_string(), "comments"];
        let reply = self.write(Method::POST, &path, Some(json!({"body": body})))?;
        if reply.status == 404 {
            return Err(self.no_pull(pr.number));
        }
        let mut posted = activity::comment(&reply.success()?.json()?);
        posted.by_viewer = true;
        Ok(posted)
    }

    pub(crate) fn merge(
        &self,
        pr: &PrFacts,
        head: &Sha,
        method: MergeMethod,
    ) -> Result<(), WriteError> {
        // To Gitea an empty pin is no pin.
        if head.as_str().is_empty() {
            return Err(WriteError::HeadMoved);
        }
        // Of two merge commits, the second fails by itself.
        if method == MergeMethod::Merge {
            return self.send_merge(pr, head, method, "");
        }
        self.with_claim(pr.number, || self.merge_claimed(pr, head, method))
    }

    fn merge_claimed(
        &self,
        pr: &PrFacts,
        head: &Sha,
        method: MergeMethod,
    ) -> Result<(), WriteError> {
        let pull = self.pull(pr.number)?;
        if pull.state() == PrState::Merged {
            return Err(WriteError::NotNow(ALREADY_MERGED.to_owned()));
        }
        if method != MergeMethod::Squash || pull.state() != PrState::Open {
            return self.send_merge(pr, head, method, "");
        }
        if pull.head.sha != *head {
            return Err(WriteError::HeadMoved);
        }
        if let Some(squash) = self.earlier_squash(&pull)? {
            let (base, squash) = (&pull.base.branch, squash.short());
            let cure = "close it, or retitle it to merge it again";
            return Err(WriteError::Refused(format!(
                "{base} already holds its squash, {squash}; {cure}"
            )));
        }
        self.send_merge(pr, head, method, &self.squash_body(pr, head, &pull.base.sha)?)
    }

    fn send_merge(
        &self,
        pr: &PrFacts,
        head: &Sha,
        method: MergeMethod,
        body: &str,
    ) -> Result<(), WriteError> {
        let order = json!({
            "Do": method.as_str(),
            "head_commit_id": head,
            "MergeMessageField": body,
            // Left out, this would follow the repository's default.
            "delete_branch_after_merge": false,
        });
        let url = self.url(&["pulls", &pr.number.to_string(), "merge"]);
        let reply = self
            .http
            .send(&Request { is_slow: true, ..Request::write(Method::POST, url, Some(order)) });
        let outcome = reply.map_err(Into::into).and_then(|reply| accepted(&reply, merge_refusal));
        outcome.map_err(|error| {
            self.lasting_cause(pr, head, &error).map_or(error, WriteError::Refused)
        })
    }

    pub(crate) fn dequeue(&self, _: &PrFacts) -> Result<(), WriteError> {
        Ok(())
    }

    pub(crate) fn enqueue(&self, _: &PrFacts, _: &Sha) -> Result<(), WriteError> {
        Err(ForgeError::Unsupported("queue a merge").into())
    }

    pub(crate) fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError> {
        // Gitea takes no pin here, so the head is checked a moment before.
        let pull = self.pull(pr.number)?;
        if pull.state() != PrState::Open {
            return Err(WriteError::Refused("the pull request is no longer open".to_owned()));
        }
        if pull.head.sha != *head {
            return Err(WriteError::HeadMoved);
        }
        // With nothing to merge, Gitea would answer 500.
        if self.count_commits(&pull.base.sha, head)? == Some(0) {
            return Ok(());
        }
        if pull.has_no_branch() {
            let why = "it was pushed with AGit and has no branch, so only its author's push can update it";
            return Err(WriteError::Refused(why.to_owned()));
        }
        let url = self.url(&["pulls", &pr.number.to_string(), "update"]);
        let request = Request::write(Method::POST, url, None).query("style", "merge");
        accepted(&self.http.send(&Request { is_slow: true, ..request })?, |status, message| {
            match status {
                409 if message.contains("conflict") => Some(WriteError::Conflict),
                _ => None,
            }
        })
    }

    pub(crate) fn close_pull(&self, number: PrNumber) -> Result<(), WriteError> {
        let change = Some(json!({"state": "closed"}));
        accepted(&self.write(Method::PATCH, &["pulls", &number.to_string()], change)?, |_, _| None)
    }

    pub(crate) fn mark_merged(&self, pr: &PrFacts, commit: &Sha) -> Result<(), WriteError> {
        let order = Some(json!({"Do": "manually-merged", "MergeCommitID": commit}));
        match accepted(
            &self.write(Method::POST, &["pulls", &pr.number.to_string(), "merge"], order)?,
            merge_refusal,
        ) {
            Err(WriteError::NotNow(reason)) if reason == ALREADY_MERGED => Ok(()),
            outcome => outcome,
        }
    }

    pub(crate) fn retarget(&self, number: PrNumber, base: &str) -> Result<(), WriteError> {
        let change = Some(json!({"base": base}));
        let reply = self.write(Method::PATCH, &["pulls", &number.to_string()], change)?;
        accepted(&reply, |_, _| None)
    }

    pub(crate) fn delete_branch(&self, name: &str, tip: &Sha) -> Result<(), WriteError> {
        // Gitea takes no pin here either.
        let Some(branch) = self.find_branch(name)? else { return Ok(()) };
        if branch.commit.id != *tip {
            return Err(WriteError::HeadMoved);
        }
        let reply = self.write(Method::DELETE, &["branches", name], None)?;
        if reply.status == 404 {
            return Ok(());
        }
        accepted(&reply, |status, message| {
            let is_guarded = message.contains("default") || message.contains("protected");
            (status == 403 && is_guarded).then(|| WriteError::Refused(message.to_owned()))
        })
    }

    /// Gitea words two lasting refusals as passing ones, which would be waited on for ever.
    fn lasting_cause(&self, pr: &PrFacts, head: &Sha, error: &WriteError) -> Option<String> {
        match error {
            WriteError::NotNow(reason) if reason == STILL_CHECKING => {
                let is_empty = self.count_commits(head, pr.base_sha.as_ref()?) == Ok(Some(0));
                is_empty
                    .then(|| format!("{} has all its commits already, so close it", pr.base_ref))
            }
            // A 500, whose message only admins see.
            WriteError::Forge(ForgeError::Interrupted(_)) => {
                let request = self.get(&["issues", &pr.number.to_string(), "dependencies"]);
                let issues: Vec<Value> = self.http.fetch(&request.query("limit", 50)).ok()??;
                let open = issues.iter().find(|issue| issue["state"] == "open")?;
                Some(format!("it depends on {}, which is open", open["html_url"].as_str()?))
            }
            _ => None,
        }
    }

    fn write(
        &self,
        method: Method,
        path: &[&str],
        body: Option<Value>,
    ) -> Result<Reply, ForgeError> {
        self.http.send(&Request::write(method, self.url(path), body))
    }
}

/// `explain` knows the refusals of one write; any other is taken to last.
fn accepted(
    reply: &Reply,
    explain: impl Fn(u16, &str) -> Option<WriteError>,
) -> Result<(), WriteError> {
    if (200..300).contains(&reply.status) {
        return Ok(());
    }
    Err(explain(reply.status, &reply.message()).unwrap_or_else(|| match reply.refusal() {
        ForgeError::Rejected(reason) => WriteError::Refused(reason),
        other => other.into(),
    }))
}

fn merge_refusal(status: u16, message: &str) -> Option<WriteError> {
    let says = |words| message.contains(words);
    let not_now = |reason: &str| Some(WriteError::NotNow(reason.to_owned()));
    match status {
        409 if says("head out of date") => Some(WriteError::HeadMoved),
        409 if says("cannot lock ref") || says("push out of date") => {
            not_now("the base moved during the merge")
        }
        // The body is git's own output, with no message.
        409 if message.is_empty() => Some(WriteError::Conflict),
        405 if says("is behind the base") => Some(WriteError::OutOfDate),
        405 if says("try again later") => not_now(STILL_CHECKING),
        // By whom, and at which head, is for the next read to tell.
        405 if says("already merged") => not_now(ALREADY_MERGED),
        404 => Some(WriteError::Refused("the pull request is closed or gone".to_owned())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test cannot make a real server lose these races on demand.
    #[test]
    fn a_lost_race_is_told_from_a_hooks_refusal() {
        let locked = "PushRejected with remote message: error: cannot lock ref 'refs/heads/main'";
        let declined = "PushRejected with remote message: pre-receive hook declined";
        assert!(matches!(merge_refusal(409, locked), Some(WriteError::NotNow(_))));
        assert!(matches!(
            merge_refusal(409, "merge push out of date"),
            Some(WriteError::NotNow(_))
        ));
        assert_eq!(merge_refusal(409, ""), Some(WriteError::Conflict));
        assert_eq!(merge_refusal(409, declined), None);
    }
}
