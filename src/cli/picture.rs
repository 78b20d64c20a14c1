//! A maze, its route and its visits, gathered from replies for drawing.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::events::{Seen, follow};
use super::{Client, Failure, Result};
use crate::api::pb;
use crate::maze::{Cell, Grid, HIGHEST_MAX_CELLS, path};
use crate::render::{self, Scene};

pub struct Picture {
    maze: Grid,
    start: Cell,
    goals: Vec<Cell>,
    blocked: Vec<Cell>,
    path: Vec<Cell>,
    pub visits: Vec<Cell>,
}

impl Picture {
    /// The maze as the solver reads it, with the query's endpoints.
    pub async fn new(client: &Client, maze: Option<pb::Maze>, query: &pb::Query) -> Result<Self> {
        let parsed = client
            .mazes()
            .parse_maze(pb::ParseMazeRequest { maze })
            .await?
            .into_inner();
        let maze = parsed
            .grid
            .unwrap_or_default()
            .into_maze(HIGHEST_MAX_CELLS)?;
        let inside = |cells: &[pb::Cell]| -> Vec<Cell> {
            let cells = cells.iter().filter_map(|&cell| cell.try_into().ok());
            cells.filter(|&cell| maze.contains(cell)).collect()
        };
        Ok(Self {
            start: inside(query.start.or(parsed.start).as_slice())
                .pop()
                .unwrap_or_default(),
            goals: inside(if query.goals.is_empty() {
                &parsed.goals
            } else {
                &query.goals
            }),
            blocked: inside(&query.blocked),
            path: Vec::new(),
            visits: Vec::new(),
            maze,
        })
    }

    /// Solves by tracing, and keeps the visits.
    pub async fn trace(
        &mut self,
        client: &Client,
        maze: Option<pb::Maze>,
        query: pb::Query,
    ) -> Result<pb::Solution> {
        let record = |seen| {
            if let Seen::Visit(pb::Visit {
                cell: Some(cell), ..
            }) = seen
            {
                self.visits.extend(
                    Cell::try_from(cell)
                        .ok()
                        .filter(|&cell| self.maze.contains(cell)),
                );
            }
            Ok(())
        };
        follow(client, maze, query, false, record).await
    }

    pub fn add_route(&mut self, solution: &pb::Solution) {
        if solution.end.is_some() {
            let cells = path(self.start, &solution.route);
            self.path = cells.take_while(|&cell| self.maze.contains(cell)).collect();
        }
    }

    pub fn scene(&self) -> Scene<'_> {
        Scene {
            maze: &self.maze,
            start: self.start,
            goals: &self.goals,
            blocked: &self.blocked,
            path: &self.path,
            visits: &self.visits,
        }
    }

    /// In colour, if standard output is a terminal.
    pub fn print(&self) -> Result<()> {
        Ok(anstream::stdout().write_all(render::text(&self.scene()).as_bytes())?)
    }

    pub fn save(&self, file: &Path) -> Result<()> {
        let bytes = if has_extension(file, "svg") {
            render::svg(&self.scene()).into_bytes()
        } else {
            render::png(&self.scene())?
        };
        std::fs::write(file, bytes)
            .map_err(|error| Failure::Other(format!("cannot write {}: {error}", file.display())))
    }
}

pub fn image_path(text: &str) -> Result<PathBuf, &'static str> {
    let file = PathBuf::from(text);
    let is_image = has_extension(&file, "png") || has_extension(&file, "svg");
    is_image
        .then_some(file)
        .ok_or("give a name that ends in .png or .svg")
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
