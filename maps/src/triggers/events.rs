//! Triggers and timers, and the events that set them off.

use daystep_sim::{Command, Event};

use super::jass::compare;
use super::state::Engine;
use super::state::objects::*;
use super::value::{Data, Handle, Value, player};

/// The game's timers are finer, but one that restarts itself at 0 must let time pass.
const SHORTEST_S: f64 = 0.001;

impl Engine {
    pub fn schedule(&mut self, seconds: f64, job: Job) -> Due {
        self.agenda.count += 1;
        let due = (self.now_us.saturating_add((seconds * 1e6).round() as u64), self.agenda.count);
        self.agenda.jobs.insert(due, job);
        due
    }

    /// Does all that falls due up to this time.
    pub fn advance(&mut self, until_us: u64) {
        while !self.is_stopped
            && let Some(first) = self.agenda.jobs.first_entry().filter(|it| it.key().0 <= until_us)
        {
            let ((at_us, _), job) = first.remove_entry();
            (self.now_us, self.taint, self.context) = (at_us, None, Context::default());
            self.spend(16);
            match job {
                Job::Expire(timer) => self.expire(timer),
                Job::Fire(context, period) => {
                    if let Some(seconds) =
                        period.filter(|_| self.trigger(context.trigger).is_some())
                    {
                        self.schedule(seconds.max(SHORTEST_S), Job::Fire(context.clone(), period));
                    }
                    self.fire(context);
                }
                Job::Resume(thread, context) => {
                    self.context = context;
                    self.resume(thread, true);
                }
                Job::Kill(unit) => self.kill(unit),
                Job::Decay(unit) => self.decay(unit),
            }
        }
        (self.now_us, self.taint, self.context) = (until_us, None, Context::default());
    }

    pub fn timer(&mut self, handle: Handle) -> Option<&mut Timer> {
        if let Object::Timer(timer) = self.objects.get_mut(&handle)? { Some(timer) } else { None }
    }

    pub fn trigger(&mut self, handle: Handle) -> Option<&mut Trigger> {
        if let Object::Trigger(it) = self.objects.get_mut(&handle)? { Some(it) } else { None }
    }

    /// Has a timer expire after `seconds`, or with `None` pauses it.
    pub fn set_timer(&mut self, handle: Handle, seconds: Option<f64>) -> Option<()> {
        let old = self.timer(handle)?.due;
        old.and_then(|due| self.agenda.jobs.remove(&due));
        let due = seconds.map(|it| self.schedule(it.max(SHORTEST_S), Job::Expire(handle)));
        let left_us = old.map(|(at_us, _)| at_us - self.now_us);
        let timer = self.timer(handle)?;
        (timer.due, timer.left_us) = (due, left_us.unwrap_or(timer.left_us));
        Some(())
    }

    fn expire(&mut self, handle: Handle) {
        let Some(timer) = self.timer(handle) else { return };
        let (callback, again) = (timer.callback.clone(), timer.repeats.then_some(timer.seconds));
        self.set_timer(handle, again);
        self.context = Context { event: TIMER_EXPIRED, source: handle, ..Context::default() };
        self.taint = self.doubt_of(&handle.into());
        self.run(&callback, false);
        self.announce(handle, self.context.clone());
    }

    /// Runs a trigger that is enabled, if its conditions hold.
    pub fn fire(&mut self, context: Context) {
        let (trigger, taint) = (context.trigger, self.taint);
        if self.trigger(trigger).is_none_or(|it| it.is_disabled) {
            return;
        }
        let outer = std::mem::replace(&mut self.context, context);
        let verdict = self.evaluate(trigger);
        self.follow(trigger, &verdict);
        if verdict.is_true() {
            self.execute(trigger);
        }
        (self.context, self.taint) = (outer, taint);
    }

    /// What comes next depends on `verdict`, and so does whether `trigger` runs at all.
    fn follow(&mut self, trigger: Handle, verdict: &Value) {
        self.taint = self.taint.or(verdict.doubt);
        if let Some(cause) = verdict.doubt {
            self.suspect_code_of(trigger, cause);
        }
    }

    /// The game runs every condition, even after one that fails.
    pub fn evaluate(&mut self, trigger: Handle) -> Value {
        self.run_all(trigger, false, |it| {
            it.evaluations += 1;
            it.conditions.clone()
        })
    }

    pub fn execute(&mut self, trigger: Handle) {
        self.run_all(trigger, true, |it| {
            it.executions += 1;
            it.actions.clone()
        });
    }

    fn run_all(
        &mut self,
        trigger: Handle,
        may_wait: bool,
        list: fn(&mut Trigger) -> Vec<(Handle, Value)>,
    ) -> Value {
        let Some(list) = self.trigger(trigger).map(list) else { return false.into() };
        self.taint = self.taint.or(self.doubt_of(&trigger.into()));
        // A guess may never end a recursion that the truth would. Its effects are in doubt already.
        if self.taint.is_some() && self.agenda.running.contains(&trigger) {
            return false.into();
        }
        self.agenda.running.push(trigger);
        let outer = std::mem::replace(&mut self.context.trigger, trigger);
        let all = list.iter().fold(Value::from(true), |all, (_, code)| {
            let one = self.run(code, may_wait);
            Value::from(all.is_true() && one.is_true()).doubted(all.doubt.or(one.doubt))
        });
        self.context.trigger = outer;
        self.agenda.running.pop();
        all
    }

    pub fn listen(&mut self, event: i32, source: Handle, listener: Listener) -> Handle {
        self.taint = self.taint.or(self.doubts.behind(event, source));
        let filter = Some(listener.filter.clone()).filter(Value::is_true);
        self.trigger(listener.trigger).into_iter().for_each(|it| it.filters.extend(filter.clone()));
        self.agenda.borders.take_if(|_| matches!(event, ENTER_REGION | LEAVE_REGION));
        self.agenda.listeners.entry((event, source)).or_default().push(listener);
        self.new_handle()
    }

    /// Those that are wanted, and whose triggers still exist.
    pub fn listeners(
        &mut self,
        event: i32,
        source: Handle,
        wanted: impl Fn(&Listener) -> bool,
    ) -> Vec<Listener> {
        let Some(all) = self.agenda.listeners.get_mut(&(event, source)) else { return Vec::new() };
        all.retain(|listener| !wanted(listener) || self.objects.contains_key(&listener.trigger));
        let (count, found) =
            (all.len(), Vec::from_iter(all.iter().filter(|it| wanted(it)).cloned()));
        self.spend(found.len() + count / 8);
        found
    }

    /// Fires the triggers that wait for this event from this source.
    pub fn announce(&mut self, source: Handle, context: Context) {
        for listener in self.listeners(context.event, source, |_| true) {
            let mut context = Context { trigger: listener.trigger, ..context.clone() };
            let (said, wanted) = (context.texts[0].text(), listener.filter.text());
            let (said, wanted) = (said.to_ascii_lowercase(), wanted.to_ascii_lowercase());
            match context.event {
                CHAT if said != wanted && (listener.op != 0 || !said.contains(&wanted)) => continue,
                CHAT => context.texts[1] = listener.filter.clone(),
                SYNC_DATA if context.texts[1].bytes() != listener.filter.bytes() => continue,
                _ => {}
            }
            let taint = self.taint;
            if self.passes(&listener, &context) {
                self.fire(context);
            }
            self.taint = taint;
        }
    }

    pub fn passes(&mut self, listener: &Listener, context: &Context) -> bool {
        let context = Context { filtered: [context.unit, 0], ..context.clone() };
        let outer = std::mem::replace(&mut self.context, context);
        let verdict = self.run(&listener.filter, false);
        self.context = outer;
        self.follow(listener.trigger, &verdict);
        verdict.is_true()
    }

    pub fn announce_of_unit(&mut self, events: [i32; 2], unit: Handle, other: Handle) {
        self.announce_order(events, unit, other, 0);
    }

    pub fn announce_order(&mut self, events: [i32; 2], unit: Handle, other: Handle, order: i32) {
        let player = self.units.get(unit).map_or(0, |it| player(it.side));
        for (event, source) in events.into_iter().zip([player, unit]) {
            self.announce(
                source,
                Context { event, unit, player, other, order, ..Context::default() },
            );
        }
    }

    /// Fires the triggers whose comparison a number has just come to meet.
    pub fn announce_change(&mut self, event: i32, source: Handle, old: f32, new: f32) {
        for Listener { trigger, source: subject, op, limit, .. } in
            self.listeners(event, source, |_| true)
        {
            if let Some(cause) = self.taint {
                self.suspect_code_of(trigger, cause);
            }
            if compare(new, op, limit) && !compare(old, op, limit) {
                let [unit, player] = [UNIT_STATE_LIMIT, PLAYER_STATE_LIMIT]
                    .map(|of| subject * u32::from(event == of));
                self.fire(Context { trigger, event, unit, player, ..Context::default() });
            }
        }
    }

    /// Passes on an event of the tick that was just played.
    pub fn hear(&mut self, event: &Event) {
        self.taint = None;
        match event {
            Event::Trigger { name, .. } => {
                let trigger = self.agenda.times.get(name).copied().unwrap_or_default();
                self.fire(Context { trigger, event: TIME_OF_DAY, ..Context::default() });
            }
            Event::Acquire { unit, target, .. } => {
                let [unit, target] = [unit, target].map(|&id| self.units.handle(id));
                self.announce_of_unit(ACQUIRED_TARGET, unit, target);
            }
            Event::UnitDeath { unit, .. } => self.die(self.units.handle(*unit)),
            Event::Signal { name, side, unit, text, .. } => {
                let unit = unit.map_or(0, |id| self.units.handle(id));
                let side = side.or(self.units.get(unit).map(|it| it.side));
                let texts = [text.as_deref().unwrap_or_default().as_bytes().into(), Value::NULL];
                let player = player(side.unwrap_or_default());
                self.signal(name, Context { unit, player, texts, ..Context::default() });
            }
            _ => {}
        }
    }

    fn signal(&mut self, name: &str, context: Context) {
        let named = self.variable(name).or_else(|| self.variable(&format!("gg_trg_{name}")));
        let hashed = || super::natives::hash(name.as_bytes()).into();
        match named.or_else(|| name.starts_with("EVENT_").then(hashed)).unwrap_or_default().data {
            Data::Handle(trigger) if self.trigger(trigger).is_some() => {
                self.context = context;
                self.execute(trigger);
                self.context = Context::default();
            }
            Data::Int(event) if self.agenda.listeners.keys().any(|key| key.0 == event) => {
                for source in [context.player, context.unit].into_iter().filter(|&it| it != 0) {
                    self.announce(source, Context { event, ..context.clone() });
                }
                self.announce(0, Context { event, ..context });
            }
            _ => self.warn(format!("the map has no trigger {name}, and none that waits for it")),
        }
    }

    /// The variable that holds a trigger, or else its number.
    pub fn trigger_name(&mut self, handle: Handle) -> String {
        if let Some(name) = self.trigger(handle).and_then(|it| it.name.clone()) {
            return name;
        }
        let name = self.names(|it| it == handle).into_iter().next();
        let name = name.map_or_else(|| handle.to_string(), |(name, _)| name);
        self.spend(self.globals.len() / 8);
        self.trigger(handle).into_iter().for_each(|it| it.name = Some(name.clone()));
        name
    }

    pub fn enable(&mut self, handle: Handle, on: bool) {
        let Some(trigger) = self.trigger(handle).filter(|it| it.is_disabled == on) else { return };
        trigger.is_disabled = !on;
        for (name, op, hours) in trigger.times.clone() {
            self.give(match on {
                true => Command::AddTrigger { name, op, hours, then: Default::default() },
                false => Command::RemoveTrigger { name },
            });
        }
    }
}
