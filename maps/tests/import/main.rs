//! Tests of the readers, through the crate's public API.

mod damage;
mod editor;
mod glade;
mod lines;
mod maps;
mod misc;
mod models;
mod real;
mod samples;
mod scripts;
mod tables;
mod units;
mod unknowns;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use daystep_maps::{Error, Files, Import, Imported, Message, Triggers};
use daystep_replay::script::Script;
use daystep_sim::World;
use serde_json::Value;

/// What an import came to, and a line for each message and any error.
struct Outcome {
    imported: Option<Imported>,
    said: String,
}

/// Imports `files`, in their order.
fn import(files: &[(&str, &[u8])]) -> Outcome {
    import_with(|import| files.iter().try_for_each(|(name, bytes)| import.add(name, bytes)))
}

fn import_with(add: impl FnOnce(&mut Import) -> Result<(), Error>) -> Outcome {
    let mut import = Import::default();
    let imported = add(&mut import).and_then(|()| import.finish());
    let lines = import.take_messages().into_iter().map(|message| match message {
        Message::Note(text) => format!("note: {text}\n"),
        Message::Warning(text) => format!("warning: {text}\n"),
    });
    let error = imported.as_ref().err().map(|error| format!("error: {error}\n"));
    Outcome { said: lines.chain(error).collect(), imported: imported.ok() }
}

#[track_caller]
fn config(outcome: &Outcome) -> Value {
    outcome.imported().config.clone().into()
}

impl Outcome {
    #[track_caller]
    fn imported(&self) -> &Imported {
        self.imported.as_ref().unwrap_or_else(|| panic!("{}", self.said))
    }

    #[track_caller]
    fn script(&self) -> String {
        self.imported().script().unwrap()
    }

    /// Plays the map with `lines` after it, and gives what `daystep test` would find wrong.
    #[track_caller]
    fn run(&self, lines: &str) -> (World, Vec<String>) {
        let text = format!("{}@1\n{lines}", self.imported().setup().unwrap());
        let script =
            Script::<World>::parse("map".as_ref(), text, |path| std::fs::read(path)).unwrap();
        let triggers =
            |world: &World| Triggers::new(world, std::slice::from_ref(&self.imported().script));
        let (world, report) = script.play(|world| Some(Box::new(triggers(world)?))).unwrap();
        (world, report.problems())
    }

    #[track_caller]
    fn problems(&self, lines: &str) -> Vec<String> {
        self.run(lines).1
    }

    /// Asserts that nothing is wrong. The last line is for those that check nothing else.
    #[track_caller]
    fn play(&self, lines: &str) -> World {
        let (world, problems) = self.run(&format!("{lines}\nexpect tick > 0"));
        assert_eq!(problems, [""; 0]);
        world
    }

    #[track_caller]
    fn fails(self) -> Self {
        assert!(self.imported.is_none(), "{}", self.said);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text), "no {text:?} in\n{}", self.said);
        self
    }

    fn warnings(&self) -> Vec<&str> {
        self.said.lines().filter_map(|line| line.strip_prefix("warning: ")).collect()
    }
}

#[track_caller]
fn play(text: &str) -> World {
    let script = Script::<World>::parse("map".as_ref(), text, |path| std::fs::read(path));
    let (world, mut report) = script.unwrap().play(|_| None).unwrap();
    // A script may only set a scene, but each line that it has must check something.
    report.empty.retain(|finding| finding.place.is_some());
    assert!(report.is_pass(), "{:#?}", report.problems());
    world
}

/// A folder, held in memory by lower-case paths.
struct Folder(BTreeMap<String, Vec<u8>>);

impl Folder {
    fn of(files: &[(&str, &[u8])]) -> Self {
        Self(files.iter().map(|(path, bytes)| (path.to_lowercase(), bytes.to_vec())).collect())
    }

    /// The files that lie directly in a folder, named from the checkout.
    fn read(path: &str) -> Self {
        let entries = Path::new("..").join(path).read_dir().unwrap().map(Result::unwrap);
        let name = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
        Self(entries.map(|entry| (name(&entry), std::fs::read(entry.path()).unwrap())).collect())
    }
}

impl Files for Folder {
    fn get(&mut self, path: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.0.get(&path.to_lowercase()).cloned())
    }

    fn has(&mut self, path: &str) -> bool {
        self.0.contains_key(&path.to_lowercase())
    }
}

/// Imports a map's folder over the game's.
fn open(mut map: Folder, game: Option<Folder>) -> Outcome {
    import_with(|import| {
        game.map_or(Ok(()), |game| import.add_game("game", Box::new(game)))?;
        import.add_map("map", &mut map)
    })
}
