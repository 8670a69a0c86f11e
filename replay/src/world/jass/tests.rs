use super::*;

fn expand(line: &str) -> Option<Expanded> {
    expand_line(line, &mut NameCounts::default())
}

fn commands(tagged: Value) -> Option<Expanded> {
    Some(Ok(Expansion::Commands(vec![serde_json::from_value(tagged).unwrap()])))
}

#[test]
fn each_native_gives_its_command() {
    let time = |hours: f64| json!({"set_time_of_day": {"hours": hours}});
    let trigger = |op| json!({"add_trigger": {"name": "t[2]", "op": op, "hours": 18}});
    for (line, command) in [
        ("call SetFloatGameState(GAME_STATE_TIME_OF_DAY, 12)", time(12.0)),
        ("SetFloatGameState(ConvertFGameState(2),.5);", time(0.5)),
        ("  CALL  settimeofday ( 6. ) // dawn", time(6.0)),
        ("MeleeStartingVisibility(  ) -- melee", time(8.0)),
        ("SuspendTimeOfDay(not false) # stop", json!({"suspend_time_of_day": {"on": true}})),
        ("UseTimeOfDayBJ(TRUE and true)", json!({"suspend_time_of_day": {"on": false}})),
        ("SetTimeOfDayScale(2)", json!({"set_time_scale": {"scale": 2}})),
        ("SetTimeOfDayScalePercentBJ(10.00)", json!({"set_time_scale": {"scale": 0.1}})),
        ("TriggerRegisterGameStateEventTimeOfDay(t[ 2 ], LESS_THAN, bj_TOD_DUSK)", trigger("lt")),
        (
            "TriggerRegisterGameStateEvent(t[2], GAME_STATE_TIME_OF_DAY, ConvertLimitOp(3), $12)",
            trigger("ge"),
        ),
        (
            r#"SetDayNightModels("A\\b, (c)" + ".mdl", 'DNC\night#1.mdl')"#,
            json!({"set_day_night_models": {"terrain": r"A\b, (c).mdl", "unit": r"DNC\night#1.mdl"}}),
        ),
        (
            "SetFalseTimeOfDay(09, 30, 1.5)",
            json!({"set_false_time": {"hour": 9, "minute": 30, "seconds": 1.5}}),
        ),
        ("set sv_cheats 1", json!({"set_cheats": {"on": true}})),
        ("SET  SV_CHEATS \"0\" // off", json!({"set_cheats": {"on": false}})),
    ] {
        assert_eq!(expand(line), commands(command), "{line}");
    }
    assert_eq!(expand("GetTimeOfDay()"), Some(Ok(Expansion::Show("day.hours".into()))));
    assert_eq!(expand("GetTimeOfDayScale()"), Some(Ok(Expansion::Show("day.scale".into()))));
}

#[test]
fn arithmetic_follows_jass() {
    for (written, hours) in [
        ("1 + 2 * 3", 7.0),
        ("(1 + 2) * 3", 9.0),
        ("7 / 2", 3.0),
        ("7 / 2.", 3.5),
        ("I2R(7) / 2", 3.5),
        ("10 - 2 - 3", 5.0),
        ("bj_TOD_DAWN--1", 7.0),
        ("0x0A + 010", 18.0),
    ] {
        let command = json!({"set_time_of_day": {"hours": hours}});
        assert_eq!(expand(&format!("SetTimeOfDay({written})")), commands(command), "{written}");
    }
}

#[test]
fn a_fault_is_pointed_at_and_explained() {
    for (line, blamed, problem) in [
        ("call SetTimeOfDya(6)", "SetTimeOfDya", "did you mean `SetTimeOfDay`?"),
        ("SetTimeOfDya(6)", "SetTimeOfDya", "did you mean `SetTimeOfDay`?"),
        ("call CreateUnit()", "CreateUnit", "one of the natives"),
        ("SetTimeOfDay 6", "6", "write `SetTimeOfDay(hours)`"),
        ("SetTimeOfDay(6,5)", "(6,5)", "with a point in decimals"),
        ("SetTimeOfDay(udg_Hour)", "udg_Hour", "is not a constant"),
        ("SetTimeOfDay(GetRandomReal(0, 24))", "GetRandomReal", "is not a constant"),
        ("SetTimeOfDay(bj_TOD_DWAN)", "bj_TOD_DWAN", "did you mean `bj_TOD_DAWN`?"),
        ("SetTimeOfDay(true)", "true", "expected a number"),
        ("SetTimeOfDay(1 / 0)", "1 / 0", "gives no value"),
        ("SetTimeOfDay(6) now", "now", "end of the line"),
        ("SetTimeOfDay(6", "", "expected `)`"),
        ("SetFalseTimeOfDay(6.5, 0, 1)", "6.5", "whole number"),
        ("set sv_cheats 2", "2", "1 or 0"),
    ] {
        let fault = expand(line).unwrap().unwrap_err();
        assert!(fault.problem.contains(problem), "{line}: {fault}");
        assert_eq!(&line[fault.span], blamed);
    }
    let deep = format!("SetTimeOfDay({}6{})", "(".repeat(50_000), ")".repeat(50_000));
    assert!(expand(&deep).unwrap().unwrap_err().problem.contains("64 levels"));
}

#[test]
fn other_lines_are_left_alone() {
    for line in ["", "set_time_of_day hours=6", "set x 1", "caller", "day", "expect day.night"] {
        assert_eq!(expand(line), None, "{line}");
    }
}

#[test]
fn registrations_on_one_trigger_get_names_of_their_own_that_fit() {
    let mut names = NameCounts::default();
    let mut name = |variable: &str| {
        let line = format!("TriggerRegisterGameStateEventTimeOfDay({variable}, EQUAL, 6)");
        let Some(Ok(Expansion::Commands(added))) = expand_line(&line, &mut names) else { panic!() };
        serde_json::to_value(&added[0]).unwrap()["add_trigger"]["name"].as_str().unwrap().to_owned()
    };
    assert_eq!([name("t"), name("t"), name("t")], ["t", "t#2", "t#3"]);
    let long = "n".repeat(70);
    assert_eq!([name(&long), name(&long)], [&long[..53], &format!("{}#2", &long[..53])]);
}

#[test]
fn a_line_cut_or_spliced_anywhere_blames_a_span_within_it() {
    let line = r#"call SetDayNightModels( "é\\" + ('ü'), t[1,2] , -I2R($F)/.5,) // ß"#;
    for (cut, _) in line.char_indices() {
        for (resume, _) in line.char_indices().filter(|&(at, _)| at >= cut) {
            let line = [&line[..cut], &line[resume..]].concat();
            if let Some(Err(fault)) = expand(&line) {
                assert!(line.get(fault.span).is_some(), "{line}");
            }
        }
    }
}
