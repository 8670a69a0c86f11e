//! Reads the importer's files from disk, within limits, and finds them in an unpacked map.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::read::{MAX_FILE_BYTES, MapFiles};

/// All of a file, or of standard input for `-`, unless it has more than `limit` bytes.
pub fn load(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        if file.metadata()?.len() > limit as u64 {
            return Err(too_large());
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}

/// An unpacked map. A path is matched against listings, so letter case does not matter and a `..`
/// in a script leads nowhere.
pub struct Folder {
    root: PathBuf,
    /// The entries of each folder seen so far, by their lower-case names.
    listings: HashMap<PathBuf, HashMap<String, PathBuf>>,
}

impl Folder {
    pub fn open(root: &Path) -> io::Result<Self> {
        Ok(Self { root: root.into(), listings: HashMap::from([(root.into(), list(root)?)]) })
    }

    fn find(&mut self, path: &str) -> Option<PathBuf> {
        let found = path.split('/').try_fold(self.root.clone(), |folder, name| {
            let listing = self.listings.entry(folder);
            let listing = listing.or_insert_with_key(|folder| list(folder).unwrap_or_default());
            listing.get(&name.to_lowercase()).cloned()
        });
        found.filter(|path| path.is_file())
    }
}

impl MapFiles for Folder {
    fn get(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let bytes = self.find(path).map(|path| load(&path, MAX_FILE_BYTES));
        bytes.transpose().map_err(|error| error.to_string())
    }

    fn has(&mut self, path: &str) -> bool {
        self.find(path).is_some()
    }
}

fn list(folder: &Path) -> io::Result<HashMap<String, PathBuf>> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    // Of two names that differ only in case, the same one must win on every machine.
    entries.sort_by_key(|entry| entry.file_name());
    let lower = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    Ok(entries.iter().map(|entry| (lower(entry), entry.path())).collect())
}
