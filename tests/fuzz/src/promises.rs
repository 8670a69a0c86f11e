//! What holds for any world and any command, however they came about.

use std::path::Path;

use daystep_replay::script::{Line, Reader, Script, ScriptError, format};
use daystep_replay::{Simulation, Timeline, flat};
use daystep_sim::{Command, Config, PlayerId, Question, UnitId, World};

/// Saves and loads, which must keep the hash.
pub fn reload(world: &World) -> World {
    let loaded = World::load(World::FORMAT, &world.save()).expect("a saved world loads");
    assert_eq!(loaded.digests(), world.digests());
    assert_eq!(loaded.hash(), world.hash());
    loaded
}

/// Plays one tick in two worlds that must agree.
pub fn agree(world: &mut World, twin: &mut World, commands: &[Command]) {
    assert_eq!(world.tick(commands), twin.tick(commands));
    assert_eq!(world.hash(), twin.hash());
}

/// Reads all that can be read of a world.
pub fn look(world: &World) {
    assert_eq!(world.view("").unwrap()["tick"], world.current_tick());
    world.view("state").unwrap();
    world.warnings();
    world.frames().for_each(drop);
    world.explain(&Question::Night);
    for name in ["a", "dark", "morning"] {
        world.explain(&Question::Trigger(name.parse().unwrap()));
    }
    for (id, other) in [(1, 2), (2, 1), (3, 12), (4, 1), (8, 12), (10, 1), (13, 12), (15, 14)] {
        let (viewer, subject, unit) = (PlayerId(id), PlayerId(other), UnitId(id));
        world.explain(&Question::Shown { viewer, subject });
        world.explain(&Question::Asleep(unit));
        world.explain(&Question::Melded(unit));
        world.explain(&Question::Sees { side: other as u8, unit });
    }
}

/// Reads a script whose every `include` finds the same line.
pub fn parse(text: &str) -> Result<Script<World>, ScriptError> {
    Script::parse(Path::new("fuzz.day"), text, |_| Ok(b"@+1 join player=1".into()))
}

/// A command reads back the same from both of its spellings.
pub fn spells_back(command: &Command) {
    let mut json = Vec::new();
    flat::write_command(&mut json, 1, command);
    for line in [format::command(command), String::from_utf8(json).unwrap()] {
        match Reader::<World>::default().line(&line, Timeline::steady(0, 100)) {
            Ok(Line::Commands { commands, .. }) if commands == std::slice::from_ref(command) => {}
            other => panic!("{command:?} is spelt {line}, which reads as {other:?}"),
        }
    }
}

/// A config reads back the same from its `config` lines.
pub fn config_spells_back(config: &Config) {
    let text = format::config(config).join("\n");
    let world = parse(&text).and_then(|script| script.start(None, &serde_json::Value::Null));
    assert_eq!(world.unwrap().config(), config, "{text}");
}
