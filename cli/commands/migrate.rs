//! `migrate`: an old save or recording in today's format, with every hash kept.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use daystep_replay::recording::Recording;
use daystep_replay::save;
use serde_json::json;

use crate::game::Game;
use crate::input::{self, Input};
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::{recordings, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A save or a recording
    file: PathBuf,

    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let (name, output) = (input::name(&self.file), self.output.display().to_string());
        let old_format = match input::open::<G>(&self.file, call)? {
            Input::Script(_) => bail!("{name} is a script; only saves and recordings have formats"),
            Input::Save(old) => {
                output::guard::<G>(&self.output, Content::Save, call)?;
                save::write(&self.output, &old.world, &old.attachment).context(output.clone())?;
                old.header.format
            }
            Input::Recording(old) if rewrite::<G>(&old, &self.file, &self.output, call)? => {
                old.header().format
            }
            Input::Recording(_) => return Ok(Outcome::Failed),
        };
        let format = G::FORMAT;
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
fn rewrite<G: Game>(
    old: &Recording,
    path: &Path,
    output: &Path,
    call: &Invocation,
) -> Result<bool> {
    let out = output::create::<G>(output, Content::Recording, call)?;
    if let Some(divergence) = recordings::verify::<G>(path, old, false)?.divergence {
        recordings::refuse(path, &divergence);
        return Ok(false);
    }
    let copied = recordings::copy_past::<G>((old, path), old.last_tick(), (out, output), 0)?;
    let Some((world, recorder)) = copied else { return Ok(false) };
    recordings::finish(recorder, &world).map(|()| true).context(input::name(output))
}
