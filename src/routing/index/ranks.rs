//! A bit vector with a constant-time rank operation (Jacobson, "Space-efficient static trees and
//! graphs", 1989). The indexes use it to number cells without storing a number for each.

/// A bit vector that numbers its set bits from 0.
pub struct Ranks {
    words: Vec<u64>,
    /// The number of set bits before each word, followed by the total.
    before: Vec<u32>,
}

impl Ranks {
    pub fn bytes_for(bits: usize) -> usize {
        (bits / 64 + 2) * (size_of::<u64>() + size_of::<u32>())
    }

    pub fn new(words: Vec<u64>) -> Self {
        let mut before = vec![0; words.len() + 1];
        for (index, word) in words.iter().enumerate() {
            before[index + 1] = before[index] + word.count_ones();
        }
        Self { words, before }
    }

    /// Builds a vector of `bits` bits. `word` returns the 64 bits that start at a multiple of 64.
    pub fn from_words(bits: usize, word: impl FnMut(usize) -> u64) -> Self {
        Self::new((0..bits).step_by(64).map(word).collect())
    }

    pub fn count(&self) -> usize {
        self.before[self.words.len()] as usize
    }

    /// The number of the last set bit at or before `position`. There must be such a bit.
    #[inline]
    pub fn rank(&self, position: usize) -> u32 {
        let up_to_position = self.words[position / 64] << (63 - position % 64);
        self.before[position / 64] + up_to_position.count_ones() - 1
    }

    /// The positions of the set bits, in increasing order.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        (self.words.iter().enumerate()).flat_map(|(index, &word)| ones(64 * index, word))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.before)
    }
}

/// The positions of a word's set bits, each plus `first`.
#[inline]
pub fn ones(first: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| first + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}
