//! `import`, `--data`, and a map as a FILE. The readers have their own tests, in maps/.

use crate::sandbox::{Sandbox, checkout};

/// With the project's own map in `glade.w3x`, and its tables in `tables`.
fn glade() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["glade.w3x", "tables"] {
        for entry in checkout("fixtures/maps").join(folder).read_dir().unwrap().map(Result::unwrap)
        {
            let name = format!("{folder}/{}", entry.file_name().display());
            sandbox.write(&name, std::fs::read(entry.path()).unwrap());
        }
    }
    sandbox
}

#[test]
fn import_prints_a_script_that_plays_as_the_map_does() {
    let sandbox = glade();
    let played = sandbox.run("run glade.w3x --data tables --until 30s").exits(0).stdout;
    assert_eq!(played.matches(" sleep ").count(), 5, "{played}");
    for flag in ["", "--json"] {
        let imported = sandbox.run(&format!("import glade.w3x/ --data tables {flag}")).exits(0);
        let script = imported.says("note: glade.w3x/war3map.j: took 75 lines");
        assert_eq!(sandbox.pipe("run - --until 30s", script.stdout).stdout, played);
    }
}

#[test]
fn a_map_lasts_a_day_as_the_file_and_adds_nothing_to_a_scenario() {
    let sandbox = glade();
    sandbox.run("run glade.w3x --data tables").says("dusk").says("ended at tick 2400");
    sandbox.write("a.day", "include glade.w3x\n@5 damage_unit unit=gg_unit_bear_0009 amount=1");
    sandbox.run("run a.day --data tables").exits(0).says("ended at tick 5 ");
}

#[test]
fn every_tool_takes_a_map() {
    let sandbox = glade();
    for (args, said) in [
        ("inspect glade.w3x units.1000006.name --at 1", "Old Grey"),
        ("trace glade.w3x units.1000007.asleep --until 30s", "true"),
        ("why glade.w3x asleep 1000006 --at 30s", "cannot sleep"),
        (
            "why glade.w3x day.time --at 1",
            "war3map.j:60 in Trig_Start_Actions, trigger gg_trg_Start",
        ),
        ("why glade.w3x units.1000001.kind --at 9", "war3map.j:14 in CreateUnitsForPlayer0"),
        ("summary glade.w3x --json", r#""first_dusk_ms":20100"#),
        ("live glade.w3x --until 2", "starts with 12 units"),
    ] {
        sandbox.run(&format!("{args} --data tables")).exits(0).says(said);
    }
}

#[test]
fn without_the_games_data_only_checks_on_the_clock_pass() {
    let sandbox = glade();
    sandbox.write("a.day", "include glade.w3x\nexpect units.1000006.max_hp is 700");
    sandbox.run("test a.day").exits(1).says("Put the game's UnitBalance.slk");
    sandbox.write("a.day", "include glade.w3x\nexpect day.time is 16:00");
    sandbox.run("test a.day").exits(0);
    sandbox.run("test a.day --strict").exits(1).says("guessed the values of 8 kinds");
    sandbox.run("test a.day --strict --data tables").exits(0);
}

#[test]
fn the_environment_names_the_data_unless_the_flag_does_and_only_for_maps() {
    let sandbox = glade();
    let import = |args, data| {
        let output = sandbox.command(args).env("DAYSTEP_DATA", data).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(import("import glade.w3x", "tables").contains("name=Bear"));
    assert!(import("import glade.w3x --data tables", "absent").contains("name=Bear"));
    assert!(import("import glade.w3x", "absent").contains("cannot read DAYSTEP_DATA absent"));
    assert!(!import("import glade.w3x/war3mapMisc.txt", "tables").contains("kinds"));
    sandbox.run("run glade.w3x --data glade.w3x").exits(2).says("holds none of the game's unit");
}

#[test]
fn of_the_classic_games_archives_the_patch_wins() {
    let sandbox = glade();
    for name in ["War3.mpq", "War3Patch.mpq"] {
        sandbox.write(
            &format!("game/{}", name.to_lowercase()),
            std::fs::read(checkout("fixtures/maps/archives").join(name)).unwrap(),
        );
    }
    let bear = |data| sandbox.run(&format!("import glade.w3x --data {data}")).exits(0);
    bear("game/war3.mpq").says("name=Bear hp=900");
    bear("game").says("name=Bear hp=950 strength=0 acquire=500");
}

#[test]
fn include_takes_whatever_import_takes() {
    let sandbox = glade();
    sandbox.write("sun.lua", "function main() SetTimeOfDay(7) end").write(
        "a.day",
        "include tables\ninclude glade.w3x/war3mapMisc.txt\ninclude sun.lua\n\
         create_unit unit=1 kind=Ward side=0 x=0 y=0\n\
         expect units.1.max_hp is 550\n@+10s expect day.time is 08:00",
    );
    sandbox.run("test a.day --strict").exits(0);
}

#[test]
fn a_save_takes_the_settings_of_a_new_version_of_its_map() {
    let sandbox = glade();
    sandbox.run("run glade.w3x --data tables --until 10 --save a.daysave").exits(0);
    sandbox.write("glade.w3x/war3mapMisc.txt", "[Misc]\nDusk=17\n");
    // At the default of 20 s to the hour, what is left of the hour until 17:00 takes 18 s.
    sandbox.write("a.day", "load a.daysave\ninclude glade.w3x\n@185 expect_event dusk until=195");
    sandbox.run("run a.day --data tables").exits(0).says("1 expectation held");
}

#[test]
fn triggers_go_on_from_a_save_or_else_say_that_they_do_not() {
    let sandbox = Sandbox::new();
    let script =
        "function main() TimerStart(CreateTimer(), 2, false, function() SetTimeOfDay(9) end) end";
    sandbox
        .write("map/war3map.lua", script)
        .run("run map --until 10 --save a.daysave --record a.dayrec")
        .exits(0);
    sandbox.run("verify a.dayrec").exits(0);
    let check = "@20 expect day.time is 09:00";
    sandbox
        .write("a.day", format!("load a.daysave\ninclude map\n{check}"))
        .run("test a.day")
        .exits(0);
    let ran = sandbox.write("a.day", format!("load a.daysave\n{check}")).run("test a.day").exits(1);
    ran.says("day.time is uncertain: the triggers of war3map.lua do not run from tick 10");
    sandbox.run("fork a.dayrec --at 5 --until 30 -o b.dayrec").says("do not run from tick 5");
    sandbox.run("fork a.dayrec map --at 5 --until 30 -o c.dayrec").exits(0).says("dawn");
    sandbox.run("why c.dayrec day.time --at 20").says("sent by war3map.lua:1");
}

#[test]
fn an_exported_recording_has_the_triggers_commands_and_says_that_it_lacks_the_triggers() {
    let sandbox = Sandbox::new();
    sandbox.write("map/war3map.lua", "function main() SetTimeOfDay(9) end");
    sandbox.run("run map --until 1 --record a.dayrec").exits(0);
    let script = sandbox.run("export a.dayrec").exits(0).stdout;
    sandbox.write("a.day", &script).run("test a.day").exits(0).says("do not run from tick 0");
    let script =
        script.split("expect hash").next().unwrap().to_owned() + "expect day.time is 09:00";
    let advice = r#"config script.name="""#;
    sandbox.write("a.day", &script).run("test a.day").exits(1).says(advice);
    sandbox.write("a.day", format!("{script}\n{advice}")).run("test a.day --strict").exits(0);
}

#[test]
fn no_output_replaces_a_file_of_a_map_or_of_the_game() {
    let sandbox = glade();
    for file in ["glade.w3x/war3map.j", "tables/UnitData.slk"] {
        let args = format!("run glade.w3x --data tables --until 1 --force --save {file}");
        sandbox.run(&args).exits(2).says("is also an input");
    }
    sandbox.run("run --until 1 --save glade.w3x/war3map.w3u").exits(2).says("is a part of a map");
}

#[test]
fn a_script_cannot_name_a_model_outside_its_map() {
    let sandbox = Sandbox::new();
    let script =
        |folder| format!(r#"function main() SetDayNightModels("{folder}/sun.mdl", "") end"#);
    sandbox.write("sun.mdl", "Version {}").write("map/in/sun.mdl", "Version {}");
    for (folder, is_found) in [("in", true), ("..", false)] {
        let ran = sandbox.write("map/war3map.lua", script(folder)).run("import map").exits(0);
        assert_eq!(ran.stdout.contains("config models.sun"), is_found, "{folder}");
    }
}

#[test]
fn what_cannot_be_imported_is_named_and_no_script_is_printed() {
    let sandbox = glade();
    sandbox
        .write("last.w3g", b"Warcraft III recorded game\x1a\0D\0\0\0")
        .write("a.day", "include last.w3g");
    for (args, problem) in [
        ("import glade.w3x absent.slk", "cannot read absent.slk"),
        ("import glade.w3x last.w3g", "last.w3g: it is a Warcraft III replay"),
        ("run last.w3g", "last.w3g: it is a Warcraft III replay"),
        ("run a.day", "last.w3g: it is a Warcraft III replay"),
        ("import .", "holds no map script"),
    ] {
        assert_eq!(sandbox.run(args).exits(2).says(problem).stdout, "");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let ran = Sandbox::new().pipe("import -", "[Misc]\nDayLength=300.0\nDusk = 19.5\n");
    assert_eq!(ran.stdout, "config day.length=300 day.dusk=19.5\n");
}
