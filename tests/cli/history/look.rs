//! `inspect`, `trace` and `replay`.

use serde_json::json;

use super::{SCRIPT, diverged, exit_unread, hash, recorded};
use crate::sandbox::Sandbox;

#[test]
fn a_script_its_recording_and_its_save_show_the_same_states() {
    let sandbox = recorded();
    for at in ["0", "49", "50", "10.1s", "300"] {
        assert_eq!(
            hash(&sandbox, &format!("a.dayrec --at {at}")),
            hash(&sandbox, &format!("a.day --at {at}"))
        );
    }
    assert_eq!(hash(&sandbox, "a.dayrec"), hash(&sandbox, "a.daysave"));
    assert_eq!(hash(&sandbox, "a.daysave --at 1m"), hash(&sandbox, "a.day --at 600"));
}

#[test]
fn a_file_is_known_by_its_content_even_through_a_pipe() {
    let sandbox = recorded();
    for (bytes, tick) in
        [(SCRIPT.into(), 100), (sandbox.read("a.dayrec"), 300), (sandbox.read("a.daysave"), 300)]
    {
        assert_eq!(sandbox.pipe("inspect - tick --json", &bytes).exits(0).json(), [tick]);
        assert_eq!(
            sandbox.write("x.txt", bytes).run("inspect x.txt tick --json").exits(0).json(),
            [tick]
        );
    }
}

#[test]
fn inspect_prints_a_value_alone_and_a_tree_as_aligned_paths() {
    let sandbox = recorded();
    assert_eq!(sandbox.run("inspect a.dayrec day.time --at 9s").exits(0).stdout, "12:27\n");
    insta::assert_snapshot!(sandbox.run("inspect a.dayrec day.false_time --at 10s").exits(0).stdout, @r"
    day.false_time.ms          0
    day.false_time.ticks_left  19
    ");
}

#[test]
fn a_tick_or_a_path_that_the_run_cannot_have_is_bad_input() {
    let sandbox = recorded();
    for command in [
        "inspect a.dayrec --at 301",
        "trace a.dayrec tick --until 301",
        "replay a.dayrec --from 301",
    ] {
        sandbox.run(command).exits(2).says("a.dayrec: it ends at tick 300, so it has no tick 301");
    }
    sandbox.run("inspect a.daysave --at 5").exits(2).says("it starts at tick 300");
    sandbox.run("inspect a.day day.tiem --at 9999h").exits(2).says("did you mean `time`");
    assert_eq!(sandbox.run("trace a.day day.tiem --csv").exits(2).stdout, "");
    sandbox.run("trace a.day tick --every 0").exits(2).says("--every");
    sandbox.run("replay a.dayrec --from 9 --until 8").exits(2).says("comes after --until");
    sandbox.run("replay a.dayrec --speed 0").exits(2).says("above 0");
}

#[test]
fn trace_gives_a_row_for_each_tick_from_0() {
    let rows = recorded().run("trace a.dayrec weather --until 5 --json").exits(0).json();
    let expected =
        (0..=5).map(|tick| json!({"tick": tick, "weather": if tick < 5 { 1 } else { 8 }}));
    assert_eq!(rows, expected.collect::<Vec<_>>());
}

#[test]
fn trace_prints_an_aligned_table() {
    let table = recorded().run("trace a.dayrec day.time day.night --every 10s").exits(0).stdout;
    insta::assert_snapshot!(table, @r"
    tick  elapsed  day.time  day.night
       0     0.0s  12:00     false
     100    10.0s  00:00     true
     200    20.0s  12:54     false
     300    30.0s  13:24     false
    ");
}

#[test]
fn text_in_csv_never_becomes_a_formula_and_a_negative_number_stays_one() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", "realtime_clock utc_offset_min=-60 unix_ms=0\nset_day_night_models terrain=\"=1+1,2\" unit=\"@x\\u001b\"");
    let paths = "state.light.terrain state.light.unit state.clock.running.utc_offset_min";
    let csv = sandbox.run(&format!("trace a.day {paths} --csv")).exits(0).stdout;
    assert!(csv.starts_with(&format!("tick,{}\n", paths.replace(' ', ","))), "{csv}");
    assert!(csv.ends_with("\n1,\"'=1+1,2\",'@x\\u001b,-60\n"), "{csv}");
}

#[test]
fn replay_prints_the_events_that_run_did() {
    let sandbox = recorded();
    let run = sandbox.run("run a.day --until 300 --json").exits(0).json();
    assert_eq!(sandbox.run("replay a.dayrec --json").exits(0).json(), run);
    let tick =
        sandbox.run("replay a.dayrec --from 100 --until 100 --commands --json").exits(0).json();
    assert_eq!(tick[0]["cmd"], "set_false_time");
    assert_eq!(tick[1..], run.into_iter().filter(|event| event["tick"] == 100).collect::<Vec<_>>());
    assert_eq!(exit_unread(&sandbox, "replay a.dayrec"), Some(0));
}

#[test]
fn a_paced_replay_is_never_early() {
    let (sandbox, started) = (recorded(), std::time::Instant::now());
    sandbox.run("replay a.dayrec --until 20s --speed 50").exits(0).says("dusk");
    assert!(started.elapsed().as_millis() >= 400);
}

#[test]
fn a_past_that_did_not_happen_comes_with_a_warning_and_fails() {
    let sandbox = diverged();
    for command in ["inspect old.dayrec --at 7", "trace old.dayrec weather", "replay old.dayrec"] {
        sandbox
            .run(command)
            .exits(1)
            .says("old.dayrec diverges at tick 5")
            .says("rules     version");
    }
    assert_eq!(sandbox.run("inspect old.dayrec weather --at 12").exits(0).stdout, "9\n");
}
