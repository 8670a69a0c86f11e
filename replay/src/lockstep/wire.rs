//! The messages, each a 4-byte length and then MessagePack, in a stream of bytes.
//!
//! `Hello` and `Refused` keep their shape in every protocol, so that any two versions can at
//! least say why they will not play together.

use std::collections::VecDeque;

use miniz_oxide::{deflate, inflate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::evidence::Evidence;
use super::limits::HOST_MESSAGE_BYTES;
use super::{Late, Mismatch, PeerId, Refusal};
use crate::recording::chunk::check_of;
use crate::{Codec, MessagePack, Simulation, StateError, Tick};

const PROTOCOL: u32 = 1;

/// The tick of a command that is to run as soon as it can. No tick 0 is ever played.
pub(super) const AT_ONCE: Tick = 0;

#[derive(Serialize, Deserialize)]
pub(super) enum ToHost<C> {
    Hello(Identity),
    Command(Tick, C),
    /// Every command that the peer has for the ticks up to this one has been sent.
    SentThrough(Tick),
    /// Every tick up to this one agrees. It is also the sign of life during a download.
    Played(Tick),
    Differs(Tick),
    Report(Mismatch),
    Bye(Tick),
}

#[derive(Serialize, Deserialize)]
pub(super) enum ToPeer {
    Welcome(PeerId, Snapshot),
    Ticks(Vec<Frame>),
    Late(Late),
    Evidence(Evidence),
    End,
    Refused(String),
}

/// All that two ends must have in common: protocol, game, rules, format and codec.
#[derive(Serialize, Deserialize)]
pub(super) struct Identity(u32, String, u32, u32, String);

impl Identity {
    pub fn of<S: Simulation>() -> Self {
        Self(PROTOCOL, S::NAME.into(), S::RULES, S::FORMAT, S::Codec::NAME.into())
    }

    pub fn admit(self, peer: Self) -> Result<(), Refusal> {
        match self.parts().into_iter().zip(peer.parts()).find(|(host, peer)| host != peer) {
            Some(((what, host), (_, peer))) => Err(Refusal::Incompatible { what, host, peer }),
            None => Ok(()),
        }
    }

    fn parts(self) -> [(&'static str, String); 5] {
        [
            ("protocol", self.0.to_string()),
            ("game", self.1),
            ("rules version", self.2.to_string()),
            ("format", self.3.to_string()),
            ("codec", self.4),
        ]
    }
}

/// A whole state, compressed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Snapshot(ByteBuf);

impl Snapshot {
    pub fn new(saved: &[u8]) -> Self {
        // The fastest level, since the host's next tick waits for it.
        Self(deflate::compress_to_vec(saved, 1).into())
    }

    pub fn load<S: Simulation>(&self) -> Result<S, StateError> {
        let saved = inflate::decompress_to_vec_with_limit(&self.0, HOST_MESSAGE_BYTES);
        S::load(S::FORMAT, &saved.map_err(StateError::new)?)
    }
}

/// One tick: a check over its outcome, and its commands.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame(pub u32, ByteBuf);

impl Frame {
    pub fn new<S: Simulation>(world: &S, commands: &[S::Command], events: &[S::Event]) -> Self {
        let mut packed = Vec::new();
        if !commands.is_empty() {
            // A fresh codec, since a peer may start at any tick.
            S::Codec::default().encode(commands, &mut packed);
        }
        Self(Self::check(world, events), packed.into())
    }

    pub fn check<S: Simulation>(world: &S, events: &[S::Event]) -> u32 {
        u32::from_le_bytes(check_of(&world.hash(), &S::digest_events(events)))
    }

    pub fn commands<S: Simulation>(&self) -> Result<Vec<S::Command>, StateError> {
        let mut commands = Vec::new();
        if !self.1.is_empty() {
            S::Codec::default().decode(&mut &self.1[..], &mut commands)?;
        }
        Ok(commands)
    }
}

/// A message with its length before it.
pub(super) fn pack(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = vec![0; 4];
    MessagePack::append(message, &mut bytes);
    // A message too long for the field is far past every limit, and is refused as such.
    let length = u32::try_from(bytes.len() - 4).unwrap_or(u32::MAX);
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes
}

/// Bytes that wait for the caller to carry them.
#[derive(Default)]
pub(super) struct Outbox(VecDeque<u8>);

impl Outbox {
    pub fn push(&mut self, packed: &[u8]) {
        self.0.extend(packed);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn take(&mut self, max_bytes: usize) -> Vec<u8> {
        self.0.drain(..max_bytes.min(self.0.len())).collect()
    }
}

/// Bytes that wait to make whole messages. It grows with what arrives, never with a stated length.
#[derive(Default)]
pub(super) struct Inbox {
    bytes: Vec<u8>,
    read: usize,
}

impl Inbox {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.read));
        self.bytes.extend_from_slice(bytes);
    }

    /// The next whole message, with the bytes that it took.
    pub fn take<M: DeserializeOwned>(
        &mut self,
        max_bytes: usize,
    ) -> Result<Option<(M, usize)>, Refusal> {
        let Some((length, rest)) = self.bytes[self.read..].split_first_chunk() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*length) as usize;
        if length > max_bytes - 4 {
            return Err(Refusal::TooLarge);
        }
        let Some(body) = rest.get(..length) else { return Ok(None) };
        self.read += 4 + length;
        match MessagePack::unpack(body) {
            Ok(message) => Ok(Some((message, 4 + length))),
            Err(error) => Err(Refusal::Unreadable(error.to_string())),
        }
    }
}
