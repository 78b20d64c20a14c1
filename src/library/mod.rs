//! The library's maze: the small, stable face of the readers and searches.

pub mod fleet;

use std::{fmt, str::FromStr, sync::Mutex};

use crate::error::{Error, Result};
use crate::format::{self, MatrixReader, ReadOptions};
use crate::maze::{self, DEFAULT_MAX_CELLS, Query, Solution, Task};
use crate::search::{Floor, Search, Workspace};

/// A maze of up to 2^26 cells, ready for any number of queries from any number of threads.
///
/// It keeps what its searches derive and the memory that they use, so later queries are quicker.
pub struct Maze {
    floor: Floor,
    spare_workspaces: Mutex<Vec<Workspace>>,
}

impl Maze {
    /// A maze from rows of 0 for an open cell and 1 for a wall.
    ///
    /// ```
    /// use labyrinth::{Maze, Query};
    ///
    /// let maze = Maze::from_rows([[0, 1], [0, 0]])?;
    /// assert_eq!(maze.solve(&Query::default())?.route, "SE");
    /// # Ok::<(), labyrinth::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are no cells or too many, the rows differ in length, or a value is not 0 or 1.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self> {
        let options = ReadOptions::default();
        let mut reader = MatrixReader::new(&options, DEFAULT_MAX_CELLS)?;
        for row in rows {
            row.as_ref()
                .iter()
                .try_for_each(|&cell| reader.number(cell.into()))?;
            reader.end_row()?;
        }
        reader.finish().map(Self::new)
    }

    /// A maze from the bytes of a file in any supported format, recognised by its content.
    ///
    /// ```
    /// use labyrinth::{Maze, Query, ReadOptions};
    ///
    /// let mut options = ReadOptions::default();
    /// options.costs = true;
    /// let maze = Maze::read(b"S9G\n111", &options)?;
    /// assert_eq!(maze.solve(&Query::default())?.cost, 4.0);
    /// # Ok::<(), labyrinth::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file is malformed, ambiguous or too large.
    pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        format::read(bytes, options, DEFAULT_MAX_CELLS).map(|reading| Self::new(reading.maze))
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.floor.maze().height()
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.floor.maze().width()
    }

    /// Answers a query, on the calling thread.
    ///
    /// ```
    /// use labyrinth::{Cell, Diagonal, Maze, Outcome, Query};
    ///
    /// let maze: Maze = "S#\n#G".parse()?;
    /// let mut query = Query::default();
    /// assert_eq!(maze.solve(&query)?.outcome, Outcome::NoRoute);
    ///
    /// query.diagonal = Diagonal::Always;
    /// let path: Vec<Cell> = maze.solve(&query)?.path().collect();
    /// assert_eq!(path, [Cell::new(0, 0), Cell::new(1, 1)]);
    /// # Ok::<(), labyrinth::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an endpoint is missing, outside the maze or on a wall, or the algorithm cannot honour
    /// the query. "No route" is not an error.
    pub fn solve(&self, query: &Query) -> Result<Solution> {
        let maze = self.floor.maze();
        let task = Task::new(maze, query.clone())?;
        let open_margin = task
            .uses_margin(maze)
            .then(|| Floor::new(maze.with_open_margin()).unwrap());
        let floor = open_margin.as_ref().unwrap_or(&self.floor);

        let spare = self
            .spare_workspaces
            .lock()
            .ok()
            .and_then(|mut spare| spare.pop());
        let mut search = Search::new(floor, task, spare.unwrap_or_default())?;
        let solution = loop {
            if let Some(solution) = search.advance(floor, usize::MAX, &mut ()) {
                break solution;
            }
        };
        if let Ok(mut spare) = self.spare_workspaces.lock() {
            spare.push(search.into_workspace());
        }
        Ok(solution)
    }

    fn new(maze: maze::Grid) -> Self {
        Self {
            floor: Floor::new(maze).unwrap(),
            spare_workspaces: Mutex::default(),
        }
    }
}

/// Reads any text format with the usual legend.
impl FromStr for Maze {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &ReadOptions::default())
    }
}

impl fmt::Debug for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Maze({}x{})", self.height(), self.width())
    }
}
