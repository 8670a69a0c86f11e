//! What an observer did in a scripted run. An observer cannot go back, so it acts only in a tick
//! that is played for the first time, and its commands are kept for when that tick comes again.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::observer::Observer;
use crate::recording::Author;
use crate::sync::lock;
use crate::{Simulation, Tick};

pub(super) struct Journal<S: Simulation> {
    /// Every playback of the run has the same.
    shared: Arc<Mutex<Shared<S>>>,
    /// All the commands of the tick just played, or none if the observer gave none in it.
    pub commands: Vec<S::Command>,
    pub authors: Vec<Option<Author>>,
}

struct Shared<S: Simulation> {
    observer: Box<dyn Observer<S>>,
    /// The last tick that the observer has seen.
    seen: Tick,
    acts: BTreeMap<Tick, Vec<(S::Command, Author)>>,
}

impl<S: Simulation> Journal<S> {
    pub fn new(observer: Box<dyn Observer<S>>, first_tick: Tick) -> Self {
        let shared = Shared { observer, seen: first_tick, acts: BTreeMap::new() };
        Self { shared: Arc::new(Mutex::new(shared)), commands: Vec::new(), authors: Vec::new() }
    }

    pub fn share(&self) -> Self {
        Self { shared: self.shared.clone(), commands: Vec::new(), authors: Vec::new() }
    }

    /// What has been done so far, in the commands of another type of the same game.
    pub fn convert<T: Simulation>(&self, convert: fn(&S::Command) -> T::Command) -> Journal<T> {
        struct Absent;
        impl<T: Simulation> Observer<T> for Absent {
            fn observe(&mut self, _: &T, _: &[T::Event]) {}
        }
        let journal = Journal::new(Box::new(Absent), Tick::MAX);
        for (&tick, acts) in &lock(&self.shared).acts {
            let acts = acts.iter().map(|(command, author)| (convert(command), author.clone()));
            lock(&journal.shared).acts.insert(tick, acts.collect());
        }
        journal
    }

    pub fn ask<T>(&self, ask: impl FnOnce(&dyn Observer<S>) -> T) -> T {
        ask(&*lock(&self.shared).observer)
    }

    /// Plays the next tick with the observer's commands, and then with `scripted`.
    pub fn tick(&mut self, world: &mut S, scripted: &[S::Command]) -> Vec<S::Event> {
        let (mut shared, tick) = (lock(&self.shared), world.timeline().tick + 1);
        let is_new = tick > shared.seen;
        if is_new && !shared.acts.contains_key(&tick) {
            let acts = shared.observer.act(world);
            shared.acts.extend((!acts.is_empty()).then_some((tick, acts)));
        }
        let acts = shared.acts.get(&tick).into_iter().flatten().cloned();
        (self.commands, self.authors) = acts.map(|(it, author)| (it, Some(author))).unzip();
        if !self.commands.is_empty() {
            self.commands.extend_from_slice(scripted);
            self.authors.resize(self.commands.len(), None);
        }
        // Another playback may replay old ticks meanwhile, but must wait for a new one.
        let first_time = is_new.then_some(shared);
        let events = world.tick(if self.commands.is_empty() { scripted } else { &self.commands });
        if let Some(mut shared) = first_time {
            shared.seen = tick;
            shared.observer.observe(world, &events);
        }
        events
    }
}
