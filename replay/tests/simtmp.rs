use std::fs;

#[path = "rules/scripted.rs"] #[allow(dead_code)] mod scripted;
use scripted::check;

#[test]
fn every_case_passes() {
    let topics = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/cases")).unwrap();
    for case in topics.flat_map(|topic| fs::read_dir(topic.unwrap().path()).unwrap()) {
        let path = case.unwrap().path();
        println!("{}", path.display());
        let t = fs::read_to_string(path).unwrap(); if !t.contains("include ") { check(&t); }
    }
}

#[test]
#[ignore]
fn freeze() {
    use daystep_replay::Simulation;
    let at = |name: &str| format!("{}/../fixtures/formats/v4/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(at("session.day")).unwrap();
    let script = daystep_replay::script::Script::<daystep_sim::World>::parse("test.day".as_ref(), &text, |_| unreachable!()).unwrap_or_else(|e| panic!("{e}"));
    let mut world = script.start(None, &serde_json::Value::Null).unwrap();
    let plan = script.plan(world.timeline());
    let mut recorder = daystep_replay::recording::Recorder::create(at("session.dayrec"), &world).unwrap().keyframe_every(400);
    while world.current_tick() < plan.last_tick {
        let commands = plan.schedule.at(world.current_tick() + 1);
        let events = world.tick(commands).events;
        recorder.record(&world, commands, &events).unwrap();
    }
    recorder.finish(&world).unwrap();
    daystep_replay::save::write(at("session.daysave"), &world, b"").unwrap();
    fs::write(at("state.json"), format!("{}\n", world.view("state").unwrap())).unwrap();
}
