//! Reads the text that users hand over, however their editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use drover_facts::{FixtureError, NotText, PrFacts, Sha, decode_text};

const MAX_TEXT_MIB: u64 = 4;
/// Room for the dump of a pull request with many thousands of comments.
const MAX_FACTS_MIB: u64 = 64;

/// Why what the user gave cannot be read.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum InputError {
    #[error("not found")]
    NotFound,
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is larger than the limit of {0} MiB; check that it is the right file")]
    TooLarge(u64),
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error(transparent)]
    NotFacts(#[from] FixtureError),
    #[error("write a time of up to a year as 200ms, 45s, 2m, 1h, 7d or bare seconds")]
    NotATime,
    #[error("give a pause above zero")]
    NoPause,
    #[error("give at least 7 hex digits of a commit id")]
    NotACommit,
}

/// The text of a file, or of standard input for `-`.
pub fn text(path: &Path) -> Result<String, InputError> {
    read(path, MAX_TEXT_MIB)
}

/// The facts in a `--mock-state` file. `warn` hears of each part that is not read.
pub fn facts(path: &Path, warn: impl Fn(String)) -> Result<PrFacts, InputError> {
    let text = read(path, MAX_FACTS_MIB)?;
    let facts = PrFacts::from_json(&text)?;
    for slip in facts.unread_parts(&text) {
        warn(format!("{}: {slip}", path.display()));
    }
    Ok(facts)
}

/// Reads `200ms`, `45s`, `2m`, `1h`, `7d` or bare seconds.
pub fn duration(text: &str) -> Result<Duration, InputError> {
    const A_YEAR: Duration = Duration::from_hours(24 * 365);
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let seconds_each = match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        "d" => Some(86_400.0),
        _ => None,
    };
    (seconds_each.zip(number.trim().parse::<f64>().ok()))
        .and_then(|(each, count)| Duration::try_from_secs_f64(each * count).ok())
        .filter(|duration| *duration <= A_YEAR)
        .ok_or(InputError::NotATime)
}

/// Reads a [`duration`] that is above zero.
pub fn interval(text: &str) -> Result<Duration, InputError> {
    Some(duration(text)?).filter(|it| !it.is_zero()).ok_or(InputError::NoPause)
}

/// Reads a commit id, whole or abbreviated.
pub fn commit(text: &str) -> Result<Sha, InputError> {
    let is_id = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| text.into()).ok_or(InputError::NotACommit)
}

fn read(path: &Path, max_mib: u64) -> Result<String, InputError> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => InputError::NotFound,
            _ => InputError::Unreadable(error),
        })?)
    };
    let (mut bytes, max_bytes) = (Vec::new(), max_mib << 20);
    source.take(max_bytes + 1).read_to_end(&mut bytes).map_err(InputError::Unreadable)?;
    if bytes.len() as u64 > max_bytes {
        return Err(InputError::TooLarge(max_mib));
    }
    Ok(decode_text(&bytes)?)
}
