//! What a stretch of code could do, for when an unknown decides whether it runs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Variable::{Global, Local};
use super::{Body, Op, Program};
use crate::triggers::effect::{Effect, Part, names_a_cause};
use crate::triggers::value::{ANY, Data, Kinds, Type};

/// Where in a function code starts, unless it is all of it: an operation, and whether that is a branch.
/// A branch decides all up to where its two ways meet, and any other all that can follow it.
pub type Start = Option<(u32, bool)>;

/// It includes all that the code calls or names, at any depth. What it sets counts as read too,
/// and each list of variables is sorted.
#[derive(Default)]
pub struct Reach {
    pub end: u32,
    pub local_count: usize,
    pub locals_set: Vec<u32>,
    pub locals_read: Vec<u32>,
    pub globals_set: Vec<u32>,
    pub globals_read: Vec<u32>,
    pub effects: Vec<Effect>,
    /// The kinds of object that it may change, or leave where other code finds them.
    pub kinds: Kinds,
    /// Whether it asks for the trigger, the timer or the region that set it off.
    pub names_its_cause: bool,
    /// How many operations were looked at.
    pub cost: usize,
}

impl Program {
    pub fn reach_of(&self, function: u32, from: Start) -> Reach {
        match (&self.functions[function as usize].body, from) {
            (Body::Native(native), _) => Reach { effects: vec![native.effect], ..Reach::default() },
            (Body::Code { ops, .. }, None) => self.reach(ops.clone()),
            (Body::Code { ops: all, locals, .. }, Some((at, is_branch))) => {
                let ops = self.decided_by(at..if is_branch { at + 1 } else { all.end }, all.end);
                let mut reach =
                    Reach { end: ops.end, local_count: locals.len(), ..self.reach(ops.clone()) };
                for op in &self.ops[ops.start as usize..ops.end as usize] {
                    match *op {
                        Op::Get(Local(local)) | Op::GetElement(Local(local)) => {
                            reach.locals_read.push(local)
                        }
                        // What it leaves in a local at the function's end is lost.
                        Op::Set(Local(local)) | Op::SetElement(Local(local))
                            if ops.end < all.end =>
                        {
                            reach.kinds |= self.kinds(locals[local as usize].0);
                            reach.locals_set.push(local);
                            reach.locals_read.push(local);
                        }
                        Op::Return(returns) => reach.kinds |= self.kinds(returns),
                        _ => {}
                    }
                }
                [&mut reach.locals_set, &mut reach.locals_read].into_iter().for_each(tidy);
                reach
            }
        }
    }

    /// Widens some operations until all the ways through them have met.
    fn decided_by(&self, mut whole: Range<u32>, function_end: u32) -> Range<u32> {
        let mut seen = whole.start..whole.start;
        while whole != seen {
            let new = (whole.start..seen.start).chain(seen.end..whole.end);
            seen = whole.clone();
            for op in new.map(|at| self.ops[at as usize]) {
                let target = match op {
                    Op::Jump(target) | Op::JumpUnless(target) => target,
                    Op::Return(_) => function_end,
                    _ => continue,
                };
                whole = whole.start.min(target)..whole.end.max(target);
            }
        }
        whole.end += u32::from(matches!(self.ops.get(whole.end as usize), Some(Op::Join)));
        whole
    }

    /// The kinds of object that a value of this type may lead to.
    pub fn kinds(&self, of: Type) -> Kinds {
        match of {
            Type::Other(kinds) => kinds,
            Type::Int if self.casts => ANY,
            _ => 0,
        }
    }

    pub fn reach(&self, ops: Range<u32>) -> Reach {
        let mut reach = Reach::default();
        let (mut open, mut seen) = (vec![ops], FxHashSet::default());
        while let Some(ops) = open.pop() {
            reach.cost += ops.len();
            for at in ops.map(|at| at as usize) {
                let function = match self.ops[at] {
                    Op::Set(Global(global)) | Op::SetElement(Global(global)) => {
                        reach.kinds |=
                            self.globals[global as usize].declared.map_or(0, |it| self.kinds(it.0));
                        reach.globals_set.push(global);
                        None
                    }
                    Op::Get(Global(global)) | Op::GetElement(Global(global)) => {
                        reach.globals_read.push(global);
                        None
                    }
                    Op::Call(callee, _) => self.callee(at, callee),
                    Op::Code(callee) => Some(callee),
                    _ => None,
                };
                let Some(function) = function.filter(|&it| seen.insert(it)) else { continue };
                match &self.functions[function as usize].body {
                    Body::Native(native) => {
                        reach.kinds |= native.effect.kinds();
                        reach.names_its_cause |= names_a_cause(&native.name);
                        reach
                            .effects
                            .extend(Some(native.effect).filter(|it| !reach.effects.contains(it)));
                    }
                    Body::Code { ops, .. } => open.push(ops.clone()),
                }
            }
        }
        reach.globals_read.extend(&reach.globals_set);
        [&mut reach.globals_set, &mut reach.globals_read].into_iter().for_each(tidy);
        let sleep = self.global_names.get("PLAYER_STATE_NO_CREEP_SLEEP");
        reach.effects.extend(
            sleep
                .filter(|it| reach.globals_read.contains(it))
                .map(|_| Effect::Changes(Part::Sleep)),
        );
        reach
    }

    /// What the call at `at` runs. `ExecuteFunc` of a literal is a call of the function so named.
    fn callee(&self, at: usize, callee: u32) -> Option<u32> {
        match (&self.functions[callee as usize].body, self.ops[at.saturating_sub(1)]) {
            (Body::Native(native), Op::Push(constant)) if native.effect == Effect::Runs => {
                let Data::Text(name) = &self.constants[constant as usize] else { return None };
                self.function_names.get(str::from_utf8(name).ok()?).copied()
            }
            _ => Some(callee),
        }
    }
}

fn tidy(list: &mut Vec<u32>) {
    list.sort_unstable();
    list.dedup();
}
