//! Turns bytes into text, for mazes, routes, queries and token files alike.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{Error, Result};

/// Decodes text, and replaces the look-alikes that web pages and word processors put into it.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode_verbatim(bytes).map(without_look_alikes)
}

/// Decodes UTF-8 or UTF-16, with or without a mark, or else Latin-1.
pub fn decode_verbatim(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => (UTF_16LE, 0),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let text = if encoding == UTF_8 {
        // Latin-1 has "Û" where the DOS code pages have their full block.
        let latin1 = || encoding_rs::mem::decode_latin1(bytes).replace('Û', "█");
        (encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]))
            .unwrap_or_else(|| latin1().into())
    } else {
        let whole_units = &bytes[mark..bytes.len() & !1];
        encoding.decode_without_bom_handling(whole_units).0
    };
    if memchr::memchr(0, text.as_bytes()).is_some() {
        let error = Error::invalid("this is not text").because("NOT_TEXT");
        return Err(error.advise("save it as UTF-8"));
    }
    Ok(text)
}

/// The beginning of a file as text, to tell its kind by. Empty if it is not text.
pub fn head(bytes: &[u8]) -> Cow<'_, str> {
    const LENGTH: usize = 4096;
    let head = &bytes[..bytes.len().min(LENGTH)];
    // A character that is cut in two would make the whole pass for Latin-1.
    let cut = str::from_utf8(head)
        .err()
        .filter(|error| error.error_len().is_none());
    decode_verbatim(&head[..cut.map_or(head.len(), |error| error.valid_up_to())])
        .unwrap_or_default()
}

/// Also makes line feeds of carriage returns, in a text that has no others.
pub fn without_look_alikes(text: Cow<'_, str>) -> Cow<'_, str> {
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    let lone_returns = !has(b'\n') && has(b'\r');
    if !lone_returns && (text.is_ascii() || text.chars().all(|c| plain(c) == Some(c))) {
        return text;
    }
    let mut cleaned = String::with_capacity(text.len());
    let newline = |c| if c == '\r' && lone_returns { '\n' } else { c };
    cleaned.extend(text.chars().filter_map(plain).map(newline));
    Cow::Owned(cleaned)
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
