//! The datagrams as a stranger sees them. All the cryptography is the Noise protocol's, from `snow`:
//! the NNpsk0 handshake, and then messages that carry their nonces, as its section 11.4 provides.
//!
//! A datagram starts with four bytes that are either one of the kinds below or the number of a
//! connection. No answer to a stranger is longer than what it sent.

use snow::{Builder, HandshakeState, StatelessTransportState};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// Versions are compared inside the connection, where a refusal can say why.
const PROLOGUE: &[u8] = b"daystep lockstep";

pub(super) const REQUEST: u32 = u32::from_le_bytes(*b"day?");
pub(super) const ANSWER: u32 = u32::from_le_bytes(*b"day!");
/// This and the next cannot be authenticated. Each repeats the end of the datagram that it
/// answers, so only one who saw that can forge it.
pub(super) const WRONG_KEY: u32 = u32::from_le_bytes(*b"day#");
pub(super) const UNKNOWN_CONNECTION: u32 = u32::from_le_bytes(*b"day-");
/// The numbers of connections have this bit, which the kinds lack.
pub(super) const CONNECTION: u32 = 1 << 31;

const TAG_BYTES: usize = 16;
/// A kind, a public key, a connection's number or room for one, and a tag.
pub(super) const HANDSHAKE_BYTES: usize = 4 + 32 + 4 + TAG_BYTES;
/// A connection's number, a nonce and a tag.
pub(super) const SEAL_BYTES: usize = 4 + 4 + TAG_BYTES;

/// Makes a key of 128 random bits, which a double click selects whole.
pub fn new_key() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(super) fn kind(datagram: &[u8]) -> Option<u32> {
    datagram.first_chunk().copied().map(u32::from_le_bytes)
}

/// Turns away a datagram that is at least [`SEAL_BYTES`] long.
pub(super) fn rebuff(kind: u32, datagram: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes(), &datagram[datagram.len() - TAG_BYTES..]].concat()
}

pub(super) struct Key([u8; 32]);

impl Key {
    pub fn new(key: &str) -> Self {
        Self(blake3::derive_key("daystep lockstep session key, version 2", key.as_bytes()))
    }

    /// Starts a handshake, and gives the datagram that asks for a connection.
    pub fn request(&self) -> Result<(Request, Vec<u8>), snow::Error> {
        let mut handshake = self.builder()?.build_initiator()?;
        let datagram = write(&mut handshake, REQUEST, 0)?;
        Ok((Request(Some(Box::new(handshake))), datagram))
    }

    /// Grants a request the connection `number`, unless it was made with another key.
    pub fn answer(&self, request: &[u8], number: u32) -> Result<(Cipher, Vec<u8>), snow::Error> {
        let mut handshake = self.builder()?.build_responder()?;
        handshake.read_message(&request[4..], &mut [0; 4])?;
        let datagram = write(&mut handshake, ANSWER, number)?;
        Ok((Cipher::new(handshake, number)?, datagram))
    }

    fn builder(&self) -> Result<Builder<'_>, snow::Error> {
        Builder::new(PATTERN.parse()?).prologue(PROLOGUE)?.psk(0, &self.0)
    }
}

fn write(handshake: &mut HandshakeState, kind: u32, number: u32) -> Result<Vec<u8>, snow::Error> {
    let mut datagram = kind.to_le_bytes().to_vec();
    datagram.resize(HANDSHAKE_BYTES, 0);
    handshake.write_message(&number.to_le_bytes(), &mut datagram[4..])?;
    Ok(datagram)
}

/// A handshake that waits for its answer.
pub(super) struct Request(Option<Box<HandshakeState>>);

impl Request {
    /// Gives nothing for any datagram but the true answer, and can then be tried again.
    pub fn finish(&mut self, answer: &[u8]) -> Option<Cipher> {
        let mut number = [0; 4];
        self.0.as_mut()?.read_message(answer.get(4..HANDSHAKE_BYTES)?, &mut number).ok()?;
        Cipher::new(*self.0.take()?, u32::from_le_bytes(number)).ok()
    }
}

/// The keys of one connection. It uses no nonce twice, and opens no datagram twice.
pub(super) struct Cipher {
    keys: StatelessTransportState,
    number: u32,
    sealed: u32,
    newest: u32,
    /// Bit n is set if the nonce n below the newest has been opened.
    opened: u128,
}

impl Cipher {
    fn new(handshake: HandshakeState, number: u32) -> Result<Self, snow::Error> {
        let keys = handshake.into_stateless_transport_mode()?;
        Ok(Self { keys, number, sealed: 0, newest: 0, opened: 1 })
    }

    /// Gives nothing once the nonces are used up, which takes two years at 60 a second.
    pub fn seal(&mut self, payload: &[u8]) -> Option<Vec<u8>> {
        self.sealed = self.sealed.checked_add(1)?;
        let mut datagram = vec![0; SEAL_BYTES + payload.len()];
        datagram[..4].copy_from_slice(&self.number.to_le_bytes());
        datagram[4..8].copy_from_slice(&self.sealed.to_le_bytes());
        self.keys.write_message(self.sealed.into(), payload, &mut datagram[8..]).ok()?;
        Some(datagram)
    }

    /// Gives the payload, and whether the datagram is the newest so far.
    pub fn open<'a>(&mut self, datagram: &[u8], room: &'a mut [u8]) -> Option<(&'a [u8], bool)> {
        let (nonce, sealed) =
            datagram.strip_prefix(&self.number.to_le_bytes())?.split_first_chunk()?;
        let nonce = u32::from_le_bytes(*nonce);
        let age = self.newest.checked_sub(nonce);
        if age.is_some_and(|age| age >= u128::BITS || self.opened >> age & 1 == 1) {
            return None;
        }
        let length = self.keys.read_message(nonce.into(), sealed, room).ok()?;
        match age {
            Some(age) => self.opened |= 1 << age,
            None => {
                self.opened = self.opened.unbounded_shl(nonce - self.newest) | 1;
                self.newest = nonce;
            }
        }
        Some((&room[..length], age.is_none()))
    }
}
