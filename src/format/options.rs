//! What a caller says about how a maze is to be read.

use std::collections::BTreeMap;

use super::Format;

/// How to read a maze that does not follow the usual legend, or that comes in several files.
///
/// A symbol named here loses its usual meaning; the others keep theirs. Numbers match by value,
/// so `"1"` also names `1.0` and `true`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Symbols that are walls. Naming only `"0"` also makes `1` open.
    pub walls: Vec<String>,
    /// Symbols that are open cells. Naming only `"1"` also makes `0` a wall.
    pub open: Vec<String>,
    /// The symbol that marks the start. The usual start letters are then plain open cells.
    pub start: Option<String>,
    /// The symbol that marks a goal. The usual goal letters are then plain open cells.
    pub goal: Option<String>,
    /// Numbers are the cost of entering a cell. Zero or less is a wall, and markers cost 1.
    pub costs: bool,
    /// Symbols that are open cells, each a terrain named by its symbol.
    pub terrain: Vec<String>,
    /// `^`, `v`, `<` and `>` are cells that can be left only that way.
    pub arrows: bool,
    /// Read it as this format, instead of recognising one.
    pub format: Option<Format>,
    /// The grey at or below which a pixel is a wall. If absent, the picture's greys decide.
    pub threshold: Option<u8>,
    /// The workbook's sheet to read. It is needed only if there are several.
    pub sheet: Option<String>,
    /// The files that a map refers to, by name: a ROS map's picture, or a Tiled map's tilesets.
    pub attachments: BTreeMap<String, Vec<u8>>,
}
