//! The units' part of the view.

use alloc::collections::BTreeSet;
use core::cell::LazyCell;

use serde_json::Value;

use super::Units;
use super::survey::Survey;
use super::unit::{LAST_SIDE, Unit};
use crate::quantity::Length;
use crate::view::Field::Leaf;
use crate::view::{Path, Read, json};
use crate::{Meters, UnitId};

impl Units {
    pub fn view(&self, is_night: bool, path: Path<'_>) -> Read {
        path.numbered::<(&Unit, bool)>(
            self.all.keys().map(|id| id.0),
            |id| Some((self.all.get(&UnitId(id))?, is_night)),
            &[
                ("kind", Leaf(|(unit, _)| Value::from(&*unit.kind))),
                ("side", Leaf(|(unit, _)| unit.side.into())),
                ("x", Leaf(|(unit, _)| spell(unit.position.0[0]))),
                ("y", Leaf(|(unit, _)| spell(unit.position.0[1]))),
                ("hp", Leaf(|(unit, _)| unit.hp.to_json())),
                ("max_hp", Leaf(|(unit, _)| unit.stats.hp.to_json())),
                ("sight", Leaf(|(unit, is_night)| spell(unit.sight(is_night)))),
                ("order", Leaf(|(unit, _)| json(unit.order))),
                ("target", Leaf(|(unit, _)| unit.target.map(u32::from).into())),
                ("asleep", Leaf(|(unit, _)| unit.asleep.into())),
                ("meld", Leaf(|(unit, _)| meld(unit).into())),
            ],
        )
    }

    /// The whole lists the sides that have units, but any side can be asked.
    pub fn view_sides(&self, is_night: bool, path: Path<'_>) -> Read {
        let survey = LazyCell::new(|| Survey::new(self.all.values(), is_night));
        path.at_most(LAST_SIDE.into())?.numbered::<(&Self, &Survey, u8)>(
            BTreeSet::from_iter(self.all.values().map(|unit| unit.side.into())).into_iter(),
            |side| Some((self, &survey, side as u8)),
            &[(
                "sees",
                Leaf(|(units, survey, side)| {
                    units
                        .all
                        .iter()
                        .filter(|(_, unit)| survey.is_seen_by(side, unit))
                        .map(|(id, _)| id.0)
                        .collect()
                }),
            )],
        )
    }
}

fn spell(length: Length) -> Value {
    Meters::from(length).to_json()
}

fn meld(unit: &Unit) -> &'static str {
    match (unit.melded, unit.fading_until_ms) {
        (true, _) => "melded",
        (false, Some(_)) => "fading",
        (false, None) => "none",
    }
}
