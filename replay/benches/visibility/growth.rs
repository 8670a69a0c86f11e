//! What a cap costs, and how the cost grows with ten times the players, worlds or clients.

use daystep_sim::client::{Conditions, Link};
use daystep_sim::{Command, Config, Meters, PlayerId, World, Worlds};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::crowd::Crowd;
use crate::figure::{figures, seconds};
use crate::steering::{bare_ticks, warmed_up};

const TICKS: usize = 200;

fn capped(cap: Option<i64>) -> Config {
    let mut config = Config::default();
    config.server.max_shown = cap;
    config
}

/// Wanderers, each with a vehicle and a pickup, on ground that grows with their number. With
/// `worlds`, each has a world of its own, and its pickup is in those that `worlds` gives for that.
fn countryside(players: u32, worlds: Option<fn(u32) -> Worlds>) -> Vec<Command> {
    let (mut random, side) = (ChaCha8Rng::seed_from_u64(5), 190.0 * f64::from(players).sqrt());
    let mut along = || Meters::whole((random.next_u32() % side as u32).cast_signed());
    let (mut commands, z, world, interior) = (Vec::new(), Meters::ZERO, 0, 0);
    for id in 1..=players {
        let (player, vehicle, pickup) = (PlayerId(id), id.into(), id.into());
        commands.extend([
            Command::Join { player },
            Command::SetScope { player, world: worlds.and(Some(id)), interior: None },
            Command::Spawn { player, x: along(), y: along(), z, interior },
            Command::Wander { player, speed: Meters::whole(6), radius: Meters::whole(200) },
            Command::CreateVehicle { vehicle, x: along(), y: along(), z, world, interior },
            Command::CreatePickup { pickup, x: along(), y: along(), z, world, interior },
        ]);
        commands.extend(worlds.map(|of| Command::SetWorlds { pickup, worlds: of(id) }));
    }
    commands
}

/// A crowd with a hectare for each player, which has wandered for a while.
fn wandering(players: usize) -> World {
    let crowd = Crowd::new(players).spread_over(100.0 * (players as f64).sqrt());
    let wander = |(id, [vx, vy]): (u32, &[f64; 2])| Command::Wander {
        player: PlayerId(id),
        speed: Meters::try_from(vx.hypot(*vy)).expect("a speed is finite"),
        radius: Meters::whole(300),
    };
    let mut world = World::new(Config::default()).expect("the defaults are valid");
    world.tick(&crowd.opening());
    world.tick(&Vec::from_iter((0..).zip(&crowd.velocities).map(wander)));
    (0..100).for_each(|_| drop(world.tick(&[])));
    world
}

/// The time of a whole run, from its opening on, perhaps with clients.
fn play(config: Config, opening: &[Command], conditions: Option<Conditions>) -> f64 {
    let mut world = World::new(config).expect("the config is valid");
    let mut link = conditions.map(|conditions| Link::new(&world, conditions));
    seconds(|| {
        for commands in [opening].into_iter().chain([&[][..]; TICKS - 1]) {
            let events = world.tick(commands).events;
            link.iter_mut().for_each(|link| link.carry(&world, &events));
        }
    })
}

pub fn caps() {
    println!("server.max_shown, beside no cap");
    let opening = countryside(5000, None);
    figures(["5,000 wanderers, and a cap of 1,000 that nobody reaches"], || {
        [play(capped(Some(1000)), &opening, None) / play(capped(None), &opening, None)]
    });
    let (crowd, ticks) = (Crowd::new(2000).spread_over(200.0), 50);
    let worlds = [None, Some(50)].map(|cap| warmed_up(capped(cap), &crowd));
    let labels = ["2,000 in a stadium, and a cap of 50", "that tick, in µs", "its events"];
    figures(labels, || {
        let [(free, _), (bitten, events)] =
            worlds.each_ref().map(|it| bare_ticks(it, &crowd, ticks));
        [bitten / free, bitten * 1e6 / ticks as f64, (events / ticks) as f64]
    });
}

pub fn tenfold() {
    println!("Ten times as many, at one density");
    let mut delayed = Conditions::default();
    delayed.delay_ms = 50;
    let compare = |label, few: u32, worlds, conditions| {
        let openings = [few, 10 * few].map(|players| countryside(players, worlds));
        figures([label], || {
            let [few, many] = openings.each_ref().map(|it| play(Config::default(), it, conditions));
            [many / few]
        });
    };
    let mut worlds = [1000, 10_000].map(wandering);
    figures(["10,000 wanderers alone, once they are under way"], || {
        let [few, many] =
            worlds.each_mut().map(|it| seconds(|| (0..TICKS).for_each(|_| drop(it.tick(&[])))));
        [many / few]
    });
    compare("10,000 with vehicles and pickups, from their arrival", 1000, None, None);
    let listed: fn(u32) -> Worlds = |own| Worlds::Listed(vec![own, own + 1]);
    compare("5,000 worlds, with each pickup in two", 500, Some(listed), None);
    compare("5,000 worlds, with each pickup in all", 500, Some(|_| Worlds::All), None);
    compare("2,000 clients on a link", 200, None, Some(delayed));
}
