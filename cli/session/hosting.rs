//! A host on a real socket, and what it tells its user about the peers.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::thread;

use anyhow::{Context, Result};
use daystep_replay::lockstep::{Host, Notice, PeerId};
use daystep_sim::World;

use super::console::Console;
use super::mismatch;
use super::socket::{Arrival, Socket, TIMER};
use super::transport::Server;
use crate::Outcome;

/// Anyone can knock, so a wrong key is mentioned no more often than this.
const WRONG_KEY_EVERY_MS: u64 = 1000;

pub struct Hosting {
    pub server: Server<World>,
    pub socket: Socket,
    pub address: SocketAddr,
    addresses: BTreeMap<PeerId, SocketAddr>,
    next_wrong_key_ms: u64,
    outcome: Outcome,
}

impl Hosting {
    pub fn open(address: SocketAddr, key: &str, world: &World, awaited: usize) -> Result<Self> {
        let socket =
            Socket::listen(address).with_context(|| format!("cannot listen on {address}"))?;
        Ok(Self {
            server: Server::new(Host::new(world, awaited), key),
            address: socket.address()?,
            socket,
            addresses: BTreeMap::new(),
            next_wrong_key_ms: 0,
            outcome: Outcome::Passed,
        })
    }

    pub fn exchange(&mut self, world: &World, console: &mut Console) {
        let now_ms = self.socket.now_ms();
        for arrival in self.socket.arrivals() {
            if let Arrival::Datagram(from, mut datagram) = arrival {
                self.server.receive(now_ms, from, &mut datagram);
            }
        }
        self.server.host.update(now_ms, world);
        // Before a connection is closed, while its address is still known.
        self.report(console);
        for (to, datagram) in self.server.transmit(now_ms) {
            self.socket.send_to(to, &datagram);
        }
        self.report(console);
        if let Some(from) = self.server.stranger.take().filter(|_| now_ms >= self.next_wrong_key_ms)
        {
            console.warn(format_args!("refused {from}: wrong key"));
            self.next_wrong_key_ms = now_ms + WRONG_KEY_EVERY_MS;
        }
    }

    /// Ends the session, and waits until every peer has compared the last tick or is dropped.
    pub fn finish(mut self, world: &World, console: &mut Console) -> Outcome {
        self.server.host.end(self.socket.now_ms());
        while self.server.host.peers() > 0 {
            self.exchange(world, console);
            thread::park_timeout(TIMER);
        }
        for (to, datagram) in self.server.close() {
            self.socket.send_to(to, &datagram);
        }
        self.outcome
    }

    fn report(&mut self, console: &mut Console) {
        while let Some((peer, notice)) = self.server.host.take_notice() {
            let address = self.addresses.remove(&peer).or_else(|| self.server.address(peer));
            let name = address.map_or_else(|| peer.to_string(), |at| format!("{peer} ({at})"));
            match notice {
                Notice::Joined(tick) => {
                    self.addresses.extend(address.map(|address| (peer, address)));
                    console.note(format_args!("{name} joined at tick {tick}"));
                }
                Notice::Left(tick) => console.note(format_args!("{name} left at tick {tick}")),
                Notice::Dropped(why) => console.warn(format_args!("dropped {name}: {why}")),
                Notice::Mismatch(mismatch) => {
                    self.outcome = Outcome::Failed;
                    mismatch::report(console, peer, &mismatch);
                }
                _ => {}
            }
        }
    }
}

/// A key that cannot be guessed, and that a double click selects whole.
pub fn new_key() -> String {
    renetcode::generate_random_bytes::<16>().map(|byte| format!("{byte:02x}")).concat()
}
