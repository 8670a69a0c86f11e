//! Sessions of many peers.

use daystep_replay::Simulation;

use crate::arena::{Arena, Command};
use crate::internet::{CLEAR, Internet, Path, STORM, percentile};

/// Plays for `seconds`, in which each peer gives `per_second` commands at moments of its own.
fn play(internet: &mut Internet<Arena>, seconds: u64, per_second: u64) {
    for _ in 0..seconds * 1000 / internet.step_ms {
        for guest in 0..internet.guests.len() {
            if internet.below(1000) < per_second * internet.step_ms {
                // No firing, so that the game itself stays cheap.
                let press = Command::Press { ship: guest as u8 % 8, keys: internet.below(8) as u8 };
                internet.guests[guest].peer.submit(&press).unwrap();
            }
        }
        internet.step();
    }
    assert_eq!(internet.host.peers(), internet.guests.len(), "a peer was dropped");
}

fn settled(frame_ms: u32, peers: usize, path: Path) -> Internet<Arena> {
    let mut internet = Internet::started(Arena::with(frame_ms, 8), peers, path);
    internet.step_ms = 4;
    internet.run_for(2000);
    for guest in &mut internet.guests {
        (guest.bytes, guest.delays_ms) = (0, Vec::new());
    }
    internet.host_time = Default::default();
    internet
}

pub fn delays() {
    const SECONDS: u64 = 120;
    println!(
        "8 peers for {SECONDS} s. A delay is from the host's tick to a peer's, and each figure is"
    );
    println!(
        "the worst peer's. Targets in the storm: a median under 250 ms, a 95th percentile under"
    );
    println!("400 ms, and under 2000 B/s for an idle peer at 100 ms ticks.\n");
    println!("loss  each way    tick  commands/s  median    95th    99th  B/s a peer");
    for (path, frame_ms, per_second) in
        [(CLEAR, 100, 0), (STORM, 100, 0), (STORM, 100, 10), (STORM, 16, 0), (STORM, 16, 10)]
    {
        let mut internet = settled(frame_ms, 8, path);
        play(&mut internet, SECONDS, per_second);
        let guests = || internet.guests.iter();
        let worst = |share| guests().map(|it| percentile(&it.delays_ms, share)).max().unwrap();
        println!(
            "{:3}%  {:5} ms  {frame_ms:3} ms  {per_second:10}  {:3} ms  {:3} ms  {:3} ms  {:10}",
            path.loss_percent,
            path.delay_ms,
            worst(50),
            worst(95),
            worst(99),
            guests().map(|it| it.bytes as u64).max().unwrap() / SECONDS,
        );
    }
}

pub fn host_cost() {
    const SECONDS: u64 = 10;
    println!(
        "\nA host at 16 ms ticks for {SECONDS} s, looking at the network every 4 ms. Its time leaves out"
    );
    println!("the system's sockets. `rate` is the slowest peer's ticks over the clock's.\n");
    println!("peers  commands/s   rate  host µs a peer and tick  of one core  B/s a peer");
    for (peers, per_second) in [(8, 0), (64, 0), (256, 0), (256, 2)] {
        let mut internet = settled(16, peers, CLEAR);
        let first = internet.world.timeline().tick;
        play(&mut internet, SECONDS, per_second);
        let (ticks, seconds) = (internet.tick() - first, internet.host_time.as_secs_f64());
        let slowest = internet.guests.iter().map(|it| it.delays_ms.len()).min().unwrap();
        println!(
            "{peers:5}  {per_second:10}  {:5.3}  {:23.2}  {:10.1}%  {:10}",
            slowest as f64 * 16.0 / (SECONDS * 1000) as f64,
            seconds * 1e6 / (ticks * peers as u64) as f64,
            seconds * 100.0 / SECONDS as f64,
            internet.guests.iter().map(|it| it.bytes).sum::<usize>() / peers / SECONDS as usize,
        );
    }
}
