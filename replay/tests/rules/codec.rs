//! daystep's own codec gives back exactly what it was given, in few bytes.

use daystep_replay::Codec;
use daystep_replay::world::{MoveCodec, Tracks};
use daystep_sim::{Command, Meters};

use crate::chance::Chance;
use crate::town::Town;

/// Gives the bytes, having checked that they read back.
fn round_trip<C: Codec<Command>>(ticks: &[Vec<Command>]) -> Vec<u8> {
    let (mut encoder, mut decoder, mut bytes) = (C::default(), C::default(), Vec::new());
    ticks.iter().for_each(|commands| encoder.encode(commands, &mut bytes));
    let (mut input, mut appended) = (&bytes[..], Vec::new());
    ticks.iter().for_each(|_| decoder.decode(&mut input, &mut appended).unwrap());
    assert_eq!((appended, input), (ticks.concat(), &[][..]));

    let (mut decoder, mut input, mut read) = (C::default(), &bytes[..], Vec::new());
    for commands in ticks {
        decoder.decode_over(&mut input, &mut read).unwrap();
        assert_eq!(&read, commands);
    }
    assert!(input.is_empty());
    bytes
}

#[test]
fn any_commands_read_back_and_damaged_bytes_never_panic() {
    try_any_commands::<MoveCodec>();
    try_any_commands::<Tracks>();
}

fn try_any_commands<C: Codec<Command>>() {
    for seed in 0..6 {
        let mut town = Town::new(seed, 12);
        town.chance.extreme_one_in = 3;
        let ticks: Vec<_> =
            (0..40).map(|_| [town.tick(1 + seed % 3, 2), town.chance.tick(6)].concat()).collect();
        let mut bytes = round_trip::<C>(&ticks);
        for _ in 0..50 {
            let at = town.chance.below(bytes.len() as u64) as usize;
            bytes[at] = town.chance.below(256) as u8;
            let (mut decoder, mut input, mut read) = (C::default(), &bytes[..], Vec::new());
            let ticks_read =
                std::iter::from_fn(|| decoder.decode_over(&mut input, &mut read).ok()).count();
            assert!(ticks_read <= bytes.len());
        }
    }
}

#[test]
fn a_steady_move_takes_under_a_byte() {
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
    let size = |ticks| round_trip::<MoveCodec>(&(0..ticks).map(walk).collect::<Vec<_>>()).len();
    assert!(size(43) - size(3) < 40 * 100);
}

#[test]
fn a_steering_move_takes_under_two_and_a_half_bytes_and_under_four_in_any_order() {
    const PLAYERS: usize = 1000;
    const TICKS: usize = 100;
    let mut chance = Chance::new(1);
    let mut unit = || chance.below(1 << 20) as f64 / f64::from(1 << 20);
    let mut players = Vec::from_iter(
        (0..PLAYERS).map(|_| [3000.0 * unit(), 3000.0 * unit(), 0.8 * unit(), 6.3 * unit()]),
    );
    let mut steer = |(id, [x, y, step, heading]): (u32, &mut [f64; 4])| {
        *heading += 0.2 * unit() - 0.1;
        (*x, *y) = (*x + *step * heading.cos(), *y + *step * heading.sin());
        let [x, y, z] = [*x, *y, 12.5].map(|part| Meters::try_from(part).unwrap());
        Command::Move { player: id.into(), x, y, z }
    };
    let mut ticks =
        Vec::from_iter((0..TICKS).map(|_| Vec::from_iter((0..).zip(&mut players).map(&mut steer))));
    let each = |ticks: &[_]| round_trip::<MoveCodec>(ticks).len() as f64 / (PLAYERS * TICKS) as f64;
    assert!(each(&ticks) < 2.5, "{}", each(&ticks));
    for moves in &mut ticks {
        (1..PLAYERS).for_each(|at| moves.swap(at, chance.below(at as u64 + 1) as usize));
    }
    assert!(each(&ticks) < 4.0, "{}", each(&ticks));
}
