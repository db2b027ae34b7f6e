//! What every tool has in common.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use drover_client::{Client, Error, Pull, Selection, input};
use drover_facts::{Sha, one_line};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::schema;

/// A tool's arguments, and its job. The type's own doc comment is what the model reads.
pub(super) trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;
    /// What its binary prints under `--json`.
    type Answer: Serialize + JsonSchema;

    fn run(self, call: &Call<'_>) -> Result<Self::Answer, Error>;

    /// What went wrong, although there is an answer.
    fn problems(_: &Self::Answer) -> Vec<String> {
        Vec::new()
    }
}

/// The most that a tool can change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Nothing,
    /// It adds something, and a second call may add it again or answer differently.
    Adds,
    /// It adds something, once however often it is called.
    AddsOnce,
    /// It does what cannot be undone.
    Destroys,
}

/// One call's surroundings.
pub(super) struct Call<'a> {
    pub(super) client: Client,
    pub(super) repo: Option<String>,
    pub(super) interval: Duration,
    /// Raised once the client has cancelled the call, or gone.
    pub(super) stop: &'a AtomicBool,
}

/// A tool as the server holds it.
pub(super) struct Offer {
    pub(super) listing: rmcp::model::Tool,
    pub(super) run: fn(&Call<'_>, JsonObject) -> CallToolResult,
}

/// A number, a URL, owner/repo#12 or a branch.
#[derive(JsonSchema)]
pub(super) struct Pr(String);

/// A commit id, of 7 or more digits.
#[derive(JsonSchema)]
#[schemars(with = "String")]
pub(super) struct Commit(pub(super) Sha);

impl Offer {
    pub(super) fn of<T: Tool>() -> Self {
        let (description, input) = schema::input::<T>();
        let hints = ToolAnnotations::new()
            .read_only(T::EFFECT == Effect::Nothing)
            .destructive(T::EFFECT == Effect::Destroys)
            .idempotent(matches!(T::EFFECT, Effect::Nothing | Effect::AddsOnce))
            .open_world(true);
        let listing = rmcp::model::Tool::new(T::NAME, description, input)
            .with_raw_output_schema(schema::output::<T::Answer>().into())
            .with_annotations(hints);
        let run = |call: &Call<'_>, arguments| {
            answer::<T>(call, arguments).unwrap_or_else(|error| failure(&error.to_string()))
        };
        Self { listing, run }
    }
}

fn answer<T: Tool>(call: &Call<'_>, mut arguments: JsonObject) -> Result<CallToolResult, Error> {
    // Some models write null for every argument that they do not use.
    arguments.retain(|_, value| !value.is_null());
    let tool: T = serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Error::Usage(format!("bad arguments: {error}")))?;
    let answer = tool.run(call)?;
    let value = serde_json::to_value(&answer).map_err(io::Error::from)?;
    let problems = T::problems(&answer);
    if problems.is_empty() {
        return Ok(CallToolResult::structured(value));
    }
    let mut result = CallToolResult::structured_error(value);
    result.content.insert(0, ContentBlock::text(one_line(&problems.join("; "))));
    Ok(result)
}

pub(super) fn failure(message: &str) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(one_line(message))])
}

impl Call<'_> {
    /// The pull request named, or else the current branch's.
    pub(super) fn pull(&self, pr: Option<Pr>) -> Result<Pull, Error> {
        let pull = self.client.locator.pull(pr.map(|pr| pr.0).as_deref(), self.repo.as_deref())?;
        Ok(self.ensure_wanted().map(|()| pull)?)
    }

    /// The pull requests named, or else every open one.
    pub(super) fn selection(&self, prs: Option<Pr>, repo: Option<String>) -> Selection {
        let names = prs.iter().flat_map(|prs| prs.0.split([' ', ',']));
        Selection {
            prs: names.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            repos: repo.or_else(|| self.repo.clone()).into_iter().collect(),
            ..Selection::default()
        }
    }

    pub(super) fn ensure_wanted(&self) -> io::Result<()> {
        match self.stop.load(Relaxed) {
            true => Err(io::Error::other("the call was cancelled")),
            false => Ok(()),
        }
    }
}

impl<'de> Deserialize<'de> for Pr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) if number.is_u64() => Ok(Self(number.to_string())),
            _ => Err(D::Error::custom("give a number, a URL, owner/repo#12 or a branch, as text")),
        }
    }
}

impl<'de> Deserialize<'de> for Commit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        input::commit(&String::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}
