//! A second reader and writer of the container, made from docs/formats.md alone. With it a test can
//! change what a file says and keep its checksums whole.

#[derive(Clone)]
pub struct Block {
    pub tag: u8,
    pub tick: u64,
    pub body: Vec<u8>,
    /// Where it ended in the file that it was read from.
    pub end: usize,
}

pub fn split(file: &[u8]) -> Vec<Block> {
    let (mut blocks, mut at) = (Vec::new(), 8);
    while at < file.len() {
        let length = u32::from_le_bytes(file[at + 1..at + 5].try_into().unwrap()) as usize;
        let tick = u64::from_le_bytes(file[at + 5..at + 13].try_into().unwrap());
        let end = at + 37 + length;
        blocks.push(Block { tag: file[at], tick, body: file[at + 37..end].to_vec(), end });
        at = end;
    }
    blocks
}

/// `file` with its blocks changed, and every checksum made right.
pub fn forge(file: &[u8], change: impl FnOnce(&mut Vec<Block>)) -> Vec<u8> {
    let checksum = |bytes: &[u8]| blake3::hash(bytes).as_bytes()[..8].to_vec();
    let mut blocks = split(file);
    change(&mut blocks);
    let (mut forged, mut previous) = (file[..8].to_vec(), vec![0; 8]);
    for Block { tag, tick, body, .. } in blocks {
        let length = (body.len() as u32).to_le_bytes();
        let frame =
            [&[tag][..], &length, &tick.to_le_bytes(), &previous, &checksum(&body)].concat();
        previous = checksum(&frame);
        forged.extend([frame, previous.clone(), body].concat());
    }
    forged
}

/// `file` with one key of its header set.
pub fn with_header(file: &[u8], key: &str, value: impl Into<serde_json::Value>) -> Vec<u8> {
    forge(file, |blocks| {
        let mut header: serde_json::Value = serde_json::from_slice(&blocks[0].body).unwrap();
        header[key] = value.into();
        blocks[0].body = header.to_string().into();
    })
}
