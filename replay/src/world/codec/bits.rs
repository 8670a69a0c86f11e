//! Numbers of any width up to 56 bits, packed from each byte's lowest bit up.

/// The widest number: with 7 bits before it, it still fits one 64-bit load.
pub(super) const MAX_WIDTH: u8 = 56;

#[inline]
pub(super) fn low_bits(number: u64, width: u8) -> u64 {
    // Looking a mask up takes one instruction, and making it takes four.
    const MASKS: [u64; 256] = {
        let (mut masks, mut width) = ([u64::MAX; 256], 0);
        while width < 64 {
            (masks[width], width) = ((1 << width) - 1, width + 1);
        }
        masks
    };
    number & MASKS[usize::from(width)]
}

pub(super) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    /// The bits that do not yet fill a byte.
    pending: u64,
    count: u8,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, count: 0 }
    }

    /// Appends the low `width` bits of `number`.
    #[inline]
    pub fn put(&mut self, number: u64, width: u8) {
        self.pending |= low_bits(number, width) << self.count;
        self.count += width;
        let length = self.out.len() + usize::from(self.count / 8);
        self.out.extend_from_slice(&self.pending.to_le_bytes());
        self.out.truncate(length);
        self.pending >>= self.count & !7;
        self.count &= 7;
    }

    /// Fills the last byte with zeros, and gives the buffer for whole bytes to follow.
    pub fn align(&mut self) -> &mut Vec<u8> {
        self.put(0, (8 - self.count) % 8);
        self.out
    }
}

/// Past its end it reads zeros, so its user asks [`is_past_end`](Self::is_past_end) now and then.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits. A `usize` of 32 would be too small for the largest chunk.
    position: u64,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    #[inline]
    pub fn take(&mut self, width: u8) -> u64 {
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let number = u64::from_le_bytes(word) >> (self.position % 8);
        self.position += u64::from(width);
        low_bits(number, width)
    }

    /// The next 57 bits or more, unless the end is near.
    #[inline]
    pub fn peek(&self) -> Option<u64> {
        let word = self.bytes.get((self.position / 8) as usize..)?.first_chunk()?;
        Some(u64::from_le_bytes(*word) >> (self.position % 8))
    }

    #[inline]
    pub fn skip(&mut self, width: u8) {
        self.position += u64::from(width);
    }

    #[inline]
    pub fn is_past_end(&self) -> bool {
        self.position > self.bytes.len() as u64 * 8
    }

    /// The whole bytes that are left.
    pub fn align(&self) -> &'a [u8] {
        self.bytes.get(self.position.div_ceil(8) as usize..).unwrap_or_default()
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
}
