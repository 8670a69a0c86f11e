//! The functions that prelude.lua builds on, the limit on a thread's steps, and Lua's errors.

use std::sync::Arc;
use std::time::Duration;

use mlua::{LuaString, Table};

use super::pattern;
use crate::triggers::jass;
use crate::triggers::state::Engine;
use crate::triggers::state::lua::Lua;
use crate::triggers::value::{Data, Site, Value};

/// In Lua's own words.
pub const OVER_MEMORY: &str = "not enough memory";
pub const OVER_STEPS: &str = "it took 30,000,000 steps without a wait";
/// The game would hang on a thread that goes on for ever.
const MAX_STEPS: usize = 30_000_000;
/// How long a tick may last beyond a microsecond for each step, which is far more than one takes.
const PATIENCE: Duration = Duration::from_secs(5);

/// Makes a table of rows of `name => |engine, arguments| body;`.
macro_rules! table {
    ($lua:ident; $($name:ident => |$e:pat_param, $($a:ident: $type:ty),*| $body:expr;)*) => {{
        let table = $lua.state.create_table()?;
        $(table.set(stringify!($name), $lua.function(|$e, ($($a,)*): ($($type,)*)| Ok($body))?)?;)*
        table
    }};
}

pub fn functions(lua: &Lua<Engine>) -> mlua::Result<Table> {
    let host = table! { lua;
        draw => |e,| e.draw();
        is_halted => |e,| e.is_stopped || e.lua().steps > MAX_STEPS;
        spend => |e, steps: f64| e.spend_in_lua((steps as usize).min(MAX_STEPS + 1))?;
        search => |e, text: LuaString, pattern: LuaString, skipped: f64, count: f64| {
            let most = (MAX_STEPS + 1).saturating_sub(e.lua().steps);
            let steps = pattern::cost(&text.as_bytes(), &pattern.as_bytes(), skipped as usize, count as usize, most);
            e.spend_in_lua(steps)?
        };
        fail => |e, why: mlua::Value| {
            let text = || why.as_string().map_or_else(|| format!("a {}", why.type_name()), LuaString::to_string_lossy);
            let (site, why) = blame(&why.as_error().cloned().unwrap_or_else(|| mlua::Error::runtime(text())));
            e.lua().fault = Some((site.or_else(|| e.lua().site()), why));
        };
        now => |e,| {
            let doubt = e.unknown(&"os".into());
            e.answer_lua(&"os".into(), Value::from(0).doubted(doubt))?
        };
        prepare => |e, text: LuaString| e.prepare(&text.as_bytes(), None)?;
        module => |e, name: String| e.script.clone().modules.get(&name).map(|(path, text)| e.prepare(text, Some(path))).transpose()?.unzip();
        get => |e, name: String, at: Option<i32>| {
            let name = Arc::from(name);
            let value = match (e.script.program.global_names.get(&name).map(|&it| &e.globals[it as usize]), at) {
                (Some(array), Some(at)) => Value::from(jass::element(array, at).0.clone()).doubted(jass::element(array, at).1),
                (Some(Value { data: Data::Array(_), .. }), None) => return Ok((mlua::Value::Nil, true)),
                (Some(value), None) => value.clone(),
                (None, _) => e.variable(&name).unwrap_or_else(|| Value::from(0).doubted(e.unknown(&name))),
            };
            (e.answer_lua(&name, value)?, false)
        };
        set => |e, name: String, new: mlua::Value, at: Option<i32>| match (e.lua().take(&new), e.script.program.global_names.get(&*name)) {
            (value, Some(&global)) => e.set_global(global, at, value),
            (_, None) => e.lua().state.globals().raw_set(name, new)?,
        };
        number => |_, it: mlua::Value| it.as_light_userdata().map_or(0, |it| it.0.addr());
        pow => |_, x: f64, y: f64| libm::pow(x, y);
    };
    let math = table! { lua;
        sin => |_, x: f64| libm::sin(x);
        cos => |_, x: f64| libm::cos(x);
        tan => |_, x: f64| libm::tan(x);
        asin => |_, x: f64| libm::asin(x);
        acos => |_, x: f64| libm::acos(x);
        atan => |_, y: f64, x: Option<f64>| libm::atan2(y, x.unwrap_or(1.0));
        exp => |_, x: f64| libm::exp(x);
        log => |_, x: f64, base: Option<f64>| match base {
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            _ => libm::log(x) / base.map_or(1.0, libm::log),
        };
    };
    host.set("math", math).map(|()| host)
}

impl Engine {
    pub fn spend_in_lua(&mut self, steps: usize) -> mlua::Result<()> {
        self.lua().steps += steps;
        self.steps_of_lua += steps as u64;
        // An operator takes one step however long its strings are, and only the time tells of that.
        let allowed = PATIENCE + Duration::from_micros(self.steps - self.tick_began.1);
        if self.tick_began.0.is_some_and(|it| it.elapsed() > allowed) {
            self.stop("a few of the script's steps took over 5 seconds");
        }
        if self.spend(steps) && self.lua().steps <= MAX_STEPS {
            return Ok(());
        }
        let (chunk, line) = self.site();
        Err(mlua::Error::runtime(format!("{chunk}:{line}: {OVER_STEPS}")))
    }
}

/// Lua starts a message with the name of the chunk, which is its number here, and the line.
pub fn blame(error: &mlua::Error) -> (Option<Site>, String) {
    let whole = match error {
        mlua::Error::CallbackError { cause, .. } => return blame(cause),
        mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
            message.clone()
        }
        mlua::Error::MemoryError(_) => OVER_MEMORY.into(),
        other => other.to_string(),
    };
    let first = whole.lines().next().unwrap_or_default();
    let [chunk, line, text] = Vec::from_iter(first.splitn(3, ':')).try_into().unwrap_or([first; 3]);
    let text = if line.parse::<u32>().is_ok() { text.trim() } else { first };
    (
        chunk.parse().ok().zip(line.parse().ok()).filter(|_| text != first),
        crate::notes::excerpt(text).into(),
    )
}
