//! Gathers files into one config and one list of commands. A later file overrides an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use daystep_replay::NameCounts;
use daystep_sim::Command;
use serde_json::{Map, Value};

use super::archive::Archive;
use super::format::Format;
use super::tables::Tables;
use super::{MAX_FILE_BYTES, Message, Notes, Remark, misc, model, script, strings};
use crate::words::{counted, excerpt};

#[derive(Default)]
pub struct Import {
    day: Map<String, Value>,
    hud: Map<String, Value>,
    tables: Tables,
    models: BTreeMap<String, Value>,
    pub(super) commands: Vec<Command>,
    trigger_names: NameCounts,
    any_known: bool,
    /// What was taken and passed over so far, for the caller to drain.
    pub messages: Vec<Message>,
}

pub struct Imported {
    /// The sections of config that the files set.
    pub config: Map<String, Value>,
    pub commands: Vec<Command>,
}

impl Import {
    /// Adds a file of any kind. `name` is for messages, and names a model.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        match Format::of(name, bytes) {
            Format::Archive => {
                let archive = Archive::open(bytes).map_err(|problem| format!("{name}: {problem}"));
                self.add_map(name, &mut archive?)
            }
            format => self.add_as(format, name, bytes),
        }
    }

    /// Adds a file of a map, which may not be a map again.
    pub(super) fn add_plain(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        self.add_as(Format::of(name, bytes), name, bytes)
    }

    pub fn finish(&mut self) -> Result<Imported, String> {
        if !self.any_known {
            return Err("no file holds map data: `import` reads maps, Misc files, SLK tables, \
                        GlobalStrings.fdf, models, and JASS or Lua map scripts"
                .into());
        }
        let (abilities, kinds) = self.tables.finish(&mut self.messages)?;
        for path in self.models_named(0) {
            if !self.models.contains_key(&model::name(&path)) {
                let path = excerpt(&path);
                self.note(format!("no file holds the model {path}, so a fixed light stands in"));
            }
        }
        let sections = [
            ("day", std::mem::take(&mut self.day)),
            ("hud", std::mem::take(&mut self.hud)),
            ("abilities", abilities),
            ("kinds", kinds),
            ("models", std::mem::take(&mut self.models).into_iter().collect()),
        ];
        let sections = sections.into_iter().filter(|(_, section)| !section.is_empty());
        let config = sections.map(|(name, section)| (name.into(), section.into())).collect();
        Ok(Imported { config, commands: std::mem::take(&mut self.commands) })
    }

    fn add_as(&mut self, format: Format, name: &str, bytes: &[u8]) -> Result<(), String> {
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(format!("{name}: it is no archive, and is over the limit of {limit} MiB"));
        }
        let mut notes = Notes::default();
        match self.read(format, name, bytes, &mut notes).map_err(|fault| fault.in_file(name))? {
            Some(taken) => {
                self.any_known = true;
                self.note(format!("{name}: took {taken}"));
            }
            None => self.warn(format!("{name}: passed over, since it is not map data")),
        }
        self.messages.extend(notes.in_file(name));
        Ok(())
    }

    /// Says what it took, if the file is of a known kind.
    fn read(
        &mut self,
        format: Format,
        name: &str,
        bytes: &[u8],
        notes: &mut Notes,
    ) -> Result<Option<String>, Remark> {
        Ok(Some(match format {
            Format::Misc(text) => set(&mut self.day, "day", misc::read(&text, notes)?),
            Format::Strings(text) => set(&mut self.hud, "hud", strings::read(&text, notes)?),
            Format::Table(text) => self.tables.add(name, &text, notes)?,
            Format::Mdx => self.add_model(name, model::read_mdx(bytes, notes)?)?,
            Format::Mdl(text) => self.add_model(name, model::read_mdl(&text, notes)?)?,
            Format::Script(text, dialect) => {
                let commands = script::read(&text, dialect, &mut self.trigger_names, notes)?;
                let taken = counted(commands.len(), "command");
                self.commands.extend(commands);
                taken
            }
            Format::Archive | Format::Unknown => return Ok(None),
        }))
    }

    fn add_model(&mut self, path: &str, entry: Value) -> Result<String, Remark> {
        let name = model::name(path);
        if name.is_empty() || name == "-" || name.len() > super::MAX_NAME_BYTES {
            return Err(Remark::new("a model is named after its file, in 1 to 64 bytes"));
        }
        let taken = format!("models.{name}");
        self.models.insert(name, entry);
        Ok(taken)
    }

    /// The paths of the models that the commands name, from the command at `start` on.
    pub(super) fn models_named(&self, start: usize) -> BTreeSet<String> {
        let paths = self.commands[start..].iter().filter_map(|command| match command {
            Command::SetDayNightModels { terrain, unit } => Some([terrain, unit]),
            _ => None,
        });
        paths.flatten().filter(|path| !path.is_empty()).map(ToString::to_string).collect()
    }

    pub(super) fn note(&mut self, text: String) {
        self.messages.push(Message::Note(text));
    }

    pub(super) fn warn(&mut self, text: String) {
        self.messages.push(Message::Warning(text));
    }
}

/// Lays `keys` over `section`, and lists them.
fn set(section: &mut Map<String, Value>, name: &str, keys: Map<String, Value>) -> String {
    let paths: Vec<_> = keys.keys().map(|key| format!("{name}.{key}")).collect();
    section.extend(keys);
    if paths.is_empty() {
        format!("nothing, since it sets no `{name}` key")
    } else {
        paths.join(", ")
    }
}
