//! The units' tree of positions agrees with a look at every pair, and the corners of their rules.

use daystep_replay::flat;
use daystep_sim::{Question, UnitId, World};
use serde_json::{Value, json};

use crate::chance::Chance;
use crate::scripted::{check, reload, resume};

const KINDS: &str = r#"{"config": {"day": {"length": 4}, "abilities": {"Ashm": {"kind": "meld", "fade": 0.2}}}}
{"config": {"kinds": {"elf": {"hp": 100, "regen": 0.333, "regen_type": "always", "sight_day": 140, "sight_night": 80, "acquire": 60, "speed": 270, "abilities": ["Ashm"]}}}}
{"config": {"kinds": {"creep": {"hp": 100, "regen": -400, "regen_type": "always", "sight_day": 30, "acquire": 200, "can_sleep": true}}}}
{"config": {"kinds": {"ward": {"hp": 100, "sight_day": 90, "sight_night": 160, "true_sight": true}}}}
"#;

fn apart(a: &Value, b: &Value) -> f64 {
    ["x", "y"]
        .map(|axis| a[axis].as_f64().unwrap() - b[axis].as_f64().unwrap())
        .map(|gap| gap * gap)
        .iter()
        .sum()
}

fn side_sees(units: &[(u32, Value)], side: &Value, other: &Value) -> bool {
    let sees = |unit: &Value| {
        (other["meld"] != "melded" || unit["kind"] == "ward")
            && apart(unit, other) <= unit["sight"].as_f64().unwrap().powi(2)
    };
    other["side"] != *side && units.iter().any(|(_, unit)| unit["side"] == *side && sees(unit))
}

fn units(world: &World) -> Vec<(u32, Value)> {
    world
        .view("units")
        .unwrap()
        .as_object()
        .unwrap()
        .iter()
        .map(|(id, unit)| (id.parse().unwrap(), unit.clone()))
        .collect()
}

#[test]
fn sight_and_acquisition_agree_with_every_pair() {
    let (mut chance, mut world, mut acquired) = (Chance::new(4), check(KINDS), 0);
    for _ in 0..60 {
        let command = |_| {
            let (unit, [x, y]) = (chance.below(70), [(); 2].map(|()| chance.below(30) * 20));
            let (kind, side) =
                (chance.pick(&["elf", "elf", "creep", "ward"]), chance.pick(&[0, 1, 12]));
            let create =
                json!({"create_unit": {"unit": unit, "kind": kind, "side": side, "x": x, "y": y}});
            let order = json!({"order": {"unit": unit, "order": chance.pick(&["move", "hold", "hide"]), "x": x, "y": y}});
            serde_json::from_value(chance.pick(&[
                create.clone(),
                create,
                order,
                json!({"remove_unit": {"unit": unit}}),
            ]))
            .unwrap()
        };
        let events: Vec<_> = world
            .tick(&(0..12).map(command).collect::<Vec<_>>())
            .events
            .iter()
            .map(flat::event)
            .collect();
        let mut units = units(&world);
        for side in [0, 1, 12] {
            let seen: Vec<_> = units
                .iter()
                .filter(|(_, unit)| side_sees(&units, &side.into(), unit))
                .map(|(id, _)| *id)
                .collect();
            assert_eq!(world.view(&format!("sides.{side}.sees")).unwrap(), json!(seen));
            let is_seen =
                |&id: &u32| world.explain(&Question::Sees { side, unit: UnitId(id) }).holds;
            assert_eq!(units.iter().map(|(id, _)| *id).filter(is_seen).collect::<Vec<_>>(), seen);
        }
        // Back to how things stood when the targets stage began, and then through it in id order.
        let index = |units: &[(u32, Value)], id: &Value| {
            units.iter().position(|(other, _)| id == other).unwrap()
        };
        for (at, event) in events.iter().enumerate() {
            let follows_acquire = at > 0
                && events[at - 1]["event"] == "acquire"
                && events[at - 1]["unit"] == event["unit"];
            let (field, value) = match event["event"].as_str().unwrap() {
                "sleep" => ("asleep", json!(false)),
                "meld" => ("meld", json!("none")),
                "unmeld" if follows_acquire => ("meld", json!("melded")),
                _ => continue,
            };
            let at = index(&units, &event["unit"]);
            units[at].1[field] = value;
        }
        for at in 0..units.len() {
            let (id, unit) = &units[at];
            let has_acquired =
                events.iter().any(|event| event["event"] == "acquire" && event["unit"] == *id);
            let is_alert =
                unit["asleep"] == false && (unit["order"] == "stop" || unit["order"] == "hold");
            if has_acquired || is_alert && unit["target"].is_null() {
                let range: f64 = [("elf", 60.0), ("creep", 200.0), ("ward", 0.0)]
                    .iter()
                    .find(|(kind, _)| unit["kind"] == *kind)
                    .unwrap()
                    .1;
                let fair = units.iter().filter(|(_, it)| {
                    it["asleep"] == false
                        && apart(unit, it) <= range * range
                        && side_sees(&units, &unit["side"], it)
                });
                let nearest = fair.min_by(|a, b| apart(unit, &a.1).total_cmp(&apart(unit, &b.1)));
                assert_eq!(unit["target"], json!(nearest.map(|(id, _)| id)), "unit {id}");
            }
            if has_acquired {
                units[at].1["meld"] = "none".into();
                acquired += 1;
            }
        }
        assert_eq!(reload(&world).hash(), world.hash());
    }
    assert!(acquired > 50);
}

fn story(script: &str) -> World {
    check(&format!("{KINDS}config day.length=480\n{script}"))
}

#[test]
fn regeneration_is_exact_over_time_and_a_drain_never_kills() {
    story(
        "create_unit unit=1 kind=elf side=0 x=0 y=0 hp=1
         create_unit unit=2 kind=creep side=0 x=0 y=0
         @100s expect units.1.hp is 34.3
         expect units.2.hp is 1
         @400s expect units.1.hp is 100",
    );
}

#[test]
fn a_diagonal_move_is_straight_and_arrives_on_time() {
    story(
        "create_unit unit=1 kind=elf side=0 x=0 y=0
         order unit=1 order=move x=-1620 y=2160
         @50 expect units.1.x is -810
         expect units.1.y is 1080
         @99 expect units.1.order is move
         @100 expect units.1.order is stop",
    );
}

#[test]
fn a_new_unit_under_an_old_id_is_nobodys_target() {
    story(
        "create_unit unit=1 kind=elf side=0 x=0 y=0
         create_unit unit=2 kind=ward side=1 x=70 y=0
         order unit=1 order=attack target=2
         @2 remove_unit unit=2
         create_unit unit=2 kind=ward side=1 x=70 y=0
         expect units.1.target is null
         expect units.1.order is stop",
    );
}

#[test]
fn changed_kinds_keep_units_in_place_and_within_their_hit_points() {
    let saved = story(
        "create_unit unit=1 kind=elf side=0 x=0 y=0\norder unit=1 order=move x=9000 y=0\n@10 expect units.1.x is 270",
    );
    let mut without = saved.config().clone();
    without.kinds.clear();
    assert_eq!(saved.clone().reconfigure(without).unwrap_err().key, "kinds.elf");
    resume(
        Some(saved),
        "config kinds.elf.speed=10 kinds.elf.hp=40\n@11 expect units.1.x is 271\nexpect units.1.hp is 40",
    );
}

#[test]
fn why_names_the_clause_that_decides() {
    let world = story(
        "create_unit unit=1 kind=elf side=0 x=0 y=0
         create_unit unit=2 kind=creep side=12 x=100 y=0
         create_unit unit=3 kind=ward side=1 x=0 y=150
         @3 create_unit unit=4 kind=elf side=2 x=5000 y=0",
    );
    let why = |question| {
        let answer = world.explain(&question);
        answer.to_string()
    };
    let sees = |side, unit| why(Question::Sees { side, unit: UnitId(unit) });
    assert_eq!(why(Question::Night), "it is night: the time is 00:00:54, before dawn (06:00)");
    assert_eq!(
        why(Question::Asleep(UnitId(2))),
        "unit 2 is asleep: it is night, and it is an idle Neutral Hostile unit that can sleep"
    );
    assert_eq!(
        why(Question::Asleep(UnitId(1))),
        "unit 1 is awake: it is on side 0, and only Neutral Hostile (12) sleeps"
    );
    assert_eq!(
        why(Question::Melded(UnitId(4))),
        "unit 4 is not melded: it is fading, with 0.2 s of 0.2 s to go"
    );
    assert_eq!(
        sees(12, 1),
        "side 12 does not see unit 1: it is melded, and the side has no true sight"
    );
    assert_eq!(
        sees(1, 1),
        "side 1 sees unit 1: it is melded and 150 from unit 3, which has true sight, within its night sight of 160"
    );
    assert_eq!(
        sees(0, 2),
        "side 0 does not see unit 2: it is 100 from unit 1, past its night sight of 80, and no other comes closer to seeing it"
    );
    assert!(world.view("sides.28.sees").is_err());
}
