//! A peer's end of the transport: reaching the host, and deciding when it is lost.

use std::collections::VecDeque;
use std::io;

use super::cipher::{self, Key, Request};
use super::connection::Connection;
use crate::Simulation;
use crate::lockstep::{Peer, RETURN_MS, SILENCE_MS};

const REQUEST_EVERY_MS: u64 = 200;
/// Time that this process itself spent stopped is not the host's silence.
const LONGEST_STEP_MS: u64 = 1000;
/// The datagrams of which a rebuff is still recognised: those of a long round trip.
const REMEMBERED: usize = 64;

/// Why no connection was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The host has another key.
    #[error("wrong key")]
    WrongKey,
    /// The other machine says that nothing listens on that port.
    #[error("nothing listens on that port")]
    PortClosed,
    /// Nothing came back.
    #[error("no answer in {} s", SILENCE_MS / 1000)]
    NoAnswer,
}

enum State {
    /// It sends this datagram until it is answered.
    Asking(Request, Vec<u8>),
    Connected(Box<Connection>),
    Failed(Failure),
    Closed,
}

/// A peer's end of the transport, with no socket and no clock.
///
/// Hand it each datagram to [`receive`](Self::receive), let it [`exchange`](Self::exchange) bytes
/// with the peer, and send what it has to [`transmit`](Self::transmit), at least every 10 ms or so.
pub struct Client {
    state: State,
    now_ms: u64,
    next_request_ms: u64,
    /// How long the host has been silent, and how long it may be.
    silent_ms: u64,
    return_ms: u64,
    /// The value of `silent_ms` when the other machine first and last said that there is no host.
    turned_away_ms: Option<(u64, u64)>,
    /// When the peer was first seen to have an ending.
    ended_ms: Option<u64>,
    /// What a host that does not know this connection would answer to the last datagrams.
    rebuffs: VecDeque<Vec<u8>>,
    unsent: Vec<Vec<u8>>,
}

impl Client {
    /// Asks for a connection, for up to [`SILENCE_MS`]. Fails if the system has no random numbers.
    pub fn new(now_ms: u64, key: &str) -> io::Result<Self> {
        let (request, datagram) =
            Key::new(key).request().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self {
            state: State::Asking(request, datagram),
            now_ms,
            next_request_ms: now_ms,
            silent_ms: 0,
            return_ms: RETURN_MS,
            turned_away_ms: None,
            ended_ms: None,
            rebuffs: VecDeque::new(),
            unsent: Vec::new(),
        })
    }

    /// Why no connection was made, once that is so.
    pub fn failure(&self) -> Option<Failure> {
        if let State::Failed(failure) = self.state { Some(failure) } else { None }
    }

    /// Whether it has failed, or the connection is over. A peer that has an
    /// [ending](Peer::ending) should carry on until then, so that the host hears its last word.
    pub fn is_closed(&self) -> bool {
        matches!(self.state, State::Failed(_) | State::Closed)
    }

    /// Whether the host has not been heard for a while, and may yet be.
    pub fn is_host_away(&self) -> bool {
        self.connection().is_some() && self.silent_ms > crate::lockstep::limits::AWAY_MS
    }

    /// How long a datagram takes to the host and back, on average of late.
    pub fn round_trip_ms(&self) -> Option<u64> {
        self.connection()?.round_trip_ms
    }

    /// Takes in a datagram.
    pub fn receive(&mut self, now_ms: u64, datagram: &[u8]) {
        match (&mut self.state, cipher::kind(datagram)) {
            (State::Asking(request, _), Some(cipher::ANSWER)) => {
                let Some(cipher) = request.finish(datagram) else { return };
                self.state = State::Connected(Box::new(Connection::new(now_ms, cipher)));
                (self.silent_ms, self.turned_away_ms) = (0, None);
            }
            (State::Asking(_, request), Some(cipher::WRONG_KEY))
                if datagram == cipher::rebuff(cipher::WRONG_KEY, request) =>
            {
                self.state = State::Failed(Failure::WrongKey);
            }
            (State::Connected(_), Some(cipher::UNKNOWN_CONNECTION))
                if self.rebuffs.iter().any(|rebuff| rebuff == datagram) =>
            {
                self.note_port_closed();
            }
            (State::Connected(connection), _) => {
                let is_genuine = connection.receive(now_ms, datagram);
                if is_genuine {
                    (self.silent_ms, self.turned_away_ms) = (0, None);
                }
            }
            _ => {}
        }
    }

    /// Notes that the other machine says that nothing listens on the host's port. Anyone could
    /// say so, so it only shortens the wait for a host that is silent as well.
    pub fn note_port_closed(&mut self) {
        self.turned_away_ms.get_or_insert((self.silent_ms, 0)).1 = self.silent_ms;
    }

    /// Hands `peer` what has arrived, and takes what it has to send.
    pub fn exchange<S: Simulation>(&mut self, now_ms: u64, peer: &mut Peer<S>) {
        let is_lost = self.is_lost();
        if let State::Connected(connection) = &mut self.state {
            peer.receive(&connection.receiver.take());
            let room = connection.sender.room();
            connection.sender.push(&peer.transmit(now_ms, room));
            if peer.id().is_some() {
                self.return_ms = peer.silence_ms;
            }
            let is_done = peer.ending().is_some()
                && (connection.sender.is_empty()
                    || self.turned_away_ms.is_some()
                    || now_ms > *self.ended_ms.get_or_insert(now_ms) + SILENCE_MS);
            if connection.is_closed || is_lost || is_done {
                self.close(now_ms);
            }
        }
        if self.is_closed() {
            peer.disconnect();
        }
    }

    /// The datagrams that are due.
    pub fn transmit(&mut self, now_ms: u64) -> Vec<Vec<u8>> {
        let passed_ms = now_ms.saturating_sub(std::mem::replace(&mut self.now_ms, now_ms));
        self.silent_ms += passed_ms.min(LONGEST_STEP_MS);
        match &mut self.state {
            State::Asking(..) if self.silent_ms > SILENCE_MS => {
                let is_closed = self.turned_away_ms.is_some();
                let failure = if is_closed { Failure::PortClosed } else { Failure::NoAnswer };
                self.state = State::Failed(failure);
            }
            State::Asking(_, request) if now_ms >= self.next_request_ms => {
                self.next_request_ms = now_ms + REQUEST_EVERY_MS;
                self.unsent.push(request.clone());
            }
            State::Connected(connection) => connection.transmit(now_ms, &mut |datagram| {
                if self.rebuffs.len() == REMEMBERED {
                    self.rebuffs.pop_front();
                }
                self.rebuffs.push_back(cipher::rebuff(cipher::UNKNOWN_CONNECTION, &datagram));
                self.unsent.push(datagram);
            }),
            _ => {}
        }
        std::mem::take(&mut self.unsent)
    }

    /// Ends the connection. What is left to [`transmit`](Self::transmit) tells the host.
    pub fn close(&mut self, now_ms: u64) {
        if let State::Connected(connection) = &mut self.state {
            connection.close(now_ms, &mut |datagram| self.unsent.push(datagram));
        }
        if !self.is_closed() {
            self.state = State::Closed;
        }
    }

    fn connection(&self) -> Option<&Connection> {
        if let State::Connected(connection) = &self.state { Some(connection) } else { None }
    }

    fn is_lost(&self) -> bool {
        self.silent_ms > self.return_ms
            || self
                .turned_away_ms
                .is_some_and(|(first_ms, last_ms)| last_ms - first_ms > SILENCE_MS)
    }
}
