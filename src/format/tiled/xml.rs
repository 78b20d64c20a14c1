//! TMX and TSX, read as a stream: no tree is built, and no entity is expanded.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::data::damaged;
use super::document::{Compression, Data, Group, Header, Layer, Map, Tile, TilesetSource, is_true};
use crate::error::{Error, Result, quoted};
use crate::format::bounds::Bounds;
use crate::format::source::{Source, abridged, malformed};

const DEEPEST: usize = 64;
const SAVE_AGAIN: &str = "open it in Tiled, and save it again";

/// The name of the first element, if the text begins like XML.
pub fn root_element(text: &str) -> Option<String> {
    text.trim_ascii_start().strip_prefix('<')?;
    let root = Elements::new(text, Bounds::of(0)).root().ok()?;
    Some(root.local_name().as_ref().chars().take(16).collect())
}

struct Elements<'t, 'b> {
    text: &'t str,
    reader: Reader<&'t [u8]>,
    bounds: Bounds<'b>,
    depth: usize,
    events: usize,
}

impl<'t, 'b> Elements<'t, 'b> {
    fn new(text: &'t str, bounds: Bounds<'b>) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (depth, events) = (0, 0);
        Self {
            text,
            reader,
            bounds,
            depth,
            events,
        }
    }

    fn fault(&self, position: u64, cause: String) -> Error {
        let part = &self.text[self.text.floor_char_boundary(position as usize)..];
        Source::new(self.text).blame(part, malformed(cause, SAVE_AGAIN))
    }

    fn fault_here(&self, cause: String) -> Error {
        self.fault(self.reader.buffer_position().saturating_sub(1), cause)
    }

    fn next(&mut self) -> Result<Event<'t>> {
        self.events += 1;
        if self.events.is_multiple_of(1 << 12) {
            self.bounds.poll()?;
        }
        let event = self.reader.read_event().map_err(|error| {
            let cause = format!("the XML cannot be read ({})", abridged(error));
            self.fault(self.reader.error_position(), cause)
        })?;
        match event {
            Event::Start(_) if self.depth == DEEPEST => {
                let cause = format!("the XML is nested past the limit of {DEEPEST} levels");
                return Err(Error::too_large(cause).advise("use fewer groups"));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof => return Err(self.fault_here("the XML ends too soon".to_owned())),
            _ => {}
        }
        Ok(event)
    }

    fn root(&mut self) -> Result<BytesStart<'t>> {
        loop {
            match self.next()? {
                Event::Start(root) => return Ok(root),
                Event::Text(text) if !text.trim_ascii().is_empty() => {
                    return Err(malformed("this is not XML", SAVE_AGAIN));
                }
                _ => {}
            }
        }
    }

    /// Visits each child of the element just opened, and skips what the visit leaves of it.
    fn children(
        &mut self,
        mut visit: impl FnMut(&mut Self, &BytesStart<'t>) -> Result<()>,
    ) -> Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            if let Event::Start(child) = self.next()?
                && self.depth == depth + 1
            {
                visit(self, &child)?;
            }
        }
        Ok(())
    }

    /// The text of the element just opened.
    fn content(&mut self) -> Result<Cow<'t, str>> {
        let (depth, mut content) = (self.depth, Cow::Borrowed(""));
        while self.depth >= depth {
            match self.next()? {
                Event::Text(text) => content += text.into_inner(),
                Event::CData(text) => content += text.into_inner(),
                _ => {}
            }
        }
        Ok(content)
    }

    /// Empty if it is absent.
    fn text(&self, element: &BytesStart, key: &str) -> Result<String> {
        let fault = |error| self.fault_here(format!("the XML cannot be read ({error})"));
        match element
            .try_get_attribute(key)
            .map_err(|it| fault(abridged(it)))?
        {
            Some(attribute) => match attribute.normalized_value(XmlVersion::default()) {
                Ok(value) => Ok(value.into_owned()),
                Err(error) => Err(fault(abridged(error))),
            },
            None => Ok(String::new()),
        }
    }

    fn optional_number(&self, element: &BytesStart, key: &str) -> Result<Option<u32>> {
        let text = self.text(element, key)?;
        let fault = |_| self.fault_here(format!("{key} cannot be {}", quoted(&text)));
        (!text.is_empty())
            .then(|| text.parse().map_err(fault))
            .transpose()
    }

    fn number(&self, element: &BytesStart, key: &str) -> Result<u32> {
        let missing = || self.fault_here(format!("this element has no {key}"));
        self.optional_number(element, key)?.ok_or_else(missing)
    }

    fn tiles(&mut self) -> Result<Vec<Tile>> {
        let mut tiles = Vec::new();
        self.children(|xml, child| {
            if child.name().as_ref() == "tile" {
                tiles.push(xml.tile(child)?);
            }
            Ok(())
        })?;
        Ok(tiles)
    }

    fn tile(&mut self, element: &BytesStart) -> Result<Tile> {
        let mut tile = Tile {
            id: self.number(element, "id")?,
            class: self.text(element, "type")?,
            flags: Vec::new(),
        };
        if tile.class.is_empty() {
            tile.class = self.text(element, "class")?;
        }
        self.children(|xml, child| match child.name().as_ref() {
            "properties" => xml.children(|xml, property| {
                if is_true(&xml.text(property, "value")?) {
                    tile.flags.push(xml.text(property, "name")?);
                }
                Ok(())
            }),
            _ => Ok(()),
        })?;
        Ok(tile)
    }

    /// Reads the children of the map, or of a group in it.
    fn parts(&mut self, map: &mut Map<'t>, group: Option<usize>) -> Result<()> {
        self.children(|xml, child| {
            let name = xml.text(child, "name")?;
            match child.name().as_ref() {
                "tileset" => {
                    let first_id = xml.number(child, "firstgid")?;
                    let source = match xml.text(child, "source")? {
                        name if name.is_empty() => TilesetSource::Inline(xml.tiles()?),
                        name => TilesetSource::File(name),
                    };
                    map.tilesets.push((first_id, source));
                }
                "layer" => {
                    let height = xml.optional_number(child, "height")?;
                    let size = height.zip(xml.optional_number(child, "width")?);
                    let mut data = Data::Ids(Vec::new());
                    xml.children(|xml, child| {
                        if child.name().as_ref() == "data" {
                            data = xml.data(child)?;
                        }
                        Ok(())
                    })?;
                    map.layers.push(Layer {
                        name,
                        group,
                        size,
                        data,
                    });
                }
                "group" => {
                    map.groups.push(Group {
                        name,
                        parent: group,
                    });
                    xml.parts(map, Some(map.groups.len() - 1))?;
                }
                "objectgroup" => map.object_layers.push(name),
                _ => {}
            }
            map.check_parts()
        })
    }

    fn data(&mut self, element: &BytesStart) -> Result<Data<'t>> {
        match self.text(element, "encoding")?.as_str() {
            "csv" => Ok(Data::Csv(self.content()?)),
            "base64" => {
                let name = element.try_get_attribute("compression").ok().flatten();
                let compression = Compression::named(name.as_ref().map_or("", |it| &it.value))?;
                Ok(Data::Base64(self.content()?, compression))
            }
            "" => {
                let mut ids = Vec::new();
                self.children(|xml, tile| {
                    ids.push(xml.optional_number(tile, "gid")?.unwrap_or(0));
                    Ok(())
                })?;
                Ok(Data::Ids(ids))
            }
            other => Err(damaged(format!(
                "the encoding {} is unknown",
                quoted(other)
            ))),
        }
    }
}

pub fn header(text: &str) -> Result<Header> {
    let mut xml = Elements::new(text, Bounds::of(0));
    let root = xml.root()?;
    Ok(Header {
        orientation: xml.text(&root, "orientation")?,
        infinite: is_true(&xml.text(&root, "infinite")?),
        height: xml.number(&root, "height")?,
        width: xml.number(&root, "width")?,
    })
}

pub fn map<'t>(text: &'t str, bounds: Bounds) -> Result<Map<'t>> {
    let (mut xml, mut map) = (Elements::new(text, bounds), Map::default());
    xml.root()?;
    xml.parts(&mut map, None)?;
    Ok(map)
}

pub fn tileset(text: &str, bounds: Bounds) -> Result<Vec<Tile>> {
    let mut xml = Elements::new(text, bounds);
    xml.root()?;
    xml.tiles()
}
