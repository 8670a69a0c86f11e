//! Whole maps, packed and unpacked, and the script that comes of them.

use daystep_replay::script::Script;
use daystep_sim::World;

use super::samples::{JASS, MISC, STRINGS, mdx, protected_map, slk};
use super::{config, import};
use crate::sandbox::Sandbox;

#[test]
fn a_map_gives_the_same_packed_or_unpacked() {
    let (model, table) = (mdx(800), slk(&["unitBalanceID|realHP", "owl|100"]));
    let files = [
        ("WAR3MAPMISC.txt", MISC.as_bytes()),
        ("units/MiscData.txt", b"[Misc]\nDawn=5\nDusk=17\n"),
        ("units/unitbalance.slk", &table),
        ("ui/framedef/GlobalStrings.fdf", STRINGS.as_bytes()),
        ("scripts/war3map.j", JASS.as_bytes()),
        ("lights/SUN.mdx", &model),
        ("lights/Unnamed.mdx", &model),
        ("war3map.w3u", b"\x02"),
    ];
    let packed = import(&[("map.bin", &protected_map(&files))])
        .says("map.bin/war3map.w3u: passed over")
        .says(r"no file holds the model Stock\Unit.mdl");
    let config = config(&packed);
    assert_eq!(config["day"], serde_json::json!({"dawn": 5, "dusk": 19.5, "length": 300}));
    assert_eq!(config["kinds"]["owl"]["hp"], 100);
    assert_eq!(config["hud"]["tooltip"], "Hour // |Cffffcc00%s|R");
    assert_eq!(config["models"].as_object().unwrap().keys().collect::<Vec<_>>(), ["sun"]);

    let sandbox = Sandbox::new();
    for (path, bytes) in files {
        sandbox.write(&format!("map.w3x/{path}"), bytes);
    }
    assert_eq!(sandbox.run("import --json map.w3x").stdout, packed.stdout);
}

#[test]
fn a_script_cannot_name_a_model_outside_its_map() {
    let sandbox = Sandbox::new();
    sandbox.write("sun.mdx", mdx(800)).write("map/war3map.j", JASS.replace("Lights", ".."));
    assert!(config(&sandbox.run("import --json map"))["models"].is_null());
}

#[test]
fn both_spellings_play_the_same_and_an_appended_line_comes_last() {
    let sandbox = Sandbox::new();
    sandbox.write("a", MISC).write("b", STRINGS).write("c", JASS);
    sandbox.write("d", slk(&["alias|code|Dur1", "odd.id 1|AIct|30"]));
    let play = |flag, appended| {
        let text = sandbox.run(&format!("import {flag} a b c d")).exits(0).stdout + appended;
        let script =
            Script::<World>::parse("map".as_ref(), &text, |path| std::fs::read(path)).unwrap();
        let mut world = script.start(None, &serde_json::Value::Null).unwrap();
        let plan = script.plan(daystep_replay::Simulation::timeline(&world));
        world.tick(plan.schedule.at(1));
        world
    };
    let day = play("", "set_time_of_day hours=9");
    assert_eq!(day.view("day.time").unwrap(), "09:00");
    assert_eq!(day.view("day.scale").unwrap(), 0.5);
    assert_eq!(day.hash(), play("--json", r#"{"cmd":"set_time_of_day","hours":9}"#).hash());
}

#[test]
fn what_is_not_map_data_is_passed_over_unless_nothing_else_is_given() {
    let picture = ("icon.blp", &b"BLP1\0\0\x01"[..]);
    import(&[picture, ("a", MISC.as_bytes())]).exits(0).says("warning: icon.blp: passed over");
    import(&[picture]).exits(2).says("no file holds map data");
    import(&[("a.w3x", b"HM3W")]).exits(2).says("a.w3x: the map archive is damaged");
    Sandbox::new().run("import .").exits(2).says("holds no map script");
    Sandbox::new().run("import absent.slk").exits(2).says("cannot read absent.slk");
}

#[test]
fn a_dash_is_standard_input() {
    let ran = Sandbox::new().pipe("import -", MISC);
    assert_eq!(ran.stdout, "config day.length=300 day.dusk=19.5\n");
}

#[test]
fn false_headers_are_skipped_up_to_a_limit() {
    let decoy = [b"MPQ\x1a".to_vec(), vec![0x7f; 8], vec![0; 4], vec![0x7f; 496]].concat();
    let map = protected_map(&[("war3mapMisc.txt", MISC.as_bytes())]);
    let behind = |decoys| import(&[("a.w3x", &[decoy.repeat(decoys), map.clone()].concat())]);
    assert_eq!(config(&behind(31))["day"]["length"], 300);
    behind(32).exits(2).says("header not found within search limit");
}
