//! The natives that have no row. The game has some 2,500 functions, and most only draw or play a
//! sound. One of these does nothing, and its answer is an unknown.

use super::row::*;
use crate::triggers::state::objects::{DROP, ITEM, SELECTION, SPELL};

/// The starts of the names of those that change the world in a way that it has no rule for.
const UNPLAYED: [(Part, &[&str]); 10] = [
    (Part::Clock, &["Cheat"]),
    (Part::Sides, &["ShareEverything", "MeleeDoDefeat", "MakeUnitsPassive", "SetForceAlliance"]),
    (
        Part::Creation,
        &[
            "CreateUnit",
            "CreateNUnits",
            "RestoreUnit",
            "PlaceRandomUnit",
            "MeleeStarting",
            "MeleeRandomHero",
        ],
    ),
    (Part::Removal, &["SetPlayerUnitsOwner", "RescueUnit", "MeleeClear", "BlightGoldMine"]),
    (Part::Removal, &["UnitPauseTimedLife", "BlzUnitCancelTimedLife"]),
    (Part::Places, &["SetUnitPosition"]),
    (
        Part::Health,
        &["BlzSetUnitMaxHP", "AddHeroXP", "SetHeroXP", "UnitStripHeroLevel", "SetHeroStat"],
    ),
    (Part::Sight, &["BlzUnitDisableAbility", "BlzDecPlayerTech"]),
    (Part::Fog, &["FogModifierStart", "SetFogState", "UnitShareVision", "CripplePlayer"]),
    (Part::Sleep, &["UnitAddSleepPerm", "PLAYER_STATE_NO_CREEP_SLEEP"]),
];

pub fn by_name(name: &str) -> (Effect, Run) {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let unplayed = UNPLAYED.iter().find(|(_, starts)| starts.iter().any(|it| name.starts_with(it)));
    match unplayed.filter(|_| !has(&["Pool", "AI", "HeroLimit", "Resources"])) {
        None if has(&["UnitRemoveItem", "UnitDropItem"]) => {
            (Notes("Drop"), |engine, a| withholds(engine, a, &DROP))
        }
        None if has(&["UnitAddItem"]) => (Notes("Items"), |engine, a| withholds(engine, a, &ITEM)),
        None if has(&["SelectUnit", "SelectGroup", "ClearSelection"]) => {
            (Notes("Selection"), |engine, a| withholds(engine, a, &SELECTION))
        }
        _ if name.starts_with("UnitUseItem") => (Changes(Part::Clock), |engine, a| {
            engine.withhold(&a.native.name, &[&ITEM[..], &SPELL].concat());
            lacks_rule(engine, a)
        }),
        _ if name.starts_with("UnitDamage") => (Hurts, lacks_rule),
        Some(&(part, _)) => (Changes(part), lacks_rule),
        None if name == "FogEnable" => {
            (Changes(Part::Fog), |e, a| if a[0].is_true() { Value::NULL } else { lacks_rule(e, a) })
        }
        // The world has no items or destructables, so nobody knows how often the function runs.
        None if name.starts_with("Enum") => (Edits(CODE), edits),
        None if has(&["GroupEnum", "ForceEnum", "GroupFast"]) => (Edits(LIST), edits),
        None if name.starts_with("Region") => (Edits(AREA), edits),
        None if has(&["Create", "Register", "AddButton", "FrameByName", "OriginFrame"])
            || name.starts_with("Add") =>
        {
            (Nothing, |engine, _| engine.new_handle().into())
        }
        None if has(&["Set", "Destroy"]) && !has(&["Get", "Is"]) => (Nothing, |_, _| Value::NULL),
        None => (Nothing, unknown),
    }
}

fn edits(engine: &mut Engine, a: &Arguments) -> Value {
    engine.taint = engine.unknown(&a.native.name);
    0.into()
}

fn withholds(engine: &mut Engine, a: &Arguments, events: &[i32]) -> Value {
    engine.withhold(&a.native.name, events);
    unknown(engine, a)
}

fn lacks_rule(engine: &mut Engine, a: &Arguments) -> Value {
    let parts = Part::ALL.into_iter().filter(|&part| a.native.effect.changes(part));
    parts.for_each(|part| engine.lacks_rule(a.name(), part));
    unknown(engine, a)
}

/// A guess of the right type, under a doubt. Without common.j, only the name tells the type.
pub fn unknown(engine: &mut Engine, a: &Arguments) -> Value {
    let name = a.name();
    let ends = |words: &[&str]| words.iter().any(|word| name.ends_with(word));
    let guess = match a.native.returns {
        Type::Nothing => return Value::NULL,
        _ if name == "BlzGetLocale" => Value::from(&b"enUS"[..]),
        Type::Text => Value::from(&b""[..]),
        _ if name.contains("Is") || name.contains("Has") => false.into(),
        _ if ends(&["Name", "String", "Text", "Tooltip", "Icon", "Path"]) => Value::from(&b""[..]),
        _ if ends(&["Unit", "Item", "Slot", "Destructable", "Attacker", "Source", "Target"]) => {
            Value::NULL
        }
        _ => 0.into(),
    };
    engine.taint = engine.unknown(&a.native.name);
    guess
}
