//! What the caller has decided about each finding.

use std::collections::HashMap;

use drover_facts::one_line;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use strum::{AsRefStr, Display, EnumIter, IntoEnumIterator, VariantNames};

use crate::findings::Shown;
use crate::markdown::Text;

/// One row of a disposition file, or of a fixer's ledger.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Disposition {
    /// The finding's key.
    pub dedup_key: String,
    /// What became of it.
    pub verdict: FindingVerdict,
    /// The commit that fixed it, whole or by its first seven or more characters.
    pub commit_sha: Option<String>,
    /// What to tell the reviewer.
    pub reply_draft: Option<String>,
    /// What its writer had read. The row is refused if more than that waits for an answer.
    #[serde(skip)]
    pub shown: Option<Shown>,
    /// Whether it says nothing new, and only resolves the threads that it has already answered.
    #[serde(skip)]
    pub only_resolves: bool,
}

/// What became of a finding.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    serde::Deserialize,
    JsonSchema,
    AsRefStr,
    Display,
    EnumIter,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingVerdict {
    /// A commit fixes it.
    Fixed,
    /// A commit fixes it and goes further.
    Upgraded,
    /// It is wrong, for the reason in the reply.
    PushedBack,
    /// It is left undone, for the reason in the reply.
    Deferred,
    /// The code that it is about has gone.
    Stale,
}

/// Why a text is no disposition.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DispositionError {
    /// It is not JSON, or holds no rows.
    #[error(
        "{0}; write an array of {{dedup_key, verdict, commit_sha, reply_draft}}, or [] for none"
    )]
    Shape(String),
    /// One row is wrong.
    #[error("row {row}{}: {problem}", .key.as_ref().map(|key| format!(" (`{}`)", one_line(key))).unwrap_or_default())]
    Row {
        /// Its place, counted from 1.
        row: usize,
        /// Its key, if it has one.
        key: Option<String>,
        /// What is wrong.
        problem: RowProblem,
    },
}

/// What is wrong with one row.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RowProblem {
    /// It is a number, a text or a list.
    #[error("expected an object")]
    NotAnObject,
    /// It has no key.
    #[error("`dedup_key` is missing; copy it from pr-feedback")]
    NoKey,
    /// It has no verdict.
    #[error("`verdict` is missing; use one of {}", FindingVerdict::VARIANTS.join(", "))]
    NoVerdict,
    /// Its verdict is not one of the five.
    #[error("`{}` is no verdict; use one of {}", one_line(.0), FindingVerdict::VARIANTS.join(", "))]
    UnknownVerdict(String),
    /// This field is not text.
    #[error("`{0}` must be text in quotes")]
    NotText(&'static str),
    /// This earlier row says something else of the same finding.
    #[error("row {0} has the same key and differs; keep one")]
    Contradicts(usize),
}

impl Disposition {
    /// A row with no commit and no reply.
    pub fn new(dedup_key: impl Into<String>, verdict: FindingVerdict) -> Self {
        Self {
            dedup_key: dedup_key.into(),
            verdict,
            commit_sha: None,
            reply_draft: None,
            shown: None,
            only_resolves: false,
        }
    }

    /// Reads a file of rows.
    ///
    /// Besides an array, it takes one row, one row a line, an object that wraps the array, and any
    /// of these in a code fence. Keys and verdicts may be in any case, and other keys are ignored.
    /// JSON5 is read too, so a trailing comma or a comment does no harm.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, DispositionError> {
        let mut rows: Vec<Self> = Vec::new();
        let mut seen = HashMap::new();
        for (place, value) in values(text)?.iter().enumerate() {
            let fields = value.as_object();
            let key = fields.and_then(|fields| field(fields, KEY).ok().flatten());
            let fault =
                |problem| DispositionError::Row { row: place + 1, key: key.clone(), problem };
            let row = fields.ok_or(RowProblem::NotAnObject).and_then(Self::read).map_err(fault)?;
            let (first_place, first) =
                *seen.entry(row.dedup_key.clone()).or_insert((place + 1, rows.len()));
            match rows.get(first) {
                None => rows.push(row),
                Some(first) if *first == row => {}
                Some(_) => {
                    return Err(fault(RowProblem::Contradicts(first_place)));
                }
            }
        }
        Ok(rows)
    }

    fn read(fields: &Map<String, Value>) -> Result<Self, RowProblem> {
        let dedup_key = field(fields, KEY)?.ok_or(RowProblem::NoKey)?;
        let word = field(fields, &["verdict"])?.ok_or(RowProblem::NoVerdict)?;
        let verdict =
            FindingVerdict::iter().find(|verdict| letters(verdict.as_ref()) == letters(&word));
        let verdict = verdict.ok_or(RowProblem::UnknownVerdict(word))?;
        Ok(Self {
            dedup_key: dedup_key.trim_matches('`').to_owned(),
            verdict,
            commit_sha: field(fields, &["commit_sha", "commit", "sha"])?
                .map(|sha| sha.to_lowercase()),
            reply_draft: field(fields, &["reply_draft", "reply", "open_reason", "reason"])?,
            shown: None,
            only_resolves: false,
        })
    }
}

const KEY: &[&str] = &["dedup_key", "key"];

fn values(text: &str) -> Result<Vec<Value>, DispositionError> {
    let fenced = Text::new(text).fences().first().map(|fence| fence.content);
    let json = fenced.filter(|_| !text.trim_start().starts_with(['[', '{'])).unwrap_or(text);
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(json).into_iter().collect();
    let values = values.or_else(|error| {
        let lenient = is_shallow(json).then(|| json5::from_str(json).ok()).flatten();
        lenient
            .map(|value| vec![value])
            .ok_or(DispositionError::Shape(format!("not JSON: {error}")))
    })?;
    if values.is_empty() {
        return Err(DispositionError::Shape("the file is empty".to_owned()));
    }
    let rows = values.into_iter().flat_map(|mut value| {
        let wrappers = ["dispositions", "disposition", "ledger", "rows", "findings"];
        let wrapper = wrappers.into_iter().find(|key| value.get(key).is_some_and(Value::is_array));
        match wrapper.and_then(|key| value.get_mut(key)).map(Value::take).unwrap_or(value) {
            Value::Array(rows) => rows,
            row => vec![row],
        }
    });
    Ok(rows.collect())
}

/// `json5` sets no limit to its recursion. A row opens one bracket, and a few in its texts.
fn is_shallow(json: &str) -> bool {
    let mut depths = json.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.all(|depth| depth < 128)
}

/// The first of these fields that holds anything.
fn field(
    fields: &Map<String, Value>,
    names: &[&'static str],
) -> Result<Option<String>, RowProblem> {
    for name in names {
        match fields.iter().find(|(key, _)| letters(key) == letters(name)).map(|(_, value)| value) {
            Some(Value::String(text)) if !text.trim().is_empty() => {
                return Ok(Some(text.trim().to_owned()));
            }
            None | Some(Value::Null | Value::String(_)) => {}
            Some(_) => return Err(RowProblem::NotText(name)),
        }
    }
    Ok(None)
}

fn letters(word: &str) -> String {
    word.to_lowercase().replace(['_', '-', ' '], "")
}
