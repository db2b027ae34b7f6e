//! Text files as editors really save them.

/// The bytes are not text in an encoding that can be told for certain.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is neither UTF-8 nor UTF-16; save the file as UTF-8")]
pub struct NotText {
    line: usize,
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| error.valid_up_to()),
    };
    match text {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(offset) => {
            let breaks = bytes.iter().take(offset).filter(|byte| **byte == b'\n').count();
            Err(NotText { line: breaks + 1 })
        }
    }
}

/// The text, or the offset at which it stops being UTF-16.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| text.encode_utf16().count() * 2)?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(bytes.len()) }
}
