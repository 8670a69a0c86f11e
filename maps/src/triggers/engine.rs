//! Starts a script, runs its threads and natives, and holds it to its limits.

use std::sync::Arc;

use daystep_replay::recording::Note;
use daystep_sim::{Command, Config, UnitId};

use super::effect::Native;
use super::jass::{self, Body};
use super::natives;
use super::state::objects::{Job, Object, Thread};
use super::state::{Arguments, Engine, Halt, MapScript, Run};
use super::value::{Code, Data, Doubt, FIRST_HANDLE, Handle, SIDES, Site, Value};

/// The steps that a script may have in hand, and those that it gains in each millisecond of play.
const MAX_STEPS: u64 = 300_000_000;
const STEPS_PER_MS: u64 = 10_000;
const STEPS_PER_NATIVE: usize = 8;
const STEPS_PER_CRASH: usize = 500;
const MAX_BYTES: usize = 256 << 20;
/// Each thread that runs inside another takes some of our own stack.
const MAX_DEPTH: u32 = 48;
const MAX_CRASHES_TOLD: usize = 20;

impl Engine {
    pub fn new(script: Arc<MapScript>, config: Config) -> Self {
        let first = |global: &jass::Global| match global.declared {
            Some((_, true)) => Data::Array(Box::default()).into(),
            _ => Data::Unset.into(),
        };
        let (globals, random) = (script.program.globals.iter().map(first).collect(), config.seed);
        let mut engine =
            Self { script, config: config.into(), globals, random, scale: 1.0, ..Self::default() };
        engine.doubts.watches.resize(engine.globals.len(), Default::default());
        engine
    }

    /// Starts the map as the game does: its globals, a Lua script's top level, `config` and `main`.
    pub fn start(&mut self) {
        let (script, config) = (self.script.clone(), self.config.clone());
        let run = |it: &jass::Function| {
            matches!(it.body, Body::Native(_)).then(|| natives::find(&it.name).1)
        };
        (self.runs, self.has_started) = (script.program.functions.iter().map(run).collect(), true);
        for &function in &script.program.starts {
            self.run(&Data::Code(Code::Jass(function)).into(), false);
        }
        for (native, text) in &config.script.answers {
            let constant = self.variable(text).map(|it| it.data);
            let number = text.parse().map(Data::Int).or(text.parse().map(Data::Real)).ok();
            let answer = constant.or(number).or_else(|| jass::lexer::literal(text));
            let answer = answer.map_or_else(|| text.as_bytes().into(), Value::from);
            self.answers.insert(native.to_string(), answer);
        }
        if script.lua.is_some() {
            self.start_lua();
        }
        for name in ["config", "main"] {
            match self.function(name) {
                Some(function) => drop(self.run(&function, true)),
                None if name == "main" => self.warn(format!("{} has no `main`", script.file)),
                None => {}
            }
        }
        self.has_started &= !self.is_stopped;
    }

    /// Calls one of the program's natives.
    pub fn call(
        &mut self,
        function: u32,
        native: &Native,
        values: &[Value],
        under: Doubt,
    ) -> Value {
        let run = self.runs[function as usize].expect("each native has a function");
        self.call_with(run, native, values, under)
    }

    pub fn call_with(
        &mut self,
        run: Run,
        native: &Native,
        values: &[Value],
        under: Doubt,
    ) -> Value {
        if !self
            .spend(STEPS_PER_NATIVE + values.iter().map(|it| it.bytes().len() / 8).sum::<usize>())
        {
            self.halt = Some(Halt::Stop);
            return Value::NULL;
        }
        let own = values.iter().find_map(|value| self.doubt_of(value));
        if let Some(answer) = self.answers.get(&*native.name) {
            return answer.clone();
        }
        self.taint = own.or(under);
        let mut value = run(self, &Arguments { native, values });
        value.convert(native.returns);
        let taint = self.taint;
        if let Some(cause) = taint {
            self.doubt_call(native.effect, values, cause);
        }
        value.doubted(taint)
    }

    /// Runs a function or a condition in a thread of its own. No condition at all is true.
    pub fn run(&mut self, code: &Value, may_wait: bool) -> Value {
        let under = self.taint.or(code.doubt);
        under.into_iter().for_each(|cause| self.expose(code, 0, cause));
        let script = self.script.clone();
        let thread = match code.data {
            Data::Code(Code::Lua(function)) => self.lua_thread(function),
            Data::Code(Code::Jass(function)) => {
                match &script.program.functions[function as usize].body {
                    Body::Native(native) => {
                        let value = self.call(function, native, &[], under);
                        self.halt = None;
                        return value;
                    }
                    Body::Code { .. } => Some(Thread::Jass(jass::Thread::new(
                        &script.program,
                        function,
                        Vec::new(),
                        under,
                    ))),
                }
            }
            _ => return self.nested(|engine| engine.run_logic(code.handle())).doubted(under),
        };
        thread.map(|thread| self.resume(thread, may_wait)).unwrap_or_default().doubted(under)
    }

    fn run_logic(&mut self, handle: Handle) -> Value {
        let Some(&Object::Logic(op, ref both)) = self.objects.get(&handle) else {
            return true.into();
        };
        let [a, b] = both.clone();
        let (a, outer) = (self.run(&a, false), self.taint);
        self.taint = outer.or(a.doubt);
        let value = match (op, a.is_true()) {
            (b'N', is_true) => (!is_true).into(),
            (b'A', true) | (b'O', false) => self.run(&b, false),
            (_, is_true) => is_true.into(),
        };
        self.taint = outer;
        value.doubted(a.doubt)
    }

    pub fn resume(&mut self, mut thread: Thread, may_wait: bool) -> Value {
        let outer = (self.taint, self.site, std::mem::replace(&mut self.may_wait, may_wait));
        let value = self.nested(|engine| {
            let result = match &mut thread {
                Thread::Jass(thread) => engine.run_jass(thread),
                Thread::Lua(thread, function) => engine.run_lua(thread, function.take()),
            };
            result.unwrap_or_else(|halt| {
                match halt {
                    Halt::Wait(seconds) => engine.wait(thread, seconds),
                    Halt::Crash(why) => engine.crash(&why),
                    Halt::Stop => {}
                }
                Value::NULL
            })
        });
        (self.taint, self.site, self.may_wait) = outer;
        if self.depth == 0 {
            self.settle(None);
        }
        value
    }

    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth == MAX_DEPTH {
            self.stop("they run one another 48 deep");
        }
        if !self.spend(STEPS_PER_NATIVE) {
            return Value::NULL;
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    /// As in the game, a wait ends the thread of a timer, a condition or a loop over a group.
    pub fn wait(&mut self, thread: Thread, seconds: f64) {
        if self.may_wait {
            self.schedule(seconds, Job::Resume(thread, self.context.clone()));
        }
    }

    pub fn crash(&mut self, why: &str) {
        self.crash_at(self.place(), why);
    }

    pub fn crash_at(&mut self, place: String, why: &str) {
        self.spend(STEPS_PER_CRASH);
        self.has_started &= self.now_us > 0 || self.depth > 1;
        if self.crashes.len() < MAX_CRASHES_TOLD && self.crashes.insert(place.clone()) {
            self.warn(format!("{place}: a thread ended, since {why}"));
        }
    }

    pub fn stop(&mut self, why: &str) {
        if !std::mem::replace(&mut self.is_stopped, true) {
            let reason = format!("{}: the triggers were stopped, since {why}", self.place());
            self.warn(format!("{reason}. All that they could change is uncertain"));
            self.doubt_all(self.doubts.causes.len() as u32);
            self.doubts.causes.push((reason, false));
        }
    }

    /// Counts work, and says whether the script may go on.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps as u64;
        self.steps_to_audit = self.steps_to_audit.saturating_sub(steps);
        if self.steps_to_audit == 0 {
            self.audit();
        }
        !self.is_stopped
    }

    pub fn earn(&mut self, ms: u64) {
        self.steps_earned = self.steps.min(self.steps_earned + ms * STEPS_PER_MS);
        self.tick_began = (self.script.lua.as_ref().map(|_| std::time::Instant::now()), self.steps);
    }

    /// Nothing takes much memory without taking steps, so it is enough to count it now and then.
    fn audit(&mut self) {
        let of_object = |object: &Object| match object {
            Object::Trigger(trigger) => trigger.size(),
            Object::List(handles) => size_of_val(&handles[..]),
            Object::Area(rects) => size_of_val(&rects[..]),
            Object::Table(rows) => {
                rows.values().map(|row| 64 + row.values().map(Value::size).sum::<usize>()).sum()
            }
            Object::Timer(_) | Object::Logic(..) => 0,
        };
        let bytes = self.globals.iter().chain(self.properties.values()).map(Value::size);
        let bytes = bytes.chain(self.objects.values().map(|it| size_of_val(it) + of_object(it)));
        let bytes = bytes.sum::<usize>() + self.agenda.size() + 256 * self.commands.len();
        let bytes = bytes + 8 * self.doubts.objects.len();
        self.steps_to_audit = (bytes / 16).max(MAX_BYTES.saturating_sub(bytes) / 32);
        if bytes > MAX_BYTES {
            self.stop("the script is over the limit of 256 MiB");
        } else if self.steps - self.steps_earned > MAX_STEPS {
            self.stop("the script is over the limit of 300,000,000 steps at a time");
        }
    }

    pub fn new_handle(&mut self) -> Handle {
        self.handles += 1;
        FIRST_HANDLE + SIDES as Handle + self.handles
    }

    pub fn add(&mut self, object: Object) -> Handle {
        let handle = self.new_handle();
        self.objects.insert(handle, object);
        handle
    }

    pub fn give(&mut self, command: Command) {
        self.give_for(None, command);
    }

    pub fn give_for(&mut self, unit: Option<UnitId>, command: Command) {
        let mut author = self.place();
        if self.context.trigger != 0 {
            author = format!("{author}, trigger {}", self.trigger_name(self.context.trigger));
        }
        self.spend(32);
        self.commands.push((command, author.into(), unit));
    }

    pub fn warn(&mut self, text: String) {
        self.warnings.push(Note::new(self.tick, text));
    }

    /// Where the map's own code stands, as `file:line in function`.
    pub fn place(&self) -> String {
        self.place_of(self.site())
    }

    pub fn place_of(&self, (function, at): Site) -> String {
        let program = &self.script.program;
        match (&self.lua, program.lines.get(at as usize)) {
            (Some(lua), _) => lua.place((function, at)),
            (None, Some(line)) if at >= program.map_start => {
                format!(
                    "{}:{line} in {}",
                    self.script.file, program.functions[function as usize].name
                )
            }
            (None, _) => self.script.file.clone(),
        }
    }

    pub fn site(&self) -> Site {
        self.lua.as_ref().and_then(|lua| lua.site()).unwrap_or(self.site)
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        if let Some(lua) = &self.lua {
            return Some(lua.global(name)).filter(|it| matches!(it.data, Data::Code(_)));
        }
        let &function = self.script.program.function_names.get(name)?;
        Some(Data::Code(Code::Jass(function)).into())
    }

    /// A Lua script may have put a function of its own in the place of the library's.
    pub fn code_named(&self, function: u32) -> Code {
        let name = &self.script.program.functions[function as usize].name;
        match self.lua.as_ref().map(|lua| lua.global(name).data) {
            Some(Data::Code(code)) => code,
            _ => Code::Jass(function),
        }
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        let of_jass = self.script.program.global_names.get(name);
        let of_jass = of_jass.map(|&global| self.globals[global as usize].clone());
        let value = of_jass.or_else(|| Some(self.lua.as_ref()?.global(name)));
        value.filter(|it| !matches!(it.data, Data::Null | Data::Unset))
    }

    /// The map's global variables that hold a `wanted` handle. The editor's own names come first.
    pub fn names(&self, wanted: impl Fn(Handle) -> bool) -> Vec<(String, Handle)> {
        let of_jass = self.script.program.globals.iter().zip(&self.globals);
        let of_jass = of_jass.filter_map(|(global, value)| match value.data {
            Data::Handle(handle) if wanted(handle) => Some((global.name.to_string(), handle)),
            _ => None,
        });
        let mut names = self.lua.as_ref().map_or_else(|| of_jass.collect(), |it| it.names(&wanted));
        names.retain(|(name, _)| !name.starts_with("bj_"));
        names
            .sort_by_cached_key(|(name, handle)| (!name.starts_with("gg_"), *handle, name.clone()));
        names
    }
}
