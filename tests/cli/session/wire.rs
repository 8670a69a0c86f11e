//! The real transport on virtual time.

use std::net::SocketAddr;

use daystep_replay::Simulation;
use daystep_replay::lockstep::Host;
use daystep_sim::{Config, World};
use serde_json::json;

use super::transport::{Client, Server};
use super::weather::{Network, Weather};

const STORM: Weather = Weather { loss_percent: 20, delay_ms: 150 };

fn world() -> World {
    World::new(Config::default()).unwrap()
}

#[test]
fn eight_idle_peers_keep_up_in_a_storm_on_under_2_kb_a_second_each() {
    let mut network = Network::new(world(), 8, STORM);
    network.run_for(1000);
    let (first_tick, first_bytes) = (network.world.timeline().tick, network.bytes);
    network.run_for(10_000);
    assert_eq!(network.world.timeline().tick - first_tick, 100);
    assert!(network.slowest_tick() > 90, "{}", network.slowest_tick());
    let per_second = (network.bytes - first_bytes) / 8 / 10;
    assert!(per_second < 2000, "{per_second}");
}

#[test]
fn a_snapshot_larger_than_the_window_crosses_a_storm_while_the_others_play() {
    let mut world = world();
    let timers: Vec<_> = (0..9000_u32)
        .map(|n| blake3::hash(&n.to_le_bytes()).to_string())
        .map(|name| json!({"start_timer": {"name": name, "seconds": 1000}}))
        .map(|command| serde_json::from_value(command).unwrap())
        .collect();
    Simulation::tick(&mut world, &timers);
    let mut network = Network::new(world, 0, STORM);
    network.join();
    network.run_for(15_000);
    assert!(network.bytes > 300_000, "{}", network.bytes);
    assert_eq!(network.world.timeline().tick, 152);
    assert!(network.slowest_tick() > 130, "{}", network.slowest_tick());
}

/// A label on a datagram; no socket is opened.
fn label() -> SocketAddr {
    "127.0.0.1:1".parse().unwrap()
}

/// Connects, and gives all that the client sent.
fn connect(server: &mut Server<World>, client: &mut Client<World>) -> Vec<Vec<u8>> {
    let mut sent = Vec::new();
    for now_ms in 0..5 {
        for mut datagram in client.transmit(now_ms) {
            sent.push(datagram.clone());
            server.receive(now_ms, label(), &mut datagram);
        }
        server.host.update(now_ms, &world());
        server.transmit(now_ms).iter_mut().for_each(|(_, datagram)| client.receive(datagram));
    }
    assert_eq!(server.host.peers(), 1);
    sent
}

#[test]
fn datagrams_of_any_prefix_and_length_harm_neither_end() {
    let mut server = Server::new(Host::new(&world(), 0), "key");
    let mut client = Client::new(0, "key").unwrap();
    connect(&mut server, &mut client);
    for (prefix, length) in (0..=255).flat_map(|prefix| (0..30).map(move |n| (prefix, n))) {
        server.receive(5, label(), &mut vec![prefix; length]);
        client.receive(&mut vec![prefix; length]);
    }
    server.transmit(5);
    assert!(client.is_connected() && server.host.peers() == 1);
}

#[test]
fn a_connection_cannot_be_played_back() {
    let mut server = Server::new(Host::new(&world(), 0), "key");
    let mut client = Client::new(0, "key").unwrap();
    let sent = connect(&mut server, &mut client);
    server.receive(5, label(), &mut client.close().unwrap());
    server.transmit(5);
    sent.into_iter().for_each(|mut datagram| server.receive(6, label(), &mut datagram));
    server.host.update(6, &world());
    assert_eq!(server.host.peers(), 0);
}
