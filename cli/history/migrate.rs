//! `daystep migrate`: an old save or recording in today's format, with every hash kept.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use daystep_replay::recording::Recording;
use daystep_replay::{Simulation, save};
use daystep_sim::World;
use serde_json::json;

use super::{fork, verify};
use crate::input::{self, Input};
use crate::{Outcome, play, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A save or a recording
    file: PathBuf,

    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, json: bool) -> Result<Outcome> {
        input::protect([&self.file], [&self.output])?;
        let (name, output) = (input::name(&self.file), self.output.display().to_string());
        let old_format = match input::open(&self.file)? {
            Input::Script(_) => bail!("{name} is a script; only saves and recordings have formats"),
            Input::Save(old) => {
                save::write(&self.output, &old.world, &old.attachment).context(output.clone())?;
                old.header.format
            }
            Input::Recording(old) if rewrite(&old, &self.file, &self.output)? => {
                old.header().format
            }
            Input::Recording(_) => return Ok(Outcome::Failed),
        };
        let format = World::FORMAT;
        if json {
            let line = json!({"file": output, "from_format": old_format, "format": format});
            terminal::print(|out| terminal::json_line(out, &line))?;
        } else {
            terminal::note(format_args!(
                "wrote {output} in format {format}, from format {old_format}"
            ));
        }
        Ok(Outcome::Passed)
    }
}

/// Gives `false`, and writes nothing, if the recording does not verify.
fn rewrite(old: &Recording, path: &Path, output: &Path) -> Result<bool> {
    if let Some(divergence) = verify::check(path, old, false)?.divergence {
        fork::refuse(path, &divergence);
        return Ok(false);
    }
    let Some((world, recorder)) = fork::copy_past(old, path, old.last_tick(), output, 0)? else {
        return Ok(false);
    };
    play::finish_recording(recorder, &world).map(|()| true).context(input::name(output))
}
