//! A host and its peers on virtual time. A link is reliable and ordered, as the protocol asks, so
//! a lost packet shows as a resend that holds up all behind it.

use std::collections::VecDeque;

use daystep_replay::lockstep::{Ending, Host, Late, Notice, Peer, PeerId};
use daystep_replay::{Schedule, Simulation, Tick};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::toy::{Command, Config};

const STEP_MS: u64 = 20;
const RESEND_MS: u64 = 350;

/// The toy, or a game with its commands.
pub trait Game: Simulation<Command = Command, Config = Config> {}
impl<S: Simulation<Command = Command, Config = Config>> Game for S {}

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.next_u64() % limit
    }
}

#[derive(Clone, Copy)]
pub struct Link {
    pub delay_ms: u64,
    pub loss_percent: u64,
    pub bytes_per_step: usize,
}

pub const CLEAN: Link = Link { delay_ms: 0, loss_percent: 0, bytes_per_step: usize::MAX };
pub const POOR: Link = Link { delay_ms: 150, loss_percent: 20, bytes_per_step: 16_000 };

#[derive(Default)]
struct Pipe(VecDeque<(u64, Vec<u8>)>);

impl Pipe {
    fn send(&mut self, now_ms: u64, link: Link, dice: &mut Dice, mut bytes: Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        let tail = bytes.split_off(dice.below(bytes.len() as u64) as usize);
        for part in [bytes, tail] {
            let losses = (0..5).take_while(|_| dice.below(100) < link.loss_percent).count();
            self.0.push_back((now_ms + link.delay_ms + losses as u64 * RESEND_MS, part));
        }
    }

    fn arrival(&mut self, now_ms: u64) -> Option<Vec<u8>> {
        self.0.pop_front_if(|(due_ms, _)| *due_ms <= now_ms).map(|(_, bytes)| bytes)
    }
}

pub struct Guest<P: Game> {
    pub id: PeerId,
    pub peer: Peer<P>,
    pub world: Option<P>,
    pub late: Vec<Late>,
    /// Until then nothing crosses its link.
    pub parted_until_ms: u64,
    pub ticks_per_step: usize,
    script: Vec<(Tick, Command)>,
    link: Link,
    up: Pipe,
    down: Pipe,
}

impl<P: Game> Guest<P> {
    pub fn tick(&self) -> Tick {
        self.world.as_ref().map_or(0, |world| world.timeline().tick)
    }

    pub fn die(&mut self) {
        self.parted_until_ms = u64::MAX;
    }

    fn play(&mut self) {
        if let Some(world) = self.peer.take_world() {
            self.world = Some(world);
            for (tick, command) in self.script.drain(..) {
                self.peer.schedule(tick, &command).unwrap();
            }
        }
        self.late.extend(self.peer.take_late());
        let Some(world) = &mut self.world else { return };
        for _ in 0..self.ticks_per_step {
            let Some(commands) = self.peer.take_commands() else { break };
            let events = world.tick(&commands);
            self.peer.played(world, &events);
        }
    }
}

pub struct Network<H: Game, P: Game = H> {
    pub now_ms: u64,
    pub host: Host<H>,
    pub world: H,
    pub guests: Vec<Guest<P>>,
    pub notices: Vec<(PeerId, Notice)>,
    /// The host's own commands.
    pub script: Schedule<Command>,
    /// Every command that the host has played.
    pub played: Schedule<Command>,
    /// How many times faster than real time the host tries to go; 0 pauses it.
    pub speed: u64,
    pub dice: Dice,
    owed_ms: u64,
}

impl<H: Game, P: Game> Network<H, P> {
    pub fn new(seed: u64, awaited: usize) -> Self {
        let world = H::new(Config { income: 3 }).unwrap();
        Self {
            now_ms: 0,
            host: Host::new(&world, awaited),
            world,
            guests: Vec::new(),
            notices: Vec::new(),
            script: Schedule::default(),
            played: Schedule::default(),
            speed: 1,
            dice: Dice::new(seed),
            owed_ms: 0,
        }
    }

    pub fn tick(&self) -> Tick {
        self.world.timeline().tick
    }

    pub fn join(&mut self, link: Link, script: Vec<(Tick, Command)>) -> &mut Guest<P> {
        self.guests.push(Guest {
            id: self.host.connect(self.now_ms),
            peer: Peer::new(),
            world: None,
            late: Vec::new(),
            parted_until_ms: 0,
            ticks_per_step: usize::MAX,
            script,
            link,
            up: Pipe::default(),
            down: Pipe::default(),
        });
        self.guests.last_mut().unwrap()
    }

    pub fn run_for(&mut self, duration_ms: u64) {
        (0..duration_ms / STEP_MS).for_each(|_| self.step());
    }

    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline_ms = self.now_ms + 600_000;
        while !done(self) {
            assert!(self.now_ms < deadline_ms, "stuck at {}: {:?}", self.tick(), self.notices);
            self.step();
        }
    }

    pub fn end(&mut self) {
        self.host.end(self.now_ms);
        self.run_until(|network| network.host.peers() == 0);
    }

    /// The last that the host said of a guest.
    pub fn fate(&self, guest: usize) -> &Notice {
        &self.notices.iter().rfind(|(peer, _)| *peer == self.guests[guest].id).unwrap().1
    }

    #[track_caller]
    pub fn assert_finished_in_step(&self, guest: usize) {
        assert_eq!(self.fate(guest), &Notice::Left(self.tick()));
        assert_eq!(self.guests[guest].peer.ending(), Some(&Ending::Finished));
        assert_eq!(self.guests[guest].world.as_ref().unwrap().hash(), self.world.hash());
    }

    fn step(&mut self) {
        self.now_ms += STEP_MS;
        let Self { now_ms, host, guests, dice, .. } = self;
        for guest in guests.iter_mut().filter(|guest| guest.parted_until_ms <= *now_ms) {
            let (link, now_ms) = (guest.link, *now_ms);
            guest.down.send(now_ms, link, dice, host.transmit(guest.id, link.bytes_per_step));
            while let Some(bytes) = guest.down.arrival(now_ms) {
                guest.peer.receive(&bytes);
            }
            guest.play();
            guest.up.send(now_ms, link, dice, guest.peer.transmit(now_ms, link.bytes_per_step));
            while let Some(bytes) = guest.up.arrival(now_ms) {
                host.receive(now_ms, guest.id, &bytes);
            }
            if !host.is_connected(guest.id) && guest.down.0.is_empty() {
                guest.peer.disconnect();
            }
        }
        self.host.update(self.now_ms, &self.world);
        self.play();
        self.notices.extend(std::iter::from_fn(|| self.host.take_notice()));
    }

    fn play(&mut self) {
        let frame_ms = u64::from(self.world.timeline().frame_ms);
        self.owed_ms += STEP_MS * self.speed;
        while self.owed_ms >= frame_ms && self.host.is_ready(self.now_ms) {
            self.owed_ms -= frame_ms;
            let tick = self.tick() + 1;
            let commands = [self.script.at(tick), &self.host.take_commands()].concat();
            let events = self.world.tick(&commands);
            self.host.played(self.now_ms, &self.world, &commands, &events);
            commands.into_iter().for_each(|command| self.played.push(tick, command));
        }
        self.owed_ms %= frame_ms;
    }
}

pub fn pay(amount: i64) -> Command {
    Command::Pay { amount }
}
