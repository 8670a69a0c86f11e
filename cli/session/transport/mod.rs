//! Carries the lockstep protocol in UDP datagrams: renet makes them a reliable stream, and netcode
//! authenticates and encrypts them. It has no socket and no clock, so that tests and the benchmark
//! can run it on virtual time.

mod channel;
mod client;
mod server;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

pub use client::{Client, Failure};
pub use server::Server;

/// Room for the longest datagram.
pub const DATAGRAM_BYTES: usize = renetcode::NETCODE_MAX_PACKET_BYTES;

/// Never changes: versions are compared inside the connection, where a refusal can say why.
const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"daystep\0");

/// netcode wants a token to name the very address that the server believes it has, which a host
/// on 0.0.0.0 or behind NAT does not know. Both ends name this one, and nothing is sent to it.
const TOKEN_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

/// netcode ignores a request that it cannot decrypt, which looks just like no host at all. So the
/// host answers with this and the request's nonce. Only one who saw the request can forge the
/// answer, and it is far shorter than the request, so it amplifies nothing.
const WRONG_KEY: &[u8] = b"\x0fdaystep: wrong key";

fn private_key(key: &str) -> [u8; renetcode::NETCODE_KEY_BYTES] {
    blake3::derive_key("daystep lockstep session key, version 1", key.as_bytes())
}

/// The nonce of a connection request: after its prefix, version, protocol and expiry.
fn request_nonce(datagram: &[u8]) -> Option<&[u8]> {
    const REQUEST_BYTES: usize = 1078;
    (datagram.len() == REQUEST_BYTES && datagram.starts_with(b"\0NETCODE"))
        .then(|| &datagram[30..54])
}

/// Whether a datagram holds the sequence number that its first byte promises, and a tag. renetcode
/// relies on this before it has authenticated anything, and panics where it is not so.
fn is_well_formed(datagram: &[u8]) -> bool {
    const TAG_BYTES: usize = 16;
    let sequence_bytes = datagram.first().map_or(0, |prefix| usize::from(prefix >> 4));
    sequence_bytes <= 8 && datagram.len() > sequence_bytes + TAG_BYTES
}
