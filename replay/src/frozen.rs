//! Keeps a game's old saves and recordings working, by holding files of each format in its tests.
//!
//! ```no_run
//! # fn test<Game: daystep_replay::Simulation>() {
//! daystep_replay::frozen::Formats::<Game>::new("formats").assert();
//! # }
//! ```
//!
//! The folder has `v1`, `v2` and so on, up to today's [`FORMAT`](Simulation::FORMAT). In each, the
//! game's author writes `session.day`, a script that leaves no stored field at its default. Running
//! the test with `DAYSTEP_FREEZE=1` adds what today's build makes of today's script: `session.dayrec`,
//! `session.daysave` and `state.json`. They are never written again, and never in CI.

use std::error::Error;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use crate::diff::{self, fields};
use crate::playback::Playback;
use crate::recording::{Options, Recorder, Recording};
use crate::script::{Runner, Script};
use crate::{Simulation, file, save, view_of};

const SCRIPT: &str = "session.day";
const RECORDING: &str = "session.dayrec";
const SAVE: &str = "session.daysave";
const STATE: &str = "state.json";

/// How far a loaded save is played beside its script, to bring out what it failed to rebuild.
const TICKS_PLAYED_ON: u32 = 700;

const MIGRATE: &str = "Make `load` migrate this format, and a `hash` of your own give what it gave then. \
    If a rule was changed on purpose, raise RULES.";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The frozen files of a game.
pub struct Formats<S> {
    folder: PathBuf,
    part: String,
    game: PhantomData<S>,
}

impl<S: Simulation> Formats<S> {
    /// Those in `folder`. A test runs in its package's folder, so a relative path starts there.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), part: String::new(), game: PhantomData }
    }

    /// Holds only this dotted path of the stored state to its frozen shape. A
    /// [`Nest`](crate::nest::Nest) gives its name, since the rest has a format of its own.
    #[must_use]
    pub fn shape_of(self, part: &str) -> Self {
        Self { part: part.into(), ..self }
    }

    /// The whole of a test: [`check`](Self::check), after [`freeze`](Self::freeze) if the variable
    /// `DAYSTEP_FREEZE` is `1` and `CI` is not set.
    ///
    /// # Panics
    ///
    /// On a failure, with the fix.
    #[track_caller]
    pub fn assert(&self) {
        let freezes = env::var_os("DAYSTEP_FREEZE").is_some_and(|on| on == "1")
            && env::var_os("CI").is_none();
        if let Err(failure) =
            (if freezes { self.freeze() } else { Ok(()) }).and_then(|()| self.check())
        {
            panic!("{failure}");
        }
    }

    /// Writes those files of today's format that do not exist yet.
    pub fn freeze(&self) -> Result<(), String> {
        let mut files = Vec::new();
        self.attempt(S::FORMAT, SCRIPT, &self.how_to_freeze(), |path| {
            let (world, recording) = play::<S>(path)?;
            let state = format!("{:#}\n", self.shape(&world)?);
            files = vec![
                (RECORDING, recording),
                (SAVE, save::to_bytes(&world, &[])?),
                (STATE, state.into()),
            ];
            Ok(())
        })?;
        files.into_iter().try_for_each(|(name, bytes)| {
            self.attempt(S::FORMAT, name, "Make the folder writable.", |path| {
                Ok(if path.exists() { Ok(()) } else { file::write(path, &bytes) }?)
            })
        })
    }

    /// Checks that each format's save loads, that its recording verifies and ends in that save, that
    /// the save plays on as its script does, and that today's stored shape is the frozen one.
    ///
    /// Files of an earlier [`RULES`](Simulation::RULES) need only load, since they may play otherwise.
    /// An error names the file at fault, and what would put it right.
    pub fn check(&self) -> Result<(), String> {
        (1..=S::FORMAT).rev().try_for_each(|format| self.check_format(format))
    }

    fn check_format(&self, format: u32) -> Result<(), String> {
        let raise = format!(
            "If what is stored has changed, raise FORMAT to {}, make `load` migrate format {format}, and run this test again.",
            u64::from(format) + 1
        );
        let (if_missing, fix) = if format == S::FORMAT {
            (self.how_to_freeze(), &*raise)
        } else {
            (format!("Restore it, or freeze it with the last build of format {format}."), MIGRATE)
        };
        for name in
            [SCRIPT, RECORDING, SAVE].into_iter().chain((format == S::FORMAT).then_some(STATE))
        {
            self.attempt(format, name, &if_missing, |path| ensure(path.exists(), "it is missing"))?;
        }
        let saved = self.attempt(format, SAVE, fix, |path| {
            let saved = save::read::<S>(path)?;
            ensure(saved.header.format == format, "it is of another format than its folder says")?;
            Ok(saved)
        })?;
        let (mut loaded, has_same_rules) = (saved.world, saved.header.rules == S::RULES);
        if format == S::FORMAT {
            self.attempt(format, STATE, fix, |path| {
                let frozen: Value = serde_json::from_slice(&fs::read(path)?)?;
                ensure_same(
                    "the stored state differs",
                    diff::values("", &frozen, &self.shape(&loaded)?),
                )
            })?;
        }
        self.attempt(format, RECORDING, fix, |path| {
            let recording = Recording::open(path)?;
            let report = recording.verify::<S>(&Options::default().paranoid(true))?;
            match report.divergence {
                _ if !has_same_rules => return Ok(()),
                Some(divergence) => return Err(divergence.to_string().into()),
                None => {}
            }
            let last = S::load(format, &recording.stored_state(report.last_tick)?.1)?;
            ensure(!report.is_cut && last.hash() == loaded.hash(), "it does not end in the save")?;
            if !report.shape.new_fields.is_empty() {
                // The save has only defaults in the new fields, and a play fills them in.
                let mut playback = Playback::<S>::recorded(recording)?;
                playback.seek(report.last_tick)?;
                loaded = S::reload(&playback.world().save())?;
            }
            Ok(())
        })?;
        if !has_same_rules {
            return Ok(());
        }
        self.attempt(format, SCRIPT, fix, |path| {
            let (mut played, _) = play::<S>(path)?;
            let stored = diff::values("state", &fields::stored(&loaded), &fields::stored(&played));
            ensure_same("it ends otherwise than the save", stored)?;
            (0..TICKS_PLAYED_ON).try_for_each(|_| {
                let events =
                    [&mut loaded, &mut played].map(|world| S::digest_events(&world.tick(&[])));
                ensure_same("it plays on otherwise than the save", diff::fields(&loaded, &played))?;
                ensure(events[0] == events[1], "it plays on with other events than the save")
            })
        })
    }

    fn shape(&self, world: &S) -> Outcome<Value> {
        let shape = view_of(fields::stored(world), &self.part)?;
        ensure(!shape.is_null(), "the stored state cannot be read: give the view a path `state`")?;
        Ok(shape)
    }

    fn how_to_freeze(&self) -> String {
        format!(
            "To freeze format {}, write {} so that it leaves no stored field at its default. Then run this test once \
             with DAYSTEP_FREEZE=1, outside CI, and commit the new files.",
            S::FORMAT,
            self.path(S::FORMAT, SCRIPT).display()
        )
    }

    fn path(&self, format: u32, name: &str) -> PathBuf {
        self.folder.join(format!("v{format}")).join(name)
    }

    fn attempt<T>(
        &self,
        format: u32,
        name: &str,
        fix: &str,
        work: impl FnOnce(&Path) -> Outcome<T>,
    ) -> Result<T, String> {
        let path = self.path(format, name);
        work(&path).map_err(|error| {
            let causes = std::iter::successors(Some(&*error), |&error| error.source());
            let problem = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
            format!("{}: {problem}\n{fix}", path.display())
        })
    }
}

/// Plays a script, whose expectations must hold, and gives its last state and its recording.
fn play<S: Simulation>(path: &Path) -> Outcome<(S, Vec<u8>)> {
    let script = Script::<S>::open(path)?;
    ensure(script.save_path().is_none(), "a frozen script cannot `load` a save")?;
    let mut world = script.start(None, &Value::Null)?;
    let (mut runner, mut recorder) =
        (Runner::new(script, &world, None)?, Recorder::new(Vec::new(), &world)?);
    while world.timeline().tick < runner.last_tick() {
        let step = runner.step(&mut world)?;
        recorder.record(&world, &step.commands, &step.events)?;
    }
    if let Some(failure) = runner.finish().failures.first() {
        return Err(failure.to_string().into());
    }
    let recording = recorder.finish(&world)?;
    Ok((world, recording))
}

fn ensure(holds: bool, problem: &str) -> Outcome {
    if holds { Ok(()) } else { Err(problem.into()) }
}

fn ensure_same(problem: &str, changes: Vec<diff::Change>) -> Outcome {
    if changes.is_empty() {
        return Ok(());
    }
    Err(format!("{problem} (frozen -> now)\n  {}", diff::table(&changes).join("\n  ")).into())
}
