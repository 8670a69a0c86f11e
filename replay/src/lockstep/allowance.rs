//! A token bucket, by which a peer paces itself and a host checks that it does.

pub(super) struct Allowance {
    bytes_per_second: u64,
    burst_bytes: u64,
    spent_bytes: u64,
    counted_ms: u64,
}

impl Allowance {
    pub fn new(bytes_per_second: usize, burst_bytes: usize) -> Self {
        Self {
            bytes_per_second: bytes_per_second as u64,
            burst_bytes: burst_bytes as u64,
            spent_bytes: 0,
            counted_ms: 0,
        }
    }

    /// Takes `bytes`, or if there are not so many, nothing.
    pub fn spend(&mut self, now_ms: u64, bytes: usize) -> bool {
        let earned = now_ms.saturating_sub(self.counted_ms).saturating_mul(self.bytes_per_second);
        self.spent_bytes = self.spent_bytes.saturating_sub(earned / 1000);
        self.counted_ms = now_ms;
        let fits = bytes as u64 <= self.burst_bytes - self.spent_bytes;
        if fits {
            self.spent_bytes += bytes as u64;
        }
        fits
    }
}
