//! Connects a query's endpoints to the corner graph.
//!
//! Some shortest route from a cell makes its *leading moves* first, which are diagonal or, with
//! four-way moves, vertical. It then goes straight, and turns only where a wall beside it ends. Jump
//! point search calls that a forced turn (Harabor and Grastien, "Improving Jump Point Search", 2014).
//! So it is enough to follow each leading move, and from each cell on the way to take the first
//! corner of each straight line that has a forced turn. Those corners are the cell's *entries*.
//!
//! The cells that have such a line are kept in bitmaps that run along the leading moves, so that one
//! read covers 56 steps.
//!
//! Invariant: some shortest route between two cells is of one of three kinds. It is
//! [direct](Entries::is_direct), or it passes an entry of the start that is direct from the goal, or
//! it follows the corner graph from an entry of the start to an entry of the goal.

use super::corners::Corners;
use super::span::Span;
use crate::maze::{Cell, Grid, Move};
use crate::routing::index::limits::{Budget, BuildLimits};
use crate::routing::index::ranks::{Ranks, ones};
use crate::routing::index::weights::Connectivity;
use crate::routing::search::grid::BitLines;

/// The number of cells that one read of [`BitLines`] always returns, rounded down to whole bytes.
const WORD: usize = 56;

/// The bitmaps that find a cell's entries.
pub struct Entries {
    pub connectivity: Connectivity,
    /// The open cells, by row and by column.
    open: [BitLines; 2],
    /// The open cells that are not corners, by row and by column.
    between_corners: [BitLines; 2],
    numbers: Ranks,
    axes: Vec<Axis>,
}

/// A corner at which a route from an endpoint may join the corner graph.
#[derive(Clone, Copy)]
pub struct Entry {
    pub endpoint: Cell,
    /// The corner's number.
    pub corner: u32,
    /// The way there from the endpoint. Its leading moves have to come first.
    pub span: Span,
}

/// A leading move that heads south, and its opposite. The bitmaps' lines run along it.
struct Axis {
    lead: Move,
    /// What the move adds to a position in the rows.
    stride: u32,
    /// The cells from which the move is legal.
    passable: BitLines,
    /// For the move and then for its opposite: the two straight moves that may follow, each with the
    /// cells from which it meets a forced turn.
    branches: [[(Move, BitLines); 2]; 2],
}

impl Entries {
    /// An upper bound on the memory of [`Self::new`], beyond that of the corners.
    pub fn memory_bound(maze: &Grid) -> usize {
        let (height, width) = (maze.height(), maze.width());
        // A diagonal line may be longer than a column, because the rows have padding.
        let columns = BitLines::bytes_for(width + 16, height + height / 4 + 32);
        let rows = BitLines::bytes_for(height + height / 4 + 32, width + 16);
        13 * columns + 8 * rows
    }

    pub fn new(corners: Corners, limits: &mut BuildLimits) -> Option<Self> {
        let connectivity = corners.connectivity;
        let (rows, between_corners, numbers) = corners.into_bitmaps();
        let columns = rows.transposed();
        limits.spend(4 * rows.bytes())?;
        // Indexed by straight move, and arranged by row.
        let turn_ahead = [
            turns_ahead(&rows, true),
            turns_ahead(&rows, false),
            turns_ahead(&columns, true).transposed(),
            turns_ahead(&columns, false).transposed(),
        ];
        let leads = match connectivity {
            Connectivity::Four => &[Move::S][..],
            Connectivity::Eight => &[Move::SE, Move::SW],
        };
        let mut axes = Vec::with_capacity(leads.len());
        for &lead in leads {
            limits.spend(4 * rows.bytes())?;
            axes.push(Axis::new(lead, &rows, &turn_ahead));
        }
        Some(Self {
            connectivity,
            open: [rows, columns],
            between_corners,
            numbers,
            axes,
        })
    }

    pub fn bytes(&self) -> usize {
        let axes = self.axes.iter().map(|axis| 5 * axis.passable.bytes());
        2 * (self.open[0].bytes() + self.open[1].bytes())
            + self.numbers.bytes()
            + axes.sum::<usize>()
    }

    pub fn is_open(&self, cell: Cell) -> bool {
        self.open[0].get(self.open[0].position(cell.row, cell.col))
    }

    /// Appends the entries of an open cell to `found`.
    pub fn list(&self, cell: Cell, found: &mut Vec<Entry>, budget: &mut Budget) -> Option<()> {
        let (before, mut cells_swept) = (found.len(), 0);
        for (number, axis) in self.axes.iter().enumerate() {
            // Several leading moves have the same branch. Only one looks along it from the cell itself.
            let (at, is_first) = (self.position_on(axis, cell), number == 0);
            cells_swept += self.sweep::<true>(axis, (cell, at), is_first, found);
            cells_swept +=
                self.sweep::<false>(axis, (cell, at), is_first && axis.lead != Move::S, found);
        }
        budget.spend(12 + cells_swept / WORD + 3 * (found.len() - before))
    }

    /// Whether the moves that [`Span::moves`] gives are all legal, starting at `from`.
    pub fn is_direct(&self, from: Cell, span: Span, budget: &mut Budget) -> Option<bool> {
        let [(lead, lead_steps), (branch, steps)] = span.moves(self.connectivity);
        budget.spend(2 + (lead_steps + steps) / 256)?;
        let axis = &self.axes[usize::from(matches!(lead, Move::SW | Move::NE))];
        let at = self.position_on(axis, from);
        let clear = if lead == axis.lead {
            axis.passable.run::<true>(at, lead_steps)
        } else {
            axis.passable.run::<false>(at - 1, lead_steps)
        };
        if clear < lead_steps {
            return Some(false);
        }
        let bend = from.along(lead, lead_steps as u32);
        let [rows, columns] = &self.open;
        let (lines, at) = match branch {
            Move::S | Move::N => (columns, columns.position(bend.col, bend.row)),
            _ => (rows, rows.position(bend.row, bend.col)),
        };
        let first = if matches!(branch, Move::S | Move::E) {
            at + 1
        } else {
            at.saturating_sub(steps)
        };
        Some(lines.run::<true>(first, steps) >= steps)
    }

    /// Follows the axis's move if `ONWARD`, and otherwise its opposite, from a cell that is given with
    /// its position on the axis. Returns the number of cells on the way.
    #[inline]
    fn sweep<const ONWARD: bool>(
        &self,
        axis: &Axis,
        (from, at): (Cell, usize),
        includes_origin: bool,
        found: &mut Vec<Entry>,
    ) -> usize {
        let lead = if ONWARD {
            axis.lead
        } else {
            axis.lead.opposite()
        };
        let cells = 1 + axis
            .passable
            .run::<ONWARD>(at - usize::from(!ONWARD), usize::MAX);
        let mut first = usize::from(!includes_origin);
        while first < cells {
            let count = (cells - first).min(WORD);
            for (branch, has_turn) in &axis.branches[usize::from(!ONWARD)] {
                // Going backward, the lowest bit is the furthest cell.
                let lowest = if ONWARD {
                    at + first
                } else {
                    at + 1 - first - count
                };
                let word = has_turn.read::<true>(lowest) & ((1 << count) - 1);
                let bends = ones(lowest, word).map(|bit| from.along(lead, bit.abs_diff(at) as u32));
                match branch {
                    _ if word == 0 => {}
                    Move::S => self.follow::<1, 0>(from, bends, found),
                    Move::N => self.follow::<-1, 0>(from, bends, found),
                    Move::E => self.follow::<0, 1>(from, bends, found),
                    _ => self.follow::<0, -1>(from, bends, found),
                }
            }
            first += WORD;
        }
        cells
    }

    /// Appends the first corner that lies straight ahead of each of these cells.
    #[inline]
    fn follow<const DOWN: i32, const RIGHT: i32>(
        &self,
        endpoint: Cell,
        bends: impl Iterator<Item = Cell>,
        found: &mut Vec<Entry>,
    ) {
        let [rows, columns] = &self.between_corners;
        for bend in bends {
            let (lines, at) = match DOWN {
                0 => (rows, rows.position(bend.row, bend.col)),
                _ => (columns, columns.position(bend.col, bend.row)),
            };
            let steps = 1 + if DOWN + RIGHT > 0 {
                lines.run::<true>(at + 1, usize::MAX)
            } else {
                lines.run::<false>(at - 1, usize::MAX)
            } as i32;
            let cell = Span::new(DOWN * steps, RIGHT * steps).end_from(bend);
            found.push(Entry {
                endpoint,
                corner: self.numbers.rank(rows.position(cell.row, cell.col)),
                span: Span::between(endpoint, cell),
            });
        }
    }

    #[inline]
    fn position_on(&self, axis: &Axis, cell: Cell) -> usize {
        let (position, stride) = (
            self.open[0].position(cell.row, cell.col),
            axis.stride as usize,
        );
        (axis.passable).position((position % stride) as u32, (position / stride) as u32)
    }
}

impl Axis {
    fn new(lead: Move, rows: &BitLines, turn_ahead: &[BitLines; 4]) -> Self {
        let (pitch, right) = (rows.pitch(), lead.delta().1 as isize);
        let stride = pitch.wrapping_add_signed(right);
        let passable = rows.derived(|at| {
            let square = [at, at.wrapping_add_signed(right), at + pitch, at + stride];
            square
                .iter()
                .fold(!0, |all, &at| all & rows.read::<true>(at))
        });
        let branches = |lead: Move| {
            let moves = if lead.is_diagonal() {
                lead.parts().into()
            } else {
                [Move::E, Move::W]
            };
            moves.map(|step| (step, turn_ahead[step as usize].along_stride(stride)))
        };
        Self {
            lead,
            stride: stride as u32,
            passable: passable.along_stride(stride),
            branches: [branches(lead), branches(lead.opposite())],
        }
    }
}

/// The cells from which a straight walk across the lines of `open` meets a forced turn.
fn turns_ahead(open: &BitLines, onward: bool) -> BitLines {
    open.leading_to(onward, |at| {
        let before = if onward {
            at - open.pitch()
        } else {
            at + open.pitch()
        };
        let wall_ends = |at, before| open.read::<true>(at) & !open.read::<true>(before);
        wall_ends(at - 1, before - 1) | wall_ends(at + 1, before + 1)
    })
}
