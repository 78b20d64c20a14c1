//! Counts a build's work, and lets it be cancelled.

/// A unit of work is a few nanoseconds: a cell or a link looked at. Counting work instead of time
/// makes a maze get the same index on every machine.
pub struct Meter<'a> {
    spent: u64,
    next_poll: u64,
    cancelled: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(cancelled: &'a dyn Fn() -> bool) -> Self {
        Self {
            spent: 0,
            next_poll: 0,
            cancelled,
        }
    }

    /// `None` means stop.
    pub fn spend(&mut self, work: usize) -> Option<()> {
        const WORK_BETWEEN_POLLS: u64 = 1 << 16;
        self.spent += work as u64;
        if self.spent >= self.next_poll {
            if (self.cancelled)() {
                return None;
            }
            self.next_poll = self.spent + WORK_BETWEEN_POLLS;
        }
        Some(())
    }
}
