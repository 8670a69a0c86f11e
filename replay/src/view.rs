//! Dotted paths into a view, and what is said of one that can never exist.

use serde_json::Value;

/// Reads a dotted path out of a whole tree, as [`Simulation::view`](crate::Simulation::view) may.
///
/// A number that names nothing, such as an absent id, reads `null`, and so does anything under a
/// `null`. Any other name that the tree lacks is an error.
///
/// ```
/// use daystep_replay::view_of;
/// use serde_json::{Value, json};
///
/// let whole = || json!({"ships": {"7": {"at": [3, 4]}}});
/// assert_eq!(view_of(whole(), ""), Ok(whole()));
/// assert_eq!(view_of(whole(), "ships.7.at.1"), Ok(json!(4)));
/// assert_eq!(view_of(whole(), "ships.8.at"), Ok(Value::Null));
/// assert_eq!(view_of(whole(), "ships.7.speed").unwrap_err().known, ["at"]);
/// assert!(view_of(whole(), "ships.7.at.1.0").is_err());
/// ```
pub fn view_of(whole: Value, path: &str) -> Result<Value, PathError> {
    let mut parts = path.split('.').filter(|_| !path.is_empty());
    parts.try_fold(whole, |value, part| match (value, part.parse::<u64>()) {
        (Value::Null, _) => Ok(Value::Null),
        (Value::Array(items), Ok(place)) => {
            Ok((0..).zip(items).find(|&(at, _)| at == place).map_or(Value::Null, |(_, item)| item))
        }
        (Value::Object(mut fields), number) => {
            let found = fields.remove(part).or(number.is_ok().then_some(Value::Null));
            let known = Vec::from_iter(fields.keys().map(String::as_str));
            found.ok_or_else(|| PathError::new(path, part, &known))
        }
        _ => Err(PathError::new(path, part, &[])),
    })
}

/// A view path that can never exist.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct PathError {
    /// The whole path.
    pub path: String,
    /// Its first part that names nothing.
    pub part: String,
    /// The names that could stand there, if they are a fixed list.
    pub known: Vec<String>,
}

impl PathError {
    /// Blames `part` of `path`.
    pub fn new(path: &str, part: &str, known: &[&str]) -> Self {
        Self {
            path: path.into(),
            part: part.into(),
            known: known.iter().map(|&name| name.into()).collect(),
        }
    }
}

impl std::fmt::Display for PathError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the view has no `{}`", self.path)?;
        match crate::text::nearest(&self.part, self.known.iter().map(String::as_str)) {
            Some(name) => write!(f, "; did you mean `{name}` for `{}`?", self.part),
            None if self.known.is_empty() => Ok(()),
            None => write!(f, "; in place of `{}` it has {}", self.part, self.known.join(", ")),
        }
    }
}
