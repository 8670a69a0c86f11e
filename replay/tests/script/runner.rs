//! Playing a script, whole or a tick at a time.

use daystep_replay::script::{
    Checks, FindingKind, Line, Observer, Reader, Runner, Script, read_file,
};
use daystep_replay::{PathError, Schedule, Simulation, Timeline, flat, save};
use daystep_sim::{Command, Event, World};
use serde_json::Value;

use super::stage::{parse, play, play_from, schedule};

fn fresh() -> World {
    World::new(Default::default()).unwrap()
}

#[test]
fn a_step_gives_its_ticks_commands_events_and_notes() {
    let text = "@0 note first\n@1 note \"a \\\"b\\\"\"\n# no note\n@2 set_weather weather=8 note=no
        note: bug #12\n{\"tick\":3,\"note\":\"last\"}";
    let (mut world, script) = (fresh(), parse(text).unwrap());
    let mut runner = Runner::new(script, &world, None).unwrap();
    let steps = [(); 3].map(|()| runner.step(&mut world).unwrap());
    assert_eq!(
        steps.each_ref().map(|step| step.notes.join("|")),
        ["first|a \"b\"", "bug #12", "last"]
    );
    assert_eq!(
        steps.each_ref().map(|step| (step.commands.len(), step.events.len())),
        [(0, 0), (1, 1), (0, 0)]
    );
    assert_eq!(parse(text).unwrap().plan(Timeline::steady(0, 100)).notes, runner.notes());

    let typed = Reader::<World>::default().line("@+2 note lag here", world.timeline());
    assert!(matches!(typed, Ok(Line::Note { tick: Some(5), text }) if text == "lag here"));
}

struct EventCount(usize);

impl Observer<World> for EventCount {
    fn observe(&mut self, _: &World, events: &[Event]) {
        self.0 += events.len();
    }

    fn view(&self, world: &World, path: &str) -> Result<Value, PathError> {
        if path == "events" { Ok(self.0.into()) } else { Simulation::view(world, path) }
    }
}

#[test]
fn an_observer_sees_each_tick_before_it_is_checked() {
    let script = parse("set_weather weather=8\nexpect events is 1 and weather is 8").unwrap();
    let (_, report) = script.play(|_| Some(Box::new(EventCount(0)))).unwrap();
    assert_eq!((report.passed, report.is_pass()), (1, true));
}

#[test]
fn the_verdict_counts_a_rejection_that_nothing_expects() {
    let report = play("expect weather is 1\nleave player=1");
    assert!(!report.is_pass());
    assert!(report.problems()[0].starts_with("a.day:2:1: at tick 1, nothing expects `rejected"));
}

#[test]
fn a_script_plays_from_its_own_save_and_tells_what_lay_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, _) = play_from(None, "set_weather weather=8\n@5", None).unwrap();
    save::write(folder.path().join("at5.daysave"), &saved, &[]).unwrap();
    let play = |text: &str| {
        Script::<World>::parse(&folder.path().join("a.day"), text, read_file)
            .unwrap()
            .play(|_| None)
    };
    let (_, report) =
        play("load at5.daysave\nalways weather is 8\njoin player=1\n@5 day\n@9").unwrap();
    let [warning] = &report.warnings[..] else { panic!("{report:?}") };
    assert_eq!((warning.kind, warning.place.as_ref().unwrap().line), (FindingKind::Advice, 3));
    assert_eq!(warning.summary, "2 commands skipped, as the save is from tick 5");
    assert_eq!((report.passed, report.is_pass()), (1, true));

    assert!(!play("load at5.daysave\nalways weather is 1").unwrap().1.is_pass());
    let (_, late) = play("load at5.daysave\n@4 expect weather is 8").unwrap();
    assert_eq!(
        late.problems(),
        ["1 expectation cannot be checked, as the save is from a later tick"]
    );
    assert_eq!(play("\nload absent.daysave").err().unwrap().place.unwrap().line, 2);
}

#[test]
fn the_always_lines_alone_hold_against_other_commands() {
    let script =
        parse("always weather < 9\nexpect weather is 7\nexpect_event dusk\nsnapshot").unwrap();
    let always = script.plan(fresh().timeline()).checks.only_always();
    let failures = |checks: &Checks, weather| {
        let (mut world, variant) =
            (fresh(), Schedule::from_iter([(3, Command::SetWeather { weather })]));
        let mut runner = Runner::checking(checks.clone(), &world, None).unwrap();
        (1..=5).for_each(|tick| drop(runner.step_with(&mut world, variant.at(tick)).unwrap()));
        runner.finish().failures
    };
    assert_eq!(failures(&always, 8), []);
    let failure = failures(&always, 9).remove(0);
    let alone = Checks::restating::<World>(&failure, fresh().timeline()).unwrap();
    assert_eq!((failure.tick, &failures(&alone, 9)[0].mismatch), (3, &failure.mismatch));
}

/// Long enough that its commands and times are packed in several blocks.
#[test]
fn a_long_script_in_any_order_of_time_plays_as_a_sorted_one() {
    let ticks = Vec::from_iter((0..3000_u64).map(|line| 1 + line * line % 97 + line / 1000 * 50));
    let lines =
        ticks.iter().zip(0..).map(|(tick, id)| format!("@{}ms leave player={id}\n", tick * 100));
    let text: String = lines.collect();
    let mut expected = Vec::from_iter(ticks.into_iter().zip(0_u64..));
    expected.sort();
    let id = |command: &Value| command["player"].as_u64().unwrap();
    let planned = schedule(parse(&text).unwrap());
    assert_eq!(Vec::from_iter(planned.iter().map(|(tick, it)| (*tick, id(it)))), expected);

    let (mut world, mut played) = (fresh(), Vec::new());
    let mut runner = Runner::new(parse(&text).unwrap(), &world, None).unwrap();
    for tick in 1..=runner.last_tick() {
        let commands = runner.step(&mut world).unwrap().commands;
        played.extend(commands.iter().map(|command| (tick, id(&flat::command(command)))));
    }
    assert_eq!(played, expected);
    let lines =
        runner.report().rejections.iter().map(|it| it.place.as_ref().unwrap().line as u64 - 1);
    assert!(lines.eq(expected[..100].iter().map(|&(_, id)| id)));
}

#[test]
fn a_script_lists_the_names_of_its_numbers() {
    let script = parse("let alice=1 sky=storm all=[1]\nlet first=alice").unwrap();
    assert_eq!(Vec::from_iter(script.names()), [("alice", 1.into()), ("first", 1.into())]);
}
