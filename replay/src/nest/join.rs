//! Names that a nested game makes of the inner simulation's and its own. They must be constants, and
//! a constant's size cannot depend on a type, so each is cut from an array that is large enough.

use std::marker::PhantomData;

use super::{InnerCommand, Nest};
use crate::{Codec, Simulation};

const MAX_SYSTEMS: usize = 256;
const MAX_CODEC_NAME_BYTES: usize = 128;

/// What comes before the inner codec's name.
pub(super) const CODEC_PREFIX: &str = "nested ";

pub(super) struct Names<G>(PhantomData<G>);

impl<G: Nest> Names<G> {
    const INNER_SYSTEMS: &'static [&'static str] = <G::Inner as Simulation>::SYSTEMS;
    const SYSTEMS_PADDED: &'static [&'static str; MAX_SYSTEMS] =
        &join(Self::INNER_SYSTEMS, &[G::NAME], "");
    pub const SYSTEMS: &'static [&'static str] =
        Self::SYSTEMS_PADDED.split_at(Self::INNER_SYSTEMS.len() + 1).0;

    const INNER_CODEC: &'static str =
        <<G::Inner as Simulation>::Codec as Codec<InnerCommand<G>>>::NAME;
    const CODEC_PADDED: &'static [u8; MAX_CODEC_NAME_BYTES] =
        &join(CODEC_PREFIX.as_bytes(), Self::INNER_CODEC.as_bytes(), 0);
    pub const CODEC: &'static str = match str::from_utf8(Self::CODEC_PADDED) {
        Ok(padded) => padded.split_at(CODEC_PREFIX.len() + Self::INNER_CODEC.len()).0,
        Err(_) => panic!("two texts and zeros make a text"),
    };
}

const fn join<T: Copy, const N: usize>(first: &[T], second: &[T], padding: T) -> [T; N] {
    let mut joined = [padding; N];
    let (start, rest) = joined.split_at_mut(first.len());
    start.copy_from_slice(first);
    rest.split_at_mut(second.len()).0.copy_from_slice(second);
    joined
}
