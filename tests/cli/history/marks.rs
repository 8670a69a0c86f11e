//! Notes and labels, which a recording keeps outside the hash, and times that name a note or an event.

use serde_json::json;

use super::hash;
use crate::sandbox::Sandbox;

const NOTED: &str = "@20 note \"the boss appears\"\n@30 set_weather weather=8\n@8m\n";

#[test]
fn notes_and_labels_are_kept_through_a_fork_and_change_no_hash() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", NOTED).write("plain.day", "@30 set_weather weather=8\n@8m");
    sandbox.run("run a.day --record a.dayrec --label build=1.4 --label map=a=b").exits(0);
    assert_eq!(hash(&sandbox, "a.dayrec"), hash(&sandbox, "plain.day"));
    sandbox.run("fork a.dayrec --at note:boss -o b.dayrec --label build=1.5").exits(0);
    sandbox.run("verify a.dayrec b.dayrec").exits(0).says("build=1.4  map=a=b").says("0 to 20");
    let labels = sandbox.run("inspect b.dayrec --labels --json").exits(0).json();
    assert_eq!(labels, [json!({"build": "1.5", "map": "a=b"})]);
    for file in ["a.day", "a.dayrec", "b.dayrec"] {
        let lines = sandbox.run(&format!("replay {file} --until 20 --json")).exits(0).json();
        assert_eq!(lines, [json!({"tick": 20, "event": "note", "text": "the boss appears"})]);
    }
}

#[test]
fn every_time_may_name_an_event() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", NOTED).run("run a.day --record a.dayrec").exits(0);
    let dusk = hash(&sandbox, "a.dayrec --at 3600");
    assert_eq!(sandbox.run("inspect a.dayrec day.time --at dusk").stdout, "18:00\n");
    assert_eq!(hash(&sandbox, "a.day --at dusk"), dusk);
    sandbox.run("run a.day --until dusk --save a.daysave").exits(0);
    sandbox.run("fork a.dayrec --at set_weather a.day --until dusk -o b.dayrec").exits(0);
    assert_eq!([hash(&sandbox, "a.daysave"), hash(&sandbox, "b.dayrec")], [dusk.as_str(); 2]);
    sandbox.run("diff a.day a.dayrec --at dusk").exits(0).says("same at tick 3600");
    assert_eq!(sandbox.run("replay a.dayrec --from dusk --until dusk --json").json().len(), 1);
    assert_eq!(sandbox.run("trace a.dayrec weather --until note --json").json().len(), 21);
    sandbox.run("inspect a.dayrec --at dusk#2").exits(2).says("only 1 such event");
}

#[test]
fn a_note_is_found_whichever_spaces_it_has() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", "@9").write("a.day.notes", "@4 The\u{a0}boss  appears");
    let found = sandbox.command("inspect a.day tick --at").arg("note:the boss appears").output();
    assert_eq!(found.unwrap().stdout, b"4\n");
}
