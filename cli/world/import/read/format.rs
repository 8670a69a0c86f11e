//! Tells what a file is. Its content decides, and its name only where the content says nothing,
//! so that a damaged file still reaches the reader that can say what is wrong with it.

use daystep_replay::text;

use super::script::Dialect;
use super::{MAX_FILE_BYTES, misc};

pub enum Format {
    Archive,
    Mdx,
    Mdl(String),
    Table(String),
    Script(String, Dialect),
    Strings(String),
    Misc(String),
    Unknown,
}

impl Format {
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        if bytes.starts_with(b"MDLX") {
            return Self::Mdx;
        }
        // An archive starts at a multiple of 512 bytes, behind a map's header or anything else.
        if bytes.starts_with(b"HM3W") || bytes.chunks(512).any(|at| at.starts_with(b"MPQ\x1a")) {
            return Self::Archive;
        }
        let text = if bytes.len() <= MAX_FILE_BYTES { text::decode(bytes) } else { "\0".into() };
        let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        let first = lines.find(|line| !line.is_empty()).unwrap_or_default().to_ascii_lowercase();
        let has_line = |start| text.lines().any(|line| line.trim_start().starts_with(start));
        match extension.as_str() {
            _ if first.starts_with("id;") => Self::Table(text),
            _ if first.split('{').next().map(str::trim) == Some("version") => Self::Mdl(text),
            "j" if has_line("endfunction") => Self::Script(text, Dialect::Jass),
            // Lua may quote JASS in a comment.
            _ if text.contains("function main(") => Self::Script(text, Dialect::Lua),
            "lua" if !text.contains("function main takes") => Self::Script(text, Dialect::Lua),
            _ if has_line("endfunction") => Self::Script(text, Dialect::Jass),
            _ if first.starts_with('[') && misc::is_misc(&text) => Self::Misc(text),
            _ if first.starts_with("stringlist") || has_line("TIME_OF_DAY_") => Self::Strings(text),
            "w3x" | "w3m" | "w3n" | "mpq" => Self::Archive,
            "mdx" => Self::Mdx,
            "mdl" => Self::Mdl(text),
            "slk" => Self::Table(text),
            "j" | "lua" => Self::Script(text, Dialect::Jass),
            "fdf" => Self::Strings(text),
            _ if !first.is_empty() && misc::is_misc(&text) => Self::Misc(text),
            _ if file_name(name).to_ascii_lowercase().contains("misc") => Self::Misc(text),
            _ => Self::Unknown,
        }
    }
}

/// The last part of a path, with either kind of slash.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
