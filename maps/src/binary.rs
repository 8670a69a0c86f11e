//! Reads the little-endian fields that the editor's binary files are made of. No count is
//! believed beyond what the rest of the file could hold.

use crate::notes::Remark;

pub struct Cursor<'a> {
    length: usize,
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { length: bytes.len(), rest: bytes }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Blames the place that has been reached.
    pub fn fault(&self, problem: &str) -> Remark {
        Remark::new(format!("at byte {}, {problem}", self.length - self.rest.len()))
    }

    pub fn take(&mut self, bytes: usize) -> Result<&'a [u8], Remark> {
        let (taken, rest) = self.rest.split_at_checked(bytes).ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Remark> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        Ok(*taken)
    }

    pub fn integer(&mut self) -> Result<i32, Remark> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn real(&mut self) -> Result<f32, Remark> {
        self.array().map(f32::from_le_bytes)
    }

    /// A text that ends with a zero.
    pub fn text(&mut self) -> Result<&'a [u8], Remark> {
        let end = self.rest.iter().position(|&byte| byte == 0).ok_or_else(|| self.cut_short())?;
        Ok(&self.take(end + 1)?[..end])
    }

    pub fn skip_texts(&mut self, count: usize) -> Result<(), Remark> {
        (0..count).try_for_each(|_| self.text().map(drop))
    }

    /// How many `things` follow, each of at least `least_bytes`.
    pub fn count(&mut self, things: &str, least_bytes: usize) -> Result<usize, Remark> {
        let count = self.integer()?;
        let fits = |&count: &usize| count <= self.rest.len() / least_bytes;
        usize::try_from(count).ok().filter(fits).ok_or_else(|| {
            self.fault(&format!("the file is damaged or cut short: it claims {count} {things}"))
        })
    }

    pub fn skip_list(&mut self, things: &str, bytes_each: usize) -> Result<(), Remark> {
        let count = self.count(things, bytes_each)?;
        self.take(count * bytes_each).map(drop)
    }

    pub fn magic(&mut self, magic: &[u8; 4], file: &str) -> Result<(), Remark> {
        self.rest = self.rest.strip_prefix(magic).ok_or_else(|| {
            Remark::new(format!("this is not {file}, which starts with `{}`", id(*magic)))
        })?;
        Ok(())
    }

    fn cut_short(&self) -> Remark {
        self.fault("the file is damaged or cut short")
    }
}

/// A four-character id, such as `hfoo`. Each byte is a character, so no two ids come out alike.
pub fn id(bytes: [u8; 4]) -> String {
    bytes.map(char::from).iter().collect()
}

/// The error for a format that a later editor wrote, or for damage that looks like one.
pub fn unknown_format(version: i32, known: &str) -> Remark {
    Remark::new(format!("it is damaged or has format {version}, and daystep reads {known}"))
}
