//! Seeded random streams.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Who draws. Each has a stream of its own, so that a link never disturbs the world.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    World = 0,
    Link = 1,
}

#[derive(Clone, Debug)]
pub(crate) struct Random(ChaCha8Rng);

impl Random {
    /// The stream after `drawn` 32-bit words. The key is the seed itself, padded with zeros.
    pub fn new(seed: u64, which: Stream, drawn: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut stream = ChaCha8Rng::from_seed(key);
        stream.set_stream(which as u64);
        stream.set_word_pos(drawn.into());
        Self(stream)
    }

    /// Draws one word, for a number in `0..=most`.
    pub fn up_to(&mut self, most: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * (u64::from(most) + 1)) >> 32) as u32
    }
}
