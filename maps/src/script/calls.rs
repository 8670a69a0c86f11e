//! Turns the calls that start-up reaches into a [`Setup`], or says why one cannot be taken.

use std::collections::HashMap;

use daystep_replay::{Expansion, NameCounts, Simulation};
use daystep_sim::{Command, World};

use super::expression::{ALLIANCE_STATES, PASSIVE, Value};
use super::natives::{NO_RULE, Native};
use super::outline::{Outline, Site};
use super::startup::{Reached, Startup};
use crate::binary;
use crate::notes::{Remark, excerpt};
use crate::setup::{Action, Setup, Unit, unit_id};
use crate::sides::{Alliance, Player};
use crate::tables::RANDOM_KIND;

/// A call taken at its time makes every run of the map last until then.
const LATEST_MS: u64 = 3_600_000;

const NOT_KNOWN: &str = "its arguments are not known";

pub enum Refusal {
    /// The call is listed, with this reason.
    Because(String),
    /// It changes a unit that was not taken, which is not worth a line.
    Routine,
    Fatal(Remark),
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self::Because(why.into())
    }
}

pub struct Calls<'a> {
    pub outline: &'a Outline<'a>,
    pub startup: &'a Startup,
    pub names: &'a mut NameCounts,
    pub setup: &'a mut Setup,
    /// The living units by the call that created each: its place, and its share of full hit points.
    pub units: HashMap<usize, (usize, f64)>,
}

impl Calls<'_> {
    /// Takes the call at `index` of those reached. They must come in order of time.
    pub fn take(&mut self, index: usize) -> Result<(), Refusal> {
        use Value::{Boolean, Integer, Player as Side};
        let call = &self.startup.reached[index];
        let site = &self.outline.sites[call.site];
        let alliance =
            |side, other, allied, sight| Action::Alliance(Alliance { side, other, allied, sight });
        let action = match (site.native, call.arguments) {
            (Native::Listed(why), _) => return Err(why.into()),
            (Native::Ability | Native::Mentions(_), _) => return Err(NO_RULE.into()),
            (native, _) if call.time.ms > LATEST_MS && native.is_routine() => {
                return Err(Refusal::Routine);
            }
            _ if call.time.ms > LATEST_MS => return Err("it comes after the first hour".into()),
            (Native::Line, _) => return self.line(site, call),
            (Native::Create, [Side(owner), Integer(kind), x, y]) => {
                return self.create(index, owner, kind.to_be_bytes(), [x, y]);
            }
            (Native::Create, [Side(owner), Value::Unknown, x, y]) if site.is_editors => {
                return self.create(index, owner, *RANDOM_KIND, [x, y]);
            }
            (Native::CreateHauntedMine, [Side(owner), x, y, _]) => {
                return self.create(index, owner, *b"ugol", [x, y]);
            }
            (Native::NoCreepSleep, [Side(side), _, Integer(off), _]) => {
                Action::CreepSleep(side, off == 0)
            }
            (Native::NoCreepSleep, [Side(side), _, Boolean(off), _]) => {
                Action::CreepSleep(side, !off)
            }
            (Native::Research, [Side(side), _, Integer(level), _]) => {
                Action::Ultravision(side, level > 0)
            }
            (Native::Alliance, [Side(side), Side(other), Integer(PASSIVE), Boolean(on)])
            | (Native::Allied, [Side(side), Side(other), Boolean(on), _]) => {
                alliance(side, other, Some(on), None)
            }
            (Native::Alliance, [Side(side), Side(other), _, Boolean(on)])
            | (Native::Sight, [Side(side), Side(other), Boolean(on), _]) => {
                alliance(side, other, None, Some(on))
            }
            (Native::AllianceState, [Side(side), Side(other), Integer(state @ 0..8), _]) => {
                let (_, allied, sight) = ALLIANCE_STATES[state as usize];
                alliance(side, other, Some(allied), Some(sight))
            }
            (native, [Value::Unit(made), ..]) if self.units.contains_key(&made) => {
                self.change_unit(native, made, call.arguments).ok_or(match native {
                    Native::ChangeUnit => "the unit stays as it was created",
                    _ => NOT_KNOWN,
                })?
            }
            (native, _) if native.is_routine() => return Err(Refusal::Routine),
            _ => return Err(NOT_KNOWN.into()),
        };
        self.setup.actions.push((call.time.ms, action));
        Ok(())
    }

    /// A call that is also a line of a script means what it means there.
    fn line(&mut self, site: &Site, call: &Reached) -> Result<(), Refusal> {
        let (start, end) = (self.startup.enabled_span(call.arguments[0], call.time.ms))
            .filter(|&(start, _)| start <= LATEST_MS)
            .ok_or("start-up disables its trigger")?;
        let line = self.outline.speller.call(site.name.text, site.ahead);
        let commands = match World::expand_line(&line, self.names) {
            Some(Ok(Expansion::Commands(commands))) => commands,
            Some(Err(fault)) => return Err((*excerpt(&fault.problem)).into()),
            _ => return Err("it only reads the clock".into()),
        };
        for command in commands {
            let removal = match (&command, end.filter(|&end| end <= LATEST_MS)) {
                (Command::AddTrigger { name, .. }, Some(end)) => {
                    Some((end, Command::RemoveTrigger { name: name.clone() }))
                }
                _ => None,
            };
            let commands = [(start, command)].into_iter().chain(removal);
            self.setup.actions.extend(commands.map(|(ms, command)| (ms, Action::Command(command))));
        }
        Ok(())
    }

    fn create(
        &mut self,
        index: usize,
        owner: Player,
        kind: [u8; 4],
        [x, y]: [Value; 2],
    ) -> Result<(), Refusal> {
        let call = &self.startup.reached[index];
        let position = [x.real().ok_or(NOT_KNOWN)?, y.real().ok_or(NOT_KNOWN)?];
        if call.time.ms > 0 || call.time.is_early {
            return Err("a trigger creates the unit after the start".into());
        }
        if !kind.iter().all(u8::is_ascii_graphic) {
            return Err(NOT_KNOWN.into());
        }
        let mut unit = Unit::new(&binary::id(kind), owner, position).ok_or("it is off the map")?;
        let is_editors = |name: &&str| {
            name.starts_with("gg_unit_")
                && name.len() <= crate::MAX_NAME_BYTES
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let name = self.outline.sites[call.site].result.map(|(_, name)| name);
        unit.name = name.filter(is_editors).map(Into::into);
        self.units.insert(index, (self.setup.create(unit).map_err(Refusal::Fatal)?, 1.0));
        Ok(())
    }

    fn change_unit(
        &mut self,
        native: Native,
        made: usize,
        arguments: [Value; 4],
    ) -> Option<Action> {
        let &mut (at, ref mut share) = self.units.get_mut(&made)?;
        let (unit, [_, second, third, _]) = (unit_id(at), arguments);
        Some(match (native, second, third) {
            (Native::Remove, ..) => {
                self.units.remove(&made);
                Action::Remove(at)
            }
            (Native::State, _, Value::Life(factor)) => {
                *share = Value::Real(*share * factor).real()?.min(1.0);
                Action::hp(at, *share * 100.0)
            }
            (Native::LifePercent, percent, _) => {
                *share = (percent.real()? / 100.0).min(1.0);
                Action::hp(at, *share * 100.0)
            }
            (Native::Level, Value::Integer(level), _) => Action::Level(at, level),
            (Native::Strength, strength, _) => Action::strength(at, strength.real()?),
            (Native::Acquire, range, _) => Action::acquire(at, range.real()?),
            (Native::CanSleep, Value::Boolean(on), _) => {
                Action::Unit(at, Command::SetCanSleep { unit, on })
            }
            (Native::Wake, ..) => Action::Unit(at, Command::WakeUnit { unit }),
            _ => return None,
        })
    }
}
