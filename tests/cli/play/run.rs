//! `daystep run`.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, checkout};

fn moonstone() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(checkout("fixtures/moonstone.day"));
    sandbox
}

#[test]
fn the_moonstone_holds_on_a_maps_own_day_which_wins_over_the_scripts() {
    let sandbox = moonstone();
    sandbox.write("misc.txt", "[Misc]\r\nDayLength=300\r\n");
    sandbox.run("run moonstone.day --misc misc.txt").exits(0).says("8 expectations held");
    sandbox.pipe("run - --misc misc.txt", "config day.length=9\n@750 expect_event dawn").exits(0);
    sandbox.write("bad.txt", "[Misc]\nDayHours=0\n");
    sandbox.run("run moonstone.day --misc bad.txt").exits(2).says("bad.txt");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_real_misc_file_is_taken() {
    moonstone()
        .copy(checkout("../shared/real/misc/dota684ai.war3mapMisc.txt"))
        .run("run moonstone.day --misc dota684ai.war3mapMisc.txt --until 10m")
        .exits(0);
}

#[test]
fn a_run_saved_and_resumed_gives_the_events_and_the_save_of_one_played_through() {
    let sandbox = moonstone();
    let whole = sandbox.run("run moonstone.day --json --save whole.daysave").exits(0).stdout;
    let first = sandbox.run("run moonstone.day --json --until 5s --save a.daysave").exits(0);
    let first = first.says("8 expectations not checked").stdout;
    let second = sandbox.run("run moonstone.day --json --load a.daysave --save a.daysave").exits(0);
    assert_eq!(first + &second.says("skipped 3 lines up to the saved tick 50").stdout, whole);
    assert_eq!(sandbox.read("a.daysave"), sandbox.read("whole.daysave"));

    let later = sandbox.run("run --load a.daysave --until 11m --json").exits(0).json();
    assert_eq!(
        later[0],
        json!({"tick": 6300, "event": "dusk", "ms": 64_800_000, "cause": "clock"})
    );
    sandbox.run("run --load a.daysave --until 1s").exits(2).says("the save is at tick 4000");
}

#[test]
fn night_stays_night_when_a_save_is_loaded_under_another_day_length() {
    let sandbox = Sandbox::new();
    sandbox
        .write("x/a.day", "set_time_of_day hours=20")
        .run("run x/a.day --save x/a.daysave")
        .exits(0);
    sandbox.write("x/b.day", "load a.daysave\nconfig day.length=24\n@11 expect day.time is 21:00");
    sandbox.run("run x/b.day").exits(0).says("1 expectation held");
    sandbox.run("test x/b.day").exits(0);
}

#[test]
fn a_failed_expectation_exits_with_1_and_still_records() {
    let sandbox = Sandbox::new();
    let ran =
        sandbox.pipe("run - --record a.dayrec --keyframe-every 2", "@3 expect weather is 2\n@5");
    ran.exits(1).says("at tick 3, weather is 1, not 2");
    sandbox.run("test a.dayrec").exits(0).says("5 ticks");
}

#[test]
fn a_closed_pipe_loses_neither_a_file_nor_a_failure() {
    let sandbox = Sandbox::new();
    let chatter = "start_timer name=t seconds=0.1 repeat=true\n@5000";
    sandbox.write("a.day", chatter).write("b.day", format!("{chatter} expect weather is 2"));
    for (args, code) in [
        ("run a.day --until 1000000h", 0),
        ("run a.day --record a.dayrec --save a.daysave", 0),
        ("run b.day", 1),
        ("test b.day", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = sandbox.command(args).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(status.code(), Some(code), "{args}");
    }
    sandbox.run("test a.dayrec a.daysave").exits(0).says("5000 ticks").says("at tick 5000");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_spares_the_other_outputs() {
    let sandbox = moonstone();
    sandbox.run("run moonstone.day --save /dev/full --record a.dayrec").exits(2).says("/dev/full");
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output =
        sandbox.command("run moonstone.day --save a.daysave").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    sandbox.run("test a.dayrec a.daysave").exits(0).says("4000 ticks").says("at tick 4000");
}

#[test]
fn a_bad_output_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", "include map.day\n@1000000h").write("map.day", "day");
    sandbox.run("run map.day --save a.daysave").exits(0);
    for (flags, cause) in [
        ("--save a.day", "also an input"),
        ("--record ./map.day", "also an input"),
        ("--load a.daysave --record a.daysave", "also an input"),
        ("--record b --save b", "two outputs"),
        ("--record c --save no/folder", "no/folder"),
    ] {
        assert_eq!(sandbox.run(&format!("run a.day {flags}")).exits(2).says(cause).stdout, "");
    }
    assert_eq!(sandbox.read("map.day"), b"day");
    assert!(!sandbox.path("c").exists());
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() {
    let sandbox = moonstone();
    let clean = sandbox.run("run moonstone.day").exits(0).stdout;
    let text = String::from_utf8(sandbox.read("moonstone.day")).unwrap();
    let text = format!("\u{feff}{}", text.replace('\n', " \r\n").replace('=', "\u{a0}=\t"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(sandbox.pipe("run -", &text).exits(0).stdout, clean);
    assert_eq!(sandbox.write("b.txt", utf16).run("run b.txt").exits(0).stdout, clean);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let script = r#"start_timer name="\u001b[2J\u009b\u202e" seconds=0"#;
    for args in ["run -", "run - --json"] {
        Sandbox::new().pipe(args, script).exits(0).says(r#""\u001b[2J\u009b\u202e""#);
    }
}

#[test]
fn a_native_that_gets_a_value_prints_it_and_odd_config_is_warned_of() {
    let ran = Sandbox::new().pipe("run - --json", "config day.dusk=6\n@2 call GetTimeOfDayScale()");
    let shown = json!({"tick": 2, "event": "show", "path": "day.scale", "value": 1});
    assert_eq!(ran.exits(0).says("always night").json(), [shown]);
}
