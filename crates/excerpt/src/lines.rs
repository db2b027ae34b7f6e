//! Turns a stream of bytes into short lines that are safe to show.

use std::io::{self, BufRead, BufReader, Read};

/// How much of a line is looked at. Colour codes can outweigh the text several times.
const MAX_RAW_BYTES: usize = 4096;
/// How much of a line is shown.
const MAX_TEXT_BYTES: usize = 400;
const ESCAPE: char = '\u{1b}';

/// One line of a log, cleaned.
pub(crate) struct Cleaned<'a> {
    /// Its place in the log, from 1.
    pub(crate) number: u64,
    /// The runner's time, to the second: `2026-03-01T09:30:00`.
    pub(crate) stamp: Option<&'a [u8]>,
    pub(crate) text: &'a str,
}

/// Hands each line of `log` to `each`. Of a line redrawn with carriage returns, the last drawing.
pub(crate) fn for_each(log: impl Read, mut each: impl FnMut(Cleaned<'_>)) -> io::Result<()> {
    let mut log = BufReader::with_capacity(1 << 16, log);
    let mut line = Pending::default();
    loop {
        let chunk = match log.fill_buf() {
            Ok([]) => break,
            Ok(chunk) => chunk,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            line.extend(&chunk[start..end]);
            if chunk[end] == b'\n' {
                each(line.finish());
            } else {
                line.end_drawing();
            }
            start = end + 1;
        }
        line.extend(&chunk[start..]);
        let length = chunk.len();
        log.consume(length);
    }
    each(line.finish());
    Ok(())
}

#[derive(Default)]
struct Pending {
    number: u64,
    raw: Vec<u8>,
    stamp: Option<[u8; 19]>,
    drawing: String,
    text: String,
    is_finished: bool,
}

impl Pending {
    fn extend(&mut self, bytes: &[u8]) {
        if std::mem::take(&mut self.is_finished) {
            self.text.clear();
            self.stamp = None;
        }
        let room = MAX_RAW_BYTES - self.raw.len();
        self.raw.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    /// A blank drawing, as between CR and LF, leaves the one before it standing.
    fn end_drawing(&mut self) {
        let mut raw = self.raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.raw);
        // A tool that prints another job's log repeats the stamp.
        while let Some((stamp, rest)) = split_stamp(raw) {
            self.stamp.get_or_insert(*stamp);
            raw = rest;
        }
        clean(raw, &mut self.drawing);
        if !self.drawing.is_empty() {
            std::mem::swap(&mut self.text, &mut self.drawing);
        }
        self.raw.clear();
    }

    fn finish(&mut self) -> Cleaned<'_> {
        self.extend(&[]);
        self.end_drawing();
        self.number += 1;
        self.is_finished = true;
        let stamp = self.stamp.as_ref().map(|stamp| &stamp[..]);
        Cleaned { number: self.number, stamp, text: &self.text }
    }
}

/// Splits off a leading `2026-03-01T09:30:00.1234567Z `.
fn split_stamp(raw: &[u8]) -> Option<(&[u8; 19], &[u8])> {
    let (stamp, rest) = raw.split_first_chunk()?;
    let fits =
        |(byte, shape): (&u8, &u8)| byte == shape || (*shape == b'0' && byte.is_ascii_digit());
    if !stamp.iter().zip(b"0000-00-00T00:00:00").all(fits) {
        return None;
    }
    let fraction = rest.iter().take_while(|byte| matches!(byte, b'.' | b'0'..=b'9')).count();
    let rest = rest[fraction..].strip_prefix(b"Z")?;
    Some((stamp, rest.strip_prefix(b" ").unwrap_or(rest)))
}

fn clean(raw: &[u8], text: &mut String) {
    text.clear();
    // Without an early exit this compiles to vector instructions.
    let is_plain = raw.iter().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    match std::str::from_utf8(raw) {
        Ok(plain) if is_plain => text.push_str(plain),
        Ok(valid) => push_visible(valid, text),
        Err(_) => push_visible(&String::from_utf8_lossy(raw), text),
    }
    text.truncate(text.trim_end().len());
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text.push('…');
    }
}

fn push_visible(raw: &str, text: &mut String) {
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        match character {
            ' '..='~' => text.push(character),
            ESCAPE => skip_escape(&mut characters),
            '\t' => text.push_str("    "),
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{feff}' => {}
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => text.push(character),
        }
    }
}

fn skip_escape(rest: &mut std::str::Chars<'_>) {
    match rest.next() {
        Some('[') => _ = rest.find(|character| matches!(character, '@'..='~')),
        // A title or a hyperlink runs to a bell, or to an escape and a backslash.
        Some(']') => {
            let end = rest.find(|character| matches!(*character, '\u{7}' | ESCAPE));
            if end == Some(ESCAPE) {
                rest.next();
            }
        }
        Some('(' | ')') => _ = rest.next(),
        _ => {}
    }
}
