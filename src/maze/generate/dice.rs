//! The generators' random numbers, and their chance to be cancelled.

/// Steele, Lea and Flood's `SplitMix64`. It is spelt out here because a library may change its
/// stream, and with it every seed's maze.
pub struct Dice<'a> {
    state: u64,
    ticks: u32,
    cancelled: &'a dyn Fn() -> bool,
}

impl<'a> Dice<'a> {
    pub fn new(seed: u64, cancelled: &'a dyn Fn() -> bool) -> Self {
        Self {
            state: seed,
            ticks: 0,
            cancelled,
        }
    }

    /// Counts one small step of work. `None` means stop.
    pub fn tick(&mut self) -> Option<()> {
        const TICKS_BETWEEN_POLLS: u32 = 1 << 14;
        let polls = self.ticks.is_multiple_of(TICKS_BETWEEN_POLLS);
        self.ticks = self.ticks.wrapping_add(1);
        (!(polls && (self.cancelled)())).then_some(())
    }

    /// A number from 0 up to `count`, which is left out.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.roll()) * count as u128) >> 64) as usize
    }

    /// True this share of the time.
    pub fn chance(&mut self, share: f64) -> bool {
        const STEPS: u64 = 1 << 53;
        ((self.roll() % STEPS) as f64) < share * STEPS as f64
    }

    /// The place of one of the set bits, each as likely.
    pub fn one_of(&mut self, mut bits: u8) -> usize {
        for _ in 0..self.below(bits.count_ones() as usize) {
            bits &= bits - 1;
        }
        bits.trailing_zeros() as usize
    }

    fn roll(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}
