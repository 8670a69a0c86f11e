//! Triggers, their events, timers and waits.

use super::row::*;
use super::{players, unwritten};
use crate::triggers::state::Halt;
use crate::triggers::state::objects::{self as events, Context, Job, Listener, Timer};

/// The game's waits are coarse, and none is shorter than this.
const SHORTEST_WAIT_S: f64 = 0.1;

natives! { name;
    "CreateTrigger" => Nothing, |e, _| e.add(Object::Trigger(Box::default()));
    "DestroyTrigger" => Edits(TRIGGER), |e, a| {
        e.enable(a[0].handle(), false);
        destroy(e, a);
    };
    "EnableTrigger" | "DisableTrigger" => Edits(TRIGGER), |e, a| e.enable(a[0].handle(), a.name().starts_with('E'));
    "IsTriggerEnabled" => Nothing, |e, a| e.trigger(a[0].handle()).is_some_and(|it| !it.is_disabled);
    "GetTriggerEvalCount" => Nothing, |e, a| e.trigger(a[0].handle()).map_or(0, |it| it.evaluations);
    "GetTriggerExecCount" => Nothing, |e, a| e.trigger(a[0].handle()).map_or(0, |it| it.executions);
    "ResetTrigger" => Edits(TRIGGER), |e, a| e.trigger(a[0].handle()).into_iter().for_each(|it| (it.evaluations, it.executions) = (0, 0));
    "TriggerAddAction" | "TriggerAddCondition" => Edits(TRIGGER), |e, a| {
        let handle = e.new_handle();
        edit_code(e, a, |list| list.push((handle, a[1].clone())));
        handle
    };
    "TriggerRemoveAction" | "TriggerRemoveCondition" => Edits(TRIGGER),
        |e, a| edit_code(e, a, |list| list.retain(|it| it.0 != a[1].handle()));
    "TriggerClearActions" | "TriggerClearConditions" => Edits(TRIGGER), |e, a| edit_code(e, a, Vec::clear);
    "TriggerEvaluate" => Edits(TRIGGER), |e, a| e.evaluate(a[0].handle());
    "TriggerExecute" | "TriggerExecuteWait" => Edits(TRIGGER), |e, a| e.execute(a[0].handle());
    "ExecuteFunc" => Effect::Runs, |e, a| drop(e.function(&a[0].text()).map(|code| e.run(&code, true)));
    "Condition" | "Filter" => Nothing, |_, a| a[0].clone();
    "And" | "Or" | "Not" => Nothing, |e, a| e.add(Object::Logic(a.name().as_bytes()[0], [a[0].clone(), a[1].clone()]));
    "TriggerSleepAction" | "PolledWait" => Effect::Waits, |e, a| if a[0].real() > 0.0 || a.name() != "PolledWait" {
        e.halt = Some(Halt::Wait(a[0].decimal().max(SHORTEST_WAIT_S)));
    };

    "CreateTimer" => Nothing, |e, _| e.add(Object::Timer(Timer::default()));
    "DestroyTimer" => Edits(TIMER), |e, a| {
        e.set_timer(a[0].handle(), None);
        destroy(e, a);
    };
    "TimerStart" => Edits(TIMER), |e, a| {
        // It may not have been started, and then its old function is still to run.
        e.taint.into_iter().for_each(|cause| e.expose(&a[0], TIMER, cause));
        let (seconds, Some(timer)) = (a[1].decimal(), e.timer(a[0].handle())) else { return Value::NULL };
        (timer.seconds, timer.repeats, timer.callback) = (seconds, a[2].is_true(), a[3].clone());
        e.set_timer(a[0].handle(), Some(seconds));
    };
    "PauseTimer" => Edits(TIMER), |e, a| _ = e.set_timer(a[0].handle(), None);
    "ResumeTimer" => Edits(TIMER), |e, a| if let Some(&mut Timer { due: None, left_us: left_us @ 1.., .. }) = e.timer(a[0].handle()) {
        e.set_timer(a[0].handle(), Some(left_us as f64 / 1e6));
    };
    "TimerGetTimeout" | "TimerGetRemaining" | "TimerGetElapsed" => Nothing, |e, a| {
        let now_us = e.now_us;
        e.timer(a[0].handle()).map_or(0.0, |timer| {
            let left = timer.due.map_or(timer.left_us, |due| due.0 - now_us) as f64 / 1e6;
            match a.name() {
                "TimerGetTimeout" => timer.seconds,
                "TimerGetRemaining" => left,
                _ => (timer.seconds - left).max(0.0),
            }
        }) as f32
    };

    "TriggerRegisterTimerEvent" => Edits(TRIGGER), |e, a| {
        let context = Context { trigger: a[0].handle(), event: events::TIMER_EXPIRED, ..Context::default() };
        e.schedule(a[1].decimal().max(0.001), Job::Fire(context, a[2].is_true().then(|| a[1].decimal())));
        e.new_handle()
    };
    "TriggerRegisterTimerExpireEvent" => Edits(TRIGGER), |e, a| e.listen(events::TIMER_EXPIRED, a[1].handle(), listener(a, 9));
    "TriggerRegisterGameEvent" => Edits(TRIGGER), |e, a| e.listen(a[1].int(), 0, listener(a, 9));
    "TriggerRegisterDeathEvent" => Edits(TRIGGER), |e, a| match e.units.get(a[1].handle()) {
        Some(_) => e.listen(events::WIDGET_DEATH, a[1].handle(), listener(a, 9)),
        None => e.new_handle(),
    };
    "TriggerRegisterPlayerEvent" | "TriggerRegisterPlayerUnitEvent" | "TriggerRegisterUnitEvent"
    | "TriggerRegisterFilterUnitEvent" => Edits(TRIGGER), |e, a| e.listen(a[2].int(), a[1].handle(), listener(a, 3));
    "TriggerRegisterEnterRegion" => Edits(TRIGGER), |e, a| e.listen(events::ENTER_REGION, 0, listener(a, 2));
    "TriggerRegisterLeaveRegion" => Edits(TRIGGER), |e, a| e.listen(events::LEAVE_REGION, 0, listener(a, 2));
    "TriggerRegisterUnitInRange" => Edits(TRIGGER),
        |e, a| e.listen(events::IN_RANGE, 0, Listener { limit: a[2].real(), ..listener(a, 3) });
    "TriggerRegisterPlayerChatEvent" => Edits(TRIGGER),
        |e, a| e.listen(events::CHAT, a[1].handle(), Listener { op: a[3].int(), ..listener(a, 2) });
    "BlzTriggerRegisterPlayerSyncEvent" => Edits(TRIGGER), |e, a| e.listen(events::SYNC_DATA, a[1].handle(), listener(a, 2));
    "TriggerRegisterUnitStateEvent" => Edits(TRIGGER),
        |e, a| e.listen(events::UNIT_STATE_LIMIT, a[1].handle() * u32::from(a[2].int() == 0), limit(a, 3));
    "TriggerRegisterPlayerStateEvent" => Edits(TRIGGER),
        |e, a| e.listen(events::PLAYER_STATE_LIMIT, players::state_source(&a[1], &a[2]), limit(a, 3));
    "TriggerRegisterVariableEvent" => Edits(TRIGGER), |e, a| match e.script.program.global_names.get(&*a[1].text()) {
        Some(&global) => e.listen(events::VARIABLE_LIMIT, global, limit(a, 2)),
        // A Lua variable cannot be watched, so nobody knows when this trigger would run.
        None if e.lua.is_some() => unwritten::unknown(e, a).handle(),
        None => 0,
    };
    "BlzSendSyncData" => Notes("SyncData"), |e, a| {
        let (event, texts) = (events::SYNC_DATA, [a[1].clone(), a[0].clone()]);
        e.taint.into_iter().for_each(|cause| e.doubt_effect(a.native.effect, cause));
        for Listener { trigger, .. } in e.listeners(event, player(0), |it| it.filter.bytes() == a[0].bytes()) {
            let context = Context { trigger, event, player: player(0), texts: texts.clone(), ..Context::default() };
            e.schedule(SHORTEST_WAIT_S, Job::Fire(context, None));
        }
        true
    };

    "GetTriggeringTrigger" => Nothing, |e, _| e.context.trigger;
    "GetTriggerEventId" => Nothing, |e, _| e.context.event;
    "GetExpiredTimer" | "GetTriggeringRegion" => Nothing, |e, _| e.context.source;
    "GetTriggerPlayer" => Nothing, |e, _| e.context.player;
    "GetTriggerUnit" | "GetTriggerWidget" | "GetDyingUnit" | "GetEnteringUnit" | "GetLeavingUnit" | "GetLevelingUnit"
    | "GetChangingUnit" | "GetSpellAbilityUnit" | "GetOrderedUnit" | "GetManipulatingUnit" | "GetLearningUnit"
    | "GetConstructedStructure" | "GetResearchingUnit" => Nothing, |e, _| e.context.unit;
    "GetEventTargetUnit" | "GetChangingUnitPrevOwner" | "GetKillingUnit" => Nothing, |e, _| e.context.other;
    "GetEventPlayerChatString" | "BlzGetTriggerSyncData" => Nothing, |e, _| e.context.texts[0].bytes();
    "GetEventPlayerChatStringMatched" | "BlzGetTriggerSyncPrefix" => Nothing, |e, _| e.context.texts[1].bytes();
}

/// If it only might have been destroyed, its code may yet run, and it stays in doubt.
pub fn destroy(engine: &mut Engine, a: &Arguments) {
    let handle = a[0].handle();
    match engine.taint.filter(|_| !a.name().ends_with("Location")) {
        Some(cause) => engine.expose(&a[0], ANY, cause),
        None => _ = engine.doubts.objects.remove(&handle),
    }
    engine.objects.remove(&handle);
}

fn edit_code(engine: &mut Engine, a: &Arguments, edit: impl FnOnce(&mut Vec<(Handle, Value)>)) {
    engine.taint.into_iter().for_each(|cause| engine.expose(&a[0], TRIGGER, cause));
    if let Some(trigger) = engine.trigger(a[0].handle()) {
        edit(if a.name().contains("Action") {
            &mut trigger.actions
        } else {
            &mut trigger.conditions
        });
    }
}

fn listener(a: &Arguments, filter: usize) -> Listener {
    Listener {
        trigger: a[0].handle(),
        source: a[1].handle(),
        filter: a[filter].clone(),
        op: 0,
        limit: 0.0,
    }
}

fn limit(a: &Arguments, op: usize) -> Listener {
    Listener { op: a[op].int(), limit: a[op + 1].real(), ..listener(a, 9) }
}
