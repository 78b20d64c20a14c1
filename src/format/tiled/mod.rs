//! Maps of the Tiled editor, as TMX or JSON: layers of tiles, flattened to walls and terrain.

mod data;
mod document;
mod json;
mod meanings;
mod xml;

pub use xml::root_element;

use std::borrow::Cow;
use std::collections::HashMap;

use super::bounds::Bounds;
use super::encoding::{decode_verbatim, head};
use super::source::malformed;
use super::{Format, ReadOptions, attachments};
use crate::error::{Error, Result, quoted};
use crate::maze::{Grid, OPEN, WALL, check_size};
use document::{Header, Map, Tile, TilesetSource};
use meanings::{Meanings, Palette};

/// The layers together may hold this many times the limit on cells.
const MOST_FULL_LAYERS: usize = 8;

fn is_json(text: &str) -> bool {
    text.trim_ascii_start().starts_with('{')
}

/// The text, if it is a map.
pub fn find(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let head = head(bytes);
    if !is_json(&head) && root_element(&head)? != "map" {
        return None;
    }
    let text = decode_verbatim(bytes).ok()?;
    let has = |key| memchr::memmem::find(text.as_bytes(), key).is_some();
    let keys = ["\"layers\"", "\"tilesets\""].map(str::as_bytes);
    (!is_json(&text) || keys.into_iter().all(has)).then_some(text)
}

pub fn is_tileset(bytes: &[u8]) -> bool {
    decode_verbatim(bytes).is_ok_and(|text| {
        root_element(&text).as_deref() == Some("tileset")
            || (is_json(&text) && json::is_tileset(&text))
    })
}

fn header(text: &str) -> Result<Header> {
    match root_element(text).as_deref() {
        Some("map") => xml::header(text),
        None if is_json(text) => json::header(text),
        _ => Err(Format::Tiled.not_found()),
    }
}

fn parse<'t>(text: &'t str, bounds: Bounds) -> Result<Map<'t>> {
    if is_json(text) {
        json::map(text)
    } else {
        xml::map(text, bounds)
    }
}

impl Header {
    /// The number of cells, if the map is a grid of squares within the limit.
    fn check(&self, max_cells: usize) -> Result<usize> {
        let refuse = |kind: &str, advice: &str| {
            let error = Error::invalid(format!("the Tiled map is {kind}, which is not read"));
            Err(error.because("UNSUPPORTED_FORMAT").advise(advice))
        };
        match self.orientation.as_str() {
            "" | "orthogonal" | "isometric" | "oblique" => {}
            kind @ ("staggered" | "hexagonal") => {
                return refuse(kind, "use an orthogonal or isometric map");
            }
            other => return refuse(&quoted(other), "use an orthogonal or isometric map"),
        }
        if self.infinite {
            return refuse(
                "infinite",
                "untick Infinite in its Map Properties, and save it again",
            );
        }
        check_size(self.height.into(), self.width.into(), max_cells)
    }
}

/// The external tilesets that a map names.
pub fn tileset_names(text: &str) -> Vec<String> {
    let map = header(text).and_then(|it| it.check(usize::MAX));
    let map = map.and_then(|_| parse(text, Bounds::of(usize::MAX)));
    let name = |(_, source)| match source {
        TilesetSource::File(name) => Some(name),
        TilesetSource::Inline(_) => None,
    };
    map.map_or(Vec::new(), |map| {
        map.tilesets.into_iter().filter_map(name).collect()
    })
}

pub fn memory_bound(text: &str, options: &ReadOptions, max_cells: usize) -> Result<usize> {
    let cells = header(text)?.check(max_cells)?;
    let tilesets = options
        .attachments
        .values()
        .map(|it| document::memory_bound(it));
    let parsed = document::memory_bound(text.as_bytes()) + tilesets.sum::<usize>();
    Ok(2 * cells + parsed + data::memory_bound(text) + meanings::MEMORY)
}

pub fn read(text: &str, options: &ReadOptions, bounds: Bounds) -> Result<Grid> {
    let header = header(text)?;
    let count = header.check(bounds.max_cells)?;
    let mut map = parse(text, bounds)?;
    if map.layers.len() * count > bounds.max_cells.saturating_mul(MOST_FULL_LAYERS) {
        let cause = format!(
            "{} layers of {count} tiles are past the limit of {MOST_FULL_LAYERS} times {} tiles",
            map.layers.len(),
            bounds.max_cells
        );
        return Err(Error::too_large(cause)
            .advise("merge layers")
            .advise("raise --max-cells"));
    }
    let (sets, ranges) = load_tilesets(std::mem::take(&mut map.tilesets), options, bounds)?;
    let meanings = Meanings::new(&map, &sets, &options.walls)?;
    let mut palette = Palette::new(&meanings, &sets, ranges);

    let mut cells = vec![OPEN; count];
    let mut terrain = vec![0; if palette.has_classes() { count } else { 0 }];
    // A file lists its layers from the bottom up, so the topmost class is written last.
    for layer in &map.layers {
        let (is_wall, mut at) = (meanings.is_wall_layer(&map, layer), 0);
        let paint = |ids: &[u32]| {
            for &id in ids {
                if id != 0 {
                    let tile = palette.look_up(id)?;
                    if is_wall || tile.is_wall {
                        cells[at] = WALL;
                    }
                    if tile.terrain != 0 {
                        terrain[at] = tile.terrain;
                    }
                }
                at += 1;
            }
            bounds.poll()
        };
        let in_layer =
            |error: Error| error.prefaced(format_args!("layer {}: ", quoted(&layer.name)));
        if layer
            .size
            .is_some_and(|size| size != (header.height, header.width))
        {
            let error = malformed(
                "its size is not the map's",
                "open the map in Tiled, and save it again",
            );
            return Err(in_layer(error));
        }
        data::each_block(&layer.data, count, paint).map_err(in_layer)?;
    }
    let maze = Grid::new(header.height, header.width, cells);
    Ok(match palette.into_terrain(terrain) {
        Some(terrain) => maze.with_terrain(terrain),
        None => maze,
    })
}

/// Each tileset's described tiles by id, and for each first id in order, which set begins there.
type Tilesets = (Vec<Vec<Tile>>, Vec<(u32, usize)>);

fn load_tilesets(
    sources: Vec<(u32, TilesetSource)>,
    options: &ReadOptions,
    bounds: Bounds,
) -> Result<Tilesets> {
    let (mut sets, mut ranges) = (Vec::new(), Vec::new());
    // By attachment, the name that led to it and its place, so that each is parsed once.
    let mut loaded: HashMap<&str, (String, usize)> = HashMap::new();
    for (first_id, source) in sources {
        bounds.poll()?;
        let mut tiles = match source {
            TilesetSource::Inline(tiles) => tiles,
            TilesetSource::File(name) => {
                let (key, bytes) = attachments::find(options, &name, "tileset")?;
                if let Some((earlier, place)) = loaded.get(key) {
                    if *earlier != name {
                        return Err(attachments::namesakes_clash(&name));
                    }
                    ranges.push((first_id, *place));
                    continue;
                }
                let tiles = parse_tileset(bytes, bounds).map_err(attachments::blame(&name))?;
                loaded.insert(key, (name, sets.len()));
                tiles
            }
        };
        tiles.sort_unstable_by_key(|tile| tile.id);
        ranges.push((first_id, sets.len()));
        sets.push(tiles);
    }
    ranges.sort_unstable();
    Ok((sets, ranges))
}

fn parse_tileset(bytes: &[u8], bounds: Bounds) -> Result<Vec<Tile>> {
    match decode_verbatim(bytes) {
        Ok(text) if root_element(&text).as_deref() == Some("tileset") => {
            xml::tileset(&text, bounds)
        }
        Ok(text) if is_json(&text) && json::is_tileset(&text) => json::tileset(&text),
        _ => Err(malformed(
            "this is no Tiled tileset",
            "attach its .tsx or .tsj file",
        )),
    }
}
