//! A Lua state, and how values pass between it and the natives.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use mlua::{FromLuaMulti, Function, IntoLuaMulti, LightUserData, Table};

use crate::triggers::lua::flow::Flow;
use crate::triggers::lua::outline::Outline;
use crate::triggers::value::{Code, Data, Handle, Site, Value};
pub use daystep_replay::sync::lock;

pub struct Lua<E> {
    pub state: mlua::Lua,
    /// Holds the engine while Lua runs, for the natives that Lua calls.
    pub slot: Arc<Mutex<Option<Box<E>>>>,
    /// Empty engines, to leave in its place meanwhile.
    pub spares: Vec<Box<E>>,
    /// Each function that the script has handed to a native, by number, and the number of each.
    /// Those of the JASS library have the complements of their numbers there.
    pub codes: Table,
    /// One gives a function of the game the means to wait. The other makes a thread's body.
    pub wrappers: Option<(Function, Function)>,
    /// Threads that have ended, to be used again.
    pub idle: Vec<mlua::Thread>,
    /// The error that is ending the thread, and where.
    pub fault: Option<(Option<Site>, String)>,
    pub chunks: Vec<String>,
    pub outline: Outline,
    pub flow: Flow,
    /// How many of the outline's symbols have been given what the game has by their names.
    pub provided: usize,
    /// The calls whose uncertain answers have been followed.
    pub followed: rustc_hash::FxHashSet<(Site, Arc<str>)>,
    /// Those of the thread that is running.
    pub steps: usize,
}

impl<E: Send + 'static> Lua<E> {
    pub fn new(state: mlua::Lua, codes: Table) -> Self {
        let (slot, spares, wrappers, idle, fault, chunks, outline, flow, provided, followed, steps) =
            Default::default();
        Self {
            state,
            slot,
            spares,
            codes,
            wrappers,
            idle,
            fault,
            chunks,
            outline,
            flow,
            provided,
            followed,
            steps,
        }
    }

    pub fn site(&self) -> Option<Site> {
        let at = |it: &mlua::debug::Debug| {
            let line = it.current_line()? as u32;
            Some((it.source().source?.strip_prefix('=')?.parse().ok()?, line))
        };
        (0..).map_while(|level| self.state.inspect_stack(level, at)).flatten().next()
    }

    pub fn place(&self, site: Site) -> String {
        let function = self.outline.function_at(site).map(|name| format!(" in {name}"));
        let file = self.chunks.get(site.0 as usize).map_or("", String::as_str);
        if site.1 == 0 {
            file.into()
        } else {
            format!("{file}:{}{}", site.1, function.unwrap_or_default())
        }
    }

    pub fn global(&self, name: &str) -> Value {
        self.take(&self.state.globals().raw_get(name).unwrap_or_default())
    }

    pub fn names(&self, wanted: &dyn Fn(Handle) -> bool) -> Vec<(String, Handle)> {
        let (globals, assigned) = (
            self.state.globals(),
            self.outline.symbols.iter().filter(|it| it.is_global && it.is_assigned),
        );
        let held = assigned.filter_map(|symbol| {
            let handle =
                globals.raw_get::<mlua::Value>(&*symbol.name).ok()?.as_light_userdata()?.0.addr()
                    as Handle;
            wanted(handle).then(|| (symbol.name.clone(), handle))
        });
        held.collect()
    }

    pub fn take(&self, value: &mlua::Value) -> Value {
        match value {
            mlua::Value::Boolean(on) => (*on).into(),
            mlua::Value::Integer(number) => (*number as i32).into(),
            mlua::Value::Number(number) => (*number as f32).into(),
            mlua::Value::String(text) => (*text.as_bytes()).into(),
            mlua::Value::LightUserData(handle) => (handle.0.addr() as Handle).into(),
            mlua::Value::Function(function) => {
                let known = self.codes.raw_get::<Option<i32>>(function).ok().flatten();
                let number =
                    known.unwrap_or_else(|| self.number(function, self.codes.raw_len() as i32 + 1));
                Data::Code(if number < 0 {
                    Code::Jass(!number as u32)
                } else {
                    Code::Lua(number as u32)
                })
                .into()
            }
            _ => Value::NULL,
        }
    }

    /// Gives 0 if there is no memory for it.
    pub fn number(&self, function: &Function, number: i32) -> i32 {
        self.codes
            .raw_set(number, function)
            .and(self.codes.raw_set(function, number))
            .map_or(0, |()| number)
    }

    pub fn hand(&self, value: &Value) -> mlua::Result<mlua::Value> {
        Ok(match &value.data {
            Data::Bool(on) => mlua::Value::Boolean(*on),
            Data::Int(number) => mlua::Value::Integer((*number).into()),
            Data::Real(number) => mlua::Value::Number((*number).into()),
            Data::Text(text) => mlua::Value::String(self.state.create_string(text)?),
            Data::Handle(handle) => mlua::Value::LightUserData(LightUserData(
                std::ptr::without_provenance_mut::<c_void>(*handle as usize),
            )),
            Data::Code(Code::Lua(number)) => self.codes.raw_get(*number)?,
            Data::Code(Code::Jass(_)) => self.codes.raw_get(value.int())?,
            _ => mlua::Value::Nil,
        })
    }

    /// A Lua function that works with the engine.
    pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        work: impl Fn(&mut E, A) -> mlua::Result<R> + Send + 'static,
    ) -> mlua::Result<Function> {
        let slot = self.slot.clone();
        self.state
            .create_function(move |_, arguments| with(&slot, |engine| work(engine, arguments)))
    }
}

pub fn with<E, R>(
    slot: &Mutex<Option<Box<E>>>,
    work: impl FnOnce(&mut E) -> mlua::Result<R>,
) -> mlua::Result<R> {
    let mut engine = lock(slot).take().ok_or_else(|| mlua::Error::runtime("the game is busy"))?;
    let result = work(&mut engine);
    *lock(slot) = Some(engine);
    result
}
