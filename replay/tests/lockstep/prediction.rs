//! A predicted world shows a peer's own commands at once, and always comes round to the host's.

use daystep_replay::lockstep::{Certainty, Peer, PredictedEvent, Prediction};
use daystep_replay::{Simulation, Tick};

use super::internet::{CLEAR, Internet, Path, STORM};
use super::network::pay;
use crate::toy::{Event, Toy};

/// The first guest of a session predicts, and a second plays along.
struct Player {
    internet: Internet<Toy>,
    prediction: Prediction<Toy>,
    told: Vec<PredictedEvent<Event>>,
    /// The events of the confirmed world.
    confirmed: Vec<(Tick, Event)>,
}

impl Player {
    fn new(seed: u64, path: Path) -> Self {
        let mut internet = Internet::new(<Toy>::default(), 2, seed);
        internet.join(Peer::new(), path).is_driven = true;
        internet.join(Peer::new(), CLEAR);
        internet.run_until(|it| it.host.has_started());
        let guest = &mut internet.guests[0];
        let prediction = Prediction::new(&mut guest.peer, guest.world.as_ref().unwrap());
        let mut player = Self { internet, prediction, told: Vec::new(), confirmed: Vec::new() };
        player.frames(10);
        player
    }

    fn pay(&mut self, amount: i64) {
        self.prediction.submit(&mut self.internet.guests[0].peer, pay(amount)).unwrap();
    }

    fn frames(&mut self, frames: usize) {
        for _ in 0..frames {
            self.internet.run_for(100);
            let guest = &mut self.internet.guests[0];
            let (peer, world) = (&mut guest.peer, guest.world.as_mut().unwrap());
            while let Some(commands) = peer.take_commands() {
                let events = world.tick(&commands);
                let tick = world.timeline().tick;
                self.confirmed.extend(events.iter().map(|event| (tick, event.clone())));
                self.prediction.played(peer, world, &commands, events);
            }
            self.prediction.advance(peer, world, guest.client.round_trip_ms().unwrap());
            self.told.extend(self.prediction.take_events());
        }
    }

    fn gold(&self) -> [i64; 2] {
        let worlds = [self.prediction.world(), self.internet.guests[0].world.as_ref().unwrap()];
        worlds.map(|world| world.view("gold").unwrap().as_i64().unwrap())
    }

    fn story(&self) -> Vec<(Certainty, Event)> {
        self.told.iter().map(|it| (it.certainty, it.event.clone())).collect()
    }
}

const FAR: Path = Path { delay_ms: 150, ..CLEAR };

#[test]
fn an_own_command_shows_in_the_next_frame_and_is_confirmed_with_no_rollback() {
    let mut player = Player::new(0, FAR);
    let replayed = player.prediction.ticks_replayed();
    player.pay(5);
    player.frames(1);
    assert_eq!(player.gold(), [5, 0]);
    player.frames(10);
    let paid = || Event::Paid { gold: 5 };
    assert_eq!(
        player.story(),
        [(Certainty::Predicted, paid()), (Certainty::ConfirmedAsPredicted, paid())]
    );
    assert_eq!((player.gold(), player.prediction.ticks_replayed()), ([5, 5], replayed));
}

#[test]
fn anothers_command_corrects_what_was_predicted() {
    let mut player = Player::new(0, FAR);
    player.pay(5);
    player.internet.guests[1].peer.submit(&pay(100)).unwrap();
    player.frames(10);
    let story = [
        (Certainty::Predicted, 5),
        (Certainty::Confirmed, 100),
        (Certainty::Cancelled, 5),
        (Certainty::Predicted, 105),
        (Certainty::ConfirmedAsPredicted, 105),
    ];
    assert_eq!(player.story(), story.map(|(certainty, gold)| (certainty, Event::Paid { gold })));
}

#[test]
fn a_refused_command_is_taken_back() {
    let mut player = Player::new(0, FAR);
    player.internet.permit = |_, _| Err("no".into());
    player.pay(5);
    player.frames(10);
    let paid = || Event::Paid { gold: 5 };
    assert_eq!(player.story(), [(Certainty::Predicted, paid()), (Certainty::Cancelled, paid())]);
    assert_eq!(player.gold(), [0, 0]);
}

#[test]
fn the_predicted_world_waits_for_a_host_that_is_cut_off() {
    let mut player = Player::new(0, FAR);
    player.internet.guests[0].parted_until_ms = u64::MAX;
    player.frames(100);
    let confirmed = player.internet.guests[0].world.as_ref().unwrap().timeline().tick;
    assert!((4..=10).contains(&(player.prediction.world().timeline().tick - confirmed)));
}

#[test]
fn in_a_storm_each_prediction_is_settled_once_and_the_worlds_come_to_agree() {
    let (seeds, mut cancelled) = (crate::length(3, 20), 0);
    for seed in 0..seeds {
        let mut player = Player::new(seed, Path { jitter_ms: 100, ..STORM });
        player.internet.permit = |_, it| if *it == pay(3) { Err("no".into()) } else { Ok(()) };
        for _ in 0..60 {
            let amount = 1 + player.internet.below(3) as i64;
            match player.internet.below(4) {
                0 | 1 => player.pay(amount),
                2 => player.internet.guests[1].peer.submit(&pay(amount)).unwrap(),
                _ => {}
            }
            player.frames(1);
        }
        player.frames(30);
        assert_eq!(
            player.gold(),
            [player.internet.world.view("gold").unwrap().as_i64().unwrap(); 2]
        );

        let (mut open, mut confirmed) = (Vec::new(), Vec::new());
        for PredictedEvent { tick, event, certainty, .. } in player.told {
            let told = (tick, event);
            match certainty {
                Certainty::Predicted => open.push(told.clone()),
                Certainty::Confirmed => {}
                _ => drop(open.remove(open.iter().position(|it| *it == told).unwrap())),
            }
            cancelled += usize::from(certainty == Certainty::Cancelled);
            confirmed.extend(certainty.is_confirmed().then_some(told));
        }
        assert_eq!((open, confirmed), (vec![], player.confirmed), "seed {seed}");
    }
    assert!(cancelled as u64 > 5 * seeds, "{cancelled}");
}
