//! Reads the text that users hand over, however their editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use drover_facts::{FixtureError, NotText, PrFacts, decode_text};

/// Room for the dump of a pull request with many thousands of comments.
const MAX_BYTES: u64 = 64 << 20;

/// Why a file gave no text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error("not found")]
    NotFound,
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is larger than 64 MiB")]
    TooLarge,
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error(transparent)]
    NotFacts(#[from] FixtureError),
}

/// The text of a file, or of standard input for `-`.
pub(crate) fn text(path: &Path) -> Result<String, InputError> {
    if path == Path::new("-") {
        return read(io::stdin().lock());
    }
    read(File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => InputError::NotFound,
        _ => InputError::Unreadable(error),
    })?)
}

/// The facts in a `--mock-state` file.
pub(crate) fn facts(path: &Path) -> Result<PrFacts, InputError> {
    Ok(PrFacts::from_json(&text(path)?)?)
}

fn read(source: impl Read) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(InputError::Unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(InputError::TooLarge);
    }
    Ok(decode_text(&bytes)?)
}
