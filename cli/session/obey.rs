//! Obeys the console's lines, strictly in order. A bad line is reported and changes nothing.

use anyhow::{Result, anyhow, bail};
use daystep_replay::script::{Line, ScriptError};
use daystep_replay::{Simulation, Tick};
use daystep_sim::Command;
use serde_json::{Value, json};

use super::console::{self, Input, Request};
use super::run::{Session, TURN};
use super::wall_clock;
use crate::words::counted;

/// What a line gives back. It is printed apart from obeying, since a line that fails is only
/// reported, while output that fails ends the session.
enum Answer {
    Nothing,
    /// As `inspect` prints it.
    Value(String, Value),
    /// As a row among the events.
    Row(String, Value),
    /// An event and its fields for a program, and a text for a person.
    Event(&'static str, Value, String),
}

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
                None => match self.console.inputs.next() {
                    None => break,
                    Some(Input::Closed) => {
                        self.is_input_closed = true;
                        break;
                    }
                    Some(Input::TooLong) => self.line(None),
                    Some(Input::Line(text)) => self.line(Some(&text)),
                },
            };
            self.give(answer)?;
        }
        Ok(false)
    }

    /// The lines after a step are for the world as the step leaves it. But a person, who can see
    /// how far it is, may break in.
    fn takes_lines(&self) -> bool {
        let is_stepping = self.pace.is_stepping() && !self.console.is_interactive();
        let is_holding = self.held.is_some() && self.tick() < self.typed_for;
        !(is_stepping || is_holding || self.has_quit || self.is_input_closed)
    }

    fn line(&mut self, text: Option<&str>) -> Result<Answer> {
        self.lines_read += 1;
        let text = text.ok_or_else(|| anyhow!("this line is past the limit of 1 MiB"))?;
        if let Some(request) = Request::parse(text) {
            return self.request(request.map_err(anyhow::Error::msg)?);
        }
        self.reader.supply("unix_ms", wall_clock::unix_ms());
        let line = self.reader.line(text, self.world.timeline());
        if let Some(word) = line.is_err().then(|| console::misspelt(text)).flatten() {
            bail!("unknown command; did you mean `{word}`?");
        }
        match line? {
            Line::Commands { tick, commands } => self.order(tick, commands)?,
            Line::Show { tick: None, path } => return self.request(Request::Show(path)),
            Line::Show { tick: Some(tick), path } => {
                let value = Simulation::view(&self.world, &path)?;
                if tick <= self.tick() {
                    return Ok(Answer::Row(path, value));
                }
                self.shows.entry(tick).or_default().push(path);
            }
            Line::Checks(checks) => {
                self.checker.add(checks, |path| Simulation::view(&self.world, path))?;
            }
            _ => {}
        }
        Ok(Answer::Nothing)
    }

    fn order(&mut self, tick: Option<Tick>, commands: Vec<Command>) -> Result<()> {
        let (now, number) = (self.tick(), commands.len());
        commands.into_iter().try_for_each(|command| self.link.order(tick, now, command))?;
        // A peer cannot know which tick is next; the host tells it what came late.
        if self.link.is_peer() || tick > Some(now + 1) {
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
        let is_running = !self.pace.is_paused() && !self.link.is_waiting();
        let (now, timeline) = (self.now(), self.world.timeline());
        match request {
            Pause | Resume | Step(_) | Speed(_) if self.link.is_peer() => {
                bail!("only the host can pause, step or change the speed")
            }
            Inspect(_) | Show(_) | Save(_) | Quit if is_running && self.tick() < self.typed_for => {
                self.held = Some(request);
            }
            Pause => self.pace.pause(0),
            Resume => self.pace.resume(now),
            Step(length) => {
                let ticks = length.ticks(timeline);
                self.pace.pause(ticks);
                if ticks == 0 {
                    return Ok(Answer::Event("stepped", json!({}), String::new()));
                }
            }
            Speed(speed) => self.pace.set_speed(now, speed),
            Inspect(path) => {
                return Ok(Answer::Value(path.clone(), Simulation::view(&self.world, &path)?));
            }
            Show(path) => {
                return Ok(Answer::Row(path.clone(), Simulation::view(&self.world, &path)?));
            }
            Save(path) => {
                let file = self.files.save(path, &self.world)?.display().to_string();
                let text = format!("saved tick {} to {file}", timeline.tick);
                return Ok(Answer::Event("saved", json!({"file": file}), text));
            }
            Status => return Ok(Answer::Event("status", self.status(), self.status_line())),
            Help => {
                return Ok(Answer::Event(
                    "help",
                    json!({"text": console::help()}),
                    console::help(),
                ));
            }
            Quit => self.has_quit = true,
        }
        Ok(Answer::Nothing)
    }

    fn give(&mut self, answer: Result<Answer>) -> Result<()> {
        let tick = self.tick();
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
                let fields = json!({"line": self.lines_read, "message": problem});
                self.console.fault(tick, "error", fields, &text)?;
            }
        }
        self.tell_failures()
    }
}
