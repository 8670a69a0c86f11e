//! What a game's config, commands and events look like, as JSON Schema.
//!
//! Scripts, their errors, completion, `explore`, `shrink` and the viewer's forms know a game's types
//! through this alone. A Rust game's is traced from its serde derives, and any other game gives one
//! in its reply to `describe`.
//!
//! ```
//! use daystep_replay::description::Description;
//! use serde_json::json;
//!
//! let description = Description::from_json(&json!({
//!     "config": {"width": {"type": "integer", "default": 80}},
//!     "commands": {"steer": {"dir": {"type": "integer", "minimum": -1, "maximum": 1}}},
//!     "events": {"missed": {}},
//! }))?;
//! assert_eq!(description.commands[0].fields[0].name, "dir");
//! assert_eq!(description.default_config(), json!({"width": 80}));
//! # Ok::<(), daystep_replay::flat::Misfit>(())
//! ```

mod names;
mod parse;
mod places;
mod sample;
mod shape;
pub(crate) mod trace;

#[doc(hidden)]
pub use names::keep;
pub(crate) use places::Place;
use serde_json::{Map, Value};
pub use shape::{Field, Variant};
pub(crate) use shape::{Object, Shape};

use crate::text;

/// A game's config, commands and events.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The commands, in the game's order.
    pub commands: Vec<Variant>,
    /// The events. A name comes twice if a game and the one that it contains both have it.
    pub events: Vec<Variant>,
    pub(crate) config: Shape,
    /// What each [`Shape::Reference`] stands for.
    definitions: Vec<Shape>,
    /// Whether Rust types read what fits. They fill in their own defaults and miss their own fields,
    /// and know more of both than a schema does, such as a field's aliases.
    pub(crate) is_typed: bool,
    json: Value,
}

impl Description {
    /// An object's schema as the protocol's map of fields, where only a default makes one optional.
    pub(crate) fn fields_of(object: &Value) -> Map<String, Value> {
        let mut fields = object["properties"].as_object().cloned().unwrap_or_default();
        for (name, field) in &mut fields {
            if !object["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name)) {
                field["default"] = field["default"].take();
            }
        }
        fields
    }

    /// The description as [`from_json`](Self::from_json) reads it: an object with `config`,
    /// `commands` and `events`, and with `$defs` if they refer to any.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// Every setting that has a default, with that default.
    pub fn default_config(&self) -> Value {
        self.defaults(&self.config, 0).unwrap_or_else(|| Value::Object(Default::default()))
    }

    /// The command of this name.
    pub fn command(&self, name: &str) -> Option<&Variant> {
        self.commands.iter().find(|command| command.name == name)
    }

    /// The name of the command that a person has typed, in any case, or else what to tell them.
    pub fn command_name(&self, typed: &str) -> Result<&'static str, String> {
        let (typed, names) = (typed.trim(), self.command_names());
        names.iter().copied().find(|name| name.eq_ignore_ascii_case(typed)).ok_or_else(|| {
            format!("unknown command `{}`{}", text::excerpt(typed), text::suggestion(typed, names))
        })
    }

    /// The names of the commands.
    pub fn command_names(&self) -> Vec<&'static str> {
        self.commands.iter().map(|command| command.name).collect()
    }

    /// The names of the events, each once.
    pub fn event_names(&self) -> Vec<&'static str> {
        let mut names = Vec::from_iter(self.events.iter().map(|event| event.name));
        names.dedup();
        names
    }

    /// The words that a command's field takes, if it takes only certain ones.
    pub fn words(&self, field: &Field) -> Vec<String> {
        self.words_of(&field.shape)
    }

    fn words_of(&self, shape: &Shape) -> Vec<String> {
        match self.plain(shape) {
            Shape::Boolean => vec!["true".into(), "false".into()],
            Shape::Values(values) => values.iter().map(crate::flat::day::value).collect(),
            Shape::Variants { variants, .. } => variants.iter().map(|it| it.name.into()).collect(),
            Shape::Either(shapes) => shapes.iter().flat_map(|shape| self.words_of(shape)).collect(),
            _ => Vec::new(),
        }
    }

    /// What a value is when it is not `null`.
    pub(crate) fn plain<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        match shape {
            Shape::Reference(index) => self.plain(&self.definitions[*index]),
            Shape::Optional(inner) => self.plain(inner),
            _ => shape,
        }
    }

    /// Whether the schema names `null` as a value.
    pub(crate) fn is_optional(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Reference(index) => self.is_optional(&self.definitions[*index]),
            other => matches!(other, Shape::Optional(_)),
        }
    }

    /// Whether a value must be given for a field.
    pub(crate) fn needs(&self, field: &Field) -> bool {
        field.is_required && self.default_of(field).is_none()
    }

    /// What a field has when it is left out. A required object has a default if all that it
    /// requires has one.
    pub(crate) fn default_of(&self, field: &Field) -> Option<Value> {
        self.default_within(field, 0)
    }

    fn default_within(&self, field: &Field, depth: usize) -> Option<Value> {
        match (&field.default, self.plain(&field.shape)) {
            (Some(Value::Object(own)), _) => {
                let mut all = self.defaults(&field.shape, depth + 1).unwrap_or_default();
                own.iter().for_each(|(key, value)| all[key] = value.clone());
                Some(if all.is_null() { own.clone().into() } else { all })
            }
            (Some(own), _) => Some(own.clone()),
            (None, _) if !field.is_required => None,
            (None, _) if self.is_optional(&field.shape) => Some(Value::Null),
            (None, Shape::Object(Object { fields, .. })) if !fields.is_empty() => {
                let all = self.defaults(&field.shape, depth + 1)?;
                let has = |field: &Field| !field.is_required || all.get(field.name).is_some();
                (fields.iter().all(has) && all.as_object().is_some_and(|it| !it.is_empty()))
                    .then_some(all)
            }
            (None, _) => None,
        }
    }

    fn defaults(&self, shape: &Shape, depth: usize) -> Option<Value> {
        /// An object may require itself.
        const DEEPEST: usize = 6;
        let Shape::Object(object) = self.plain(shape) else { return None };
        let fields = object.fields.iter().filter(|_| depth <= DEEPEST);
        Some(fields.filter_map(|it| Some((it.name, self.default_within(it, depth)?))).collect())
    }
}
