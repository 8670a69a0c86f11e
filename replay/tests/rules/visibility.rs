//! The fast shown sets agree with the plain ones, and keep their invariants on every tick.

use std::collections::BTreeSet;

use daystep_replay::flat;
use daystep_sim::{Command, Config, Event, Meters, PlayerId, Question, World};
use serde_json::{Value, json};

use crate::scripted::{check, reload, resume};
use crate::town::{self, Town};
use crate::twin::Twin;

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
        this.set_radii(town.any_radii());
        this.tick(&town.opening());
        this
    }

    fn set_radii(&mut self, radii: [i64; 4]) {
        let mut config = self.world.config().clone();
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

/// Set `DAYSTEP_SEEDS` for a longer search.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("DAYSTEP_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn random_commands_give_the_same_sets_and_events_as_all_pairs() {
    for seed in seeds(10) {
        let mut town = Town::new(seed, 14);
        let mut game = Match::new(seed, &mut town);
        for _ in 0..200 {
            let upsets = town.chance.pick(&[0, 0, 0, 1, 2, 8]);
            game.tick(&town.tick(1 + seed % 2, upsets));
            game.check_sets();
            if town.chance.one_in(60) {
                game.set_radii(town.any_radii());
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
    for seed in seeds(2) {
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
