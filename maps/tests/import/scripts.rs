//! Map scripts at play: both languages, triggers and timers, unknowns, and limits.

use super::samples::{JASS, slk};
use super::{Folder, Outcome, import, open};

fn script(text: &str) -> Outcome {
    import(&[("script", text.as_bytes())])
}

pub fn lua(main: &str) -> Outcome {
    script(&format!("function main()\n{main}\nend"))
}

const GLOBALS: &str = "globals trigger t = CreateTrigger() timer k = CreateTimer() integer n = 0 \
    real x = 0 unit u = null real array a trigger array ts hashtable h = InitHashtable() endglobals\n";

/// Functions of JASS, each as its name and its lines parted by `;`. `Is…` return a boolean.
pub fn jass(functions: &[(&str, &str)]) -> Outcome {
    let function = |(name, body): &(&str, &str)| {
        let (takes, returns) = match *name {
            "Make" => ("nothing", "trigger"),
            "Maybe" => ("trigger given", "nothing"),
            _ => ("nothing", if name.starts_with("Is") { "boolean" } else { "nothing" }),
        };
        let body = body.replace(';', "\n");
        format!("function {name} takes {takes} returns {returns}\n{body}\nendfunction\n")
    };
    script(&(GLOBALS.to_owned() + &functions.iter().map(function).collect::<String>()))
}

/// The commands of its first day, on one line.
fn commands(outcome: &Outcome) -> String {
    let script = outcome.script();
    let is_command =
        |line: &&str| !["config", "let", "reset"].iter().any(|it| line.starts_with(it));
    Vec::from_iter(script.lines().filter(is_command).filter(|&line| line != "@1")).join("; ")
}

#[test]
fn a_script_plays_the_same_with_any_line_ending() {
    for end in ["\n", "\r", "\r\n", "\r\r\n"] {
        let wanted = [
            r#"set_day_night_models terrain="Lights\\Sun.mdl" unit="Stock\\Unit.mdl""#,
            "add_trigger name=gg_trg_Init op=eq hours=0",
            "set_time_of_day hours=6.5",
            "set_time_scale scale=0.5",
            "remove_trigger name=gg_trg_Init",
            "@5s set_time_of_day hours=1",
        ];
        let outcome = script(&JASS.replace('\n', end));
        assert_eq!(commands(&outcome), wanted.join("; "));
        let (first, _) = outcome.imported().rehearse(1).unwrap().next().unwrap();
        assert_eq!(&*first[2].1, "script:11 in Init, trigger gg_trg_Init");
    }
}

#[test]
fn jass_computes_as_the_game_does() {
    for (before, hours, wanted) in [
        ("", "7 / 2 + 1 / 2.", "3.5"),
        ("set x = 7", "x / 2", "3.5"),
        ("", "(2147483647 + 2 + 2147483647) + 010 + $A - 'A' + 65", "18"),
        ("set x = 16777216;set x = x + 1", "x - 16777215", "1"),
        ("loop;exitwhen n == 5;set a[n] = n;set n = n + 1;endloop", "a[3] / 2 + a[99]", "1.5"),
        (
            "if false and false or true then;set n = 1;elseif not false then;set n = 2;endif",
            "n",
            "2",
        ),
        (
            "call SaveReal(h, 1, 2, 3);call SaveIntegerBJ(4, 2, 1, h)",
            "LoadReal(h, 1, 2) + LoadInteger(h, 1, 2)",
            "7",
        ),
        ("call SaveReal(h, 1, 2, 3);call FlushChildHashtable(h, 1)", "LoadRealBJ(2, 1, h)", "0"),
        ("debug set n = 9", r#"S2I(SubString("ab" + I2S(123), 2, 4)) + n"#, "12"),
        (r#"if StringHash("a/b") == StringHash("A\\B") then;set n = 1;endif"#, "n", "1"),
    ] {
        let outcome = jass(&[("main", &format!("{before};call SetTimeOfDay({hours})"))]);
        assert_eq!(commands(&outcome), format!("set_time_of_day hours={wanted}"), "{hours}");
    }
}

#[test]
fn triggers_timers_and_waits_run_when_the_game_would_run_them() {
    let add = "call TriggerAddAction(t, function Set)";
    let never = "call TriggerAddCondition(t, And(Condition(function IsNot), null))";
    let after = format!("{add};call TriggerRegisterTimerEventSingle(t, 5)");
    for (main, times) in [
        (r#"call ExecuteFunc("Set")"#, &[""][..]),
        (add, &[]),
        (&format!("{add};{never};call TriggerExecute(t)"), &[""]),
        (&format!("{add};{never};call ConditionalTriggerExecute(t)"), &[]),
        (&after, &["@5s "]),
        (&format!("{after};call DisableTrigger(t)"), &[]),
        (&format!("{after};call PolledWait(6);call DestroyTrigger(t)"), &["@5s "]),
        (&format!("{add};call TriggerRegisterTimerEventPeriodic(t, 200)"), &["@200s ", "@400s "]),
        (
            &format!(
                "{add};call TriggerRegisterTimerExpireEventBJ(t, k);call StartTimerBJ(k, false, 9)"
            ),
            &["@9s "],
        ),
        ("call TimerStart(k, 2.5, false, function Set);call PauseTimer(k)", &[]),
        (
            "call TimerStart(k, 3, false, function Set);call PolledWait(1);call PauseTimer(k);call PolledWait(5);call ResumeTimer(k)",
            &["@8s "],
        ),
        ("call TriggerSleepAction(.25);call Set()", &["@0.3s "]),
        (
            &format!(
                r#"{add};call TriggerRegisterVariableEvent(t, "x", EQUAL, 1);set x = 1;set x = 1"#
            ),
            &[""],
        ),
    ] {
        let outcome = jass(&[
            ("Set", "call SetTimeOfDayScale(1)"),
            ("IsNot", "return false"),
            ("main", main),
        ]);
        let wanted = times.iter().map(|time| format!("{time}set_time_scale scale=1"));
        assert_eq!(commands(&outcome), Vec::from_iter(wanted).join("; "), "{main}");
    }
}

#[test]
fn a_trigger_at_dusk_halves_the_pace_and_the_night_lasts_twice_as_long() {
    let main = "call SetTimeOfDay(12);call TriggerRegisterGameStateEventTimeOfDay(t, EQUAL, 18);\
                call TriggerAddAction(t, function Slow)";
    jass(&[("Slow", "call SetTimeOfDayScalePercentBJ(50)"), ("main", main)])
        .play("@1201 expect_event dusk\n@6000 expect day.night is true\n@6001 expect_event dawn");
}

#[test]
fn the_clock_is_set_through_a_parameter_and_under_a_branch() {
    let wrapper = "function At takes real h returns nothing call SetFloatGameState(GAME_STATE_TIME_OF_DAY, h) endfunction
        function main takes nothing returns nothing call At(12.)\nendfunction";
    script(wrapper).play("expect day.time is 12:00");
    jass(&[(
        "main",
        "if GetTimeOfDay() < 6 then;call SetTimeOfDay(12);call SuspendTimeOfDay(true);endif",
    )])
    .play("expect day.time is 12:00\n@10m expect day.time is 12:00");
}

#[test]
fn the_world_and_the_scenario_set_triggers_off() {
    let make = r#"u = CreateUnit(Player(1), FourCC("hfoo"), 0, 0, 0) local t = CreateTrigger() gg_trg_T = t
        TriggerAddAction(t, function() SetTimeOfDay(GetPlayerId(GetOwningPlayer(GetTriggerUnit() or u)) + 8) end)"#;
    for (register, line) in [
        (
            "TriggerRegisterAnyUnitEventBJ(t, EVENT_PLAYER_UNIT_DEATH)",
            "damage_unit unit=1000001 amount=999",
        ),
        (
            "TriggerRegisterEnterRectSimple(t, Rect(10, -9, 99, 9))",
            "order unit=1000001 order=move x=50 y=0",
        ),
        (
            r#"TriggerRegisterPlayerChatEvent(t, Player(2), "-night", false)"#,
            r#"signal name=EVENT_PLAYER_CHAT side=2 text="-night now""#,
        ),
        (
            "TriggerRegisterAnyUnitEventBJ(t, EVENT_PLAYER_UNIT_SPELL_EFFECT)",
            "signal name=EVENT_PLAYER_UNIT_SPELL_EFFECT unit=1000001",
        ),
        ("", "signal name=gg_trg_T"),
    ] {
        lua(&format!("{make} {register}")).play(&format!(
            "@9 expect day.night is true\n@10 {line}\n@11 expect day.time is 09:00"
        ));
    }
}

#[test]
fn a_trigger_hears_of_the_scripts_own_orders() {
    lua("local t = CreateTrigger() TriggerRegisterAnyUnitEventBJ(t, EVENT_PLAYER_UNIT_ISSUED_POINT_ORDER)
        TriggerAddAction(t, function() SetTimeOfDay(GetIssuedOrderId() == OrderId('move') and 9 or 1) end)
        IssuePointOrder(CreateUnit(Player(0), FourCC('hfoo'), 0, 0, 0), 'move', 9, 9)")
    .play("expect day.time is 09:00");
}

#[test]
fn without_the_games_library_the_undead_start_with_a_ghoul_and_a_haunted_mine() {
    let world = lua("SetPlayerController(Player(0), MAP_CONTROL_USER) SetPlayerRacePreference(Player(0), RACE_PREF_UNDEAD)
        CreateUnit(Player(PLAYER_NEUTRAL_PASSIVE), FourCC('ngol'), 700, 0, 0) MeleeStartingUnits()").play("");
    let kinds = Vec::from_iter(world.units().map(|it| it.kind.to_string()));
    assert_eq!(kinds, ["unpl", "uaco", "uaco", "uaco", "ugho", "ugol"]);
}

#[test]
fn units_are_made_changed_and_removed_at_any_time() {
    let tables = [
        ("balance", slk(&["unitBalanceID|HP|sight|nsight|spd|regenHP", "hfoo|400|900|500|270|0"])),
        ("abilities", slk(&["alias|code|Rng1", "Agho|Agho", "Adts|Adts|700"])),
    ];
    let main = r#"function main()
        RemoveUnit(CreateUnit(Player(0), FourCC("hfoo"), 0, 0, 0))
        PolledWait(1) local u = CreateUnit(Player(0), FourCC("hfoo"), 0, 0, 0)
        CreateNUnitsAtLoc(2, FourCC("hfoo"), Player(1), Location(300, 0), 0)
        SetUnitOwner(bj_lastCreatedUnit, Player(2), true) UnitAddAbilityBJ(FourCC("Agho"), u)
        PolledWait(1) ShowUnit(u, false) SetUnitLifePercentBJ(u, 50) SetUnitX(u, 7) SetUnitX(u, 9)
        SetPlayerTechResearched(Player(1), FourCC("Rhse"), 1) SetPlayerAllianceStateBJ(Player(1), Player(2), bj_ALLIANCE_ALLIED)
        PolledWait(1) ShowUnit(u, true)
        ForGroup(GetUnitsInRangeOfLocAll(50, Location(300, 0)), function() KillUnit(GetEnumUnit()) end)
    end"#;
    let wanted = [
        "@1s create_unit unit=1000002 kind=hfoo side=0 x=0 y=0",
        "create_unit unit=1000003 kind=hfoo side=1 x=300 y=0",
        "create_unit unit=1000004 kind=hfoo side=1 x=300 y=0",
        "set_unit_side unit=1000004 side=2",
        "set_unit_ability unit=1000002 ability=Agho on=true",
        "@2s remove_unit unit=1000002",
        "set_research side=1 research=Rhse on=true",
        "set_alliance side=1 other=2 allied=true one_way=true",
        "@3s create_unit unit=1000002 kind=hfoo side=0 x=9 y=0",
        "set_unit_ability unit=1000002 ability=Agho on=true",
        "set_unit_hp unit=1000002 percent=50",
        "damage_unit unit=1000003 amount=1000000000",
        "damage_unit unit=1000004 amount=1000000000",
    ];
    let outcome = import(&[
        (tables[0].0, &tables[0].1),
        (tables[1].0, &tables[1].1),
        ("a.lua", main.as_bytes()),
    ]);
    assert_eq!(commands(&outcome), wanted.join("; "));
    outcome.play("@3s expect_event unit_death count=2\nexpect units.1000002.hp is 200");
}

#[test]
fn a_scripts_shade_and_ward_are_hidden_and_its_tower_detects_only_with_research() {
    let rows = ["hfoo", "ushd", "oeye", "hwtw", "earc"].map(|id| format!("{id}|99|1400|900"));
    let balance =
        slk(&[&["unitBalanceID|HP|sight|nsight"], &rows.each_ref().map(|it| &**it)[..]].concat());
    let lists = slk(&["unitAbilID|abilList", "ushd|Agho", "oeye|Aeth", "hwtw|Adts", "earc|Ashm"]);
    let abilities = slk(&[
        "alias|code|DataA1|Rng1",
        "Agho|Agho|1",
        "Apiv|Apiv|0",
        "Adts|Adts|3|900",
        "Ashm|Ashm|1.5",
    ]);
    let weapons = slk(&["unitWeapID|acquire|weapsOn", "hfoo|500|1"]);
    let play = |main: &str, checks| {
        let make = "function make(side, id, x) CreateUnit(Player(side), FourCC(id), x, 0, 0) end";
        let text = format!("{make} function main() {main} end");
        import(&[
            ("a", &balance),
            ("b", &lists),
            ("c", &abilities),
            ("d", &weapons),
            ("e.lua", text.as_bytes()),
        ])
        .play(checks);
    };
    play(
        "make(0, 'hfoo', 0) make(1, 'ushd', 300) make(1, 'oeye', -300) SetTimeOfDay(12)",
        "@3s expect sides.0.sees is []\nexpect units.1000001.target is null",
    );
    play(
        "make(0, 'hwtw', 0) make(1, 'earc', 850) PolledWait(4) SetPlayerTechResearched(Player(0), FourCC('Rhse'), 1)",
        "expect sides.0.sees is [1000002]\n@3s expect sides.0.sees is []\n@4s expect sides.0.sees is [1000002]",
    );
}

#[test]
fn chance_follows_the_seed_and_lua_has_no_order_of_its_own() {
    let outcome = lua("SetTimeOfDay(GetRandomReal(0, 12) + math.random() * 12)");
    let hour = |seed| outcome.play(&format!("config seed={seed}\nexpect tick is 1")).time_of_day();
    assert!(hour(1) == hour(1) && hour(1) != hour(2));
    let order = r#"local t, all = { b = 2, a = 1, [9] = 0 }, ""
        for i = 3, 8 do t[i % 2 == 0 and {} or function() return i end] = i end
        for k, v in pairs(t) do all = all .. v t[k] = nil end
        local list = { 3, 1, 2 } table.sort(list)
        SetDayNightModels(all .. table.concat(list), tostring({}))"#;
    assert_eq!(
        commands(&lua(order)),
        r#"set_day_night_models terrain="357012468123" unit="table: 00000007""#
    );
}

#[test]
fn lua_has_its_modules_and_hooks_but_nothing_of_the_machine() {
    let main = r#"local hour = require "lib.hour"
        package.preload.half = load("return 0.5")
        local old = MarkGameStarted
        function MarkGameStarted() old() SetTimeOfDay(hour + require "half") end
        assert(not (io or debug or dofile or loadfile or os.execute or os.getenv or package.loadlib))
        assert(not load("\27Lua") and not pcall(require, "../secret"))
        function main() InitBlizzard() end"#;
    let outcome =
        open(Folder::of(&[("war3map.lua", main.as_bytes()), ("lib/hour.lua", b"return 7")]), None);
    assert_eq!(commands(&outcome), "set_time_of_day hours=7.5");
}

#[test]
fn a_coroutine_of_the_scripts_own_may_wait() {
    let main = "coroutine.wrap(function() PolledWait(1) SetTimeOfDay(3) end)()
        TimerStart(CreateTimer(), 2, false, function() SetTimeOfDay(4) end)";
    assert_eq!(commands(&lua(main)), "@1s set_time_of_day hours=3; @2s set_time_of_day hours=4");
}

#[test]
fn a_native_of_ours_never_calls_back_into_the_games_library() {
    let library = b"function WaitForSoundBJ takes sound s, real early returns nothing\n\
        call TriggerWaitForSound(s, early)\nendfunction";
    let map = Folder::of(&[(
        "war3map.lua",
        b"function main() WaitForSoundBJ(nil, 0) SetTimeOfDay(6) end",
    )]);
    open(map, Some(Folder::of(&[("Blizzard.j", library)])))
        .play("config script.answers.GetSoundDuration=2000\n@2s expect day.time is 06:00");
}

#[test]
fn the_games_own_library_replaces_ours() {
    let library = b"function SetTimeOfDay takes real h returns nothing\n\
        call SetFloatGameState(ConvertFGameState(2), h + 1)\nendfunction";
    for (name, text) in [
        (
            "war3map.j",
            "function main takes nothing returns nothing\ncall SetTimeOfDay(6)\nendfunction",
        ),
        ("war3map.lua", "function main() SetTimeOfDay(6) end"),
    ] {
        let outcome = open(
            Folder::of(&[(name, text.as_bytes())]),
            Some(Folder::of(&[("Scripts/Blizzard.j", library)])),
        );
        assert_eq!(commands(&outcome), "set_time_of_day hours=7");
    }
}

#[test]
fn a_thread_that_crashes_or_never_ends_is_named_and_the_others_go_on() {
    let next = "call ExecuteFunc(\"Bad\");call SetTimeOfDay(9)";
    for (outcome, told) in [
        (
            jass(&[("Bad", "set n = 1 / n"), ("main", next)]),
            "script:3 in Bad: a thread ended, since it divided by zero",
        ),
        (
            jass(&[("Bad", "local real r;set x = r"), ("main", next)]),
            "script:4 in Bad: a thread ended, since it read a local",
        ),
        (
            jass(&[("Bad", "loop;endloop"), ("main", next)]),
            " in Bad: a thread ended, since it took 3,000,000 steps",
        ),
        (jass(&[("Bad", "call Bad()"), ("main", next)]), "its calls nest 10,000 deep"),
        (
            lua("function bad() error('no') end ExecuteFunc('bad') SetTimeOfDay(9)"),
            "a thread ended, since it raised an error: no",
        ),
        (
            lua(
                "function bad()\nwhile true do pcall(function() while true do end end) end\nend ExecuteFunc('bad') SetTimeOfDay(9)",
            ),
            "script:3 in bad: a thread ended",
        ),
    ] {
        let mut run = outcome.imported().rehearse(1).unwrap();
        run.next();
        let warnings = daystep_replay::script::Observer::warnings(&run.triggers);
        assert!(warnings.len() == 1 && warnings[0].text.contains(told), "{warnings:?}");
        assert_eq!(run.world.view("day.time").unwrap(), "09:00");
    }
}

#[test]
fn no_call_of_luas_own_library_goes_on_for_ever() {
    // The failed call uses up most of the thread's steps at once.
    let long = "local list = setmetatable({}, { __len = function() return 1 << 50 end }) \
                pcall(table.concat, {}, '', 1, 298e5)";
    for call in [
        "('a'):rep(99):find(('a*'):rep(9) .. 'b')",
        "('a'):rep(99):match(('(a-)'):rep(9) .. 'b')",
        "('a'):rep(1e5):gsub('a+b', '')",
        "('a'):rep(1e5):gmatch('.-b')()",
        "('.'):rep(1e6):find(('.'):rep(1e5) .. 'b', 1, true)",
        "(''):rep(1 << 60)",
        "table.move({}, 1, 1 << 60, 2)",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 60)",
        "table.insert(list, 1, 0)",
        "table.remove(list, 1)",
        "table.sort(list)",
    ] {
        let outcome = lua(&format!("{long}\nlocal _ = pcall(function() local _ = {call} end)"));
        let mut run = outcome.imported().rehearse(1).unwrap();
        run.next();
        let told = &daystep_replay::script::Observer::warnings(&run.triggers)[0].text;
        assert!(
            told.starts_with("script:3 in") && told.contains("30,000,000 steps"),
            "{call}: {told}"
        );
    }
    let fine =
        "local _, count = ('word, '):rep(1e4):gsub('(%w+),%s*', '%1') SetTimeOfDay(count / 1e3)";
    assert_eq!(commands(&lua(fine)), "set_time_of_day hours=10");
}

#[test]
fn a_power_in_lua_is_libms_and_binds_as_luas_does() {
    let exact = format!("{:e}", libm::pow(1.1, 7.3));
    let main = format!(
        "local t, own = {{ 3, f = function() return 2 end }}, setmetatable({{}}, {{ __pow = function(_, n) return n end }})
        assert(1.1^7.3 == {exact} and -2^2 == -4 and 2^3^2 == 512 and 2^-1 == .5 and 5e-1^2 == .25 and math.type(3^2) == 'float')
        assert(2*t[1]^2 == 18 and t.f()^t[1] == 8 and (1+1)^'3' == 8 and own^5 == 5 and bj_TOD_DAWN^2 == 36)
        t[2^1] = 1 if t[2] then return(3)^2 == 9 and SetTimeOfDay(9) end"
    );
    assert_eq!(commands(&lua(&main)), "set_time_of_day hours=9");
}

#[test]
fn a_script_past_a_limit_is_stopped_and_what_it_could_change_is_uncertain() {
    for (main, limit) in [
        ("ExecuteFunc('main')", "48 deep"),
        ("local s = 'x' while true do s = s .. s end", "256 MiB"),
        (
            "local h, s = InitHashtable(), ('x'):rep(1 << 20) for i = 1, 1e9 do SaveStr(h, i, 0, s) end",
            "256 MiB",
        ),
        ("for i = 1, 1e5 do CreateUnit(Player(0), 1, 0, 0, 0) end", "65,536 units"),
    ] {
        let problems = lua(&format!("{main} SetTimeOfDay(9)")).problems("expect day.night is true");
        assert!(
            problems[0].contains("the triggers were stopped") && problems[0].contains(limit),
            "{problems:?}"
        );
    }
}

#[test]
fn a_script_that_is_not_well_formed_is_refused_at_its_line() {
    let cut_before = |text| script(&JASS[..JASS.find(text).unwrap()]).fails();
    cut_before("call TimerStart")
        .says("script:25: expected a statement or `endfunction`, not the end");
    cut_before("Unit.mdl").says("script:21: expected a value");
    jass(&[("main", &format!("set n = {}", "(".repeat(50_000)))])
        .fails()
        .says("limit of 200 levels");
    lua("\nx = = 1").fails().says("script:3: unexpected symbol");
}
