//! The codec of older recordings, and the parts of it that today's still uses. A move is one byte of
//! second differences if they are small.

use std::collections::BTreeMap;

use daystep_sim::{Command, Meters};
use unsigned_varint::{decode, encode};

use crate::{Codec, MessagePack, StateError};

/// Second differences from −2 to 2 on all three axes fit in the opcode.
const SMALL_CODES: u8 = 125;
/// Added to a move's opcode when its track is not the expected one, and its number follows.
const NAMED: u8 = SMALL_CODES + 1;
/// In place of a small code: three varints follow.
const LARGE: u8 = SMALL_CODES;
const NEW_PLAYER: u8 = 2 * NAMED;
const NEW_VEHICLE: u8 = NEW_PLAYER + 1;
/// Any other command, as MessagePack.
const OTHER: u8 = NEW_PLAYER + 2;
const END_OF_TICK: u8 = NEW_PLAYER + 3;

/// The differences of each small code.
const SMALL: [[i64; 3]; SMALL_CODES as usize] = {
    let (mut table, mut code) = ([[0; 3]; SMALL_CODES as usize], 0);
    while code < SMALL_CODES as i64 {
        table[code as usize] = [code / 25 - 2, code / 5 % 5 - 2, code % 5 - 2];
        code += 1;
    }
    table
};

/// The codec before `MoveCodec`, which takes more bytes for movers who steer.
#[derive(Debug, Default)]
pub struct Tracks {
    tracks: Vec<Track>,
    /// Only the encoder needs to find a track by its mover.
    numbers: BTreeMap<Mover, usize>,
    /// The track of the latest move.
    latest: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Mover {
    Player(u32),
    Vehicle(u32),
}

#[derive(Debug)]
struct Track {
    mover: Mover,
    /// The track that moved after this one last time, and is expected to again.
    successor: usize,
    position: [i64; 3],
    velocity: [i64; 3],
}

impl Codec<Command> for Tracks {
    const NAME: &'static str = "tracks";

    fn encode(&mut self, commands: &[Command], out: &mut Vec<u8>) {
        for command in commands {
            match *command {
                Command::Move { player, x, y, z } => {
                    self.put_move(Mover::Player(player.0), [x, y, z], out)
                }
                Command::MoveVehicle { vehicle, x, y, z } => {
                    self.put_move(Mover::Vehicle(vehicle.0), [x, y, z], out)
                }
                _ => {
                    out.push(OTHER);
                    MessagePack::append(command, out);
                }
            }
        }
        out.push(END_OF_TICK);
    }

    fn decode(&mut self, input: &mut &[u8], out: &mut Vec<Command>) -> Result<(), StateError> {
        self.take_tick(input, out, out.len())
    }

    fn decode_over(&mut self, input: &mut &[u8], out: &mut Vec<Command>) -> Result<(), StateError> {
        self.take_tick(input, out, 0)
    }
}

impl Tracks {
    fn expected(&self) -> Option<usize> {
        self.tracks.get(self.latest).map(|track| track.successor)
    }

    fn turn_to(&mut self, number: usize) -> &mut Track {
        self.tracks[self.latest].successor = number;
        self.latest = number;
        &mut self.tracks[number]
    }

    fn open(&mut self, mover: Mover, position: [i64; 3]) -> &mut Track {
        self.tracks.push(Track { mover, successor: 0, position, velocity: [0; 3] });
        self.turn_to(self.tracks.len() - 1)
    }

    fn put_move(&mut self, mover: Mover, position: [Meters; 3], out: &mut Vec<u8>) {
        let position = position.map(Meters::bits);
        let expected = self.expected().filter(|&number| self.tracks[number].mover == mover);
        let Some(number) = expected.or_else(|| self.numbers.get(&mover).copied()) else {
            let (Mover::Player(id) | Mover::Vehicle(id)) = mover;
            out.push(if mover == Mover::Player(id) { NEW_PLAYER } else { NEW_VEHICLE });
            put_varint(id.into(), out);
            self.numbers.insert(mover, self.tracks.len());
            return put_triple(self.open(mover, position).position, out);
        };
        let track = self.turn_to(number);
        let change = std::array::from_fn(|axis| {
            position[axis] - track.position[axis] - track.velocity[axis]
        });
        track.advance(change);
        let is_small = change.iter().all(|part| part.abs() <= 2);
        let code = if is_small {
            change.iter().fold(0, |code, part| code * 5 + (part + 2) as u8)
        } else {
            LARGE
        };
        out.push(if expected.is_some() { code } else { code + NAMED });
        if expected.is_none() {
            put_varint(number as u64, out);
        }
        if !is_small {
            put_triple(change, out);
        }
    }

    /// Puts a tick's commands in `out` from `at` on, and drops the rest.
    fn take_tick(
        &mut self,
        input: &mut &[u8],
        out: &mut Vec<Command>,
        mut at: usize,
    ) -> Result<(), StateError> {
        loop {
            at += self.take_steady_moves(input, &mut out[at..]);
            let command = match take_byte(input)? {
                END_OF_TICK => break,
                OTHER => MessagePack::take(input)?,
                NEW_PLAYER => {
                    self.open(Mover::Player(take_u32(input)?), take_triple(input)?).command()
                }
                NEW_VEHICLE => {
                    self.open(Mover::Vehicle(take_u32(input)?), take_triple(input)?).command()
                }
                opcode => self.take_move(opcode, input)?.command(),
            };
            match out.get_mut(at) {
                Some(old) => *old = command,
                None => out.push(command),
            }
            at += 1;
        }
        out.truncate(at);
        Ok(())
    }

    /// The usual case, in a loop of its own: a run of small changes to the expected tracks, whose
    /// last moves `commands` still holds. It edits those, and gives how many there were.
    #[inline(never)]
    fn take_steady_moves(&mut self, input: &mut &[u8], commands: &mut [Command]) -> usize {
        let Some(mut next) = self.expected() else { return 0 };
        let (tracks, mut latest, mut count) = (self.tracks.as_mut_slice(), self.latest, 0);
        for (&opcode, command) in input.iter().zip(commands) {
            let Some(change) = SMALL.get(usize::from(opcode)) else { break };
            let track = &mut tracks[next];
            let (own, [x, y, z]) = match command {
                Command::Move { player, x, y, z } => (Mover::Player(player.0), [x, y, z]),
                Command::MoveVehicle { vehicle, x, y, z } => (Mover::Vehicle(vehicle.0), [x, y, z]),
                _ => break,
            };
            if own != track.mover {
                break;
            }
            (latest, next, count) = (next, track.successor, count + 1);
            track.advance(*change);
            [*x, *y, *z] = track.position.map(Meters::from_bits);
        }
        (self.latest, *input) = (latest, &input[count..]);
        count
    }

    fn take_move(&mut self, opcode: u8, input: &mut &[u8]) -> Result<&mut Track, StateError> {
        let number = if opcode < NAMED { self.expected() } else { Some(take_u32(input)? as usize) };
        let number = number.filter(|&number| number < self.tracks.len());
        let track =
            self.turn_to(number.ok_or_else(|| StateError::new("a move names no earlier mover"))?);
        track.advance(match SMALL.get(usize::from(opcode % NAMED)) {
            Some(&change) => change,
            None => take_triple(input)?,
        });
        Ok(track)
    }
}

impl Track {
    #[inline]
    fn advance(&mut self, change: [i64; 3]) {
        advance(&mut self.position, &mut self.velocity, change);
    }

    fn command(&self) -> Command {
        self.mover.move_to(self.position)
    }
}

impl Mover {
    pub fn move_to(self, position: [i64; 3]) -> Command {
        let [x, y, z] = position.map(Meters::from_bits);
        match self {
            Self::Player(id) => Command::Move { player: id.into(), x, y, z },
            Self::Vehicle(id) => Command::MoveVehicle { vehicle: id.into(), x, y, z },
        }
    }
}

/// Only made-up bytes can make it wrap.
#[inline]
pub(super) fn advance(position: &mut [i64; 3], velocity: &mut [i64; 3], change: [i64; 3]) {
    for ((position, velocity), change) in position.iter_mut().zip(velocity).zip(change) {
        *velocity = velocity.wrapping_add(change);
        *position = position.wrapping_add(*velocity);
    }
}

/// Zigzag: 0, −1, 1, −2 and so on become 0, 1, 2, 3.
#[inline]
pub(super) fn fold(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)).cast_unsigned()
}

#[inline]
pub(super) fn unfold(folded: u64) -> i64 {
    (folded >> 1).cast_signed() ^ -(folded & 1).cast_signed()
}

pub(super) fn put_varint(number: u64, out: &mut Vec<u8>) {
    out.extend_from_slice(encode::u64(number, &mut encode::u64_buffer()));
}

pub(super) fn put_triple(triple: [i64; 3], out: &mut Vec<u8>) {
    triple.into_iter().for_each(|part| put_varint(fold(part), out));
}

fn take_byte(input: &mut &[u8]) -> Result<u8, StateError> {
    input
        .split_off_first()
        .copied()
        .ok_or_else(|| StateError::new("a tick's commands are cut short"))
}

fn take_varint(input: &mut &[u8]) -> Result<u64, StateError> {
    let (number, rest) =
        decode::u64(input).map_err(|_| StateError::new("a number in a move is malformed"))?;
    *input = rest;
    Ok(number)
}

pub(super) fn take_u32(input: &mut &[u8]) -> Result<u32, StateError> {
    take_varint(input)?.try_into().map_err(|_| StateError::new("an id in a move is too large"))
}

pub(super) fn take_triple(input: &mut &[u8]) -> Result<[i64; 3], StateError> {
    let mut signed = || take_varint(input).map(unfold);
    Ok([signed()?, signed()?, signed()?])
}
