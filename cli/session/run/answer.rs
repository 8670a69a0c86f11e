//! What a console's line gives back.

use anyhow::Result;
use daystep_replay::Tick;
use serde_json::Value;

/// It is printed apart from obeying, since a line that fails is only reported, while
/// output that fails ends the session.
pub enum Answer {
    Nothing,
    /// As `inspect` prints it.
    Value(String, Value),
    /// As a row among the events.
    Row(String, Value),
    /// An event and its fields for a program, and a text for a person.
    Event(&'static str, Value, String),
}

/// An answer, with the tick at which it was asked for and the number of its line.
pub type Reply = (Tick, u64, Result<Answer>);
