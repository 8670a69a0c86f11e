//! Boils a script down to what each function is sure to do when it runs: its steps outside any
//! branch or loop. Every call of a clock native is kept as a site, sure or not.

use std::collections::HashMap;

use super::Fault;
use super::lexer::{Dialect, Kind, Lexer, Token};
use super::spelling::Speller;

/// A variable. Each Lua `local` is one of its own, since hooks reuse names such as `old`.
pub type Symbol = usize;

/// The code outside any function, which Lua runs before `main`.
pub const TOP_LEVEL: usize = 0;

pub const MAIN: Symbol = 0;

#[derive(Clone, Copy)]
pub enum Operand {
    Variable(Symbol),
    Function(usize),
    Other,
}

#[derive(Clone, Copy)]
pub enum Step {
    Native {
        site: usize,
    },
    Call(Operand),
    /// A call in a thread of its own, whose waits do not hold up the caller.
    Spawn(Operand),
    Wait,
    Assign(Symbol, Operand),
    AddAction(Symbol, Operand),
    AddCondition(Symbol, Operand),
    Execute(Symbol),
    Evaluate(Symbol),
    ExecuteIfAllowed(Symbol),
}

pub struct Site {
    pub offset: usize,
    /// As a line of JASS.
    pub call: String,
    pub conditional: bool,
}

pub struct Outline {
    pub functions: Vec<Vec<Step>>,
    pub sites: Vec<Site>,
    pub symbols: usize,
}

#[derive(Clone, Default)]
struct Block<'a> {
    offset: usize,
    function: usize,
    is_body: bool,
    conditional: bool,
    returning: bool,
    awaits_do: bool,
    /// Inside braces, `name =` sets a field and not a variable.
    open_braces: usize,
    locals: Vec<&'a str>,
}

struct Reader<'a> {
    lexer: Lexer<'a>,
    dialect: Dialect,
    outline: Outline,
    speller: Speller<'a>,
    block: Block<'a>,
    outer: Vec<Block<'a>>,
    /// What each name means, innermost last.
    scopes: HashMap<&'a str, Vec<Symbol>>,
}

impl Outline {
    pub fn of(text: &str, dialect: Dialect) -> Result<Self, Fault> {
        let mut reader = Reader {
            lexer: Lexer::new(text, dialect),
            dialect,
            outline: Self { functions: vec![Vec::new()], sites: Vec::new(), symbols: MAIN + 1 },
            speller: Speller::new(dialect),
            block: Block { function: TOP_LEVEL, ..Block::default() },
            outer: Vec::new(),
            scopes: HashMap::from([("main", vec![MAIN])]),
        };
        let mut previous = "";
        while let Some(token) = reader.lexer.next() {
            reader.token(token, previous)?;
            previous = token.text;
        }
        let unclosed = (reader.block.offset, "this block never ends; is the script cut short?");
        let fault = reader.lexer.fault.or((!reader.outer.is_empty()).then_some(unclosed));
        fault.map_or(Ok(reader.outline), Err)
    }
}

impl<'a> Reader<'a> {
    fn token(&mut self, token: Token<'a>, previous: &str) -> Result<(), Fault> {
        use Dialect::{Jass, Lua};
        match (self.dialect, token.text) {
            (_, "function") => self.function(token, previous),
            (_, "if") | (Jass, "loop") | (Lua, "repeat") => self.open(token, true),
            (Lua, "while" | "for") => {
                self.open(token, true);
                self.block.awaits_do = true;
            }
            (Lua, "do") if self.block.awaits_do => self.block.awaits_do = false,
            (Lua, "do") => self.open(token, false),
            (Jass, "endif" | "endloop" | "endfunction") | (Lua, "end" | "until") => {
                self.close(token)?
            }
            (_, "return") => self.block.returning = true,
            (Jass, "call" | "set") => self.block.conditional |= self.block.returning,
            (Jass, "debug") if self.lexer.eat("call") => {
                self.lexer.next().into_iter().for_each(|name| self.call(name, true));
            }
            (Jass, "constant") => self.speller.define(self.lexer),
            (Lua, "{") => self.block.open_braces += 1,
            (Lua, "}") => self.block.open_braces = self.block.open_braces.saturating_sub(1),
            _ if token.kind == Kind::Word => self.word(token, previous),
            _ => {}
        }
        Ok(())
    }

    fn word(&mut self, name: Token<'a>, previous: &str) {
        let local = self.dialect == Dialect::Lua && previous == "local";
        match self.lexer.peek() {
            "(" if previous != "." => self.call(name, matches!(previous, "and" | "or")),
            "=" if self.block.open_braces == 0 && !matches!(previous, "," | ".") => {
                let mut ahead = self.lexer;
                ahead.next();
                let value = self.operand(ahead);
                let variable = if local { self.declare(name.text) } else { self.symbol(name.text) };
                self.step(Step::Assign(variable, value));
            }
            _ if local => drop(self.declare(name.text)),
            _ => {}
        }
    }

    fn call(&mut self, name: Token<'a>, conditional: bool) {
        let step = if let Some(call) = self.speller.native_call(name.text, self.lexer) {
            let conditional = conditional || self.block.conditional;
            self.outline.sites.push(Site { offset: name.offset, call, conditional });
            Step::Native { site: self.outline.sites.len() - 1 }
        } else {
            self.indirect_call(name.text)
                .unwrap_or_else(|| Step::Call(Operand::Variable(self.symbol(name.text))))
        };
        if !conditional {
            self.step(step);
        }
    }

    /// The game's functions that run other code, now or when a trigger is executed.
    fn indirect_call(&mut self, name: &str) -> Option<Step> {
        let mut ahead = self.lexer;
        ahead.next();
        let arguments = ahead;
        let first = ahead.next()?.text;
        Some(match name {
            "TriggerSleepAction" | "PolledWait" => Step::Wait,
            "pcall" | "xpcall" => Step::Call(self.operand(arguments)),
            "ExecuteFunc" => {
                Step::Spawn(Operand::Variable(self.symbol(first.trim_matches(['"', '\'']))))
            }
            "TriggerExecute" => Step::Execute(self.symbol(first)),
            "TriggerEvaluate" => Step::Evaluate(self.symbol(first)),
            "TriggerExecuteBJ" if ahead.eat(",") && ahead.eat("false") => {
                Step::Execute(self.symbol(first))
            }
            "TriggerExecuteBJ" | "ConditionalTriggerExecute" => {
                Step::ExecuteIfAllowed(self.symbol(first))
            }
            "TriggerAddAction" if ahead.eat(",") => {
                Step::AddAction(self.symbol(first), self.operand(ahead))
            }
            "TriggerAddCondition" if ahead.eat(",") => {
                if ahead.eat("Condition") || ahead.eat("Filter") {
                    ahead.next();
                }
                Step::AddCondition(self.symbol(first), self.operand(ahead))
            }
            _ => return None,
        })
    }

    /// What the expression ahead stands for, if it is a plain name or a function.
    fn operand(&mut self, mut ahead: Lexer<'a>) -> Operand {
        if ahead.eat("function") && ahead.peek() == "(" {
            // It is the next to be opened.
            return Operand::Function(self.outline.functions.len());
        }
        match ahead.next() {
            Some(name) if name.kind == Kind::Word && ahead.peek() != "(" => {
                Operand::Variable(self.symbol(name.text))
            }
            _ => Operand::Other,
        }
    }

    fn function(&mut self, keyword: Token, previous: &str) {
        let mut ahead = self.lexer;
        let name = ahead.next().filter(|name| name.kind == Kind::Word);
        // In JASS the keyword also makes a reference to a function.
        if self.dialect == Dialect::Jass && ahead.peek() != "takes" {
            return;
        }
        let function = self.outline.functions.len();
        self.outline.functions.push(Vec::new());
        if let Some(Token { text, .. }) = name {
            self.lexer = ahead;
            let variable = if previous == "local" { self.declare(text) } else { self.symbol(text) };
            self.step(Step::Assign(variable, Operand::Function(function)));
        }
        let body = Block { offset: keyword.offset, function, is_body: true, ..Block::default() };
        self.outer.push(std::mem::replace(&mut self.block, body));
    }

    fn open(&mut self, keyword: Token, branches: bool) {
        let block = Block {
            offset: keyword.offset,
            function: self.block.function,
            conditional: branches || self.block.conditional,
            ..Block::default()
        };
        self.outer.push(std::mem::replace(&mut self.block, block));
    }

    fn close(&mut self, keyword: Token) -> Result<(), Fault> {
        let outer =
            self.outer.pop().ok_or((keyword.offset, "this ends a block that never began"))?;
        let closed = std::mem::replace(&mut self.block, outer);
        if keyword.text == "endfunction" && !closed.is_body {
            return Err((closed.offset, "this block never ends"));
        }
        // What follows a `return` in a branch depends on that branch.
        if closed.returning && !closed.is_body {
            (self.block.returning, self.block.conditional) = (true, true);
        }
        for name in closed.locals {
            self.scopes.get_mut(name).and_then(Vec::pop);
        }
        Ok(())
    }

    fn step(&mut self, step: Step) {
        if !self.block.conditional {
            self.outline.functions[self.block.function].push(step);
        }
    }

    fn symbol(&mut self, name: &'a str) -> Symbol {
        let known = self.scopes.get(name).and_then(|meanings| meanings.last().copied());
        known.unwrap_or_else(|| self.new_symbol(name))
    }

    fn declare(&mut self, name: &'a str) -> Symbol {
        self.block.locals.push(name);
        self.new_symbol(name)
    }

    fn new_symbol(&mut self, name: &'a str) -> Symbol {
        self.scopes.entry(name).or_default().push(self.outline.symbols);
        self.outline.symbols += 1;
        self.outline.symbols - 1
    }
}
