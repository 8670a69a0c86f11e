//! Numbers in as few bytes as they need (LEB128), for the hash and for packets.

use alloc::vec::Vec;

#[inline]
pub(crate) fn put(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
