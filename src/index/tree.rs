//! The index for a maze without loops, where the only route is the cheapest.
//!
//! Such a maze is a forest. It is cut into paths that each run from a cell down to a leaf, always
//! into the largest subtree. Leaving a path at least halves the subtree, so a route crosses only
//! a few of them. Each is stored as letters, both ways, and a route is a few copies.

use super::bits::{Bits, RankedBits, ones};
use super::meter::Meter;
use super::{Answer, Route};
use crate::maze::{Cell, Grid, Move, OPEN, Task};

const MOST_GOALS: usize = 1024;
/// In a maze of at most 2^30 cells, a subtree can be halved no more often than this.
const DEEPEST: usize = 32;
const NO_PARENT: u32 = u32::MAX;

/// Open cells have slots, numbered path after path from the top down. Parent paths come first.
pub struct Tree {
    /// Each cell's slot.
    slots: Vec<u32>,
    /// Set at the first slot of each path.
    tops: RankedBits,
    paths: Vec<Path>,
    /// For each slot, the move into it from its parent.
    down: String,
    /// For each slot, last first, the move to its parent.
    up: String,
}

#[derive(Clone, Copy)]
struct Path {
    top: u32,
    /// Where the path hangs.
    parent: Spot,
}

#[derive(Clone, Copy)]
struct Spot {
    path: u32,
    slot: u32,
}

impl Tree {
    pub fn memory_bound(maze: &Grid) -> usize {
        // A cell's slot, exits, two letters and bit, and at worst a path to itself.
        maze.cells().len() * (size_of::<u32>() + 4 + size_of::<Path>()) + 64
    }

    /// `None` if the maze has a loop.
    pub fn build(maze: &Grid, meter: &mut Meter) -> Option<Self> {
        Forest::new(maze, meter)?.cut_into_paths(meter)
    }

    pub fn bytes(&self) -> usize {
        let letters = self.down.capacity() + self.up.capacity();
        size_of_val(&*self.slots) + self.tops.bytes() + size_of_val(&*self.paths) + letters
    }

    /// The route to the goal that is fewest steps away.
    pub fn solve(&self, maze: &Grid, task: &Task) -> Option<Answer> {
        if task.goals.len() > MOST_GOALS {
            return None;
        }
        let start = self.spot(maze, task.start);
        let reachable = task.goals.iter().filter_map(|&goal| {
            let end = maze.is_open(goal).then(|| self.spot(maze, goal))?;
            let mut steps = 0;
            self.climb(start, end, |_, first, past| steps += past - first)?;
            Some((steps, goal, end))
        });
        let route = reachable
            .min_by_key(|&(steps, ..)| steps)
            .map(|(steps, goal, end)| Route {
                letters: self.spell(start, end, steps),
                straight_steps: steps,
                diagonal_steps: 0,
                end: goal,
            });
        Some(Answer { route, visited: 0 })
    }

    fn spot(&self, maze: &Grid, cell: Cell) -> Spot {
        let slot = self.slots[maze.offset(cell)];
        let path = self.tops.rank(slot as usize);
        Spot { path, slot }
    }

    /// Climbs from both ends until they meet, or `None` if they never do. `passed` learns of each
    /// range of slots left behind, and whether it was on the start's side.
    fn climb(
        &self,
        mut start: Spot,
        mut end: Spot,
        mut passed: impl FnMut(bool, usize, usize),
    ) -> Option<()> {
        while start.path != end.path {
            let from_start = start.path > end.path;
            let lower = if from_start { &mut start } else { &mut end };
            let Path { top, parent } = self.paths[lower.path as usize];
            if parent.path == NO_PARENT {
                return None;
            }
            passed(from_start, top as usize, lower.slot as usize + 1);
            *lower = parent;
        }
        let (upper, lower) = (start.slot.min(end.slot), start.slot.max(end.slot));
        passed(lower == start.slot, upper as usize + 1, lower as usize + 1);
        Some(())
    }

    fn spell(&self, start: Spot, end: Spot, steps: usize) -> String {
        let mut letters = String::with_capacity(steps);
        let (mut descents, mut depth) = ([""; DEEPEST], 0);
        self.climb(start, end, |from_start, first, past| {
            if from_start {
                letters.push_str(&self.up[self.up.len() - past..self.up.len() - first]);
            } else {
                descents[depth] = &self.down[first..past];
                depth += 1;
            }
        });
        letters.extend(descents[..depth].iter().rev().copied());
        letters
    }
}

/// A maze known to have no loop, with a root chosen in each tree.
struct Forest {
    /// How far each straight [`Move`] shifts an offset.
    strides: [isize; 4],
    /// For each cell, a bit for the move to its parent, and four bits up, those to its children.
    exits: Vec<u8>,
    /// The size of each cell's subtree; 0 for a wall.
    sizes: Vec<u32>,
    open_cells: usize,
    leaves: usize,
}

const TO_PARENT: u8 = 0b1111;

impl Forest {
    /// Plucks leaves until none is left. Only a loop survives that.
    fn new(maze: &Grid, meter: &mut Meter) -> Option<Self> {
        let width = maze.width() as isize;
        let strides = [width, -width, 1, -1];
        let mut exits = exits(maze, meter)?;
        let mut sizes = vec![0; exits.len()];
        let (mut open_cells, mut plucked, mut leaves) = (0, 0, 0);
        for (first, &cell) in maze.cells().iter().enumerate() {
            meter.spend(1)?;
            if cell != OPEN {
                continue;
            }
            open_cells += 1;
            // The scan plucks the cells ahead when it gets there.
            let mut at = first;
            while at <= first && (exits[at] & TO_PARENT).count_ones() <= 1 {
                meter.spend(1)?;
                plucked += 1;
                leaves += usize::from(sizes[at] == 0);
                sizes[at] += 1;
                let way = (exits[at] & TO_PARENT).trailing_zeros() as usize;
                let Some(&stride) = strides.get(way) else {
                    break;
                };
                let parent = at.wrapping_add_signed(stride);
                sizes[parent] += sizes[at];
                exits[parent] ^= 0b1_0001 << (way ^ 1);
                at = parent;
            }
        }
        (plucked == open_cells).then_some(Self {
            strides,
            exits,
            sizes,
            open_cells,
            leaves,
        })
    }

    fn cut_into_paths(self, meter: &mut Meter) -> Option<Tree> {
        // A cell's size is last read just before it gets its slot, so one array holds both.
        let mut slots = self.sizes;
        let mut tops = Bits::zeros(self.open_cells);
        let mut ways = Vec::with_capacity(self.open_cells);
        // Until a path is laid out, its `top` is a cell's offset.
        let mut paths = Vec::with_capacity(self.leaves);
        let hang = |cell: usize, path, slot| Path {
            top: cell as u32,
            parent: Spot { path, slot },
        };
        for (cell, exits) in self.exits.iter().enumerate() {
            meter.spend(1)?;
            if exits & TO_PARENT == 0 && slots[cell] != 0 {
                paths.push(hang(cell, NO_PARENT, 0));
            }
        }
        for path in 0..self.leaves {
            let mut next = Some(paths[path].top as usize);
            paths[path].top = ways.len() as u32;
            tops.set(ways.len());
            while let Some(at) = next.take() {
                meter.spend(1)?;
                let slot = ways.len() as u32;
                slots[at] = slot;
                // A root's letter is never read.
                ways.push((self.exits[at] & TO_PARENT).trailing_zeros() as u8 % 4);
                for way in ones(0, u64::from(self.exits[at] >> 4)) {
                    let mut child = at.wrapping_add_signed(self.strides[way]);
                    if let Some(largest) = &mut next {
                        if slots[child] > slots[*largest] {
                            std::mem::swap(largest, &mut child);
                        }
                        paths.push(hang(child, path as u32, slot));
                    } else {
                        next = Some(child);
                    }
                }
            }
        }
        let (down, up) = letters_both_ways(ways, meter)?;
        Some(Tree {
            slots,
            tops: RankedBits::new(tops),
            paths,
            down,
            up,
        })
    }
}

/// Turns each slot's move to its parent into [`Tree::down`] and [`Tree::up`].
fn letters_both_ways(mut ways: Vec<u8>, meter: &mut Meter) -> Option<(String, String)> {
    let letter = |step: Move| step.letters().as_bytes()[0];
    let mut up = Vec::with_capacity(ways.len());
    for way in ways.iter_mut().rev() {
        meter.spend(1)?;
        let step = Move::ALL[usize::from(*way)];
        up.push(letter(step));
        *way = letter(step.opposite());
    }
    String::from_utf8(ways).ok().zip(String::from_utf8(up).ok())
}

/// For each cell, a bit for each straight move that leaves it. `None` if they prove a loop.
fn exits(maze: &Grid, meter: &mut Meter) -> Option<Vec<u8>> {
    let (cells, width) = (maze.cells(), maze.width() as usize);
    let mut exits = vec![0; cells.len()];
    let (mut open_cells, mut passages) = (0, 0);
    for first in (0..cells.len()).step_by(width) {
        for at in first..first + width {
            meter.spend(1)?;
            let (east_wall, south_wall) =
                (maze.inner_walls()).map_or((0, 0), |walls| (walls.east[at], walls.south[at]));
            let mut join = |to: usize, step: Move, wall: u8| {
                let passes = u8::from(cells[at] | cells[to] | wall == OPEN);
                exits[at] |= passes << step as u8;
                exits[to] |= passes << step.opposite() as u8;
                passages += usize::from(passes);
            };
            if at + 1 < first + width {
                join(at + 1, Move::E, east_wall);
            }
            if at + width < cells.len() {
                join(at + width, Move::S, south_wall);
            }
            open_cells += usize::from(cells[at] == OPEN);
        }
    }
    (passages <= open_cells).then_some(exits)
}
