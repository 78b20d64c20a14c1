//! The start and goals of a query that leaves them out.

use std::collections::HashSet;

use super::{Cell, Grid, MARGIN, Markers, WALL};
use crate::error::{Error, Result};

impl Grid {
    /// The maze's markers, and for each that it lacks, what its border suggests.
    pub fn default_endpoints(&self) -> Markers {
        let (start, goals) = self.fill_endpoints(None, Vec::new());
        Markers { start, goals }
    }

    /// Completes a query's endpoints, or asks for the one that no rule finds.
    pub(super) fn endpoints(
        &self,
        start: Option<Cell>,
        goals: Vec<Cell>,
    ) -> Result<(Cell, Vec<Cell>)> {
        let given_goals = !goals.is_empty();
        let (field, what, flag, goals) = match self.fill_endpoints(start, goals) {
            (Some(start), goals) if !goals.is_empty() => return Ok((start, goals)),
            (None, goals) => ("start", "start", "--start", goals),
            (_, goals) => ("goals", "goal", "--goal", goals),
        };
        let hint = self.swap_hint(start, given_goals.then_some(&goals));
        let message = format!(
            "the maze marks no {what} and its border suggests none; give one ({flag} ROW,COL){hint}"
        );
        Err(Error::invalid(message).within(field))
    }

    fn fill_endpoints(
        &self,
        start: Option<Cell>,
        mut goals: Vec<Cell>,
    ) -> (Option<Cell>, Vec<Cell>) {
        let start = start.or(self.markers.start);
        if goals.is_empty() {
            goals.clone_from(&self.markers.goals);
        }
        if start.is_some() && !goals.is_empty() {
            return (start, goals);
        }
        match self.border().suggest(|cell| self.is_open(cell)) {
            Some((first, last)) if goals.is_empty() => (start.or(Some(first)), last),
            Some((first, _)) => (Some(first), goals),
            None => (start, goals),
        }
    }

    /// A sentence to add to an error if, with 0 and 1 swapped, every endpoint would be open.
    pub(super) fn swap_hint(&self, start: Option<Cell>, goals: Option<&Vec<Cell>>) -> &'static str {
        if !self.from_zeros_and_ones {
            return "";
        }
        let marked: HashSet<_> = self
            .markers
            .start
            .iter()
            .chain(&self.markers.goals)
            .collect();
        let is_wall = |cell| self.contains(cell) && self.cells[self.offset(cell)] == WALL;
        let fits = |cell: Cell| is_wall(cell) || marked.contains(&cell);
        let (border_start, border_goals) = self.border().suggest(fits).unzip();
        let start_fits = start
            .or(self.markers.start)
            .or(border_start)
            .is_some_and(fits);
        let goals_fit = match goals {
            None if !self.markers.goals.is_empty() => true,
            _ => (goals.or(border_goals.as_ref())).is_some_and(|all| all.iter().all(|&g| fits(g))),
        };
        if start_fits && goals_fit {
            ". If 0 is a wall here, swapping 0 and 1 mends this: \
             set read.walls to [\"0\"] and read.open to [\"1\"] (--wall 0 --open 1)"
        } else {
            ""
        }
    }

    /// The smallest rectangle around everything that is not margin.
    fn border(&self) -> Border {
        let mut border = Border {
            first: Cell::new(0, 0),
            last: Cell::new(self.height - 1, self.width - 1),
        };
        if self.cells[0] != MARGIN && self.cells[self.cells.len() - 1] != MARGIN {
            return border;
        }
        let drawn = |&cell: &u8| cell != MARGIN;
        let rows = self.cells.chunks_exact(self.width as usize).zip(0..);
        let mut spans = rows.filter_map(|(cells, row)| {
            let (left, right) = (
                cells.iter().position(drawn)?,
                cells.iter().rposition(drawn)?,
            );
            Some((row, left as u32, right as u32))
        });
        if let Some((row, left, right)) = spans.next() {
            (border.first, border.last) = (Cell::new(row, left), Cell::new(row, right));
        }
        for (row, left, right) in spans {
            border.first.col = border.first.col.min(left);
            border.last = Cell::new(row, border.last.col.max(right));
        }
        border
    }
}

/// A rectangle, by its top-left and bottom-right cells.
struct Border {
    first: Cell,
    last: Cell,
}

impl Border {
    /// The start and goals given by the first border rule that fits.
    fn suggest(&self, is_open: impl Fn(Cell) -> bool) -> Option<(Cell, Vec<Cell>)> {
        let Self { first, last } = *self;
        if is_open(first) && is_open(last) {
            return Some((first, vec![last]));
        }
        let length = self.border_length();
        // No place goes round twice, and a division would cost as much as the puzzle's search.
        let cell_at = |place: usize| self.border_cell(place.checked_sub(length).unwrap_or(place));
        let open_at = |place: usize| is_open(cell_at(place));
        let is_ring = first.row < last.row && first.col < last.col;
        let follows_wall = |place| (place == 0 && !is_ring) || !open_at(place + length - 1);
        let begins = (0..length).filter(|&place| open_at(place) && follows_wall(place));
        let opening = |begin: usize| -> Vec<Cell> {
            let end = if is_ring { begin + length } else { length };
            let places = (begin..end).take_while(|&place| open_at(place));
            let mut cells: Vec<_> = places.map(cell_at).collect();
            cells.sort_unstable();
            cells
        };
        match begins.take(3).collect::<Vec<_>>()[..] {
            [] if last.row - first.row >= 2 && last.col - first.col >= 2 => Some((
                Cell::new(first.row + 1, first.col + 1),
                vec![Cell::new(last.row - 1, last.col - 1)],
            )),
            [one, other] => {
                let mut openings = [opening(one), opening(other)];
                openings.sort_unstable();
                let [entrance, exit] = openings;
                Some((entrance[entrance.len() / 2], exit))
            }
            _ => None,
        }
    }

    /// The steps from the first row to the last, and from the first column to the last.
    fn extent(&self) -> (usize, usize) {
        let Self { first, last } = *self;
        (
            (last.row - first.row) as usize,
            (last.col - first.col) as usize,
        )
    }

    fn border_length(&self) -> usize {
        match self.extent() {
            (0, line) | (line, 0) => line + 1,
            (down, across) => 2 * (down + across),
        }
    }

    /// The border's cells, numbered clockwise from the top left.
    fn border_cell(&self, place: usize) -> Cell {
        let (down, across) = self.extent();
        let (row, col) = if place <= across {
            (0, place)
        } else if place <= across + down {
            (place - across, across)
        } else if place <= 2 * across + down {
            (down, 2 * across + down - place)
        } else {
            (2 * (across + down) - place, 0)
        };
        Cell::new(self.first.row + row as u32, self.first.col + col as u32)
    }
}
