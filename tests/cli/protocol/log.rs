//! The log that a game writes in its own loop.

use serde_json::json;

use super::{name_game, tally};
use crate::sandbox::Sandbox;

/// Thirty ticks with an `add` in ticks 2 and 14, and a state in every tenth.
fn log() -> String {
    let state = |tick: u32| {
        let adds = u32::from(tick >= 2) + u32::from(tick >= 14);
        let ships = if adds > 0 { json!({"s1": {"hp": adds}}) } else { json!({}) };
        json!({"total": adds, "age": tick, "cells": [0, adds], "ships": ships})
    };
    let head = json!({"game": "tally", "version": 1, "config": {}, "state": state(0)});
    let ticks = (1..=30).map(|tick| {
        let mut line = json!({"commands": [], "events": []});
        if matches!(tick, 2 | 14) {
            line["commands"] = json!([{"cmd": "add", "amount": 1}]);
            line["events"] = json!([{"total": state(tick)["total"], "event": "added"}]);
        }
        if tick % 10 == 0 {
            line["state"] = state(tick);
        }
        line
    });
    [head].into_iter().chain(ticks).map(|line| format!("{line}\n")).collect()
}

fn logged() -> Sandbox {
    let sandbox = tally("");
    sandbox.write("a.jsonl", log());
    sandbox
}

#[test]
fn every_tool_reads_a_log_as_a_recording() {
    let sandbox = logged();
    sandbox.run("verify a.jsonl --paranoid").exits(0).says("ticks 0 to 30");
    sandbox.pipe("verify -", log()).exits(0);
    sandbox.run("test a.jsonl").exits(0);
    sandbox.run("replay a.jsonl").exits(0).says("total=2");
    assert_eq!(sandbox.run("inspect a.jsonl age --at 17").exits(0).stdout, "17\n");
    sandbox.run("find a.jsonl total>1").exits(0).says("ticks 14 to 30");
    sandbox.run("why a.jsonl total").exits(0).says("@14 add");
    sandbox.run("view a.jsonl --html a.html").exits(0);
    sandbox.run("migrate a.jsonl -o a.dayrec").exits(0);
    sandbox.run("diff a.jsonl a.dayrec").exits(0);
    sandbox.write("b.day", "@16 clear").run("fork a.jsonl --at 15 b.day -o b.dayrec").exits(0);
    assert_eq!(
        sandbox.run("diff a.jsonl b.dayrec --json").exits(1).json()[0]["parting"]["tick"],
        16
    );
    // What `export` writes is a script, though it ends in .jsonl too.
    sandbox.run("export a.jsonl -o c.jsonl").exits(0);
    sandbox.run("run c.jsonl").exits(0);
    sandbox.run("run b.day --record a.jsonl").exits(2);
    assert_eq!(sandbox.read("a.jsonl"), log().as_bytes());
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let (sandbox, windows) = (logged(), format!("\u{feff}\r\n{}\r\n", log().replace('\n', "\r\n")));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let floats =
        log().replace(r#""version":1"#, r#""version":1.0,"tick":0.0"#).replace(":1}", ":1.0}");
    for bytes in [windows.as_bytes(), &utf16, log().trim_end().as_bytes(), floats.as_bytes()] {
        let ran = sandbox.write("b.jsonl", bytes).run("verify b.jsonl --json").exits(0);
        assert_eq!(
            (&ran.json()[0]["last_tick"], &ran.json()[0]["cut"]),
            (&json!(30), &json!(false))
        );
    }
}

#[test]
fn a_last_line_that_is_cut_off_is_a_crash_and_any_other_bad_line_is_named() {
    let (sandbox, log) = (logged(), log());
    sandbox.write("cut.jsonl", &log[..log.len() - 9]);
    sandbox.run("verify cut.jsonl").exits(0).says("whole up to tick 29");
    for (bad, problem) in [
        (log.replacen("\"amount\":1", "\"amount\":10", 1), "line 3"),
        (log.replacen("\"events\":[]}", "\"events\":[", 1), "line 2 is not JSON"),
        (log.replacen("\"age\":10", "\"age\":NaN", 1), "line 11 has NaN at `age`"),
        (log.repeat(2), "line 32 starts another log"),
        (log.replacen("tally", "pong", 1), "a log of the game `pong`"),
    ] {
        sandbox
            .write("bad.jsonl", bad)
            .run("verify bad.jsonl")
            .exits(2)
            .says("bad.jsonl")
            .says(problem);
    }
}

#[test]
fn a_change_between_two_states_is_given_a_range_and_the_old_build_finds_its_tick() {
    let sandbox = logged();
    name_game(&sandbox, "state['cells'][0] = int(state['age'] >= 17)");
    let report = sandbox.run("verify a.jsonl --json").exits(1).json().remove(0);
    assert_eq!(report["divergence"]["range"], json!([11, 20]));
    let mut verify = sandbox.command("verify a.jsonl --json --against");
    let report: serde_json::Value =
        serde_json::from_slice(&verify.arg("python3 tally.py ''").output().unwrap().stdout)
            .unwrap();
    assert_eq!(report["against"]["tick"], 17);
    assert_eq!(
        report["against"]["changes"],
        json!([{"path": "cells", "old": [0, 2], "new": [1, 2]}])
    );
}

#[test]
fn blessing_keeps_the_log_and_writes_a_recording() {
    let sandbox = logged();
    name_game(&sandbox, "state['cells'][0] = 5");
    sandbox.run("test --bless a.jsonl").exits(0);
    assert_eq!(sandbox.read("a.jsonl.old"), log().as_bytes());
    sandbox.run("test a.dayrec").exits(0);
}
