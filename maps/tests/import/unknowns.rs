//! What an unknown, or a guessed value, makes uncertain.

use daystep_replay::script::Observer;

use super::editor::{self, Field};
use super::samples::slk;
use super::scripts::{jass, lua};
use super::{Folder, import, open};

#[test]
fn what_an_unknown_decides_is_uncertain_whichever_way_the_guess_goes() {
    let (high, noon) = ("GetLocationZ(null) > 9", "call SetTimeOfDay(12)");
    let later = "call TimerStart(k, 1, false, function Later)";
    for (main, is_certain) in [
        (format!("if {high} then;{noon};endif"), false),
        (format!("if {high} then;return;endif;{noon}"), false),
        ("call SetTimeOfDay(GetLocationZ(null))".into(), false),
        (format!("if {high} then;set n = 1;endif;{later}"), false),
        (format!("if {high} or true then;call SaveInteger(h, 0, 0, 0);endif;{later}"), false),
        (
            format!(
                "call TriggerAddAction(t, function Noon);if {high} then;call TriggerExecute(t);endif"
            ),
            false,
        ),
        (format!("call TriggerSleepAction(GetLocationZ(null));{noon}"), false),
        (format!("if {high} then;call KillUnit(u);endif;{noon}"), true),
        (format!("if false and {high} then;{noon};endif"), true),
        (format!("set x = GetLocationZ(null);call PlaySound(x);{later}"), true),
    ] {
        let test = format!("if n + LoadInteger(h, 0, 0) == 1 then;{noon};endif");
        let outcome = jass(&[("Noon", noon), ("Later", &test), ("main", &main)]);
        let problems = outcome.problems("@2s expect day.hours >= 0\nexpect sides.0.allies is []");
        assert_eq!(problems.len(), usize::from(!is_certain), "{main}: {problems:?}");
        assert!(problems.iter().all(|it| it.contains("depends on GetLocationZ")), "{problems:?}");
    }
    for (main, is_certain) in [
        (format!("if {high} then SetTimeOfDay(12) end"), false),
        ("local z = GetLocationZ(nil) TimerStart(CreateTimer(), 1, false, function() if z == 9 then noon() end end)".into(), false),
        (format!("local function is_high() return {high} end if is_high() then return end noon()"), false),
        (format!("local t = CreateTrigger() TriggerAddAction(t, noon) if {high} then TriggerExecute(t) end"), false),
        (format!("if {high} then KillUnit(nil) end noon()"), true),
        ("local z = GetLocationZ(nil) SetCameraField(0, z) do local z = 12 SetTimeOfDay(z) end".into(), true),
    ] {
        let outcome = lua(&format!("local function noon() SetTimeOfDay(12) end\n{main}"));
        let problems = outcome.problems("@2s expect day.hours >= 0");
        assert_eq!(problems.len(), usize::from(!is_certain), "{main}: {problems:?}");
    }
}

#[test]
fn a_check_on_what_is_uncertain_passes_neither_way_until_the_scenario_answers() {
    let outcome = lua("if GetLocationZ(nil) > 9 then SetTimeOfDay(12) end");
    let problems = outcome
        .problems("expect day.night is true\nexpect day.night is false\nexpect_event dusk count=0");
    let told = "script:2 in main depends on GetLocationZ, whose answer daystep cannot know. Supply \
                it with `config script.answers.GetLocationZ=VALUE`";
    assert!(problems.len() == 3 && problems.iter().all(|it| it.contains(told)), "{problems:?}");
    outcome.play("config script.answers.GetLocationZ=128\nexpect day.time is 12:00");
}

#[test]
fn a_check_on_a_guessed_value_names_the_table_to_get() {
    let main = br#"function main() CreateUnit(Player(PLAYER_NEUTRAL_AGGRESSIVE), FourCC("ngno"), 0, 0, 0) end"#;
    let balance = slk(&["unitBalanceID|HP|regenHP|sight|nsight", "ngno|100|0|900|500"]);
    let (bare, some) = (import(&[("a.lua", main)]), import(&[("b", &balance), ("a.lua", main)]));
    assert!(bare.problems("expect units.1000001.hp is 100")[0].contains("UnitBalance.slk"));
    assert!(some.problems("expect_event sleep count=0")[0].contains("UnitData.slk"));
    some.play("expect units.1000001.hp is 100");
    bare.play("expect day.night is true\nexpect units.1000001.side is 24");
}

#[test]
fn jass_that_did_not_run_may_have_got_hold_of_anything_that_it_can_reach() {
    let (high, save) = ("GetLocationZ(null) > 9", "call SaveTriggerHandle(h, 1, 1, Make())");
    let (run, later) = ("call TriggerExecute", "call TimerStart(k, 1, false, function Later)");
    let load = format!("{run}(LoadTriggerHandle(h, 1, 1))");
    let maybe = |code: &str| format!("if {high} then;{code};endif");
    let unit = "set u = CreateUnit(Player(0), 'hfoo', 0, 0, 0)";
    let nested = "local hashtable g = InitHashtable();call SaveTriggerHandle(g, 1, 1, Make());call SaveHashtableHandle(h, 0, 0, g)";
    for (main, in_later, is_certain) in [
        (format!("{save};{}", maybe(&load)), "", false),
        (
            format!("{nested};{}", maybe(&load.replace("(h,", "(LoadHashtableHandle(h, 0, 0),"))),
            "",
            false,
        ),
        (format!("{save};{run}(LoadTriggerHandle(h, 1, R2I(GetLocationZ(null))))"), "", false),
        (
            format!("{save};if not ({high}) then;call FlushChildHashtable(h, 1);endif;{load}"),
            "",
            false,
        ),
        (format!("{};{save}", maybe(later)), &*load, false),
        (format!("{};set t = Make()", maybe(later)), "call TriggerExecute(t)", false),
        (format!("{};set ts[4] = Make()", maybe(later)), "call TriggerExecute(ts[4])", false),
        (format!("set ts[4] = Make();{run}(ts[R2I(GetLocationZ(null))])"), "", false),
        (format!("set ts[4] = Make();{};{run}(t)", maybe("set t = ts[4]")), "", false),
        (format!("set t = Make();if not ({high}) then;set t = null;endif;{run}(t)"), "", false),
        (
            format!(
                "{unit};{};call SetTimeOfDay(GetPlayerId(GetOwningPlayer(u)))",
                maybe("call SetUnitOwner(u, Player(1), true)")
            ),
            "",
            false,
        ),
        ("local group g = CreateGroup();call GroupEnumUnitsOfType(g, \"footman\", null);call ForGroup(g, function Noon)".into(), "", false),
        (format!("{unit};call TriggerRegisterUnitEvent(Make(), u, EVENT_UNIT_DAMAGED);call UnitDamageTarget(u, u, 1)"), "", false),
        (format!("{unit};call TriggerRegisterUnitEvent(Make(), u, EVENT_UNIT_ISSUED_ORDER);call IssueImmediateOrder(u, \"roar\")"), "", false),
        ("call Maybe(null);call Maybe(Make())".into(), "", false),
        (
            format!(
                "local boolexpr b = Condition(function Noon);{}",
                maybe("call ForceEnumPlayers(CreateForce(), b)")
            ),
            "",
            false,
        ),
        (maybe(r#"call ExecuteFunc("No" + "on")"#), "", false),
        (
            format!(
                "local force f = GetForceOfPlayer(Player(0));if not ({high}) then;call DestroyForce(f);endif;call ForForce(f, function Noon)"
            ),
            "",
            false,
        ),
        (
            format!(
                "call TimerStart(k, 1, false, function Noon);if not ({high}) then;call TimerStart(k, 1, false, null);endif"
            ),
            "",
            false,
        ),
        (
            format!(
                r#"call TriggerRegisterVariableEvent(Make(), "x", EQUAL, 1);{}"#,
                maybe("set x = 1")
            ),
            "",
            false,
        ),
        (
            format!(
                "call TriggerRegisterPlayerStateEvent(Make(), Player(0), 1, EQUAL, 1);{}",
                maybe("call SetPlayerState(Player(0), 1, 1)")
            ),
            "",
            false,
        ),
        (
            format!(
                "call TriggerRegisterPlayerUnitEvent(t, Player(0), EVENT_PLAYER_UNIT_DEATH, Filter(function Noon));{}",
                maybe("call SetWidgetLife(u, 0)")
            ),
            "",
            false,
        ),
        (
            format!("{};set n = 0;call PolledWait(1.5);call SetTimeOfDay(n)", maybe(later)),
            "set n = 1",
            false,
        ),
        (format!("{};set n = 0;call SetTimeOfDay(n)", maybe(later)), "set n = 1", true),
        (format!("{save};{}", maybe("call SaveInteger(h, 0, 0, LoadInteger(h, 0, 0))")), "", true),
        (format!("set ts[4] = Make();{}", maybe("call TriggerExecute(t)")), "", true),
        (maybe(r#"call ExecuteFunc("Later")"#), "", true),
    ] {
        let outcome = jass(&[
            ("Noon", "call SetTimeOfDay(12)"),
            (
                "Make",
                "local trigger made = CreateTrigger();call TriggerAddAction(made, function Noon);return made",
            ),
            ("Maybe", &maybe("call TriggerExecute(given)")),
            ("Later", in_later),
            ("main", &main),
        ]);
        assert_eq!(outcome.problems("@2s expect day.hours >= 0").is_empty(), is_certain, "{main}");
    }
}

#[test]
fn a_handle_is_found_even_as_an_integer() {
    let script = "globals integer n endglobals
        function Noon takes nothing returns nothing call SetTimeOfDay(12) endfunction
        function I2T takes integer i returns trigger return i
        return null endfunction
        function main takes nothing returns nothing
            local trigger t = CreateTrigger() call TriggerAddAction(t, function Noon) set n = GetHandleId(t)
            if GetLocationZ(null) > 9 then call TriggerExecute(I2T(n)) endif
        endfunction";
    let problems = import(&[("a.j", script.as_bytes())]).problems("expect day.hours >= 0");
    assert!(problems[0].contains("GetLocationZ"), "{problems:?}");
}

#[test]
fn lua_that_did_not_run_may_have_got_hold_of_anything_that_has_lost_its_name() {
    let made = "local t = CreateTrigger() TriggerAddAction(t, noon)";
    for (main, is_certain) in [
        ("local all = {} table.insert(all, noon)\nif HIGH then all[1]() end", false),
        ("local all = { noon }\nif HIGH then for _, f in ipairs(all) do f() end end", false),
        (
            "local function run(f)\nif HIGH then f() end\nend run(function() SetTimeOfDay(9) end)",
            false,
        ),
        ("local function get() return noon end local f = get()\nif HIGH then pcall(f) end", false),
        ("MADE local all = {} all[1] = t\nif HIGH then TriggerExecute(all[1]) end", false),
        ("MADE local same = t\nif HIGH then TriggerExecute(same) end", false),
        (
            "MADE local h = InitHashtable() SaveTriggerHandle(h, 0, 0, t)\nif HIGH then TriggerExecute(LoadTriggerHandle(h, 0, 0)) end",
            false,
        ),
        (
            "StartTimerBJ(CreateTimer(), false, 9) TimerStart(bj_lastStartedTimer, 1, false, noon)\nif HIGH then PauseTimer(GetLastCreatedTimerBJ()) end",
            false,
        ),
        ("local a = {} local b = a\nif HIGH then a[1] = 1 end\nif #b == 1 then noon() end", false),
        (
            "local a = { x = 0 }\nif HIGH then a.x = 1 end\nfor _, v in pairs(a) do SetTimeOfDay(v) end",
            false,
        ),
        ("function dawn() SetTimeOfDay(6) end\nif HIGH then _G['da' .. 'wn']() end", false),
        ("local function nap()\nif HIGH then PolledWait(9) end\nend nap() noon()", false),
        ("for i = 1, 2 do SetTimeOfDay(i)\nif HIGH then break end\nend", false),
        (
            "TimerStart(CreateTimer(), 1, true, function() noon()\nif HIGH then PauseTimer(GetExpiredTimer()) end\nend)",
            false,
        ),
        ("local z = GetLocationZ\nSetTimeOfDay(z(nil))", false),
        ("high = HIGH\nload('if high then SetTimeOfDay(9) end')()", false),
        ("local function set(hour) SetTimeOfDay(hour) end\nset(GetLocationZ(nil))", false),
        ("local function set(...) SetTimeOfDay(...) end\nset(GetLocationZ(nil))", false),
        ("local function get() return GetLocationZ(nil) end\nSetTimeOfDay(get())", false),
        ("local f = HIGH and noon or print\nf()", false),
        ("local _ = HIGH and noon()", false),
        ("WaitForSoundBJ(CreateSound(), 0)\nnoon()", false),
        ("local function show(z) noon() SetCameraField(0, z) end\nshow(GetLocationZ(nil))", true),
        ("MADE TriggerExecute(t) local all = { KillUnit }\nif HIGH then all[1]() end", true),
        (
            "local function kill(u)\nif HIGH then KillUnit(u) end\nend kill(nil) local all = { noon } all[1]()",
            true,
        ),
        ("noon() local z = math.floor(GetLocationZ(nil))\nif z > 9 then return end", true),
    ] {
        let main = main.replace("HIGH", "GetLocationZ(nil) > 9").replace("MADE", made);
        let outcome = lua(&format!("local function noon() SetTimeOfDay(12) end\n{main}"));
        assert_eq!(outcome.problems("@2s expect day.hours >= 0").is_empty(), is_certain, "{main}");
    }
}

#[test]
fn using_an_item_makes_the_clock_uncertain_only_where_a_moonstone_may_be_about() {
    let items = |base, abilities| {
        editor::objects(2, false, &[(base, "I000", &[("iabi", Field::Text(abilities))])])
    };
    let table = |row| slk(&["itemID|abilList", "moon|AIct", row]);
    let abilities = editor::objects(2, true, &[("AIct", "A000", &[])]);
    for (item, file, bytes, is_certain) in [
        ("FourCC('I000')", "war3map.w3t", items("phea", "AIh1"), true),
        ("FourCC('I000')", "Units/ItemData.slk", table("I000|AIh1"), true),
        ("FourCC('I000')", "Units/ItemData.slk", table("I000|AIh1,A000"), false),
        ("FourCC('I000')", "war3map.w3t", items("phea", "AIh1,A000"), false),
        ("FourCC('I000')", "war3map.w3t", items("moon", ""), false),
        ("FourCC('moon')", "other", Vec::new(), false),
        ("0x6D6F6F6E", "other", Vec::new(), false),
        ("ChooseRandomItem(1)", "other", Vec::new(), false),
    ] {
        let script = format!("function main() UnitUseItem(nil, UnitAddItemById(nil, {item})) end");
        let map = Folder::of(&[
            ("war3map.lua", script.as_bytes()),
            ("war3map.w3a", &abilities),
            (file, &bytes),
        ]);
        assert_eq!(
            open(map, None).problems("expect day.hours >= 0").is_empty(),
            is_certain,
            "{item} {file}"
        );
    }
}

#[test]
fn a_heavy_script_is_left_only_once_it_can_settle_nothing() {
    let outcome = jass(&[
        // Each local array that grows counts as many steps.
        ("Heavy", "local real array big;set big[32000] = 1"),
        ("Noon", "call SetTimeOfDay(12)"),
        (
            "main",
            "call KillUnit(GetAttacker());call TimerStart(k, .1, true, function Heavy);call TimerStart(CreateTimer(), 12, false, function Noon)",
        ),
    ]);
    let mut run = outcome.imported().rehearse(1).unwrap();
    assert_eq!(run.by_ref().flat_map(|it| it.0).count(), 1);
    assert_eq!(run.triggers.path_doubt(&run.world, "day.time"), None);
    let told = &run.triggers.warnings().last().unwrap().text;
    assert!(told.contains("were not played past 19s"), "{told}");
}

#[test]
fn a_trigger_that_the_scripts_own_call_may_set_off_is_uncertain() {
    for (event, call, is_certain) in [
        ("UNIT_PICKUP_ITEM", "call UnitAddItemById(u, 'ratc')", false),
        (
            "UNIT_PICKUP_ITEM",
            "if GetLocationZ(null) > 9 then;call UnitAddItem(u, null);endif",
            false,
        ),
        ("UNIT_PICKUP_ITEM", "call SelectUnit(u, true)", true),
        ("UNIT_USE_ITEM", "call UnitRemoveItem(u, null)", true),
        ("UNIT_DROP_ITEM", "call UnitRemoveItem(u, null)", false),
        ("UNIT_SELECTED", "call SelectUnit(u, true)", false),
        ("HERO_SKILL", "call SelectHeroSkill(u, 'AHbz')", false),
        (
            "ALLIANCE_CHANGED",
            "call SetPlayerAlliance(Player(0), Player(1), ALLIANCE_PASSIVE, true)",
            false,
        ),
        ("UNIT_SPELL_EFFECT", r#"call IssueImmediateOrder(u, "roar")"#, false),
        ("UNIT_SPELL_EFFECT", r#"call IssuePointOrder(u, "patrol", 0, 0)"#, true),
    ] {
        let main = format!(
            "set u = CreateUnit(Player(0), 'Hamg', 0, 0, 0);call TriggerAddAction(t, function Noon);\
             call TriggerRegisterPlayerUnitEvent(t, Player(0), EVENT_PLAYER_{event}, null);{call}"
        );
        let outcome = jass(&[("Noon", "call SetTimeOfDay(12)"), ("main", &main)]);
        let problems = outcome.problems("@2s expect day.night is true");
        assert_eq!(problems.len(), usize::from(!is_certain), "{call}: {problems:?}");
        assert!(problems.iter().all(|it| it.contains("is uncertain")), "{problems:?}");
    }
}
