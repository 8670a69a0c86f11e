//! One open file that many readers share, each at a place of its own.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use crate::file::Error;
use crate::file::block::{self, FRAME_BYTES, Frame, Tag};
use crate::sync::lock;

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A place of its own in a shared source.
#[derive(Clone)]
pub(crate) struct Cursor {
    source: Arc<Mutex<dyn Source>>,
    position: u64,
    /// Where reading stops, even if the source has grown since.
    pub length: u64,
}

impl Cursor {
    pub fn new(source: impl Read + Seek + Send + 'static) -> Result<Self, Error> {
        Self { source: Arc::new(Mutex::new(source)), position: 0, length: 0 }.measured()
    }

    /// The same place, in all that the source holds now.
    pub fn measured(&self) -> Result<Self, Error> {
        let mut source = lock(&self.source);
        Ok(Self { length: source.seek(SeekFrom::End(0)).map_err(Error::Read)?, ..self.clone() })
    }

    /// The offset of the first whole frame from `offset` on, or else of the end.
    pub fn find_frame(&self, mut offset: u64) -> Result<u64, Error> {
        const WINDOW_BYTES: u64 = 1 << 12;
        let mut window = Vec::new();
        while offset < self.length {
            window.clear();
            let mut rest = self.at(offset).take(WINDOW_BYTES + FRAME_BYTES as u64 - 1);
            rest.read_to_end(&mut window).map_err(Error::Read)?;
            let is_frame =
                |bytes: &[u8; _]| Tag::of(bytes[0]).is_some() && Frame::parse(bytes, 0).is_ok();
            if let Some(at) = window.array_windows().position(is_frame) {
                return Ok(offset + at as u64);
            }
            offset += WINDOW_BYTES;
        }
        Ok(self.length)
    }

    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    pub fn blocks_at(&self, offset: u64) -> block::Reader<Self> {
        block::Reader::resume(self.at(offset), offset)
    }

    /// Moves past a block without reading it.
    pub fn step_over(&mut self, frame: Frame) {
        self.position = frame.end();
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.position);
        if left == 0 {
            return Ok(0);
        }
        // Every read seeks first, so one that panicked has left nothing that matters.
        let mut source = lock(&self.source);
        source.seek(SeekFrom::Start(self.position))?;
        let count = (&mut *source).take(left).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
