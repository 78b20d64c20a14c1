//! Which method answers a task.

use super::Floor;
use super::fast::Dial;
use super::layout::Tiles;
use super::method::Method;
use super::pruning::cuts_corners;
use crate::error::{Error, Result};
use crate::maze::{Algorithm, Diagonal, Task};

/// Up to this many cells, studying a maze costs more than it saves.
const TINY: usize = 400;
/// With fewer corners than this to an open cell, four-way jumps are long enough to beat tiles.
const FEW_CORNERS: f32 = 0.025;
/// With more than this, eight-way jumps are too short to pay.
const MANY_CORNERS: f32 = 0.4;
/// A* beats Dial's blind search only if its estimates are good: the mean cost within this factor
/// of the least.
const GOOD_ESTIMATES: f64 = 1.25;

/// What a trace runs: the task's algorithm or, for `Auto`, BFS if every step costs the same, else A*.
pub fn traced_algorithm(floor: &Floor, task: &Task) -> Algorithm {
    match task.algorithm {
        Algorithm::Auto if floor.steps_cost_the_same(task.diagonal) => Algorithm::Bfs,
        Algorithm::Auto => Algorithm::AStar,
        named => named,
    }
}

/// Fails if the task names an algorithm that cannot honour it.
pub fn method_for(floor: &Floor, task: &Task) -> Result<Method> {
    let refuse = |why: &str| {
        let message = format!("jump point search {why}; use A*, or leave the algorithm unset");
        Err(Error::invalid(message).within("algorithm"))
    };
    match Method::named(task.algorithm) {
        Some(Method::Jps) if !floor.cost_range().is_uniform() => {
            refuse("needs every cell to cost the same")
        }
        Some(Method::Jps) if floor.maze().inner_walls().is_some() => {
            refuse("cannot see walls between cells")
        }
        named => Ok(named.unwrap_or_else(|| fastest(floor, task))),
    }
}

/// The method that should find a cheapest route soonest. It must be among the [`candidates`].
pub fn fastest(floor: &Floor, task: &Task) -> Method {
    let (maze, costs) = (floor.maze(), floor.cost_range());
    if floor.cells() <= TINY {
        return if floor.steps_cost_the_same(task.diagonal) {
            Method::Bfs
        } else {
            Method::BucketAStar
        };
    }
    let is_narrow = floor.is_narrow();
    if !costs.is_uniform() {
        let estimates_help = !is_narrow && costs.mean < GOOD_ESTIMATES * costs.least;
        return if Dial::suits(floor, task.diagonal) && !estimates_help {
            Method::Dial
        } else {
            Method::BucketAStar
        };
    }

    let is_apart_and_free =
        |goal| goal != task.start && maze.is_open(goal) && !task.is_blocked(goal);
    let has_one_goal = matches!(task.goals[..], [goal] if is_apart_and_free(goal));
    let may_tile = has_one_goal && Tiles::suit(maze);
    let is_four_way = || match task.diagonal {
        Diagonal::Never => true,
        Diagonal::BothSidesOpen => !floor.has_open_square(),
        _ => false,
    };
    // Endpoints that lie closer might share a junction.
    let may_skip_passages = || {
        let goal = task.goals[0];
        let gap = goal.row.abs_diff(task.start.row) + goal.col.abs_diff(task.start.col);

        gap > 2
            && task.blocked.is_empty()
            && !cuts_corners(task.diagonal)
            && floor.lattice().is_some()
    };
    if is_narrow && has_one_goal && may_skip_passages() {
        Method::Junctions
    } else if is_narrow && has_one_goal && is_four_way() {
        Method::Corridors
    } else if task.diagonal != Diagonal::Never {
        let is_cluttered = !is_narrow && floor.texture().corners > MANY_CORNERS;
        if is_cluttered && has_one_goal {
            Method::Canonical
        } else {
            Method::BentJps
        }
    } else if is_narrow {
        Method::Bidirectional
    } else if may_jump(floor, task) && (!may_tile || floor.texture().corners < FEW_CORNERS) {
        Method::BentJps
    } else if may_tile {
        Method::TileFlood
    } else {
        Method::Bidirectional
    }
}

/// Jumps take 14 bytes a cell, which is too much to reserve for every four-way query on a huge maze.
fn may_jump(floor: &Floor, task: &Task) -> bool {
    task.diagonal != Diagonal::Never || floor.cells() <= 1 << 22
}

/// Every method that [`fastest`] might pick, judged without looking at the cells.
pub fn candidates(floor: &Floor, task: &Task) -> impl Iterator<Item = Method> + use<> {
    let (is_large, has_costs) = (floor.cells() > TINY, floor.maze().costs().is_some());
    let is_four_way = task.diagonal == Diagonal::Never;
    let methods = [
        (Method::Bfs, is_four_way),
        (Method::BucketAStar, has_costs || !(is_four_way || is_large)),
        (Method::Dial, is_large && has_costs && is_four_way),
        (Method::Canonical, is_large && !is_four_way),
        (Method::Corridors, is_large),
        (Method::Junctions, is_large),
        (Method::TileFlood, is_large && is_four_way),
        (Method::BentJps, is_large && may_jump(floor, task)),
        (Method::Bidirectional, is_large && is_four_way),
    ];
    methods
        .into_iter()
        .filter_map(|(method, may)| may.then_some(method))
}
