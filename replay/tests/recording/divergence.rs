//! What a report says when a build plays a recording otherwise.

use daystep_replay::recording::{self, Cause, Divergence, Inputs, Options, Recorder, Recording};
use daystep_sim::World;
use serde_json::json;

use super::blocks::{forge, split};
use super::builds::{Build, FORGETFUL, GROWN, LEAKY, MUTE, OVERPAYS};
use super::session::{Game, busy, open, pay, record, say, verify};
use crate::toy::{Command, Toy};

fn divergence<S: Game>(file: &[u8]) -> Divergence {
    verify::<S>(file).unwrap().divergence.unwrap()
}

fn paranoid<S: Game>(file: &[u8]) -> Option<Divergence> {
    recording::verify::<S>(file, &Options::default().paranoid(true)).unwrap().divergence
}

fn overpaid(keyframe_every: u64) -> Vec<u8> {
    record::<Toy>(
        &[(3, pay(1)), (14, Command::Roll), (14, pay(7))].into_iter().collect(),
        30,
        keyframe_every,
    )
}

#[test]
fn a_game_that_is_not_deterministic_is_caught_at_the_right_tick_in_the_right_system() {
    let file =
        record::<Toy<true>>(&[(5, pay(1)), (40, Command::Roll)].into_iter().collect(), 60, 0);
    let found = divergence::<Toy<true>>(&file);
    assert_eq!((found.tick, found.cause), (40, Cause::Tick));
    assert_eq!(found.systems, ["die"]);
    assert_eq!(found.commands, [json!({"cmd": "roll"})]);
}

#[test]
fn a_report_has_the_commands_the_systems_both_rules_and_the_fields_at_the_next_keyframe() {
    insta::assert_snapshot!(divergence::<Build<OVERPAYS>>(&overpaid(10)), @r"
    diverges at tick 14
      kind      code_changed: this build agrees with itself, and not with the other one
      commands  roll
                pay amount=7
      systems   purse, events
      paths     gold, events.paid.gold
      rules     recorded under version 1, and this build has version 2
      fields    at tick 20, the next keyframe (recorded -> now)
                gold  28 -> 29
    ");
}

#[test]
fn with_a_keyframe_at_every_tick_the_fields_are_of_that_very_tick() {
    let fields = divergence::<Build<OVERPAYS>>(&overpaid(1)).fields.unwrap();
    assert_eq!((fields.tick, fields.changes[0].to_string()), (14, "gold: 22 -> 23".into()));
}

#[test]
fn a_cut_before_the_next_keyframe_leaves_the_fields_unknown() {
    let file = overpaid(10);
    let found = divergence::<Build<OVERPAYS>>(&file[..split(&file)[4].end]);
    assert_eq!((found.tick, found.fields), (14, None));
}

#[test]
fn an_event_that_is_left_out_is_caught_though_no_state_differs() {
    let found =
        divergence::<Build<MUTE>>(&record::<Toy>(&[(9, say("hi"))].into_iter().collect(), 20, 0));
    assert_eq!((found.tick, found.systems), (9, vec!["events".into()]));
    assert_eq!(found.fields.unwrap().changes, []);
}

#[test]
fn a_keyframe_that_loads_to_another_state_is_a_divergence() {
    let found = divergence::<Build<LEAKY>>(&record::<Toy>(&busy(0), 200, 60));
    assert_eq!((found.tick, found.cause), (120, Cause::Keyframe));
    assert_eq!(found.fields.unwrap().changes[0].to_string(), "gold: 120 -> 121");
}

/// The world goes on without a load from a keyframe that holds what it would save.
#[test]
fn a_keyframe_of_the_world_with_the_right_hash_and_another_state_is_a_divergence() {
    let [own, other] = [1, 2].map(|id| {
        let mut world = World::new(Default::default()).unwrap();
        let mut recorder = Recorder::new(Vec::new(), &world).unwrap().keyframe_every(1);
        for commands in [&[daystep_sim::Command::Join { player: id.into() }][..], &[]] {
            let events = world.tick(commands).events;
            recorder.record(&world, commands, &events).unwrap();
        }
        recorder.finish(&world).unwrap()
    });
    let forged = forge(&own, |blocks| {
        let at = blocks.iter().position(|block| (block.tag, block.tick) == (b'S', 1)).unwrap();
        blocks[at].body.splice(32.., split(&other)[at].body[32..].to_vec());
        // The index would now misplace the last keyframe.
        blocks.pop();
    });
    let found = |file: &[u8]| {
        let report = recording::verify::<World>(file, &Options::default().threads(1)).unwrap();
        report.divergence.map(|found| (found.tick, found.cause))
    };
    assert_eq!([found(&own), found(&forged)], [None, Some((1, Cause::Keyframe))]);
}

#[test]
fn paranoid_finds_the_first_state_that_does_not_survive_a_save() {
    let found = paranoid::<Build<LEAKY>>(&record::<Toy>(&busy(0), 200, 60)).unwrap();
    assert_eq!(
        (found.tick, found.cause, found.systems),
        (100, Cause::Reload, vec!["purse".into()])
    );
}

#[test]
fn paranoid_finds_state_that_is_neither_saved_nor_hashed() {
    let file =
        record::<Build<FORGETFUL>>(&[(4, Command::Roll), (9, pay(5))].into_iter().collect(), 20, 0);
    assert_eq!(verify::<Build<FORGETFUL>>(&file).unwrap().divergence, None);
    let found = paranoid::<Build<FORGETFUL>>(&file).unwrap();
    assert_eq!((found.tick, found.cause), (9, Cause::Resume));
    assert_eq!(paranoid::<Toy>(&record::<Toy>(&busy(50), 50, 7)), None);
}

#[test]
fn any_number_of_threads_gives_the_report_that_one_does() {
    for faults in [&[][..], &[4100], &[4101, 9000], &[9999]] {
        let file = record::<Toy>(&faults.iter().map(|&tick| (tick, pay(7))).collect(), 10_000, 410);
        let on = |threads| {
            recording::verify::<Build<OVERPAYS>>(&file[..], &Options::default().threads(threads))
        };
        let report = on(1).unwrap();
        assert_eq!(report.divergence.as_ref().map(|found| &found.tick), faults.first());
        assert_eq!(on(2).unwrap(), report);
    }
}

#[test]
fn a_later_build_with_its_own_codec_and_more_systems_verifies_and_migrates_an_old_recording() {
    let old = record::<Toy>(&busy(100), 100, 0);
    let (world, recorder) =
        recording::fork::<Build<GROWN>, _>(&open(&old), 100, Vec::new(), 30).unwrap();
    let new = recorder.finish(&world).unwrap();
    let [old, new] = [old, new].map(|file| verify::<Build<GROWN>>(&file).unwrap());
    assert_eq!((old.divergence, new.divergence), (None, None));
    assert_eq!(new.last_hash, old.last_hash);
    assert_eq!((new.header.format, new.header.codec.unwrap()), (2, "counting".into()));
}

#[test]
fn a_recording_that_diverges_is_not_forked_past_that_tick() {
    let fork = |tick| {
        recording::fork::<Build<OVERPAYS>, _>(&open(&overpaid(10)), tick, Vec::new(), 0).err()
    };
    assert!(fork(13).is_none());
    assert!(fork(14).unwrap().to_string().starts_with("diverges at tick 14"));
}

#[test]
fn a_recording_that_diverges_still_gives_its_commands_and_can_be_recorded_anew() {
    let (old, folder) = (open(&overpaid(10)), tempfile::tempdir().unwrap());
    let path = folder.path().join("anew.dayrec");
    recording::rerecord::<Build<OVERPAYS>>(&old, &path).unwrap();
    let report = verify::<Build<OVERPAYS>>(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!((report.last_tick, report.header.rules, report.divergence), (30, 2, None));
    for recording in [old, Recording::open(&path).unwrap()] {
        let (_, inputs) = Inputs::<Build<OVERPAYS>>::of(&recording).unwrap();
        let inputs: Vec<_> = inputs.map(Result::unwrap).collect();
        assert_eq!(inputs, [(3, vec![pay(1)]), (14, vec![Command::Roll, pay(7)])]);
    }
}
