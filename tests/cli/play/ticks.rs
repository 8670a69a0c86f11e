//! Snapshots of what ticks give, a line for each event, so that a changed rule is a short diff.

use crate::sandbox::{Sandbox, checkout};

fn events(script: &str, flags: &str) -> String {
    let path = checkout("fixtures").join(script);
    let name = path.file_name().unwrap().to_str().unwrap();
    Sandbox::new().copy(&path).run(&format!("run {name} {flags}")).exits(0).stdout
}

#[test]
fn the_fixtures_give_the_events_that_they_always_have() {
    for script in [
        "moonstone",
        "cases/day/false-time-replaced",
        "cases/day/timers",
        "cases/day/triggers",
        "cases/clock/overrides",
        "cases/clock/realtime",
        "cases/clock/running",
    ] {
        insta::assert_snapshot!(script.replace('/', "-"), events(&format!("{script}.day"), ""));
    }
}

#[test]
fn json_events_are_flat_with_the_tick_first() {
    insta::assert_snapshot!("json", events("cases/day/triggers.day", "--json"));
}
