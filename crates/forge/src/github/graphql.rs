//! Sends GraphQL, and sorts out the errors that come inside a 200.

use std::sync::PoisonError;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::GitHub;
use super::document::{LATE_FIELDS, assemble};
use crate::ForgeError;
use crate::http::{Method, Pace, Reply, Request, Retry, TOO_QUICKLY};

/// One GraphQL request.
pub(super) struct Call<'a> {
    pub(super) name: &'static str,
    pub(super) operation: &'a str,
    /// `owner` and `name` are added where the operation declares them.
    pub(super) variables: Value,
    /// Whether it posts something, which GitHub limits more tightly than other writes.
    pub(super) posts: bool,
    /// Fields that this call has no use for.
    pub(super) omitted: &'a [&'static str],
    pub(super) retry: Retry,
}

impl<'a> Call<'a> {
    pub(super) fn read(name: &'static str, operation: &'a str, variables: Value) -> Self {
        Self { name, operation, variables, posts: false, omitted: &[], retry: Retry::Read }
    }

    pub(super) fn write(name: &'static str, operation: &'a str, variables: Value) -> Self {
        Self { retry: Retry::Write, ..Self::read(name, operation, variables) }
    }

    pub(super) fn post(name: &'static str, operation: &'a str, variables: Value) -> Self {
        Self { posts: true, ..Self::write(name, operation, variables) }
    }
}

/// Data and errors, which may come together.
pub(super) struct Answer {
    pub(super) data: Value,
    pub(super) problems: Vec<Problem>,
}

/// One entry of `errors`.
#[derive(Debug, Clone)]
pub(super) struct Problem {
    /// The fields that lead to it, without list indices.
    pub(super) path: Vec<String>,
    pub(super) is_not_found: bool,
    pub(super) error: ForgeError,
}

impl Answer {
    /// The value at a JSON pointer, provided that nothing went wrong.
    pub(super) fn whole<T: DeserializeOwned>(self, pointer: &str) -> Result<T, ForgeError> {
        match self.problems.first() {
            Some(problem) => Err(problem.error.clone()),
            None => decode(self.data.pointer(pointer).unwrap_or(&Value::Null)),
        }
    }
}

pub(super) fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, ForgeError> {
    T::deserialize(value).map_err(|error| ForgeError::Malformed(error.to_string()))
}

impl GitHub {
    /// Runs a call, leaving out the fields that this host turns out to lack.
    pub(super) fn graphql(&self, call: &Call<'_>) -> Result<Answer, ForgeError> {
        loop {
            let omitted = [call.omitted, &self.lacked_fields()].concat();
            let request = self.graphql_request(call, &assemble(call.operation, &omitted));
            let answer = self.http.exchange(&request, |reply| open(reply, call.retry))?;
            if !answer.data.is_null() {
                return self.with_repository(answer);
            }
            let lacked = LATE_FIELDS.iter().filter(|(field, line)| {
                !omitted.contains(line) && answer.problems.iter().any(|it| it.names(field))
            });
            let lacked: Vec<_> = lacked.map(|(_, line)| *line).collect();
            if lacked.is_empty() {
                let no_data = ForgeError::Malformed("it holds no data".to_owned());
                return Err(answer.problems.into_iter().next().map_or(no_data, |it| it.error));
            }
            self.lacked.lock().unwrap_or_else(PoisonError::into_inner).extend(lacked);
        }
    }

    pub(super) fn lacked_fields(&self) -> Vec<&'static str> {
        self.lacked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn graphql_request(&self, call: &Call<'_>, document: &str) -> Request {
        let mut variables = call.variables.as_object().cloned().unwrap_or_default();
        variables.insert("owner".to_owned(), self.repo.owner().into());
        variables.insert("name".to_owned(), self.repo.name().into());
        variables.retain(|name, _| document.contains(&format!("${name}:")));
        let body = json!({ "query": document, "operationName": call.name, "variables": variables });
        let request = Request::write(Method::POST, self.graphql_url.clone(), Some(body));
        let pace = match call.retry {
            Retry::Write if call.posts => Pace::Post,
            Retry::Write => Pace::Write,
            _ => Pace::Free,
        };
        Request { pace, retry: call.retry, operation: Some(call.name), ..request }
            // Older Enterprise servers hide `mergeStateStatus` behind this preview.
            .header("accept", "application/vnd.github.merge-info-preview+json")
    }

    fn with_repository(&self, answer: Answer) -> Result<Answer, ForgeError> {
        if answer.data.get("repository") != Some(&Value::Null) {
            return Ok(answer);
        }
        let cause = answer.problems.into_iter().find(|problem| !problem.is_not_found);
        Err(cause.map_or(ForgeError::NoRepository(self.repo.to_string()), |cause| cause.error))
    }
}

impl Problem {
    /// Whether `field` is on the way to it.
    pub(super) fn is_under(&self, field: &str) -> bool {
        self.path.iter().any(|step| step == field)
    }

    /// Whether it says that the schema has no such field.
    fn names(&self, field: &str) -> bool {
        let ForgeError::Rejected(message) = &self.error else { return false };
        message.split(['\'', '"', '`']).any(|quoted| quoted == field)
    }
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    data: Value,
    errors: Option<Vec<WireError>>,
}

#[derive(Deserialize)]
struct WireError {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: Option<String>,
    path: Option<Vec<Value>>,
}

fn open(reply: Reply, retry: Retry) -> Result<Answer, ForgeError> {
    // GitHub reports what is missing inside a 200, so these come from something else.
    let is_misdirected = matches!(reply.status, 404 | 405 | 407);
    let reply = reply.success().map_err(|error| match is_misdirected {
        true => ForgeError::Rejected(format!(
            "{error}; check that the address is GitHub's API, and any proxy on the way"
        )),
        false => error,
    })?;
    let Envelope { data, errors } = reply.json()?;
    let problems: Vec<_> = errors.into_iter().flatten().map(|it| problem(it, &reply)).collect();
    // A fault with no path spoils everything. One with a path leaves the rest good, though a
    // caller that can shrink its request does better to ask again.
    let spoils = |problem: &&Problem| match problem.error {
        ForgeError::RateLimited(_) => true,
        ForgeError::Overloaded(_) if retry == Retry::Shrinkable => true,
        ForgeError::Overloaded(_) => problem.path.is_empty() || data.is_null(),
        _ => false,
    };
    match problems.iter().find(spoils) {
        Some(problem) => Err(problem.error.clone()),
        None => Ok(Answer { data, problems }),
    }
}

fn problem(wire: WireError, reply: &Reply) -> Problem {
    let message = wire.message.unwrap_or_else(|| "an error with no message".to_owned());
    let says = |words: &str| message.to_lowercase().contains(words);
    let kind = wire.kind.unwrap_or_default();
    let is_not_found = kind == "NOT_FOUND" || says("could not resolve to");
    let error = match kind.as_str() {
        "RATE_LIMITED" | "RATE_LIMIT" => reply.rate_limited(),
        _ if !is_not_found && (says("rate limit") || says(TOO_QUICKLY)) => reply.rate_limited(),
        "FORBIDDEN" | "INSUFFICIENT_SCOPES" => reply.forbidden(&message),
        _ if says("resource not accessible") => reply.forbidden(&message),
        "RESOURCE_LIMITS_EXCEEDED"
        | "MAX_NODE_LIMIT_EXCEEDED"
        | "TIMEOUT"
        | "INTERNAL"
        | "SERVICE_UNAVAILABLE" => ForgeError::Overloaded(message),
        _ if says("something went wrong") || says("request in time") => {
            ForgeError::Overloaded(message)
        }
        _ => ForgeError::Rejected(message),
    };
    let steps = wire.path.into_iter().flatten();
    Problem {
        path: steps.filter_map(|step| step.as_str().map(str::to_owned)).collect(),
        is_not_found,
        error,
    }
}
