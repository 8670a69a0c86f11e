//! The lines that steer a session rather than play in it, as words or as JSON with one key.

use std::path::PathBuf;

use daystep_replay::script::{self, When};
use daystep_replay::text;
use daystep_sim::Command;
use serde_json::{Map, Value};

use crate::session::pace::Speed;

/// Each request's word, its argument and what it does.
pub const REQUESTS: [(&str, &str, &str); 9] = [
    ("pause", "", "stop the ticks"),
    ("resume", "", "let them run again"),
    ("step", "[T]", "play one tick, or 10, or 30s, at once; then pause"),
    ("speed", "X", "run X times as fast as real time, or at max"),
    ("inspect", "[PATH]", "print the world, or one path of it such as day.time"),
    ("save", "[FILE]", "write a save, by default to the file of --save"),
    ("status", "", "print the tick, the clocks and the peers"),
    ("help", "", "print this"),
    ("quit", "", "end the session, as Ctrl-C and Ctrl-D do"),
];

#[derive(Debug, PartialEq)]
pub enum Request {
    Pause,
    Resume,
    Step(When),
    Speed(Speed),
    Inspect(String),
    /// A line of script that prints a path, such as JASS's `GetTimeOfDay()`.
    Show(String),
    Save(Option<PathBuf>),
    Status,
    Help,
    Quit,
}

impl Request {
    /// Gives `None` for a line that is no request, and so is a line of script.
    pub fn parse(line: &str) -> Option<Result<Self, String>> {
        let line = line.trim();
        if line.starts_with('{') {
            return Self::from_json(serde_json::from_str(line).ok()?);
        }
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let argument = argument.trim();
        let unquoted = argument.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Self::new(word, unquoted.unwrap_or(argument))
    }

    fn from_json(object: Map<String, Value>) -> Option<Result<Self, String>> {
        let mut keys = object.iter().filter(|(key, _)| *key != "note");
        let (Some((word, value)), None) = (keys.next(), keys.next()) else { return None };
        match value {
            Value::Bool(false) if word == "pause" => Some(Ok(Self::Resume)),
            Value::Bool(true) | Value::Null => Self::new(word, ""),
            Value::String(text) => Self::new(word, text),
            _ if word == "save" => Some(Err("`save` takes the name of a file".into())),
            _ => Self::new(word, &value.to_string()),
        }
    }

    fn new(word: &str, argument: &str) -> Option<Result<Self, String>> {
        let word = word.to_ascii_lowercase();
        let bare = |request| match argument {
            "" => Ok(request),
            _ => Err("it takes no argument".to_string()),
        };
        let request = match (&*word, argument) {
            ("pause", _) => bare(Self::Pause),
            ("resume", _) => bare(Self::Resume),
            ("step", "") => Ok(Self::Step(When::Tick(1))),
            ("step", _) => argument.parse().map(Self::Step).map_err(|error| error.to_string()),
            ("speed", _) => argument.parse().map(Self::Speed),
            ("inspect", _) => Ok(Self::Inspect(argument.into())),
            ("save", _) => Ok(Self::Save((!argument.is_empty()).then(|| argument.into()))),
            ("status", _) => bare(Self::Status),
            ("help" | "?", _) => Ok(Self::Help),
            ("quit" | "exit", _) => bare(Self::Quit),
            _ => return None,
        };
        Some(request.map_err(|problem| format!("{word}: {problem}")))
    }
}

/// The request that a line's first word was meant to be, unless it is closer to a word of scripts.
pub fn misspelt(line: &str) -> Option<&'static str> {
    let requests = REQUESTS.map(|(word, ..)| word);
    let commands = script::vocabulary::<Command>().into_iter().map(|(name, _)| name);
    let known = commands.chain(script::KEYWORDS.iter().copied()).chain(requests);
    text::nearest(line.split_whitespace().next()?, known).filter(|word| requests.contains(word))
}

pub fn help() -> String {
    let rows =
        REQUESTS.map(|(word, argument, job)| format!("{:16}{job}\n", [word, argument].join(" ")));
    rows.concat()
        + "\nAny other line is a line of script, which runs in the next tick or at its time:\n\
           \x20 set_time_of_day hours=17:55\n\
           \x20 @+10s set_weather weather=8\n\
           \x20 call SetTimeOfDayScale(2.0)\n\
           Tab lists and completes commands, fields and paths."
}
