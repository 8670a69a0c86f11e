//! Runs a Lua script in Lua 5.3, as the game does. The game's functions are the same natives and the
//! same JASS library that a JASS script calls.

pub mod flow;
mod host;
mod lexer;
pub mod outline;
mod pattern;

use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, LuaString, MultiValue, StdLib};

use self::flow::{Met, Step};
use self::host::{OVER_MEMORY, OVER_STEPS, blame};
use super::effect::Effect;
use super::jass::{self, Body, Program};
use super::natives;
use super::state::lua::{Lua, lock, with};
use super::state::objects::Thread;
use super::state::{Engine, Halt, Run};
use super::value::{ANY, Code, Data, Value};

const MAX_BYTES: usize = 256 << 20;
/// What it costs to get from Lua to a native and back.
const STEPS_PER_CALL: usize = 32;
const STEPS_PER_CHARGE: usize = 200;

/// How the names of common.j's constants start, and those of the natives that scripts rename.
const CONSTANTS: &str =
    "ALLIANCE_ GAME_ RACE_ EVENT_ UNIT_ PLAYER_ MAP_ ABILITY_ OSKEY_ FRAME ORIGIN_FRAME_";
const VERBS: &str = "Get Set Blz Add Create Destroy";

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
    program.function_names.get(name).map_or_else(
        || vec![natives::find(name).0.effect],
        |&it| program.reach_of(it, None).effects,
    )
}

fn compile(state: &mlua::Lua, text: &[u8], name: &str) -> mlua::Result<Function> {
    state.load(text).set_name(name).set_mode(mlua::chunk::ChunkMode::Text).into_function()
}

impl Engine {
    pub fn lua(&mut self) -> &mut Lua<Self> {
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
        let lua = Lua::new(state.clone(), state.create_table()?);
        let (host, slot) = (host::functions(&lua)?, lua.slot.clone());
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

    /// Outlines a chunk, and provides what it needs of the game. Gives its text and name for Lua.
    pub fn prepare(
        &mut self,
        text: &[u8],
        file: Option<&str>,
    ) -> mlua::Result<(LuaString, String)> {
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
            let starts = |list: &str| is_foreign && list.split(' ').any(|it| name.starts_with(it));
            let is_native = native.is_written || is_foreign && symbol.is_called || starts(VERBS);
            let is_known = script.program.function_names.contains_key(&name);
            if is_native || is_known || native.effect != Effect::Nothing {
                self.lua().flow.learn(at, effects_of(&script.program, &name));
            }
            if !globals.raw_get::<mlua::Value>(&*name)?.is_nil() {
                continue;
            } else if is_native {
                self.provide(name, Body::Native(native), 0, Some(run))?;
            } else if starts(CONSTANTS) {
                globals.raw_set(&*name, natives::hash(name.as_bytes()))?;
            }
        }
        if let (Some(cause), steps) = (self.doubts.latest(), self.lua().flow.reopen()) {
            self.spend(8 * steps.len());
            self.follow_in_lua(steps, cause);
        }
        Ok((self.lua().state.create_string(text)?, format!("={chunk}")))
    }

    /// `run` is its function if it is a native, and `number` its number in the program otherwise.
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
            let result = if let (Body::Native(native), Some(run)) = (&body, run) {
                let value = engine.call_with(run, native, &values, None);
                engine.halt.take().map_or(Ok(value), Err)
            } else {
                let mut thread = jass::Thread::new(&engine.script.program, number, values, None);
                let result = engine.run_jass(&mut thread);
                if let Err(Halt::Wait(seconds)) = result {
                    // An unknown, such as a sound's length, may have decided how long.
                    if let Some(cause) = thread.frames.last().and_then(|it| it.under) {
                        let site = engine.site();
                        let steps = engine
                            .lua()
                            .outline
                            .on_line(site)
                            .map(|it| Step::Rest(it, true))
                            .collect();
                        engine.follow_in_lua(steps, cause);
                    }
                    engine.wait(Thread::Jass(thread), seconds);
                }
                result
            };
            let state = engine.lua().state.clone();
            match result {
                Ok(value) => return engine.answer_lua(&own, value)?.into_lua_multi(&state),
                Err(Halt::Wait(seconds)) => {
                    engine.wait(Thread::Lua(state.current_thread(), None), seconds);
                    return (mlua::Nil, true).into_lua_multi(&state);
                }
                Err(Halt::Crash(why)) => engine.crash(&why),
                Err(Halt::Stop) => {}
            }
            mlua::Nil.into_lua_multi(&state)
        })?;
        let may_wait = ["Wait", "Sleep", "Transmission"].iter().any(|it| name.contains(it));
        if let Some((waiter, _)) = lua.wrappers.clone().filter(|_| may_wait) {
            function = self.lend(|| waiter.call(function))?;
        }
        self.lua().state.globals().raw_set(&*name, &function).map(|()| function)
    }

    /// Lua gets only the guess, so all that its line may go on to decide is doubted now.
    pub fn answer_lua(&mut self, name: &Arc<str>, value: Value) -> mlua::Result<mlua::Value> {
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
        let (outer, is_new) = (std::mem::take(&mut self.lua().steps), function.is_some());
        let result = self.lend(|| thread.resume::<mlua::Value>(function));
        let lua = self.lua();
        lua.steps = outer;
        lua.idle.extend((is_new && thread.is_finished()).then(|| thread.clone()));
        let fault = lua.fault.take().or(result.as_ref().err().map(blame));
        let value = lua.take(&result.unwrap_or_default());
        let Some((site, why)) = fault else { return Ok(value) };
        if why == OVER_MEMORY {
            self.stop("the script is over the limit of 256 MiB");
        }
        if self.is_stopped {
            return Err(Halt::Stop);
        }
        let place = self.lua().place(site.unwrap_or_default());
        self.crash_at(
            place,
            &if why == OVER_STEPS { why } else { format!("it raised an error: {why}") },
        );
        // A guess may be to blame, and then the game would have gone on from that line.
        if let (Some(cause), Some(site), lua) = (self.doubts.latest(), site, self.lua()) {
            let rest = lua.flow.rest(&lua.outline, site);
            self.follow_in_lua(rest, cause);
        }
        Ok(value)
    }
}
