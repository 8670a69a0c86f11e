//! A thread of JASS, which may be put aside at any wait.

use super::{Body, Program};
use crate::triggers::value::{Data, Doubt, Value};

#[derive(Clone, Default)]
pub struct Thread {
    pub frames: Vec<Frame>,
    /// The locals of each frame, with its operands above them.
    pub stack: Vec<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub function: u32,
    pub next: u32,
    pub base: usize,
    /// What decided that this code runs, and the operation at which that stops mattering.
    pub under: Doubt,
    pub until: u32,
}

impl Thread {
    /// `function` is no native.
    pub fn new(program: &Program, function: u32, arguments: Vec<Value>, under: Doubt) -> Self {
        let mut thread = Self { frames: Vec::new(), stack: arguments };
        let frame = thread.enter(program, function, 0, under);
        thread.frames.push(frame);
        thread
    }

    pub fn size(&self) -> usize {
        self.stack.iter().map(Value::size).sum::<usize>() + self.frames.len() * size_of::<Frame>()
    }

    pub fn enter(&mut self, program: &Program, function: u32, base: usize, under: Doubt) -> Frame {
        let Body::Code { ops, parameters, locals } = &program.functions[function as usize].body
        else {
            unreachable!("a native has no frame");
        };
        if self.stack.len() != base + parameters {
            self.stack.resize(base + parameters, Value::NULL);
        }
        self.stack[base..].iter_mut().zip(locals).for_each(|(value, of)| value.convert(of.0));
        let fresh = |it: &(_, bool)| if it.1 { Data::Array(Box::default()) } else { Data::Unset };
        self.stack.extend(locals[*parameters..].iter().map(fresh).map(Value::from));
        Frame { function, next: ops.start, base, under, until: u32::MAX }
    }

    /// Numbers are most of what a script handles, and `clone` is too large to be inlined.
    #[inline(always)]
    pub fn push(&mut self, data: &Data, doubt: Doubt) {
        match *data {
            Data::Int(number) => self.stack.push(Value { data: Data::Int(number), doubt }),
            Data::Real(number) => self.stack.push(Value { data: Data::Real(number), doubt }),
            _ => self.stack.push(Value { data: data.clone(), doubt }),
        }
    }

    pub fn truncate(&mut self, length: usize) {
        while self.stack.len() > length {
            self.pop().discard();
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        self.stack.pop().expect("the compiler balances the stack")
    }

    #[inline(always)]
    pub fn pop_int(&mut self) -> (i32, Doubt) {
        let read = (self.top().int(), self.top().doubt);
        self.pop().discard();
        read
    }

    #[inline(always)]
    pub fn top(&mut self) -> &mut Value {
        self.stack.last_mut().expect("the compiler balances the stack")
    }
}
