//! One use of the command: its flags, the files that it has read and will write, and how it ends.

use std::any::Any;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use clap::ArgMatches;

use crate::terminal;
use daystep_replay::sync::lock;

/// How a command ended, which is its exit status. Bad input is usually an error instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// All is well.
    Passed = 0,
    /// An expectation, a snapshot or a comparison failed.
    Failed = 1,
    /// Some input was bad, and the command has already said which.
    BadInput = 2,
}

/// What a command does with a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Read,
    /// It is the save that `--load` names, which a later save may replace.
    Continued,
    /// It is an output that holds this kind of thing.
    Written(&'static str),
}

/// The command that is running. Clones share their list of files, and their warnings.
#[derive(Clone)]
pub struct Invocation {
    /// Whether standard output must hold JSON Lines, and nothing else.
    pub json: bool,
    flags: Arc<ArgMatches>,
    files: Arc<Mutex<Vec<(PathBuf, Role)>>>,
    /// Warnings that the command reports in its own way, instead of on standard error.
    kept: Option<Arc<Mutex<Vec<String>>>>,
    held: Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>,
}

impl Invocation {
    pub(crate) fn new(flags: ArgMatches) -> Self {
        let json = flags.get_flag("json");
        let (files, held) = Default::default();
        Self { json, flags: Arc::new(flags), files, kept: None, held }
    }

    /// All of the command's arguments.
    pub fn flags(&self) -> &ArgMatches {
        &self.flags
    }

    /// The value of the argument with this id, if the command has it and it was given.
    pub fn flag<T: Any + Clone + Send + Sync>(&self, id: &str) -> Option<&T> {
        self.flags.try_get_one(id).ok().flatten()
    }

    /// Makes a file an input, so that no output replaces it. Call it for every file that is read.
    pub fn reads(&self, path: &Path) {
        self.files().push((path.into(), Role::Read));
    }

    /// Keeps what one hook has read for another, as a map's script is kept for the observer that
    /// runs it. Each file that `test` plays has its own.
    pub fn hold(&self, value: Arc<dyn Any + Send + Sync>) {
        lock(&self.held).push(value);
    }

    /// What is [held](Self::hold) of one type, the latest first.
    pub fn held<T: Any + Send + Sync>(&self) -> Vec<Arc<T>> {
        lock(&self.held).iter().rev().filter_map(|it| Arc::clone(it).downcast().ok()).collect()
    }

    /// Warns the user. Under `test --strict`, the file being tested fails.
    pub fn warn(&self, message: impl Display) {
        match &self.kept {
            Some(kept) => lock(kept).push(message.to_string()),
            None => terminal::warn(message),
        }
    }

    /// Tells the user something that needs no action. `test` leaves these out.
    pub fn note(&self, message: impl Display) {
        if self.kept.is_none() {
            terminal::note(message);
        }
    }

    /// Runs `work`, and gives its warnings instead of printing them.
    pub(crate) fn keeping_warnings<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, Vec<String>) {
        let kept = Arc::default();
        let result =
            work(&Self { kept: Some(Arc::clone(&kept)), held: Arc::default(), ..self.clone() });
        (result, std::mem::take(&mut lock(&kept)))
    }

    pub(crate) fn files(&self) -> MutexGuard<'_, Vec<(PathBuf, Role)>> {
        lock(&self.files)
    }
}
