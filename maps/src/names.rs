//! Reads the files that name things: a map's `war3map.wts`, whose numbered strings other files
//! refer to as `TRIGSTR_12`, and the game's `HumanUnitStrings.txt` and its kin.

use std::collections::HashMap;

use daystep_replay::text;

/// Longer than any name, and short enough for config's texts in any alphabet.
const MAX_NAME_CHARS: usize = 200;

#[derive(Default)]
pub struct Names {
    /// The first line of each trigger string, since a name has no other.
    strings: HashMap<u32, String>,
    kinds: HashMap<String, String>,
}

impl Names {
    /// Takes `STRING 12`, any comments, and the text between a `{` line and a `}` line. Says how
    /// many strings there were.
    pub fn add_strings(&mut self, text: &str) -> usize {
        let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
        let mut lines = lines.map(str::trim).filter(|line| !line.is_empty());
        let mut count = 0;
        while let Some(number) = lines.find_map(|line| leading_number(line.strip_prefix("STRING")?))
        {
            lines.find(|line| line.starts_with('{'));
            let mut body = lines.by_ref().take_while(|line| !line.starts_with('}'));
            self.strings.insert(number, clipped(body.next().unwrap_or_default()));
            body.for_each(drop);
            count += 1;
        }
        count
    }

    /// Takes the `Name=` under each `[id]`, and says how many there were.
    pub fn add_kinds(&mut self, text: &str) -> usize {
        let (mut id, mut count) = (None, 0);
        for line in text.lines().map(str::trim) {
            if let Some(section) = line.strip_prefix('[') {
                id = section.strip_suffix(']');
            } else if let Some((key, name)) = line.split_once('=')
                && key.trim_end().eq_ignore_ascii_case("Name")
                && let Some(id) = id.take()
            {
                self.kinds.insert(id.into(), clipped(name.trim().trim_matches('"')));
                count += 1;
            }
        }
        count
    }

    pub fn of_kind(&self, id: &str) -> Option<&str> {
        self.kinds.get(id).map(String::as_str)
    }

    /// A name as the player reads it: looked up if it is a reference, and without colour codes.
    pub fn plain(&self, name: &str) -> String {
        let name = match name.strip_prefix("TRIGSTR_").and_then(leading_number) {
            Some(number) => self.strings.get(&number).cloned().unwrap_or_default(),
            None => clipped(name),
        };
        let mut parts = name.split('|');
        let mut plain = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.as_bytes() {
                [b'c' | b'C', ..] if part.is_char_boundary(9) => plain += &part[9..],
                [b'r' | b'R', ..] => plain += &part[1..],
                [b'n' | b'N', ..] => plain.extend([" ", &part[1..]]),
                _ => plain.extend(["|", part]),
            }
        }
        plain.trim().into()
    }
}

fn leading_number(text: &str) -> Option<u32> {
    text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn clipped(name: &str) -> String {
    text::clip(name, MAX_NAME_CHARS).into()
}
