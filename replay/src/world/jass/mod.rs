//! Warcraft III's clock and sleep natives as script lines, and its console's `set sv_cheats`.
//!
//! A line that names no native is left for the script reader. One that does is either read whole
//! or refused, with the place of the fault.

mod call;
mod constant;
mod natives;
#[cfg(test)]
mod tests;

use daystep_sim::Command;
use serde_json::{Value, json};

use self::call::{Call, Scanner};
use self::natives::{NATIVES, Native};
use crate::{Expansion, LineError, NameCounts, text};

type Expanded = Result<Expansion<Command>, LineError>;

/// The natives that a script line may call, spelt as maps spell them.
pub fn native_names() -> impl Iterator<Item = &'static str> {
    NATIVES.iter().map(|native| native.name)
}

/// Reads a native's call or `set sv_cheats`, or gives `None` for any other line.
pub(super) fn expand_line(line: &str, names: &mut NameCounts) -> Option<Expanded> {
    let mut scanner = Scanner::new(line);
    if scanner.eat_word("set") {
        return scanner.eat_word("sv_cheats").then(|| set_cheats(&mut scanner));
    }
    let called = scanner.eat_word("call");
    let start = scanner.position();
    let name = scanner.word();
    let span = start..start + name.len();
    match NATIVES.iter().find(|native| native.name.eq_ignore_ascii_case(name)) {
        Some(native) => Some(call_native(native, scanner, names)),
        None if called => Some(Err(LineError::new(span, unknown_native(name)))),
        // No command is followed by a bracket, so this is a misspelt native.
        None if scanner.eat('(') && text::nearest(name, native_names()).is_some() => {
            Some(Err(LineError::new(span, unknown_native(name))))
        }
        None => None,
    }
}

fn call_native(native: &Native, scanner: Scanner, names: &mut NameCounts) -> Expanded {
    let call = Call::read(scanner, native.name, native.parameters)?;
    (native.expand)(&call, names)
}

fn unknown_native(name: &str) -> String {
    match text::nearest(name, native_names()) {
        Some(meant) => format!("unknown native `{name}`; did you mean `{meant}`?"),
        None => {
            format!("expected one of the natives {}", native_names().collect::<Vec<_>>().join(", "))
        }
    }
}

fn set_cheats(scanner: &mut Scanner) -> Expanded {
    let start = scanner.position();
    let quoted = scanner.eat('"');
    let word = scanner.word().to_ascii_lowercase();
    let span = start..scanner.position();
    let on = match word.as_str() {
        _ if quoted && !scanner.eat('"') => None,
        "1" | "true" | "on" => Some(true),
        "0" | "false" | "off" => Some(false),
        _ => None,
    };
    let on = on.ok_or_else(|| LineError::new(span.clone(), "`sv_cheats` is 1 or 0"))?;
    scanner.end_of_line()?;
    command(json!({"set_cheats": {"on": on}}), span)
}

/// Builds a command through serde, so that a native's numbers round exactly as a script's do.
fn command(tagged: Value, span: std::ops::Range<usize>) -> Expanded {
    match serde_json::from_value(tagged) {
        Ok(command) => Ok(Expansion::Commands(vec![command])),
        Err(error) => Err(LineError::new(span, error.to_string())),
    }
}
