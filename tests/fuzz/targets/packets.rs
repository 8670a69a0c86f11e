//! What arrives from a network: packets at a client, and the two byte streams of a lockstep
//! session. The streams are a real session's, in memory, with the damage that the input asks for.

#![no_main]

use daystep_fuzz::draw::Draw;
use daystep_fuzz::tree;
use daystep_replay::lockstep::{Host, Peer};
use daystep_sim::client::{Client, Packet};
use daystep_sim::{Config, World};
use libfuzzer_sys::fuzz_target;
use rmpv::Value;

fuzz_target!(|bytes: &[u8]| {
    let mut draw = Draw::new(bytes);
    if draw.byte().is_multiple_of(2) { client(draw) } else { lockstep(draw) }
});

fn client(mut draw: Draw) {
    let mut client = Client::new(tree::edge(draw.byte()) as u32);
    while !draw.is_empty() {
        let Ok(packet) = Packet::decode(draw.bytes()) else { continue };
        let again = Packet::encode(packet.tick(), packet.event()).unwrap();
        assert_eq!(Packet::decode(&again).as_ref(), Ok(&packet));
        client.receive(packet);
        assert!([0, 1000, u64::MAX].iter().all(|&tick| client.clock_ms(tick) < Some(86_400_000)));
        client.copies().for_each(drop);
    }
}

fn lockstep(mut draw: Draw) {
    let mut world = World::new(Config::default()).unwrap();
    let (mut host, mut peer) = (Host::new(&world, (draw.byte() % 2).into()), Peer::<World>::new());
    if draw.byte() >= 128 {
        host.wait_for_return(tree::edge(draw.byte()).cast_unsigned());
    }
    let (id, mut copy, mut now_ms) = (host.connect(0), None, 0);
    while !draw.is_empty() {
        now_ms += 100;
        match draw.byte() % 32 {
            0 => now_ms += 3000,
            1 => host.end(now_ms),
            2 => peer.leave(),
            3 => peer.disconnect(),
            4 => host.disconnect(id),
            5 => copy.iter_mut().for_each(|copy: &mut World| drop(copy.tick(&[]))),
            6..12 => {
                let tick = tree::edge(draw.byte()).cast_unsigned();
                draw.commands().iter().for_each(|command| peer.schedule(tick, command).unwrap());
            }
            12 => host.kick(now_ms, id),
            13 => host.set_pace(draw.byte() >= 128, draw.byte().into()),
            14 => host.start(),
            15 => host.hear(now_ms, id),
            _ => {}
        }
        host.receive(now_ms, id, &damage(peer.transmit(now_ms, usize::MAX), &mut draw));
        host.update(now_ms, &world);
        if host.is_ready(now_ms) {
            let commands = host.take_permitted(|_, _| match draw.byte() {
                255 => Err("no".into()),
                _ => Ok(()),
            });
            let events = world.tick(&commands).events;
            host.played(now_ms, &world, &commands, &events);
        }
        peer.receive(&damage(host.transmit(id, usize::MAX), &mut draw));
        copy = copy.or_else(|| peer.take_world());
        while let (Some(copy), Some(commands)) = (&mut copy, peer.take_commands()) {
            let events = copy.tick(&commands).events;
            peer.played(copy, &events);
        }
    }
}

/// Most streams pass as they are.
fn damage(mut stream: Vec<u8>, draw: &mut Draw) -> Vec<u8> {
    let framed = |body: &[u8]| [&(body.len() as u32).to_le_bytes(), body].concat();
    match draw.byte() % 32 {
        1 => stream.extend(draw.bytes()),
        2 => stream.extend(framed(draw.bytes())),
        3 => stream.extend_from_within(..),
        4 => stream.clear(),
        5..8 if !stream.is_empty() => {
            let at = usize::from(u16::from_le_bytes([draw.byte(), draw.byte()])) % stream.len();
            stream[at] = draw.byte();
        }
        8..12 => stream.extend(framed(&tree::pack(&message(draw)))),
        // As a host sends a message, and a tick.
        12..14 => stream.extend([vec![0], framed(&tree::pack(&message(draw)))].concat()),
        14..16 => {
            let tick = draw.bytes();
            stream.push(tick.len() as u8);
            stream.extend(tick);
        }
        _ => {}
    }
    stream
}

/// A message of either end that carries a tick, sent whenever the input likes.
fn message(draw: &mut Draw) -> Value {
    const NAMES: [&str; 5] = ["SentThrough", "Played", "Differs", "Bye", "Silence"];
    let name = NAMES[usize::from(draw.byte()) % NAMES.len()];
    let tick = match draw.byte() {
        near @ ..128 => u64::from(near % 16),
        _ => tree::edge(draw.byte()).cast_unsigned(),
    };
    Value::Map(vec![(name.into(), tick.into())])
}
