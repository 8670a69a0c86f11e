//! `daystep import`: Warcraft III map data in, a script of plain config and commands out.

mod disk;
mod read;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, ensure};
use daystep_replay::script::spell;
use daystep_replay::{flat, text};
use serde_json::{Value, json};

use self::read::{Import, Imported, MAX_FILE_BYTES, Message, Notes};
use crate::invocation::{Invocation, Outcome};
use crate::terminal;

const MAX_ARCHIVE_BYTES: usize = 1 << 30;

/// The longest line that a script may have.
const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Maps (.w3x, .w3m or unpacked), Misc files, SLK tables, GlobalStrings.fdf, day/night models
    /// (.mdx, .mdl) and map scripts (JASS, Lua). Later files override earlier ones
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, call: &Invocation) -> anyhow::Result<Outcome> {
        let mut import = Import::default();
        let imported = (self.files.iter().try_for_each(|path| add(&mut import, path)))
            .and_then(|()| import.finish().map_err(Error::msg));
        import.messages.into_iter().for_each(say);
        // Nothing is printed until all is read, so a failure leaves no script that looks whole.
        let script = script(imported?, call.json)?;
        terminal::print(|out| out.write_all(&script))?;
        Ok(Outcome::Passed)
    }
}

/// "map", for a map.
pub fn file_kind(path: &Path) -> Option<&'static str> {
    crate::input::has_extension(path, &["w3x", "w3m"]).then_some("map")
}

pub fn read_script(path: &Path, call: &Invocation) -> anyhow::Result<String> {
    let mut import = Import::default();
    let imported = add(&mut import, path).and_then(|()| import.finish().map_err(Error::msg));
    for message in import.messages {
        match message {
            Message::Note(text) => call.note(text),
            Message::Warning(text) => call.warn(text),
        }
    }
    Ok(String::from_utf8(script(imported?, false)?)?)
}

/// The importers' flags that `command` takes.
pub fn flags(command: &str) -> Vec<clap::Arg> {
    let misc = (clap::Arg::new("misc").long("misc").value_name("FILE"))
        .value_parser(clap::value_parser!(PathBuf))
        .help("Take the day's settings from a map's Misc file, over the script's");
    Vec::from_iter(matches!(command, "run" | "live" | "host").then_some(misc))
}

pub fn config_overrides(call: &Invocation) -> anyhow::Result<Option<(String, Value)>> {
    let Some(path) = call.flag::<PathBuf>("misc") else { return Ok(None) };
    call.reads(path);
    Ok(Some((path.display().to_string(), misc_config(path)?)))
}

/// The config that a Misc file sets, as an overlay such as `{"day":{"length":300}}`.
fn misc_config(path: &Path) -> anyhow::Result<Value> {
    let name = path.display().to_string();
    let bytes = disk::load(path, MAX_FILE_BYTES).with_context(|| format!("cannot read {name}"))?;
    let mut notes = Notes::default();
    let day = read::misc::read(&text::decode(&bytes), &mut notes)
        .map_err(|fault| Error::msg(fault.in_file(&name)))?;
    notes.in_file(&name).for_each(say);
    Ok(json!({ "day": day }))
}

fn add(import: &mut Import, path: &Path) -> anyhow::Result<()> {
    let name = path.display().to_string();
    let cannot_read = || format!("cannot read {name}");
    let added = if path.is_dir() {
        let mut folder = disk::Folder::open(path).with_context(cannot_read)?;
        import.add_map(name.trim_end_matches(['/', '\\']), &mut folder)
    } else {
        import.add(&name, &disk::load(path, MAX_ARCHIVE_BYTES).with_context(cannot_read)?)
    };
    added.map_err(Error::msg)
}

fn say(message: Message) {
    match message {
        Message::Note(text) => terminal::note(text),
        Message::Warning(text) => terminal::warn(text),
    }
}

/// A line for each entry of config, then the commands. These name no time, so they run in tick 1,
/// ahead of whatever is appended.
fn script(Imported { config, commands }: Imported, json: bool) -> anyhow::Result<Vec<u8>> {
    let mut out = Vec::new();
    for (name, section) in config {
        for (path, part) in parts(&name, section) {
            let start = out.len();
            if json {
                terminal::json_line(&mut out, &json!({ "config": part }))?;
            } else {
                spell::config(&part).iter().try_for_each(|line| writeln!(out, "{line}"))?;
            }
            ensure!(out.len() - start <= MAX_LINE_BYTES, "{path} is over a line's limit of 1 MiB");
        }
    }
    for command in &commands {
        if json {
            flat::write_command(&mut out, 1, command);
        } else {
            writeln!(out, "{}", spell::command(command))?;
        }
    }
    Ok(out)
}

/// A section as configs of one line each, with their paths: its entries, or else all of it.
fn parts(name: &str, section: Value) -> Vec<(String, Value)> {
    let nest = |key: &str, value| Value::from_iter([(key, value)]);
    match section {
        Value::Object(entries) if entries.values().all(Value::is_object) => entries
            .into_iter()
            .map(|(id, entry)| (format!("{name}.{id}"), nest(name, nest(&id, entry))))
            .collect(),
        plain => vec![(name.into(), nest(name, plain))],
    }
}
