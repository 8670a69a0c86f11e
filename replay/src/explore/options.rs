//! How long to explore, and which part of the work to do.

/// How to explore. The same options give the same result on any machine, whatever `threads` is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides every random choice.
    pub seed: u64,
    /// How many variants to play, among all partitions. The first of each is the script itself.
    pub runs: u64,
    /// Which part of the runs to play, from 1, and how many parts there are.
    pub partition: (u64, u64),
    /// How many threads play.
    pub threads: usize,
    /// The names of commands that it must not make up.
    pub without: Vec<String>,
    /// Only adds random commands at random ticks, with no knowledge of the script or of what earlier
    /// runs reached. It is there to measure the search against.
    pub is_blind: bool,
}

/// 1,000 runs with the seed 0, on all cores.
impl Default for Options {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            seed: 0,
            runs: 1000,
            partition: (1, 1),
            threads,
            without: Vec::new(),
            is_blind: false,
        }
    }
}

impl Options {
    /// How many of the runs are this partition's.
    pub fn own_runs(&self) -> u64 {
        let (part, parts) = self.partition;
        self.runs.saturating_sub(part.saturating_sub(1)).div_ceil(parts.max(1))
    }

    /// The random stream of this partition's run `number`, which no other partition has.
    pub(super) fn stream(&self, number: u64) -> u64 {
        number.wrapping_mul(self.partition.1.max(1)).wrapping_add(self.partition.0)
    }
}
