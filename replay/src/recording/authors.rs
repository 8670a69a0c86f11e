//! Who sent each command of a chunk, stored as runs of commands that have one author.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::MessagePack;

/// The name of whoever sent a command. It is kept beside the command, and no hash covers it.
pub type Author = Arc<str>;

/// An author's number, from 1, or 0 for nobody; and how many commands in a row are theirs.
type Run = (u32, u64);

#[derive(Default)]
pub(super) struct Writer {
    numbers: BTreeMap<Author, u32>,
    runs: Vec<Run>,
}

impl Writer {
    /// Adds a tick's commands. Those past the end of `authors` have none.
    pub fn push(&mut self, authors: &[Option<Author>], commands: usize) {
        let authors = &authors[..authors.len().min(commands)];
        for run in authors.chunk_by(|a, b| a == b) {
            let next = self.numbers.len() as u32 + 1;
            let number =
                run[0].as_ref().map_or(0, |name| *self.numbers.entry(name.clone()).or_insert(next));
            self.push_run(number, run.len());
        }
        self.push_run(0, commands - authors.len());
    }

    fn push_run(&mut self, number: u32, count: usize) {
        match self.runs.last_mut() {
            Some((last, total)) if *last == number => *total += count as u64,
            _ if count > 0 => self.runs.push((number, count as u64)),
            _ => {}
        }
    }

    /// The section, or `None` if no command has an author.
    pub fn finish(self) -> Option<Vec<u8>> {
        let mut names = Vec::from_iter(self.numbers.keys().map(|name| &**name));
        names.sort_by_key(|&name| self.numbers[name]);
        (!names.is_empty()).then(|| MessagePack::pack(&(names, &self.runs)))
    }
}

#[derive(Default)]
pub(super) struct Reader {
    /// By number.
    names: Vec<Option<Author>>,
    /// Those that are left, with the next one last.
    runs: Vec<Run>,
}

impl Reader {
    /// Gives `None` for a section that is malformed.
    pub fn parse(section: &[u8]) -> Option<Self> {
        let (names, mut runs): (Vec<String>, Vec<Run>) = MessagePack::unpack(section).ok()?;
        runs.reverse();
        let is_sound = runs.iter().all(|&(number, _)| number as usize <= names.len());
        let names = names.into_iter().map(|name| Some(name.into()));
        is_sound.then(|| Self { names: [None].into_iter().chain(names).collect(), runs })
    }

    /// Puts the authors of the next `commands` commands in `out`, or empties it if none has one.
    pub fn take(&mut self, commands: usize, out: &mut Vec<Option<Author>>) {
        out.clear();
        while out.len() < commands
            && let Some((number, left)) = self.runs.last_mut()
        {
            let count = (*left).min((commands - out.len()) as u64);
            out.resize(out.len() + count as usize, self.names[*number as usize].clone());
            *left -= count;
            self.runs.pop_if(|&mut (_, left)| left == 0);
        }
        out.resize(if out.iter().any(Option::is_some) { commands } else { 0 }, None);
    }
}
