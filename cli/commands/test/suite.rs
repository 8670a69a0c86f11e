//! Which files to test, in an order that is the same on every machine.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::snapshot::{is_snapshot, snapshot_path};
use crate::input::has_extension;

const EXTENSIONS: [&str; 4] = ["day", "jsonl", "dayrec", "daysnap"];

/// The files named, and the scripts and recordings in the folders named. What cannot be read is
/// listed too, so that it fails as a test and is not passed over. Snapshots with no script come last.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() { files.extend(search(path)) } else { files.push(path.clone()) }
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    ensure!(
        !files.iter().all(|file| is_snapshot(file)),
        "found no .day, .jsonl or .dayrec file in {}",
        names.join(", ")
    );
    files.sort_by(|a, b| (is_snapshot(a), a).cmp(&(is_snapshot(b), b)));
    let scripts = files.iter().filter(|file| !has_extension(file, &["dayrec", "daysnap"]));
    let claimed: HashSet<_> = scripts.map(|script| snapshot_path(script)).collect();
    files.retain(|file| !claimed.contains(file));
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn search(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_shown);
    entries.filter_map(|entry| match entry {
        Ok(entry) => {
            (entry.file_type().is_file() && is_test(entry.path())).then(|| entry.into_path())
        }
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => error.path().filter(|path| path.is_dir() || is_test(path)).map(Into::into),
    })
}

fn is_test(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS)
}
