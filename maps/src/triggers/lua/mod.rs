//! Runs a Lua script in Lua 5.3, as the game does. The game's functions are the same natives and the
//! same JASS library that a JASS script calls.

pub mod flow;
mod lexer;
pub mod outline;
mod pattern;

use std::sync::Arc;
use std::time::Duration;

use mlua::{Function, IntoLuaMulti, LuaString, MultiValue, StdLib};

use self::flow::{Met, Step};
use super::effect::Effect;
use super::jass::{self, Body, Program};
use super::natives;
use super::state::lua::{Lua, lock, with};
use super::state::objects::Thread;
use super::state::{Engine, Halt, Run};
use super::value::{ANY, Code, Data, Site, Value};

const MAX_BYTES: usize = 256 << 20;
const OVER_MEMORY: &str = "the script is over the limit of 256 MiB";
/// The game would hang on a thread that goes on for ever.
const MAX_STEPS: usize = 30_000_000;
/// What it costs to get from Lua to a native and back.
const STEPS_PER_CALL: usize = 32;
const STEPS_PER_CHARGE: usize = 200;
/// How long a tick may last beyond a microsecond for each step, which is far more than one takes.
const PATIENCE: Duration = Duration::from_secs(5);

/// The starts of the names of common.j's constants that are not in our library.
const CONSTANTS: [&str; 11] = [
    "ALLIANCE_",
    "GAME_",
    "RACE_",
    "EVENT_",
    "UNIT_",
    "PLAYER_",
    "MAP_",
    "ABILITY_",
    "OSKEY_",
    "FRAME",
    "ORIGIN_FRAME_",
];

/// Says what is wrong with the syntax, if anything is.
pub fn check(text: &[u8]) -> Result<(), crate::notes::Remark> {
    let state = mlua::Lua::new_with(StdLib::NONE, Default::default());
    let Err(error) = state.and_then(|it| compile(&it, text, "=0")) else { return Ok(()) };
    let (site, text) = blame(&error);
    Err(crate::notes::Remark { line: site.map(|it| it.1 as usize), text })
}

/// The names that `text` gives to `require`.
pub fn required(text: &[u8]) -> Vec<String> {
    let tokens = lexer::tokens(text);
    let calls = tokens.windows(3).filter(|it| it[0].text == "require");
    let names = calls
        .filter_map(|it| it[1 + usize::from(it[1].text == "(")].text.strip_prefix(['"', '\'']));
    names.map(|name| name.trim_end_matches(['"', '\'']).into()).collect()
}

/// What all the game's functions that these texts name could change.
pub fn effects(program: &Program, texts: &[&[u8]]) -> Vec<Effect> {
    // A name in a string counts too, since a bundler may keep whole modules in strings.
    let words =
        texts.iter().flat_map(|text| text.split(|&it| !it.is_ascii_alphanumeric() && it != b'_'));
    let words =
        std::collections::BTreeSet::from_iter(words.filter_map(|it| str::from_utf8(it).ok()));
    words.into_iter().flat_map(|name| effects_of(program, name)).collect()
}

pub fn effects_of(program: &Program, name: &str) -> Vec<Effect> {
    program
        .function_names
        .get(name)
        .map_or_else(|| vec![natives::find(name).0.effect], |&it| program.effects(it))
}

fn compile(state: &mlua::Lua, text: &[u8], name: &str) -> mlua::Result<Function> {
    state.load(text).set_name(name).set_mode(mlua::chunk::ChunkMode::Text).into_function()
}

/// Lua starts a message with the name of the chunk, which is its number here, and the line.
fn blame(error: &mlua::Error) -> (Option<Site>, String) {
    let whole = match error {
        mlua::Error::CallbackError { cause, .. } => return blame(cause),
        mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
            message.clone()
        }
        mlua::Error::MemoryError(_) => OVER_MEMORY.into(),
        other => other.to_string(),
    };
    let placed = |line: &'_ str| {
        let mut parts = line.trim().splitn(3, ':');
        let site = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some((site, parts.next()?.trim().to_owned()))
    };
    let first = whole.lines().next().unwrap_or_default();
    let ours = first.strip_prefix("daystep:").and_then(|it| it.split_once(": "));
    let text = placed(first).map_or_else(|| ours.map_or(first, |it| it.1).into(), |it| it.1);
    (whole.lines().find_map(placed).map(|it| it.0), crate::notes::excerpt(&text).into())
}

impl Engine {
    fn lua(&mut self) -> &mut Lua<Self> {
        self.lua.as_mut().expect("only a Lua script has Lua's code")
    }

    fn lend<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let (slot, mut spare) =
            (self.lua().slot.clone(), self.lua().spares.pop().unwrap_or_default());
        std::mem::swap(self, &mut spare);
        *lock(&slot) = Some(spare);
        let result = work();
        let mut spare = lock(&slot).take().expect("each native puts the engine back");
        std::mem::swap(self, &mut spare);
        self.lua().spares.push(spare);
        result
    }

    pub fn start_lua(&mut self) {
        let script = self.script.clone();
        let top = self.open_lua().and_then(|()| {
            let text = script.lua.as_deref().unwrap_or_default();
            let (text, name) = self.prepare(text, Some(&script.file))?;
            let top = compile(&self.lua().state, &text.as_bytes(), &name)?;
            Ok(self.lua().take(&mlua::Value::Function(top)))
        });
        match top {
            Ok(top) => drop(self.run(&top, true)),
            Err(error) => self.stop(&blame(&error).1),
        }
    }

    fn open_lua(&mut self) -> mlua::Result<()> {
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        let state = mlua::Lua::new_with(libraries, Default::default())?;
        let (codes, host, math) =
            (state.create_table()?, state.create_table()?, state.create_table()?);
        let lua = Lua::<Self>::new(state.clone(), codes);
        let unary = [
            ("sin", libm::sin as fn(f64) -> f64),
            ("cos", libm::cos),
            ("tan", libm::tan),
            ("asin", libm::asin),
            ("acos", libm::acos),
            ("exp", libm::exp),
        ];
        for (name, function) in unary {
            math.set(name, state.create_function(move |_, x| Ok(function(x)))?)?;
        }
        math.set(
            "atan",
            state.create_function(|_, (y, x): (_, Option<_>)| {
                Ok(libm::atan2(y, x.unwrap_or(1.0)))
            })?,
        )?;
        math.set(
            "log",
            state.create_function(|_, (x, base): (_, Option<f64>)| {
                Ok(match base {
                    Some(2.0) => libm::log2(x),
                    Some(10.0) => libm::log10(x),
                    _ => libm::log(x) / base.map_or(1.0, libm::log),
                })
            })?,
        )?;
        host.set("math", math)?;
        host.set(
            "fail",
            lua.function(|engine, why: mlua::Value| {
                let (site, why) = match why {
                    mlua::Value::Error(error) => blame(&error),
                    mlua::Value::String(text) => {
                        blame(&mlua::Error::runtime(text.to_string_lossy()))
                    }
                    other => (None, format!("a {}", other.type_name())),
                };
                engine.lua().fault = Some((site.or_else(|| engine.lua().site()), why));
                Ok(())
            })?,
        )?;
        host.set("pow", state.create_function(|_, (x, y)| Ok(libm::pow(x, y)))?)?;
        host.set(
            "search",
            state.create_function(
                |lua,
                 (text, pattern, at, count): (
                    mlua::Value,
                    mlua::Value,
                    Option<i64>,
                    Option<i64>,
                )| {
                    let (Some(text), Some(pattern)) =
                        (lua.coerce_string(text)?, lua.coerce_string(pattern)?)
                    else {
                        return Ok(0);
                    };
                    let (text, at) = (text.as_bytes(), at.unwrap_or(1));
                    let at = if at < 0 { at + text.len() as i64 } else { at - 1 }.max(0) as usize;
                    let count = count.and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX);
                    Ok(pattern::cost(&text, &pattern.as_bytes(), at, count, 4 * MAX_STEPS + 4) / 4)
                },
            )?,
        )?;
        host.set(
            "spend",
            lua.function(|engine, steps: f64| {
                engine.spend_in_lua((steps as usize).min(MAX_STEPS + 1))
            })?,
        )?;
        host.set(
            "number",
            state.create_function(|_, it: mlua::Value| {
                Ok(it.as_light_userdata().map_or(0, |it| it.0.addr()))
            })?,
        )?;
        host.set("draw", lua.function(|engine, ()| Ok(engine.draw()))?)?;
        host.set(
            "now",
            lua.function(|engine, ()| {
                let doubt = engine.unknown(&"os".into());
                engine.answer_lua(&"os".into(), Value::from(0).doubted(doubt))
            })?,
        )?;
        host.set(
            "is_halted",
            lua.function(|engine, ()| Ok(engine.is_stopped || engine.lua().steps > MAX_STEPS))?,
        )?;
        host.set(
            "prepare",
            lua.function(|engine, text: LuaString| engine.prepare(&text.as_bytes(), None))?,
        )?;
        host.set(
            "module",
            lua.function(|engine, name: String| {
                let script = engine.script.clone();
                let found = script.modules.get(&name);
                Ok(found.map(|(path, text)| engine.prepare(text, Some(path))).transpose()?.unzip())
            })?,
        )?;
        host.set(
            "get",
            lua.function(|engine, (name, at): (String, Option<i32>)| {
                let name = Arc::from(name);
                let global = engine
                    .script
                    .program
                    .global_names
                    .get(&name)
                    .map(|&it| &engine.globals[it as usize]);
                let value = match (global, at) {
                    (Some(array), Some(at)) => {
                        let (data, doubt) = jass::element(array, at);
                        Value { data: data.clone(), doubt }
                    }
                    (Some(Value { data: Data::Array(_), .. }), None) => {
                        return Ok((mlua::Value::Nil, true));
                    }
                    (Some(value), None) => value.clone(),
                    (None, _) => match engine.lua().global(&name) {
                        Value { data: Data::Null, .. } => {
                            Value::from(0).doubted(engine.unknown(&name))
                        }
                        own => own,
                    },
                };
                Ok((engine.answer_lua(&name, value)?, false))
            })?,
        )?;
        host.set(
            "set",
            lua.function(|engine, (name, new, at): (String, mlua::Value, Option<i32>)| {
                let value = engine.lua().take(&new);
                match engine.script.program.global_names.get(&*name) {
                    Some(&global) => engine.set_global(global, at, value),
                    None => engine.lua().state.globals().raw_set(name, new)?,
                }
                Ok(())
            })?,
        )?;
        let slot = lua.slot.clone();
        self.lua = Some(Box::new(lua));
        self.lua().wrappers =
            Some(state.load(include_str!("prelude.lua")).set_name("=daystep").call(host)?);

        let script = self.script.clone();
        for (name, &global) in
            script.program.global_names.iter().filter(|it| !it.0.starts_with("bj_"))
        {
            let value = self.globals[global as usize].clone();
            state.globals().raw_set(&**name, self.lua().hand(&value)?)?;
        }
        for (name, &function) in &script.program.function_names {
            let body = script.program.functions[function as usize].body.clone();
            let provided =
                self.provide(name.clone(), body, function, self.runs[function as usize])?;
            self.lua().number(&provided, !function.cast_signed());
        }
        state.set_memory_limit(MAX_BYTES)?;
        let often = mlua::HookTriggers::new().every_nth_instruction(STEPS_PER_CHARGE as u32);
        state.set_global_hook(often, move |_, _| {
            with(&slot, |engine| {
                engine.spend_in_lua(STEPS_PER_CHARGE).map(|()| mlua::VmState::Continue)
            })
        })
    }

    fn spend_in_lua(&mut self, steps: usize) -> mlua::Result<()> {
        self.lua().steps += steps;
        // An operator takes one step however long its strings are, and only the time tells of that.
        let allowed = PATIENCE + Duration::from_micros(self.steps - self.tick_began.1);
        if self.tick_began.0.is_some_and(|it| it.elapsed() > allowed) {
            self.stop("a few of the script's steps took over 5 seconds");
        }
        if self.spend(steps) && self.lua().steps <= MAX_STEPS {
            return Ok(());
        }
        let (chunk, line) = self.site();
        Err(mlua::Error::runtime(format!(
            "{chunk}:{line}: it took 30,000,000 steps without a wait"
        )))
    }

    /// Outlines a chunk, and provides what it needs of the game. Gives its text and name for Lua.
    fn prepare(&mut self, text: &[u8], file: Option<&str>) -> mlua::Result<(LuaString, String)> {
        self.spend(text.len());
        let file = file.map_or_else(|| format!("a chunk from {}, line", self.place()), Into::into);
        let (script, has_library, lua) = (self.script.clone(), self.script.has_library, self.lua());
        let chunk = lua.chunks.len() as u32;
        lua.chunks.push(file);
        let (text, globals) = (lua.outline.add(chunk, text), lua.state.globals());
        for at in std::mem::replace(&mut lua.provided, lua.outline.symbols.len())..lua.provided {
            let symbol = &self.lua().outline.symbols[at];
            let name = Arc::<str>::from(&*symbol.name);
            if !symbol.is_global || !name.starts_with(char::is_uppercase) {
                continue;
            }
            // Without the game's library, what the script calls and never defines must be the game's.
            let (is_foreign, (native, run)) =
                (!has_library && !symbol.is_assigned, natives::find(&name));
            let (is_native, effect) =
                (native.is_written || is_foreign && symbol.is_called, native.effect);
            if is_native
                || effect != Effect::Nothing
                || script.program.function_names.contains_key(&name)
            {
                self.lua().flow.learn(at, effects_of(&script.program, &name));
            }
            if !globals.raw_get::<mlua::Value>(&*name)?.is_nil() {
                continue;
            } else if is_native {
                self.provide(name, Body::Native(native), 0, Some(run))?;
            } else if is_foreign && CONSTANTS.iter().any(|start| name.starts_with(start)) {
                globals.raw_set(&*name, natives::hash(name.as_bytes()))?;
            }
        }
        if let (Some(cause), steps) = (self.doubts.latest(), self.lua().flow.reopen()) {
            self.spend(8 * steps.len());
            self.follow_in_lua(steps, cause);
        }
        Ok((self.lua().state.create_string(text)?, format!("={chunk}")))
    }

    fn provide(
        &mut self,
        name: Arc<str>,
        body: Body,
        number: u32,
        run: Option<Run>,
    ) -> mlua::Result<Function> {
        let (lua, own) = (self.lua(), name.clone());
        let mut function = lua.function(move |engine, arguments: MultiValue| {
            engine.spend(STEPS_PER_CALL);
            let values = Vec::from_iter(arguments.iter().map(|it| engine.lua().take(it)));
            let (value, seconds) = engine.call_from_lua(&body, number, run, values);
            let value = engine.answer_lua(&own, value)?;
            if let Some(seconds) = seconds {
                let thread = engine.lua().state.current_thread();
                engine.wait(Thread::Lua(thread, None), seconds);
                return (value, true).into_lua_multi(&engine.lua().state);
            }
            value.into_lua_multi(&engine.lua().state)
        })?;
        if let Some((waiter, _)) = lua
            .wrappers
            .as_ref()
            .filter(|_| ["Wait", "Sleep", "Transmission"].iter().any(|it| name.contains(it)))
        {
            let waiter = waiter.clone();
            function = self.lend(|| waiter.call(function))?;
        }
        self.lua().state.globals().raw_set(&*name, &function).map(|()| function)
    }

    /// Gives the answer, and how long the caller must then wait.
    fn call_from_lua(
        &mut self,
        body: &Body,
        function: u32,
        run: Option<Run>,
        values: Vec<Value>,
    ) -> (Value, Option<f64>) {
        let result = match (body, run) {
            (Body::Native(native), Some(run)) => {
                let value = self.call_with(run, native, &values, None);
                self.halt.take().map_or(Ok(value), Err)
            }
            _ => {
                let mut thread = jass::Thread::new(&self.script.program, function, values, None);
                let result = self.run_jass(&mut thread);
                if let Err(Halt::Wait(seconds)) = result {
                    self.wait(Thread::Jass(thread), seconds);
                }
                result
            }
        };
        match result {
            Ok(value) => (value, None),
            Err(Halt::Wait(seconds)) => (Value::NULL, Some(seconds)),
            Err(Halt::Crash(why)) => {
                self.crash(&why);
                (Value::NULL, None)
            }
            Err(Halt::Stop) => (Value::NULL, None),
        }
    }

    /// Lua gets only the guess, so all that its line may go on to decide is doubted now.
    fn answer_lua(&mut self, name: &Arc<str>, value: Value) -> mlua::Result<mlua::Value> {
        if let Some(cause) = value.doubt {
            let (site, lua) = (self.site(), self.lua());
            if lua.followed.insert((site, name.clone())) {
                let users = lua.outline.users(site, name);
                self.follow_in_lua(users, cause);
            }
        }
        self.lua().hand(&value)
    }

    pub fn suspect_lua_function(&mut self, number: u32, cause: u32) {
        let lua = self.lua();
        let Ok(info) = lua.codes.raw_get::<Function>(number).map(|it| it.info()) else { return };
        let chunk = info.source.and_then(|it| it.strip_prefix('=')?.parse().ok());
        let Some(site) = chunk.zip(info.line_defined.map(|line| line as u32)) else {
            // It is one of Lua's own, or of the game's without its library, and may call anything.
            return self.doubt_effect(Effect::Runs, cause);
        };
        if lua.followed.insert((site, "function".into())) {
            let bodies = lua.outline.bodies(site);
            self.follow_in_lua(bodies, cause);
        }
    }

    fn follow_in_lua(&mut self, steps: Vec<Step>, cause: u32) {
        let (script, lua) = (self.script.clone(), self.lua());
        let Program { function_names, global_names, .. } = &script.program;
        for met in lua.flow.follow(&lua.outline, steps) {
            match met {
                Met::Globals => self.doubt_effect(Effect::Runs, cause),
                Met::Called(name) => match function_names.get(&*name) {
                    Some(&function) => {
                        self.expose(&Data::Code(Code::Jass(function)).into(), 0, cause)
                    }
                    None => self.doubt_effect(natives::find(&name).0.effect, cause),
                },
                Met::Tainted(name) => {
                    global_names.get(&*name).into_iter().for_each(|&it| self.watch_set(it, cause))
                }
                // Each `GetLast…` of the library gives one of its `bj_last…`.
                Met::Used(name) => {
                    let name =
                        name.replace("GetLast", "bj_last").replace("CreatedTimer", "StartedTimer");
                    let global = global_names.get(name.trim_end_matches("BJ"));
                    global.into_iter().for_each(|&it| self.watch_read(it, ANY, cause));
                }
            }
        }
    }

    pub fn lua_thread(&mut self, number: u32) -> Option<Thread> {
        let lua = self.lua();
        let (body, idle) = (lua.wrappers.as_ref()?.1.clone(), lua.idle.pop());
        let thread = idle
            .filter(|it| it.reset(body.clone()).is_ok())
            .or_else(|| lua.state.create_thread(body).ok())?;
        Some(Thread::Lua(thread, lua.codes.raw_get(number).ok()?))
    }

    /// A thread that waits has been put on the agenda by the time that it yields.
    pub fn run_lua(
        &mut self,
        thread: &mlua::Thread,
        function: Option<Function>,
    ) -> Result<Value, Halt> {
        let outer = std::mem::take(&mut self.lua().steps);
        let result = self.lend(|| thread.resume::<(mlua::Value, mlua::Value)>(function));
        let (is_stopped, lua) = (self.is_stopped, self.lua());
        lua.steps = outer;
        let has_ended = thread.is_finished();
        lua.idle.extend(has_ended.then(|| thread.clone()));
        let (site, why) = match (result, lua.fault.take()) {
            (Ok((mlua::Value::Boolean(true), value)), _) if has_ended => {
                return Ok(lua.take(&value));
            }
            (Ok(_), _) if !has_ended => return Ok(Value::NULL),
            _ if is_stopped => return Err(Halt::Stop),
            (_, Some(fault)) => fault,
            (Err(error), _) => blame(&error),
            // Lua calls no handler for this error.
            (Ok(_), None) => (None, OVER_MEMORY.into()),
        };
        if why == OVER_MEMORY {
            self.stop(&why);
            return Err(Halt::Stop);
        }
        let place = self.lua().place(site.unwrap_or_default());
        self.crash_at(place, &format!("of an error: {why}"));
        // A guess may be to blame, and then the game would have gone on from that line.
        let lua = self.lua();
        let rest = site.map(|site| lua.flow.rest(&lua.outline, site)).unwrap_or_default();
        if let Some(cause) = self.doubts.latest().filter(|_| !rest.is_empty()) {
            self.follow_in_lua(rest, cause);
        }
        Ok(Value::NULL)
    }
}
