//! What the two ends of a session tell their callers.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Member;
use super::limits::{self, MAX_PEERS, MIB, SILENCE_MS};
use crate::Tick;

/// A peer's number. They count from 1 in the order of connecting, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub(super) u64);

impl PeerId {
    /// Stands for the host among the authors of a tick.
    pub(super) const HOST: Self = Self(0);
}

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "peer {}", self.0)
    }
}

/// What became of a peer, as its host sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// It was sent the state of this tick.
    Joined(Tick),
    /// It took its leave, having played and checked every tick up to this one.
    Left(Tick),
    /// It was turned away, on arriving or later.
    Dropped(Refusal),
    /// It played a tick differently, and is gone.
    Mismatch(Mismatch),
    /// It has fallen silent, and the host [waits](super::Host::wait_for_return) for it.
    Away,
    /// It was away, and is heard again.
    Back,
}

/// What a peer hears of its session, between the ticks where it happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum News<C> {
    /// Another peer has joined.
    Joined(Member),
    /// Another peer has fallen silent, come back or gone, as its `presence` says.
    Changed(Member),
    /// The host has started, paused, resumed or changed its speed.
    Pace(Pace),
    /// The host's game would not take a command from this peer, and it did not run.
    Refused {
        /// The tick in which it would have run.
        tick: Tick,
        /// The command.
        command: C,
        /// Why, in the game's words.
        reason: String,
    },
}

/// How a host's ticks are going.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pace {
    /// Whether it still waits for peers before its first tick.
    pub waiting: bool,
    /// Whether it is paused.
    pub paused: bool,
    /// How many times faster than real time it runs. Infinity is as fast as it can.
    pub speed: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { waiting: false, paused: false, speed: 1.0 }
    }
}

/// Why a host turns a peer away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The two do not run the same thing.
    #[error("the host's {what} is {host}, and the peer's is {peer}")]
    Incompatible {
        /// `protocol`, `game`, `rules version`, `format` or `codec`.
        what: &'static str,
        /// The host's.
        host: String,
        /// The peer's.
        peer: String,
    },
    /// Every seat is taken.
    #[error("the session is full, at the limit of {MAX_PEERS} peers")]
    Full,
    /// One message is too long.
    #[error("a message is past the size limit of {} MiB", limits::PEER_MESSAGE_BYTES / MIB)]
    TooLarge,
    /// Too much came in too short a time.
    #[error("it sent past the rate limit of {} MiB a second", limits::BYTES_PER_SECOND / MIB)]
    TooFast,
    /// Too many commands wait for their ticks.
    #[error("its waiting commands are past the limit of {} MiB", limits::BACKLOG_BYTES / MIB)]
    Backlog,
    /// A message makes no sense, or comes out of turn.
    #[error("a message cannot be read: {0}")]
    Unreadable(String),
    /// It owed an answer for too long.
    #[error("it was silent for {} s", SILENCE_MS / 1000)]
    Silent,
    /// It cannot play or download the ticks as fast as they pass in real time.
    #[error("it cannot keep up, and fell {0} ticks behind")]
    TooSlow(Tick),
    /// Its connection ended without a word.
    #[error("its connection was lost")]
    Lost,
    /// It did not come back within this many milliseconds.
    #[error("it was silent for {} s", *.0 as f64 / 1000.0)]
    Away(u64),
    /// It cannot have the name that it asked for.
    #[error("{0}")]
    Name(String),
    /// It joined to watch, and gave a command.
    #[error("a peer that watches can send no commands")]
    Watching,
    /// The host chose to remove it.
    #[error("it was kicked out")]
    Kicked,
}

/// Why a peer plays no more ticks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// The host ended the session, or the peer chose to leave it.
    Finished,
    /// The host turned the peer away, for this reason.
    Refused(String),
    /// The connection ended without a word.
    HostLost,
    /// The host sent something that makes no sense.
    Unreadable(String),
    /// The peer played a tick differently.
    Mismatch(Mismatch),
}

/// A tick that a host and a peer played differently.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The first tick that differs.
    pub tick: Tick,
    /// The systems that differ at that tick; `events` counts as one.
    pub systems: Vec<String>,
    /// When `fields` were read: at `tick`, or soon after if the host could not keep that state.
    pub fields_tick: Tick,
    /// The first few fields that differ. There are none if the connection ended too soon.
    pub fields: Vec<Field>,
}

impl Mismatch {
    pub(super) fn unexplained(tick: Tick) -> Self {
        Self { tick, systems: Vec::new(), fields_tick: tick, fields: Vec::new() }
    }
}

/// One value on which a host and a peer differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// A view path, or `events.N` for the tick's first event that differs, counted from 0.
    pub path: String,
    /// The host's value.
    pub host: Value,
    /// The peer's value.
    pub peer: Value,
}

/// Commands of a peer that reached the host after their ticks, and ran in the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Late {
    /// How many.
    pub commands: u64,
    /// The tick that the first was meant for.
    pub wanted: Tick,
    /// The tick that they were given.
    pub tick: Tick,
}
