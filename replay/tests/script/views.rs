//! Paths into any game's whole tree.

use daystep_replay::view_of;
use serde_json::{Value, json};

fn read(path: &str) -> Result<Value, String> {
    let whole = json!({
        "ships": {"7": {"at": [3, 4], "cargo": null}},
        "wrecks": {},
        "port": {"name": "Hull"},
        "timers": {"wave": [5, 6], "wave.1": {"left": 1}, "wave.2": 2, "a.b.c": 3},
    });
    view_of(whole, path).map_err(|error| error.part)
}

#[test]
fn a_name_may_hold_dots() {
    assert_eq!(read("timers.a.b.c"), Ok(json!(3)));
    assert_eq!(read("timers.wave.2"), Ok(json!(2)));
    assert_eq!(read("timers.wave.1.left"), Ok(json!(1)));
    assert_eq!(read("timers.wave.1"), Ok(json!(6)), "the plain reading wins");
    assert_eq!(read("timers.wave.1.lfet"), Err("lfet".into()));
}

#[test]
fn only_what_could_come_to_exist_is_null() {
    for path in ["ships.8", "ships.8.at.0", "ships.7.at.2", "ships.7.cargo.kind", "wrecks.1.at"] {
        assert_eq!(read(path), Ok(Value::Null), "{path}");
    }
    for (path, part) in [("ships.8.ta", "ta"), ("ships.7.at.2.x", "x"), ("port.1", "1"), ("1", "1")]
    {
        assert_eq!(read(path), Err(part.into()), "{path}");
    }
}
