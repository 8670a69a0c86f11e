//! The project's own map in fixtures/maps, and the source of those of its files that are not text
//! to edit. To rewrite them: BLESS=1 cargo test -p daystep-maps --test import glades_files

use super::editor::Field::{Integer, Real, Text};
use super::editor::{self, Corner};
use super::samples::{protected_map, slk};
use super::{Folder, open};

fn ground(x: i32, y: i32) -> Corner {
    let from = |(a, b): (i32, i32)| f64::from(x - a).hypot(f64::from(y - b));
    let path = (f64::from(y) - 0.35 * f64::from(x) - 260.0 * (f64::from(x) / 700.0).sin()).abs();
    let (pond, is_crag) = (from((700, -1100)), from((-1700, 1700)) < 1150.0);
    Corner {
        height: if pond < 750.0 { ((pond - 750.0) / 4.0) as i16 } else { 0 },
        cliffs: is_crag.into(),
        ground: match () {
            () if is_crag => 3,
            () if path < 130.0 || pond < 800.0 => 2,
            () => u8::from(from((1700, 1600)) < 1000.0 || from((-1500, -1500)) < 900.0),
        },
        water: (pond < 750.0).then_some(70),
    }
}

fn files() -> [(&'static str, Vec<u8>); 11] {
    let players = [(0, "TRIGSTR_001"), (1, "TRIGSTR_002"), (2, "TRIGSTR_003")];
    let grey = [("unam", Text("TRIGSTR_004")), ("uhpm", Integer(700)), ("usle", Integer(0))];
    let balance = [
        "unitBalanceID|comment(s)|HP|regenHP|regenType|spd|sight|nsight|STR|STRplus",
        "wolf|Wolf|300|0.5|always|320|1200|700",
        "bear|Bear|900|1|always|260|1200|600",
        "deer|Deer|20|0|none|200|400|400",
        "scou|Scout|250|1|night|280|1400|800",
        "Ward|Warden|100|0.25|always|300|1600|800|18|2.5",
        "raid|Raider|500|0.25|always|300|1400|700",
        "owls|Owl|60|0|none|350|1400|1400",
    ];
    let weapons = [
        "unitWeaponID|weapsOn|acquire",
        "wolf|1|500",
        "bear|1|500",
        "deer|0|0",
        "scou|1|600",
        "Ward|1|500",
        "raid|1|500",
        "owls|0|500",
    ];
    let abilities = [
        "alias|code|DataA1|DataB1|Dur1|Rng1",
        "Ashm|Ashm|2",
        "Atru|Atru|3|||700",
        "AIct|AIct|0|0|45",
    ];
    // The classic game's layout: a patch's archive holds only the files that it changes.
    let (first, patched) = (slk(&balance), slk(&["unitBalanceID|comment(s)|HP", "bear|Bear|950"]));
    let first =
        [("Units\\UnitBalance.slk", &first[..]), ("Units\\UnitWeapons.slk", &slk(&weapons))];
    [
        ("archives/War3.mpq", protected_map(&first)),
        ("archives/War3Patch.mpq", protected_map(&[("Units\\UnitBalance.slk", &patched)])),
        ("glade.w3x/war3map.w3i", editor::info(31, 6111, false, &players, &[(9, 3), (0, 4)])),
        ("glade.w3x/war3map.w3e", editor::terrain(11, 41, ground)),
        ("glade.w3x/war3map.w3u", editor::objects(3, false, &[("wolf", "w000", &grey)])),
        (
            "glade.w3x/war3map.w3a",
            editor::objects(3, true, &[("AIct", "", &[("adur", Real(20.0))])]),
        ),
        ("tables/UnitBalance.slk", slk(&balance)),
        ("tables/UnitData.slk", slk(&["unitID|canSleep", "wolf|1", "bear|1"])),
        ("tables/UnitWeapons.slk", slk(&weapons)),
        ("tables/UnitAbilities.slk", slk(&["unitAbilID|abilList", "scou|Ashm", "owls|Atru"])),
        ("tables/AbilityData.slk", slk(&abilities)),
    ]
}

#[test]
fn the_glades_files_are_those_that_its_source_gives() {
    for (name, bytes) in files() {
        let path = format!("../fixtures/maps/{name}");
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &bytes).unwrap();
        }
        assert!(std::fs::read(&path).unwrap() == bytes, "{name} is out of date");
    }
}

#[test]
fn the_glades_creeps_sleep_at_dusk_but_for_the_one_that_the_map_made_sleepless() {
    let folder = |name| Folder::read(&format!("fixtures/maps/{name}"));
    let outcome = open(folder("glade.w3x"), Some(folder("tables")));
    assert_eq!(outcome.warnings(), [""; 0]);
    outcome.play(
        r#"expect units.1000001.name is Warden
        expect sides.1.name is Scouts
        expect sides.1.allies is [0]
        @201 expect_event dusk
        expect_event sleep count=5
        expect_event sleep unit=gg_unit_w000_0007 count=0
        @+2s expect_event meld count=2
        use_item ability=AIct
        expect day.false_time.ticks_left is 199"#,
    );
}
