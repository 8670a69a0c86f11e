//! Reads view paths in which `*` stands for every entry of a table or a list.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use crate::PathError;
use crate::text::dotted;
use crate::view::part;

pub const EVERY: &str = "*";

/// Reads a view path.
pub type View<'a> = &'a dyn Fn(&str) -> Result<Value, PathError>;

/// Takes an entry's own path and its value, and says whether to go on to the next.
type Visit<'a> = &'a mut dyn FnMut(&str, &Value) -> bool;

/// Asks a view for just what is needed of a table. A view need not offer that, and one that has not
/// answered is not asked again.
#[derive(Clone, Debug, Default)]
pub struct Shortcut(OnceLock<()>);

impl Shortcut {
    /// Whether the table at `path` has an entry `id`.
    pub fn has(&self, view: View, path: &str, id: &str) -> Option<bool> {
        self.ask(|| view(&format!("{path}.{id}?")).ok()?.as_bool())
    }

    /// One field of each entry of the table at `path`, by id.
    fn column(&self, view: View, path: &str, field: &str) -> Option<Value> {
        self.ask(|| view(&format!("{path}.[*].{field}")).ok().filter(Value::is_object))
    }

    fn ask<T>(&self, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        let answer = self.0.get().is_none().then(ask).flatten();
        answer.or_else(|| self.0.set(()).ok().and(None))
    }
}

/// Visits each value that `path` stands for.
pub fn each(view: View, path: &str, shortcut: &Shortcut, visit: Visit) -> Result<(), PathError> {
    let (head, Some(rest)) = split(path) else { return view(path).map(|it| _ = visit(path, &it)) };
    let field = Some(split(rest).0).filter(|field| !field.is_empty());
    let visited = match field.and_then(|field| shortcut.column(view, head, field)) {
        Some(column) => entries(view, head, (&column, true), rest, visit),
        None => view(head).and_then(|table| entries(view, head, (&table, false), rest, visit)),
    };
    visited.map(drop).map_err(|error| PathError { path: path.into(), ..error })
}

/// Refuses a path that can never exist, even if a table on its way has no entries yet.
pub fn check(view: View, path: &str) -> Result<(), PathError> {
    each(view, path, &Shortcut::default(), &mut |_, _| true)?;
    if split(path).1.is_none() || view(path).is_ok_and(|named_so| !named_so.is_null()) {
        return Ok(());
    }
    check_with_any_entry(view, path).map_err(|error| PathError { path: path.into(), ..error })
}

/// A view checks the fields of an entry even if that is absent, so any id will do.
fn check_with_any_entry(view: View, path: &str) -> Result<(), PathError> {
    let (head, Some(rest)) = split(path) else { return view(path).map(drop) };
    let keys = match view(&dotted(head, "0")) {
        Ok(_) => vec!["0".into()],
        Err(error) if error.part == "0" => error.known,
        Err(error) => return Err(error),
    };
    let mut refusal = None;
    for key in keys.iter().filter(|&key| key != EVERY) {
        match check_with_any_entry(view, &dotted(&dotted(head, key), rest)) {
            Ok(()) => return Ok(()),
            Err(error) => refusal.get_or_insert(error),
        };
    }
    refusal.map_or(Ok(()), Err)
}

/// Visits `rest` under each entry of the table at `path`, and says whether to go on. A column has
/// been read down to the next `*` already.
fn entries(
    view: View,
    path: &str,
    (table, is_column): (&Value, bool),
    rest: &str,
    visit: Visit,
) -> Result<bool, PathError> {
    let all: Vec<(Cow<str>, &Value)> = match table {
        Value::Null => Vec::new(),
        Value::Array(items) => (0_u64..).map(|at| at.to_string().into()).zip(items).collect(),
        Value::Object(fields) if fields.contains_key(EVERY) => vec![(EVERY.into(), &fields[EVERY])],
        Value::Object(fields) => fields.iter().map(|(key, entry)| (key.into(), entry)).collect(),
        _ => return Err(PathError::new(path, EVERY, &[])),
    };
    let (field, deeper) = split(rest);
    let dot = |before: &str| if before.is_empty() { "" } else { "." };
    let mut own = String::new();
    for (key, entry) in all {
        own.clear();
        own.extend([path, dot(path), &key, dot(field), field]);
        let value =
            match if is_column || field.is_empty() { Some(entry) } else { part(entry, field) } {
                Some(value) => value,
                // Only the view knows whether it is absent or can never exist.
                None => &view(&own)?,
            };
        let goes_on = match deeper {
            Some(rest) => entries(view, &own, (value, false), rest, visit)?,
            None => visit(&own, value),
        };
        if !goes_on {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What stands before the first `*`, and after it if there is one.
fn split(path: &str) -> (&str, Option<&str>) {
    let mut start = 0;
    for part in path.split('.') {
        if part == EVERY {
            let rest = path.get(start + "*.".len()..).unwrap_or_default();
            return (&path[..start.saturating_sub(1)], Some(rest));
        }
        start += part.len() + 1;
    }
    (path, None)
}
