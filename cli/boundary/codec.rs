//! The game's own codec, for commands whose type the tools do not know.

use std::marker::PhantomData;

use daystep_replay::{Codec, MessagePack, StateError};

use super::item::AnyCommand;
use crate::game::Game;

pub struct AnyCodec(pub Box<dyn Packer>);

pub trait Packer: Send {
    fn encode(&mut self, commands: &[AnyCommand], out: &mut Vec<u8>);
    fn decode_over(
        &mut self,
        input: &mut &[u8],
        out: &mut Vec<AnyCommand>,
    ) -> Result<(), StateError>;
}

impl<G: Game, C: Codec<G::Command>> Packer for (C, PhantomData<G>) {
    fn encode(&mut self, commands: &[AnyCommand], out: &mut Vec<u8>) {
        AnyCommand::with_all(commands, G::Command::clone, |commands| self.0.encode(commands, out));
    }

    fn decode_over(
        &mut self,
        input: &mut &[u8],
        out: &mut Vec<AnyCommand>,
    ) -> Result<(), StateError> {
        AnyCommand::refill(out, |commands| self.0.decode_over(input, commands))
    }
}

impl AnyCodec {
    /// The codec with which `G` writes.
    pub fn own<G: Game>() -> Self {
        Self(Box::new((G::Codec::default(), PhantomData::<G>)))
    }

    /// The codec with which `G` reads what was written under `name`.
    pub fn of<G: Game>(name: &str) -> Option<Self> {
        match G::Codec::named(name) {
            Some(own) => Some(Self(Box::new((own, PhantomData::<G>)))),
            None => <MessagePack as Codec<G::Command>>::named(name)
                .map(|common| Self(Box::new((common, PhantomData::<G>)))),
        }
    }
}
