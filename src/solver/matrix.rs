//! The costs between two sets of cells, by one search for each row or for each column.

use std::sync::Arc;

use super::ends::{Placer, check_cells};
use super::{Spares, Work};
use crate::error::Result;
use crate::general::{Explorer, Goal, Walk};
use crate::maze::{Cell, Diagonal, Grid, Rules, Turning};
use crate::search::{Distances, Floor};
use crate::view::{Body, Gait, Ground, Lens, Obstacles, Resolved, View, distance_in_cells};

/// Cells, each with its place in the request.
type Ends = Vec<(usize, Cell)>;

/// The part of a matrix whose pairs share a view. As in a query, a picture's margin is open only
/// to a pair that has an end in it, so a matrix has up to three.
pub struct BlockQuestion {
    lens: Lens,
    gait: Gait,
    obstacles: Obstacles,
    snap: Body,
    ends: [Ends; 2],
    fields: [&'static str; 2],
}

/// A block whose every cell is a position in its view.
pub struct Block {
    view: Arc<View>,
    gait: Gait,
    obstacles: Obstacles,
    /// For the sources that cover none of the obstacles.
    blocked: Vec<Cell>,
    pub sources: Ends,
    pub targets: Ends,
    /// Each search sets out from a target.
    backward: bool,
}

impl BlockQuestion {
    /// `lists` are the sources and the targets, each with its field's name.
    pub fn split(
        maze: &Grid,
        lists: [(&[Cell], &'static str); 2],
        rules: Rules,
        snap: f64,
    ) -> Result<Vec<Self>> {
        let Resolved {
            lens,
            gait,
            obstacles,
        } = Resolved::new(maze, rules)?;
        let snap = Body::within(distance_in_cells(maze, snap).map_err(|e| e.within("snap"))?);
        lists
            .iter()
            .try_for_each(|&(cells, field)| check_cells(maze, cells, field))?;
        let [
            (outer_sources, inner_sources),
            (outer_targets, inner_targets),
        ] = lists.map(|(cells, _)| {
            cells
                .iter()
                .copied()
                .enumerate()
                .partition::<Ends, _>(|it| maze.in_margin(it.1))
        });
        let blocks = [
            (false, [inner_sources.clone(), inner_targets.clone()]),
            (true, [inner_sources, outer_targets.clone()]),
            (
                true,
                [outer_sources, [inner_targets, outer_targets].concat()],
            ),
        ];
        let block = |(open_margin, ends)| {
            let mut lens = lens.clone();
            lens.open_margin = open_margin;
            Self {
                lens,
                gait,
                obstacles: obstacles.clone(),
                snap,
                ends,
                fields: lists.map(|it| it.1),
            }
        };
        let has_pairs = |(_, ends): &(bool, [Ends; 2])| ends.iter().all(|it| !it.is_empty());
        Ok(blocks.into_iter().filter(has_pairs).map(block).collect())
    }

    pub fn lens(&self) -> &Lens {
        &self.lens
    }

    /// An upper bound on the memory that [`Self::place`] takes.
    pub fn memory_bound(&self) -> usize {
        2 * self.obstacles.memory_bound() + size_of::<(usize, Cell)>() * self.count()
    }

    /// An upper bound on the work of [`Self::place`], as bytes gone through.
    pub fn work(&self, maze: &Grid) -> usize {
        let each = self.obstacles.memory_bound() / 64;
        self.memory_bound() + Placer::work_for(maze, self.snap, self.count()) + each * self.count()
    }

    fn count(&self) -> usize {
        self.ends.iter().map(Vec::len).sum()
    }

    /// `view` is the maze's view through [`Self::lens`].
    pub fn place(self, maze: &Grid, view: Arc<View>) -> Result<Block> {
        let Self {
            gait,
            obstacles,
            snap,
            ends: [mut sources, mut targets],
            fields,
            lens: _,
        } = self;
        let placer = Placer::new(maze, view.positions(), Some(snap));
        placer.place_all(&mut sources, fields[0])?;
        placer.place_all(&mut targets, fields[1])?;
        walk(gait, &[], false).check_size(view.network())?;
        Ok(Block {
            backward: targets.len() < sources.len()
                && !sources.iter().any(|it| obstacles.lie_under(it.1)),
            blocked: obstacles.positions(view.positions(), None),
            view,
            gait,
            obstacles,
            sources,
            targets,
        })
    }
}

/// A walk that sets out in any heading.
pub(super) fn walk(gait: Gait, blocked: &[Cell], backward: bool) -> Walk<'_> {
    // No `..`, so that a new rule has to be honoured here.
    let Gait {
        diagonal,
        turn_cost,
    } = gait;
    Walk {
        diagonal,
        turning: Turning {
            cost: turn_cost,
            heading: None,
        },
        blocked,
        backward,
    }
}

impl Block {
    /// What an index may answer instead, if no rule and no blocked cell forbids it.
    pub fn on_floor(&self) -> Option<(&Floor, Diagonal)> {
        let floor = self
            .view
            .ground(self.gait)
            .floor()
            .filter(|_| self.blocked.is_empty());
        Some((floor?, self.gait.diagonal))
    }

    /// The number of searches that it takes.
    pub fn sweeps(&self) -> usize {
        self.sides().0.len()
    }

    /// The number of costs that each search finds.
    pub fn ends(&self) -> usize {
        self.sides().1.len()
    }

    /// The source and the target of one of those.
    pub fn pair(&self, sweep: usize, end: usize) -> (Cell, Cell) {
        let (origin, end) = (self.sides().0[sweep].1, self.sides().1[end].1);
        if self.backward {
            (end, origin)
        } else {
            (origin, end)
        }
    }

    /// Writes the costs that one sweep found into the whole matrix.
    pub fn enter(&self, sweep: usize, costs: &[f64], rows: &mut [Vec<f64>]) {
        let (origins, ends) = self.sides();
        for (&(end, _), &cost) in ends.iter().zip(costs) {
            let origin = origins[sweep].0;
            let (row, col) = if self.backward {
                (end, origin)
            } else {
                (origin, end)
            };
            rows[row][col] = cost;
        }
    }

    /// Where the searches set out, and what each looks for.
    fn sides(&self) -> (&Ends, &Ends) {
        if self.backward {
            (&self.targets, &self.sources)
        } else {
            (&self.sources, &self.targets)
        }
    }
}

/// One search of a block. It stops once it has every cost.
pub struct Sweep {
    block: Arc<Block>,
    origin: Cell,
    search: Option<Sweeping>,
}

enum Sweeping {
    OnFloor(Box<Distances>),
    /// With the ends that are still to be reached, sorted, and their number.
    OnNetwork(Box<Explorer>, Vec<Cell>, usize),
}

impl Sweep {
    pub fn new(block: Arc<Block>, number: usize) -> Self {
        Self {
            origin: block.sides().0[number].1,
            block,
            search: None,
        }
    }

    /// `None` if nothing can be reached.
    fn start(&self, spares: &dyn Spares) -> Option<Sweeping> {
        let (block, origin) = (&*self.block, self.origin);
        let own = (!block.backward && block.obstacles.lie_under(origin)).then(|| {
            block
                .obstacles
                .positions(block.view.positions(), Some(origin))
        });
        let blocked = own.as_ref().unwrap_or(&block.blocked);
        if blocked.binary_search(&origin).is_ok() {
            return None;
        }
        let mut ends: Vec<_> = block.sides().1.iter().map(|it| it.1).collect();
        Some(match block.view.ground(block.gait) {
            Ground::Floor(floor) => {
                let new = if block.backward {
                    Distances::backward
                } else {
                    Distances::avoiding
                };
                Sweeping::OnFloor(
                    new(
                        floor,
                        origin,
                        &ends,
                        block.gait.diagonal,
                        blocked,
                        spares.take(),
                    )
                    .into(),
                )
            }
            Ground::Network(network, _) => {
                let walk = walk(block.gait, blocked, block.backward);
                ends.sort_unstable();
                ends.dedup();
                let (explorer, count) = (
                    Explorer::new(network, walk, &[origin], Goal::EVERYWHERE),
                    ends.len(),
                );
                Sweeping::OnNetwork(explorer.into(), ends, count)
            }
        })
    }
}

impl Work for Sweep {
    /// A cost for each end, infinite if it cannot be reached.
    type Output = Vec<f64>;

    fn memory_bound(&self) -> usize {
        let (block, ends) = (&*self.block, self.block.sides().1.len());
        let search = match block.view.ground(block.gait) {
            Ground::Floor(floor) => {
                Distances::memory_bound(floor, block.gait.diagonal)
                    + Distances::bytes_for(floor, ends, &block.blocked)
            }
            Ground::Network(network, _) => Explorer::memory_bound(
                network,
                walk(block.gait, &block.blocked, false),
                1,
                f64::INFINITY,
            ),
        };
        search + block.obstacles.memory_bound() + (size_of::<Cell>() + size_of::<f64>()) * ends
    }

    fn advance(&mut self, mut budget: usize, spares: &dyn Spares) -> Result<Option<Vec<f64>>> {
        if self.search.is_none() {
            self.search = self.start(spares);
        }
        let (view, ends) = (&*self.block.view, self.block.sides().1);
        let costs = match (&mut self.search, view.ground(self.block.gait)) {
            (None, _) => Some(vec![f64::INFINITY; ends.len()]),
            (Some(Sweeping::OnFloor(search)), Ground::Floor(floor)) => {
                search.advance(floor, budget)
            }
            (Some(Sweeping::OnNetwork(explorer, wanted, left)), Ground::Network(network, _)) => {
                while *left > 0 {
                    match explorer.next(network, &mut budget, &mut ()) {
                        None => return Ok(None),
                        Some(None) => break,
                        Some(Some(it)) => {
                            *left -= usize::from(wanted.binary_search(&it.cell).is_ok());
                        }
                    }
                }
                let cost = |&(_, end): &(_, Cell)| {
                    explorer
                        .settled_at(network.maze(), end)
                        .map_or(f64::INFINITY, |it| it.cost)
                };
                Some(ends.iter().map(cost).collect())
            }
            _ => unreachable!("a view's ground never changes"),
        };
        if let Some(Sweeping::OnFloor(search)) = self.search.take_if(|_| costs.is_some()) {
            spares.give_back(search.into_workspace());
        }
        Ok(costs)
    }
}
