//! Numbers in as few bytes as they need (LEB128), for the hash and for packets.

use alloc::vec::Vec;

#[inline]
pub(crate) fn put(number: u64, out: &mut Vec<u8>) {
    encode(number, |byte| out.push(byte));
}

#[inline]
pub(crate) fn encode(mut number: u64, mut put: impl FnMut(u8)) {
    while number >= 0x80 {
        put(number as u8 | 0x80);
        number >>= 7;
    }
    put(number as u8);
}
