//! Seeded random choices, which are the same on every machine.

pub struct Random(blake3::OutputReader);

impl Random {
    /// One of the many unrelated streams of a seed.
    pub fn new(seed: u64, stream: u64) -> Self {
        let key = [seed.to_le_bytes(), stream.to_le_bytes()];
        Self(blake3::Hasher::new().update(key.as_flattened()).finalize_xof())
    }

    /// A number below `count`, or 0 if that is 0.
    pub fn below(&mut self, count: u64) -> u64 {
        let mut bytes = [0; 8];
        self.0.fill(&mut bytes);
        ((u128::from(u64::from_le_bytes(bytes)) * u128::from(count)) >> 64) as u64
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.below(length as u64) as usize
    }

    pub fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.index(items.len()))
    }

    /// A number from 1 to 2 to the power of `doublings`, of which small ones are the likeliest.
    pub fn few(&mut self, doublings: u64) -> u64 {
        let most = 1 << self.below(doublings + 1);
        1 + self.below(most)
    }
}
