//! A member is a key pair and a name: it comes back as itself, and nobody else comes in its place.

use daystep_replay::Simulation;
use daystep_replay::lockstep::transport::{Failure, Keys};
use daystep_replay::lockstep::{Claim, Ending, News, Notice, Peer, Refusal, Roster};

use super::internet::{CLEAR, Internet, KEY, Path};
use super::network::pay;
use crate::toy::{Command, Toy};

/// An amount is a player's number in thousands. A round one joins that player.
fn claims(command: &Command) -> Vec<Claim> {
    match *command {
        Command::Pay { amount } if amount % 1000 == 0 => vec![Claim::Joins(amount as u64 / 1000)],
        Command::Pay { amount } => vec![Claim::Commands(amount as u64 / 1000)],
        _ => Vec::new(),
    }
}

fn a_match(seed: u64) -> Internet<Toy> {
    let mut internet = Internet::new(<Toy>::default(), 0, seed);
    (internet.claims, internet.step_ms) = (claims, 50);
    internet
}

fn peer(name: Option<&str>) -> Peer<Toy> {
    name.map_or_else(Peer::new, Peer::named).recovering()
}

/// Gives the name that it got, or why it was refused.
fn arrive(internet: &mut Internet<Toy>, name: Option<&str>, keys: &Keys) -> String {
    internet.join_as(peer(name), keys.clone(), CLEAR);
    let last = internet.guests.len() - 1;
    internet.run_until(|it| it.guests[last].world.is_some() || it.guests[last].client.is_closed());
    let peer = &internet.guests[last].peer;
    match peer.ending() {
        Some(Ending::Refused(why)) => why.clone(),
        _ => peer.member().unwrap().name.clone(),
    }
}

/// Whether a command of this guest is played.
fn pays(internet: &mut Internet<Toy>, guest: usize, amount: i64) -> bool {
    let before = internet.log.len();
    internet.guests[guest].peer.submit(&pay(amount)).unwrap();
    internet.run_until(|it| it.guests[guest].peer.unplayed(0) == 0);
    internet.log.len() > before
}

#[test]
fn a_member_that_was_killed_is_itself_at_once_and_a_namesake_gets_nothing() {
    let (mut internet, ann, eve) = (a_match(0), Keys::from(KEY), Keys::from(KEY));
    assert_eq!(arrive(&mut internet, Some("ann"), &ann), "ann");
    assert!(pays(&mut internet, 0, 1000));
    internet.guests[0].kill();
    assert_eq!(arrive(&mut internet, Some("ann"), &eve), "the name ann is in use");
    assert_eq!(arrive(&mut internet, Some("ann"), &ann), "ann");
    assert!(pays(&mut internet, 2, 1001));
    assert!(internet.notices.iter().all(|(_, notice)| *notice != Notice::Away));
    assert!(internet.notices.iter().any(|(_, it)| *it == Notice::Dropped(Refusal::Replaced)));

    assert_eq!(arrive(&mut internet, Some("bob"), &ann), "bob");
    assert!(!pays(&mut internet, 3, 1002), "another name is another member");
    internet.guests[2].peer.leave();
    internet.run_for(200);
    assert_eq!(arrive(&mut internet, Some("Ann"), &eve), "the name Ann is another member's");
}

#[test]
fn a_peer_with_no_name_takes_back_only_a_silent_place_of_its_own_key_pair() {
    let (mut internet, ours, theirs) = (a_match(0), Keys::from(KEY), Keys::from(KEY));
    assert_eq!(arrive(&mut internet, None, &ours), "peer 1");
    assert_eq!(arrive(&mut internet, None, &ours), "peer 2");
    assert!(pays(&mut internet, 1, 2000) && !pays(&mut internet, 0, 2001));
    internet.guests[1].kill();
    assert_eq!(arrive(&mut internet, None, &theirs), "peer 3");
    assert_eq!(arrive(&mut internet, None, &ours), "peer 2");
    assert!(pays(&mut internet, 3, 2002));
    internet.guests[3].peer.leave();
    internet.run_for(200);
    assert_eq!(arrive(&mut internet, None, &ours), "peer 5");
}

#[test]
fn a_name_that_no_key_pair_stands_behind_brings_no_players() {
    use super::network::{CLEAN, Network};
    let mut network = Network::<Toy>::new(0, 0);
    network.speed = 0;
    for (amount, is_played) in [(1000, true), (1001, false)] {
        network.join(CLEAN, vec![(1, pay(amount))]).peer = Peer::named("ann");
        network.run_for(200);
        assert_eq!(
            network.host.take_owned(&[], claims, |_, _| Ok(())).len(),
            usize::from(is_played)
        );
        network.guests.last_mut().unwrap().peer.leave();
        network.run_for(200);
    }
    assert_eq!(network.host.take_denial().unwrap().1, "player 1 belongs to host");
}

#[test]
fn a_peer_can_host_again_with_the_owners_and_the_kicks_in_its_roster() {
    let [ann, bob, eve] = [KEY; 3].map(Keys::from);
    let mut first = a_match(0);
    for (guest, (name, keys)) in [("ann", &ann), ("bob", &bob), ("eve", &eve)].iter().enumerate() {
        arrive(&mut first, Some(name), keys);
        assert!(pays(&mut first, guest, 1000 * (guest as i64 + 1)));
    }
    first.host.kick(first.now_ms, first.guests[2].peer.id().unwrap());
    assert_eq!(arrive(&mut first, Some("evelyn"), &eve), "it was kicked out");

    let entries = Roster::default().catch_up(first.guests[0].peer.roster());
    let mut second = a_match(1);
    second.restart_host(first.guests[0].world.clone().unwrap(), Roster::read(&entries).unwrap());
    assert_eq!(arrive(&mut second, Some("bob"), &ann), "the name bob is another member's");
    assert_eq!(arrive(&mut second, None, &eve), "it was kicked out");
    assert_eq!(arrive(&mut second, Some("bob"), &bob), "bob");
    assert!(pays(&mut second, 2, 2001) && !pays(&mut second, 2, 1001));
}

#[test]
fn a_peer_comes_back_only_to_the_same_match_of_the_same_host() {
    for is_same_host in [true, false] {
        let mut internet = a_match(0);
        arrive(&mut internet, Some("ann"), &Keys::from(KEY));
        let mut roster = Roster::new("another");
        if !is_same_host {
            (internet.keys, roster) = (Keys::from(KEY), internet.host.roster().clone());
        }
        internet.restart_host(internet.world.clone(), roster);
        internet.run_until(|it| it.guests[0].peer.ending().is_some());
        let (ann, other) = (&internet.guests[0], Ending::Refused(Refusal::OtherMatch.to_string()));
        assert_eq!(ann.peer.ending() == Some(&other), is_same_host);
        assert_eq!(ann.client.failure(), (!is_same_host).then_some(Failure::WrongHost));
    }
}

#[test]
fn a_host_that_pauses_when_empty_plays_only_while_it_hears_someone() {
    let mut internet = a_match(0);
    internet.host.pause_when_empty();
    internet.run_for(2000);
    assert_eq!(internet.tick(), 0);
    arrive(&mut internet, None, &Keys::from(KEY));
    internet.run_until(|it| it.tick() == 10);
    internet.guests[0].kill();
    internet.run_for(60_000);
    assert!((30..40).contains(&internet.tick()), "{}", internet.tick());
}

/// One of the three in a seeded match, with the process that it has now.
struct Player {
    name: Option<&'static str>,
    keys: Keys,
    guest: usize,
    given: Vec<i64>,
}

/// Gives how many commands were played, rolled back with a host, and reported as unconfirmed.
fn play(seed: u64) -> [usize; 3] {
    let mut internet = a_match(seed);
    let (delay_ms, jitter_ms, loss_percent) =
        (internet.below(100), internet.below(100), internet.below(20));
    let path = Path { delay_ms, jitter_ms, loss_percent, repeat_percent: 5 };
    let mut players = Vec::new();
    for (guest, name) in [None, Some("ann"), Some("bob")].into_iter().enumerate() {
        let keys = Keys::from(KEY);
        arrive(&mut internet, name, &keys);
        assert!(pays(&mut internet, guest, 1000 * (guest as i64 + 1)));
        internet.guests[guest].path = path;
        players.push(Player { name, keys, guest, given: Vec::new() });
    }
    let are_in = |it: &Internet<Toy>, guests: &[usize]| {
        let is_in = |id| it.host.members().any(|member| Some(member.id) == id);
        guests.iter().all(|&at| is_in(it.guests[at].peer.id()) && it.guests[at].worlds > 0)
    };
    let (mut on_disk, mut rolled_back) =
        ((internet.world.clone(), internet.host.roster().clone()), 0);
    for turn in 1..=40 {
        let at = internet.below(3) as usize;
        let player = &mut players[at];
        match internet.below(20) {
            0 => {
                internet.guests[player.guest].kill();
                (player.guest, player.given) = (internet.guests.len(), Vec::new());
                internet.join_as(peer(player.name), player.keys.clone(), path);
                internet.run_until(|it| are_in(it, &[player.guest]));
            }
            1 => {
                let impostor = internet.join_as(peer(player.name), Keys::from(KEY), path);
                impostor.peer.submit(&pay(1000 * (at as i64 + 1) + 999)).unwrap();
            }
            2 => {
                let played = internet.log.len();
                internet.restart_host(on_disk.0.clone(), on_disk.1.clone());
                rolled_back += played - internet.log.len();
                let guests = Vec::from_iter(players.iter().map(|it| it.guest));
                guests.iter().for_each(|&at| internet.guests[at].worlds = 0);
                internet.run_until(|it| are_in(it, &guests));
            }
            3..=5 => {
                let others = pay(1000 * ((at as i64 + 1) % 3 + 1) + 999);
                internet.guests[player.guest].peer.submit(&others).unwrap();
            }
            6..=9 => on_disk = (internet.world.clone(), internet.host.roster().clone()),
            _ => {
                player.given.push(1000 * (at as i64 + 1) + turn);
                internet.guests[player.guest]
                    .peer
                    .submit(&pay(1000 * (at as i64 + 1) + turn))
                    .unwrap();
            }
        }
        internet.run_for(100);
    }
    internet
        .run_until(|it| players.iter().all(|player| it.guests[player.guest].peer.unplayed(0) == 0));
    internet.end();

    let mut all_unconfirmed = 0;
    for (at, (player, name)) in players.iter().zip(["peer 1", "ann", "bob"]).enumerate() {
        let played =
            Vec::from_iter(internet.log.iter().filter_map(|(_, author, command)| match *command {
                Command::Pay { amount } if amount / 1000 == at as i64 + 1 => {
                    assert_eq!(&**author, name, "seed {seed}: {amount}");
                    Some(amount)
                }
                _ => None,
            }));
        assert!(played.is_sorted_by(|a, b| a < b && b % 1000 != 999), "seed {seed}: {played:?}");
        let guest = &mut internet.guests[player.guest];
        let unconfirmed: usize = std::iter::from_fn(|| guest.peer.take_news())
            .map(|news| if let News::Returned { unconfirmed } = news { unconfirmed } else { 0 })
            .sum();
        let lost = player.given.iter().filter(|amount| !played.contains(amount)).count();
        assert!(lost <= unconfirmed, "seed {seed}: {:?} but {played:?}", player.given);
        assert_eq!(guest.peer.ending(), Some(&Ending::Finished), "seed {seed}");
        assert_eq!(guest.world.as_ref().unwrap().hash(), internet.world.hash(), "seed {seed}");
        all_unconfirmed += unconfirmed;
    }
    [internet.log.len(), rolled_back, all_unconfirmed]
}

#[test]
fn through_kills_returns_and_impostors_each_command_runs_once_and_only_for_its_owner() {
    let (matches, mut sums) = (crate::length(2, 200), [0; 3]);
    for seed in 0..matches {
        sums.iter_mut().zip(play(seed)).for_each(|(sum, count)| *sum += count as u64);
    }
    let [played, rolled_back, unconfirmed] = sums;
    assert!(
        played > 15 * matches && rolled_back >= matches && unconfirmed < rolled_back,
        "{sums:?}"
    );
}
