//! The end that puts commands in order. Once it has started, no peer can make it slower than
//! real time.

use std::collections::{BTreeMap, VecDeque};

use super::evidence::History;
use super::seat::{Seat, Stage};
use super::wire::{self, Frame, Snapshot, ToPeer};
use super::{MAX_PEERS, Notice, PeerId, Refusal};
use crate::{Simulation, Tick, Timeline};

/// Ticks without commands are gathered for up to this long, so that an idle peer costs about ten
/// packets a second however short the frames are.
const GATHER_MS: u64 = 90;
/// At high speed they go sooner, so that peers play while the host does.
const GATHER_TICKS: usize = 128;
/// Peers that come and go while the host is paused cannot pile up commands without end.
const PARTING_COMMANDS: usize = 1024;

/// The end of a session that gives each command its tick and its place in the order.
///
/// Call [`update`](Self::update) often. For each tick, wait until it [`is_ready`](Self::is_ready),
/// play your own commands and [its](Self::take_commands), and say what was
/// [`played`](Self::played).
pub struct Host<S: Simulation> {
    timeline: Timeline,
    /// The peers to wait for, or 0 once they have come.
    awaited: usize,
    seats: BTreeMap<PeerId, Seat<S>>,
    connections: u64,
    /// The commands for the next tick of peers that have left since the last.
    parting: Vec<S::Command>,
    history: History,
    gathered: Vec<Frame>,
    sent_ms: u64,
    played_ms: u64,
    ended: bool,
    notices: VecDeque<(PeerId, Notice)>,
}

impl<S: Simulation> Host<S> {
    /// Hosts `world`. It is not ready until `awaited` peers have joined and sent their first lines.
    pub fn new(world: &S, awaited: usize) -> Self {
        Self {
            timeline: world.timeline(),
            awaited,
            seats: BTreeMap::new(),
            connections: 0,
            parting: Vec::new(),
            history: History::default(),
            gathered: Vec::new(),
            sent_ms: 0,
            played_ms: 0,
            ended: false,
            notices: VecDeque::new(),
        }
    }

    /// Takes a new connection, which the caller has authenticated.
    pub fn connect(&mut self, now_ms: u64) -> PeerId {
        self.connections += 1;
        let peer = PeerId(self.connections);
        let taken = self.seats.values().filter(|seat| seat.stage != Stage::Refused).count();
        self.seats.insert(peer, Seat::new(now_ms));
        if taken >= MAX_PEERS {
            self.refuse(now_ms, peer, Refusal::Full);
        }
        peer
    }

    /// Notes that a connection has ended. The peer's commands for later ticks are forgotten.
    pub fn disconnect(&mut self, peer: PeerId) {
        self.refuse(0, peer, Refusal::Lost);
        self.seats.remove(&peer);
    }

    /// Whether a connection is still of use. When it is not, the caller closes it.
    pub fn is_connected(&self, peer: PeerId) -> bool {
        self.seats.contains_key(&peer)
    }

    /// Reads bytes from a peer.
    pub fn receive(&mut self, now_ms: u64, peer: PeerId, bytes: &[u8]) {
        let Some(seat) = self.seats.get_mut(&peer) else { return };
        match seat.receive(now_ms, self.timeline.tick, bytes) {
            Ok(None) => {}
            Ok(Some(last_word)) => {
                if self.parting.len() < PARTING_COMMANDS {
                    self.parting.extend(seat.take_commands(self.timeline.tick.saturating_add(1)));
                }
                self.notices.push_back((peer, last_word));
                self.seats.remove(&peer);
            }
            Err(refusal) => self.refuse(now_ms, peer, refusal),
        }
    }

    /// Takes up to `max_bytes` to carry to a peer.
    pub fn transmit(&mut self, peer: PeerId, max_bytes: usize) -> Vec<u8> {
        self.seats.get_mut(&peer).map(|seat| seat.outbox.take(max_bytes)).unwrap_or_default()
    }

    /// Between ticks, sends what is due and drops the peers that have stalled.
    pub fn update(&mut self, now_ms: u64, world: &S) {
        let asks = |seat: &Seat<S>| matches!(seat.stage, Stage::Admitted | Stage::Disputing(_));
        let asked = self.seats.values().any(asks);
        // A state must take its place in the stream after all the ticks that led to it.
        if asked || self.ended || now_ms.saturating_sub(self.sent_ms) >= GATHER_MS {
            self.send_ticks(now_ms);
        }
        if asked {
            self.send_states(world);
        }
        self.drop_stalled(now_ms);
        let agreed = self.playing().map(|seat| seat.played).min();
        self.history.forget_through(agreed.unwrap_or(Tick::MAX));
        let prepared = |seat: &&Seat<S>| seat.sent_through > Some(self.timeline.tick);
        if self.playing().filter(prepared).count() >= self.awaited {
            self.awaited = 0;
        }
    }

    /// Whether the awaited peers have come.
    pub fn has_started(&self) -> bool {
        self.awaited == 0
    }

    /// Whether the next tick may be played. A peer that is far behind, or whose script is only
    /// partly in, holds it up, but for no longer than one frame.
    pub fn is_ready(&self, now_ms: u64) -> bool {
        let overdue = now_ms.saturating_sub(self.played_ms) >= u64::from(self.timeline.frame_ms);
        let lagging = self.seats.values().any(|seat| seat.lags(self.timeline));
        self.has_started() && !self.ended && (overdue || !lagging)
    }

    /// The peers' commands for the next tick: by peer, then in the order that each sent them.
    pub fn take_commands(&mut self) -> Vec<S::Command> {
        let tick = self.timeline.tick.saturating_add(1);
        let seated = self.seats.values_mut().flat_map(|seat| seat.take_commands(tick));
        self.parting.drain(..).chain(seated).collect()
    }

    /// Passes on a tick that `world` has just played, with all of its commands and events.
    pub fn played(&mut self, now_ms: u64, world: &S, commands: &[S::Command], events: &[S::Event]) {
        (self.timeline, self.played_ms) = (world.timeline(), now_ms);
        if !self.seats.values().any(Seat::follows) {
            return;
        }
        self.history.push(world, events);
        self.gathered.push(Frame::new(world, commands, events));
        if !commands.is_empty() || self.gathered.len() >= GATHER_TICKS {
            self.send_ticks(now_ms);
        }
    }

    /// Ends the session. Carry on until there are no [`peers`](Self::peers), since the last ticks
    /// have yet to be compared.
    pub fn end(&mut self, now_ms: u64) {
        self.send_ticks(now_ms);
        if !std::mem::replace(&mut self.ended, true) {
            self.broadcast(&ToPeer::End);
        }
    }

    /// How many peers have joined and are still here.
    pub fn peers(&self) -> usize {
        let joined = |seat: &&Seat<S>| seat.follows() || matches!(seat.stage, Stage::Reporting(_));
        self.seats.values().filter(joined).count()
    }

    /// The oldest news of a peer that has not been taken yet.
    pub fn take_notice(&mut self) -> Option<(PeerId, Notice)> {
        self.notices.pop_front()
    }

    fn playing(&self) -> impl Iterator<Item = &Seat<S>> {
        self.seats.values().filter(|seat| seat.stage == Stage::Playing)
    }

    fn send_ticks(&mut self, now_ms: u64) {
        if !self.gathered.is_empty() {
            let ticks = ToPeer::Ticks(std::mem::take(&mut self.gathered));
            self.broadcast(&ticks);
            self.sent_ms = now_ms;
        }
    }

    fn broadcast(&mut self, message: &ToPeer) {
        let packed = wire::pack(message);
        for seat in self.seats.values_mut().filter(|seat| seat.follows()) {
            seat.outbox.push(&packed);
        }
    }

    fn send_states(&mut self, world: &S) {
        let mut snapshot = None;
        for (&peer, seat) in &mut self.seats {
            match seat.stage {
                Stage::Admitted => {
                    let snapshot = snapshot.get_or_insert_with(|| Snapshot::new(&world.save()));
                    seat.send_state(&ToPeer::Welcome(peer, snapshot.clone()));
                    if self.ended {
                        seat.send(&ToPeer::End);
                    }
                    (seat.stage, seat.played) = (Stage::Playing, self.timeline.tick);
                    self.notices.push_back((peer, Notice::Joined(self.timeline.tick)));
                }
                Stage::Disputing(tick) => {
                    seat.send_state(&ToPeer::Evidence(self.history.evidence(tick, world)));
                    seat.stage = Stage::Reporting(tick);
                }
                _ => {}
            }
        }
    }

    fn drop_stalled(&mut self, now_ms: u64) {
        self.seats.retain(|&peer, seat| {
            let Err(refusal) = seat.check_pulse(now_ms, self.timeline, self.ended) else {
                return true;
            };
            // A refused peer gets one more silence in which to hear why.
            let notice = seat.refuse(now_ms, refusal);
            notice.map(|notice| self.notices.push_back((peer, notice))).is_some()
        });
    }

    fn refuse(&mut self, now_ms: u64, peer: PeerId, refusal: Refusal) {
        let notice = self.seats.get_mut(&peer).and_then(|seat| seat.refuse(now_ms, refusal));
        self.notices.extend(notice.map(|notice| (peer, notice)));
    }
}
