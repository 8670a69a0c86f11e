//! Whatever the network does, those who stay end on one hash.

use daystep_replay::lockstep::{Ending, Notice, Refusal};
use daystep_replay::{Simulation, Tick};

use super::network::{CLEAN, Link, Network, POOR, pay};
use crate::toy::{Command, Toy};

fn join_at_random(network: &mut Network<Toy>) {
    let (tick, dice) = (network.tick(), &mut network.dice);
    let link = Link { delay_ms: dice.below(200), loss_percent: dice.below(30), ..POOR };
    let script = (0..10).map(|_| (tick + dice.below(200), Command::Roll)).collect();
    network.join(link, script);
}

/// One second of trouble.
fn meddle(network: &mut Network<Toy>) {
    let at = network.dice.below(network.guests.len() as u64) as usize;
    let (roll, amount) = (network.dice.below(20), network.dice.below(2000));
    let guest = &mut network.guests[at];
    match roll {
        0 => guest.die(),
        1 => guest.peer.leave(),
        2 => guest.parted_until_ms = guest.parted_until_ms.max(network.now_ms + 8000),
        3..=6 => guest.parted_until_ms = guest.parted_until_ms.max(network.now_ms + amount),
        7..=10 if network.host.peers() < 8 => join_at_random(network),
        _ => guest.peer.submit(&pay(amount as i64)).unwrap(),
    }
    network.run_for(1000);
}

#[test]
fn peers_agree_through_loss_delay_partitions_joins_and_deaths() {
    let (mut finished, mut dropped, mut joined_late) = (0, 0, 0);
    let sessions = crate::length(16, 48) as usize;
    for seed in 0..sessions as u64 {
        let awaited = 1 + seed as usize % 8;
        let mut network = Network::<Toy>::new(seed, awaited);
        network.speed = [1, 1, 3][seed as usize % 3];
        (0..awaited).for_each(|_| join_at_random(&mut network));
        network.run_until(|network| network.host.has_started());
        let first = network.tick();
        (0..20).for_each(|_| meddle(&mut network));
        network.end();

        let mut alone = <Toy>::new(network.world.config().clone()).unwrap();
        let mut hashes = vec![alone.hash()];
        for tick in 1..=network.tick() {
            alone.tick(network.played.at(tick));
            hashes.push(alone.hash());
        }
        assert_eq!(
            network.tick() - first,
            200 * network.speed,
            "seed {seed}: the host was held up"
        );
        for guest in &network.guests {
            let Some(world) = &guest.world else { continue };
            assert_eq!(world.hash(), hashes[guest.tick() as usize], "seed {seed}");
        }
        for (_, notice) in &network.notices {
            match notice {
                Notice::Joined(tick) => joined_late += usize::from(*tick > 0),
                Notice::Left(tick) => finished += usize::from(*tick == network.tick()),
                Notice::Dropped(Refusal::Silent) => dropped += 1,
                other => panic!("seed {seed}: {other:?}"),
            }
        }
    }
    assert!(
        finished > 3 * sessions && dropped > sessions * 5 / 8 && joined_late > sessions,
        "{finished} {dropped} {joined_late}"
    );
}

#[test]
fn script_lines_land_on_their_ticks_in_one_order_at_any_speed() {
    let ticks: [Tick; 4] = [1, 2, 50, 3000];
    for seed in 0..6 {
        let mut network = Network::<Toy>::new(seed, 3);
        network.speed = 1000;
        network.script = ticks.into_iter().map(|tick| (tick, pay(1))).collect();
        for peer in 1..=3 {
            let lines = |tick| [(tick, pay(10 * peer)), (tick, pay(10 * peer + 1))];
            network.join(POOR, ticks.into_iter().rev().flat_map(lines).collect());
        }
        network.run_until(|network| network.tick() >= 3000);
        for tick in ticks {
            assert_eq!(network.played.at(tick), [1, 10, 11, 20, 21, 30, 31].map(pay));
        }
        assert!(network.guests.iter().all(|guest| guest.late.is_empty()));
    }
}

#[test]
fn a_script_larger_than_the_backlog_is_fed_as_the_ticks_pass() {
    let long = Command::Say { text: "x".repeat(500_000) };
    let mut network = Network::<Toy>::new(0, 1);
    network.join(CLEAN, (1..=40).map(|n| (n * 10, long.clone())).collect());
    network.run_until(|network| network.tick() == 400);
    network.end();
    network.assert_finished_in_step(0);
    assert!(network.played.iter().map(|(tick, _)| tick).eq((1..=40).map(|n| n * 10)));
}

#[test]
fn lines_whose_ticks_are_over_run_at_once_and_the_peer_is_told() {
    let mut network = Network::<Toy>::new(0, 0);
    network.run_for(2000);
    network.speed = 0;
    network.join(CLEAN, vec![(5, pay(1)), (20, pay(2)), (21, pay(3)), (22, pay(4))]);
    network.run_for(1000);
    network.speed = 1;
    network.run_for(1000);
    assert_eq!(network.played.at(21), [1, 2, 3].map(pay));
    assert_eq!(network.played.at(22), [pay(4)]);
    let late = &network.guests[0].late;
    assert_eq!(late.iter().map(|late| late.commands).sum::<u64>(), 2);
    assert_eq!((late[0].wanted, late[0].tick), (5, 21));
}

#[test]
fn a_peer_that_leaves_keeps_its_next_tick_unless_it_withdraws_and_takes_the_rest_along() {
    let mut network = Network::<Toy>::new(0, 2);
    network.speed = 0;
    network.join(CLEAN, vec![(1, pay(1)), (2, pay(2))]);
    network.join(CLEAN, vec![(1, pay(3))]);
    network.run_for(100);
    network.guests[1].peer.withdraw();
    network.guests.iter_mut().for_each(|guest| guest.peer.leave());
    network.run_for(100);
    network.speed = 1;
    network.run_for(1000);
    assert_eq!(network.played.iter().collect::<Vec<_>>(), [(1, &pay(1))]);
}

#[test]
fn a_peer_plays_what_it_has_when_the_host_is_lost() {
    let mut network = Network::<Toy>::new(0, 1);
    network.join(CLEAN, vec![]).ticks_per_step = 0;
    network.run_until(|network| network.tick() == 10);
    network.speed = 0;
    network.run_for(200);
    network.guests[0].peer.disconnect();
    assert_eq!(network.guests[0].peer.ending(), None);
    network.guests[0].ticks_per_step = 1;
    network.run_for(1000);
    assert_eq!(network.guests[0].tick(), 10);
    assert_eq!(network.guests[0].peer.ending(), Some(&Ending::HostLost));
}

#[test]
fn a_flood_waits_for_the_link_and_is_counted_until_its_last_command_has_been_played() {
    let mut network = Network::<Toy>::new(0, 1);
    network.join(Link { bytes_per_step: 1000, ..POOR }, vec![(9000, pay(1))]);
    network.run_until(|network| network.tick() == 1);
    let text = |number: usize| Command::Say { text: format!("{number:1000}") };
    (0..1200).for_each(|number| network.guests[0].peer.submit(&text(number)).unwrap());
    network.run_for(1000);
    let peer = &network.guests[0].peer;
    assert!(peer.is_link_full() && peer.unplayed(Tick::MAX) == peer.unplayed(8999) + 1);
    network.run_until(|network| network.guests[0].peer.unplayed(8999) == 0);
    let played = network.played.iter().filter(|(tick, _)| *tick <= network.guests[0].tick());
    assert!(played.map(|(_, command)| command.clone()).eq((0..1200).map(text)));
    assert!(!network.guests[0].peer.is_link_full());
}
