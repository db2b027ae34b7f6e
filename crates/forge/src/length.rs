//! How long a list may be.

use crate::ForgeError;

const MAX_ENTRIES: usize = 20_000;

/// Refuses to read on once a list has given this many entries.
pub(crate) fn check_length(entries: usize) -> Result<(), ForgeError> {
    let too_long = "a list is longer than the limit of 20,000 entries, so the rest was not read";
    if entries < MAX_ENTRIES { Ok(()) } else { Err(ForgeError::Rejected(too_long.to_owned())) }
}
