//! The library's [`Maze`]: a small, stable interface to the readers, the searches and the indexes.

mod indexed_view;

use std::sync::{Arc, Mutex, OnceLock};
use std::{fmt, str::FromStr};

use crate::error::{Error, Result};
use crate::format::{self, MatrixReader, ReadOptions};
use crate::maze::{
    Cell, DEFAULT_MAX_CELLS, Grid, Link, Point, Query, Solution, check_link_cost, check_link_count,
};
use crate::routing::index::{LookupLimit, benefits_from_index, may_use_index};
use crate::routing::query::{Sight, Solve, ValidatedQuery, Work};
use crate::routing::search::grid::PreparedGrid;
use crate::routing::space::{View, ViewKey};
use crate::routing::view_cache::ViewCache;
use crate::routing::workspaces::Workspaces;
use indexed_view::{IndexedView, Indexes};

/// The limit on the memory of all of one maze's indexes, including a build that is in progress.
const MAX_INDEX_BYTES: usize = 512 << 20;

/// A maze of up to 2^26 cells, ready for any number of queries from any number of threads.
///
/// Keep it for as long as you have queries, because they get faster. It reuses its search memory,
/// and it builds an index once its searches have cost more than building one would. Its indexes
/// take at most 512 MiB.
pub struct Maze {
    plain: IndexedView,
    /// The views for other agent sizes and terrain costs. The first query for one creates it.
    views: ViewCache<Arc<OnceLock<IndexedView>>>,
    workspaces: Workspaces,
    /// Held by the one thread that is building an index. The others continue to search.
    index_build: Mutex<()>,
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

    /// Returns this maze with the links added. If two links have the same ends, the cheaper is
    /// kept.
    ///
    /// ```
    /// use labyrinth::{Cell, Link, Maze, Query};
    ///
    /// let lift = Link { source: Cell::new(0, 1), target: Cell::new(0, 3), cost: 5.0 };
    /// let maze = "S.#.G".parse::<Maze>()?.with_links([lift])?;
    /// assert_eq!(maze.solve(&Query::default())?.route, "E[0,3]E");
    /// # Ok::<(), labyrinth::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an end is outside the maze, a cost is negative or not finite, or there are over 2^20.
    pub fn with_links(self, links: impl IntoIterator<Item = Link>) -> Result<Self> {
        let (maze, mut all) = (self.grid(), self.grid().links().to_vec());
        for (index, link) in links.into_iter().enumerate() {
            let ends = maze
                .check_inside(link.source)
                .and(maze.check_inside(link.target));
            let checked = ends
                .and(check_link_cost(link.cost))
                .and(check_link_count(all.len() + 1));
            checked.map_err(|error| error.within(format_args!("links[{index}]")))?;
            all.push(link);
        }
        Ok(Self::new(maze.clone().with_links(all)))
    }

    /// Returns the cell that contains a point, given in metres.
    ///
    /// # Errors
    /// If the maze has no frame, or the point lies outside it.
    pub fn cell_holding(&self, point: Point) -> Result<Cell> {
        self.grid().cell_holding(point)
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.grid().height()
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.grid().width()
    }

    /// Answers a query, on the calling thread.
    ///
    /// With [`Algorithm::Auto`](crate::Algorithm::Auto), an occasional call first builds an index,
    /// which takes about as long as the earlier searches did together. An index may return a
    /// different route of the same cost. Name an algorithm to get the same route every time, and
    /// to build no index.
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
    /// If an endpoint is missing, outside the maze or where the agent cannot stand, a rule makes no
    /// sense, or the algorithm cannot honour the query. "No route" is not an error.
    pub fn solve(&self, query: &Query) -> Result<Solution> {
        let query = ValidatedQuery::new(self.grid(), query.clone())?;
        let mut keep_alive = None;
        let indexed = self.indexed_view(query.view_key(), &mut keep_alive);
        self.run(indexed, query.resolve(self.grid(), indexed.view.clone())?)
    }

    /// The cells that `origin` sees within `range`, including itself, in reading order. If there are
    /// `targets`, only those are listed. The range is in metres on a map that has them.
    ///
    /// One cell sees another if the line between their centres passes through no wall, and does not
    /// slip between two walls that meet at a corner. A wall can be seen.
    ///
    /// ```
    /// use labyrinth::{Cell, Maze};
    ///
    /// let maze: Maze = "S#G".parse()?;
    /// let seen = maze.visible_from(Cell::new(0, 0), f64::INFINITY, &[])?;
    /// assert_eq!(seen, [Cell::new(0, 0), Cell::new(0, 1)]);
    /// # Ok::<(), labyrinth::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a cell is outside the maze, or the range is negative or NaN.
    pub fn visible_from(&self, origin: Cell, range: f64, targets: &[Cell]) -> Result<Vec<Cell>> {
        let mut sight = Sight::new(
            self.plain.view.clone(),
            vec![origin],
            range,
            targets.to_vec(),
        )?;
        let sightings = sight.advance(usize::MAX, &())?.unwrap_or_default();
        let mut cells: Vec<_> = sightings.into_iter().map(|it| it.cell).collect();
        cells.sort_unstable();
        Ok(cells)
    }

    /// Answers a query from the view's indexes if possible, and otherwise by a search.
    fn run(&self, indexed: &IndexedView, mut solve: Solve) -> Result<Solution> {
        let mut counter = None;
        if let Some((prepared, task)) = solve.indexable()
            && may_use_index(prepared, task)
        {
            let indexes = indexed.indexes(task.diagonal);
            self.build_index_if_due(indexes, prepared);
            counter = benefits_from_index(prepared, task).then_some(&indexes.searches);
            if let Ok(solution) = solve.look_up(&indexes.set, LookupLimit::Long) {
                return Ok(solution);
            }
        }
        loop {
            if let Some(solution) = solve.advance(usize::MAX, &self.workspaces)? {
                if let Some(counter) = counter {
                    counter.record(solve.work_on_grid(), solution.end.is_some());
                }
                return Ok(solution);
            }
        }
    }

    fn build_index_if_due(&self, indexes: &Indexes, prepared: &PreparedGrid) {
        // The second check notices a build that another thread has just finished.
        if indexes.next_build(prepared).is_some()
            && let Ok(_building) = self.index_build.try_lock()
            && let Some(kind) = indexes.next_build(prepared)
        {
            let other_views =
                (self.views).sum(|view| view.get().map_or(0, IndexedView::index_bytes));
            let used = self.plain.index_bytes() + other_views;
            indexes.build(kind, prepared, MAX_INDEX_BYTES.saturating_sub(used));
        }
    }

    fn new(maze: Grid) -> Self {
        Self {
            plain: IndexedView::new(View::new(maze)),
            views: ViewCache::default(),
            // The pool never holds more workspaces than there were concurrent queries.
            workspaces: Workspaces::new(usize::MAX, usize::MAX),
            index_build: Mutex::default(),
        }
    }

    pub(crate) fn grid(&self) -> &Grid {
        self.plain.view.positions()
    }

    pub(crate) fn view(&self, view_key: &ViewKey) -> Arc<View> {
        self.indexed_view(view_key, &mut None).view.clone()
    }

    /// Returns the view for a key, and creates it if it is not in the cache. A view from the cache
    /// may be evicted at any time, so `keep_alive` holds it for the caller.
    #[inline]
    fn indexed_view<'a>(
        &'a self,
        view_key: &ViewKey,
        keep_alive: &'a mut Option<Arc<OnceLock<IndexedView>>>,
    ) -> &'a IndexedView {
        if view_key.is_plain() {
            return &self.plain;
        }
        let entry = keep_alive.insert(self.views.get_or_insert_with(view_key, Arc::default));
        entry.get_or_init(|| {
            // Only the number of views is limited, and not their size.
            self.views.shrink_to(usize::MAX, |_| 0);
            IndexedView::new(View::through(view_key, self.grid()))
        })
    }
}

/// Reads any text format with the default options.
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
