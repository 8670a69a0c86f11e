//! Numbers and users' text, as messages put them.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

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

/// `path` as it can be pasted into a shell.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}
