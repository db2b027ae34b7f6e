//! Reads the text that users hand over, however their editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use drover_facts::{FixtureError, NotText, PrFacts, decode_text};

use crate::output;

const MAX_TEXT_MIB: u64 = 4;
/// Room for the dump of a pull request with many thousands of comments.
const MAX_FACTS_MIB: u64 = 64;

/// Why a file gave no text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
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
}

/// The text of a file, or of standard input for `-`.
pub(crate) fn text(path: &Path) -> Result<String, InputError> {
    read(path, MAX_TEXT_MIB)
}

/// The facts in a `--mock-state` file.
pub(crate) fn facts(path: &Path) -> Result<PrFacts, InputError> {
    let text = read(path, MAX_FACTS_MIB)?;
    let facts = PrFacts::from_json(&text)?;
    for slip in facts.unread_parts(&text) {
        output::warning(format_args!("{}: {slip}", path.display()));
    }
    Ok(facts)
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
