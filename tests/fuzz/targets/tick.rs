//! Any commands under any config. A world that is saved and loaded along the way must agree with
//! one that plays straight through, and the commands must survive the codec and both spellings.

#![no_main]

use daystep_fuzz::draw::Draw;
use daystep_fuzz::promises;
use daystep_replay::Codec;
use daystep_replay::world::MoveCodec;
use daystep_sim::{Command, World};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let mut draw = Draw::new(bytes);
    let mut world = draw.world();
    let (mut twin, mut codecs) = (world.clone(), <[MoveCodec; 2]>::default());
    while !draw.is_empty() {
        let commands = draw.commands();
        promises::agree(&mut world, &mut twin, &commands);
        packs_back(&commands, &mut codecs);
        match draw.byte() % 32 {
            1 | 2 => twin = promises::reload(&twin),
            3 => reconfigure(&mut draw, [&mut world, &mut twin]),
            4 => commands.iter().for_each(promises::spells_back),
            5 => (0..16).for_each(|_| promises::agree(&mut world, &mut twin, &[])),
            _ => {}
        }
    }
    promises::agree(&mut promises::reload(&world), &mut twin, &[]);
    promises::look(&world);
});

fn reconfigure(draw: &mut Draw, worlds: [&mut World; 2]) {
    let Some(config) = draw.config(worlds[0].config()) else { return };
    for world in worlds {
        let hash = world.hash();
        if world.reconfigure(config.clone()).is_err() {
            assert_eq!(promises::reload(world).hash(), hash, "a refused config changes nothing");
        }
    }
}

fn packs_back(commands: &[Command], [encoder, decoder]: &mut [MoveCodec; 2]) {
    if commands.is_empty() {
        return;
    }
    let (mut packed, mut unpacked) = (Vec::new(), Vec::new());
    encoder.encode(commands, &mut packed);
    let mut rest = &packed[..];
    decoder.decode(&mut rest, &mut unpacked).unwrap();
    assert_eq!((&unpacked[..], rest), (commands, &[][..]));
}
