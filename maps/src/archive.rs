//! Takes files out of a map or one of the game's archives by name, so a missing listfile does not
//! matter.

use std::io::{self, Cursor, Read, Seek};

use wc3::mpq::{self, ReadMode, ReadOptions};

use crate::MAX_FILE_BYTES;
use crate::notes::Error;

/// Protectors put false headers before the true one. Each costs a pass over the file.
const MAX_HEADERS: usize = 32;

/// The files of a map or of the game, packed or not.
///
/// A path has `/` between folders, and matches in any letter case.
pub trait Files {
    /// The file at `path`, if there is one. One over [`MAX_FILE_BYTES`] should be an error.
    fn get(&mut self, path: &str) -> io::Result<Option<Vec<u8>>>;

    /// Whether there is a file at `path`.
    fn has(&mut self, path: &str) -> bool;
}

trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// An MPQ archive: a `.w3x`, a `.w3m`, or the classic game's `War3x.mpq` and its kin.
pub struct Archive<'a>(mpq::Archive<Box<dyn Source + 'a>>);

impl<'a> Archive<'a> {
    /// Opens a map, which may be protected. `name` is for errors.
    pub fn from_bytes(name: &str, bytes: &'a [u8]) -> Result<Self, Error> {
        let headers = (0..).step_by(512).zip(bytes.chunks(512));
        let headers = headers.filter(|(_, sector)| sector.starts_with(b"MPQ")).take(MAX_HEADERS);
        let last_header = headers.last().map_or(0, |(offset, _)| offset);
        Self::open(Box::new(Cursor::new(bytes)), last_header).map_err(|why| {
            Error(format!("{name}: the map archive is damaged or cut short ({why})"))
        })
    }

    /// Opens one of the game's archives, and reads no more of it than is asked for.
    pub fn from_reader(name: &str, reader: impl Read + Seek + 'a) -> Result<Self, Error> {
        Self::open(Box::new(reader), 512 * MAX_HEADERS as u64)
            .map_err(|why| Error(format!("{name}: it is no archive, or a damaged one ({why})")))
    }

    fn open(source: Box<dyn Source + 'a>, last_header: u64) -> Result<Self, mpq::Error> {
        let options = ReadOptions {
            max_header_search_bytes: last_header,
            // Protectors break the header and tables in ways that the game forgives.
            mode: ReadMode::Permissive,
            // Optimisers use huge sectors; no more is allocated than the file in them needs.
            max_sector_size: u32::MAX,
            max_file_size: MAX_FILE_BYTES as u32,
            ..ReadOptions::default()
        };
        mpq::Archive::with_options(source, options).map(Self)
    }
}

impl Files for Archive<'_> {
    fn get(&mut self, path: &str) -> io::Result<Option<Vec<u8>>> {
        let problem = match self.0.read_file(path) {
            Ok(bytes) => return Ok(Some(bytes)),
            Err(mpq::Error::FileNotFound | mpq::Error::InvalidName) => return Ok(None),
            Err(mpq::Error::LimitExceeded("file size")) => {
                format!("it unpacks to more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
            Err(error) => format!("it cannot be unpacked ({error})"),
        };
        Err(io::Error::other(problem))
    }

    fn has(&mut self, path: &str) -> bool {
        self.0.index().find(path, 0, 0).is_some()
    }
}
