//! Files of real maps, where they are at hand.

use serde_json::{Value, json};

use super::config;
use crate::sandbox::{Sandbox, real};

/// The config that the real file or folder at `path` gives.
fn imported(path: &str) -> Option<Value> {
    let output = Sandbox::new().command("import --json").arg(real(path)?).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (code, stdout, stderr) =
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr));
    Some(config(&crate::sandbox::Ran { code, stdout, stderr }))
}

#[test]
fn real_misc_files_give_their_days() {
    for (file, day) in [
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
        let Some(config) = imported(&format!("misc/{file}")) else { return };
        assert_eq!(config["day"], day, "{file}");
    }
}

#[test]
fn real_tables_give_their_abilities_and_kinds() {
    let (Some(stock), Some(dota)) = (imported("slk/stock"), imported("slk/dota")) else { return };
    let midnight =
        |seconds| json!({"kind": "false_time", "hour": 0, "minute": 0, "seconds": seconds});
    assert_eq!(stock["abilities"]["AIct"], midnight(30));
    assert_eq!(dota["abilities"]["A1T6"], midnight(50));
    assert_eq!(["Ashm", "Sshm", "Ahid"].map(|id| &stock["abilities"][id]["fade"]), [1.5, 0.1, 0.1]);
    let kinds = &stock["kinds"];
    let archer = json!({
        "hp": 245, "regen": 0.5, "regen_type": "night", "sight_day": 1400, "sight_night": 800,
        "acquire": 800, "speed": 270, "can_sleep": false, "true_sight": false,
        "abilities": ["Aco2", "Ashm", "Aien", "Ault", "Aegr"],
    });
    assert_eq!(kinds["earc"], archer);
    assert_eq!(kinds["ngno"]["can_sleep"], true);
    assert_eq!(kinds["Emoo"]["hp"], 550);
    assert_eq!(["ushd", "oeye"].map(|id| &kinds[id]["true_sight"]), [true, true]);
}

#[test]
fn real_models_give_their_lights() {
    let light = |path: &str| {
        let config = imported(&format!("models/{path}.mdx"))?;
        Some(config["models"].as_object().unwrap().values().next().unwrap()["light"].clone())
    };
    let Some(winter) = light("orcwinter/DNCLordaeronTerrain") else { return };
    assert_eq!(winter["color"]["keys"][1], json!({"frame": 333, "value": [0.05, 0.05, 0.15]}));
    assert_eq!(winter["rotations"][0]["global"], 0);
    assert_eq!(light("edemium/DNCLordaeronTerrain").unwrap()["color"]["keys"], json!([]));
    let reforged = light("mcfc/DNCAshenValeTerrain").unwrap();
    assert_eq!(reforged["color"]["keys"][0]["value"], json!([0.3098, 0.5294, 0.796]));
}

#[test]
fn a_real_model_lights_the_day() {
    let Some(model) = real("models/orcwinter/DNCLordaeronTerrain.mdx") else { return };
    let sandbox = Sandbox::new();
    let map = sandbox.copy(model).run("import DNCLordaeronTerrain.mdx").exits(0).stdout;
    for (time, color) in
        [("00:00", [0.05, 0.05, 0.15]), ("03:00", [0.401, 0.4, 0.306]), ("12:00", [0.996; 3])]
    {
        let script = format!(
            "{map}set_day_night_models terrain=DNCLordaeronTerrain unit=DNCLordaeronTerrain\n\
             set_time_of_day hours={time}\nsuspend_time_of_day on=true\n"
        );
        let light = &sandbox.pipe("inspect - light.terrain --json", script).exits(0).json()[0];
        for (key, parts) in
            [("color", color), ("lit", color), ("direction", [-0.676, -0.406, 0.616])]
        {
            for (at, part) in parts.into_iter().enumerate() {
                assert!((light[key][at].as_f64().unwrap() - part).abs() <= 0.002, "{time} {light}");
            }
        }
    }
}
