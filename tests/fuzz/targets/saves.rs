//! Any bytes as a save. One that loads is a world like any other: it plays, reads and saves.

#![no_main]

use daystep_fuzz::draw::Draw;
use daystep_fuzz::{container, hand_back, promises};
use daystep_replay::save;
use daystep_sim::World;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|file: &[u8]| {
    let Ok(loaded) = save::from_reader::<World>(file) else { return };
    let (mut world, mut twin) = (loaded.world.clone(), promises::reload(&loaded.world));
    promises::look(&world);
    // The attachment is the game's own, so it is free to say what is played next.
    let mut draw = Draw::new(&loaded.attachment);
    for _ in 0..4 {
        promises::agree(&mut world, &mut twin, &draw.commands());
    }
    // A world plays on past the last tick that a save may hold.
    if world.current_tick() <= 1 << 48 {
        promises::reload(&world);
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match (random.u8(..16) > 0).then(|| container::mutate(&buffer[..size], &mut random)).flatten() {
        Some(file) => hand_back(&file, buffer, max_size),
        None => fuzzer_mutate(buffer, size, max_size),
    }
});
