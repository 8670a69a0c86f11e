//! The one way in which `live`, `host` and `join` differ: where commands get their ticks.

use std::collections::BTreeMap;

use anyhow::Result;
use daystep_replay::Tick;
use daystep_sim::{Command, Event, World};

use super::console::Console;
use super::hosting::Hosting;
use super::joining::Joining;
use crate::Outcome;

pub enum Role {
    Alone,
    Host(Box<Hosting>),
    Peer(Box<Joining>),
}

pub struct Link {
    pub role: Role,
    /// This machine's commands, by tick. A peer's are with the host instead.
    agenda: BTreeMap<Tick, Vec<Command>>,
}

impl Link {
    pub fn new(role: Role) -> Self {
        Self { role, agenda: BTreeMap::new() }
    }

    pub fn is_peer(&self) -> bool {
        matches!(self.role, Role::Peer(_))
    }

    /// Whether a host still lacks some of its peers.
    pub fn is_waiting(&self) -> bool {
        matches!(&self.role, Role::Host(it) if !it.server.host.has_started())
    }

    /// Whether a peer has had its last tick.
    pub fn is_over(&self) -> bool {
        matches!(&self.role, Role::Peer(it) if it.client.peer.ending().is_some())
    }

    /// How many of this machine's commands wait for `tick`.
    pub fn pending(&self, tick: Tick) -> usize {
        self.agenda.get(&tick).map_or(0, Vec::len)
    }

    /// Has a command run in `tick`, or as soon as it can after the tick `now`.
    pub fn order(&mut self, tick: Option<Tick>, now: Tick, command: Command) -> Result<()> {
        match (&mut self.role, tick) {
            (Role::Peer(it), Some(tick)) => it.client.peer.schedule(tick, &command)?,
            (Role::Peer(it), None) => it.client.peer.submit(&command)?,
            _ => {
                let tick = tick.unwrap_or(0).max(now.saturating_add(1));
                self.agenda.entry(tick).or_default().push(command);
            }
        }
        Ok(())
    }

    /// All the commands of `tick`, the host's before its peers', if it can be played now.
    pub fn take_commands(&mut self, tick: Tick) -> Option<Vec<Command>> {
        let theirs = match &mut self.role {
            Role::Alone => Vec::new(),
            Role::Host(it) if it.server.host.is_ready(it.socket.now_ms()) => {
                it.server.host.take_commands()
            }
            Role::Host(_) => return None,
            Role::Peer(it) => it.client.peer.take_commands()?,
        };
        Some(self.agenda.remove(&tick).into_iter().flatten().chain(theirs).collect())
    }

    pub fn played(&mut self, world: &World, commands: &[Command], events: &[Event]) {
        match &mut self.role {
            Role::Alone => {}
            Role::Host(it) => it.server.host.played(it.socket.now_ms(), world, commands, events),
            Role::Peer(it) => it.client.peer.played(world, events),
        }
    }

    pub fn exchange(&mut self, world: &World, console: &mut Console) {
        match &mut self.role {
            Role::Alone => {}
            Role::Host(it) => it.exchange(world, console),
            Role::Peer(it) => it.exchange(console),
        }
    }

    pub fn finish(self, world: &World, console: &mut Console) -> Result<Outcome> {
        match self.role {
            Role::Alone => Ok(Outcome::Passed),
            Role::Host(it) => Ok(it.finish(world, console)),
            Role::Peer(it) => it.finish(world, console),
        }
    }
}
