//! Walks a dotted path down tables of fields. A field is computed only if the path asks for it,
//! and a name is checked even where its owner is absent.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::{MapUnits, Meters, Name, Thousandths};

pub(crate) type Read = Result<Value, PathError>;

/// How to read one field of a `T`.
pub(crate) enum Field<T> {
    Leaf(fn(T) -> Value),
    MapUnits(fn(T) -> Option<MapUnits>),
    Thousandths(fn(T) -> Thousandths),
    /// More fields. Only an owner that always exists has any, or they could not be checked.
    Tree(fn(T, Path<'_>) -> Read),
}

type Fields<'a, T> = &'a [(&'static str, Field<T>)];

/// What is left of a path.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    whole: &'a str,
    rest: Option<&'a str>,
}

impl<'a> Path<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self { whole, rest: Some(whole).filter(|path| !path.is_empty()) }
    }

    pub fn is_end(self) -> bool {
        self.rest.is_none()
    }

    fn next(self) -> Option<(&'a str, Self)> {
        let rest = self.rest?;
        let (part, rest) =
            rest.split_once('.').map_or((rest, None), |(part, rest)| (part, Some(rest)));
        Some((part, Self { rest, ..self }))
    }

    fn end(self) -> Self {
        Self { rest: None, ..self }
    }

    fn impossible<T>(self, part: &str, known: Fields<'_, T>) -> PathError {
        PathError {
            path: self.whole.into(),
            part: part.into(),
            known: known.iter().map(|(name, _)| *name).collect(),
        }
    }

    /// A fixed set of fields, named in any letter case.
    pub fn record<T: Copy>(self, owner: Option<T>, fields: Fields<'_, T>) -> Read {
        let Some((part, rest)) = self.next() else {
            let read = |(name, field): &(&'static str, _)| Ok((*name, self.field(owner, field)?));
            return if owner.is_some() {
                fields.iter().map(read).collect()
            } else {
                Ok(Value::Null)
            };
        };
        match fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(part)) {
            Some((_, field)) => rest.field(owner, field),
            None => Err(self.impossible(part, fields)),
        }
    }

    fn field<T>(self, owner: Option<T>, field: &Field<T>) -> Read {
        match (field, self.next()) {
            (Field::Tree(read), _) => owner.map_or(Ok(Value::Null), |owner| read(owner, self)),
            (Field::Leaf(read), None) => Ok(owner.map_or(Value::Null, read)),
            (Field::MapUnits(read), None) => {
                Ok(owner.and_then(read).map(|it| Meters::from_bits(it.bits()).to_json()).into())
            }
            (Field::Thousandths(read), None) => Ok(owner.map(|it| read(it).to_json()).into()),
            (_, Some((part, _))) => Err(self.impossible::<T>(part, &[])),
        }
    }

    /// Refuses a next part that is a number past `most`.
    pub fn at_most(self, most: u32) -> Result<Self, PathError> {
        match self.next() {
            Some((part, _)) if part.parse().is_ok_and(|id: u32| id > most) => {
                Err(self.impossible::<()>(part, &[]))
            }
            _ => Ok(self),
        }
    }

    /// Records by id.
    pub fn numbered<T: Copy>(
        self,
        ids: impl Iterator<Item = u32>,
        find: impl Fn(u32) -> Option<T>,
        fields: Fields<'_, T>,
    ) -> Read {
        match self.next() {
            None => ids.map(|id| Ok((id.to_string(), self.record(find(id), fields)?))).collect(),
            Some((part, rest)) => rest
                .record(find(part.parse().map_err(|_| self.impossible::<T>(part, &[]))?), fields),
        }
    }

    /// Records by name. A name may hold dots, so the field is the path's last part.
    pub fn named<'t, T>(self, table: &'t BTreeMap<Name, T>, fields: Fields<'_, &'t T>) -> Read {
        let Some(rest) = self.rest else {
            return table
                .iter()
                .map(|(name, entry)| Ok((&**name, self.record(Some(entry), fields)?)))
                .collect();
        };
        match rest.rsplit_once('.').filter(|_| !table.contains_key(rest)) {
            Some((name, field)) => {
                Self { rest: Some(field), ..self }.record(table.get(name), fields)
            }
            None => self.end().record(table.get(rest), fields),
        }
    }

    /// Any part of a stored value.
    pub fn walk(mut self, stored: impl Serialize) -> Read {
        let mut value = super::json(stored);
        while let Some((part, rest)) = self.next() {
            let inner = match &mut value {
                Value::Array(items) => part.parse().ok().and_then(|at: usize| items.get_mut(at)),
                other => other.get_mut(part),
            };
            (value, self) = (inner.map_or(Value::Null, Value::take), rest);
        }
        Ok(value)
    }
}

/// A view path that can never exist.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathError {
    /// The whole path.
    pub path: String,
    /// Its first part that names nothing.
    pub part: String,
    /// The names that could stand there, if they are a fixed list.
    pub known: Vec<&'static str>,
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the view has no `{}`: nothing is called `{}` there", self.path, self.part)
    }
}

impl core::error::Error for PathError {}
