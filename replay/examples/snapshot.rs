//! An insta snapshot of tick outputs: `cargo test --example snapshot`.
#![cfg(test)]

use daystep_replay::{flat, script::format};
use daystep_sim::{Command, Config, Hours, Seconds, World};

/// Plays `commands` in tick 1, and gives a line for each event up to `last_tick`.
fn play(commands: &[Command], last_tick: u64) -> String {
    let mut config = Config::default();
    config.day.start = Hours::whole(12);
    let mut world = World::new(config).unwrap();
    let mut lines = String::new();
    for tick in 1..=last_tick {
        for event in world.tick(if tick == 1 { commands } else { &[] }).events {
            lines += &format!("@{tick} {}\n", format::event(&flat::event(&event)));
        }
    }
    lines
}

#[test]
fn a_false_night_puts_off_the_real_dusk() {
    let moonstone = Command::SetFalseTime { hour: 0, minute: 0, seconds: Seconds::whole(30) };
    insta::assert_snapshot!(play(&[moonstone], 2000), @"
    @1 false_time_start ms=0
    @1 dusk ms=0 cause=false_time
    @300 false_time_end
    @300 dawn ms=43200000 cause=false_time
    @1500 dusk ms=64800000 cause=clock
    ");
}
