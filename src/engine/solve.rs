//! Answering one query, and refereeing a route.

use std::sync::Arc;

use super::views::HeldView;
use super::{Board, Engine, Lease, check_count, cpu::INLINE_BYTES};
use crate::error::{Error, Result};
use crate::maze::{Algorithm, Outcome, Query, Ruling, Solution};
use crate::solver::{Question, Solve};

/// A query that is ready to be searched.
pub(super) struct Placed {
    pub solve: Solve,
    pub held: Arc<HeldView>,
    /// Covers its lists until it is a job.
    _lease: Lease,
}

impl Placed {
    /// `held` is the view that the question asks for, and `lease` covers the question's memory bound.
    pub fn new(
        board: &Board,
        held: Arc<HeldView>,
        question: Question,
        lease: Lease,
    ) -> Result<Self> {
        let errand = question.place(board.maze(), held.view.positions());
        Ok(Self {
            solve: Solve::new(held.view.clone(), errand.map_err(in_query)?),
            held,
            _lease: lease,
        })
    }
}

/// A search refuses only what the query asked for.
pub(super) fn in_query(error: Error) -> Error {
    match error.field() {
        "" => error,
        _ => error.within("query"),
    }
}

impl Engine {
    pub(super) fn check_blocked(&self, count: usize) -> Result<()> {
        check_count(count, self.limits.max_blocked, "--max-blocked")
            .map_err(|error| error.within("blocked"))
    }

    pub(super) fn check_goals(&self, count: usize) -> Result<()> {
        check_count(count, self.limits.max_goals, "--max-goals")
            .map_err(|error| error.within("goals"))
    }

    pub(super) fn check_lists(&self, query: &Query) -> Result<()> {
        let checked = self
            .check_goals(query.goals.len())
            .and(self.check_blocked(query.blocked.len()));
        checked.map_err(in_query)
    }

    /// Checks a query against the limits and the maze, and places it in its view.
    pub(super) async fn place_query(
        self: &Arc<Self>,
        board: &Arc<Board>,
        query: Query,
    ) -> Result<Placed> {
        self.check_lists(&query)?;
        // It may have many cells to sort, or a long border to scan.
        let scans = query.start.is_none() || query.goals.is_empty();
        let listed = query.goals.len() + query.blocked.len();
        let work = 16 * listed + if scans { board.cells() / 8 } else { 0 };
        let its_board = board.clone();
        let check = self.run(work, move || Question::new(its_board.maze(), query));
        let question = check.await?.map_err(in_query)?;
        match board.ready_view(question.lens()) {
            Some(held) if question.work(board.maze()) <= INLINE_BYTES => {
                Placed::new(board, held, question, Lease::default())
            }
            _ => Box::pin(self.place(board, question)).await,
        }
    }

    pub(super) async fn place(
        self: &Arc<Self>,
        board: &Arc<Board>,
        question: Question,
    ) -> Result<Placed> {
        let held = self.view(board, question.lens()).await?;
        let lease = self.admission.memory(question.memory_bound()).await?;
        let (work, board) = (question.work(board.maze()), board.clone());
        self.run(work, move || Placed::new(&board, held, question, lease))
            .await?
    }

    pub async fn solve(self: &Arc<Self>, board: &Arc<Board>, query: Query) -> Result<Solution> {
        let placed = self.place_query(board, query).await?;
        self.solve_placed(board, placed).await
    }

    /// The ruling on a route, and the cost of a cheapest one.
    pub async fn check_route(
        self: &Arc<Self>,
        board: &Arc<Board>,
        mut query: Query,
        route: String,
    ) -> Result<(Ruling, f64)> {
        (query.algorithm, query.smooth) = (Algorithm::Auto, false);
        let placed = self.place_query(board, query).await?;
        let walk = self.run(8 * route.len(), move || {
            let errand = placed.solve.errand();
            (errand.referee(placed.held.view.positions(), &route), placed)
        });
        let (ruling, placed) = walk.await?;
        let best = self.solve_placed(board, placed).await?;
        let found = best.outcome == Outcome::Found;
        Ok((ruling, if found { best.cost } else { f64::INFINITY }))
    }

    async fn solve_placed(
        self: &Arc<Self>,
        board: &Arc<Board>,
        placed: Placed,
    ) -> Result<Solution> {
        let (placed, found) = self.consult_indexes(placed).await?;
        if let Some(solution) = found {
            return Ok(solution);
        }
        let solution = self.finish(board, placed.held, placed.solve).await;
        let solution = solution.map_err(in_query)?;
        self.count_visits(solution.visited);
        Ok(solution)
    }
}
