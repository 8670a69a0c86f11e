//! Units: making and removing them, their places, life, abilities, sleep, sight and orders.

use daystep_sim::config::Ability;
use daystep_sim::{Command, Order};

use super::data::hash;
use super::row::*;
use super::unwritten;
use crate::tables::RANDOM_KIND;
use crate::triggers::state::objects::{CHANGE_OWNER, HERO_LEVEL, HERO_SKILL, Job, ORDERED, SPELL};
use crate::triggers::state::units::Unit;
use crate::triggers::units::on_map;

const ORDERS: [(&str, i32, Order); 7] = [
    ("smart", 851_971, Order::Move),
    ("stop", 851_972, Order::Stop),
    ("attack", 851_983, Order::Move),
    ("move", 851_986, Order::Move),
    ("patrol", 851_990, Order::Move),
    ("holdposition", 851_993, Order::Hold),
    ("ambush", 852_131, Order::Hide),
];

natives! { name;
    "CreateUnit" | "BlzCreateUnitWithSkin" | "CreateUnitAtLoc" => Changes(Part::Creation), |e, a| {
        let unit = e.create(a.side(0), a[1].int(), a.place(e, 2));
        e.properties.insert(("UnitFacing", [unit.cast_signed(), 0]), a.after_place(2).real().into());
        unit
    };
    "ChooseRandomCreep" | "ChooseRandomNPBuilding" => Nothing, |_, _| number(RANDOM_KIND);
    "RemoveUnit" => Changes(Part::Removal), |e, a| e.remove(a[0].handle());
    "KillUnit" => Changes(Part::Removal), |e, a| e.kill(a[0].handle());
    "ShowUnit" => Changes(Part::Removal), |e, a| e.show(a[0].handle(), a[1].is_true());
    "UnitApplyTimedLife" => Changes(Part::Removal), |e, a| _ = e.schedule(a[2].decimal(), Job::Kill(a[0].handle()));
    "ReviveHero" | "ReviveHeroLoc" => Changes(Part::Removal), |e, a| e.revive(a[0].handle(), a.place(e, 1));
    "SetUnitOwner" => Changes(Part::Removal), |e, a| {
        if let Some((unit, side)) = e.units.all.get_mut(&a[0].handle()).zip(a.side(1)).filter(|(it, side)| it.side != *side) {
            let old = std::mem::replace(&mut unit.side, side);
            e.tell(a[0].handle(), |unit| Command::SetUnitSide { unit, side: side.into() });
            e.announce_of_unit(CHANGE_OWNER, a[0].handle(), player(old));
        }
    };
    "GetOwningPlayer" => Nothing, |e, a| read(e, a, &[], |it| player(it.side));
    "GetUnitTypeId" => Nothing, |e, a| read(e, a, &[], |it| it.type_id);
    "GetUnitName" => Nothing, |e, a| {
        let name = e.units.get(a[0].handle()).and_then(|it| e.config.kinds.get(&it.kind)).map(|kind| kind.name.to_string());
        name.filter(|it| !it.is_empty()).map_or_else(|| unwritten::unknown(e, a), Value::from)
    };
    "IsUnit" => Nothing, |_, a| a[0].handle() == a[1].handle();
    "IsUnitHidden" => Nothing, |e, a| read(e, a, &[], |it| it.is_hidden);
    "UnitAlive" => Nothing, |e, a| read(e, a, &[], |it| it.life > 0.0);
    "IsUnitIllusion" | "IsUnitLoaded" | "IsUnitSelected" | "IsUnitInTransport" => Nothing, |_, _| false;
    "IsHeroUnitId" => Nothing, |_, a| a[0].int().to_be_bytes()[0].is_ascii_uppercase();
    "IsUnitType" => Nothing, |e, a| {
        let facts = e.units.get(a[0].handle()).map(|it| e.script.kinds.get(&*it.kind));
        match (a[1].int(), facts.map(|it| it.and_then(|it| it.is_building))) {
            (_, None) => Value::from(false),
            (0, _) => read(e, a, &[], Unit::is_hero).into(),
            (1, _) => read(e, a, &[], |it| it.life == 0.0).into(),
            (2, Some(Some(is_building))) => is_building.into(),
            (23, _) => read(e, a, &Part::ALL, |it| it.is_asleep).into(),
            _ => unwritten::unknown(e, a),
        }
    };

    "SetUnitPosition" | "SetUnitPositionLoc" => Changes(Part::Places), |e, a| {
        e.tell(a[0].handle(), |unit| Command::Order { unit, order: Order::Stop, x: None, y: None, target: None });
        e.teleport(a[0].handle(), a.place(e, 1));
    };
    "SetUnitX" | "SetUnitY" => Changes(Part::Places), |e, a| if a[1].real().is_finite() {
        let mut at = read(e, a, &[], |it| it.at);
        at[usize::from(a.name().ends_with('Y'))] = a[1].real();
        e.teleport(a[0].handle(), at);
    };
    "GetUnitX" | "GetUnitY" => Nothing, |e, a| read(e, a, &[Part::Places], |it| it.at[usize::from(a.name().ends_with('Y'))]);
    "IsUnitInRangeXY" | "IsUnitInRangeLoc" => Nothing, |e, a| {
        let at = a.place(e, 1);
        read(e, a, &[Part::Places], |it| it.is_within(a.after_place(1).real(), at))
    };
    "IssueImmediateOrder" | "IssueImmediateOrderById" | "IssuePointOrder" | "IssuePointOrderById" | "IssuePointOrderLoc"
    | "IssuePointOrderByIdLoc" | "IssueTargetOrder" | "IssueTargetOrderById" => Changes(Part::Places), |e, a| order(e, a, a[0].handle());
    "GroupImmediateOrder" | "GroupImmediateOrderById" | "GroupPointOrder" | "GroupPointOrderById" | "GroupPointOrderLoc"
    | "GroupPointOrderByIdLoc" | "GroupTargetOrder" | "GroupTargetOrderById" => Changes(Part::Places),
        |e, a| e.list(a[0].handle()).to_vec().into_iter().filter(|&unit| order(e, a, unit).is_true()).count() > 0;
    "GetIssuedOrderId" => Nothing, |e, a| if e.context.order == 0 { unwritten::unknown(e, a) } else { e.context.order.into() };
    "OrderId" => Nothing, |_, a| ORDERS.iter().find(|it| it.0.as_bytes() == a[0].bytes()).map_or(hash(a[0].bytes()), |it| it.1);

    "SetWidgetLife" => Hurts, |e, a| e.set_life(a[0].handle(), a[1].real());
    "SetUnitState" => Hurts, |e, a| if a[1].int() == 0 { e.set_life(a[0].handle(), a[2].real()) } else { e.taint = a[1].doubt };
    "GetUnitState" | "GetWidgetLife" => Nothing, |e, a| match (a[1].int(), e.units.get(a[0].handle())) {
        (_, None) if a.name() == "GetUnitState" => 0.0.into(),
        (state @ (0 | 1), Some(_)) => {
            rely_on(e, a, &["HP"]);
            read(e, a, &[Part::Health], |it| if state == 0 { it.life } else { it.max_life }).into()
        }
        _ => unwritten::unknown(e, a),
    };
    "SetHeroStr" => Changes(Part::Health), |e, a| e.set_strength(a[0].handle(), a[1].int());
    "GetHeroStr" => Nothing, |e, a| {
        rely_on(e, a, &["HP"]);
        read(e, a, &[Part::Health], |it| it.strength)
    };
    "SetHeroLevel" => Changes(Part::Health), |e, a| if let Some(unit) = e.units.all.get_mut(&a[0].handle()).filter(|it| it.is_hero()) {
        let (old, new) = (std::mem::replace(&mut unit.level, a[1].int().max(1)), unit.level);
        if let Some(facts) = e.script.kinds.get(&*unit.kind).filter(|it| new != old && !it.lacks_base) {
            let strength = unit.strength.saturating_add(facts.strength_at(new) - facts.strength_at(old));
            e.set_strength(a[0].handle(), strength);
        }
        if new > old {
            e.announce_of_unit(HERO_LEVEL, a[0].handle(), 0);
        }
    };
    "GetHeroLevel" => Nothing, |e, a| read(e, a, &[Part::Health], |it| it.level * i32::from(it.is_hero()));

    "UnitAddAbility" => Changes(Part::Sight), |e, a| e.set_ability(a[0].handle(), a[1].int(), |level| level.max(1));
    "UnitRemoveAbility" => Changes(Part::Sight), |e, a| e.set_ability(a[0].handle(), a[1].int(), |_| 0);
    "SelectHeroSkill" => Changes(Part::Sight), |e, a| {
        e.withhold(&a.native.name, &HERO_SKILL);
        e.set_ability(a[0].handle(), a[1].int(), |level| level.saturating_add(1))
    };
    "SetUnitAbilityLevel" => Changes(Part::Sight), |e, a| {
        e.set_ability(a[0].handle(), a[1].int(), |level| level.min(1) * a[2].int().max(1));
        a[2].int()
    };
    "GetUnitAbilityLevel" => Nothing, |e, a| {
        rely_on(e, a, &["abilList"]);
        e.consult(&[Part::Sight]);
        e.units.get(a[0].handle()).map_or(0, |unit| unit.ability_level(a[1].int()))
    };
    "SetUnitAcquireRange" => Changes(Part::Sight), |e, a| e.set(a[0].handle(), |it, unit| {
        it.acquire = a[1].real().max(0.0);
        Command::SetAcquireRange { unit, range: Some(on_map(it.acquire)) }
    });
    "GetUnitAcquireRange" => Nothing, |e, a| {
        rely_on(e, a, &["acquire"]);
        read(e, a, &[Part::Sight], |it| it.acquire)
    };
    "BlzSetUnitRealField" => Changes(Part::Sight), |e, a| {
        let range = Some(on_map(a[2].real().max(0.0)));
        match &a[1].int().to_be_bytes() {
            b"usir" => e.set(a[0].handle(), |_, unit| Command::SetSightRange { unit, range }),
            b"uacq" => e.set(a[0].handle(), |_, unit| Command::SetAcquireRange { unit, range }),
            b"uhpc" | b"uhpr" => e.lacks_rule(a.name(), Part::Health),
            _ => {}
        }
        true
    };
    "IsUnitVisible" | "IsUnitInvisible" | "IsUnitDetected" => Nothing, |e, a| {
        rely_on(e, a, &["abilList", "code", "sight"]);
        e.consult(&[Part::Sight, Part::Fog, Part::Places, Part::Creation, Part::Removal, Part::Clock, Part::Sides]);
        e.spend(e.units.all.len());
        e.units.get(a[0].handle()).zip(a.side(1)).is_some_and(|(unit, side)| {
            let is_ours = |it: &Unit| it.side == side || e.units.sides[usize::from(it.side)][1] >> side & 1 == 1;
            let seers = || e.units.all.values().filter(|it| it.is_in_world() && is_ours(it));
            let is_detected = seers().any(|it| it.detection.is_some_and(|range| it.is_within(range, unit.at)));
            let is_invisible = unit.is_concealed && !is_detected && !is_ours(unit);
            match a.name() {
                "IsUnitDetected" => is_detected,
                "IsUnitInvisible" => is_invisible,
                _ => !is_invisible && seers().any(|it| it.is_within(it.sight, unit.at)),
            }
        })
    };

    "UnitAddSleep" => Changes(Part::Sleep), |e, a| e.set(a[0].handle(), |it, unit| {
        it.can_sleep = a[1].is_true();
        Command::SetCanSleep { unit, on: it.can_sleep }
    });
    "UnitWakeUp" => Changes(Part::Sleep), |e, a| e.tell(a[0].handle(), |unit| Command::WakeUnit { unit });
    "WakePlayerUnits" => Changes(Part::Sleep), |e, a| if a.side(0) == Some(e.neutral_hostile()) { e.give(Command::WakeCreeps {}) };
    "UnitCanSleep" | "UnitIsSleeping" => Nothing, |e, a| {
        rely_on(e, a, &["canSleep"]);
        if a.name() == "UnitCanSleep" { read(e, a, &[Part::Sleep], |it| it.can_sleep) } else { read(e, a, &Part::ALL, |it| it.is_asleep) }
    };
}

/// Reads the unit that is the first argument. The game answers for `null`, or one that is gone, with zeros.
fn read<T: Default>(
    engine: &mut Engine,
    a: &Arguments,
    parts: &[Part],
    read: impl FnOnce(&Unit) -> T,
) -> T {
    engine.consult(parts);
    engine.consult(&[Part::Removal]);
    engine.units.get(a[0].handle()).map(read).unwrap_or_default()
}

/// The answer is only as good as these columns of that unit's kind.
fn rely_on(engine: &mut Engine, a: &Arguments, columns: &[&str]) {
    if let Some(kind) =
        engine.units.get(a[0].handle()).filter(|it| it.is_guessed).map(|unit| unit.kind.clone())
        && let Some(file) = engine.lacking_table(&engine.config, &kind, columns)
    {
        engine.taint = engine.taint.or(Some(engine.guess(&kind, file)));
    }
}

/// The world's units neither fight nor cast, so other orders leave them as they are.
fn order(engine: &mut Engine, a: &Arguments, handle: Handle) -> Value {
    let found = ORDERS.iter().find(|it| it.1 == a[1].int() || it.0.as_bytes() == a[1].bytes());
    let Some(unit) = engine.units.get(handle).filter(|it| it.life > 0.0) else {
        return false.into();
    };
    let aim =
        ["Point", "Target"].iter().position(|it| a.name().contains(it)).map_or(0, |it| it + 1);
    let Some(&(_, id, order)) = found.filter(|_| aim < 2) else {
        // Nobody knows whether the unit could obey, and so whether its triggers hear of it.
        let (taint, doubt) = (engine.taint, engine.unknown(&a.native.name));
        engine.taint = doubt;
        engine.announce_order(ORDERED[aim], handle, 0, 0);
        if found.is_none() {
            engine.withhold(&a.native.name, &SPELL);
        }
        engine.taint = taint;
        return Value::from(false).doubted(doubt);
    };
    let melds = |(id, ability): (&daystep_sim::Name, &Ability)| {
        matches!(ability, Ability::Meld { .. }) && unit.ability_level(number(id)) > 0
    };
    let is_paused = engine
        .properties
        .get(&("UnitPaused", [handle.cast_signed(), 0]))
        .is_some_and(Value::is_true);
    let can = !is_paused
        && match order {
            Order::Hide => engine.is_night && engine.config.abilities.iter().any(melds),
            _ => (order == Order::Move) == (aim == 1),
        };
    if can {
        let [x, y] = a.place(engine, 2).map(|at| (order == Order::Move).then(|| on_map(at)));
        engine.tell(handle, |unit| Command::Order { unit, order, x, y, target: None });
        engine.announce_order(ORDERED[aim], handle, 0, id);
    }
    can.into()
}
