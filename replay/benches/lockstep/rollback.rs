//! Prediction beside GGRS: two players, one of whom is timed, each 8 ticks ahead of what it knows of
//! the other. A frame is all of its work: reading and writing datagrams, and every tick and copy.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use daystep_replay::Simulation;
use daystep_replay::lockstep::transport::{Client, Route, Server};
use daystep_replay::lockstep::{Host, Peer, Prediction};
use ggrs::{DesyncDetection, GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::arena::{Arena, Command};
use crate::internet::{HEADER_BYTES, KEY, percentile};

const FRAME_MS: u64 = 16;
const FRAMES: u64 = 30_000;
const ROLLBACK: u64 = 8;

/// The keys of both players in each frame. Each changes them about six times a second.
fn presses() -> impl Iterator<Item = [u8; 2]> {
    let (mut dice, mut keys) = (ChaCha8Rng::seed_from_u64(0), [0; 2]);
    (0..FRAMES).map(move |_| {
        keys = keys
            .map(|old| if dice.next_u32() % 10 == 0 { dice.next_u32() as u8 % 16 } else { old });
        keys
    })
}

/// Datagrams on their way to each of the two ends, which they reach some frames later.
#[derive(Default)]
struct Wire {
    frame: u64,
    delay_frames: u64,
    to: [VecDeque<(u64, Vec<u8>)>; 2],
    bytes: usize,
}

impl Wire {
    fn send(&mut self, to: usize, datagram: Vec<u8>) {
        self.bytes += HEADER_BYTES + datagram.len();
        self.to[to].push_back((self.frame + self.delay_frames, datagram));
    }

    fn receive(&mut self, at: usize) -> Option<Vec<u8>> {
        self.to[at].pop_front_if(|(due, _)| *due <= self.frame).map(|(_, datagram)| datagram)
    }
}

#[derive(Default)]
struct Figures {
    /// Of each frame that rolled back by exactly [`ROLLBACK`] ticks.
    rollback_ns: Vec<u64>,
    all_frames: Duration,
    bytes: usize,
}

impl Figures {
    fn count(&mut self, time: Duration, ticks_replayed: u64) {
        self.all_frames += time;
        self.rollback_ns.extend((ticks_replayed == ROLLBACK).then_some(time.as_nanos() as u64));
    }
}

fn daystep() -> Figures {
    let route = Route { remote: ([127, 0, 0, 1], 1).into(), local: None };
    let mut world = Arena::with(FRAME_MS as u32, 2);
    let (mut host, mut server) = (Host::new(&world, 1), Server::new(KEY));
    let (mut peer, mut client) = (Peer::<Arena>::new(), Client::new(0, KEY).unwrap());
    // A host settles a tick, so a round trip is what the peer must bridge.
    let mut wire = Wire { delay_frames: ROLLBACK / 2, ..Wire::default() };
    let (mut figures, mut player, mut held) = (Figures::default(), None, [0; 2]);
    for keys in presses() {
        wire.frame += 1;
        let now_ms = wire.frame * FRAME_MS;
        let press = |ship: u8| {
            let keys = keys[usize::from(ship)];
            (keys != held[usize::from(ship)]).then_some(Command::Press { ship, keys })
        };
        while let Some(datagram) = wire.receive(0) {
            server.receive(now_ms, route, &datagram);
        }
        server.exchange(now_ms, &mut host, &world);
        if host.is_ready(now_ms) {
            let commands = Vec::from_iter(press(0).into_iter().chain(host.take_commands()));
            let events = world.tick(&commands);
            host.played(now_ms, &world, &commands, &events);
            server.exchange(now_ms, &mut host, &world);
        }
        server.transmit(now_ms).into_iter().for_each(|(_, datagram)| wire.send(1, datagram));

        let (start, mut replayed) = (Instant::now(), 0);
        while let Some(datagram) = wire.receive(1) {
            client.receive(now_ms, &datagram);
        }
        client.exchange(now_ms, &mut peer);
        if let Some(copy) = peer.take_world() {
            player = Some((Prediction::new(&mut peer, &copy), copy));
        }
        if let Some((prediction, copy)) = &mut player {
            let before = prediction.ticks_replayed();
            while let Some(commands) = peer.take_commands() {
                let events = copy.tick(&commands);
                prediction.played(&mut peer, copy, &commands, events);
            }
            press(1).into_iter().for_each(|it| prediction.submit(&mut peer, it).unwrap());
            prediction.advance(&mut peer, copy, client.round_trip_ms().unwrap_or(0));
            prediction.take_events().for_each(|event| _ = std::hint::black_box(event));
            client.exchange(now_ms, &mut peer);
            replayed = prediction.ticks_replayed() - before;
        }
        client.transmit(now_ms).into_iter().for_each(|datagram| wire.send(0, datagram));
        figures.count(start.elapsed(), replayed);
        held = keys;
    }
    assert!(peer.ending().is_none() && host.peers() == 1, "the session broke down");
    Figures { bytes: wire.bytes, ..figures }
}

struct Types;

impl ggrs::Config for Types {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Arena;
    type Address = usize;
}

/// Packs messages as GGRS's own UDP socket does.
struct Socket(usize, Rc<RefCell<Wire>>);

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.1.borrow_mut().send(*to, bincode::serialize(message).unwrap());
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let datagrams = std::iter::from_fn(|| self.1.borrow_mut().receive(self.0));
        datagrams.map(|it| (1 - self.0, bincode::deserialize(&it).unwrap())).collect()
    }
}

/// If it `checks`, GGRS compares the two worlds' hashes at every tick, as daystep does.
fn ggrs(checks: bool) -> Figures {
    // Its ends send each other their inputs, so one way is what they must bridge.
    let wire = Rc::new(RefCell::new(Wire { delay_frames: ROLLBACK, ..Wire::default() }));
    let detection = if checks { DesyncDetection::On { interval: 1 } } else { DesyncDetection::Off };
    let mut ends: [(P2PSession<Types>, Arena); 2] = [0, 1].map(|own| {
        let session = SessionBuilder::new()
            .with_max_prediction_window(2 * ROLLBACK as usize)
            .with_desync_detection_mode(detection)
            .add_player(PlayerType::Local, own)
            .and_then(|it| it.add_player(PlayerType::Remote(1 - own), 1 - own))
            .and_then(|it| it.start_p2p_session(Socket(own, wire.clone())));
        (session.unwrap(), Arena::with(FRAME_MS as u32, 2))
    });
    while ends.iter().any(|(session, _)| session.current_state() != ggrs::SessionState::Running) {
        wire.borrow_mut().frame += 1;
        ends.iter_mut().for_each(|(session, _)| session.poll_remote_clients());
    }
    let mut figures = Figures::default();
    for keys in presses() {
        wire.borrow_mut().frame += 1;
        for (own, (session, world)) in ends.iter_mut().enumerate() {
            let (start, mut ticks) = (Instant::now(), 0_u64);
            session.add_local_input(own, keys[own]).unwrap();
            for request in session.advance_frame().unwrap() {
                match request {
                    GgrsRequest::SaveGameState { cell, frame } => {
                        let hash = || u128::from_le_bytes(*world.hash().first_chunk().unwrap());
                        cell.save(frame, Some(world.clone()), checks.then(hash));
                    }
                    GgrsRequest::LoadGameState { cell, .. } => *world = cell.load().unwrap(),
                    GgrsRequest::AdvanceFrame { inputs } => {
                        inputs
                            .iter()
                            .zip(0..)
                            .for_each(|((keys, _), ship)| world.press(ship, *keys));
                        std::hint::black_box(world.step());
                        ticks += 1;
                    }
                }
            }
            let is_desync = |event| matches!(event, ggrs::GgrsEvent::DesyncDetected { .. });
            assert!(!session.events().any(is_desync));
            if own == 1 {
                figures.count(start.elapsed(), ticks.saturating_sub(1));
            }
        }
    }
    figures.bytes = wire.borrow().bytes;
    figures
}

pub fn compare() {
    println!(
        "\nTwo players for {FRAMES} frames of {FRAME_MS} ms, the best of five runs. Only daystep's datagrams are"
    );
    println!(
        "encrypted. Target: no worse than GGRS, in a frame that rolls back {ROLLBACK} ticks or in bytes.\n"
    );
    println!("                           rollbacks  a rollback's frame  any frame     B/s");
    let runs = [(); 5].map(|()| [daystep(), ggrs(true), ggrs(false)]);
    let names =
        ["daystep, every tick checked", "GGRS, every tick checked", "GGRS, nothing checked"];
    for (index, name) in names.into_iter().enumerate() {
        let (runs, first) = (runs.iter().map(|run| &run[index]), &runs[0][index]);
        assert!(first.rollback_ns.len() > 1000, "{name}: too few rollbacks to measure");
        println!(
            "{name:27}  {:7}  {:15.2} µs  {:6.2} µs  {:6}",
            first.rollback_ns.len(),
            runs.clone().map(|it| percentile(&it.rollback_ns, 50)).min().unwrap() as f64 / 1000.0,
            runs.map(|it| it.all_frames).min().unwrap().as_secs_f64() * 1e6 / FRAMES as f64,
            first.bytes as u64 * 1000 / (FRAMES * FRAME_MS),
        );
    }
}
