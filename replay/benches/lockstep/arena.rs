//! A small action game: ships that thrust, turn and fire, and bullets that hit them.

use daystep_replay::{
    ConfigError, MessagePack, PathError, Simulation, StateError, Timeline, view_of,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const SIDE: i32 = 1 << 16;
const HEADINGS: [[i32; 2]; 8] =
    [[10, 0], [7, 7], [0, 10], [-7, 7], [-10, 0], [-7, -7], [0, -10], [7, -7]];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Config {
    pub frame_ms: u32,
    pub ships: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// The keys that a ship's player now holds: thrust, left, right and fire, from the lowest bit.
    Press { ship: u8, keys: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Hit { ship: u8 },
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Body {
    place: [i32; 2],
    speed: [i32; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ship {
    body: Body,
    heading: u8,
    keys: u8,
    hits: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Bullet {
    body: Body,
    owner: u8,
    ticks_left: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Arena {
    config: Config,
    tick: u64,
    ships: Vec<Ship>,
    bullets: Vec<Bullet>,
}

impl Body {
    fn drift(&mut self) {
        self.place = [0, 1].map(|axis| (self.place[axis] + self.speed[axis]).rem_euclid(SIDE));
    }

    fn touches(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.place[axis].abs_diff(other.place[axis]) < 1500)
    }

    fn numbers(&self) -> [i32; 4] {
        [self.place[0], self.place[1], self.speed[0], self.speed[1]]
    }
}

impl Arena {
    pub fn with(frame_ms: u32, ships: u8) -> Self {
        let at = |n| Body { place: [i32::from(n) * 9000 % SIDE; 2], speed: [0; 2] };
        let all = (0..ships).map(|n| Ship { body: at(n), ..Ship::default() }).collect();
        Self { config: Config { frame_ms, ships }, tick: 0, ships: all, bullets: Vec::new() }
    }

    pub fn press(&mut self, ship: u8, keys: u8) {
        self.ships.get_mut(usize::from(ship)).into_iter().for_each(|ship| ship.keys = keys);
    }

    pub fn step(&mut self) -> Vec<Event> {
        self.tick += 1;
        for (ship, owner) in self.ships.iter_mut().zip(0..) {
            let holds = |key: u8| ship.keys >> key & 1;
            ship.heading = (ship.heading + 8 + holds(1) - holds(2)) % 8;
            let (aim, thrust) = (HEADINGS[usize::from(ship.heading)], i32::from(holds(0)));
            ship.body.speed = [0, 1].map(|it| ship.body.speed[it] * 49 / 50 + aim[it] * thrust);
            ship.body.drift();
            if holds(3) == 1 && self.tick.is_multiple_of(4) {
                let body = Body { place: ship.body.place, speed: aim.map(|it| it * 80) };
                self.bullets.push(Bullet { body, owner, ticks_left: 90 });
            }
        }
        let mut events = Vec::new();
        self.bullets.retain_mut(|bullet| {
            bullet.body.drift();
            bullet.ticks_left -= 1;
            let mut ships = self.ships.iter_mut().zip(0..);
            let hit =
                ships.find(|(it, ship)| *ship != bullet.owner && it.body.touches(&bullet.body));
            let Some((target, ship)) = hit else { return bullet.ticks_left > 0 };
            target.hits += 1;
            events.push(Event::Hit { ship });
            false
        });
        events
    }
}

impl Simulation for Arena {
    type Config = Config;
    type Command = Command;
    type Event = Event;
    type Codec = MessagePack;

    const NAME: &'static str = "arena";
    const FORMAT: u32 = 1;
    const RULES: u32 = 1;

    fn new(config: Config) -> Result<Self, ConfigError> {
        Ok(Self::with(config.frame_ms, config.ships))
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn tick(&mut self, commands: &[Command]) -> Vec<Event> {
        commands.iter().for_each(|&Command::Press { ship, keys }| self.press(ship, keys));
        self.step()
    }

    fn timeline(&self) -> Timeline {
        Timeline::steady(self.tick, self.config.frame_ms)
    }

    /// Over the bare numbers, as a game would that minds the cost. GGRS is given the same.
    fn hash(&self) -> daystep_replay::Hash {
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend(self.tick.to_le_bytes());
        for Ship { body, heading, keys, hits } in &self.ships {
            bytes.extend(body.numbers().map(i32::to_le_bytes).as_flattened());
            bytes.extend([heading, keys].into_iter().chain(&hits.to_le_bytes()));
        }
        for Bullet { body, owner, ticks_left } in &self.bullets {
            bytes.extend(body.numbers().map(i32::to_le_bytes).as_flattened());
            bytes.extend([owner, ticks_left]);
        }
        blake3::hash(&bytes).into()
    }

    fn save(&self) -> Vec<u8> {
        MessagePack::pack(self)
    }

    fn load(_format: u32, bytes: &[u8]) -> Result<Self, StateError> {
        MessagePack::unpack(bytes)
    }

    fn view(&self, path: &str) -> Result<Value, PathError> {
        view_of(serde_json::to_value(self).unwrap_or_default(), path)
    }
}
