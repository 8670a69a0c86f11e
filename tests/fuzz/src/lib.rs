//! What the fuzz targets share. A target panics when daystep does, or breaks one of its promises.

pub mod container;
pub mod draw;
pub mod promises;
pub mod tree;

/// Lets libFuzzer change `bytes`, and lengthen them a little.
pub fn mutate(bytes: &mut Vec<u8>) {
    let length = bytes.len();
    bytes.resize(length + 64, 0);
    let length = libfuzzer_sys::fuzzer_mutate(bytes, length, length + 64);
    bytes.truncate(length);
}

/// Ends a custom mutator: puts as much of `bytes` as fits in libFuzzer's buffer.
pub fn hand_back(bytes: &[u8], buffer: &mut [u8], max_size: usize) -> usize {
    let length = bytes.len().min(max_size);
    buffer[..length].copy_from_slice(&bytes[..length]);
    length
}
