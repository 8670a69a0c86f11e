//! The end that follows. It plays only what the host has played, and stops at the first tick
//! whose outcome is not the host's.

use std::collections::VecDeque;

use super::evidence::Dispute;
use super::feed::Feed;
use super::limits::HOST_MESSAGE_BYTES;
use super::wire::{self, AT_ONCE, Frame, Identity, Inbox, Outbox, ToHost, ToPeer};
use super::{Ending, Late, Mismatch, PeerId, Refusal};
use crate::{Simulation, Tick};

/// How often a peer says how far it is. Nothing waits on this in real time, so it can be rare.
const REPORT_MS: u64 = 200;
/// At high speed the host does wait on it.
const REPORT_TICKS: Tick = 128;

/// The end of a session that plays the host's ticks and compares each one.
///
/// Wait for [`take_world`](Self::take_world), and [`schedule`](Self::schedule) your script before
/// the next [`transmit`](Self::transmit). Then play each [`take_commands`](Self::take_commands)
/// and say what was [`played`](Self::played), until there is an [`ending`](Self::ending).
pub struct Peer<S: Simulation> {
    id: Option<PeerId>,
    /// The snapshot, until the caller takes it.
    world: Option<S>,
    inbox: Inbox,
    outbox: Outbox,
    feed: Feed,
    frames: VecDeque<Frame>,
    /// The host's check for the tick that the caller is playing.
    check: Option<u32>,
    /// The last tick that agreed.
    played: Tick,
    reported: Tick,
    reported_ms: u64,
    /// Whether anything was heard or played since the last report.
    has_news: bool,
    late: Option<Late>,
    dispute: Option<Dispute>,
    /// How it will end once the frames have been played.
    last_word: Option<Ending>,
    ending: Option<Ending>,
}

impl<S: Simulation> Default for Peer<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Simulation> Peer<S> {
    /// A peer that asks to join.
    pub fn new() -> Self {
        let mut peer = Self {
            id: None,
            world: None,
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            feed: Feed::new(),
            frames: VecDeque::new(),
            check: None,
            played: 0,
            reported: 0,
            reported_ms: 0,
            has_news: false,
            late: None,
            dispute: None,
            last_word: None,
            ending: None,
        };
        peer.send(ToHost::Hello(Identity::of::<S>()));
        peer
    }

    /// The number that the host gave it on joining.
    pub fn id(&self) -> Option<PeerId> {
        self.id
    }

    /// The world to play on, once, when it has arrived.
    pub fn take_world(&mut self) -> Option<S> {
        self.world.take()
    }

    /// Asks for a command to run in the first tick that it can. Fails if it is too large.
    pub fn submit(&mut self, command: &S::Command) -> Result<(), Refusal> {
        self.feed.push(AT_ONCE, command)
    }

    /// Asks for a command to run in `tick`; if that is over by then, it runs
    /// [late](Self::take_late). Fails if it is too large.
    pub fn schedule(&mut self, tick: Tick, command: &S::Command) -> Result<(), Refusal> {
        self.feed.push(tick.max(1), command)
    }

    /// The commands that have missed their ticks since the last call.
    pub fn take_late(&mut self) -> Option<Late> {
        self.late.take()
    }

    /// Reads bytes from the host.
    pub fn receive(&mut self, bytes: &[u8]) {
        if self.ending.is_some() || bytes.is_empty() {
            return;
        }
        self.has_news = true;
        self.inbox.push(bytes);
        if let Err(cause) = self.read_messages() {
            self.stop(Ending::Unreadable(cause));
        }
        self.stop_if_played_out();
    }

    /// Takes up to `max_bytes` to carry to the host.
    pub fn transmit(&mut self, now_ms: u64, max_bytes: usize) -> Vec<u8> {
        if self.ending.is_none() {
            if self.id.is_some() && self.world.is_none() && self.dispute.is_none() {
                self.feed.send(now_ms, self.played, &mut self.outbox);
            }
            let due = now_ms.saturating_sub(self.reported_ms) >= REPORT_MS;
            if self.has_news && (due || self.played - self.reported >= REPORT_TICKS) {
                self.send(ToHost::Played(self.played));
                (self.reported, self.reported_ms, self.has_news) = (self.played, now_ms, false);
            }
        }
        self.outbox.take(max_bytes)
    }

    /// The commands of the next tick, if the host has played it.
    pub fn take_commands(&mut self) -> Option<Vec<S::Command>> {
        if self.ending.is_some() || self.dispute.is_some() || self.check.is_some() {
            return None;
        }
        let frame = self.frames.pop_front()?;
        self.check = Some(frame.0);
        let commands = frame.commands::<S>();
        commands.map_err(|error| self.stop(Ending::Unreadable(error.to_string()))).ok()
    }

    /// Compares the tick that `world` has just played with the host's.
    pub fn played(&mut self, world: &S, events: &[S::Event]) {
        let Some(check) = self.check.take() else { return };
        if Frame::check(world, events) == check {
            (self.played, self.has_news) = (self.played.saturating_add(1), true);
        } else {
            self.send(ToHost::Differs(world.timeline().tick));
            self.dispute = Some(Dispute::new(world, events));
        }
        self.stop_if_played_out();
    }

    /// Leaves the session, unless there is a mismatch to look into first. Either way, carry on
    /// until there is an [`ending`](Self::ending).
    pub fn leave(&mut self) {
        if self.dispute.is_none() {
            self.stop(Ending::Finished);
        }
    }

    /// Notes that the connection has ended. The ticks that have arrived can still be played.
    pub fn disconnect(&mut self) {
        match &self.last_word {
            Some(Ending::Finished) if self.dispute.is_none() => {}
            Some(Ending::Refused(_)) => {}
            _ => self.last_word = Some(Ending::HostLost),
        }
        self.stop_if_played_out();
    }

    /// Why there will be no more ticks. The last bytes to [`transmit`](Self::transmit) tell the
    /// host, which then closes the connection.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    fn read_messages(&mut self) -> Result<(), String> {
        let cause = |refusal| match refusal {
            Refusal::Unreadable(cause) => cause,
            _ => "it is past the size limit of 1 GiB".into(),
        };
        while let Some((message, _)) = self.inbox.take(HOST_MESSAGE_BYTES).map_err(cause)? {
            match (message, self.id, &self.dispute) {
                (ToPeer::Welcome(id, snapshot), None, _) => {
                    let world: S = snapshot.load().map_err(|error| error.to_string())?;
                    (self.played, self.reported) = (world.timeline().tick, world.timeline().tick);
                    (self.id, self.world) = (Some(id), Some(world));
                }
                (ToPeer::Ticks(frames), Some(_), _) => self.frames.extend(frames),
                (ToPeer::Late(late), ..) => {
                    let sum = self.late.get_or_insert(Late { commands: 0, ..late });
                    sum.commands = sum.commands.saturating_add(late.commands);
                }
                (ToPeer::Evidence(evidence), _, Some(dispute)) => {
                    let mismatch = dispute.settle::<S>(&evidence, &self.frames);
                    self.send(ToHost::Report(mismatch.clone()));
                    self.ending = Some(Ending::Mismatch(mismatch));
                }
                (ToPeer::End, Some(_), _) => self.last_word = Some(Ending::Finished),
                (ToPeer::Refused(reason), ..) => self.last_word = Some(Ending::Refused(reason)),
                _ => return Err("it comes out of turn".into()),
            }
        }
        Ok(())
    }

    fn stop_if_played_out(&mut self) {
        let over = match self.dispute {
            // A host that has ended the session still answers a dispute.
            Some(_) => self.last_word != Some(Ending::Finished),
            None => self.frames.is_empty() && self.check.is_none(),
        };
        if let Some(ending) = self.last_word.take_if(|_| over) {
            self.stop(ending);
        }
    }

    fn stop(&mut self, ending: Ending) {
        if self.ending.is_none() {
            let mismatch = self.dispute.as_ref().map(|it| Mismatch::unexplained(it.tick));
            self.ending = Some(mismatch.map_or(ending, Ending::Mismatch));
            self.send(ToHost::Bye(self.played));
        }
    }

    fn send(&mut self, message: ToHost<()>) {
        self.outbox.push(&wire::pack(&message));
    }
}
