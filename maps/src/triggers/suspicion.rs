//! Finds the objects and the code that doubted code could get hold of. It may run at any later time,
//! so the globals and tables that it names stay watched, and what is put there later is found too.

use std::sync::Arc;

use super::jass::{Reach, Start};
use super::state::Engine;
use super::state::objects::{ENTER_REGION, LEAVE_REGION, Object, TIMER_EXPIRED, VARIABLE_LIMIT};
use super::value::{
    ANY, AREA, Code, Data, Handle, Kinds, LIST, Site, TABLE, TIMER, TRIGGER, Value,
};

/// Beside the kinds, for code that would run for the event in hand.
pub const HERE: Kinds = ANY + 1;

impl Engine {
    /// Doubted code has this value, and may change any object of these kinds that it leads to. Code
    /// that it leads to may run, or not, at any time.
    pub fn expose(&mut self, value: &Value, kinds: Kinds, cause: u32) {
        let values =
            if let Data::Array(all) = &value.data { &all[..] } else { std::slice::from_ref(value) };
        let casts = self.script.program.casts;
        let leads = values.iter().filter_map(|it| match it.data {
            Data::Handle(_) | Data::Code(_) => Some((it.data.clone(), kinds, cause)),
            Data::Int(_) if casts => Some((Data::Handle(it.handle()), kinds, cause)),
            _ => None,
        });
        if let Some(pending) = &mut self.doubts.pending {
            return pending.extend(leads);
        }
        self.doubts.pending = Some(leads.collect());
        self.spend(values.len() / 8);
        while let Some((data, kinds, cause)) = self.doubts.pending.as_mut().and_then(Vec::pop)
            && self.spend(1)
        {
            match data {
                Data::Handle(handle) => self.expose_object(handle, kinds, cause),
                Data::Code(code) => self.suspect_code(code, kinds & HERE != 0, cause),
                _ => {}
            }
        }
        self.doubts.pending = None;
    }

    fn expose_object(&mut self, handle: Handle, kinds: Kinds, cause: u32) {
        let (kind, mut held) = match self.objects.get(&handle) {
            None => return,
            Some(Object::Logic(_, both)) => (0, both.to_vec()),
            Some(Object::Trigger(_)) => (TRIGGER, Vec::new()),
            Some(Object::Timer(_)) => (TIMER, Vec::new()),
            Some(Object::List(_)) => (LIST, Vec::new()),
            Some(Object::Area(_)) => (AREA, Vec::new()),
            Some(Object::Table(rows)) => {
                let old = self.doubts.tables.get(&handle).map(|it| it.0);
                let new = Some(old.unwrap_or(0) | kinds & ANY).filter(|&it| Some(it) != old);
                self.doubts.tables.extend(new.map(|kinds| (handle, (kinds, cause))));
                let all = new.iter().flat_map(|_| rows.values()).flat_map(|row| row.values());
                (TABLE, all.cloned().collect())
            }
        };
        // A table's order differs between systems.
        held.sort_by_key(Value::int);
        if kinds & kind != 0 && !self.doubts.objects.contains_key(&handle) {
            self.doubts.objects.insert(handle, cause);
            self.suspect_code_of(handle, cause);
        }
        self.expose(&Data::Array(held.into()).into(), kinds, cause);
    }

    /// The code that this object sets off may run, or not, at any time.
    pub fn suspect_code_of(&mut self, handle: Handle, cause: u32) {
        let listeners =
            |event, source| self.agenda.listeners.get(&(event, source)).into_iter().flatten();
        let all = match self.objects.get(&handle) {
            Some(Object::Trigger(it)) => {
                let codes = it.conditions.iter().chain(&it.actions).map(|it| &it.1);
                codes.chain(&it.filters).cloned().collect()
            }
            Some(Object::Timer(timer)) => {
                let triggers = listeners(TIMER_EXPIRED, handle).map(|it| it.trigger.into());
                triggers.chain([timer.callback.clone()]).collect()
            }
            Some(Object::Area(_)) => {
                let all = listeners(ENTER_REGION, 0).chain(listeners(LEAVE_REGION, 0));
                all.filter(|it| it.source == handle).map(|it| it.trigger.into()).collect()
            }
            _ => return,
        };
        self.expose(&Data::Array(all).into(), TRIGGER, cause);
    }

    fn suspect_code(&mut self, code: Code, is_here: bool, cause: u32) {
        match code {
            Code::Lua(function) => self.suspect_lua_function(function, cause),
            Code::Jass(function) => _ = self.suspect_ops(function, None, is_here, cause),
        }
    }

    /// For what a branch decides, or else for all that may follow. `next` is the operation after it.
    pub fn suspect_from(
        &mut self,
        (function, next): Site,
        is_branch: bool,
        locals: &mut [Value],
        cause: u32,
    ) -> Arc<Reach> {
        let reach = self.suspect_ops(function, Some((next - 1, is_branch)), true, cause);
        // Above the locals are the operands of a call that is under way.
        let named = reach.locals_read.iter().map(|&it| &locals[it as usize]);
        named
            .chain(locals.iter().skip(reach.local_count).filter(|_| !is_branch))
            .for_each(|it| self.expose(it, reach.kinds, cause));
        reach.locals_set.iter().for_each(|&it| _ = locals[it as usize].doubt.get_or_insert(cause));
        reach
    }

    fn suspect_ops(&mut self, function: u32, from: Start, is_here: bool, cause: u32) -> Arc<Reach> {
        let reach = self.doubts.reaches.get(&(function, from)).cloned().unwrap_or_else(|| {
            let reach = Arc::new(self.script.program.reach_of(function, from));
            self.doubts.reaches.insert((function, from), reach.clone());
            self.spend(reach.cost / 8);
            reach.effects.iter().for_each(|&effect| self.doubt_effect(effect, cause));
            reach.globals_set.iter().for_each(|&it| self.watch_set(it, cause));
            reach.globals_read.iter().for_each(|&it| self.watch_read(it, reach.kinds, cause));
            reach
        });
        if is_here && reach.names_its_cause {
            let own = [self.context.trigger, self.context.source];
            own.into_iter().for_each(|it| self.expose(&it.into(), reach.kinds, cause));
        }
        let runs_others = reach.effects.iter().any(|it| it.may_fire());
        self.settle(Some(&*reach).filter(|_| !runs_others));
        reach
    }

    /// Doubted code may write this global.
    pub fn watch_set(&mut self, global: u32, cause: u32) {
        self.globals[global as usize].doubt.get_or_insert(cause);
        if self.doubts.watches[global as usize].set_by.replace(cause).is_none()
            && self.agenda.listeners.contains_key(&(VARIABLE_LIMIT, global))
        {
            self.suspect_listeners(|engine, event, source| engine.doubts.behind(event, source));
        }
    }

    /// Doubted code may change the objects of these kinds that this global leads to.
    pub fn watch_read(&mut self, global: u32, kinds: Kinds, cause: u32) {
        let watch = &mut self.doubts.watches[global as usize].read_by;
        if watch.is_none_or(|(old, _)| kinds & !old != 0) {
            *watch = Some((kinds | watch.map_or(0, |it| it.0), cause));
            self.expose(&self.globals[global as usize].clone(), kinds, cause);
        }
    }

    /// A global that a thread has written is its own until other code may have run.
    #[inline(always)]
    pub fn note_write(&mut self, global: u32) {
        let watch = &mut self.doubts.watches[global as usize];
        if watch.read_by.is_some() && !std::mem::replace(&mut watch.is_written, true) {
            self.doubts.written.push(global);
        }
    }

    /// Doubted code may have run since the thread's writes: this code, or else any.
    pub fn settle(&mut self, only: Option<&Reach>) {
        for global in self.doubts.written.clone() {
            let has = |list: fn(&Reach) -> &Vec<u32>| {
                only.is_none_or(|it| list(it).binary_search(&global).is_ok())
            };
            let (watch, value) =
                (&mut self.doubts.watches[global as usize], &mut self.globals[global as usize]);
            value.doubt = value.doubt.or(watch.set_by.filter(|_| has(|it| &it.globals_set)));
            watch.is_written &= only.is_some();
            if let Some((kinds, cause)) = watch.read_by.filter(|_| has(|it| &it.globals_read)) {
                let value = value.clone();
                self.expose(&value, kinds, cause);
            }
        }
        self.doubts.written.retain(|_| only.is_some());
    }
}
