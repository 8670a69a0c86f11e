use daystep_replay::recording::Recorder;
use daystep_sim::{Command, Config, World};

use super::STREET;
use crate::sandbox::Sandbox;

/// A recording whose tick 20 lacks the command that was played in it.
fn diverged() -> Vec<u8> {
    let mut world = World::new(Config::default()).unwrap();
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    for tick in 1..=40 {
        let played = Vec::from_iter((tick == 20).then_some(Command::SetWeather { weather: 8 }));
        let events = world.tick(&played).events;
        recorder.record(&world, &[], &events).unwrap();
    }
    recorder.finish(&world).unwrap()
}

#[test]
fn the_same_run_gives_the_same_file_over_the_span_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("street.day", STREET);
    let said =
        sandbox.run("view street.day --html a.html --from 2s --until 50 --json").exits(0).json();
    let span =
        ["first_tick", "last_tick", "ticks", "stride"].map(|key| said[0][key].as_u64().unwrap());
    assert_eq!(span, [20, 50, 31, 1]);
    assert_eq!(said[0]["bytes"], sandbox.read("a.html").len());
    sandbox
        .run("view street.day --html b.html --from 20 --until 5s")
        .exits(0)
        .says("wrote b.html: 31 ticks");
    assert!(sandbox.read("a.html") == sandbox.read("b.html"));
}

#[test]
fn it_never_replaces_a_file_that_it_reads() {
    let sandbox = Sandbox::new();
    sandbox.write("street.day", STREET).write("outer.day", "include street.day");
    for args in ["street.day", "outer.day", "outer.day street.day"] {
        sandbox.run(&format!("view {args} --html ./street.day")).exits(2).says("is also an input");
    }
    assert_eq!(sandbox.read("street.day"), STREET.as_bytes());
}

#[test]
fn it_replaces_a_recording_only_by_force() {
    let sandbox = Sandbox::new();
    sandbox.write("street.day", STREET).run("run street.day --record a.dayrec").exits(0);
    sandbox.run("view --html a.dayrec street.day").exits(2).says("a.dayrec is a recording");
    sandbox.run("verify a.dayrec").exits(0);
    sandbox.run("view --html a.dayrec street.day --force").exits(0);
    assert!(sandbox.read("a.dayrec").starts_with(b"<!doctype html>"));
}

#[test]
fn a_failure_leaves_the_old_page_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("street.day", STREET).write("page.html", "old");
    sandbox.run("run street.day --record street.dayrec --keyframe-every 10").exits(0);
    sandbox.write("empty.day", "").write("empty.dayrec", "");
    for (args, cause) in [
        ("empty.day", "empty.day is empty"),
        ("street.day empty.dayrec", "empty.dayrec is empty"),
        ("street.day --follow nobody", "`nobody` is not an id or a `let` name"),
        ("absent.day", "absent.day"),
        ("street.dayrec --from 101", "there is no tick to show from tick 101 until tick 100"),
        ("street.day --until 9007199254740993", "the viewer goes up to tick"),
        ("- -", "only one file can be standard input"),
    ] {
        sandbox.run(&format!("view {args} --html page.html")).exits(2).says(cause);
        assert_eq!(sandbox.read("page.html"), b"old");
    }
    sandbox.run("view street.day --html absent/page.html").exits(2).says("cannot be written");
}

#[test]
fn a_recording_that_diverges_is_written_and_fails() {
    let sandbox = Sandbox::new();
    sandbox.pipe("view - --html page.html", diverged()).exits(1).says("tick 20");
    assert!(sandbox.read("page.html").starts_with(b"<!doctype html>"));
}
