//! What a stretch of code could do, for when an unknown decides whether it runs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Body, Op, Program, Variable};
use crate::triggers::effect::{Effect, Part, names_a_cause};
use crate::triggers::value::{ANY, Data, Kinds, Site, Type};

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
    /// What a call of this function could change.
    pub fn effects(&self, function: u32) -> Vec<Effect> {
        match &self.functions[function as usize].body {
            Body::Native(native) => vec![native.effect],
            Body::Code { ops, .. } => self.reach(ops.clone(), None).effects,
        }
    }

    /// The operations that one decides on. For a branch, those are all up to where its two ways meet.
    /// For any other, they are all that can follow it.
    pub fn decided_by(&self, (function, at): Site, is_branch: bool) -> Range<u32> {
        let Body::Code { ops, .. } = &self.functions[function as usize].body else { return at..at };
        let (mut whole, mut seen) = (at..if is_branch { at + 1 } else { ops.end }, at..at);
        while whole != seen {
            let new = (whole.start..seen.start).chain(seen.end..whole.end);
            seen = whole.clone();
            for op in new.map(|at| self.ops[at as usize]) {
                let target = match op {
                    Op::Jump(target) | Op::JumpUnless(target) => target,
                    Op::Return(_) => ops.end,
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

    /// `within` is the function that is running, if `ops` are a part of one.
    pub fn reach(&self, ops: Range<u32>, within: Option<u32>) -> Reach {
        let mut reach = Reach { end: ops.end, ..Reach::default() };
        if let Some(Body::Code { ops: all, locals, .. }) =
            within.map(|it| &self.functions[it as usize].body)
        {
            for op in &self.ops[ops.start as usize..ops.end as usize] {
                match *op {
                    Op::Get(Variable::Local(local)) | Op::GetElement(Variable::Local(local)) => {
                        reach.locals_read.push(local)
                    }
                    // What it leaves in a local at the function's end is lost.
                    Op::Set(Variable::Local(local)) | Op::SetElement(Variable::Local(local))
                        if ops.end < all.end =>
                    {
                        reach.locals_set.push(local)
                    }
                    Op::Return(returns) => reach.kinds |= self.kinds(returns),
                    _ => {}
                }
            }
            reach
                .locals_set
                .iter()
                .for_each(|&it| reach.kinds |= self.kinds(locals[it as usize].0));
            reach.locals_read.extend(&reach.locals_set);
            reach.local_count = locals.len();
        }
        let (mut open, mut seen) = (vec![ops], FxHashSet::default());
        while let Some(ops) = open.pop() {
            reach.cost += ops.len();
            for at in ops.map(|at| at as usize) {
                let function = match self.ops[at] {
                    Op::Set(Variable::Global(global))
                    | Op::SetElement(Variable::Global(global)) => {
                        reach.kinds |=
                            self.globals[global as usize].declared.map_or(0, |it| self.kinds(it.0));
                        reach.globals_set.push(global);
                        None
                    }
                    Op::Get(Variable::Global(global))
                    | Op::GetElement(Variable::Global(global)) => {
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
        let Reach { locals_set, locals_read, globals_set, globals_read, .. } = &mut reach;
        for list in [locals_set, locals_read, globals_set, globals_read] {
            list.sort_unstable();
            list.dedup();
        }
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
