//! What lines mean, however they are typed.

use daystep_replay::script::format;
use daystep_sim::Command;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::stage::{commands, parse, parse_files, play_from, schedule};

const TRIGGER: &str = r#"{"tick": 1, "cmd": "add_trigger", "name": "t#2", "op": "ge", "hours": -18.5, "then": [{"cmd": "set_weather", "weather": 8}, {"cmd": "day"}]}"#;

#[test]
fn every_way_of_typing_a_line_reads_as_its_json() {
    let then = json!([{"cmd": "set_weather", "weather": 8}, {"cmd": "day"}]);
    let expected =
        [json!({"cmd": "add_trigger", "name": "t#2", "op": "ge", "hours": -18.5, "then": then})];
    for line in [
        TRIGGER,
        &format!("```json\n{TRIGGER}\n```"),
        "add_trigger name=t#2 op=ge hours=-18.5 then set_weather weather=8; day # at dusk",
        "ADD_TRIGGER Name=t#2 OP=GE Hours=-18,5 THEN Set_Weather WEATHER=8 ; Day;",
        "\tadd_trigger\u{a0}name = “t#2”\top =ge hours= \u{2212}18.50 then set_weather weather=8.0;day",
        "add_trigger name='t#2', op=„ge“, hours=-185e-1, note=\"why\" then=[{cmd=set_weather weather=+8} {cmd=day}]",
        "let storm=8 at=-18,5\nlet t=storm\nadd_trigger name=t#2 op=ge hours=at then set_weather weather=t; day",
        &["cmd", "add_trigger", "op", "ge"].iter().fold(TRIGGER.to_owned(), |line, name| {
            line.replace(&format!("\"{name}\""), &format!("\" {name} \""))
        }),
        &TRIGGER.replace("\"cmd\"", "\"CMD\"").replace("-18.5", "\"-18.5\""),
    ] {
        assert_eq!(commands(line), expected, "{line}");
    }
}

#[test]
fn text_is_kept_as_typed() {
    for (typed, name) in [
        (r#""a \"b\" \\ \u00e9 \ud83c\udf19 # c""#, "a \"b\" \\ é 🌙 # c"),
        ("‘it’s dark’", "it’s dark"),
        ("\"“so”\"", "“so”"),
        (r"Environment\DNC\x.mdl", r"Environment\DNC\x.mdl"),
        ("007", "007"),
        ("1,500", "1,500"),
        ("#1", "#1"),
        ("alice", "alice"),
        ("boss", "Big Bob"),
        ("\"boss\"", "boss"),
    ] {
        let script = format!("let alice=1 boss=\"Big Bob\"\ncancel_timer name={typed}");
        assert_eq!(commands(&script)[0]["name"], name);
    }
}

#[test]
fn a_comma_is_decimal_wherever_it_cannot_mark_thousands() {
    for (typed, scale) in [("0,500", 0.5), ("1,5", 1.5), ("1,5000", 1.5), (".5", 0.5), ("6.", 6.0)]
    {
        assert_eq!(
            commands(&format!("set_time_scale scale={typed}"))[0]["scale"].as_f64(),
            Some(scale)
        );
    }
    assert_eq!(commands("freeze_clock hour=1,minute=2")[0]["minute"], 2);
}

fn ticks_and_players(scheduled: &[(u64, Value)]) -> Vec<(u64, u64)> {
    scheduled.iter().map(|(tick, command)| (*tick, command["player"].as_u64().unwrap())).collect()
}

#[test]
fn lines_take_their_ticks_in_any_order_and_keep_their_order_within_one() {
    let script = r#"join player=1
        @1.55s join player=2
        join player=3
        @+1 s join player=4
        @0 join player=5
        {"tick": "+16", "cmd": "join", "player": 6}
        @1m
        note the time above holds for the next line too
        {"cmd": "join", "player": 7}"#;
    assert_eq!(
        ticks_and_players(&schedule(parse(script).unwrap())),
        [(1, 1), (1, 5), (16, 2), (16, 3), (16, 6), (26, 4), (600, 7)]
    );
}

#[test]
fn times_follow_a_frame_length_that_is_set_further_down() {
    let (world, _) = play_from(None, "@1s\n@+1s\nconfig frame_ms=30", None).unwrap();
    assert_eq!(world.current_tick(), 68);
}

#[test]
fn an_include_lies_beside_its_file_shares_names_and_leaves_the_time_alone() {
    let script = parse_files(&[
        ("x/a.day", "@5 include \"maps\\new.day\"\njoin player=bob"),
        ("x/maps/new.day", "join player=1\n@9 include names.day\nload start.daysave"),
        ("x/maps/names.day", "\u{feff}let bob=2\r\njoin player=3\r\n"),
    ])
    .unwrap();
    assert_eq!(script.save_path(), Some("x/maps/start.daysave".as_ref()));
    assert_eq!(script.files().count(), 3);
    assert_eq!(ticks_and_players(&schedule(script)), [(5, 1), (5, 2), (9, 3)]);
}

#[test]
fn the_games_own_syntax_takes_a_time_and_a_comment() {
    let script = parse("@2s set sv_cheats 1 # for the demo").unwrap();
    assert_eq!(schedule(script), [(20, json!({"cmd": "set_cheats", "on": true}))]);
}

fn jumble(random: &mut ChaCha8Rng, pieces: &[&str], most: u32) -> String {
    (0..random.next_u32() % most)
        .map(|_| pieces[random.next_u32() as usize % pieces.len()])
        .collect()
}

#[test]
fn a_written_command_reads_back_the_same() {
    let pieces: Vec<_> =
        "a|Z|é|1|0|:|.|-|,|;|#|//| |\"|“|'|\\|\n|\u{1b}|\u{a0}|=|[|}|then|null|true"
            .split('|')
            .collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1000 {
        let [outer, inner] = [(); 2].map(|()| jumble(&mut random, &pieces, 4));
        let hours = f64::from(random.next_u32().cast_signed()) / 3_600_000.0;
        let innermost = json!({"set_time_of_day": {"hours": hours}});
        let nested = json!({"start_timer": {"name": inner, "seconds": 0.25}});
        let command = json!({"add_trigger": {"name": outer, "op": "eq", "hours": hours, "then": [nested, innermost]}});
        let Ok(command) = serde_json::from_value::<Command>(command) else {
            assert!(outer.is_empty() || inner.is_empty());
            continue;
        };
        let line = format::command(&command);
        assert_eq!(commands(&line), [daystep_replay::flat::command(&command)], "{line}");
    }
}

#[test]
fn a_jumble_of_tokens_is_read_or_refused_with_a_place() {
    let pieces = "@|+|1|,5|s| | | |\n|=|=|.|:|,|;|[|]|{|}|\"|“|’|\\|\\u|é|#|\u{a0}|then |let |config |expect \
        |expect_event |snapshot |include |join |player|add_trigger |name|day|is |null|dusk |until|cmd|tick";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..crate::length(2000, 10_000) {
        let text = jumble(&mut random, &pieces, 12);
        if let Err(error) = play_from(None, &text, Some(0)) {
            assert!(error.to_string().starts_with("a.day:"), "{text:?}: {error}");
        }
    }
}
