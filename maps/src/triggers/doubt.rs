//! What is uncertain, and why. When an unknown decides whether some code runs, all that the code
//! could change is uncertain from then on, whichever way the guess went.

use std::sync::Arc;

use super::effect::{Effect, Part};
use super::state::Engine;
use super::state::doubts::Doubted;
use super::state::objects::{Job, TIME_OF_DAY, Thread};
use super::suspicion::HERE;
use super::value::{ANY, Data, Doubt, TIMER, TRIGGER, Value};

impl Engine {
    /// The doubt on the answer of a native that daystep cannot answer.
    pub fn unknown(&mut self, name: &Arc<str>) -> Doubt {
        let is_of_library =
            name.starts_with("bj_") || !self.script.has_library && name.ends_with("BJ");
        Some(self.cause(name, false, |place| match is_of_library {
            true => format!(
                "{place} needs {name}. Put the game's Blizzard.j and common.j in the --data folder"
            ),
            false => format!(
                "{place} depends on {name}, whose answer daystep cannot know. Supply it with \
                 `config script.answers.{name}=VALUE`"
            ),
        }))
    }

    /// The doubt on a value that a table should have given.
    pub fn guess(&mut self, id: &str, file: &str) -> u32 {
        self.cause(&id.into(), true, |place| {
            format!(
                "{place} depends on a guess at {id}. Put the game's {file} in the --data folder"
            )
        })
    }

    /// For a native that changes a part in a way that the world has no rule for.
    pub fn lacks_rule(&mut self, name: &str, part: Part) {
        let is_of_library = !self.script.has_library && name.ends_with("BJ");
        let advice =
            if is_of_library { " without the game's Blizzard.j in the --data folder" } else { "" };
        let cause = self.cause(&name.into(), false, |place| {
            format!(
                "{place} calls {name}, which daystep cannot play{advice}. To pass it over, write \
                 `config script.answers.{name}=null`"
            )
        });
        self.doubt(part, cause);
    }

    /// For a call that may give one of these events in the game, though it gives none here.
    pub fn withhold(&mut self, name: &Arc<str>, events: &[i32]) {
        self.spend(self.agenda.listeners.len() / 8);
        if self.agenda.listeners.keys().any(|(event, _)| events.contains(event)) {
            let cause = self.cause(name, false, |place| {
                format!(
                    "{place} calls {name}, which may set a trigger off. To pass it over, write \
                     `config script.answers.{name}=null`"
                )
            });
            self.suspect_listeners(|_, event, _| events.contains(&event).then_some(cause));
        }
    }

    fn cause(
        &mut self,
        name: &Arc<str>,
        is_guess: bool,
        say: impl FnOnce(String) -> String,
    ) -> u32 {
        let key = (self.site(), name.clone());
        self.doubts.numbers.get(&key).copied().unwrap_or_else(|| {
            let number = self.doubts.causes.len() as u32;
            self.doubts.causes.push((say(self.place()), is_guess));
            self.doubts.numbers.insert(key, number);
            number
        })
    }

    pub fn doubt_of(&self, value: &Value) -> Doubt {
        match value.data {
            Data::Handle(handle) => {
                value.doubt.or_else(|| self.doubts.objects.get(&handle).copied())
            }
            _ => value.doubt,
        }
    }

    /// The running native's answer depends on these parts.
    pub fn consult(&mut self, parts: &[Part]) {
        self.taint = self.taint.or_else(|| self.doubts.of(parts));
    }

    pub fn doubt(&mut self, part: Part, cause: u32) {
        if self.doubts.parts.contains_key(&part) {
            return;
        }
        let reason = &self.doubts.causes[cause as usize].0;
        let is_told = self.doubts.parts.values().any(|it| it.cause == cause);
        self.warn(match is_told {
            true => format!("{} is uncertain too, for the same cause", part.name()),
            false => format!("{} is uncertain from here: {reason}", part.name()),
        });
        self.doubts
            .parts
            .insert(part, Doubted { tick: self.tick, units_made: self.units.made, cause });
        self.suspect_listeners(|engine, event, source| engine.doubts.behind(event, source));
    }

    /// Suspects the triggers that wait for an event on which there is a doubt.
    pub fn suspect_listeners(&mut self, doubt_on: impl Fn(&Self, i32, u32) -> Doubt) {
        let mut all = Vec::new();
        for (&(event, source), listeners) in &self.agenda.listeners {
            let Some(cause) = doubt_on(self, event, source) else { continue };
            all.extend(listeners.iter().map(|it| (it.trigger, cause)));
        }
        if let Some(cause) = doubt_on(self, TIME_OF_DAY, 0) {
            all.extend(self.agenda.times.values().map(|&it| (it, cause)));
        }
        all.sort_unstable();
        all.into_iter().for_each(|(trigger, cause)| self.expose(&trigger.into(), ANY, cause));
    }

    /// For a script that cannot go on from `tick`. All that its waiting code could change is uncertain.
    pub fn abandon(&mut self, tick: u64, reason: String) {
        let advice =
            ". To check the world as it plays without them, write `config script.name=\"\"`";
        let cause = self.doubts.causes.len() as u32;
        self.doubts.causes.push((reason.clone() + advice, false));
        self.suspect_listeners(|_, _, _| Some(cause));
        self.suspect_jobs(cause);
        (self.tick, self.is_stopped) = (tick, true);
        self.warnings.clear();
        if !self.has_started {
            self.doubt_all(cause);
        }
        self.warn(format!("{reason}. All that they could change is uncertain"));
    }

    /// For a map that is left alone. Stops its script if that takes no certainty from the clock.
    pub fn retire(&mut self, cause: u32) {
        let flow = self.lua.as_ref().map(|it| (it.flow.clone(), it.followed.clone()));
        let (doubts, globals, told) =
            (self.doubts.clone(), self.globals.clone(), self.warnings.len());
        Part::ALL.into_iter().filter(|&it| it != Part::Clock).for_each(|it| self.doubt(it, cause));
        self.suspect_listeners(|_, event, _| (event == TIME_OF_DAY).then_some(cause));
        self.suspect_jobs(cause);
        self.warnings.truncate(told);
        if doubts.of(&[Part::Clock]) == self.doubts.of(&[Part::Clock]) {
            let (seconds, why) =
                (self.now_us / 1_000_000, "all that they could still change is uncertain");
            self.warn(format!(
                "the triggers are heavy, and were not played past {seconds}s, since {why}"
            ));
            self.is_stopped = true;
        } else {
            (self.doubts, self.globals) = (doubts, globals);
            self.lua.iter_mut().zip(flow).for_each(|(lua, old)| (lua.flow, lua.followed) = old);
        }
    }

    fn suspect_jobs(&mut self, cause: u32) {
        let jobs = std::mem::take(&mut self.agenda.jobs);
        for job in jobs.values() {
            match job {
                Job::Expire(timer) => self.expose(&(*timer).into(), ANY, cause),
                Job::Fire(context, _) => self.expose(&context.trigger.into(), ANY, cause),
                Job::Resume(Thread::Jass(thread), context) => {
                    self.context = context.clone();
                    self.suspect_thread(&mut thread.clone(), cause);
                }
                Job::Resume(..) => self.doubt_effect(Effect::Runs, cause),
                Job::Kill(_) => self.doubt(Part::Removal, cause),
                Job::Decay(_) => {}
            }
        }
        (self.agenda.jobs, self.context) = (jobs, Default::default());
    }

    /// For a script that does not run: all that it could change is uncertain.
    pub fn doubt_all(&mut self, cause: u32) {
        let (tick, units_made) = (self.tick, self.units.made);
        for &part in if self.script.name.is_empty() { &Part::ALL } else { &self.script.parts[..] } {
            self.doubts.parts.entry(part).or_insert(Doubted { tick, units_made, cause });
        }
    }

    /// For a native that was called under a doubt.
    pub fn doubt_call(&mut self, effect: Effect, values: &[Value], cause: u32) {
        match effect {
            Effect::Edits(kinds) => {
                let here = if kinds & (TRIGGER | TIMER) == 0 { HERE } else { 0 };
                values.iter().for_each(|value| self.expose(value, kinds | here, cause));
            }
            Effect::Runs if values.iter().all(|it| it.doubt.is_none()) => {}
            Effect::Notes(_) => {}
            _ => self.doubt_effect(effect, cause),
        }
        if effect.may_fire() && values.iter().any(|it| it.doubt.is_some()) {
            self.settle(None);
        }
    }

    /// For a native that might have been called, with any arguments.
    pub fn doubt_effect(&mut self, effect: Effect, cause: u32) {
        match effect {
            Effect::Changes(part) => self.doubt(part, cause),
            Effect::Hurts => {
                self.doubt(Part::Health, cause);
                // The editor hurts a unit by a share of its life, which kills nobody whatever the tables say.
                if !self.doubts.causes[cause as usize].1 {
                    self.doubt(Part::Removal, cause);
                }
            }
            Effect::Runs => self.script.clone().parts.iter().for_each(|&it| self.doubt(it, cause)),
            Effect::Notes(property) if !self.doubts.properties.contains_key(property) => {
                self.doubts.properties.insert(property, cause);
                self.suspect_listeners(|engine, event, source| engine.doubts.behind(event, source));
            }
            _ => {}
        }
    }
}
