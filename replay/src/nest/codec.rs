//! Packs a nested game's commands, and leaves the inner simulation's to that one's own codec.

use super::join::{CODEC_PREFIX, Names};
use super::{InnerCommand, Nest};
use crate::{Codec, MessagePack, Simulation, StateError};

type InnerCodec<G> = <<G as Nest>::Inner as Simulation>::Codec;

/// The [`Codec`] of a [`Nest`]. An inner command takes no more bytes than it does unwrapped.
pub struct NestedCodec<G: Nest> {
    inner: InnerCodec<G>,
    /// The inner commands of the latest tick.
    unwrapped: Vec<InnerCommand<G>>,
}

impl<G: Nest> Default for NestedCodec<G> {
    fn default() -> Self {
        Self { inner: Default::default(), unwrapped: Vec::new() }
    }
}

/// A tick is a number: twice the count of the game's own commands, plus 1 if there are inner ones.
/// Then come the inner ones, and then each of the game's own with its place in the tick.
impl<G: Nest> Codec<G::Command> for NestedCodec<G> {
    const NAME: &'static str = Names::<G>::CODEC;

    fn named(name: &str) -> Option<Self> {
        let inner = InnerCodec::<G>::named(name.strip_prefix(CODEC_PREFIX)?)?;
        Some(Self { inner, unwrapped: Vec::new() })
    }

    fn encode(&mut self, commands: &[G::Command], out: &mut Vec<u8>) {
        self.unwrapped.clear();
        self.unwrapped.extend(commands.iter().filter_map(G::inner_command).cloned());
        let (own, has_inner) = (commands.len() - self.unwrapped.len(), !self.unwrapped.is_empty());
        MessagePack::append(&(own * 2 + usize::from(has_inner)), out);
        if has_inner {
            self.inner.encode(&self.unwrapped, out);
        }
        let placed = commands.iter().enumerate();
        for own in placed.filter(|(_, command)| G::inner_command(command).is_none()) {
            MessagePack::append(&own, out);
        }
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<G::Command>) -> Result<(), StateError> {
        self.unwrapped.clear();
        let (counts, start): (usize, _) = (MessagePack::take(input)?, out.len());
        if counts % 2 == 1 {
            self.inner.decode(input, &mut self.unwrapped)?;
        }
        let mut inner = self.unwrapped.drain(..).map(G::wrap_command);
        for _ in 0..counts / 2 {
            let (place, command): (usize, _) = MessagePack::take(input)?;
            out.extend(inner.by_ref().take(place.saturating_sub(out.len() - start)));
            if out.len() - start != place {
                return Err(StateError::new("a command has no place in its tick"));
            }
            out.push(command);
        }
        out.extend(inner);
        Ok(())
    }
}
