//! Pinned writes, and the reading of GitHub's refusals.

use std::time::Instant;

use drover_facts::{MergeMethod, PrFacts, PrNumber, Sha};
use serde_json::{Value, json};

use crate::github::GitHub;
use crate::github::graphql::Call;
use crate::http::{Method, Reply};
use crate::{ForgeError, WriteError};

const ENQUEUE: &str = "mutation Enqueue($pull: ID!, $head: GitObjectID!) {
    enqueuePullRequest(input: {pullRequestId: $pull, expectedHeadOid: $head}) { mergeQueueEntry { position } }
}";
const DEQUEUE: &str = "mutation Dequeue($pull: ID!) {
  dequeuePullRequest(input: {id: $pull}) { clientMutationId }
}";
const REPOSITORY_ID: &str = "query RepositoryId($owner: String!, $name: String!) {
    repository(owner: $owner, name: $name) { id }
}";
const DELETE_REF: &str = "mutation DeleteRef($repository: ID!, $update: RefUpdate!) {
    updateRefs(input: {repositoryId: $repository, refUpdates: [$update]}) { clientMutationId }
}";

impl GitHub {
    pub(crate) fn merge(
        &self,
        pr: &PrFacts,
        head: &Sha,
        method: MergeMethod,
    ) -> Result<(), WriteError> {
        let number = pr.number.to_string();
        let mut body = json!({ "sha": head, "merge_method": method });
        if pr.stack.seen().native.is_some() {
            body["merge_action"] = "direct_merge".into();
            return self.merge_stacked(&number, head, body);
        }
        accepted(&self.http.send(&self.change(Method::PUT, &["pulls", &number, "merge"], body))?)
    }

    pub(crate) fn enqueue(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError> {
        let call = Call::write("Enqueue", ENQUEUE, json!({ "pull": pr.node_id, "head": head }));
        done_if(self.mutate(&call), "already in the queue")
    }

    pub(crate) fn dequeue(&self, pr: &PrFacts) -> Result<(), WriteError> {
        let call = Call::write("Dequeue", DEQUEUE, json!({ "pull": pr.node_id }));
        done_if(self.mutate(&call), "not in the queue")
    }

    fn mutate(&self, call: &Call<'_>) -> Result<(), WriteError> {
        match self.graphql(call).and_then(|answer| answer.whole::<Value>("")) {
            Ok(_) => Ok(()),
            Err(ForgeError::Rejected(message)) => refusal(message),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn update_branch(&self, pr: &PrFacts, head: &Sha) -> Result<(), WriteError> {
        let path = ["pulls", &pr.number.to_string(), "update-branch"];
        let body = json!({ "expected_head_sha": head });
        let reply = self.http.send(&self.change(Method::PUT, &path, body))?;
        done_if(accepted(&reply), "no new commits")
    }

    pub(crate) fn close_pull(&self, number: PrNumber) -> Result<(), WriteError> {
        let path = ["pulls", &number.to_string()];
        accepted(&self.http.send(&self.change(
            Method::PATCH,
            &path,
            json!({ "state": "closed" }),
        ))?)
    }

    /// GitHub notices by itself.
    pub(crate) fn mark_merged(&self, _: &PrFacts, _: &Sha) -> Result<(), WriteError> {
        Ok(())
    }

    pub(crate) fn retarget(&self, number: PrNumber, base: &str) -> Result<(), WriteError> {
        let path = ["pulls", &number.to_string()];
        accepted(&self.http.send(&self.change(Method::PATCH, &path, json!({ "base": base })))?)
    }

    pub(crate) fn delete_branch(&self, name: &str, tip: &Sha) -> Result<(), WriteError> {
        let call = Call::read("RepositoryId", REPOSITORY_ID, json!({}));
        let repository: String = self.graphql(&call)?.whole("/repository/id")?;
        let update = json!({
            "name": format!("refs/heads/{name}"),
            "beforeOid": tip,
            "afterOid": "0".repeat(tip.as_str().len()),
        });
        let variables = json!({ "repository": repository, "update": update });
        let answer = self.graphql(&Call::write("DeleteRef", DELETE_REF, variables));
        match answer.and_then(|answer| answer.whole::<Value>("")) {
            Ok(_) => return Ok(()),
            Err(error) if error.is_transient() && !error.may_have_landed() => Err(error)?,
            Err(_) => {}
        }
        // The refusal does not say whether the branch is gone, has moved, or the server is too old
        // for a guarded delete.
        match self.branch(name)? {
            None => Ok(()),
            Some(branch) if branch.tip != *tip => Err(WriteError::HeadMoved),
            Some(_) => {
                let path: Vec<_> =
                    ["git", "refs", "heads"].into_iter().chain(name.split('/')).collect();
                let reply = self.http.send(&self.change(Method::DELETE, &path, json!({})))?;
                done_if(accepted(&reply), "reference does not exist")
            }
        }
    }

    /// A layer of a native stack merges in the background, and is judged only after it is accepted.
    fn merge_stacked(&self, number: &str, head: &Sha, body: Value) -> Result<(), WriteError> {
        let mut reply =
            self.http.send(&self.change(Method::PUT, &["pulls", number, "merge-async"], body))?;
        let mut job: Value = reply.json().unwrap_or_default();
        // A conflict names the earlier request, which is the one to follow.
        let uuid = job["details"]["uuid"].as_str().map(str::to_owned);
        if job["details"]["expected_head_sha"].as_str().is_some_and(|pin| head.as_str() != pin) {
            return Err(WriteError::NotNow("a merge of another head is under way".to_owned()));
        }
        let (started, connection) = (Instant::now(), self.http.connection());
        loop {
            match (job["status"].as_str(), &uuid) {
                (Some("merged" | "enqueued"), _) => return Ok(()),
                (Some("failed"), _) => {
                    let message = job["details"]["message"].as_str();
                    return refusal(message.unwrap_or("the merge failed").to_owned());
                }
                (_, None) => return accepted(&reply),
                _ if started.elapsed() > connection.patience => {
                    return Err(ForgeError::Interrupted("the merge is still running".into()).into());
                }
                (_, Some(uuid)) => {
                    std::thread::sleep(connection.first_pause * 2);
                    reply = self.http.send(&self.get(&["pulls", number, "merge-async", uuid]))?;
                    if reply.status != 200 {
                        let cause = format!("the merge cannot be followed: {}", reply.refusal());
                        return Err(ForgeError::Interrupted(cause).into());
                    }
                    job = reply.json()?;
                }
            }
        }
    }
}

fn accepted(reply: &Reply) -> Result<(), WriteError> {
    match reply.status {
        200..300 => Ok(()),
        400 | 405 | 409 | 422 => refusal(reply.message()),
        // The pull request has just been read, so this is how GitHub words a lack of write access.
        404 => Err(reply.forbidden("GitHub answers 404 to a token that may not write here").into()),
        _ => Err(reply.refusal().into()),
    }
}

/// A refusal in these `words` means that this write, and no other, has nothing left to do.
fn done_if(outcome: Result<(), WriteError>, words: &str) -> Result<(), WriteError> {
    match outcome {
        Err(WriteError::Refused(why) | WriteError::NotNow(why))
            if why.to_lowercase().contains(words) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

/// GitHub gives passing and lasting refusals the same status, so only the words tell them apart.
fn refusal(message: String) -> Result<(), WriteError> {
    const HEAD_MOVED: [&str; 4] =
        ["head branch was modified", "expected head", "expectedheadoid", "head sha"];
    const PASSING: [&str; 5] = [
        "base branch was modified",
        "already in progress",
        "not mergeable",
        "mergeability",
        "try again",
    ];
    let words = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));

    Err(if says(&HEAD_MOVED) {
        WriteError::HeadMoved
    } else if says(&["merge conflict"]) {
        WriteError::Conflict
    } else if says(&["out of date", "not up to date"]) {
        WriteError::OutOfDate
    } else if says(&PASSING) {
        WriteError::NotNow(message)
    } else {
        WriteError::Refused(message)
    })
}
