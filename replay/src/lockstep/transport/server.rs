//! A host's end of the transport. Nothing reaches the host from one who lacks the key, and each
//! peer's datagrams are under keys of its own.

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, SocketAddr};

use super::cipher::{self, CONNECTION, HANDSHAKE_BYTES, Key, SEAL_BYTES};
use super::connection::Connection;
use crate::Simulation;
use crate::lockstep::{Host, MAX_PEERS, PeerId};

/// The handshakes that may wait to be finished. One more replaces the oldest.
const HANDSHAKES: usize = 4 * MAX_PEERS;
/// Some to spare, so that the host can tell a peer that the session is full.
const CONNECTIONS: usize = 2 * MAX_PEERS;

/// The two ends of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// The peer's address.
    pub remote: SocketAddr,
    /// Which of the host's addresses the peer uses, and so expects answers from.
    pub local: Option<IpAddr>,
}

/// A host's end of the transport, with no socket and no clock.
///
/// Hand it each datagram to [`receive`](Self::receive), let it [`exchange`](Self::exchange) bytes
/// with the host, and send what it has to [`transmit`](Self::transmit), at least every 10 ms or so.
pub struct Server {
    key: Key,
    /// Anyone can play a request back, so it takes no seat until a datagram under its keys follows.
    handshakes: VecDeque<Handshake>,
    links: BTreeMap<u32, Link>,
    last_number: u32,
    stranger: Option<SocketAddr>,
    unsent: Vec<(Route, Vec<u8>)>,
}

struct Handshake {
    request: Vec<u8>,
    answer: Vec<u8>,
    number: u32,
    connection: Connection,
}

struct Link {
    connection: Connection,
    /// That of its newest datagram.
    route: Route,
    peer: Option<PeerId>,
}

impl Server {
    /// Lets in those who have `key`.
    pub fn new(key: &str) -> Self {
        Self {
            key: Key::new(key),
            handshakes: VecDeque::new(),
            links: BTreeMap::new(),
            // So that the peers of an earlier host at this address hear that theirs is unknown.
            last_number: getrandom::u32().unwrap_or(0) >> 2,
            stranger: None,
            unsent: Vec::new(),
        }
    }

    /// Takes in a datagram.
    pub fn receive(&mut self, now_ms: u64, route: Route, datagram: &[u8]) {
        match cipher::kind(datagram) {
            Some(cipher::REQUEST) if datagram.len() == HANDSHAKE_BYTES => {
                self.answer(now_ms, route, datagram);
            }
            Some(number @ CONNECTION..) if datagram.len() >= SEAL_BYTES => {
                match self.links.get_mut(&number) {
                    Some(link) => {
                        if link.connection.receive(now_ms, datagram) {
                            link.route = route;
                        }
                    }
                    None => self.finish_handshake(now_ms, route, number, datagram),
                }
            }
            _ => {}
        }
    }

    /// Hands `host` what has arrived, [updates](Host::update) it, and takes what it has to send.
    pub fn exchange<S: Simulation>(&mut self, now_ms: u64, host: &mut Host<S>, world: &S) {
        self.deliver(now_ms, host);
        host.update(now_ms, world);
        self.collect(host);
    }

    /// The datagrams that are due.
    pub fn transmit(&mut self, now_ms: u64) -> Vec<(Route, Vec<u8>)> {
        for Link { connection, route, .. } in self.links.values_mut() {
            connection.transmit(now_ms, &mut |datagram| self.unsent.push((*route, datagram)));
        }
        std::mem::take(&mut self.unsent)
    }

    /// Ends every connection. What is left to [`transmit`](Self::transmit) tells the peers.
    pub fn close(&mut self, now_ms: u64) {
        for Link { mut connection, route, .. } in std::mem::take(&mut self.links).into_values() {
            connection.close(now_ms, &mut |datagram| self.unsent.push((route, datagram)));
        }
    }

    /// Where a peer was last heard from.
    pub fn address(&self, peer: PeerId) -> Option<SocketAddr> {
        self.link(peer).map(|link| link.route.remote)
    }

    /// How long a datagram takes to a peer and back, on average of late.
    pub fn round_trip_ms(&self, peer: PeerId) -> Option<u64> {
        self.link(peer)?.connection.round_trip_ms
    }

    /// The last address that came with a wrong key since the last call.
    pub fn take_stranger(&mut self) -> Option<SocketAddr> {
        self.stranger.take()
    }

    pub(super) fn deliver<S: Simulation>(&mut self, now_ms: u64, host: &mut Host<S>) {
        self.links.retain(|_, Link { connection, route, peer }| {
            let peer = *peer.get_or_insert_with(|| host.connect(now_ms));
            host.receive(now_ms, peer, &connection.receiver.take());
            host.hear(connection.heard_ms, peer);
            let is_open = host.is_connected(peer) && !connection.is_closed;
            if !is_open {
                host.disconnect(peer);
                connection.close(now_ms, &mut |datagram| self.unsent.push((*route, datagram)));
            }
            is_open
        });
    }

    pub(super) fn collect<S: Simulation>(&mut self, host: &mut Host<S>) {
        for link in self.links.values_mut() {
            let (Some(peer), sender) = (link.peer, &mut link.connection.sender) else { continue };
            sender.push(&host.transmit(peer, sender.room()));
        }
    }

    fn link(&self, peer: PeerId) -> Option<&Link> {
        self.links.values().find(|link| link.peer == Some(peer))
    }

    fn answer(&mut self, now_ms: u64, route: Route, request: &[u8]) {
        if let Some(known) = self.handshakes.iter().find(|it| it.request == request) {
            return self.unsent.push((route, known.answer.clone()));
        }
        let number = self.last_number.wrapping_add(1) | CONNECTION;
        match self.key.answer(request, number) {
            Ok((cipher, answer)) => {
                if self.handshakes.len() == HANDSHAKES {
                    self.handshakes.pop_front();
                }
                self.last_number = number;
                self.unsent.push((route, answer.clone()));
                let (request, connection) = (request.to_vec(), Connection::new(now_ms, cipher));
                self.handshakes.push_back(Handshake { request, answer, number, connection });
            }
            Err(snow::Error::Decrypt) => {
                self.stranger = Some(route.remote);
                self.unsent.push((route, cipher::rebuff(cipher::WRONG_KEY, request)));
            }
            Err(_) => {}
        }
    }

    fn finish_handshake(&mut self, now_ms: u64, route: Route, number: u32, datagram: &[u8]) {
        let Some(at) = self.handshakes.iter().position(|it| it.number == number) else {
            return self.unsent.push((route, cipher::rebuff(cipher::UNKNOWN_CONNECTION, datagram)));
        };
        if self.links.len() < CONNECTIONS
            && self.handshakes[at].connection.receive(now_ms, datagram)
            && let Some(Handshake { connection, .. }) = self.handshakes.remove(at)
        {
            self.links.insert(number, Link { connection, route, peer: None });
        }
    }
}
