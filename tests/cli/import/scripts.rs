//! JASS and Lua map scripts.

use super::samples::{JASS, LUA};
use crate::sandbox::{Ran, Sandbox};

fn script(text: &str) -> Ran {
    Sandbox::new().write("script", text).run("import script")
}

/// Functions of JASS, each as its name and its lines parted by `;`.
fn jass(functions: &[(&str, &str)]) -> Ran {
    let function = |(name, body): &(&str, &str)| {
        let body = body.replace(';', "\n");
        format!("function {name} takes nothing returns nothing\n{body}\nendfunction\n")
    };
    script(&functions.iter().map(function).collect::<String>())
}

#[test]
fn jass_gives_what_start_up_reaches_and_lists_the_rest_by_line() {
    for (plain, odd) in [("", ""), ("\n", "\r"), ("\n", "\r\r\n"), (" ", "\u{a0}")] {
        let ran = script(&JASS.replace(plain, odd))
            .says("script:6: passed over SetTimeOfDay(1): start-up is not sure to reach it")
            .says("script:14: passed over SetTimeOfDay(4): it depends on a branch")
            .says(
                "script:19: passed over SetTimeOfDayScale(udg_Pace): `udg_Pace` is not a constant",
            );
        assert_eq!(ran.stderr.matches("passed over").count(), 3);
        let commands = [
            r#"set_day_night_models terrain="Lights\\Sun.mdl" unit="Stock\\Unit.mdl""#,
            "add_trigger name=gg_trg_Init op=eq hours=6",
            "set_time_of_day hours=6.5",
            "set_time_scale scale=0.5",
        ];
        assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), commands);
    }
}

#[test]
fn lua_hooks_and_anonymous_actions_are_followed() {
    let ran = script(LUA);
    assert_eq!(ran.stderr.matches("passed over").count(), 4, "{}", ran.stderr);
    let commands = [
        "set_time_of_day hours=6.5",
        "suspend_time_of_day on=true",
        r#"set_day_night_models terrain="A\\b.mdl" unit="""#,
        "set_time_scale scale=0.5",
    ];
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), commands);
}

#[test]
fn a_call_counts_only_if_it_is_sure_to_run() {
    let add = "call TriggerAddAction(t, function Set)";
    let guard = "call TriggerAddCondition(t, Condition(function Check))";
    for (main, runs) in [
        (r#"call ExecuteFunc("Set")"#, true),
        ("call main();call Set()", true),
        ("if a then;else;endif;call Set()", true),
        ("if a then;return;endif;call Set()", false),
        ("return;call Set()", false),
        ("debug call Set()", false),
        (add, false),
        (&format!("{add};{guard};call TriggerExecute(t)"), true),
        (&format!("{add};{guard};call ConditionalTriggerExecute(t)"), false),
        (&format!("{add};set u = t;call TriggerExecute(u)"), true),
        (&format!("{add};set t = CreateTrigger();call TriggerExecute(t)"), false),
    ] {
        let ran = jass(&[("Set", "call SetTimeOfDay(7)"), ("main", main)]).exits(0);
        assert_eq!(ran.stdout, if runs { "set_time_of_day hours=7\n" } else { "" }, "{main}");
    }
}

#[test]
fn a_call_after_a_wait_comes_last_with_a_warning() {
    let slow = ("Slow", "call TriggerSleepAction(1);call SetTimeOfDay(7)");
    let ran = jass(&[slow, ("main", r#"call ExecuteFunc("Slow");call SetTimeOfDay(8)"#)]);
    let ran = ran.says("script:3: SetTimeOfDay(7) comes after a wait");
    assert_eq!(ran.stdout, "set_time_of_day hours=8\nset_time_of_day hours=7\n");
}

#[test]
fn calls_that_double_at_every_level_are_followed_only_so_far() {
    let mut text = String::from("function f0() SetTimeOfDay(7) end\n");
    for level in 1..=60 {
        text += &format!("function f{level}() f{0}() f{0}() end\n", level - 1);
    }
    let ran = script(&(text + "function main() f60() end")).says("some clock calls may be missing");
    assert_eq!(ran.stdout.lines().count(), 64);
}

#[test]
fn a_script_that_is_cut_short_is_refused() {
    let cut_before = |text| script(&JASS[..JASS.find(text).unwrap()]).exits(2);
    cut_before("call TimerStart").says("script:22: this block never ends");
    cut_before("Unit.mdl").says("script:23: this string never ends");
}

#[test]
fn a_call_within_calls_is_spelt_out_only_so_far() {
    let body = format!("call SetTimeOfDay(GetTimeOfDay() + 1);{}", "SetTimeOfDay(".repeat(9));
    jass(&[("main", &body)])
        .says("SetTimeOfDay(GetTimeOfDay() + 1): `GetTimeOfDay` is not a constant")
        .says("over SetTimeOfDay(SetTimeOfDay(SetTimeOfDay(SetTimeOfDay: expected `)`");
}
