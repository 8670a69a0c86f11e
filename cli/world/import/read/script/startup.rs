//! Walks an outline as the game starts a map: the top level, then `main`.

use super::super::{Notes, Remark};
use super::outline::{MAIN, Operand, Outline, Step, Symbol, TOP_LEVEL};

/// How often one function or trigger is followed. It keeps the walk in step with the script's
/// size, however its functions call one another.
const MAX_RUNS: u8 = 64;

const MAX_DEPTH: usize = 256;

pub struct Reached {
    pub site: usize,
    pub after_wait: bool,
}

#[derive(Clone, Copy)]
enum Value {
    Function(usize),
    Trigger(usize),
    Unknown,
}

#[derive(Default)]
struct Trigger {
    conditions: Vec<Value>,
    actions: Vec<Value>,
    runs: u8,
}

struct Walk<'a> {
    outline: &'a Outline,
    variables: Vec<Value>,
    triggers: Vec<Trigger>,
    runs: Vec<u8>,
    stack: Vec<usize>,
    waited: bool,
    gave_up: bool,
    reached: Vec<Reached>,
}

/// The native calls that start-up is sure to make, in the order that they happen.
pub fn run(outline: &Outline, notes: &mut Notes) -> Vec<Reached> {
    let mut walk = Walk {
        outline,
        variables: vec![Value::Unknown; outline.symbols],
        triggers: Vec::new(),
        runs: vec![0; outline.functions.len()],
        stack: Vec::new(),
        waited: false,
        gave_up: false,
        reached: Vec::new(),
    };
    walk.call(Value::Function(TOP_LEVEL));
    match walk.variables[MAIN] {
        main @ Value::Function(_) => walk.call(main),
        _ => notes.warnings.push(Remark::new("the script has no `main`, so no function starts")),
    }
    if walk.gave_up {
        let limit =
            format!("calls are followed {MAX_RUNS} times each and {MAX_DEPTH} deep at most");
        notes.warnings.push(Remark::new(format!("some clock calls may be missing: {limit}")));
    }
    walk.reached.sort_by_key(|reached| reached.after_wait);
    walk.reached
}

impl Walk<'_> {
    fn call(&mut self, callee: Value) {
        let Value::Function(function) = callee else { return };
        let steps = &self.outline.functions[function];
        if self.runs[function] == MAX_RUNS || self.stack.len() == MAX_DEPTH {
            self.gave_up |= self.stack.len() == MAX_DEPTH;
        } else if !self.stack.contains(&function) {
            self.runs[function] += 1;
            self.stack.push(function);
            steps.iter().for_each(|&step| self.step(step));
            self.stack.pop();
        }
    }

    fn spawn(&mut self, callee: Value) {
        let waited = self.waited;
        self.call(callee);
        self.waited = waited;
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Native { site } => {
                self.gave_up |=
                    self.stack.last().is_some_and(|&caller| self.runs[caller] == MAX_RUNS);
                self.reached.push(Reached { site, after_wait: self.waited });
            }
            Step::Call(callee) => self.call(self.value(callee)),
            Step::Spawn(callee) => self.spawn(self.value(callee)),
            Step::Wait => self.waited = true,
            Step::Assign(variable, value) => self.variables[variable] = self.value(value),
            Step::AddAction(trigger, action) => {
                let action = self.value(action);
                self.trigger(trigger).actions.push(action);
            }
            Step::AddCondition(trigger, condition) => {
                let condition = self.value(condition);
                self.trigger(trigger).conditions.push(condition);
            }
            Step::Execute(trigger) => self.fire(trigger, |trigger| &trigger.actions),
            Step::Evaluate(trigger) => self.fire(trigger, |trigger| &trigger.conditions),
            // Conditions are a branch: they are sure to run, and the actions behind them are not.
            Step::ExecuteIfAllowed(trigger) => self.fire(trigger, |trigger| {
                if trigger.conditions.is_empty() { &trigger.actions } else { &trigger.conditions }
            }),
        }
    }

    fn fire(&mut self, variable: Symbol, code: fn(&Trigger) -> &[Value]) {
        let trigger = self.trigger(variable);
        if trigger.runs < MAX_RUNS {
            trigger.runs += 1;
            let callees = code(trigger).to_vec();
            callees.into_iter().for_each(|callee| self.spawn(callee));
        }
    }

    fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Variable(variable) => self.variables[variable],
            Operand::Function(function) if function < self.runs.len() => Value::Function(function),
            _ => Value::Unknown,
        }
    }

    /// A variable holds a new trigger from its first use as one after an assignment.
    fn trigger(&mut self, variable: Symbol) -> &mut Trigger {
        let Value::Trigger(known) = self.variables[variable] else {
            self.variables[variable] = Value::Trigger(self.triggers.len());
            self.triggers.push(Trigger::default());
            return self.trigger(variable);
        };
        &mut self.triggers[known]
    }
}
