//! Puts sleep, meld and sight into words.

use alloc::format;
use alloc::string::String;

use super::Units;
use super::unit::{NEUTRAL_HOSTILE, Order, Unit};
use crate::explain::spell_distance;
use crate::view::json;
use crate::{Explanation, Meters, Seconds, UnitId};

const ABSENT: &str = "there is no such unit";

impl Units {
    pub fn explain_asleep(&self, id: UnitId, is_night: bool) -> Explanation {
        let Some(unit) = self.all.get(&id) else {
            return explanation(false, format!("unit {id} is not asleep"), ABSENT);
        };
        let reason = match () {
            () if unit.asleep => {
                "it is night, and it is an idle Neutral Hostile unit that can sleep".into()
            }
            () if unit.side != NEUTRAL_HOSTILE => {
                format!("it is on side {}, and only Neutral Hostile (12) sleeps", unit.side)
            }
            () if unit.can_sleep == Some(false) => "set_can_sleep has forbidden it to sleep".into(),
            () if !unit.is_able_to_sleep() => format!("its kind, {}, cannot sleep", unit.kind),
            () if !is_night => "it is day".into(),
            () if unit.order != Order::Stop || unit.target.is_some() => business(unit),
            () if self.sleepless => "the map's creep sleep is off".into(),
            () => "it was ordered, hurt or woken in this tick".into(),
        };
        explanation(
            unit.asleep,
            format!("unit {id} is {}", if unit.asleep { "asleep" } else { "awake" }),
            reason,
        )
    }

    pub fn explain_melded(&self, id: UnitId, is_night: bool, time_ms: u64) -> Explanation {
        let Some(unit) = self.all.get(&id) else {
            return explanation(false, format!("unit {id} is not melded"), ABSENT);
        };
        let seconds = |ms: u64| Seconds::from_ms(ms.cast_signed());
        let reason = match (unit.stats.fade_ms.map(seconds), unit.fading_until_ms) {
            (None, _) => format!("its kind, {}, has no meld ability", unit.kind),
            (Some(fade), _) if unit.melded => {
                format!("it is night, and it has stood with no target for its fade of {fade} s")
            }
            (Some(fade), Some(until_ms)) => {
                format!("it is fading, with {} s of {fade} s to go", seconds(until_ms - time_ms))
            }
            _ if !is_night => "it is day".into(),
            _ => business(unit),
        };
        explanation(
            unit.melded,
            format!("unit {id} is {}melded", if unit.melded { "" } else { "not " }),
            reason,
        )
    }

    pub fn explain_sees(&self, side: u8, id: UnitId, is_night: bool) -> Explanation {
        let answer = |holds, reason: &str| {
            explanation(
                holds,
                format!("side {side} {} unit {id}", if holds { "sees" } else { "does not see" }),
                reason,
            )
        };
        let Some(unit) = self.all.get(&id) else { return answer(false, ABSENT) };
        if unit.side == side {
            return answer(false, "it is the side's own, and only enemies are listed as seen");
        }
        let able = self
            .all
            .iter()
            .filter(|(_, seer)| seer.side == side && (seer.stats.true_sight || !unit.melded));
        let Some((seer_id, seer)) =
            able.min_by_key(|(_, seer)| seer.position.apart(unit.position) - seer.sight(is_night))
        else {
            return answer(
                false,
                if unit.melded {
                    "it is melded, and the side has no true sight"
                } else {
                    "the side has no units"
                },
            );
        };
        let (holds, sight) = (seer.sees(unit, is_night), seer.sight(is_night));
        let apart = spell_distance(seer.position.apart(unit.position), sight);
        let (melded, gift) =
            if unit.melded { ("melded and ", ", which has true sight") } else { ("", "") };
        let (relation, phase) =
            (if holds { "within" } else { "past" }, if is_night { "night" } else { "day" });
        let rest = if holds { "" } else { ", and no other comes closer to seeing it" };
        let sight = Meters::from(sight);
        answer(
            holds,
            &format!(
                "it is {melded}{apart} from unit {seer_id}{gift}, {relation} its {phase} sight of {sight}{rest}"
            ),
        )
    }
}

fn explanation(holds: bool, claim: String, reason: impl Into<String>) -> Explanation {
    Explanation { holds, claim, reason: reason.into() }
}

fn business(unit: &Unit) -> String {
    match unit.target {
        Some(target) => format!("it has unit {target} as its target"),
        None => format!("its order is {}", json(unit.order).as_str().unwrap_or_default()),
    }
}
