//! Finds the game's own data, which `--data` or `DAYSTEP_DATA` names.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use daystep_maps::{Archive, Files};

use super::disk::Folder;
use crate::invocation::Invocation;

const VARIABLE: &str = "DAYSTEP_DATA";

/// The classic game's archives. A file in one hides that of the same name in those after it.
const ARCHIVES: [&str; 5] =
    ["War3Patch.mpq", "War3xLocal.mpq", "War3x.mpq", "War3Local.mpq", "War3.mpq"];

/// The data and its name, if the user has named any.
pub fn open(call: &Invocation) -> Result<Option<(String, Box<dyn Files>)>> {
    let from_environment = || std::env::var_os(VARIABLE).filter(|path| !path.is_empty());
    let (path, origin) = match call.flag::<PathBuf>("data") {
        Some(path) => (path.clone(), "--data"),
        None if let Some(path) = from_environment() => (path.into(), VARIABLE),
        None => return Ok(None),
    };
    let name = path.display().to_string();
    let layers = layers(&path, call).with_context(|| format!("cannot read {origin} {name}"))?;
    Ok(Some((name.trim_end_matches(['/', '\\']).into(), Box::new(Layers(layers)))))
}

fn layers(path: &Path, call: &Invocation) -> Result<Vec<Box<dyn Files>>> {
    let archive = |path: &Path| -> Result<Box<dyn Files>> {
        ensure!(path.metadata()?.is_file(), "it is neither a folder nor an archive");
        call.reads(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Box::new(Archive::from_reader(&name, BufReader::new(File::open(path)?))?))
    };
    if !path.is_dir() {
        return Ok(vec![archive(path)?]);
    }
    let mut folder = Folder::open(path, Some(call))?;
    let archives: Vec<_> = ARCHIVES.iter().filter_map(|name| folder.find(name)).collect();
    let extracted: Box<dyn Files> = Box::new(folder);
    [Ok(extracted)].into_iter().chain(archives.iter().map(|path| archive(path))).collect()
}

/// Each file comes from the first layer that has it.
struct Layers(Vec<Box<dyn Files>>);

impl Files for Layers {
    fn get(&mut self, path: &str) -> io::Result<Option<Vec<u8>>> {
        self.0.iter_mut().find_map(|layer| layer.get(path).transpose()).transpose()
    }

    fn has(&mut self, path: &str) -> bool {
        self.0.iter_mut().any(|layer| layer.has(path))
    }
}
