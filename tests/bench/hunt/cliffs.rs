//! `diff`, `find` and `test --bless`, each beside work that a user would think as cheap.
//!
//! It runs the command itself, or the build that `DAYSTEP` names, and reads its processor time and
//! its peak memory from Linux's /proc. Each ratio is the median of five pairs of runs.

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const RUNS: usize = 5;

struct Cost {
    seconds: f64,
    peak_kb: f64,
}

pub fn run() {
    if !cfg!(target_os = "linux") {
        return println!("cliffs: not measured, as this system has no /proc");
    }
    let scratch = tempfile::tempdir().unwrap();
    diff(scratch.path());
    find(scratch.path());
    bless(scratch.path());
}

/// Players on one spot, each of whom is shown all the others in the first tick.
fn diff(folder: &Path) {
    for (players, change) in
        [(316, "@1 set_weather weather=9"), (1000, "config server.max_shown=50")]
    {
        let arrive =
            |id| format!("join player={id}\nspawn player={id} x={} y={}\n", id % 50, id / 50);
        let crowd = String::from_iter((1..=players).map(arrive)) + "@3\n";
        fs::write(folder.join("b.day"), format!("{crowd}{change}")).unwrap();
        fs::write(folder.join("a.day"), crowd).unwrap();
        report(
            &format!("diff of {players} players with `{change}`, memory beside equal runs"),
            || {
                cost(folder, "diff a.day b.day", 1).peak_kb
                    / cost(folder, "diff a.day a.day", 0).peak_kb
            },
        );
    }
}

/// A server of 1,000 wanderers, who leave, come back, teleport and chat.
fn find(folder: &Path) {
    const PLAYERS: u32 = 1000;
    const SIDE: u32 = 6000;
    let (mut random, mut text) = (ChaCha8Rng::seed_from_u64(1), String::new());
    for step in 0..PLAYERS + 4000 {
        let [id, luck, x, y] = [PLAYERS, 10, SIDE, SIDE].map(|end| random.next_u32() % end);
        let (id, is_new) = (if step < PLAYERS { step } else { id }, step < PLAYERS);
        let wander = format!("wander player={id} speed=6 radius=200");
        let arrive = format!("join player={id}\nspawn player={id} x={x} y={y}\n{wander}");
        match luck {
            _ if is_new => writeln!(text, "{arrive}\ncreate_vehicle vehicle={id} x={y} y={x}"),
            0..2 => writeln!(text, "@+1 leave player={id}\n{arrive}"),
            2..7 => writeln!(text, "@+1 teleport player={id} x={x} y={y}\n{wander}"),
            _ => writeln!(text, "@+1 chat player={id} text=hello"),
        }
        .unwrap();
    }
    fs::write(folder.join("server.day"), text).unwrap();
    cost(folder, "run server.day --record server.dayrec", 0);
    for condition in ["players has 5", "players.*.health >= 0"] {
        report(&format!("find `{condition}`, time beside verify"), || {
            let finding = cost(folder, &format!("find server.dayrec {condition}"), 0);
            finding.seconds / cost(folder, "verify server.dayrec", 0).seconds
        });
    }
}

fn bless(folder: &Path) {
    let seconds = |scripts: u32| {
        let suite = tempfile::tempdir_in(folder).unwrap();
        for id in 0..scripts {
            let text = format!("join player={id}\nsnapshot");
            fs::write(suite.path().join(format!("{id}.day")), text).unwrap();
        }
        cost(suite.path(), "test . --bless", 0).seconds
    };
    // Processor time is counted in hundredths of a second, so the small suite is run ten times.
    let few = || (0..10).map(|_| seconds(100)).sum::<f64>() / 10.0;
    report("test --bless, time of 1,000 scripts beside 100", || seconds(1000) / few());
}

fn report(work: &str, ratio: impl Fn() -> f64) {
    let mut ratios = [(); RUNS].map(|()| ratio());
    ratios.sort_by(f64::total_cmp);
    let [least, .., most] = ratios;
    println!("{work}: {:.2} ({least:.2} to {most:.2})", ratios[RUNS / 2]);
}

/// Runs the command, which must exit with `code`.
fn cost(folder: &Path, args: &str, code: i32) -> Cost {
    let program = env::var("DAYSTEP").unwrap_or(env!("CARGO_BIN_EXE_daystep").into());
    let (before, mut command, mut peak_kb) = (children_seconds(), Command::new(program), 0.0);
    command.args(args.split(' ')).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak_kb = line.map_or(peak_kb, |kb| kb.trim().parse().unwrap());
        std::thread::sleep(Duration::from_millis(2));
    };
    assert_eq!(status.code(), Some(code), "{args}");
    Cost { seconds: children_seconds() - before, peak_kb }
}

/// The processor time of the programs that this one has waited for.
fn children_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let hundredths = stat.rsplit_once(") ").unwrap().1.split(' ').skip(13).take(2);
    hundredths.map(|count| count.parse::<f64>().unwrap() / 100.0).sum()
}
