//! A bit for each cell, read 64 at a time.

/// A row of bits. Those past the end read as 0.
#[derive(Clone)]
pub struct Bits {
    words: Vec<u64>,
}

impl Bits {
    pub fn zeros(count: usize) -> Self {
        Self::from_words(count, |_| 0)
    }

    /// `word` gives the 64 bits from each multiple of 64.
    pub fn from_words(count: usize, word: impl FnMut(usize) -> u64) -> Self {
        Self {
            words: (0..count).step_by(64).map(word).collect(),
        }
    }

    /// A bit for each byte, set where the byte is 0.
    pub fn where_zero(bytes: &[u8]) -> Self {
        Self::from_words(bytes.len(), |first| zero_bytes(&bytes[first..]))
    }

    /// Sets bits from `first` on. Those past the end must be 0.
    pub fn insert(&mut self, first: usize, word: u64) {
        self.words[first / 64] |= word << (first % 64);
        if let Some(next) = self.words.get_mut(first / 64 + 1) {
            *next |= word.unbounded_shr(64 - first as u32 % 64);
        }
    }

    pub fn set(&mut self, place: usize) {
        self.words[place / 64] |= 1 << (place % 64);
    }

    pub fn get(&self, place: usize) -> bool {
        self.word(place / 64) >> (place % 64) & 1 != 0
    }

    /// The 64 bits from `first` on, `first` lowest.
    pub fn from(&self, first: usize) -> u64 {
        let pair = u128::from(self.word(first / 64 + 1)) << 64 | u128::from(self.word(first / 64));
        (pair >> (first % 64)) as u64
    }

    /// The 64 bits that begin `back` places before `first`.
    pub fn behind(&self, first: usize, back: usize) -> u64 {
        match first.checked_sub(back) {
            Some(place) => self.from(place),
            None => self.word(0).unbounded_shl((back - first) as u32),
        }
    }

    /// How many bits in a row are 0 just after `place`, counting no further than `limit`.
    pub fn zeros_after(&self, place: usize, limit: usize) -> usize {
        let mut count = 0;
        loop {
            let more = self.from(place + 1 + count).trailing_zeros() as usize;
            count += more;
            if more < 64 || count >= limit {
                return count.min(limit);
            }
        }
    }

    /// How many bits in a row are 0 just before `place`, counting no further than `limit`.
    pub fn zeros_before(&self, place: usize, limit: usize) -> usize {
        let mut count = 0;
        loop {
            let more = self.behind(place - count, 64).leading_zeros() as usize;
            count += more;
            if more < 64 || count >= limit {
                return count.min(limit);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }
}

/// Bits that can be counted in constant time, which numbers the set ones without a table.
pub struct RankedBits {
    pub bits: Bits,
    /// The number of set bits before each word, and then in all.
    before: Vec<u32>,
}

impl RankedBits {
    pub fn new(bits: Bits) -> Self {
        let mut before = vec![0; bits.words.len() + 1];
        for (index, word) in bits.words.iter().enumerate() {
            before[index + 1] = before[index] + word.count_ones();
        }
        Self { bits, before }
    }

    pub fn count(&self) -> usize {
        self.before[self.bits.words.len()] as usize
    }

    /// The number, from 0, of the last set bit at or before `place`. There must be one.
    pub fn rank(&self, place: usize) -> u32 {
        let through_place = self.bits.words[place / 64] << (63 - place % 64);
        self.before[place / 64] + through_place.count_ones() - 1
    }

    pub fn bytes(&self) -> usize {
        self.bits.bytes() + size_of_val(&*self.before)
    }
}

/// The places of a word's set bits, counted from `first`.
pub fn ones(first: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| first + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// A bit for each of the first 64 bytes, set where the byte is 0.
pub fn zero_bytes(bytes: &[u8]) -> u64 {
    // Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let bytes = bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [1; 64];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    });
    let flags = bytes.map(|byte| u8::from(byte == 0));
    let eights = flags.as_chunks().0.iter().rev();
    eights.fold(0, |word, &eight| {
        word << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56
    })
}
