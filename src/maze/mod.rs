//! The types that every other module shares: mazes and their cells, moves, rules, queries and
//! routes.

mod blocked;
mod cell;
mod edit;
mod endpoints;
mod frame;
mod generate;
mod grid;
mod layers;
mod limits;
mod line;
mod movement;
mod query;
mod rectangle;
mod route;
mod rules;
mod solution;
mod validation;

pub use blocked::{BlockedCells, CellSet};
pub use cell::{Cell, Diagonal, Move};
pub use edit::{Change, Edit};
pub use frame::{Frame, Point};
pub use generate::{Recipe, Style, generate};
pub use grid::{Grid, MARGIN, OPEN, WALL};
pub use layers::{
    InnerWalls, Layers, Link, MAX_LINKS, MAX_TERRAIN_NAMES, Markers, Terrain, check_link_cost,
    check_link_count, check_terrain_count, check_terrain_name,
};
pub use limits::{DEFAULT_MAX_CELLS, HIGHEST_MAX_CELLS, MIN_ENTRY_COST, check_size, entry_cost};
pub use line::{Crossing, crossings};
pub use movement::{Movement, move_bits};
pub use query::{Algorithm, Query, SearchTask};
pub use rectangle::Rectangle;
pub use route::{Route, RouteBuilder, Step, link_text, path, steps};
pub use rules::{KeepAway, Profile, Rules, Zone};
pub use solution::{Outcome, Solution};
pub use validation::{RouteCheck, Turning, Verdict, check_route};
