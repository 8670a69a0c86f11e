//! The one deserializer of scripts. The target's type leads it, so a new command needs no change
//! here, and every fault points at the word that caused it.

use std::fmt::Display;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde_json::Value;

use super::layers::{Layers, Members};
use super::names::{choose, find};
use super::source::{Fault, brief};
use super::tree::{Entry, Kind, Node};
use super::vocabulary::{self, Names, Wrapper};
use super::word;
use crate::flat::inline::NAME as INLINE;
use crate::flat::{COMMAND_TAG, CONTENT_KEY};

/// What reading needs to know beyond the type.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Values for fields that a command leaves out.
    pub supplied: &'a [Entry],
    pub wrappers: &'a [Wrapper],
    /// Of a variant and a wrapped one of the same name, the outermost enum takes the wrapped one.
    pub prefers_wrapped: bool,
}

#[derive(Clone)]
struct Reading<'a> {
    layers: Layers<'a>,
    context: Context<'a>,
    /// The key of the variant's name, for the outermost enum and for the fields of any variant.
    tag: Option<&'static str>,
}

/// A command or an event, whose name is under `tag`.
pub fn tagged<T: DeserializeOwned>(
    node: &Node,
    tag: &'static str,
    context: Context,
) -> Result<T, Fault> {
    Reading { layers: Layers::new(node), context, tag: Some(tag) }.read()
}

pub fn layered<T: DeserializeOwned>(layers: Layers, context: Context) -> Result<T, Fault> {
    Reading { layers, context, tag: None }.read()
}

pub fn value<T: DeserializeOwned>(node: &Node) -> Result<T, Fault> {
    layered(Layers::new(node), Context::default())
}

impl<'a> Reading<'a> {
    fn read<T: DeserializeOwned>(self) -> Result<T, Fault> {
        self.give(std::marker::PhantomData)
    }

    fn give<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        let span = self.layers.top.span;
        seed.deserialize(self).map_err(|fault| fault.at(span))
    }

    fn inner(&self, layers: Layers<'a>) -> Self {
        Self { layers, context: Context { prefers_wrapped: false, ..self.context }, tag: None }
    }

    fn expected(&self, what: impl Display) -> Fault {
        Fault::new(self.layers.top.span, format_args!("expected {what}"))
    }

    fn whole<T: TryFrom<i128> + Display>(&self, min: T, max: T) -> Result<T, Fault> {
        let number = self.layers.top.number()?.ok_or_else(|| self.no_number())?;
        let whole = number.whole().and_then(|whole| whole.try_into().ok());
        whole.ok_or_else(|| match number.decimal().fract() {
            0.0 => self.expected(format_args!("a whole number from {min} to {max}")),
            _ => self.expected("a whole number"),
        })
    }

    fn no_number(&self) -> Fault {
        match &self.layers.top.kind {
            Kind::Word(word) if word.starts_with(char::is_alphabetic) => {
                self.expected(format_args!("a number, and no `let` has named `{}`", brief(word)))
            }
            _ => self.expected("a number"),
        }
    }

    /// The members of a struct, or of a variant if `self.tag` says so.
    fn fields(&self, fields: Names) -> Result<Members<'a>, Fault> {
        let mut members = self.layers.members(|entry| match find(&entry.key, fields) {
            _ if self.tag.is_some_and(|tag| entry.is(tag)) => Ok(None),
            None if self.tag.is_some() && entry.is("note") => Ok(None),
            None => Err(Fault::unknown(entry.key_span, "field", &entry.key, fields)),
            field => Ok(field),
        })?;
        for entry in self.context.supplied {
            if find(&entry.key, fields).is_some() && !self.layers.has(&entry.key) {
                members.push((&entry.key, entry, Layers::new(&entry.value)));
            }
        }
        Ok(members)
    }

    fn visit_members<'de, V: Visitor<'de>>(
        self,
        members: Members<'a>,
        visitor: V,
    ) -> Visited<'de, V> {
        visitor.visit_map(Object { members: members.into_iter(), value: None, parent: self })
    }

    /// The name of the variant to read, which may be one that wraps the variant that was typed.
    fn variant(&mut self, of_enum: &'static str, names: Names) -> Result<&'static str, Fault> {
        let is_command = !self.layers.has(of_enum) && self.layers.has(COMMAND_TAG);
        let tag = *self.tag.get_or_insert(if is_command { COMMAND_TAG } else { of_enum });
        let Context { wrappers, prefers_wrapped, .. } = self.context;
        let known = || vocabulary::typed_names(names, wrappers);
        let (typed, kind) = match self.layers.variant(tag)? {
            Some(typed) => (typed, if tag == COMMAND_TAG { "command" } else { tag }),
            None if self.layers.top.entries().is_some() => {
                return Err(Fault::missing(tag, known()));
            }
            None => (self.layers.top, "value"),
        };
        let text = typed.text().unwrap_or_default();
        let mut wrappers = wrappers.iter().filter(|wrapper| wrapper.is_in(names));
        let own = find(text, names).filter(|&own| wrappers.clone().all(|it| it.variant != own));
        if let Some(own) = own.filter(|_| !prefers_wrapped) {
            return Ok(own);
        }
        let wrapper = wrappers.find(|wrapper| find(text, &wrapper.wrapped).is_some());
        wrapper.map_or_else(|| choose(typed, kind, &known()), |wrapper| Ok(wrapper.variant))
    }

    /// The unnamed content of a variant.
    fn content(self) -> Result<Self, Fault> {
        let content = self.fields(&[CONTENT_KEY])?.pop().map(|(.., layers)| self.inner(layers));
        content.ok_or_else(|| de::Error::missing_field(CONTENT_KEY))
    }
}

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
            visitor.$visit(self.whole(<$type>::MIN, <$type>::MAX)?)
        }
    )*};
}

macro_rules! same_as {
    ($($other:ident: $($method:ident($($unused:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Visited<'de, V> {
            self.$other(visitor)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Reading<'_> {
    type Error = Fault;

    whole_numbers! {
        deserialize_i8 visit_i8 i8; deserialize_i16 visit_i16 i16; deserialize_i32 visit_i32 i32;
        deserialize_u8 visit_u8 u8; deserialize_u16 visit_u16 u16; deserialize_u32 visit_u32 u32;
        deserialize_i64 visit_i64 i64; deserialize_i128 visit_i128 i128;
        deserialize_u64 visit_u64 u64; deserialize_u128 visit_u128 u128;
    }

    same_as! {
        deserialize_f64: deserialize_f32();
        deserialize_str: deserialize_string() deserialize_char() deserialize_identifier();
        deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        deserialize_any: deserialize_bytes() deserialize_byte_buf() deserialize_ignored_any();
        deserialize_any: deserialize_unit() deserialize_unit_struct(&'static str);
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        match &self.layers.top.kind {
            Kind::List(_) => self.deserialize_seq(visitor),
            Kind::Map(_) => self.deserialize_map(visitor),
            _ => match self.layers.top.literal()? {
                Value::Bool(on) => visitor.visit_bool(on),
                Value::String(text) => visitor.visit_string(text),
                Value::Number(n) => match (n.as_u64(), n.as_i64()) {
                    (Some(whole), _) => visitor.visit_u64(whole),
                    (_, Some(whole)) => visitor.visit_i64(whole),
                    _ => self.deserialize_f64(visitor),
                },
                _ => visitor.visit_unit(),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let on = self.layers.top.figure().and_then(word::switch);
        visitor.visit_bool(on.ok_or_else(|| self.expected("true or false"))?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        visitor.visit_f64(self.layers.top.number()?.ok_or_else(|| self.no_number())?.decimal())
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        visitor.visit_str(self.layers.top.text().ok_or_else(|| self.expected("text"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        if self.layers.top.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Visited<'de, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let top = self.layers.top;
        let items = match &top.kind {
            Kind::List(items) => items,
            _ if top.text().is_some_and(|one| !one.contains(',')) => std::slice::from_ref(top),
            _ => return Err(self.expected("a list, as in [1,2]")),
        };
        let mut list = List { items: items.iter(), parent: self };
        let value = visitor.visit_seq(&mut list)?;
        list.items.next().map_or(Ok(value), |extra| Err(Fault::new(extra.span, "too many items")))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.layers.top.entries().ok_or_else(|| self.expected("an object, as in {name=value}"))?;
        let members = self.layers.members(|entry| Ok(Some(&entry.key)))?;
        self.visit_members(members, visitor)
    }

    fn deserialize_struct<V>(self, _: &str, fields: Names, visitor: V) -> Visited<'de, V>
    where
        V: Visitor<'de>,
    {
        if self.tag.is_none() && self.layers.top.entries().is_none() {
            return Err(self.expected(format_args!("an object with {}", fields.join(", "))));
        }
        let members = self.fields(fields)?;
        self.visit_members(members, visitor)
    }

    fn deserialize_enum<V>(
        mut self,
        name: &'static str,
        names: Names,
        visitor: V,
    ) -> Visited<'de, V>
    where
        V: Visitor<'de>,
    {
        visitor.visit_enum(Variant(self.variant(name, names)?, self))
    }
}

struct List<'a> {
    items: std::slice::Iter<'a, Node>,
    parent: Reading<'a>,
}

impl<'de> de::SeqAccess<'de> for List<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Next<S::Value> {
        self.items.next().map(|item| self.parent.inner(Layers::new(item)).give(seed)).transpose()
    }
}

type Next<T> = Result<Option<T>, Fault>;

struct Object<'a> {
    members: <Members<'a> as IntoIterator>::IntoIter,
    value: Option<(&'a str, Layers<'a>)>,
    parent: Reading<'a>,
}

impl<'de> de::MapAccess<'de> for Object<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Next<S::Value> {
        let Some((key, entry, value)) = self.members.next() else { return Ok(None) };
        self.value = Some((key, value));
        let key = Node { span: entry.key_span, kind: Kind::Quoted(key.into()) };
        Reading { layers: Layers::new(&key), context: Context::default(), tag: None }
            .give(seed)
            .map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.value.take().expect("serde asks for a key first");
        let is_innermost = value.top.text().is_some();
        self.parent.inner(value).give(seed).map_err(|mut fault| {
            if is_innermost {
                fault.problem = format!("{}: {}", brief(key), fault.problem);
            }
            fault
        })
    }
}

/// A variant's name, and the object that holds its fields.
struct Variant<'a>(&'static str, Reading<'a>);

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.0))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.1.fields(&[]).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(Content(self.1))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Visited<'de, V> {
        self.1.content()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Visited<'de, V> {
        self.1.deserialize_struct(self.0, fields, visitor)
    }
}

/// What a newtype variant holds. A struct's fields stand beside the variant's name, and any other
/// content under `value`.
struct Content<'a>(Reading<'a>);

macro_rules! under_value {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Visited<'de, V> {
            let content = self.0.content()?;
            let span = content.layers.top.span;
            content.$method($($argument,)* visitor).map_err(|fault| fault.at(span))
        }
    )*};
}

impl<'de> Deserializer<'de> for Content<'_> {
    type Error = Fault;

    under_value! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bool() deserialize_any() deserialize_map()
        deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_bytes() deserialize_byte_buf() deserialize_ignored_any() deserialize_seq()
        deserialize_tuple(length: usize) deserialize_tuple_struct(name: &'static str, length: usize)
        deserialize_enum(name: &'static str, variants: Names)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Visited<'de, V> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.0.fields(&[CONTENT_KEY])?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let is_empty = self.0.fields(&[CONTENT_KEY]).is_ok_and(|members| members.is_empty());
        if is_empty { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Visited<'de, V> {
        if name == INLINE {
            return visitor.visit_newtype_struct(self.0);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V>(self, name: &'static str, fields: Names, visitor: V) -> Visited<'de, V>
    where
        V: Visitor<'de>,
    {
        self.0.deserialize_struct(name, fields, visitor)
    }
}
