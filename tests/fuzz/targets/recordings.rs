//! Any bytes as a recording: verified, recovered, opened, stepped, sought and read for its commands.

#![no_main]

use daystep_fuzz::draw::Draw;
use daystep_fuzz::{container, hand_back};
use daystep_replay::playback::{self, Playback};
use daystep_replay::recording::{self, Inputs, Options, Recorder, Recording};
use daystep_sim::World;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|file: &[u8]| {
    let report = recording::verify::<World>(file, &Options::default().threads(1));
    let divergence = report.as_ref().map(|report| report.divergence.as_ref());
    let told = divergence.map(|it| it.map(ToString::to_string)).map_err(ToString::to_string);
    if let Ok(recovered) = Recording::recover_from(std::io::Cursor::new(file.to_vec())) {
        assert!(report.is_err() || recovered.damage().is_empty(), "it verifies, and is damaged");
        let _ = recovered.annotations();
        let _ = play(recovered);
    }
    let Ok(recording) = Recording::from_bytes(file.to_vec()) else {
        return assert!(report.is_err(), "it verifies, and does not open");
    };
    let _ = recording.last_hash();
    let _ = Inputs::<World>::of(&recording).map(|(_, inputs)| inputs.count());
    let played = play(recording);
    if told == Ok(None) {
        assert_eq!(played.expect("what verifies also plays").hash(), report.unwrap().last_hash);
    }
});

fn play(recording: Recording) -> Result<World, playback::Error> {
    let (first, last) = (recording.first_tick(), recording.last_tick());
    let mut playback = Playback::<World>::tolerant(recording)?;
    playback.seek(last)?;
    playback.seek(first.midpoint(last))?;
    while playback.step()?.is_some() {}
    Ok(playback.into_world())
}

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let file = match random.u8(..32) {
        0 => Some(record(&mut random)),
        1 => None,
        _ => container::mutate(&buffer[..size], &mut random),
    };
    match file {
        Some(file) => hand_back(&file, buffer, max_size),
        None => fuzzer_mutate(buffer, size, max_size),
    }
});

/// A short, sound recording to start from. Its commands come again and again, as moves do, since
/// that is what the codec packs.
fn record(random: &mut fastrand::Rng) -> Vec<u8> {
    let bytes: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(512).collect();
    let mut draw = Draw::new(&bytes);
    let mut world =
        if random.u8(..4) == 0 { draw.world() } else { World::new(<_>::default()).unwrap() };
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap().keyframe_every(random.u64(3..9));
    let mut commands = Vec::new();
    for _ in 0..random.u8(..9) {
        if random.bool() {
            commands = draw.commands();
        }
        let events = world.tick(&commands).events;
        recorder.record(&world, &commands, &events).unwrap();
    }
    recorder.finish(&world).unwrap()
}
