//! Sessions of the toy game to record and look into.

use daystep_replay::file::Error;
use daystep_replay::recording::{self, Options, Recorder, Recording, Report};
use daystep_replay::{Hash, Schedule, Simulation, Tick};

use crate::toy::{Command, Config};

pub trait Game: Simulation<Config = Config, Command = Command> {}

impl<S: Simulation<Config = Config, Command = Command>> Game for S {}

pub fn fresh<S: Game>() -> S {
    S::new(Config { income: 1 }).unwrap()
}

pub fn pay(amount: i64) -> Command {
    Command::Pay { amount }
}

pub fn say(text: &str) -> Command {
    Command::Say { text: text.into() }
}

/// Some commands of every kind, among idle ticks. No payment is of 7.
pub fn busy(ticks: Tick) -> Schedule<Command> {
    let kinds = |tick| {
        [(3, pay(2)), (5, Command::Roll), (11, say("hello")), (13, pay(0))].map(|kind| (tick, kind))
    };
    let due = (1..=ticks).flat_map(kinds).filter(|(tick, (every, _))| tick % every == 0);
    due.map(|(tick, (_, command))| (tick, command)).collect()
}

/// Plays on to `until`, recording.
pub fn play<S: Game, W: std::io::Write>(
    world: &mut S,
    recorder: &mut Recorder<S, W>,
    schedule: &Schedule<Command>,
    until: Tick,
) {
    for tick in world.timeline().tick + 1..=until {
        let events = world.tick(schedule.at(tick));
        recorder.record(world, schedule.at(tick), &events).unwrap();
    }
}

pub fn record<S: Game>(schedule: &Schedule<Command>, ticks: Tick, keyframe_every: u64) -> Vec<u8> {
    let mut world = fresh::<S>();
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap().keyframe_every(keyframe_every);
    play(&mut world, &mut recorder, schedule, ticks);
    recorder.finish(&world).unwrap()
}

/// The hash of every state from 0 to `ticks`, played with no recording at all.
pub fn hashes<S: Game>(schedule: &Schedule<Command>, ticks: Tick) -> Vec<Hash> {
    let mut world = fresh::<S>();
    let mut hashes = vec![world.hash()];
    for tick in 1..=ticks {
        world.tick(schedule.at(tick));
        hashes.push(world.hash());
    }
    hashes
}

pub fn verify<S: Game>(bytes: &[u8]) -> Result<Report, Error> {
    recording::verify::<S>(bytes, &Options::default().threads(1))
}

pub fn open(bytes: &[u8]) -> Recording {
    Recording::from_bytes(bytes.to_vec()).unwrap()
}
