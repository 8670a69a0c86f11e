//! Seeded sessions on bad networks. Every peer comes through, with the host's hash, and
//! each command runs once, in its author's order.

use daystep_replay::Simulation;
use daystep_replay::lockstep::{Ending, HOST_NAME, Notice, Peer};

use super::internet::{Internet, Path};
use super::network::pay;
use crate::toy::{Command, Toy};

/// How often each trouble came about, to show that the sessions met it.
#[derive(Default, Debug)]
struct Tally {
    commands: usize,
    returns: usize,
    late_joins: usize,
    moves: usize,
}

fn join(internet: &mut Internet<Toy>) {
    let path = Path {
        delay_ms: internet.below(200),
        jitter_ms: internet.below(200),
        loss_percent: internet.below(30),
        repeat_percent: internet.below(20),
    };
    internet.join(Peer::named(&format!("guest {}", internet.guests.len())), path);
}

fn play(seed: u64, tally: &mut Tally) {
    let mut internet = Internet::new(<Toy>::default(), 1, seed);
    internet.step_ms = 50;
    join(&mut internet);
    internet.run_until(|it| it.host.has_started());
    let mut given: [Vec<Command>; 4] = Default::default();
    for turn in 1..=12 {
        let at = internet.below(internet.guests.len() as u64) as usize;
        // One in fifty is away for nearly as long as it may be.
        let longest_ms = if internet.below(50) == 0 { 20_000 } else { 4000 };
        let until_ms = internet.now_ms + internet.below(longest_ms);
        let (roll, guests) = (internet.below(16), internet.guests.len());
        let guest = &mut internet.guests[at];
        match roll {
            0 if guest.world.is_some() => guest.frozen_until_ms = until_ms,
            1 if guest.world.is_some() => guest.parted_until_ms = until_ms,
            2 => {
                guest.route.remote.set_port(turn as u16 + 1);
                tally.moves += 1;
            }
            3..=5 if guests < 3 => join(&mut internet),
            6 => {
                internet.own.push(pay(turn));
                given[3].push(pay(turn));
            }
            _ => {
                // The long ones fill several datagrams.
                let text = format!("{turn}").repeat(if roll == 7 { 3000 } else { 1 });
                given[at].push(Command::Say { text });
                guest.peer.submit(given[at].last().unwrap()).unwrap();
            }
        }
        internet.run_for(150);
    }
    let commands: usize = given.iter().map(Vec::len).sum();
    internet.run_until(|it| it.log.len() >= commands && it.host.peers() == it.guests.len());
    internet.end();

    for (name, given) in ["guest 0", "guest 1", "guest 2", HOST_NAME].into_iter().zip(&given) {
        let played = internet.log.iter().filter(|(_, author, _)| **author == *name);
        assert!(played.map(|(.., command)| command).eq(given), "seed {seed}: {name}");
    }
    for guest in &internet.guests {
        assert_eq!(guest.peer.ending(), Some(&Ending::Finished), "seed {seed}");
        assert_eq!(guest.world.as_ref().unwrap().hash(), internet.world.hash(), "seed {seed}");
        let first = internet.tick() - guest.delays_ms.len() as u64;
        assert!(internet.log.iter().filter(|it| it.0 > first).eq(&guest.log), "seed {seed}");
        tally.late_joins += usize::from(first > 0);
    }
    tally.commands += commands;
    for (_, notice) in &internet.notices {
        match notice {
            Notice::Joined(_) | Notice::Away => {}
            Notice::Back => tally.returns += 1,
            Notice::Left(tick) => assert_eq!(*tick, internet.tick(), "seed {seed}"),
            other => panic!("seed {seed}: {other:?}"),
        }
    }
}

#[test]
fn no_command_is_lost_or_run_twice_and_all_agree_in_bad_sessions() {
    let (sessions, mut tally) = (crate::length(6, 1000), Tally::default());
    (0..sessions).for_each(|seed| play(seed, &mut tally));
    let Tally { commands, returns, late_joins, moves } = tally;
    let least = [6.0, 0.2, 1.0, 0.4].map(|each| (each * sessions as f64) as usize);
    assert!(
        [commands, returns, late_joins, moves].iter().zip(least).all(|(&it, least)| it >= least),
        "{tally:?}"
    );
}
