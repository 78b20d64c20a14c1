//! What every way to search has to say for itself. Each method's file holds its description.

use super::buffer::Needs;
use super::observer::Watcher;
use super::route::Trail;
use super::workspace::Scratch;
use super::{Floor, Meter, Progress};
use crate::maze::{Diagonal, Task};

pub struct Method {
    pub name: &'static str,
    /// Whether `Auto` might pick it, judged without looking at the cells.
    pub may_suit: fn(&Floor, Diagonal) -> bool,
    /// Given that, whether it honours the task and should be the soonest to, short of the methods
    /// that are tried before it. It names every field of the task, so that none can be ignored.
    pub suits: fn(&Floor, &Task) -> bool,
    /// Whether a route that it finds is sure to be a cheapest one.
    pub is_optimal: fn(&Floor, Diagonal) -> bool,
    pub needs: fn(&Floor, &Task) -> Needs,
    pub start: fn(&Floor, &Task, &mut Scratch) -> Box<dyn Running>,
    /// What starts afresh, with an empty workspace, if it gives up.
    pub fallback: Option<&'static Method>,
}

impl Method {
    /// Itself, and all that may take over from it.
    pub fn with_fallbacks(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |method| method.fallback)
    }
}

/// All that one slice of a search works with.
pub struct Slice<'a> {
    pub floor: &'a Floor,
    pub task: &'a Task,
    pub scratch: &'a mut Scratch,
    pub meter: &'a mut Meter,
    /// Only named algorithms report to it.
    pub watcher: Option<Watcher<'a>>,
}

/// A method under way.
pub trait Running: Send + Sync {
    /// `None` if it gives up, because the search has outgrown what it is good for.
    fn resume(&mut self, slice: Slice) -> Option<Progress<Trail>>;
}
