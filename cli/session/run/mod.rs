//! The loop of a session. However it ends, the recording is closed and the peers are told.

mod answer;
mod leave;
mod obey;
mod status;

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use daystep_replay::lockstep::Roster;
use daystep_replay::recording::{Annotations, Author};
use daystep_replay::script::{Condition, Observer, Reader, Runner, Script};
use daystep_replay::{Simulation, Tick};
use serde_json::json;

use super::archive::{Archive, Plan};
use super::console::{Console, Request, Words};
use super::jobs::Jobs;
use super::link::{Link, Role};
use super::options::Options;
use super::pace::{Pace, TIMER};
use super::saves::Saves;
use crate::boundary::{AnyCommand, AnyGame};
use crate::game::Game;
use crate::invocation::{Invocation, Outcome};
use crate::viewer::Follower;
use crate::words::counted;
use crate::{terminal, verdict};
use answer::Reply;

/// The longest that ticks, or lines, may keep the rest of the loop waiting.
const TURN: Duration = Duration::from_millis(20);
/// How often the status line is drawn, and so the longest sleep.
const REFRESH: Duration = Duration::from_millis(100);
/// Each datagram wakes a host, which then looks at every peer. It does so no more often than this.
const HOST_REST: Duration = Duration::from_millis(2);
/// How long the game is not asked for commands of its own, after it has given some.
const LIVE_COMMANDS_EVERY: Duration = Duration::from_secs(1);

pub fn unix_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// What a session starts with, beside its world.
pub struct Beginning {
    pub script: Script<AnyGame>,
    pub reader: Reader<AnyGame>,
    pub observer: Option<Box<dyn Observer<AnyGame>>>,
    pub plan: Plan,
    pub saves: Saves,
    pub paused: bool,
}

pub struct Session {
    world: AnyGame,
    link: Link,
    console: Console,
    pace: Pace,
    call: Invocation,
    saves: Saves,
    archive: Archive,
    /// A peer's, whose expectations start anew when its world jumps to another tick.
    script: Option<Script<AnyGame>>,
    reader: Reader<AnyGame>,
    runner: Runner<AnyGame>,
    /// View paths that were typed with a time, to print after their ticks.
    shows: BTreeMap<Tick, Vec<String>>,
    /// Notes to keep after their ticks.
    notes: BTreeMap<Tick, Vec<String>>,
    /// The tick that will run the commands typed last. For a peer, the latest that they are for.
    typed_for: Tick,
    /// A request that waits for that tick, so as to see their effect.
    held: Option<Request>,
    /// The saves and questions that are under way, and when the last was started.
    jobs: Jobs<Reply>,
    job_started: Duration,
    lines_read: u64,
    is_input_closed: bool,
    has_quit: bool,
    /// For a peer that has been told to quit: when that was, or when it last played a tick.
    leaving_since: Option<Duration>,
    told_of_full_output: bool,
    has_failed: bool,
    until: Tick,
    end_condition: Option<Condition>,
    next_live_commands: Duration,
    failures_told: usize,
    started: Instant,
}

impl Session {
    pub fn new(
        world: AnyGame,
        role: Role,
        Beginning { script, reader, observer, plan: records, saves, paused }: Beginning,
        options: &Options,
        call: &Invocation,
    ) -> Result<Self> {
        let (now, mut link) = (world.timeline(), Link::new(role));
        let (until, end_condition) = match options.until.as_ref().map(|it| (it, it.as_when())) {
            None => (Tick::MAX, None),
            Some((_, Some(when))) => (when.resolve(now), None),
            Some((moment, None)) => {
                let condition = moment.as_condition::<AnyGame>(script.let_names());
                (
                    Tick::MAX,
                    Some(condition.context("--until takes a tick, a time or a condition here")??),
                )
            }
        };
        ensure!(
            until >= now.tick,
            "--until is tick {until}, but the world is at tick {}",
            now.tick
        );
        let file = options.record.as_deref().or(options.script.as_deref());
        let follower = options.view.then(|| Follower::new(file, &script, call));
        let (script, plan) = (link.is_peer().then(|| script.clone()), script.plan(now));
        let runner = Runner::checking(plan.checks, &world, observer)?;
        for (tick, command) in plan.schedule.iter() {
            let sent = link.order(Some(tick), now.tick, command.clone());
            sent.with_context(|| format!("a command for tick {tick} cannot be sent"))?;
        }
        let mut notes = BTreeMap::<_, Vec<_>>::new();
        plan.notes.into_iter().for_each(|(tick, text)| notes.entry(tick).or_default().push(text));

        // Signals are caught from before there is a recording to close.
        let mut console = Console::open(call.json, records.is_match, Words::of(), || {
            world.view("").unwrap_or_default()
        })?;
        let archive = Archive::open(records, follower, &world, link.roster(), &mut console, call)?;
        if plan.skipped > 0 {
            let lines = counted(plan.skipped, "line");
            console.warn(format_args!("skipped {lines} of the script, up to tick {}", now.tick));
        }
        Ok(Self {
            until,
            end_condition,
            pace: if link.is_peer() { Pace::unbounded() } else { Pace::new(options.speed, paused) },
            world,
            link,
            console,
            call: call.clone(),
            saves,
            archive,
            script,
            reader,
            runner,
            shows: BTreeMap::new(),
            notes,
            typed_for: 0,
            held: None,
            jobs: Jobs::new(),
            job_started: Duration::ZERO,
            lines_read: 0,
            is_input_closed: false,
            has_quit: false,
            leaving_since: None,
            told_of_full_output: false,
            has_failed: false,
            next_live_commands: Duration::ZERO,
            failures_told: 0,
            started: Instant::now(),
        })
    }

    pub fn run(mut self) -> Result<Outcome> {
        if self.console.is_interactive() {
            self.console.note("type a line of script, or `help`");
        }
        let played = self.play();
        let has_quit = self.tick() < self.until;
        if let Role::Host(it) = &mut self.link.role {
            it.end(&self.world, &mut self.console, has_quit);
        }
        // Neither file is lost to a fault of the other, and neither waits for the peers.
        let kept = self.keep_recording();
        self.keep_place();
        let recorded = self.archive.finish(&self.world, &mut self.console);
        let answered = self.give_replies(true);
        let saved = self.saves.write_last(&self.world, &self.annotations());
        self.write_autosaves(true);
        self.console.leave_editor();
        let delivered = self.tell_of_unplayed();
        let linked = self.link.finish(&self.world, &mut self.console);
        let printed = played.and(answered).and(self.console.finish().map_err(Into::into));
        let mut report = self.runner.finish();
        self.archive.follower.take().into_iter().for_each(|it| it.finish(&report));
        report.failures.drain(..self.failures_told);
        let told = if self.has_failed { Outcome::Failed } else { Outcome::Passed };
        let mut outcome = told.max(verdict::conclude(&report)).max(recorded).max(delivered);
        if self.console.has_dropped_output() {
            terminal::error("standard output was full, and some of it was dropped");
            outcome = Outcome::BadInput;
        }
        // A reader that has gone ends the session quietly, but hides nothing else.
        let printed = printed.or_else(|error| Ok(terminal::unless_closed(Err(error.downcast()?))?));
        printed.and(kept).and(saved).and(linked).map(|linked| linked.max(outcome))
    }

    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn tick(&self) -> Tick {
        self.world.timeline().tick
    }

    fn play(&mut self) -> Result<()> {
        let mut refreshed = None;
        self.tell_failures()?;
        self.keep_notes()?;
        self.end_if_met()?;
        self.keep_place();
        self.link.set_pace(&self.pace);
        while !self.is_over() {
            self.give_replies(false)?;
            let has_more_lines = self.obey_lines()?;
            self.exchange()?;
            let before = self.tick();
            let is_held_up = self.play_due_ticks()?;
            if self.tick() != before {
                self.exchange()?;
            }
            self.console.events.flush()?;
            self.write_autosaves(false);
            self.keep_recording()?;
            if self.console.has_dropped_output()
                && !std::mem::replace(&mut self.told_of_full_output, true)
            {
                self.console.alarm(
                    "standard output is full; the match goes on, and drops what does not fit",
                );
            }
            let now = self.now();
            if refreshed.is_none_or(|at| now >= at + REFRESH) {
                self.console.set_status(|| self.status_line());
                let (report, is_paused) = (self.runner.report(), self.pace.is_paused());
                self.archive.follower.iter_mut().for_each(|it| it.tell(report, is_paused));
                refreshed = Some(now);
            }
            // Lines may have waited for the ticks that were just played.
            if !has_more_lines && self.tick() == before && !self.is_over() {
                self.sleep(is_held_up);
            }
        }
        Ok(())
    }

    fn exchange(&mut self) -> Result<()> {
        self.link.exchange(&self.world, &mut self.console)?;
        self.link.take_world().map_or(Ok(()), |world| self.go_on_from(world))
    }

    /// Takes the host's world, after a mismatch or a lost connection.
    fn go_on_from(&mut self, world: AnyGame) -> Result<()> {
        let (before, now, time) = (self.tick(), world.timeline(), self.now());
        let text = format!("going on from the host's state of tick {}", now.tick);
        self.console.tell(now.tick, "resumed", json!({"after": before}), &text)?;
        self.archive.turn(time, [&self.world, &world], self.link.roster(), &mut self.console)?;
        self.world = world;
        if let Some(script) = self.script.clone().filter(|_| now.tick != before) {
            let runner = Runner::checking(script.plan(now).checks, &self.world, None)?;
            let unchecked = std::mem::replace(&mut self.runner, runner).finish().unchecked.len();
            if unchecked > 0 {
                self.console.warn(
                    "expectations that were typed, or whose ticks were passed over, are dropped",
                );
            }
            self.failures_told = 0;
        }
        Ok(())
    }

    fn end_if_met(&mut self) -> Result<()> {
        if let Some(condition) = &self.end_condition
            && condition.is_met(&|path| self.runner.view(&self.world, path))?
        {
            self.until = self.tick();
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        // Once the input has ended, nothing could ever resume it.
        let is_abandoned = self.is_input_closed && self.pace.is_paused();
        self.has_quit
            || is_abandoned
            || self.is_ready_to_leave()
            || self.tick() >= self.until
            || self.link.is_over()
            || self.console.inputs.is_interrupted()
    }

    fn sleep(&self, is_held_up: bool) {
        let longest = if self.link.is_alone() { REFRESH } else { TIMER };
        let next_tick = self.pace.wait(self.now(), self.world.timeline());
        let time = next_tick.filter(|_| !is_held_up).unwrap_or(longest).min(longest);
        let is_host = matches!(self.link.role, Role::Host(_));
        let unbroken = if is_host { time.min(HOST_REST) } else { Duration::ZERO };
        thread::sleep(unbroken);
        thread::park_timeout(time - unbroken);
    }

    /// Gives whether a tick is due that must wait for the network.
    fn play_due_ticks(&mut self) -> Result<bool> {
        let turn_ends = self.now() + TURN;
        if self.link.is_waiting() {
            self.pace.restart(self.now());
        }
        while self.pace.wait(self.now(), self.world.timeline()) == Some(Duration::ZERO)
            && self.now() < turn_ends
            && !self.is_over()
        {
            let mut authors = Vec::new();
            let Some(commands) = self.take_commands(&mut authors) else { return Ok(true) };
            let (was_stepping, before) = (self.pace.is_stepping(), self.world.timeline());
            self.play_tick(&commands, authors)?;
            self.pace.played(self.now(), before);
            self.leaving_since = self.leaving_since.map(|_| self.now());
            if was_stepping && (!self.pace.is_stepping() || self.tick() == self.until) {
                self.console.answer(self.tick(), "stepped", json!({}), "")?;
            }
            if self.held.is_some() {
                break;
            }
        }
        Ok(false)
    }

    /// The next tick's commands. `authors` gets those of the observer's, which come first.
    fn take_commands(&mut self, authors: &mut Vec<Option<Author>>) -> Option<Vec<AnyCommand>> {
        let (now, world, next) = (self.now(), &self.world, &mut self.next_live_commands);
        self.link.take_commands(world, || {
            let own;
            (own, *authors) = self.runner.act(world);
            let commands = if now < *next { Vec::new() } else { world.live_commands(unix_ms()) };
            if !commands.is_empty() {
                *next = now + LIVE_COMMANDS_EVERY;
            }
            [own, commands].concat()
        })
    }

    fn play_tick(&mut self, commands: &[AnyCommand], first: Vec<Option<Author>>) -> Result<()> {
        let (step, now) = (self.runner.step_with(&mut self.world, commands), self.now());
        let step = step?;
        let mut authors = self.link.played(&self.world, commands, &step.events);
        authors.splice(..first.len().min(authors.len()), first);
        step.warnings.iter().for_each(|warning| self.console.warn(warning));
        let authored = (commands, &authors[..]);
        let world = &self.world;
        self.archive
            .write(now, &mut self.console, |it| it.tick(now, world, authored, &step.events))?;
        self.keep_notes()?;
        self.end_if_met()?;
        if self.tick() < self.until && self.archive.is_next_due(now, &self.world) {
            self.keep_recording()?;
            self.archive.turn(now, [&self.world; 2], self.link.roster(), &mut self.console)?;
        }
        if self.saves.is_autosave_due(self.world.timeline()) {
            self.autosave();
        }
        let (tick, world, printer) = (self.tick(), &self.world, &mut self.console.events);
        printer.events(world, &step.events)?;
        printer.events(world, &world.extra_events(&self.call))?;
        step.shown.iter().try_for_each(|(path, value)| printer.show(world, path, value))?;
        for path in self.shows.remove(&tick).unwrap_or_default() {
            printer.show(world, &path, &world.view(&path)?)?;
        }
        self.tell_failures()?;
        Ok(self.link.tell_news(tick, &mut self.console)?)
    }

    /// Gives the recording what has changed between the ticks, and flushes it if that is due.
    fn keep_recording(&mut self) -> Result<()> {
        let (now, link) = (self.now(), &self.link);
        self.archive.check_closed(false, &mut self.console);
        self.archive.write(now, &mut self.console, |record| {
            record.note_members(now, link.roster(), link.members().into_iter().map(|it| &*it.name));
            record.flush_if_due(now)
        })
    }

    fn keep_notes(&mut self) -> Result<()> {
        let (tick, now) = (self.tick(), self.now());
        while let Some(due) = self.notes.first_entry().filter(|due| *due.key() <= tick) {
            let texts = due.remove();
            self.archive.write(now, &mut self.console, |record| {
                texts.iter().for_each(|text| record.note(now, text));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// What a save needs for its match to go on from it.
    fn annotations(&self) -> Annotations {
        let mut annotations = Annotations::default();
        annotations.labels = self.archive.plan.labels.clone();
        annotations.roster = Roster::default().catch_up(self.link.roster());
        annotations
    }

    /// Has a host with no recording autosave now, since that is all that it could go on from.
    fn keep_place(&mut self) {
        if matches!(self.link.role, Role::Host(_)) && !self.archive.is_lasting() {
            self.autosave();
        }
    }

    fn autosave(&mut self) {
        if let Err(error) = self.saves.autosave(&self.world, &self.annotations()) {
            self.console.alarm(format_args!("cannot autosave: {error:#}"));
        }
    }

    fn write_autosaves(&mut self, waits: bool) {
        while let Err(error) = self.saves.write_autosaves(waits) {
            self.console.alarm(format_args!("cannot autosave: {error:#}"));
        }
    }

    /// Prints the expectations that have failed since the last call.
    fn tell_failures(&mut self) -> Result<()> {
        for failure in &self.runner.report().failures[self.failures_told..] {
            (self.failures_told, self.has_failed) = (self.failures_told + 1, true);
            let fields = json!({"message": failure.summary()});
            self.console.fault(failure.tick, "failed", fields, &failure.to_string())?;
        }
        Ok(())
    }
}
