//! Compiles JASS in one pass. It checks the syntax and not the types, which the editor has done.

use std::sync::Arc;

use super::lexer::{self, Lexer};
use super::{Body, Function, Global, Op, Operator, Program, Variable};
use crate::notes::{Remark, excerpt};
use crate::triggers::natives;
use crate::triggers::value::{ANY, Data, Type};

const MAX_DEPTH: usize = 200;

/// In JASS, `or` binds tighter than `and`.
const AND: u8 = 1;
const OR: u8 = 2;
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;

type Compiled<T = ()> = Result<T, Remark>;

struct Compiler<'a> {
    program: &'a mut Program,
    lexer: Lexer<'a>,
    is_map: bool,
    /// The line of the statement.
    line: u32,
    depth: usize,
    locals: rustc_hash::FxHashMap<&'a str, (u32, Type)>,
    declared: Vec<(Type, bool)>,
    returns: Type,
    /// The jumps out of each open loop.
    exits: Vec<Vec<usize>>,
}

impl Program {
    /// Adds a file. A name that a map defines hides the library's from the map alone.
    pub fn add(&mut self, text: &str, is_map: bool) -> Compiled {
        let mut compiler = Compiler::new(self, text, is_map);
        while !compiler.lexer.token.is_empty() {
            compiler.declaration()?;
        }
        self.map_start = if is_map { self.map_start } else { self.ops.len() as u32 };
        Ok(())
    }

    /// Adds a function that gives the value of one expression.
    pub fn add_expression(&mut self, text: &str) -> Compiled<u32> {
        let (start, mut compiler) = (self.ops.len(), Compiler::new(self, text, true));
        compiler.expression(0)?;
        if !compiler.lexer.token.is_empty() {
            return Err(compiler.unexpected("`,` or `)`"));
        }
        Ok(compiler.finish("".into(), start, 0))
    }

    /// A function that no file defines is a native.
    pub fn function(&mut self, name: &str) -> u32 {
        self.function_names.get(name).copied().unwrap_or_else(|| {
            let native = natives::find(name).0;
            let (name, number) = (native.name.clone(), self.functions.len() as u32);
            self.function_names.insert(name.clone(), number);
            self.functions.push(Function { name, body: Body::Native(native) });
            number
        })
    }

    fn global(&mut self, name: &str) -> u32 {
        self.global_names.get(name).copied().unwrap_or_else(|| {
            let (name, number) = (Arc::<str>::from(name), self.globals.len() as u32);
            self.global_names.insert(name.clone(), number);
            self.globals.push(Global { name, declared: None });
            number
        })
    }
}

impl<'a> Compiler<'a> {
    fn new(program: &'a mut Program, text: &'a str, is_map: bool) -> Self {
        let (lexer, returns) = (Lexer::new(text), Type::Other(0));
        let (locals, declared, exits) = Default::default();
        Self { program, lexer, is_map, line: 1, depth: 0, locals, declared, returns, exits }
    }

    fn declaration(&mut self) -> Compiled {
        self.lexer.eat("constant");
        self.line = self.lexer.line;
        let start = self.program.ops.len();
        if self.lexer.eat("type") {
            self.word()?;
            self.expect("extends")?;
            self.word()?;
        } else if self.lexer.eat("globals") {
            while !self.lexer.eat("endglobals") {
                self.lexer.eat("constant");
                self.variable_declaration(false)?;
            }
            self.push(Data::Null);
            let function = self.finish("globals".into(), start, 0);
            self.program.starts.push(function);
        } else if self.lexer.eat("native") {
            let function = self.word().map(|name| self.program.function(name))?;
            self.signature()?;
            if let Body::Native(native) = &mut self.program.functions[function as usize].body {
                native.returns = self.returns;
            }
        } else if self.lexer.eat("function") {
            let (name, parameters) = (self.word()?, self.signature()?);
            let function = self.define(name);
            self.block(&["endfunction"])?;
            self.push(Data::Null);
            self.finish_as(function, start, parameters);
        } else if !self.is_map && self.lexer.eat("alias") {
            // The library's short form for a function of one expression: `alias F(a, b) = G(b, a)`.
            let name = self.word()?;
            self.expect("(")?;
            while !self.lexer.eat(")") {
                self.word().map(|name| self.local(name, Type::Other(0), false))?;
                self.lexer.eat(",");
            }
            self.expect("=")?;
            self.expression(0)?;
            self.returns = Type::Other(ANY);
            let function = self.define(name);
            self.finish_as(function, start, self.declared.len());
        } else {
            return Err(self.unexpected("`function` or `globals`"));
        }
        self.locals.clear();
        self.declared.clear();
        Ok(())
    }

    fn define(&mut self, name: &str) -> u32 {
        let known = self.program.function_names.get(name);
        let is_taken = known.is_some_and(|&it| match &self.program.functions[it as usize].body {
            Body::Native(native) => native.is_written,
            Body::Code { .. } => true,
        });
        if self.is_map && is_taken {
            self.program.function_names.remove(name);
        }
        self.program.function(name)
    }

    fn finish(&mut self, name: Arc<str>, start: usize, parameters: usize) -> u32 {
        self.emit(Op::Return(self.returns));
        let (ops, locals) = (start as u32..self.program.ops.len() as u32, self.declared.clone());
        self.program
            .functions
            .push(Function { name, body: Body::Code { ops, parameters, locals } });
        self.program.functions.len() as u32 - 1
    }

    /// A native of ours stands in for a function of Blizzard.j that has its name.
    fn finish_as(&mut self, function: u32, start: usize, parameters: usize) {
        let old = &self.program.functions[function as usize];
        let is_kept = !self.is_map && matches!(&old.body, Body::Native(it) if it.is_written);
        self.finish(old.name.clone(), start, parameters);
        if let Some(new) = self.program.functions.pop().filter(|_| !is_kept) {
            self.program.functions[function as usize] = new;
        }
    }

    /// Gives the number of parameters.
    fn signature(&mut self) -> Compiled<usize> {
        self.expect("takes")?;
        while !self.lexer.eat("nothing") && (self.declared.is_empty() || self.lexer.eat(",")) {
            let (of, name) = (Type::named(self.word()?), self.word()?);
            self.local(name, of, false);
        }
        self.expect("returns")?;
        self.returns = Type::named(self.word()?);
        Ok(self.declared.len())
    }

    fn local(&mut self, name: &'a str, of: Type, is_array: bool) {
        self.locals.insert(name, (self.declared.len() as u32, of));
        self.declared.push((of, is_array));
    }

    fn variable_declaration(&mut self, is_local: bool) -> Compiled {
        self.line = self.lexer.line;
        let (of, is_array, name) =
            (Type::named(self.word()?), self.lexer.eat("array"), self.word()?);
        if is_local {
            self.local(name, of, is_array);
        } else {
            if self.is_map {
                self.program.global_names.remove(name);
            }
            let global = self.program.global(name);
            self.program.globals[global as usize].declared = Some((of, is_array));
        }
        if self.lexer.eat("=") {
            let variable = self.variable(name).0;
            self.value(of)?;
            self.emit(Op::Set(variable));
        }
        Ok(())
    }

    fn variable(&mut self, name: &str) -> (Variable, Type) {
        if let Some(&(local, of)) = self.locals.get(name) {
            return (Variable::Local(local), of);
        }
        let global = self.program.global(name);
        let declared = self.program.globals[global as usize].declared;
        (Variable::Global(global), declared.map_or(Type::Other(0), |(of, _)| of))
    }

    /// Gives the word that ended it.
    fn block(&mut self, ends: &[&str]) -> Compiled<&'a str> {
        self.descend()?;
        while !ends.contains(&self.lexer.token) {
            self.statement(ends[0])?;
        }
        self.depth -= 1;
        Ok(self.lexer.take())
    }

    fn statement(&mut self, end: &str) -> Compiled {
        self.line = self.lexer.line;
        let (start, is_debug) = (self.program.ops.len(), self.lexer.eat("debug"));
        let skip = is_debug.then(|| self.emit(Op::Jump(0)));
        if self.lexer.eat("call") {
            let name = self.word()?;
            self.call(name)?;
            self.emit(Op::Pop);
        } else if self.lexer.eat("set") {
            let (variable, of) = self.word().map(|name| self.variable(name))?;
            let is_element = self.index()?;
            self.expect("=")?;
            self.value(of)?;
            self.emit(if is_element { Op::SetElement(variable) } else { Op::Set(variable) });
        } else if self.lexer.eat("local") {
            self.variable_declaration(true)?;
        } else if self.lexer.eat("if") {
            self.branches()?;
        } else if self.lexer.eat("loop") {
            self.exits.push(Vec::new());
            self.block(&["endloop"])?;
            self.emit(Op::Jump(start as u32));
            self.exits.pop().into_iter().flatten().for_each(|exit| self.land(exit));
        } else if !self.exits.is_empty() && self.lexer.eat("exitwhen") {
            self.expression(0)?;
            self.emit(Op::Not);
            let exit = self.emit(Op::JumpUnless(0));
            self.exits.last_mut().into_iter().for_each(|exits| exits.push(exit));
        } else if self.lexer.eat("return") {
            if self.lexer.line == self.line && self.returns != Type::Nothing {
                self.expression(0)?;
            } else {
                self.push(Data::Null);
            }
            self.emit(Op::Return(self.returns));
            // The game checks only the type of a function's last `return`.
            self.program.casts |=
                self.lexer.token == "return" && matches!(self.returns, Type::Other(1..));
        } else {
            return Err(self.unexpected(&format!("a statement or `{end}`")));
        }
        skip.into_iter().for_each(|skip| self.land(skip));
        Ok(())
    }

    fn branches(&mut self) -> Compiled {
        let (mut ends, mut last) = (Vec::new(), "elseif");
        while last == "elseif" {
            self.line = self.lexer.line;
            self.expression(0)?;
            self.expect("then")?;
            let next = self.emit(Op::JumpUnless(0));
            last = self.block(&["endif", "elseif", "else"])?;
            ends.extend((last != "endif").then(|| self.emit(Op::Jump(0))));
            self.land(next);
        }
        if last == "else" {
            self.block(&["endif"])?;
        }
        ends.into_iter().for_each(|end| self.land(end));
        Ok(())
    }

    fn value(&mut self, of: Type) -> Compiled {
        self.expression(0)?;
        if of == Type::Real {
            self.emit(Op::Convert(of));
        }
        Ok(())
    }

    /// Takes the operators that bind tighter than `floor`.
    fn expression(&mut self, floor: u8) -> Compiled {
        self.descend()?;
        self.operand()?;
        while let Some((level, operator)) = binary(self.lexer.token).filter(|it| it.0 > floor) {
            self.lexer.take();
            if let Some(operator) = operator {
                self.expression(level)?;
                match (self.program.ops.last_mut(), self.program.constants.last()) {
                    (Some(op @ Op::Push(_)), Some(&Data::Int(right))) => {
                        *op = Op::BinaryWith(operator, right)
                    }
                    _ => _ = self.emit(Op::Binary(operator)),
                }
                continue;
            }
            if level == OR {
                self.emit(Op::Not);
            }
            let settled = self.emit(Op::JumpUnless(0));
            self.expression(level)?;
            let end = self.emit(Op::Jump(0));
            self.land(settled);
            self.push(Data::Bool(level == OR));
            self.land(end);
            self.emit(Op::Join);
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Compiled {
        if let Some(data) = lexer::literal(self.lexer.token) {
            self.lexer.take();
            self.push(data);
        } else if self.lexer.eat("(") {
            self.expression(0)?;
            self.expect(")")?;
        } else if self.lexer.eat("not") {
            self.expression(OR)?;
            self.emit(Op::Not);
        } else if let ("-" | "+", Some((_, Some(sign)))) =
            (self.lexer.token, binary(self.lexer.token))
        {
            self.lexer.take();
            self.push(Data::Int(0));
            self.expression(PRODUCT)?;
            self.emit(Op::Binary(sign));
        } else if self.lexer.eat("function") {
            let function = self.word().map(|name| self.program.function(name))?;
            self.emit(Op::Code(function));
        } else if self.lexer.is_at_word() {
            let name = self.lexer.take();
            if self.lexer.token == "(" {
                return self.call(name);
            }
            let (variable, of) = self.variable(name);
            if self.index()? {
                self.emit(Op::GetElement(variable));
                self.emit(Op::Convert(of));
            } else {
                self.emit(Op::Get(variable));
            }
        } else {
            return Err(self.unexpected("a value"));
        }
        Ok(())
    }

    fn index(&mut self) -> Compiled<bool> {
        let is_there = self.lexer.eat("[");
        if is_there {
            self.expression(0)?;
            self.expect("]")?;
        }
        Ok(is_there)
    }

    fn call(&mut self, name: &str) -> Compiled {
        let (function, mut count) = (self.program.function(name), 0);
        self.program.casts |= self.is_map && name == "SaveFogStateHandle";
        self.expect("(")?;
        while self.lexer.token != ")" && (count == 0 || self.lexer.eat(",")) {
            self.expression(0)?;
            count += 1;
        }
        self.emit(Op::Call(function, count));
        self.expect(")")
    }

    fn push(&mut self, data: Data) {
        self.emit(Op::Push(self.program.constants.len() as u32));
        self.program.constants.push(data);
    }

    fn emit(&mut self, op: Op) -> usize {
        self.program.ops.push(op);
        self.program.lines.push(self.line);
        self.program.ops.len() - 1
    }

    /// Makes a jump lead here.
    fn land(&mut self, jump: usize) {
        let here = self.program.ops.len() as u32;
        if let Op::Jump(target) | Op::JumpUnless(target) = &mut self.program.ops[jump] {
            *target = here;
        }
    }

    fn descend(&mut self) -> Compiled {
        self.depth += 1;
        let fault = || Remark::at(self.line as usize, "it nests over the limit of 200 levels");
        if self.depth > MAX_DEPTH { Err(fault()) } else { Ok(()) }
    }

    fn word(&mut self) -> Compiled<&'a str> {
        if self.lexer.is_at_word() { Ok(self.lexer.take()) } else { Err(self.unexpected("a name")) }
    }

    fn expect(&mut self, token: &str) -> Compiled {
        if self.lexer.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Remark {
        let found = match self.lexer.token.lines().next() {
            Some(token) => format!("`{}`", excerpt(token)),
            None => "the end".into(),
        };
        Remark::at(self.lexer.line as usize, format!("expected {wanted}, not {found}"))
    }
}

/// An operator's level, and what it does unless it is `and` or `or`.
fn binary(token: &str) -> Option<(u8, Option<Operator>)> {
    let (level, operator) = match token {
        "and" => return Some((AND, None)),
        "or" => return Some((OR, None)),
        "+" => (SUM, Operator::Add),
        "-" => (SUM, Operator::Subtract),
        "*" => (PRODUCT, Operator::Multiply),
        "/" => (PRODUCT, Operator::Divide),
        "%" => (PRODUCT, Operator::Remainder),
        _ => {
            let op = ["<", "<=", "==", ">=", ">", "!="].iter().position(|&it| it == token)?;
            (COMPARISON, Operator::Compare(op as u8))
        }
    };
    Some((level, Some(operator)))
}
