//! Posts in the conversation.

use drover_facts::{Activity, PrFacts};
use serde_json::json;

use super::GitHub;
use super::graphql::Call;
use super::read::comment;
use crate::ForgeError;

const ADD_COMMENT: &str = "mutation AddComment($subject: ID!, $body: String!) {
    addComment(input: {subjectId: $subject, body: $body}) { commentEdge { node { ...CommentFacts } } }
}";

impl GitHub {
    pub(crate) fn post_comment(&self, pr: &PrFacts, body: &str) -> Result<Activity, ForgeError> {
        let variables = json!({ "subject": pr.node_id, "body": body });
        let answer = self.graphql(&Call::post("AddComment", ADD_COMMENT, variables))?;
        answer.whole("/addComment/commentEdge/node").map(comment)
    }
}
