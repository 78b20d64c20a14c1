//! Random small floors, against Dijkstra's algorithm over every joint move.

use std::collections::HashSet;

use fastrand::Rng;
use labyrinth::{Cell, Maze};
use pathfinding::directed::dijkstra::dijkstra;

use crate::support::{fleet_of, least_cost, maze};

/// A floor as the oracle knows it, and as a drawing.
pub struct Floor {
    pub drawing: String,
    pub cells: Vec<Cell>,
    pub steps: HashSet<(Cell, Cell)>,
}

impl Floor {
    /// Each cell is one of `symbols`, which may be walls and arrows.
    pub fn of_symbols(rng: &mut Rng, height: u32, width: u32, symbols: &[u8]) -> Self {
        let row = |_| {
            (0..width)
                .map(|_| char::from(symbols[rng.usize(..symbols.len())]))
                .collect()
        };
        Self::drawn(&(0..height).map(row).collect::<Vec<String>>())
    }

    pub fn drawn(rows: &[String]) -> Self {
        let symbol = |cell: Cell| rows[cell.row as usize].as_bytes()[cell.col as usize];
        let mut cells = all_cells(rows.len() as u32, rows[0].len() as u32);
        cells.retain(|&cell| symbol(cell) != b'#');
        let mut steps = HashSet::new();
        for (a, b) in neighbours(&cells) {
            let [forth, back] = if a.row == b.row { *b"><" } else { *b"v^" };
            steps.extend([b'.', forth].contains(&symbol(a)).then_some((a, b)));
            steps.extend([b'.', back].contains(&symbol(b)).then_some((b, a)));
        }
        Self {
            drawing: rows.join("/"),
            cells,
            steps,
        }
    }

    /// One in `odds` of the sides between cells is a wall.
    pub fn with_walls_between(rng: &mut Rng, height: u32, width: u32, odds: u32) -> Self {
        let cells = all_cells(height, width);
        let line =
            |ends: &str, middle: &str| (ends.to_owned() + middle).repeat(width as usize) + ends;
        let lines = (0..=2 * height).map(|at| {
            if at % 2 == 0 {
                line("+", "--")
            } else {
                line("|", "  ")
            }
        });
        let (mut lines, mut steps): (Vec<_>, _) = (lines.collect(), HashSet::new());
        for (a, b) in neighbours(&cells)
            .into_iter()
            .filter(|_| rng.u32(..odds) != 0)
        {
            steps.extend([(a, b), (b, a)]);
            let (row, col) = (2 * b.row as usize, 3 * b.col as usize);
            if a.row == b.row {
                lines[row + 1].replace_range(col..=col, " ");
            } else {
                lines[row].replace_range(col + 1..col + 3, "  ");
            }
        }
        Self {
            drawing: lines.join("/"),
            cells,
            steps,
        }
    }

    pub fn maze(&self) -> Maze {
        maze(&self.drawing)
    }

    pub fn some_cells(&self, rng: &mut Rng, count: usize) -> Vec<Cell> {
        let mut cells = self.cells.clone();
        rng.shuffle(&mut cells);
        cells.truncate(count);
        cells
    }

    /// An agent's state is its cell, and whether it has stopped for good.
    fn least_cost(&self, starts: &[Cell], goals: &[Cell]) -> Option<u64> {
        let successors = |state: &Vec<(Cell, bool)>| {
            let mut joint: Vec<Vec<(Cell, bool)>> = vec![Vec::new()];
            for (&(from, has_stopped), &goal) in state.iter().zip(goals) {
                let steps = self
                    .cells
                    .iter()
                    .filter(|&&to| to == from || self.steps.contains(&(from, to)));
                let walks = steps.filter(|_| !has_stopped).map(|&to| (to, false));
                let options: Vec<_> = walks
                    .chain((from == goal).then_some((from, true)))
                    .collect();
                let extend = |so_far: &Vec<(Cell, bool)>| {
                    let is_free = |to: Cell| {
                        let mut others = state.iter().zip(so_far);
                        others.all(|(was, is)| is.0 != to && (was.0, is.0) != (to, from))
                    };
                    let free = options.iter().filter(|option| is_free(option.0));
                    free.map(|&option| [&so_far[..], &[option]].concat())
                        .collect::<Vec<_>>()
                };
                joint = joint.iter().flat_map(extend).collect();
            }
            joint.into_iter().map(|next| {
                let walking = next.iter().filter(|it| !it.1).count();
                (next, walking as u64)
            })
        };
        let start: Vec<_> = starts.iter().map(|&cell| (cell, false)).collect();
        dijkstra(&start, successors, |state| state.iter().all(|it| it.1)).map(|(_, cost)| cost)
    }
}

fn all_cells(height: u32, width: u32) -> Vec<Cell> {
    (0..height * width)
        .map(|at| Cell::new(at / width, at % width))
        .collect()
}

fn neighbours(cells: &[Cell]) -> Vec<(Cell, Cell)> {
    let after = |&a: &Cell| {
        [
            (a, Cell::new(a.row, a.col + 1)),
            (a, Cell::new(a.row + 1, a.col)),
        ]
    };
    let pairs = cells.iter().flat_map(after);
    pairs
        .filter(|(_, b)| cells.binary_search(b).is_ok())
        .collect()
}

#[test]
fn costs_and_impossibilities_match_the_oracle() {
    let mut answers = [0, 0];
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let (height, width) = (rng.u32(2..=3), rng.u32(3..=4));
        let mut floor = match seed % 3 {
            0 => Floor::of_symbols(rng, height, width, b"....#"),
            1 => Floor::of_symbols(rng, height, width, b"..............#<>^v"),
            _ => Floor::with_walls_between(rng, height, width, 4),
        };
        let count = rng.usize(2..=3 + usize::from(floor.cells.len() <= 6));
        let (starts, goals) = (floor.some_cells(rng, count), floor.some_cells(rng, count));
        let mut fleet = fleet_of(starts.iter().copied().zip(goals.iter().copied()));
        fleet.blocked = floor.some_cells(rng, usize::from(seed % 4 == 0));
        floor.steps.retain(|(_, to)| !fleet.blocked.contains(to));

        let expected = floor.least_cost(&starts, &goals);
        assert_eq!(
            least_cost(&floor.maze(), &fleet),
            expected,
            "seed {seed}: {}",
            floor.drawing
        );
        answers[usize::from(expected.is_some())] += 1;
    }
    assert!(answers.iter().all(|&count| count > 40), "{answers:?}");
}
