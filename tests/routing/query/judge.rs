//! An independent solver. It applies each rule cell by cell, with no regard to speed.

use std::collections::{BTreeMap, HashMap};

use labyrinth::internal::maze::{Grid, Rules, Step, steps};
use labyrinth::{Cell, Diagonal, KeepAway, Move, Outcome, Solution, Zone};
use pathfinding::prelude::dijkstra_all;

use crate::query::geometry::{Block, cells_between, centre, distance, inner_walls_of, outside};

/// Costs are counted in these, since `pathfinding` wants whole numbers.
const UNIT: f64 = 1e-8;

/// No radius and `keepAway` distance in the tests add up to this.
const MAX_GAP: f64 = 8.0;

type State = (Cell, Option<Move>);

pub struct Judge<'a> {
    maze: &'a Grid,
    rules: &'a Rules,
    /// Where the agent can stand, and what it pays to get there.
    pub positions: BTreeMap<Cell, f64>,
    /// What the agent may not overlap: walls, forbidden terrain, blocked cells and the outside.
    pub solids: Vec<Block>,
}

pub fn close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-6 * (1.0 + a.min(b))
}

pub fn all_cells(maze: &Grid) -> impl Iterator<Item = Cell> {
    (0..maze.cells().len()).map(|offset| maze.cell_at(offset))
}

fn is_in_zone(zone: &Zone, cell: Cell) -> bool {
    let is_within = |first: u32, it: u32, length: f64| {
        it == first || (it > first && f64::from(it - first) < length)
    };
    if zone.radius > 0.0 {
        distance(zone.cell, cell) <= zone.radius
    } else {
        is_within(zone.cell.row, cell.row, zone.height)
            && is_within(zone.cell.col, cell.col, zone.width)
    }
}

/// A cell's cost with its terrain and zones, or `None` if it is a wall or forbidden terrain.
fn cell_cost(maze: &Grid, rules: &Rules, cell: Cell) -> Option<f64> {
    let name = (maze.terrain()).map(|it| &it.names[usize::from(it.cells[maze.offset(cell)])]);
    let terrain = name
        .and_then(|it| rules.profile.terrain_costs.get(it))
        .unwrap_or(&1.0);
    let zones = (rules.zones.iter()).filter(|it| is_in_zone(it, cell) && !it.is_blocking());
    let zones: f64 = zones.map(|it| it.factor).product();
    (maze.is_open(cell) && *terrain > 0.0).then(|| maze.cost(cell) * terrain * zones)
}

pub fn is_blocked(rules: &Rules, cell: Cell) -> bool {
    rules.blocked.contains(&cell)
        || (rules.zones.iter()).any(|it| it.is_blocking() && is_in_zone(it, cell))
}

impl<'a> Judge<'a> {
    /// `start` is where the agent really stands, which decides the blocked cells that it ignores.
    pub fn new(maze: &'a Grid, rules: &'a Rules, start: Option<Cell>) -> Self {
        let (size, radius) = (rules.profile.size.max(1), rules.profile.radius);
        let core = |at| match size {
            1 => Block::point(centre(at)),
            _ => Block::square(at, size),
        };
        let cells_of =
            |at: Cell| cells_between(at, Cell::new(at.row + size - 1, at.col + size - 1));
        let own: Vec<_> = start.into_iter().flat_map(cells_of).collect();
        let is_obstacle = |cell: &Cell| is_blocked(rules, *cell) && !own.contains(cell);

        let walls = all_cells(maze).filter(|&it| cell_cost(maze, rules, it).is_none());
        let mut walls: Vec<_> = walls
            .map(|it| Block::square(it, 1))
            .chain(outside(maze))
            .collect();
        let obstacles = all_cells(maze)
            .filter(is_obstacle)
            .map(|it| Block::square(it, 1));
        let solids: Vec<_> = obstacles.chain(walls.iter().copied()).collect();
        walls.extend(all_cells(maze).flat_map(|it| inner_walls_of(maze, it)));
        let gap = |at, to: &[Block]| {
            let (core, mut least) = (core(at), MAX_GAP);
            for it in to {
                let (low, high) = (it.low, it.high);
                let is_near = low[0] - least < core.high[0]
                    && high[0] + least > core.low[0]
                    && low[1] - least < core.high[1]
                    && high[1] + least > core.low[1];
                if is_near {
                    least = least.min(it.gap(core));
                }
            }
            least - radius
        };

        let position = |at| {
            let cost = cells_of(at).try_fold(0.0, |highest: f64, cell| {
                let cell = Some(cell).filter(|it| maze.contains(*it) && !is_obstacle(it))?;
                Some(highest.max(cell_cost(maze, rules, cell)?))
            })?;
            let KeepAway { distance, factor } = rules.profile.keep_away;
            let nearness = (distance > 0.0).then(|| (1.0 - gap(at, &walls) / distance).max(0.0));
            (radius == 0.0 || gap(at, &solids) >= 0.0)
                .then(|| (at, cost * (1.0 + (factor - 1.0) * nearness.unwrap_or(0.0))))
        };
        Self {
            maze,
            rules,
            positions: all_cells(maze).filter_map(position).collect(),
            solids,
        }
    }

    pub fn has_wall_between(&self, a: Cell, b: Cell) -> bool {
        self.maze.inner_walls().is_some_and(|walls| {
            let side = if a.row == b.row {
                &walls.east
            } else {
                &walls.south
            };
            side[self.maze.offset(a.min(b))] != 0
        })
    }

    pub fn is_barred(&self, at: Cell, step: Move) -> bool {
        use Move::{E, N, NE, NW, S, SE, SW, W};
        let bit = [N, S, E, W, NE, NW, SE, SW]
            .iter()
            .position(|&it| it == step)
            .unwrap();
        self.maze
            .no_exit()
            .is_some_and(|barred| barred[self.maze.offset(at)] >> bit & 1 != 0)
    }

    /// Each legal step, where it leaves the agent, and what it costs.
    pub fn steps_from(&self, (at, facing): State) -> Vec<(Step, State, f64)> {
        let sides_needed = match self.rules.diagonal {
            Diagonal::Never => 3,
            _ if self.rules.profile.radius > 0.0 => 2,
            Diagonal::Always => 0,
            Diagonal::OneSideOpen => 1,
            _ => 2,
        };
        let mut found = Vec::new();
        for step in Move::ALL {
            let to = step.from(at);
            let Some(cost) = self
                .positions
                .get(&to)
                .filter(|_| !self.is_barred(at, step))
            else {
                continue;
            };
            let mut ways = vec![Cell::new(to.row, at.col), Cell::new(at.row, to.col)];
            ways.retain(|&side| {
                step.is_diagonal()
                    && !self.has_wall_between(at, side)
                    && !self.has_wall_between(side, to)
            });
            let open_sides = ways
                .iter()
                .filter(|side| self.positions.contains_key(side))
                .count();
            if if step.is_diagonal() {
                ways.is_empty() || open_sides < sides_needed
            } else {
                self.has_wall_between(at, to)
            } {
                continue;
            }
            let angle = |it: Move| {
                f64::from(it.delta().0)
                    .atan2(it.delta().1.into())
                    .to_degrees()
            };
            let turn = facing.map_or(0.0, |old| {
                180.0 - ((angle(old) - angle(step)).abs() - 180.0).abs()
            });
            let facing = Some(step).filter(|_| self.rules.profile.turn_cost > 0.0);
            found.push((
                Step::Move(step),
                (to, facing),
                cost * distance(at, to) + self.rules.profile.turn_cost * turn / 90.0,
            ));
        }
        let links = self
            .maze
            .links()
            .iter()
            .filter(|it| it.source == at && self.positions.contains_key(&it.target));
        found.extend(links.map(|link| (Step::Link(link.target), (link.target, facing), link.cost)));
        found
    }

    /// The least cost of each cell that can be reached.
    pub fn costs_from(&self, start: Cell, heading: Option<Move>) -> HashMap<Cell, f64> {
        let successors = |&state: &State| {
            self.steps_from(state)
                .into_iter()
                .map(|(_, next, cost)| (next, (cost / UNIT).round() as u64))
        };
        let mut costs = HashMap::from([(start, 0.0)]);
        for ((cell, _), (_, cost)) in dijkstra_all(&(start, heading), successors) {
            let least = costs.entry(cell).or_insert(f64::INFINITY);
            *least = least.min(cost as f64 * UNIT);
        }
        costs
    }

    /// The reachable cells that are nearest to a goal in a straight line.
    pub fn nearest_cells(&self, start: Cell, goal: Cell) -> Vec<Cell> {
        let mut cells: Vec<_> = self.costs_from(start, None).into_keys().collect();
        let least = (cells.iter().map(|&it| distance(it, goal))).fold(f64::INFINITY, f64::min);
        cells.retain(|&it| distance(it, goal) <= least);
        cells
    }

    /// Asserts that the route is legal and costs what it says, and the least if it says so.
    #[track_caller]
    pub fn verify(&self, solution: &Solution, heading: Option<Move>, goals: &[Cell]) {
        let costs = self.costs_from(solution.start, heading);
        let best = goals
            .iter()
            .filter_map(|goal| costs.get(goal).copied())
            .reduce(f64::min);
        let Some(best) = best else {
            return assert_eq!(solution.outcome, Outcome::NoRoute, "{solution:?}");
        };
        let (mut state, mut total) = ((solution.start, heading), 0.0);
        for step in steps(&solution.route) {
            let legal = self
                .steps_from(state)
                .into_iter()
                .find(|it| Some(it.0) == step);
            let (_, next, cost) =
                legal.unwrap_or_else(|| panic!("{step:?} from {state:?}: {solution:?}"));
            (state, total) = (next, total + cost);
        }
        assert!(
            goals.contains(&state.0) && solution.end == Some(state.0),
            "{solution:?}"
        );
        assert_eq!(solution.steps, steps(&solution.route).count());
        assert!(
            close(solution.cost, total),
            "it costs {total}: {solution:?}"
        );
        assert!(
            !solution.optimal || close(total, best),
            "the best is {best}: {solution:?}"
        );
    }
}
