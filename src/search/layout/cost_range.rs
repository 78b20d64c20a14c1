//! What the open cells of a maze cost.

use crate::maze::OPEN;

#[derive(Clone, Copy, Debug)]
pub struct CostRange {
    pub least: f64,
    pub most: f64,
    /// Whether every cost is a whole number.
    pub whole: bool,
}

impl CostRange {
    pub const UNIT: Self = Self {
        least: 1.0,
        most: 1.0,
        whole: true,
    };

    #[expect(clippy::float_cmp, reason = "only exactly whole costs will do")]
    pub fn of(cells: &[u8], costs: &[f64]) -> Self {
        let open = cells.iter().zip(costs).filter(|&(&cell, _)| cell == OPEN);
        let ranges = open.map(|(_, &cost)| Self {
            least: cost,
            most: cost,
            whole: f64::from(cost as u32) == cost,
        });
        let widen = |all: Self, one: Self| Self {
            least: all.least.min(one.least),
            most: all.most.max(one.most),
            whole: all.whole & one.whole,
        };
        ranges.reduce(widen).unwrap_or(Self::UNIT)
    }

    pub fn is_uniform(self) -> bool {
        self.least >= self.most
    }
}
