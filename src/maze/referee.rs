//! Walks a route and rules on it, as the puzzle's referee does.

use super::{Cell, Diagonal, Grid, Move, Task, moves};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    ReachesGoal,
    HitsWall,
    LeavesMaze,
    BadMove,
    StopsShort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    /// The last step looked at, from 1.
    pub step: usize,
    /// The wall that was hit, or else the last cell stood on.
    pub cell: Cell,
    /// The cost of the legal steps.
    pub cost: f64,
}

/// Follows `route` from the task's start until it arrives, goes wrong or runs out.
pub fn referee(maze: &Grid, task: &Task, route: &str) -> Ruling {
    let mut ruling = Ruling {
        verdict: Verdict::ReachesGoal,
        step: 0,
        cell: task.start,
        cost: 0.0,
    };
    let mut steps = moves(route);
    while !task.is_goal(ruling.cell) {
        let Some(step) = steps.next() else {
            ruling.verdict = Verdict::StopsShort;
            break;
        };
        ruling.step += 1;
        match take_step(maze, task, ruling.cell, step) {
            Ok((cell, cost)) => (ruling.cell, ruling.cost) = (cell, ruling.cost + cost),
            Err(fault) => {
                (ruling.verdict, ruling.cell) = fault;
                break;
            }
        }
    }
    ruling
}

/// Where a step leads and what it costs, or why and where it fails.
fn take_step(
    maze: &Grid,
    task: &Task,
    from: Cell,
    step: Option<Move>,
) -> Result<(Cell, f64), (Verdict, Cell)> {
    let step = step
        .filter(|step| !step.is_diagonal() || task.diagonal != Diagonal::Never)
        .ok_or((Verdict::BadMove, from))?;
    let to = step.from(from);
    let is_free = |cell| maze.is_open(cell) && !task.is_blocked(cell);
    if !maze.contains(to) {
        return Err((Verdict::LeavesMaze, from));
    }
    if !is_free(to) {
        return Err((Verdict::HitsWall, to));
    }
    let passes = if step.is_diagonal() {
        let sides = (Cell::new(to.row, from.col), Cell::new(from.row, to.col));
        task.diagonal.allows(is_free(sides.0), is_free(sides.1))
    } else {
        !maze.has_wall_between(from, step)
    };
    if passes {
        Ok((to, maze.cost(to) * step.length()))
    } else {
        Err((Verdict::HitsWall, from))
    }
}
