//! Files of real maps, where they are at hand.

use daystep_maps::read_terrain;
use daystep_sim::World;
use serde_json::{Value, json};

use super::{Folder, Outcome, config, import, open};

const REAL: &str = "../shared/real";

fn bytes(path: &str) -> Vec<u8> {
    std::fs::read(format!("../{REAL}/{path}")).unwrap()
}

fn folder(path: &str) -> Folder {
    Folder::read(&format!("{REAL}/{path}"))
}

fn file(path: &str) -> Outcome {
    import(&[(path, &bytes(path))])
}

fn map(name: &str) -> Outcome {
    open(folder(&format!("maps/{name}")), Some(folder("slk/stock")))
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn real_misc_files_give_their_days() {
    for (name, day) in [
        ("stock.MiscData.txt", json!({"dawn": 6, "dusk": 18, "hours": 24, "length": 480})),
        ("dota684ai.war3mapMisc.txt", json!({"length": 300})),
        ("wintercastle.war3mapMisc.txt", json!({"length": 44})),
        ("wintercastle-crcrlf.war3mapMisc.txt", Value::Null),
        ("fantasy-life.war3mapMisc.txt", json!({"length": 600})),
        ("iona.war3mapMisc.txt", json!({"length": 720})),
        ("legacies24p.war3mapMisc.txt", json!({"dawn": 12, "dusk": 12})),
        ("legacies-empty-values.war3mapMisc.txt", Value::Null),
        ("persik.war3mapMisc.txt", json!({"dusk": 0})),
        ("legiontd.war3mapMisc.txt", Value::Null),
        ("titanland.misc.ini", json!({"length": 920})),
    ] {
        assert_eq!(config(&file(&format!("misc/{name}")))["day"], day, "{name}");
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn real_tables_give_their_abilities_and_kinds() {
    let [stock, dota] = ["slk/stock", "slk/dota"].map(|path| config(&open(folder(path), None)));
    let midnight =
        |seconds| json!({"kind": "false_time", "hour": 0, "minute": 0, "seconds": seconds});
    assert_eq!(stock["abilities"]["AIct"], midnight(30));
    assert_eq!(dota["abilities"]["A1T6"], midnight(50));
    assert_eq!(["Ashm", "Sshm", "Ahid"].map(|id| &stock["abilities"][id]["fade"]), [1.5, 0.1, 0.1]);
    let kinds = &stock["kinds"];
    let archer = json!({
        "hp": 245, "regen": 0.5, "regen_type": "night", "sight_day": 1400, "sight_night": 800,
        "acquire": 800, "speed": 270, "can_sleep": false, "true_sight": false,
        "abilities": ["Aco2", "Ashm", "Aien", "Ault", "Aegr"], "name": "Archer", "strength": 0,
        "unarmed": false, "stand_in": false,
    });
    assert_eq!(kinds["earc"], archer);
    assert_eq!(kinds["ngno"]["can_sleep"], true);
    assert_eq!([&kinds["Emoo"]["hp"], &kinds["Emoo"]["strength"]], [100, 18]);
    assert_eq!(["Atru", "Adt1"].map(|id| &stock["abilities"][id]["range"]), [900, 1100]);
    let tables = ["slk/stock/UnitBalance.slk", "slk/reforged/UnitWeapons.slk"].map(bytes);
    let reforged = config(&import(&[("a", &tables[0]), ("b", &tables[1])]));
    assert_eq!(reforged["kinds"]["earc"]["acquire"], 800);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn real_models_give_their_lights() {
    let light = |path: &str| {
        let config = config(&file(&format!("models/{path}.mdx")));
        config["models"].as_object().unwrap().values().next().unwrap()["light"].clone()
    };
    let winter = light("orcwinter/DNCLordaeronTerrain");
    assert_eq!(winter["color"]["keys"][1], json!({"frame": 333, "value": [0.05, 0.05, 0.15]}));
    assert_eq!(winter["rotations"][0]["global"], 0);
    assert_eq!(light("edemium/DNCLordaeronTerrain")["color"]["keys"], json!([]));
    let reforged = light("mcfc/DNCAshenValeTerrain");
    assert_eq!(reforged["color"]["keys"][0]["value"], json!([0.3098, 0.5294, 0.796]));
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_real_model_lights_the_day() {
    let model = file("models/orcwinter/DNCLordaeronTerrain.mdx");
    for (time, color) in
        [("00:00", [0.05, 0.05, 0.15]), ("03:00", [0.401, 0.4, 0.306]), ("12:00", [0.996; 3])]
    {
        let script = format!(
            "set_day_night_models terrain=DNCLordaeronTerrain unit=DNCLordaeronTerrain\n\
             set_time_of_day hours={time}\nsuspend_time_of_day on=true\n"
        );
        let light = model.play(&script).view("light.terrain").unwrap();
        for (key, parts) in
            [("color", color), ("lit", color), ("direction", [-0.676, -0.406, 0.616])]
        {
            for (at, part) in parts.into_iter().enumerate() {
                assert!((light[key][at].as_f64().unwrap() - part).abs() <= 0.002, "{time} {light}");
            }
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn real_maps_agree_with_an_independent_parser() {
    for name in ["ponds", "fantasy-life", "orcwinter", "persik"] {
        let truth: Value =
            serde_json::from_slice(&bytes(&format!("maps/{name}/truth.json"))).unwrap();
        let outcome = map(name);
        let (world, config) = (outcome.play(""), config(&outcome));
        check_units(&world, &outcome.script(), &truth["placed"]);
        check_kinds(&config["kinds"], &truth["kinds"]);
        assert_eq!(config["units"]["neutral_hostile"], truth["info"]["neutral_hostile"]);
        for force in truth["info"]["forces"].as_array().unwrap() {
            let players = force["players"].as_array().unwrap();
            let side = &config["sides"][players[0].to_string()];
            for (flag, list) in [("allied", "allies"), ("shared_vision", "shares_sight")] {
                let wanted = if force[flag] == true { &players[1..] } else { &[] };
                assert_eq!(side[list].as_array().map_or(&[][..], Vec::as_slice), wanted, "{name}");
            }
        }
        let terrain = read_terrain(name, &mut folder(&format!("maps/{name}"))).unwrap();
        let shape = terrain.map(|it| json!([[it.columns, it.rows], it.origin]));
        let wanted = truth["terrain"].as_object().map(|it| json!([it["points"], it["offset"]]));
        assert_eq!(shape, wanted);
        outcome.says(&format!("took {} strings", truth["strings"]));
    }
}

fn check_units(world: &World, script: &str, placed: &Value) {
    assert_eq!(world.units().count(), placed["units"]);
    for (owner, count) in placed["units_per_owner"].as_object().unwrap() {
        assert_eq!(world.units().filter(|unit| unit.side.to_string() == *owner).count(), *count);
    }
    assert_eq!(script.matches("set_unit_hp").count(), placed["units_with_set_hp"]);
    let camps = placed["units_per_acquire"]["-2"].as_u64().unwrap_or(0);
    assert_eq!(script.matches(" range=200\n").count() as u64, camps);
    for sample in placed["samples"].as_array().unwrap() {
        let is_at = |at, axis: &str| (f64::from(at) - sample[axis].as_f64().unwrap()).abs() < 0.002;
        let mut there = world
            .units()
            .filter(|unit| is_at(unit.position[0], "x") && is_at(unit.position[1], "y"));
        assert!(there.any(|unit| **unit.kind == sample["kind"] && unit.side == sample["owner"]));
    }
}

fn check_kinds(kinds: &Value, samples: &Value) {
    let fields = [
        ("uhpm", "hp"),
        ("usid", "sight_day"),
        ("usin", "sight_night"),
        ("uacq", "acquire"),
        ("umvs", "speed"),
        ("uhpr", "regen"),
    ];
    for sample in samples.as_array().unwrap() {
        let [kind, base] = ["id", "base"].map(|key| &kinds[sample[key].as_str().unwrap()]);
        for (code, field) in fields {
            match sample["fields"][code].as_f64() {
                Some(edited) => assert_eq!(kind[field].as_f64(), Some(edited), "{sample}"),
                None => assert!(kind[field].is_number() && base[field].is_number(), "{sample}"),
            }
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn on_ponds_84_of_the_92_creeps_fall_asleep_at_dusk() {
    let outcome = map("ponds");
    assert_eq!(outcome.warnings(), [""; 0]);
    outcome.play("expect day.time is 08:00\n@2001 expect_event dusk\nexpect_event sleep count=84");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_stock_tables_turn_on_the_rules_that_real_units_need() {
    let stock = open(folder("slk/stock"), None);
    let create = |units: &[(&str, u8, u32)]| {
        let line = |(id, (kind, side, x))| {
            format!("create_unit unit={id} kind={kind} side={side} x={x} y=0\n")
        };
        (1..).zip(units.iter().copied()).map(line).collect::<String>()
    };
    for (units, checks) in [
        (
            create(&[("ngno", 12, 0), ("ngno", 12, 300), ("ngno", 12, 3000)]),
            "@10 damage_unit unit=1 amount=5\n@20 expect units.2.asleep is false\nexpect units.3.asleep is true",
        ),
        (
            create(&[("oeye", 0, 0), ("earc", 1, 1000), ("earc", 1, 1300)]),
            "@3s expect sides.0.sees is [2]",
        ),
        (create(&[("ushd", 0, 0), ("hfoo", 1, 100)]), "@5 expect units.1.target is null"),
        (create(&[("Hpal", 0, 0)]).replace("y=0", "y=0 hp=100"), "@10s expect units.1.hp is 113.5"),
    ] {
        stock.play(&(units + checks));
    }
}
