//! Makes the [`Outline`] of a JASS or Lua script, in one pass over its tokens. It knows blocks,
//! scopes, assignments and calls, and passes over the rest of either grammar.

use std::collections::HashMap;

use super::expression::{Expression, Parser, Symbol, THIS_TRIGGER, UNKNOWN, Value};
use super::lexer::{Dialect, Fault, Kind, Lexer, Token};
use super::natives::{self, Native, Order};
use super::outline::{
    CONFIG, MAIN, Operation, Outline, RUNNING_TRIGGER, Site, Step, TOP_LEVEL, Writers,
};
use super::spelling::Speller;

/// Many times what the largest maps have. They keep memory in step with what is imported.
const MAX_SITES: usize = 1 << 18;
const MAX_STEPS: usize = 1 << 21;
const MAX_NESTING: usize = 1 << 12;

#[derive(Clone, Default)]
struct Block<'a> {
    offset: usize,
    function: usize,
    is_body: bool,
    is_editors: bool,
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
    outline: Outline<'a>,
    steps: usize,
    /// The last variable assigned to, and where its value starts.
    assigned: Option<(Symbol, &'a str, usize)>,
    block: Block<'a>,
    outer: Vec<Block<'a>>,
    /// What each name means, innermost last.
    scopes: HashMap<&'a str, Vec<Symbol>>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str, dialect: Dialect) -> Result<Self, Fault> {
        let known = [("main", MAIN), ("config", CONFIG), (THIS_TRIGGER, RUNNING_TRIGGER)];
        let outline = Self {
            functions: vec![Vec::new()],
            sites: Vec::new(),
            writers: vec![Writers::None; known.len()],
            speller: Speller::new(dialect),
        };
        let mut reader = Reader {
            lexer: Lexer::new(text, dialect),
            dialect,
            outline,
            steps: 0,
            assigned: None,
            block: Block { function: TOP_LEVEL, ..Block::default() },
            outer: Vec::new(),
            scopes: known.into_iter().map(|(name, symbol)| (name, vec![symbol])).collect(),
        };
        let mut previous = "";
        while let Some(token) = reader.lexer.next() {
            reader.token(token, previous)?;
            reader.check_limits().map_err(|problem| (token.offset, problem))?;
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
            // The editor's only branch there is whether a random unit was drawn at all.
            (_, "if") if self.block.is_editors => self.open(token, false),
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
            (Jass, "constant") => self.outline.speller.define(self.lexer),
            (Jass, "local") => self.jass_local(),
            (Lua, "{") => self.block.open_braces += 1,
            (Lua, "}") => self.block.open_braces = self.block.open_braces.saturating_sub(1),
            _ if token.kind == Kind::Word => self.word(token, previous),
            _ => {}
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), &'static str> {
        let Outline { functions, sites, writers, .. } = &self.outline;
        if sites.len() > MAX_SITES {
            Err("the script is over the limit of 262,144 calls that bear on daystep")
        } else if self.steps.max(functions.len()).max(writers.len()) > MAX_STEPS {
            Err("the script is over the limit of 2,097,152 statements, functions or names")
        } else if self.outer.len() > MAX_NESTING {
            Err("blocks nest past the limit of 4,096 levels")
        } else {
            Ok(())
        }
    }

    /// Declares the name in `local real x` or `local real array x`.
    fn jass_local(&mut self) {
        let mut ahead = self.lexer;
        ahead.next();
        ahead.eat("array");
        self.declare(ahead.peek());
    }

    fn word(&mut self, name: Token<'a>, previous: &str) {
        let local = self.dialect == Dialect::Lua && previous == "local";
        match self.lexer.peek() {
            "(" if previous != "." => self.call(name, matches!(previous, "and" | "or")),
            "=" if self.block.open_braces == 0 && !matches!(previous, "," | ".") => {
                self.assign(name.text, local);
            }
            _ if local => drop(self.declare(name.text)),
            _ => {}
        }
    }

    fn assign(&mut self, name: &'a str, local: bool) {
        let mut ahead = self.lexer;
        ahead.next();
        let value = (!self.block.conditional).then(|| self.parse(ahead, |at| at.expression()));
        let variable = if local { self.declare(name) } else { self.symbol(name) };
        let function = self.block.function;
        let writers = &mut self.outline.writers[variable];
        *writers = match *writers {
            unchanged if function == TOP_LEVEL => unchanged,
            Writers::None => Writers::One(function),
            Writers::One(only) if only == function => Writers::One(function),
            _ => Writers::Several,
        };
        self.assigned = ahead.next().map(|first| (variable, name, first.offset));
        self.push(value.map_or(Step::Forget(variable), |value| Step::Assign(variable, value)));
    }

    fn call(&mut self, name: Token<'a>, conditional: bool) {
        let conditional = conditional || self.block.conditional;
        let step = match natives::find(name.text) {
            Some((native, order)) => self.site(name, native, order, conditional),
            None if conditional => None,
            None => Some(
                self.indirect_call(name.text)
                    .unwrap_or_else(|| Step::Call(Expression::Variable(self.symbol(name.text)))),
            ),
        };
        step.into_iter().filter(|_| !conditional).for_each(|step| self.push(step));
    }

    fn site(
        &mut self,
        name: Token<'a>,
        native: Native,
        order: Order,
        conditional: bool,
    ) -> Option<Step> {
        if conditional && native.is_routine() {
            return None;
        }
        let arguments = self.arguments(order);
        if !native.matters(&arguments) {
            return None;
        }
        let result = self.assigned.filter(|&(.., offset)| offset == name.offset);
        let result = result.map(|(variable, text, _)| (variable, text));
        let (ahead, is_editors) = (self.lexer, self.block.is_editors);
        let site = Site { name, native, arguments, ahead, result, conditional, is_editors };
        self.outline.sites.push(site);
        Some(Step::Native { site: self.outline.sites.len() - 1 })
    }

    /// The game's functions that run other code, now or later.
    fn indirect_call(&mut self, name: &str) -> Option<Step> {
        let mut first = || {
            let [first, ..] = self.arguments(&[0]);
            first
        };
        let (operation, order): (_, Order) = match name {
            "TriggerSleepAction" | "PolledWait" => return Some(Step::Wait(first())),
            "pcall" | "xpcall" => return Some(Step::Call(first())),
            "ExecuteFunc" => {
                let mut ahead = self.lexer;
                let function = ahead.nth(1)?.text.trim_matches(['"', '\'']);
                return Some(Step::Spawn(Expression::Variable(self.symbol(function))));
            }
            "TriggerAddAction" => (Operation::AddAction, &[0, 1]),
            "TriggerAddCondition" => (Operation::AddCondition, &[0, 1]),
            "TriggerExecute" => (Operation::Execute, &[0]),
            "TriggerEvaluate" => (Operation::Evaluate, &[0]),
            "TriggerExecuteBJ" | "ConditionalTriggerExecute" => {
                (Operation::ExecuteIfAllowed, &[0, 1])
            }
            "EnableTrigger" => (Operation::Enable(true), &[0]),
            "DisableTrigger" | "DestroyTrigger" => (Operation::Enable(false), &[0]),
            "TriggerRegisterTimerEvent" | "TriggerRegisterTimerEventSingle" => {
                (Operation::FireAfter, &[0, 1, 2])
            }
            "TriggerRegisterTimerExpireEvent" | "TriggerRegisterTimerExpireEventBJ" => {
                (Operation::FireOnExpiry, &[0, 1])
            }
            "TimerStart" => (Operation::StartTimer, &[0, 1, 2, 3]),
            "StartTimerBJ" => (Operation::StartTimer, &[0, 2, 1]),
            "PauseTimer" | "DestroyTimer" | "DestroyTimerBJ" => (Operation::StopTimer, &[0]),
            _ => return None,
        };
        let mut arguments = self.arguments(order);
        if name == "TriggerRegisterTimerEventSingle" {
            arguments[2] = Expression::Value(Value::Boolean(false));
        }
        Some(Step::Handle(operation, arguments.into()))
    }

    /// The arguments of the call ahead, in `order`. The rest are unknown.
    fn arguments(&mut self, order: Order) -> [Expression; 4] {
        let mut given = self.parse(self.lexer, |parser| parser.arguments());
        std::array::from_fn(|place| {
            let argument = order.get(place).and_then(|&at| given.get_mut(at));
            argument.map_or(UNKNOWN, |argument| std::mem::replace(argument, UNKNOWN))
        })
    }

    fn parse<T>(&mut self, ahead: Lexer<'a>, read: fn(&mut Parser<'a, '_>) -> T) -> T {
        let (dialect, next_function) = (self.dialect, self.outline.functions.len());
        read(&mut Parser::new(ahead, dialect, next_function, &mut |name| self.symbol(name)))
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
            if !self.block.conditional {
                self.push(Step::Assign(variable, Expression::Value(Value::Function(function))));
            }
        }
        let is_editors = ["CreateUnitsForPlayer", "CreateBuildingsForPlayer", "CreateNeutral"]
            .iter()
            .any(|start| name.is_some_and(|name| name.text.starts_with(start)));
        let (offset, is_body) = (keyword.offset, true);
        let body = Block { offset, function, is_body, is_editors, ..Block::default() };
        self.outer.push(std::mem::replace(&mut self.block, body));
        self.declare_parameters();
    }

    /// In both languages, a parameter's name is followed by a comma or the end of the list.
    fn declare_parameters(&mut self) {
        let (mut ahead, mut name) = (self.lexer, None);
        ahead.next();
        for token in ahead {
            match token.text {
                "," | ")" | "returns" => name.take().into_iter().for_each(|name| {
                    self.declare(name);
                }),
                word if token.kind == Kind::Word && word != "function" => name = Some(word),
                _ => break,
            }
            if matches!(token.text, ")" | "returns") {
                break;
            }
        }
    }

    fn open(&mut self, keyword: Token, branches: bool) {
        let block = Block {
            offset: keyword.offset,
            function: self.block.function,
            is_editors: self.block.is_editors,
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

    fn push(&mut self, step: Step) {
        self.steps += 1;
        self.outline.functions[self.block.function].push(step);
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
        self.scopes.entry(name).or_default().push(self.outline.writers.len());
        self.outline.writers.push(Writers::None);
        self.outline.writers.len() - 1
    }
}
