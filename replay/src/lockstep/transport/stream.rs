//! One direction of a reliable, ordered stream of bytes. Each datagram with new bytes also repeats
//! as many unacknowledged ones as fit, so a lost tick arrives with the next, not a round trip later.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::lockstep::limits::MIB;
use crate::lockstep::wire;

/// What may be unacknowledged: about 3 MB/s across an ocean.
const WINDOW_BYTES: usize = MIB;
/// What may wait for a game that is busy. Beyond it nothing is taken in, so the sender waits.
const UNREAD_BYTES: usize = 4 * MIB;
/// What is sent at once, which a receiver's socket buffer holds.
const BURST_BYTES: u64 = 64 * 1024;
/// What may be sent though nothing is known to arrive.
const LEAST_BYTES_PER_MS: u64 = 32;
/// The most pieces that wait behind a gap. A window of full datagrams is a quarter of this.
const EARLY_PIECES: usize = 4096;

#[derive(Default)]
pub(super) struct Sender {
    /// From the first byte that is not acknowledged.
    bytes: VecDeque<u8>,
    acknowledged: u64,
    sent: u64,
    /// The pieces that are not known to have arrived, in order, and when each was last sent.
    in_flight: VecDeque<(Range<u64>, u64)>,
    /// Each byte that arrives pays for two more, so the pace finds what the path can carry.
    spent_bytes: u64,
    counted_ms: u64,
}

impl Sender {
    pub fn room(&self) -> usize {
        WINDOW_BYTES - self.bytes.len()
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// Whether all that was pushed has arrived.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn acknowledged(&self) -> u64 {
        self.acknowledged
    }

    /// Notes that all before `through` has arrived, and the `early` ranges after it.
    pub fn acknowledge(&mut self, through: u64, early: &[Range<u64>]) {
        if through > self.acknowledged && through <= self.sent {
            self.bytes.drain(..(through - self.acknowledged) as usize);
            self.acknowledged = through;
        }
        let mut arrived_bytes = 0;
        while let Some((piece, _)) = self.in_flight.pop_front_if(|it| it.0.end <= self.acknowledged)
        {
            arrived_bytes += piece.end - piece.start;
        }
        if !early.is_empty() {
            self.in_flight.retain(|(piece, _)| {
                let is_in = early.iter().any(|it| it.start <= piece.start && piece.end <= it.end);
                arrived_bytes += if is_in { piece.end - piece.start } else { 0 };
                !is_in
            });
        }
        self.spent_bytes = self.spent_bytes.saturating_sub(2 * arrived_bytes);
    }

    /// The ranges to send now, each of up to `room` bytes: those that have gone unacknowledged for
    /// `patience_ms`, and then the new ones.
    pub fn due(&mut self, now_ms: u64, patience_ms: u64, room: u64) -> Vec<Range<u64>> {
        let passed_ms = now_ms.saturating_sub(std::mem::replace(&mut self.counted_ms, now_ms));
        self.spent_bytes = self.spent_bytes.saturating_sub(passed_ms * LEAST_BYTES_PER_MS);
        let end = self.acknowledged + self.bytes.len() as u64;
        let mut ranges: Vec<Range<u64>> = Vec::new();
        // Where all fits in one datagram, each repeats it anyway.
        if end - self.acknowledged > room {
            for (piece, sent_ms) in &mut self.in_flight {
                if now_ms.saturating_sub(*sent_ms) < patience_ms || self.spent_bytes >= BURST_BYTES
                {
                    continue;
                }
                let start = piece.start.max(self.acknowledged);
                match ranges.last_mut().filter(|last| piece.end - last.start <= room) {
                    Some(last) => last.end = piece.end,
                    None => ranges.push(start..piece.end),
                }
                (*sent_ms, self.spent_bytes) = (now_ms, self.spent_bytes + piece.end - start);
            }
        }
        while self.sent < end && self.spent_bytes < BURST_BYTES {
            let piece = self.sent..end.min(self.sent + room);
            (self.sent, self.spent_bytes) = (piece.end, self.spent_bytes + piece.end - piece.start);
            self.in_flight.push_back((piece, now_ms));
            ranges.push(self.latest(room));
        }
        ranges
    }

    /// The last `room` bytes that were sent and are not acknowledged.
    pub fn latest(&self, room: u64) -> Range<u64> {
        self.sent.saturating_sub(room).max(self.acknowledged)..self.sent
    }

    pub fn bytes(&self, range: &Range<u64>) -> [&[u8]; 2] {
        let index = |offset: u64| (offset - self.acknowledged) as usize;
        wire::slices(&self.bytes, index(range.start)..index(range.end))
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    unread: Vec<u8>,
    /// How many bytes have arrived with no gap.
    received: u64,
    /// What has arrived after a gap, by where it starts.
    early: BTreeMap<u64, Vec<u8>>,
}

impl Receiver {
    pub fn received(&self) -> u64 {
        self.received
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.unread)
    }

    pub fn accept(&mut self, start: u64, bytes: &[u8]) {
        if bytes.is_empty() || self.unread.len() >= UNREAD_BYTES {
            return;
        }
        if start <= self.received {
            self.append(start, bytes);
            while let Some(next) = self.early.first_entry().filter(|it| *it.key() <= self.received)
            {
                let (start, bytes) = next.remove_entry();
                self.append(start, &bytes);
            }
        } else if start - self.received < WINDOW_BYTES as u64 && self.early.len() < EARLY_PIECES {
            let kept = self.early.entry(start).or_default();
            kept.extend(bytes.get(kept.len()..).unwrap_or_default());
        }
    }

    /// What has arrived after a gap, in order.
    pub fn early(&self) -> Vec<Range<u64>> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for (&start, bytes) in &self.early {
            let end = start + bytes.len() as u64;
            match ranges.last_mut().filter(|last| start <= last.end) {
                Some(last) => last.end = last.end.max(end),
                None => ranges.push(start..end),
            }
        }
        ranges
    }

    fn append(&mut self, start: u64, bytes: &[u8]) {
        let fresh = bytes.get((self.received - start) as usize..).unwrap_or_default();
        self.unread.extend_from_slice(fresh);
        self.received += fresh.len() as u64;
    }
}
