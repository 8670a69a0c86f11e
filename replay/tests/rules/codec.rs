//! daystep's own codec gives back exactly what it was given, in few bytes.

use daystep_replay::Codec;
use daystep_replay::world::Tracks;
use daystep_sim::{Command, Meters};

use crate::town::Town;

/// Gives the bytes, having checked that they read back.
fn round_trip(ticks: &[Vec<Command>]) -> Vec<u8> {
    let (mut encoder, mut decoder, mut bytes) = (Tracks::default(), Tracks::default(), Vec::new());
    ticks.iter().for_each(|commands| encoder.encode(commands, &mut bytes));
    let (mut input, mut appended) = (&bytes[..], Vec::new());
    ticks.iter().for_each(|_| decoder.decode(&mut input, &mut appended).unwrap());
    assert_eq!((appended, input), (ticks.concat(), &[][..]));

    let (mut decoder, mut input, mut read) = (Tracks::default(), &bytes[..], Vec::new());
    for commands in ticks {
        decoder.decode_over(&mut input, &mut read).unwrap();
        assert_eq!(&read, commands);
    }
    assert!(input.is_empty());
    bytes
}

#[test]
fn any_commands_read_back_and_damaged_bytes_never_panic() {
    for seed in 0..6 {
        let mut town = Town::new(seed, 12);
        town.chance.extreme_one_in = 3;
        let ticks: Vec<_> =
            (0..40).map(|_| [town.tick(1 + seed % 3, 2), town.chance.tick(6)].concat()).collect();
        let mut bytes = round_trip(&ticks);
        for _ in 0..50 {
            let at = town.chance.below(bytes.len() as u64) as usize;
            bytes[at] = town.chance.below(256) as u8;
            let (mut decoder, mut input, mut read) = (Tracks::default(), &bytes[..], Vec::new());
            let ticks_read =
                std::iter::from_fn(|| decoder.decode_over(&mut input, &mut read).ok()).count();
            assert!(ticks_read <= bytes.len());
        }
    }
}

#[test]
fn a_steady_move_takes_one_byte() {
    let walk = |tick: i64| {
        let at = |id: u32, axis: i64| Meters::from_bits(tick * (i64::from(id) * 977 + axis) / 10);
        (0..100)
            .map(|id| Command::Move {
                player: (id * 1000).into(),
                x: at(id, 1),
                y: at(id, 7),
                z: at(0, 0),
            })
            .collect()
    };
    let size = |ticks| round_trip(&(0..ticks).map(walk).collect::<Vec<_>>()).len();
    assert_eq!(size(13) - size(3), 10 * (100 + 1));
}
