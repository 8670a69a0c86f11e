//! A peer's own commands on their way to the host: as far ahead of their ticks as the host's
//! limits allow, so that a script of any length can be played.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

use super::Refusal;
use super::allowance::Allowance;
use super::limits::{self, BACKLOG_BYTES, BYTES_PER_SECOND, PEER_MESSAGE_BYTES};
use super::wire::{self, Outbox, ToHost};
use crate::Tick;

pub(super) struct Feed {
    unsent: BTreeMap<Tick, VecDeque<Vec<u8>>>,
    /// The weight of the commands that wait at the host, by tick.
    waiting: BTreeMap<Tick, usize>,
    waiting_weight: usize,
    sent_through: Option<Tick>,
    allowance: Allowance,
}

impl Feed {
    pub fn new() -> Self {
        Self {
            unsent: BTreeMap::new(),
            waiting: BTreeMap::new(),
            waiting_weight: 0,
            sent_through: None,
            allowance: Allowance::new(BYTES_PER_SECOND / 2, PEER_MESSAGE_BYTES),
        }
    }

    pub fn push(&mut self, tick: Tick, command: &impl Serialize) -> Result<(), Refusal> {
        let message = wire::pack(&ToHost::Command(tick, command));
        if message.len() > PEER_MESSAGE_BYTES {
            return Err(Refusal::TooLarge);
        }
        self.unsent.entry(tick).or_default().push_back(message);
        Ok(())
    }

    /// Sends what the limits allow now that `played` is over, and says how far that reaches.
    pub fn send(&mut self, now_ms: u64, played: Tick, outbox: &mut Outbox) {
        while let Some(over) = self.waiting.first_entry().filter(|entry| *entry.key() <= played) {
            self.waiting_weight -= over.remove();
        }
        let reach = self.send_commands(now_ms, played.saturating_add(1), outbox);
        if self.sent_through < Some(reach) {
            self.sent_through = Some(reach);
            outbox.push(&wire::pack(&ToHost::<()>::SentThrough(reach)));
        }
    }

    /// Gives the last tick for which the host need wait no longer.
    fn send_commands(&mut self, now_ms: u64, next: Tick, outbox: &mut Outbox) -> Tick {
        while let Some(mut entry) = self.unsent.first_entry() {
            let tick = *entry.key();
            // Commands for the far future leave room for those that are due.
            let room = if tick <= next { BACKLOG_BYTES * 3 / 4 } else { BACKLOG_BYTES / 2 };
            while let Some(message) = entry.get().front() {
                let weight = limits::weight(message.len());
                if self.waiting_weight + weight > room {
                    // Only the next tick can make room, so the host must not wait for this.
                    return tick.saturating_sub(1).max(next);
                }
                // A slow link must not bury the peer's signs of life under its script.
                if outbox.len() > PEER_MESSAGE_BYTES || !self.allowance.spend(now_ms, message.len())
                {
                    return tick.saturating_sub(1);
                }
                outbox.push(message);
                self.waiting_weight += weight;
                *self.waiting.entry(tick.max(next)).or_default() += weight;
                entry.get_mut().pop_front();
            }
            entry.remove();
        }
        Tick::MAX
    }
}
