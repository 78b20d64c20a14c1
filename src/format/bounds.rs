//! How far a reader may go.

use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub max_cells: usize,
    /// Whether the caller has left, or the time is up. It may look at the clock.
    pub stop: &'a dyn Fn() -> bool,
}

impl Bounds<'_> {
    /// For reading that nobody cancels.
    pub fn of(max_cells: usize) -> Self {
        let stop = &|| false;
        Self { max_cells, stop }
    }

    /// Fails if reading should stop. Call it every few milliseconds of work.
    pub fn poll(self) -> Result<()> {
        if !(self.stop)() {
            return Ok(());
        }
        let error = Error::new(
            ErrorKind::TimedOut,
            "reading the maze passed the time limit",
        );
        Err(error.advise("send a smaller one, or raise --max-search-time"))
    }
}
