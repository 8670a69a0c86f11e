//! The one guard on output files. A command reads all of its inputs first, and then asks here
//! before it writes.

use std::fs::File;
use std::io::Read;
use std::iter::successors;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use daystep_replay::file::{self, Kind, Output};
use daystep_replay::script::Script;
use daystep_replay::text;
use same_file::Handle;

use crate::game::Game;
use crate::input::{has_extension, is_stdin};
use crate::invocation::{Invocation, Role};

/// The ids of the arguments that name an output. A command that has one also has `--force`.
pub const ARGUMENTS: [&str; 5] = ["output", "record", "save", "junit", "html"];

/// A file's kind is told from this much of its start.
const SAMPLE_BYTES: u64 = 64 << 10;

/// What an output holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Script,
    Save,
    Recording,
    Snapshot,
    /// A page or a JUnit report, which can be made again.
    Report,
}

impl Content {
    fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Save => "save",
            Self::Recording => "recording",
            Self::Snapshot => "snapshot",
            Self::Report => "report",
        }
    }
}

/// Refuses an output that is an input or another output under any name, or that would replace
/// someone's work of another kind.
///
/// Only ordinary files can be lost this way, so `/dev/null` may be named twice.
pub fn guard<G: Game>(path: &Path, content: Content, call: &Invocation) -> Result<()> {
    claim(path, content, call)?;
    match kind_of::<G>(path).filter(|_| call.flag("force") != Some(&true)) {
        Some(found) if found != content.name() => bail!(
            "{} is a {found}, and writing would replace it with a {}; choose another name, or give \
             --force",
            path.display(),
            content.name()
        ),
        _ => Ok(()),
    }
}

/// Guards an output and opens it. It takes its place when it is committed.
pub fn create<G: Game>(path: &Path, content: Content, call: &Invocation) -> Result<Output> {
    guard::<G>(path, content, call)?;
    Output::create(path).map_err(file::Error::Write).with_context(|| path.display().to_string())
}

fn claim(path: &Path, content: Content, call: &Invocation) -> Result<()> {
    ensure!(!is_stdin(path), "`-` is standard input; name a file to write, or /dev/stdout");
    let (mut files, own, name) = (call.files(), Role::Written(content.name()), path.display());
    let same = files.iter().filter(|(other, role)| *role != own && is_same_file(other, path));
    let roles: Vec<_> = same.map(|&(_, role)| role).collect();
    if roles.iter().any(|role| matches!(role, Role::Written(_))) {
        bail!("{name} is named for two outputs; give each its own name");
    }
    ensure!(
        roles.is_empty() || (content == Content::Save && roles.contains(&Role::Continued)),
        "{name} is also an input, and writing would replace it; choose another name"
    );
    files.push((path.into(), own));
    Ok(())
}

/// What a file holds, if that is worth keeping. Its content decides, and else its name, so that a
/// script with a mistake in it is safe too.
fn kind_of<G: Game>(path: &Path) -> Option<&'static str> {
    let mut sample = Vec::new();
    // Opening a pipe would wait for its other end.
    File::open(path.is_file().then_some(path)?)
        .ok()?
        .take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .ok()?;
    let text = text::decode(&sample);
    let content = match Kind::of(&sample) {
        Some(Kind::Recording) => Content::Recording,
        Some(_) => Content::Save,
        None if text.trim().is_empty() || is_report(&text) => return None,
        None if has_extension(path, &["daysnap"]) => Content::Snapshot,
        None if has_extension(path, &["day", "jsonl"]) => Content::Script,
        None if let Some(kind) = G::file_kind(path) => return Some(kind),
        None if starts_as_a_script::<G>(&text) => Content::Script,
        // What is left of one whose start has been lost.
        None if sample[0] == 0 && has_extension(path, &["dayrec"]) => Content::Recording,
        None if sample[0] == 0 && has_extension(path, &["daysave"]) => Content::Save,
        None => return None,
    };
    Some(content.name())
}

fn is_report(text: &str) -> bool {
    ["<?xml", "<!doctype html", "<!DOCTYPE html"].iter().any(|start| text.starts_with(start))
}

fn starts_as_a_script<G: Game>(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| Script::<G>::parse(Path::new(""), line, |_| Ok(Vec::new())).is_ok())
}

fn is_same_file(other: &Path, output: &Path) -> bool {
    // Opening a pipe to compare it would wait for its other end.
    match (output.is_file(), is_stdin(other)) {
        (true, true) => {
            Handle::stdin().is_ok_and(|stdin| Handle::from_path(output).ok() == Some(stdin))
        }
        (true, false) => other.is_file() && same_file::is_same_file(other, output).unwrap_or(false),
        (false, _) => !output.exists() && place(output).is_some_and(|at| place(other) == Some(at)),
    }
}

/// Where a file that does not exist yet would be made, which a link may say.
fn place(path: &Path) -> Option<PathBuf> {
    // A longer chain is a loop, which the system refuses in its turn.
    const MAX_LINKS: usize = 64;
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let path = successors(std::path::absolute(path).ok(), follow).take(MAX_LINKS).last()?;
    let (folder, name) = (path.parent()?.canonicalize().ok()?, path.file_name()?);
    // As these systems are usually set up, `A` and `a` are one file.
    Some(match cfg!(any(windows, target_os = "macos")) {
        true => folder.join(name.to_string_lossy().to_lowercase()),
        false => folder.join(name),
    })
}
