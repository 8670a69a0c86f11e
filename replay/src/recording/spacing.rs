//! When a keyframe is due. The cost of playing is estimated from counts and never from a clock, so
//! the same run always gives the same file.

/// Work is counted in commands: one is about what a move costs to play.
const WORK_PER_TICK: u64 = 16;
const WORK_PER_EVENT: u64 = 4;

/// A world may move by itself, at a cost that grows with its size.
const STATE_BYTES_PER_WORK: u64 = 512;

/// Keyframes closer than this would save a seek less than a millisecond or two.
const MIN_WORK: u64 = 1 << 16;

/// `verify` loads every keyframe, so the play between two must cost several times a load. Much more
/// would make seeking slow.
const WORK_PER_STATE_BYTE: u64 = 5;

/// Chunks outweigh keyframes by this much, unless the shares below call for more keyframes.
const CHUNK_BYTES_PER_KEYFRAME_BYTE: u64 = 4;

/// Whatever it costs the file, a keyframe is due once this share of the whole run so far has gone by
/// since the last, counted in work or in ticks. A seek then plays under 2% of a long run, and the
/// number of these keyframes grows only with the logarithm of its length.
const SHARES: u64 = 110;

/// Ticks count too because work is only an estimate, which misses a world that moves by itself. This
/// is a share of an hour of the usual 100 ms ticks, so that a short run has few keyframes.
const MIN_TICKS: u64 = 36_000 / SHARES;

/// What has gone by since the last keyframe, and in all.
#[derive(Debug, Default)]
pub(crate) struct Spacing {
    all_work: u64,
    all_ticks: u64,
    ticks: u64,
    work: u64,
    work_at_last_chunk: u64,
    chunk_bytes: u64,
    state_bytes: u64,
    keyframe_bytes: u64,
}

impl Spacing {
    /// Starts again after a keyframe, given its size before and after packing.
    pub fn count_keyframe(&mut self, state_bytes: usize, keyframe_bytes: usize) {
        let (state_bytes, keyframe_bytes) = (state_bytes as u64, keyframe_bytes as u64);
        let Self { all_work, all_ticks, .. } = *self;
        *self = Self { all_work, all_ticks, state_bytes, keyframe_bytes, ..Self::default() };
    }

    pub fn count_tick(&mut self, commands: usize, events: usize) {
        let work = WORK_PER_TICK
            + self.state_bytes / STATE_BYTES_PER_WORK
            + commands as u64
            + events as u64 * WORK_PER_EVENT;
        (self.work, self.all_work) = (self.work + work, self.all_work + work);
        (self.ticks, self.all_ticks) = (self.ticks + 1, self.all_ticks + 1);
    }

    pub fn count_chunk(&mut self, bytes: usize) {
        self.chunk_bytes += bytes as u64;
        self.work_at_last_chunk = self.work;
    }

    /// Whether to end the chunk, whose size on disk may then make a keyframe due.
    pub fn wants_chunk(&self) -> bool {
        self.work - self.work_at_last_chunk >= self.usual_work()
    }

    pub fn is_due(&self) -> bool {
        let has_room = self.chunk_bytes >= self.keyframe_bytes * CHUNK_BYTES_PER_KEYFRAME_BYTE;
        let is_worth_a_load = self.work >= self.usual_work();
        (is_worth_a_load && (has_room || self.work >= self.all_work / SHARES))
            || self.ticks >= MIN_TICKS.max(self.all_ticks / SHARES)
    }

    fn usual_work(&self) -> u64 {
        MIN_WORK.max(self.state_bytes * WORK_PER_STATE_BYTE)
    }
}
