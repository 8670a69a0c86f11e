//! `export`: a recording as a script, written as it is played. The commands and the last
//! hash are the recorded ones, whatever this build makes of them.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use daystep_replay::{Hash, diff};

use crate::game::Game;
use crate::hunt::transcript::{self, Transcript};
use crate::input;
use crate::invocation::{Invocation, Outcome};
use crate::output::{self, Content};
use crate::run::Run;
use crate::terminal::{self, Named, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// The recording
    #[arg(value_name = "REC")]
    file: PathBuf,

    /// Write the script here, as JSON Lines if it ends in .jsonl [default: standard output]
    #[arg(short, long, value_name = "SCRIPT")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run<G: Game>(self, call: &Invocation) -> Result<Outcome> {
        let json = call.json;
        let recording = input::recording(&self.file, call)?;
        let name = || input::name(&self.file);
        let hash = recording.last_hash().with_context(name)?;
        let mut run = Run::new(input::Input::Recording(recording), &self.file, call)?;
        let Some(path) = &self.output else {
            self.write(&mut run, &hash, terminal::stdout(), json)?;
            return Ok(Outcome::Passed);
        };
        let unwritable = || format!("cannot write {}", path.display());
        let json = json || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("jsonl"));
        let mut output = output::create::<G>(path, Content::Script, call)?;
        let out = BufWriter::new(Named(&mut output, path.display().to_string()));
        self.write(&mut run, &hash, out, json)?;
        output.commit().with_context(unwritable)?;
        Ok(Outcome::Passed)
    }

    fn write(
        &self,
        run: &mut Run<daystep_sim::World>,
        hash: &Hash,
        out: impl Write,
        json: bool,
    ) -> Result<()> {
        let (first, last) = (run.playback.first_tick(), run.playback.last_tick());
        let save = transcript::keep_start(run.world(), self.home())?;
        transcript::tell_of_start(save.as_deref());
        let mut script = Transcript::new(out, json);
        script.note(&format!("Ticks {first} to {last} of {}", run.name))?;
        script.start(run.world(), save.as_deref())?;
        let bar = if self.output.is_some() { Progress::new } else { Progress::beside_output };
        let progress = bar("ticks", last - first);
        while let Some(step) = run.step()? {
            let tick = step.world.current_tick();
            step.commands.iter().try_for_each(|command| script.command(tick, command))?;
            script.rejections(tick, &transcript::rejected(step.events))?;
            progress.advance(1);
        }
        drop(progress);
        if let Some(divergence) = run.playback.divergence() {
            let outlook = "The script expects the recorded hash, which this build may not reach.";
            terminal::warn(format_args!("{} {divergence}\n{outlook}", run.name));
            script.note(&format!("It diverged at tick {} when exported.", divergence.tick))?;
        }
        script.expect(last, "hash", &diff::hex(hash).into())?;
        Ok(script.into_inner().flush()?)
    }

    /// Where the script is taken to lie. One that goes to a stream is in the current folder.
    fn home(&self) -> &Path {
        let is_file =
            |path: &&Path| !path.starts_with("/dev") && (path.is_file() || !path.exists());
        let named = self.file.file_name().filter(|_| input::is_plain_file(&self.file));
        let in_this_folder = named.map_or(Path::new("export"), Path::new);
        self.output.as_deref().filter(is_file).unwrap_or(in_this_folder)
    }
}
