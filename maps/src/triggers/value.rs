//! The values that scripts and natives hand to one another.

use std::borrow::Cow;
use std::sync::Arc;

/// The number of an object of the game, such as a unit or a timer. 0 is `null`.
pub type Handle = u32;

/// Players come first. Maps count on the game's handles starting here.
pub const FIRST_HANDLE: Handle = 0x10_0000;
pub const SIDES: usize = 28;

/// A function and an operation of JASS, or a chunk and a line of Lua.
pub type Site = (u32, u32);

/// The number of the unknown that something depends on, if it depends on one.
pub type Doubt = Option<u32>;

#[derive(Clone, Debug, Default)]
pub struct Value {
    /// Under a doubt this is a guess, which lets the script go on.
    pub data: Data,
    pub doubt: Doubt,
}

/// The game's enumerations, such as `limitop`, are integers here.
#[derive(Clone, Debug, Default)]
#[repr(u32)]
pub enum Data {
    /// It also stands for 0 and `false`.
    #[default]
    Null,
    /// In a variable that was never set.
    Unset,
    Bool(bool),
    Int(i32),
    Real(f32),
    Text(Arc<[u8]>),
    Handle(Handle),
    Code(Code),
    Array(Box<[Value]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Jass(u32),
    Lua(u32),
}

/// As much of a declared type as changes a value, or says which objects it may lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Nothing,
    Bool,
    Int,
    Real,
    Text,
    Other(Kinds),
}

/// A set of the kinds of object that a script can change.
pub type Kinds = u8;
pub const LIST: Kinds = 1;
pub const AREA: Kinds = 2;
pub const TABLE: Kinds = 4;
pub const TRIGGER: Kinds = 8;
pub const TIMER: Kinds = 16;
pub const CODE: Kinds = 32;
pub const ANY: Kinds = 63;

impl Type {
    pub fn named(name: &str) -> Self {
        match name {
            "nothing" => Self::Nothing,
            "boolean" => Self::Bool,
            "integer" => Self::Int,
            "real" => Self::Real,
            "string" | "str" => Self::Text,
            "group" | "force" => Self::Other(LIST),
            "location" | "rect" | "region" => Self::Other(AREA),
            "trigger" => Self::Other(TRIGGER),
            "timer" => Self::Other(TIMER),
            "code" | "boolexpr" | "booleanexpr" | "conditionfunc" | "filterfunc" => {
                Self::Other(CODE)
            }
            // A table leads to all that it holds, and maps store a fog state to forge any handle.
            "hashtable" | "gamecache" | "handle" | "agent" | "fogstate" => Self::Other(ANY),
            _ => Self::Other(0),
        }
    }
}

impl Value {
    pub const NULL: Self = Self { data: Data::Null, doubt: None };

    /// The same as `drop`, which is too large to be inlined, and would be most of the machine's work.
    #[inline(always)]
    pub fn discard(self) {
        if !matches!(self.data, Data::Text(_) | Data::Array(_)) {
            std::mem::forget(self);
        }
    }

    #[inline(always)]
    pub fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: self.doubt.or(doubt), ..self }
    }

    /// Old maps turn handles into integers and back, through a gap in the game's type checks.
    #[inline(always)]
    pub fn int(&self) -> i32 {
        match self.data {
            Data::Bool(on) => on.into(),
            Data::Int(number) => number,
            Data::Real(number) => number as i32,
            Data::Handle(handle) => handle.cast_signed(),
            Data::Code(Code::Jass(number) | Code::Lua(number)) => !number.cast_signed(),
            _ => 0,
        }
    }

    pub fn real(&self) -> f32 {
        if let Data::Real(number) = self.data { number } else { self.int() as f32 }
    }

    /// The shortest decimal that the real stands for, so that 17.9 is not 17.8999996.
    pub fn decimal(&self) -> f64 {
        self.real().to_string().parse().ok().filter(|it: &f64| it.is_finite()).unwrap_or_default()
    }

    pub fn is_true(&self) -> bool {
        self.int() != 0
    }

    pub fn handle(&self) -> Handle {
        self.int().cast_unsigned()
    }

    pub fn bytes(&self) -> &[u8] {
        if let Data::Text(bytes) = &self.data { bytes } else { &[] }
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    #[inline(always)]
    pub fn convert(&mut self, to: Type) {
        match (to, &self.data) {
            (Type::Bool, Data::Bool(_))
            | (Type::Int, Data::Int(_))
            | (Type::Real, Data::Real(_)) => {}
            (Type::Bool, _) => self.data = Data::Bool(self.is_true()),
            (Type::Int, _) => self.data = Data::Int(self.int()),
            (Type::Real, _) => self.data = Data::Real(self.real()),
            _ => {}
        }
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        match &self.data {
            Data::Array(elements) => elements.iter().map(Self::size).sum(),
            _ => size_of::<Self>() + self.bytes().len(),
        }
    }
}

macro_rules! from {
    ($($type:ty: |$it:pat_param| $data:expr,)*) => {
        $(impl From<$type> for Value {
            fn from($it: $type) -> Self {
                Self { data: $data, doubt: None }
            }
        })*
    };
}

from! {
    Data: |data| data,
    (): |()| Data::Null,
    bool: |on| Data::Bool(on),
    i32: |number| Data::Int(number),
    f32: |number| Data::Real(number),
    Handle: |handle| if handle == 0 { Data::Null } else { Data::Handle(handle) },
    &[u8]: |bytes| Data::Text(bytes.into()),
    String: |text| Data::Text(text.as_bytes().into()),
}

/// An id such as `'hfoo'`, as config spells it.
pub fn spell(id: i32) -> String {
    crate::binary::id(id.to_be_bytes())
}

/// The number of an id such as `hfoo`.
pub fn number(id: &str) -> i32 {
    id.chars().fold(0, |number, letter| number << 8 | i32::from(letter as u8))
}

pub fn player(side: u8) -> Handle {
    FIRST_HANDLE + 1 + Handle::from(side)
}
