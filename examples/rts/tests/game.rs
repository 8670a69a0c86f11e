//! The game's own tests: its scenarios pass, and the files of its older versions still play.

use daystep::replay::frozen::Formats;
use rts::Rts;

#[test]
fn every_format_still_opens() {
    Formats::<Rts>::new("formats").shape_of("rts").assert();
}

#[test]
fn the_scenarios_pass() {
    let mut rts = std::process::Command::new(env!("CARGO_BIN_EXE_rts"));
    let output = rts.args(["test", "--strict", "scenarios"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
