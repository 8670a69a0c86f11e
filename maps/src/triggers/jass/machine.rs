//! Runs compiled JASS. A value carries its doubt with it, and a branch on one follows the guess.

use super::Operator::{self, *};
use super::thread::{Frame, Thread};
use super::{Body, Op, Program, Variable, compare};
use crate::triggers::effect::Effect;
use crate::triggers::state::objects::VARIABLE_LIMIT;
use crate::triggers::state::{Engine, Halt};
use crate::triggers::value::{ANY, Data, Doubt, Value};

/// The game ends a thread after this many of its own operations, which are smaller than ours.
const MAX_STEPS: u32 = 3_000_000;
const STEPS_PER_CHARGE: u32 = 1024;
const MAX_FRAMES: usize = 10_000;
const ARRAY_LENGTH: usize = 32_768;
const MAX_TEXT_BYTES: usize = 1 << 16;

impl Engine {
    /// Runs a thread until it ends, waits or crashes.
    pub fn run_jass(&mut self, thread: &mut Thread) -> Result<Value, Halt> {
        let (script, mut steps) = (self.script.clone(), 0);
        let mut frame = thread.frames.pop().unwrap_or_default();
        let result = self.operate(&script.program, thread, &mut frame, &mut steps);
        self.spend((steps % STEPS_PER_CHARGE) as usize);
        if let Err(Halt::Crash(_)) = result {
            self.stand_at(&script.program, &frame);
            // The game might not have come this way, and would then have done the rest.
            if let Some(cause) = frame.under {
                self.suspect_rest(thread, &mut frame, cause);
            }
        }
        thread.frames.extend(result.is_err().then_some(frame));
        result
    }

    /// For a thread of which it is uncertain when it goes on, or whether.
    fn suspect_rest(&mut self, thread: &mut Thread, top: &mut Frame, cause: u32) {
        thread.frames.push(*top);
        self.suspect_thread(thread, cause);
        *top = thread.frames.pop().unwrap_or_default();
    }

    pub fn suspect_thread(&mut self, thread: &mut Thread, cause: u32) {
        let mut end = thread.stack.len();
        for frame in thread.frames.iter_mut().rev() {
            self.suspect_from(
                (frame.function, frame.next),
                false,
                &mut thread.stack[frame.base..end],
                cause,
            );
            (frame.under, frame.until, end) = (Some(cause), u32::MAX, frame.base);
        }
    }

    fn stand_at(&mut self, program: &Program, frame: &Frame) {
        if frame.next > program.map_start {
            self.site = (frame.function, frame.next - 1);
        }
    }

    fn operate(
        &mut self,
        program: &Program,
        thread: &mut Thread,
        frame: &mut Frame,
        steps: &mut u32,
    ) -> Result<Value, Halt> {
        let crash = |why: &str| Err(Halt::Crash(why.into()));
        loop {
            if frame.next >= frame.until {
                (frame.under, frame.until) = (None, u32::MAX);
            }
            let op = &program.ops[frame.next as usize];
            (frame.next, *steps) = (frame.next + 1, *steps + 1);
            if steps.is_multiple_of(STEPS_PER_CHARGE) {
                self.stand_at(program, frame);
                if !self.spend(STEPS_PER_CHARGE as usize) {
                    return Err(Halt::Stop);
                } else if *steps > MAX_STEPS {
                    return crash("it took 3,000,000 steps without a wait");
                }
            }
            match *op {
                Op::Push(constant) => thread.push(&program.constants[constant as usize], None),
                Op::Code(function) => thread.push(&Data::Code(self.code_named(function)), None),
                Op::Get(variable) => match *self.cell(thread, frame, variable) {
                    Value { data: Data::Int(number), doubt } => {
                        thread.stack.push(Value { data: Data::Int(number), doubt })
                    }
                    Value { data: Data::Real(number), doubt } => {
                        thread.stack.push(Value { data: Data::Real(number), doubt })
                    }
                    Value { data: Data::Array(_) | Data::Unset, .. } => {
                        self.stand_at(program, frame);
                        let value = self.cell(thread, frame, variable);
                        let value = match (&value.data, value.doubt, variable) {
                            // Some maps do this to reach into the game's memory.
                            (Data::Array(_), ..) => {
                                Value::NULL.doubted(self.unknown(&"memory".into()))
                            }
                            (_, doubt @ Some(_), _) => Value::NULL.doubted(doubt),
                            (.., Variable::Global(global)) => {
                                self.unset_global(&program.globals[global as usize])?
                            }
                            _ => return crash("it read a local variable that was never set"),
                        };
                        thread.stack.push(value);
                    }
                    ref value => {
                        let value = value.clone();
                        thread.stack.push(value);
                    }
                },
                Op::GetElement(variable) => {
                    let (at, doubt) = thread.pop_int();
                    doubt
                        .into_iter()
                        .for_each(|cause| self.doubt_index(thread, frame, variable, cause));
                    if let Variable::Global(global) = variable {
                        let (data, own) = element(&self.globals[global as usize], at);
                        thread.push(data, own.or(doubt));
                    } else {
                        let (data, own) = element(self.cell(thread, frame, variable), at);
                        let value = Value { data: data.clone(), doubt: own.or(doubt) };
                        thread.stack.push(value);
                    }
                }
                Op::Set(Variable::Local(local)) => {
                    let value = thread.pop().doubted(frame.under);
                    std::mem::replace(&mut thread.stack[frame.base + local as usize], value)
                        .discard();
                }
                Op::Set(Variable::Global(global)) => {
                    self.set_global(global, None, thread.pop().doubted(frame.under))
                }
                Op::SetElement(variable) => {
                    let (value, (at, doubt)) =
                        (thread.pop().doubted(frame.under), thread.pop_int());
                    if let Some(cause) = doubt {
                        self.doubt_index(thread, frame, variable, cause);
                        self.cell(thread, frame, variable).doubt = doubt;
                    }
                    match variable {
                        Variable::Global(global) => self.set_global(global, Some(at), value),
                        // The count of memory does not see the arrays of a thread that is running.
                        Variable::Local(local) => {
                            _ = self.spend(
                                16 * set_element(
                                    &mut thread.stack[frame.base + local as usize],
                                    at,
                                    value,
                                ),
                            )
                        }
                    }
                }
                Op::Call(function, count) => {
                    let base = thread.stack.len() - count as usize;
                    self.stand_at(program, frame);
                    match &program.functions[function as usize].body {
                        Body::Native(native) => {
                            let value =
                                self.call(function, native, &thread.stack[base..], frame.under);
                            thread.truncate(base);
                            if let (Some(cause), None, Effect::Waits) =
                                (value.doubt, frame.under, native.effect)
                            {
                                self.suspect_rest(thread, frame, cause);
                            }
                            thread.stack.push(value);
                            if let Some(halt) = self.halt.take() {
                                return Err(halt);
                            }
                        }
                        _ if thread.frames.len() == MAX_FRAMES => {
                            return crash("its calls nest 10,000 deep");
                        }
                        Body::Code { locals, .. } => {
                            self.spend(locals.len());
                            thread.frames.push(*frame);
                            *frame = thread.enter(program, function, base, frame.under);
                        }
                    }
                }
                Op::Return(returns) => {
                    let mut value = thread.pop().doubted(frame.under);
                    value.convert(returns);
                    thread.truncate(frame.base);
                    let Some(caller) = thread.frames.pop() else { return Ok(value) };
                    *frame = caller;
                    thread.stack.push(value);
                }
                Op::Pop => thread.pop().discard(),
                Op::Convert(to) => thread.top().convert(to),
                Op::Binary(operator) => {
                    let right = thread.pop();
                    self.combine(thread.top(), operator, &right)?;
                    right.discard();
                }
                Op::BinaryWith(operator, right) => {
                    let right = Value::from(right);
                    self.combine(thread.top(), operator, &right)?;
                    right.discard();
                }
                Op::Not => {
                    let (number, doubt) = thread.pop_int();
                    thread.stack.push(Value { data: Data::Bool(number == 0), doubt });
                }
                Op::Join => thread.top().doubt = thread.top().doubt.or(frame.under),
                Op::Jump(target) => frame.next = target,
                Op::JumpUnless(target) => {
                    let (condition, doubt) = thread.pop_int();
                    if let (Some(cause), None) = (doubt, frame.under) {
                        self.stand_at(program, frame);
                        let locals = &mut thread.stack[frame.base..];
                        let reach =
                            self.suspect_from((frame.function, frame.next), true, locals, cause);
                        (frame.under, frame.until) = (Some(cause), reach.end);
                        if reach.effects.contains(&Effect::Waits) {
                            self.suspect_rest(thread, frame, cause);
                        }
                    }
                    frame.next = if condition != 0 { frame.next } else { target };
                }
            }
        }
    }

    /// Puts the result in the place of `a`.
    #[inline(always)]
    fn combine(&mut self, a: &mut Value, operator: Operator, b: &Value) -> Result<(), Halt> {
        let doubt = a.doubt.or(b.doubt);
        let data = match (&a.data, &b.data) {
            (&Data::Int(a), &Data::Int(b)) => of_integers(a, operator, b),
            (&Data::Real(a), &Data::Real(b)) => of_reals(a, operator, b),
            (Data::Text(_), _) | (_, Data::Text(_)) => {
                self.spend((a.size() + b.size()) / 8);
                of_texts(a, operator, b)
            }
            (Data::Real(_), _) | (_, Data::Real(_)) => of_reals(a.real(), operator, b.real()),
            _ => of_integers(a.int(), operator, b.int()),
        };
        let data =
            data.or_else(|why| doubt.map(|_| Data::Null).ok_or_else(|| Halt::Crash(why.into())))?;
        std::mem::replace(a, Value { data, doubt }).discard();
        Ok(())
    }

    /// Under a doubt, an index may stand for any element.
    fn doubt_index(&mut self, thread: &Thread, frame: &Frame, array: Variable, cause: u32) {
        match array {
            Variable::Global(global) => self.watch_read(global, ANY, cause),
            Variable::Local(local) => {
                self.expose(&thread.stack[frame.base + local as usize], ANY, cause)
            }
        }
    }

    #[inline(always)]
    pub fn set_global(&mut self, global: u32, index: Option<i32>, value: Value) {
        if let Some(index) = index {
            if let Some((kinds, cause)) = self.doubts.watches[global as usize].read_by {
                self.expose(&value, kinds, cause);
            }
            let grown = set_element(&mut self.globals[global as usize], index, value);
            self.spend(grown);
            return;
        }
        let (new, doubt) = (value.real(), value.doubt);
        let old = std::mem::replace(&mut self.globals[global as usize], value);
        self.note_write(global);
        if let (Data::Real(old), doubt) = (&old.data, doubt.or(old.doubt)) {
            self.taint = doubt;
            self.announce_change(VARIABLE_LIMIT, global, *old, new);
        }
        old.discard();
    }

    #[inline(always)]
    fn cell<'a>(
        &'a mut self,
        thread: &'a mut Thread,
        frame: &Frame,
        of: Variable,
    ) -> &'a mut Value {
        match of {
            Variable::Local(local) => &mut thread.stack[frame.base + local as usize],
            Variable::Global(global) => &mut self.globals[global as usize],
        }
    }

    /// Without common.j and Blizzard.j, some of their variables are declared nowhere.
    fn unset_global(&mut self, global: &super::Global) -> Result<Value, Halt> {
        let name = &global.name;
        match global.declared {
            None if name.starts_with("bj_") => Ok(Value::from(0).doubted(self.unknown(name))),
            // All that a script can do with one of these is hand it on, or compare it.
            None if name.contains('_') && !name.contains(|it: char| it.is_ascii_lowercase()) => {
                Ok(crate::triggers::natives::hash(name.as_bytes()).into())
            }
            _ => Err(Halt::Crash(format!("it read {name}, which was never set"))),
        }
    }
}

#[inline(always)]
pub fn element(array: &Value, at: i32) -> (&Data, Doubt) {
    let Data::Array(elements) = &array.data else { return (&Data::Null, array.doubt) };
    let found = elements.get(at.cast_unsigned() as usize);
    found.map_or((&Data::Null, array.doubt), |it| (&it.data, it.doubt.or(array.doubt)))
}

/// Says by how many elements the array grew.
#[inline(always)]
fn set_element(array: &mut Value, at: i32, value: Value) -> usize {
    let at = at.cast_unsigned() as usize;
    let (Data::Array(elements), ..ARRAY_LENGTH) = (&mut array.data, at) else { return 0 };
    let grown = (at + 1).next_power_of_two().saturating_sub(elements.len());
    if grown > 0 {
        *elements = std::mem::take(elements).into_iter().chain(vec![Value::NULL; grown]).collect();
    }
    std::mem::replace(&mut elements[at], value).discard();
    grown
}

type Outcome = Result<Data, &'static str>;
const BY_ZERO: Outcome = Err("it divided by zero");

#[inline(always)]
fn of_integers(a: i32, operator: Operator, b: i32) -> Outcome {
    Ok(match operator {
        Add => Data::Int(a.wrapping_add(b)),
        Subtract => Data::Int(a.wrapping_sub(b)),
        Multiply => Data::Int(a.wrapping_mul(b)),
        Divide | Remainder if b == 0 => return BY_ZERO,
        Divide => Data::Int(a.wrapping_div(b)),
        Remainder => Data::Int(a.wrapping_rem(b)),
        Compare(op) => Data::Bool(compare(a, op.into(), b)),
    })
}

#[inline(always)]
fn of_reals(a: f32, operator: Operator, b: f32) -> Outcome {
    Ok(match operator {
        Add => Data::Real(a + b),
        Subtract => Data::Real(a - b),
        Multiply => Data::Real(a * b),
        Divide | Remainder if b == 0.0 => return BY_ZERO,
        Divide => Data::Real(a / b),
        Remainder => Data::Real(a % b),
        // The game's `==` allows this much, and its `!=` does not.
        Compare(2) => Data::Bool((a - b).abs() < 0.001),
        Compare(op) => Data::Bool(compare(a, op.into(), b)),
    })
}

fn of_texts(a: &Value, operator: Operator, b: &Value) -> Outcome {
    Ok(match (&a.data, operator, &b.data) {
        (Data::Text(a), Compare(op), Data::Text(b)) => Data::Bool(compare(a, op.into(), b)),
        (_, Compare(op), _) => Data::Bool(op == 5),
        _ => match [a.bytes(), b.bytes()].concat() {
            both if both.len() > MAX_TEXT_BYTES => return Err("it made a string of over 64 KiB"),
            both => Data::Text(both.into()),
        },
    })
}
