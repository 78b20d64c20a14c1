//! What a maze may hold besides walls and costs: terrain, one-way cells and links.

use super::{Cell, Move};
use crate::error::{Error, Result, quoted};

/// A cell's terrain is a byte.
pub const MAX_TERRAIN_NAMES: usize = 256;
pub const MAX_TERRAIN_NAME_BYTES: usize = 128;
pub const MAX_LINKS: usize = 1 << 20;

/// The kind of ground in each cell. A profile says what each kind costs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    /// A place in `names` for each cell.
    pub cells: Vec<u8>,
    /// Each has passed [`check_terrain_name`], and they differ. The empty one is unnamed ground.
    pub names: Vec<String>,
}

impl Terrain {
    pub fn find(&self, name: &str) -> Option<u8> {
        let place = self.names.iter().position(|listed| listed == name)?;
        Some(place as u8)
    }

    pub fn bytes(&self) -> usize {
        let names = self.names.iter().map(|it| it.len() + size_of::<String>());
        self.cells.capacity() + names.sum::<usize>()
    }
}

pub fn check_terrain_name(name: &str) -> Result<()> {
    if name.len() <= MAX_TERRAIN_NAME_BYTES {
        return Ok(());
    }
    let name = quoted(name);
    let cause = format!("the name {name} is past the limit of {MAX_TERRAIN_NAME_BYTES} bytes");
    Err(Error::too_large(cause).advise("shorten it"))
}

pub fn check_terrain_count(names: usize) -> Result<()> {
    if names <= MAX_TERRAIN_NAMES {
        return Ok(());
    }
    let cause = format!("{names} terrain names are past the limit of {MAX_TERRAIN_NAMES}");
    Err(Error::too_large(cause).advise("use fewer"))
}

/// A one-way jump, such as a teleporter or a lift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Where it is entered.
    pub source: Cell,
    /// Where it leads.
    pub target: Cell,
    /// 0 or more, paid instead of the target's entry cost.
    pub cost: f64,
}

impl Link {
    /// What a maze's links are sorted by.
    pub(crate) fn ends(&self) -> (Cell, Cell) {
        (self.source, self.target)
    }
}

pub fn check_link_cost(cost: f64) -> Result<()> {
    if (0.0..=f64::from(f32::MAX)).contains(&cost) {
        return Ok(());
    }
    Err(Error::invalid(format!("{cost} is no cost for a link"))
        .because("BAD_NUMBER")
        .advise("give a number from 0 to 3.4e38"))
}

pub fn check_link_count(links: usize) -> Result<()> {
    if links <= MAX_LINKS {
        return Ok(());
    }
    let cause = format!("{links} links are past the limit of {MAX_LINKS}");
    Err(Error::too_large(cause).advise("use fewer"))
}

#[doc(hidden)]
impl Move {
    /// Its bit in a cell's byte of barred exits.
    pub const fn exit_bit(self) -> u8 {
        match self {
            Self::N => 1,
            Self::S => 2,
            Self::E => 4,
            Self::W => 8,
            Self::NE => 16,
            Self::NW => 32,
            Self::SE => 64,
            Self::SW => 128,
        }
    }
}
