//! Follows a doubt through the names of a Lua script. It errs towards too much. Where doubted code
//! calls or changes something that it has no name for, that may be anything which the script has
//! stored in a table, handed to a function or returned from one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{ELEMENT, Exit, Outline, Statement};
use crate::triggers::effect::{Effect, names_a_cause};
use crate::triggers::value::{CODE, Site, TABLE};

/// Those of Lua's own functions that call, keep and change nothing that they are given.
const HARMLESS: [&str; 8] =
    ["type", "tostring", "tonumber", "print", "error", "pairs", "ipairs", "FourCC"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A value that this statement reads is uncertain.
    Fed(usize),
    /// Whether this statement runs is uncertain.
    Decided(usize),
    /// So is all that follows it in its function, or with `true`, in its thread.
    Rest(usize, bool),
    /// And so is all that its thread does, on any later event too.
    Thread(usize),
    /// This variable's value is uncertain.
    Tainted(usize),
    /// Whatever function this names may be called.
    Called(usize),
    /// What this holds may be called, or with `true` changed, wherever it came from.
    Used(usize, bool),
    /// The same for all that this statement reads.
    UsedBy(usize, bool),
    /// The same for all that has no name.
    Nameless,
}

/// What the game's side must know of.
pub enum Met {
    Called(String),
    Used(String),
    Tainted(String),
    /// Any global may be called or changed.
    Globals,
}

#[derive(Clone, Default)]
pub struct Flow {
    /// What has been followed. Doubt only grows, so nothing is followed twice.
    done: FxHashSet<Step>,
    /// What the game's function with each name could change.
    effects: FxHashMap<usize, Vec<Effect>>,
}

struct Walk<'a> {
    outline: &'a Outline,
    effects: &'a FxHashMap<usize, Vec<Effect>>,
    open: Vec<Step>,
    met: Vec<Met>,
}

impl Flow {
    pub fn learn(&mut self, symbol: usize, effects: Vec<Effect>) {
        self.effects.insert(symbol, effects);
    }

    /// The steps that must be followed again, since a new chunk has come.
    pub fn reopen(&mut self) -> Vec<Step> {
        let mut steps = Vec::from_iter(
            self.done.extract_if(|it| !matches!(it, Step::UsedBy(..) | Step::Decided(_))),
        );
        steps.sort_unstable();
        steps
    }

    /// For an error on this line, which a guess may have caused.
    pub fn rest(&self, outline: &Outline, site: Site) -> Vec<Step> {
        outline
            .on_line(site)
            .filter(|&it| self.done.contains(&Step::Fed(it)))
            .map(|it| Step::Rest(it, true))
            .collect()
    }

    /// Follows a doubt as far as it goes.
    pub fn follow(&mut self, outline: &Outline, open: Vec<Step>) -> Vec<Met> {
        let mut walk = Walk { outline, effects: &self.effects, open, met: Vec::new() };
        while let Some(step) = walk.open.pop() {
            if self.done.insert(step) {
                walk.take(step);
            }
        }
        walk.met
    }
}

impl Outline {
    /// Whether it does nothing but give a function a name.
    fn only_defines(&self, at: usize) -> bool {
        let it = &self.statements[at];
        it.defines && it.calls.is_empty() && it.exit.is_none()
    }

    pub fn on_line(&self, site: Site) -> impl Iterator<Item = usize> {
        self.lines.get(&site).into_iter().flatten().map(|it| it.0)
    }

    /// The statements that use what `native` gives on this line. It may be called by another name.
    pub fn users(&self, site: Site, native: &str) -> Vec<Step> {
        let all = self.lines.get(&site).map_or(&[][..], Vec::as_slice);
        let own = self.globals.get(native).filter(|&&own| all.iter().any(|it| it.1 == own));
        let used = all.iter().filter(|&&(statement, symbol, is_first)| {
            let it = &self.statements[statement];
            let is_kept =
                !it.writes.is_empty() || it.stores || it.exit.is_some() || !it.governs.is_empty();
            let may_use = (is_kept || it.calls.len() > 1) && !self.only_defines(statement);
            own.map_or(may_use, |&own| own == symbol && (it.stores || !is_first))
        });
        used.map(|it| Step::Fed(it.0)).collect()
    }

    /// The statements of the functions that are defined on this line.
    pub fn bodies(&self, site: Site) -> Vec<Step> {
        let definers = self.functions.get(&site).into_iter().flatten();
        definers.flat_map(|&it| self.statements[it].governs.clone()).map(Step::Decided).collect()
    }
}

impl Walk<'_> {
    fn take(&mut self, step: Step) {
        let Outline { symbols, statements, .. } = self.outline;
        match step {
            Step::Fed(at) => self.feed(at, &statements[at]),
            Step::Decided(at) => self.decide(at, &statements[at]),
            Step::Rest(at, _) | Step::Thread(at) => self.leave(step, at, &statements[at]),
            Step::Tainted(symbol) => {
                let step = |&at: &usize| {
                    if statements[at].calls.contains(&symbol) {
                        Step::Decided(at)
                    } else {
                        Step::Fed(at)
                    }
                };
                self.open.extend(symbols[symbol].readers.iter().map(step));
                self.meet(symbol, Met::Tainted);
            }
            Step::Called(symbol) => {
                let definers = symbols[symbol]
                    .writers
                    .iter()
                    .map(|&it| &statements[it])
                    .filter(|it| it.defines);
                self.open.extend(definers.flat_map(|it| it.governs.clone()).map(Step::Decided));
                self.meet(symbol, Met::Called);
                if matches!(&*symbols[symbol].name, "_G" | "_ENV" | "load" | "require") {
                    self.met.push(Met::Globals);
                }
            }
            Step::Used(symbol, edits) => {
                let it = &symbols[symbol];
                let sources =
                    Vec::from_iter(it.writers.iter().filter(|&&it| !self.outline.only_defines(it)));
                let is_variable =
                    !sources.is_empty() || it.is_parameter || it.name.starts_with("bj_");
                self.open.extend(sources.into_iter().map(|&it| Step::UsedBy(it, edits)));
                self.open.extend((edits && is_variable).then_some(Step::Tainted(symbol)));
                self.open.extend((it.is_parameter || it.name == ELEMENT).then_some(Step::Nameless));
                self.open.push(Step::Called(symbol));
                edits.then(|| self.meet(symbol, Met::Used));
            }
            Step::UsedBy(at, edits) => {
                let it = &statements[at];
                self.open.extend(it.reads.iter().map(|&read| Step::Used(read, edits)));
                self.open.extend(it.governs.clone().filter(|_| it.defines).map(Step::Decided));
                for &callee in &it.calls {
                    let name = &symbols[callee].name;
                    self.open.extend((edits && names_a_cause(name)).then_some(Step::Thread(at)));
                    self.open.extend(
                        (self.is_own(callee) || name.starts_with("Load")).then_some(Step::Nameless),
                    );
                    (edits && name.starts_with("GetLast")).then(|| self.meet(callee, Met::Used));
                }
            }
            Step::Nameless => {
                self.open.extend(self.outline.globals.get(ELEMENT).map(|&it| Step::Tainted(it)));
                let keepers =
                    Vec::from_iter((0..statements.len()).filter(|&at| self.keeps(&statements[at])));
                self.open.extend(keepers.into_iter().map(|at| Step::UsedBy(at, true)));
            }
        }
    }

    fn feed(&mut self, at: usize, it: &Statement) {
        let Outline { symbols, statements, globals, .. } = self.outline;
        self.open.extend(it.writes.iter().map(|&it| Step::Tainted(it)));
        self.open.extend(it.stores.then_some(Step::Nameless));
        if it.reads.iter().any(|&it| symbols[it].name == ELEMENT) {
            self.open.extend(globals.get("__index").map(|&it| Step::Used(it, false)));
        }
        let mut decides = !it.governs.is_empty() || it.chooses && !it.calls.is_empty();
        for &callee in &it.calls {
            let definers = symbols[callee].writers.iter().map(|&it| &statements[it]);
            self.open.extend(definers.flat_map(|it| &it.parameters).map(|&it| Step::Tainted(it)));
            self.meet(callee, Met::Called);
            decides |= self.is_opaque(callee)
                || self
                    .effects(callee)
                    .iter()
                    .any(|it| matches!(it, Effect::Edits(_) | Effect::Waits));
        }
        self.open.extend(decides.then_some(Step::Decided(at)));
        if let (Some(Exit::Return(true)), Some(definer)) = (it.exit, it.function) {
            let readers = statements[definer].writes.iter().flat_map(|&it| &symbols[it].readers);
            self.open.extend(readers.map(|&it| Step::Fed(it)));
            self.open
                .extend((!self.outline.only_defines(definer)).then_some(Step::Decided(definer)));
            self.open.extend(self.keeps(&statements[definer]).then_some(Step::Nameless));
        }
    }

    fn decide(&mut self, at: usize, it: &Statement) {
        self.open.extend(it.governs.clone().map(Step::Decided).chain([Step::Fed(at)]));
        self.open.extend(it.reads.iter().map(|&it| Step::Called(it)));
        for &callee in &it.calls {
            let kinds = self.effects(callee).iter().fold(0, |all, it| all | it.kinds());
            let name = &*self.outline.symbols[callee].name;
            let stops = self.effects(callee).contains(&Effect::Waits)
                || matches!(name, "yield" | "error" | "assert");
            self.open.push(Step::Used(callee, false));
            self.open.extend(
                (kinds != 0 || self.is_opaque(callee)).then_some(Step::UsedBy(at, kinds != CODE)),
            );
            self.open.extend(stops.then_some(Step::Rest(at, true)));
        }
        self.open.extend(it.exit.and_then(|exit| match exit {
            Exit::Break => it.outer_loop.map(Step::Decided),
            Exit::Goto => Some(Step::Rest(it.function.map_or(0, |it| it + 1), false)),
            Exit::Return(_) => Some(Step::Rest(at, false)),
        }));
    }

    /// Decides the rest of a function, and goes on to its callers if the step concerns the thread.
    fn leave(&mut self, step: Step, at: usize, it: &Statement) {
        let Outline { symbols, statements, globals, .. } = self.outline;
        let body = it.function.map_or(at..statements.len(), |it| statements[it].governs.clone());
        let is_whole = matches!(step, Step::Thread(_));
        self.open.extend(
            (if is_whole { body.start } else { it.outer_loop.unwrap_or(at) }..body.end)
                .map(Step::Decided),
        );
        let Some(definer) = it.function.filter(|_| step != Step::Rest(at, false)) else { return };
        let again = |at| if is_whole { Step::Thread(at) } else { Step::Rest(at, true) };
        let mut names = statements[definer].writes.clone();
        let mut givers = Vec::from_iter((!self.outline.only_defines(definer)).then_some(definer));
        givers.extend(names.iter().flat_map(|&name| {
            symbols[name].readers.iter().filter(move |&&it| statements[it].reads.contains(&name))
        }));
        // One that is handed on may be behind any call that has no name for it.
        if givers.iter().chain([&definer]).any(|&it| {
            self.keeps(&statements[it]) || it != definer && statements[it].calls.is_empty()
        }) {
            let is_vague = |&at: &usize| {
                symbols[at].is_parameter
                    || symbols[at].writers.iter().any(|&it| !statements[it].defines)
            };
            names.extend((0..symbols.len()).filter(is_vague).chain(globals.get(ELEMENT).copied()));
        }
        let callers = names.iter().flat_map(|&name| {
            symbols[name].readers.iter().filter(move |&&it| statements[it].calls.contains(&name))
        });
        self.open.extend(callers.map(|&it| again(it)));
        self.open.extend(givers.into_iter().filter(|_| is_whole).map(Step::Decided));
    }

    /// Whether a name may stand for a function that is not the game's, and not harmless.
    fn is_own(&self, symbol: usize) -> bool {
        let it = &self.outline.symbols[symbol];
        !it.writers.is_empty()
            || !self.effects.contains_key(&symbol) && !HARMLESS.contains(&&*it.name)
    }

    /// Whether it may stand for one that is not defined under that name.
    fn is_opaque(&self, symbol: usize) -> bool {
        let writers = &self.outline.symbols[symbol].writers;
        self.is_own(symbol)
            && (writers.is_empty() || !writers.iter().all(|&it| self.outline.only_defines(it)))
    }

    fn effects(&self, symbol: usize) -> &[Effect] {
        self.effects.get(&symbol).map_or(&[], |it| it)
    }

    /// Whether what it reads may get out of the reach of its name.
    fn keeps(&self, it: &Statement) -> bool {
        let stores = |callee| self.effects(callee).iter().any(|it| it.kinds() & TABLE != 0);
        it.stores
            || it.exit == Some(Exit::Return(true))
            || it.calls.iter().any(|&it| self.is_own(it) || stores(it))
    }

    fn meet(&mut self, symbol: usize, how: fn(String) -> Met) {
        let it = &self.outline.symbols[symbol];
        if self.effects.contains_key(&symbol) || it.is_global && it.name.starts_with("bj_") {
            self.met.push(how(it.name.clone()));
        }
    }
}
