//! A workbook's zip archive, held to limits before calamine, which has none, unpacks it.

use std::fmt::Display;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use memchr::memmem;
use quick_xml::events::Event;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::format::bounds::Bounds;
use crate::format::source::{abridged, malformed};

const MOST_UNPACKED: usize = 128 << 20;
const MOST_PARTS: usize = 1024;
const MOST_SHEETS: usize = 256;
/// calamine copies a font's name or a number format into each style that uses it.
const LONGEST_STYLE_TAG: usize = 1024;
/// And a relationship's target into each sheet.
const LONGEST_RELATIONSHIP: usize = 4096;

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") && memmem::rfind(bytes, b"workbook.xml").is_some()
}

pub fn damaged(cause: impl Display) -> Error {
    let cause = format!("the workbook cannot be read ({})", abridged(cause));
    malformed(cause, "save it again, as .xlsx or CSV")
}

fn past(limit: impl Display) -> Error {
    let error = Error::too_large(format!("the workbook is past the limit of {limit}"));
    error.advise("save the maze's sheet as CSV")
}

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The bytes that its directory says it holds, and those of them that are styles.
    pub unpacked: usize,
    styles: usize,
    file_size: usize,
}

fn is_styles(name: &[u8]) -> bool {
    name.to_ascii_lowercase().ends_with(b"styles.xml")
}

impl<'a> Archive<'a> {
    /// Reads only the directory.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if memmem::find_iter(bytes, b"PK\x01\x02")
            .nth(MOST_PARTS)
            .is_some()
        {
            return Err(past(format_args!("{MOST_PARTS} parts")));
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut unpacked, mut styles) = (0usize, 0);
        for place in 0..zip.len() {
            let part = zip.by_index_raw(place).map_err(damaged)?;
            unpacked = unpacked.saturating_add(part.size() as usize);
            if unpacked > MOST_UNPACKED {
                return Err(past(format_args!("{} MiB unpacked", MOST_UNPACKED >> 20)));
            }
            styles += usize::from(is_styles(part.name_raw())) * part.size() as usize;
        }
        let file_size = bytes.len();
        Ok(Self {
            zip,
            unpacked,
            styles,
            file_size,
        })
    }

    /// What calamine may take, once [`Self::verify`] has passed.
    pub fn memory_bound(&self) -> usize {
        let sheets = MOST_SHEETS * 4 * LONGEST_RELATIONSHIP;
        sheets + 8 * self.file_size + 12 * self.unpacked + 256 * self.styles
    }

    /// Checks that no part is larger than the directory says, or would grow by being copied.
    pub fn verify(&mut self, bounds: Bounds) -> Result<()> {
        let (mut bytes, mut sheets) = (Vec::new(), 0);
        for place in 0..self.zip.len() {
            let mut part = self.zip.by_index(place).map_err(damaged)?;
            let size = part.size() as usize;
            bytes.clear();
            bytes.reserve_exact(size + 1);
            loop {
                bounds.poll()?;
                let stretch = (size + 1 - bytes.len()).min(1 << 20) as u64;
                if part
                    .by_ref()
                    .take(stretch)
                    .read_to_end(&mut bytes)
                    .map_err(damaged)?
                    == 0
                {
                    break;
                }
            }
            if bytes.len() > size {
                return Err(damaged("a part is larger than it says"));
            }
            let is_element = |&at: &usize| {
                matches!(bytes[..at], [.., b'<' | b':'])
                    && bytes.get(at + 5).is_some_and(u8::is_ascii_whitespace)
            };
            sheets += memmem::find_iter(&bytes, b"sheet")
                .filter(is_element)
                .count();
            if sheets > MOST_SHEETS {
                return Err(past(format_args!("{MOST_SHEETS} sheets")));
            }
            match part.name_raw() {
                name if is_styles(name) => check_tags(&bytes, LONGEST_STYLE_TAG)?,
                name if name.to_ascii_lowercase().ends_with(b".rels") => {
                    check_tags(&bytes, LONGEST_RELATIONSHIP)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Refuses XML in which an element below the root is longer than this.
fn check_tags(xml: &[u8], longest: usize) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(xml);
    reader.config_mut().check_end_names = false;
    loop {
        let length = match reader.read_event().map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(tag) if tag.local_name().as_ref() == "styleSheet" => 0,
            // calamine counts a number format's open brackets in a byte. `&` may escape one.
            Event::Start(tag) | Event::Empty(tag) if tag.matches(['[', '&']).nth(255).is_some() => {
                return Err(damaged("a style has too many brackets"));
            }
            Event::Start(tag) | Event::Empty(tag) => tag.len(),
            _ => 0,
        };
        if length > longest {
            return Err(past(format_args!("{longest} bytes for a style or a link")));
        }
    }
}

/// The file, which can no longer be read once the caller has left.
pub struct Polled<'a>(Cursor<&'a [u8]>, Bounds<'a>);

impl<'a> Polled<'a> {
    pub fn new(bytes: &'a [u8], bounds: Bounds<'a>) -> Self {
        Self(Cursor::new(bytes), bounds)
    }
}

impl Read for Polled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.poll().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

impl Seek for Polled<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
