//! Limits the work and the memory of index builds and queries.
//!
//! One unit of work is about ten nanoseconds, which is roughly one cell or one edge examined. Work
//! is counted and not timed, so a maze gets the same index on every machine. Every method here that
//! returns `None` means that a limit was reached and the caller must stop.

/// The work that a query or a build step may still do.
pub struct Budget(pub u64);

impl Budget {
    pub fn spend(&mut self, work: usize) -> Option<()> {
        let is_enough = self.0 >= work as u64;
        self.0 = self.0.saturating_sub(work as u64);
        is_enough.then_some(())
    }
}

/// Counts a build's work, limits its memory, and polls for cancellation.
pub struct BuildLimits<'a> {
    spent: u64,
    next_poll: u64,
    cancelled: &'a dyn Fn() -> bool,
    is_cancelled: bool,
    free_bytes: usize,
}

impl<'a> BuildLimits<'a> {
    /// `free_bytes` is the total memory available to the vectors that grow through this value.
    pub fn new(cancelled: &'a dyn Fn() -> bool, free_bytes: usize) -> Self {
        Self {
            spent: 0,
            next_poll: 0,
            cancelled,
            is_cancelled: false,
            free_bytes,
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn free_bytes(&self) -> usize {
        self.free_bytes
    }

    /// Counts work. Returns `None` if the build has been cancelled.
    pub fn spend(&mut self, work: usize) -> Option<()> {
        const WORK_BETWEEN_POLLS: u64 = 1 << 16;
        self.spent += work as u64;
        if self.spent >= self.next_poll {
            self.is_cancelled = self.is_cancelled || (self.cancelled)();
            if self.is_cancelled {
                return None;
            }
            self.next_poll = self.spent + WORK_BETWEEN_POLLS;
        }
        Some(())
    }

    /// Counts allocated memory toward the limit.
    pub fn charge(&mut self, bytes: usize) -> Option<()> {
        self.free_bytes = self.free_bytes.checked_sub(bytes)?;
        Some(())
    }

    /// Reserves capacity for `more` items, and charges it to the memory limit.
    pub fn reserve<T>(&mut self, list: &mut Vec<T>, more: usize) -> Option<()> {
        if list.capacity() - list.len() < more {
            let capacity = list.len() + more.max(list.len() / 4);
            let bytes = (capacity - list.capacity()) * size_of::<T>();
            self.charge(bytes)?;
            list.reserve_exact(capacity - list.len());
        }
        Some(())
    }

    #[inline]
    pub fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Option<()> {
        if list.len() == list.capacity() {
            self.reserve(list, 4)?;
        }
        list.push(item);
        Some(())
    }

    /// Allocates a vector of `count` copies of `item`.
    pub fn filled<T: Clone>(&mut self, item: T, count: usize) -> Option<Vec<T>> {
        const AT_ONCE: usize = 1 << 14;
        let mut list = Vec::new();
        self.reserve(&mut list, count)?;
        while list.len() < count {
            let more = AT_ONCE.min(count - list.len());
            self.spend(more)?;
            list.resize(list.len() + more, item.clone());
        }
        Some(list)
    }

    /// Runs an optional part of a build. If that fails, the memory that it took is available again.
    pub fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let free_bytes = self.free_bytes;
        let result = part(self);
        if result.is_none() {
            self.free_bytes = free_bytes;
        }
        result
    }

    /// Frees a vector that grew through this value, and makes its memory available again.
    pub fn release<T>(&mut self, list: Vec<T>) {
        self.free_bytes += list.capacity() * size_of::<T>();
        drop(list);
    }
}
