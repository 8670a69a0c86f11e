//! The state that `--load` and the console's `load` go on from: a save's, or a recording's last.

use std::path::Path;

use anyhow::{Context, Result, bail};
use daystep_replay::playback::Playback;
use daystep_replay::recording::Recording;

use crate::game::Game;
use crate::input::{self, Input};
use crate::invocation::{Invocation, Role};

pub struct Loaded<G> {
    pub world: G,
    /// The game's own bytes in a save, which every later save keeps.
    pub attachment: Vec<u8>,
    pub recording: Option<Recording>,
}

pub fn load<G: Game>(path: &Path, call: &Invocation) -> Result<Loaded<G>> {
    input::refuse_empty(path)?;
    match input::open::<G>(path, call) {
        Ok(Input::Save(save)) => {
            call.files().push((path.into(), Role::Continued));
            Ok(Loaded { world: save.world, attachment: save.attachment, recording: None })
        }
        Ok(Input::Recording(recording)) => {
            let end = Playback::<G>::recorded(recording.clone()).and_then(|mut playback| {
                playback.seek(playback.last_tick()).map(|()| playback.into_world())
            });
            let world = end.with_context(|| input::name(path))?;
            Ok(Loaded { world, attachment: Vec::new(), recording: Some(recording) })
        }
        Err(error) if !error.is::<daystep_replay::script::ScriptError>() => Err(error),
        _ => bail!("{} is not a save or a recording", input::name(path)),
    }
}
