//! Text as editors save it: its encoding, its lines, and the place of any part of it.

use std::borrow::Cow;
use std::fmt::Display;

use crate::error::{Error, ErrorKind, Result};
use crate::maze::Cell;

/// Decodes text, and replaces the look-alikes that web pages and word processors put into it.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = match (utf16_byte_order(bytes), str::from_utf8(bytes)) {
        (None, Ok(text)) => Cow::Borrowed(text.trim_start_matches('\u{feff}')),
        (None, Err(_)) => Cow::Owned(collect(bytes.iter().map(|&byte| legacy_char(byte)))),
        (Some(to_unit), _) => {
            let units = bytes.as_chunks().0.iter().map(|&pair| to_unit(pair));
            let chars = char::decode_utf16(units);
            Cow::Owned(collect(chars.map(|c| c.unwrap_or('\u{fffd}'))))
        }
    };
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Err(Error::invalid(
            "this is neither text nor a PNG, BMP, GIF, JPEG or PGM image; \
             save the maze as one of those (a spreadsheet as CSV)",
        ));
    }
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    let lone_returns = !has(b'\n') && has(b'\r');
    if !lone_returns && (text.is_ascii() || text.chars().all(|c| plain(c) == Some(c))) {
        return Ok(text);
    }
    let mut cleaned = String::with_capacity(text.len());
    let newline = |c| if c == '\r' && lone_returns { '\n' } else { c };
    cleaned.extend(text.chars().filter_map(plain).map(newline));
    Ok(Cow::Owned(cleaned))
}

/// Collects into a string with no spare capacity.
fn collect(chars: impl Iterator<Item = char> + Clone) -> String {
    let mut text = String::with_capacity(chars.clone().map(char::len_utf8).sum());
    text.extend(chars);
    text
}

fn utf16_byte_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Latin-1, but for the DOS code pages' full block.
fn legacy_char(byte: u8) -> char {
    if byte == 0xdb { '█' } else { byte.into() }
}

/// The ASCII character that this one passes for, or `None` if it is invisible.
fn plain(c: char) -> Option<char> {
    match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => None,
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '\u{2028}' | '\u{2029}' => Some('\n'),
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '−' => Some('-'),
        _ => Some(c),
    }
}

/// The first line without its line ending, and the text after it.
pub fn split_line(text: &str) -> (&str, &str) {
    let end = memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len());
    let rest = &text[text.len().min(end + 1)..];
    (text[..end].trim_end_matches('\r'), rest)
}

/// Each line, without its line ending or the blanks before that.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let (line, rest) = split_line(text);
        (!std::mem::replace(&mut text, rest).is_empty()).then(|| line.trim_ascii_end())
    })
}

/// The text before the last line, and that line.
pub fn split_last_line(text: &str) -> (&str, &str) {
    text.split_at(memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1))
}

/// The content of the quoted string that the text begins with, and the text after it.
pub fn split_string(text: &str) -> Option<(&str, &str)> {
    let quote = *text
        .as_bytes()
        .first()
        .filter(|b| matches!(b, b'"' | b'\''))?;
    let end = 1 + memchr::memchr2(quote, b'\n', &text.as_bytes()[1..])?;
    (text.as_bytes()[end] == quote).then(|| (&text[1..end], &text[end + 1..]))
}

/// Where `part`, a slice of `text`, begins in it.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Says where an error is. Size limits concern the whole maze, so they get no place.
pub fn placed(place: impl Display, error: Error) -> Error {
    match error.kind() {
        ErrorKind::Invalid => error.prefaced(format_args!("{place}: ")),
        _ => error,
    }
}

/// A whole text, which turns any slice of itself into a line and a column.
#[derive(Clone, Copy)]
pub struct Source<'a>(pub &'a str);

impl Source<'_> {
    pub fn refuse(self, part: &str, message: impl Into<String>) -> Error {
        self.blame(part, Error::invalid(message))
    }

    #[cold]
    pub fn blame(self, part: &str, error: Error) -> Error {
        placed(self.place(part), error)
    }

    #[cold]
    pub fn blame_cell(self, part: &str, cell: Cell, error: Error) -> Error {
        let place = self.place(part);
        placed(format_args!("{place} ({cell} of the maze)"), error)
    }

    fn place(self, part: &str) -> String {
        let (above, left) = split_last_line(&self.0[..offset_in(self.0, part)]);
        let line = memchr::memchr_iter(b'\n', above.as_bytes()).count() + 1;
        format!("line {line}, column {}", left.chars().count() + 1)
    }
}
