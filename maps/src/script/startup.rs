//! Walks an outline as the game starts a map: the top level, `config` and `main`, and then the
//! one-shot timers that those set off, in order of time.

use std::collections::BTreeMap;

use super::expression::{Expression, Symbol, Value};
use super::outline::{CONFIG, MAIN, Operation, Outline, RUNNING_TRIGGER, Step, TOP_LEVEL, Writers};
use crate::notes::{Notes, Remark};

/// How often one function or trigger is followed. It keeps the walk in step with the script's
/// size, however its functions call one another.
const MAX_RUNS: u8 = 64;

const MAX_DEPTH: usize = 256;

/// Many times what the largest maps take.
const MAX_STEPS: usize = 1 << 21;

/// A call that start-up is sure to make.
pub struct Reached {
    pub site: usize,
    pub arguments: [Value; 4],
    pub time: Time,
    /// Its function is not followed again, so more such calls may be missing.
    pub is_last_run: bool,
}

/// The times that are not exact come after those of the same millisecond that are.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub ms: u64,
    /// It follows a wait of unknown length, and so is later than `ms` says.
    pub is_early: bool,
}

pub struct Startup {
    /// In the order in which they were walked.
    pub reached: Vec<Reached>,
    /// Whether it was too deep or too long to follow.
    pub gave_up: bool,
    handles: Vec<Handle>,
}

/// A trigger or a timer.
#[derive(Default)]
struct Handle {
    conditions: Vec<Value>,
    actions: Vec<Value>,
    runs: u8,
    /// Whether a trigger is enabled, from each time on.
    switches: BTreeMap<u64, bool>,
    /// The triggers that a timer fires.
    listeners: Vec<usize>,
    /// A timer's place in the queue.
    expiry: Option<(Time, usize)>,
}

enum Event {
    Fire(usize),
    Expire(usize, Value),
}

struct Walk<'a> {
    outline: &'a Outline<'a>,
    startup: Startup,
    variables: Vec<Value>,
    runs: Vec<u8>,
    stack: Vec<usize>,
    now: Time,
    /// By time, and then by the step that queued them.
    queue: BTreeMap<(Time, usize), Event>,
    steps: usize,
}

pub fn run(outline: &Outline, notes: &mut Notes) -> Startup {
    let mut walk = Walk {
        outline,
        startup: Startup { reached: Vec::new(), gave_up: false, handles: Vec::new() },
        variables: vec![Value::Unknown; outline.writers.len()],
        runs: vec![0; outline.functions.len()],
        stack: Vec::new(),
        now: Time::default(),
        queue: BTreeMap::new(),
        steps: 0,
    };
    walk.spawn(Value::Function(TOP_LEVEL));
    walk.spawn(walk.variables[CONFIG]);
    match walk.variables[MAIN] {
        main @ Value::Function(_) => walk.spawn(main),
        _ => notes.warnings.push(Remark::new("the script has no `main`, so no function starts")),
    }
    while let Some(((time, _), event)) = walk.queue.pop_first() {
        walk.now = time;
        walk.event(event);
    }
    walk.startup
}

impl Startup {
    /// The first stretch of time from `ms` on in which a trigger is enabled, and its end if it has one.
    pub fn enabled_span(&self, trigger: Value, ms: u64) -> Option<(u64, Option<u64>)> {
        let Value::Handle(trigger) = trigger else { return Some((ms, None)) };
        let trigger = &self.handles[trigger];
        let next = |after: u64, wanted: bool| {
            let later = trigger.switches.range(after..).take(MAX_RUNS.into());
            later.filter(|&(_, &on)| on == wanted).map(|(&ms, _)| ms).next()
        };
        let start = if trigger.is_enabled(ms) { ms } else { next(ms, true)? };
        Some((start, next(start, false)))
    }
}

impl Handle {
    fn is_enabled(&self, ms: u64) -> bool {
        self.switches.range(..=ms).next_back().is_none_or(|(_, &on)| on)
    }
}

impl Time {
    fn after(self, seconds: Value) -> Option<Self> {
        Some(Self { ms: self.ms.saturating_add((seconds.real()? * 1e3).round() as u64), ..self })
    }
}

impl Walk<'_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::Fire(trigger) if self.startup.handles[trigger].is_enabled(self.now.ms) => {
                self.execute_if_allowed(trigger);
            }
            Event::Fire(_) => {}
            Event::Expire(timer, callee) => {
                self.spawn(callee);
                for at in 0..self.startup.handles[timer].listeners.len() {
                    if !self.take_step() {
                        return;
                    }
                    self.event(Event::Fire(self.startup.handles[timer].listeners[at]));
                }
            }
        }
    }

    fn take_step(&mut self) -> bool {
        self.steps += 1;
        self.startup.gave_up |= self.steps > MAX_STEPS;
        self.steps <= MAX_STEPS
    }

    fn call(&mut self, callee: Value) {
        let Value::Function(function) = callee else { return };
        let steps = &self.outline.functions[function];
        if self.runs[function] == MAX_RUNS || self.stack.len() == MAX_DEPTH {
            self.startup.gave_up |= self.stack.len() == MAX_DEPTH;
        } else if !self.stack.contains(&function) {
            self.runs[function] += 1;
            self.stack.push(function);
            for step in steps {
                if !self.take_step() {
                    break;
                }
                self.step(step);
            }
            self.stack.pop();
        }
    }

    fn spawn(&mut self, callee: Value) {
        let now = self.now;
        self.call(callee);
        self.now = now;
    }

    fn step(&mut self, step: &Step) {
        match step {
            &Step::Native { site } => self.native(site),
            Step::Call(callee) => self.call(self.value(callee)),
            Step::Spawn(callee) => self.spawn(self.value(callee)),
            Step::Wait(seconds) => {
                let unknown = Time { is_early: true, ..self.now };
                self.now = self.now.after(self.value(seconds)).unwrap_or(unknown);
            }
            Step::Assign(variable, value) => self.variables[*variable] = self.value(value),
            // Code that may be replaced is still the best guess at what runs.
            &Step::Forget(variable) => {
                if !matches!(self.variables[variable], Value::Function(_) | Value::Handle(_)) {
                    self.variables[variable] = Value::Unknown;
                }
            }
            Step::Handle(operation, arguments) => self.operate(*operation, arguments),
        }
    }

    fn native(&mut self, index: usize) {
        let site = &self.outline.sites[index];
        let is_last_run = self.stack.last().is_some_and(|&caller| self.runs[caller] == MAX_RUNS);
        let mut arguments = site.arguments.each_ref().map(|argument| self.value(argument));
        if site.name.text.starts_with("TriggerRegister") {
            arguments[0] = Value::Handle(self.handle(&site.arguments[0]));
        }
        if let Some((variable, _)) = site.result {
            self.variables[variable] = Value::Unit(self.startup.reached.len());
        }
        self.startup.reached.push(Reached { site: index, arguments, time: self.now, is_last_run });
    }

    fn operate(&mut self, operation: Operation, arguments: &[Expression; 4]) {
        let at = self.handle(&arguments[0]);
        let [_, second, repeats, callee] =
            arguments.each_ref().map(|argument| self.value(argument));
        let due = self.now.after(second).filter(|_| repeats == Value::Boolean(false));
        let due = due.map(|time| (time, self.steps));
        let handle = &mut self.startup.handles[at];
        match operation {
            Operation::AddAction => handle.actions.push(second),
            Operation::AddCondition => handle.conditions.push(second),
            Operation::Evaluate => self.fire(at, |trigger| &trigger.conditions),
            Operation::ExecuteIfAllowed if second != Value::Boolean(false) => {
                self.execute_if_allowed(at);
            }
            Operation::Execute | Operation::ExecuteIfAllowed => {
                self.fire(at, |trigger| &trigger.actions);
            }
            Operation::Enable(on) => drop(handle.switches.insert(self.now.ms, on)),
            Operation::FireAfter => self.queue.extend(due.map(|due| (due, Event::Fire(at)))),
            Operation::FireOnExpiry => {
                let timer = self.handle(&arguments[1]);
                self.startup.handles[timer].listeners.push(at);
            }
            Operation::StartTimer | Operation::StopTimer => {
                let earlier = std::mem::replace(&mut handle.expiry, due);
                if let Some(earlier) = earlier.filter(|(time, _)| *time >= self.now) {
                    self.queue.remove(&earlier);
                }
                self.queue.extend(due.map(|due| (due, Event::Expire(at, callee))));
            }
        }
    }

    /// Conditions are a branch: they are sure to run, and the actions behind them are not.
    fn execute_if_allowed(&mut self, trigger: usize) {
        self.fire(trigger, |trigger| {
            if trigger.conditions.is_empty() { &trigger.actions } else { &trigger.conditions }
        });
    }

    fn fire(&mut self, at: usize, code: fn(&Handle) -> &[Value]) {
        let trigger = &mut self.startup.handles[at];
        if trigger.runs < MAX_RUNS {
            trigger.runs += 1;
            let callees = code(trigger).to_vec();
            let outer = std::mem::replace(&mut self.variables[RUNNING_TRIGGER], Value::Handle(at));
            callees.into_iter().for_each(|callee| self.spawn(callee));
            self.variables[RUNNING_TRIGGER] = outer;
        }
    }

    fn value(&self, expression: &Expression) -> Value {
        match expression.value(&|variable| self.variable(variable)) {
            Value::Function(function) if function >= self.runs.len() => Value::Unknown,
            value => value,
        }
    }

    /// A number or a player that several functions assign may have been changed in a branch.
    fn variable(&self, variable: Symbol) -> Value {
        match self.variables[variable] {
            value @ (Value::Function(_) | Value::Handle(_) | Value::Unit(_)) => value,
            _ if self.outline.writers[variable] == Writers::Several => Value::Unknown,
            value => value,
        }
    }

    /// A variable holds a new trigger or timer from its first use as one after an assignment.
    fn handle(&mut self, expression: &Expression) -> usize {
        if let Value::Handle(known) = self.value(expression) {
            return known;
        }
        let new = self.startup.handles.len();
        self.startup.handles.push(Handle::default());
        if let Expression::Variable(variable) = *expression {
            self.variables[variable] = Value::Handle(new);
        }
        new
    }
}
