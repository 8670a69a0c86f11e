//! Any bytes as the files of a map. What is imported must make a world, and play in it.

#![no_main]

#[path = "../../../cli/world/import/read/mod.rs"]
#[expect(unused_imports, reason = "some of it serves only the command line")]
mod read;
#[path = "../../cli/import/samples.rs"]
mod samples;
#[path = "../../../cli/words.rs"]
mod words;

use daystep_fuzz::{hand_back, promises};
use daystep_replay::script::spell;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

/// Parts one file from the next, since tables and scripts refer to others.
const BREAK: &[u8] = b"\n\x0c\x0c\n";

/// Content decides what a file is, and its name only where the content says nothing.
const NAMES: [&str; 8] = ["misc.txt", "a.j", "a.lua", "a.slk", "a.fdf", "a.mdl", "a.mdx", "a.w3x"];

fuzz_target!(|bytes: &[u8]| {
    let mut import = read::Import::default();
    for file in files(bytes) {
        if import.add(NAMES[file.len() % NAMES.len()], file).is_err() {
            return;
        }
    }
    let Ok(imported) = import.finish() else { return };
    let text = spell::config(&imported.config).join("\n");
    let world = promises::parse(&text).and_then(|it| it.start(None, &serde_json::Value::Null));
    let mut world = world.unwrap_or_else(|error| panic!("{error}"));
    imported.commands.iter().for_each(promises::spells_back);
    world.tick(&imported.commands);
    world.view("").unwrap();
});

fn files(bytes: &[u8]) -> Vec<&[u8]> {
    match bytes.windows(BREAK.len()).position(|window| window == BREAK) {
        Some(at) => vec![&bytes[..at], &bytes[at + BREAK.len()..]],
        None => vec![bytes],
    }
}

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let input = &buffer[..size];
    let changed = match random.u16(..1024) {
        0..8 => sample(&mut random),
        8 => [input, BREAK, &sample(&mut random)].concat(),
        9 => {
            samples::protected_map(&[("war3map.j", input), ("Lights\\Sun.mdx", &samples::mdx(800))])
        }
        _ => return fuzzer_mutate(buffer, size, max_size),
    };
    hand_back(&changed, buffer, max_size)
});

/// One of the importer's test files, to start from.
fn sample(random: &mut fastrand::Rng) -> Vec<u8> {
    use samples::{JASS, LUA, MDL, MISC, STRINGS, mdx, protected_map, slk};
    match random.usize(..11) {
        text @ ..5 => [JASS, LUA, MDL, MISC, STRINGS][text].into(),
        5 => mdx(1200),
        6 => protected_map(&[("war3mapMisc.txt", MISC.as_bytes())]),
        7 => slk(&["unitBalanceID|realHP|regenHP|regenType|spd|sight|nsight", "owl|9|1|day|2|8|6"]),
        8 => slk(&["unitAbilID|abilList", "owl|Ashm,Atru"]),
        9 => slk(&["unitID|canSleep", "owl|1"]),
        _ => slk(&["alias|code|DataA1|DataB1|Dur1", "AIct|AIct|0|0|30", "Ashm|Ashm|1.5|2|0"]),
    }
}
