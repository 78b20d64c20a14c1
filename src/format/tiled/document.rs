//! What is kept of a map, from either of its spellings.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// Of layers, groups among them, and of tilesets.
const MOST_PARTS: usize = 1024;

pub struct Header {
    pub orientation: String,
    pub infinite: bool,
    pub height: u32,
    pub width: u32,
}

#[derive(Default)]
pub struct Map<'t> {
    /// Each with the id of its first tile.
    pub tilesets: Vec<(u32, TilesetSource)>,
    /// The tile layers, from the bottom up.
    pub layers: Vec<Layer<'t>>,
    pub groups: Vec<Group>,
    pub object_layers: Vec<String>,
}

pub enum TilesetSource {
    Inline(Vec<Tile>),
    File(String),
}

/// A tile that its tileset says something of.
#[derive(Default)]
pub struct Tile {
    pub id: u32,
    pub class: String,
    /// The names of its properties that are true.
    pub flags: Vec<String>,
}

pub struct Group {
    pub name: String,
    /// A place in [`Map::groups`], before its own.
    pub parent: Option<usize>,
}

pub struct Layer<'t> {
    pub name: String,
    pub group: Option<usize>,
    /// Its height and width, if it gives them.
    pub size: Option<(u32, u32)>,
    pub data: Data<'t>,
}

/// A layer's tile ids, not yet decoded.
pub enum Data<'t> {
    Ids(Vec<u32>),
    Csv(Cow<'t, str>),
    Base64(Cow<'t, str>, Compression),
}

#[derive(Clone, Copy)]
pub enum Compression {
    None,
    Zlib,
    Gzip,
    Zstd,
}

impl Map<'_> {
    pub fn check_parts(&self) -> Result<()> {
        let layers = self.layers.len() + self.groups.len() + self.object_layers.len();
        if layers.max(self.tilesets.len()) <= MOST_PARTS {
            return Ok(());
        }
        let cause = format!("a Tiled map is limited to {MOST_PARTS} layers and as many tilesets");
        Err(Error::too_large(cause).advise("merge some"))
    }
}

/// Old versions of Tiled have only text for a property's value.
pub fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value == "1"
}

/// What parsing a map or a tileset takes, its decoding as text included.
pub fn memory_bound(file: &[u8]) -> usize {
    /// A struct for an element or an object, in a list that is doubling.
    const RECORD: usize = 512;
    let count = |byte| memchr::memchr_iter(byte, file).count();
    // A tile in a layer is only its id.
    let is_plain = |&at: &usize| {
        let rest = &file[at + "<tile".len()..];
        let id = rest.strip_prefix(b" gid=\"").unwrap_or_default();
        let digits = id.iter().take_while(|byte| byte.is_ascii_digit()).count();
        rest.starts_with(b"/>") || id[digits..].starts_with(b"\"/>")
    };
    let plain_tiles = memchr::memmem::find_iter(file, b"<tile")
        .filter(is_plain)
        .count();
    let records = count(b'<') + count(b'{') + count(b'[') - plain_tiles;
    let copies = if str::from_utf8(file).is_ok() && count(0) == 0 {
        4
    } else {
        16
    };
    RECORD * (records + count(b':') / 2) + 3 * size_of::<u32>() * count(b',') + copies * file.len()
}
