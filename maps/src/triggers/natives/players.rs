//! Players, their alliances and research, and the properties that a script sets and reads back.
//! Each slot that the map's `config` defines is taken to be filled, by "Player 1" and so on, and the
//! first of them to sit at the screen.

use daystep_sim::Command;
use daystep_sim::config::Ability;

use super::row::*;
use super::unwritten;
use crate::triggers::state::objects::ALLIANCE;
use crate::triggers::state::objects::PLAYER_STATE_LIMIT;

const NO_CREEP_SLEEP: i32 = 25;

/// Each with the number of arguments that say whose it is, and what it is until it is set, if that
/// is known. Its natives are `Set` and `Get` before its name.
const PROPERTIES: [(&str, usize, Option<i32>); 32] = [
    ("UnitUserData", 1, Some(0)),
    ("ItemUserData", 1, Some(0)),
    ("ItemTypeId", 1, Some(0)),
    ("UnitPaused", 1, Some(0)),
    ("UnitFacing", 1, Some(0)),
    ("UnitFlyHeight", 1, None),
    ("ItemCharges", 1, None),
    ("ResourceAmount", 1, None),
    ("HeroAgi", 1, None),
    ("HeroInt", 1, None),
    ("PlayerName", 1, None),
    ("PlayerColor", 1, None),
    ("PlayerHandicap", 1, Some(1)),
    ("PlayerHandicapXP", 1, Some(1)),
    ("PlayerRace", 1, Some(1)),
    ("PlayerTeam", 1, Some(0)),
    ("PlayerController", 1, Some(5)),
    ("PlayerStartLocation", 1, Some(-1)),
    ("PlayerState", 2, Some(0)),
    ("PlayerTechCount", 2, Some(0)),
    ("PlayerTechMaxAllowed", 2, Some(-1)),
    ("StartLocationX", 1, Some(0)),
    ("StartLocationY", 1, Some(0)),
    ("CameraBoundMinX", 0, None),
    ("CameraBoundMinY", 0, None),
    ("CameraBoundMaxX", 0, None),
    ("CameraBoundMaxY", 0, None),
    ("Players", 0, Some(0)),
    ("Teams", 0, Some(0)),
    ("GameSpeed", 0, Some(2)),
    ("GameDifficulty", 0, None),
    ("SoundDuration", 1, None),
];

natives! { name;
    "Player" => Nothing, |_, a| u8::try_from(a[0].int()).ok().filter(|&it| usize::from(it) < SIDES).map_or(0, player);
    "GetLocalPlayer" => Nothing, |_, _| player(0);
    "GetPlayerId" => Nothing, |_, a| i32::from(a.side(0).unwrap_or_default());
    "GetPlayerNeutralAggressive" | "GetBJMaxPlayers" => Nothing, |e, _| i32::from(e.neutral_hostile());
    "GetPlayerSlotState" => Nothing, |e, a| i32::from(a.side(0).is_some_and(|side| e.is_playing(side)));
    "IsPlayerObserver" | "IsMapFlagSet" | "IsNoVictoryCheat" | "IsNoDefeatCheat" => Nothing, |_, _| false;
    // It is The Frozen Throne, played with the map's own settings.
    "VersionGet" => Nothing, |_, _| 1;
    "GetIntegerGameState" => Nothing, |_, _| 0;
    "GetGameTypeSelected" => Nothing, |_, _| 4;
    "SetPlayerRacePreference" => Notes("PlayerRace"), |e, a| {
        let race = [1, 2, 8, 4].iter().position(|&it| it == a[1].int() & 31).map_or_else(|| e.draw() % 4, |it| it as u32);
        e.note("PlayerRace", &a.values[..a.values.len().min(1)], (race.cast_signed() + 1).into());
    };
    "SetPlayerController" => Notes("PlayerController"), |e, a| if let Some(side) = a.side(0) {
        e.note("PlayerController", &a.values[..1], a[1].int().into());
        e.properties.entry(("PlayerName", [a[0].int(), 0])).or_insert(format!("Player {}", side + 1).into());
    };
    "SetPlayerHandicap" => Changes(Part::Health), |e, a| if a[1].real() != 1.0 {
        e.lacks_rule(a.name(), Part::Health);
        e.note("PlayerHandicap", &a.values[..a.values.len().min(1)], a[1].clone());
    };
    "DefineStartLocation" | "DefineStartLocationLoc" => Nothing, |e, a| {
        for (property, at) in ["StartLocationX", "StartLocationY"].into_iter().zip(a.place(e, 1)) {
            e.note(property, &[a[0].clone()], at.into());
        }
    };
    "SetCameraBounds" => Nothing, |e, a| for (at, (property, ..)) in PROPERTIES.iter().filter(|it| it.0.starts_with("Camera")).enumerate() {
        let all = [0, 2, 4, 6].map(|corner| a[corner + at % 2].real()).into_iter();
        e.note(property, &[], all.reduce(if at < 2 { f32::min } else { f32::max }).unwrap_or_default().into());
    };
    "GetCameraMargin" => Nothing, |_, a| if a[0].int() < 2 { 512.0 } else { 256.0 };
    "CreateItem" | "BlzCreateItemWithSkin" => Nothing, |e, a| {
        let item = e.new_handle();
        e.note("ItemTypeId", &[item.into()], a[0].clone());
        item
    };

    "SetPlayerAlliance" => Changes(Part::Sides), |e, a| {
        if let (Some(side), Some(other), 0 | 5) = (a.side(0), a.side(1), a[2].int()) {
            e.ally(side, other, usize::from(a[2].int() == 5), a[3].is_true());
        }
        e.withhold(&a.native.name, &ALLIANCE);
    };
    "GetPlayerAlliance" | "IsPlayerAlly" => Nothing, |e, a| {
        e.consult(&[Part::Sides]);
        match (a.side(0).zip(a.side(1)), a[2].int()) {
            (Some((side, other)), 0) => e.is_ally(side, other).into(),
            (Some((side, other)), 5) => (e.units.sides[usize::from(side)][1] >> other & 1 == 1).into(),
            (None, _) => false.into(),
            _ => unwritten::unknown(e, a),
        }
    };
    // That is done when Neutral Victim gets a unit, which on most maps is never.
    "ConfigureNeutralVictim" => Nothing, |_, _| ();
    "SetPlayerState" => Notes("PlayerState"), |e, a| {
        let owner = [a[0].clone(), a[1].clone()];
        let old = e.properties.get(&("PlayerState", [a[0].int(), a[1].int()])).map_or(0.0, Value::real);
        e.note("PlayerState", &owner, a[2].int().into());
        if a[1].int() == NO_CREEP_SLEEP && a.side(0) == Some(e.neutral_hostile()) {
            e.taint.into_iter().for_each(|cause| e.doubt(Part::Sleep, cause));
            e.give(Command::SetCreepSleep { on: !a[2].is_true() });
        }
        e.announce_change(PLAYER_STATE_LIMIT, state_source(&a[0], &a[1]), old, a[2].real());
    };
    "SetPlayerTechResearched" => Changes(Part::Sight), |e, a| if let Some(side) = a.side(0).map(i64::from) {
        let (id, on) = (spell(a[1].int()), a[2].int() > 0);
        e.note("PlayerTechCount", &[a[0].clone(), a[1].clone()], a[2].int().into());
        let needed = e.config.abilities.values().find_map(|ability| match ability {
            Ability::Detect { research, .. } => research.iter().find(|it| ***it == id).cloned(),
            _ => None,
        });
        let command = needed.map(|research| Command::SetResearch { side, research, on });
        command.into_iter().chain((id == "Reuv").then_some(Command::SetUltravision { side, on })).for_each(|it| e.give(it));
    };
    _ if name.starts_with("Set") && property(name).is_some() => Notes(property(name)?.0), |e, a| {
        if let Some((property, count, _)) = property(a.name()).filter(|it| it.1 < a.values.len()) {
            e.note(property, &a.values[..count], a[count].clone());
        }
    };
    _ if name.starts_with("Get") && property(name).is_some() => Nothing, |e, a| {
        let (property, count, first) = property(a.name()).unwrap_or_default();
        let value = e.properties.get(&(property, [0, 1].map(|at| a[at].int() * i32::from(at < count)))).cloned();
        let first = first.map(|it| if property.contains("Handicap") { (it as f32).into() } else { Value::from(it) });
        let value = value.or(first).unwrap_or_else(|| unwritten::unknown(e, a));
        value.doubted(e.doubts.properties.get(property).copied())
    };
}

fn property(native: &str) -> Option<(&'static str, usize, Option<i32>)> {
    PROPERTIES.into_iter().find(|it| it.0 == &native[3..])
}

/// One number for a player and one of its states.
pub fn state_source(player: &Value, state: &Value) -> Handle {
    player.handle() << 8 | state.handle() & 0xff
}

impl Engine {
    fn note(&mut self, property: &'static str, owner: &[Value], value: Value) {
        if let Some(cause) = owner.iter().find_map(|it| it.doubt) {
            self.doubt_effect(Notes(property), cause);
        }
        let key = [0, 1].map(|at| owner.get(at).map_or(0, Value::int));
        self.properties.insert((property, key), value.doubted(self.taint));
    }

    pub fn is_playing(&self, side: u8) -> bool {
        self.properties.contains_key(&("PlayerController", [player(side).cast_signed(), 0]))
    }

    pub fn is_ally(&self, side: u8, other: u8) -> bool {
        side == other || self.units.sides[usize::from(side)][0] >> other & 1 == 1
    }
}
