//! Commands that a trigger or timer runs later, and the queue in which they wait for a tick.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::hash::{Fields, Hashed, digest_of};
use crate::state::{InvalidState, ensure};
use crate::system::System;
use crate::{Command, Config, Event, InvalidValue, Reason, World};

const MAX_THEN: usize = 64;
const MAX_QUEUED: usize = 65_536;

/// Up to 64 commands, none with a `then` of its own.
///
/// Make one from a `Vec` with `try_into`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<Command>")]
pub struct Then(Vec<Command>);

impl Then {
    /// The commands, in order.
    pub fn commands(&self) -> &[Command] {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<Vec<Command>> for Then {
    type Error = InvalidValue;

    fn try_from(commands: Vec<Command>) -> Result<Self, InvalidValue> {
        if commands.len() > MAX_THEN {
            Err(InvalidValue("a `then` is limited to 64 commands"))
        } else if commands.iter().any(has_then) {
            Err(InvalidValue("a command in a `then` cannot have a `then` of its own"))
        } else {
            Ok(Self(commands))
        }
    }
}

fn has_then(command: &Command) -> bool {
    matches!(command, Command::AddTrigger { then, .. } | Command::StartTimer { then, .. } if !then.is_empty())
}

/// What the next tick runs before its own commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Queue(Vec<Command>);

impl Queue {
    /// Queues what fits, and rejects the rest.
    pub fn push(&mut self, then: &Then, events: &mut Vec<Event>) {
        let (fitting, rest) = then.0.split_at(then.0.len().min(MAX_QUEUED - self.0.len()));
        self.0.extend_from_slice(fitting);
        events.extend(rest.iter().map(|command| Event::rejected(command, Reason::Full)));
    }

    pub fn take(&mut self) -> Vec<Command> {
        core::mem::take(&mut self.0)
    }
}

impl World {
    /// The `then` commands that the next tick will run before its own.
    pub fn queued(&self) -> &[Command] {
        &self.systems.then.0
    }

    /// Takes the [queued](Self::queued) commands out, for a tool that asks what the next tick would
    /// do without some of them. No recording can hold this change.
    pub fn take_queued(&mut self) -> Vec<Command> {
        let queued = self.systems.then.take();
        self.rehash();
        queued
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

    fn restore(stored: Self, _: &Config, _: u64) -> Result<Self, InvalidState> {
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
