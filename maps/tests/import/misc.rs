//! Misc files and `GlobalStrings.fdf`.

use serde_json::{Value, json};

use super::{Outcome, config, import, samples};

fn misc(text: &str) -> Outcome {
    import(&[("war3mapMisc.txt", text.as_bytes())])
}

fn day(outcome: &Outcome) -> Value {
    config(outcome)["day"].clone()
}

#[test]
fn a_misc_file_reads_the_same_however_it_is_saved_or_named() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", samples::MISC).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let copies = [
        samples::MISC.as_bytes(),
        &utf16,
        b"\xef\xbb\xbf[misc]\r\r\nDAYLENGTH=\"300\"\r\r\nName=\xcf\xf0\r\r\ndusk=19,5 -- late\r\r\n",
        b"[Misc]\rDayLength=1\r[Other]\r[ Misc ]\rDayLength = 300 ; s\r//Dawn=1\rDusk='19.50'",
    ];
    for copy in copies {
        assert_eq!(day(&import(&[("renamed", copy)])), json!({"length": 300, "dusk": 19.5}));
    }
}

#[test]
fn a_later_file_overrides_only_the_keys_it_sets() {
    let files = [("a", samples::MISC.as_bytes()), ("b", b"[Misc]\nDusk=\nDayLength=60\n")];
    let outcome = import(&files).says("warning: b:2: Dusk has no value");
    assert_eq!(day(&outcome), json!({"length": 60, "dusk": 19.5}));
}

#[test]
fn a_comma_is_a_decimal_point_unless_it_could_part_thousands() {
    misc("[Misc]\nDayLength=1,500").fails().says(":2: DayLength is `1,500`").says("1500 or 1.5");
    let outcome = misc("[Misc]\nDayLength=480,000\nDawn=6,500").says("taken as 480;");
    assert_eq!(day(&outcome), json!({"length": 480, "dawn": 6.5}));
}

#[test]
fn a_bad_value_names_its_file_line_and_key() {
    for (line, problem) in [
        ("Dawn=six", "Dawn is `six`, which is not a number"),
        ("Dusk=NaN", "Dusk is `NaN`, which is not a number"),
        ("Dusk=-1", "Dusk is -1, but must be from 0 to 1000000"),
        ("DayHours=0", "DayHours is 0, but must be above 0"),
        ("DayLength=1e9", "DayLength is 1e9, but must be from 0 to 31536000"),
        ("DayLength 300", "DayLength has no `=`"),
    ] {
        misc(&format!("[Misc]\n\n{line}")).fails().says(&format!("war3mapMisc.txt:3: {problem}"));
    }
}

#[test]
fn a_key_outside_the_misc_section_is_not_taken() {
    assert_eq!(day(&misc("[Other]\nDawn=3\n").says(":2: Dawn stands outside [Misc]")), Value::Null);
    misc("Dawn=3\n").fails().says("no [Misc] section");
}

#[test]
fn tooltips_come_from_the_string_list() {
    let hud = json!({"tooltip": "Hour // |Cffffcc00%s|R", "ubertip": "Owls say \"who\"."});
    assert_eq!(config(&import(&[("s.fdf", samples::STRINGS.as_bytes())])), json!({"hud": hud}));
    let long = format!("StringList {{\nTIME_OF_DAY_UBERTIP \"{}\",\n}}", "x".repeat(1025));
    import(&[("s.fdf", long.as_bytes())]).fails().says("s.fdf:2: TIME_OF_DAY_UBERTIP is over");
}

#[test]
fn the_constants_for_units_come_with_an_import_but_not_with_the_day_alone() {
    let text = "[Misc]\nStrHitPointBonus=18.0\nStrRegenBonus=-.1\nCreepCallForHelp=900\nDawn=5";
    let units = json!({"hp_per_strength": 18, "regen_per_strength": -0.1, "camp_radius": 900});
    assert_eq!(config(&misc(text)), json!({"day": {"dawn": 5}, "units": units}));
    let (day, _) = daystep_maps::read_day("a", text.replace("900", "far").as_bytes()).unwrap();
    assert_eq!(Value::from(day), json!({"dawn": 5}));
}
