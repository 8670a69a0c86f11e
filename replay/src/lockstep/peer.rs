//! The end that follows. It plays only what the host has played, and stops at the first tick
//! whose outcome is not the host's.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::evidence::Dispute;
use super::feed::Feed;
use super::limits::{HOST_MESSAGE_BYTES, SILENCE_MS};
use super::wire::{self, AT_ONCE, Frame, Identity, Inbox, Outbox, Sent, Snapshot, ToHost, ToPeer};
use super::{Ending, HOST_NAME, Late, Member, Mismatch, News, Pace, PeerId, Presence, Refusal};
use crate::{MessagePack, Simulation, Tick};

/// How often a peer says how far it is. Nothing waits on this in real time, so it can be rare.
const REPORT_MS: u64 = 200;
/// At high speed the host does wait on it.
const REPORT_TICKS: Tick = 128;
/// The news that is kept for a caller who does not take it.
const KEPT_NEWS: usize = 65_536;

/// The end of a session that plays the host's ticks and compares each one.
///
/// Wait for [`take_world`](Self::take_world), and [`schedule`](Self::schedule) your script before
/// the next [`transmit`](Self::transmit). Then play each [`take_commands`](Self::take_commands)
/// and say what was [`played`](Self::played), until there is an [`ending`](Self::ending).
pub struct Peer<S: Simulation> {
    id: Option<PeerId>,
    /// The snapshot, until the caller takes it.
    state: Option<Snapshot>,
    watches: bool,
    /// Those that have gone stay, since their last commands may be yet to come.
    members: BTreeMap<PeerId, Member>,
    pace: Pace,
    pub(super) silence_ms: u64,
    inbox: Inbox,
    outbox: Outbox,
    feed: Feed,
    frames: VecDeque<Frame>,
    /// The last tick that has arrived.
    received: Tick,
    /// News that waits for the tick after which it arrived.
    early_news: VecDeque<(Tick, News<S::Command>)>,
    news: VecDeque<News<S::Command>>,
    /// Of the commands taken last.
    authors: Vec<Arc<str>>,
    /// Its refused commands that a prediction has yet to take back, if there is one.
    pub(super) refused: Option<Vec<S::Command>>,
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
    /// A peer that asks to join, and is named by its number.
    pub fn new() -> Self {
        Self::introduced(None, false)
    }

    /// A peer that asks to join under a name, which is then the author of its commands. The host
    /// refuses a name that is in use or that fails [`Member::check_name`].
    pub fn named(name: &str) -> Self {
        Self::introduced(Some(name), false)
    }

    /// A peer that asks to watch. It plays every tick, and can send no commands.
    pub fn watching(name: Option<&str>) -> Self {
        Self::introduced(name, true)
    }

    fn introduced(name: Option<&str>, watches: bool) -> Self {
        let mut peer = Self {
            id: None,
            state: None,
            watches,
            members: BTreeMap::new(),
            pace: Pace::default(),
            silence_ms: SILENCE_MS,
            received: 0,
            early_news: VecDeque::new(),
            news: VecDeque::new(),
            authors: Vec::new(),
            refused: None,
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
        peer.send(ToHost::Introduce(name.map(Into::into), watches));
        peer
    }

    /// The number that the host gave it on joining.
    pub fn id(&self) -> Option<PeerId> {
        self.id
    }

    /// The world to play on, once, when it has arrived.
    pub fn take_world(&mut self) -> Option<S> {
        let loaded = self.state.take()?.load();
        loaded.map_err(|error| self.stop(Ending::Unreadable(error.to_string()))).ok()
    }

    /// This peer as the others know it, once it has joined.
    pub fn member(&self) -> Option<&Member> {
        self.members.get(&self.id?)
    }

    /// The peers that are here or away, this one included, by number.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.presence != Presence::Gone)
    }

    /// How the host's ticks were going at the tick played last.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// How many ticks have arrived and wait to be played. A game that keeps one or two in hand
    /// plays smoothly though they arrive unevenly.
    pub fn ticks_in_hand(&self) -> usize {
        self.frames.len()
    }

    /// The author of each of the commands [taken](Self::take_commands) last.
    pub fn authors(&self) -> &[Arc<str>] {
        &self.authors
    }

    /// The oldest news that has not been taken yet.
    pub fn take_news(&mut self) -> Option<News<S::Command>> {
        self.news.pop_front()
    }

    /// Asks for a command to run in the first tick that it can. Fails if it is too large, or if
    /// this peer only watches.
    pub fn submit(&mut self, command: &S::Command) -> Result<(), Refusal> {
        self.feed(AT_ONCE, command)
    }

    /// Asks for a command to run in `tick`; if that is over by then, it runs
    /// [late](Self::take_late). Fails as [`submit`](Self::submit) does.
    pub fn schedule(&mut self, tick: Tick, command: &S::Command) -> Result<(), Refusal> {
        self.feed(tick.max(1), command)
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
            if self.id.is_some() && self.state.is_none() && self.dispute.is_none() {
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
        self.check = Some(frame.check);
        self.unpack(&frame).map_err(|cause| self.stop(Ending::Unreadable(cause))).ok()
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

    fn feed(&mut self, tick: Tick, command: &S::Command) -> Result<(), Refusal> {
        if self.watches { Err(Refusal::Watching) } else { self.feed.push(tick, command) }
    }

    fn unpack(&mut self, frame: &Frame) -> Result<Vec<S::Command>, String> {
        let (commands, runs) = frame.commands::<S>().map_err(|error| error.to_string())?;
        self.authors.clear();
        for (author, count) in runs {
            let name = match self.members.get(&author) {
                Some(member) => Arc::from(&*member.name),
                None if author == PeerId::HOST => HOST_NAME.into(),
                None => return Err(format!("a command comes from {author}, who never joined")),
            };
            self.authors.extend(std::iter::repeat_n(name, count as usize));
        }
        Ok(commands)
    }

    fn next_sent(&mut self) -> Result<Option<Sent>, String> {
        let sent = match self.id {
            Some(_) => self.inbox.take_sent(),
            None => self.inbox.take(HOST_MESSAGE_BYTES).map(|it| Some(Sent::Message(it?.0))),
        };
        sent.map_err(|refusal| match refusal {
            Refusal::Unreadable(cause) => cause,
            _ => "it is past the size limit of 1 GiB".into(),
        })
    }

    fn read_messages(&mut self) -> Result<(), String> {
        while let Some(sent) = self.next_sent()? {
            let message = match sent {
                Sent::Message(message) => message,
                Sent::Tick(frame) => {
                    self.received = self.received.saturating_add(1);
                    self.frames.push_back(frame);
                    continue;
                }
            };
            let mut hear = |news| self.early_news.push_back((self.received, news));
            match (message, self.id, &self.dispute) {
                (ToPeer::Welcome(welcome), None, _) => {
                    [self.played, self.reported, self.received] = [welcome.tick; 3];
                    self.members = welcome.members.into_iter().map(|it| (it.id, it)).collect();
                    (self.pace, self.silence_ms) = (welcome.pace, welcome.silence_ms);
                    (self.id, self.state) = (Some(welcome.id), Some(welcome.state));
                }
                (ToPeer::Member(member), Some(_), _) => hear(News::Changed(member)),
                (ToPeer::Pace(pace), Some(_), _) => hear(News::Pace(pace)),
                (ToPeer::Denied(tick, command, reason), Some(_), _) => {
                    let command = MessagePack::unpack(&command).map_err(|it| it.to_string())?;
                    hear(News::Refused { tick, command, reason });
                }
                (ToPeer::Silence(silence_ms), Some(_), _) => self.silence_ms = silence_ms,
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

    /// Takes in the news up to the tick played last.
    fn release_news(&mut self) {
        while let Some((_, news)) = self.early_news.pop_front_if(|(at, _)| *at <= self.played) {
            let news = match news {
                News::Changed(member) => match self.members.insert(member.id, member.clone()) {
                    None if member.presence == Presence::Here => News::Joined(member),
                    Some(old) if old != member && self.id != Some(old.id) => News::Changed(member),
                    _ => continue,
                },
                News::Pace(pace) => {
                    self.pace = pace;
                    news
                }
                News::Refused { ref command, .. } => {
                    self.refused.iter_mut().for_each(|refused| refused.push(command.clone()));
                    news
                }
                News::Joined(_) => news,
            };
            if self.news.len() == KEPT_NEWS {
                self.news.pop_front();
            }
            self.news.push_back(news);
        }
    }

    fn stop_if_played_out(&mut self) {
        self.release_news();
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
