//! Opening a map beside merely unpacking its files, playing a day of it beside real time, and a
//! script of 4 MB beside one of 1 MB.
//!
//! `cargo bench -p daystep-maps -- MAP TABLES` takes two folders, named from the checkout. Without
//! them it takes Fantasy Life and the stock tables if they are at hand, and else our own small map.

use std::fmt::Write;
use std::hint::black_box;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Instant;

use daystep_maps::{Archive, Files, Import};
use daystep_replay::script::{Runner, Script};
use daystep_sim::World;
use wc3::mpq::{ArchiveWriter, Compression, FileOptions, WriteOptions};

const FOLDERS: [&str; 2] = match cfg!(shared) {
    true => ["../shared/real/maps/fantasy-life", "../shared/real/slk/stock"],
    false => ["fixtures/maps/glade.w3x", "fixtures/maps/tables"],
};

fn main() {
    let given: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let folders = given.try_into().unwrap_or(FOLDERS.map(String::from));
    let [map, game] = [0, 1].map(|at| Packed::of(&folders[at], at));
    println!("{} over {}", folders[0], folders[1]);

    let [unpacking, importing, opening] = best_ms([
        &|| [&map, &game].into_iter().for_each(Packed::unpack),
        &|| drop(black_box(import(&map, &game))),
        &|| drop(black_box(open(import(&map, &game).0))),
    ]);
    println!(
        "open, up to the end of tick 1: {opening:.1} ms, of which {importing:.1} ms to import; read \
         and unpack {unpacking:.1} ms; ratio {:.1} (target: at most 5)",
        opening / unpacking,
    );

    let (text, day_ms) = import(&map, &game);
    let (mut world, mut runner) = open(text);
    let (ticks, start) = (day_ms / world.config().frame_ms as u64, Instant::now());
    runner.play(&mut world, ticks).unwrap();
    let playing = start.elapsed().as_secs_f64() * 1e3;
    println!(
        "a day of {} units, {ticks} ticks: {playing:.0} ms, 1/{:.0} of real time (target: under 1/20)",
        world.units().count(),
        day_ms as f64 / playing,
    );

    let read = |text: &str| Import::default().add("war3map.j", text.as_bytes()).unwrap();
    let scripts = [1, 4].map(|megabytes| script(megabytes << 20));
    let [small, large] = best_ms([&|| read(&scripts[0]), &|| read(&scripts[1])]);
    println!(
        "JASS script: 4 MB {large:.1} ms, 1 MB {small:.1} ms, ratio {:.1} (target: about 4)",
        large / small,
    );
}

/// A folder as an archive on disk, compressed as the editor and the game do.
struct Packed {
    path: PathBuf,
    names: Vec<String>,
}

impl Packed {
    /// Only the files that daystep reads go in, so that the others do not pad the peer's time.
    fn of(folder: &str, number: usize) -> Self {
        const READ: [&str; 10] =
            [".slk", "Misc.txt", ".j", ".lua", ".w3i", ".wts", ".w3u", ".w3a", "Units.doo", ".w3e"];
        let mut writer =
            ArchiveWriter::new(Cursor::new(Vec::new()), WriteOptions::default()).unwrap();
        let mut names = Vec::new();
        for entry in Path::new("..").join(folder).read_dir().unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if READ.iter().any(|end| name.ends_with(end)) {
                let bytes = std::fs::read(entry.path()).unwrap();
                let options =
                    FileOptions { compression: Compression::Zlib, ..FileOptions::default() };
                writer
                    .add_file(name.as_str(), bytes.len() as u32, &mut &bytes[..], options)
                    .unwrap();
                names.push(name);
            }
        }
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{number}.mpq"));
        std::fs::write(&path, writer.finish().unwrap().into_inner()).unwrap();
        Self { path, names }
    }

    fn archive(&self) -> Archive<'static> {
        Archive::from_reader("archive", Cursor::new(std::fs::read(&self.path).unwrap())).unwrap()
    }

    fn unpack(&self) {
        let mut archive = self.archive();
        for name in &self.names {
            black_box(archive.get(name).unwrap().unwrap());
        }
    }
}

fn import(map: &Packed, game: &Packed) -> (String, u64) {
    let mut import = Import::default();
    import.add_game("game", Box::new(game.archive())).unwrap();
    import.add_map("map", &mut map.archive()).unwrap();
    let imported = import.finish().unwrap();
    (imported.script().unwrap(), imported.day_ms())
}

fn open(text: String) -> (World, Runner<World>) {
    let script = Script::<World>::parse("map".as_ref(), text, |path| std::fs::read(path)).unwrap();
    let mut world = script.start(None, &serde_json::Value::Null).unwrap();
    let mut runner = Runner::new(script, &world, None).unwrap();
    runner.step(&mut world).unwrap();
    (world, runner)
}

/// They take turns, so that a busy machine slows all alike.
fn best_ms<const N: usize>(works: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..25 {
        for (work, best) in works.iter().zip(&mut best) {
            let start = Instant::now();
            work();
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    best
}

/// Triggers as the editor writes them, all executed at start-up, with a clock call in each.
fn script(bytes: usize) -> String {
    let (mut text, mut main) = (String::new(), String::new());
    for n in 0.. {
        if text.len() + main.len() >= bytes {
            break;
        }
        let filler = "    call SetUnitLifeBJ( udg_Hero[2], ( 100.00 + I2R(udg_Level) ) ) // heal\n";
        writeln!(text, "function Actions{n} takes nothing returns nothing").unwrap();
        writeln!(text, "{}    call SetTimeOfDay( 6.00 )\nendfunction", filler.repeat(12)).unwrap();
        writeln!(main, "    call TriggerAddAction( gg_trg_{n}, function Actions{n} )").unwrap();
        writeln!(main, "    call ConditionalTriggerExecute( gg_trg_{n} )").unwrap();
    }
    format!("{text}function main takes nothing returns nothing\n{main}endfunction\n")
}
