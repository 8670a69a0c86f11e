//! The fast shown sets agree with the plain ones, and keep their invariants on every tick.

use std::collections::BTreeSet;

use daystep_replay::flat;
use daystep_sim::client::{Client, Packet};
use daystep_sim::{Command, Config, Event, Lane, Meters, PlayerId, Question, World};
use serde_json::{Value, json};

use super::scripted::{check, reload, resume};
use super::town::{self, Town};
use super::twin::Twin;

const SETS: [&str; 3] = ["shown", "shown_vehicles", "shown_pickups"];

struct Match {
    seed: u64,
    world: World,
    twin: Twin,
    /// What the events alone say is shown.
    told: BTreeSet<(String, u64, u64)>,
}

impl Match {
    fn new(seed: u64, town: &mut Town) -> Self {
        let mut this = Self {
            seed,
            world: World::new(Config::default()).unwrap(),
            twin: Twin::default(),
            told: BTreeSet::new(),
        };
        this.reconfigure(town);
        this.tick(&town.opening());
        this
    }

    /// Other radii, and for every third seed mostly a cap.
    fn reconfigure(&mut self, town: &mut Town) {
        let (mut config, radii) = (self.world.config().clone(), town.any_radii());
        let caps = [Some(1), Some(3), Some(3), Some(6), Some(9), Some(30), Some(0), None];
        self.twin.cap = town.chance.pick(&caps).filter(|_| self.seed % 3 == 2);
        config.server.max_shown = self.twin.cap.map(|cap| cap as i64);
        town::radii(&mut config, radii);
        self.world.reconfigure(config).unwrap();
        self.twin.radii = radii;
    }

    fn tick(&mut self, commands: &[Command]) {
        let events: Vec<_> = self.world.tick(commands).events.iter().map(flat::event).collect();
        let brief: Vec<_> = events
            .iter()
            .map(|event| json!([event["event"], event["to"], event["subject"]]))
            .collect();
        assert_eq!(
            brief,
            self.twin.tick(commands),
            "seed {}, tick {}",
            self.seed,
            self.world.current_tick()
        );
        for event in &events {
            if let Some((layer, way)) = event["event"].as_str().unwrap().split_once("_stream_") {
                let pair = (
                    layer.into(),
                    event["to"][0].as_u64().unwrap(),
                    event["subject"].as_u64().unwrap(),
                );
                assert!(
                    if way == "in" { self.told.insert(pair) } else { self.told.remove(&pair) },
                    "in and out alternate"
                );
            }
        }
    }

    fn check_sets(&self) {
        let (players, vehicles) =
            (self.world.view("players").unwrap(), self.world.view("vehicles").unwrap());
        let place =
            |thing: &Value| ["x", "y", "z", "world", "interior"].map(|field| thing[field].clone());
        for (id, twin) in &self.twin.things[0] {
            let player = &players[id.to_string()];
            assert_eq!(
                SETS.map(|set| player[set].clone()),
                twin.shown.each_ref().map(|set| json!(set))
            );
            if !player["vehicle"].is_null() {
                assert_eq!(place(player), place(&vehicles[player["vehicle"].to_string()]));
            }
            let target = &players[player["spectating"].to_string()];
            for other in
                player["shown"].as_array().unwrap().iter().map(|other| &players[other.to_string()])
            {
                let is_spectated = other == target
                    || !other["vehicle"].is_null() && other["vehicle"] == target["vehicle"];
                assert!(
                    is_spectated || place(other)[3..] == place(player)[3..],
                    "shown across scopes"
                );
            }
        }
    }
}

#[test]
fn random_commands_give_the_same_sets_and_events_as_all_pairs() {
    for seed in 0..crate::length(4, 12) {
        let mut town = Town::new(seed, 14);
        let mut game = Match::new(seed, &mut town);
        for _ in 0..200 {
            let upsets = town.chance.pick(&[0, 0, 0, 1, 2, 8]);
            game.tick(&town.tick(1 + seed % 2, upsets));
            game.check_sets();
            if town.chance.one_in(60) {
                game.reconfigure(&mut town);
            }
            // Loading checks that seats and occupants agree, and every other invariant.
            let loaded = reload(&game.world);
            assert_eq!(loaded.hash(), game.world.hash());
            if town.chance.one_in(40) {
                game.world = loaded;
            }
        }
    }
}

#[test]
fn a_crowd_stays_exact_whether_few_move_or_all() {
    for seed in 0..crate::length(1, 3) {
        let mut town = Town::new(seed, 80);
        let mut game = Match::new(seed, &mut town);
        for _ in 0..150 {
            let (stillness, upsets) =
                (town.chance.pick(&[1, 1, 40, 80, 80]), town.chance.pick(&[0, 0, 0, 0, 1]));
            game.tick(&town.tick(stillness, upsets));
        }
        game.check_sets();
    }
}

/// So many movers are ranked together, and not followed one by one.
#[test]
fn a_mixed_crowd_stays_exact_when_all_move_under_a_cap() {
    for seed in (0..crate::length(1, 2)).map(|seed| 3 * seed + 2) {
        let mut town = Town::new(seed, 136);
        let mut game = Match::new(seed, &mut town);
        while game.twin.cap.is_none_or(|cap| cap < 3) {
            game.reconfigure(&mut town);
        }
        for _ in 0..12 {
            let (stillness, upsets) = (town.chance.pick(&[1, 1, 1, 40]), town.chance.pick(&[0, 5]));
            game.tick(&town.tick(stillness, upsets));
        }
        game.check_sets();
    }
}

/// The cap is left out until somebody is past it, ranked for while it bites, and then left out again.
#[test]
fn a_crowd_stays_exact_as_it_gathers_under_a_cap_and_scatters() {
    let (mut config, radii) = (Config::default(), [100, 50, 50, 20].map(|metres| metres << 10));
    town::radii(&mut config, radii);
    config.server.max_shown = Some(8);
    let (world, mut twin) = (World::new(config).unwrap(), Twin::default());
    (twin.radii, twin.cap) = (radii, Some(8));
    let mut game = Match { seed: 0, world, twin, told: BTreeSet::new() };
    // Rows of 12, with `gap` between neighbours. Each is a little out of line.
    let place = |id: u32, gap: u32| {
        [id % 12 * gap + id % 7, id / 12 * gap + id % 5, 0].map(|it| Meters::whole(it as i32))
    };
    let arrive = |id: u32| {
        let (player, [x, y, z]) = (PlayerId(id), place(id, 90));
        [Command::Join { player }, Command::Spawn { player, x, y, z, interior: 0 }]
    };
    game.tick(&Vec::from_iter((0..132).flat_map(arrive)));
    let gently = (40..90).step_by(4).rev().chain((40..130).step_by(4));
    for gap in gently.chain([130; 20]).chain([0, 1, 130, 60]) {
        let step = |id: u32| {
            let [x, y, z] = place(id, gap);
            Command::Move { player: id.into(), x, y, z }
        };
        game.tick(&Vec::from_iter((0..132).map(step)));
    }
    game.check_sets();
}

#[test]
fn too_many_pairs_near_a_threshold_are_still_exact() {
    let [zero, edge] = [0, 101].map(Meters::whole);
    let (mut world, players) = (check("config server.player_radius=0"), (0..128).map(PlayerId));
    let pickups = (0..33_000).map(|id| Command::CreatePickup {
        pickup: id.into(),
        x: edge,
        y: zero,
        z: zero,
        world: 0,
        interior: 0,
    });
    let spawn = |player| {
        [
            Command::Join { player },
            Command::Spawn { player, x: zero, y: zero, z: zero, interior: 0 },
        ]
    };
    world.tick(&pickups.chain(players.flat_map(spawn)).collect::<Vec<_>>());
    let mut shows = |x| {
        let events =
            world.tick(&[Command::Move { player: PlayerId(5), x, y: zero, z: zero }]).events;
        events.iter().filter(|event| matches!(event, Event::PickupStreamIn { .. })).count()
    };
    assert_eq!([1023, 1024, 1025].map(Meters::from_bits).map(&mut shows), [0, 33_000, 0]);
}

#[test]
fn a_pair_that_was_watched_long_ago_is_not_shown_across_scopes() {
    let mut world =
        check("join player=1\nspawn player=1 x=0 y=0\njoin player=2\nspawn player=2 x=421 y=0");
    let (player, zero) = (PlayerId(2), Meters::ZERO);
    let away =
        Command::Teleport { player, x: zero, y: zero, z: zero, world: Some(1), interior: None };
    // A watch knows its points by a 16-bit count of their jumps, which these bring round again.
    world.tick(&vec![away; 1 << 15]);
    world.tick(&["join", "spawn", "wander"].map(|name| {
        let fields = json!({"join": {"player": 3}, "spawn": {"player": 3, "x": 9000, "y": 0}, "wander": {"player": 3, "speed": 1, "radius": 9}});
        serde_json::from_value(json!({name: fields[name]})).unwrap()
    }));
    assert!((0..200).all(|_| world.tick(&[]).events.is_empty()));
}

const PAIR: &str =
    "join player=1\nspawn player=1 x=0 y=0\njoin player=2\nspawn player=2 x=300 y=0\n";

#[test]
fn new_radii_take_effect_with_their_events_in_the_next_tick() {
    resume(
        Some(check(PAIR)),
        "config server.player_radius=100
         @2 set_nametag player=1 text=a
         expect_event player_stream_out count=2
         expect_event nametag to=[]",
    );
}

#[test]
fn a_spawned_player_has_one_frame_a_tick_for_those_it_is_shown_to() {
    let frames: Vec<_> = check(&format!("{PAIR}join player=3\n@4 move player=2 x=1.5 y=2"))
        .frames()
        .map(|f| flat::event(&f))
        .collect();
    assert_eq!(frames.len(), 2);
    assert_eq!(
        frames[1],
        json!({"event": "player_frame", "to": [1], "lane": "droppable", "subject": 2, "seq": 4, "x": 1.5, "y": 2, "z": 0})
    );
}

#[test]
fn a_wanderer_keeps_to_its_range_and_its_speed_on_a_path_that_the_seed_decides() {
    let path = |seed| {
        let mut world =
            check(&format!("config seed={seed}\n{PAIR}wander player=1 speed=30 radius=50"));
        let mut step = |_| {
            world.tick(&[]);
            ["x", "y"]
                .map(|axis| world.view(&format!("players.1.{axis}")).unwrap().as_f64().unwrap())
        };
        (0..400).map(&mut step).collect::<Vec<_>>()
    };
    let first = path(1);
    assert!(
        first.iter().all(|[x, y]| x.hypot(*y) <= 50.01)
            && first.iter().any(|[x, y]| x.hypot(*y) > 45.0)
    );
    assert!(
        first.windows(2).all(|way| (way[1][0] - way[0][0]).hypot(way[1][1] - way[0][1]) <= 3.01)
    );
    assert_ne!(first, path(2));
}

#[test]
fn why_names_the_clause_that_decides() {
    let why = |script: &str| {
        let answer = check(&format!("{PAIR}{script}"))
            .explain(&Question::Shown { viewer: PlayerId(1), subject: PlayerId(2) });
        answer.to_string()
    };
    let seat = "create_vehicle vehicle=9 x=251.3 y=0\nseat player=2 vehicle=9\n";
    assert_eq!(why(""), "2 is shown to 1: it is 300 m away, within 420 m");
    assert_eq!(why(seat), "2 is hidden from 1: it sits in vehicle 9, 251.3 m away, past 240 m");
    assert_eq!(
        why(&format!("{seat}seat player=1 vehicle=9 seat=1")),
        "2 is shown to 1: it sits in vehicle 9, and so does 1"
    );
    assert_eq!(
        why("move player=2 x=460.001 y=0"),
        "2 is hidden from 1: it is 460.001 m away, past 460 m"
    );
    assert_eq!(
        why("move player=2 x=450 y=0"),
        "2 is shown to 1: it is 450 m away, and having come within 420 m it stays shown up to 460 m"
    );
    assert_eq!(
        why("set_scope player=2 world=3"),
        "2 is hidden from 1: it is in world 3 interior 0, and 1 is in world 0 interior 0"
    );
    assert_eq!(why("spectate player=1 target=2"), "2 is shown to 1: 1 is spectating it");
    assert_eq!(why("leave player=2"), "2 is hidden from 1: 2 is not connected");
}

#[test]
fn why_explains_own_radii_worlds_and_the_cap() {
    let world = check(&format!(
        "config server.max_shown=1
         {PAIR}join player=3
         spawn player=3 x=-250 y=0
         create_vehicle vehicle=9 x=1200 y=0
         set_radius vehicle=9 radius=1500
         create_pickup pickup=4 x=10 y=0
         set_worlds pickup=4 worlds=[6,5]
         create_pickup pickup=5 x=10 y=0 world=3
         set_worlds pickup=5"
    ));
    let (why, viewer) = (|question| world.explain(&question).to_string(), PlayerId(1));
    assert_eq!(
        why(Question::Shown { viewer, subject: PlayerId(3) }),
        "3 is hidden from 1: it is 250 m away, within 420 m; but 1 is shown as many players as \
         server.max_shown allows (1), and to take the place of 2, at 300 m, it must be over a fifth nearer"
    );
    assert_eq!(
        why(Question::VehicleShown { viewer, vehicle: 9.into() }),
        "vehicle 9 is shown to 1: it is 1200 m away, within 1500 m (set_radius gave it a radius of 1500 m)"
    );
    assert_eq!(
        [4, 5, 6].map(|id| why(Question::PickupShown { viewer, pickup: id.into() })),
        [
            "pickup 4 is hidden from 1: it is in worlds [5,6] interior 0, and 1 is in world 0 interior 0",
            "pickup 5 is shown to 1: it is 10 m away, within 100 m, and in every world, interior 0",
            "pickup 6 is hidden from 1: there is no pickup 6",
        ]
    );
}

#[test]
fn a_cap_bounds_the_events_of_a_crowd_and_holds_when_all_move() {
    let mut world = check("config server.max_shown=4");
    let place = |id: u32, tick: u32| {
        [id % 25 * 3, id / 25 * 3 + id % 7 * tick].map(|c| Meters::whole(c as i32))
    };
    let arrive = |id: u32| {
        let (player, [x, y]) = (PlayerId(id), place(id, 0));
        [Command::Join { player }, Command::Spawn { player, x, y, z: Meters::ZERO, interior: 0 }]
    };
    assert!(world.tick(&Vec::from_iter((0..600).flat_map(arrive))).events.len() < 600 * 20);
    for tick in 1..4 {
        let step = |id: u32| {
            let [x, y] = place(id, tick);
            Command::Move { player: id.into(), x, y, z: Meters::ZERO }
        };
        assert!(!world.tick(&Vec::from_iter((0..600).map(step))).events.is_empty());
        assert!((0..600).all(|id| world.shown_players(id.into()).len() == 4));
        // Loading ranks everyone afresh, and refuses a set that would change.
        assert_eq!(reload(&world).hash(), world.hash());
    }
}

#[test]
fn frames_of_vehicles_and_pickups_place_them_on_a_client_only_while_they_are_shown() {
    let mut world = check("join player=1\nspawn player=1 x=0 y=0");
    let mut client = Client::new(100);
    let mut play = |command: Value, late: &[Event]| {
        let outputs = world.tick(&[serde_json::from_value(command).unwrap()]);
        let frames = Vec::from_iter(world.vehicle_frames().chain(world.pickup_frames()));
        for event in outputs.events.iter().chain(&frames).chain(late) {
            if event.to().is_some_and(|to| to.includes(PlayerId(1))) {
                client.receive(
                    Packet::decode(&Packet::encode(outputs.tick, event).unwrap()).unwrap(),
                );
            }
        }
        let x = |position: Option<[Meters; 3]>| position.map(|[x, ..]| f64::from(x));
        (frames, x(client.vehicle_position(7.into())), x(client.pickup_position(8.into())))
    };
    let (first, vehicle, _) = play(json!({"create_vehicle": {"vehicle": 7, "x": 5, "y": 0}}), &[]);
    assert_eq!((first[0].lane(), vehicle), (Some(Lane::Droppable), Some(5.0)));
    assert_eq!(play(json!({"move_vehicle": {"vehicle": 7, "x": 6, "y": 0}}), &first).1, Some(6.0));
    assert_eq!(play(json!({"create_pickup": {"pickup": 8, "x": 9, "y": 0}}), &[]).2, Some(9.0));
    assert_eq!(play(json!({"move_vehicle": {"vehicle": 7, "x": 900, "y": 0}}), &first).1, None);
}

#[test]
fn each_limit_is_reached_and_then_rejected_as_full() {
    let (zero, spread) = (Meters::default(), |id: u32| Meters::whole(id as i32));
    let mut world = check(PAIR);
    let mut fill = |limit: u32, command: &dyn Fn(u32) -> Command| {
        let events = world.tick(&(10..=10 + limit).map(command).collect::<Vec<_>>()).events;
        let rejected: Vec<_> = events
            .iter()
            .map(flat::name)
            .enumerate()
            .filter(|(_, name)| *name == "rejected")
            .collect();
        assert_eq!(rejected, [(events.len() - 1, "rejected")]);
        assert_eq!(flat::event(events.last().unwrap())["reason"], "full");
    };
    fill(16_384 - 2, &|id| Command::Join { player: id.into() });
    fill(65_536, &|id| Command::CreateVehicle {
        vehicle: id.into(),
        x: spread(id),
        y: zero,
        z: zero,
        world: 0,
        interior: 0,
    });
    fill(65_536, &|id| Command::CreatePickup {
        pickup: id.into(),
        x: zero,
        y: zero,
        z: zero,
        world: 1,
        interior: 0,
    });
    fill(65_536, &|id| Command::Throw { player: PlayerId(1), cause: id.into() });
    fill(65_536, &|id| Command::SetWeaponRange { weapon: id.into(), range: Meters::whole(5) });
    assert_eq!(reload(&world).hash(), world.hash());
}
