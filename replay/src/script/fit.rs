//! Reads what a line says as the JSON that the game's description asks for. A bare word takes its
//! type from there, and every fault points at the word that caused it.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds, RangeInclusive};

use serde_json::{Map, Value};

use super::layers::Layers;
use super::matcher;
use super::names::{choose, position};
use super::source::{Fault, Span, brief};
use super::tree::{Entry, Kind, Node};
use super::word::{self, Number};
use crate::Simulation;
use crate::description::{Description, Field, Shape, Variant};
use crate::flat::{self, COMMAND_TAG, Misfit};

/// What is being read.
#[derive(Clone, Copy)]
enum Subject<'a> {
    /// With values for the fields that it leaves out.
    Command { supplied: &'a [Entry] },
    /// With the `reset` lines among its layers.
    Config { resets: &'a [Node] },
    /// A part of an event. What it leaves out is made up.
    Pattern,
}

struct Fit<'a> {
    description: &'a Description,
    subject: Subject<'a>,
}

/// A value to read.
#[derive(Clone)]
struct Given<'a> {
    layers: Layers<'a>,
    /// Its own key, or that of the list that it is in.
    key: &'a str,
    /// It was written with dots, and so may be only a part of an object.
    is_part: bool,
}

type Fitted = Result<Value, Fault>;

impl<'a> Given<'a> {
    fn whole(layers: Layers<'a>) -> Self {
        Self { layers, key: "", is_part: true }
    }

    fn expected(&self, what: impl Display) -> Fault {
        Fault::new(self.layers.top.span, format_args!("expected {what}"))
    }
}

/// A command, whose name is under `cmd`.
pub fn command<S: Simulation>(call: &Node, supplied: &[Entry]) -> Result<S::Command, Fault> {
    let flat = flat_command(S::description(), call, supplied)?;
    S::command_from_flat(&flat).map_err(|misfit| locate(&misfit, &[call]).0)
}

/// Holds a flat command against a description, and fills in its defaults.
pub fn fit_command(description: &Description, flat: &Value) -> Result<Value, Misfit> {
    flat_command(description, &Node::from_json(flat, Span::HOST), &[]).map_err(Misfit::new)
}

fn flat_command(description: &Description, call: &Node, supplied: &[Entry]) -> Fitted {
    let fit = Fit { description, subject: Subject::Command { supplied } };
    let mut given = Given::whole(Layers::new(call));
    let name = given.layers.variant(COMMAND_TAG)?.unwrap_or(call);
    if call.get(COMMAND_TAG).is_none() {
        return Err(given.expected("an object with the command's name under `cmd`"));
    }
    let variant = named(name, "command", &fit.description.commands)?;
    fit.tagged(given, [COMMAND_TAG; 2], variant)
}

/// `base`, with the `resets` and then the `changes` laid over it.
pub fn config<S: Simulation>(
    base: &Value,
    resets: &[Node],
    changes: &[&Node],
) -> Result<S::Config, Fault> {
    let fit = Fit { description: S::description(), subject: Subject::Config { resets } };
    let base = Node::from_json(base, Span::BASE);
    let layers = Vec::from_iter(resets.iter().chain(changes.iter().copied()));
    let flat = fit.value(Given::whole(Layers::stack(&base, &layers)), &fit.description.config)?;
    S::config_from_flat(&flat).map_err(|misfit| locate(&misfit, &layers).0)
}

/// A whole flat event that has the fields of `part`, and made-up values for the others.
pub fn event(description: &Description, part: &Node, tag: &str, variant: &Variant) -> Fitted {
    let fit = Fit { description, subject: Subject::Pattern };
    fit.tagged(Given::whole(Layers::new(part)), [tag; 2], variant)
}

/// Points at the value that a game's type has refused, in the last of the `lines` that has it. Also
/// says whether any has it: if none does, the fault points at the object that should.
pub fn locate(misfit: &Misfit, lines: &[&Node]) -> (Fault, bool) {
    fn deepest<'a>(node: &'a Node, path: &[String]) -> (usize, &'a Node) {
        let Some((key, rest)) = path.split_first() else { return (0, node) };
        let inner = match node.entries() {
            Some(entries) => entries.iter().filter(|it| it.is(key)).map(|it| &it.value).collect(),
            None => Vec::from_iter(key.parse().ok().and_then(|at: usize| node.items().get(at))),
        };
        let found = inner.into_iter().map(|inner| deepest(inner, rest)).max_by_key(|it| it.0);
        found.map_or((0, node), |(depth, node)| (depth + 1, node))
    }
    match lines.iter().map(|line| deepest(line, &misfit.path)).max_by_key(|it| it.0) {
        Some((depth, node)) if depth == misfit.path.len() => {
            let key = misfit.path.iter().rfind(|key| key.parse::<usize>().is_err());
            (of_key(Fault::new(node.span, &misfit.problem), key.map_or("", |it| it), node), true)
        }
        found => (Fault::new(found.map_or(Span::BASE, |it| it.1.span), misfit), false),
    }
}

/// Puts a field's name before the fault of its plain value.
fn of_key(mut fault: Fault, key: &str, value: &Node) -> Fault {
    if value.text().is_some() && !key.is_empty() {
        fault.problem = format!("{}: {}", brief(key), fault.problem);
    }
    fault
}

fn named<'v>(name: &Node, kind: &str, variants: &'v [Variant]) -> Result<&'v Variant, Fault> {
    let names = || variants.iter().map(|variant| variant.name);
    match name.text().and_then(|typed| position(typed, names())) {
        Some(place) => Ok(&variants[place]),
        None => Err(choose(name, kind, &Vec::from_iter(names())).expect_err("it was not found")),
    }
}

/// The variants that have all the fields of a pattern that names none.
fn having<'v>(given: &Layers, variants: &'v [Variant]) -> Result<Vec<&'v Variant>, Fault> {
    let mut left = Vec::from_iter(variants);
    for entry in given.entries() {
        let known = Vec::from_iter(left.iter().flat_map(|it| it.fields.iter().map(|it| it.name)));
        left.retain(|variant| variant.fields.iter().any(|field| entry.is(field.name)));
        if left.is_empty() {
            return Err(Fault::unknown(entry.key_span, "field", &entry.key, &known));
        }
    }
    Ok(left)
}

/// The first that fits, or else the fault that lies furthest on.
fn first_fit(attempts: impl Iterator<Item = Fitted>, node: &Node) -> Fitted {
    let mut furthest = None::<Fault>;
    for attempt in attempts {
        let Err(fault) = attempt else { return attempt };
        let start = |fault: &Fault| fault.span.map(|span| span.start);
        furthest = furthest.filter(|best| start(best) >= start(&fault)).or(Some(fault));
    }
    Err(furthest.unwrap_or_else(|| Fault::new(node.span, "nothing can stand here")))
}

/// `from 1 to 5`, or as much of that as limits anything.
fn limits(length: &RangeInclusive<usize>) -> String {
    match (*length.start(), *length.end()) {
        (min, max) if min == max => format!("exactly {min}"),
        (min, usize::MAX) => format!("at least {min}"),
        (0, max) => format!("at most {max}"),
        (min, max) => format!("from {min} to {max}"),
    }
}

impl<'a> Fit<'a> {
    fn value(&self, given: Given<'a>, shape: &'a Shape) -> Fitted {
        let node = given.layers.top;
        if node.is_null() && self.description.is_optional(shape) {
            return Ok(Value::Null);
        }
        match self.description.plain(shape) {
            Shape::Boolean => {
                let on = node.figure().and_then(word::switch);
                on.map(Value::Bool).ok_or_else(|| given.expected("true or false"))
            }
            Shape::Whole(range) => self.whole(&given, range),
            Shape::Decimal(range) => self.decimal(&given, range),
            Shape::Text(length) => {
                let text = node.text().ok_or_else(|| given.expected("text"))?;
                if self.description.is_typed || length.contains(&text.chars().count()) {
                    return Ok(text.into());
                }
                Err(given.expected(format_args!("{} characters", limits(length))))
            }
            Shape::Values(values) => one_of(node, values),
            Shape::List { first, rest, length } => self.list(given, first, rest, length),
            Shape::Object(object) if node.entries().is_some() => {
                self.object(given, None, &object.fields, object.others.as_deref())
            }
            Shape::Object(object) if object.others.is_none() => {
                let names = Vec::from_iter(object.fields.iter().map(|field| field.name));
                Err(given.expected(format_args!("an object with {}", names.join(", "))))
            }
            Shape::Object(_) => Err(given.expected("an object, as in {name=value}")),
            Shape::Variants { tag, variants } => self.variants(given, tag, variants),
            Shape::Either(shapes) => self.either(given, shapes),
            Shape::Any(_) | Shape::Optional(_) | Shape::Reference(_) => match &node.kind {
                Kind::List(_) => self.list(given, &[], Shape::ANY, &(0..=usize::MAX)),
                Kind::Map(_) => self.object(given, None, &[], Some(Shape::ANY)),
                _ => node.literal(),
            },
        }
    }

    fn number(&self, given: &Given) -> Result<Number, Fault> {
        let node = given.layers.top;
        // An event may be expected by its time of day.
        let is_pattern = matches!(self.subject, Subject::Pattern);
        let time = || matcher::number(node, given.key).filter(|_| is_pattern);
        node.number()?.or_else(time).ok_or_else(|| match &node.kind {
            Kind::Word(word) if word.starts_with(char::is_alphabetic) && !node.is_null() => {
                given.expected(format_args!("a number, and no `let` has named `{}`", brief(word)))
            }
            _ => given.expected("a number"),
        })
    }

    fn whole(&self, given: &Given, range: &RangeInclusive<i128>) -> Fitted {
        let number = self.number(given)?;
        let whole = number.whole().filter(|whole| range.contains(whole));
        whole.and_then(serde_json::Number::from_i128).map(Value::Number).ok_or_else(|| {
            let (min, max, number) = (range.start(), range.end(), number.decimal());
            given.expected(match number.fract() {
                0.0 if number < *min as f64 && max == Shape::WHOLES.end() => {
                    format!("a whole number of at least {min}")
                }
                0.0 if number > *max as f64 && min == Shape::WHOLES.start() => {
                    format!("a whole number of at most {max}")
                }
                0.0 => format!("a whole number from {min} to {max}"),
                _ => "a whole number".into(),
            })
        })
    }

    fn decimal(&self, given: &Given, range: &(Bound<f64>, Bound<f64>)) -> Fitted {
        // An event may hold a float that JSON lacks, but no script gives one to a game.
        let odd = given.layers.top.figure().and_then(word::not_finite).and_then(flat::float_word);
        if let Some(word) = odd.filter(|_| matches!(self.subject, Subject::Pattern)) {
            return Ok(word.into());
        }
        let number = self.number(given)?;
        if range.contains(&number.decimal()) {
            let whole = if let Number::Whole(whole) = number { Some(whole) } else { None };
            let whole = whole.and_then(serde_json::Number::from_i128);
            return Ok(whole.map_or(number.decimal().into(), Value::Number));
        }
        let limit = |bound, [closed, open]: [&str; 2]| match bound {
            Bound::Included(end) => Some(format!("{closed} {end}")),
            Bound::Excluded(end) => Some(format!("{open} {end}")),
            Bound::Unbounded => None,
        };
        let both = [limit(range.0, ["at least", "above"]), limit(range.1, ["at most", "below"])];
        let both = Vec::from_iter(both.into_iter().flatten());
        Err(given.expected(format_args!("a number that is {}", both.join(" and "))))
    }

    fn list(
        &self,
        given: Given<'a>,
        first: &'a [Shape],
        rest: &'a Shape,
        length: &RangeInclusive<usize>,
    ) -> Fitted {
        let node = given.layers.top;
        let is_lone = node.text().is_some_and(|one| !one.contains(',')) && !node.is_null();
        if !is_lone && !matches!(node.kind, Kind::List(_)) {
            return Err(given.expected("a list, as in [1,2]"));
        }
        if !length.contains(&node.items().len()) {
            return Err(given.expected(format_args!("{} items", limits(length))));
        }
        let items = node.items().iter().zip(first.iter().chain(std::iter::repeat(rest)));
        let item = |item| Given { layers: Layers::new(item), key: given.key, is_part: false };
        items.map(|(node, shape)| self.value(item(node), shape)).collect()
    }

    fn either(&self, given: Given<'a>, shapes: &'a [Shape]) -> Fitted {
        let node = given.layers.top;
        let has = |is: fn(&Shape) -> bool| shapes.iter().find(|it| is(self.description.plain(it)));
        let text = has(|it| matches!(it, Shape::Text(_)));
        if node.word().is_some() && has(|it| matches!(it, Shape::Decimal(_))).is_some() {
            // `1,500` must not pass for text.
            node.number()?;
        }
        let quoted = text.filter(|_| matches!(node.kind, Kind::Quoted(_)));
        first_fit(quoted.into_iter().chain(shapes).map(|it| self.value(given.clone(), it)), node)
    }

    fn variants(&self, mut given: Given<'a>, tag: &'a str, variants: &'a [Variant]) -> Fitted {
        let node = given.layers.top;
        // The commands after `then` have their names under `cmd`, whatever their type calls that.
        let is_command = !given.layers.has(tag) && given.layers.has(COMMAND_TAG);
        let typed_tag = if is_command { COMMAND_TAG } else { tag };
        let kind = if typed_tag == COMMAND_TAG { "command" } else { tag };
        let variant = match (given.layers.variant(typed_tag)?, node.entries()) {
            (Some(name), _) => named(name, kind, variants)?,
            (None, None) => named(node, "value", variants)?,
            (None, Some(_)) if given.is_part && matches!(self.subject, Subject::Pattern) => {
                let fit = |variant| self.tagged(given.clone(), [tag; 2], variant);
                return first_fit(having(&given.layers, variants)?.into_iter().map(fit), node);
            }
            (None, Some(_)) => return Err(self.missing(&given, tag)),
        };
        let object = self.tagged(given, [tag, typed_tag], variant)?;
        Ok(if variant.is_word { variant.name.into() } else { object })
    }

    /// `tags` has the key of the variant's name in the result, and in what was given.
    fn tagged(&self, given: Given<'a>, tags: [&str; 2], variant: &'a Variant) -> Fitted {
        self.object(given, Some((tags, variant.name)), &variant.fields, None)
    }

    fn object(
        &self,
        given: Given<'a>,
        variant: Option<([&str; 2], &str)>,
        fields: &'a [Field],
        others: Option<&'a Shape>,
    ) -> Fitted {
        let names = || fields.iter().map(|field| field.name);
        let mut members = given.layers.members(|entry| match position(&entry.key, names()) {
            _ if variant.is_some_and(|([_, tag], _)| entry.is(tag)) => Ok(None),
            Some(place) => Ok(Some(fields[place].name)),
            None if variant.is_some() && entry.is("note") => Ok(None),
            None if others.is_some() => Ok(Some(&entry.key)),
            None => {
                Err(Fault::unknown(entry.key_span, "field", &entry.key, &Vec::from_iter(names())))
            }
        })?;
        let mut object = Map::with_capacity(fields.len().max(members.len()) + 1);
        object.extend(variant.map(|([tag, _], name)| (tag.into(), name.into())));
        let mut lacking = None;
        for field in fields {
            let place = members.iter().position(|member| member.0 == field.name);
            let value = match place.map(|place| members.remove(place)) {
                Some((_, _, layers)) if layers.top.is_null() => self.null(field, layers.top)?,
                Some((key, entry, layers)) => {
                    Some(self.member(key, entry, layers, &field.shape)?)
                }
                None => self.supplied(field)?,
            };
            match value.or_else(|| self.left_out(&given, field)) {
                Some(value) => drop(object.insert(field.name.into(), value)),
                None if self.must_have(&given, field) => lacking = lacking.or(Some(field.name)),
                None => {}
            }
        }
        for (key, entry, layers) in members {
            let shape = others.unwrap_or(Shape::ANY);
            // In a config, `null` takes an entry of a table away.
            let is_line =
                matches!(self.subject, Subject::Config { .. }) && layers.top.span != Span::BASE;
            if !layers.top.is_null() || (self.takes_null(shape) && !is_line) {
                object.insert(key.into(), self.member(key, entry, layers, shape)?);
            }
        }
        lacking.map_or(Ok(object.into()), |name| Err(self.missing(&given, name)))
    }

    fn member(&self, key: &'a str, entry: &Entry, layers: Layers<'a>, shape: &'a Shape) -> Fitted {
        let node = layers.top;
        let value = self.value(Given { layers, key, is_part: entry.dotted }, shape);
        value.map_err(|fault| of_key(fault, key, node))
    }

    fn takes_null(&self, shape: &Shape) -> bool {
        let is_any = matches!(self.description.plain(shape), Shape::Any(_));
        !self.description.is_typed && (is_any || self.description.is_optional(shape))
    }

    /// A `null` that the game can take as a value is one. Any other leaves its field out.
    fn null(&self, field: &Field, null: &Node) -> Result<Option<Value>, Fault> {
        let is_value = self.takes_null(&field.shape);
        match self.subject {
            Subject::Pattern if !is_value && self.description.needs(field) => {
                Err(Fault::new(null.span, format_args!("`{}` is never null", field.name)))
            }
            Subject::Config { resets }
                if resets.iter().any(|it| it.span.line == null.span.line) =>
            {
                Ok(None)
            }
            _ => Ok(is_value.then_some(Value::Null)),
        }
    }

    fn supplied(&self, field: &'a Field) -> Result<Option<Value>, Fault> {
        let Subject::Command { supplied } = self.subject else { return Ok(None) };
        let entry = supplied.iter().find(|entry| entry.is(field.name));
        entry
            .map(|it| self.member(field.name, it, Layers::new(&it.value), &field.shape))
            .transpose()
    }

    fn left_out(&self, given: &Given, field: &Field) -> Option<Value> {
        let description = self.description;
        match self.subject {
            Subject::Pattern if given.is_part && description.needs(field) => {
                description.sample(&field.shape)
            }
            _ if description.is_typed => None,
            _ => description.default_of(field),
        }
    }

    fn must_have(&self, given: &Given, field: &Field) -> bool {
        let is_judge = match self.subject {
            Subject::Pattern => !given.is_part,
            _ => !self.description.is_typed,
        };
        is_judge && self.description.needs(field)
    }

    fn missing(&self, given: &Given, key: &str) -> Fault {
        let (span, key) = (given.layers.top.span, brief(key));
        let advice = match self.subject {
            Subject::Pattern => "; an object must match whole, so name one part with a dot instead",
            Subject::Config { .. } if span == Span::BASE => "; give it in a `config` line",
            _ => "",
        };
        Fault::new(span, format_args!("the field `{key}` is missing{advice}"))
    }
}

/// The one of `values` that `node` gives. A word may be typed in any case.
fn one_of(node: &Node, values: &[Value]) -> Fitted {
    let (literal, number) = (node.to_json(), node.number().ok().flatten());
    let is_number = |it: &Value| it.as_number().zip(number).is_some_and(|(it, own)| own.equals(it));
    let words = || values.iter().filter_map(Value::as_str);
    let word = || words().nth(position(node.text()?, words())?).map(Value::from);
    let switch = || Some(Value::Bool(word::switch(node.word()?)?)).filter(|it| values.contains(it));
    let same = values.iter().find(|it| **it == literal);
    let found =
        same.cloned().or_else(word).or_else(|| values.iter().find(|it| is_number(it)).cloned());
    found.or_else(switch).ok_or_else(|| {
        let known = Vec::from_iter(values.iter().map(crate::text::of_json));
        let known = Vec::from_iter(known.iter().map(String::as_str));
        match node.text() {
            Some(typed) if values.iter().all(Value::is_string) => {
                Fault::unknown(node.span, "value", typed, &known)
            }
            _ => {
                Fault::new(node.span, format_args!("expected one of {}", brief(&known.join(", "))))
            }
        }
    })
}
