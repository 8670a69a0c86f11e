//! A map's players as config `sides`: their names, alliances and shared sight.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::info::Info;
use crate::names::Names;

pub const LAST_SIDE: u8 = 27;

/// A player as a script names it. The four neutral ones follow the map's 12 or 24 others.
#[derive(Clone, Copy, PartialEq)]
pub enum Player {
    Number(u8),
    Neutral(u8),
}

impl Player {
    pub const HOSTILE: Self = Self::Neutral(0);
    pub const VICTIM: Self = Self::Neutral(1);
    pub const EXTRA: Self = Self::Neutral(2);
    pub const PASSIVE: Self = Self::Neutral(3);

    pub fn numbered(number: i32) -> Option<Self> {
        u8::try_from(number).ok().filter(|&number| number <= LAST_SIDE).map(Self::Number)
    }
}

/// A change to how one player treats another.
#[derive(Clone, Copy)]
pub struct Alliance {
    pub side: Player,
    pub other: Player,
    pub allied: Option<bool>,
    pub sight: Option<bool>,
}

pub struct Sides {
    neutral_hostile: u8,
    sides: BTreeMap<u8, Side>,
}

#[derive(Default)]
struct Side {
    name: String,
    allies: BTreeSet<u8>,
    shares_sight: BTreeSet<u8>,
    ultravision: bool,
}

impl Sides {
    /// The players and forces of `info`, and the neutral players.
    pub fn new(has_24_players: bool, info: Option<&Info>, names: &Names) -> Self {
        let neutral_hostile = if has_24_players { 24 } else { 12 };
        let mut sides = Self { neutral_hostile, sides: BTreeMap::new() };
        sides.side(Player::HOSTILE).name = "Neutral Hostile".into();
        sides.side(Player::PASSIVE).name = "Neutral Passive".into();
        let Some(info) = info else { return sides };
        for (number, name) in &info.players {
            sides.side(Player::Number(*number)).name = names.plain(name);
        }
        for force in &info.forces {
            let numbers = info.players.iter().map(|&(number, _)| number);
            let members = numbers.filter(|number| force.members >> number & 1 == 1);
            let members: Vec<_> = members.map(Player::Number).collect();
            let (allied, sight) = (Some(force.allied), Some(force.shares_sight));
            for &side in &members {
                for &other in &members {
                    sides.ally(Alliance { side, other, allied, sight });
                }
            }
        }
        sides
    }

    pub fn number(&self, player: Player) -> u8 {
        match player {
            Player::Number(number) => number,
            Player::Neutral(place) => self.neutral_hostile + place,
        }
    }

    pub fn ally(&mut self, alliance: Alliance) {
        let other = self.number(alliance.other);
        if self.number(alliance.side) == other {
            return;
        }
        let Side { allies, shares_sight, .. } = self.side(alliance.side);
        for (set, change) in [(allies, alliance.allied), (shares_sight, alliance.sight)] {
            match change {
                Some(true) => set.insert(other),
                Some(false) => set.remove(&other),
                None => false,
            };
        }
    }

    /// As the game sets it up: it attacks nobody, and only the creeps leave it alone.
    pub fn add_neutral_victim(&mut self) {
        let peace = |side, other| Alliance { side, other, allied: Some(true), sight: None };
        self.side(Player::VICTIM).name = "Neutral Victim".into();
        for other in 0..=self.neutral_hostile {
            self.ally(peace(Player::VICTIM, Player::Number(other)));
        }
        self.ally(peace(Player::HOSTILE, Player::VICTIM));
    }

    pub fn set_ultravision(&mut self, player: Player, on: bool) {
        self.side(player).ultravision = on;
    }

    /// Whether any side is more than a name.
    pub fn are_changed(&self) -> bool {
        let is_plain = |side: &Side| side.allies.is_empty() && side.shares_sight.is_empty();
        self.sides.values().any(|side| side.ultravision || !is_plain(side))
    }

    /// Config `sides`, without what is as its default.
    pub fn config(self) -> Map<String, Value> {
        let entry = |(number, side): (u8, Side)| {
            let fields = [
                ("name", json!(side.name), !side.name.is_empty()),
                ("allies", json!(side.allies), !side.allies.is_empty()),
                ("shares_sight", json!(side.shares_sight), !side.shares_sight.is_empty()),
                ("ultravision", json!(true), side.ultravision),
            ];
            let set = fields.into_iter().filter(|&(.., is_set)| is_set);
            let fields: Map<_, _> = set.map(|(key, value, _)| (key.into(), value)).collect();
            (!fields.is_empty()).then(|| (number.to_string(), fields.into()))
        };
        self.sides.into_iter().filter_map(entry).collect()
    }

    fn side(&mut self, player: Player) -> &mut Side {
        self.sides.entry(self.number(player)).or_default()
    }
}

/// The RGB colour by which players know a side: red for 0, blue for 1, and so on. The sides from
/// `neutral_hostile` on are grey.
pub fn side_color(side: u8, neutral_hostile: u8) -> [u8; 3] {
    const COLORS: [u32; 24] = [
        0xff0303, 0x0042ff, 0x1ce6b9, 0x540081, 0xfffc01, 0xfe8a0e, 0x20c000, 0xe55bb0, 0x959697,
        0x7ebff1, 0x106246, 0x4e2a04, 0x9b0000, 0x0000c3, 0x00eaff, 0xbe00fe, 0xebcd87, 0xf8a48b,
        0xbfff80, 0xdcb9eb, 0x282828, 0xebf0ff, 0x00781e, 0xa46f33,
    ];
    let color = match COLORS.get(usize::from(side)) {
        Some(&color) if side < neutral_hostile => color,
        _ if side == neutral_hostile => 0x3c3c3c,
        _ => 0xc8c8c0,
    };
    let [_, rgb @ ..] = u32::to_be_bytes(color);
    rgb
}
