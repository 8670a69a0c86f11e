//! A tick that is played differently is found, and explained on both sides.

use daystep_replay::lockstep::{Ending, Mismatch, Notice};
use serde_json::json;

use crate::network::{CLEAN, Game, Network, POOR, pay};
use crate::toy::{Command, Toy};
use crate::variant::{LARGE, LARGE_AND_GENEROUS, LOUD, Variant};

/// Plays `command` in tick 7, and gives the mismatch that both sides report.
fn mismatch<H: Game, P: Game>(command: Command, last_tick: u64) -> Mismatch {
    let mut network = Network::<H, P>::new(1, 1);
    network.join(POOR, vec![(7, command)]);
    network.run_until(|network| network.tick() == last_tick);
    network.end();
    let Notice::Mismatch(mismatch) = network.fate(0) else { panic!("{:?}", network.notices) };
    assert_eq!(network.guests[0].peer.ending(), Some(&Ending::Mismatch(mismatch.clone())));
    assert_eq!((mismatch.tick, network.guests[0].tick()), (7, 7));
    mismatch.clone()
}

fn paths(mismatch: &Mismatch) -> Vec<&str> {
    mismatch.fields.iter().map(|field| &*field.path).collect()
}

#[test]
fn a_game_that_is_not_deterministic_is_caught_at_that_very_tick() {
    let mismatch = mismatch::<Toy<true>, Toy<true>>(Command::Roll, 100);
    assert_eq!(mismatch.systems, ["die"]);
    assert_eq!((mismatch.fields_tick, paths(&mismatch)), (7, vec!["die"]));
}

#[test]
fn the_last_tick_is_compared_too() {
    assert_eq!(paths(&mismatch::<Toy<true>, Toy<true>>(Command::Roll, 7)), ["die"]);
}

#[test]
fn events_that_differ_are_a_mismatch_though_the_state_agrees() {
    let mismatch = mismatch::<Toy, Variant<LOUD>>(Command::Say { text: "hi".into() }, 100);
    assert_eq!(mismatch.systems, ["events"]);
    assert_eq!(paths(&mismatch), ["events.0"]);
    assert_eq!(mismatch.fields[0].host, json!({"event": "said", "text": "hi"}));
    assert_eq!(mismatch.fields[0].peer, json!({"event": "said", "text": "HI"}));
}

#[test]
fn a_state_too_large_to_keep_is_compared_a_little_later() {
    let mismatch = mismatch::<Variant<LARGE>, Variant<LARGE_AND_GENEROUS>>(pay(100), 100);
    assert_eq!(mismatch.systems, ["purse", "events"]);
    assert!(mismatch.fields_tick > 7);
    assert_eq!(paths(&mismatch), ["gold"]);
    let gold = 3 * mismatch.fields_tick + 100;
    assert_eq!(
        (&mismatch.fields[0].host, &mismatch.fields[0].peer),
        (&json!(gold), &json!(gold + 1))
    );
}

#[test]
fn the_others_play_on_and_the_peer_may_come_back() {
    let mut network = Network::<Toy, Variant<LOUD>>::new(0, 1);
    network.join(CLEAN, vec![(7, Command::Say { text: "hi".into() })]);
    network.run_until(|network| network.tick() == 7);
    network.join(CLEAN, vec![]);
    network.run_for(2000);
    network.join(CLEAN, vec![]);
    network.run_for(2000);
    network.end();
    assert!(matches!(network.fate(0), Notice::Mismatch(_)));
    (1..3).for_each(|guest| network.assert_finished_in_step(guest));
}

#[test]
fn a_mismatch_stands_though_the_connection_ends_before_it_is_explained() {
    let mut network = Network::<Toy<true>>::new(0, 1);
    network.join(CLEAN, vec![(7, Command::Roll)]);
    network.run_until(|network| network.guests[0].tick() == 7);
    network.guests[0].die();
    network.guests[0].peer.disconnect();
    network.run_for(6000);
    let Notice::Mismatch(mismatch) = network.fate(0) else { panic!("{:?}", network.notices) };
    assert_eq!((mismatch.tick, mismatch.fields.len()), (7, 0));
    assert_eq!(network.guests[0].peer.ending(), Some(&Ending::Mismatch(mismatch.clone())));
}
