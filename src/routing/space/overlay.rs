//! Validates what one call lays over the maze: its blocked cells and its zones.
//!
//! These change too often to be worth a cached view. Validation only measures the zones. Their cells
//! are listed later, by [`CallView`](super::CallView), once the memory for that has been admitted.

use std::ops::RangeInclusive;

use super::body::ROUNDING;
use super::numbers::{MAX_FACTOR, check_range, distance_in_cells};
use super::{Body, Circle, Cover, Footprint};
use crate::error::{Error, Result};
use crate::maze::{Cell, Grid, Rectangle, Zone};

/// The limit on the number of zones in one list.
pub const MAX_ZONES: usize = 1 << 16;
/// The limit on the sum of their areas, in cells, after clipping at the maze's edge.
pub const MAX_ZONE_AREA: usize = 1 << 22;

/// Blocked cells and zones that have been validated against a maze.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    blocked: Vec<Cell>,
    zones: Vec<ClippedZone>,
    /// The sum of the areas of the blocking zones, and of those that raise costs.
    blocking_area: usize,
    costly_area: usize,
}

#[derive(Clone, Copy, Debug)]
struct ClippedZone {
    /// The part of its bounding box that lies inside the maze.
    bounds: Rectangle,
    /// A disc's centre and extent.
    disc: Option<(Cell, Circle)>,
    /// `None` if it blocks.
    factor: Option<f64>,
}

impl Overlay {
    #[inline]
    pub fn new(maze: &Grid, blocked: Vec<Cell>, zones: &[Zone]) -> Result<Self> {
        maze.check_all_inside(&blocked, "blocked")?;
        let mut overlay = Self {
            blocked,
            ..Self::default()
        };
        if !zones.is_empty() {
            overlay.add_zones(maze, zones)?;
        }
        Ok(overlay)
    }

    /// An upper bound on the work of validating these zones, in bytes read.
    #[inline]
    pub fn work_for(maze: &Grid, zones: &[Zone]) -> usize {
        let rows = |zone: &Zone| {
            let rows = (zone.height + 2.0 * zone.radius) / maze.cell_side();
            (rows as usize).min(maze.height() as usize) + 8
        };
        16 * zones.iter().map(rows).sum::<usize>()
    }

    /// As [`Self::new`], for a fleet, which accepts only zones that block.
    pub fn blocking_only(maze: &Grid, blocked: Vec<Cell>, zones: &[Zone]) -> Result<Self> {
        let overlay = Self::new(maze, blocked, zones)?;
        let Some(index) = zones.iter().position(|zone| !zone.is_blocking()) else {
            return Ok(overlay);
        };
        Err(
            Error::invalid("a fleet cannot honour a zone that raises costs")
                .because("RULES_CONFLICT")
                .advise("leave the factor out, which blocks the zone")
                .within(format_args!("zones[{index}].factor")),
        )
    }

    fn add_zones(&mut self, maze: &Grid, zones: &[Zone]) -> Result<()> {
        let too_large = |cause: String, advice: &str| {
            Err(Error::too_large(cause).advise(advice).within("zones"))
        };
        if zones.len() > MAX_ZONES {
            let cause = format!("{} zones are past the limit of {MAX_ZONES}", zones.len());
            return too_large(cause, "send fewer");
        }
        self.zones.reserve_exact(zones.len());
        for (index, zone) in zones.iter().enumerate() {
            let zone = ClippedZone::new(maze, zone)
                .map_err(|error| error.within(format_args!("zones[{index}]")))?;
            match zone.factor {
                Some(_) => self.costly_area += zone.area(),
                None => self.blocking_area += zone.area(),
            }
            if self.costly_area + self.blocking_area > MAX_ZONE_AREA {
                let cause =
                    format!("their areas add up to over the limit of {MAX_ZONE_AREA} cells");
                return too_large(cause, "send fewer or smaller zones, or edit a stored maze");
            }
            self.zones.push(zone);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty() && self.zones.is_empty()
    }

    pub fn raises_costs(&self) -> bool {
        self.costly_area > 0
    }

    /// Refuses an overlay that would take too long to grow by this body.
    #[inline]
    pub fn check_size(&self, maze: &Grid, body: Body) -> Result<()> {
        if body == Body::Cell {
            return Ok(());
        }
        let field = if self.blocking_area > self.blocked.len() {
            "zones"
        } else {
            "blocked"
        };
        Cover::check_size(body, self.max_blocked_cells(), maze).map_err(|e| e.within(field))
    }

    /// An upper bound on the length of [`Self::blocked_cells`].
    pub fn max_blocked_cells(&self) -> usize {
        self.blocked.len() + self.blocking_area
    }

    /// An upper bound on the length of [`Self::cost_factors`].
    pub(super) fn max_costly_cells(&self) -> usize {
        self.costly_area
    }

    /// The blocked cells together with those of the blocking zones, sorted and distinct.
    pub fn blocked_cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.max_blocked_cells());
        cells.extend_from_slice(&self.blocked);
        for zone in self.zones.iter().filter(|zone| zone.factor.is_none()) {
            cells.extend(zone.cells());
        }
        cells.sort_unstable_by_key(|cell| cell.sort_key());
        cells.dedup();
        cells
    }

    /// Each cell whose cost the zones raise, with the product of their factors, sorted by cell.
    pub fn cost_factors(&self) -> Vec<(Cell, f64)> {
        let mut factors = Vec::with_capacity(self.costly_area);
        for zone in &self.zones {
            if let Some(factor) = zone.factor.filter(|&factor| factor > 1.0) {
                factors.extend(zone.cells().map(|cell| (cell, factor)));
            }
        }
        // Each zone's cells are in order already, and a stable sort merges such runs.
        factors.sort_by_key(|&(cell, _)| cell);
        factors.dedup_by(|next, kept| {
            let is_same_cell = next.0 == kept.0;
            if is_same_cell {
                kept.1 = (kept.1 * next.1).min(MAX_FACTOR);
            }
            is_same_cell
        });
        factors
    }
}

impl ClippedZone {
    fn new(maze: &Grid, zone: &Zone) -> Result<Self> {
        // Every field is named, so that a new one fails to compile until it is honoured.
        let &Zone {
            cell,
            height,
            width,
            radius,
            factor,
        } = zone;
        maze.check_inside(cell).map_err(|e| e.within("cell"))?;
        let in_cells = |length, field| distance_in_cells(maze, length).map_err(|e| e.within(field));
        let (height, width) = (in_cells(height, "height")?, in_cells(width, "width")?);
        let radius = in_cells(radius, "radius")?;
        let factor = Some(factor).filter(|_| !zone.is_blocking());
        if let Some(factor) = factor {
            check_range("the factor", factor, 1.0, MAX_FACTOR)
                .map_err(|e| e.advise("give 0 to block the cells").within("factor"))?;
        }
        if radius > 0.0 && height + width > 0.0 {
            return Err(
                Error::invalid("a zone cannot have both a radius and a height or width")
                    .because("RULES_CONFLICT")
                    .advise("give one or the other")
                    .within("radius"),
            );
        }
        let circle = Circle::new(radius);
        let last = |first: u32, length: f64, count: u32| {
            let cells = (length * (1.0 - ROUNDING)).ceil() as u32;
            first.saturating_add(cells.saturating_sub(1)).min(count - 1)
        };
        let corner = Cell::new(
            last(cell.row, height, maze.height()),
            last(cell.col, width, maze.width()),
        );
        let (before, after) = circle.reach();
        Ok(Self {
            bounds: (Rectangle::at(cell).including(corner)).grown(before, after, maze),
            disc: (radius > 0.0).then_some((cell, circle)),
            factor,
        })
    }

    /// Each of its rows, with the columns that it has there.
    fn rows(self) -> impl Iterator<Item = (u32, RangeInclusive<u32>)> {
        let Rectangle { first, last } = self.bounds;
        (first.row..=last.row).map(move |row| {
            let Some((centre, circle)) = self.disc else {
                return (row, first.col..=last.col);
            };
            let (left, right) = circle.reach_across(row.abs_diff(centre.row));
            let east = centre.col.saturating_add(right).min(last.col);
            (row, centre.col.saturating_sub(left)..=east)
        })
    }

    /// Its number of cells. Counting stops once it is past the limit.
    fn area(self) -> usize {
        let rows = self.rows().take(MAX_ZONE_AREA + 1);
        rows.map(|(_, cols)| (cols.end() - cols.start()) as usize + 1)
            .sum()
    }

    fn cells(self) -> impl Iterator<Item = Cell> {
        self.rows()
            .flat_map(|(row, cols)| cols.map(move |col| Cell::new(row, col)))
    }
}
