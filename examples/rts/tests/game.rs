//! The game's own tests: its scenarios pass, its older files still play, and a side has one commander.

use daystep::Game;
use daystep::replay::frozen::Formats;
use daystep::replay::script::{Script, command_from_json};
use rts::Rts;
use serde_json::json;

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

#[test]
fn only_its_commander_commands_a_side() {
    let script =
        "config kinds.a.hp=1\nclaim side=0 name=ann\ncreate_unit unit=1 kind=a side=0 x=0 y=0";
    let script = Script::<Rts>::from_bytes("a.day".as_ref(), script.into()).unwrap();
    let (game, _) = script.play(|_| None).unwrap();
    for (command, is_for_bob_too) in [
        (json!({"cmd": "train", "side": 0, "kind": "a", "x": 0, "y": 0}), false),
        (json!({"cmd": "order", "unit": 1, "order": "hold"}), false),
        (json!({"cmd": "claim", "side": 1, "name": "ann"}), false),
        (json!({"cmd": "train", "side": 1, "kind": "a", "x": 0, "y": 0}), true),
    ] {
        let command = command_from_json::<Rts>(&command).unwrap();
        let permitted = ["ann", "bob"].map(|author| game.permit(author, &command).is_ok());
        assert_eq!(permitted, [true, is_for_bob_too], "{command:?}");
    }
}

#[test]
fn a_map_plays_as_it_does_in_the_world_alone() {
    let mut rts = std::process::Command::new(env!("CARGO_BIN_EXE_rts"));
    rts.current_dir("../../fixtures/maps").args(["run", "glade.w3x", "--data", "tables"]);
    let output = rts.args(["--until", "30s"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" sleep "), "{output:?}");
}
