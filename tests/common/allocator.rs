//! Counts what the allocator is really asked for.
//!
//! Unlike the ready-made counters, it takes a buffer that grows for one block and not two, as the
//! system does for the large ones that matter.

use std::alloc::{GlobalAlloc, Layout, System};

thread_local! {
    /// The bytes that this thread holds now, and the most that it has held.
    static HELD: std::cell::Cell<(isize, isize)> = const { std::cell::Cell::new((0, 0)) };
}

fn count(change: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + change, peak.max(now + change)));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on, unchanged, to the system's allocator.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// What the work returns, the most memory that it held, and how much of it is still held.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, usize, usize) {
    HELD.set((0, 0));
    let result = work();
    let (now, peak) = HELD.get();
    (result, peak as usize, now.max(0) as usize)
}
