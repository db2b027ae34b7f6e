//! `pr-comment`.

use std::path::Path;

use drover_facts::{PrNumber, format_time};
use drover_forge::Scope;
use drover_locate::Pull;
use schemars::JsonSchema;
use serde::Serialize;

use crate::client::Client;
use crate::error::Error;

/// What was posted, or would be.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the names say it")]
pub enum CommentAnswer {
    Posted {
        number: PrNumber,
        id: String,
        /// The time that the forge gave it.
        created_at: String,
        url: Option<String>,
    },
    Rehearsed {
        number: PrNumber,
        dry_run: bool,
        body: String,
        #[serde(skip)]
        page: String,
    },
}

impl Client {
    /// Posts `body`, and records it as our own in `cursor_dir` or the usual place.
    pub fn comment(
        &self,
        pull: &Pull,
        body: &str,
        cursor_dir: Option<&Path>,
        dry_run: bool,
    ) -> Result<CommentAnswer, Error> {
        if body.trim().is_empty() {
            return Err(Error::Usage("the comment is empty; give its text".to_owned()));
        }
        let (number, facts) = (pull.number, pull.read(Scope::Conversation)?);
        if dry_run {
            return Ok(CommentAnswer::Rehearsed {
                number,
                dry_run,
                body: body.to_owned(),
                page: facts.url,
            });
        }
        let posted =
            self.responder(&pull.origin, cursor_dir)?.post(&facts, body).map_err(Error::from);
        let posted =
            posted.inspect_err(self.refusal(Some(&pull.origin.repo), Some(number), false))?;
        let created_at = posted.at.map(format_time).unwrap_or_default();
        Ok(CommentAnswer::Posted { number, id: posted.id, created_at, url: posted.url })
    }
}
