//! Text files as editors really save them.

/// The bytes are not text in an encoding that can be told for certain.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is neither UTF-8 nor UTF-16 with a byte order mark; save the file as UTF-8")]
pub struct NotText {
    line: usize,
}

/// Decodes as a byte order mark says, and else as UTF-8. The mark is dropped.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // No text holds a zero, and UTF-16 with no mark is full of them.
    let is_bad = |it| it == '\0' || (is_malformed && it == char::REPLACEMENT_CHARACTER);
    match text.split_once(is_bad) {
        Some((before, _)) => Err(NotText { line: before.matches('\n').count() + 1 }),
        None => Ok(text.into_owned()),
    }
}
