//! The `Grid` message, to and from a maze.

use super::pb;
use super::query::{each, not_negative, optional_cell, wire_cells};
use crate::error::{Error, Result};
use crate::maze::{Cell, InnerWalls, MARGIN, Markers, Maze, OPEN, WALL, check_size, entry_cost};

impl pb::Grid {
    /// An upper bound on the memory of the maze that [`Self::into_maze`] makes.
    pub fn memory_bound(&self) -> usize {
        let has_inner_walls = !(self.east_walls.is_empty() && self.south_walls.is_empty());
        self.cells.len() * (1 + 2 * usize::from(has_inner_walls))
            + 8 * (self.costs.len() + self.goals.len())
    }

    pub fn into_maze(self, max_cells: usize) -> Result<Maze> {
        let height = not_negative(self.height, "height")?;
        let width = not_negative(self.width, "width")?;
        let count = check_size(height, width, max_cells)?;
        for (field, length, is_optional) in [
            ("cells", self.cells.len(), false),
            ("costs", self.costs.len(), true),
            ("eastWalls", self.east_walls.len(), true),
            ("southWalls", self.south_walls.len(), true),
            ("margin", self.margin.len(), true),
        ] {
            if length != count && !(is_optional && length == 0) {
                let message = format!(
                    "it has {length} entries, but {height} rows by {width} columns make {count} \
                     cells; give one a cell, row by row"
                );
                return Err(Error::invalid(message).within(field));
            }
        }

        let mut cells = self.cells;
        for cell in &mut cells {
            *cell = (*cell).min(WALL);
        }
        for (cell, _) in cells
            .iter_mut()
            .zip(&self.margin)
            .filter(|(_, margin)| **margin != 0)
        {
            *cell = MARGIN;
        }
        let costs = read_costs(&self.costs, &mut cells, width as usize)?;
        let mut maze = Maze::new(height as u32, width as u32, cells);
        if !costs.is_empty() {
            maze = maze.with_costs(costs);
        }
        if !(self.east_walls.is_empty() && self.south_walls.is_empty()) {
            let (mut east, mut south) = (self.east_walls, self.south_walls);
            east.resize(count, 0);
            south.resize(count, 0);
            maze = maze.with_inner_walls(InnerWalls { east, south });
        }

        let markers = Markers {
            start: optional_cell(self.start, "start")?,
            goals: each(self.goals, "goals")?,
        };
        let goals = markers.goals.iter().map(|&goal| (goal, "goals"));
        for (cell, field) in goals.chain(markers.start.map(|start| (start, "start"))) {
            maze.check_inside(cell)
                .map_err(|error| error.within(field))?;
        }
        Ok(maze.with_markers(markers))
    }

    /// An upper bound on the memory of `maze` as a grid, decoded and encoded.
    pub fn reply_bound(maze: &Maze) -> usize {
        2 * (maze.bytes() + maze.cells().len()) + 32 * maze.markers().goals.len()
    }
}

/// Checks the costs of open cells, and turns those that mean a wall into one.
fn read_costs(costs: &[f32], cells: &mut [u8], width: usize) -> Result<Vec<f64>> {
    let mut read = Vec::with_capacity(costs.len());
    for (offset, (&cost, cell)) in costs.iter().zip(cells).enumerate() {
        read.push(match entry_cost(as_written(cost)) {
            Ok(Some(cost)) if *cell != WALL => cost,
            _ if *cell != OPEN => 1.0,
            Ok(_) => {
                *cell = WALL;
                1.0
            }
            Err(cause) => {
                let at = Cell::new((offset / width) as u32, (offset % width) as u32);
                return Err(Error::invalid(format!("{at}: {cause}")).within("costs"));
            }
        });
    }
    Ok(read)
}

/// Widens a float to the short decimal that its sender wrote: 0.2, not 0.20000000298.
fn as_written(cost: f32) -> f64 {
    let exact = f64::from(cost);
    // Adding a half and truncating rounds without a call into the maths library.
    let decimal = (exact * 1e4 + 0.5) as i64 as f64 / 1e4;
    if (decimal as f32).to_bits() == cost.to_bits() {
        decimal
    } else {
        exact
    }
}

impl From<&Maze> for pb::Grid {
    fn from(maze: &Maze) -> Self {
        let cells = maze.cells();
        let marked = |is_marked: fn(u8) -> bool| {
            cells
                .iter()
                .map(|&cell| u8::from(is_marked(cell)))
                .collect()
        };
        let walls = maze.inner_walls().cloned();
        let (east_walls, south_walls) = walls
            .map(|walls| (walls.east, walls.south))
            .unwrap_or_default();
        Self {
            height: maze.height() as i32,
            width: maze.width() as i32,
            cells: marked(|cell| cell != OPEN),
            costs: maze
                .costs()
                .unwrap_or_default()
                .iter()
                .map(|&cost| cost as f32)
                .collect(),
            east_walls,
            south_walls,
            start: maze.markers().start.map(Into::into),
            goals: wire_cells(maze.markers().goals.iter().copied()),
            margin: if cells.contains(&MARGIN) {
                marked(|cell| cell == MARGIN)
            } else {
                Vec::new()
            },
        }
    }
}
