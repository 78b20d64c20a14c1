//! Junction BFS: a corridor BFS over only the junctions of a [`Lattice`]. The route through those
//! junctions is then pulled taut to give a shortest route through the cells.
//!
//! In a wide corridor, only the inner corner of each turn constrains the route. The route therefore
//! goes no further along each corridor than it must, and steps diagonally toward the next turn as
//! early as it can.
//!
//! Invariant: between two U-turns, the route heads steadily toward one quadrant. There, taking a
//! diagonal step never prevents a later one, so taking each as early as possible gives the most
//! diagonal steps.

use super::corridors::{CorridorGraph, Corridors};
use crate::maze::{Cell, Diagonal, Move, RouteBuilder, SearchTask};
use crate::routing::search::grid::layout::Lattice;
use crate::routing::search::grid::marks::{ORIGIN, arrival};
use crate::routing::search::grid::memory_bound::{Buffer, BufferSizes};
use crate::routing::search::grid::method::{Method, RunningSearch, Slice};
use crate::routing::search::grid::moves::{Strides, between, move_from_bits};
use crate::routing::search::grid::pruning::cuts_corners;
use crate::routing::search::grid::route::{FoundRoute, RouteWriter};
use crate::routing::search::grid::workspace::Scratch;
use crate::routing::search::grid::{PreparedGrid, Progress};

pub const JUNCTIONS: Method = Method {
    name: "junction BFS",
    is_candidate: |prepared, diagonal| {
        !prepared.is_tiny() && !cuts_corners(diagonal) && prepared.may_have_a_lattice()
    },
    is_suitable,
    is_optimal: |_, _| true,
    buffer_sizes,
    start: |prepared, task, scratch| Box::new(Junctions::new(prepared, task, scratch)),
    fallback: None,
};

fn is_suitable(prepared: &PreparedGrid, task: &SearchTask) -> bool {
    let SearchTask {
        start,
        goals,
        blocked,
        // `is_candidate` has already excluded the rules that cut corners.
        diagonal: _,
        algorithm: _,
        nearest: _,
    } = task;
    let (maze, &[goal]) = (prepared.maze(), &goals[..]) else {
        return false;
    };
    let lie_apart = |lattice: &Lattice| {
        let [starts, goals] = [*start, goal].map(|end| lattice.junctions_at(maze, end));
        let is_shared = |(junction, _): &(usize, _)| goals.iter().any(|it| it.0 == *junction);
        !(starts.is_empty() || goals.is_empty() || starts.iter().any(is_shared))
    };
    blocked.is_empty()
        && maze.is_open(goal)
        && prepared.cost_range().is_uniform()
        && prepared.lattice().is_some_and(lie_apart)
}

fn buffer_sizes(prepared: &PreparedGrid, task: &SearchTask) -> BufferSizes {
    let maze = prepared.maze();
    let junctions = maze.height().div_ceil(2) as usize * maze.width().div_ceil(2) as usize;
    // The list of moves and the route may each have twice the capacity that they need.
    let lists = 2 * junctions + RouteWriter::bytes_for(prepared.cells(), task.diagonal) + 512;
    Corridors::buffer_sizes(junctions, max_frontier(junctions)).with(Buffer::Own, lists)
}

/// A visit removes one queue entry and adds at most three, so a frontier never exceeds this size.
fn max_frontier(junctions: usize) -> usize {
    2 * junctions + 8
}

/// The state of a junction BFS.
struct Junctions {
    corridors: Corridors,
    /// The junctions next to the start and next to the goal, each with the move toward it.
    ends: [Vec<(usize, Option<Move>)>; 2],
}

fn corridor_graph(prepared: &PreparedGrid) -> (&Lattice, CorridorGraph<impl Fn(usize, &mut [u8])>) {
    let lattice = prepared.lattice().expect("the method suits only a lattice");
    let corridor_graph = CorridorGraph {
        cells: lattice.exits.len(),
        strides: Strides::across(lattice.width),
        max_frontier: max_frontier(lattice.exits.len()),
        write_exits: |first, exits: &mut [u8]| {
            exits.copy_from_slice(&lattice.exits[first..][..exits.len()]);
        },
    };
    (lattice, corridor_graph)
}

impl Junctions {
    fn new(prepared: &PreparedGrid, task: &SearchTask, scratch: &mut Scratch) -> Self {
        let (lattice, corridor_graph) = corridor_graph(prepared);
        let ends =
            [task.start, task.goals[0]].map(|end| lattice.junctions_at(prepared.maze(), end));
        let origins = ends.each_ref().map(|end| end.iter().map(|it| it.0));
        Self {
            corridors: Corridors::new(
                &corridor_graph,
                origins,
                &mut scratch.marks,
                &mut scratch.queues,
            ),
            ends,
        }
    }

    /// Reconstructs the route by following the arrivals in both directions from where the two sides
    /// met.
    fn retrace(
        &self,
        marks: &[u8],
        strides: &Strides,
        (near_side, step): (usize, Move),
    ) -> JunctionRoute {
        let mut moves = Vec::with_capacity(256);
        let (mut first, mut last) = (near_side, strides.after(near_side, step));
        while marks[first] & ORIGIN == 0 {
            let step = arrival(marks[first]);
            first = strides.before(first, step);
            moves.push(step);
        }
        moves.reverse();
        moves.push(step);
        while marks[last] & ORIGIN == 0 {
            let step = arrival(marks[last]);
            last = strides.before(last, step);
            moves.push(move_from_bits(step as u8 ^ 1));
        }
        let toward = |end: usize, junction| self.ends[end].iter().find(|it| it.0 == junction)?.1;
        JunctionRoute {
            first,
            entrance: toward(0, first),
            moves,
            exit: toward(1, last).map(Move::opposite),
        }
    }
}

impl RunningSearch for Junctions {
    fn resume(&mut self, slice: Slice) -> Option<Progress<FoundRoute>> {
        let Slice {
            prepared,
            task,
            scratch,
            meter,
            ..
        } = slice;
        let (lattice, corridor_graph) = corridor_graph(prepared);
        let progress = (self.corridors).advance(
            &corridor_graph,
            &mut scratch.marks,
            &mut scratch.queues,
            meter,
        )?;
        Some(progress.map(|meeting| {
            let junction_route =
                self.retrace(scratch.marks.as_slice(), &corridor_graph.strides, meeting);
            let mut route = RouteBuilder::with_capacity(2 * junction_route.moves.len() + 2);
            if lattice.is_plain() {
                junction_route.write_plain(&mut route);
            } else {
                junction_route.pull_taut(lattice, task, &mut route);
            }
            FoundRoute::Written(route.finish(), task.goals[0])
        }))
    }
}

/// A route as a sequence of moves from junction to junction.
struct JunctionRoute {
    first: usize,
    /// The move into the first junction, if the start is in a passage.
    entrance: Option<Move>,
    moves: Vec<Move>,
    /// The move out of the last junction, if the goal is in a passage.
    exit: Option<Move>,
}

impl JunctionRoute {
    /// Writes the route for a lattice whose junctions and passages are single cells.
    fn write_plain(&self, route: &mut RouteBuilder) {
        self.entrance
            .into_iter()
            .for_each(|step| route.repeat::<false>(step, 1));
        self.moves
            .iter()
            .for_each(|&step| route.repeat::<false>(step, 2));
        self.exit
            .into_iter()
            .for_each(|step| route.repeat::<false>(step, 1));
    }

    /// Writes the shortest route through these junctions, for a lattice with wide corridors.
    fn pull_taut(&self, lattice: &Lattice, task: &SearchTask, route: &mut RouteBuilder) {
        let may_slant = u32::from(task.diagonal != Diagonal::Never);
        let (mut position, mut bands) = (
            [task.start.row, task.start.col],
            lattice.bands_of(self.first),
        );
        let mut heading = self.entrance.unwrap_or(self.moves[0]);
        for &turn in self.moves.iter().chain(&self.exit) {
            let (ahead, aside) = (axis(heading), axis(turn));
            if turn != heading {
                // The inner corner of the turn is where the side of entry meets the side of exit.
                let side = |step: Move| {
                    let lines = lattice.bands[axis(step)].lines(bands[axis(step)]);
                    if sign(step) > 0 {
                        *lines.end()
                    } else {
                        *lines.start()
                    }
                };
                let (line, limit) = (side(heading.opposite()), side(turn));
                let steps = line.abs_diff(position[ahead]);
                let slants = may_slant * steps.min(limit.abs_diff(position[aside]));
                write_leg(route, heading, turn, steps, slants);
                position[ahead] = line;
                position[aside] = position[aside].wrapping_add_signed(sign(turn) * slants as i32);
            }
            bands[aside] = bands[aside].wrapping_add_signed(2 * sign(turn) as isize);
            heading = turn;
        }

        let Cell { row, col } = task.goals[0];
        let (goal, ahead) = ([row, col], axis(heading));
        let aside = 1 - ahead;
        let turn = Move::ALL[2 * aside + usize::from(goal[aside] < position[aside])];
        let [steps, sidesteps] = [ahead, aside].map(|axis| goal[axis].abs_diff(position[axis]));
        let slants = may_slant * steps.min(sidesteps);
        write_leg(route, heading, turn, steps, slants);
        route.repeat::<false>(turn, (sidesteps - slants) as usize);
    }
}

/// Writes `steps` steps along `heading`, of which the first `slants` also move toward `turn`.
#[inline]
fn write_leg(route: &mut RouteBuilder, heading: Move, turn: Move, steps: u32, slants: u32) {
    if slants > 0 {
        route.repeat::<false>(between(heading, turn), slants as usize);
    }
    route.repeat::<false>(heading, (steps - slants) as usize);
}

/// Returns 0 for a straight move that changes the row, and 1 for one that changes the column.
fn axis(step: Move) -> usize {
    step as usize / 2 % 2
}

fn sign(step: Move) -> i32 {
    1 - 2 * (step as i32 & 1)
}
