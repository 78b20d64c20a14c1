//! Times several implementations on the same queries, and wraps our solver as one of them.

use std::hint::black_box;

use cpu_time::ThreadTime;
use labyrinth::internal::maze::{
    Algorithm, BlockedCells, Diagonal, Grid, SearchTask, Solution, Verdict, check_route,
};
use labyrinth::internal::routing::search::grid::{PreparedGrid, Search, Workspace};

use crate::maps::Pair;

/// The number of turns that each contestant gets, so that a burst of noise does not affect only
/// one.
const TURNS: usize = 5;

/// The budget of one slice. A server checks its deadline between slices.
pub const SLICE: usize = 32 << 10;

/// Returns the result of `work`, and the seconds of this thread's CPU time that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = ThreadTime::now();
    let result = work();
    (result, began.elapsed().as_secs_f64())
}

/// Runs every query on every contestant, in turns. Returns each contestant's mean seconds for a
/// query.
///
/// A contestant returns a query's cost. This function panics unless they all agree.
pub fn race<Q: Copy + std::fmt::Debug, const N: usize>(
    queries: &[Q],
    mut contestants: [&mut dyn FnMut(Q) -> f64; N],
) -> [f64; N] {
    let mut totals = [0.0; N];
    for turn in queries.chunks(queries.len().div_ceil(TURNS)) {
        let mut agreed: Option<Vec<f64>> = None;
        for (contestant, total) in contestants.iter_mut().zip(&mut totals) {
            let (costs, seconds) =
                timed(|| turn.iter().map(|&it| contestant(it)).collect::<Vec<_>>());
            *total += seconds;
            let agreed = agreed.get_or_insert_with(|| costs.clone());
            for ((query, &cost), &other) in turn.iter().zip(&costs).zip(&*agreed) {
                assert!(
                    agree(cost, other),
                    "{query:?} costs both {cost} and {other}"
                );
            }
        }
    }
    totals.map(|total| total / queries.len() as f64)
}

pub fn agree(a: f64, b: f64) -> bool {
    a.total_cmp(&b).is_eq() || (a - b).abs() <= 1e-9 * a.min(b)
}

/// The task between two open cells. It is written out, because validating a query would add the time
/// of copying the maze to each measurement.
pub fn task((start, goal): Pair, algorithm: Algorithm, diagonal: Diagonal) -> SearchTask {
    SearchTask {
        start,
        goals: vec![goal],
        algorithm,
        diagonal,
        blocked: BlockedCells::default(),
        nearest: false,
    }
}

/// Our solver, with one maze and one workspace.
pub struct Solver {
    pub prepared: PreparedGrid,
    pub algorithm: Algorithm,
    pub diagonal: Diagonal,
    pub workspace: Option<Workspace>,
}

impl Solver {
    pub fn new(maze: Grid, algorithm: Algorithm, diagonal: Diagonal) -> Self {
        Self {
            prepared: PreparedGrid::new(maze).unwrap(),
            algorithm,
            diagonal,
            workspace: None,
        }
    }

    /// Switches to another maze, and keeps the workspace.
    pub fn load(&mut self, maze: Grid) {
        self.prepared = PreparedGrid::new(maze).unwrap();
    }

    fn task(&self, pair: Pair) -> SearchTask {
        task(pair, self.algorithm, self.diagonal)
    }

    pub fn solve(&mut self, pair: Pair) -> Solution {
        self.answer(self.task(pair))
    }

    pub fn answer(&mut self, task: SearchTask) -> Solution {
        let workspace = self.workspace.take().unwrap_or_default();
        let mut search = Search::new(&self.prepared, task, workspace).unwrap();
        loop {
            if let Some(solution) = search.advance(&self.prepared, SLICE, &mut ()) {
                self.workspace = Some(search.into_workspace());
                return solution;
            }
        }
    }

    pub fn cost(&mut self, pair: Pair) -> f64 {
        let solution = black_box(self.solve(pair));
        solution.end.map_or(f64::INFINITY, |_| solution.cost)
    }

    /// Validates each route, and returns the name of the method that ran most often.
    pub fn check(&mut self, pairs: &[Pair]) -> &'static str {
        let mut methods = Vec::new();
        for &pair in pairs {
            let solution = self.solve(pair);
            let check = check_route(self.prepared.maze(), &self.task(pair), &solution.route);
            assert_eq!(
                (check.verdict, check.step),
                (Verdict::ReachesGoal, solution.steps)
            );
            assert!(agree(check.cost, solution.cost), "{pair:?}");
            methods.push(solution.method);
        }
        methods.sort_unstable();
        let runs = methods.chunk_by(PartialEq::eq);
        runs.max_by_key(|run| run.len()).map_or("", |run| run[0])
    }
}
