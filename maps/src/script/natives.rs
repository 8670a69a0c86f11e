//! The game's functions that touch units, sides, day, night, sleep or sight, and which of their
//! arguments say what.

use daystep_replay::world::jass;

use super::expression::{Expression, LIFE, NO_CREEP_SLEEP, PASSIVE, SHARED_VISION, Value};

const ULTRAVISION: i32 = i32::from_be_bytes(*b"Reuv");

/// The stock abilities that give sleep, invisibility, detection or sight at night.
const NIGHT_ABILITIES: [&[u8; 4]; 17] = [
    b"ACsp", b"Asla", b"Ashm", b"Sshm", b"Ahid", b"AIhm", b"Agho", b"Apiv", b"Atru", b"Adet",
    b"Adt1", b"Adtg", b"ANtr", b"Agyv", b"Adts", b"Ault", b"AIuv",
];

/// What a function does. Each variant's comment lists its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Native {
    /// One that daystep's scripts have too.
    Line,
    /// Owner, kind, x, y.
    Create,
    /// Owner, x, y.
    CreateHauntedMine,
    /// Unit.
    Remove,
    /// Unit, state, hit points.
    State,
    /// Unit, percentage.
    LifePercent,
    /// Unit, level.
    Level,
    /// Unit, strength.
    Strength,
    /// Unit, range.
    Acquire,
    /// Unit, on.
    CanSleep,
    /// Unit.
    Wake,
    /// Player, state, off.
    NoCreepSleep,
    /// Player, research, level.
    Research,
    /// Player, other, setting, on.
    Alliance,
    /// Player, other, on.
    Allied,
    /// Player, other, on.
    Sight,
    /// Player, other, state.
    AllianceState,
    /// Unit, and something that daystep would have to follow. Listed only for a unit that it has.
    ChangeUnit,
    /// Unit, ability.
    Ability,
    /// Anything that is listed only if its arguments have one of these words.
    Mentions(&'static [&'static str]),
    /// Never taken, for this reason.
    Listed(&'static str),
}

/// Where each of a variant's arguments stands in the call.
pub type Order = &'static [usize];

const AS_LISTED: Order = &[0, 1, 2, 3];

pub const NO_RULE: &str = "daystep has no such rule";

pub fn find(name: &str) -> Option<(Native, Order)> {
    let native = match name {
        "SetPlayerAllianceBJ" => return Some((Native::Alliance, &[0, 3, 1, 2])),
        "SetPlayerFlagBJ" => return Some((Native::NoCreepSleep, &[2, 0, 1])),
        "SetPlayerTechResearchedSwap" => return Some((Native::Research, &[2, 0, 1])),
        "UnitAddAbilityBJ" | "UnitRemoveAbilityBJ" => return Some((Native::Ability, &[1, 0])),
        "CreateUnit" | "BlzCreateUnitWithSkin" => Native::Create,
        "CreateBlightedGoldmine" => Native::CreateHauntedMine,
        "RemoveUnit" | "KillUnit" | "ExplodeUnitBJ" => Native::Remove,
        "SetUnitState" => Native::State,
        "SetUnitLifePercentBJ" => Native::LifePercent,
        "SetHeroLevel" | "SetHeroLevelBJ" => Native::Level,
        "SetHeroStr" => Native::Strength,
        "SetUnitAcquireRange" | "SetUnitAcquireRangeBJ" => Native::Acquire,
        "UnitAddSleep" | "UnitSetCanSleepBJ" => Native::CanSleep,
        "UnitWakeUp" | "UnitWakeUpBJ" => Native::Wake,
        "SetPlayerState" => Native::NoCreepSleep,
        "SetPlayerTechResearched" | "AddPlayerTechResearched" => Native::Research,
        "SetPlayerAlliance" => Native::Alliance,
        "SetPlayerAllianceStateAllyBJ" => Native::Allied,
        "SetPlayerAllianceStateVisionBJ" => Native::Sight,
        "SetPlayerAllianceStateBJ" => Native::AllianceState,
        "UnitAddAbility" | "UnitRemoveAbility" => Native::Ability,
        "SetUnitOwner" | "SetUnitPosition" | "SetUnitPositionLoc" | "SetUnitX" | "SetUnitY"
        | "SetUnitLifeBJ" | "SetWidgetLife" | "ShowUnit" | "ShowUnitHide" | "ReplaceUnitBJ" => {
            Native::ChangeUnit
        }
        "IssueImmediateOrder"
        | "IssueImmediateOrderBJ"
        | "GroupImmediateOrder"
        | "GroupImmediateOrderBJ" => Native::Mentions(&["\"ambush\""]),
        "BlzSetUnitRealField"
        | "BlzSetUnitRealFieldBJ"
        | "BlzSetUnitBooleanField"
        | "BlzSetUnitBooleanFieldBJ" => Native::Mentions(&["SIGHT", "ACQUISITION", "SLEEP"]),
        "CreateNUnitsAtLoc"
        | "CreateNUnitsAtLocFacingLocBJ"
        | "CreateUnitAtLoc"
        | "CreateUnitAtLocSaveLast"
        | "CreateUnitByName"
        | "CreateUnitAtLocByName" => {
            Native::Listed("a unit is taken only by its id and coordinates")
        }
        "MeleeStartingUnits" | "MeleeStartingUnitsForPlayer" | "MeleeClearExcessUnits" => {
            Native::Listed("it depends on who plays, and as which race")
        }
        "SetForceAllianceStateBJ" | "ShareEverythingWithTeam" | "ShareEverythingWithTeamAI" => {
            Native::Listed("an alliance is taken only between two players that the call names")
        }
        "UnitCanSleep"
        | "UnitCanSleepBJ"
        | "UnitCanSleepPerm"
        | "UnitIsSleeping"
        | "UnitIsSleepingBJ"
        | "GetTimeOfDayScalePercentBJ" => Native::Listed("it only reads"),
        "EnableDawnDusk" => Native::Listed("it only switches the sounds of dawn and dusk"),
        "UnitAddSleepPerm" | "WakePlayerUnits" | "UnitShareVision" | "UnitShareVisionBJ"
        | "FogEnable" | "FogEnableOn" | "FogEnableOff" | "FogMaskEnable" | "FogMaskEnableOn"
        | "FogMaskEnableOff" | "FogModifierStart" | "FogModifierStop" | "CripplePlayer" => {
            Native::Listed(NO_RULE)
        }
        _ if name.starts_with("CreateFogModifier") || name.starts_with("SetFogState") => {
            Native::Listed(NO_RULE)
        }
        _ if jass::native_names().any(|native| native == name) => Native::Line,
        _ => return None,
    };
    Some((native, AS_LISTED))
}

impl Native {
    /// Whether a call bears on daystep at all. Some functions set any of many things.
    pub fn matters(self, arguments: &[Expression; 4]) -> bool {
        let is = |at: usize, wanted: &[i32]| matches!(arguments[at].literal(), Value::Integer(given) if wanted.contains(&given));
        match self {
            Self::State => is(1, &[LIFE]),
            Self::NoCreepSleep => is(1, &[NO_CREEP_SLEEP]),
            Self::Research => is(1, &[ULTRAVISION]),
            Self::Alliance => is(2, &[PASSIVE, SHARED_VISION]),
            Self::Ability => is(1, &NIGHT_ABILITIES.map(|&id| i32::from_be_bytes(id))),
            _ => true,
        }
    }

    /// Whether maps call it all through play, on units that are not known here. Such calls are
    /// not worth listing.
    pub fn is_routine(self) -> bool {
        use Native::{ChangeUnit, Level, LifePercent, Remove, State, Strength};
        matches!(self, Remove | State | LifePercent | Level | Strength | ChangeUnit)
    }
}
