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

use std::io::{self, Read};
use std::path::Path;

use crate::file::block::{self, Tag};
use crate::file::section::{self, Packing};
use crate::file::{self, Error, Header, Kind, MAX_UNPACKED_BYTES, Origin};
use crate::recording::Annotations;
use crate::{Simulation, codec};

/// What a save holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Save<S> {
    /// The state, migrated to today's format.
    pub world: S,
    /// The game's own bytes, just as they were given.
    pub attachment: Vec<u8>,
    /// The labels and the roster of a save that a match wrote.
    pub annotations: Annotations,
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
    pack(world, attachment, &Annotations::default(), None)
}

/// As [`to_bytes`], for a run that people play. It is marked as one that cannot be made again.
pub fn of_session<S: Simulation>(
    world: &S,
    attachment: &[u8],
    annotations: &Annotations,
) -> Result<Vec<u8>, Error> {
    pack(world, attachment, annotations, Some(Origin::Session))
}

fn pack<S: Simulation>(
    world: &S,
    attachment: &[u8],
    annotations: &Annotations,
    origin: Option<Origin>,
) -> Result<Vec<u8>, Error> {
    let (tick, state) = (world.timeline().tick, state_of(world)?);
    if state.len().saturating_add(attachment.len()) > MAX_UNPACKED_BYTES {
        return Err(Error::TooLarge);
    }
    let header = Header::of_save::<S>(origin);
    let mut blocks = block::Writer::start(Vec::new(), Kind::Save, &header, tick)?;
    blocks.block(Tag::State, tick, &section::pack(&world.hash(), &[(&state, Packing::Small)])?)?;
    if !annotations.is_empty() {
        blocks.block(Tag::Notes, tick, &annotations.to_bytes())?;
    }
    blocks.block(Tag::Attachment, tick, attachment)?;
    Ok(blocks.out)
}

/// What `world` stores, unless that is nested too deeply to be loaded again.
pub(crate) fn state_of<S: Simulation>(world: &S) -> Result<Vec<u8>, Error> {
    let state = world.save();
    // Only the game knows its limit, but a load costs too much to try on every state.
    if crate::tree::reaches_depth(&state, codec::MAX_DEPTH)
        && let Err(cause) = S::reload(&state)
    {
        let tick = world.timeline().tick;
        let problem = format!("the state of tick {tick} is nested too deeply to load: {cause}");
        return Err(Error::Write(io::Error::other(problem)));
    }
    Ok(state)
}

/// Loads a save from a stream or a slice of bytes, which it must fill.
pub fn from_reader<S: Simulation>(input: impl Read) -> Result<Save<S>, Error> {
    let (mut blocks, header) = block::Reader::start(input, Kind::Save)?;
    header.admit::<S>()?;
    let state = blocks.expect(Tag::State)?;
    let mut annotations = Annotations::default();
    let attachment = match blocks.expect_any(&[Tag::Notes, Tag::Attachment])? {
        notes if notes.frame.tag == Tag::Notes => {
            annotations.read(&notes)?;
            blocks.expect(Tag::Attachment)?.body
        }
        attachment => attachment.body,
    };
    blocks.expect_end()?;
    Ok(Save { world: state.load(&header)?, attachment, annotations, header })
}
