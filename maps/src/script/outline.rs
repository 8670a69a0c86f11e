//! A script boiled down to what each function is sure to do when it runs: its steps outside any
//! branch or loop. Every call of a native that matters is kept as a site, sure or not.

use super::expression::{Expression, Symbol};
use super::lexer::{Lexer, Token};
use super::natives::Native;
use super::spelling::Speller;

/// The code outside any function, which Lua runs before `main`.
pub const TOP_LEVEL: usize = 0;

pub const MAIN: Symbol = 0;
pub const CONFIG: Symbol = 1;
pub const RUNNING_TRIGGER: Symbol = 2;

pub enum Step {
    Native {
        site: usize,
    },
    Call(Expression),
    /// A call in a thread of its own, whose waits do not hold up the caller.
    Spawn(Expression),
    Wait(Expression),
    Assign(Symbol, Expression),
    /// An assignment that may or may not happen.
    Forget(Symbol),
    /// With the handle first, and then the call's other arguments.
    Handle(Operation, Box<[Expression; 4]>),
}

/// What is done to a trigger or a timer. The comments list the arguments after it.
#[derive(Clone, Copy)]
pub enum Operation {
    /// Function.
    AddAction,
    /// Function.
    AddCondition,
    Execute,
    Evaluate,
    /// Whether to check its conditions; they are checked unless that is false.
    ExecuteIfAllowed,
    Enable(bool),
    /// Seconds, and whether it repeats.
    FireAfter,
    /// Timer.
    FireOnExpiry,
    /// Seconds, whether it repeats, and a function.
    StartTimer,
    StopTimer,
}

pub struct Site<'a> {
    pub name: Token<'a>,
    pub native: Native,
    pub arguments: [Expression; 4],
    /// At its opening bracket.
    pub ahead: Lexer<'a>,
    /// The variable that its result is put in.
    pub result: Option<(Symbol, &'a str)>,
    pub conditional: bool,
    /// Whether it stands in one of the functions in which the editor creates the placed units.
    pub is_editors: bool,
}

pub struct Outline<'a> {
    pub functions: Vec<Vec<Step>>,
    pub sites: Vec<Site<'a>>,
    /// For each variable, the functions that assign to it.
    pub writers: Vec<Writers>,
    pub speller: Speller<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writers {
    None,
    One(usize),
    Several,
}
