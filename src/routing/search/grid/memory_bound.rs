//! Computes upper bounds on the memory of a search, so that the server can admit it before it runs.

/// The buffers of a workspace. Different methods reuse the same ones.
#[derive(Clone, Copy)]
pub enum Buffer {
    Marks,
    Costs,
    Parents,
    Queue,
    SecondQueue,
    Heap,
    Buckets,
    DialBuckets,
    JumpPoints,
    JumpCache,
    TileLayers,
    /// The memory that a method holds outside the workspace, and frees when it ends.
    Own,
}

/// The largest size in bytes that each buffer can reach. It is computed without reading the cells.
#[derive(Clone, Copy, Default)]
pub struct BufferSizes([usize; Buffer::Own as usize + 1]);

impl BufferSizes {
    pub fn with(mut self, buffer: Buffer, bytes: usize) -> Self {
        self.0[buffer as usize] = bytes.max(self.0[buffer as usize]);
        self
    }

    /// The sizes needed by two searches that use one workspace, one after the other.
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|it| self.0[it].max(other.0[it])))
    }

    /// An upper bound on the memory of a workspace that starts empty.
    pub fn bytes(self) -> usize {
        /// Covers the few small allocations whose size does not depend on the maze.
        const OVERHEAD: usize = 2048;
        OVERHEAD + self.0.iter().sum::<usize>()
    }
}
