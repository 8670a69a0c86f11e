//! `daystep init`. It never replaces a file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use daystep_replay::Simulation;
use daystep_replay::script::{Script, read_file};
use daystep_sim::World;
use serde_json::json;

use crate::invocation::{Invocation, Outcome};
use crate::words::shell_word;
use crate::{start, terminal};

const SCENARIO: (&str, &str) = ("scenarios/ambush.day", include_str!("starter/ambush.day"));
const WORKFLOW: (&str, &str) =
    (".github/workflows/daystep.yml", include_str!("starter/daystep.yml"));

#[derive(clap::Args)]
pub struct Args {
    /// Where to write, instead of the current folder
    folder: Option<PathBuf>,
}

impl Args {
    pub fn run(self, call: &Invocation) -> Result<Outcome> {
        let folder = self.folder.unwrap_or_default();
        let scenario = folder.join(SCENARIO.0);
        let script = Script::<World>::parse(&scenario, SCENARIO.1, read_file)?;
        let mut world = start::world(&script, call)?;
        let plan = script.plan(world.timeline());
        let report =
            start::play_out(&mut world, &plan.schedule, plan.checks, plan.last_tick, call)?;
        let snapshot = report.snapshot.unwrap_or_default();
        let files = [
            (scenario.clone(), SCENARIO.1),
            (scenario.with_extension("daysnap"), &snapshot),
            (folder.join(WORKFLOW.0), WORKFLOW.1),
        ];
        for (path, _) in &files {
            let is_free = path.symlink_metadata().is_err();
            ensure!(is_free, "{} is there already, so nothing was written", path.display());
        }
        for (index, (path, text)) in files.iter().enumerate() {
            // Half a starter would stand in the way of the next try.
            let undo =
                |_: &_| files[..index].iter().for_each(|(path, _)| drop(fs::remove_file(path)));
            create(path, text)
                .inspect_err(undo)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }

        for (path, _) in &files {
            let name = path.to_string_lossy();
            terminal::announce(call.json, &json!({"file": name}), &format!("wrote {name}"))?;
        }
        let (one, all) = (shell_word(&scenario), shell_word(&folder.join("scenarios")));
        terminal::note(format_args!("try `daystep run {one}`, then `daystep test {all}`"));
        Ok(Outcome::Passed)
    }
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?
        .write_all(text.as_bytes())
        .inspect_err(|_| drop(fs::remove_file(path)))
}
