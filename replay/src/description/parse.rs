//! Reads JSON Schema into shapes, and says where one is wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, RangeInclusive};

use serde_json::{Map, Value, json};

use super::names::keep;
use super::{Description, Field, Object, Shape, Variant};
use crate::flat::{COMMAND_TAG, EVENT_TAG, Misfit};
use crate::text;

/// The key of the whole schema of a config that is no object with fixed keys.
pub const CONFIG_SCHEMA: &str = "config_schema";

const TYPES: [&str; 7] = ["integer", "number", "boolean", "string", "array", "object", "null"];
/// How deep schemas may lie in one another, with references followed.
const MAX_DEPTH: usize = 256;

type Parsed<T> = Result<T, Misfit>;

impl Description {
    /// Reads `config`, `commands` and `events` from a reply to `describe`. Each may be left out.
    ///
    /// These keywords are checked: `type`, `enum`, `const`, `default`, `minimum`, `maximum` and their
    /// exclusive forms, `minLength`, `maxLength`, `items`, `prefixItems`, `minItems`, `maxItems`,
    /// `properties`, `required`, `additionalProperties`, `anyOf`, `oneOf`, and a `$ref` into the same
    /// reply. Others are ignored. An object that lists `properties` takes no other key unless
    /// `additionalProperties` says so, because another key is most likely a misspelling.
    pub fn from_json(reply: &Value) -> Result<Self, Misfit> {
        description(reply, false)
    }

    /// From the schemas of Rust types.
    pub(crate) fn of_types(json: &Value) -> Self {
        description(json, true).expect("the schemas were made by this crate")
    }
}

fn description(reply: &Value, is_typed: bool) -> Parsed<Description> {
    let whole = object(reply, "an object with `config`, `commands` and `events`")?;
    let (definitions, places, defaults) = Default::default();
    let mut parser = Parser { root: reply, definitions, places, depth: 0, defaults };
    let config = match reply.get(CONFIG_SCHEMA) {
        Some(schema) => parser.shape(schema).map_err(|it| it.under(CONFIG_SCHEMA))?,
        None => {
            let fields = parser.fields(&reply["config"]).map_err(|it| it.under("config"))?;
            Shape::Object(Object { fields, others: None })
        }
    };
    let commands = parser.variants("commands", COMMAND_TAG).map_err(|it| it.under("commands"))?;
    let events = parser.variants("events", EVENT_TAG).map_err(|it| it.under("events"))?;
    let mut json = json!({"config": {}, "commands": {}, "events": {}});
    for (key, value) in whole.iter().filter(|(_, value)| value.is_object()) {
        json[key] = value.clone();
    }
    let definitions = parser.definitions;
    let description = Description { commands, events, config, definitions, is_typed, json };
    for (path, shape, default) in parser.defaults.into_iter().filter(|_| !is_typed) {
        if !description.admits(&shape, default) {
            let problem = format!("the default of `{path}`, {default}, does not fit its schema");
            return Err(Misfit::new(text::safe(&problem)));
        }
    }
    Ok(description)
}

fn fault(pointer: &str, problem: &str) -> Misfit {
    Misfit::new(format_args!("the reference `{}` {problem}", text::safe(pointer)))
}

fn expected(what: &str, found: &Value) -> Misfit {
    let found = found.to_string();
    Misfit::new(format_args!("expected {what}, not {}", text::safe(&text::clip(&found, 60))))
}

/// Lua and PHP write an empty object as `[]`, and others leave it out.
fn object<'a>(value: &'a Value, what: &str) -> Parsed<&'a Map<String, Value>> {
    static EMPTY: std::sync::LazyLock<Map<String, Value>> = std::sync::LazyLock::new(Map::new);
    match value {
        Value::Object(entries) => Ok(entries),
        Value::Array(items) if items.is_empty() => Ok(&EMPTY),
        Value::Null => Ok(&EMPTY),
        _ => Err(expected(what, value)),
    }
}

/// The value of a keyword, if the schema has it.
fn keyword<'a, T>(
    schema: &'a Value,
    key: &str,
    what: &str,
    read: impl FnOnce(&'a Value) -> Option<T>,
) -> Parsed<Option<T>> {
    let value = schema.get(key).filter(|value| !value.is_null());
    value.map(|value| read(value).ok_or_else(|| expected(what, value).under(key))).transpose()
}

fn length(schema: &Value, [min, max]: [&str; 2]) -> Parsed<RangeInclusive<usize>> {
    let count = |it: &Value| it.as_f64().filter(|it| *it >= 0.0).map(|it| it as usize);
    let [start, end] = [min, max].map(|key| keyword(schema, key, "a count", count));
    let range = start?.unwrap_or(0)..=end?.unwrap_or(usize::MAX);
    let crossed = || Misfit::new(format_args!("`{min}` is above `{max}`"));
    if range.is_empty() { Err(crossed()) } else { Ok(range) }
}

fn number(schema: &Value, is_whole: bool) -> Parsed<Shape> {
    let end = |key| keyword(schema, key, "a number", Value::as_number);
    let (min, above) = (end("minimum")?, end("exclusiveMinimum")?);
    let (max, below) = (end("maximum")?, end("exclusiveMaximum")?);
    let decimal = |end: &serde_json::Number| end.as_f64().unwrap_or_default();
    let none = || Err(Misfit::new("no number lies between its minimum and its maximum"));
    if !is_whole {
        let bound = |closed: Option<_>, open: Option<_>| {
            let open = open.map(|end| Bound::Excluded(decimal(end)));
            open.or(closed.map(|end| Bound::Included(decimal(end)))).unwrap_or(Bound::Unbounded)
        };
        let is_crossed = above.or(min).zip(below.or(max));
        if is_crossed.is_some_and(|(min, max)| decimal(min) > decimal(max)) {
            return none();
        }
        return Ok(Shape::Decimal((bound(min, above), bound(max, below))));
    }
    let round = |way: fn(f64) -> f64| {
        move |end: &serde_json::Number| end.as_i128().unwrap_or(way(decimal(end)) as i128)
    };
    let (up, down) = (round(f64::ceil), round(f64::floor));
    let own = match schema["format"].as_str() {
        Some("int32") => i32::MIN.into()..=i32::MAX.into(),
        Some("uint32") => 0..=u32::MAX.into(),
        Some("int64") => i64::MIN.into()..=i64::MAX.into(),
        _ => Shape::WHOLES,
    };
    let starts = [min.map(up), above.map(|end| down(end).saturating_add(1))];
    let ends = [max.map(down), below.map(|end| up(end).saturating_sub(1))];
    let range = starts.into_iter().flatten().fold(*own.start(), i128::max)
        ..=ends.into_iter().flatten().fold(*own.end(), i128::min);
    if range.is_empty() { none() } else { Ok(Shape::Whole(range)) }
}

/// The one string that a schema allows, if it allows only one.
fn constant(schema: &Value) -> Option<&str> {
    let listed = schema["enum"].as_array().filter(|values| values.len() == 1);
    listed.map_or(&schema["const"], |values| &values[0]).as_str()
}

/// One shape for any of several. `None` stands for `null`.
fn either(cases: Vec<Option<Shape>>) -> Shape {
    let is_optional = cases.iter().any(Option::is_none);
    let (mut values, mut shapes) = (Vec::new(), Vec::new());
    for shape in cases.into_iter().flatten() {
        match shape {
            Shape::Values(more) => values.extend(more),
            other => shapes.push(other),
        }
    }
    // A bare word may be text, a list of one or a switch, as well as what it looks like.
    shapes.sort_by_key(|shape| match shape {
        Shape::Boolean => 1,
        Shape::Text(_) => 2,
        Shape::List { .. } => 3,
        _ => 0,
    });
    if !values.is_empty() || shapes.is_empty() {
        shapes.insert(0, Shape::Values(values));
    }
    let shape = if shapes.len() == 1 { shapes.remove(0) } else { Shape::Either(shapes) };
    if is_optional { Shape::Optional(Box::new(shape)) } else { shape }
}

struct Parser<'a> {
    root: &'a Value,
    definitions: Vec<Shape>,
    places: BTreeMap<&'a str, usize>,
    depth: usize,
    /// To be checked once every reference is known, each with the name of its field.
    defaults: Vec<(&'a str, Shape, &'a Value)>,
}

impl<'a> Parser<'a> {
    fn variants(&mut self, key: &str, tag: &str) -> Parsed<Vec<Variant>> {
        let mut variants = Vec::new();
        for (name, fields) in object(&self.root[key], "an object from each name to its fields")? {
            let about = self.root["about"][key][name].as_str().unwrap_or_default();
            let is_several = fields[0].is_object() && tag == EVENT_TAG;
            let forms = fields.as_array().filter(|_| is_several);
            for fields in forms.map_or(std::slice::from_ref(fields), |forms| &forms[..]) {
                if fields.get(tag).is_some() {
                    let problem = format!("no field may be called `{tag}`, which holds the name");
                    return Err(Misfit::new(problem).under(name));
                }
                let fields = self.fields(fields).map_err(|misfit| misfit.under(name))?;
                let (name, about) = (keep(name)?, about.into());
                variants.push(Variant { name, fields, about, is_word: false });
            }
        }
        Ok(variants)
    }

    /// A map from each field's name to its schema. The game gets them all.
    fn fields(&mut self, fields: &'a Value) -> Parsed<Vec<Field>> {
        if fields["type"] == "object" {
            return Err(Misfit::new("give only its `properties`: each field's name and schema"));
        }
        let fields = object(fields, "an object from each field's name to its schema")?;
        fields.iter().map(|(name, schema)| self.field(name, schema, true)).collect()
    }

    fn field(&mut self, name: &'a str, schema: &'a Value, is_required: bool) -> Parsed<Field> {
        let shape = self.shape(schema).map_err(|misfit| misfit.under(name))?;
        let default = schema.get("default");
        if let Some(default) = default.filter(|default| !default.is_null()) {
            self.defaults.push((name, shape.clone(), default));
        }
        Ok(Field { name: keep(name)?, shape, default: default.cloned(), is_required })
    }

    fn shape(&mut self, schema: &'a Value) -> Parsed<Shape> {
        if self.depth == MAX_DEPTH {
            return Err(Misfit::new(format_args!("schemas nest past the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let cases = self.cases(schema);
        self.depth -= 1;
        cases.map(either)
    }

    fn cases(&mut self, schema: &'a Value) -> Parsed<Vec<Option<Shape>>> {
        if !(schema.is_object() || schema == true || schema.as_array().is_some_and(Vec::is_empty)) {
            return Err(expected(r#"a JSON Schema, such as {"type":"integer"}"#, schema));
        }
        let list =
            |key| keyword(schema, key, "a list", |it| it.as_array().filter(|it| !it.is_empty()));
        if let Some(pointer) = keyword(schema, "$ref", "text", Value::as_str)? {
            return Ok(vec![Some(self.reference(pointer)?)]);
        }
        let constant = schema.get("const").map(std::slice::from_ref);
        if let Some(values) = constant.or(list("enum")?.map(Vec::as_slice)) {
            let case = |it: &Value| (!it.is_null()).then(|| Shape::Values(vec![it.clone()]));
            return Ok(values.iter().map(case).collect());
        }
        for key in ["oneOf", "anyOf", "allOf"] {
            if let Some(cases) = list(key)?.filter(|cases| key != "allOf" || cases.len() == 1) {
                return self.any_of(cases).map_err(|misfit| misfit.under(key));
            }
        }
        let has = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
        match &schema["type"] {
            Value::Array(types) => types.iter().map(|name| self.typed(schema, name)).collect(),
            Value::Null if has(&["properties"]) => Ok(vec![Some(self.object(schema)?)]),
            Value::Null if has(&["items"]) => Ok(vec![Some(self.list(schema)?)]),
            Value::Null if has(&["minimum", "maximum"]) => Ok(vec![Some(number(schema, false)?)]),
            Value::Null => Ok(vec![Some(Shape::Any(schema["examples"].get(0).cloned()))]),
            name => Ok(vec![self.typed(schema, name)?]),
        }
    }

    fn typed(&mut self, schema: &'a Value, name: &Value) -> Parsed<Option<Shape>> {
        Ok(Some(match name.as_str().unwrap_or_default() {
            "null" => return Ok(None),
            "boolean" => Shape::Boolean,
            "integer" => number(schema, true)?,
            "number" => number(schema, false)?,
            "string" => Shape::Text(length(schema, ["minLength", "maxLength"])?),
            "array" => self.list(schema)?,
            "object" => self.object(schema)?,
            _ => return Err(expected(&format!("one of {}", TYPES.join(", ")), name).under("type")),
        }))
    }

    fn reference(&mut self, pointer: &'a str) -> Parsed<Shape> {
        if let Some(&index) = self.places.get(pointer) {
            return Ok(Shape::Reference(index));
        }
        let target = pointer.strip_prefix('#').and_then(|path| self.root.pointer(path));
        let target =
            target.ok_or_else(|| fault(pointer, "leads nowhere; put `$defs` beside `commands`"))?;
        let index = self.definitions.len();
        self.definitions.push(Shape::Any(None));
        self.places.insert(pointer, index);
        self.definitions[index] = self.shape(target)?;
        if self.leads_to(&self.definitions[index], index, &mut BTreeSet::new()) {
            return Err(fault(pointer, "holds itself, with no object or list between"));
        }
        Ok(Shape::Reference(index))
    }

    /// Whether a value of `shape` may have to be of the definition `index` too.
    fn leads_to(&self, shape: &Shape, index: usize, seen: &mut BTreeSet<usize>) -> bool {
        match shape {
            Shape::Reference(next) if *next == index => true,
            Shape::Reference(next) => {
                seen.insert(*next) && self.leads_to(&self.definitions[*next], index, seen)
            }
            Shape::Optional(inner) => self.leads_to(inner, index, seen),
            Shape::Either(all) => all.iter().any(|it| self.leads_to(it, index, seen)),
            _ => false,
        }
    }

    fn list(&mut self, schema: &'a Value) -> Parsed<Shape> {
        let mut length = length(schema, ["minItems", "maxItems"])?;
        // Before draft 2020, `items` could be the list that `prefixItems` now is.
        let key = if schema["items"].is_array() { "items" } else { "prefixItems" };
        let first = keyword(schema, key, "a list", Value::as_array)?.into_iter().flatten();
        let first = first.enumerate().map(|(at, it)| self.shape(it).map_err(|it| it.under(at)));
        let first = first.collect::<Parsed<Vec<_>>>().map_err(|misfit| misfit.under(key))?;
        let rest = match &schema["items"] {
            Value::Bool(false) => {
                length = first.len().min(*length.start())..=first.len().min(*length.end());
                Shape::Any(None)
            }
            Value::Null | Value::Array(_) => Shape::Any(None),
            items => self.shape(items).map_err(|misfit| misfit.under("items"))?,
        };
        Ok(Shape::List { first, rest: Box::new(rest), length })
    }

    fn object(&mut self, schema: &'a Value) -> Parsed<Shape> {
        let fields = self.properties(schema, "")?;
        let by_pattern = schema["patternProperties"].as_object().filter(|all| all.len() == 1);
        let others = by_pattern.and_then(|all| all.values().next());
        let others = match others.or(schema.get("additionalProperties")) {
            Some(Value::Bool(false)) if schema.get("patternProperties").is_none() => None,
            None if !fields.is_empty() => None,
            None | Some(Value::Bool(_)) => Some(Shape::Any(None)),
            Some(others) => {
                Some(self.shape(others).map_err(|it| it.under("additionalProperties"))?)
            }
        };
        Ok(Shape::Object(Object { fields, others: others.map(Box::new) }))
    }

    fn properties(&mut self, schema: &'a Value, tag: &str) -> Parsed<Vec<Field>> {
        let required = keyword(schema, "required", "a list of names", Value::as_array)?;
        let is_required = |name: &str| required.is_some_and(|all| all.iter().any(|it| it == name));
        let all = object(&schema["properties"], "an object from each field's name to its schema");
        let fields = all.and_then(|all| {
            let all = all.iter().filter(|(name, _)| *name != tag);
            all.map(|(name, schema)| self.field(name, schema, is_required(name))).collect()
        });
        fields.map_err(|misfit| misfit.under("properties"))
    }

    /// Objects that all have a constant under one key are the variants of one shape, as are the
    /// plain words beside them.
    fn any_of(&mut self, cases: &'a [Value]) -> Parsed<Vec<Option<Shape>>> {
        let objects = || cases.iter().filter_map(|case| case["properties"].as_object());
        let is_tag = |key: &&String| objects().all(|it| it.get(*key).and_then(constant).is_some());
        let tag = objects().next().and_then(|first| first.keys().find(is_tag));
        let (mut shapes, mut variants) = (Vec::new(), Vec::<Variant>::new());
        for (place, case) in cases.iter().enumerate() {
            let about = case["description"].as_str().unwrap_or_default().into();
            let named = tag.and_then(|tag| Some((constant(&case["properties"][tag])?, false)));
            let named = named.or(tag.and(constant(case)).map(|word| (word, true)));
            match tag.zip(named.filter(|(name, _)| variants.iter().all(|it| it.name != *name))) {
                Some((tag, (name, is_word))) => {
                    let fields = self.properties(case, tag).map_err(|it| it.under(place))?;
                    variants.push(Variant { name: keep(name)?, fields, about, is_word });
                }
                None if case["type"] == "null" => shapes.push(None),
                None => match self.shape(case).map_err(|misfit| misfit.under(place))? {
                    Shape::Optional(shape) => shapes.extend([None, Some(*shape)]),
                    shape => shapes.push(Some(shape)),
                },
            }
        }
        if let Some(tag) = tag {
            shapes.push(Some(Shape::Variants { tag: keep(tag)?, variants }));
        }
        Ok(shapes)
    }
}
