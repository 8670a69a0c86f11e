//! A variant of a run's commands, and the changes that make one variant from another.

use std::sync::Arc;

use serde_json::Value;

use super::random::Random;
use super::values::Values;
use crate::Tick;

/// A variant has at most this many commands more than the script, so that runs stay quick.
const MAX_ADDED: usize = 200;

#[derive(Clone)]
pub enum Input {
    /// The script's command at this place in its order of play.
    Given(usize),
    /// A flat command.
    New(Arc<Value>),
}

#[derive(Clone, Default)]
pub struct Variant {
    /// In the order of play.
    pub commands: Vec<(Tick, Input)>,
    /// The ticks in which it differs from the variant that it was made from.
    pub changed: Vec<Tick>,
    /// For each kind of event that its run gave, some ticks that had one.
    pub eventful: Vec<Vec<Tick>>,
}

/// What all variants of one run share.
pub struct Mutator<'a> {
    pub values: Values<'a>,
    /// How many commands the script has, and each of them, flat.
    pub given: (usize, &'a (dyn Fn(usize) -> Value + Sync)),
    /// The first and the last tick that are played.
    pub ticks: (Tick, Tick),
}

impl Mutator<'_> {
    /// `parent` with a few changes. `other` may lend it commands.
    pub fn vary(&self, parent: &Variant, other: &Variant, random: &mut Random) -> Variant {
        let mut variant = Variant { changed: Vec::new(), ..parent.clone() };
        for _ in 0..random.few(3) {
            let is_full = variant.commands.len() >= self.given.0 + MAX_ADDED;
            let choice = if variant.commands.is_empty() { 99 } else { random.below(100) };
            match if is_full { 0 } else { choice } {
                0..8 => drop_some(&mut variant, random),
                8..18 => self.repeat(&mut variant, random),
                18..22 => reorder(&mut variant, random),
                22..34 => self.shift(&mut variant, random),
                34..48 => self.change(&mut variant, random),
                48..52 => borrow(&mut variant, other, random),
                _ => self.add(&mut variant, random),
            }
        }
        variant
    }

    /// `script` with commands at random ticks, which know nothing of it.
    pub fn scatter(&self, script: &Variant, random: &mut Random) -> Variant {
        let mut variant = Variant { commands: script.commands.clone(), ..Variant::default() };
        for _ in 0..random.few(6) {
            if let Some(command) = self.values.invent(&[], random) {
                insert(&mut variant, self.any_tick(random), Input::New(command.into()), random);
            }
        }
        variant
    }

    pub fn any_tick(&self, random: &mut Random) -> Tick {
        self.ticks.0 + random.below(self.ticks.1 - self.ticks.0 + 1)
    }

    /// Most often a tick around an event, where each kind of event is as likely as another.
    pub fn likely_tick(&self, variant: &Variant, random: &mut Random) -> Tick {
        let anchor = match random.below(10) {
            0..5 => random.pick(&variant.eventful).and_then(|ticks| random.pick(ticks)),
            5..7 => variant.commands.get(pick(variant, random)).map(|(tick, _)| tick),
            7 => variant.changed.last(),
            _ => None,
        };
        match anchor {
            Some(&tick) => self.within(tick, [-1, 0, 0, 0, 1][random.index(5)]),
            None => self.any_tick(random),
        }
    }

    fn within(&self, tick: Tick, offset: i64) -> Tick {
        tick.saturating_add_signed(offset).clamp(self.ticks.0, self.ticks.1)
    }

    fn flat(&self, input: &Input) -> Value {
        match input {
            Input::Given(place) => (self.given.1)(*place),
            Input::New(flat) => Value::clone(flat),
        }
    }

    /// A few neighbouring commands, which are likely to be about things that can meet.
    fn context(&self, variant: &Variant, random: &mut Random) -> Vec<Value> {
        let mut context = Vec::new();
        for _ in 0..2 {
            let from = pick(variant, random).saturating_sub(random.index(3));
            let neighbours = variant.commands.iter().skip(from).take(3);
            context.extend(neighbours.map(|(_, input)| self.flat(input)));
        }
        context
    }

    /// One new command, or several about the same things, in one tick or soon after one another.
    /// They often come soon after a command that they can follow up.
    fn add(&self, variant: &mut Variant, random: &mut Random) {
        let (mut tick, mut context) =
            (self.likely_tick(variant, random), self.context(variant, random));
        if let Some((before, input)) = variant.commands.get(pick(variant, random))
            && random.percent(40)
        {
            tick = self.within(*before, random.few(3) as i64 - 1);
            context.push(self.flat(input));
        }
        for _ in 0..random.few(3) {
            let Some(command) = self.values.invent(&context, random) else { continue };
            context.push(command.clone());
            insert(variant, tick, Input::New(command.into()), random);
            if random.percent(40) {
                tick = self.within(tick, random.few(4) as i64);
            }
        }
    }

    fn repeat(&self, variant: &mut Variant, random: &mut Random) {
        let (mut tick, input) = variant.commands[pick(variant, random)].clone();
        if random.percent(60) {
            tick = self.likely_tick(variant, random);
        }
        let step = random.below(2) as i64;
        for _ in 0..random.few(2) {
            insert(variant, tick, input.clone(), random);
            tick = self.within(tick, step);
        }
    }

    fn shift(&self, variant: &mut Variant, random: &mut Random) {
        let (from, input) = variant.commands.remove(pick(variant, random));
        variant.changed.push(from);
        let to = match random.below(4) {
            0 => self.within(from, random.few(3) as i64 * [-1, 1][random.index(2)]),
            _ => self.likely_tick(variant, random),
        };
        insert(variant, to, input, random);
    }

    fn change(&self, variant: &mut Variant, random: &mut Random) {
        let (place, context) = (pick(variant, random), self.context(variant, random));
        let (tick, input) = &mut variant.commands[place];
        if let Some(changed) = self.values.change(&self.flat(input), &context, random) {
            *input = Input::New(changed.into());
            variant.changed.push(*tick);
        }
    }
}

/// The place of a command. New ones are few, and are picked as often as all the script's together.
fn pick(variant: &Variant, random: &mut Random) -> usize {
    let all = 0..variant.commands.len();
    let new =
        Vec::from_iter(all.clone().filter(|&at| matches!(variant.commands[at].1, Input::New(_))));
    let new = random.pick(&new).filter(|_| random.percent(50));
    new.copied().unwrap_or_else(|| random.index(all.end))
}

/// Usually after the other commands of its tick, since it may need what they make.
fn insert(variant: &mut Variant, tick: Tick, input: Input, random: &mut Random) {
    let first = variant.commands.partition_point(|&(own, _)| own < tick);
    let end = variant.commands.partition_point(|&(own, _)| own <= tick);
    let place = if random.percent(75) { end } else { first + random.index(end - first + 1) };
    variant.commands.insert(place, (tick, input));
    variant.changed.push(tick);
}

fn drop_some(variant: &mut Variant, random: &mut Random) {
    let from = pick(variant, random);
    let end = variant.commands.len().min(from + random.few(3) as usize);
    variant.changed.push(variant.commands[from].0);
    variant.commands.drain(from..end);
}

/// Swaps a command with one soon after it. Each takes the other's tick.
fn reorder(variant: &mut Variant, random: &mut Random) {
    let one = pick(variant, random);
    let other = (one + random.few(2) as usize).min(variant.commands.len() - 1);
    if let Ok([one, other]) = variant.commands.get_disjoint_mut([one, other]) {
        std::mem::swap(&mut one.1, &mut other.1);
        variant.changed.extend([one.0, other.0]);
    }
}

/// Takes over the commands that were new in `other`.
fn borrow(variant: &mut Variant, other: &Variant, random: &mut Random) {
    for (tick, input) in &other.commands {
        if matches!(input, Input::New(_)) && other.changed.contains(tick) {
            insert(variant, *tick, input.clone(), random);
        }
    }
}
