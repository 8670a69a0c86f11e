//! Which uncertain parts, and which guessed values, a check's path or event depends on.

use daystep_sim::config::RegenType;
use daystep_sim::{Order, UnitId, UnitView, World};
use serde_json::Value;

use super::effect::Part::{self, *};
use super::state::Engine;
use crate::placed::FIRST_UNIT;
use crate::tables::RANDOM_KIND;

/// What decides whom a unit takes as its target, and so whether it sleeps or melds.
const BEHAVIOUR: &[Part] = &[Clock, Sides, Creation, Removal, Places, Sight, Sleep];
const SEEING: &[Part] = &[Clock, Sides, Creation, Removal, Places, Sight, Fog];
const SEEING_COLUMNS: &[&str] = &["sight", "nsight", "abilList", "code"];
const TARGET_COLUMNS: &[&str] = &["acquire", "sight", "nsight", "abilList", "code"];
const ALL_COLUMNS: &[&str] =
    &["HP", "regenHP", "canSleep", "acquire", "sight", "nsight", "abilList", "code"];

impl Engine {
    pub fn path_doubt(&self, world: &World, path: &str) -> Option<String> {
        let mut steps = path.split('.');
        let [head, id, field] = [(); 3].map(|()| steps.next().unwrap_or("*"));
        match (head, id, field) {
            ("day", "dawn_ms" | "dusk_ms" | "span_ms", _) | ("sides", _, "name") => None,
            ("day" | "hud" | "triggers", ..) => self.part_doubt(world, &[Clock]),
            ("light", ..) => self.part_doubt(world, &[Clock, Light]).or_else(|| {
                let path = self.lacking_model.as_ref()?;
                Some(format!(
                    "a fixed light stands in for {path}. Put that model in the --data folder"
                ))
            }),
            ("sides", _, "allies" | "shares_sight") => self.part_doubt(world, &[Sides]),
            ("sides", _, "ultravision" | "research") => self.part_doubt(world, &[Sight]),
            ("sides", ..) => (self.part_doubt(world, SEEING)).or_else(|| {
                world.units().find_map(|unit| self.guessed(world, &unit, SEEING_COLUMNS))
            }),
            ("units", ..) => self.unit_doubt(world, id.parse().ok(), field),
            ("" | "*" | "state", ..) => self.unit_doubt(world, None, "*"),
            // No script bears on the rest. A hash says what daystep played, and nothing of the real game.
            _ => None,
        }
    }

    pub fn event_doubt(&self, world: &World, pattern: &Value) -> Option<String> {
        let unit = pattern["unit"].as_u64().and_then(|id| id.try_into().ok());
        match pattern["event"].as_str() {
            Some("dawn" | "dusk" | "trigger") => self.part_doubt(world, &[Clock]),
            Some(name) if name.starts_with("false_time") => self.part_doubt(world, &[Clock]),
            Some("sleep" | "wake") => self.unit_doubt(world, unit, "asleep"),
            Some("meld" | "unmeld") => self.unit_doubt(world, unit, "meld"),
            Some("acquire") => self.unit_doubt(world, unit, "target"),
            Some("unit_death") => self.unit_doubt(world, unit, "hp"),
            Some(_) => None,
            None => self.unit_doubt(world, None, "*"),
        }
    }

    fn unit_doubt(&self, world: &World, id: Option<u32>, field: &str) -> Option<String> {
        let (parts, columns): (&[Part], &[&str]) = match field {
            "kind" | "name" | "side" | "stand_in" => (&[], &[]),
            "x" | "y" | "order" => (&[Places], &["spd"]),
            "hp" => (&[Health], &["HP", "regenHP"]),
            "max_hp" => (&[Health], &["HP"]),
            "acquire" => (&[Sight], &["acquire"]),
            "sight" | "detection" => (&[Clock, Sight], SEEING_COLUMNS),
            "invisible" | "abilities" => (&[Sight], &["abilList", "code"]),
            "can_sleep" => (&[Sleep], &["canSleep"]),
            "asleep" => (BEHAVIOUR, &["canSleep", "acquire", "nsight"]),
            "meld" => (BEHAVIOUR, &["abilList", "code"]),
            "target" => (SEEING, TARGET_COLUMNS),
            _ => (&Part::ALL, ALL_COLUMNS),
        };
        let is_older = |made| id.is_some_and(|id| id < FIRST_UNIT + made);
        let is_sure = self.doubts.parts.get(&Creation).is_none_or(|it| is_older(it.units_made));
        let of_unit = |unit: UnitView<'_>| {
            let by_day = matches!(
                world.config().kinds[unit.kind].regen_type,
                RegenType::Day | RegenType::Night
            );
            match field {
                "asleep" if unit.side != self.neutral_hostile() => None,
                "x" | "y" | "order" if unit.order != Order::Move => None,
                "hp" if by_day && self.doubts.parts.contains_key(&Clock) => {
                    self.part_doubt(world, &[Clock])
                }
                _ => self.guessed(world, &unit, columns),
            }
        };
        (self.part_doubt(world, parts))
            .or_else(|| {
                self.part_doubt(world, if is_sure { &[Removal] } else { &[Creation, Removal] })
            })
            .or_else(|| match id.filter(|_| field != "target") {
                Some(id) => world.unit(UnitId(id)).and_then(of_unit),
                None => world.units().find_map(of_unit),
            })
    }

    fn part_doubt(&self, world: &World, parts: &[Part]) -> Option<String> {
        let doubted = parts.iter().filter_map(|part| self.doubts.parts.get(part));
        let first = doubted.min_by_key(|it| it.tick).filter(|it| it.tick <= world.current_tick());
        first.map(|it| self.doubts.causes[it.cause as usize].0.clone())
    }

    fn guessed(&self, world: &World, unit: &UnitView<'_>, columns: &[&str]) -> Option<String> {
        let (file, id, kind) =
            (self.lacking_table(world.config(), unit.kind, columns)?, unit.id, unit.kind);
        Some(match &**kind {
            RANDOM_KIND => format!(
                "unit {id} is a stand-in, since the game draws its kind at random, or the {file} in \
                 the --data folder lacks it"
            ),
            _ => format!(
                "the values of unit {id}, a {kind}, are guessed. Put the game's {file} in a folder, \
                 and name that with --data"
            ),
        })
    }

    /// The table that would have given a kind one of these columns.
    pub fn lacking_table(
        &self,
        config: &daystep_sim::Config,
        kind: &str,
        columns: &[&str],
    ) -> Option<&'static str> {
        let is_stand_in = config.kinds.get(kind)?.stand_in;
        match self.script.kinds.get(kind) {
            // A scenario may have given the real values since.
            Some(facts) if facts.lacks_base && !is_stand_in => None,
            Some(facts) => facts.guessed.iter().find(|(it, _)| columns.contains(it)).map(|it| it.1),
            None => (is_stand_in && !columns.is_empty()).then_some("UnitBalance.slk"),
        }
    }
}
