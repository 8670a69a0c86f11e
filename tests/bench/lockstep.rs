//! What lockstep costs, and how it keeps up on a bad network: the real protocol and transport,
//! encryption included, on virtual time. Bytes are of both directions, with IPv4 and UDP headers.

#[expect(dead_code, unused_imports, reason = "some of it serves only real sockets")]
#[path = "../../cli/session/transport/mod.rs"]
mod transport;
#[path = "../cli/session/weather.rs"]
mod weather;

use std::time::Instant;

use daystep_replay::Simulation;
use daystep_sim::{Config, World};
use serde_json::json;
use weather::{Network, Weather};

const CLEAR: Weather = Weather { loss_percent: 0, delay_ms: 10 };
const STORM: Weather = Weather { loss_percent: 20, delay_ms: 150 };
const PEERS: usize = 8;
const SECONDS: u64 = 600;

fn main() {
    println!("{PEERS} peers for {SECONDS} s; `rate` is the slowest peer's ticks over those of one");
    println!(
        "machine alone, and `lag` is how far it is behind the host, sampled ten times a second."
    );
    println!("Targets: a rate of 1.00 in the storm, and under 2000 B/s for an idle peer.\n");
    println!(
        "network        frame  peers send    rate  median lag  worst lag  B/s a peer  CPU a tick"
    );
    for (weather, frame_ms, busy) in
        [(CLEAR, 100, false), (STORM, 100, false), (STORM, 100, true), (CLEAR, 20, false)]
    {
        measure(weather, frame_ms, busy);
    }
}

fn measure(weather: Weather, frame_ms: u64, busy: bool) {
    let config: Config = serde_json::from_value(json!({"frame_ms": frame_ms})).unwrap();
    let command = serde_json::from_value(json!({"set_weather": {"weather": 8}})).unwrap();
    let mut network = Network::new(World::new(config).unwrap(), PEERS, weather);
    network.run_for(5000);

    let (first_tick, first_bytes, start) = (network.slowest_tick(), network.bytes, Instant::now());
    let mut lags_ms = Vec::new();
    for _ in 0..SECONDS * 10 {
        for guest in network.guests.iter_mut().filter(|_| busy) {
            guest.client.peer.submit(&command).unwrap();
        }
        network.run_for(100);
        lags_ms.push((network.world.timeline().tick - network.slowest_tick()) * frame_ms);
    }
    assert_eq!(network.server.host.peers(), PEERS, "a peer was dropped");

    let (ticks, elapsed) = (network.slowest_tick() - first_tick, start.elapsed());
    lags_ms.sort_unstable();
    println!(
        "{:2}% {:3} ms  {frame_ms:5} ms  {:10}  {:6.3}  {:7} ms  {:6} ms  {:10}  {:7.0} µs",
        weather.loss_percent,
        weather.delay_ms,
        if busy { "10 a sec" } else { "nothing" },
        (ticks * frame_ms) as f64 / (SECONDS * 1000) as f64,
        lags_ms[lags_ms.len() / 2],
        lags_ms[lags_ms.len() - 1],
        (network.bytes - first_bytes) / PEERS / SECONDS as usize,
        elapsed.as_secs_f64() * 1e6 / ticks as f64 / (PEERS + 1) as f64,
    );
}
