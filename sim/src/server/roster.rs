//! Things that have an id, a position and a scope, kept in small dense slots.
//!
//! Slots are a cache: a loaded world numbers them otherwise than the one that was saved, so no
//! result may depend on them. Every change goes through a method that keeps the running sums.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::{Deref, Index};

use serde::{Deserialize, Serialize};

use crate::hash::{Fields, Hashed, Mix, Sum};
use crate::quantity::{Length, Position};

pub(super) type Slot = u16;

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
pub(super) struct Thing<T> {
    pub id: u32,
    pub position: Position,
    pub scope: Scope,
    /// Its own radius, in place of the usual one.
    pub radius: Option<Length>,
    /// Where this tick's motion step will put it.
    goal: Option<Position>,
    pub own: T,
}

impl<T> Thing<T> {
    #[inline]
    pub fn place(&self) -> (Scope, Position) {
        (self.scope, self.position)
    }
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
pub(super) struct Roster<T> {
    things: Vec<Option<Thing<T>>>,
    /// By slot. Each event needs two, and these stay in the cache where the things do not.
    ids: Vec<u32>,
    vacant: Vec<Slot>,
    slots: BTreeMap<u32, Slot>,
    /// A guess at the slot by an id's low bits, which saves each move a search of `slots`.
    guesses: Vec<Slot>,
    movers: Vec<Slot>,
    sum: Sum,
    /// Positions have a sum of their own, so that a move mixes one word and no more.
    places: Sum,
}

impl<T: Hashed> Roster<T> {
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
        if self.get(guess).is_some_and(|thing| thing.id == id) {
            Some(guess)
        } else {
            self.slots.get(&id).copied()
        }
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> u32 {
        self.ids[usize::from(slot)]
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
        let thing = Thing { id: id.into(), position, scope, radius: None, goal: None, own };
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.things.push(None);
            self.ids.push(0);
            (self.things.len() - 1) as Slot
        });
        self.sum.add(Mix::of(&thing));
        self.places.add(Mix::of_place(thing.id, position));
        self.slots.insert(thing.id, slot);
        self.remember(thing.id, slot);
        self.ids[usize::from(slot)] = thing.id;
        self.things[usize::from(slot)] = Some(thing);
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        if let Some(thing) = self.things[usize::from(slot)].take() {
            self.sum.remove(Mix::of(&thing));
            self.places.remove(Mix::of_place(thing.id, thing.position));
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

    /// Puts it there at once, and drops a move made earlier in the tick. Gives where it was.
    #[inline]
    pub fn place(&mut self, slot: Slot, position: Position) -> Position {
        let thing = occupant(&mut self.things, slot);
        thing.goal = None;
        self.places.remove(Mix::of_place(thing.id, thing.position));
        self.places.add(Mix::of_place(thing.id, position));
        core::mem::replace(&mut thing.position, position)
    }

    /// Sets its move in this tick's motion step.
    #[inline]
    pub fn aim(&mut self, slot: Slot, goal: Position) {
        if occupant(&mut self.things, slot).goal.replace(goal).is_none() {
            self.movers.push(slot);
        }
    }

    /// Drops a move made earlier in the tick.
    pub fn stay(&mut self, slot: Slot) {
        occupant(&mut self.things, slot).goal = None;
    }

    pub fn mover_count(&self) -> usize {
        self.movers.len()
    }

    /// Makes one more of this tick's moves. Gives the slot, and where the thing was.
    #[inline]
    pub fn next_move(&mut self) -> Option<(Slot, Position)> {
        loop {
            let slot = self.movers.pop()?;
            if let Some(goal) = self.get(slot).and_then(|thing| thing.goal) {
                return Some((slot, self.place(slot, goal)));
            }
        }
    }

    fn edit_thing<R>(&mut self, slot: Slot, change: impl FnOnce(&mut Thing<T>) -> R) -> R {
        let thing = occupant(&mut self.things, slot);
        self.sum.remove(Mix::of(thing));
        let result = change(thing);
        self.sum.add(Mix::of(thing));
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

const VACANT: &str = "a slot is used only while its thing exists";

#[inline]
fn occupant<T>(things: &mut [Option<Thing<T>>], slot: Slot) -> &mut Thing<T> {
    things[usize::from(slot)].as_mut().expect(VACANT)
}

impl<T> Index<Slot> for Roster<T> {
    type Output = Thing<T>;

    #[inline]
    fn index(&self, slot: Slot) -> &Thing<T> {
        self.things[usize::from(slot)].as_ref().expect(VACANT)
    }
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        let (things, ids, vacant, slots, guesses, movers, sum, places) = Default::default();
        Self { things, ids, vacant, slots, guesses, movers, sum, places }
    }
}

impl<T> Hashed for Roster<T> {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.sum(2, self.sum);
        fields.sum(3, self.places);
    }
}
