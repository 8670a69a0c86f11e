//! Which statements of a Lua script read, write, call and govern what. Lua gives no way to follow a
//! value through its code, so `flow` goes by these names.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Token, tokens};
use crate::triggers::value::Site;

/// The name of the symbol for whatever is taken from a table, or from `...`.
pub const ELEMENT: &str = "[]";

#[derive(Default)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    /// A global and a field with the same name are one symbol.
    pub globals: FxHashMap<String, usize>,
    pub statements: Vec<Statement>,
    /// The statements on each line, with each symbol that they name there, and whether that is
    /// the first word of its statement.
    pub lines: BTreeMap<Site, Vec<(usize, usize, bool)>>,
    /// The statements that define a function on each line.
    pub functions: FxHashMap<Site, Vec<usize>>,
}

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub is_global: bool,
    pub is_called: bool,
    /// Whether the script gives the global of this name a value.
    pub is_assigned: bool,
    pub is_parameter: bool,
    /// They include its callers.
    pub readers: Vec<usize>,
    pub writers: Vec<usize>,
}

#[derive(Default)]
pub struct Statement {
    pub reads: Vec<usize>,
    pub calls: Vec<usize>,
    pub writes: Vec<usize>,
    /// Those in its blocks, and in the functions that it defines.
    pub governs: Range<usize>,
    /// The one that defines the function around it, and the outermost loop around it there.
    pub function: Option<usize>,
    pub outer_loop: Option<usize>,
    pub defines: bool,
    pub parameters: Vec<usize>,
    /// It has an `and` or an `or`.
    pub chooses: bool,
    /// It writes into a table.
    pub stores: bool,
    pub exit: Option<Exit>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Break,
    Goto,
    /// With whether it gives a value.
    Return(bool),
}

struct Block {
    /// The statement that opens it, and those of its `elseif`s.
    heads: Vec<usize>,
    locals: usize,
    is_loop: bool,
    /// For a function: the brackets that were open, and whether its statement had had its `=`.
    outer: Option<(usize, bool)>,
}

impl Outline {
    /// Adds a chunk, and gives the text for Lua to run. That has the same lines, and differs in three
    /// ways. Blizzard.j's variables are fields of `__bj`. A key is numbered as it is stored, so that
    /// `pairs` has an order for tables and functions too. And the base of a power is put in a box,
    /// so that `^` is ours and not the system's.
    pub fn add(&mut self, chunk: u32, text: &[u8]) -> Vec<u8> {
        let tokens = tokens(text);
        let word = |at: usize| tokens.get(at).map_or("", |token: &Token<'_>| token.text);
        let (mut blocks, mut brackets) = (Vec::<Block>::new(), Vec::new());
        let (mut scope, mut declared) = (Scope::default(), Vec::new());
        let (mut current, mut base, mut head, mut has_assigned) =
            (self.statements.len(), 0, 0, false);
        self.statements.push(Statement::default());
        let element = self.symbol(ELEMENT, true);
        let (mut in_header, mut in_parameters, mut inserts) = (false, false, Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let (last, next, is_outermost) =
                (word(at.wrapping_sub(1)), word(at + 1), brackets.len() == base);
            let follows_statement = at == 0
                || tokens[at - 1].is_value
                || matches!(
                    last,
                    ")" | "]"
                        | "}"
                        | "end"
                        | "then"
                        | "do"
                        | "else"
                        | "repeat"
                        | ";"
                        | "break"
                        | "::"
                );
            let starts = match token.text {
                "local" | "if" | "elseif" | "while" | "for" | "repeat" | "until" | "return"
                | "break" | "goto" => true,
                "do" => !matches!(word(head), "while" | "for") || last == "do",
                text => (token.is_name || text == "function") && follows_statement && is_outermost,
            };
            if starts {
                let inner = blocks.iter().rposition(|it| it.outer.is_some());
                let outer_loop =
                    blocks[inner.unwrap_or(0)..].iter().find(|it| it.is_loop).map(|it| it.heads[0]);
                let exit = match token.text {
                    "return" => Some(Exit::Return(!matches!(
                        next,
                        "end" | "else" | "elseif" | "until" | ";" | ""
                    ))),
                    "break" => Some(Exit::Break),
                    word => (word == "goto").then_some(Exit::Goto),
                };
                (current, head, has_assigned) = (self.statements.len(), at, false);
                let function = inner.map(|it| blocks[it].heads[0]);
                self.statements.push(Statement {
                    function,
                    outer_loop,
                    exit,
                    ..Statement::default()
                });
            }
            let opens_call = |at: usize| {
                word(at) == "(" || word(at) == "{" || tokens.get(at).is_some_and(|it| it.is_text)
            };
            if starts || token.text == "function" || token.text == "do" {
                declared.drain(..).for_each(|(name, symbol)| scope.declare(name, symbol));
            }
            match token.text {
                "if" | "while" | "for" | "repeat" | "do" if starts => {
                    blocks.push(Block {
                        heads: vec![current],
                        locals: scope.order.len(),
                        is_loop: !matches!(token.text, "if" | "do"),
                        outer: None,
                    });
                }
                "elseif" => {
                    blocks.last_mut().into_iter().for_each(|block| block.heads.push(current))
                }
                "function" => {
                    let outer = Some((std::mem::replace(&mut base, brackets.len()), has_assigned));
                    if last == "local" {
                        let symbol = self.symbol(next, false);
                        scope.declare(next, symbol);
                    }
                    blocks.push(Block {
                        heads: vec![current],
                        locals: scope.order.len(),
                        is_loop: false,
                        outer,
                    });
                    self.functions.entry((chunk, token.line)).or_default().push(current);
                    (self.statements[current].defines, in_header) = (true, true);
                }
                "end" | "until" => {
                    let Some(block) = blocks.pop() else { continue };
                    let all = block.heads[0] + 1..self.statements.len();
                    block
                        .heads
                        .iter()
                        .for_each(|&it| self.statements[it].governs = it + 1..all.end);
                    declared.clear();
                    scope.leave(block.locals);
                    if let Some(outer) = block.outer {
                        (current, (base, has_assigned), head) = (block.heads[0], outer, at);
                    } else if token.text == "until" {
                        self.statements[current].governs = all;
                    }
                }
                "=" | "in" if is_outermost => {
                    let it = &mut self.statements[current];
                    (it.stores, has_assigned) = (it.stores || it.reads.contains(&element), true);
                }
                "and" | "or" => self.statements[current].chooses = true,
                "..." if in_parameters => self.statements[current].parameters.push(element),
                "#" | "..." => self.name(current, element, false),
                "^" => inserts.extend([
                    (tokens[operand_before(&tokens, at)].offset, " ('').__base("),
                    (token.offset, ")"),
                ]),
                "(" | "[" | "{" => {
                    in_parameters = std::mem::take(&mut in_header);
                    if in_parameters && word(at.wrapping_sub(2)) == ":" {
                        scope.declare("self", self.parameter(current, "self"));
                    }
                    brackets.push(at);
                }
                ")" | "]" | "}" if !is_outermost => {
                    let open = brackets.pop().unwrap_or_default();
                    if !in_parameters
                        && token.text != "}"
                        && (token.text == "]" || opens_call(at + 1))
                    {
                        self.name(current, element, opens_call(at + 1));
                    }
                    let is_stored =
                        next == "=" || next == "," && brackets.len() == base && !has_assigned;
                    let is_literal = at == open + 2 && !tokens[open + 1].is_name;
                    if token.text == "]" && is_stored && !is_literal {
                        inserts.extend([
                            (tokens[open].offset + 1, "('').__key("),
                            (token.offset, ")"),
                        ]);
                    }
                    in_parameters = false;
                }
                name if in_parameters && token.is_name => {
                    scope.declare(name, self.parameter(current, name))
                }
                name if token.is_name => {
                    let is_target = is_outermost && !has_assigned && !in_header;
                    let declares = is_target && matches!(word(head), "local" | "for");
                    let is_key = !is_outermost && next == "=";
                    let is_field = is_key || matches!(last, "." | ":");
                    let symbol = match scope.find(name).filter(|_| !is_field) {
                        _ if declares => {
                            declared.push((name, self.symbol(name, false)));
                            self.symbols.len() - 1
                        }
                        local => local.unwrap_or_else(|| self.symbol(name, true)),
                    };
                    let assigns = is_target && tokens[head].is_name && matches!(next, "=" | ",");
                    let writes = declares || is_key || assigns || in_header && next == "(";
                    let is_call = !writes && opens_call(at + 1);
                    // Lua's own numbers and strings hold nothing of the script's.
                    let is_plain = is_field
                        && matches!(word(at.wrapping_sub(2)), "math" | "string" | "utf8" | "os");
                    if writes {
                        self.statements[current].writes.push(symbol);
                        self.symbols[symbol].writers.push(current);
                    } else {
                        self.name(current, symbol, is_call && !is_plain);
                    }
                    if is_field && !is_key && !is_plain
                        || matches!(name, "pairs" | "ipairs" | "next" | "rawget" | "rawlen")
                    {
                        self.name(current, element, is_call && is_field);
                        self.statements[current].stores |= writes;
                    }
                    let it = &mut self.symbols[symbol];
                    it.is_assigned |= writes && !is_field;
                    it.is_called |= is_call && !is_field;
                    if it.is_global && !is_field && name.starts_with("bj_") {
                        inserts.push((token.offset, "__bj."));
                    }
                    self.lines.entry((chunk, token.line)).or_default().push((
                        current,
                        symbol,
                        at == head,
                    ));
                }
                _ => {}
            }
        }
        inserts.sort_by_key(|&(offset, piece)| (offset, piece == "__bj.", piece.starts_with(' ')));
        let (mut out, mut from) = (Vec::with_capacity(text.len()), 0);
        for (offset, piece) in inserts {
            out.extend_from_slice(&text[std::mem::replace(&mut from, offset)..offset]);
            out.extend_from_slice(piece.as_bytes());
        }
        out.extend_from_slice(&text[from..]);
        out
    }

    fn parameter(&mut self, definer: usize, name: &str) -> usize {
        let symbol = self.symbol(name, false);
        self.symbols[symbol].is_parameter = true;
        self.statements[definer].parameters.push(symbol);
        symbol
    }

    fn name(&mut self, statement: usize, symbol: usize, is_call: bool) {
        let it = &mut self.statements[statement];
        if is_call { &mut it.calls } else { &mut it.reads }.push(symbol);
        self.symbols[symbol].readers.push(statement);
    }

    fn symbol(&mut self, name: &str, is_global: bool) -> usize {
        if let Some(&known) = self.globals.get(name).filter(|_| is_global) {
            return known;
        }
        self.globals.extend(is_global.then(|| (name.to_owned(), self.symbols.len())));
        self.symbols.push(Symbol { name: name.into(), is_global, ..Symbol::default() });
        self.symbols.len() - 1
    }

    /// The name of the function around a line.
    pub fn function_at(&self, site: Site) -> Option<&str> {
        let mut around = self.statements[self.lines.get(&site)?.last()?.0].function;
        while let Some(statement) = around.map(|it| &self.statements[it]) {
            if let Some(&symbol) = statement.writes.first() {
                return Some(&self.symbols[symbol].name);
            }
            around = statement.function;
        }
        None
    }

    /// The lines that read a global of which `wanted` holds, with its name.
    pub fn readers(&self, wanted: impl Fn(&str) -> bool) -> Vec<(Site, &str)> {
        let wanted =
            FxHashSet::from_iter(self.globals.iter().filter(|it| wanted(it.0)).map(|it| *it.1));
        let named =
            self.lines.iter().flat_map(|(&site, all)| all.iter().map(move |it| (site, it.1)));
        named
            .filter(|it| wanted.contains(&it.1))
            .map(|(site, it)| (site, &*self.symbols[it].name))
            .collect()
    }
}

/// Where the name, literal or bracket starts that ends before `end`, with all its fields and calls.
fn operand_before(tokens: &[Token<'_>], end: usize) -> usize {
    let (mut at, mut depth) = (end, 0);
    while let Some(before) = at.checked_sub(1).map(|it| &tokens[it]) {
        let own = &tokens[at];
        let closes = matches!(before.text, ")" | "]" | "}");
        let is_suffix = own.is_text || matches!(own.text, "(" | "[" | "{" | "." | ":");
        if depth == 0
            && at < end
            && !(matches!(before.text, "." | ":") || is_suffix && (closes || before.is_value))
        {
            break;
        }
        depth += i32::from(closes) - i32::from(matches!(before.text, "(" | "[" | "{"));
        at -= 1;
    }
    at
}

#[derive(Default)]
struct Scope<'a> {
    order: Vec<&'a str>,
    symbols: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Scope<'a> {
    fn declare(&mut self, name: &'a str, symbol: usize) {
        self.order.push(name);
        self.symbols.entry(name).or_default().push(symbol);
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.symbols.get(name)?.last().copied()
    }

    fn leave(&mut self, count: usize) {
        for name in self.order.drain(count.min(self.order.len())..) {
            self.symbols.get_mut(name).and_then(Vec::pop);
        }
    }
}
