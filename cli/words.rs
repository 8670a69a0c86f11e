//! Numbers and users' text, as messages put them.

use std::borrow::Cow;
use std::fmt::Display;

use daystep_replay::text;

/// "1 tick", "2 ticks" or "2 abilities".
pub fn counted(count: impl Display, noun: &str) -> String {
    match (count.to_string().as_str(), noun.strip_suffix('y')) {
        ("1", _) => format!("1 {noun}"),
        (count, Some(stem)) => format!("{count} {stem}ies"),
        (count, None) => format!("{count} {noun}s"),
    }
}

/// As much of a file's own text as a message should quote.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    text::clip(text, 100)
}
