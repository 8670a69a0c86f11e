//! The world's scene, through the hooks that any game has.

use std::collections::HashMap;

use daystep::Game;
use daystep::scene::{Details, Id, Thing};
use daystep_replay::script::{Runner, Script};
use daystep_sim::World;

use crate::sandbox::checkout;

/// What an offline file takes the answers on a pair to depend on, and the distance that they give.
fn circumstances(
    viewer: &(&Thing, Details),
    subject: &(&Thing, Details),
) -> Option<(String, String)> {
    let (own, other) = (viewer.1.wording.as_ref()?, subject.1.wording.as_ref()?);
    let eye = viewer.1.eye.unwrap_or(viewer.0.place);
    let squared: f64 = (0..3).map(|axis| (subject.0.place[axis] - eye[axis]).powi(2)).sum();
    let apart = (squared.sqrt() * 1024.0).ceil() / 1024.0;
    let figure = (apart * 10.0).round() / 10.0;
    let passed = Vec::from_iter(other.limits.iter().map(|&limit| apart > limit));
    let is_seen = viewer.1.sees.as_ref()?.contains(&subject.0.id);
    let is_clear = figure.fract() != 0.0 && other.limits.iter().all(|it| (apart - it).abs() > 0.11);
    is_clear.then(|| (format!("{own:?} {other:?} {passed:?} {is_seen}"), format!("{figure} ")))
}

#[test]
fn a_pairs_answer_changes_only_when_its_wording_says_that_it_may() {
    let script = Script::<World>::open(checkout("tests/browser/traffic.day")).unwrap();
    let mut world = script.start(None, &serde_json::Value::Null).unwrap();
    let mut runner = Runner::new(script, &world, None).unwrap();
    let (mut known, mut repeats) = (HashMap::<(Id, Id, String), String>::new(), 0);
    while world.current_tick() < runner.last_tick() {
        runner.step(&mut world).unwrap();
        let scene = world.scene();
        let things = Vec::from_iter(scene.things.iter().map(|it| (it, world.details(it.id))));
        for (viewer, subject) in things.iter().flat_map(|a| things.iter().map(move |b| (a, b))) {
            let Some((key, figure)) = circumstances(viewer, subject) else { continue };
            let [question] = &world.card_questions(Some(viewer.0.id), subject.0.id)[..] else {
                panic!()
            };
            let answer =
                Game::explain(&world, question).unwrap().to_string().replacen(&figure, "# ", 1);
            if let Some(before) = known.insert((viewer.0.id, subject.0.id, key), answer.clone()) {
                assert_eq!(before, answer, "at tick {}", world.current_tick());
                repeats += 1;
            }
        }
    }
    assert!(runner.finish().is_pass());
    assert!(repeats > 2000 && known.len() > 100, "{repeats} repeats of {}", known.len());
}
