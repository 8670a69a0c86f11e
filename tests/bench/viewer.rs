//! The viewer on an hour of 1,000 players: opening it beside a whole `verify`, and frames beside
//! the 100 ms that a tick lasts. Chromium's part is measured too, if tests/browser is installed.

#[path = "../../replay/benches/crowd/mod.rs"]
mod crowd;

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use crowd::Crowd;

use serde_json::Value;

const DAYSTEP: &str = env!("CARGO_BIN_EXE_daystep");
const PLAYERS: usize = 1000;
const TICKS: u64 = 36_000;
const TICK_MS: f64 = 100.0;

/// As many as the page asks for at a time.
const CLIP: u64 = 20;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("hour.dayrec");
    let crowd = Crowd::new(PLAYERS);
    crowd.record(TICKS, File::create(&path).unwrap());
    println!("an hour of {PLAYERS} players, from {}", crowd.source);

    let verify =
        best_ms(2, || assert!(daystep("verify", &path).output().unwrap().status.success()));
    let open = best_ms(5, || {
        let server = Server::start(&path);
        server.get("/");
        server.get("/outline");
        server.clip(0..2);
        server
    });
    println!(
        "verify {verify:.0} ms; the page and its first frame served in {open:.0} ms, {:.1}%",
        100.0 * open / verify
    );

    let server = Server::start(&path);
    let middle = TICKS / 2;
    let seek = best_ms(1, || server.clip(middle - 1..middle + 1));
    let clips =
        |n| (0..n).map(|clip| server.clip(middle + clip * CLIP..middle + (clip + 1) * CLIP));
    let frame = best_ms(1, || clips(15).count()) / (15 * CLIP) as f64;
    println!(
        "while the timeline fills in: a seek {seek:.0} ms; a frame {frame:.1} ms, {:.1}% of a tick",
        100.0 * frame / TICK_MS
    );
    drop(server);

    let Some(seen) = in_chromium(&path) else {
        return println!("in Chromium: not measured; run `npm ci` in tests/browser");
    };
    let ms = |name: &str| seen[name].as_f64().unwrap();
    let start = best_ms(5, || Server::start(&path));
    println!(
        "in Chromium: the first frame drawn in {:.0} ms, {:.1}% of verify (target: at most 5%); \
         {:.2} times as long as for a run of one tick",
        start + ms("opened"),
        100.0 * (start + ms("opened")) / verify,
        ms("opened") / ms("oneTick")
    );
    println!(
        "in Chromium: {} of {} ticks drawn (target: all), at {:.2} of normal speed; \
         longest gap {:.0} ms; a step back {:.0} ms",
        seen["drawn"],
        seen["ticks"],
        TICK_MS / ms("tick"),
        ms("longest"),
        ms("stepBack"),
    );
}

fn daystep(command: &str, path: &Path) -> Command {
    let mut daystep = Command::new(DAYSTEP);
    daystep.arg(command).arg(path);
    daystep
}

/// What `work` gives is dropped after the clock has stopped.
fn best_ms<T>(times: usize, mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        let _given = work();
        started.elapsed().as_secs_f64() * 1000.0
    };
    (0..times).map(once).fold(f64::INFINITY, f64::min)
}

fn in_chromium(path: &Path) -> Option<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser");
    folder.join("node_modules").exists().then(|| {
        let mut node = Command::new("node");
        node.arg("bench.js").arg(path).current_dir(folder).env("DAYSTEP", DAYSTEP);
        let report = String::from_utf8(node.output().unwrap().stdout).unwrap();
        report.lines().find_map(|line| serde_json::from_str(line).ok()).expect(&report)
    })
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(path: &Path) -> Self {
        let mut view = daystep("view", path);
        let mut child =
            view.arg("--no-open").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: url.trim_start_matches("http://").trim_end_matches('/').into() }
    }

    fn get(&self, path: &str) {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_end(&mut reply).unwrap();
        assert!(reply.starts_with(b"HTTP/1.1 200"), "{}", String::from_utf8_lossy(&reply));
    }

    fn clip(&self, ticks: std::ops::Range<u64>) {
        self.get(&format!("/clip?[0,{}]", Value::from_iter(ticks)));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
