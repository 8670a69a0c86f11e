//! What the transport promises: its pace, who gets in, and who comes back.

use std::net::SocketAddr;

use daystep_replay::Simulation;
use daystep_replay::lockstep::transport::{Client, DATAGRAM_BYTES, Failure, Keys, Route, Server};
use daystep_replay::lockstep::{Ending, Host, MAX_PEERS, Notice, Peer, Refusal};

use super::internet::{CLEAR, Internet, KEY, STORM, percentile};
use super::network::pay;
use super::variant::{LARGE, PADDING_BYTES, QUICK, Variant};
use crate::toy::{Command, Toy};

fn fresh<S: Simulation>() -> S {
    S::new(S::Config::default()).unwrap()
}

fn notices<S: Simulation>(internet: &Internet<S>) -> Vec<Notice> {
    internet.notices.iter().map(|(_, notice)| notice.clone()).collect()
}

#[test]
fn each_of_eight_peers_plays_soon_after_the_host_in_a_storm_on_under_2_kb_a_second() {
    let mut internet = Internet::<Toy>::started(fresh(), 8, STORM);
    internet.run_for(60_000);
    for guest in &internet.guests {
        assert!(guest.delays_ms.len() > 590);
        assert!(percentile(&guest.delays_ms, 50) < 250 && percentile(&guest.delays_ms, 95) < 400);
        assert!(guest.bytes / 60 < 2000, "{}", guest.bytes / 60);
        assert!((295..=320).contains(&guest.client.round_trip_ms().unwrap()));
    }
}

#[test]
fn idle_ticks_arrive_one_by_one_at_sixty_a_second() {
    let mut internet = Internet::<Variant<QUICK>>::started(fresh(), 1, CLEAR);
    internet.step_ms = 2;
    internet.run_for(2000);
    let guest = &mut internet.guests[0];
    assert!(guest.delays_ms.len() > 120 && guest.delays_ms.iter().all(|&ms| ms == 10));
    guest.is_driven = true;
    internet.run_for(80);
    assert_eq!(internet.guests[0].peer.ticks_in_hand(), 5);
    assert_eq!(internet.server.round_trip_ms(internet.notices[0].0), Some(20));
}

#[test]
fn a_full_session_keeps_the_tick_rate_and_turns_the_next_peer_away() {
    // Each handshake is slow without optimisation, so in the short form most seats have no peer.
    let peers = crate::length(4, MAX_PEERS as u64) as usize;
    let mut internet = Internet::<Toy>::started(fresh(), peers, CLEAR);
    (peers..MAX_PEERS).for_each(|_| _ = internet.host.connect(internet.now_ms));
    internet.step_ms = 50;
    internet.join(Peer::new(), CLEAR);
    internet.run_for(1000);
    let refused = internet.guests.pop().unwrap();
    assert_eq!(refused.peer.ending(), Some(&Ending::Refused(Refusal::Full.to_string())));
    assert_eq!((MAX_PEERS, internet.tick()), (256, 10));
    for guest in &internet.guests {
        assert!(guest.delays_ms.len() >= 9 && guest.peer.members().count() == peers);
    }
}

#[test]
fn a_large_snapshot_crosses_a_storm_and_is_not_sent_many_times_over() {
    let mut internet = Internet::<Variant<LARGE>>::new(fresh(), 0, 0);
    internet.join(Peer::new(), STORM);
    internet.run_until(|it| it.guests[0].world.is_some());
    assert!(internet.now_ms < 10_000, "{}", internet.now_ms);
    assert!(internet.guests[0].bytes < PADDING_BYTES * 2, "{}", internet.guests[0].bytes);
    internet.end();
    assert_eq!(internet.guests[0].peer.ending(), Some(&Ending::Finished));
}

#[test]
fn a_peer_that_freezes_or_is_cut_off_and_moves_comes_back_with_every_tick_and_command() {
    for freezes in [true, false] {
        let mut internet = Internet::<Variant<QUICK>>::started(fresh(), 1, CLEAR);
        internet.step_ms = 50;
        let (guest, until_ms) = (&mut internet.guests[0], internet.now_ms + 29_000);
        *(if freezes { &mut guest.frozen_until_ms } else { &mut guest.parted_until_ms }) = until_ms;
        guest.route.remote.set_port(2);
        guest.peer.submit(&pay(7)).unwrap();
        internet.run_for(20_000);
        assert_eq!(internet.guests[0].client.is_host_away(), !freezes);
        internet.run_for(12_000);
        internet.end();
        let (last, guest) = (internet.tick(), &internet.guests[0]);
        assert_eq!(last, 2000, "the host was held up");
        assert_eq!(
            notices(&internet),
            [Notice::Joined(0), Notice::Away, Notice::Back, Notice::Left(last)]
        );
        assert_eq!((guest.delays_ms.len(), guest.log.len()), (2000, 1));
        assert_eq!(&*guest.log[0].1, "peer 1");
    }
}

#[test]
fn both_ends_give_up_at_the_time_that_the_host_set_though_it_is_paused() {
    let mut internet = Internet::<Toy>::started(fresh(), 1, CLEAR);
    internet.is_paused = true;
    internet.host.wait_for_return(8000);
    internet.run_for(20_000);
    internet.guests[0].parted_until_ms = u64::MAX;
    internet.run_for(7500);
    assert_eq!((internet.host.peers(), internet.guests[0].peer.ending()), (1, None));
    internet.run_for(1000);
    assert_eq!(internet.notices.last().unwrap().1, Notice::Dropped(Refusal::Away(8000)));
    assert_eq!(internet.guests[0].peer.ending(), Some(&Ending::HostLost));
}

#[test]
fn a_game_that_is_busy_for_a_minute_loses_no_peer() {
    let mut internet = Internet::<Toy>::started(fresh(), 1, CLEAR);
    internet.busy_until_ms = 60_000;
    internet.run_for(61_000);
    internet.end();
    assert_eq!(notices(&internet), [Notice::Joined(0), Notice::Left(internet.tick())]);
}

#[test]
fn a_peer_of_a_host_that_was_started_afresh_soon_finds_out() {
    let mut internet = Internet::<Toy>::started(fresh(), 1, CLEAR);
    internet.server = Server::new(KEY);
    internet.run_for(6000);
    assert_eq!(internet.guests[0].peer.ending(), Some(&Ending::HostLost));
}

#[test]
fn an_abandoned_handshake_does_not_lock_its_address_out() {
    for steps in 1..=6 {
        let mut internet = Internet::<Toy>::new(fresh(), 0, 0);
        internet.join(Peer::new(), CLEAR);
        (0..steps).for_each(|_| internet.step());
        let guest = &mut internet.guests[0];
        (guest.peer, guest.client) = (Peer::new(), Client::new(internet.now_ms, KEY).unwrap());
        internet.run_for(200);
        assert!(internet.guests[0].world.is_some(), "after {steps} steps");
    }
}

#[test]
fn each_peer_is_answered_from_the_address_that_it_called() {
    let mut internet = Internet::<Toy>::new(fresh(), 2, 0);
    for last in [1, 2] {
        internet.join(Peer::new(), CLEAR).route.local = Some([127, 0, 0, last].into());
    }
    internet.run_for(1000);
    assert!(internet.guests.iter().all(|guest| guest.delays_ms.len() > 5));
}

#[test]
fn a_peer_whose_port_changes_plays_on_and_is_not_taken_for_a_stranger() {
    for steps in 1..crate::length(10, 20) {
        let mut internet = Internet::<Toy>::new(fresh(), 0, 0);
        internet.join(Peer::new(), CLEAR);
        (0..steps).for_each(|_| internet.step());
        internet.guests[0].route.remote.set_port(2);
        internet.run_for(1000);
        let guest = &internet.guests[0];
        assert_eq!((internet.server.take_stranger(), guest.client.failure()), (None, None));
        assert_eq!(internet.server.address(guest.peer.id().unwrap()).unwrap().port(), 2);
        assert!(guest.world.as_ref().unwrap().timeline().tick + 1 >= internet.tick());
    }
}

#[test]
fn a_wrong_key_is_refused_as_such_and_takes_no_seat() {
    let mut internet = Internet::<Toy>::new(fresh(), 0, 0);
    internet.join(Peer::new(), CLEAR).client = Client::new(0, "Moonstone").unwrap();
    internet.run_for(100);
    assert_eq!(internet.guests[0].client.failure(), Some(Failure::WrongKey));
    assert_eq!(internet.server.take_stranger(), Some(internet.guests[0].route.remote));
    assert_eq!(internet.notices, []);
}

#[test]
fn a_host_looks_at_one_wrong_key_a_second_from_an_address_and_lets_others_in_meanwhile() {
    let mut wire = Wire::new();
    let mut guesses = ["a", "b", "c"].map(|key| (Peer::new(), Client::new(0, key).unwrap()));
    let mut refused_ms = Vec::new();
    while refused_ms.len() < guesses.len() {
        for guess in guesses.iter_mut().filter(|guess| !guess.1.is_closed()) {
            wire.talk(guess, 1);
            refused_ms
                .extend((guess.1.failure() == Some(Failure::WrongKey)).then_some(wire.now_ms));
        }
        assert!(wire.now_ms < 4000, "{refused_ms:?}");
    }
    assert!(refused_ms.is_sorted_by(|a, b| b - a >= 950), "{refused_ms:?}");

    let mut internet = Internet::<Toy>::new(fresh(), 0, 0);
    internet.join_as(Peer::new(), "a".into(), CLEAR);
    internet.run_for(50);
    internet.join(Peer::new(), CLEAR);
    internet.run_for(120);
    assert!(internet.guests[0].client.is_closed() && internet.guests[1].world.is_some());
}

#[test]
fn a_pin_keeps_a_peer_from_any_other_host_that_has_the_key() {
    let mut internet = Internet::<Toy>::new(fresh(), 0, 0);
    for host in [Keys::from(KEY).own, internet.keys.own.clone()] {
        internet.join_as(Peer::new(), Keys { pin: Some(host.fingerprint()), ..KEY.into() }, CLEAR);
    }
    internet.run_for(200);
    assert_eq!(internet.guests[0].client.failure(), Some(Failure::WrongHost));
    assert!(matches!(notices(&internet)[..], [Notice::Joined(_)]));
}

/// A host and its peers that hand each other their datagrams, and keep a copy of each.
struct Wire {
    host: Host<Toy>,
    server: Server,
    now_ms: u64,
    sent: Vec<Vec<u8>>,
    answers: Vec<Vec<u8>>,
}

fn route(port: u16) -> Route {
    Route { remote: SocketAddr::from(([127, 0, 0, 1], port)), local: None }
}

impl Wire {
    fn new() -> Self {
        let (host, server) = (Host::new(&fresh(), 0), Server::new(KEY));
        Self { host, server, now_ms: 0, sent: Vec::new(), answers: Vec::new() }
    }

    fn connect(&mut self, name: &str, port: u16) -> (Peer<Toy>, Client) {
        let mut end = (Peer::named(name), Client::new(self.now_ms, KEY).unwrap());
        self.talk(&mut end, port);
        assert!(end.0.take_world().is_some());
        end
    }

    fn talk(&mut self, (peer, client): &mut (Peer<Toy>, Client), port: u16) {
        for _ in 0..6 {
            self.now_ms += 10;
            client.exchange(self.now_ms, peer);
            for datagram in client.transmit(self.now_ms) {
                self.server.receive(self.now_ms, route(port), &datagram);
                self.sent.push(datagram);
            }
            self.server.exchange(self.now_ms, &mut self.host, &fresh());
            for (_, datagram) in self.server.transmit(self.now_ms) {
                client.receive(self.now_ms, &datagram);
                self.answers.push(datagram);
            }
        }
    }

    /// Hands the host datagrams from an address that has no connection.
    fn inject(&mut self, datagrams: &[Vec<u8>]) {
        datagrams.iter().for_each(|datagram| self.server.receive(self.now_ms, route(9), datagram));
        self.server.exchange(self.now_ms, &mut self.host, &fresh());
    }
}

#[test]
fn no_name_or_command_can_be_read_on_the_way() {
    let mut wire = Wire::new();
    let mut ann = wire.connect("annabel", 1);
    ann.0.submit(&Command::Say { text: "attack at dawn".into() }).unwrap();
    wire.talk(&mut ann, 1);
    assert_eq!(wire.host.take_commands().len(), 1);
    let all = [wire.sent.concat(), wire.answers.concat()].concat();
    let all = String::from_utf8_lossy(&all);
    assert!(!all.contains("annabel") && !all.contains("attack") && !all.contains(KEY));
}

#[test]
fn datagrams_that_are_played_back_run_nothing_move_nobody_and_take_no_seat() {
    let mut wire = Wire::new();
    let mut ann = wire.connect("ann", 1);
    ann.0.submit(&pay(1)).unwrap();
    wire.talk(&mut ann, 1);
    let sent = wire.sent.clone();
    wire.inject(&sent);
    assert_eq!((wire.host.take_commands(), wire.host.peers()), (vec![pay(1)], 1));
    assert_eq!(wire.server.address(ann.0.id().unwrap()), Some(route(1).remote));

    ann.0.leave();
    wire.talk(&mut ann, 1);
    wire.inject(&sent);
    assert_eq!((wire.host.take_commands(), wire.host.peers()), (vec![], 0));
}

#[test]
fn a_peers_datagram_under_the_number_of_anothers_connection_is_ignored() {
    let mut wire = Wire::new();
    let _ann = wire.connect("ann", 1);
    let anns_number = wire.sent.last().unwrap()[..4].to_vec();
    let mut bob = wire.connect("bob", 2);
    wire.talk(&mut bob, 2);
    bob.0.submit(&pay(1)).unwrap();
    bob.1.exchange(wire.now_ms, &mut bob.0);
    let datagram = bob.1.transmit(wire.now_ms).remove(0);
    wire.inject(&[[&anns_number, &datagram[4..]].concat()]);
    assert_eq!(wire.host.take_commands(), []);
    wire.inject(&[datagram]);
    assert_eq!(wire.host.take_commands(), [pay(1)]);
    assert_eq!(wire.host.authors(), ["bob".into()]);
}

#[test]
fn datagrams_that_are_cut_or_changed_harm_neither_end_and_get_no_longer_answer() {
    let mut wire = Wire::new();
    let mut ann = wire.connect("ann", 1);
    for whole in [wire.sent.clone(), wire.answers.clone()].concat() {
        assert!(whole.len() <= DATAGRAM_BYTES);
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x81;
            for datagram in [&changed, &whole[..at]] {
                ann.1.receive(wire.now_ms, datagram);
                wire.server.receive(wire.now_ms, route(9), datagram);
                let answers = wire.server.transmit(wire.now_ms);
                assert!(answers.iter().map(|(_, it)| it.len()).sum::<usize>() <= datagram.len());
            }
        }
    }
    ann.0.submit(&pay(1)).unwrap();
    wire.talk(&mut ann, 1);
    assert_eq!((wire.host.take_commands(), wire.host.peers()), (vec![pay(1)], 1));
}
