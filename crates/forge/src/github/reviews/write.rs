//! Replies, resolving, edits and requests.

use drover_facts::{Activity, ActivityKind, PrFacts, ReviewState, Thread, Time, build};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::ForgeError;
use crate::github::GitHub;
use crate::github::graphql::Call;
use crate::http::{Method, Pace, Request};

/// GitHub stops a request after ten seconds, and runs its mutations one after another.
const THREADS_PER_REQUEST: usize = 25;

const REPLY: &str = "mutation Reply($thread: ID!, $body: String!) {
    addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $thread, body: $body}) {
        comment { id url body state createdAt pullRequestReview { id state } }
    }
}";
const UNRESOLVE: &str = "mutation Unresolve($thread: ID!) {
  unresolveReviewThread(input: {threadId: $thread}) { thread { id } }
}";
const SET_BODY: &str = "mutation SetBody($id: ID!, $body: String!) {
    updatePullRequest(input: {pullRequestId: $id, body: $body}) { pullRequest { id } }
}";
const EDIT_COMMENT: &str = "mutation EditComment($id: ID!, $body: String!) {
    updateIssueComment(input: {id: $id, body: $body}) { issueComment { id } }
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Posted {
    id: String,
    url: String,
    body: String,
    state: String,
    created_at: Time,
    pull_request_review: Option<Wrapper>,
}

#[derive(Deserialize)]
struct Wrapper {
    id: String,
    state: String,
}

impl GitHub {
    pub(crate) fn open_thread(
        &self,
        pr: &PrFacts,
        path: &str,
        body: &str,
    ) -> Result<Activity, ForgeError> {
        #[derive(Deserialize)]
        struct Opened {
            node_id: String,
            html_url: String,
            body: String,
            created_at: Time,
        }
        let order =
            json!({ "body": body, "commit_id": pr.head_sha, "path": path, "subject_type": "file" });
        let request =
            self.change(Method::POST, &["pulls", &pr.number.to_string(), "comments"], order);
        let opened: Opened =
            self.http.send(&Request { pace: Pace::Post, ..request })?.success()?.json()?;
        Ok(build!(Activity {
            id: opened.node_id,
            kind: ActivityKind::ReviewComment,
            by_viewer: true,
            at: Some(opened.created_at),
            body: opened.body,
            url: Some(opened.html_url),
        }))
    }

    pub(crate) fn reply(
        &self,
        _: &PrFacts,
        thread: &Thread,
        body: &str,
    ) -> Result<Activity, ForgeError> {
        let call = Call::post("Reply", REPLY, json!({ "thread": thread.id, "body": body }));
        let posted: Posted =
            self.graphql(&call)?.whole("/addPullRequestReviewThreadReply/comment")?;
        let review = posted.pull_request_review;
        let review_state = match posted.state.as_str() {
            "PENDING" => Some(ReviewState::Pending),
            _ => review.as_ref().map(|review| review.state.clone().into()),
        };
        Ok(build!(Activity {
            id: posted.id,
            kind: ActivityKind::ReviewComment,
            by_viewer: true,
            at: Some(posted.created_at),
            body: posted.body,
            review_state,
            review_id: review.map(|review| review.id),
            thread_id: Some(thread.id.clone()),
            url: Some(posted.url),
        }))
    }

    pub(crate) fn resolve_threads(
        &self,
        _: &PrFacts,
        ids: &[String],
    ) -> Result<Vec<Result<(), ForgeError>>, ForgeError> {
        let mut outcomes = Vec::new();
        for batch in ids.chunks(THREADS_PER_REQUEST) {
            outcomes.extend(self.resolve_batch(batch)?);
        }
        Ok(outcomes)
    }

    pub(crate) fn unresolve_thread(&self, _: &PrFacts, thread: &Thread) -> Result<(), ForgeError> {
        let call = Call::write("Unresolve", UNRESOLVE, json!({ "thread": thread.id }));
        self.graphql(&call)?.whole::<IgnoredAny>("").map(drop)
    }

    pub(crate) fn set_body(&self, pr: &PrFacts, body: &str) -> Result<(), ForgeError> {
        let call = Call::write("SetBody", SET_BODY, json!({ "id": pr.node_id, "body": body }));
        self.graphql(&call)?.whole::<IgnoredAny>("").map(drop)
    }

    pub(crate) fn edit_comment(&self, comment: &Activity, body: &str) -> Result<(), ForgeError> {
        let variables = json!({ "id": comment.id, "body": body });
        let call = Call::write("EditComment", EDIT_COMMENT, variables);
        self.graphql(&call)?.whole::<IgnoredAny>("").map(drop)
    }

    pub(crate) fn request_review(&self, pr: &PrFacts, login: &str) -> Result<(), ForgeError> {
        let path = ["pulls", &pr.number.to_string(), "requested_reviewers"];
        let request = self.change(Method::POST, &path, json!({ "reviewers": [login] }));
        self.http.send(&request)?.success().map(drop)
    }

    fn resolve_batch(&self, ids: &[String]) -> Result<Vec<Result<(), ForgeError>>, ForgeError> {
        let aliases: Vec<String> = (0..ids.len()).map(|place| format!("t{place}")).collect();
        let declared: Vec<String> = aliases.iter().map(|alias| format!("${alias}: ID!")).collect();
        let field = |alias| {
            format!(
                "{alias}: resolveReviewThread(input: {{threadId: ${alias}}}) {{ thread {{ isResolved }} }}\n"
            )
        };
        let fields: String = aliases.iter().map(field).collect();
        let operation = format!("mutation Resolve({}) {{\n{fields}}}", declared.join(", "));
        let variables: Map<String, Value> =
            aliases.iter().cloned().zip(ids.iter().map(|id| id.as_str().into())).collect();
        let answer = self.graphql(&Call::write("Resolve", &operation, variables.into()))?;
        let outcome = |alias: &String| {
            if answer.data[alias]["thread"]["isResolved"] == true {
                return Ok(());
            }
            let problem = answer.problems.iter().find(|it| it.path.first() == Some(alias));
            let unsaid = || ForgeError::Rejected("the forge left it unresolved".to_owned());
            Err(problem.map_or_else(unsaid, |problem| problem.error.clone()))
        };
        Ok(aliases.iter().map(outcome).collect())
    }
}
