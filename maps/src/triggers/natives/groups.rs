//! Groups of units, and forces of players.

use super::row::*;
use super::{areas, triggers};
use crate::triggers::state::units::Unit;

/// The game leaves units with this ability out of every search by place.
const LOCUST: i32 = i32::from_be_bytes(*b"Aloc");

natives! { name;
    "CreateGroup" | "CreateForce" => Nothing, |e, _| e.add(Object::List(Vec::new()));
    "DestroyGroup" | "DestroyForce" => Nothing, |e, a| triggers::destroy(e, a);
    "GroupClear" | "ForceClear" => Edits(LIST), |e, a| fill(e, a, Vec::new(), 9, 0);
    "GroupAddUnit" | "ForceAddPlayer" | "GroupRemoveUnit" | "ForceRemovePlayer" => Edits(LIST), |e, a| {
        let (member, adds) = (a[1].handle(), a.name().contains("Add"));
        e.spend(e.list(a[0].handle()).len() / 16);
        let Some(Object::List(list)) = e.objects.get_mut(&a[0].handle()) else { return false.into() };
        let at = list.iter().position(|&it| it == member);
        match at {
            None if adds && member != 0 => list.push(member),
            Some(at) if !adds => _ = list.remove(at),
            _ => {}
        }
        at.is_some() != adds
    };
    "IsUnitInGroup" | "IsPlayerInForce" => Nothing, |e, a| e.list(a[1].handle()).contains(&a[0].handle());
    "BlzGroupGetSize" | "CountPlayersInForceBJ" => Nothing, |e, a| e.list(a[0].handle()).len() as i32;
    "FirstOfGroup" | "BlzGroupUnitAt" => Nothing, |e, a| {
        e.consult(&[Part::Removal]);
        let unit = e.list(a[0].handle()).get(a[1].handle() as usize).copied();
        unit.filter(|&it| e.units.get(it).is_some()).unwrap_or_default()
    };
    "ForGroup" | "ForForce" => Edits(CODE), |e, a| {
        let (which, outer) = (usize::from(a.name() == "ForForce"), e.context.picked);
        e.consult(&[Part::Removal][which..]);
        for member in e.list(a[0].handle()).to_vec() {
            if which == 1 || e.units.get(member).is_some() {
                e.context.picked[which] = member;
                e.run(&a[1], false);
            }
        }
        e.context.picked = outer;
    };
    "GetEnumUnit" | "GetEnumPlayer" => Nothing, |e, a| e.context.picked[usize::from(a.name() == "GetEnumPlayer")];
    "GetFilterUnit" | "GetFilterPlayer" => Nothing, |e, a| e.context.filtered[usize::from(a.name() == "GetFilterPlayer")];

    "GroupEnumUnitsOfPlayer" => Edits(LIST), |e, a| search(e, a, 2, false, |unit| Some(unit.side) == a.side(1));
    "GroupEnumUnitsInRect" => Edits(LIST), |e, a| {
        let rect = e.rect(a[1].handle());
        search(e, a, 2, true, |unit| areas::contains(&rect, unit.at));
    };
    "GroupEnumUnitsInRange" | "GroupEnumUnitsInRangeOfLoc" => Edits(LIST), |e, a| {
        let (at, range) = (a.place(e, 1), a.after_place(1).real());
        search(e, a, 4 - usize::from(a.name().ends_with("Loc")), true, |unit| unit.is_within(range, at));
    };
    "GroupEnumUnitsSelected" => Edits(LIST), |e, a| fill(e, a, Vec::new(), 9, 0);
    "ForceEnumPlayers" | "ForceEnumAllies" | "ForceEnumEnemies" => Edits(LIST), |e, a| {
        let of = a.side(1).filter(|_| a.name() != "ForceEnumPlayers");
        let is_wanted = |&side: &u8| of.is_none_or(|of| e.is_ally(of, side) == a.name().ends_with("Allies"));
        let sides = (0..e.neutral_hostile()).filter(is_wanted).filter(|&side| e.is_playing(side));
        fill(e, a, sides.map(player).collect(), 1 + usize::from(of.is_some()), 1);
    };
}

impl Engine {
    pub fn list(&self, handle: Handle) -> &[Handle] {
        if let Some(Object::List(list)) = self.objects.get(&handle) { list } else { &[] }
    }
}

fn search(
    engine: &mut Engine,
    a: &Arguments,
    filter: usize,
    by_place: bool,
    wanted: impl Fn(&Unit) -> bool,
) {
    engine.consult(&[
        Part::Creation,
        Part::Removal,
        if by_place { Part::Places } else { Part::Removal },
    ]);
    engine.spend(engine.units.all.len() / 4);
    let shows = |unit: &Unit| !by_place || !unit.is_hidden && unit.ability_level(LOCUST) == 0;
    fill(engine, a, engine.units.those(|unit| wanted(unit) && shows(unit)), filter, 0);
}

/// Replaces a list with those members that pass the filter. `which` is 0 for units and 1 for players.
fn fill(engine: &mut Engine, a: &Arguments, mut members: Vec<Handle>, filter: usize, which: usize) {
    let (outer, mut doubt) = (engine.context.filtered, None);
    members.retain(|&member| {
        engine.context.filtered[which] = member;
        let verdict = if a[filter].is_true() { engine.run(&a[filter], false) } else { true.into() };
        doubt = doubt.or(verdict.doubt);
        verdict.is_true()
    });
    (engine.context.filtered, engine.taint) = (outer, engine.taint.or(doubt));
    if let Some(Object::List(list)) = engine.objects.get_mut(&a[0].handle()) {
        *list = members;
    }
}
