//! Day/night models.

use serde_json::{Value, json};

use super::samples::{MDL, mdx};
use super::{config, import};

fn track(value: Value, interpolation: &str, global: Option<u32>, keys: Value) -> Value {
    json!({"value": value, "interpolation": interpolation, "global": global, "keys": keys})
}

fn sun() -> Value {
    let still = |value| track(value, "none", None, json!([]));
    let colors = json!([{"frame": 0, "value": [1, 0, 0]}, {"frame": 900, "value": [0, 0.5, 1]}]);
    let spline = json!([{"frame": 100, "value": [2], "in_tan": [3], "out_tan": [4]}]);
    let tilt = json!([{"frame": 5, "value": [1, 0, 0, 0]}]);
    let turn = json!([{"frame": 100, "value": [0, 1, 0, 0]}]);
    let light = json!({
        "color": track(json!([1, 1, 1]), "linear", None, colors),
        "intensity": track(json!([0]), "hermite", None, spline),
        "ambient_color": still(json!([0.1, 0.2, 0.3])),
        "ambient_intensity": still(json!([0.25])),
        "attenuation_start": still(json!([80])),
        "attenuation_end": still(json!([200])),
        "rotations": [
            track(json!([0, 0, 0, 1]), "none", Some(0), tilt),
            track(json!([0, 0, 0, 1]), "linear", None, turn),
        ],
    });
    json!({"models": {"sun": {"start": 100, "end": 900, "light": light}}})
}

#[test]
fn every_format_gives_the_first_light_in_rgb_with_its_keys_in_order() {
    for version in [800, 900, 1000, 1100, 1200] {
        assert_eq!(config(&import(&[("dnc/Sun.MDX", &mdx(version))])), sun(), "{version}");
    }
    assert_eq!(config(&import(&[("Sun.mdl", MDL.as_bytes())])), sun());
    assert_eq!(config(&import(&[("Sun.mdl", &mdx(800))])), sun());
}

#[test]
fn a_model_with_no_light_overrides_one_with_a_light() {
    let dark = b"Version {} Sequences 1 { Anim \"a\" { Interval { -4, 4 } } }";
    let outcome = import(&[("a/sun.mdx", &mdx(800)), ("b/SUN.mdl", dark)]).says("has no light");
    assert_eq!(
        config(&outcome),
        json!({"models": {"sun": {"start": -4, "end": 4, "light": null}}})
    );
}

#[test]
fn a_model_that_makes_no_sense_is_refused() {
    for (from, to, problem) in [
        ("ObjectId 7,", "ObjectId 7, Parent 0,", "parents form a loop"),
        ("InTan 3", "InTan nan", "intensity at frame 100 is NaN"),
        ("InTan 3,", "", "sun.mdl:19: `100` has no InTan"),
        ("{ 1, 0.5, 0 }", "{ 1, 0.5 }", "sun.mdl:18: `900` has 2 values, but needs 3"),
        ("100, 900", "900, 100", "cannot run from frame 900 to 100"),
        ("9, }", "9,", "sun.mdl:22: this `{` is never closed"),
    ] {
        import(&[("sun.mdl", MDL.replace(from, to).as_bytes())]).fails().says(problem);
    }
    import(&[("sun.mdx", &mdx(800)[..300])]).fails().says("sun.mdx: cannot read").says("LITE");
}
