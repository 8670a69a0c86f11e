//! Saves: one state, and any bytes that the game attaches. A save loads whole or is refused.
//!
//! ```no_run
//! # fn example<World: daystep_replay::Simulation>(world: World) -> Result<(), daystep_replay::file::Error> {
//! use daystep_replay::save;
//!
//! save::write("slot1.daysave", &world, b"camera=12,40")?;
//! let loaded = save::read::<World>("slot1.daysave")?;
//! assert_eq!(loaded.world.hash(), world.hash());
//! assert_eq!(loaded.attachment, b"camera=12,40");
//! # Ok(()) }
//! ```

use std::io::Read;
use std::path::Path;

use crate::Simulation;
use crate::file::block::{self, Tag};
use crate::file::section::{self, Packing};
use crate::file::{self, Error, Header, Kind, MAX_UNPACKED_BYTES};

/// What a save holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Save<S> {
    /// The state, migrated to today's format.
    pub world: S,
    /// The game's own bytes, just as they were given.
    pub attachment: Vec<u8>,
    /// Who wrote it, and in which format.
    pub header: Header,
}

/// Saves to a file, whole or not at all.
pub fn write<S: Simulation>(
    path: impl AsRef<Path>,
    world: &S,
    attachment: &[u8],
) -> Result<(), Error> {
    file::write(path, &to_bytes(world, attachment)?).map_err(Error::Write)
}

/// Loads a file of today's format or any older one.
pub fn read<S: Simulation>(path: impl AsRef<Path>) -> Result<Save<S>, Error> {
    from_reader(std::fs::File::open(path).map_err(Error::Read)?)
}

/// The bytes of a save.
pub fn to_bytes<S: Simulation>(world: &S, attachment: &[u8]) -> Result<Vec<u8>, Error> {
    let (tick, state) = (world.timeline().tick, world.save());
    if state.len().saturating_add(attachment.len()) > MAX_UNPACKED_BYTES {
        return Err(Error::TooLarge);
    }
    let mut blocks = block::Writer::start(Vec::new(), Kind::Save, &Header::of_save::<S>(), tick)?;
    blocks.block(Tag::State, tick, &section::pack(&world.hash(), &[(&state, Packing::Small)])?)?;
    blocks.block(Tag::Attachment, tick, attachment)?;
    Ok(blocks.out)
}

/// Loads a save from a stream or a slice of bytes, which it must fill.
pub fn from_reader<S: Simulation>(input: impl Read) -> Result<Save<S>, Error> {
    let (mut blocks, header) = block::Reader::start(input, Kind::Save)?;
    header.admit::<S>()?;
    let state = blocks.expect(Tag::State)?;
    let attachment = blocks.expect(Tag::Attachment)?.body;
    blocks.expect_end()?;
    Ok(Save { world: state.load(&header)?, attachment, header })
}
