//! What the open cells of a maze cost.

use crate::maze::OPEN;

#[derive(Clone, Copy, Debug)]
pub struct CostRange {
    pub least: f64,
    pub most: f64,
    pub mean: f64,
    /// Whether every cost is a whole number.
    pub whole: bool,
}

impl CostRange {
    pub const UNIT: Self = Self {
        least: 1.0,
        most: 1.0,
        mean: 1.0,
        whole: true,
    };

    #[expect(clippy::float_cmp, reason = "only exactly whole costs will do")]
    pub fn of(cells: &[u8], costs: &[f64]) -> Self {
        // Positive floats sort as their bits do, and integers compare faster.
        let (mut least, mut most) = (u64::MAX, 0);
        let (mut sum, mut count, mut whole) = (0.0, 0, true);
        for (_, &cost) in cells.iter().zip(costs).filter(|it| *it.0 == OPEN) {
            (least, most) = (least.min(cost.to_bits()), most.max(cost.to_bits()));
            (sum, count) = (sum + cost, count + 1);
            whole &= f64::from(cost as i32) == cost;
        }
        if count == 0 {
            return Self::UNIT;
        }
        Self {
            least: f64::from_bits(least),
            most: f64::from_bits(most),
            mean: sum / f64::from(count),
            whole,
        }
    }

    pub fn is_uniform(self) -> bool {
        self.least >= self.most
    }
}
