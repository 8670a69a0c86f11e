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

/// Chunks outweigh keyframes by this much, which leaves keyframes under a quarter of the file.
const CHUNK_BYTES_PER_KEYFRAME_BYTE: u64 = 4;

/// A large world with few commands would wait for ever for its share of the file, so after this
/// many times the usual work it gets a keyframe anyway.
const MAX_DELAY: u64 = 16;

/// What has gone by since the last keyframe.
#[derive(Debug, Default)]
pub(crate) struct Spacing {
    work: u64,
    work_at_last_chunk: u64,
    chunk_bytes: u64,
    state_bytes: u64,
    keyframe_bytes: u64,
}

impl Spacing {
    /// Starts again after a keyframe, given its size before and after packing.
    pub fn after_keyframe(state_bytes: usize, keyframe_bytes: usize) -> Self {
        let (state_bytes, keyframe_bytes) = (state_bytes as u64, keyframe_bytes as u64);
        Self { state_bytes, keyframe_bytes, ..Self::default() }
    }

    pub fn count_tick(&mut self, commands: usize, events: usize) {
        self.work += WORK_PER_TICK
            + self.state_bytes / STATE_BYTES_PER_WORK
            + commands as u64
            + events as u64 * WORK_PER_EVENT;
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
        self.work >= self.usual_work() * if has_room { 1 } else { MAX_DELAY }
    }

    fn usual_work(&self) -> u64 {
        MIN_WORK.max(self.state_bytes * WORK_PER_STATE_BYTE)
    }
}
