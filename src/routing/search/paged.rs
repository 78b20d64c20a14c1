//! A sparse table that allocates memory only for the pages that are written. A short search of a
//! huge maze therefore needs little memory and little set-up.

use super::buffers::capacity_bytes;

/// The default number of entries in a page.
pub const PAGE: usize = 64;

/// A table in which every entry starts with the same blank value. A page has `N` entries.
pub struct Paged<T, const N: usize = PAGE> {
    /// For each page from `first_listed` on, its index in `pages`. Index 0 is a shared blank page that
    /// is never written. The directory grows to cover the written pages, and all others are blank.
    directory: Vec<u32>,
    first_listed: usize,
    page_count: usize,
    pages: Vec<[T; N]>,
    /// The pages that have been written.
    written: Vec<u32>,
}

impl<T, const N: usize> Default for Paged<T, N> {
    fn default() -> Self {
        Self {
            directory: Vec::new(),
            first_listed: 0,
            page_count: 0,
            pages: Vec::new(),
            written: Vec::new(),
        }
    }
}

impl<T: Copy, const N: usize> Paged<T, N> {
    /// An upper bound on the memory of a table of `len` entries with at most `written` written pages.
    pub fn bytes_for(len: usize, written: usize) -> usize {
        let (pages, page_bytes) = (len.div_ceil(N), size_of::<[T; N]>() + size_of::<u32>());
        pages * size_of::<u32>() + (pages.min(2 * written + 8) + 1) * page_bytes
    }

    pub fn bytes(&self) -> usize {
        capacity_bytes(&self.directory)
            + capacity_bytes(&self.pages)
            + capacity_bytes(&self.written)
    }

    pub fn new(len: usize, blank: T) -> Self {
        let mut table = Self::default();
        table.reset(len, blank);
        table
    }

    /// Makes it a blank table of at least `len` entries, in time proportional to the written pages.
    pub fn reset(&mut self, len: usize, blank: T) {
        for page in self.written.drain(..) {
            self.directory[page as usize - self.first_listed] = 0;
        }
        self.page_count = self.page_count.max(len.div_ceil(N));
        self.pages.clear();
        self.pages.reserve_exact(1);
        self.pages.push([blank; N]);
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.page(index)[index % N]
    }

    /// The page that contains an entry.
    #[inline]
    pub fn page(&self, index: usize) -> &[T; N] {
        &self.pages[self.index_of(index / N) as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut T {
        &mut self.page_mut(index)[index % N]
    }

    /// The page that contains an entry, which is allocated if it has not been written before.
    #[inline]
    pub fn page_mut(&mut self, index: usize) -> &mut [T; N] {
        let mut page = self.index_of(index / N);
        if page == 0 {
            page = self.add_page(index / N);
        }
        &mut self.pages[page as usize]
    }

    /// The number of pages, written or not.
    pub fn page_count(&self) -> usize {
        self.page_count
    }

    pub fn written_pages(&self) -> usize {
        self.written.len()
    }

    /// Each entry of a page with its index in the table. A page that was never written has none.
    pub fn entries_of(&self, page: usize) -> impl Iterator<Item = (usize, T)> {
        let written = Some(self.index_of(page) as usize).filter(|&index| index != 0);
        (page * N..).zip(written.into_iter().flat_map(|index| self.pages[index]))
    }

    /// A page's index in `pages`.
    #[inline]
    fn index_of(&self, page: usize) -> u32 {
        (self.directory.get(page.wrapping_sub(self.first_listed))).map_or(0, |&index| index)
    }

    #[inline(never)]
    fn add_page(&mut self, page: usize) -> u32 {
        let count = self.pages.len();
        if count == self.pages.capacity() {
            let more = count.max(4).min(self.page_count + 1 - count);
            self.pages.reserve_exact(more);
            self.written.reserve_exact(more);
        }
        self.pages.extend_from_within(..1);
        self.written.push(page as u32);
        if page.wrapping_sub(self.first_listed) >= self.directory.len() {
            self.grow_directory(page);
        }
        self.directory[page - self.first_listed] = count as u32;
        count as u32
    }

    /// Makes the directory cover one more page, and at least doubles it unless it then covers all.
    #[cold]
    fn grow_directory(&mut self, page: usize) {
        const MIN_MARGIN: usize = 2048;
        assert!(page < self.page_count, "the entry is outside the table");
        if self.directory.is_empty() {
            self.first_listed = page;
        }
        let (listed, margin) = (self.directory.len(), self.directory.len().max(MIN_MARGIN));
        let first = page.min(self.first_listed).saturating_sub(margin);
        let end = (page.max(self.first_listed + listed) + margin).min(self.page_count);
        let added_in_front = self.first_listed - first;
        self.directory.reserve_exact(end - first - listed);
        self.directory.resize(end - first, 0);
        self.directory[..added_in_front + listed].rotate_right(added_in_front);
        self.first_listed = first;
    }
}
