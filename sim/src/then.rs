//! The queue in which the commands of a trigger or a timer wait for the next tick.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::command::has_then;
use crate::hash::{Fields, Hashed, digest_of};
use crate::invariant::{Invalid, ensure};
use crate::system::System;
use crate::{Command, Config, Event, Reason, Then};

const MAX_QUEUED: usize = 65_536;

/// What the next tick runs before its own commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Queue(Vec<Command>);

impl Queue {
    /// Queues what fits, and rejects the rest.
    pub fn push(&mut self, then: &Then, events: &mut Vec<Event>) {
        let (fitting, rest) =
            then.commands().split_at(then.commands().len().min(MAX_QUEUED - self.0.len()));
        self.0.extend_from_slice(fitting);
        events.extend(rest.iter().map(|command| Event::rejected(command, Reason::Full)));
    }

    pub fn commands(&self) -> &[Command] {
        &self.0
    }

    pub fn take(&mut self) -> Vec<Command> {
        core::mem::take(&mut self.0)
    }
}

impl System for Queue {
    type Stored = Self;

    fn new(_: &Config) -> Self {
        Self::default()
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(stored: Self, _: &Config, _: u64) -> Result<Self, Invalid> {
        ensure(stored.0.len() <= MAX_QUEUED, "more than 65,536 commands are queued")?;
        ensure(!stored.0.iter().any(has_then), "a queued command has a `then` of its own")?;
        Ok(stored)
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Queue {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.digest(1, digest_of(&self.0));
    }
}
