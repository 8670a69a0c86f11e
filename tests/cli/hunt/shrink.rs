use super::{recorded, text};
use crate::sandbox::Sandbox;

/// Commands that bear on nothing below.
fn noise() -> String {
    (1..=60).map(|tick| format!("@{tick} start_timer name=t{tick} seconds=100\n")).collect()
}

fn shrunk(script: &str, flags: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("a.day", format!("{script}\n{}", noise()));
    sandbox.run(&format!("shrink a.day -o b.day {flags}")).exits(0);
    sandbox.run(&format!("run b.day {flags}")).exits(1);
    let script = text(&sandbox, "b.day");
    (sandbox, script)
}

#[test]
fn only_the_commands_that_give_the_same_value_are_left_with_the_settings() {
    let script = "config seed=5 abilities.AIct={kind=false_time hour=0 seconds=3}\n\
        join player=1\njoin player=2\nspawn player=1 x=0 y=0\nspawn player=2 x=0 y=0\n\
        @5 melee player=1 victim=2 damage=30\n@6 melee player=2 victim=1 damage=5\n\
        @9 expect players.2.health is 100\nexpect weather is 1\n@20 expect weather is 7";
    insta::assert_snapshot!(shrunk(script, "").1, @r"
    # Shrunk from a.day: at tick 9, players.2.health is 70, not 100
    config seed=5
    @1 join player=1
    join player=2
    spawn player=1 x=0 y=0 z=0 interior=0
    spawn player=2 x=0 y=0 z=0 interior=0
    @5 melee player=1 victim=2 damage=30
    @9 expect players.2.health is 100
    ");
}

#[test]
fn where_an_empty_script_fails_too_the_command_that_spoils_it_is_marked() {
    let script = "config abilities.AIct={kind=false_time hour=0 seconds=9}\n\
        config abilities.Ashm.kind=meld\n\
        @2 set_time_of_day hours=12\n@20 use_item ability=AIct\n@40 expect day.night is false";
    insta::assert_snapshot!(shrunk(script, "").1, @r"
    # Shrunk from a.day: at tick 40, day.night is true, not false
    config abilities.AIct={kind=false_time hour=0 minute=0 seconds=9}
    @2 set_time_of_day hours=12
    # It passes without the next command.
    @20 use_item ability=AIct
    @40 expect day.night is false
    ");
}

#[test]
fn an_expectation_keeps_its_dotted_fields_and_its_ticks() {
    let script = "let bob=7\n@8 leave player=bob\n@9 leave player=8\n\
        @3 expect_event rejected command.player=bob count=0 until=+2s";
    insta::assert_snapshot!(shrunk(script, "").1.split_once('\n').unwrap().1, @r"
    @8 leave player=7
    expect_event rejected cmd=leave reason=unknown_player
    @3 expect_event rejected command.player=7 count=0 until=23
    ");
}

#[test]
fn a_rejection_that_nothing_expects_is_a_failure_too() {
    let (sandbox, script) = shrunk("@4 join player=1\n@9 join player=1", "");
    assert_eq!(script.lines().filter(|line| line.ends_with("join player=1")).count(), 2);
    let again = &sandbox.run("shrink b.day -o c.day --json").exits(0).json()[0];
    assert_eq!((&again["commands"], &again["tick"]), (&2.into(), &9.into()));
}

#[test]
fn an_expectation_of_a_client_shrinks_under_its_link() {
    let script = "join player=1\n@20 set_weather weather=8\n@21 expect clients.1.weather is 8";
    assert!(shrunk(script, "--link delay=1s").1.contains("@1 join player=1\n@21 expect"));
}

#[test]
fn a_loaded_start_goes_beside_the_script() {
    let sandbox = Sandbox::new();
    sandbox.pipe("run - --save a.daysave", "@5 join player=1").exits(0);
    sandbox.write(
        "a.day",
        "load a.daysave\n@6 join player=2\n@7 leave player=1\nexpect players.1.health is 100",
    );
    sandbox.run("shrink a.day -o a.daysave").exits(2).says("also an input");
    sandbox.run("shrink a.day -o b.day").exits(0).says("1 of 2 commands").says("b.start.daysave");
    sandbox.run("run b.day").exits(1).says("players.1.health is null");
}

#[test]
fn what_does_not_fail_is_refused_and_nothing_is_written() {
    let sandbox = recorded("join player=1\nexpect weather is 1");
    sandbox.run("shrink a.day -o b.day").exits(2).says("a.day does not fail");
    sandbox.run("shrink a.dayrec -o b.day").exits(2).says("give --against");
    for (file, message) in [("a.dayrec", "verifies on this build"), ("a.day", "as this build does")]
    {
        let mut command = sandbox.command(&format!("shrink {file} -o b.day --against"));
        let output = command.arg(env!("CARGO_BIN_EXE_daystep")).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
    assert!(!sandbox.path("b.day").exists());
}

#[cfg(unix)]
#[test]
fn a_difference_ends_in_expectations_of_what_the_other_binary_does() {
    let sandbox = crate::history::diverged_with_its_build();
    sandbox.write("a.day", "@2 join player=1\n@5 set_weather weather=8\n@9 leave player=1");
    for file in ["old.dayrec", "a.day"] {
        sandbox.run(&format!("shrink {file} --against old -o b.day")).exits(0);
        let script = text(&sandbox, "b.day");
        assert_eq!(
            script.split_once('\n').unwrap().1,
            "@5 set_weather weather=8\n\
             expect weather is 9\n\
             expect_event set_weather to=all lane=reliable weather=9\n\
             expect_event set_weather to=all lane=reliable weather=8 count=0\n"
        );
        sandbox.run("run b.day").exits(1).says("3 of 3 expectations failed");
        sandbox.pipe("run -", script.replacen("weather=8", "weather=9", 1)).exits(0);
    }
}

#[test]
fn a_name_that_ends_in_jsonl_gets_json_lines() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.day", format!("always weather < 5\n{}@70 set_weather weather=8\n@99", noise()));
    sandbox.run("shrink a.day -o b.jsonl").exits(0).says("1 of 61 commands");
    let is_json = |line| serde_json::from_str::<serde_json::Value>(line).is_ok();
    assert!(text(&sandbox, "b.jsonl").lines().all(is_json));
    sandbox.run("test b.jsonl").exits(1).says("at tick 70, weather is 8");
}

#[test]
fn a_wrong_value_that_needs_the_whole_crowd_is_given_up_for_a_short_script() {
    let crowd = (1..=12).map(|id| format!("join player={id}\nspawn player={id} x={id} y=0\n"));
    let sandbox = Sandbox::new();
    sandbox.write("a.day", String::from_iter(crowd) + "expect players.5.shown is []");
    sandbox.run("shrink a.day -o b.day").exits(0).says("4 of 24").says("another wrong value");
    sandbox.run("test b.day").exits(1).says("players.5.shown is [4], not []");
    let exact = &sandbox.run("shrink a.day -o b.day --exact --json").exits(0).json()[0];
    assert_eq!((&exact["commands"], &exact["exact"]), (&24.into(), &true.into()));
}
