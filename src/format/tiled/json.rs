//! Tiled's JSON, in today's layout and in that before version 1.2. serde_json limits its depth.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::document::{self, Compression, Data, Group, Header, Map, TilesetSource, is_true};
use crate::error::Result;
use crate::format::source::{abridged, malformed};

fn parse<'t, T: Deserialize<'t>>(text: &'t str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let cause = format!("Tiled's JSON cannot be read ({})", abridged(&error));
        malformed(cause, "open it in Tiled, and save it again")
            .at_line(error.line(), error.column().max(1))
    })
}

/// A value whose type depends on the version or the encoding. Unlike an untagged enum, it is
/// not buffered first.
#[derive(Default)]
enum Any<'t, List = IgnoredAny, Object = IgnoredAny> {
    List(List),
    Object(Object),
    Text(Cow<'t, str>),
    True,
    #[default]
    Other,
}

impl<L, O> Any<'_, L, O> {
    fn is_true(&self) -> bool {
        matches!(self, Self::True) || matches!(self, Self::Text(text) if is_true(text))
    }
}

impl<'de: 't, 't, L: Deserialize<'de>, O: Deserialize<'de>> Deserialize<'de> for Any<'t, L, O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyVisitor(PhantomData))
    }
}

struct AnyVisitor<'t, L, O>(PhantomData<Any<'t, L, O>>);

impl<'de: 't, 't, L: Deserialize<'de>, O: Deserialize<'de>> Visitor<'de> for AnyVisitor<'t, L, O> {
    type Value = Any<'t, L, O>;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(list)).map(Any::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Self::Value, A::Error> {
        O::deserialize(MapAccessDeserializer::new(object)).map(Any::Object)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Any::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Any::Text(text.to_owned().into()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(if value { Any::True } else { Any::Other })
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(if value == 1 { Any::True } else { Any::Other })
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self::Value, E> {
        Ok(Any::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self::Value, E> {
        Ok(Any::Other)
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Any::Other)
    }
}

#[derive(Deserialize)]
struct Outline<'t> {
    #[serde(default)]
    orientation: String,
    #[serde(default, borrow)]
    infinite: Any<'t>,
    height: u32,
    width: u32,
}

#[derive(Deserialize)]
struct Parts<'t> {
    #[serde(borrow)]
    layers: Vec<Layer<'t>>,
    #[serde(borrow)]
    tilesets: Vec<Tileset<'t>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Layer<'t> {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    height: Option<u32>,
    width: Option<u32>,
    #[serde(borrow)]
    data: Any<'t, Vec<u32>>,
    compression: Option<&'t str>,
    #[serde(borrow)]
    layers: Vec<Layer<'t>>,
}

type Properties<'t> = BTreeMap<String, Any<'t>>;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Tileset<'t> {
    firstgid: Option<u32>,
    source: Option<String>,
    #[serde(borrow)]
    tiles: Any<'t, Vec<Tile<'t>>, BTreeMap<u32, Tile<'t>>>,
    #[serde(borrow)]
    tileproperties: Any<'t, IgnoredAny, BTreeMap<u32, Properties<'t>>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Tile<'t> {
    id: u32,
    #[serde(rename = "type")]
    kind: String,
    class: String,
    #[serde(borrow)]
    properties: Any<'t, Vec<Property<'t>>, Properties<'t>>,
}

#[derive(Deserialize)]
struct Property<'t> {
    name: String,
    #[serde(default, borrow)]
    value: Any<'t>,
}

pub fn header(text: &str) -> Result<Header> {
    let outline: Outline = parse(text)?;
    Ok(Header {
        orientation: outline.orientation,
        infinite: outline.infinite.is_true(),
        height: outline.height,
        width: outline.width,
    })
}

pub fn map(text: &str) -> Result<Map<'_>> {
    let (Parts { layers, tilesets }, mut map) = (parse(text)?, Map::default());
    for mut tileset in tilesets {
        let missing = || {
            malformed(
                "a tileset has no firstgid",
                "open the map in Tiled, and save it again",
            )
        };
        let first_id = tileset.firstgid.ok_or_else(missing)?;
        let source = match tileset.source.take() {
            Some(name) => TilesetSource::File(name),
            None => TilesetSource::Inline(tileset.into_tiles()),
        };
        map.tilesets.push((first_id, source));
        map.check_parts()?;
    }
    add_layers(&mut map, layers, None)?;
    Ok(map)
}

fn add_layers<'t>(map: &mut Map<'t>, layers: Vec<Layer<'t>>, group: Option<usize>) -> Result<()> {
    for layer in layers {
        let (name, size) = (layer.name, layer.height.zip(layer.width));
        let data = match (layer.kind.as_str(), layer.data) {
            ("group", _) => {
                map.groups.push(Group {
                    name,
                    parent: group,
                });
                add_layers(map, layer.layers, Some(map.groups.len() - 1))?;
                continue;
            }
            ("objectgroup", _) => {
                map.object_layers.push(name);
                continue;
            }
            (_, Any::List(ids)) => Data::Ids(ids),
            (_, Any::Text(text)) => {
                Data::Base64(text, Compression::named(layer.compression.unwrap_or(""))?)
            }
            ("tilelayer", _) => Data::Ids(Vec::new()),
            _ => continue,
        };
        map.layers.push(document::Layer {
            name,
            group,
            size,
            data,
        });
    }
    map.check_parts()
}

pub fn is_tileset(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Keys {
        tiles: Option<IgnoredAny>,
        tilewidth: Option<IgnoredAny>,
        tilecount: Option<IgnoredAny>,
        layers: Option<IgnoredAny>,
    }
    serde_json::from_str(text).is_ok_and(|keys: Keys| {
        keys.layers.is_none() && keys.tiles.or(keys.tilewidth).or(keys.tilecount).is_some()
    })
}

pub fn tileset(text: &str) -> Result<Vec<document::Tile>> {
    parse(text).map(Tileset::into_tiles)
}

fn flags<'t>(properties: impl IntoIterator<Item = (String, Any<'t>)>) -> Vec<String> {
    let flag = |(name, value): (String, Any)| value.is_true().then_some(name);
    properties.into_iter().filter_map(flag).collect()
}

impl Tileset<'_> {
    fn into_tiles(self) -> Vec<document::Tile> {
        let convert = |id, tile: Tile| document::Tile {
            id,
            class: if tile.kind.is_empty() {
                tile.class
            } else {
                tile.kind
            },
            flags: match tile.properties {
                Any::List(list) => flags(list.into_iter().map(|it| (it.name, it.value))),
                Any::Object(object) => flags(object),
                _ => Vec::new(),
            },
        };
        let mut tiles: BTreeMap<_, _> = match self.tiles {
            Any::List(list) => list
                .into_iter()
                .map(|it| (it.id, convert(it.id, it)))
                .collect(),
            Any::Object(object) => object
                .into_iter()
                .map(|(id, it)| (id, convert(id, it)))
                .collect(),
            _ => BTreeMap::new(),
        };
        if let Any::Object(object) = self.tileproperties {
            for (id, properties) in object {
                let tile = tiles.entry(id).or_default();
                (tile.id, tile.flags) = (id, flags(properties));
            }
        }
        tiles.into_values().collect()
    }
}
