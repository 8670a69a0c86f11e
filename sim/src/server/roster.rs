//! Things that have an id, a position and a scope, kept in small dense slots.
//!
//! Slots are a cache: a loaded world numbers them otherwise than the one that was saved, so no
//! result may depend on them. Every change goes through a method that keeps the running sums.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::{Deref, Index};

use serde::{Deserialize, Serialize};

use super::columns::{Columns, GROUP, Group};
use crate::Reason;
use crate::hash::{Fields, Hashed, Mix, Sum};
use crate::quantity::{Length, Position};

pub(crate) type Slot = u16;

/// Only things in the same scope can see or hurt one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scope {
    pub world: u32,
    pub interior: u32,
}

/// A command's new scope. A part left out stays as it is.
#[derive(Clone, Copy)]
pub(crate) struct Rescope {
    pub world: Option<u32>,
    pub interior: Option<u32>,
}

impl Rescope {
    pub fn of(self, old: Scope) -> Scope {
        Scope {
            world: self.world.unwrap_or(old.world),
            interior: self.interior.unwrap_or(old.interior),
        }
    }
}

impl Hashed for Scope {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.number(100, self.world);
        fields.number(101, self.interior);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Thing<T> {
    pub id: u32,
    pub scope: Scope,
    /// Its own radius, in place of the usual one.
    pub radius: Option<Length>,
    pub own: T,
}

/// What is particular to one kind of thing.
pub(crate) trait Kind: Hashed {
    /// Why it cannot move by itself.
    fn hindrance(&self) -> Option<Reason> {
        None
    }
}

/// All that a move or an event asks of a thing. These stay in the cache where the things do not.
#[derive(Clone, Copy, Debug, Default)]
struct Tag {
    id: u32,
    is_present: bool,
    hindrance: Option<Reason>,
}

impl<T> Deref for Thing<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.own
    }
}

impl<T: Hashed> Hashed for Thing<T> {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.optional(0, Some(self.id));
        self.own.list(fields);
        self.scope.list(fields);
        fields.optional(102, self.radius.map(|radius| radius.to_bits().cast_unsigned()));
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Roster<T> {
    things: Vec<Option<Thing<T>>>,
    tags: Vec<Tag>,
    /// A vacant slot is at the origin, which adds nothing to a sum.
    positions: Columns,
    /// Where this tick's motion step will put each thing, which is where it is until it is aimed.
    goals: Columns,
    vacant: Vec<Slot>,
    slots: BTreeMap<u32, Slot>,
    /// A guess at the slot by an id's low bits, which saves each move a search of `slots`.
    guesses: Vec<Slot>,
    /// Those that have been aimed in this tick, as often as they were.
    movers: Vec<Slot>,
    sum: Sum,
    /// Positions have a sum of their own, so that a move mixes one word and no more.
    places: Sum,
}

impl<T: Kind> Roster<T> {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Thing<T>> {
        self.things.get(usize::from(slot))?.as_ref()
    }

    #[inline]
    pub fn find(&self, id: impl Into<u32>) -> Option<Slot> {
        let id = id.into();
        let guess = *self.guesses.get(self.guess_at(id))?;
        let tag = self.tags[usize::from(guess)];
        if tag.id == id && tag.is_present { Some(guess) } else { self.slots.get(&id).copied() }
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> u32 {
        self.tags[usize::from(slot)].id
    }

    #[inline]
    pub fn at(&self, slot: Slot) -> Position {
        self.positions.get(slot)
    }

    pub fn place_of(&self, slot: Slot) -> (Scope, Position) {
        (self[slot].scope, self.at(slot))
    }

    #[inline]
    pub fn hindrance(&self, slot: Slot) -> Option<Reason> {
        self.tags[usize::from(slot)].hindrance
    }

    pub fn by_id(&self, id: impl Into<u32>) -> Option<&Thing<T>> {
        self.get(self.find(id)?)
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Thing<T>)> {
        self.slots.values().map(|&slot| (slot, &self[slot]))
    }

    /// The caller has checked that the id is free, and that a slot is.
    pub fn insert(&mut self, id: impl Into<u32>, position: Position, scope: Scope, own: T) -> Slot {
        let thing = Thing { id: id.into(), scope, radius: None, own };
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.things.push(None);
            self.tags.push(Tag::default());
            for columns in [&mut self.positions, &mut self.goals] {
                columns.0.resize(self.things.len().div_ceil(GROUP), Group::default());
            }
            (self.things.len() - 1) as Slot
        });
        self.sum.add(Mix::of(&thing));
        self.slots.insert(thing.id, slot);
        self.remember(thing.id, slot);
        let (id, hindrance) = (thing.id, thing.hindrance());
        self.tags[usize::from(slot)] = Tag { id, is_present: true, hindrance };
        self.place(slot, position);
        self.things[usize::from(slot)] = Some(thing);
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        if let Some(thing) = self.things[usize::from(slot)].take() {
            self.sum.remove(Mix::of(&thing));
            self.place(slot, Position::default());
            self.tags[usize::from(slot)].is_present = false;
            self.slots.remove(&thing.id);
            self.vacant.push(slot);
        }
    }

    pub fn edit<R>(&mut self, slot: Slot, change: impl FnOnce(&mut T) -> R) -> R {
        self.edit_thing(slot, |thing| change(&mut thing.own))
    }

    pub fn set_scope(&mut self, slot: Slot, scope: Scope) {
        self.edit_thing(slot, |thing| thing.scope = scope);
    }

    pub fn set_radius(&mut self, slot: Slot, radius: Option<Length>) {
        self.edit_thing(slot, |thing| thing.radius = radius);
    }

    /// Puts it there at once, and drops a move made earlier in the tick.
    pub fn place(&mut self, slot: Slot, position: Position) {
        self.places.remove(Mix::of_place(self.id(slot), self.at(slot)));
        self.places.add(Mix::of_place(self.id(slot), position));
        self.positions.set(slot, position);
        self.goals.set(slot, position);
    }

    /// Sets its move in this tick's motion step.
    #[inline]
    pub fn aim(&mut self, slot: Slot, goal: Position) {
        self.goals.set(slot, goal);
        self.movers.push(slot);
    }

    /// Aims a thing for each of `orders`, up to one that gives no id and goal, or whose thing is
    /// hindered or not found by a guess. Gives how many.
    #[inline]
    pub fn aim_each<O>(
        &mut self,
        orders: &[O],
        goal_of: impl Fn(&O) -> Option<(u32, Position)>,
    ) -> usize {
        // Slots are noted a batch at a time, which spares each a look at the list's capacity.
        const BATCH: usize = 64;
        let (guesses, tags, goals) = (&self.guesses[..], &self.tags[..], &mut self.goals.0[..]);
        let mut aim = |order| {
            let (id, goal) = goal_of(order)?;
            let slot = *guesses.get(id as usize & guesses.len().checked_sub(1)?)?;
            let (at, tag) = (usize::from(slot), &tags[usize::from(slot)]);
            (tag.id == id && tag.is_present && tag.hindrance.is_none()).then(|| {
                goals[at / GROUP].set(at % GROUP, goal);
                slot
            })
        };
        let (before, mut slots) = (self.movers.len(), [0; BATCH]);
        for orders in orders.chunks(BATCH) {
            let aimed = orders.iter().zip(&mut slots);
            let count = aimed.map_while(|(order, slot)| aim(order).map(|it| *slot = it)).count();
            self.movers.extend_from_slice(&slots[..count]);
            if count < BATCH {
                break;
            }
        }
        self.movers.len() - before
    }

    /// Drops a move made earlier in the tick.
    pub fn stay(&mut self, slot: Slot) {
        self.goals.set(slot, self.at(slot));
    }

    pub fn mover_count(&self) -> usize {
        self.movers.len()
    }

    /// Where each slot is and where it is aimed, if enough move to make it worth a look at all.
    pub(super) fn ways(&self) -> Option<(&[Group], &[Group])> {
        (2 * self.movers.len() > self.goals.0.len()).then_some((&self.positions.0, &self.goals.0))
    }

    /// Makes this tick's moves. Gives those of `wanted` that have moved, or without it all that have,
    /// and where each thing was.
    pub fn make_moves(&mut self, wanted: Option<Vec<Slot>>) -> Vec<(Slot, Position)> {
        let mut movers = core::mem::take(&mut self.movers);
        let wanted = wanted.unwrap_or_else(|| core::mem::take(&mut movers));
        let moved = Vec::from_iter(wanted.into_iter().filter_map(|slot| self.make_move(slot)));
        // A move takes one mix out of the sum and puts one in. When most things move, one mix for
        // each thing is less work.
        if 3 * movers.len() > self.tags.len() {
            self.positions.0.copy_from_slice(&self.goals.0);
            self.places = sum_of_places(&self.tags, &self.positions);
        } else {
            movers.iter().for_each(|&slot| _ = self.make_move(slot));
        }
        movers.clear();
        self.movers = movers;
        moved
    }

    #[inline]
    fn make_move(&mut self, slot: Slot) -> Option<(Slot, Position)> {
        let (from, to) = (self.at(slot), self.goals.get(slot));
        (from != to).then(|| {
            self.place(slot, to);
            (slot, from)
        })
    }

    fn edit_thing<R>(&mut self, slot: Slot, change: impl FnOnce(&mut Thing<T>) -> R) -> R {
        let thing = self.things[usize::from(slot)].as_mut().expect(VACANT);
        self.sum.remove(Mix::of(thing));
        let result = change(thing);
        self.sum.add(Mix::of(thing));
        self.tags[usize::from(slot)].hindrance = thing.hindrance();
        result
    }

    #[inline]
    fn guess_at(&self, id: u32) -> usize {
        id as usize & self.guesses.len().wrapping_sub(1)
    }

    fn remember(&mut self, id: u32, slot: Slot) {
        if self.guesses.len() >= 2 * self.len() {
            let at = self.guess_at(id);
            self.guesses[at] = slot;
            return;
        }
        self.guesses.resize((4 * self.len()).next_power_of_two(), 0);
        for (&id, &slot) in &self.slots {
            let at = self.guess_at(id);
            self.guesses[at] = slot;
        }
    }
}

#[inline(never)]
fn sum_of_places(tags: &[Tag], positions: &Columns) -> Sum {
    let mut sum = Sum::default();
    for (tags, group) in tags.chunks(GROUP).zip(&positions.0) {
        for (lane, tag) in (0..GROUP).zip(tags) {
            sum.add(Mix::of_place(tag.id, group.get(lane)));
        }
    }
    sum
}

const VACANT: &str = "a slot is used only while its thing exists";

impl<T> Index<Slot> for Roster<T> {
    type Output = Thing<T>;

    #[inline]
    fn index(&self, slot: Slot) -> &Thing<T> {
        self.things[usize::from(slot)].as_ref().expect(VACANT)
    }
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        let (things, tags, positions, goals, vacant, slots, guesses, movers, sum, places) =
            Default::default();
        Self { things, tags, positions, goals, vacant, slots, guesses, movers, sum, places }
    }
}

impl<T> Hashed for Roster<T> {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.sum(2, self.sum);
        fields.sum(3, self.places);
    }
}
