//! The unit step. Each stage runs over all units in id order before the next begins.

use alloc::vec::Vec;

use super::Units;
use super::survey::Survey;
use super::unit::{NEUTRAL_HOSTILE, Order, Unit};
use crate::config::RegenType;
use crate::world::Step;
use crate::{Event, Thousandths, UnitId};

/// In thousandths. A drain stops here, since only damage kills.
const LEAST_DRAINED_HP: i64 = 1000;

impl Units {
    pub fn advance(&mut self, is_night: bool, step: &mut Step<'_>) {
        if self.at_rest == Some(is_night) {
            return;
        }
        let mut units = Vec::from_iter(self.all.iter().map(|(&id, unit)| (id, unit.clone())));
        for (_, unit) in &mut units {
            unit.walk(step.time_ms);
            unit.regenerate(is_night, step.config.frame());
        }
        if !is_night {
            units.iter_mut().for_each(|(id, unit)| unit.meet_daylight(*id, &mut step.events));
        }
        choose_targets(&mut units, is_night, &mut step.events);
        if is_night && !self.sleepless {
            units.iter_mut().for_each(|(id, unit)| unit.doze(*id, &mut step.events));
        }
        if is_night {
            units.iter_mut().for_each(|(id, unit)| unit.fade(*id, step));
        }
        let is_waiting =
            units.iter().any(|(_, unit)| unit.leg.is_some() || unit.fading_until_ms.is_some());
        let has_changed = self
            .all
            .replace_values(units.into_iter().map(|(_, unit)| Unit { stirred: false, ..unit }));
        self.at_rest = (!is_waiting && !has_changed).then_some(is_night);
        self.removed.clear();
    }
}

fn choose_targets(units: &mut [(UnitId, Unit)], is_night: bool, events: &mut Vec<Event>) {
    let survey = Survey::new(units.iter().map(|(_, unit)| unit), is_night);
    for at in 0..units.len() {
        let (id, unit) = &units[at];
        let is_seen = |other: usize| {
            unit.sees(&units[other].1, is_night) || survey.is_seen_by(unit.side, &units[other].1)
        };
        let is_kept = |&other: &usize| {
            is_seen(other)
                && (unit.order == Order::Attack
                    || unit.is_within(unit.stats.acquire, &units[other].1))
        };
        let find = |target| units.binary_search_by_key(&target, |&(id, _)| id).ok();
        if unit.target.and_then(find).filter(is_kept).is_some() {
            continue;
        }
        // Without its target, a unit on `attack` is on `stop`.
        let is_alert = matches!(unit.order, Order::Stop | Order::Hold | Order::Attack);
        let looks = is_alert && !unit.asleep && !unit.stats.is_passive;
        let found = looks
            .then(|| survey.nearest_awake_enemy(unit, is_seen))
            .flatten()
            .map(|other| units[other].0);
        let (id, unit) = (*id, &mut units[at].1);
        unit.lose_target();
        if let Some(target) = found {
            unit.target = Some(target);
            events.push(Event::Acquire { unit: id, target });
            unit.unmeld(id, events);
        }
    }
}

impl Unit {
    fn walk(&mut self, time_ms: u64) {
        let Some(leg) = self.leg else { return };
        self.position = leg.from.on_the_way(leg.to, self.stats.speed, time_ms - leg.since_ms);
        if self.position == leg.to {
            (self.order, self.leg) = (Order::Stop, None);
        }
    }

    /// Works in millionths and carries the remainder, so it is exact over time.
    fn regenerate(&mut self, is_night: bool, frame_ms: u64) {
        let applies = match self.stats.regen_type {
            RegenType::Always => true,
            RegenType::Day => !is_night,
            RegenType::Night => is_night,
            RegenType::None | RegenType::Blight => false,
        };
        if applies {
            let now = self.hp.thousandths() * 1000 + i64::from(self.remainder);
            let next = now + self.stats.regen.thousandths() * frame_ms.cast_signed();
            let next =
                next.clamp(now.min(LEAST_DRAINED_HP * 1000), self.stats.hp.thousandths() * 1000);
            (self.hp, self.remainder) =
                (Thousandths::from_thousandths(next / 1000), (next % 1000) as u16);
        }
    }

    fn meet_daylight(&mut self, id: UnitId, events: &mut Vec<Event>) {
        self.wake(id, events);
        self.unmeld(id, events);
        if self.order == Order::Hide {
            self.order = Order::Stop;
        }
    }

    fn doze(&mut self, unit: UnitId, events: &mut Vec<Event>) {
        let is_drowsy = self.side == NEUTRAL_HOSTILE && self.is_able_to_sleep() && !self.stirred;
        if is_drowsy && self.order == Order::Stop && self.target.is_none() && !self.asleep {
            self.asleep = true;
            events.push(Event::Sleep { unit });
        }
    }

    fn fade(&mut self, unit: UnitId, step: &mut Step<'_>) {
        let Some(fade_ms) = self.stats.fade_ms.filter(|_| self.is_idle() && !self.melded) else {
            return;
        };
        if *self.fading_until_ms.get_or_insert(step.time_ms + fade_ms) <= step.time_ms {
            (self.fading_until_ms, self.melded) = (None, true);
            step.events.push(Event::Meld { unit });
        }
    }
}
