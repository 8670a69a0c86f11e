//! Asks another build of the same game what it makes of a file. Only public flags are used, so any
//! version can answer.

pub mod comparison;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::Tick;
use serde_json::Value;

pub struct OtherBuild(PathBuf);

/// What it printed.
pub struct Answer<T> {
    pub value: T,
    /// Whether it exited with 1, as it does when it too diverges from a recording.
    pub failed_a_check: bool,
}

impl OtherBuild {
    /// Makes sure that the binary starts. A bare name is looked for here first, then on the PATH.
    pub fn find(binary: &Path) -> Result<Self> {
        let build =
            Self(if binary.is_file() { Path::new(".").join(binary) } else { binary.into() });
        let mut version = build.command();
        version
            .arg("--version")
            .output()
            .with_context(|| format!("cannot run {}", binary.display()))?;
        Ok(build)
    }

    /// The whole view after a tick, or one path of it.
    pub fn view(&self, file: &Path, tick: Tick, path: Option<&str>) -> Result<Value> {
        let mut inspect = self.command();
        inspect.args(["inspect", "--json", "--at", &tick.to_string(), "--"]).arg(file).args(path);
        match <[Value; 1]>::try_from(self.ask(inspect)?.value) {
            Ok([view]) => Ok(view),
            Err(_) => bail!("{} did not print one value for `inspect --json`", self.0.display()),
        }
    }

    /// The events of one tick, flat and without their `tick`.
    pub fn events(&self, file: &Path, tick: Tick) -> Result<Answer<Vec<Value>>> {
        let (mut replay, tick) = (self.command(), tick.to_string());
        replay.args(["replay", "--json", "--from", &tick, "--until", &tick, "--"]).arg(file);
        let mut answer = self.ask(replay)?;
        // A note is printed among the events, but is none.
        answer.value.retain(|line| line["event"] != "note" || line.get("text").is_none());
        for event in answer.value.iter_mut().filter_map(Value::as_object_mut) {
            event.shift_remove("tick");
        }
        Ok(answer)
    }

    /// Has it record a script.
    pub fn record(&self, script: &Path, output: &Path) -> Result<()> {
        let mut run = self.command();
        run.args(["run", "--json", "--record"]).arg(output).arg("--").arg(script);
        self.have_write(run, output)
    }

    /// Has it record a script over `ticks`, from the state that `past` has at the first of them.
    pub fn fork(
        &self,
        past: &Path,
        ticks: RangeInclusive<Tick>,
        script: &Path,
        output: &Path,
    ) -> Result<()> {
        let (mut fork, [at, until]) =
            (self.command(), [ticks.start(), ticks.end()].map(Tick::to_string));
        fork.args(["fork", "--json", "--at", &at, "--until", &until, "-o"]).arg(output);
        fork.arg("--").args([past, script]);
        self.have_write(fork, output)
    }

    fn have_write(&self, mut command: Command, output: &Path) -> Result<()> {
        // An earlier answer must not pass for this one.
        let _ = std::fs::remove_file(output);
        command.stdout(Stdio::null());
        self.ask(command)?;
        ensure!(output.is_file(), "{self} wrote no recording; is it a build that can play this?");
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        command.stdin(Stdio::null());
        command
    }

    fn ask(&self, mut command: Command) -> Result<Answer<Vec<Value>>> {
        let name = self.0.display();
        let output = command.output().with_context(|| format!("cannot run {name}"))?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("{name} gave no answer ({}): {}", output.status, said.trim());
        }
        let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let value = lines
            .collect::<Result<_, _>>()
            .with_context(|| format!("{name} did not print JSON"))?;
        Ok(Answer { value, failed_a_check: !output.status.success() })
    }
}

impl fmt::Display for OtherBuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strip_prefix(".").unwrap_or(&self.0).display().fmt(f)
    }
}
