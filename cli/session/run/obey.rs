//! Obeys the console's lines, strictly in order. A bad line is reported and changes nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use daystep_replay::blame::Past;
use daystep_replay::playback::Playback;
use daystep_replay::script::{Checks, Line, Runner, ScriptError};
use daystep_replay::{Simulation, Tick};
use serde_json::{Value, json};

use super::answer::{Answer, Reply};
use super::{Session, TURN, unix_ms};
use crate::boundary::{AnyCommand, AnyGame};
use crate::game::Game;
use crate::session::console::{Input, Request};
use crate::session::link::Role;
use crate::session::load::load;
use crate::words::counted;

/// While the ticks run, a slow save or question holds up the lines after it for this long.
const JOB_PATIENCE: Duration = Duration::from_secs(2);
/// Each holds a whole state, so with this many under way the lines do wait.
const JOBS: usize = 8;

impl Session {
    /// Gives whether more lines could be obeyed at once.
    pub(super) fn obey_lines(&mut self) -> Result<bool> {
        let turn_ends = self.now() + TURN;
        while self.takes_lines() {
            if self.now() >= turn_ends {
                return Ok(true);
            }
            let answer = match self.held.take() {
                Some(request) => self.request(request),
                None => match self.console.inputs.next_within(Duration::ZERO) {
                    None => break,
                    Some(Input::Closed) => {
                        self.is_input_closed = true;
                        break;
                    }
                    Some(Input::TooLong) => self.line(None),
                    Some(Input::Line(text)) => self.line(Some(&text)),
                },
            };
            self.link.set_pace(&self.pace);
            self.give((self.tick(), self.lines_read, answer))?;
        }
        Ok(false)
    }

    /// Prints the answers of the jobs that are done, or if it `waits`, of all.
    pub(super) fn give_replies(&mut self, waits: bool) -> Result<()> {
        let mut printed = Ok(());
        while let Some(reply) = self.jobs.take(waits) {
            printed = printed.and(self.give(reply));
        }
        printed
    }

    /// The lines after a step are for the world as the step leaves it, and those after a save may
    /// count on its file. Those after a full link wait for room. But a person, who can see how far it is, may break in.
    fn takes_lines(&self) -> bool {
        let is_patient = self.pace.is_paused() || self.now() < self.job_started + JOB_PATIENCE;
        let is_busy = self.pace.is_stepping()
            || (self.jobs.unfinished() > 0 && is_patient)
            || self.link.is_full();
        let is_waiting =
            (is_busy && !self.console.is_interactive()) || self.jobs.unfinished() >= JOBS;
        let is_holding = self.held.is_some() && self.tick() < self.typed_for;
        let has_quit = self.has_quit || self.leaving_since.is_some();
        !(is_waiting || is_holding || has_quit || self.is_input_closed)
    }

    fn line(&mut self, text: Option<&str>) -> Result<Answer> {
        self.lines_read += 1;
        let text = text.ok_or_else(|| anyhow!("this line is past the limit of 1 MiB"))?;
        if let Some(request) = self.console.words.request(text) {
            return self.request(request.map_err(anyhow::Error::msg)?);
        }
        self.reader.supply("unix_ms", unix_ms());
        let line = self.reader.line(text, self.world.timeline());
        if let Some(word) = line.is_err().then(|| self.console.words.misspelt(text)).flatten() {
            bail!("unknown command; did you mean `{word}`?");
        }
        match line? {
            Line::Commands { tick, commands } => self.order(tick, commands)?,
            Line::Show { tick: None, path } => return self.request(Request::Show(path)),
            Line::Show { tick: Some(tick), path } => {
                let value = self.runner.view(&self.world, &path)?;
                if tick <= self.tick() {
                    return Ok(Answer::Row(path, value));
                }
                self.shows.entry(tick).or_default().push(path);
            }
            Line::Checks(checks) => self.runner.add(checks, &self.world)?,
            Line::Note { tick, text } => {
                if !self.archive.is_wanted() {
                    self.console.warn("a note is kept in the recording, and there is no --record");
                }
                self.notes.entry(tick.unwrap_or(0)).or_default().push(text);
                self.keep_notes()?;
            }
            _ => {}
        }
        Ok(Answer::Nothing)
    }

    fn order(&mut self, tick: Option<Tick>, commands: Vec<AnyCommand>) -> Result<()> {
        let (now, number) = (self.tick(), commands.len());
        commands.into_iter().try_for_each(|command| self.link.order(tick, now, command))?;
        // A peer cannot know which tick is next; the host tells it what came late.
        if self.link.is_peer() {
            self.typed_for = self.typed_for.max(tick.unwrap_or(0));
            return Ok(());
        } else if tick > Some(now + 1) {
            return Ok(());
        }
        self.typed_for = now + 1;
        if let Some(tick) = tick.filter(|&tick| tick.max(1) <= now) {
            let commands = counted(number, "command");
            self.console.warn(format_args!("tick {tick} is over: {commands} moved to {}", now + 1));
        }
        Ok(())
    }

    fn request(&mut self, request: Request) -> Result<Answer> {
        use Request::*;
        let is_running = !self.pace.is_paused() && !self.link.is_waiting() && !self.link.is_peer();
        let (now, timeline) = (self.now(), self.world.timeline());
        let awaits_commands = is_running && timeline.tick < self.typed_for;
        match (request, &mut self.link.role) {
            (Pause | Resume | Step(_) | Speed(_), Role::Peer(_)) => {
                bail!("only the host can pause, step or change the speed")
            }
            (Start, Role::Host(it)) => it.host.start(),
            (Kick(name), Role::Host(it)) => {
                it.kick(&name, &mut self.console)?;
                self.keep_place();
            }
            (Quit, Role::Peer(_)) => {
                if self.typed_for > timeline.tick + 1 && self.console.is_interactive() {
                    self.console.note(format_args!(
                        "waiting for tick {}; Ctrl-C leaves now",
                        self.typed_for
                    ));
                }
                self.typed_for = self.typed_for.max(timeline.tick + 1);
                self.leaving_since = Some(now);
            }
            (Start | Kick(_), _) => bail!("only the host can start the session or kick a peer"),
            (Load(_), Role::Host(_) | Role::Peer(_)) => {
                bail!("load: only `live` can change its world; host again with --load")
            }
            (request @ (Inspect(_) | Show(_) | Save(_) | Load(_) | Why(_) | Quit), _)
                if awaits_commands =>
            {
                self.held = Some(request);
            }
            (Pause, _) => self.pace.pause(0),
            (Resume, _) => self.pace.resume(now),
            (Step(length), _) => {
                let ticks = length.ticks(timeline);
                self.pace.pause(ticks);
                if ticks == 0 {
                    return Ok(Answer::Event("stepped", json!({}), String::new()));
                }
            }
            (Speed(speed), _) => self.pace.set_speed(now, speed),
            (Inspect(path), _) => {
                return Ok(Answer::Value(path.clone(), self.runner.view(&self.world, &path)?));
            }
            (Show(path), _) => {
                return Ok(Answer::Row(path.clone(), self.runner.view(&self.world, &path)?));
            }
            (Save(path), _) => self.save(path)?,
            (Load(path), _) => return self.load(&path),
            (Why(question), _) => self.why(question)?,
            (Status, _) => return Ok(Answer::Event("status", self.status(), self.status_line())),
            (Peers, _) => {
                let (lines, peers) = self.peers();
                let text = if lines.is_empty() { "no peers".into() } else { lines.join("\n") };
                return Ok(Answer::Event("peers", json!({"peers": peers}), text));
            }
            (Help, _) => {
                let text = self.console.words.help();
                return Ok(Answer::Event("help", json!({"text": text}), text));
            }
            (Quit, _) => self.has_quit = true,
        }
        Ok(Answer::Nothing)
    }

    fn save(&mut self, path: Option<PathBuf>) -> Result<()> {
        let (save, tick) = (self.saves.pack(path, &self.world, &self.annotations())?, self.tick());
        self.start_job(move || {
            let file = save.write()?.display().to_string();
            Ok(Answer::Event(
                "saved",
                json!({"file": file}),
                format!("saved tick {tick} to {file}"),
            ))
        });
        Ok(())
    }

    fn why(&mut self, question: String) -> Result<()> {
        let (past, now) = (self.archive.past()?, self.world.timeline());
        self.start_job(move || {
            let mut playback = Playback::<AnyGame>::recorded(past()?)?;
            let answer = AnyGame::why(&mut Past::new(&mut playback), now.tick, &question)?;
            Ok(Answer::Event("why", serde_json::to_value(&answer)?, answer.text(now)))
        });
        Ok(())
    }

    /// Goes on from another state. What waited for a tick of the old one is dropped with it.
    fn load(&mut self, path: &Path) -> Result<Answer> {
        ensure!(
            !self.archive.is_wanted(),
            "load: a session with --record or --view has one unbroken past"
        );
        ensure!(!crate::input::is_stdin(path), "load: name a file to read");
        let loaded = load(path, &self.call)?;
        let past = || Playback::recorded(loaded.recording.clone()?).ok();
        let observer = crate::start::observer_after(&loaded.world, &self.call, past);
        let runner = Runner::checking(Checks::default(), &loaded.world, observer)?;
        let report = std::mem::replace(&mut self.runner, runner).finish();
        let commands: usize = self.link.agenda.values().map(Vec::len).sum();
        let dropped = commands + report.unchecked.len();
        if dropped > 0 {
            self.console
                .warn(format_args!("dropped {} that waited for a tick", counted(dropped, "line")));
        }
        let (now, worlds) = (self.now(), [&self.world, &loaded.world]);
        self.archive.turn(now, worlds, self.link.roster(), &mut self.console)?;
        (self.world, self.saves.attachment) = (loaded.world, loaded.attachment);
        (self.link.agenda, self.shows, self.notes) = Default::default();
        (self.typed_for, self.failures_told) = (0, 0);
        self.pace.restart(self.now());
        let (tick, file) = (self.tick(), path.display().to_string());
        Ok(Answer::Event(
            "loaded",
            json!({"file": file}),
            format!("loaded tick {tick} from {file}"),
        ))
    }

    fn start_job(&mut self, job: impl FnOnce() -> Result<Answer> + Send + 'static) {
        let (tick, line) = (self.tick(), self.lines_read);
        self.jobs.start(move || (tick, line, job()));
        self.job_started = self.now();
    }

    fn give(&mut self, (tick, line, answer): Reply) -> Result<()> {
        match answer {
            Ok(Answer::Nothing) => {}
            Ok(Answer::Row(path, value)) => self.console.events.show(&self.world, &path, &value)?,
            Ok(Answer::Value(path, value)) => {
                let text = match &value {
                    Value::String(text) => text.clone(),
                    _ => serde_json::to_string_pretty(&value)?,
                };
                self.console.answer(tick, "show", json!({"path": path, "value": value}), &text)?;
            }
            Ok(Answer::Event(event, fields, text)) => {
                self.console.answer(tick, event, fields, &text)?;
            }
            Err(error) => {
                let text = format!("{error:#}");
                let problem = error.downcast_ref::<ScriptError>().map_or(&text, |it| &it.problem);
                let fields = json!({"line": line, "message": problem});
                self.console.fault(tick, "error", fields, &text)?;
            }
        }
        self.tell_failures()
    }
}
