//! Answers `rejected`. The words come from the types' own documentation, and the state is read as the
//! command found it, part of the way through its tick.

use std::collections::HashMap;

use anyhow::Result;
use daystep_replay::playback::Step;
use daystep_replay::{Tick, flat};
use daystep_sim::{Command, Event, Reason, World};
use schemars::{JsonSchema, schema_for};
use serde_json::{Value, json};

use super::answer::{Answer, Deed, Fact, Rejection, Tense};
use super::blame::{bisect, blame, deed, queued};
use super::past::{Past, Watch};
use super::topic::{self, Topic};
use crate::words::counted;

/// How many of one tick's rejections are explained.
const MAX_EXPLAINED: usize = 8;

pub fn explain(past: &mut Past, until: Tick, name: Option<&str>) -> Result<Answer> {
    let asked = |step: &Step<World>| {
        let all = rejections(step.events).enumerate();
        let asked = all.filter(|(_, (command, _))| name.is_none_or(|name| command.name() == name));
        Vec::from_iter(asked.map(|(count, (command, reason))| (count, command.clone(), reason)))
    };
    let found =
        past.latest(until, |_| (), |(), step| Some(asked(step)).filter(|all| !all.is_empty()))?;
    let Some((tick, found)) = found else {
        let claim = format!("no {} was rejected", name.unwrap_or("command"));
        let reason = format!("ticks {} to {until} have no such rejection", past.first_tick());
        return Ok(Answer { tick: until, claim, reason, ..Answer::default() });
    };
    let replay = Replay::of(past, tick)?;
    let explained = found.iter().take(MAX_EXPLAINED);
    let explained =
        explained.map(|(count, command, reason)| replay.explain(past, *count, command, *reason));
    let rejections: Vec<_> = explained.collect::<Result<_>>()?;
    let (claim, reason) = match &found[..] {
        [(_, command, _)] => {
            (format!("{} was rejected", command.name()), rejections[0].meaning.clone())
        }
        _ => (
            format!("{} were rejected", counted(found.len(), "command")),
            if found.len() > MAX_EXPLAINED {
                format!("the first {MAX_EXPLAINED} follow")
            } else {
                "each follows".into()
            },
        ),
    };
    let (since, tense) = (Some(tick), Tense::At);
    Ok(Answer {
        tick: until,
        holds: true,
        claim,
        reason,
        since,
        tense,
        rejections,
        ..Answer::default()
    })
}

fn rejections(events: &[Event]) -> impl Iterator<Item = (&Command, Reason)> {
    events.iter().filter_map(|event| match event {
        Event::Rejected { command, reason, .. } => Some((&**command, *reason)),
        _ => None,
    })
}

/// One tick, which can be played with only its first few commands.
struct Replay {
    tick: Tick,
    before: World,
    /// The queued ones, then the tick's own.
    commands: Vec<Command>,
    queued: usize,
}

impl Replay {
    fn of(past: &mut Past, tick: Tick) -> Result<Self> {
        let mut before = past.world(tick - 1)?.clone();
        let mut commands = before.take_queued();
        let queued = commands.len();
        commands.extend(past.at(tick, |step| step.commands.to_vec())?);
        Ok(Self { tick, before, commands, queued })
    }

    fn play(&self, count: usize) -> (World, Vec<Event>) {
        let mut world = self.before.clone();
        let events = world.tick(&self.commands[..count]).events;
        (world, events)
    }

    fn deed(&self, past: &mut Past, place: usize) -> Result<Deed> {
        deed(past, self.tick, &self.commands[place], place < self.queued)
    }

    /// `count` rejections came before this one in its tick.
    fn explain(
        &self,
        past: &mut Past,
        count: usize,
        command: &Command,
        reason: Reason,
    ) -> Result<Rejection> {
        let has_come = |played| Ok(rejections(&self.play(played).1).count() > count);
        let place = bisect(0, self.commands.len(), has_come)?.saturating_sub(1);
        // One that found the queue full never ran.
        let is_queued = place < self.queued || self.commands.get(place) != Some(command);
        let (flat, world) = (flat::command(command), self.play(place).0);
        let mut topic = Topic::of(topic::things(&flat));
        topic.widen(&world);
        let mut state = Vec::new();
        for (path, value) in evidence(reason, &flat, &world) {
            state.push(self.trace(past, place, &topic, path, value)?);
        }
        let reason_code = json!(reason);
        Ok(Rejection {
            deed: deed(past, self.tick, command, is_queued)?,
            meaning: description::<Reason>(|variant| variant["const"] == reason_code),
            usage: description::<Command>(|variant| {
                variant["properties"]["cmd"]["const"] == flat["cmd"]
            }),
            earlier: self.earlier(past, place, reason, &flat)?,
            reason: reason_code,
            state,
        })
    }

    /// Finds how `path` came to have `value` for the command at `place`.
    fn trace(
        &self,
        past: &mut Past,
        place: usize,
        topic: &Topic,
        path: String,
        value: Value,
    ) -> Result<Fact> {
        let read = |world: &World| world.view(&path).unwrap_or_default();
        let watch = Watch { read: &read, tells: &|_| false };
        let is_so = |played| read(&self.play(played).0) == value;
        let (since, cause) = if !is_so(0) {
            let played = bisect(0, place, |played| Ok(is_so(played)))?;
            (Some(self.tick), Some(self.deed(past, played - 1)?))
        } else if let Some(tick) = past.last_change(self.tick - 1, &watch)? {
            (Some(tick), blame(past, tick..=tick, &watch, topic)?)
        } else {
            (None, None)
        };
        // The rest of the tick, which no command sees, may have changed it.
        let value = if is_so(0) { read(&self.before) } else { value };
        Ok(Fact { path, value, since, cause })
    }

    /// For a cause, a seat or an id, the latest command about it that applied.
    fn earlier(
        &self,
        past: &mut Past,
        place: usize,
        reason: Reason,
        command: &Value,
    ) -> Result<Option<Deed>> {
        let keys: &[&str] = match reason {
            Reason::SeatTaken => &["vehicle", "seat"],
            Reason::Exists | Reason::UnknownCause | Reason::NotShown | Reason::OtherScope
                if command.get("cause").is_some() =>
            {
                &["cause"]
            }
            Reason::Exists => &["cmd", "player", "vehicle", "pickup", "unit", "name"],
            _ => return Ok(None),
        };
        let is_alike = |own: &Value| keys.iter().all(|key| own[key] == command[key]);
        let latest =
            |commands: &[Command], events: &[Event]| last_applied(commands, events, is_alike);
        if let Some(place) = latest(&self.commands[..place], &self.play(place).1) {
            return self.deed(past, place).map(Some);
        }
        let found = past.latest(self.tick - 1, queued, |queued, step| {
            let commands = [&queued, step.commands].concat();
            latest(&commands, step.events).map(|at| (commands[at].clone(), at < queued.len()))
        })?;
        found.map(|(tick, (command, is_queued))| deed(past, tick, &command, is_queued)).transpose()
    }
}

/// The place of the last of a tick's commands that is wanted and was not rejected.
fn last_applied(
    commands: &[Command],
    events: &[Event],
    is_wanted: impl Fn(&Value) -> bool,
) -> Option<usize> {
    let mut refusals = HashMap::<_, usize>::new();
    for refused in rejections(events).map(|(command, _)| flat::command(command)) {
        *refusals.entry(refused).or_default() += 1;
    }
    commands.iter().map(flat::command).rposition(|command| match refusals.get_mut(&command) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => is_wanted(&command),
    })
}

/// The view paths that bear on a rejection, with their values.
fn evidence(reason: Reason, command: &Value, world: &World) -> Vec<(String, Value)> {
    let of_things = |fields: &[&str]| {
        let paths = topic::things(command).flat_map(|(table, id)| {
            fields.iter().map(move |field| format!("{table}.{id}.{field}"))
        });
        paths.collect()
    };
    let named = |table| vec![format!("{table}.{}", command["name"].as_str().unwrap_or_default())];
    let (paths, is_telling): (Vec<String>, fn(&Value) -> bool) = match reason {
        Reason::Dead => (of_things(&["dead"]), |dead| *dead == true),
        Reason::Seated | Reason::NotSeated => (of_things(&["vehicle"]), |_| true),
        Reason::OtherScope => (of_things(&["world", "interior"]), |_| true),
        Reason::UnknownPlayer => (of_things(&["generation"]), Value::is_null),
        Reason::NotSpawned => (of_things(&["x"]), Value::is_null),
        Reason::UnknownVehicle | Reason::UnknownPickup => (of_things(&["world"]), Value::is_null),
        Reason::UnknownUnit => (of_things(&["hp"]), Value::is_null),
        Reason::UnknownTrigger => (named("triggers"), |_| true),
        Reason::UnknownTimer => (named("timers"), |_| true),
        Reason::CheatsOff => (vec!["state.day.cheats".into()], |_| true),
        Reason::NotRealtime => (vec!["clock.mode".into()], |_| true),
        Reason::NotVisible => {
            let side = world.view(&format!("units.{}.side", command["unit"])).unwrap_or_default();
            (vec![format!("sides.{side}.sees")], |_| true)
        }
        Reason::Daytime => (vec!["day.night".into()], |_| true),
        _ => (Vec::new(), |_| true),
    };
    let read =
        |path: String| Some((world.view(&path).ok()?, path)).filter(|(value, _)| is_telling(value));
    paths.into_iter().filter_map(read).map(|(value, path)| (path, value)).collect()
}

/// The documentation of one variant of an enum, on one line.
fn description<T: JsonSchema>(is_wanted: impl Fn(&Value) -> bool) -> String {
    let schema = schema_for!(T).to_value();
    let variant =
        schema["oneOf"].as_array().into_iter().flatten().find(|variant| is_wanted(variant));
    variant
        .and_then(|variant| variant["description"].as_str())
        .unwrap_or_default()
        .replace('\n', " ")
}
