//! How an agent may move: the one value that every call reads.

use std::collections::BTreeMap;

use super::{Cell, Diagonal};

/// How an agent walks. Distances are in metres on a maze with a frame, and elsewhere in cells.
///
/// For `size` and `radius`, forbidden terrain and blocked cells count as walls, but blocked cells
/// that the agent covers at its start are ignored.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// By terrain name, a factor on the entry cost. Zero, less or infinity makes a wall.
    pub terrain_costs: BTreeMap<String, f64>,
    /// The agent is a square of this many cells a side, and its position is its top-left cell.
    /// It pays for the dearest cell that it covers. 0 means 1.
    pub size: u32,
    /// The agent is a disc. It stands where no wall's centre is within this distance of its own.
    pub radius: f64,
    /// Added for each quarter turn: half for 45°, twice for turning back.
    pub turn_cost: f64,
}

/// Numbers are compared by their bits, so that NaN equals itself.
impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        let bits = |profile: &Self| {
            let Self {
                terrain_costs,
                size,
                radius,
                turn_cost,
            } = profile;
            let factors = terrain_costs.values().map(|it| it.to_bits());
            (
                factors.collect::<Vec<_>>(),
                *size,
                radius.to_bits(),
                turn_cost.to_bits(),
            )
        };
        self.terrain_costs.keys().eq(other.terrain_costs.keys()) && bits(self) == bits(other)
    }
}

impl Eq for Profile {}

/// The rules of a solve, a trace, a ruling, a matrix, a field, a reach or a tour.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub diagonal: Diagonal,
    pub profile: Profile,
    pub blocked: Vec<Cell>,
}
