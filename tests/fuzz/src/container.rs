//! Takes a save or a recording apart, changes a piece, and puts it together with checksums that
//! hold. So every input is a plain file, and one that fails can be handed to `daystep` as it is.

use fastrand::Rng;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::tree;

const MAGIC_BYTES: usize = 8;
const FRAME_BYTES: usize = 37;
const HASH_BYTES: usize = 32;

#[derive(Clone)]
struct Block {
    tag: u8,
    tick: u64,
    /// A state's or a chunk's hash, and the whole body of any other block.
    head: Vec<u8>,
    sections: Vec<Vec<u8>>,
}

/// `file` with one change behind its checksums, if it can be taken apart.
pub fn mutate(file: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let (magic, mut rest) = file.split_at_checked(MAGIC_BYTES)?;
    let mut blocks: Vec<_> = std::iter::from_fn(|| Block::take(&mut rest)).collect();
    // A second draw favours the blocks that have sections, where most of the meaning is.
    let draws = [random.choice(0..blocks.len())?, random.choice(0..blocks.len())?];
    let at = draws[usize::from(blocks[draws[0]].sections.is_empty())];
    match random.u8(..24) {
        0 => tree::reshuffle(&mut blocks, random),
        1 => blocks[at].tick = blocks[at].tick.wrapping_add_signed(tree::edge(random.u8(..))),
        _ => blocks[at].mutate(random),
    }
    Some(seal(magic, &blocks, blocks.get(at).is_none_or(|block| block.tag != b'I')))
}

impl Block {
    fn take(input: &mut &[u8]) -> Option<Self> {
        let frame = input.split_off(..FRAME_BYTES)?;
        let (tag, tick) = (frame[0], u64::from_le_bytes(*frame[5..].first_chunk()?));
        let mut body = input.split_off(..length(&frame[1..])?)?;
        let head_bytes = if matches!(tag, b'S' | b'C') { HASH_BYTES } else { body.len() };
        let head = body.split_off(..head_bytes)?.to_vec();
        let sections = std::iter::from_fn(|| take_section(&mut body)).collect();
        Some(Self { tag, tick, head, sections })
    }

    fn mutate(&mut self, random: &mut Rng) {
        let Some(at) = random.choice(0..self.sections.len()) else {
            return crate::mutate(&mut self.head);
        };
        let section = &mut self.sections[at];
        let as_tree = self.tag == b'S' && random.u8(..4) > 0;
        match as_tree.then(|| tree::mutate(section, random)).flatten() {
            Some(changed) => *section = changed,
            None => crate::mutate(section),
        }
    }

    fn body(&self) -> Vec<u8> {
        let mut body = self.head.clone();
        for section in &self.sections {
            let length = (section.len() as u32).to_le_bytes();
            body.extend([&[0][..], &length, &length, section].concat());
        }
        body
    }
}

fn length(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
}

fn take_section(body: &mut &[u8]) -> Option<Vec<u8>> {
    let head = body.split_off(..9)?;
    let packed = body.split_off(..length(&head[5..])?)?;
    if head[0] == 0 {
        Some(packed.into())
    } else {
        decompress_to_vec_with_limit(packed, 1 << 20).ok()
    }
}

fn seal(magic: &[u8], blocks: &[Block], mends_index: bool) -> Vec<u8> {
    let checksum = |bytes: &[u8]| blake3::hash(bytes).as_bytes()[..8].to_vec();
    let (mut file, mut previous, mut index) = (magic.to_vec(), vec![0; 8], Vec::new());
    for block in blocks {
        let (tick, offset) = (block.tick.to_le_bytes(), (file.len() as u64).to_le_bytes());
        if block.tag == b'S' {
            index.extend([tick, offset].concat());
        }
        let is_mended = block.tag == b'I' && mends_index;
        let body = if is_mended { [&index[..], &offset].concat() } else { block.body() };
        let length = (body.len() as u32).to_le_bytes();
        let frame = [&[block.tag][..], &length, &tick, &previous, &checksum(&body)].concat();
        previous = checksum(&frame);
        file.extend([&frame[..], &previous, &body].concat());
    }
    file
}
