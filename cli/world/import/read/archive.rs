//! Takes files out of a `.w3x` or `.w3m` by name, so a missing listfile does not matter.

use std::io::Cursor;

use wc3::mpq::{self, ReadMode, ReadOptions};

use super::{MAX_FILE_BYTES, MapFiles};

/// Protectors put false headers before the true one. Each costs a pass over the file.
const MAX_HEADERS: usize = 32;

pub struct Archive<'a>(mpq::Archive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let headers = (0..).step_by(512).zip(bytes.chunks(512));
        let headers = headers.filter(|(_, sector)| sector.starts_with(b"MPQ")).take(MAX_HEADERS);
        let options = ReadOptions {
            max_header_search_bytes: headers.last().map_or(0, |(offset, _)| offset),
            // Protectors break the header and tables in ways that the game forgives.
            mode: ReadMode::Permissive,
            // Optimisers use huge sectors; no more is allocated than the file in them needs.
            max_sector_size: u32::MAX,
            max_file_size: MAX_FILE_BYTES as u32,
            ..ReadOptions::default()
        };
        mpq::Archive::with_options(Cursor::new(bytes), options)
            .map(Self)
            .map_err(|error| format!("the map archive is damaged or cut short ({error})"))
    }
}

impl MapFiles for Archive<'_> {
    fn get(&mut self, path: &str) -> Result<Option<Vec<u8>>, String> {
        match self.0.read_file(path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(mpq::Error::FileNotFound | mpq::Error::InvalidName) => Ok(None),
            Err(mpq::Error::LimitExceeded("file size")) => {
                Err(format!("it unpacks to more than the limit of {} MiB", MAX_FILE_BYTES >> 20))
            }
            Err(error) => Err(format!("it cannot be unpacked ({error})")),
        }
    }

    fn has(&mut self, path: &str) -> bool {
        self.0.index().find(path, 0, 0).is_some()
    }
}
