//! JASS and Lua map scripts.

use super::samples::{JASS, LUA};
use super::{Outcome, import};

fn script(text: &str) -> Outcome {
    import(&[("script", text.as_bytes())])
}

/// Functions of JASS, each as its name and its lines parted by `;`.
pub fn jass(functions: &[(&str, &str)]) -> Outcome {
    let function = |(name, body): &(&str, &str)| {
        let body = body.replace(';', "\n");
        format!("function {name} takes nothing returns nothing\n{body}\nendfunction\n")
    };
    script(&functions.iter().map(function).collect::<String>())
}

#[test]
fn jass_gives_what_start_up_reaches_and_lists_the_rest_by_line() {
    for (plain, odd) in [("", ""), ("\n", "\r"), ("\n", "\r\r\n"), (" ", "\u{a0}")] {
        let outcome = script(&JASS.replace(plain, odd))
            .says("script:14: passed over SetTimeOfDay(4): it depends on a branch")
            .says(
                "script:19: passed over SetTimeOfDayScale(udg_Pace): `udg_Pace` is not a constant",
            );
        assert_eq!(outcome.said.matches("passed over").count(), 2);
        let commands = [
            r#"set_day_night_models terrain="Lights\\Sun.mdl" unit="Stock\\Unit.mdl""#,
            "add_trigger name=gg_trg_Init op=eq hours=6",
            "set_time_of_day hours=6.5",
            "set_time_scale scale=0.5",
            "@5s set_time_of_day hours=1",
            "@1",
        ];
        assert_eq!(outcome.script().lines().collect::<Vec<_>>(), commands);
    }
}

#[test]
fn lua_hooks_and_anonymous_actions_are_followed() {
    let outcome = script(LUA);
    assert_eq!(outcome.said.matches("passed over").count(), 4, "{}", outcome.said);
    let commands = [
        "set_time_of_day hours=6.5",
        "suspend_time_of_day on=true",
        r#"set_day_night_models terrain="A\\b.mdl" unit="""#,
        "set_time_scale scale=0.5",
    ];
    assert_eq!(outcome.script().lines().collect::<Vec<_>>(), commands);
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
        let outcome = jass(&[("Set", "call SetTimeOfDay(7)"), ("main", main)]);
        assert_eq!(outcome.script(), if runs { "set_time_of_day hours=7\n" } else { "" }, "{main}");
    }
}

#[test]
fn a_call_after_a_wait_of_unknown_length_comes_last_with_a_warning() {
    let slow = ("Slow", "call TriggerSleepAction(udg_Delay);call SetTimeOfDay(7)");
    let outcome = jass(&[slow, ("main", r#"call ExecuteFunc("Slow");call SetTimeOfDay(8)"#)]);
    let outcome = outcome.says("warning: script:3: took SetTimeOfDay(7) too early");
    assert_eq!(outcome.script(), "set_time_of_day hours=8\nset_time_of_day hours=7\n");
}

#[test]
fn a_one_shot_timer_or_a_wait_gives_its_call_at_its_time() {
    let add = "call TriggerAddAction(t, function Set)";
    let after = |seconds| format!("{add};call TriggerRegisterTimerEventSingle(t, {seconds})");
    let expiry = format!("{add};call TriggerRegisterTimerExpireEventBJ(t, udg_Clock)");
    for (main, time) in [
        ("call TimerStart(CreateTimer(), 0., false, function Set)", Some("")),
        ("call TimerStart(CreateTimer(), 2.5, false, function Set)", Some("@2.5s ")),
        ("call TimerStart(CreateTimer(), 2.5, true, function Set)", None),
        ("call TimerStart(k, 2.5, false, function Set);call PauseTimer(k)", None),
        ("call TimerStart(k, 1, false, function Set);call TimerStart(k, 2, false, null)", None),
        ("call TimerStart(k, udg_Delay, false, function Set)", None),
        ("call TimerStart(k, 3601, false, function Set)", None),
        ("call PolledWait(1);call TimerStart(k, 2, false, function Set)", Some("@3s ")),
        ("call TriggerSleepAction(.25);call Set()", Some("@0.25s ")),
        (&after(".0"), Some("")),
        (&after("5"), Some("@5s ")),
        (&format!("{};call DisableTrigger(t)", after("5")), None),
        (&format!("{};call PolledWait(6);call DisableTrigger(t)", after("5")), Some("@5s ")),
        (&format!("{};call TriggerAddCondition(t, Condition(function No))", after("5")), None),
        (&format!("{add};call TriggerRegisterTimerEvent(t, 4, false)"), Some("@4s ")),
        (&format!("{add};call TriggerRegisterTimerEvent(t, 4, true)"), None),
        (&format!("{expiry};call StartTimerBJ(udg_Clock, false, 10.)"), Some("@10s ")),
        (&expiry, None),
    ] {
        let outcome = jass(&[("Set", "call SetTimeOfDay(7)"), ("main", main)]);
        let script = time.map(|time| {
            format!("{time}set_time_of_day hours=7\n{}", if time.is_empty() { "" } else { "@1\n" })
        });
        assert_eq!(outcome.said.contains("passed over SetTimeOfDay(7)"), time.is_none(), "{main}");
        assert_eq!(outcome.script(), script.unwrap_or_default(), "{main}");
    }
    let lua = "function main() TimerStart(CreateTimer(), 0, false, function() SetTimeOfDay(7) end) \
               SetTimeOfDay(8) end";
    assert_eq!(script(lua).script(), "set_time_of_day hours=8\nset_time_of_day hours=7\n");
}

#[test]
fn a_trigger_is_live_only_while_start_up_has_it_enabled() {
    let (off, on) = ("call DisableTrigger(t)", "call EnableTrigger(t)");
    let register = "call TriggerRegisterGameStateEventTimeOfDay(t, EQUAL, 6)";
    let added = "add_trigger name=t op=eq hours=6\n";
    for (main, script) in [
        (format!("{off};{register}"), String::new()),
        (format!("{register};call DestroyTrigger(t)"), String::new()),
        (format!("{off};{register};{on}"), added.into()),
        (format!("{register};if a then;{off};endif"), added.into()),
        (format!("{off};set t = CreateTrigger();{register}"), added.into()),
        (format!("{off};{register};call PolledWait(5);{on}"), format!("@5s {added}@1\n")),
        (
            format!("{register};call PolledWait(5);{off}"),
            format!("{added}@5s remove_trigger name=t\n@1\n"),
        ),
        (
            format!("{register};call TriggerAddAction(t, function Once);call TriggerExecute(t)"),
            String::new(),
        ),
    ] {
        let outcome =
            jass(&[("Once", "call DisableTrigger(GetTriggeringTrigger())"), ("main", &main)]);
        assert_eq!(outcome.said.contains("start-up disables its trigger"), script.is_empty());
        assert_eq!(outcome.script(), script, "{main}");
    }
}

#[test]
fn whatever_touches_night_sleep_or_sight_is_taken_or_listed() {
    let creeps = "Player(PLAYER_NEUTRAL_AGGRESSIVE), PLAYER_STATE_NO_CREEP_SLEEP";
    for (call, script) in [
        ("EnableCreepSleepBJ(false)", "set_creep_sleep on=false\nwake_creeps\n"),
        (&format!("SetPlayerState({creeps}, 1)"), "set_creep_sleep on=false\n"),
        ("SetPlayerState(Player($C), ConvertPlayerState(25), 0)", "set_creep_sleep on=true\n"),
        ("SetPlayerState(Player(0), PLAYER_STATE_RESOURCE_GOLD, 1)", ""),
        ("UnitAddAbility(u, 'Avul')", ""),
        (r#"IssueImmediateOrder(u, "stop")"#, ""),
    ] {
        let outcome = jass(&[("main", &format!("call {call}"))]);
        assert_eq!((outcome.script().as_str(), outcome.said.contains("passed")), (script, false));
    }
    for call in [
        "FogEnableOff()",
        "CreateFogModifierRectBJ(true, p, FOG_OF_WAR_VISIBLE, r)",
        "UnitAddSleep(GetEnumUnit(), false)",
        "UnitAddSleepPerm(u, true)",
        "UnitShareVision(u, p, true)",
        "UnitAddAbilityBJ('Ashm', u)",
        r#"IssueImmediateOrder(u, "ambush")"#,
        "BlzSetUnitRealField(u, UNIT_RF_SIGHT_RADIUS, 9)",
        "SetPlayerTechResearched(p, 'Reuv', 1)",
        "SetUnitAcquireRange(u, 9)",
    ] {
        jass(&[("main", &format!("call {call}"))]).says(&format!("script:2: passed over {call}: "));
    }
    jass(&[("main", &"call FogEnableOff();".repeat(4))])
        .says("passed over 4 calls of FogEnableOff, on lines 2, 3, 4, 5: ");
}

#[test]
fn calls_that_double_at_every_level_are_followed_only_so_far() {
    let mut text = String::from("function f0() SetTimeOfDay(7) end\n");
    for level in 1..=60 {
        text += &format!("function f{level}() f{0}() f{0}() end\n", level - 1);
    }
    let outcome = script(&(text + "function main() f60() end")).says("some calls may be missing");
    assert_eq!(outcome.script().lines().count(), 64);
}

#[test]
fn a_script_that_is_cut_short_is_refused() {
    let cut_before = |text| script(&JASS[..JASS.find(text).unwrap()]).fails();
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
