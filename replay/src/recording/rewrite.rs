//! New recordings out of old ones: the same past in today's format, or the same commands with
//! whatever comes of them today.

use std::io::Write;
use std::path::Path;

use super::reel::Reel;
use super::{Recorder, Recording};
use crate::file::{self, Output};
use crate::playback::{self, Playback};
use crate::{Simulation, Tick};

/// Records the past up to `tick` again on `out`, in today's format, with every hash kept.
///
/// Gives the state there and a recorder that is ready for another future. To migrate a recording,
/// fork it at its last tick and finish. `keyframe_every` is [`Recorder::keyframe_every`]'s.
pub fn fork<S: Simulation, W: Write>(
    recording: &Recording,
    tick: Tick,
    out: W,
    keyframe_every: u64,
) -> Result<(S, Recorder<S, W>), playback::Error> {
    let mut past = Playback::<S>::recorded(recording.clone())?;
    past.reach(tick)?;
    let mut recorder = Recorder::new(out, past.world())?.keyframe_every(keyframe_every);
    while past.tick() < tick
        && let Some(step) = past.step()?
    {
        recorder.record(step.world, step.commands, step.events)?;
    }
    Ok((past.into_world(), recorder))
}

/// Plays a recording's commands from its starting state, and records at `path` what comes of them
/// now, whether or not it verifies. The file is written whole or not at all.
pub fn rerecord<S: Simulation>(
    recording: &Recording,
    path: impl AsRef<Path>,
) -> Result<(), file::Error> {
    let (mut reel, mut world) = Reel::<S>::start(recording.clone())?;
    let mut recorder = Recorder::new(Output::create(path).map_err(file::Error::Write)?, &world)?;
    while reel.advance()? {
        let events = world.tick(&reel.commands);
        recorder.record(&world, &reel.commands, &events)?;
    }
    recorder.finish(&world)?.commit().map_err(file::Error::Write)
}

/// What a recording was made from, read without playing it, and so whether or not it verifies.
///
/// It yields each tick that has commands, and stops after an error.
pub struct Inputs<S: Simulation>(Option<Reel<S>>);

impl<S: Simulation> Inputs<S> {
    /// The starting state, and the commands that follow it.
    pub fn of(recording: &Recording) -> Result<(S, Self), file::Error> {
        Reel::start(recording.clone()).map(|(reel, world)| (world, Self(Some(reel))))
    }
}

impl<S: Simulation> Iterator for Inputs<S> {
    type Item = Result<(Tick, Vec<S::Command>), file::Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let reel = self.0.as_mut()?;
        loop {
            match reel.advance() {
                Ok(true) if reel.commands.is_empty() => {}
                Ok(true) => return Some(Ok((reel.tick(), std::mem::take(&mut reel.commands)))),
                ending => {
                    self.0 = None;
                    return ending.err().map(Err);
                }
            }
        }
    }
}
