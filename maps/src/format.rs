//! Tells what a file is. Its content decides, and its name only where the content says nothing,
//! so that a damaged file still reaches the reader that can say what is wrong with it.

use daystep_replay::text;

use crate::objects::Class;
use crate::{MAX_FILE_BYTES, misc};

pub enum Format {
    Archive,
    Replay,
    Mdx,
    Info,
    Terrain,
    Placed,
    Objects(Class),
    TriggerStrings,
    UnitNames,
    Mdl(String),
    Table(String),
    Script(String, Dialect),
    Tooltips(String),
    Misc(String),
    Unknown,
}

/// The language of a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Jass,
    Lua,
}

/// What a file is to its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A packed map, or another archive.
    Map,
    /// One of the files that only a map has, such as its script or its object data.
    MapPart,
    /// A table, a Misc file, a list of the game's strings or a model.
    GameData,
    /// A replay or a saved game of Warcraft III. Adding one gives an error that explains it.
    Replay,
}

impl FileKind {
    /// The kind of a file that is surely no daystep script. Its first few kilobytes will do.
    ///
    /// A daystep script may be called `intro.j` or `misc.txt`, so such a name is not enough.
    pub fn of(name: &str, start: &[u8]) -> Option<Self> {
        let is_code = |text: &str| {
            ["function ", "globals", "local ", "endfunction"]
                .iter()
                .any(|word| has_line(text, word))
                || file_name(name).to_ascii_lowercase().starts_with("war3map.")
        };
        Some(match Format::of(name, start) {
            Format::Archive => Self::Map,
            Format::Replay => Self::Replay,
            Format::Script(text, _) if !is_code(&text) => return None,
            Format::Misc(text) if !misc::has_section(&text) => return None,
            Format::Unknown => return None,
            Format::Script(..) | Format::Info | Format::Terrain | Format::Placed => Self::MapPart,
            Format::Objects(_) | Format::TriggerStrings => Self::MapPart,
            Format::Mdx | Format::Mdl(_) | Format::Table(_) | Format::Misc(_) => Self::GameData,
            Format::UnitNames | Format::Tooltips(_) => Self::GameData,
        })
    }

    /// A noun for messages, which may follow "a".
    pub fn name(self) -> &'static str {
        match self {
            Self::Map => "map",
            Self::MapPart => "part of a map",
            Self::GameData => "file of Warcraft III data",
            Self::Replay => "Warcraft III replay",
        }
    }
}

impl Format {
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let name = file_name(name).to_ascii_lowercase();
        let extension = name.rsplit('.').next().unwrap_or_default();
        match extension {
            _ if bytes.starts_with(b"Warcraft III recorded game\x1a") => Self::Replay,
            _ if bytes.starts_with(b"MDLX") => Self::Mdx,
            _ if bytes.starts_with(b"W3E!") => Self::Terrain,
            // The doodads' file starts in the same way.
            _ if bytes.starts_with(b"W3do") && name != "war3map.doo" => Self::Placed,
            _ if is_archive(bytes) => Self::Archive,
            "w3g" => Self::Replay,
            "w3e" => Self::Terrain,
            "doo" if name.contains("units") => Self::Placed,
            "w3i" => Self::Info,
            "w3u" => Self::Objects(Class::Units),
            "w3a" => Self::Objects(Class::Abilities),
            "wts" => Self::TriggerStrings,
            _ if name.ends_with("unitstrings.txt") => Self::UnitNames,
            _ if bytes.len() > MAX_FILE_BYTES => Self::of_text(&name, extension, "\0".into()),
            _ => Self::of_text(&name, extension, text::decode(bytes)),
        }
    }

    fn of_text(name: &str, extension: &str, text: String) -> Self {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        let first = lines.find(|line| !line.is_empty()).unwrap_or_default().to_ascii_lowercase();
        let has_line = |start| has_line(&text, start);
        match extension {
            _ if first.starts_with("id;") => Self::Table(text),
            _ if first.split('{').next().map(str::trim) == Some("version") => Self::Mdl(text),
            "j" if has_line("endfunction") => Self::Script(text, Dialect::Jass),
            // Lua may quote JASS in a comment.
            _ if text.contains("function main(") => Self::Script(text, Dialect::Lua),
            "lua" if !text.contains("function main takes") => Self::Script(text, Dialect::Lua),
            _ if has_line("endfunction") => Self::Script(text, Dialect::Jass),
            _ if first.starts_with('[') && misc::is_misc(&text) => Self::Misc(text),
            _ if first.starts_with("stringlist") || has_line("TIME_OF_DAY_") => {
                Self::Tooltips(text)
            }
            "w3x" | "w3m" | "w3n" | "mpq" => Self::Archive,
            "mdx" => Self::Mdx,
            "mdl" => Self::Mdl(text),
            "slk" => Self::Table(text),
            "j" | "lua" => Self::Script(text, Dialect::Jass),
            "fdf" => Self::Tooltips(text),
            _ if !first.is_empty() && misc::is_misc(&text) => Self::Misc(text),
            _ if name.contains("misc") => Self::Misc(text),
            _ => Self::Unknown,
        }
    }
}

/// An archive starts at a multiple of 512 bytes, behind a map's header or anything else.
fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"HM3W") || bytes.chunks(512).any(|at| at.starts_with(b"MPQ\x1a"))
}

fn has_line(text: &str, start: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(start))
}

/// The last part of a path, with either kind of slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
