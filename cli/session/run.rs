//! The loop of a session. However it ends, the recording is closed and the peers are told.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use daystep_replay::script::{Checker, Reader, Script};
use daystep_replay::{Simulation, Tick};
use daystep_sim::{Command, World};
use serde_json::json;

use super::Options;
use super::console::{Console, Request};
use super::files::Files;
use super::link::{Link, Role};
use super::pace::Pace;
use super::socket::TIMER;
use super::wall_clock::WallClock;
use crate::invocation::Outcome;
use crate::terminal;
use crate::verdict;
use crate::words::counted;

/// The longest that ticks, or lines, may keep the rest of the loop waiting.
pub const TURN: Duration = Duration::from_millis(20);
/// How often the status line is drawn, and so the longest sleep.
const REFRESH: Duration = Duration::from_millis(100);

pub struct Session {
    pub(super) world: World,
    pub(super) link: Link,
    pub(super) console: Console,
    pub(super) pace: Pace,
    pub(super) files: Files,
    pub(super) reader: Reader<World>,
    pub(super) checker: Checker,
    /// View paths that were typed with a time, to print after their ticks.
    pub(super) shows: BTreeMap<Tick, Vec<String>>,
    /// The tick that will run the commands typed last.
    pub(super) typed_for: Tick,
    /// A request that waits for that tick, so as to see their effect.
    pub(super) held: Option<Request>,
    pub(super) lines_read: u64,
    pub(super) is_input_closed: bool,
    pub(super) has_quit: bool,
    until: Tick,
    wall_clock: WallClock,
    failures_told: usize,
    started: Instant,
}

impl Session {
    pub fn new(
        world: World,
        role: Role,
        (script, reader): (Script<World>, Reader<World>),
        mut files: Files,
        options: &Options,
        paused: bool,
        json: bool,
    ) -> Result<Self> {
        let (now, mut link) = (world.timeline(), Link::new(role));
        let until = options.until.map_or(Tick::MAX, |until| until.resolve(now));
        ensure!(
            until >= now.tick,
            "--until is tick {until}, but the world is at tick {}",
            now.tick
        );
        let plan = script.plan(now);
        let checker = Checker::new(plan.checks, |path| Simulation::view(&world, path))?;
        for (tick, command) in plan.schedule.iter() {
            let sent = link.order(Some(tick), now.tick, command.clone());
            sent.with_context(|| format!("a command for tick {tick} cannot be sent"))?;
        }
        // Signals are caught from before there is a recording to close.
        let mut console = Console::open(json, || Simulation::view(&world, "").unwrap_or_default())?;
        files.start_recording(&world, &mut console)?;
        if plan.skipped > 0 {
            let lines = counted(plan.skipped, "line");
            console.warn(format_args!("skipped {lines} of the script, up to tick {}", now.tick));
        }
        Ok(Self {
            until,
            pace: if link.is_peer() { Pace::unbounded() } else { Pace::new(options.speed, paused) },
            world,
            link,
            console,
            files,
            reader,
            checker,
            shows: BTreeMap::new(),
            typed_for: 0,
            held: None,
            lines_read: 0,
            is_input_closed: false,
            has_quit: false,
            wall_clock: WallClock::default(),
            failures_told: 0,
            started: Instant::now(),
        })
    }

    pub fn run(mut self) -> Result<Outcome> {
        if self.console.is_interactive() {
            self.console.note("type a line of script, or `help`");
        }
        let played = self.play();
        let written = self.files.finish(&self.world);
        self.console.close();
        let unplayed = self.link.pending(self.typed_for);
        if unplayed > 0 {
            let (commands, tick) = (counted(unplayed, "command"), self.typed_for);
            self.console.warn(format_args!("ended with {commands} still waiting for tick {tick}"));
        }
        let linked = self.link.finish(&self.world, &mut self.console);
        let mut report = self.checker.finish();
        report.failures.drain(..self.failures_told);
        let told = if self.failures_told > 0 { Outcome::Failed } else { Outcome::Passed };
        let outcome = told.max(verdict::conclude(&report));
        // A reader that has gone ends the session quietly, but hides nothing else.
        let played = played.or_else(|error| Ok(terminal::unless_closed(Err(error.downcast()?))?));
        played.and(written).and(linked).map(|linked| linked.max(outcome))
    }

    pub(super) fn now(&self) -> Duration {
        self.started.elapsed()
    }

    pub(super) fn tick(&self) -> Tick {
        self.world.timeline().tick
    }

    fn play(&mut self) -> Result<()> {
        let mut refreshed = None;
        self.tell_failures()?;
        while !self.is_over() {
            let has_more_lines = self.obey_lines()?;
            let is_held_up = self.play_due_ticks()?;
            self.console.events.flush()?;
            self.link.exchange(&self.world, &mut self.console);
            let now = self.now();
            self.files.flush_if_due(now)?;
            if refreshed.is_none_or(|at| now >= at + REFRESH) {
                self.console.set_status(|| self.status_line());
                refreshed = Some(now);
            }
            if !has_more_lines && !self.is_over() {
                thread::park_timeout(self.sleep(is_held_up));
            }
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        // Once the input has ended, nothing could ever resume it.
        let is_abandoned = self.is_input_closed && self.pace.is_paused();
        self.has_quit
            || is_abandoned
            || self.tick() >= self.until
            || self.link.is_over()
            || self.console.inputs.is_interrupted()
    }

    fn sleep(&self, is_held_up: bool) -> Duration {
        let longest = if matches!(self.link.role, Role::Alone) { REFRESH } else { TIMER };
        let next_tick = self.pace.wait(self.now(), self.world.timeline().frame_ms);
        next_tick.filter(|_| !is_held_up).unwrap_or(longest).min(longest)
    }

    /// Gives whether a tick is due that must wait for the network.
    fn play_due_ticks(&mut self) -> Result<bool> {
        let (turn_ends, frame_ms) = (self.now() + TURN, self.world.timeline().frame_ms);
        if self.link.is_waiting() {
            self.pace.restart(self.now());
        }
        while self.pace.wait(self.now(), frame_ms) == Some(Duration::ZERO)
            && self.now() < turn_ends
            && !self.is_over()
        {
            let Some(commands) = self.link.take_commands(self.tick() + 1) else { return Ok(true) };
            let was_stepping = self.pace.is_stepping();
            self.play_tick(commands)?;
            self.pace.played(self.now(), frame_ms);
            if was_stepping && (!self.pace.is_stepping() || self.tick() == self.until) {
                self.console.answer(self.tick(), "stepped", json!({}), "")?;
            }
            if self.held.is_some() {
                break;
            }
        }
        Ok(false)
    }

    fn play_tick(&mut self, mut commands: Vec<Command>) -> Result<()> {
        if !self.link.is_peer() {
            // First, since the tick's own commands may take the clock out of realtime.
            commands.splice(..0, self.wall_clock.correction(self.now(), &self.world));
        }
        let events = Simulation::tick(&mut self.world, &commands);
        self.link.played(&self.world, &commands, &events);
        self.files.record(self.now(), &self.world, &commands, &events)?;
        self.console.events.events(&self.world, &events)?;
        let view = |path: &str| Simulation::view(&self.world, path);
        for (path, value) in self.checker.observe(&events, view)? {
            self.console.events.show(&self.world, &path, &value)?;
        }
        for path in self.shows.remove(&self.tick()).unwrap_or_default() {
            self.console.events.show(&self.world, &path, &view(&path)?)?;
        }
        self.tell_failures()
    }

    /// Prints the expectations that have failed since the last call.
    pub(super) fn tell_failures(&mut self) -> Result<()> {
        for failure in &self.checker.report().failures[self.failures_told..] {
            let fields = json!({"message": failure.summary()});
            self.console.fault(failure.tick, "failed", fields, &failure.to_string())?;
            self.failures_told += 1;
        }
        Ok(())
    }
}
