//! A peer on a real socket: reaching the host, and saying why that ended.

use std::net::SocketAddr;
use std::thread;

use anyhow::{Context, Result, anyhow, bail};
use daystep_replay::lockstep::{Ending, SILENCE_MS};
use daystep_replay::{Simulation, Tick};
use daystep_sim::World;

use super::console::Console;
use super::mismatch;
use super::socket::{Arrival, Socket, TIMER};
use super::transport::{Client, Failure};
use crate::Outcome;

pub struct Joining {
    pub client: Client<World>,
    host: SocketAddr,
    socket: Socket,
    port_closed: bool,
}

impl Joining {
    /// Connects, and waits for the world. A host that is not up yet has a few seconds to come.
    pub fn open(host: SocketAddr, key: &str) -> Result<(Self, World)> {
        let socket = Socket::connect(host).with_context(|| format!("cannot reach {host}"))?;
        let client = Client::new(socket.now_ms(), key).context("cannot make a connect token")?;
        let mut joining = Self { client, host, socket, port_closed: false };
        loop {
            joining.receive();
            if let Some(world) = joining.client.peer.take_world() {
                return Ok((joining, world));
            }
            joining.send();
            joining.check_progress()?;
            thread::park_timeout(TIMER);
        }
    }

    pub fn exchange(&mut self, console: &mut Console) {
        self.receive();
        self.send();
        if let Some(late) = self.client.peer.take_late() {
            let (wanted, tick) = (late.wanted, late.tick);
            console.warn(match late.commands {
                1 => format!("a command for tick {wanted} came too late, and runs in tick {tick}"),
                n => format!(
                    "{n} commands for tick {wanted} and on came too late, and run in tick {tick}"
                ),
            });
        }
    }

    /// Takes leave of the host, and gives how the session ended for this peer.
    pub fn finish(mut self, world: &World, console: &mut Console) -> Result<Outcome> {
        let chose_to_leave = self.client.peer.ending().is_none();
        self.exchange(console);
        self.client.peer.leave();
        self.linger();
        let tick = world.timeline().tick;
        match (self.client.peer.ending(), self.client.peer.id()) {
            (Some(Ending::Mismatch(mismatch)), Some(peer)) => {
                mismatch::report(console, peer, mismatch);
                Ok(Outcome::Failed)
            }
            _ if chose_to_leave => Ok(Outcome::Passed),
            (Some(Ending::Finished), _) => {
                console.note(format_args!("the host ended the session at tick {tick}"));
                Ok(Outcome::Passed)
            }
            _ => Err(self.breakdown(Some(tick))),
        }
    }

    /// Stays until the host has heard the last word, which it shows by closing the connection.
    fn linger(&mut self) {
        let mut ended_ms = None;
        while self.client.is_connected() {
            let now_ms = self.socket.now_ms();
            if self.client.peer.ending().is_some()
                && now_ms - *ended_ms.get_or_insert(now_ms) > SILENCE_MS
            {
                break;
            }
            self.send();
            thread::park_timeout(TIMER);
            self.receive();
        }
    }

    fn receive(&mut self) {
        for arrival in self.socket.arrivals() {
            self.port_closed = matches!(arrival, Arrival::PortClosed);
            match arrival {
                Arrival::Datagram(_, mut datagram) => self.client.receive(&mut datagram),
                Arrival::PortClosed if self.client.is_connected() => drop(self.client.close()),
                Arrival::PortClosed => {}
            }
        }
    }

    fn send(&mut self) {
        for datagram in self.client.transmit(self.socket.now_ms()) {
            self.socket.send(&datagram);
        }
    }

    fn check_progress(&self) -> Result<()> {
        let host = self.host;
        match self.client.failure() {
            Some(Failure::WrongKey) => bail!("the host at {host} refused this peer: wrong key"),
            Some(Failure::Full) => bail!("the host at {host} refused this peer: it is full"),
            Some(Failure::NoAnswer) if self.port_closed => {
                bail!("no host at {host}: nothing listens on that port")
            }
            Some(Failure::NoAnswer) => bail!(
                "no answer from {host} in {} s; check the address, and that UDP gets through",
                SILENCE_MS / 1000
            ),
            None if self.client.peer.ending().is_some() => Err(self.breakdown(None)),
            None => Ok(()),
        }
    }

    /// Why the session broke off after `tick`, or before it began.
    fn breakdown(&self, tick: Option<Tick>) -> anyhow::Error {
        let host = self.host;
        let when = tick.map(|tick| format!(" after tick {tick}")).unwrap_or_default();
        match self.client.peer.ending() {
            Some(Ending::Refused(why)) => {
                anyhow!("the host at {host} refused this peer{when}: {why}")
            }
            Some(Ending::Unreadable(why)) => {
                anyhow!("cannot read what the host at {host} sent{when}: {why}")
            }
            _ => anyhow!("lost the connection to the host at {host}{when}"),
        }
    }
}

impl Drop for Joining {
    /// However it ends, the host need not wait to find that this peer has gone.
    fn drop(&mut self) {
        if let Some(goodbye) = self.client.close() {
            self.socket.send(&goodbye);
        }
    }
}
