//! How long `daystep import` takes, as a whole process: five tables beside merely reading them
//! into lines, and a script of 4 MB beside one of 1 MB.

use std::fmt::Write;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Each table's name, its columns that matter, and how many it has in the game.
const TABLES: [(&str, &str, usize); 5] = [
    ("AbilityData", "alias code DataA1 DataB1 Dur1", 95),
    ("UnitBalance", "unitBalanceID realHP regenHP sight nsight spd", 61),
    ("UnitData", "unitID canSleep", 32),
    ("UnitWeapons", "unitWeapID acquire", 79),
    ("UnitAbilities", "unitAbilID abilList", 7),
];

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| {
        let path = scratch.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    };

    let stock = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/real/slk/stock");
    let tables = TABLES.map(|(name, columns, width)| match stock.exists() {
        true => stock.join(format!("{name}.slk")),
        false => write(name, table(columns, width)),
    });
    let (reading, importing) = (best_ms(|| read_lines(&tables)), best_ms(|| import(&tables)));
    println!(
        "five {} tables: import {importing:.1} ms, read into lines {reading:.1} ms, \
         ratio {:.1} (target: at most 20)",
        if stock.exists() { "stock" } else { "made-up" },
        importing / reading,
    );

    let [small, large] = [1, 4].map(|megabytes| {
        let path = [write("war3map.j", script(megabytes << 20))];
        best_ms(|| import(&path))
    });
    println!(
        "JASS script: 4 MB {large:.1} ms, 1 MB {small:.1} ms, ratio {:.1} (target: about 4)",
        large / small,
    );
}

fn best_ms(work: impl Fn()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..15).map(once).fold(f64::INFINITY, f64::min)
}

fn import(files: &[PathBuf]) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_daystep"));
    command.arg("import").args(files).stdout(Stdio::null()).stderr(Stdio::null());
    assert!(command.status().unwrap().success());
}

fn read_lines(files: &[PathBuf]) {
    for path in files {
        let lines = BufReader::new(File::open(path).unwrap()).lines();
        black_box(lines.collect::<Result<Vec<_>, _>>().unwrap());
    }
}

/// A table of the stock one's size.
fn table(columns: &str, width: usize) -> String {
    let mut text = String::from("ID;PWXL;N;E\n");
    for (x, name) in (1..).zip(columns.split(' ')) {
        writeln!(text, "C;X{x};Y1;K\"{name}\"").unwrap();
    }
    for y in 2..838 {
        writeln!(text, "C;X1;Y{y};K\"u{y:03}\"").unwrap();
        (2..=width).for_each(|x| writeln!(text, "C;X{x};K{}", x * y % 1800 + 1).unwrap());
    }
    text + "E\n"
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
