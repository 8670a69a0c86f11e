//! Reads view paths in which `*` stands for every entry of a table or a list.

use serde_json::Value;

use super::matcher::{join, part};
use crate::PathError;

pub const EVERY: &str = "*";

/// Reads a view path.
pub type View<'a> = &'a dyn Fn(&str) -> Result<Value, PathError>;

/// Takes an entry's own path and its value, and says whether to go on to the next.
type Visit<'a> = &'a mut dyn FnMut(&str, &Value) -> bool;

/// Visits each value that `path` stands for.
pub fn each(view: View, path: &str, visit: Visit) -> Result<(), PathError> {
    let (head, Some(rest)) = split(path) else { return view(path).map(|it| _ = visit(path, &it)) };
    if let Some(named_so) = view(path).ok().filter(|value| !value.is_null()) {
        visit(path, &named_so);
        return Ok(());
    }
    let visited = view(head).and_then(|table| entries(view, head, &table, rest, visit));
    visited.map(drop).map_err(|error| PathError { path: path.into(), ..error })
}

/// Refuses a path that can never exist, even if a table on its way has no entries yet.
pub fn check(view: View, path: &str) -> Result<(), PathError> {
    each(view, path, &mut |_, _| true)?;
    if split(path).1.is_none() || view(path).is_ok_and(|named_so| !named_so.is_null()) {
        return Ok(());
    }
    check_with_any_entry(view, path).map_err(|error| PathError { path: path.into(), ..error })
}

/// A view checks the fields of an entry even if that is absent, so any id will do.
fn check_with_any_entry(view: View, path: &str) -> Result<(), PathError> {
    let (head, Some(rest)) = split(path) else { return view(path).map(drop) };
    let keys = match view(&join(head, "0")) {
        Ok(_) => vec!["0".into()],
        Err(error) if error.part == "0" => error.known,
        Err(error) => return Err(error),
    };
    let mut refusal = None;
    for key in keys.iter().filter(|&key| key != EVERY) {
        match check_with_any_entry(view, &join(&join(head, key), rest)) {
            Ok(()) => return Ok(()),
            Err(error) => refusal.get_or_insert(error),
        };
    }
    refusal.map_or(Ok(()), Err)
}

/// Visits `rest` under each entry of the table at `path`, and says whether to go on.
fn entries(
    view: View,
    path: &str,
    table: &Value,
    rest: &str,
    visit: Visit,
) -> Result<bool, PathError> {
    let all: Vec<(String, &Value)> = match table {
        Value::Null => Vec::new(),
        Value::Array(items) => (0_u64..).map(|at| at.to_string()).zip(items).collect(),
        Value::Object(fields) if fields.contains_key(EVERY) => vec![(EVERY.into(), &fields[EVERY])],
        Value::Object(fields) => fields.iter().map(|(key, entry)| (key.clone(), entry)).collect(),
        _ => return Err(PathError::new(path, EVERY, &[])),
    };
    let (field, deeper) = split(rest);
    for (key, entry) in all {
        let path = join(&join(path, &key), field);
        let value = match if field.is_empty() { Some(entry) } else { part(entry, field) } {
            Some(value) => value,
            // Only the view knows whether it is absent or can never exist.
            None => &view(&path)?,
        };
        let goes_on = match deeper {
            Some(rest) => entries(view, &path, value, rest, visit)?,
            None => visit(&path, value),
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
