//! A host and its peers on the real transport, with virtual time and bad weather between them.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use daystep_replay::Simulation;
use daystep_replay::lockstep::Host;
use daystep_sim::World;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::transport::{Client, Server};

const STEP_MS: u64 = 10;
/// IPv4 and UDP.
const HEADER_BYTES: usize = 28;

#[derive(Clone, Copy)]
pub struct Weather {
    pub loss_percent: u32,
    pub delay_ms: u64,
}

pub struct Guest {
    pub client: Client<World>,
    pub world: Option<World>,
}

enum Bound {
    Host,
    Guest,
}

pub struct Network {
    pub now_ms: u64,
    pub server: Server<World>,
    pub world: World,
    pub guests: Vec<Guest>,
    /// Sent in both directions, lost or not, with headers.
    pub bytes: usize,
    weather: Weather,
    dice: ChaCha8Rng,
    in_flight: BTreeMap<u64, Vec<(Bound, usize, Vec<u8>)>>,
    next_tick_ms: u64,
}

impl Network {
    /// A session that has just started, with `peers` in it.
    pub fn new(world: World, peers: usize, weather: Weather) -> Self {
        let mut network = Self {
            now_ms: 0,
            server: Server::new(Host::new(&world, peers), "key"),
            world,
            guests: Vec::new(),
            bytes: 0,
            weather,
            dice: ChaCha8Rng::seed_from_u64(0),
            in_flight: BTreeMap::new(),
            next_tick_ms: 0,
        };
        (0..peers).for_each(|_| network.join());
        while !network.server.host.has_started() {
            assert!(network.now_ms < 60_000, "the peers never joined");
            network.step();
        }
        network
    }

    pub fn join(&mut self) {
        self.guests.push(Guest { client: Client::new(self.now_ms, "key").unwrap(), world: None });
    }

    /// The tick of the peer that is furthest behind.
    pub fn slowest_tick(&self) -> u64 {
        let tick = |guest: &Guest| guest.world.as_ref().map_or(0, |world| world.timeline().tick);
        self.guests.iter().map(tick).min().unwrap_or_default()
    }

    pub fn run_for(&mut self, duration_ms: u64) {
        (0..duration_ms / STEP_MS).for_each(|_| self.step());
    }

    fn step(&mut self) {
        self.now_ms += STEP_MS;
        while let Some(due) = self.in_flight.first_entry().filter(|due| *due.key() <= self.now_ms) {
            for (bound, guest, mut datagram) in due.remove() {
                // Only a label: no socket is opened.
                let address = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), guest as u16);
                match bound {
                    Bound::Host => self.server.receive(self.now_ms, address, &mut datagram),
                    Bound::Guest => self.guests[guest].client.receive(&mut datagram),
                }
            }
        }
        self.step_host();
        (0..self.guests.len()).for_each(|guest| self.step_guest(guest));
    }

    fn step_host(&mut self) {
        let (host, now_ms) = (&mut self.server.host, self.now_ms);
        if !host.has_started() {
            self.next_tick_ms = now_ms;
        }
        while self.next_tick_ms <= now_ms && host.is_ready(now_ms) {
            let commands = host.take_commands();
            let events = Simulation::tick(&mut self.world, &commands);
            host.played(now_ms, &self.world, &commands, &events);
            self.next_tick_ms += u64::from(self.world.timeline().frame_ms);
        }
        host.update(now_ms, &self.world);
        for (address, datagram) in self.server.transmit(now_ms) {
            self.send(Bound::Guest, address.port().into(), datagram);
        }
    }

    fn step_guest(&mut self, guest: usize) {
        let Guest { client, world } = &mut self.guests[guest];
        *world = world.take().or_else(|| client.peer.take_world());
        while let (Some(world), Some(commands)) = (&mut *world, client.peer.take_commands()) {
            let events = Simulation::tick(world, &commands);
            client.peer.played(world, &events);
        }
        for datagram in client.transmit(self.now_ms) {
            self.send(Bound::Host, guest, datagram);
        }
    }

    fn send(&mut self, bound: Bound, guest: usize, datagram: Vec<u8>) {
        self.bytes += HEADER_BYTES + datagram.len();
        if self.dice.next_u32() % 100 >= self.weather.loss_percent {
            let due_ms = self.now_ms + self.weather.delay_ms;
            self.in_flight.entry(due_ms).or_default().push((bound, guest, datagram));
        }
    }
}
