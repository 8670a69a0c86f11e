//! JASS, compiled for a stack machine. A Lua map needs it too, for the game's library.

mod compiler;
pub mod lexer;
mod machine;
mod reach;
mod thread;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

pub use self::machine::element;
pub use self::reach::{Reach, Start};
pub use self::thread::Thread;
use super::effect::Native;
use super::value::{Data, Type};

/// What maps commonly use of common.j and Blizzard.j. The game's own replace it, name by name.
pub static LIBRARY: LazyLock<Program> = LazyLock::new(|| {
    let mut program = Program::default();
    program.add(include_str!("library.j"), false).expect("the library is well formed");
    program
});

#[derive(Clone, Default)]
pub struct Program {
    pub ops: Vec<Op>,
    /// The line of each operation.
    pub lines: Vec<u32>,
    pub constants: Vec<Data>,
    pub functions: Vec<Function>,
    pub function_names: FxHashMap<Arc<str>, u32>,
    pub globals: Vec<Global>,
    pub global_names: FxHashMap<Arc<str>, u32>,
    /// The functions that give the globals their first values.
    pub starts: Vec<u32>,
    /// The operations before this one are the library's.
    pub map_start: u32,
    /// Whether it may turn an integer into a handle, through a gap in the game's type checks.
    pub casts: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: Arc<str>,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Native(Native),
    /// Its locals begin with its parameters. Each has its type, and whether it is an array.
    Code {
        ops: Range<u32>,
        parameters: usize,
        locals: Vec<(Type, bool)>,
    },
}

#[derive(Clone)]
pub struct Global {
    pub name: Arc<str>,
    /// Its type and whether it is an array, if any file declares it.
    pub declared: Option<(Type, bool)>,
}

#[derive(Clone, Copy)]
pub enum Variable {
    Local(u32),
    Global(u32),
}

#[derive(Clone, Copy)]
pub enum Op {
    Push(u32),
    Get(Variable),
    Set(Variable),
    GetElement(Variable),
    SetElement(Variable),
    Code(u32),
    /// A function, and how many arguments it is given.
    Call(u32, u32),
    Pop,
    Convert(Type),
    Binary(Operator),
    /// The same with an integer literal on its right.
    BinaryWith(Operator, i32),
    Not,
    Jump(u32),
    JumpUnless(u32),
    /// Where the two ways through `and` or `or` meet.
    Join,
    Return(Type),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// By the number that the game gives it as a `limitop`.
    Compare(u8),
}

/// Whether `a` stands to `b` as the `limitop` with this number says.
#[inline(always)]
pub fn compare<T: PartialOrd>(a: T, op: i32, b: T) -> bool {
    match op {
        0 => a < b,
        1 => a <= b,
        2 => a == b,
        3 => a >= b,
        4 => a > b,
        _ => a != b,
    }
}
