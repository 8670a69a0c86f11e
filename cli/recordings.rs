//! Verifying and copying recordings, with a progress bar and errors that name the right file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use daystep_replay::file::{self, Output};
use daystep_replay::recording::{self, Divergence, Options, Recorder, Recording, Report};
use daystep_replay::{Simulation, Tick, playback};

use crate::game::Game;
use crate::input;
use crate::invocation::Invocation;
use crate::terminal::{self, Progress};

/// Verifies an open recording.
pub fn verify<S: Simulation>(path: &Path, recording: &Recording, paranoid: bool) -> Result<Report> {
    let progress = Progress::new("ticks", recording.last_tick() - recording.first_tick());
    verify_stream::<S>(path, &mut recording.bytes(), paranoid, Some(&progress))
}

/// Verifies a recording as its bytes arrive.
pub fn verify_stream<S: Simulation>(
    path: &Path,
    bytes: &mut dyn Read,
    paranoid: bool,
    bar: Option<&Progress>,
) -> Result<Report> {
    let advance = |ticks| bar.into_iter().for_each(|bar| bar.advance(ticks));
    let options = Options::default().paranoid(paranoid).progress(&advance);
    recording::verify::<S>(bytes, &options).with_context(|| input::name(path))
}

/// Starts `output` with the past up to `tick`. If that past diverges, says so and gives `None`.
pub fn copy_past<S: Simulation>(
    (past, path): (&Recording, &Path),
    tick: Tick,
    (out, output): (Output, &Path),
    keyframe_every: u64,
) -> Result<Option<(S, Recorder<S>)>> {
    match recording::fork(past, tick, out, keyframe_every) {
        Ok(forked) => Ok(Some(forked)),
        Err(playback::Error::Diverged(divergence)) => {
            refuse(output, path, &divergence);
            Ok(None)
        }
        Err(error @ playback::Error::File(file::Error::Write(_))) => {
            Err(error).context(input::name(output))
        }
        Err(error) => Err(error).context(input::name(path)),
    }
}

pub fn refuse(output: &Path, path: &Path, divergence: &Divergence) {
    let (output, name) = (output.display(), input::name(path));
    terminal::error(format_args!("nothing was written to {output}, since {name} {divergence}"));
}

/// Gives a new recording the game's labels, and those of `--label`.
pub fn label<G: Game>(
    recorder: &mut Recorder<G, impl std::io::Write>,
    world: &G,
    call: &Invocation,
) {
    let typed = call.flags().try_get_many::<(String, String)>("label").ok().flatten();
    for (key, value) in world.labels().iter().chain(typed.into_iter().flatten()) {
        recorder.label(key, value);
    }
}

/// Ends a recording, and puts it in its place.
pub fn finish<S: Simulation>(recorder: Recorder<S>, world: &S) -> Result<(), file::Error> {
    recorder.finish(world)?.commit().map_err(file::Error::Write)
}
